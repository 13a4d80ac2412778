/* The layout, against a pass over every event. */
#include "support/lc-testing.h"

#include "diagram/lc-paint.h"
#include "diagram/lc-pick.h"

#include <math.h>

typedef struct {
    LcScene *scene;
    LcViewport viewport;
    LcFrame *frame;
} Picture;

static void picture_clear(Picture *picture)
{
    lc_scene_unref(picture->scene);
    lc_frame_free(picture->frame);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Picture, picture_clear)

static Picture picture_new(LcTrace *trace, LcAxis axis, LcRows *rows, const LcStyle *style)
{
    Picture picture = {.scene = lc_scene_new(trace, axis, rows, style, LC_NO_EVENT, NULL),
                       .frame = lc_frame_new()};

    g_assert_true(lc_scene_prepare(picture.scene, NULL, NULL));
    lc_viewport_resize(&picture.viewport, picture.scene, 700, 400);
    lc_viewport_fit(&picture.viewport, picture.scene);
    return picture;
}

static void build(Picture *picture, const LcDetail *detail)
{
    lc_frame_build(picture->frame, picture->scene, &picture->viewport, &(LcOverlay){0}, detail);
}

static guint32 image_at(const Picture *picture, double x, double y)
{
    const LcFrame *frame = picture->frame;
    double column = floor(x) - picture->viewport.left;
    double row = floor(y) - picture->viewport.top;

    if (frame->pixels == NULL || column < 0 || row < 0 || column >= frame->image_width ||
        row >= frame->image_height)
        return 0;
    return frame->pixels[(gsize)(row * frame->image_width + column)];
}

static gboolean has_ink_near(const Picture *picture, double x, double y, int reach)
{
    for (int dy = -reach; dy <= reach; dy++) {
        for (int dx = -reach; dx <= reach; dx++) {
            if (image_at(picture, x + dx, y + dy) != 0)
                return TRUE;
        }
    }
    return FALSE;
}

static gboolean is_well_inside(const LcViewport *viewport, double x, double y)
{
    return x > viewport->left + 2 && x < viewport->width - 2 && y > viewport->top + 2 &&
           y < viewport->height - 2;
}

/* Every event and every message in view has a shape, or ink where it lies. */
static void check_nothing_is_lost(const Picture *picture)
{
    const LcViewport *viewport = &picture->viewport;
    const LcTrace *trace = picture->scene->trace;
    g_autofree guint8 *has_shape = g_new0(guint8, trace->totals->n_events);
    g_autofree guint8 *has_arrow = g_new0(guint8, trace->totals->n_events);

    for (guint i = 0; i < picture->frame->shapes->len; i++) {
        const LcShape *shape = &g_array_index(picture->frame->shapes, LcShape, i);

        if (shape->target != LC_NO_EVENT)
            g_assert_false(has_arrow[shape->target]++);
        else if (shape->event != LC_NO_EVENT)
            g_assert_false(has_shape[shape->event]++);
    }
    for (LcEventId event = 0; event < trace->totals->n_events; event++) {
        LcPlace place = lc_scene_place(picture->scene, event);
        LcLinks causes = lc_trace_links(trace, event, LC_PAST);
        LcPlace send = lc_scene_place(picture->scene, causes.count > 0 ? lc_links_at(&causes, 0) : event);
        double x = lc_viewport_x(viewport, (place.start + place.end) / 2);
        double y = lc_viewport_y(viewport, place.row);

        if (place.row == LC_NO_ROW || send.row == LC_NO_ROW)
            g_assert_false(has_arrow[event] || (place.row == LC_NO_ROW && has_shape[event]));
        if (place.row != LC_NO_ROW && is_well_inside(viewport, x, y) && !has_shape[event] &&
            !has_ink_near(picture, x, y, 1))
            g_error("event %s is not drawn", lc_trace_event_name(trace, event).text);
        if (place.row == LC_NO_ROW || send.row == LC_NO_ROW ||
            fabs(y - lc_viewport_y(viewport, send.row)) < 2 || has_arrow[event] || picture->frame->is_coarse)
            continue;
        x = lc_viewport_x(viewport, (send.start + place.end) / 2);
        y = (y + lc_viewport_y(viewport, send.row)) / 2;
        if (is_well_inside(viewport, x, y) && !has_ink_near(picture, x, y, 2))
            g_error("the message to %s is not drawn", lc_trace_event_name(trace, event).text);
    }
}

static LcRows *shuffled_rows(GRand *random, guint32 count)
{
    g_autofree guint32 *places = g_new(guint32, count);

    for (guint32 p = 0; p < count; p++)
        places[p] = p > 0 && g_rand_int_range(random, 0, 4) == 0
                        ? LC_NO_ROW
                        : (guint32)g_rand_int_range(random, 0, (gint32)count * 2);
    return lc_rows_new(count, places);
}

static void check_pick(const Picture *picture, GRand *random)
{
    const LcScene *scene = picture->scene;
    guint32 row = (guint32)g_rand_int_range(random, 0, (gint32)scene->rows->n_rows);
    double position = g_rand_double_range(random, picture->viewport.from, picture->viewport.to);
    double y = lc_viewport_y(&picture->viewport, row);
    double x = lc_viewport_x(&picture->viewport, position);
    double right = lc_viewport_position(&picture->viewport, x + 90);
    g_autoptr(GArray) spans = lc_pick_rectangle(scene, &picture->viewport, x, y - 0.01, x + 90, y + 0.01);
    LcEventId picked = lc_pick_in_row(scene, row, position, G_MAXDOUBLE);
    double least = G_MAXDOUBLE;
    double found = G_MAXDOUBLE;
    guint32 n_inside = 0;

    for (LcEventId event = 0; event < scene->trace->totals->n_events; event++) {
        LcPlace place = lc_scene_place(scene, event);
        double distance =
            place.row == row ? fmax(fmax(place.start - position, position - place.end), 0) : G_MAXDOUBLE;

        least = fmin(least, distance);
        found = event == picked ? distance : found;
        n_inside += place.row == row && place.end >= position && place.start <= right;
    }
    g_assert_cmpfloat(found, ==, least);
    for (guint i = 0; i < spans->len; i++)
        n_inside -=
            g_array_index(spans, LcEventSpan, i).last - g_array_index(spans, LcEventSpan, i).first + 1;
    g_assert_cmpuint(n_inside, ==, 0);
}

static void test_tour(gconstpointer pattern)
{
    static const LcDetail meagre = {.max_events = 100, .max_messages = 50, .max_ink = 1e4, .effort = 3000};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);

    for (guint32 n_processes = 5; n_processes < 1000; n_processes *= 12) {
        g_autoptr(LcTrace) trace = lc_test_load(lc_test_simulate(pattern, n_processes, 24000));

        for (guint round = 0; round < 4; round++) {
            g_autoptr(LcRows) rows = round >= 2 ? shuffled_rows(random, n_processes) : NULL;
            g_auto(Picture) picture = picture_new(trace, round % 2, rows, &(LcStyle){0});

            for (guint step = 0; step < 6; step++) {
                build(&picture, step % 2 == round / 2 ? &lc_detail_fine : &meagre);
                check_nothing_is_lost(&picture);
                check_pick(&picture, random);
                lc_viewport_zoom_x(&picture.viewport, picture.scene, g_rand_double_range(random, 1, 9),
                                   g_rand_double_range(random, 80, 700));
                lc_viewport_zoom_y(&picture.viewport, picture.scene, g_rand_double_range(random, 1, 2),
                                   g_rand_double_range(random, 30, 400));
            }
        }
    }
}

/* Among 200,000 events between neighbours: one probe, one long pause, one far message. */
static void test_outliers_stand_out(void)
{
    LcSimulator *run = lc_simulator_new(lc_test_path("run"), 4, LC_FULL_STATUS, "", "a.c");

    for (guint32 i = 0; i < 50000; i++) {
        for (guint32 from = 0; from < 4; from += 2)
            lc_simulator_receive(
                run, from + (i + 1) % 2,
                lc_simulator_send(run, from + i % 2, (gint32)(from + (i + 1) % 2), LC_MPI_SEND, 0, 8, 1),
                LC_MPI_RECV, (LcAsk){0}, 2);
        if (i == 12345)
            lc_simulator_probe(run, 0, 3);
        if (i == 23456)
            lc_simulator_receive(run, 3, lc_simulator_send(run, 0, 3, LC_MPI_SEND, 0, 8, 4), LC_MPI_RECV,
                                 (LcAsk){0}, 5);
        if (i == 40000)
            lc_simulator_compute(run, 1, 20000);
    }
    lc_simulator_finish(run);

    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path("run"));
    g_auto(Picture) picture = picture_new(trace, LC_AXIS_PHYSICAL, NULL, &(LcStyle){0});
    const LcViewport *viewport = &picture.viewport;
    double probe_x =
        lc_viewport_x(viewport, lc_scene_place(picture.scene, lc_test_event(trace, "0:12346")).start);
    double message_x =
        lc_viewport_x(viewport, lc_scene_place(picture.scene, lc_test_event(trace, "0:23458")).start);
    guint n_probe_columns = 0;
    guint n_message_columns = 0;
    guint n_pause_columns = 0;

    build(&picture, &lc_detail_quick);
    for (int x = viewport->left + 30; x < viewport->width - 40; x++) {
        guint32 pixel = image_at(&picture, x, lc_viewport_y(viewport, 0) + 6);

        if ((pixel >> 8 & 255) > (pixel >> 16 & 255) && (pixel >> 8 & 255) > (pixel & 255) &&
            ++n_probe_columns)
            g_assert_cmpfloat_with_epsilon(x, probe_x, 3);
        if (image_at(&picture, x, lc_viewport_y(viewport, 1.5)) != 0 && ++n_message_columns)
            g_assert_cmpfloat_with_epsilon(x, message_x, 3);
        n_pause_columns += image_at(&picture, x, lc_viewport_y(viewport, 1) + 6) == 0;
    }
    g_assert_cmpuint(n_probe_columns, >, 0);
    g_assert_cmpuint(n_message_columns, >, 0);
    g_assert_cmpuint(n_pause_columns, >, 0);
    g_assert_cmpuint(picture.frame->shapes->len, <, 100);
}

static guint count_role(const LcFrame *frame, const char *role)
{
    guint count = 0;

    for (guint i = 0; i < frame->shapes->len; i++)
        count += strcmp(g_array_index(frame->shapes, LcShape, i).role, role) == 0;
    return count;
}

static void test_style(void)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_sample("big-endian"));
    g_auto(LcStyle) style = {.hides_messages = TRUE, .kinds[LC_KIND_TEST].is_hidden = TRUE};

    lc_style_set_call(&style, "MPI_Bcast", (LcLook){.is_hidden = TRUE});

    g_auto(Picture) picture = picture_new(trace, LC_AXIS_LOGICAL, NULL, &style);
    build(&picture, &lc_detail_quick);
    g_assert_cmpuint(count_role(picture.frame, "event recv"), ==, 3);
    g_assert_cmpuint(count_role(picture.frame, "event test") + count_role(picture.frame, "message"), ==, 0);
    g_assert_cmpuint(lc_pick_in_row(picture.scene, 3, 2, 0.5), ==, LC_NO_EVENT);
}

static void expect_rows(LcRows **rows, LcRows *edited, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    lc_rows_unref(*rows);
    *rows = edited;
    for (guint32 i = 0; i < edited->row_starts[edited->n_rows]; i++) {
        gboolean starts_row = edited->row_starts[edited->row_of_process[edited->processes[i]]] == i;
        g_string_append_printf(text, "%s%u", i > 0 && starts_row ? " " : "", edited->processes[i]);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_rows(void)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_sample("halo"));
    g_autoptr(LcRows) rows = lc_rows_new(6, NULL);
    guint8 chosen[6] = {[1] = TRUE, [4] = TRUE};

    expect_rows(&rows, lc_rows_edit(rows, LC_ROWS_HIDE, chosen), "0 2 3 5");
    expect_rows(&rows, lc_rows_edit(rows, LC_ROWS_SHOW, chosen), "0 1 2 3 4 5");
    g_assert_true(rows->is_plain);
    expect_rows(&rows, lc_rows_edit(rows, LC_ROWS_GROUP, chosen), "0 14 2 3 5");
    expect_rows(&rows, lc_rows_move(rows, 1, 5), "0 2 3 5 14");
    expect_rows(&rows, lc_rows_edit(rows, LC_ROWS_UNGROUP, chosen), "0 2 3 5 1 4");
    chosen[1] = FALSE;
    lc_processes_add_partners(trace, chosen, NULL);
    expect_rows(&rows, lc_rows_edit(rows, LC_ROWS_SHOW_ONLY, chosen), "3 5 4");
}

/* The window's painter gives nearly the picture that cairo does. */
static void test_painters_agree(void)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_sample("halo"));
    g_autoptr(LcPixelPainter) painter = lc_pixel_painter_new();

    for (int scale = 1; scale <= 2; scale++) {
        g_auto(Picture) picture = picture_new(trace, scale == 1 ? LC_AXIS_LOGICAL : LC_AXIS_PHYSICAL, NULL,
                                              &(LcStyle){.has_grid = TRUE});
        gsize count = (gsize)700 * 400 * (gsize)(scale * scale);
        g_autofree guint32 *ours = g_new0(guint32, count);
        g_autofree guint32 *theirs = g_new0(guint32, count);
        cairo_surface_t *surface = cairo_image_surface_create_for_data(
            (guchar *)theirs, CAIRO_FORMAT_ARGB32, 700 * scale, 400 * scale, 700 * scale * 4);
        cairo_t *cairo = cairo_create(surface);
        gsize n_inked = 0;
        gsize n_different = 0;

        picture.viewport.scale = scale;
        build(&picture, &lc_detail_quick);
        lc_paint_pixels(painter, picture.frame, ours);
        cairo_scale(cairo, scale, scale);
        lc_paint_cairo(picture.frame, cairo);
        cairo_destroy(cairo);
        cairo_surface_destroy(surface);
        for (gsize i = 0; i < count; i++) {
            n_inked += (theirs[i] >> 8 & 255) < 200;
            n_different += abs((int)(ours[i] >> 8 & 255) - (int)(theirs[i] >> 8 & 255)) > 100;
        }
        g_assert_cmpuint(n_different * 10, <, n_inked);
    }
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    for (const char *const *pattern = lc_pattern_names; *pattern != NULL; pattern++) {
        g_autofree char *name = g_strconcat("/diagram/tour/", *pattern, NULL);
        lc_test_add_with(name, *pattern, test_tour);
    }
    lc_test_add("/diagram/outliers-stand-out", test_outliers_stand_out);
    lc_test_add("/diagram/style", test_style);
    lc_test_add("/diagram/rows", test_rows);
    lc_test_add("/diagram/painters-agree", test_painters_agree);
    return g_test_run();
}
