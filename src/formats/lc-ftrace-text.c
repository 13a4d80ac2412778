/* Reads a text's lines on all processors. */
#include "formats/lc-ftrace-private.h"
#include "formats/lc-pipeline.h"

#define SHOWN_OF_LINE 80

typedef struct {
    LcImport *import;
    LcKernel *kernel;
    guint64 n_lines;
    gboolean counts_lines; /* the text is a whole file */
    gboolean has_events;
    gboolean is_trace;
} Reader;

typedef struct {
    Reader *reader;
    LcNames names;
    GArray *records;
    guint n_records;
    GString *text;
    guint64 n_lines;
    gboolean has_heading;
    LcWarning bad_lines[2]; /* before the chunk's first event, and after */
    LcWarning lost;
} Worker;

static gsize cut(const char *text, gsize size, gpointer data G_GNUC_UNUSED)
{
    const char *feed = memrchr(text, '\n', size);

    feed = feed ? feed : memrchr(text, '\r', size);
    return feed ? (gsize)(feed + 1 - text) : 0;
}

static gpointer new_worker(gpointer data)
{
    Worker *worker = g_aligned_alloc0(1, LC_ROUND_UP(sizeof *worker, 128), 128);

    worker->reader = data;
    worker->names.builder = worker->reader->import->builder;
    worker->records = g_array_new(FALSE, FALSE, sizeof(LcKernelRecord));
    worker->text = g_string_new(NULL);
    return worker;
}

static void free_worker(gpointer data)
{
    Worker *worker = data;

    lc_names_clear(&worker->names);
    g_array_unref(worker->records);
    g_string_free(worker->text, TRUE);
    g_aligned_free(worker);
}

/* In a script's string, each line ends in \n\. */
static inline const char *trim(const char *start, const char *end)
{
    while (end > start && (guchar)end[-1] <= ' ')
        end--;
    return end - start >= 3 && end[-1] == '\\' && end[-2] == 'n' && end[-3] == '\\' ? end - 3 : end;
}

static void take_other_line(Worker *worker, const char *start, const char *end, gint64 offset)
{
    const char *first = lc_skip_space(start, end);
    gboolean is_loss =
        LC_BEGINS_WITH(first, end, "CPU:") && (LC_FIND(first, end, "LOST") || LC_FIND(first, end, "DROPPED"));
    LcWarning *warning = is_loss ? &worker->lost : &worker->bad_lines[worker->n_records > 0];

    worker->has_heading |= LC_BEGINS_WITH(first, end, "# tracer:");
    if (first == end || *first == '#' || *first == '\\' || *first == '"' ||
        LC_BEGINS_WITH(first, end, "=> ") || LC_BEGINS_WITH(first, end, "CPU ") ||
        LC_BEGINS_WITH(first, end, "cpus=") || LC_BEGINS_WITH(first, end, "version =") ||
        LC_BEGINS_WITH(first, end, "TRACE:") || warning->count++ > 0)
        return;
    *warning = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, offset, "%.*s", (int)MIN(end - first, SHOWN_OF_LINE),
                             first);
    warning->line = worker->n_lines;
}

static void parse(const LcChunk *chunk, gpointer data)
{
    Worker *worker = data;
    const char *chunk_end = chunk->text + chunk->size;

    if (memchr(chunk->text, '\n', chunk->size) == NULL)
        g_strdelimit(chunk->text, "\r", '\n');
    worker->n_records = 0;
    worker->n_lines = worker->text->len = 0;
    worker->bad_lines[0].count = worker->bad_lines[1].count = worker->lost.count = 0;
    for (const char *start = chunk->text, *feed; start < chunk_end; start = feed + 1) {
        const char *end = trim(start, feed = lc_line_end(start, chunk_end));
        LcFtraceLine line;

        worker->n_lines++;
        if (*start == '#' || !lc_ftrace_split_line(start, end, &line)) {
            take_other_line(worker, start, end, chunk->offset + (start - chunk->text));
            continue;
        }
        if (G_UNLIKELY(worker->n_records == worker->records->len))
            g_array_set_size(worker->records, worker->n_records + 1024);
        lc_ftrace_make_record(&line, &worker->names, worker->text,
                              &g_array_index(worker->records, LcKernelRecord, worker->n_records++));
    }
}

static void pass_on(const Reader *reader, LcCause cause, LcWarning *warning)
{
    warning->line = reader->counts_lines ? warning->line + reader->n_lines : 0;
    if (warning->count > 0)
        lc_import_pass_on(reader->import, cause, warning);
}

/* What comes before the first event is the tool's chatter. */
static gboolean take_in(const LcChunk *chunk G_GNUC_UNUSED, gpointer data)
{
    Worker *worker = data;
    Reader *reader = worker->reader;
    guint64 base = worker->text->len > 0 ? lc_builder_keep(reader->import->builder, worker->text) : 0;

    for (guint i = 0; i < worker->n_records; i++) {
        LcKernelRecord *record = &g_array_index(worker->records, LcKernelRecord, i);

        record->item.text = (record->item.text != 0 ? record->item.text + base : 0) & LC_KEPT_MASK;
        record->item.time = MIN(record->item.time + reader->import->kernel_shift, LC_LATEST_TIME);
        lc_kernel_add(reader->kernel, record, 0);
    }
    if (reader->has_events)
        pass_on(reader, LC_CAUSE_BAD_LINE, &worker->bad_lines[0]);
    pass_on(reader, LC_CAUSE_BAD_LINE, &worker->bad_lines[1]);
    pass_on(reader, LC_CAUSE_LOST_EVENTS, &worker->lost);
    reader->n_lines += worker->n_lines;
    reader->has_events |= worker->n_records > 0;
    reader->is_trace |= reader->has_events || worker->has_heading;
    return !lc_builder_is_aborted(reader->import->builder);
}

gboolean lc_ftrace_read_text(LcImport *import, LcInput *input)
{
    static const LcPipeline pipeline = {cut, new_worker, parse, take_in, free_worker};
    g_autofree char *name = import->has_several_files ? g_path_get_basename(import->file) : NULL;
    Reader reader = {.import = import,
                     .kernel = lc_kernel_new(import->timeline, import->file, name, TRUE),
                     .counts_lines =
                         import->depth == 1 && lc_input_offset(input) <= (gint64)strlen(LC_BYTE_ORDER_MARK)};

    lc_pipeline_run(&pipeline, input, &reader);
    return reader.is_trace;
}

gint64 lc_ftrace_find_shift(const char *text)
{
    static const char marker[] = "trace_event_clock_sync: parent_ts=";
    const char *found = strstr(text, marker);
    const char *feed = found ? memrchr(text, '\n', (gsize)(found - text)) : NULL;
    const char *number = found ? found + strlen(marker) : NULL;
    LcFtraceLine line;
    gint64 time;

    return found != NULL && lc_ftrace_split_line(feed ? feed + 1 : text, found, &line) &&
                   lc_parse_scaled(number, strspn(number, "0123456789."), 9, &time) && time != 0
               ? time - line.time
               : 0;
}
