/* Marks and counters. A track is searched once for each column of pixels that it has something
 * in, so its cost follows the pixels and not the marks. */
#include "diagram/lc-layout.h"

#include "analysis/lc-marks.h"
#include "diagram/lc-lanes.h"

#define SMALLEST_ROW 3.0
#define NARROWEST_OWN_SHAPE 14.0
#define DEEPEST_FOLDED_LEVEL 256U
#define EFFORT_PER_COLUMN 16
#define COLUMNS_PER_SHAPE 16
#define HIDDEN_PER_COLUMN 64
#define MOMENT_WIDTH 3.0 /* of a sample, a snapshot or a step */
#define N_COLORS LC_N_CALL_COLORS
#define MPI_COLOR 5
#define GREY 10

typedef struct {
    const LcLayout *layout;
    double step; /* the width of a column, in points */
    int n_columns;
    GArray *boxes[N_COLORS];
    GArray *named;         /* of LcShape: slices wide enough for a name, which is their text */
    LcStringId *innermost; /* by column; 1 + the name, or 0 */
    struct {
        LcStringId name;
        guint color;
    } recent[256];
} Painter;

/* A name has its colour in every trace. MPI's calls share one, as in other viewers. */
static guint color_of(Painter *painter, LcStringId name)
{
    static const guint state_colors[LC_N_STATES] = {[LC_RUNNING] = 2,
                                                    [LC_RUNNABLE] = 0,
                                                    [LC_SLEEPING] = GREY,
                                                    [LC_UNINTERRUPTIBLE] = 1,
                                                    [LC_STOPPED] = 8};
    __auto_type entry = &painter->recent[name % G_N_ELEMENTS(painter->recent)];

    if (entry->name != name) {
        const char *text = lc_trace_string(painter->layout->trace, name);
        guint color = g_str_hash(text) % (N_COLORS - 2);

        color += color >= MPI_COLOR;
        color += color >= GREY;
        for (LcThreadState state = 0; state < LC_N_STATES; state++)
            color = strcmp(text, lc_state_names[state]) == 0 ? state_colors[state] : color;
        entry->name = name;
        entry->color = g_ascii_strncasecmp(text, "MPI_", 4) == 0 ? MPI_COLOR : color;
    }
    return entry->color;
}

static inline gboolean is_hidden(const Painter *painter, const LcTrack *track, guint32 position)
{
    return !lc_scene_shows_mark(painter->layout->scene, track, position);
}

static LcColor tint(const Painter *painter, guint color)
{
    return lc_theme_slice_color(painter->layout->scene->theme, color);
}

static double column_x(const Painter *painter, double column)
{
    return painter->layout->viewport->left + column * painter->step;
}

/* The first moment at or after that place. */
static gint64 column_time(const Painter *painter, double column)
{
    const LcLayout *layout = painter->layout;

    return layout->scene->origin +
           (gint64)ceil(lc_viewport_position(layout->viewport, column_x(painter, column)));
}

static double column_at(const Painter *painter, gint64 time)
{
    double column = (lc_layout_x(painter->layout, time) - painter->layout->viewport->left) / painter->step;

    return CLAMP(column, -20, painter->n_columns + 20);
}

static void add_slice(Painter *painter, LcStringId name, LcBox box, gboolean is_whole)
{
    guint color = color_of(painter, name);

    if (box.x1 - box.x0 >= NARROWEST_OWN_SHAPE)
        lc_shapes_add_box(painter->named, LC_SHAPE_RECT, "slice", tint(painter, color), box.x0, box.y0,
                          box.x1 - (is_whole ? 0.75 : 0), box.y1)
            ->text = lc_trace_string(painter->layout->trace, name);
    else
        lc_boxes_add(painter->boxes[color],
                     (LcBox){box.x0, box.y0, box.x1 - (is_whole && box.x1 - box.x0 > 3 ? 0.75F : 0), box.y1});
}

/* A slice that is narrower than a column fills it, so that a rare one stays in sight. */
static void add_level(Painter *painter, const LcTrack *track, double top, double bottom)
{
    const LcTrace *trace = painter->layout->trace;
    double column = 0;
    guint n_hidden = 0;

    for (guint32 position = 0; column < painter->n_columns; position++) {
        position = lc_track_seek(trace, track, position, column_time(painter, column));
        if (position == track->n_marks)
            break;

        LcMark mark = lc_track_mark(trace, track, position);
        double start = column_at(painter, mark.start);
        double end = column_at(painter, mark.start + mark.duration);
        gboolean is_whole = end - start >= 1;
        if (start >= painter->n_columns)
            break;
        if (is_hidden(painter, track, position)) {
            /* In a crowd, a column is given up after some tries. */
            column = ++n_hidden % HIDDEN_PER_COLUMN == 0 ? fmax(floor(start), floor(column)) + 1 : column;
            continue;
        }
        if (!is_whole) {
            start = fmax(floor(start), floor(column));
            end = start + (track->type >= LC_TRACK_SPANS && mark.duration == 0
                               ? ceil(MOMENT_WIDTH / painter->step)
                               : 1);
        }
        add_slice(painter, (LcStringId)mark.name,
                  (LcBox){(float)column_x(painter, start), (float)top, (float)column_x(painter, end),
                          (float)bottom},
                  is_whole);
        column = end;
    }
}

/* Notes the slices at the middles of the columns. Returns FALSE if none is in view. */
static gboolean sample_level(Painter *painter, const LcTrack *track)
{
    const LcTrace *trace = painter->layout->trace;
    guint32 position = 0;
    gboolean is_in_view = FALSE;

    for (int column = 0; column < painter->n_columns;) {
        position = lc_track_seek(trace, track, position, column_time(painter, column + 0.5));
        if (position == track->n_marks)
            break;

        LcMark mark = lc_track_mark(trace, track, position++);
        int first = MAX((int)ceil(column_at(painter, mark.start) - 0.5), column);
        int end = MIN((int)floor(column_at(painter, mark.start + mark.duration) + 0.5), painter->n_columns);

        gboolean is_shown = !is_hidden(painter, track, position - 1);

        for (column = first; column < end; column++)
            painter->innermost[column] = is_shown ? (LcStringId)mark.name + 1 : painter->innermost[column];
        is_in_view |= first < end;
    }
    return is_in_view;
}

/* A sleeping thread is left blank, so that work stands out. */
static gboolean is_asleep(Painter *painter, LcStringId name)
{
    return name != 0 && color_of(painter, name) == GREY;
}

/* A folded process shows the innermost slice of each moment, or else its state, behind its events. */
static void add_innermost(Painter *painter, guint32 process, guint32 row)
{
    const LcLayout *layout = painter->layout;
    double y = lc_layout_y(layout, row);
    guint32 count;
    const LcTrack *tracks = lc_trace_tracks(layout->trace, process, &count);

    memset(painter->innermost, 0, (gsize)painter->n_columns * sizeof *painter->innermost);
    guint32 base = lc_lanes_folded_base(layout->trace, process);
    if (base < count)
        sample_level(painter, &tracks[base]);
    for (guint32 i = 0; i < MIN(count, DEEPEST_FOLDED_LEVEL) && tracks[i].type == LC_TRACK_SLICES; i++) {
        if (!sample_level(painter, &tracks[i]))
            break;
    }
    for (int first = 0, end = 0; first < painter->n_columns; first = end) {
        while (end < painter->n_columns && painter->innermost[end] == painter->innermost[first])
            end++;
        if (painter->innermost[first] != 0 && !is_asleep(painter, painter->innermost[first] - 1))
            add_slice(painter, painter->innermost[first] - 1,
                      (LcBox){(float)column_x(painter, first), (float)(y - layout->bar_height / 2),
                              (float)column_x(painter, end), (float)(y + layout->bar_height / 2)},
                      FALSE);
    }
}

/* The value in each column, or NAN. Of several, the one farthest from zero counts. */
static void read_counter(const Painter *painter, const LcTrack *track, double *values)
{
    const LcLayout *layout = painter->layout;
    guint32 first = lc_track_seek(layout->trace, track, 0, column_time(painter, 0));

    for (int column = 0; column < painter->n_columns; column++) {
        guint32 end = lc_track_seek(layout->trace, track, first, column_time(painter, column + 1));
        guint32 held = first - (first > 0);

        if (end == 0 ||
            (first == track->n_marks && (track->type == LC_TRACK_TOTAL ||
                                         column_time(painter, column) > layout->trace->totals->last_time))) {
            values[column] = NAN;
        } else if (track->type == LC_TRACK_TOTAL) {
            values[column] = lc_track_rate(layout->trace, track, held, MIN(end, track->n_marks - 1));
        } else {
            LcExtremes extremes =
                lc_track_extremes(layout->trace, track, held, end, layout->frame->is_coarse);
            values[column] = extremes.most >= -extremes.least ? extremes.most : extremes.least;
        }
        first = end;
    }
}

static void add_counter(Painter *painter, const LcTrack *track, double top, double bottom)
{
    const LcLayout *layout = painter->layout;
    const LcTheme *theme = layout->scene->theme;
    g_autofree double *values = g_new(double, (gsize)painter->n_columns);
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(LcBox));
    LcExtremes range = {0, 0};

    read_counter(painter, track, values);
    for (int column = 0; column < painter->n_columns; column++)
        range = (LcExtremes){fmin(range.least, values[column]), fmax(range.most, values[column])};

    double room = fmin((bottom - top) / 8, 4);
    double scale = range.most > range.least ? (bottom - top - 2 * room) / (range.most - range.least) : 0;
    double zero = bottom - room + range.least * scale;
    for (int column = 0; column < painter->n_columns; column++) {
        double y = round(zero - values[column] * scale);

        if (isfinite(y))
            lc_boxes_add(boxes,
                         (LcBox){(float)column_x(painter, column), (float)fmin(y, round(zero)),
                                 (float)column_x(painter, column + 1), (float)fmax(y, round(zero)) + 1});
    }

    LcShape *area = lc_layout_add_boxes(layout, layout->frame->shapes, "counter", theme->counter, boxes);
    if (area != NULL)
        area->text = lc_trace_string(layout->trace, track->name);
    if (bottom - top >= LC_SMALL_FONT_SIZE + 6) {
        g_autofree char *peak =
            lc_counter_format(layout->trace, track, range.most > 0 ? range.most : range.least);
        g_autofree char *text = g_strdup_printf(_("up to %s"), peak);

        lc_layout_add_text(layout, "scale", theme->text, text, layout->viewport->left + 5, top + room + 6,
                           LC_SMALL_FONT_SIZE, LC_ALIGN_START);
    }
}

/* Visits the lanes in view, but only one for each row of pixels. Returns how many those are. */
static guint add_lanes(Painter *painter, guint32 process, gboolean only_counts)
{
    const LcLayout *layout = painter->layout;
    const LcViewport *viewport = layout->viewport;
    double edge = layout->scene->rows->row_of_process[process] + 1;
    double painted = -G_MAXDOUBLE;
    guint n_visited = 0;
    guint32 count;
    const LcTrack *tracks = lc_trace_tracks(layout->trace, process, &count);

    for (guint32 i = lc_lane_at(layout->trace, process, viewport->top_row - edge); i < count;) {
        LcLane lane = lc_lane_of(layout->trace, process, i);
        double top = fmax(round(lc_viewport_y(viewport, edge + lane.top - 0.5)), painted);
        double bottom = fmax(round(lc_viewport_y(viewport, edge + lane.top + lane.height - 0.5)), top + 1);

        if (top >= viewport->height - viewport->bottom)
            break;
        if (!only_counts && lc_track_is_counter(&tracks[i]) && !is_hidden(painter, &tracks[i], 0))
            add_counter(painter, &tracks[i], top, bottom);
        else if (!only_counts && !lc_track_is_counter(&tracks[i]))
            add_level(painter, &tracks[i], top, bottom - (bottom - top > 4));
        n_visited++;
        painted = bottom;
        i = MAX(i + 1, lc_lane_at(layout->trace, process, lc_viewport_row(viewport, bottom + 0.5) - edge));
    }
    return n_visited;
}

/* Returns how many tracks are read. */
static guint add_processes(Painter *painter, gboolean only_counts)
{
    const LcLayout *layout = painter->layout;
    const LcRows *rows = layout->scene->rows;
    guint n_tracks = 0;

    for (guint32 row = lc_rows_owner(rows, layout->first_row); row < layout->end_row; row++) {
        guint32 process = lc_rows_process_at(rows, row);

        if (lc_rows_count_at(rows, row) != 1)
            continue;
        if (lc_rows_has_lanes(rows, row)) {
            n_tracks += add_lanes(painter, process, only_counts);
        } else if (layout->viewport->row_height >= SMALLEST_ROW) {
            n_tracks += MIN(layout->trace->processes[process].n_tracks, DEEPEST_FOLDED_LEVEL);
            if (!only_counts)
                add_innermost(painter, process, row);
        }
    }
    return n_tracks;
}

static void choose_step(Painter *painter)
{
    const LcLayout *layout = painter->layout;
    double width = lc_viewport_plot_width(layout->viewport);
    double wanted = width * add_processes(painter, TRUE);
    double finest = fmax(ceil(wanted / (layout->detail->max_events * COLUMNS_PER_SHAPE + 1)), 1);

    painter->step = fmax(finest, ceil(wanted * EFFORT_PER_COLUMN / layout->detail->effort));

    /* Few marks take few searches, however many columns there are. */
    if (layout->trace->totals->n_marks * EFFORT_PER_COLUMN < layout->detail->effort)
        painter->step = finest;
    painter->n_columns = (int)ceil(width / painter->step);
    layout->frame->is_coarse |= painter->step > finest;
}

void lc_layout_add_tracks(const LcLayout *layout)
{
    GArray *shapes = layout->frame->shapes;
    g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(LcShape));
    Painter painter = {.layout = layout, .named = named, .recent = {{0, GREY}}};

    if (!lc_scene_has_tracks(layout->scene) || layout->first_row >= layout->end_row)
        return;
    choose_step(&painter);

    g_autofree LcStringId *innermost = painter.innermost = g_new(LcStringId, (gsize)painter.n_columns);
    for (guint color = 0; color < N_COLORS; color++)
        painter.boxes[color] = g_array_new(FALSE, FALSE, sizeof(LcBox));
    add_processes(&painter, FALSE);
    for (guint color = 0; color < N_COLORS; color++) {
        lc_layout_add_boxes(layout, shapes, "slices", tint(&painter, color), painter.boxes[color]);
        g_array_unref(painter.boxes[color]);
    }
    g_array_append_vals(shapes, named->data, named->len);
    for (const LcShape *slice = (LcShape *)named->data; slice < (LcShape *)named->data + named->len; slice++)
        lc_layout_add_name(layout, slice, "slice-name", slice->text);
}
