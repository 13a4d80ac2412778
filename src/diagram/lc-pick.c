#include "diagram/lc-pick.h"

#include <math.h>

#define POINTER_REACH 9.0

typedef struct {
    const LcScene *scene;
    guint32 process;
    double from;
    double to;
    double reach; /* shrinks to the distance of the best event so far */
    LcEventId best;
    LcEventSpan span;
} Search;

static double distance_to(const Search *search, gint64 start, gint64 end)
{
    return fmax(fmax((double)(start - search->scene->origin) - search->to,
                     search->from - (double)(end - search->scene->origin)),
                0);
}

static gboolean may_be_nearer(const LcSummaryNode *node, guint level G_GNUC_UNUSED, gpointer data)
{
    Search *search = data;
    double distance = distance_to(search, node->first, node->last);
    double farthest =
        fmax(distance_to(search, node->first, node->first), distance_to(search, node->last, node->last));

    /* Some event of the node is no farther than its far end, which prunes what lies before. */
    if (node->count > 0)
        search->reach = fmin(search->reach, farthest);
    return node->count > 0 && distance <= search->reach &&
           !(search->best != LC_NO_EVENT && distance == 0 && search->reach == 0);
}

static void find_nearest(const LcSummaryNode *leaf G_GNUC_UNUSED, guint32 number, gpointer data)
{
    Search *search = data;
    const LcScene *scene = search->scene;
    LcRun run;

    lc_run_read(&run, scene->trace, &scene->lens, scene->axis, search->process, number);
    for (guint i = 0; i < run.count; i++) {
        double distance = distance_to(search, run.starts[i], run.ends[i]);

        if (run.traits[i] != 0 && distance <= search->reach) {
            search->reach = distance;
            search->best = run.first + i;
        }
    }
}

static void search_row(Search *search, guint32 row)
{
    const LcRows *rows = search->scene->rows;
    LcSummaryTree tree;

    for (guint32 i = rows->row_starts[row]; i < rows->row_starts[row + 1]; i++) {
        search->process = rows->processes[i];
        lc_summary_get_tree(search->scene->summary, search->process, &tree);
        lc_summary_walk(&tree, may_be_nearer, find_nearest, search);
    }
}

LcEventId lc_pick_in_row(const LcScene *scene, guint32 row, double position, double reach)
{
    Search search = {.scene = scene, .from = position, .to = position, .reach = 1, .best = LC_NO_EVENT};
    double widest = fmin(reach, fabs(position - scene->first) + fabs(position - scene->last) + 1);

    /* The walk goes from left to right, so a wide reach would read all that lies before. */
    for (double tried = fmin(1, widest);; tried = fmin(tried * 8, widest)) {
        search.reach = tried;
        search_row(&search, row);
        if (search.best != LC_NO_EVENT || tried >= widest)
            return search.best;
    }
}

/* Tries `row` and then its neighbours, up to `n_rows` away. */
static LcEventId pick_around(const LcScene *scene, double row, double n_rows, double position, double reach)
{
    for (gint64 step = 0; step <= 2 * (gint64)n_rows; step++) {
        double candidate = floor(row) + (double)(step % 2 ? -(step + 1) / 2 : step / 2);
        LcEventId event = candidate >= 0 && candidate < scene->rows->n_rows
                              ? lc_pick_in_row(scene, (guint32)candidate, position, reach)
                              : LC_NO_EVENT;

        if (event != LC_NO_EVENT)
            return event;
    }
    return LC_NO_EVENT;
}

LcEventId lc_pick_event(const LcScene *scene, const LcViewport *viewport, double x, double y)
{
    double row = lc_viewport_row(viewport, y);

    if (x < viewport->left || y < viewport->top ||
        fabs(lc_viewport_y(viewport, floor(row)) - y) > POINTER_REACH + 3)
        return LC_NO_EVENT;
    return pick_around(scene, row, 2 / viewport->row_height, lc_viewport_position(viewport, x),
                       POINTER_REACH / lc_viewport_zoom(viewport));
}

LcEventId lc_pick_middle(const LcScene *scene, const LcViewport *viewport)
{
    double row = fmin(lc_viewport_row(viewport, viewport->top + lc_viewport_plot_height(viewport) / 2),
                      (viewport->top_row + scene->rows->n_rows) / 2);

    return pick_around(scene, row, scene->rows->n_rows, (viewport->from + viewport->to) / 2, G_MAXDOUBLE);
}

/* Finds the first event inside. The last is found by a search of its own, from the right. */
static gboolean may_hold_first(const LcSummaryNode *node, guint level G_GNUC_UNUSED, gpointer data)
{
    const Search *search = data;

    return search->span.first == LC_NO_EVENT && node->count > 0 &&
           distance_to(search, node->first, node->last) == 0;
}

static void extend_span(const LcSummaryNode *leaf G_GNUC_UNUSED, guint32 number, gpointer data)
{
    Search *search = data;
    const LcScene *scene = search->scene;
    LcRun run;

    lc_run_read(&run, scene->trace, &scene->lens, scene->axis, search->process, number);
    for (guint i = 0; i < run.count; i++) {
        if (run.traits[i] != 0 && distance_to(search, run.starts[i], run.ends[i]) == 0) {
            search->span.first = MIN(search->span.first, run.first + i);
            search->span.last = MAX(search->span.last, run.first + i);
        }
    }
}

static void find_last(Search *search, const LcSummaryTree *tree)
{
    LcEventId first = search->span.first;
    guint level = tree->n_levels - 1;
    guint32 number = 0;

    for (search->span.first = LC_NO_EVENT; level < tree->n_levels && search->span.first == LC_NO_EVENT;) {
        if (may_hold_first(lc_summary_nodes(tree, level, number, 1), level, search)) {
            if (level > 0) {
                level--;
                number = MIN((number + 1) * LC_SUMMARY_FANOUT, lc_summary_level_size(tree, level)) - 1;
                continue;
            }
            extend_span(NULL, number, search);
        }
        for (; level < tree->n_levels && number % LC_SUMMARY_FANOUT == 0; level++)
            number /= LC_SUMMARY_FANOUT;
        number--;
    }
    search->span.first = first;
}

GArray *lc_pick_rectangle(const LcScene *scene, const LcViewport *viewport, double x0, double y0, double x1,
                          double y1)
{
    const LcRows *rows = scene->rows;
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(LcEventSpan));
    double first_row = ceil(lc_viewport_row(viewport, MIN(y0, y1)) - 0.5);
    double last_row = floor(lc_viewport_row(viewport, MAX(y0, y1)) - 0.5);

    for (guint32 process = 0; process < rows->n_processes; process++) {
        guint32 row = rows->row_of_process[process];
        Search search = {.scene = scene, .process = process, .span = {LC_NO_EVENT, 0}};
        LcSummaryTree tree;

        if (row == LC_NO_ROW || row < first_row || row > last_row)
            continue;
        search.from = lc_viewport_position(viewport, MIN(x0, x1));
        search.to = lc_viewport_position(viewport, MAX(x0, x1));
        lc_summary_get_tree(scene->summary, process, &tree);
        lc_summary_walk(&tree, may_hold_first, extend_span, &search);
        if (search.span.first != LC_NO_EVENT) {
            find_last(&search, &tree);
            g_array_append_val(spans, search.span);
        }
    }
    return spans;
}
