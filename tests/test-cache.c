/* A cache speeds things up, and never changes a result. */
#include "support/lc-testing.h"

#include "diagram/lc-frame.h"
#include "loader/lc-cache.h"

#include <glib/gstdio.h>

#define N_EVENTS (LC_CACHE_MIN_EVENTS + 50000)

static LcTrace *load(const char *path, gboolean expects_cached)
{
    g_autoptr(GError) error = NULL;
    LcTrace *trace = lc_load(path, &(LcLoadOptions){0}, &error);

    g_assert_no_error(error);
    g_assert_cmpint(trace->unchecked != NULL, ==, expects_cached);
    return trace;
}

static const char *make_cached(const char *pattern)
{
    const char *path = lc_test_simulate(pattern, 9, N_EVENTS);

    lc_trace_unref(load(path, FALSE));
    return path;
}

static guint count_caches(void)
{
    g_autoptr(GPtrArray) entries = lc_cache_list();

    return entries->len;
}

static GBytes *draw(LcTrace *trace)
{
    g_autoptr(LcScene) scene = lc_scene_new(trace, LC_AXIS_PHYSICAL, NULL, &(LcStyle){0}, LC_NO_EVENT, NULL);
    g_autoptr(LcFrame) frame = lc_frame_new();
    LcViewport viewport = {0};

    g_assert_true(lc_scene_prepare(scene, NULL, NULL));
    lc_viewport_resize(&viewport, scene, 900, 300);
    lc_viewport_fit(&viewport, scene);
    lc_frame_build(frame, scene, &viewport, &(LcOverlay){0}, &lc_detail_fine);
    return g_bytes_new(frame->pixels, (gsize)frame->image_width * (gsize)frame->image_height * 4);
}

static void assert_same_as_source(LcTrace *trace)
{
    g_autoptr(LcTrace) source = lc_test_load(trace->path);
    g_autoptr(GBytes) picture = draw(trace);
    g_autoptr(GBytes) expected = draw(source);

    g_assert_true(g_bytes_equal(picture, expected));
    lc_test_assert_same_events(source, trace);
    g_assert_true(lc_trace_check(trace, NULL));
}

static void damage(const char *trace_path, double from, double to)
{
    g_autofree char *file = lc_cache_file_for(trace_path);
    GStatBuf status;

    g_assert_no_errno(g_stat(file, &status));
    for (gsize offset = (gsize)((double)status.st_size * from); offset < (gsize)((double)status.st_size * to);
         offset += 30011)
        lc_test_patch(file, offset, "\xff\xfe\xfd\xfc", 4);
}

static void test_round_trip(void)
{
    const char *path = make_cached("broadcast");
    g_autoptr(LcTrace) trace = load(lc_test_path("broadcast-9/trace.004"), TRUE);
    g_autofree char *file = lc_cache_file_for(path);

    assert_same_as_source(trace);
    lc_test_expect(0, "600\n700\n", "stat -c %%a '%s' \"$XDG_CACHE_HOME/lightcone\"", file);
    lc_test_expect(0, "9\n", "ls broadcast-9 | wc -l");
}

static void test_not_for_small_traces_or_no_cache(void)
{
    lc_trace_unref(load(lc_test_sample("halo"), FALSE));
    lc_test_expect(0, NULL, "lightcone info --no-cache '%s'", lc_test_simulate("ring", 4, N_EVENTS));
    g_assert_cmpuint(count_caches(), ==, 0);
}

static void test_stale(void)
{
    const char *path = make_cached("random");

    /* The same size, and the same modification time. */
    lc_test_expect(0, "", "cp -p random-9/trace.002 before");
    lc_test_patch(lc_test_path("random-9/trace.002"), 71, "\x55", 1);
    lc_test_expect(0, "", "touch -r before random-9/trace.002");
    lc_trace_unref(load(path, FALSE));
    lc_trace_unref(load(path, TRUE));
    lc_test_expect(0, "", "rm random-9/trace.004");
    lc_trace_unref(load(path, FALSE));

    g_autoptr(LcTrace) trace = load(path, TRUE);
    g_assert_false(lc_trace_is_complete(trace));
    g_assert_cmpuint(count_caches(), ==, 1);
}

static void test_damage_found_on_opening(void)
{
    const char *path = make_cached("stencil");
    g_autofree char *file = lc_cache_file_for(path);

    for (const char *const *size = (const char *[]){"-1", "+8", "4096", "0", NULL}; *size != NULL; size++) {
        lc_test_expect(0, "", "truncate -s %s '%s'", *size, file);
        lc_trace_unref(load(path, FALSE));
    }
    lc_trace_unref(load(path, TRUE));
}

static void test_damage_found_on_use(void)
{
    const char *path = make_cached("random");

    damage(path, 0, 0.4);
    damage(path, 0.62, 0.995);

    g_autoptr(LcTrace) trace = load(path, TRUE);
    assert_same_as_source(trace);
    g_assert_cmpuint(count_caches(), ==, 0);
}

static void test_damage_and_source_gone(void)
{
    const char *path = make_cached("random");

    damage(path, 0, 0.4);
    damage(path, 0.62, 0.995);

    g_autoptr(LcTrace) trace = load(path, TRUE);
    g_autoptr(GError) error = NULL;
    lc_test_expect(0, "", "rm -r random-9");
    g_bytes_unref(draw(trace));
    g_assert_false(lc_trace_check(trace, &error));
    lc_assert_contains(error->message, "changed while it was open");
}

static void test_unwritable(void)
{
    lc_test_simulate("ring", 4, N_EVENTS);
    lc_test_expect(0, "",
                   "touch file && XDG_CACHE_HOME=$PWD/file lightcone info ring-4 2>&1 >got && lightcone info "
                   "--no-cache ring-4 | diff - got");
    lc_test_expect(0, "",
                   "(ulimit -f 100 && lightcone info ring-4 2>&1 >limited) && diff got limited && ls "
                   "\"$XDG_CACHE_HOME/lightcone\"");
}

static void test_many_programs_at_once(void)
{
    lc_test_simulate("stencil", 16, N_EVENTS);
    lc_test_expect(0, "1\n",
                   "for i in 1 2 3 4; do (lightcone clocks stencil-16 | cksum; lightcone clocks stencil-16 | "
                   "cksum) & done >sums; wait; "
                   "lightcone clocks --no-cache stencil-16 | cksum >>sums; sort -u sums | wc -l");
    g_assert_cmpuint(count_caches(), ==, 1);
}

static void test_eviction_and_command(void)
{
    const char *kept = make_cached("ring");
    const char *evicted = make_cached("stencil");

    lc_trace_unref(load(kept, TRUE));
    lc_test_expect(0, NULL, "LIGHTCONE_CACHE_MB=27 lightcone info '%s'",
                   lc_test_simulate("reversed-ring", 9, N_EVENTS));
    lc_test_expect(0, "reversed-ring-9\nring-9\n",
                   "lightcone cache --format json | jq -r '.[].trace' | sed 's|.*/||'");
    lc_trace_unref(load(evicted, FALSE));
    lc_test_expect(0, "removed\n1\n", "lightcone cache clear ring-9/trace.000 | cut -f1");
    lc_test_expect(0, "removed\n2\n",
                   "touch \"$XDG_CACHE_HOME/lightcone/other\" && lightcone cache clear | cut -f1");
    lc_test_expect(0, "other\n", "ls \"$XDG_CACHE_HOME/lightcone\"");
}

static gpointer cancel_when_started(gpointer data)
{
    LcProgress *progress = data;

    while (progress->phase == NULL)
        g_thread_yield();
    progress->cancelled = TRUE;
    return NULL;
}

static void test_cancel(void)
{
    const char *path = lc_test_simulate("ring", 9, N_EVENTS);
    LcProgress progress = {.cancelled = TRUE};
    g_autoptr(GError) error = NULL;

    g_assert_null(lc_load(path, &(LcLoadOptions){.progress = &progress}, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_cmpuint(count_caches(), ==, 0);

    /* Wherever a cancel lands, it leaves a whole cache or none. */
    progress.cancelled = FALSE;
    progress.phase = NULL;
    GThread *thread = g_thread_new("cancel", cancel_when_started, &progress);
    g_autoptr(LcTrace) cancelled = lc_load(path, &(LcLoadOptions){.progress = &progress}, NULL);
    g_thread_join(thread);

    g_autoptr(LcTrace) trace = load(path, count_caches() == 1);
    g_assert_cmpuint(trace->totals->max_lamport, ==, N_EVENTS);
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/cache/round-trip", test_round_trip);
    lc_test_add("/cache/not-for-small-traces-or-no-cache", test_not_for_small_traces_or_no_cache);
    lc_test_add("/cache/stale", test_stale);
    lc_test_add("/cache/damage-found-on-opening", test_damage_found_on_opening);
    lc_test_add("/cache/damage-found-on-use", test_damage_found_on_use);
    lc_test_add("/cache/damage-and-source-gone", test_damage_and_source_gone);
    lc_test_add("/cache/unwritable", test_unwritable);
    lc_test_add("/cache/many-programs-at-once", test_many_programs_at_once);
    lc_test_add("/cache/eviction-and-command", test_eviction_and_command);
    lc_test_add("/cache/cancel", test_cancel);
    return g_test_run();
}
