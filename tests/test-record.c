/* Real MPI jobs, under both libraries. */
#include "support/lc-mpi-testing.h"

#include "analysis/lc-loose-ends.h"
#include "trace/lc-collective.h"

#ifndef HAVE_OPENMPI
#define HAVE_OPENMPI FALSE
#endif
#ifndef HAVE_MPICH
#define HAVE_MPICH FALSE
#endif

#define PROGRAMS SOURCE_FOLDER "/tests/mpi/"

/* Loopback and shared memory only. */
#define SETTINGS                                                                                            \
    "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 " \
    "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo "                              \
    "OMPI_MCA_mpi_yield_when_idle=1 "                                                                       \
    "OMPI_MCA_osc=sm OMPI_MCA_odls_base_sigkill_timeout=0 UCX_TLS=self,sm; "

/* Waits until that many ranks have written their process ids, and are in their next call. */
#define AWAIT_RANKS                                                                                      \
    "for i in $(seq 600); do [ $(cat pid.* 2>/dev/null | wc -l) = 4 ] && break; sleep 0.1; done; sleep " \
    "0.5; "

typedef struct {
    const char *name;
    gboolean is_built;
    const char *programs;
    const char *run;
} Library;

static const Library libraries[] = {
    {"openmpi", HAVE_OPENMPI, "mpicc.openmpi mpirun.openmpi", "mpirun.openmpi"},
    {"mpich", HAVE_MPICH, "mpicc.mpich mpiexec.mpich",
     "mpiexec.mpich -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1"},
};

static gboolean build(const Library *mpi, const char *name)
{
    if (!lc_test_has(mpi->is_built, mpi->programs))
        return FALSE;
    lc_test_expect(0, NULL, "mpicc.%s -g -pthread -o %s " PROGRAMS "%s.c", mpi->name, name, name);
    return TRUE;
}

static LcTrace *record(const Library *mpi, guint n_ranks, const char *command)
{
    lc_test_expect(0, NULL, SETTINGS "lightcone record --overwrite --timeout 2m -o run -- %s -n %u %s",
                   mpi->run, n_ranks, command);
    return lc_test_load(lc_test_path("run"));
}

static void expect_events(const char *where, const char *columns, const char *expected)
{
    lc_test_expect(0, expected, "lightcone events run --format json --where '%s' | jq -j '.[] | \"%s; \"'",
                   where, columns);
}

static void assert_all_matched(const LcTrace *trace)
{
    g_assert_cmpuint(trace->totals->n_unmatched_sends, ==, 0);
    g_assert_cmpuint(trace->totals->n_unmatched_receives, ==, 0);
    g_assert_true(lc_trace_is_complete(trace));
}

static LcKind kind_of(const LcTrace *trace, LcEventId event)
{
    return (LcKind)lc_trace_cell(trace, lc_trace_process_of(trace, event), event, LC_COLUMN_KIND);
}

static LcEventId send_of(const LcTrace *trace, LcEventId receive)
{
    LcLinks links = lc_trace_links(trace, receive, LC_PAST);

    for (guint32 i = 0; i < links.count; i++) {
        if (lc_trace_is_event(trace, lc_links_at(&links, i)))
            return lc_links_at(&links, i);
    }
    return LC_NO_EVENT;
}

/* What the payloads said must be what the matcher found. */
static void assert_truth(const LcTrace *trace)
{
    g_autofree guint32 *ordinals = g_new(guint32, trace->totals->n_events);

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        for (guint32 index = 0, count = 0; index < trace->processes[p].n_events; index++) {
            ordinals[trace->processes[p].first_event + index] = count;
            count += kind_of(trace, trace->processes[p].first_event + index) == LC_KIND_SEND;
        }
    }
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        g_autoptr(GString) found = g_string_new(NULL);

        for (LcEventId event = trace->processes[p].first_event; event < lc_process_end(&trace->processes[p]);
             event++) {
            if (send_of(trace, event) != LC_NO_EVENT)
                g_string_append_printf(found, "%u %u\n", lc_trace_process_of(trace, send_of(trace, event)),
                                       ordinals[send_of(trace, event)]);
        }
        lc_test_expect(0, found->str, "cat truth.%u", p);
    }
}

static void test_traffic(gconstpointer mpi)
{
    if (!build(mpi, "traffic"))
        return;

    g_autofree char *command = g_strdup_printf("./traffic %d", g_test_rand_int_range(0, 1000000));
    g_autoptr(LcTrace) trace = record(mpi, 4, command);
    g_assert_cmpuint(trace->totals->n_messages, ==, (guint64)70 * 24);
    assert_all_matched(trace);
    lc_test_assert_warnings(trace, "");
    assert_truth(trace);
    lc_test_assert_converts(lc_test_path("run"));
}

static void check_case(const Library *mpi, const char *name, const char *messages, const char *warnings)
{
    g_autofree char *command = g_strconcat("./cases ", name, NULL);
    g_autoptr(LcTrace) trace = record(mpi, 2, command);

    assert_all_matched(trace);
    lc_test_assert_warnings(trace, warnings);
    if (messages != NULL)
        lc_test_assert_messages(trace, messages);
    lc_test_assert_converts(lc_test_path("run"));
}

static void test_requests(gconstpointer mpi)
{
    if (!build(mpi, "cases"))
        return;
    check_case(mpi, "nothing_active", "", "");
    expect_events("lamport>0", "", "");

    check_case(mpi, "one_handle", NULL, "");
    expect_events("call=MPI_Wait", "\\(.posted) \\(.tag)", "0:5 5; ");
    lc_test_expect(0, "40 40\n",
                   "lightcone events run --format json | jq -r '[.[].posted | values] | \"\\(length) "
                   "\\(unique | length)\"'");

    check_case(mpi, "no_process", "0:8>1:8 ", "");

    check_case(mpi, "cancel", "0:2>1:8 ", "");
    expect_events("state=cancelled", "\\(.call) \\(.posted)", "MPI_Wait 1:0; MPI_Request_free 1:1; ");

    check_case(mpi, "errors", "0:0>1:0 0:1>1:2 0:2>1:3 ", "failed-call ");
    expect_events("kind=recv", "\\(.mismatch) \\(.wanted_size)", "truncated 4; truncated 4; short 12; ");

    check_case(mpi, "probes", "0:1>1:4 0:0>1:5 ", "");
    lc_test_expect(0, "before\n", "lightcone order run 0:1 1:0");

    check_case(mpi, "polls", "0:2>1:4 ", "");
    expect_events(
        "process=1", "\\(.call) \\(.arguments)",
        "MPI_Irecv null; MPI_Test polls=100000; MPI_Barrier null; MPI_Barrier null; MPI_Waitany index=0; ");
    lc_test_expect(0, "before\n", "lightcone order run 1:0 0:3");
}

static void test_communicators(gconstpointer mpi)
{
    if (!build(mpi, "cases"))
        return;
    check_case(mpi, "ignored_types", "", "");
    expect_events("kind=leave process=1", "\\(.size)", "4; 4; 4; 4; ");

    check_case(mpi, "communicators", NULL, "");
    expect_events("kind=recv", "\\(.size)", "12; 8; 4; 12; 8; 4; 12; 8; 4; ");
    lc_test_expect(
        0, "9\n",
        "lightcone events run --format json --where kind=send | jq '[.[].communicator] | unique | length'");
}

static void test_collectives(gconstpointer mpi)
{
    static const char all[] = "123,023,013,012";
    static const char *const flows[] = {
        "1,,1,1", ",,013,",      ",0,01,012", all,
        all,      ",,,012",                                  /* on the world */
        all,      "1,02,13,2",                               /* along a line */
        all,      "123,23,3,",                               /* backwards */
        all,      "23,23,01,01", "3,3,,",     "23,23,01,01", /* between the halves */
        "1,0",    "1,0",         "",          "",
        "3,2",    "3,2",         "",          ""};

    if (!build(mpi, "cases"))
        return;

    g_autoptr(LcTrace) trace = record(mpi, 4, "./cases collectives");
    lc_test_assert_warnings(trace, "");
    g_assert_cmpuint(trace->totals->n_collectives, ==, G_N_ELEMENTS(flows));
    for (guint32 i = 0; i < G_N_ELEMENTS(flows); i++) {
        g_autofree char *flow = lc_test_describe_flow(trace, i);
        g_assert_cmpstr(flow, ==, flows[i]);
    }
    lc_test_expect(0, "22\n", "lightcone export run -o - | grep -c 'class=\"collective\"'");
    lc_test_assert_converts(lc_test_path("run"));
}

static void test_threads(gconstpointer mpi)
{
    if (!build(mpi, "cases"))
        return;

    g_autoptr(LcTrace) trace = record(mpi, 2, "./cases threads");
    g_assert_cmpuint(trace->totals->n_processes, ==, 8);
    g_assert_cmpuint(trace->totals->n_messages, ==, 128);
    assert_all_matched(trace);
    lc_test_assert_warnings(trace, "uncertain-pairing ");
    for (LcEventId id = 0; id < trace->totals->n_events; id++) {
        LcEvent receive;
        LcEvent send;

        if (kind_of(trace, id) != LC_KIND_RECV)
            continue;
        lc_trace_get_event(trace, id, &receive);
        lc_trace_get_event(trace, send_of(trace, id), &send);
        g_assert_cmpint(send.size, ==, receive.size);
        g_assert_cmpint(lc_trace_is_uncertain(trace, id), ==, receive.tag == 9);
    }
    expect_events("call=MPI_Wait", "\\(.posted)", "0:0; 1:0; ");
    lc_test_expect(0, "6\n", "lightcone export run -o - | grep -c 'class=\"message uncertain\"'");
    lc_test_assert_converts(lc_test_path("run"));
}

static void test_other_calls(gconstpointer data)
{
    const Library *mpi = data;

    if (!build(mpi, "cases"))
        return;
    check_case(mpi, "unmodelled", "", "unmodelled-call ");
    lc_test_expect(0, " 0 1\n", "od -An -td4 data | tr -s ' '");
    check_case(mpi, "one_sided", "", "unmodelled-call ");
    lc_test_expect(0, "10 MPI_Win_allocate is only counted, so the ordering that it causes is missing\n",
                   "lightcone info run --format json | jq -r '.warnings[] | \"\\(.count) \\(.message)\"'");
    if (strcmp(mpi->name, "mpich") == 0) {
        check_case(mpi, "mpi_4", "1:0>0:3 1:4>0:5 0:0>1:3 0:4>1:5 ", "");
        lc_test_expect(0, "4\n", "lightcone info run --format json | jq .collectives");
    }
}

static void test_fortran(gconstpointer data)
{
    const Library *mpi = data;

    if (!lc_test_has(mpi->is_built, mpi->programs) || !lc_test_has(TRUE, "gfortran"))
        return;
    for (int is_f08 = 0; is_f08 < 2; is_f08++) {
        lc_test_expect(0, NULL, "mpif90.%s -g %s -o split " PROGRAMS "split.F90", mpi->name,
                       is_f08 ? "-DF08" : "");

        g_autoptr(LcTrace) trace = record(mpi, 2, "./split");
        g_assert_cmpuint(trace->totals->n_messages, ==, 12);
        g_assert_cmpuint(trace->totals->n_collectives, ==, 2);
        assert_all_matched(trace);
        expect_events("process=0 kind=send split.F90", "\\(.line) \\(.partner)",
                      "20 1; 22 1; 20 1; 22 1; 20 1; 22 1; ");
        expect_events("process=1 kind=recv", "\\(.line)", "21; 23; 21; 23; 21; 23; ");
    }
}

/* Also with AddressSanitizer, and after the program is gone. */
static void test_cxx(gconstpointer data)
{
    const Library *mpi = data;

    if (!lc_test_has(mpi->is_built, mpi->programs) || !lc_test_has(TRUE, "g++"))
        return;
    lc_test_expect(0, NULL, "mpicxx.%s -g -fsanitize=address -o stencil -x c++ traces/mpi/stencil.c",
                   mpi->name);
    lc_test_expect(0, "",
                   SETTINGS "export ASAN_OPTIONS=detect_leaks=0; %s -n 2 ./stencil >plain && "
                            "lightcone record -o run -- %s -n 2 ./stencil | cmp - plain && rm stencil",
                   mpi->run, mpi->run);
    expect_events("process=1 call=MPI_Bcast", "\\(.file | sub(\".*/\"; \"\")):\\(.line)",
                  "stencil.c:45; stencil.c:45; ");
}

static void test_python(void)
{
    g_auto(LcOutcome) probe = lc_test_shell("/usr/bin/python3 -c 'import mpi4py'");

    if (!lc_test_has(HAVE_OPENMPI && probe.status == 0, libraries->programs))
        return;

    g_autoptr(LcTrace) trace = record(libraries, 2, "/usr/bin/python3 " PROGRAMS "objects.py");
    lc_test_assert_messages(trace, "0:0>1:1 ");
    expect_events("objects.py kind!=leave", "\\(.call) \\(.line)",
                  "MPI_Send 6; MPI_Barrier 9; MPI_Mprobe 8; MPI_Mrecv 8; MPI_Barrier 9; ");
}

static void assert_hung(void)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path("run"));

    g_assert_cmpuint(trace->totals->n_messages, ==, 5);
    g_assert_cmpuint(trace->totals->n_blocked, ==, 4);
    g_assert_cmpuint(trace->totals->n_unmatched_receives, ==, 2);
    lc_test_assert_warnings(trace, "unfinished-run ");
    expect_events("state=unfinished line>0", "\\(.event) \\(.call) \\(.wanted_tag // .tag)",
                  "0:3 MPI_Recv 7; 1:6 MPI_Waitall 5; 1:7 MPI_Waitall 6; 2:2 MPI_Barrier null; 3:2 "
                  "MPI_Finalize null; ");
    lc_test_expect(0, "4\n", "lightcone export run -o - | grep -c 'class=\"blocked\"'");
    lc_test_expect(1, "",
                   "for pid in $(cat pid.*); do grep -qs '^State:.[^Z]' /proc/$pid/status && exit 0; done; "
                   "rm pid.*; exit 1");
}

static void test_endings(gconstpointer data)
{
    const Library *mpi = data;

    if (!build(mpi, "cases"))
        return;
    lc_test_expect(124, NULL,
                   SETTINGS "lightcone record --timeout 4 -o run -- sh -c '%s -n 4 ./cases hang; true'",
                   mpi->run);
    assert_hung();
    lc_test_expect(0, "", "find run -size +8k");
    lc_test_assert_converts(lc_test_path("run"));

    /* A shell starts a background job with SIGINT ignored. */
    lc_test_expect(
        0, NULL,
        SETTINGS
        "env --default-signal=INT lightcone record --overwrite -o run -- %s -n 4 ./cases hang & " AWAIT_RANKS
        "kill -INT $!; wait $!; test -f run/sources.lcsrc",
        mpi->run);
    assert_hung();

    /* With nobody left to store them, the source lines come from the program itself. */
    lc_test_expect(0, NULL,
                   SETTINGS
                   "TMPDIR=$PWD lightcone record --overwrite -o run -- %s -n 4 ./cases hang & " AWAIT_RANKS
                   "lightcone info run && kill -KILL $! $(cat pid.*); sleep 1; test ! -f run/sources.lcsrc",
                   mpi->run);
    assert_hung();

    lc_test_expect(0, NULL, SETTINGS "! lightcone record --overwrite -o run -- %s -n 2 ./cases crash",
                   mpi->run);
    lc_test_expect(0, "20\n", "lightcone info run --format json | jq .messages");
}

static void test_full_disk(gconstpointer data)
{
    const Library *mpi = data;

    if (!build(mpi, "cases"))
        return;

    g_auto(LcOutcome) outcome =
        lc_test_shell(SETTINGS "lightcone record -o run -- %s -n 2 ./cases out_of_space", mpi->run);
    g_assert_cmpint(outcome.status, ==, 0);
    g_assert_cmpstr(outcome.out, ==, "done\n");
    lc_assert_contains(outcome.err, "the recording of rank 1 stops here, and the program goes on");
    lc_assert_contains(outcome.err, "is incomplete, because the disk was full");

    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path("run"));
    lc_test_assert_warnings(trace, "out-of-space ");
    g_assert_cmpuint(trace->totals->n_messages, >, 5000);
    g_assert_cmpuint(trace->totals->n_blocked, ==, 0);
    lc_test_expect(3, NULL, "lightcone info run");
}

static void test_launcher(gconstpointer data)
{
    const Library *mpi = data;

    if (!build(mpi, "cases"))
        return;
    lc_test_expect(0, NULL, SETTINGS "%s -n 2 lightcone record -o run -- ./cases cancel && cp -r run kept",
                   mpi->run);
    expect_events("kind=recv line>0", "\\(.partner_event)", "0:2; ");

    /* Neither a run of the same size nor a larger one touches it. */
    for (guint n_ranks = 2; n_ranks <= 4; n_ranks += 2)
        lc_test_expect(0, NULL,
                       SETTINGS
                       "! %s -n %u lightcone record -o run -- ./cases nothing_active && diff -r run kept",
                       mpi->run, n_ranks);
    lc_test_expect(0, NULL, SETTINGS "%s -n 4 lightcone record --overwrite -o run -- ./cases collectives",
                   mpi->run);
    lc_test_expect(0, "4 22\n",
                   "lightcone info run --format json | jq -r '\"\\(.processes) \\(.collectives)\"'");

    /* Of two runs in one command, the first is recorded. */
    lc_test_expect(
        0, NULL,
        SETTINGS
        "lightcone record -o two -- sh -c '%s -n 2 ./cases cancel && %s -n 3 ./cases nothing_active'",
        mpi->run, mpi->run);
    lc_test_expect(0, "2 1\n", "lightcone info two --format json | jq -r '\"\\(.processes) \\(.messages)\"'");
}

/* A script stands in for ssh: like a login on another host, it passes on no environment. */
static void test_other_host(void)
{
    static const char agent[] =
        "#!/bin/sh\nshift\nexec env -i PATH=\"$PATH\" HOME=\"$HOME\" OMPI_ALLOW_RUN_AS_ROOT=1 "
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 sh -c \"$*\"\n";

    if (!build(libraries, "cases"))
        return;
    lc_test_write(lc_test_path("agent"), agent, strlen(agent));
    lc_test_expect(0, NULL,
                   SETTINGS "chmod +x agent; OWN=kept lightcone record --timeout 60 -o run -- mpirun.openmpi "
                            "-x OWN --mca plm_rsh_agent "
                            "$PWD/agent --host 127.0.0.2:2 -n 2 sh -c 'test "
                            "\"$OWN$OMPI_MCA_orte_local_daemon_uri\" != \"kept$OMPI_MCA_orte_hnp_uri\" && "
                            "test $OWN = kept && exec ./cases cancel'");
    expect_events("kind=recv", "\\(.partner_event)", "0:2; ");
}

static void test_hpcc(void)
{
    static const char input[] = "HPL\n\nHPL.out\n8\n1\n300\n1\n50\n0\n1\n2\n2\n16."
                                "0\n1\n2\n1\n4\n1\n2\n1\n1\n1\n1\n1\n1\n2\n64\n0\n0\n1\n8\n"
                                "#\n0\n1200\n0\n40\n";

    if (!lc_test_has(HAVE_OPENMPI, "mpirun.openmpi hpcc"))
        return;
    lc_test_write(lc_test_path("hpccinf.txt"), input, strlen(input));

    g_autoptr(LcTrace) trace = record(libraries, 4, "hpcc");
    lc_test_expect(0, "Success=1\n", "grep ^Success= hpccoutf.txt");
    g_assert_cmpuint(trace->totals->n_messages, >, 10000);
    assert_all_matched(trace);
    lc_test_assert_warnings(trace, "");
    lc_test_assert_converts(lc_test_path("run"));
    lc_test_expect(0, NULL, "lightcone check run");
#ifdef HAVE_OTF2
    if (!lc_test_has(TRUE, "eztrace"))
        return;
    lc_test_expect(0, NULL, SETTINGS "mpirun.openmpi -n 4 eztrace -t openmpi hpcc");

    g_autoptr(LcTrace) repaired =
        lc_load(lc_test_path("hpcc_trace"), &(LcLoadOptions){.no_cache = TRUE, .repairs_time = TRUE}, NULL);
    for (LcEventId event = 0; event < repaired->totals->n_events; event++) {
        LcEventId send = lc_event_partner(repaired, event, LC_PAST);

        if (send != LC_NO_EVENT)
            g_assert_cmpint(lc_event_cell(repaired, send, LC_COLUMN_START), <=,
                            lc_event_end(repaired, event));
    }
    lc_test_expect(0, "[]\n",
                   "lightcone info hpcc_trace --format json | jq -c '[\"open-receive\", \"silent-call\", "
                   "\"uncertain-pairing\", "
                   "\"repeated-definition\", \"wrong-count\"] - [.warnings[].cause]'");
#endif
}

static void test_faults(gconstpointer data)
{
    static const char *const faults[][2] = {{"sloppy", "truncated,error,2:2\nunmatched-send,error,0:5\nopen-"
                                                       "request,warning,1:4\nbuffered-send,warning,1:2\n"},
                                            {"roots", "mismatched-collective,error,1:2\n"}};
    const Library *mpi = data;

    if (!build(mpi, "faults"))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++)
        lc_test_expect(0, faults[i][1],
                       SETTINGS "lightcone record --overwrite --timeout 1m -o run -- %s -n 3 ./faults %s "
                                ">log; lightcone check run" LC_COLUMNS("1-3"),
                       mpi->run, faults[i][0]);
    for (int i = 0; i < 3; i++)
        lc_test_expect(0, NULL, SETTINGS "lightcone record -o %d -- %s -n 3 ./faults race %d %d", i, mpi->run,
                       1 + i / 2, i % 2);
    lc_test_expect(0, "0:2,2:2,1:2\n", "lightcone races 0" LC_COLUMNS("1-3"));
    lc_test_expect(0, NULL,
                   "lightcone diff 0 1 && lightcone normalize 0 -o a && lightcone normalize 1 | cmp a");
    lc_test_expect(0, "0,0:2,0:2,race\n", "lightcone diff 0 2" LC_COLUMNS("1-4"));
}

/* Each run is ended once that many ranks are blocked past the barrier. */
static void test_hangs(void)
{
    static const char *const hangs[][3] = {{"anyone", "3", "deadlock,error,0:2\n"},
                                           {"all", "2", "deadlock,error,0:4\nstopped,warning,2:1\n"},
                                           {"any", "2", "stopped,warning,2:1\n"},
                                           {"wildcard", "2", "stopped,warning,2:1\n"}};

    if (!build(libraries, "faults"))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(hangs); i++)
        lc_test_expect(0, hangs[i][2],
                       SETTINGS
                       "rm -rf run; lightcone record --timeout 1m -o run -- %s -n 3 ./faults %s >log & "
                       "for i in $(seq 600); do [ $(lightcone events run --where 'state=unfinished "
                       "call!=MPI_Barrier' | cut -f 2 | sort -u | wc -l) -gt %s ] && break; sleep 0.1; done; "
                       "sleep 0.3; kill $!; wait; lightcone check run" LC_COLUMNS("1-3"),
                       libraries->run, hangs[i][0], hangs[i][1]);
}

static void test_command(void)
{
    if (!lc_test_has(HAVE_OPENMPI || HAVE_MPICH, "sh"))
        return;

    g_auto(LcOutcome) plain = lc_test_shell("echo in | lightcone record -o new sh -c 'cat; exit 7'");
    g_assert_cmpint(plain.status, ==, 7);
    g_assert_cmpstr(plain.out, ==, "in\n");
    lc_assert_contains(plain.err, "nothing was recorded");
    lc_test_expect(137, "", "lightcone record -o new -- sh -c 'kill -KILL $$'");
    lc_test_expect(124, "", "lightcone record -o new --timeout 0.1s -- sleep 60");
    lc_test_expect(125, "", "lightcone record -o new -- ./absent");
    lc_test_expect(125, "", "lightcone record -o new");
    lc_test_expect(125, "", "lightcone record -o new --timeout soon -- true");
    lc_test_expect(125, "", "lightcone record -- true");
    lc_test_expect(1, "", "test -e new");
    lc_test_expect(125, "", "lightcone record -o traces/mpi/farm -- echo ran");
    lc_test_expect(125, "", "lightcone record --overwrite -o traces/nope/ring -- echo ran");
    lc_test_expect(0, "", "diff -r traces/mpi " SOURCE_FOLDER "/traces/mpi");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {
        {"traffic", test_traffic},         {"requests", test_requests}, {"communicators", test_communicators},
        {"collectives", test_collectives}, {"threads", test_threads},   {"other-calls", test_other_calls},
        {"fortran", test_fortran},         {"cxx", test_cxx},           {"endings", test_endings},
        {"full-disk", test_full_disk},     {"launcher", test_launcher}, {"faults", test_faults}};

    lc_test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(libraries); i++) {
        for (gsize k = 0; k < G_N_ELEMENTS(tests); k++) {
            g_autofree char *name = g_strdup_printf("/record/%s/%s", libraries[i].name, tests[k].name);
            lc_test_add_with(name, &libraries[i], tests[k].run);
        }
    }
    lc_test_add("/record/python", test_python);
    lc_test_add("/record/other-host", test_other_host);
    lc_test_add("/record/hangs", test_hangs);
    lc_test_add("/record/hpcc", test_hpcc);
    lc_test_add("/record/command", test_command);
    return g_test_run();
}
