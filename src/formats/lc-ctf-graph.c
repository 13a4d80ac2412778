/* Runs the library on a folder. Its objects are not for several threads, so each worker has a graph
 * of its own, whose sinks take the streams that no other has. No muxer is used, since it refuses
 * time that runs backwards. */
#include "base/lc-parallel.h"
#include "formats/lc-ctf-private.h"

#include <pthread.h>

/* Each graph keeps every stream open. */
#define MOST_OPEN_FILES 512
#define LEAST_SIZE_PER_WORKER ((guint64)2 << 20)

/* For the component classes, which all graphs share. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    const LcCtfSettings *settings;
    const LcCtfTrace *trace;
    const char *folder;
    GPtrArray *streams;
    guint64 n_claimed;
    pthread_mutex_t lock;
    char *failure;
} Job;

typedef struct {
    Job *job;
    guint64 number;
} Sink;

static LcCtfStream *claim_stream(const Sink *sink)
{
    Job *job = sink->job;
    LcCtfStream *stream = NULL;

    pthread_mutex_lock(&job->lock);
    if (sink->number == job->n_claimed) {
        job->n_claimed++;
        stream = g_new0(LcCtfStream, 1);
        stream->trace = job->trace;
        stream->file = g_strdup(job->trace->name);
        stream->records = g_array_new(FALSE, FALSE, sizeof(LcKernelRecord));
        stream->text = g_string_new(NULL);
        stream->roles = g_array_new(FALSE, FALSE, sizeof(LcCtfRole));
        stream->cpu = LC_UNKNOWN_ID;
        g_ptr_array_add(job->streams, stream);
    }
    pthread_mutex_unlock(&job->lock);
    return stream;
}

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator, void *data)
{
    const Sink *sink = data;
    LcCtfStream *stream = claim_stream(sink);

    if (stream != NULL)
        lc_ctf_decode_stream(sink->job->settings, iterator, stream);
    return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

static const bt_component_source *add_source(bt_graph *graph, const Job *job)
{
    bt_value *parameters = bt_value_map_create();
    bt_value *inputs = NULL;
    const bt_component_source *source = NULL;

    bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
    bt_value_array_append_string_element(inputs, job->folder);
    if (bt_graph_add_source_component(graph, job->settings->reader, "source", parameters,
                                      BT_LOGGING_LEVEL_NONE, &source) != BT_GRAPH_ADD_COMPONENT_STATUS_OK)
        source = NULL;
    bt_value_put_ref(parameters);
    return source;
}

static gboolean add_sink(bt_graph *graph, const bt_component_source *source, Sink *sink)
{
    g_autofree char *name = g_strdup_printf("%" G_GUINT64_FORMAT, sink->number);
    const bt_component_sink *component;

    return bt_graph_add_simple_sink_component(graph, name, NULL, consume, NULL, sink, &component) ==
               BT_GRAPH_ADD_COMPONENT_STATUS_OK &&
           bt_graph_connect_ports(graph,
                                  bt_component_source_borrow_output_port_by_index_const(source, sink->number),
                                  bt_component_sink_borrow_input_port_by_index_const(component, 0),
                                  NULL) == BT_GRAPH_CONNECT_PORTS_STATUS_OK;
}

static void run_graph(gsize task G_GNUC_UNUSED, guint worker G_GNUC_UNUSED, gpointer data)
{
    Job *job = data;

    pthread_mutex_lock(&library_lock);
    bt_graph *graph = bt_graph_create(0);
    const bt_component_source *source = add_source(graph, job);
    guint64 count = source ? bt_component_source_get_output_port_count(source) : 0;
    g_autofree Sink *sinks = g_new0(Sink, count + 1);
    gboolean is_sound = source != NULL;
    for (guint64 i = 0; is_sound && i < count; i++) {
        sinks[i] = (Sink){job, i};
        is_sound = add_sink(graph, source, &sinks[i]);
    }
    pthread_mutex_unlock(&library_lock);

    is_sound = is_sound && (count == 0 || bt_graph_run(graph) == BT_GRAPH_RUN_STATUS_OK);
    pthread_mutex_lock(&library_lock);
    if (!is_sound) {
        g_free(job->failure);
        job->failure = lc_ctf_take_error();
    }
    bt_graph_put_ref(graph);
    pthread_mutex_unlock(&library_lock);
}

char *lc_ctf_read_folder(const LcCtfSettings *settings, const LcCtfTrace *trace, const char *folder,
                         guint n_files, guint64 size, GPtrArray *streams)
{
    Job job = {.settings = settings,
               .trace = trace,
               .folder = folder,
               .streams = streams,
               .lock = PTHREAD_MUTEX_INITIALIZER};
    guint64 n_workers = MIN(MIN(lc_parallel_workers(), n_files),
                            MIN(MOST_OPEN_FILES / MAX(n_files, 1), size / LEAST_SIZE_PER_WORKER));

    lc_parallel_for(MAX(n_workers, 1), run_graph, &job);
    return job.failure;
}

const bt_plugin *lc_ctf_find_plugin(void)
{
    static const bt_plugin *plugin;

    /* It is kept, since its code may not be unloaded while another load runs. */
    pthread_mutex_lock(&library_lock);
    bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
    if (plugin == NULL && bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin) !=
                              BT_PLUGIN_FIND_STATUS_OK)
        bt_current_thread_clear_error();
    pthread_mutex_unlock(&library_lock);
    return plugin;
}
