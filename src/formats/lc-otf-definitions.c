#include "formats/lc-otf-private.h"

#define UNUSED G_GNUC_UNUSED
#define DEFAULT_TICKS_PER_SECOND 1000000

typedef struct {
    guint64 key;
    char *name;
    guint32 count;
    guint32 *members;
} Group;

typedef struct {
    guint32 stream;
    guint32 id;
    guint32 file;
    guint32 line;
} Source;

typedef struct {
    LcOtfDefinitions *out;
    LcBuilder *builder;
    GArray *groups;
    GArray *sources;
    LcMap files; /* → its name */
} Gathering;

void lc_otf_listen(OTF_HandlerArray *handlers, guint32 record, GCallback handler, gpointer data)
{
    OTF_HandlerArray_setHandler(handlers, (OTF_FunctionPointer *)handler, record);
    OTF_HandlerArray_setFirstHandlerArg(handlers, data, record);
}

char *lc_otf_file(const char *stub, guint32 stream, const char *ending)
{
    return g_strdup_printf("%s.%x.%s", stub, stream, ending);
}

static int replace(LcMap *map, guint32 stream, guint32 id, gconstpointer value, gsize size)
{
    for (int copy = 0; copy < (stream == 0 ? 1 : 2); copy++) {
        guint64 key = lc_otf_key(copy == 0 ? stream : LC_OTF_ANY_STREAM, id);

        g_free(lc_map_get_pointer(map, key));
        lc_map_set_pointer(map, key, g_memdup2(value, size));
    }
    return OTF_RETURN_OK;
}

static LcStringId intern(const Gathering *gathering, const char *text)
{
    return lc_builder_intern(gathering->builder, text ? text : "");
}

static int on_timer(Gathering *gathering, uint32_t stream UNUSED, uint64_t ticks_per_second)
{
    gathering->out->timer = lc_timer_new(0, ticks_per_second);
    return OTF_RETURN_OK;
}

static int on_creator(Gathering *gathering, uint32_t stream UNUSED, const char *creator)
{
    g_free(gathering->out->creator);
    gathering->out->creator = g_strdup(creator);
    return OTF_RETURN_OK;
}

static int on_process(Gathering *gathering, uint32_t stream UNUSED, uint32_t id, const char *name,
                      uint32_t parent)
{
    LcOtfProcess process = {.id = id, .parent = parent, .name = intern(gathering, name)};

    if (lc_map_get(&gathering->out->numbers, id) == 0)
        lc_map_set(&gathering->out->numbers, id, g_array_append_val(gathering->out->processes, process)->len);
    return OTF_RETURN_OK;
}

static int on_group(Gathering *gathering, uint32_t stream, uint32_t id, const char *name, uint32_t count,
                    const uint32_t *members)
{
    Group group = {lc_otf_key(stream, id), g_strdup(name ? name : ""), count,
                   g_memdup2(members, count * sizeof *members)};

    g_array_append_val(gathering->groups, group);
    return OTF_RETURN_OK;
}

static int on_function(Gathering *gathering, uint32_t stream, uint32_t id, const char *name)
{
    LcRegion region = lc_region_new(gathering->builder, name ? name : "");

    return replace(&gathering->out->functions, stream, id, &region, sizeof region);
}

/* The name says more than the type, which has no value for a scan. */
static int on_operation(Gathering *gathering, uint32_t stream, uint32_t id, const char *name, uint32_t type)
{
    LcFlow flow = type == OTF_COLLECTIVE_TYPE_ONE2ALL   ? LC_FLOW_FROM_ROOT
                  : type == OTF_COLLECTIVE_TYPE_ALL2ONE ? LC_FLOW_TO_ROOT
                  : type == OTF_COLLECTIVE_TYPE_BARRIER || type == OTF_COLLECTIVE_TYPE_ALL2ALL
                      ? LC_FLOW_ALL_TO_ALL
                      : LC_FLOW_NONE;
    LcOtfOperation operation = {intern(gathering, name), lc_flow_of_call(name ? name : "", flow)};

    return replace(&gathering->out->operations, stream, id, &operation, sizeof operation);
}

static int on_counter(Gathering *gathering, uint32_t stream, uint32_t id, const char *name,
                      uint32_t properties, uint32_t group UNUSED, const char *unit)
{
    gboolean is_total = (properties & OTF_COUNTER_TYPE_BITS) == OTF_COUNTER_TYPE_ACC;
    LcOtfCounter counter = {{.type = is_total ? LC_TRACK_TOTAL : LC_TRACK_COUNTER,
                             intern(gathering, name),
                             intern(gathering, unit)},
                            properties};

    return replace(&gathering->out->counters, stream, id, &counter, sizeof counter);
}

static int on_source(Gathering *gathering, uint32_t stream, uint32_t id, uint32_t file, uint32_t line)
{
    g_array_append_vals(gathering->sources, &(Source){stream, id, file, line}, 1);
    return OTF_RETURN_OK;
}

static int on_source_file(Gathering *gathering, uint32_t stream, uint32_t id, const char *name)
{
    if (intern(gathering, name) != 0)
        lc_map_set(&gathering->files, lc_otf_key(stream, id), intern(gathering, name));
    return OTF_RETURN_OK;
}

static gboolean read_stream(const char *stub, guint32 id, OTF_HandlerArray *handlers)
{
    g_autofree char *file = lc_otf_file(stub, id, "def");

    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return id != 0;

    OTF_FileManager *files = OTF_FileManager_open(2);
    OTF_RStream *stream = OTF_RStream_open(stub, id, files);
    gboolean is_read = stream != NULL && OTF_RStream_readDefinitions(stream, handlers) != OTF_READ_ERROR;
    if (stream != NULL)
        OTF_RStream_close(stream);
    OTF_FileManager_close(files);
    return is_read;
}

static int compare_processes(gconstpointer a, gconstpointer b)
{
    const LcOtfProcess *left = a;
    const LcOtfProcess *right = b;
    int threads = (left->parent != 0) - (right->parent != 0);

    return threads != 0 ? threads : lc_compare_uint32(a, b);
}

/* Threads, which have a parent, follow the ranks. */
static void number_processes(LcOtfDefinitions *definitions)
{
    LcOtfProcess *processes = (LcOtfProcess *)definitions->processes->data;

    g_array_sort(definitions->processes, compare_processes);
    for (guint32 p = 0; p < definitions->processes->len; p++)
        lc_map_set(&definitions->numbers, processes[p].id, p + 1);
    for (guint32 p = 0; p < definitions->processes->len; p++) {
        guint64 parent = processes[p].parent ? lc_map_get(&definitions->numbers, processes[p].parent) : 0;

        processes[p].leader = parent > 0 && parent <= p ? processes[parent - 1].leader : p;
    }
}

static void resolve_group(const Gathering *gathering, Group *group, GHashTable *taken)
{
    const LcOtfDefinitions *out = gathering->out;
    LcStringId name = lc_call_trace_name_communicator(&out->calls, taken, group->name, (guint32)group->key);

    for (guint32 i = 0; i < group->count; i++) {
        guint64 number = lc_map_get(&out->numbers, group->members[i]);

        group->members[i] =
            number > 0 ? g_array_index(out->processes, LcOtfProcess, number - 1).leader : G_MAXINT32;
    }
    lc_mpi_define_group(out->calls.mpi, (LcMpiGroup){name, group->count, 0, group->members});
    lc_map_set(&gathering->out->groups, group->key, name);
    g_free(group->name);
}

gboolean lc_otf_definitions_read(LcOtfDefinitions *definitions, const char *stub, OTF_MasterControl *streams,
                                 LcBuilder *builder)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Source));
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    Gathering gathering = {definitions, builder, groups, sources, {0}};
    OTF_HandlerArray *handlers = OTF_HandlerArray_open();

    *definitions = (LcOtfDefinitions){.timer = lc_timer_new(0, DEFAULT_TICKS_PER_SECOND),
                                      .processes = g_array_new(FALSE, FALSE, sizeof(LcOtfProcess))};
    lc_call_trace_init(&definitions->calls, builder, FALSE);
    lc_otf_listen(handlers, OTF_DEFTIMERRESOLUTION_RECORD, G_CALLBACK(on_timer), &gathering);
    lc_otf_listen(handlers, OTF_DEFCREATOR_RECORD, G_CALLBACK(on_creator), &gathering);
    lc_otf_listen(handlers, OTF_DEFPROCESS_RECORD, G_CALLBACK(on_process), &gathering);
    lc_otf_listen(handlers, OTF_DEFPROCESSGROUP_RECORD, G_CALLBACK(on_group), &gathering);
    lc_otf_listen(handlers, OTF_DEFFUNCTION_RECORD, G_CALLBACK(on_function), &gathering);
    lc_otf_listen(handlers, OTF_DEFCOLLOP_RECORD, G_CALLBACK(on_operation), &gathering);
    lc_otf_listen(handlers, OTF_DEFCOUNTER_RECORD, G_CALLBACK(on_counter), &gathering);
    lc_otf_listen(handlers, OTF_DEFSCL_RECORD, G_CALLBACK(on_source), &gathering);
    lc_otf_listen(handlers, OTF_DEFSCLFILE_RECORD, G_CALLBACK(on_source_file), &gathering);

    gboolean is_read = read_stream(stub, 0, handlers);
    for (guint32 i = 0; i < OTF_MasterControl_getCount(streams); i++)
        is_read &= read_stream(stub, OTF_MasterControl_getEntryByIndex(streams, i)->argument, handlers);
    OTF_HandlerArray_close(handlers);

    /* A process may have events without being defined. */
    for (guint32 i = 0; i < OTF_MasterControl_getCount(streams); i++) {
        const OTF_MapEntry *entry = OTF_MasterControl_getEntryByIndex(streams, i);

        for (guint32 k = 0; k < entry->n; k++)
            on_process(&gathering, 0, entry->values[k], NULL, 0);
    }
    number_processes(definitions);
    for (guint i = 0; i < groups->len; i++)
        resolve_group(&gathering, &g_array_index(groups, Group, i), taken);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        guint64 file = lc_otf_look_up(&gathering.files, source->stream, source->file);

        if (file != 0)
            lc_map_set(&definitions->sources, lc_otf_key(source->stream, source->id),
                       file << 32 | source->line);
    }
    lc_map_clear(&gathering.files, NULL);
    return is_read;
}

void lc_otf_definitions_clear(LcOtfDefinitions *definitions)
{
    lc_call_trace_finish(&definitions->calls);
    g_free(definitions->creator);
    g_array_unref(definitions->processes);
    lc_map_clear(&definitions->numbers, NULL);
    lc_map_clear(&definitions->functions, g_free);
    lc_map_clear(&definitions->operations, g_free);
    lc_map_clear(&definitions->counters, g_free);
    lc_map_clear(&definitions->groups, NULL);
    lc_map_clear(&definitions->sources, NULL);
}
