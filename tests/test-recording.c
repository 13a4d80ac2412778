/* Recordings that are there already: the stored format, and damage to it. */
#include "support/lc-mpi-testing.h"

#include "formats/lc-recording-layout.h"

#define VERSION_1 SOURCE_FOLDER "/tests/data/recording-1"

/* These were recorded once, and are never made again. Between them they hold every type of record. */
static void test_version_1(void)
{
    lc_test_expect(
        0, "",
        "for run in '" VERSION_1
        "'/*/; do lightcone events \"$run\" --format json | jq -c '.[] | [.event, .kind, .lamport, "
        ".call, .start, .end, .partner_event, .tag, .size, .communicator, .wanted_partner, .wanted_tag, "
        ".wanted_size, "
        ".mismatch, .file, .line, .arguments, .state, .posted, .uncertain]'; done | cmp - '" VERSION_1
        "/events.jsonl'");
}

static void test_samples(void)
{
    lc_test_expect(0, "[4,24,4,0]\n[4,18,2,0]\n[4,5,2,4]\n",
                   "for run in stencil farm hang; do lightcone info traces/mpi/$run --format json | jq -c "
                   "'[.processes, .messages, .collectives, .blocked]'; done");

    /* Each event's line in the example holds its call. */
    lc_test_expect(0, "",
                   "cd traces/mpi; for run in */; do lightcone events $run --format json | jq -r '.[] | "
                   "\"\\(.file) \\(.line) \\(.call)\"'; done | "
                   "sort -u | while read file line call; do sed -n ${line}p $file | grep -q $call || echo "
                   "$file:$line; done");
    lc_test_assert_converts(SOURCE_FOLDER "/traces/mpi/farm");

    g_auto(LcOutcome) outcome = lc_test_shell("lightcone convert traces/mpi/farm --to nope -o farm");
    lc_assert_contains(outcome.err, "NOPE cannot hold: collectives");
    lc_test_expect(0, "9\n", "lightcone events farm --where wildcard=source | grep -c MPI_Recv");
}

static void test_ways_to_name_it(void)
{
    lc_test_expect(0, "1\n",
                   "cp -r traces/mpi/farm run; zip -qr run.zip run; tar cJf run.txz run; cp -r run crlf; sed "
                   "-i 's/$/\\r/' crlf/*.lcsrc; "
                   "for name in run run/rank-2.lcrec run/sources.lcsrc run.zip run.txz crlf; do lightcone "
                   "events $name | cksum; done | uniq | wc -l");
}

static void expect_problem(int status, const char *message, const char *damage)
{
    g_auto(LcOutcome) outcome =
        lc_test_shell("rm -rf bad; cp -r traces/mpi/farm bad; (cd bad; %s); lightcone info bad", damage);

    g_assert_cmpint(outcome.status, ==, status);
    lc_assert_contains(outcome.err, message);
}

static void test_damage(void)
{
    expect_problem(3, "the file of rank 3 is missing", "rm rank-3.lcrec");
    expect_problem(3, "rank-1.lcrec", "truncate -s 10 rank-1.lcrec");
    expect_problem(3, "cut off", "truncate -s -5 rank-1.lcrec");
    expect_problem(
        3, "cannot be read",
        "size=$(wc -c <rank-1.lcrec); truncate -s -99 rank-1.lcrec; truncate -s $size rank-1.lcrec");
    expect_problem(2, "from different runs", "cp ../traces/mpi/hang/rank-1.lcrec .");
    expect_problem(2, "hold rank 1", "cp rank-1.lcrec copy.lcrec");
    expect_problem(2, "needs a newer Lightcone",
                   "printf '\\2' | dd of=rank-1.lcrec bs=1 seek=8 conv=notrunc 2>&1");
    expect_problem(2, "no rank", "rm *.lcrec");
    lc_test_expect(
        0, "18\n",
        "rm traces/mpi/farm/sources.lcsrc; lightcone info traces/mpi/farm --format json | jq .messages");
}

/* A cut is always noticed, and no changed byte may crash the reader. */
static void test_every_byte(void)
{
    static const char *const names[] = {"cancel", "collectives", "probes", "threads"};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        lc_test_expect(0, "", "rm -rf run; cp -r '" VERSION_1 "/%s' run; chmod -R u+w run", names[i]);

        const char *path = lc_test_path("run/rank-1.lcrec");
        const char *folder = lc_test_path("run");
        g_autoptr(GBytes) whole = lc_test_read(path);
        gsize size;
        const guint8 *bytes = g_bytes_get_data(whole, &size);

        for (gsize at = 0; at < size; at += 1 + size / 300) {
            lc_test_write(path, bytes, at);

            g_autoptr(LcTrace) cut = lc_test_load(folder);
            g_assert_false(lc_trace_is_complete(cut));
            lc_test_write(path, bytes, size);
            lc_test_patch(path, at, &(guint8){(guint8)g_test_rand_int_range(0, at % 2 ? 20 : 256)}, 1);

            g_autoptr(GError) error = NULL;
            g_autoptr(LcTrace) changed = lc_load(folder, &(LcLoadOptions){.no_cache = TRUE}, &error);
            g_assert_true(changed != NULL || at < sizeof(LcRecordingHeader));
        }
    }
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/recording/version-1", test_version_1);
    lc_test_add("/recording/samples", test_samples);
    lc_test_add("/recording/ways-to-name-it", test_ways_to_name_it);
    lc_test_add("/recording/damage", test_damage);
    lc_test_add("/recording/every-byte", test_every_byte);
    return g_test_run();
}
