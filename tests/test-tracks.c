/* Slices and counters: their storage, and their place in the diagram. */
#include "support/lc-mpi-testing.h"

#include "diagram/lc-frame.h"
#include "diagram/lc-lanes.h"
#include "diagram/lc-pick.h"
#include "formats/lc-format.h"
#include "trace/lc-process-writer.h"
#include "trace/lc-track-writer.h"

#define RARE_AT 77777

/* Process 1 has "outer" around many "step"s, one of which holds "<rare>", and a counter with one
 * peak at the same time. Process 0 has only a slice. */
static LcTrace *build(gint64 n_steps)
{
    g_autoptr(LcBuilder) builder = lc_builder_new("test", NULL);
    LcProcessWriter *writer = lc_process_writer_new(builder);
    LcTrack counter = {.type = LC_TRACK_COUNTER, .name = lc_builder_intern(builder, "load")};
    LcStringId step = lc_builder_intern(builder, "step");
    LcTrackWriter tracks;

    lc_builder_use_nanoseconds(builder);
    for (guint32 process = 0; process < 2; process++) {
        lc_process_writer_begin(writer, process, "");
        lc_track_writer_init(&tracks, builder, writer->process, writer->scratch);
        lc_track_writer_open(&tracks, 0, lc_builder_intern(builder, "outer"), 0);
        for (gint64 i = 0; i < n_steps * process; i++) {
            lc_track_writer_count(&tracks, &counter, i * 10, i == RARE_AT ? 900 : (double)(i * 7919 % 101));
            lc_track_writer_open(&tracks, i * 10, step, 0);
            if (i == RARE_AT) {
                lc_track_writer_open(&tracks, i * 10 + 1, lc_builder_intern(builder, "<rare>"), 0);
                lc_track_writer_close(&tracks, i * 10 + 3);
            }
            lc_track_writer_close(&tracks, i * 10 + 4 + i % 5);
        }
        lc_track_writer_finish(&tracks, n_steps * 10);
    }
    lc_process_writer_free(writer);

    LcTrace *trace = lc_builder_finish(builder, NULL);
    g_assert_true(lc_load_finish(trace, NULL, NULL));
    trace->path = g_strdup("tracks");
    return trace;
}

static void test_against_scans(void)
{
    g_autoptr(LcTrace) trace = build(5000);
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    guint32 count;
    const LcTrack *tracks = lc_trace_tracks(trace, 1, &count);

    g_assert_cmpuint(count, ==, 3);
    for (int round = 0; round < 500; round++) {
        guint32 first = (guint32)g_rand_int_range(random, 0, 5000);
        guint32 end = (guint32)g_rand_int_range(random, (gint32)first,
                                                round % 2 ? 5000 : MIN((gint32)first + 9, 5000)) +
                      1;
        gint64 time = g_rand_int_range(random, -10, 50020);
        LcExtremes plain = {G_MAXDOUBLE, 0};
        guint32 found = first;

        while (found < 5000 && found * 10 + 4 + found % 5 < time)
            found++;
        g_assert_cmpuint(lc_track_seek(trace, &tracks[1], first, time), ==, found);
        for (guint32 i = first; i < end; i++)
            plain = (LcExtremes){MIN(plain.least, i * 7919 % 101), MAX(plain.most, i * 7919 % 101)};

        LcExtremes extremes = lc_track_extremes(trace, &tracks[2], first, end, FALSE);
        g_assert_cmpfloat(extremes.least, ==, plain.least);
        g_assert_cmpfloat(extremes.most, ==, plain.most);
    }
}

static gboolean has_box_at(const LcFrame *frame, const char *role, double x, double y)
{
    for (guint i = 0; i < frame->shapes->len; i++) {
        const LcShape *shape = &g_array_index(frame->shapes, LcShape, i);

        for (guint32 k = 0; strcmp(shape->role, role) == 0 && k < shape->n_boxes; k++) {
            const LcBox *box = &g_array_index(frame->boxes, LcBox, shape->first_box + k);

            if (box->x0 <= x + 1 && box->x1 >= x - 1 && box->y0 <= y && box->y1 >= y)
                return TRUE;
        }
    }
    return FALSE;
}

static void test_rare_things_stay_in_sight(void)
{
    g_autoptr(LcTrace) trace = build(300000);
    g_autoptr(LcScene) scene = lc_scene_new(trace, LC_AXIS_LOGICAL, NULL, &(LcStyle){0}, LC_NO_EVENT, NULL);
    g_autoptr(LcFrame) frame = lc_frame_new();
    LcViewport viewport = {0};

    g_assert_cmpint(scene->axis, ==, LC_AXIS_PHYSICAL);
    g_assert_cmpuint(scene->rows->n_rows, ==, 5);
    g_assert_true(lc_scene_prepare(scene, NULL, NULL));
    lc_viewport_resize(&viewport, scene, 800, 600);
    lc_viewport_fit(&viewport, scene);

    double x = lc_viewport_x(&viewport, RARE_AT * 10 + 2);
    double rare_y = lc_viewport_y(&viewport, 3.33);
    for (int is_fine = 0; is_fine < 2; is_fine++) {
        lc_frame_build(frame, scene, &viewport, &(LcOverlay){0},
                       is_fine ? &lc_detail_fine : &lc_detail_quick);
        g_assert_cmpuint(frame->shapes->len + frame->boxes->len, <, 1000);
        g_assert_true(has_box_at(frame, "slices", x, rare_y));
        g_assert_false(has_box_at(frame, "slices", x + 9, rare_y));
        g_assert_true(has_box_at(frame, "counter", x, lc_viewport_y(&viewport, 3.7)));
        g_assert_false(has_box_at(frame, "counter", x + 9, lc_viewport_y(&viewport, 3.7)));
    }

    g_autofree char *tip = lc_mark_describe(scene->trace, lc_pick_mark(scene, &viewport, x - 0.5, rare_y));
    g_assert_cmpstr(tip, ==, "<rare>\nStart: 777.771 µs\nDuration: 2 ns");
}

static void test_exports_and_cache(void)
{
    const LcFormat *otf2 = lc_format_find_writer("otf2", NULL);
    g_autoptr(LcTrace) trace = build(300000);
    g_autofree char *note = NULL;

    if (!lc_test_has(otf2 != NULL, "xmllint"))
        return;
    g_assert_true(lc_format_write(otf2, trace, (LcConversion){.path = lc_test_path("run")}, &note, NULL));
    g_assert_null(note);
    lc_test_expect(
        0, "",
        "for name in read cached; do lightcone export run --time 777700..777800 -o $name.svg; done; "
        "lightcone cache | grep -q run && cmp read.svg cached.svg && xmllint --noout read.svg");
    lc_test_expect(0, "1 1 1\n",
                   "echo $(for part in 'slice\".*&lt;rare&gt;' 'class=\"counter\"' 'up to 900'; do grep -c "
                   "\"$part\" read.svg; done)");

    /* Folded, a process shows its innermost slice. */
    lc_test_expect(0, "1 0\n",
                   "lightcone export run --time 777700..777800 --expand 0 -o folded.svg; "
                   "echo $(for part in 'slice\".*&lt;rare&gt;' 'class=\"counter\"'; do grep -c \"$part\" "
                   "folded.svg; done)");
    lc_test_expect(0, "", "for type in png pdf; do lightcone export run --expand all -o run.$type; done");
    lc_test_expect(2, "", "lightcone export run --expand 7 -o run.svg");
}

static void test_deep_recursion(void)
{
    for (guint32 depth = LC_MAX_DEPTH / 10; depth <= LC_MAX_DEPTH + 1; depth += LC_MAX_DEPTH / 10 * 9 + 1) {
        g_autoptr(LcBuilder) builder = lc_builder_new("test", NULL);
        LcProcessWriter *writer = lc_process_writer_new(builder);
        g_autoptr(GError) error = NULL;
        LcTrackWriter tracks;

        lc_process_writer_begin(writer, 0, "");
        lc_track_writer_init(&tracks, builder, writer->process, writer->scratch);
        for (guint32 i = 0; i < depth; i++)
            lc_track_writer_open(&tracks, i, 0, 0);
        lc_track_writer_finish(&tracks, depth);
        lc_process_writer_free(writer);

        g_autoptr(LcTrace) trace = lc_builder_finish(builder, &error);
        if (depth > LC_MAX_DEPTH)
            g_assert_error(error, LC_ERROR, LC_ERROR_LIMIT);
        else
            g_assert_cmpuint(trace->totals->n_marks_of[LC_TRACK_SLICES], ==, depth);
    }
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/tracks/against-scans", test_against_scans);
    lc_test_add("/tracks/rare-things-stay-in-sight", test_rare_things_stay_in_sight);
    lc_test_add("/tracks/exports-and-cache", test_exports_and_cache);
    lc_test_add("/tracks/deep-recursion", test_deep_recursion);
    return g_test_run();
}
