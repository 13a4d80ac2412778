/* Archives that the test writes as other producers would. */
#include "support/lc-mpi-testing.h"

#include <otf2/otf2.h>

#define N_RANKS 3
#define PROC_NULL 4294967294U

enum { WORLD, BACKWARDS, BETWEEN };
enum { MAIN, WORK, SEND, RECV, IRECV, WAIT, SENDRECV, BCAST, N_REGIONS };

/* Sparse, and not in the order of the ranks. */
static const uint64_t locations[N_RANKS] = {UINT64_C(1) << 40, 7, 3};

typedef struct {
    OTF2_Archive *archive;
    OTF2_EvtWriter *ranks[N_RANKS];
    OTF2_TimeStamp now;
} Writer;

static OTF2_FlushType flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                            OTF2_LocationRef location G_GNUC_UNUSED, void *caller G_GNUC_UNUSED,
                            bool last G_GNUC_UNUSED)
{
    return OTF2_FLUSH;
}

static Writer begin(const char *name)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = flush};
    Writer writer = {.archive = OTF2_Archive_Open(lc_test_path("run"), name, OTF2_FILEMODE_WRITE,
                                                  OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MIN,
                                                  OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE),
                     .now = 1000};

    OTF2_Archive_SetFlushCallbacks(writer.archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(writer.archive);
    OTF2_Archive_OpenEvtFiles(writer.archive);
    for (int rank = 0; rank < N_RANKS; rank++)
        writer.ranks[rank] = OTF2_Archive_GetEvtWriter(writer.archive, locations[rank]);
    return writer;
}

static void define_communicators(OTF2_GlobalDefWriter *out)
{
    static const uint64_t members[] = {0, 1, 2, 1, 0};
    const uint32_t starts[] = {0, 2, 0, 1};
    const uint32_t sizes[] = {3, 3, 1, 2};

    OTF2_GlobalDefWriter_WriteGroup(out, 9, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, N_RANKS,
                                    locations);
    for (uint32_t i = 0; i < G_N_ELEMENTS(starts); i++)
        OTF2_GlobalDefWriter_WriteGroup(out, i, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, sizes[i],
                                        members + starts[i]);

    /* All have the same name. */
    OTF2_GlobalDefWriter_WriteComm(out, WORLD, 0, 0, OTF2_UNDEFINED_COMM, 0);
    OTF2_GlobalDefWriter_WriteComm(out, BACKWARDS, 0, 1, WORLD, 0);
    OTF2_GlobalDefWriter_WriteInterComm(out, BETWEEN, 0, 2, 3, WORLD, 0);
}

static void end(const Writer *writer)
{
    static const char *const names[N_REGIONS] = {"main",      "work",     "MPI_Send",     "MPI_Recv",
                                                 "MPI_Irecv", "MPI_Wait", "MPI_Sendrecv", "MPI_Bcast"};
    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(writer->archive);

    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000, 1000, writer->now, OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i < N_REGIONS; i++) {
        OTF2_GlobalDefWriter_WriteString(out, i, names[i]);
        OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, 0, 0, 0, 0, 0, 0, 0);
    }
    for (uint32_t rank = N_RANKS; rank-- > 0;) {
        uint64_t count;

        OTF2_EvtWriter_GetNumberOfEvents(writer->ranks[rank], &count);
        OTF2_GlobalDefWriter_WriteLocation(out, locations[rank], OTF2_UNDEFINED_STRING,
                                           OTF2_LOCATION_TYPE_CPU_THREAD, count, rank);
        OTF2_Archive_CloseEvtWriter(writer->archive, writer->ranks[rank]);
    }
    define_communicators(out);
    OTF2_Archive_CloseEvtFiles(writer->archive);
    OTF2_Archive_Close(writer->archive);
}

#define PUT(rank, Record, ...) OTF2_EvtWriter_##Record(writer.ranks[rank], NULL, writer.now++, ##__VA_ARGS__)
#define CALL(rank, region, Record, ...) \
    (PUT(rank, Enter, region), PUT(rank, Record, ##__VA_ARGS__), PUT(rank, Leave, region))

static void check(const Writer *writer, const char *messages, const char *warnings)
{
    end(writer);

    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path("run"));
    lc_test_assert_messages(trace, messages);
    lc_test_assert_warnings(trace, warnings);
    lc_test_assert_converts(lc_test_path("run"));
}

static void test_posting_order(void)
{
    Writer writer = begin("any name");

    CALL(1, IRECV, MpiIrecvRequest, 10);
    CALL(1, IRECV, MpiIrecvRequest, 11);
    CALL(1, IRECV, MpiIrecvRequest, 12);
    CALL(1, WAIT, MpiRequestCancelled, 10);
    PUT(0, MpiIsend, 1, WORLD, 0, 1, 5);
    PUT(0, MpiRequestCancelled, 5);
    for (int i = 0; i < 3; i++)
        CALL(0, SEND, MpiSend, 1, WORLD, 0, 8);
    CALL(1, RECV, MpiRecv, 0, WORLD, 0, 8);
    CALL(1, WAIT, MpiIrecv, 0, WORLD, 0, 8, 12);
    CALL(1, WAIT, MpiIrecv, 0, WORLD, 0, 8, 11);
    CALL(2, SEND, MpiSend, PROC_NULL, WORLD, 0, 8);
    check(&writer, "0:4>1:4 0:3>1:5 0:2>1:6 ", "");
    lc_test_expect(
        0, "0 0\n",
        "lightcone info run --format json | jq -r '\"\\(.unmatched_sends) \\(.unmatched_receives)\"'");
    lc_test_expect(
        0, "MPI_Irecv 0 2000\n",
        "lightcone events run -p 1 --format json | jq -r '.[0] | \"\\(.call) \\(.start) \\(.end)\"'");
}

static void test_communicators(void)
{
    Writer writer = begin("traces");

    PUT(0, MpiSend, 0, BACKWARDS, 0, 1);
    PUT(0, MpiSend, 2, WORLD, 0, 2);
    PUT(0, MpiSend, 1, BETWEEN, 0, 3);
    PUT(2, MpiRecv, 0, BETWEEN, 0, 3);
    PUT(2, MpiRecv, 0, WORLD, 0, 2);
    PUT(2, MpiRecv, 2, BACKWARDS, 0, 1);
    for (int rank = 0; rank < N_RANKS; rank++) {
        const uint32_t roots[] = {1, OTF2_COLLECTIVE_ROOT_THIS_GROUP, OTF2_COLLECTIVE_ROOT_SELF};

        PUT(rank, MpiCollectiveBegin);
        PUT(rank, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BCAST, BETWEEN, roots[rank], 0, 0);
        CALL(rank, BCAST, NonBlockingCollectiveRequest, 1);
        CALL(rank, WAIT, NonBlockingCollectiveComplete, OTF2_COLLECTIVE_OP_BCAST, BACKWARDS, 2, 0, 0, 1);
    }
    check(&writer, "0:2>2:0 0:1>2:1 0:0>2:2 ", "");

    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path("run"));
    g_autofree char *between = lc_test_describe_flow(trace, 0);
    g_autofree char *backwards = lc_test_describe_flow(trace, 1);
    g_assert_cmpstr(between, ==, "2,,");
    g_assert_cmpstr(backwards, ==, ",0,0");
}

static void test_early_receive(void)
{
    Writer writer = begin("traces");

    CALL(1, RECV, MpiRecv, 0, WORLD, 0, 8);
    CALL(0, SEND, MpiSend, 1, WORLD, 0, 8);
    check(&writer, "0:0>1:0 ", "early-receive ");
}

/* Rank 1's open receive took one of rank 0's messages with tag 0, and nobody knows which. */
static void test_open_receive(void)
{
    Writer writer = begin("traces");

    for (uint32_t i = 0; i < 4; i++)
        PUT(0, MpiSend, 1, WORLD, i / 3, 8);
    PUT(1, MpiRecv, 0, WORLD, 0, 8);
    CALL(1, IRECV, MpiIrecvRequest, 1);
    PUT(1, MpiRecv, 0, WORLD, 0, 8);
    PUT(1, MpiRecv, 0, WORLD, 1, 8);
    check(&writer, "0:0>1:0 0:3>1:3 ", "open-receive unknown-pairing ");
}

static void test_silent_exchange(void)
{
    Writer writer = begin("traces");

    for (int round = 0; round < 2; round++) {
        PUT(0, MpiSend, 1, WORLD, 0, 8);
        PUT(1, MpiRecv, 0, WORLD, 0, 8);
        for (int rank = 0; rank < 2; rank++) {
            PUT(rank, Enter, SENDRECV);
            PUT(rank, Leave, SENDRECV);
        }
    }
    check(&writer, "0:0>1:0 0:1>1:1? ", "silent-call uncertain-pairing ");
}

static void test_unbalanced(void)
{
    Writer writer = begin("traces");

    PUT(0, Enter, MAIN);
    PUT(0, Enter, WORK);
    PUT(0, MeasurementOnOff, OTF2_MEASUREMENT_OFF);
    PUT(0, MeasurementOnOff, OTF2_MEASUREMENT_ON);
    PUT(0, Leave, SEND);
    PUT(0, Leave, MAIN);
    PUT(1, Enter, MAIN);
    PUT(1, Enter, RECV);
    check(&writer, "", "measurement-off unbalanced-slice ");
    lc_test_expect(0, "4 1\n", "lightcone info run --format json | jq -r '\"\\(.slices) \\(.blocked)\"'");
}

static void write_long_run(const char *name)
{
    Writer writer = begin(name);

    for (int i = 0; i < 20000; i++) {
        CALL(0, SEND, MpiSend, 1, WORLD, 0, 8);
        CALL(1, RECV, MpiRecv, 0, WORLD, 0, 8);
    }
    end(&writer);
}

static void test_ways_to_name_it(void)
{
    write_long_run("one");
    lc_test_expect(0, "20000\n",
                   "zip -qr run.zip run; tar czf run.tgz run; for name in run run/one.otf2 run/one.def "
                   "run/one run/one/7.evt run.zip run.tgz; do "
                   "lightcone info $name --format json | jq .messages; done | uniq");
    lc_test_expect(0, "",
                   "cd run; cp one.otf2 two.otf2; cp one.def two.def; cp -r one two; lightcone info "
                   "two/3.evt >/dev/null");

    g_auto(LcOutcome) both = lc_test_shell("lightcone info run");
    g_assert_cmpint(both.status, ==, 2);
    lc_assert_contains(both.err, "several traces");
}

static void test_damage(void)
{
    static const struct {
        int status;
        const char *message;
        const char *damage;
    } cases[] = {
        {3, "traces/7.evt: the file cannot be read", "rm traces/7.evt"},
        {3, "traces/7.evt: ", "truncate -s 0 traces/7.evt"},
        {3, "traces/7.evt: ", "truncate -s 1000 traces/7.evt"},
        {3, "traces/7.evt: ", "truncate -s 262144 traces/7.evt"},
        {3, "traces/7.evt: ", "truncate -s 600000 traces/7.evt"},
        {3, "traces/7.evt: ", "truncate -s -20 traces/7.evt"},
        {2, "traces.def cannot be read", "rm traces.def"},
        {2, "traces.def cannot be read", "truncate -s 100 traces.def"},
        {2, "traces.otf2 cannot be read", "echo text >traces.otf2"},
    };

    write_long_run("traces");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(LcOutcome) outcome = lc_test_shell(
            "rm -rf bad; cp -r run bad; (cd bad; %s); lightcone info bad --format json >info; status=$?; "
            "jq -e '.events <= 40000' info >/dev/null || [ $status = 2 ] && exit $status",
            cases[i].damage);

        g_test_message("%s: %s", cases[i].damage, outcome.err);
        g_assert_cmpint(outcome.status, ==, cases[i].status);
        lc_assert_contains(outcome.err, cases[i].message);
        g_assert_null(strstr(outcome.err, "[OTF2]"));
    }
}

/* NOPE's messages may overtake, and one send may have several receives. */
static void test_from_nope(void)
{
    g_auto(LcOutcome) samples = lc_test_shell("ls traces/nope");
    g_auto(GStrv) names = g_strsplit(g_strchomp(samples.out), "\n", -1);

    for (GStrv name = names; *name != NULL; name++) {
        if (!g_str_has_suffix(*name, ".c"))
            lc_test_assert_converts(lc_test_sample(*name));
    }
    lc_test_assert_converts(lc_test_simulate("random", 9, 30000));
    lc_test_expect(2, "", "lightcone convert traces/nope/ring --to otf2 -o as-otf2");
    lc_test_expect(
        0, "",
        "(ulimit -f 8; lightcone convert as-nope --to otf2 -o cut; test $? = 2) && ! ls -d cut* 2>/dev/null");
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/otf2/posting-order", test_posting_order);
    lc_test_add("/otf2/communicators", test_communicators);
    lc_test_add("/otf2/early-receive", test_early_receive);
    lc_test_add("/otf2/open-receive", test_open_receive);
    lc_test_add("/otf2/silent-exchange", test_silent_exchange);
    lc_test_add("/otf2/unbalanced", test_unbalanced);
    lc_test_add("/otf2/ways-to-name-it", test_ways_to_name_it);
    lc_test_add("/otf2/damage", test_damage);
    lc_test_add("/otf2/from-nope", test_from_nope);
    return g_test_run();
}
