/* Writes an archive's definitions. Its records come from lc-otf2-write-events.c. */
#include "formats/lc-otf2-writer.h"

#include "base/lc-folder.h"
#include "base/lc-parallel.h"
#include "trace/lc-pairs.h"

#include <otf2/OTF2_Pthread_Locks.h>

#define UNUSED G_GNUC_UNUSED
#define NS_PER_SECOND 1000000000

guint32 lc_otf2_number(LcOtf2Writer *writer, LcOtf2Table table, LcMap *cache, guint64 key)
{
    guint64 number = lc_map_get(&cache[table], key);

    if (G_LIKELY(number != 0))
        return (guint32)number - 1;
    pthread_mutex_lock(&writer->lock);
    number = lc_map_get(&writer->numbers[table], key);
    if (number == 0) {
        number = g_array_append_val(writer->keys[table], key)->len;
        lc_map_set(&writer->numbers[table], key, number);
    }
    pthread_mutex_unlock(&writer->lock);
    lc_map_set(&cache[table], key, number);
    return (guint32)number - 1;
}

void lc_otf2_writer_fail(LcOtf2Writer *writer, GError *error)
{
    error = atomic_exchange(&writer->error, error);
    g_clear_error(&error);
}

typedef struct {
    const LcOtf2Writer *writer;
    const LcTrace *trace;
    OTF2_GlobalDefWriter *out;
    OTF2_StringRef n_strings; /* the trace's own keep their numbers */
    OTF2_GroupRef n_groups;
} Definer;

static OTF2_StringRef add_string(Definer *definer, const char *text)
{
    OTF2_GlobalDefWriter_WriteString(definer->out, definer->n_strings, text);
    return definer->n_strings++;
}

/* Each rank is a location group, and each process a location with its own number. */
static void define_locations(Definer *definer)
{
    const LcTrace *trace = definer->trace;
    OTF2_StringRef node_class = add_string(definer, "node");
    LcMap nodes = {0};

    OTF2_GlobalDefWriter_WriteSystemTreeNode(definer->out, 0, 0, add_string(definer, "machine"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (guint32 p = 0; p < definer->writer->n_ranks; p++) {
        LcStringId host = trace->processes[p].group;

        if (host != 0 && lc_map_get(&nodes, host) == 0) {
            lc_map_set(&nodes, host, nodes.count + 1);
            OTF2_GlobalDefWriter_WriteSystemTreeNode(definer->out, (guint32)nodes.count, host, node_class, 0);
        }
        OTF2_GlobalDefWriter_WriteLocationGroup(
            definer->out, p, trace->processes[p].name, OTF2_LOCATION_GROUP_TYPE_PROCESS,
            (guint32)lc_map_get(&nodes, host), OTF2_UNDEFINED_LOCATION_GROUP);
    }
    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        OTF2_GlobalDefWriter_WriteLocation(definer->out, p, trace->processes[p].name,
                                           OTF2_LOCATION_TYPE_CPU_THREAD, definer->writer->n_records[p],
                                           lc_otf2_rank_of(definer->writer, p));
    lc_map_clear(&nodes, NULL);
}

/* NULL for `ranks` is all of them. One that is not in the trace cannot be named, and is left out. */
static OTF2_GroupRef define_group(Definer *definer, OTF2_GroupType type, const guint32 *ranks, guint32 count)
{
    g_autofree guint64 *members = g_new(guint64, count + 1);
    guint32 n_members = 0;

    for (guint32 i = 0; i < count; i++) {
        members[n_members] = ranks ? ranks[i] : i;
        n_members += members[n_members] < definer->writer->n_ranks;
    }
    OTF2_GlobalDefWriter_WriteGroup(definer->out, definer->n_groups, 0, type, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, n_members, members);
    return definer->n_groups++;
}

static void define_communicators(Definer *definer)
{
    const GArray *names = definer->writer->keys[LC_OTF2_COMMUNICATORS];
    guint32 n_ranks = definer->writer->n_ranks;

    define_group(definer, OTF2_GROUP_TYPE_COMM_LOCATIONS, NULL, n_ranks);

    OTF2_GroupRef world = define_group(definer, OTF2_GROUP_TYPE_COMM_GROUP, NULL, n_ranks);
    for (guint32 i = 0; i < names->len; i++) {
        LcStringId name = (LcStringId)g_array_index(names, guint64, i);
        const LcCommunicator *known = lc_map_get_pointer(&definer->writer->communicators, name);
        const guint32 *ranks = known ? lc_communicator_ranks(definer->trace, known) : NULL;
        OTF2_GroupRef local =
            known ? define_group(definer, OTF2_GROUP_TYPE_COMM_GROUP, ranks, known->n_local) : world;

        name = name ? name : add_string(definer, "MPI_COMM_WORLD");
        if (known != NULL && known->n_remote > 0)
            OTF2_GlobalDefWriter_WriteInterComm(
                definer->out, i, name, local,
                define_group(definer, OTF2_GROUP_TYPE_COMM_GROUP, ranks + known->n_local, known->n_remote),
                OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
        else
            OTF2_GlobalDefWriter_WriteComm(definer->out, i, name, local, OTF2_UNDEFINED_COMM,
                                           OTF2_COMM_FLAG_NONE);
    }
}

static void define_attribute(Definer *definer, guint32 id, LcOtf2Attribute attribute)
{
    static const OTF2_Type types[LC_OTF2_N_ATTRIBUTES] = {
        OTF2_TYPE_UINT64, OTF2_TYPE_UINT64, OTF2_TYPE_UINT64,
        OTF2_TYPE_UINT64, OTF2_TYPE_UINT8,  OTF2_TYPE_COMM,
        OTF2_TYPE_INT32,  OTF2_TYPE_UINT8,  OTF2_TYPE_SOURCE_CODE_LOCATION};

    OTF2_GlobalDefWriter_WriteAttribute(
        definer->out, id, add_string(definer, lc_otf2_attribute_names[attribute]), 0, types[attribute]);
}

static void define_entry(Definer *definer, LcOtf2Table table, guint32 id, guint64 key)
{
    guint32 high = (guint32)(key >> 32);
    guint32 low = (guint32)key;

    if (table == LC_OTF2_REGIONS) {
        gboolean is_mpi = g_str_has_prefix(lc_trace_string(definer->trace, low), "MPI_");

        OTF2_GlobalDefWriter_WriteRegion(definer->out, id, low, low, 0, OTF2_REGION_ROLE_FUNCTION,
                                         is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
                                         OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
    } else if (table == LC_OTF2_SOURCES) {
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(definer->out, id, high, low);
    } else if (table == LC_OTF2_COUNTERS) {
        OTF2_GlobalDefWriter_WriteMetricMember(definer->out, id, high, 0, OTF2_METRIC_TYPE_OTHER,
                                               low & 1 ? OTF2_METRIC_ACCUMULATED_START
                                                       : OTF2_METRIC_ABSOLUTE_POINT,
                                               OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, low >> 1);
        OTF2_GlobalDefWriter_WriteMetricClass(definer->out, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                              OTF2_RECORDER_KIND_CPU);
    } else if (table == LC_OTF2_ATTRIBUTES) {
        define_attribute(definer, id, (LcOtf2Attribute)low);
    }
}

static void write_definitions(const LcOtf2Writer *writer)
{
    Definer definer = {writer, writer->trace, OTF2_Archive_GetGlobalDefWriter(writer->archive), 0, 0};

    if (definer.out == NULL)
        return;
    OTF2_GlobalDefWriter_WriteClockProperties(definer.out, NS_PER_SECOND, 0, writer->last_time + 1,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (LcStringId id = 0; id < lc_trace_n_strings(writer->trace); id++)
        add_string(&definer, lc_trace_string(writer->trace, id));
    add_string(&definer, lc_pairs_get(lc_trace_process_properties(writer->trace, 0), "program", ""));
    define_locations(&definer);
    define_communicators(&definer);
    OTF2_GlobalDefWriter_WriteParameter(definer.out, 0, add_string(&definer, LC_OTF2_EVENT_PARAMETER),
                                        OTF2_PARAMETER_TYPE_INT64);
    for (LcOtf2Table table = 0; table < LC_OTF2_N_TABLES; table++) {
        for (guint32 id = 0; id < writer->keys[table]->len; id++)
            define_entry(&definer, table, id, g_array_index(writer->keys[table], guint64, id));
    }
}

static OTF2_FlushType always_flush(void *data UNUSED, OTF2_FileType type UNUSED,
                                   OTF2_LocationRef location UNUSED, void *caller UNUSED,
                                   bool is_final UNUSED)
{
    return OTF2_FLUSH;
}

static void check_complaint(LcOtf2Writer *writer)
{
    if (*lc_otf2_complaint() != '\0')
        lc_otf2_writer_fail(writer, g_error_new(LC_ERROR, LC_ERROR_OUTPUT, "%s: %s", writer->conversion->path,
                                                lc_otf2_complaint()));
    lc_otf2_catch_errors();
}

static void write_location(gsize process, guint worker UNUSED, gpointer data)
{
    LcOtf2Writer *writer = data;

    if (writer->error != NULL)
        return;
    lc_otf2_catch_errors();
    lc_otf2_write_events(writer, (guint32)process);

    /* Readers expect the file, though it has nothing to say. */
    OTF2_Archive_CloseDefWriter(writer->archive, OTF2_Archive_GetDefWriter(writer->archive, process));
    check_complaint(writer);
}

static void write_archive(LcOtf2Writer *writer, const char *folder)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    guint32 n_processes = writer->trace->totals->n_processes;

    /* A chunk must hold the longest record, which lists all locations. */
    guint64 definition_chunk = CLAMP((guint64)n_processes * 16, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);

    lc_otf2_catch_errors();
    writer->archive = OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                        definition_chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(writer->archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(writer->archive);
    OTF2_Pthread_Archive_SetLockingCallbacks(writer->archive, NULL);
    OTF2_Archive_SetCreator(writer->archive, LC_OTF2_CREATOR " " PACKAGE_VERSION);
    OTF2_Archive_OpenEvtFiles(writer->archive);
    OTF2_Archive_OpenDefFiles(writer->archive);
    check_complaint(writer);
    lc_parallel_for(n_processes, write_location, writer);
    OTF2_Archive_CloseEvtFiles(writer->archive);
    OTF2_Archive_CloseDefFiles(writer->archive);
    if (writer->error == NULL)
        write_definitions(writer);
    OTF2_Archive_Close(writer->archive);
    check_complaint(writer);
}

static void list_losses(const LcOtf2Writer *writer)
{
    const LcTotals *totals = writer->trace->totals;

    lc_conversion_lose(writer->conversion, writer->has_wanted, _("what receives asked for"));
    lc_conversion_lose(writer->conversion, writer->has_arguments, _("the events' arguments"));
    lc_conversion_lose(writer->conversion, writer->has_overlap, _("slices that overlap without nesting"));
    lc_conversion_lose_other_marks(writer->conversion, writer->trace);
    lc_conversion_lose(writer->conversion, totals->has_time && writer->trace->tick_ns == 0,
                       _("a time without a unit (ticks are written as nanoseconds)"));
    lc_conversion_lose(writer->conversion, !totals->has_time,
                       _("events without a time (Lamport clocks are written as microseconds)"));
}

static gboolean has_requests(const LcTrace *trace)
{
    for (LcEventId event = 0; event < trace->totals->n_events && trace->totals->n_of_kind[LC_KIND_OTHER] > 0;
         event++) {
        if (lc_trace_cell(trace, lc_trace_process_of(trace, event), event, LC_COLUMN_FLAGS) & LC_ENDS_SEND)
            return TRUE;
    }
    return FALSE;
}

gboolean lc_otf2_write(const LcTrace *trace, LcConversion *conversion, GError **error)
{
    g_autoptr(LcDraftFolder) draft = lc_draft_folder_new(conversion->path, error);
    g_autofree guint64 *n_records = g_new0(guint64, trace->totals->n_processes);
    LcOtf2Writer writer = {.trace = trace, .conversion = conversion, .n_records = n_records};
    guint32 n_communicators;
    const LcCommunicator *communicators = lc_trace_communicators(trace, &n_communicators);

    if (draft == NULL)
        return FALSE;
    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        writer.n_ranks = trace->processes[p].leader == p ? p + 1 : writer.n_ranks;
    writer.has_requests = has_requests(trace);
    for (guint32 i = 0; i < n_communicators; i++)
        lc_map_set_pointer(&writer.communicators, communicators[i].name, &communicators[i]);
    for (LcOtf2Table table = 0; table < LC_OTF2_N_TABLES; table++)
        writer.keys[table] = g_array_new(FALSE, FALSE, sizeof(guint64));
    pthread_mutex_init(&writer.lock, NULL);
    lc_progress_begin(conversion->progress, _("Writing"), trace->totals->n_events);
    write_archive(&writer, draft->draft_path);
    list_losses(&writer);
    pthread_mutex_destroy(&writer.lock);
    for (LcOtf2Table table = 0; table < LC_OTF2_N_TABLES; table++) {
        g_array_unref(writer.keys[table]);
        lc_map_clear(&writer.numbers[table], NULL);
    }
    lc_map_clear(&writer.communicators, NULL);
    if (writer.error != NULL) {
        g_propagate_error(error, writer.error);
        return FALSE;
    }
    return lc_progress_check(conversion->progress, error) && lc_trace_check(trace, error) &&
           lc_draft_folder_commit(draft, error);
}
