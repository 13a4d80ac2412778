/* Merges a host's streams by time. */
#include "formats/lc-ctf-private.h"

typedef struct {
    LcCtfStream *stream;
    LcCtfBatch *batch;
    LcKernelRecord *next;
    guint next_role;
    guint64 base; /* of its texts */
    guint64 n_events;
    LcStringId name;
} Cursor;

typedef struct {
    LcTimeline *timeline;
    LcKernel *kernel;
    LcCtfPrograms *programs;
    LcCtfPool *pool;
} Merger;

static inline gboolean comes_first(const Cursor *a, const Cursor *b)
{
    return a->next->item.time != b->next->item.time ? a->next->item.time < b->next->item.time : a < b;
}

static inline void sift_down(Cursor **heap, guint count, guint place)
{
    for (guint child; (child = 2 * place + 1) < count; place = child) {
        Cursor *parent = heap[place];

        child += child + 1 < count && comes_first(heap[child + 1], heap[child]);
        if (!comes_first(heap[child], parent))
            break;
        heap[place] = heap[child];
        heap[child] = parent;
    }
}

/* Returns FALSE if there is none. */
static gboolean begin_batch(const Merger *merger, Cursor *cursor)
{
    if (cursor->batch == NULL)
        return FALSE;
    cursor->next = (LcKernelRecord *)cursor->batch->records->data;
    cursor->next_role = 0;
    cursor->base = lc_builder_keep(merger->timeline->builder, cursor->batch->text);
    cursor->n_events += cursor->batch->n_records;
    return TRUE;
}

/* Returns FALSE after the stream's last record. */
static inline gboolean take_record(const Merger *merger, Cursor *cursor)
{
    LcCtfBatch *batch = cursor->batch;
    LcKernelRecord *record = cursor->next++;
    guint position = (guint)(record - (LcKernelRecord *)batch->records->data);
    const LcCtfRole *roles = (const LcCtfRole *)batch->roles->data;

    record->item.text = (record->item.text != 0 ? record->item.text + cursor->base : 0) & LC_KEPT_MASK;

    LcItemRef ref = lc_kernel_add(merger->kernel, record, cursor->name);
    for (; cursor->next_role < batch->roles->len && roles[cursor->next_role].record == position;
         cursor->next_role++)
        lc_timeline_give_role(merger->timeline, ref, roles[cursor->next_role].role,
                              roles[cursor->next_role].key);
    if (batch->has_addresses)
        lc_ctf_programs_note(merger->programs, ref, record->tgid);
    if (position + 1 < batch->n_records)
        return TRUE;
    cursor->batch = lc_ctf_pool_next(merger->pool, cursor->stream, batch);
    return begin_batch(merger, cursor);
}

static int compare_files(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Cursor *)a)->stream->file, ((const Cursor *)b)->stream->file);
}

static void report(LcBuilder *builder, const Cursor *cursor)
{
    g_autofree char *detail =
        g_strdup_printf("%s events=%" G_GUINT64_FORMAT, cursor->stream->file, cursor->n_events);

    lc_builder_add_detail(builder, "stream", detail);
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        cursor->stream->warnings[cause].file = cursor->name;
        lc_builder_warn(builder, cause, &cursor->stream->warnings[cause]);
    }
}

static void merge(LcCtfPool *pool, GPtrArray *streams, gpointer data)
{
    const Merger *merger = data;
    g_autofree Cursor *cursors = g_new0(Cursor, streams->len + 1);
    g_autofree Cursor **heap = g_new(Cursor *, streams->len + 1);
    guint n_open = 0;

    for (guint i = 0; i < streams->len; i++)
        cursors[i] =
            (Cursor){.stream = streams->pdata[i], .batch = lc_ctf_pool_next(pool, streams->pdata[i], NULL)};
    qsort(cursors, streams->len, sizeof *cursors, compare_files);
    for (Cursor *cursor = cursors; cursor < cursors + streams->len; cursor++) {
        cursor->name = lc_builder_intern(merger->timeline->builder, cursor->stream->file);
        lc_kernel_set_first_thread(merger->kernel, cursor->stream->cpu, cursor->stream->first_tid);
        if (begin_batch(merger, cursor))
            heap[n_open++] = cursor;
    }
    for (guint i = n_open; i-- > 0;)
        sift_down(heap, n_open, i);
    for (; n_open > 0; sift_down(heap, n_open, 0)) {
        if (!take_record(merger, heap[0]))
            heap[0] = heap[--n_open];
    }
    for (guint i = 0; i < streams->len; i++)
        report(merger->timeline->builder, &cursors[i]);
}

void lc_ctf_merge(LcCtfPool *pool, LcTimeline *timeline, LcKernel *kernel)
{
    Merger merger = {timeline, kernel, lc_ctf_programs_new(timeline), pool};

    lc_ctf_pool_run(pool, merge, &merger);
    lc_ctf_programs_finish(merger.programs);
}
