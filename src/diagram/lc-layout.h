/* What the steps of lc_frame_build() share. Private to src/diagram. */
#pragma once

#include "diagram/lc-frame.h"

#include <math.h>

/* What the survey found of one process. */
typedef struct {
    guint32 n_events;     /* in view, roughly */
    guint32 n_messages;   /* that it receives and that may cross the view, roughly */
    gboolean is_detailed; /* its events are laid out one by one */
} LcLine;

/* An event of a detailed row that lies too close to its neighbours for a shape. */
typedef struct {
    guint32 process;
    guint16 traits;
    gint64 start;
    gint64 end;
} LcCrowded;

typedef struct {
    LcFrame *frame;
    const LcScene *scene;
    const LcTrace *trace;
    const LcViewport *viewport;
    const LcOverlay *overlay;
    const LcDetail *detail;

    double zoom;
    gint64 from; /* the view on the trace's own axis, a little wider so that no glyph is cut */
    gint64 to;
    guint32 first_row; /* the rows in view; the end is exclusive */
    guint32 end_row;
    double radius;     /* of a glyph */
    double bar_height; /* of a timed event, and of a row in the image */

    LcLine *lines; /* by process */
    guint64 n_events;
    guint64 n_messages;
    double ink;      /* the height of all those messages, in rows */
    GArray *crowded; /* of LcCrowded, row by row */
    GArray *tied;    /* the events of detailed rows that have a collective or an ordering edge */
    gboolean has_dense_events;
    gboolean has_dense_messages;
} LcLayout;

static inline double lc_layout_x(const LcLayout *layout, gint64 position)
{
    return layout->viewport->left +
           ((double)(position - layout->scene->origin) - layout->viewport->from) * layout->zoom;
}

/* On the middle of a pixel, so that a row's line and glyphs are sharp. */
static inline double lc_layout_y(const LcLayout *layout, guint32 row)
{
    double y = lc_viewport_y(layout->viewport, row);

    return layout->viewport->row_height >= 3 ? floor(y) + 0.5 : y;
}

static inline gboolean lc_layout_shows_row(const LcLayout *layout, guint32 row)
{
    return row >= layout->first_row && row < layout->end_row;
}

static inline gboolean lc_node_overlaps(const LcSummaryNode *node, gint64 from, gint64 to)
{
    return node->last >= from && node->first <= to;
}

/* Whether a message to this node, which lies on `row`, may pass through the rows in view
 * between `from` and `to`. */
static inline gboolean lc_layout_sees_messages(const LcLayout *layout, const LcSummaryNode *node, guint32 row,
                                               gint64 from, gint64 to)
{
    if (node->least_lag > node->most_lag || (float)(node->first - to) > MAX(node->most_lag, 0) ||
        (float)(node->last - from) < MIN(node->least_lag, 0))
        return FALSE;
    if (row < layout->first_row)
        return row + node->bundles[LC_FROM_BELOW].farthest >= layout->first_row;
    return row < layout->end_row + node->bundles[LC_FROM_ABOVE].farthest;
}

/* Reads those of a leaf's messages that may pass between `from` and `to`. */
static inline void lc_layout_read_arrivals(const LcLayout *layout, const LcSummaryNode *leaf, guint32 process,
                                           guint32 number, gint64 from, gint64 to, LcRun *run,
                                           LcArrivals *arrivals)
{
    const LcScene *scene = layout->scene;

    lc_run_read_places(run, scene->trace, scene->axis, process, number);
    lc_run_read_arrivals(run, scene->trace, &scene->lens, scene->axis, from + (gint64)MIN(leaf->least_lag, 0),
                         to + (gint64)MAX(leaf->most_lag, 0), arrivals);
}

/* Looks a few processes ahead of the `position`-th that is shown. */
static inline void lc_layout_prefetch(const LcLayout *layout, guint32 position, guint32 leaf)
{
    const LcRows *rows = layout->scene->rows;

    if (position + 2 < rows->row_starts[rows->n_rows])
        lc_summary_prefetch(layout->scene->summary, rows->processes[position + 2], leaf);
}

/* These append a shape and return it, for more fields to be set until the next is added. */
LcShape *lc_shapes_add(GArray *shapes, LcShapeType type, const char *role, LcColor color);
LcShape *lc_shapes_add_box(GArray *shapes, LcShapeType type, const char *role, LcColor color, double x0,
                           double y0, double x1, double y1);
LcShape *lc_shapes_add_glyph(GArray *shapes, const char *role, LcColor color, LcGlyph glyph, double x,
                             double y, double radius);
LcShape *lc_layout_add_text(const LcLayout *layout, const char *role, LcColor color, const char *text,
                            double x, double y, double size, LcAlign align);

/* Joins the box to the one before it, if they touch side by side. */
void lc_boxes_add(GArray *boxes, LcBox box);

/* Returns NULL if there are none. */
LcShape *lc_layout_add_boxes(const LcLayout *layout, GArray *shapes, const char *role, LcColor color,
                             const GArray *boxes);

/* Writes as much of a name into a bar as fits. */
void lc_layout_add_name(const LcLayout *layout, const LcShape *bar, const char *role, const char *call);

/* Returns NULL if the arrow is out of view. */
LcShape *lc_layout_add_arrow(const LcLayout *layout, GArray *shapes, const char *role, LcColor color,
                             LcPoint from, LcPoint to);

/* Keeps a coordinate that lies far outside the frame within what painters can take. */
static inline double lc_layout_clamp_x(const LcLayout *layout, double x)
{
    return CLAMP(x, -20, layout->viewport->width + 20);
}

/* The steps, in their order. */
void lc_layout_survey(LcLayout *layout);
void lc_layout_add_backdrop(const LcLayout *layout);
void lc_layout_add_tracks(const LcLayout *layout);
void lc_layout_add_blocked(const LcLayout *layout);
void lc_layout_add_messages(LcLayout *layout);
void lc_layout_add_events(LcLayout *layout);
void lc_layout_add_labels(const LcLayout *layout, guint first_shape);
void lc_layout_draw_density(const LcLayout *layout);
void lc_layout_add_ties(const LcLayout *layout, guint position); /* in front of that shape */
void lc_layout_add_overlay(const LcLayout *layout);
void lc_layout_add_margins(const LcLayout *layout);
void lc_layout_add_legend(const LcLayout *layout);
