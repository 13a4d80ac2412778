#include "clocks/lc-cone.h"

#include "base/lc-parallel.h"

const char *const lc_relation_names[LC_N_RELATIONS] = {"before", "after", "concurrent", "same"};
const char *const lc_link_names[] = {"process", "message", "synchronization"};

/* One edge of a cone is found by a sweep away from the apex, through windows of Lamport clocks
 * that double in depth. An edge of the graph never leads back towards the apex, so whatever is
 * reached within the window is final, and the sweep stops once that holds for every process.
 *
 * To serve both directions, a process's events are counted in "steps" along the sweep: from its
 * first event towards the future, or from its last towards the past. */

#define FIRST_DEPTH 16
#define UNREACHED G_MAXUINT32
#define SCAN_CHUNK 256U

typedef struct {
    guint32 edge;      /* the least step reached */
    guint32 seen_from; /* the links of the steps in [seen_from, seen_to) have been followed */
    guint32 seen_to;
    gboolean is_queued;
    LcHop entry; /* how the edge was reached */
} Line;

typedef struct {
    const LcTrace *trace;
    LcDirection direction;
    guint32 apex_clock;
    guint64 depth; /* of the window, in clock ticks from the apex */
    Line *lines;
    GArray *reached;
    GArray *queue;
    GArray *junction_stack;
    GHashTable *junctions_seen;
} Sweep;

/* Turns an index into a step, and a step back into an index. */
static inline guint32 flip(const Sweep *sweep, guint32 process, guint32 position)
{
    return sweep->direction == LC_FUTURE ? position
                                         : sweep->trace->processes[process].n_events - 1 - position;
}

static inline LcEventId event_at(const Sweep *sweep, guint32 process, guint32 step)
{
    return sweep->trace->processes[process].first_event + flip(sweep, process, step);
}

static inline gboolean is_in_window(const Sweep *sweep, guint32 process, guint32 step)
{
    guint32 clock = lc_trace_lamport(sweep->trace, event_at(sweep, process, step));

    return (sweep->direction == LC_FUTURE ? clock - sweep->apex_clock : sweep->apex_clock - clock) <=
           sweep->depth;
}

static void enqueue(Sweep *sweep, guint32 process)
{
    if (!sweep->lines[process].is_queued)
        g_array_append_val(sweep->queue, process);
    sweep->lines[process].is_queued = TRUE;
}

static inline void reach(Sweep *sweep, LcHop hop)
{
    guint32 process = lc_trace_process_of(sweep->trace, hop.to);
    guint32 step = flip(sweep, process, hop.to - sweep->trace->processes[process].first_event);
    Line *line = &sweep->lines[process];

    if (G_LIKELY(step >= line->edge))
        return;
    if (line->edge == UNREACHED)
        g_array_append_val(sweep->reached, process);
    line->edge = step;
    line->entry = hop;
    enqueue(sweep, process);
}

static void pass_junction(Sweep *sweep, LcEventId from, guint32 junction)
{
    GArray *stack = sweep->junction_stack;

    g_array_append_val(stack, junction);
    while (stack->len > 0) {
        guint32 node = g_array_index(stack, guint32, stack->len - 1);

        g_array_set_size(stack, stack->len - 1);
        if (lc_trace_is_event(sweep->trace, node)) {
            reach(sweep, (LcHop){from, node, LC_LINK_SYNCHRONIZATION});
        } else if (g_hash_table_add(sweep->junctions_seen, GUINT_TO_POINTER(node))) {
            LcLinks links = lc_trace_links(sweep->trace, node, sweep->direction);
            g_array_append_vals(stack, links.list ? links.list : &links.single, links.count);
        }
    }
}

/* Follows the links of the steps in [from, to). */
static void follow(Sweep *sweep, guint32 process, guint32 from, guint32 to)
{
    if (from == to)
        return;

    LcEventId first = event_at(sweep, process, sweep->direction == LC_FUTURE ? from : to - 1);
    const guint32 *words = lc_trace_words(sweep->trace, lc_link_section(sweep->direction), first, to - from);

    for (guint32 start = 0; start < to - from; start += SCAN_CHUNK) {
        guint32 linked[SCAN_CHUNK];
        guint count = 0;

        for (guint32 i = start; i < MIN(start + SCAN_CHUNK, to - from); i++) {
            linked[count] = i;
            count += words[i] != 0;
        }
        for (guint k = 0; k < count; k++) {
            LcLinks links = lc_trace_decode_links(sweep->trace, words[linked[k]], sweep->direction);

            for (guint32 i = 0; i < links.count; i++) {
                if (lc_trace_is_event(sweep->trace, lc_links_at(&links, i)))
                    reach(sweep, (LcHop){first + linked[k], lc_links_at(&links, i), LC_LINK_MESSAGE});
                else
                    pass_junction(sweep, first + linked[k], lc_links_at(&links, i));
            }
        }
    }
}

/* The first step from `step` on that lies beyond the window, found by galloping. */
static guint32 find_window_end(const Sweep *sweep, guint32 process, guint32 step)
{
    guint32 end = sweep->trace->processes[process].n_events;
    guint32 stride = 1;

    for (; stride <= end - step && is_in_window(sweep, process, step + stride - 1); stride *= 2)
        step += stride;
    for (stride /= 2; stride > 0; stride /= 2) {
        if (stride <= end - step && is_in_window(sweep, process, step + stride - 1))
            step += stride;
    }
    return step;
}

static void catch_up(Sweep *sweep, guint32 process)
{
    Line *line = &sweep->lines[process];
    Line before = *line;

    line->is_queued = FALSE;
    if (before.seen_from == before.seen_to)
        before.seen_from = before.seen_to = before.edge;
    line->seen_from = before.edge;
    line->seen_to = find_window_end(sweep, process, before.seen_to);
    follow(sweep, process, before.seen_to, line->seen_to);
    follow(sweep, process, before.edge, before.seen_from);
}

/* Finishes the window, and returns how many processes are final. */
static guint32 sweep_window(Sweep *sweep)
{
    guint32 n_final = 0;

    for (guint i = 0; i < sweep->reached->len; i++)
        enqueue(sweep, g_array_index(sweep->reached, guint32, i));
    for (guint i = 0; i < sweep->queue->len; i++)
        catch_up(sweep, g_array_index(sweep->queue, guint32, i));
    g_array_set_size(sweep->queue, 0);
    for (guint i = 0; i < sweep->reached->len; i++) {
        const Line *line = &sweep->lines[g_array_index(sweep->reached, guint32, i)];
        n_final += line->seen_to > line->seen_from;
    }
    return n_final;
}

static Sweep sweep_start(const LcTrace *trace, LcEventId apex, LcDirection direction)
{
    Sweep sweep = {
        .trace = trace,
        .direction = direction,
        .apex_clock = lc_trace_lamport(trace, apex),
        .lines = g_new0(Line, trace->totals->n_processes),
        .reached = g_array_new(FALSE, FALSE, sizeof(guint32)),
        .queue = g_array_new(FALSE, FALSE, sizeof(guint32)),
        .junction_stack = g_array_new(FALSE, FALSE, sizeof(guint32)),
        .junctions_seen = g_hash_table_new(NULL, NULL),
    };

    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        sweep.lines[p].edge = UNREACHED;
    reach(&sweep, (LcHop){LC_NO_EVENT, apex, LC_LINK_PROCESS});
    return sweep;
}

static void sweep_clear(Sweep *sweep)
{
    g_free(sweep->lines);
    g_array_unref(sweep->reached);
    g_array_unref(sweep->queue);
    g_array_unref(sweep->junction_stack);
    g_hash_table_unref(sweep->junctions_seen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static void sweep_deepen(Sweep *sweep, guint32 max_depth)
{
    sweep->depth = MIN(MAX(sweep->depth * 2, FIRST_DEPTH), max_depth);
}

typedef struct {
    const LcTrace *trace;
    LcCone *cone;
} ConeJob;

static void find_edge(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    const ConeJob *job = data;
    const LcTrace *trace = job->trace;
    LcDirection direction = task == 0 ? LC_PAST : LC_FUTURE;
    LcEventId *edge = direction == LC_PAST ? job->cone->last_cause : job->cone->first_effect;
    g_auto(Sweep) sweep = sweep_start(trace, job->cone->apex, direction);
    guint32 max_depth =
        direction == LC_PAST ? sweep.apex_clock - 1 : trace->totals->max_lamport - sweep.apex_clock;
    guint32 n_active = 0;

    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        n_active += trace->processes[p].n_events > 0;
    do
        sweep_deepen(&sweep, max_depth);
    while (sweep_window(&sweep) < n_active && sweep.depth < max_depth);

    sweep.lines[lc_trace_process_of(trace, job->cone->apex)].edge++;
    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        edge[p] = sweep.lines[p].edge < trace->processes[p].n_events
                      ? event_at(&sweep, p, sweep.lines[p].edge)
                      : LC_NO_EVENT;
}

LcCone *lc_cone_new(const LcTrace *trace, LcEventId apex)
{
    LcCone *cone = g_new(LcCone, 1);
    ConeJob job = {trace, cone};

    *cone = (LcCone){apex, g_new(LcEventId, trace->totals->n_processes),
                     g_new(LcEventId, trace->totals->n_processes)};
    lc_parallel_for(2, find_edge, &job);
    return cone;
}

void lc_cone_free(LcCone *cone)
{
    g_free(cone->last_cause);
    g_free(cone->first_effect);
    g_free(cone);
}

guint32 lc_cone_vector_entry(const LcCone *cone, const LcTrace *trace, guint32 process)
{
    LcEventId last =
        process == lc_trace_process_of(trace, cone->apex) ? cone->apex : cone->last_cause[process];

    return last == LC_NO_EVENT ? 0 : last - trace->processes[process].first_event + 1;
}

static void append_chain(const Sweep *sweep, LcEventId event, GArray *chain)
{
    g_autoptr(GArray) backwards = g_array_new(FALSE, FALSE, sizeof(LcHop));

    while (event != LC_NO_EVENT) {
        LcHop entry = sweep->lines[lc_trace_process_of(sweep->trace, event)].entry;

        if (entry.to != event)
            g_array_append_vals(backwards, &(LcHop){entry.to, event, LC_LINK_PROCESS}, 1);
        if (entry.from != LC_NO_EVENT)
            g_array_append_val(backwards, entry);
        event = entry.from;
    }
    for (guint i = backwards->len; i-- > 0;)
        g_array_append_val(chain, g_array_index(backwards, LcHop, i));
}

static gboolean precedes(const LcTrace *trace, LcEventId early, LcEventId late, GArray *chain)
{
    g_auto(Sweep) sweep = sweep_start(trace, early, LC_FUTURE);
    guint32 max_depth = lc_trace_lamport(trace, late) - sweep.apex_clock;
    guint32 process = lc_trace_process_of(trace, late);
    const Line *line = &sweep.lines[process];

    while (line->edge > late - trace->processes[process].first_event) {
        if (sweep.depth == max_depth)
            return FALSE;
        sweep_deepen(&sweep, max_depth);
        sweep_window(&sweep);
    }
    if (chain != NULL)
        append_chain(&sweep, late, chain);
    return TRUE;
}

LcRelation lc_events_relate(const LcTrace *trace, LcEventId a, LcEventId b, GArray *chain)
{
    if (a == b)
        return LC_SAME;
    if (lc_trace_lamport(trace, a) < lc_trace_lamport(trace, b))
        return precedes(trace, a, b, chain) ? LC_BEFORE : LC_CONCURRENT;
    return precedes(trace, b, a, chain) ? LC_AFTER : LC_CONCURRENT;
}
