/* Times 1920×1080 frames on a tour of zooming and panning with a cone shown, on both axes.
 *
 *   frames TRACE [FOLDER]
 *
 * The trace comes from its cache, so the times include checking each piece on first use. With
 * FOLDER, some of the frames are saved there as PNG. */
#include "diagram/lc-lanes.h"
#include "diagram/lc-paint.h"
#include "loader/lc-loader.h"

#include <math.h>

#define WIDTH 1920
#define HEIGHT 1080
#define ZOOM_STEP 1.25
#define PANS_PER_ZOOM 3

typedef struct {
    const LcScene *scene;
    LcOverlay overlay;
    LcViewport viewport;
    LcFrame *frame;
    LcPixelPainter *painter;
    guint32 *pixels;
    GArray *builds; /* milliseconds */
    GArray *totals;
    const char *folder;
} Tour;

static double milliseconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / 1000;
}

static void show(Tour *tour)
{
    gint64 start = g_get_monotonic_time();

    lc_frame_build(tour->frame, tour->scene, &tour->viewport, &tour->overlay, &lc_detail_quick);

    double build = milliseconds_since(start);
    lc_paint_pixels(tour->painter, tour->frame, tour->pixels);

    double total = milliseconds_since(start);
    g_array_append_val(tour->builds, build);
    g_array_append_val(tour->totals, total);
    g_debug("%s %4u: span %12.0f, rows of %6.2f, %5u shapes, %5.1f ms, painted %5.1f ms",
            lc_axis_names[tour->scene->axis], tour->builds->len, tour->viewport.to - tour->viewport.from,
            tour->viewport.row_height, tour->frame->shapes->len, build, total);
    if (tour->folder != NULL && tour->builds->len % 16 == 1) {
        g_autofree char *path = g_strdup_printf("%s/%s-%03u.png", tour->folder,
                                                lc_axis_names[tour->scene->axis], tour->builds->len);
        cairo_surface_t *image = cairo_image_surface_create_for_data(
            (guchar *)tour->pixels, CAIRO_FORMAT_RGB24, WIDTH, HEIGHT, WIDTH * 4);

        cairo_surface_write_to_png(image, path);
        cairo_surface_destroy(image);
    }
}

static void zoom_and_pan(Tour *tour, double factor, double x)
{
    lc_viewport_zoom_x(&tour->viewport, tour->scene, factor, x);
    show(tour);
    for (int i = 0; i < PANS_PER_ZOOM; i++) {
        lc_viewport_pan(&tour->viewport, tour->scene, 60, 25);
        show(tour);
    }
}

/* In to single events with all rows in view, then closer to the rows, and out again. */
static void take_tour(Tour *tour)
{
    const LcTotals *totals = tour->scene->trace->totals;
    int n_zooms =
        (int)(log((totals->max_lamport + (double)totals->n_marks / totals->n_processes) / 20.0 + 1) /
              log(ZOOM_STEP));

    lc_viewport_resize(&tour->viewport, tour->scene, WIDTH, HEIGHT);
    lc_viewport_fit(&tour->viewport, tour->scene);
    show(tour);
    for (int i = 0; i < n_zooms; i++)
        zoom_and_pan(tour, ZOOM_STEP, WIDTH * 0.45);
    while (tour->viewport.row_height < 30) {
        lc_viewport_zoom_y(&tour->viewport, tour->scene, ZOOM_STEP, HEIGHT * 0.5);
        show(tour);
    }
    for (int i = 0; i < n_zooms; i++)
        zoom_and_pan(tour, 1 / ZOOM_STEP, WIDTH * 0.7);
}

static int compare_doubles(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(GArray *times, guint percent)
{
    g_array_sort(times, compare_doubles);
    return g_array_index(times, double, (times->len - 1) * percent / 100);
}

static void measure(LcTrace *trace, LcAxis axis, gboolean expands, const char *folder)
{
    g_autofree guint8 *flags =
        memset(g_malloc(trace->totals->n_processes), expands, trace->totals->n_processes);
    g_auto(LcStyle) style = {.expanded = lc_lanes_list(flags, trace->totals->n_processes)};
    g_autoptr(LcScene) scene = lc_scene_new(trace, axis, NULL, &style, LC_NO_EVENT, NULL);
    g_autoptr(LcFrame) frame = lc_frame_new();
    g_autoptr(LcPixelPainter) painter = lc_pixel_painter_new();
    g_autofree guint32 *pixels = g_new(guint32, (gsize)WIDTH * HEIGHT);
    g_autoptr(GArray) builds = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(double));
    g_autofree char *name = g_path_get_basename(trace->path);
    const LcProcess *middle = &trace->processes[trace->totals->n_processes / 2];
    g_autoptr(LcPlacedCone) cone = lc_placed_cone_new(trace, middle->first_event + middle->n_events / 2);
    Tour tour = {.scene = scene,
                 .overlay = {.cone = cone},
                 .frame = frame,
                 .painter = painter,
                 .pixels = pixels,
                 .builds = builds,
                 .totals = totals,
                 .folder = folder};

    if (!lc_scene_prepare(scene, NULL, NULL))
        return;
    take_tour(&tour);
    g_print("| %-30s | %-8s | %4u | %4.1f ms | %4.1f ms | %5.1f ms | %4.1f ms |%s\n", name,
            expands ? "expanded" : lc_axis_names[axis], builds->len, percentile(builds, 50),
            percentile(builds, 95), percentile(builds, 100), percentile(totals, 95),
            percentile(builds, 95) > 8 ? " MISSED" : "");
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    lc_init_locale();
    if (argc < 2)
        g_error("usage: frames TRACE [FOLDER]");

    /* The first load only writes the cache. */
    for (int round = -1; round <= LC_N_AXES; round++) {
        g_autoptr(LcTrace) trace = lc_load(argv[1], &(LcLoadOptions){0}, &error);

        if (trace == NULL)
            g_error("%s", error->message);
        if (round >= 0 && (round < LC_N_AXES || trace->totals->n_marks > 0))
            measure(trace, round == 0 ? LC_AXIS_LOGICAL : LC_AXIS_PHYSICAL, round == LC_N_AXES, argv[2]);
    }
    return 0;
}
