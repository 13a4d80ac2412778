#include "diagram/lc-viewport.h"

#include "base/lc-text.h"
#include "trace/lc-track.h"

#include <math.h>

#define END_ROOM 22.0
#define ROOMY_ROW 72.0
#define TALLEST_ROW 160.0
#define NAMES_MEASURED 2000
#define LONGEST_TEXT 100

double lc_text_width(const char *text, double size)
{
    double ems = 0;

    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        if (strchr(" ,.:;'|iljtfrI()[]", *text) != NULL)
            ems += 0.37;
        else if (strchr("mwMW", *text) != NULL || (guchar)*text >= 0xe0)
            ems += 0.97;
        else
            ems += g_ascii_isupper(*text) ? 0.71 : 0.635;
    }
    return ems * size;
}

char *lc_text_fit(const char *text, double size, double width)
{
    char *fitting = lc_text_shorten(text, LONGEST_TEXT);

    for (double length; (length = lc_text_width(fitting, size)) > width && g_utf8_strlen(fitting, -1) > 2;) {
        guint count = (guint)((double)g_utf8_strlen(fitting, -1) * width / length);

        g_free(fitting);
        fitting = lc_text_shorten(text, MAX(count, 2));
        if (count <= 2)
            break;
    }
    return fitting;
}

static double measure_counter_names(const LcScene *scene, guint32 row)
{
    guint32 count;
    const LcTrack *tracks = lc_trace_tracks(scene->trace, lc_rows_process_at(scene->rows, row), &count);
    double widest = 0;

    for (; lc_rows_count_at(scene->rows, row) > 0 && lc_rows_has_lanes(scene->rows, row) && count > 0 &&
           lc_track_is_counter(&tracks[count - 1]);
         count--) {
        g_autofree char *name =
            lc_text_shorten(lc_trace_string(scene->trace, tracks[count - 1].name), LC_NAME_CHARACTERS);
        widest = fmax(widest, lc_text_width(name, LC_SMALL_FONT_SIZE));
    }
    return widest;
}

void lc_viewport_resize(LcViewport *viewport, const LcScene *scene, int width, int height)
{
    guint32 n_rows = scene->rows->n_rows;
    double widest = floor(lc_text_width(_("Lamport"), LC_SMALL_FONT_SIZE)) - 8;

    for (guint32 i = 0; i < n_rows; i += n_rows / NAMES_MEASURED + 1) {
        g_autofree char *name = lc_rows_name(scene->rows, scene->trace, n_rows - 1 - i, LC_NAME_CHARACTERS);
        widest = fmax(widest, lc_text_width(name, LC_FONT_SIZE) +
                                  (lc_scene_has_tracks(scene) ? LC_EXPANDER_WIDTH - 10 : 0));
        widest = fmax(widest, measure_counter_names(scene, n_rows - 1 - i));
    }
    viewport->width = width;
    viewport->height = height;
    viewport->scale = viewport->scale > 0 ? viewport->scale : 1;
    viewport->left = MIN((int)ceil(widest) + 22, width / 3);
    viewport->top = LC_RULER_HEIGHT;
}

static double narrowest_span(const LcScene *scene)
{
    return MAX(scene->axis == LC_AXIS_LOGICAL ? 2 : 4, scene->last * 1e-13);
}

static void pad_range(const LcViewport *viewport, const LcScene *scene, double *first, double *last)
{
    double width = lc_viewport_plot_width(viewport);
    double room = (*last - *first) * END_ROOM / MAX(width - 2 * END_ROOM, END_ROOM);

    room = MAX(room, scene->axis == LC_AXIS_LOGICAL ? 0.7 : 0);
    room = fmax(room, (narrowest_span(scene) - (*last - *first)) / 2);
    *first -= room;
    *last += room;
}

static double fitting_row_height(const LcViewport *viewport, const LcScene *scene)
{
    return MIN(lc_viewport_plot_height(viewport) / MAX(scene->rows->n_rows, 1), ROOMY_ROW);
}

static void keep_within_scene(LcViewport *viewport, const LcScene *scene)
{
    double first = scene->first;
    double last = scene->last;

    pad_range(viewport, scene, &first, &last);

    double span = CLAMP(viewport->to - viewport->from, narrowest_span(scene), last - first);
    double overhang = MAX(span * 0.05, scene->axis == LC_AXIS_LOGICAL ? 0.7 : 0);
    first = MAX(first, scene->first - overhang);
    last = MAX(MIN(last, scene->last + overhang), first + span);
    viewport->from = CLAMP(viewport->from, first, last - span);
    viewport->to = viewport->from + span;
    viewport->row_height =
        fmin(fmax(viewport->row_height, fmin(fitting_row_height(viewport, scene), 16)), TALLEST_ROW);
    viewport->top_row =
        fmax(0, fmin(viewport->top_row,
                     scene->rows->n_rows - lc_viewport_plot_height(viewport) / viewport->row_height));
}

void lc_viewport_show_range(LcViewport *viewport, const LcScene *scene, double first, double last)
{
    pad_range(viewport, scene, &first, &last);
    viewport->from = first;
    viewport->to = last;
}

void lc_viewport_fit_rows(LcViewport *viewport, const LcScene *scene)
{
    viewport->top_row = 0;
    viewport->row_height = fitting_row_height(viewport, scene);
}

void lc_viewport_fit(LcViewport *viewport, const LcScene *scene)
{
    lc_viewport_show_range(viewport, scene, scene->first, scene->last);
    lc_viewport_fit_rows(viewport, scene);
}

void lc_viewport_zoom_x(LcViewport *viewport, const LcScene *scene, double factor, double x)
{
    double anchor = lc_viewport_position(viewport, x);
    double span = fmax((viewport->to - viewport->from) / factor, narrowest_span(scene));

    viewport->from = anchor - span * (x - viewport->left) / lc_viewport_plot_width(viewport);
    viewport->to = viewport->from + span;
    keep_within_scene(viewport, scene);
}

void lc_viewport_zoom_y(LcViewport *viewport, const LcScene *scene, double factor, double y)
{
    double anchor = lc_viewport_row(viewport, y);

    viewport->row_height *= factor;
    keep_within_scene(viewport, scene);
    viewport->top_row = anchor - (y - viewport->top) / viewport->row_height;
    keep_within_scene(viewport, scene);
}

void lc_viewport_pan(LcViewport *viewport, const LcScene *scene, double dx, double dy)
{
    double shift = dx / lc_viewport_zoom(viewport);

    viewport->from += shift;
    viewport->to += shift;
    viewport->top_row += dy / viewport->row_height;
    keep_within_scene(viewport, scene);
}

/* How far to pan for [start, end] to lie in [low, high]: a step if it is near, else to the middle. */
static double distance_to_reveal(double start, double end, double low, double high, double room)
{
    double size = high - low;

    if ((start >= low && end <= high) || (end - start > size / 2 && start < high && end > low))
        return 0;
    if (start > high + size / 2 || end < low - size / 2)
        return (start + MIN(end, start + size / 2) - low - high) / 2;
    return start < low ? start - low - room : MIN(end, start + size / 2) - high + room;
}

void lc_viewport_reveal(LcViewport *viewport, const LcScene *scene, LcEventId event)
{
    LcPlace place = lc_scene_place(scene, event);
    double y = lc_viewport_y(viewport, place.row);
    double half_row = viewport->row_height / 2;
    double dx =
        distance_to_reveal(lc_viewport_x(viewport, place.start), lc_viewport_x(viewport, place.end),
                           viewport->left + 10, viewport->width - 10, lc_viewport_plot_width(viewport) / 8);
    double dy = distance_to_reveal(y - half_row, y + half_row, viewport->top,
                                   viewport->height - viewport->bottom, half_row);

    lc_viewport_pan(viewport, scene, dx, place.row == LC_NO_ROW ? 0 : dy);
}
