/* What lies behind and around the events: grid, cone, process lines, names and ruler. The
 * margins are painted last and opaque, so nothing else needs clipping. */
#include "diagram/lc-layout.h"

#include "analysis/lc-marks.h"
#include "analysis/lc-time.h"
#include "diagram/lc-lanes.h"

#define SMALLEST_LINED_ROW 4
#define NAME_SPACING 14.0
#define CONE_ALPHA 0.11

/* The least of 1, 2, 5, 10, 20, … that is at least `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(MAX(least, 1))));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

typedef struct {
    double unit; /* the axis's length in what the ruler counts: ticks or nanoseconds */
    double step;
    gint64 first; /* in steps */
    gint64 last;
} Ruler;

static char *ruler_text(const LcLayout *layout, const Ruler *ruler, gint64 mark)
{
    if (layout->scene->axis == LC_AXIS_PHYSICAL && layout->trace->tick_ns > 0)
        return lc_time_format(layout->trace, (double)mark * ruler->step / ruler->unit,
                              ruler->step / ruler->unit);
    return g_strdup_printf("%'.0f", (double)mark * ruler->step);
}

static Ruler measure_ruler(const LcLayout *layout)
{
    const LcScene *scene = layout->scene;
    Ruler ruler = {
        .unit = scene->axis == LC_AXIS_PHYSICAL && layout->trace->tick_ns > 0 ? layout->trace->tick_ns : 1};
    double spacing = 30;

    /* The labels' width depends on the step, and the step on their width. */
    for (int round = 0; round < 2; round++) {
        ruler.step = round_step(fmax(spacing / layout->zoom, 1) * ruler.unit);
        ruler.first = (gint64)ceil(
            fmax(layout->viewport->from, MIN(scene->first, scene->axis == LC_AXIS_LOGICAL ? 1 : 0)) *
            ruler.unit / ruler.step);
        ruler.last = (gint64)floor(layout->viewport->to * ruler.unit / ruler.step);

        g_autofree char *text = ruler_text(layout, &ruler, ruler.last);
        spacing = fmax(lc_text_width(text, LC_SMALL_FONT_SIZE) * 1.3 + 18, 30);
    }
    return ruler;
}

static double mark_x(const LcLayout *layout, const Ruler *ruler, gint64 mark)
{
    return floor(lc_viewport_x(layout->viewport, (double)mark * ruler->step / ruler->unit)) + 0.5;
}

static void add_cone(const LcLayout *layout, const LcPlacedCone *cone)
{
    const LcViewport *viewport = layout->viewport;
    const LcScene *scene = layout->scene;
    double room = scene->axis == LC_AXIS_LOGICAL ? layout->zoom / 2 : 0;
    double painted = -G_MAXDOUBLE;

    for (guint32 row = layout->first_row; row < layout->end_row; row++) {
        guint32 process = lc_rows_process_at(scene->rows, row);
        double top = fmax(round(lc_viewport_y(viewport, row - 0.5)), painted);
        double bottom = round(lc_viewport_y(viewport, row + 0.5));
        gint64 past = cone->past_ends[scene->axis][process];
        gint64 future = cone->future_starts[scene->axis][process];

        /* The processes of a shared row have no common edge. */
        if (bottom <= top || lc_rows_count_at(scene->rows, row) > 1)
            continue;
        painted = bottom;
        if (past != G_MININT64 && lc_layout_x(layout, past) + room > viewport->left)
            lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_RECT, "cone past",
                              lc_color_with_alpha(scene->theme->past, CONE_ALPHA), viewport->left, top,
                              lc_layout_clamp_x(layout, round(lc_layout_x(layout, past) + room)), bottom);
        if (future != G_MAXINT64 && lc_layout_x(layout, future) - room < viewport->width)
            lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_RECT, "cone future",
                              lc_color_with_alpha(scene->theme->future, CONE_ALPHA),
                              lc_layout_clamp_x(layout, round(lc_layout_x(layout, future) - room)), top,
                              viewport->width, bottom);
    }
}

void lc_layout_add_backdrop(const LcLayout *layout)
{
    const LcViewport *viewport = layout->viewport;
    const LcTheme *theme = layout->scene->theme;
    GArray *shapes = layout->frame->shapes;
    Ruler ruler = measure_ruler(layout);

    lc_shapes_add_box(shapes, LC_SHAPE_RECT, "background", theme->background, 0, 0, viewport->width,
                      viewport->height);
    for (gint64 mark = ruler.first; layout->scene->style.has_grid && viewport->top > 0 && mark <= ruler.last;
         mark++)
        lc_shapes_add_box(shapes, LC_SHAPE_LINE, "grid", theme->grid, mark_x(layout, &ruler, mark),
                          viewport->top, mark_x(layout, &ruler, mark), viewport->height);
    if (layout->overlay->cone != NULL)
        add_cone(layout, layout->overlay->cone);
    for (guint32 row = layout->first_row; viewport->row_height >= SMALLEST_LINED_ROW && row < layout->end_row;
         row++) {
        if (lc_rows_count_at(layout->scene->rows, row) > 0)
            lc_shapes_add_box(shapes, LC_SHAPE_LINE, "process", theme->process_line, viewport->left,
                              lc_layout_y(layout, row), viewport->width, lc_layout_y(layout, row));
    }
}

/* The triangle that expands a process, or the heading of a row of lanes. */
static void add_lane_heading(const LcLayout *layout, guint32 row)
{
    const LcRows *rows = layout->scene->rows;
    const LcTheme *theme = layout->scene->theme;
    guint32 process = lc_rows_process_at(rows, row);
    double y = lc_layout_y(layout, row);
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(layout->trace, process, &n_tracks);

    if (lc_rows_count_at(rows, row) == 1 && n_tracks > 0)
        lc_shapes_add_glyph(layout->frame->shapes, "expander", theme->faint_text,
                            lc_rows_has_lanes(rows, row) ? LC_GLYPH_DOWN : LC_GLYPH_RIGHT, LC_EXPANDER_X, y,
                            3.5);
    if (lc_rows_count_at(rows, row) > 0)
        return;

    guint32 track = lc_lane_at(layout->trace, process, row - lc_rows_owner(rows, row) - 1);
    if (track >= n_tracks || tracks[track].type == LC_TRACK_SLICES || tracks[track].depth > 0)
        return;

    gboolean is_counter = lc_track_is_counter(&tracks[track]);
    g_autofree char *name = lc_text_fit(is_counter ? lc_trace_string(layout->trace, tracks[track].name)
                                                   : lc_track_type_heading(tracks[track].type),
                                        LC_SMALL_FONT_SIZE, layout->viewport->left - 14);
    lc_layout_add_text(layout, is_counter ? "counter-name" : "lane-name", theme->faint_text, name,
                       layout->viewport->left - 10,
                       is_counter ? y : y - fmax(layout->viewport->row_height / 2 - 8, 0), LC_SMALL_FONT_SIZE,
                       LC_ALIGN_END);
}

static void add_names(const LcLayout *layout)
{
    const LcViewport *viewport = layout->viewport;
    const LcTheme *theme = layout->scene->theme;
    guint32 step =
        (guint32)round_step((viewport->row_height < 3 ? 2 : 1) * NAME_SPACING / viewport->row_height);
    double room = viewport->left - 10 - (lc_scene_has_tracks(layout->scene) ? LC_EXPANDER_WIDTH : 2);

    lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_RECT, "margin", theme->margin, 0, 0, viewport->left,
                      viewport->height);
    for (guint32 row = LC_ROUND_UP(layout->first_row, step); row < layout->end_row; row += step) {
        g_autofree char *whole =
            lc_rows_name(layout->scene->rows, layout->trace,
                         step > 1 ? lc_rows_owner(layout->scene->rows, row) : row, LC_NAME_CHARACTERS);
        g_autofree char *name = lc_text_fit(whole, LC_FONT_SIZE, room);
        double y = lc_layout_y(layout, row);

        if (step == 1 && lc_scene_has_tracks(layout->scene))
            add_lane_heading(layout, row);
        if (*name == '\0')
            continue;
        if (step > 1 && y >= viewport->top) {
            lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_LINE, "tick", theme->faint_text,
                              viewport->left - 5, y, viewport->left, y);
            y = CLAMP(y, viewport->top + 6, viewport->height - viewport->bottom - 6);
        }
        lc_layout_add_text(layout, "name", theme->text, name, viewport->left - 10, y, LC_FONT_SIZE,
                           LC_ALIGN_END);
    }
    lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_LINE, "border", theme->border, viewport->left - 0.5, 0,
                      viewport->left - 0.5, viewport->height);
}

static void add_ruler(const LcLayout *layout)
{
    const LcViewport *viewport = layout->viewport;
    const LcTheme *theme = layout->scene->theme;
    GArray *shapes = layout->frame->shapes;
    Ruler ruler = measure_ruler(layout);
    const char *title = layout->scene->axis == LC_AXIS_LOGICAL ? _("Lamport")
                        : layout->trace->tick_ns > 0           ? _("Time")
                                                               : _("Ticks");

    lc_shapes_add_box(shapes, LC_SHAPE_RECT, "margin", theme->margin, 0, 0, viewport->width, viewport->top);
    lc_shapes_add_box(shapes, LC_SHAPE_LINE, "border", theme->border, 0, viewport->top - 0.5, viewport->width,
                      viewport->top - 0.5);
    lc_layout_add_text(layout, "axis", theme->faint_text, title, 7, viewport->top - 15, LC_SMALL_FONT_SIZE,
                       LC_ALIGN_START);
    for (gint64 mark = ruler.first; mark <= ruler.last; mark++) {
        g_autofree char *text = ruler_text(layout, &ruler, mark);
        double half_width = lc_text_width(text, LC_SMALL_FONT_SIZE) / 2;
        double x = mark_x(layout, &ruler, mark);

        lc_shapes_add_box(shapes, LC_SHAPE_LINE, "tick", theme->faint_text, x, viewport->top - 6, x,
                          viewport->top - 1);
        if (x - half_width >= viewport->left && x + half_width <= viewport->width)
            lc_layout_add_text(layout, "ruler", theme->faint_text, text, x, viewport->top - 15,
                               LC_SMALL_FONT_SIZE, LC_ALIGN_MIDDLE);
    }
}

void lc_layout_add_margins(const LcLayout *layout)
{
    if (layout->viewport->left > 0)
        add_names(layout);
    if (layout->viewport->top > 0)
        add_ruler(layout);
}
