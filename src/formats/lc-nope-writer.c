#include "formats/lc-nope.h"

#include "base/lc-folder.h"
#include "base/lc-parallel.h"
#include "base/lc-sink.h"
#include "trace/lc-pairs.h"

#define NS_PER_TICK 1000
#define NO_CODE G_MAXUINT16

typedef struct {
    const LcTrace *trace;
    const char *folder;
    guint16 *call_codes; /* by string; or NO_CODE */
    guint32 *indices;    /* by event, among those that are kept; NULL if all are */
    LcProgress *progress;
    _Atomic(GError *) error;
    atomic_bool has_unknown_call;
    atomic_bool has_communicators;
    atomic_bool has_lost_message;
} Writer;

static guint16 *find_call_codes(const LcTrace *trace)
{
    guint16 *codes =
        memset(g_new(guint16, lc_trace_n_strings(trace)), 0xff, lc_trace_n_strings(trace) * sizeof *codes);
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(trace, &n_calls);

    for (guint code = 0; code <= G_MAXUINT8; code++) {
        g_autofree char *name = lc_nope_call_name((guint8)code);

        for (guint i = 0; i < n_calls; i++) {
            if (strcmp(name, lc_trace_string(trace, calls[i].call)) == 0)
                codes[calls[i].call] = (guint16)code;
        }
    }
    return codes;
}

static gboolean has_record(const LcTrace *trace, gint64 kind, gint64 call)
{
    const char *name = lc_trace_string(trace, (LcStringId)call);

    return kind <= LC_KIND_TEST || strcmp(name, LC_NOPE_SWITCH_CALL) == 0 ||
           strcmp(name, LC_NOPE_ARRAY_CALL) == 0;
}

static gboolean is_kept(const LcTrace *trace, guint32 process, LcEventId event)
{
    return has_record(trace, lc_trace_cell(trace, process, event, LC_COLUMN_KIND),
                      lc_trace_cell(trace, process, event, LC_COLUMN_CALL));
}

/* Of the `other` events only, since the loss of collectives is told by itself. */
static guint64 count_dropped(const LcTrace *trace)
{
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(trace, &n_calls);
    guint64 count = 0;

    for (const LcCallCount *call = calls; call < calls + n_calls; call++)
        count += call->kind == LC_KIND_OTHER && !has_record(trace, call->kind, call->call) ? call->count : 0;
    return count;
}

static guint32 *number_kept(const LcTrace *trace)
{
    guint32 *indices = g_new(guint32, trace->totals->n_events);

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        guint32 count = 0;

        for (LcEventId event = trace->processes[p].first_event; event < lc_process_end(&trace->processes[p]);
             event++) {
            indices[event] = count;
            count += (guint32)is_kept(trace, p, event);
        }
    }
    return indices;
}

static guint32 index_of(const Writer *writer, guint32 process, LcEventId event)
{
    return writer->indices ? writer->indices[event] : event - writer->trace->processes[process].first_event;
}

/* In NOPE a receive names its send, and a partner is a process rather than a rank. */
static void name_partner(Writer *writer, LcEventId id, LcEvent *event)
{
    const LcTrace *trace = writer->trace;
    gboolean is_send = event->kind == LC_KIND_SEND;
    LcLinks links = lc_trace_links(trace, id, is_send ? LC_FUTURE : LC_PAST);
    guint32 n_messages = 0;

    if (!is_send || (guint32)event->partner >= trace->totals->n_processes)
        event->partner = event->kind == LC_KIND_TEST ? event->partner : LC_NO_PARTNER;
    for (guint32 i = 0; i < links.count; i++) {
        LcEventId other = lc_links_at(&links, i);

        if (!lc_trace_is_event(trace, other))
            continue;

        guint32 process = lc_trace_process_of(trace, other);
        if (n_messages++ == 0 &&
            (is_send || lc_trace_cell(trace, process, other, LC_COLUMN_KIND) == LC_KIND_SEND)) {
            event->partner = (gint32)process;
            event->partner_index = index_of(writer, process, other);
        } else if (!is_send) {
            writer->has_lost_message = TRUE;
        }
    }
}

/* Brings an event from another format into NOPE's terms, and returns its call's code. */
static guint8 adapt(Writer *writer, LcEventId id, LcEvent *event)
{
    static const guint8 plain_codes[] = {[LC_KIND_SEND] = LC_NOPE_MPI_SEND,
                                         [LC_KIND_RECV] = LC_NOPE_MPI_RECV,
                                         [LC_KIND_TEST] = LC_NOPE_MPI_TEST};
    const LcTrace *trace = writer->trace;
    guint16 code = writer->call_codes[event->call];

    name_partner(writer, id, event);
    if (trace->totals->time_is_ns) {
        gint64 end = (event->start + event->duration - trace->totals->first_time) / NS_PER_TICK;

        event->start = (event->start - trace->totals->first_time) / NS_PER_TICK;
        event->duration = end - event->start;
    }
    event->size = MIN(event->size, G_MAXINT32);
    event->wanted_size = MIN(event->wanted_size, G_MAXINT32);
    if (event->communicator != 0 && !writer->has_communicators)
        writer->has_communicators = TRUE;
    if (code == NO_CODE && !writer->has_unknown_call)
        writer->has_unknown_call = TRUE;
    return code == NO_CODE ? plain_codes[event->kind] : (guint8)code;
}

static void encode_event(Writer *writer, GByteArray *out, guint status, guint32 rank, LcEventId id,
                         LcStringId *source_file)
{
    const LcTrace *trace = writer->trace;
    LcEvent event;

    lc_trace_get_event(trace, id, &event);
    if (!has_record(trace, event.kind, event.call))
        return;
    if (event.file != *source_file) {
        lc_nope_encode_file(out, lc_trace_string(trace, event.file));
        *source_file = event.file;
    }
    if (event.kind <= LC_KIND_TEST) {
        guint8 code = event.flags & LC_HAS_RECORDED_CLOCK ? (guint8)writer->call_codes[event.call]
                                                          : adapt(writer, id, &event);
        lc_nope_encode_message(out, status, &event, code, index_of(writer, rank, id));
    } else {
        gboolean is_array = strcmp(lc_trace_string(trace, event.call), LC_NOPE_ARRAY_CALL) == 0;
        lc_nope_encode_monitor(out, status, &event, is_array ? LC_NOPE_ARRAY : LC_NOPE_SWITCH,
                               lc_trace_event_arguments(trace, id));
    }
}

static gboolean write_rank(Writer *writer, guint32 rank, GError **error)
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
        encode_event(writer, bytes, status, rank, process->first_event + index, &source_file);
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

static void list_losses(const Writer *writer, LcConversion *conversion)
{
    const LcTotals *totals = writer->trace->totals;

    lc_conversion_lose(conversion, totals->n_of_kind[LC_KIND_ENTER],
                       _("collectives, and the order that they cause"));
    lc_conversion_lose(conversion, count_dropped(writer->trace),
                       _("events that neither send, receive nor test"));
    lc_conversion_lose(conversion, totals->n_orders, _("order that is not a message"));
    lc_conversion_lose(conversion, writer->has_lost_message, _("further messages to one event"));
    lc_conversion_lose(conversion, totals->n_unmatched_receives * totals->time_is_ns,
                       _("the partners of unmatched receives"));
    lc_conversion_lose(conversion, writer->has_communicators, _("communicators"));
    lc_conversion_lose(conversion, writer->has_unknown_call, _("the names of some calls"));
    lc_conversion_lose(conversion, totals->n_marks_of[LC_TRACK_SLICES], _("slices"));
    lc_conversion_lose(conversion, lc_trace_n_counter_values(writer->trace), _("counters"));
    lc_conversion_lose_other_marks(conversion, writer->trace);
    lc_conversion_lose(conversion, totals->time_is_ns,
                       _("nanoseconds (a tick is a microsecond: open it with --time-unit us)"));
}

gboolean lc_nope_write(const LcTrace *trace, LcConversion *conversion, GError **error)
{
    g_autoptr(LcDraftFolder) draft = lc_draft_folder_new(conversion->path, error);

    if (draft == NULL)
        return FALSE;

    gboolean drops = count_dropped(trace) + trace->totals->n_of_kind[LC_KIND_ENTER] +
                         trace->totals->n_of_kind[LC_KIND_LEAVE] >
                     0;
    g_autofree guint16 *call_codes = find_call_codes(trace);
    g_autofree guint32 *indices = drops ? number_kept(trace) : NULL;
    Writer writer = {trace, draft->draft_path, call_codes, indices, .progress = conversion->progress};
    lc_progress_begin(conversion->progress, _("Writing"), trace->totals->n_events);
    lc_parallel_for(trace->totals->n_processes, write_task, &writer);
    if (writer.error != NULL) {
        g_propagate_error(error, writer.error);
        return FALSE;
    }
    list_losses(&writer, conversion);
    return lc_trace_check(trace, error) && lc_draft_folder_commit(draft, error);
}
