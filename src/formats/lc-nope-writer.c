#include "formats/lc-nope.h"

#include "base/lc-folder.h"
#include "base/lc-parallel.h"
#include "base/lc-sink.h"
#include "trace/lc-pairs.h"

typedef struct {
    const LcTrace *trace;
    const char *folder;
    guint8 *call_codes; /* by string */
    LcProgress *progress;
    _Atomic(GError *) error;
} Writer;

static guint8 *find_call_codes(const LcTrace *trace)
{
    guint8 *codes = g_new0(guint8, lc_trace_n_strings(trace));
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(trace, &n_calls);

    for (guint code = 0; code <= G_MAXUINT8; code++) {
        g_autofree char *name = lc_nope_call_name((guint8)code);

        for (guint i = 0; i < n_calls; i++) {
            if (strcmp(name, lc_trace_string(trace, calls[i].call)) == 0)
                codes[calls[i].call] = (guint8)code;
        }
    }
    return codes;
}

static void encode_event(const Writer *writer, GByteArray *out, guint status, LcEventId id, guint32 index,
                         LcStringId *source_file)
{
    const LcTrace *trace = writer->trace;
    LcEvent event;

    lc_trace_get_event(trace, id, &event);
    if (event.file != *source_file) {
        lc_nope_encode_file(out, lc_trace_string(trace, event.file));
        *source_file = event.file;
    }
    if (event.kind <= LC_KIND_TEST) {
        lc_nope_encode_message(out, status, &event, writer->call_codes[event.call], index);
    } else {
        gboolean is_array = strcmp(lc_trace_string(trace, event.call), LC_NOPE_ARRAY_CALL) == 0;
        lc_nope_encode_monitor(out, status, &event, is_array ? LC_NOPE_ARRAY : LC_NOPE_SWITCH,
                               lc_trace_event_arguments(trace, id));
    }
}

static gboolean write_rank(const Writer *writer, guint32 rank, GError **error)
{
    const LcProcess *process = &writer->trace->processes[rank];
    const char *properties = lc_trace_process_properties(writer->trace, rank);
    guint status = (guint)lc_pairs_get_number(properties, "status", LC_FULL_STATUS);
    g_autofree char *path = g_strdup_printf("%s/trace.%03u", writer->folder, rank);
    g_autoptr(LcSink) sink = lc_sink_new_file(path, 0666, error);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    LcStringId source_file = 0;

    if (sink == NULL)
        return FALSE;
    lc_nope_encode_header(bytes, status, properties);
    for (guint32 index = 0; index < process->n_events; index++) {
        encode_event(writer, bytes, status, process->first_event + index, index, &source_file);
        if (lc_block_row(index + 1) == 0) {
            lc_sink_write(sink, bytes->data, bytes->len);
            g_byte_array_set_size(bytes, 0);
            if (!lc_progress_advance(writer->progress, LC_BLOCK_ROWS))
                break;
        }
    }
    g_byte_array_append(bytes, &(guint8){LC_NOPE_END}, 1);
    lc_sink_write(sink, bytes->data, bytes->len);
    lc_progress_advance(writer->progress, lc_block_row(process->n_events));
    return lc_progress_check(writer->progress, error) && lc_sink_commit(sink, error);
}

static void write_task(gsize rank, guint worker G_GNUC_UNUSED, gpointer data)
{
    Writer *writer = data;
    GError *error = NULL;

    if (writer->error == NULL && !write_rank(writer, (guint32)rank, &error)) {
        error = atomic_exchange(&writer->error, error);
        g_clear_error(&error);
    }
}

gboolean lc_nope_write(const LcTrace *trace, const char *path, LcProgress *progress, GError **error)
{
    g_autoptr(LcDraftFolder) draft = lc_draft_folder_new(path, error);
    g_autofree guint8 *call_codes = find_call_codes(trace);

    if (draft == NULL)
        return FALSE;

    Writer writer = {
        .trace = trace, .folder = draft->draft_path, .call_codes = call_codes, .progress = progress};
    lc_progress_begin(progress, _("Writing"), trace->totals->n_events);
    lc_parallel_for(trace->totals->n_processes, write_task, &writer);
    if (writer.error != NULL) {
        g_propagate_error(error, writer.error);
        return FALSE;
    }
    return lc_draft_folder_commit(draft, error);
}
