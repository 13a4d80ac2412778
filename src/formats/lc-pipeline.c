#include "formats/lc-pipeline.h"

#include "base/lc-parallel.h"

#include <pthread.h>

/* With what is made of it, a chunk stays in the CPU's cache. */
#define CHUNK_SIZE ((gsize)192 << 10)

typedef struct {
    const LcPipeline *pipeline;
    LcInput *input;
    gpointer data;

    pthread_mutex_t input_lock;
    guint64 n_taken;
    gboolean has_ended;

    pthread_mutex_t turn_lock;
    pthread_cond_t turn_changed;
    guint64 turn;
    atomic_bool is_stopped;
} Run;

/* Needs the input's lock. */
static gboolean cut_chunk(Run *run, LcChunk *chunk, GByteArray *buffer)
{
    LcInput *input = run->input;

    chunk->size = 0;
    for (gsize wanted = CHUNK_SIZE; chunk->size == 0 && !run->has_ended; wanted *= 2) {
        run->has_ended = chunk->is_last = !lc_input_has(input, wanted);
        chunk->size = chunk->is_last ? (gsize)(input->end - input->next)
                                     : run->pipeline->cut((const char *)input->next, wanted, run->data);
        if (chunk->size == 0 && wanted >= LC_MAX_LINE) {
            lc_input_refuse(input,
                            g_strdup_printf(_("a line is longer than %u MiB"), (guint)(LC_MAX_LINE >> 20)));
            run->has_ended = TRUE;
            return FALSE;
        }
    }
    g_byte_array_set_size(buffer, (guint)chunk->size + 2 * LC_CHUNK_MARGIN);
    chunk->text = memcpy(buffer->data + LC_CHUNK_MARGIN, input->next, chunk->size);
    memset(chunk->text + chunk->size, 0, LC_CHUNK_MARGIN);
    chunk->offset = lc_input_offset(input);
    input->next += chunk->size;
    return TRUE;
}

static void work(gsize task G_GNUC_UNUSED, guint number G_GNUC_UNUSED, gpointer data)
{
    Run *run = data;
    g_autoptr(GByteArray) buffer = g_byte_array_new();
    gpointer worker = NULL;
    LcChunk chunk;

    while (!run->is_stopped) {
        pthread_mutex_lock(&run->input_lock);
        gboolean has_chunk = !run->has_ended && cut_chunk(run, &chunk, buffer);
        guint64 ticket = has_chunk ? run->n_taken++ : 0;
        pthread_mutex_unlock(&run->input_lock);
        if (!has_chunk)
            break;
        worker = worker ? worker : run->pipeline->new_worker(run->data);
        run->pipeline->parse(&chunk, worker);

        pthread_mutex_lock(&run->turn_lock);
        while (run->turn != ticket)
            pthread_cond_wait(&run->turn_changed, &run->turn_lock);
        run->is_stopped = run->is_stopped || !run->pipeline->take_in(&chunk, worker);
        run->turn++;
        pthread_cond_broadcast(&run->turn_changed);
        pthread_mutex_unlock(&run->turn_lock);
    }
    if (worker != NULL)
        run->pipeline->free_worker(worker);
}

void lc_pipeline_run(const LcPipeline *pipeline, LcInput *input, gpointer data)
{
    Run run = {.pipeline = pipeline,
               .input = input,
               .data = data,
               .input_lock = PTHREAD_MUTEX_INITIALIZER,
               .turn_lock = PTHREAD_MUTEX_INITIALIZER,
               .turn_changed = PTHREAD_COND_INITIALIZER};

    lc_parallel_for(lc_input_has(input, CHUNK_SIZE) ? lc_parallel_workers() : 1, work, &run);
}
