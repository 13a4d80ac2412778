/* Writes an OTF2 archive as a tracer would, with every MPI record inside its call's region.
 *
 *   generate-otf2 ring|halo|tags|collectives|calls RANKS RECORDS FOLDER
 *
 * ring: blocking calls. halo: non-blocking calls, and an allreduce now and then. tags: every round
 * has other partners and another tag. calls: nested functions and a counter, with few messages. */
#include "base/lc-base.h"

#include <otf2/otf2.h>

enum {
    MAIN,
    SEND,
    RECV,
    ISEND,
    IRECV,
    WAITALL,
    ALLREDUCE,
    BCAST,
    FIRST_FUNCTION,
    N_REGIONS = FIRST_FUNCTION + 40
};

#define ROUND_NS 20000

typedef struct {
    OTF2_EvtWriter *out;
    guint32 rank;
    guint32 n_ranks;
    guint64 now;
    guint64 noise;
} Rank;

static guint32 draw(Rank *rank, guint32 count)
{
    rank->noise = rank->noise * 6364136223846793005ULL + 1442695040888963407ULL;
    return (guint32)(rank->noise >> 33) % count;
}

#define PUT(Record, ...) \
    OTF2_EvtWriter_##Record(rank->out, NULL, rank->now += 50 + draw(rank, 400), ##__VA_ARGS__)
#define CALL(region, Record, ...) (PUT(Enter, region), PUT(Record, ##__VA_ARGS__), PUT(Leave, region))

static guint32 peer(const Rank *rank, guint32 distance, gboolean is_ahead)
{
    return (rank->rank + (is_ahead ? distance : rank->n_ranks - distance % rank->n_ranks)) % rank->n_ranks;
}

static void exchange(Rank *rank, guint32 round, guint32 distance, guint32 tag)
{
    CALL(SEND, MpiSend, peer(rank, distance, TRUE), 0, tag, 8 + round % 1000);
    rank->now += ROUND_NS / 2;
    CALL(RECV, MpiRecv, peer(rank, distance, FALSE), 0, tag, 8 + round % 1000);
}

static void collective(Rank *rank, gboolean is_rooted, guint32 round)
{
    PUT(Enter, is_rooted ? BCAST : ALLREDUCE);
    PUT(MpiCollectiveBegin);
    PUT(MpiCollectiveEnd, is_rooted ? OTF2_COLLECTIVE_OP_BCAST : OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
        is_rooted ? round % rank->n_ranks : OTF2_COLLECTIVE_ROOT_NONE, 8, 8);
    PUT(Leave, is_rooted ? BCAST : ALLREDUCE);
}

static void halo(Rank *rank, guint32 round)
{
    guint64 first = (guint64)round * 4;

    for (guint32 side = 0; side < 2; side++) {
        CALL(IRECV, MpiIrecvRequest, first + side);
        CALL(ISEND, MpiIsend, peer(rank, 1, side == 0), 0, side, 4096, first + 2 + side);
    }
    PUT(Enter, WAITALL);
    rank->now += ROUND_NS / 3;
    for (guint32 side = 0; side < 2; side++) {
        PUT(MpiIrecv, peer(rank, 1, side == 1), 0, side, 4096, first + side);
        PUT(MpiIsendComplete, first + 2 + side);
    }
    PUT(Leave, WAITALL);
    if (round % 10 == 9)
        collective(rank, FALSE, round);
}

static void calls(Rank *rank, guint32 round)
{
    guint32 stack[8];

    for (guint32 depth = 0; depth < G_N_ELEMENTS(stack); depth++)
        PUT(Enter, stack[depth] = FIRST_FUNCTION + depth * 5 + draw(rank, 5));
    PUT(Metric, 0, 1, &(OTF2_Type){OTF2_TYPE_UINT64},
        &(OTF2_MetricValue){.unsigned_int = round % 5000 + draw(rank, 999)});
    for (guint32 depth = G_N_ELEMENTS(stack); depth-- > 0;)
        PUT(Leave, stack[depth]);
    if (round % 20 == 0)
        exchange(rank, round, 1, 0);
}

static guint64 write_rank(Rank *rank, const char *pattern, guint64 n_records)
{
    guint64 count = 0;

    PUT(Enter, MAIN);
    for (guint32 round = 0; count < n_records; round++) {
        rank->now = MAX(rank->now, (guint64)round * ROUND_NS);
        if (strcmp(pattern, "halo") == 0)
            halo(rank, round);
        else if (strcmp(pattern, "calls") == 0)
            calls(rank, round);
        else if (strcmp(pattern, "collectives") == 0)
            collective(rank, round % 2 == 1, round);
        else if (strcmp(pattern, "tags") == 0)
            exchange(rank, round, round * 7919 % rank->n_ranks, round);
        else
            exchange(rank, round, 1, round % 4);
        OTF2_EvtWriter_GetNumberOfEvents(rank->out, &count);
    }
    PUT(Leave, MAIN);
    return count + 1;
}

static void define(OTF2_GlobalDefWriter *out, guint32 n_ranks, const guint64 *counts, guint64 length)
{
    static const char *const names[FIRST_FUNCTION] = {"main",          "MPI_Send",  "MPI_Recv",
                                                      "MPI_Isend",     "MPI_Irecv", "MPI_Waitall",
                                                      "MPI_Allreduce", "MPI_Bcast"};
    g_autofree guint64 *members = g_new(guint64, n_ranks);

    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, length, OTF2_UNDEFINED_TIMESTAMP);
    for (guint32 i = 0; i < N_REGIONS + n_ranks; i++) {
        g_autofree char *name =
            i < N_REGIONS ? g_strdup_printf("function_%u", i) : g_strdup_printf("%u", i - N_REGIONS);

        OTF2_GlobalDefWriter_WriteString(out, i, i < FIRST_FUNCTION ? names[i] : name);
        if (i < N_REGIONS)
            OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, 0, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER,
                                             0, 0, 0, 0);
    }
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (guint32 r = 0; r < n_ranks; r++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(out, r, N_REGIONS + r, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(out, members[r] = r, 0, OTF2_LOCATION_TYPE_CPU_THREAD, counts[r],
                                           r);
    }
    OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, n_ranks,
                                    members);
    OTF2_GlobalDefWriter_WriteGroup(out, 1, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, n_ranks,
                                    members);
    OTF2_GlobalDefWriter_WriteComm(out, 0, 0, 1, OTF2_UNDEFINED_COMM, 0);
    OTF2_GlobalDefWriter_WriteMetricMember(out, 0, 0, 0, OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_POINT,
                                           OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, 0);
    OTF2_GlobalDefWriter_WriteMetricClass(out, 0, 1, &(OTF2_MetricMemberRef){0}, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
}

static OTF2_FlushType flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                            OTF2_LocationRef location G_GNUC_UNUSED, void *caller G_GNUC_UNUSED,
                            bool last G_GNUC_UNUSED)
{
    return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = flush};

    if (argc != 5)
        g_error("usage: generate-otf2 PATTERN RANKS RECORDS FOLDER");

    guint32 n_ranks = (guint32)g_ascii_strtoull(argv[2], NULL, 10);
    g_autofree guint64 *counts = g_new(guint64, n_ranks);
    guint64 length = 0;
    OTF2_Archive *archive =
        OTF2_Archive_Open(argv[4], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                          OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);

    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (guint32 r = 0; r < n_ranks; r++) {
        Rank rank = {OTF2_Archive_GetEvtWriter(archive, r), r, n_ranks, 0, r};

        counts[r] = write_rank(&rank, argv[1], g_ascii_strtoull(argv[3], NULL, 10) / n_ranks);
        length = MAX(length, rank.now);
        OTF2_Archive_CloseEvtWriter(archive, rank.out);
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, r));
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    define(OTF2_Archive_GetGlobalDefWriter(archive), n_ranks, counts, length);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
