#include "formats/lc-call-stream.h"

#define MPI_PREFIX "mpi_"

LcRegion lc_region_new(LcBuilder *builder, const char *name)
{
    static const char *const quick[] = {"mpi_i", "mpi_test", "mpi_start", "mpi_comm_idup"};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    LcRegion region = {lc_builder_intern(builder, name), LC_REGION_IS_CALL | LC_REGION_IS_BLOCKING};

    if (!g_str_has_prefix(lower, MPI_PREFIX))
        return (LcRegion){region.name, 0};
    for (gsize i = 0; i < G_N_ELEMENTS(quick); i++) {
        if (g_str_has_prefix(lower, quick[i]) && !g_str_has_prefix(lower, "mpi_in"))
            region.traits = LC_REGION_IS_CALL;
    }
    if (strstr(lower, "ssend") != NULL)
        region.traits |= LC_REGION_IS_SYNCHRONOUS;
    if (g_str_has_prefix(lower, "mpi_sendrecv"))
        region.traits |= LC_REGION_IS_EXCHANGE;
    if (strstr(lower, "neighbor_") != NULL)
        region.traits |= LC_REGION_HAS_NEIGHBORS;
    return region;
}

LcFlow lc_flow_of_call(const char *name, LcFlow fallback)
{
    static const struct {
        const char *part;
        LcFlow flow;
    } flows[] = {
        {"neighbor_", LC_FLOW_NEIGHBORS}, {"all", LC_FLOW_ALL_TO_ALL}, {"reduce_scatter", LC_FLOW_ALL_TO_ALL},
        {"barrier", LC_FLOW_ALL_TO_ALL},  {"scan", LC_FLOW_SCAN},      {"bcast", LC_FLOW_FROM_ROOT},
        {"scatter", LC_FLOW_FROM_ROOT},   {"gather", LC_FLOW_TO_ROOT}, {"reduce", LC_FLOW_TO_ROOT},
    };
    g_autofree char *lower = g_ascii_strdown(name, -1);

    /* The calls on windows and files need not wait for anybody. */
    if (g_str_has_prefix(lower, "mpi_win_") || g_str_has_prefix(lower, "mpi_file_"))
        return LC_FLOW_NONE;
    for (gsize i = 0; i < G_N_ELEMENTS(flows) && g_str_has_prefix(lower, MPI_PREFIX); i++) {
        if (strstr(lower, flows[i].part) != NULL)
            return flows[i].flow;
    }
    return fallback;
}

LcTimer lc_timer_new(guint64 origin, guint64 ticks_per_second)
{
    const guint64 ns_per_second = 1000000000;
    guint64 rate = ticks_per_second > 0 ? ticks_per_second : ns_per_second;

    return (LcTimer){origin, ns_per_second / rate,
                     MIN((double)(ns_per_second % rate) / (double)rate, 0.999999999999)};
}

void lc_call_trace_init(LcCallTrace *trace, LcBuilder *builder, gboolean is_explicit)
{
    *trace = (LcCallTrace){.builder = builder,
                           .mpi = lc_mpi_new(builder, !is_explicit),
                           .is_explicit = is_explicit,
                           .silent_exchanges = g_array_new(FALSE, FALSE, sizeof(LcWarning))};
    pthread_mutex_init(&trace->lock, NULL);
}

LcStringId lc_call_trace_name_communicator(const LcCallTrace *trace, GHashTable *taken, const char *name,
                                           guint32 id)
{
    g_autoptr(GString) text = g_string_new(name);

    while (text->len == 0 ||
           !g_hash_table_add(taken, GUINT_TO_POINTER(lc_builder_intern(trace->builder, text->str))))
        g_string_append_printf(text, "%s#%u", text->len > 0 ? " " : "", id);
    return lc_builder_intern(trace->builder, text->str);
}

/* An exchange with MPI_PROC_NULL rightly has no records, so only a producer that never writes any
 * is taken to have lost them. */
void lc_call_trace_finish(LcCallTrace *trace)
{
    for (guint i = 0; i < trace->silent_exchanges->len && !trace->has_full_exchange; i++) {
        const LcWarning *silent = &g_array_index(trace->silent_exchanges, LcWarning, i);

        lc_builder_warn(trace->builder, LC_CAUSE_SILENT_CALL, silent);
        lc_mpi_note_gap(trace->mpi, (LcNodeRef){silent->process, silent->index});
    }
    g_array_unref(trace->silent_exchanges);
    pthread_mutex_destroy(&trace->lock);
}

void lc_call_stream_begin(LcCallStream *stream, LcCallTrace *trace, LcProcessWriter *writer)
{
    *stream = (LcCallStream){.trace = trace, .writer = writer, .now = G_MININT64};
    stream->blank =
        (LcEvent){.flags = LC_HAS_START | LC_HAS_END, .partner = LC_NO_PARTNER, .offset = LC_NO_OFFSET};
    lc_track_writer_init(&stream->tracks, trace->builder, writer->process, writer->scratch);
}

void lc_call_stream_warn(const LcCallStream *stream, LcWarning *warning, const char *detail)
{
    LcNodeRef place = lc_call_stream_next(stream);

    if (warning->count++ == 0)
        *warning = lc_warning_at(place.process, place.index, LC_NO_OFFSET, "%s", detail);
}

static void warn_of_region(const LcCallStream *stream, LcWarning *warning, LcStringId name)
{
    lc_call_stream_warn(stream, warning,
                        warning->count > 0 || name == 0 ? "?"
                                                        : lc_builder_string(stream->trace->builder, name));
}

void lc_call_stream_note_gap(LcCallStream *stream)
{
    lc_mpi_note_gap(stream->trace->mpi, lc_call_stream_next(stream));
}

void lc_call_stream_release(LcCallStream *stream)
{
    gboolean is_in_call = lc_call_stream_call(stream) != NULL;

    for (LcEvent *event = stream->held; event < stream->held + stream->n_held; event++) {
        if (is_in_call && event->kind != LC_KIND_ENTER)
            event->duration = stream->now - event->start;
        lc_process_writer_add(stream->writer, event);
    }
    stream->n_held = 0;
}

LcEvent *lc_call_stream_add(LcCallStream *stream, gint64 time, LcKind kind, LcStringId fallback)
{
    LcOpenSlice *call = lc_call_stream_call(stream);

    lc_call_stream_advance(stream, time);
    if (G_UNLIKELY(call == NULL || stream->n_held == LC_BLOCK_ROWS))
        lc_call_stream_release(stream);
    if (G_UNLIKELY(stream->n_held == stream->capacity)) {
        stream->capacity = MAX(stream->capacity * 2, 4);
        stream->held = g_renew(LcEvent, stream->held, stream->capacity);
    }

    LcEvent *event = &stream->held[stream->n_held++];
    *event = stream->blank;
    event->kind = kind;
    event->call = call ? call->name : fallback;
    event->start = call ? call->start : stream->now;
    if (call != NULL) {
        call->key |= LC_REGION_HAS_RECORDS;
        event->flags |= call->key & LC_REGION_IS_BLOCKING ? LC_IS_BLOCKING : 0U;
        event->flags |=
            kind == LC_KIND_SEND && (call->key & LC_REGION_IS_SYNCHRONOUS) ? LC_IS_SYNCHRONOUS : 0U;
    }
    return event;
}

/* The return of a blocking synchronous send is its completion. */
static void complete_send(LcCallStream *stream)
{
    const guint32 needed = LC_IS_SYNCHRONOUS | LC_IS_BLOCKING;

    if (stream->n_held == 0 || (stream->held[stream->n_held - 1].flags & needed) != needed)
        return;

    LcEvent ending = stream->held[stream->n_held - 1];
    lc_call_stream_release(stream);
    ending.kind = LC_KIND_OTHER;
    ending.flags = (ending.flags & ~(guint32)LC_IS_SYNCHRONOUS) | LC_ENDS_SEND;
    ending.start = stream->now;
    ending.posted = 1;
    lc_process_writer_add(stream->writer, &ending);
}

static void close_innermost(LcCallStream *stream)
{
    const LcOpenSlice *top = &stream->tracks.stack[stream->tracks.depth - 1];

    if (!stream->trace->is_explicit)
        complete_send(stream);
    if ((top->key & LC_REGION_IS_EXCHANGE) && !(top->key & LC_REGION_HAS_RECORDS))
        warn_of_region(stream, &stream->silent, top->name);
    else if ((top->key & LC_REGION_IS_EXCHANGE) && !stream->trace->has_full_exchange)
        stream->trace->has_full_exchange = TRUE;
    lc_call_stream_release(stream);
    lc_track_writer_close(&stream->tracks, stream->now);
}

/* A stray costs a search of the stack, so that is kept short. */
#define DEEPEST_SEARCH 256

void lc_call_stream_leave_slowly(LcCallStream *stream, LcStringId name)
{
    const LcTrackWriter *tracks = &stream->tracks;
    guint32 searched = MIN(tracks->depth, DEEPEST_SEARCH);
    guint32 above = 0;

    while (above < searched && name != 0 && tracks->stack[tracks->depth - 1 - above].name != name)
        above++;
    if (above == searched) {
        warn_of_region(stream, &stream->unbalanced, name);
        return;
    }
    for (; above > 0; above--) {
        warn_of_region(stream, &stream->unbalanced, tracks->stack[tracks->depth - 1].name);
        close_innermost(stream);
    }
    close_innermost(stream);
}

void lc_call_stream_end(LcCallStream *stream)
{
    LcCallTrace *trace = stream->trace;
    LcTrackWriter *tracks = &stream->tracks;
    const LcOpenSlice *call = stream->is_cut ? NULL : lc_call_stream_call(stream);

    if (call != NULL && stream->n_held == 0)
        lc_call_stream_add(stream, stream->now, LC_KIND_OTHER, 0);
    if (call != NULL)
        stream->held[stream->n_held - 1].flags |= LC_IS_UNFINISHED;
    for (guint32 depth = tracks->depth; depth > 0 && !stream->is_cut; depth--)
        warn_of_region(stream, &stream->unbalanced, tracks->stack[depth - 1].name);
    lc_call_stream_release(stream);
    lc_track_writer_finish(tracks, stream->now);
    lc_builder_warn(trace->builder, LC_CAUSE_UNBALANCED_SLICE, &stream->unbalanced);
    if (stream->silent.count > 0 && !trace->is_explicit) {
        pthread_mutex_lock(&trace->lock);
        g_array_append_val(trace->silent_exchanges, stream->silent);
        pthread_mutex_unlock(&trace->lock);
    }
    g_clear_pointer(&stream->held, g_free);
}
