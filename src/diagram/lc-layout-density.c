/* Walks the summaries and draws into the image what is too dense for shapes.
 *
 * Every process gets a share of the frame's effort. One with no more events in view than that is
 * drawn event by event. For the others the share sets a tolerance: a node longer than it is
 * opened, and a shorter one is drawn whole. Shorter nodes that hide something uneven (a hole, a
 * rare kind, a stray message) are opened too while effort is left, which finds outliers to the
 * pixel. Without effort left they are blurred, but never dropped. */
#include "diagram/lc-layout.h"

#include "base/lc-parallel.h"
#include "diagram/lc-raster.h"

/* Effort is counted in events. Events and messages each get half of it. */
typedef struct {
    double item;
    double node;
    double run;
} Costs;

static const Costs event_costs = {.item = 1, .node = 3, .run = LC_RUN_LENGTH};
static const Costs message_costs = {.item = 5, .node = 10, .run = 2.5 * LC_RUN_LENGTH};
#define STEP_COST 1.5
#define PROCESS_COST 60.0 /* of walking its summary down to the view */

#define FOLDED_ROW 3.0 /* pixels; thinner rows have no gap for messages */

enum { PAST_TRAIT = 1, FUTURE_TRAIT = 2, CONCURRENT_TRAIT = 4 };

typedef struct {
    const LcLayout *layout;
    LcStrip *strips;
    LcInks inks;
    double event_share;
    double message_share;
    int max_steps;
    atomic_bool is_coarse;
} Density;

typedef struct {
    const Density *density;
    const LcLayout *layout;
    LcStrip *strip;
    double zoom;   /* pixels per unit of the axis */
    double offset; /* of the scene's origin */
    gint64 from;   /* the strip on the axis */
    gint64 to;
    double row_height;
    float half_event; /* the least half width of an event */
    LcArrivals arrivals;

    guint32 process;
    guint32 row;
    double y;
    float past_end; /* columns of the cone's edges */
    float future_start;
    double pixels_per_effort; /* 0 to draw item by item */
    double spare_effort;
    double spent;
    gboolean is_coarse;
} Walk;

LC_ALWAYS_INLINE double to_x(const Walk *walk, gint64 position)
{
    return (double)(position - walk->layout->scene->origin) * walk->zoom + walk->offset;
}

LC_ALWAYS_INLINE float to_column(const Walk *walk, gint64 position)
{
    double x = to_x(walk, position);

    return (float)CLAMP(x, -1e6, 1e6);
}

LC_ALWAYS_INLINE void add_events(const Walk *walk, float left, float right, guint traits, float count)
{
    LcStrip *strip = walk->strip;
    float pad = walk->half_event;

    traits &= walk->layout->scene->shown_traits;
    if (walk->layout->overlay->cone == NULL) {
        lc_strip_add_events(strip, left - pad, right + pad, (guint16)traits, count);
        return;
    }

    guint marks = traits & ~(guint)LC_TRAIT_COLORS;
    if (right <= walk->past_end || left >= walk->future_start ||
        (left > walk->past_end && right < walk->future_start)) {
        guint relation = right <= walk->past_end      ? PAST_TRAIT
                         : left >= walk->future_start ? FUTURE_TRAIT
                                                      : CONCURRENT_TRAIT;

        lc_strip_add_events(strip, left - pad, right + pad, (guint16)(marks | relation), count);
        return;
    }

    const float edges[] = {left, CLAMP(walk->past_end, left, right), CLAMP(walk->future_start, left, right),
                           right};
    const guint relations[] = {PAST_TRAIT, CONCURRENT_TRAIT, FUTURE_TRAIT};
    for (gsize i = 0; i < G_N_ELEMENTS(relations); i++) {
        if (edges[i + 1] > edges[i])
            lc_strip_add_events(strip, edges[i], edges[i + 1], (guint16)(marks | relations[i]),
                                count * (edges[i + 1] - edges[i]) / (right - left));
    }
}

/* A bundle is drawn to its nearest and its farthest row, weighted to keep its mean distance. */
LC_ALWAYS_INLINE void add_bundles(const Walk *walk, const LcSummaryNode *node, double left, double right)
{
    double from_left = left - node->most_lag * walk->zoom;
    double from_right = right - node->least_lag * walk->zoom;

    for (LcSide side = 0; side < LC_N_SIDES; side++) {
        const LcBundle *bundle = &node->bundles[side];
        double row_height = side == LC_FROM_ABOVE ? -walk->row_height : walk->row_height;

        if (bundle->count == 0 || bundle->farthest * walk->row_height < 1)
            continue;

        double n_far = bundle->nearest == bundle->farthest
                           ? bundle->count
                           : MAX(bundle->count * (node->spread[side] * (1.0 / G_MAXUINT16)), 1);
        LcBand band = {from_left, from_right, walk->y + bundle->farthest * row_height, left, right,
                       walk->y,   n_far};
        lc_strip_add_band(walk->strip, &band, walk->density->max_steps);
        if (bundle->nearest < bundle->farthest && bundle->nearest * walk->row_height >= 1) {
            band.from_y = walk->y + bundle->nearest * row_height;
            band.count = bundle->count - n_far;
            lc_strip_add_band(walk->strip, &band, walk->density->max_steps);
        }
    }
}

/* Whether to open a node that is more than a pixel wide. */
LC_ALWAYS_INLINE gboolean opens(Walk *walk, const LcSummaryNode *node, guint level, const Costs *costs,
                                gboolean is_uneven)
{
    double left = to_x(walk, node->first);
    double cost = level == 0 ? costs->run : LC_SUMMARY_FANOUT * costs->node;

    if (lc_node_overlaps(node, walk->from, walk->to) &&
        to_x(walk, node->last) - left >= cost * walk->pixels_per_effort)
        return TRUE;

    /* Spare effort is released as the walk moves right, so that both ends get some. */
    double progress = CLAMP(left / walk->strip->width, 0, 1);
    if (is_uneven && walk->spent + cost <= walk->spare_effort * (0.4 + 0.6 * progress)) {
        walk->spent += cost;
        return TRUE;
    }
    walk->is_coarse = TRUE;
    return FALSE;
}

LC_ALWAYS_INLINE gboolean visit_events(const LcSummaryNode *node, guint level, gpointer data)
{
    Walk *walk = data;

    if (node->count == 0 || !lc_node_overlaps(node, walk->from, walk->to))
        return FALSE;

    guint patchy_traits = (guint)(node->traits ^ node->even_traits) & walk->layout->scene->shown_traits;
    if (((double)(node->last - node->first) * walk->zoom > 1 || walk->pixels_per_effort == 0) &&
        opens(walk, node, level, &event_costs, patchy_traits != 0 || node->widest_gap * walk->zoom > 1.5))
        return TRUE;
    add_events(walk, to_column(walk, node->first), to_column(walk, node->last), node->traits,
               (float)node->count);
    return FALSE;
}

LC_ALWAYS_INLINE void draw_events(const LcSummaryNode *leaf G_GNUC_UNUSED, guint32 number, gpointer data)
{
    const Walk *walk = data;
    const LcScene *scene = walk->layout->scene;
    LcRun run;

    lc_run_read(&run, scene->trace, &scene->lens, scene->axis, walk->process, number);
    for (guint i = 0; i < run.count; i++) {
        if (run.traits[i] != 0 && run.ends[i] >= walk->from && run.starts[i] <= walk->to)
            add_events(walk, to_column(walk, run.starts[i]), to_column(walk, run.ends[i]), run.traits[i], 1);
    }
}

/* Whether few of a bundle's messages come from as far as its farthest. */
LC_ALWAYS_INLINE gboolean has_stray(const LcSummaryNode *node, LcSide side)
{
    const LcBundle *bundle = &node->bundles[side];

    return bundle->count > 0 &&
           (bundle->count < 4 || (bundle->nearest < bundle->farthest &&
                                  (guint64)bundle->count * node->spread[side] < 3 * (guint64)G_MAXUINT16));
}

LC_ALWAYS_INLINE gboolean visit_messages(const LcSummaryNode *node, guint level, gpointer data)
{
    Walk *walk = data;

    if (MAX(node->bundles[LC_FROM_ABOVE].farthest, node->bundles[LC_FROM_BELOW].farthest) * walk->row_height <
            1 ||
        !lc_layout_sees_messages(walk->layout, node, walk->row, walk->from, walk->to))
        return FALSE;

    double left = to_x(walk, node->first);
    double right = to_x(walk, node->last);
    gboolean fans_out = (node->most_lag - node->least_lag) * walk->zoom > 2;
    if ((right - left > 1 || fans_out) &&
        opens(walk, node, level, &message_costs,
              fans_out || !lc_node_overlaps(node, walk->from, walk->to) || has_stray(node, LC_FROM_ABOVE) ||
                  has_stray(node, LC_FROM_BELOW)))
        return TRUE;
    add_bundles(walk, node, left, right);
    return FALSE;
}

LC_ALWAYS_INLINE void draw_messages(const LcSummaryNode *leaf, guint32 number, gpointer data)
{
    Walk *walk = data;
    LcRun run;

    lc_layout_read_arrivals(walk->layout, leaf, walk->process, number, walk->from, walk->to, &run,
                            &walk->arrivals);
    for (const LcArrival *arrival = walk->arrivals.items;
         arrival < walk->arrivals.items + walk->arrivals.count; arrival++) {
        gint64 end = run.ends[arrival->receive];
        double rise = ((double)arrival->row - walk->row) * walk->row_height;

        if (fabs(rise) >= 1 && MAX(end, arrival->departure) >= walk->from &&
            MIN(end, arrival->departure) <= walk->to) {
            double from = to_x(walk, arrival->departure);
            double to = to_x(walk, end);

            lc_strip_add_band(walk->strip, &(LcBand){from, from, walk->y + rise, to, to, walk->y, 1},
                              walk->density->max_steps);
        }
    }
}

/* Sets the effort for the walk that follows, over `count` items. */
static void budget(Walk *walk, double share, const Costs *costs, guint32 count)
{
    double width = walk->layout->frame->image_width;
    gboolean affords_all = count * costs->item <= share;

    walk->pixels_per_effort = affords_all ? 0 : width / share;
    walk->spare_effort = affords_all ? 2 * share + 3 * costs->run : share * walk->strip->width / width / 2;
    walk->spent = 0;
}

static void open_lane(const Walk *walk)
{
    double height = walk->row_height < FOLDED_ROW
                        ? walk->row_height
                        : round(walk->layout->bar_height * walk->layout->viewport->scale);
    int top = (int)floor(walk->y - height / 2 + (walk->row_height < FOLDED_ROW ? 1e-6 : 0.5));
    int bottom = walk->row_height < FOLDED_ROW ? (int)floor(walk->y + height / 2 + 1e-6) : top + (int)height;

    lc_strip_open_lane(walk->strip, (LcLane){top, MAX(bottom, top + 1)});
}

static void begin_process(Walk *walk, guint32 process)
{
    const LcLayout *layout = walk->layout;
    const LcViewport *viewport = layout->viewport;
    const LcPlacedCone *cone = layout->overlay->cone;
    const LcLine *line = &layout->lines[process];

    walk->process = process;
    walk->row = layout->scene->rows->row_of_process[process];
    walk->y = (lc_layout_y(layout, walk->row) - viewport->top) * viewport->scale;
    if (cone != NULL) {
        gint64 past = cone->past_ends[layout->scene->axis][process];
        gint64 future = cone->future_starts[layout->scene->axis][process];

        walk->past_end = past == G_MININT64 ? -2e6F : to_column(walk, past) + 0.001F;
        walk->future_start = future == G_MAXINT64 ? 2e6F : to_column(walk, future) - 0.001F;
    }
    if (line->n_events > 0)
        open_lane(walk);
}

static guint32 count_events(const LcLayout *layout, guint32 process)
{
    return layout->lines[process].is_detailed ? 0 : layout->lines[process].n_events;
}

static guint32 count_messages(const LcLayout *layout, guint32 process)
{
    return layout->has_dense_messages ? layout->lines[process].n_messages : 0;
}

LC_SIMD static void draw_strip(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    Density *density = data;
    const LcLayout *layout = density->layout;
    const LcViewport *viewport = layout->viewport;
    const LcRows *rows = layout->scene->rows;
    LcStrip *strip = &density->strips[task];
    Walk walk = {.density = density,
                 .layout = layout,
                 .strip = strip,
                 .zoom = layout->zoom * viewport->scale,
                 .row_height = viewport->row_height * viewport->scale};
    guint next_crowded = 0;
    guint32 last_leaf = 0;

    walk.half_event =
        (float)((layout->scene->axis == LC_AXIS_LOGICAL ? CLAMP(layout->zoom * 0.4, 0.5, 2) : 0.5) *
                    viewport->scale -
                0.5);
    walk.offset = -viewport->from * walk.zoom - strip->left;
    walk.from = layout->scene->origin + (gint64)ceil((-walk.offset - walk.half_event - 0.01) / walk.zoom);
    walk.to = layout->scene->origin +
              (gint64)floor((strip->width - walk.offset + walk.half_event + 0.01) / walk.zoom);
    for (guint32 i = 0; i < rows->row_starts[rows->n_rows]; i++) {
        guint32 process = rows->processes[i];
        LcSummaryTree tree;

        if (layout->lines[process].n_events == 0 && layout->lines[process].n_messages == 0)
            continue;
        lc_layout_prefetch(layout, i, last_leaf);
        begin_process(&walk, process);
        for (; next_crowded < layout->crowded->len &&
               g_array_index(layout->crowded, LcCrowded, next_crowded).process == process;
             next_crowded++) {
            const LcCrowded *event = &g_array_index(layout->crowded, LcCrowded, next_crowded);
            add_events(&walk, to_column(&walk, event->start), to_column(&walk, event->end), event->traits, 8);
        }
        lc_summary_get_tree(layout->scene->summary, process, &tree);
        if (count_events(layout, process) > 0) {
            budget(&walk, density->event_share, &event_costs, count_events(layout, process));
            last_leaf = lc_summary_walk(&tree, visit_events, draw_events, &walk);
        }
        if (count_messages(layout, process) > 0) {
            budget(&walk, density->message_share, &message_costs, count_messages(layout, process));
            last_leaf = lc_summary_walk(&tree, visit_messages, draw_messages, &walk);
        }
    }
    g_free(walk.arrivals.items);
    lc_strip_finish(strip, layout->frame, &density->inks);
    if (walk.is_coarse)
        density->is_coarse = TRUE;
}

static double usable_effort(const LcLayout *layout)
{
    const LcRows *rows = layout->scene->rows;

    return fmax(layout->detail->effort - PROCESS_COST * rows->row_starts[rows->n_rows],
                layout->detail->effort / 3.0);
}

/* The largest share for which all processes together stay within the effort. */
static double find_share(const LcLayout *layout, guint32 (*count)(const LcLayout *, guint32),
                         const Costs *costs)
{
    const LcRows *rows = layout->scene->rows;
    double effort = usable_effort(layout);
    double share = 0;

    for (int round = 0; round < 4; round++) {
        double left = effort / 2;
        double n_hungry = 0;

        for (guint32 p = 0; p < rows->n_processes; p++) {
            double load = count(layout, p) * costs->item;

            left -= load <= share ? load : 0;
            n_hungry += load > share;
        }
        if (n_hungry == 0)
            break;
        share = MAX(share, left / n_hungry);
    }
    return MAX(share, 1);
}

static void mix_inks(LcInks *inks, const LcLayout *layout, double area)
{
    const LcScene *scene = layout->scene;
    double row_height = layout->viewport->row_height * layout->viewport->scale;
    double rows_in_view = layout->end_row - layout->first_row;
    double ink = MIN(layout->ink, (double)layout->n_messages * rows_in_view) * row_height;

    memcpy(inks->palette, scene->palette, sizeof inks->palette);
    inks->rare_traits = scene->rare_traits;
    if (layout->overlay->cone != NULL) {
        memcpy(inks->palette, (LcColor[]){scene->theme->past, scene->theme->future, scene->theme->concurrent},
               3 * sizeof(LcColor));
        inks->rare_traits &= (guint16)~LC_TRAIT_COLORS;
    }
    inks->mixed = layout->overlay->cone ? 0 : scene->theme->mixed;
    inks->message = scene->theme->message;
    inks->messages_on_top = row_height < FOLDED_ROW;
    inks->usual_ink = (float)(LC_INK_UNIT * CLAMP(3 * ink / area, 1.5, 8192));
}

void lc_layout_draw_density(const LcLayout *layout)
{
    const LcViewport *viewport = layout->viewport;
    double rows_height = (layout->scene->rows->n_rows - viewport->top_row) * viewport->row_height;
    int width = (int)ceil(lc_viewport_plot_width(viewport) * viewport->scale);
    int height = (int)fmax(ceil(fmin(lc_viewport_plot_height(viewport), rows_height) * viewport->scale), 1);
    guint n_workers = lc_parallel_workers();
    guint n_strips = CLAMP((guint)width / 200, 1, MIN(n_workers, LC_MAX_STRIPS));
    double n_lanes = fmin(layout->end_row - layout->first_row, height);
    Density density = {.layout = layout,
                       .strips = lc_raster_begin(layout->frame, width, height, n_strips),
                       .event_share = find_share(layout, count_events, &event_costs),
                       .message_share = find_share(layout, count_messages, &message_costs)};

    double n_bands = fmin((double)layout->n_messages, usable_effort(layout) / 2 / message_costs.item);
    density.max_steps = (int)CLAMP(usable_effort(layout) / 4 / STEP_COST / (n_bands + 1), 2, 4096);
    mix_inks(&density.inks, layout, (double)width * height);
    for (guint i = 0; i < n_strips; i++) {
        density.strips[i].usual_weight =
            (float)(LC_INK_UNIT * MAX((double)layout->n_events / (n_lanes * width) * 0.4, 0.1));

        /* Such coarse steps lose nothing on fewer rows of ink, which then fit the CPU's cache. */
        density.strips[i].grain = density.inks.messages_on_top && density.max_steps < 16 ? 8 : 1;
    }
    lc_parallel_for(n_strips, draw_strip, &density);
    layout->frame->is_coarse = density.is_coarse || (layout->has_dense_messages && density.max_steps < 256);
}
