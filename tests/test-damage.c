/* Damaged traces: what can be read is kept, and the message names file, offset and cause. */
#include "support/lc-testing.h"

#include "clocks/lc-cone.h"
#include "diagram/lc-frame.h"

/* Where the records of the ring sample lie, and the fields in one. */
#define RECORD(number) (57 + 47 * (number))
enum { PARTNER = 23, PARTNER_CLOCK = 39 };

static void expect_damage(const char *trace, const char *message, const char *counts)
{
    g_auto(LcOutcome) outcome = lc_test_shell("lightcone info %s --format json", trace);

    g_assert_cmpint(outcome.status, ==, 3);
    lc_assert_contains(outcome.err, message);
    lc_assert_contains(outcome.out, "\"complete\": false");
    lc_assert_contains(outcome.out, counts);
}

static void expect_refusal(const char *trace, const char *message)
{
    g_auto(LcOutcome) outcome = lc_test_shell("lightcone info %s", trace);

    g_assert_cmpint(outcome.status, ==, 2);
    g_assert_cmpstr(outcome.out, ==, "");
    lc_assert_contains(outcome.err, message);
    g_assert_cmpstr(strchr(outcome.err, '\n'), ==, "\n");
}

static void patch_number(const char *file, gsize offset, gint32 value)
{
    lc_test_patch(lc_test_path(file), offset, &(gint32){GINT32_TO_LE(value)}, 4);
}

static void test_cut_file(void)
{
    lc_test_copy_sample("ring");
    lc_test_expect(0, "", "truncate -s %d ring/trace.000", RECORD(3) + 20);
    expect_damage("ring", "ring/trace.000: offset 198: the file is cut off",
                  "\"events\": 15,\n  \"messages\": 7,");
    lc_test_expect(
        0, "[\"cut-file\",\"trace.000\",198,1]\n",
        "lightcone info ring --format json | jq -c '.warnings[] | [.cause, .file, .offset, .count]'");
    lc_test_expect(3, "", "lightcone export ring -o ring.svg");
    lc_test_expect(0, "7\n", "grep -c 'class=\"message\"' ring.svg");
}

static void test_unknown_records(void)
{
    static const char *const records[][2] = {
        {"\5\0", "type 5;"}, {"\6\0", "type 6;"}, {"\7\3", "type 7/3;"}, {"\xff\0", "type 127;"}};

    for (gsize i = 0; i < G_N_ELEMENTS(records); i++) {
        g_autofree char *message =
            g_strconcat("ring/trace.000: offset 198: unknown record of ", records[i][1], NULL);

        lc_test_copy_sample("ring");
        lc_test_patch(lc_test_path("ring/trace.000"), RECORD(3), records[i][0], 2);
        expect_damage("ring", message, "\"events\": 15,");
    }
}

static void test_missing_ranks(void)
{
    lc_test_copy_sample("ring");
    lc_test_expect(0, "", "rm ring/trace.001");
    expect_damage("ring", "the file of rank 1 is missing", "\"processes\": 4,\n  \"events\": 12,");
    lc_test_expect(3, "event\tkind\tlamport\n2:0\trecv\t1\n", "lightcone clocks ring -p 2 --lamport 1");

    lc_test_copy_sample("ring");
    lc_test_expect(0, "", "rm ring/trace.003");
    expect_damage("ring", "ring/trace.000: offset 104: the partner is rank 3, whose file is missing",
                  "\"unmatched_sends\": 2,\n  \"unmatched_receives\": 2,");
}

static void test_missing_send(void)
{
    static const gint32 clocks[] = {99, -5, 1 /* a receive */};

    for (gsize i = 0; i < G_N_ELEMENTS(clocks); i++) {
        lc_test_copy_sample("ring");
        patch_number("ring/trace.001", RECORD(0) + PARTNER_CLOCK, clocks[i]);
        expect_damage("ring", "ring/trace.001: offset 57: unmatched receive: there is no send 0:",
                      "\"unmatched_sends\": 1,\n  \"unmatched_receives\": 1,");
    }
}

static void test_no_partner_is_sound(void)
{
    lc_test_copy_sample("ring");
    patch_number("ring/trace.001", RECORD(0) + PARTNER, -1);
    lc_test_expect(0, "unmatched_sends\t1\nunmatched_receives\t0\n",
                   "lightcone info ring >out && grep unmatched out");
}

static void test_cycle(void)
{
    lc_test_copy_sample("ring");
    patch_number("ring/trace.001", RECORD(0) + PARTNER_CLOCK, 2);
    expect_damage(
        "ring",
        "ring/trace.001: offset 57: causal cycle 1:0 → 1:1 → 2:0 → 2:1 → 3:0 → 3:1 → 0:1 → 0:2 → 1:0;",
        "\"events\": 16,\n  \"messages\": 7,");
}

static void test_absurd_lengths(void)
{
    lc_test_copy_sample("ring");
    patch_number("ring/trace.002", 5, G_MAXINT32);
    expect_damage("ring", "ring/trace.002: offset 5: impossible length 2147483647", "\"events\": 12,");

    lc_test_copy_sample("big-endian");
    lc_test_patch(lc_test_path("big-endian/trace.000"), 102 + 33, "\x7f\0\0\0", 4);
    expect_damage("big-endian", "trace.000: offset 102: impossible length 2130706432", "\"events\": 8,");
}

static void test_data_after_end(void)
{
    lc_test_copy_sample("ring");
    lc_test_expect(0, "", "head -c 500 /dev/zero >>ring/trace.001 && lightcone info ring 2>&1 >/dev/null");
    lc_test_expect(0, "1\n",
                   "echo more >>ring/trace.001 && lightcone info ring 2>err >/dev/null && grep -c 'offset "
                   "746: more data follows' err");
}

static void test_broken_archives(void)
{
    lc_test_simulate("stencil", 8, 40000);
    lc_test_expect(0, "",
                   "tar czf whole.tgz stencil-8 && head -c 300000 whole.tgz >cut.tgz && zip -qr whole.zip "
                   "stencil-8 && head -c 300000 whole.zip >cut.zip");
    expect_damage("cut.tgz", "the file cannot be read", "\"format\": \"nope\"");
    expect_damage("cut.zip", "the file cannot be read", "\"format\": \"nope\"");
}

static void test_refusals(void)
{
    lc_test_expect(0, "",
                   "mkdir empty junk huge && echo hello >notes.txt && echo hello world >junk/trace.000 && "
                   "touch huge/trace.99999999999999999999 && mkfifo pipe");
    expect_refusal("absent", "absent: No such file");
    expect_refusal("empty", "empty: not a trace in a known format: a recording");
    expect_refusal("notes.txt", "notes.txt: not a trace in a known format");
    expect_refusal("junk", "junk/trace.000: offset 5: impossible length");
    expect_refusal("huge", "at most 1000000 processes");
    expect_refusal("pipe", "pipe: the file is empty");
    lc_test_copy_sample("ring");
    lc_test_expect(0, "", "cp ring/trace.001 ring/trace.1");
    expect_refusal("ring", "both trace.001 and trace.1 hold rank 1");
}

static void use_trace(LcTrace *trace)
{
    g_autoptr(LcFrame) frame = lc_frame_new();

    for (LcAxis axis = 0; axis < LC_N_AXES; axis++) {
        g_autoptr(LcScene) scene =
            lc_scene_new(trace, axis, NULL, &(LcStyle){.labels = LC_LABELS_VECTOR}, LC_NO_EVENT, NULL);
        g_autoptr(LcPlacedCone) cone =
            trace->totals->n_events > 0 ? lc_placed_cone_new(trace, trace->totals->n_events / 2) : NULL;
        LcViewport viewport = {0};

        if (!lc_scene_prepare(scene, NULL, NULL))
            continue;
        lc_viewport_resize(&viewport, scene, 300, 200);
        lc_viewport_fit(&viewport, scene);
        lc_frame_build(frame, scene, &viewport, &(LcOverlay){.cone = cone}, &lc_detail_quick);
        g_assert_cmpuint(frame->shapes->len, >, 0);
    }
}

/* Every cut and seeded changes of bytes: the other ranks' events always survive. */
static void test_mutations(void)
{
    const char *folder = lc_test_copy_sample("big-endian");
    g_autoptr(GBytes) original = lc_test_read(lc_test_path("big-endian/trace.000"));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    gsize size = g_bytes_get_size(original);

    for (gsize round = 0; round < size + 600; round++) {
        g_autofree guint8 *bytes = g_memdup2(g_bytes_get_data(original, NULL), size);

        for (int i = 0; round >= size && i < 3; i++)
            bytes[g_rand_int_range(random, 0, (gint32)size)] = (guint8)g_rand_int(random);
        lc_test_write(lc_test_path("big-endian/trace.000"), bytes, MIN(round, size));

        g_autoptr(LcTrace) trace = lc_test_load(folder);
        g_assert_cmpuint(trace->totals->n_events - trace->processes[0].n_events, ==, 7);
        use_trace(trace);
    }
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/damage/cut-file", test_cut_file);
    lc_test_add("/damage/unknown-records", test_unknown_records);
    lc_test_add("/damage/missing-ranks", test_missing_ranks);
    lc_test_add("/damage/missing-send", test_missing_send);
    lc_test_add("/damage/no-partner-is-sound", test_no_partner_is_sound);
    lc_test_add("/damage/cycle", test_cycle);
    lc_test_add("/damage/absurd-lengths", test_absurd_lengths);
    lc_test_add("/damage/data-after-end", test_data_after_end);
    lc_test_add("/damage/broken-archives", test_broken_archives);
    lc_test_add("/damage/refusals", test_refusals);
    lc_test_add("/damage/mutations", test_mutations);
    return g_test_run();
}
