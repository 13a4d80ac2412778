#include "diagram/lc-export.h"

#include "analysis/lc-query.h"
#include "base/lc-paths.h"
#include "base/lc-text.h"
#include "diagram/lc-graph.h"
#include "diagram/lc-paint.h"

#include <cairo-pdf.h>
#include <math.h>

const char *const lc_export_type_names[] = {"svg", "pdf", "png", "dot", "graphml", NULL};

#define USUAL_WIDTH 1600
#define USUAL_HEIGHT 1000
#define POINTS_PER_TICK 34.0
#define ROW_HEIGHT 48.0
#define LABELLED_ROW_HEIGHT 72.0
#define MOST_MEASURED_NAMES 1000

gboolean lc_export_type_from_path(const char *path, LcExportType *type, GError **error)
{
    const char *dot = strrchr(path, '.');
    const char *extension = dot == NULL ? "" : g_ascii_strcasecmp(dot, ".gv") == 0 ? "dot" : dot + 1;

    for (*type = 0; lc_export_type_names[*type] != NULL; ++*type) {
        if (g_ascii_strcasecmp(extension, lc_export_type_names[*type]) == 0)
            return TRUE;
    }
    return lc_fail(error, LC_ERROR_USAGE, _("%s: the name must end in .svg, .pdf, .png, .dot or .graphml"),
                   path);
}

/* Narrows [*first, *last] on the scene's axis to what the filter's ranges hold. */
static gboolean narrow_to_filter(const LcExport *export, double *first, double *last, GError **error)
{
    const LcScene *scene = export->scene;
    gboolean is_logical = scene->axis == LC_AXIS_LOGICAL;
    const LcRange *own = is_logical ? &export->filter->lamport : &export->filter->time;
    double unit = is_logical || scene->trace->tick_ns == 0 ? 1 : scene->trace->tick_ns;

    /* A range on the other axis becomes the stretch in which its events lie. */
    if ((is_logical ? export->filter->time : export->filter->lamport).is_set) {
        g_autoptr(LcEventSet) events = lc_query_run(scene->trace, NULL, export->filter, export->progress);

        if (events == NULL)
            return lc_progress_check(export->progress, error);
        *first = G_MAXDOUBLE;
        *last = -G_MAXDOUBLE;
        for (LcEventId event = lc_event_set_next(events, 0); event != LC_NO_EVENT;
             event = lc_event_set_next(events, event + 1)) {
            LcPlace place = lc_scene_place(scene, event);

            *first = fmin(*first, place.start);
            *last = fmax(*last, place.end);
        }
    }
    *first = fmax(*first, (double)((long double)own->first / unit - scene->origin));
    *last = fmin(*last, (double)((long double)own->last / unit - scene->origin));
    return *first <= *last || lc_fail(error, LC_ERROR_USAGE, _("no event lies in that range"));
}

static int choose_width(const LcScene *scene, double span)
{
    double per_tick = POINTS_PER_TICK;
    LcViewport names = {0};

    lc_viewport_resize(&names, scene, USUAL_WIDTH, USUAL_HEIGHT);

    double margins = MAX(80, names.left + 20);
    double least = MAX(420, names.left * 3);
    if (scene->axis == LC_AXIS_PHYSICAL)
        return scene->trace->totals->n_events < 200 ? 1200 : USUAL_WIDTH;
    if (scene->style.labels == LC_LABELS_NONE)
        return (int)CLAMP(margins + (span + 1.4) * per_tick, least, USUAL_WIDTH);

    /* No entry of a vector is above its event count, nor any clock above the largest. */
    double ems = 0;
    for (guint32 i = 0;
         scene->style.labels >= LC_LABELS_VECTOR && i < scene->rows->row_starts[scene->rows->n_rows]; i++)
        ems += 0.37 +
               0.635 * floor(log10(MAX(scene->trace->processes[scene->rows->processes[i]].n_events, 1)) + 1);

    double lamport_ems = 0.635 * floor(log10(scene->last) + 1);
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(scene->trace, &n_calls);
    ems = scene->style.labels == LC_LABELS_ALL ? ems + lamport_ems + 1 : fmax(ems, lamport_ems);
    for (guint i = 0; scene->style.labels == LC_LABELS_ALL && i < MIN(n_calls, MOST_MEASURED_NAMES); i++) {
        g_autofree char *name =
            lc_text_shorten(lc_trace_string(scene->trace, calls[i].call), LC_LONGEST_LABEL);

        per_tick = fmax(per_tick, lc_text_width(name, LC_SMALL_FONT_SIZE) + 8);
    }
    per_tick = fmax(per_tick, ems * LC_SMALL_FONT_SIZE + 8);

    double width = margins + (span + 1.4) * per_tick;
    return width > LC_EXPORT_MAX_SIDE / 2.0 ? USUAL_WIDTH : (int)fmax(width, least);
}

static gboolean choose_viewport(const LcExport *export, LcViewport *viewport, GError **error)
{
    const LcScene *scene = export->scene;
    double first = scene->first;
    double last = scene->last;

    if (export->viewport != NULL) {
        *viewport = *export->viewport;
        viewport->height =
            (int)fmin(viewport->height, ceil(lc_viewport_y(viewport, scene->rows->n_rows - 0.5)) + 4);
        viewport->bottom = lc_frame_legend_height(scene, export->overlay, viewport->width);
        viewport->height += viewport->bottom;
        viewport->scale = export->scale;
        return TRUE;
    }
    if (export->filter != NULL && !narrow_to_filter(export, &first, &last, error))
        return FALSE;

    int width = export->width > 0 ? export->width : choose_width(scene, last - first);
    int legend = lc_frame_legend_height(scene, export->overlay, width);
    double rows_height = fmin(MAX(scene->rows->n_rows, 1) *
                                  (scene->style.labels == LC_LABELS_ALL ? LABELLED_ROW_HEIGHT : ROW_HEIGHT),
                              scene->style.labels == LC_LABELS_NONE &&
                                      scene->rows->n_rows <= scene->rows->row_starts[scene->rows->n_rows]
                                  ? USUAL_HEIGHT
                                  : 2 * USUAL_HEIGHT);

    *viewport = (LcViewport){.scale = export->scale,
                             .bottom = export->height > 0 && legend > export->height / 3 ? 0 : legend};
    lc_viewport_resize(viewport, scene, width,
                       export->height > 0 ? export->height : LC_RULER_HEIGHT + (int)rows_height + legend);
    lc_viewport_show_range(viewport, scene, first, last);
    viewport->row_height = lc_viewport_plot_height(viewport) / MAX(scene->rows->n_rows, 1);
    return TRUE;
}

LcFrame *lc_export_build_frame(LcExport *export, const LcDetail *detail, GError **error)
{
    LcViewport viewport;

    if (!lc_scene_prepare(export->scene, export->progress, error) ||
        !choose_viewport(export, &viewport, error))
        return NULL;
    if (MAX(viewport.width, viewport.height) * viewport.scale > 2 * LC_EXPORT_MAX_SIDE ||
        pow(viewport.scale, 2) * viewport.width * viewport.height > LC_EXPORT_MAX_PIXELS) {
        lc_fail(error, LC_ERROR_LIMIT,
                _("a picture can have at most %d pixels on a side, and %d million in all"),
                2 * LC_EXPORT_MAX_SIDE, LC_EXPORT_MAX_PIXELS / 1000000);
        return NULL;
    }
    LcFrame *frame = lc_frame_new();
    lc_frame_build(frame, export->scene, &viewport, export->overlay, detail);
    export->lacks_labels = frame->lacks_labels;
    return frame;
}

/* Long names or a noisy image can pass the size limit; each round then halves the detail. */
static gboolean write_svg(LcExport *export, LcSink *sink, GError **error)
{
    for (LcDetail detail = lc_detail_export;; export->scale /= G_SQRT2) {
        g_autoptr(LcFrame) frame = lc_export_build_frame(export, &detail, error);
        g_autoptr(GBytes) svg = frame ? lc_paint_svg(frame, export->scene->trace, _("Space-time diagram"),
                                                     LC_EXPORT_MAX_SVG_BYTES)
                                      : NULL;

        if (svg != NULL)
            lc_sink_write(sink, g_bytes_get_data(svg, NULL), g_bytes_get_size(svg));
        if (frame == NULL || svg != NULL)
            return svg != NULL;
        detail.max_events /= 2;
        detail.max_messages /= 2;
    }
}

static cairo_status_t write_to_sink(void *sink, const unsigned char *bytes, unsigned int size)
{
    lc_sink_write(sink, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static gboolean write_with_cairo(LcExport *export, LcSink *sink, GError **error)
{
    g_autoptr(LcFrame) frame = lc_export_build_frame(export, &lc_detail_export, error);
    gboolean is_pdf = export->type == LC_EXPORT_PDF;

    if (frame == NULL)
        return FALSE;

    /* A PDF point is 1/72 inch, and ours 1/96. */
    double scale = is_pdf ? 0.75 : frame->scale;
    cairo_surface_t *surface =
        is_pdf ? cairo_pdf_surface_create_for_stream(write_to_sink, sink, frame->width * scale,
                                                     frame->height * scale)
               : cairo_image_surface_create(CAIRO_FORMAT_RGB24, lc_frame_pixels(frame, frame->width),
                                            lc_frame_pixels(frame, frame->height));
    cairo_t *cairo = cairo_create(surface);

    cairo_scale(cairo, scale, scale);
    lc_paint_cairo(frame, cairo);

    cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    if (status == CAIRO_STATUS_SUCCESS && !is_pdf)
        status = cairo_surface_write_to_png_stream(surface, write_to_sink, sink);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    return status == CAIRO_STATUS_SUCCESS ||
           lc_fail(error, LC_ERROR_OUTPUT, "%s: %s", sink->path, cairo_status_to_string(status));
}

/* The graph of a window's view has the events in its range, on all shown rows. */
static gboolean write_graph(const LcExport *export, LcSink *sink, GError **error)
{
    const LcScene *scene = export->scene;
    g_autofree guint8 *is_shown = g_new(guint8, scene->rows->n_processes);
    LcFilter filter = export->filter ? *export->filter : (LcFilter){0};

    for (guint32 p = 0; p < scene->rows->n_processes; p++)
        is_shown[p] = scene->rows->row_of_process[p] != LC_NO_ROW;
    filter.is_wanted = is_shown;
    if (export->viewport != NULL)
        lc_scene_limit_filter(scene, export->viewport->from, export->viewport->to, &filter);

    g_autoptr(LcEventSet) events = lc_query_run(scene->trace, NULL, &filter, export->progress);
    if (events == NULL)
        return lc_progress_check(export->progress, error);
    return (export->type == LC_EXPORT_DOT ? lc_graph_write_dot : lc_graph_write_graphml)(
        sink, scene, export->overlay, events, export->progress, error);
}

gboolean lc_export_write(LcExport *export, const char *path, GError **error)
{
    gboolean is_stdout = strcmp(path, "-") == 0;

    if (!is_stdout && !lc_trace_check_output(export->scene->trace, path, error))
        return FALSE;

    g_autoptr(LcSink) sink = is_stdout ? lc_sink_new_stdout() : lc_sink_new_file(path, 0666, error);
    if (sink == NULL)
        return FALSE;

    gboolean is_written;
    if (export->type == LC_EXPORT_SVG)
        is_written = write_svg(export, sink, error);
    else if (export->type == LC_EXPORT_PDF || export->type == LC_EXPORT_PNG)
        is_written = write_with_cairo(export, sink, error);
    else
        is_written = write_graph(export, sink, error);
    return is_written && lc_trace_check(export->scene->trace, error) &&
           lc_progress_check(export->progress, error) && lc_sink_commit(sink, error);
}
