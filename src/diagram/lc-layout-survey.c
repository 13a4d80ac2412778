/* Estimates from the summaries how much is in view, and picks the rows to draw in detail. */
#include "diagram/lc-layout.h"

#include "base/lc-parallel.h"

#define ROWS_PER_TASK 512U
#define SMALLEST_DETAILED_ROW 7
#define POINTS_PER_DETAILED_EVENT 2.5

/* How many nodes beside the view are opened to count the messages that reach into it. */
#define OUTSIDE_VISITS 24

typedef struct {
    const LcLayout *layout;
    guint32 row;
    gboolean shows_row;
    double finest; /* a node across the view's edge is opened while it is longer than this */
    guint outside_visits;
    double n_events;
    double n_messages;
    double ink;
} Count;

static inline gboolean count_node(const LcSummaryNode *node, guint level, gpointer data)
{
    Count *count = data;
    const LcLayout *layout = count->layout;
    gboolean overlaps = lc_node_overlaps(node, layout->from, layout->to);
    gboolean has_messages = !layout->scene->style.hides_messages &&
                            lc_layout_sees_messages(layout, node, count->row, layout->from, layout->to);
    double length = (double)(node->last - node->first) + 1;
    double event_share = 1;
    double message_share = 1;

    if (!has_messages && !(overlaps && count->shows_row))
        return FALSE;
    if (node->first < layout->from || node->last > layout->to) {
        double reach = (double)(layout->to - layout->from) + 1 + MAX(node->most_lag, 0);
        gboolean all_cross = node->first > layout->to && (float)(node->last - layout->to) <= node->least_lag;

        if (level > 0 &&
            (overlaps ? length > count->finest : !all_cross && count->outside_visits++ < OUTSIDE_VISITS))
            return TRUE;
        event_share =
            overlaps ? ((double)(MIN(node->last, layout->to) - MAX(node->first, layout->from)) + 1) / length
                     : 0;
        message_share = MIN(1, reach / length);
    }
    if (count->shows_row && overlaps)
        count->n_events += ceil(node->count * event_share);
    for (LcSide side = 0; has_messages && side < LC_N_SIDES; side++) {
        double messages = node->bundles[side].count * message_share;

        count->n_messages += messages;
        count->ink += node->bundles[side].count > 0 ? messages * lc_summary_mean_distance(node, side) : 0;
    }
    /* Messages within the row are in no bundle. */
    count->n_messages += has_messages ? 0.01 : 0;
    return FALSE;
}

static void read_nothing(const LcSummaryNode *leaf G_GNUC_UNUSED, guint32 number G_GNUC_UNUSED,
                         gpointer data G_GNUC_UNUSED)
{
}

typedef struct {
    LcLayout *layout;
    _Atomic guint64 n_events;
    _Atomic guint64 n_messages;
    _Atomic guint64 ink;
} Survey;

static void survey_rows(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    Survey *survey = data;
    const LcLayout *layout = survey->layout;
    const LcRows *rows = layout->scene->rows;
    guint32 end = MIN((guint32)(task + 1) * ROWS_PER_TASK, rows->n_rows);
    guint64 n_events = 0;
    guint64 n_messages = 0;
    double ink = 0;

    for (guint32 i = rows->row_starts[task * ROWS_PER_TASK]; i < rows->row_starts[end]; i++) {
        guint32 process = rows->processes[i];
        Count count = {.layout = layout, .row = rows->row_of_process[process]};
        LcSummaryTree tree;

        count.shows_row = lc_layout_shows_row(layout, count.row);
        if (!count.shows_row || layout->viewport->row_height < SMALLEST_DETAILED_ROW)
            count.finest = (double)(layout->to - layout->from) * 2;
        lc_summary_get_tree(layout->scene->summary, process, &tree);
        lc_layout_prefetch(layout, i, lc_summary_walk(&tree, count_node, read_nothing, &count));
        layout->lines[process] =
            (LcLine){.n_events = (guint32)count.n_events, .n_messages = (guint32)ceil(count.n_messages)};
        n_events += layout->lines[process].n_events;
        n_messages += layout->lines[process].n_messages;
        ink += count.ink;
    }
    survey->n_events += n_events;
    survey->n_messages += n_messages;
    survey->ink += (guint64)ink;
}

static guint64 count_row(const LcLayout *layout, guint32 row)
{
    const LcRows *rows = layout->scene->rows;
    guint64 count = 0;

    for (guint32 i = rows->row_starts[row]; i < rows->row_starts[row + 1]; i++)
        count += layout->lines[rows->processes[i]].n_events;
    return count;
}

static guint64 count_detailed(const LcLayout *layout, double most_per_row)
{
    guint64 total = 0;

    for (guint32 row = layout->first_row; row < layout->end_row; row++)
        total += (double)count_row(layout, row) <= most_per_row ? count_row(layout, row) : 0;
    return total;
}

void lc_layout_survey(LcLayout *layout)
{
    const LcRows *rows = layout->scene->rows;
    Survey survey = {.layout = layout};
    double most_per_row = layout->viewport->row_height < SMALLEST_DETAILED_ROW
                              ? 0
                              : lc_viewport_plot_width(layout->viewport) / POINTS_PER_DETAILED_EVENT;

    lc_parallel_for((rows->n_rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK, survey_rows, &survey);
    layout->n_events = survey.n_events;
    layout->n_messages = survey.n_messages;
    layout->ink = (double)survey.ink;

    /* Past the limit only clearly sparser rows stay detailed, so that like rows look alike. */
    if (count_detailed(layout, most_per_row) > layout->detail->max_events)
        most_per_row = layout->detail->max_events / 4.0 / (layout->end_row - layout->first_row);
    for (guint32 row = layout->first_row; row < layout->end_row; row++) {
        guint64 count = count_row(layout, row);

        layout->has_dense_events |= (double)count > most_per_row;
        for (guint32 i = rows->row_starts[row]; i < rows->row_starts[row + 1]; i++)
            layout->lines[rows->processes[i]].is_detailed = count > 0 && (double)count <= most_per_row;
    }
}
