#include "trace/lc-summary.h"

#include "base/lc-parallel.h"

#include <float.h>
#include <math.h>

G_STATIC_ASSERT(sizeof(LcSummaryNode) == 64);

struct LcSummary {
    LcTrace *trace;
    LcAxis axis;
    gsize *first_node; /* by process, and one more */
    LcSummaryNode *nodes;
    LcArena *arena; /* NULL if the nodes are the trace's */
};

typedef struct {
    const LcSummary *summary;
    const LcLens *lens;
    LcProgress *progress;
} Build;

static gsize lay_out(guint32 n_events, gsize first_node, LcSummaryTree *tree)
{
    guint32 size = (n_events + LC_RUN_LENGTH - 1) >> LC_RUN_SHIFT;

    tree->n_levels = 0;
    tree->starts[0] = first_node;
    for (; size > 0; size = size > 1 ? (size + LC_SUMMARY_FANOUT - 1) / LC_SUMMARY_FANOUT : 0) {
        tree->starts[tree->n_levels + 1] = tree->starts[tree->n_levels] + size;
        tree->n_levels++;
    }
    return tree->starts[tree->n_levels];
}

void lc_summary_get_tree(const LcSummary *summary, guint32 process, LcSummaryTree *tree)
{
    tree->stored_in = summary->arena == NULL ? summary->trace : NULL;
    tree->section = LC_SECTION_SUMMARIES + summary->axis;
    tree->nodes = summary->nodes;
    lay_out(summary->trace->processes[process].n_events, summary->first_node[process], tree);
}

void lc_summary_prefetch(const LcSummary *summary, guint32 process, guint32 leaf)
{
    const LcTrace *trace = summary->trace;
    const LcProcess *entry = &trace->processes[process];
    guint32 index = leaf << LC_RUN_SHIFT;
    LcSummaryTree tree;

    if (index >= entry->n_events)
        return;

    const guint8 *block = (const guint8 *)trace->blocks[entry->first_block + (index >> LC_BLOCK_SHIFT)];
    __builtin_prefetch(block);
    __builtin_prefetch(block + 64);
    __builtin_prefetch((const guint32 *)trace->sections[LC_SECTION_CAUSES].data + entry->first_event + index);
    if (summary->axis == LC_AXIS_LOGICAL)
        __builtin_prefetch((const guint32 *)trace->sections[LC_SECTION_LAMPORT].data + entry->first_event +
                           index);
    lc_summary_get_tree(summary, process, &tree);
    for (guint level = 0; level < tree.n_levels; level++, leaf /= LC_SUMMARY_FANOUT) {
        guint32 first = leaf - leaf % LC_SUMMARY_FANOUT;

        for (guint32 node = first; node < MIN(first + LC_SUMMARY_FANOUT, lc_summary_level_size(&tree, level));
             node++)
            __builtin_prefetch(&tree.nodes[tree.starts[level] + node]);
    }
}

/* `rows` is the sum of the bundle's distances. */
static void set_spread(LcSummaryNode *node, LcSide side, double rows)
{
    const LcBundle *bundle = &node->bundles[side];

    if (bundle->farthest > bundle->nearest) {
        double fraction = (rows / bundle->count - bundle->nearest) / (bundle->farthest - bundle->nearest);
        node->spread[side] = (guint16)(CLAMP(fraction, 0, 1) * G_MAXUINT16);
    }
}

static const LcSummaryNode empty_node = {
    .first = G_MAXINT64,
    .last = G_MININT64,
    .least_lag = FLT_MAX,
    .most_lag = -FLT_MAX,
    .even_traits = G_MAXUINT16,
    .bundles = {{.nearest = G_MAXUINT32}, {.nearest = G_MAXUINT32}},
};

LC_SIMD static void sum_up_events(LcSummaryNode *node, const LcRun *run)
{
    const guint quarter = LC_RUN_LENGTH / LC_SUMMARY_FANOUT;
    gint64 first = G_MAXINT64;
    gint64 last = G_MININT64;
    gint64 gap = run->ends[run->count - 1] - run->starts[run->count - 1];
    guint32 count = 0;

    for (guint i = 0; i < run->count; i++) {
        first = MIN(first, run->starts[i]);
        last = MAX(last, run->ends[i]);
        count += run->traits[i] != 0;
    }
    for (guint i = 1; i < run->count; i++)
        gap = MAX(gap, run->starts[i] - run->starts[i - 1]);
    for (guint start = 0; start < run->count; start += quarter) {
        guint16 traits = 0;

        for (guint i = start; i < MIN(start + quarter, run->count); i++)
            traits |= run->traits[i];
        node->traits |= traits;
        node->even_traits &= traits;
    }
    node->first = first;
    node->last = last;
    node->widest_gap = (float)gap;
    node->count = count;
}

static void sum_up_arrivals(LcSummaryNode *node, const LcRun *run, const LcArrivals *arrivals, guint32 row)
{
    gint64 least = G_MAXINT64;
    gint64 most = G_MININT64;
    guint64 rows[LC_N_SIDES] = {0};

    for (const LcArrival *arrival = arrivals->items; arrival < arrivals->items + arrivals->count; arrival++) {
        gint64 lag = run->ends[arrival->receive] - arrival->departure;
        gint64 offset = (gint64)arrival->row - row;
        LcSide side = (LcSide)(offset > 0);
        guint32 distance = (guint32)ABS(offset);
        LcBundle *bundle = &node->bundles[side];

        least = MIN(least, lag);
        most = MAX(most, lag);
        if (distance == 0)
            continue;
        bundle->count++;
        bundle->nearest = MIN(bundle->nearest, distance);
        bundle->farthest = MAX(bundle->farthest, distance);
        rows[side] += distance;
    }
    /* Rounded outwards, so that the bounds hold. */
    node->least_lag = (float)least - fabsf((float)least) * 2 * FLT_EPSILON;
    node->most_lag = (float)most + fabsf((float)most) * 2 * FLT_EPSILON;
    for (LcSide side = 0; side < LC_N_SIDES; side++)
        set_spread(node, side, (double)rows[side]);
}

static void build_leaves(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Build *build = data;
    const LcSummary *summary = build->summary;
    guint32 row = lc_lens_row(build->lens, process);
    guint32 end = MIN(first_index + LC_BLOCK_ROWS, summary->trace->processes[process].n_events);
    LcArrivals arrivals = {0};
    LcRun run;

    if (!lc_progress_advance(build->progress, end - first_index) || row == LC_NO_ROW)
        return;
    for (guint32 leaf = first_index >> LC_RUN_SHIFT; leaf << LC_RUN_SHIFT < end; leaf++) {
        LcSummaryNode node = empty_node;

        lc_run_read(&run, summary->trace, build->lens, summary->axis, process, leaf);
        lc_run_read_arrivals(&run, summary->trace, build->lens, summary->axis, G_MININT64, G_MAXINT64,
                             &arrivals);
        sum_up_events(&node, &run);
        if (arrivals.count > 0)
            sum_up_arrivals(&node, &run, &arrivals, row);
        summary->nodes[summary->first_node[process] + leaf] = node;
    }
    g_free(arrivals.items);
}

static LcSummaryNode merge_nodes(const LcSummaryNode *children, guint32 count)
{
    LcSummaryNode node = empty_node;
    double rows[LC_N_SIDES] = {0};

    for (const LcSummaryNode *child = children; child < children + count; child++) {
        if (child > children)
            node.widest_gap = MAX(node.widest_gap, (float)(child->first - node.last));
        node.widest_gap = MAX(node.widest_gap, child->widest_gap);
        node.first = MIN(node.first, child->first);
        node.last = MAX(node.last, child->last);
        node.least_lag = MIN(node.least_lag, child->least_lag);
        node.most_lag = MAX(node.most_lag, child->most_lag);
        node.count += child->count;
        node.traits |= child->traits;
        node.even_traits &= child->even_traits;
        for (LcSide side = 0; side < LC_N_SIDES; side++) {
            node.bundles[side].count += child->bundles[side].count;
            node.bundles[side].nearest = MIN(node.bundles[side].nearest, child->bundles[side].nearest);
            node.bundles[side].farthest = MAX(node.bundles[side].farthest, child->bundles[side].farthest);
            rows[side] += child->bundles[side].count * lc_summary_mean_distance(child, side);
        }
    }
    for (LcSide side = 0; side < LC_N_SIDES; side++)
        set_spread(&node, side, rows[side]);
    return node;
}

static void build_levels(gsize process, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Build *build = data;
    LcSummaryNode *nodes = build->summary->nodes;
    LcSummaryTree tree;

    if (!lc_progress_advance(build->progress, 0) || lc_lens_row(build->lens, (guint32)process) == LC_NO_ROW)
        return;
    lc_summary_get_tree(build->summary, (guint32)process, &tree);
    for (guint level = 1; level < tree.n_levels; level++) {
        guint32 n_children = lc_summary_level_size(&tree, level - 1);

        for (guint32 child = 0; child < n_children; child += LC_SUMMARY_FANOUT)
            nodes[tree.starts[level] + child / LC_SUMMARY_FANOUT] = merge_nodes(
                &nodes[tree.starts[level - 1] + child], MIN(LC_SUMMARY_FANOUT, n_children - child));
    }
}

static LcSummary *summary_new_empty(LcTrace *trace, LcAxis axis, gsize *size)
{
    LcSummary *summary = g_atomic_rc_box_new0(LcSummary);
    guint32 n_processes = trace->totals->n_processes;
    LcSummaryTree tree;

    summary->trace = lc_trace_ref(trace);
    summary->axis = axis;
    summary->first_node = g_new0(gsize, n_processes + 1);
    for (guint32 p = 0; p < n_processes; p++)
        summary->first_node[p + 1] = lay_out(trace->processes[p].n_events, summary->first_node[p], &tree);
    *size = summary->first_node[n_processes] * sizeof(LcSummaryNode);
    return summary;
}

static gboolean fill(LcSummary *summary, const LcLens *lens, LcProgress *progress, GError **error)
{
    Build build = {summary, lens, progress};

    lc_progress_begin(progress, _("Indexing"), summary->trace->totals->n_events);
    lc_trace_for_each_block(summary->trace, build_leaves, &build);
    lc_parallel_for(summary->trace->totals->n_processes, build_levels, &build);
    return lc_progress_check(progress, error);
}

gboolean lc_summary_is_stored(const LcTrace *trace, const LcLens *lens, LcAxis axis)
{
    return lens->row_of_process == NULL && lens->color_bits == NULL && lens->hidden_categories == NULL &&
           !lens->marks_site && trace->sections[LC_SECTION_SUMMARIES + axis].size > 0;
}

LcSummary *lc_summary_new(LcTrace *trace, const LcLens *lens, LcAxis axis, LcProgress *progress,
                          GError **error)
{
    gsize size;
    g_autoptr(LcSummary) summary = summary_new_empty(trace, axis, &size);

    if (lc_summary_is_stored(trace, lens, axis)) {
        summary->nodes = trace->sections[LC_SECTION_SUMMARIES + axis].data;
        return g_steal_pointer(&summary);
    }
    summary->arena = lc_arena_new();
    summary->nodes = lc_arena_alloc(summary->arena, size, error);
    return summary->nodes != NULL && fill(summary, lens, progress, error) ? g_steal_pointer(&summary) : NULL;
}

static LcAxis count_axes(const LcTrace *trace)
{
    return trace->totals->has_time ? LC_N_AXES : LC_AXIS_PHYSICAL;
}

guint64 lc_summary_stored_size(const LcTrace *trace)
{
    LcSummaryTree tree;
    gsize n_nodes = 0;

    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        n_nodes = lay_out(trace->processes[p].n_events, n_nodes, &tree);
    return n_nodes * sizeof(LcSummaryNode) * count_axes(trace);
}

gboolean lc_summary_store(LcTrace *trace, LcProgress *progress, GError **error)
{
    for (LcAxis axis = 0; axis < count_axes(trace); axis++) {
        gsize size;
        g_autoptr(LcSummary) summary = summary_new_empty(trace, axis, &size);

        summary->nodes = lc_arena_alloc(trace->arena, size, error);
        if (summary->nodes == NULL || !fill(summary, &(LcLens){0}, progress, error))
            return FALSE;
        trace->sections[LC_SECTION_SUMMARIES + axis] = (LcSection){.data = summary->nodes, .size = size};
    }
    return TRUE;
}

LcSummary *lc_summary_ref(LcSummary *summary)
{
    return g_atomic_rc_box_acquire(summary);
}

static void summary_clear(gpointer data)
{
    LcSummary *summary = data;

    g_clear_pointer(&summary->arena, lc_arena_free);
    lc_trace_unref(summary->trace);
    g_free(summary->first_node);
}

void lc_summary_unref(LcSummary *summary)
{
    g_atomic_rc_box_release_full(summary, summary_clear);
}
