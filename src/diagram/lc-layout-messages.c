/* Messages as arrows, if they are few enough; otherwise they are left to the image. */
#include "diagram/lc-layout.h"

#include "base/lc-parallel.h"

#define N_TASKS 8U
#define ARROWS_WORTH_THREADS 1000
#define OVERHANG 20.0

/* Narrows [*enter, *leave] to where start + t × delta lies in [low, high]. */
static void clip(double start, double delta, double low, double high, double *enter, double *leave)
{
    if (delta != 0) {
        double at_low = (low - start) / delta;
        double at_high = (high - start) / delta;

        *enter = MAX(*enter, MIN(at_low, at_high));
        *leave = MIN(*leave, MAX(at_low, at_high));
    } else if (start < low || start > high) {
        *leave = -1;
    }
}

LcShape *lc_layout_add_arrow(const LcLayout *layout, GArray *shapes, const char *role, LcColor color,
                             LcPoint from, LcPoint to)
{
    const LcViewport *viewport = layout->viewport;
    gboolean is_logical = layout->scene->axis == LC_AXIS_LOGICAL;
    gboolean is_level = from.y == to.y;
    double margin = is_logical ? layout->radius + 1 : MIN(layout->bar_height / 2, viewport->row_height / 4);

    /* An arrow touches a bar at its edge, and stops short of a glyph. */
    if (is_level || !is_logical) {
        gboolean goes_down = to.y > from.y;

        from.y += goes_down ? margin : -margin;
        to.y += goes_down || is_level ? -margin : margin;
    }

    double dx = to.x - from.x;
    double dy = to.y - from.y;
    double length = sqrt(dx * dx + dy * dy);
    double enter = 0;
    double tip = is_logical && !is_level && length > 2 * margin ? 1 - margin / length : 1;
    double leave = tip;

    clip(from.x, dx, viewport->left - OVERHANG, viewport->width + OVERHANG, &enter, &leave);
    clip(from.y, dy, viewport->top - OVERHANG, viewport->height - viewport->bottom + OVERHANG, &enter,
         &leave);
    if (enter > leave)
        return NULL;

    LcShape *arrow = lc_shapes_add_box(shapes, LC_SHAPE_ARROW, role, color, from.x + dx * enter,
                                       from.y + dy * enter, from.x + dx * leave, from.y + dy * leave);
    if (is_level)
        arrow->bend = (float)fmin(viewport->row_height * 0.25, 3 + length / 4);
    if (leave == tip && viewport->row_height >= 10)
        arrow->head = (float)fmin(fmin(layout->radius + 3, length * 0.45), 7);
    return arrow;
}

typedef struct {
    const LcLayout *layout;
    guint n_tasks;
    GArray *arrows[N_TASKS];
    atomic_uint n_arrows;
    atomic_uint n_runs;
} Gathering;

typedef struct {
    Gathering *gathering;
    GArray *arrows;
    guint32 process;
    guint32 row;
    LcArrivals arrivals;
} Gatherer;

static gboolean is_too_much(const Gathering *gathering)
{
    const LcLayout *layout = gathering->layout;

    return gathering->n_arrows > layout->detail->max_messages ||
           gathering->n_runs > layout->detail->max_messages + 2 * layout->scene->rows->n_processes;
}

static inline gboolean open_node(const LcSummaryNode *node, guint level G_GNUC_UNUSED, gpointer data)
{
    const Gatherer *gatherer = data;
    const LcLayout *layout = gatherer->gathering->layout;

    return lc_layout_sees_messages(layout, node, gatherer->row, layout->from, layout->to) &&
           !is_too_much(gatherer->gathering);
}

static void add_run(const LcSummaryNode *leaf, guint32 number, gpointer data)
{
    Gatherer *gatherer = data;
    const LcLayout *layout = gatherer->gathering->layout;
    const LcScene *scene = layout->scene;
    guint before = gatherer->arrows->len;
    LcRun run;

    lc_layout_read_arrivals(layout, leaf, gatherer->process, number, layout->from, layout->to, &run,
                            &gatherer->arrivals);
    for (gsize i = 0; i < gatherer->arrivals.count; i++) {
        const LcArrival *arrival = &gatherer->arrivals.items[i];
        gint64 end = run.ends[arrival->receive];

        if (MAX(end, arrival->departure) < layout->from || MIN(end, arrival->departure) > layout->to)
            continue;

        LcPoint from = {lc_layout_x(layout, arrival->departure), lc_layout_y(layout, arrival->row)};
        LcPoint to = {lc_layout_x(layout, end), lc_layout_y(layout, gatherer->row)};
        LcShape *arrow =
            lc_layout_add_arrow(layout, gatherer->arrows, "message", scene->theme->message, from, to);
        if (arrow != NULL) {
            arrow->event = arrival->send;
            arrow->target = run.first + arrival->receive;
            if (G_UNLIKELY(layout->trace->sections[LC_SECTION_UNCERTAIN].size > 0) &&
                lc_trace_is_uncertain(layout->trace, arrow->target)) {
                arrow->role = "message uncertain";
                arrow->dash = LC_UNCERTAIN_DASH;
            }
        }
    }
    gatherer->gathering->n_arrows += gatherer->arrows->len - before;
    gatherer->gathering->n_runs++;
}

static void gather(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    Gathering *gathering = data;
    const LcLayout *layout = gathering->layout;
    const LcRows *rows = layout->scene->rows;
    gsize n_shown = rows->row_starts[rows->n_rows];
    Gatherer gatherer = {.gathering = gathering,
                         .arrows = gathering->arrows[task] = g_array_new(FALSE, FALSE, sizeof(LcShape))};

    for (gsize i = n_shown * task / gathering->n_tasks;
         i < n_shown * (task + 1) / gathering->n_tasks && !is_too_much(gathering); i++) {
        LcSummaryTree tree;

        gatherer.process = rows->processes[i];
        gatherer.row = rows->row_of_process[gatherer.process];
        if (layout->lines[gatherer.process].n_messages == 0)
            continue;
        lc_summary_get_tree(layout->scene->summary, gatherer.process, &tree);
        lc_summary_walk(&tree, open_node, add_run, &gatherer);
    }
    g_free(gatherer.arrivals.items);
}

/* The more arrows, the lighter, so that overlaps show as darker bands. */
static void shade_arrows(const LcLayout *layout, LcShape *arrows, guint count, double ink)
{
    const LcCone *cone = layout->overlay->cone ? layout->overlay->cone->cone : NULL;
    const LcTheme *theme = layout->scene->theme;
    double area = lc_viewport_plot_width(layout->viewport) *
                  fmin(lc_viewport_plot_height(layout->viewport),
                       layout->scene->rows->n_rows * layout->viewport->row_height);
    double cover = ink / area;
    double alpha = fmax(0.9 / (1 + 5 * cover), 0.22);

    for (LcShape *arrow = arrows; arrow < arrows + count; arrow++) {
        if (cone != NULL) {
            LcRelation send =
                lc_cone_relation(cone, lc_trace_process_of(layout->trace, arrow->event), arrow->event);
            LcRelation receive =
                lc_cone_relation(cone, lc_trace_process_of(layout->trace, arrow->target), arrow->target);

            if (receive == LC_BEFORE || receive == LC_SAME)
                arrow->color = theme->past;
            else
                arrow->color = send == LC_AFTER || send == LC_SAME ? theme->future : theme->concurrent;
        }
        arrow->color = lc_color_with_alpha(arrow->color, alpha);
        if (cover > 0.2 || count > 3000)
            arrow->head = 0;
    }
}

void lc_layout_add_messages(LcLayout *layout)
{
    Gathering gathering = {.layout = layout,
                           .n_tasks = layout->n_messages > ARROWS_WORTH_THREADS ? N_TASKS : 1};
    GArray *shapes = layout->frame->shapes;
    guint first = shapes->len;
    double ink = 0;

    /* The survey counts messages that may cross the view; with rows out of view, many do not. */
    gboolean shows_all_rows = layout->end_row - layout->first_row == layout->scene->rows->n_rows;
    layout->has_dense_messages =
        (double)layout->n_messages > layout->detail->max_messages * (shows_all_rows ? 1.2 : 2) ||
        (shows_all_rows && layout->ink * layout->viewport->row_height > layout->detail->max_ink * 1.2);
    if (layout->has_dense_messages || layout->n_messages == 0)
        return;
    lc_parallel_for(gathering.n_tasks, gather, &gathering);
    for (guint task = 0; task < gathering.n_tasks; task++) {
        g_array_append_vals(shapes, gathering.arrows[task]->data, gathering.arrows[task]->len);
        g_array_unref(gathering.arrows[task]);
    }
    for (guint i = first; i < shapes->len; i++) {
        const LcShape *arrow = &g_array_index(shapes, LcShape, i);
        ink += MAX(fabsf(arrow->x1 - arrow->x0), fabsf(arrow->y1 - arrow->y0));
    }
    layout->has_dense_messages = is_too_much(&gathering) || ink > layout->detail->max_ink;
    if (layout->has_dense_messages)
        g_array_set_size(shapes, first);
    else
        shade_arrows(layout, &g_array_index(shapes, LcShape, first), shapes->len - first, ink);
}
