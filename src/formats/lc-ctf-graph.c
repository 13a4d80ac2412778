/* Runs the library. Its objects are not for several threads, so a folder's streams are shared out
 * among graphs, each of which one thread at a time may run. Every stream has a sink of its own: the
 * library's muxer refuses time that runs backwards. */
#include "base/lc-parallel.h"
#include "formats/lc-ctf-private.h"

#include <pthread.h>

#define BATCHES_AHEAD 4
#define LEAST_SIZE_PER_GRAPH ((guint64)4 << 20)

/* For the component classes, which all graphs share. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

struct LcCtfGraph {
    LcCtfPool *pool;
    bt_graph *graph; /* NULL once it has ended */
    GPtrArray *streams;
    guint most_ahead;
    gboolean is_busy;
};

struct LcCtfPool {
    const LcCtfSettings *settings;
    GPtrArray *graphs;
    GPtrArray *streams;
    LcCtfMergeFunc merge;
    gpointer data;

    pthread_mutex_t lock; /* guards what follows, the streams' queues and `is_busy` */
    pthread_cond_t changed;
    GQueue spare;
    gboolean is_done;
};

static void close_graph(LcCtfGraph *graph)
{
    pthread_mutex_lock(&library_lock);
    g_clear_pointer(&graph->graph, bt_graph_put_ref);
    pthread_mutex_unlock(&library_lock);
}

static void graph_free(gpointer data)
{
    close_graph(data);
    g_ptr_array_unref(((LcCtfGraph *)data)->streams);
    g_free(data);
}

static void stream_free(gpointer data)
{
    LcCtfStream *stream = data;

    lc_ctf_decoder_free(stream->decoder);
    g_queue_clear_full(&stream->ready, (GDestroyNotify)lc_ctf_batch_free);
    g_free(stream->file);
    g_free(stream);
}

LcCtfPool *lc_ctf_pool_new(const LcCtfSettings *settings)
{
    LcCtfPool *pool = g_new(LcCtfPool, 1);

    *pool = (LcCtfPool){.settings = settings,
                        .graphs = g_ptr_array_new_with_free_func(graph_free),
                        .streams = g_ptr_array_new(),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    return pool;
}

void lc_ctf_pool_free(LcCtfPool *pool)
{
    g_ptr_array_unref(pool->graphs);
    g_ptr_array_unref(pool->streams);
    g_queue_clear_full(&pool->spare, (GDestroyNotify)lc_ctf_batch_free);
    g_free(pool);
}

static gboolean is_hungry(const LcCtfStream *stream)
{
    return !stream->has_ended && stream->ready.length < stream->graph->most_ahead;
}

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator, void *data)
{
    LcCtfStream *stream = data;
    LcCtfPool *pool = stream->graph->pool;
    gboolean goes_on = TRUE;

    pthread_mutex_lock(&pool->lock);
    if (is_hungry(stream)) {
        LcCtfBatch *batch = pool->spare.length > 0 ? g_queue_pop_head(&pool->spare) : lc_ctf_batch_new();

        pthread_mutex_unlock(&pool->lock);
        goes_on = lc_ctf_decode(stream->decoder, iterator, batch);
        pthread_mutex_lock(&pool->lock);
        g_queue_push_tail(batch->n_records > 0 ? &stream->ready : &pool->spare, batch);
        stream->has_ended = !goes_on;
        pthread_cond_broadcast(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return goes_on ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK
                   : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

/* Gives each sink a turn. Needs the pool's lock, and lets go of it meanwhile. */
static void run_graph(LcCtfGraph *graph)
{
    LcCtfPool *pool = graph->pool;
    bt_graph_run_once_status status = BT_GRAPH_RUN_ONCE_STATUS_OK;

    graph->is_busy = TRUE;
    pthread_mutex_unlock(&pool->lock);
    for (guint i = 0; status == BT_GRAPH_RUN_ONCE_STATUS_OK && i < graph->streams->len; i++)
        status = bt_graph_run_once(graph->graph);

    g_autofree char *failure = status < 0 ? lc_ctf_take_error() : NULL;
    if (status != BT_GRAPH_RUN_ONCE_STATUS_OK)
        close_graph(graph);
    pthread_mutex_lock(&pool->lock);
    for (guint i = 0; graph->graph == NULL && i < graph->streams->len; i++) {
        LcCtfStream *stream = graph->streams->pdata[i];

        if (!stream->has_ended)
            stream->warnings[LC_CAUSE_UNREADABLE_FILE] =
                lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s", failure ? failure : "?");
        stream->has_ended = TRUE;
    }
    graph->is_busy = FALSE;
    pthread_cond_broadcast(&pool->changed);
}

/* Returns FALSE if no graph has work that nobody is doing. */
static gboolean run_hungriest(const LcCtfPool *pool)
{
    const LcCtfStream *hungriest = NULL;

    for (guint i = 0; i < pool->streams->len; i++) {
        const LcCtfStream *stream = pool->streams->pdata[i];

        if (!stream->graph->is_busy && is_hungry(stream) &&
            (hungriest == NULL || stream->ready.length < hungriest->ready.length))
            hungriest = stream;
    }
    if (hungriest != NULL)
        run_graph(hungriest->graph);
    return hungriest != NULL;
}

LcCtfBatch *lc_ctf_pool_next(LcCtfPool *pool, LcCtfStream *stream, LcCtfBatch *used)
{
    pthread_mutex_lock(&pool->lock);
    if (used != NULL)
        g_queue_push_head(&pool->spare, used);
    while (stream->ready.length == 0 && !stream->has_ended) {
        if (!stream->graph->is_busy)
            run_graph(stream->graph);
        else if (!run_hungriest(pool))
            pthread_cond_wait(&pool->changed, &pool->lock);
    }

    LcCtfBatch *batch = g_queue_pop_head(&stream->ready);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    return batch;
}

static void work(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    LcCtfPool *pool = data;

    if (task == 0)
        pool->merge(pool, pool->streams, pool->data);
    pthread_mutex_lock(&pool->lock);
    pool->is_done |= task == 0;
    while (!pool->is_done) {
        if (!run_hungriest(pool))
            pthread_cond_wait(&pool->changed, &pool->lock);
    }
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

void lc_ctf_pool_run(LcCtfPool *pool, LcCtfMergeFunc merge, gpointer data)
{
    pool->merge = merge;
    pool->data = data;
    lc_parallel_for(MIN(lc_parallel_workers(), pool->graphs->len + 1), work, pool);
}

static const bt_component_source *add_source(const LcCtfGraph *graph, const char *folder)
{
    bt_value *parameters = bt_value_map_create();
    bt_value *inputs = NULL;
    const bt_component_source *source = NULL;

    bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
    bt_value_array_append_string_element(inputs, folder);
    if (bt_graph_add_source_component(graph->graph, graph->pool->settings->reader, "source", parameters,
                                      BT_LOGGING_LEVEL_NONE, &source) != BT_GRAPH_ADD_COMPONENT_STATUS_OK)
        source = NULL;
    bt_value_put_ref(parameters);
    return source;
}

static gboolean add_stream(LcCtfGraph *graph, const LcCtfTrace *trace, const bt_component_source *source,
                           guint64 port)
{
    g_autofree char *name = g_strdup_printf("%" G_GUINT64_FORMAT, port);
    LcCtfStream *stream = g_new0(LcCtfStream, 1);
    const bt_component_sink *sink;

    stream->trace = trace;
    stream->file = g_strdup(trace->name);
    stream->cpu = LC_UNKNOWN_ID;
    stream->decoder = lc_ctf_decoder_new(graph->pool->settings, stream);
    stream->graph = graph;
    g_ptr_array_add(graph->streams, stream);
    return bt_graph_add_simple_sink_component(graph->graph, name, NULL, consume, NULL, stream, &sink) ==
               BT_GRAPH_ADD_COMPONENT_STATUS_OK &&
           bt_graph_connect_ports(graph->graph,
                                  bt_component_source_borrow_output_port_by_index_const(source, port),
                                  bt_component_sink_borrow_input_port_by_index_const(sink, 0),
                                  NULL) == BT_GRAPH_CONNECT_PORTS_STATUS_OK;
}

/* It takes every `step`-th stream. */
static gboolean add_graph(LcCtfPool *pool, const LcCtfTrace *trace, const char *folder, guint64 first,
                          guint64 step)
{
    LcCtfGraph *graph = g_new(LcCtfGraph, 1);

    pthread_mutex_lock(&library_lock);
    *graph = (LcCtfGraph){pool, bt_graph_create(0), g_ptr_array_new_with_free_func(stream_free),
                          BATCHES_AHEAD, FALSE};
    g_ptr_array_add(pool->graphs, graph);

    const bt_component_source *source = add_source(graph, folder);
    gboolean is_sound = source != NULL;
    for (guint64 port = first; is_sound && port < bt_component_source_get_output_port_count(source);
         port += step)
        is_sound = add_stream(graph, trace, source, port);
    pthread_mutex_unlock(&library_lock);
    return is_sound;
}

char *lc_ctf_pool_add(LcCtfPool *pool, const LcCtfTrace *trace, const char *folder, guint n_files,
                      guint64 size, gboolean reads_now)
{
    guint64 n_graphs =
        reads_now ? 1
                  : CLAMP(size / LEAST_SIZE_PER_GRAPH, 1, MIN(2 * lc_parallel_workers(), MAX(n_files, 1)));
    guint n_before = pool->graphs->len;

    for (guint64 i = 0; i < n_graphs; i++) {
        if (!add_graph(pool, trace, folder, i, n_graphs)) {
            char *failure = lc_ctf_take_error();

            g_ptr_array_set_size(pool->graphs, (int)n_before);
            return failure;
        }
    }
    pthread_mutex_lock(&pool->lock);
    for (guint i = n_before; i < pool->graphs->len; i++) {
        LcCtfGraph *graph = pool->graphs->pdata[i];

        g_ptr_array_extend(pool->streams, graph->streams, NULL, NULL);
        graph->most_ahead = reads_now ? G_MAXUINT : BATCHES_AHEAD;
        while (reads_now && graph->graph != NULL && graph->streams->len > 0)
            run_graph(graph);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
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
