/* OTF 1, which is text, and the reference traces of both OTF formats. */
#include "support/lc-mpi-testing.h"

#ifndef HAVE_OTF
#define HAVE_OTF FALSE
#endif
#ifndef HAVE_OTF2
#define HAVE_OTF2 FALSE
#endif

/* The number after `key` in a sample's facts, or 0. */
static guint64 fact(const char *facts, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s[=:]([0-9]+)", key);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits = g_regex_match(regex, facts, 0, &match) ? g_match_info_fetch(match, 1) : NULL;

    return digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
}

static void check_sample(const char *path, const char *facts)
{
    g_autoptr(LcTrace) trace = lc_test_load(path);
    const LcTotals *totals = trace->totals;
    guint64 n_sends = fact(facts, "MPI_SEND") + fact(facts, "MPI_ISEND") + fact(facts, "SendMessage");

    g_test_message("%s", path);
    g_assert_true(lc_trace_is_complete(trace));
    g_assert_cmpuint(totals->n_processes, ==, fact(facts, "locations") + fact(facts, "DefProcess"));
    g_assert_cmpuint(totals->n_marks_of[LC_TRACK_SLICES], ==, fact(facts, "ENTER") + fact(facts, "Enter"));
    g_assert_cmpuint(totals->n_of_kind[LC_KIND_SEND], ==, n_sends);
    g_assert_cmpuint(totals->n_of_kind[LC_KIND_RECV], ==,
                     fact(facts, "MPI_RECV") + fact(facts, "MPI_IRECV") + fact(facts, "ReceiveMessage"));
    g_assert_cmpuint(totals->n_of_kind[LC_KIND_LEAVE], ==,
                     fact(facts, "MPI_COLLECTIVE_END") + fact(facts, "Collective"));
    g_assert_cmpuint(totals->n_marks - totals->n_marks_of[LC_TRACK_SLICES], ==,
                     fact(facts, "METRIC") * 3 + fact(facts, "Counter"));
    g_assert_cmpuint(totals->n_messages + totals->n_unmatched_sends, ==, n_sends);
    if (strstr(path, "fd4") == NULL)
        g_assert_cmpuint(totals->n_messages, ==, n_sends);
    lc_test_assert_converts(path);
}

static void test_samples(gconstpointer format)
{
    const char *folder = lc_test_shared("traces");

    if (folder == NULL || !lc_test_has(HAVE_OTF2 & (HAVE_OTF | (strcmp(format, "otf2") == 0)), "otf2-print"))
        return;

    g_auto(LcOutcome) list = lc_test_shell("grep '^%s/' '%s/SOURCES.tsv'", (const char *)format, folder);
    g_auto(GStrv) rows = g_strsplit(g_strchomp(list.out), "\n", -1);
    g_assert_cmpuint(g_strv_length(rows), >=, 4);
    for (GStrv row = rows; *row != NULL; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        g_autofree char *path = g_build_filename(folder, cells[0], NULL);

        check_sample(path, cells[6]);
    }
}

static void test_sample_threads(void)
{
    const char *folder = lc_test_shared("traces/otf2");

    if (folder == NULL || !lc_test_has(HAVE_OTF2, "jq"))
        return;

    /* The inner team of the second thread lies between its fork and its join. */
    lc_test_expect(
        0, "before\nbefore\nconcurrent\n",
        "for pair in '0:0 2:0' '2:1 0:3' '2:1 0:2'; do lightcone order '%s/motiv-nested-openmp' $pair; done",
        folder);
    lc_test_expect(
        0, "before\nbefore\nconcurrent\n",
        "for pair in '0:0 4:0' '4:1 0:2' '4:1 0:1'; do lightcone order '%s/dorsal-pthread' $pair; done",
        folder);
    lc_test_expect(0, "before\n", "lightcone order '%s/dorsal-ssend-irecv' 1:0 0:1", folder);
}

static void put(const char *name, const char *text)
{
    lc_test_write(lc_test_path(name), text, strlen(text));
}

/* Stream 1a holds processes 1 and b; process c is a thread of b. */
static void write_trace(void)
{
    lc_test_expect(0, "", "mkdir run");
    put("run/my.run.otf", "1a:1,b\n2:c\n");
    put("run/my.run.0.def", "DTR3e8\nDPcNM\"helper\"PTb\nDP1NM\"left\"\nDPbNM\"right\"\nDPG7M1,b,NM\"pair\"\n"
                            "DF1G0NM\"main\"\nDF2G0NM\"MPI_Send\"\nDF3G0NM\"MPI_Recv\"\nDF4G0NM\"MPI_"
                            "Scan\"\nDCO1NM\"MPI_Scan\"Y0\n"
                            "DSF1NM\"ring.c\"\nDS1F1LN2a\nDCNT1G0NM\"memory\"P1U\"B\"\n");
    put("run/my.run.1a.events",
        "1\n*1\nE1\nE2X1\nSbL8T5C7\n2\n*b\nE3\nCNT1V40\n3\n*1\nL2\nSbL4T6C7\n4\n*b\nR1L8T5C7\nL3\n"
        "5\n*1\nE4\nCOP1C7RT0S4R4D1\n5\n*b\nE4\nCOP1C7RT0S4R4D1\n6\n*1\nL4\nL1\n7\n*b\nL4\n");
    put("run/my.run.2.events", "8\n*c\nR1L4T6C7\n");
}

static void assert_whole(const char *name)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path(name));
    g_autofree char *flow = lc_test_describe_flow(trace, 0);

    lc_test_assert_warnings(trace, "");
    lc_test_assert_messages(trace, "0:0>1:0 0:1>2:0 ");
    g_assert_cmpstr(flow, ==, ",0");
    g_assert_cmpuint(trace->totals->n_marks_of[LC_TRACK_SLICES], ==, 5);
    g_assert_cmpuint(trace->totals->n_marks, ==, 6);
}

static void test_streams(void)
{
    if (!lc_test_has(HAVE_OTF, "zip python3"))
        return;
    write_trace();
    assert_whole("run");
    assert_whole("run/my.run.2.events");
    lc_test_expect(0, "left MPI_Send 1000000 3000000 ring.c 42 pair\n",
                   "lightcone events run --format json | jq -r '.[0] | [.process, .call, .start, .end, "
                   ".file, .line, .communicator] | join(\" \")'");
    lc_test_assert_converts(lc_test_path("run"));

    lc_test_expect(0, "",
                   "zip -qr run.zip run; cp -r run crlf; sed -i '1s/^/\xef\xbb\xbf/; s/$/\\r/' crlf/*; cp -r "
                   "run blank; sed -i G blank/*");
    assert_whole("run.zip");
    assert_whole("crlf");
    assert_whole("blank");

    /* As VampirTrace left them: flushed, and never ended. */
    lc_test_expect(
        0, "",
        "for file in run/*.def run/*.events; do python3 -c 'import sys, zlib; z = zlib.compressobj(); "
        "sys.stdout.buffer.write(z.compress(sys.stdin.buffer.read()) + z.flush(zlib.Z_SYNC_FLUSH))' <$file "
        ">$file.z; rm $file; done; "
        "mkdir tmp; TMPDIR=$PWD/tmp lightcone info run >/dev/null; ls tmp");
    assert_whole("run");
}

static void expect_problem(int status, const char *message, const char *damage)
{
    g_auto(LcOutcome) outcome =
        lc_test_shell("rm -rf bad; cp -r run bad; (cd bad; %s); lightcone info bad", damage);

    g_assert_cmpint(outcome.status, ==, status);
    lc_assert_contains(outcome.err, message);
}

static void test_damage(void)
{
    if (!lc_test_has(HAVE_OTF, "truncate"))
        return;
    write_trace();
    expect_problem(3, "my.run.2.events: the file cannot be read", "rm my.run.2.events");
    expect_problem(3, "cut off", "truncate -s -3 my.run.2.events");
    expect_problem(3, "not understood: ???", "echo '?\?\?' >>my.run.2.events");
    expect_problem(3, "undefined: process 99", "echo S99L1T1C7 >>my.run.2.events");
    expect_problem(3, "my.run.2.events.z", "mv my.run.2.events my.run.2.events.z");
    expect_problem(2, "my.run.0.def is missing", "rm my.run.0.def");
    expect_problem(2, "my.run.otf is missing, or cannot be read", "echo font >my.run.otf");
    expect_problem(2, "several traces", "cp my.run.otf other.otf");
    assert_whole("bad/my.run.otf");
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add_with("/otf/samples/otf1", "otf1", test_samples);
    lc_test_add_with("/otf/samples/otf2", "otf2", test_samples);
    lc_test_add("/otf/samples/threads", test_sample_threads);
    lc_test_add("/otf/streams", test_streams);
    lc_test_add("/otf/damage", test_damage);
    return g_test_run();
}
