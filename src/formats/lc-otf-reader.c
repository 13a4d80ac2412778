/* Reads an OTF trace's streams side by side. A stream may hold several processes. */
#include "formats/lc-otf-private.h"

#include "base/lc-parallel.h"
#include "trace/lc-pairs.h"

#include <errno.h>

#define UNUSED G_GNUC_UNUSED
#define RECORDS_PER_STEP 100000

typedef struct {
    char *stub;       /* the path without endings */
    const char *stem; /* for messages */
    OTF_MasterControl *streams;
    LcOtfDefinitions definitions;
    LcStringId send_name;
    LcStringId receive_name;
    LcProgress *progress;
} Reader;

typedef struct {
    LcCallStream stream;
    guint64 source;    /* of the innermost region */
    LcMap collectives; /* matching id → the LcEvent that entered it, with its index as `posted` */
    LcWarning undefined;
    LcWarning unmodelled;
} Line;

typedef struct {
    const LcOtfDefinitions *definitions;
    const Reader *reader;
    guint32 id;
    LcMap lines; /* by process id */
    LcWarning unknown;
} Stream;

static Line *find_line(const Stream *stream, guint32 process)
{
    return lc_map_get_pointer(&stream->lines, process);
}

static gint64 time_of(const Stream *stream, uint64_t ticks)
{
    return lc_timer_ns(&stream->definitions->timer, ticks);
}

static guint64 look_up(const Stream *stream, Line *line, const LcMap *map, const char *what, guint32 id)
{
    guint64 value = lc_otf_look_up(map, stream->id, id);

    if (G_UNLIKELY(value == 0)) {
        g_autofree char *detail = g_strdup_printf("%s %x", what, id);
        lc_call_stream_warn(&line->stream, &line->undefined, detail);
    }
    return value;
}

static int on_enter(Stream *stream, uint64_t ticks, uint32_t function, uint32_t process, uint32_t source)
{
    Line *line = find_line(stream, process);

    if (line != NULL) {
        const LcRegion *region =
            (gpointer)(guintptr)lc_otf_look_up(&stream->definitions->functions, stream->id, function);

        line->source = lc_otf_look_up(&stream->definitions->sources, stream->id, source);
        lc_call_stream_enter(&line->stream, time_of(stream, ticks), region ? *region : (LcRegion){0});
    }
    return OTF_RETURN_OK;
}

static int on_leave(Stream *stream, uint64_t ticks, uint32_t function, uint32_t process)
{
    Line *line = find_line(stream, process);

    if (line != NULL) {
        const LcRegion *region =
            (gpointer)(guintptr)lc_otf_look_up(&stream->definitions->functions, stream->id, function);

        line->source = 0;
        lc_call_stream_leave(&line->stream, time_of(stream, ticks),
                             region && function != 0 ? region->name : 0);
    }
    return OTF_RETURN_OK;
}

static LcEvent *add_event(const Stream *stream, Line *line, uint64_t ticks, LcKind kind, LcStringId name,
                          uint32_t source)
{
    LcEvent *event = lc_call_stream_add(&line->stream, time_of(stream, ticks), kind, name);
    guint64 own = lc_otf_look_up(&stream->definitions->sources, stream->id, source);

    lc_event_set_source(event, own ? own : line->source);
    return event;
}

/* Records name processes, never ranks within a group. Group 0 is none. */
static void set_partner(const Stream *stream, Line *line, LcEvent *event, uint32_t partner, uint32_t group)
{
    const LcOtfDefinitions *definitions = stream->definitions;
    guint64 number = partner ? look_up(stream, line, &definitions->numbers, "process", partner) : 0;

    event->communicator = (LcStringId)lc_otf_look_up(&definitions->groups, stream->id, group);
    if (event->communicator == 0 && group != 0) {
        g_autofree char *name = g_strdup_printf("#%u", group);
        event->communicator = lc_process_writer_intern(line->stream.writer, name);
    }
    if (number != 0) {
        event->partner = (gint32)g_array_index(definitions->processes, LcOtfProcess, number - 1).leader;
        event->flags |= LC_HAS_PARTNER;
    }
}

static int add_message(Stream *stream, uint64_t ticks, LcKind kind, const uint32_t fields[6])
{
    Line *line = find_line(stream, fields[0]);

    if (line != NULL) {
        LcEvent *event = add_event(
            stream, line, ticks, kind,
            kind == LC_KIND_SEND ? stream->reader->send_name : stream->reader->receive_name, fields[5]);

        set_partner(stream, line, event, fields[1], fields[2]);
        event->flags |= LC_HAS_TAG | LC_HAS_SIZE;
        event->tag = (gint32)fields[3];
        event->size = fields[4];
    }
    return OTF_RETURN_OK;
}

#define MESSAGE_HANDLER(function, KIND)                                                                     \
    static int function(Stream *stream, uint64_t ticks, uint32_t process, uint32_t partner, uint32_t group, \
                        uint32_t tag, uint32_t size, uint32_t source)                                       \
    {                                                                                                       \
        return add_message(stream, ticks, KIND, (uint32_t[]){process, partner, group, tag, size, source});  \
    }
MESSAGE_HANDLER(on_send, LC_KIND_SEND)
MESSAGE_HANDLER(on_receive, LC_KIND_RECV)

static int on_collective_begin(Stream *stream, uint64_t ticks, uint32_t process, uint32_t id,
                               uint64_t matching_id, uint32_t group, uint32_t root, uint64_t sent,
                               uint64_t received, uint32_t source)
{
    Line *line = find_line(stream, process);
    const LcOtfOperation *operation =
        line ? (gpointer)(guintptr)look_up(stream, line, &stream->definitions->operations, "collective", id)
             : NULL;

    if (operation == NULL)
        return OTF_RETURN_OK;

    guint32 index = lc_call_stream_next(&line->stream).index;
    LcEvent *event = add_event(stream, line, ticks, LC_KIND_ENTER, operation->name, source);
    set_partner(stream, line, event,
                operation->flow == LC_FLOW_FROM_ROOT || operation->flow == LC_FLOW_TO_ROOT ? root : 0, group);
    event->flags |= LC_HAS_SIZE | lc_flow_to_flags(operation->flow);
    event->size = (gint64)MAX(sent, received);

    LcEvent *enter = g_memdup2(event, sizeof *event);
    enter->posted = index;
    g_free(lc_map_get_pointer(&line->collectives, matching_id));
    lc_map_set_pointer(&line->collectives, matching_id, enter);
    return OTF_RETURN_OK;
}

static int on_collective_end(Stream *stream, uint64_t ticks, uint32_t process, uint64_t matching_id)
{
    Line *line = find_line(stream, process);
    g_autofree LcEvent *enter = line ? lc_map_take_pointer(&line->collectives, matching_id) : NULL;

    if (enter != NULL) {
        guint32 index = lc_call_stream_next(&line->stream).index;
        LcEvent *leave =
            lc_call_stream_add(&line->stream, time_of(stream, ticks), LC_KIND_LEAVE, enter->call);
        LcEvent own = *leave;

        *leave = *enter;
        leave->kind = LC_KIND_LEAVE;
        leave->call = own.call;
        leave->start = own.start;
        leave->posted = index - enter->posted;
    }
    return OTF_RETURN_OK;
}

/* The older record stands at the start of the call, whose return gives the end. */
static int on_collective(Stream *stream, uint64_t ticks, uint32_t process, uint32_t id, uint32_t group,
                         uint32_t root, uint32_t sent, uint32_t received, uint64_t duration, uint32_t source)
{
    const Line *line = find_line(stream, process);

    on_collective_begin(stream, ticks, process, id, G_MAXUINT64, group, root, sent, received, source);
    return on_collective_end(stream, line && lc_call_stream_call(&line->stream) ? ticks : ticks + duration,
                             process, G_MAXUINT64);
}

static int on_counter(Stream *stream, uint64_t ticks, uint32_t process, uint32_t id, uint64_t bits)
{
    Line *line = find_line(stream, process);
    const LcOtfCounter *counter =
        (gpointer)(guintptr)lc_otf_look_up(&stream->definitions->counters, stream->id, id);

    if (line == NULL || counter == NULL)
        return OTF_RETURN_OK;

    guint32 type = counter->properties & OTF_COUNTER_VARTYPE_BITS;
    double value = type == OTF_COUNTER_VARTYPE_DOUBLE   ? OTF_Counter2Double(bits)
                   : type == OTF_COUNTER_VARTYPE_FLOAT  ? OTF_Counter2Float(bits)
                   : OTF_COUNTER_VARTYPE_ISSIGNED(type) ? (double)OTF_Counter2Signed(bits)
                                                        : (double)bits;
    lc_track_writer_count(&line->stream.tracks, &counter->track, time_of(stream, ticks), value);
    return OTF_RETURN_OK;
}

static int on_transfer(Stream *stream, uint64_t ticks UNUSED, uint32_t process)
{
    Line *line = find_line(stream, process);

    if (line != NULL)
        lc_call_stream_warn(&line->stream, &line->unmodelled, "RMA");
    return OTF_RETURN_OK;
}

static int on_unknown(Stream *stream, uint64_t ticks UNUSED, uint32_t process UNUSED, const char *record)
{
    if (stream->unknown.count++ == 0)
        stream->unknown = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%.*s",
                                        (int)MIN(strcspn(record, "\n"), 40), record);
    return OTF_RETURN_OK;
}

static OTF_HandlerArray *handlers_new(Stream *stream)
{
    static const struct {
        guint32 record;
        GCallback handler;
    } table[] = {
        {OTF_ENTER_RECORD, G_CALLBACK(on_enter)},
        {OTF_LEAVE_RECORD, G_CALLBACK(on_leave)},
        {OTF_SEND_RECORD, G_CALLBACK(on_send)},
        {OTF_RECEIVE_RECORD, G_CALLBACK(on_receive)},
        {OTF_COLLOP_RECORD, G_CALLBACK(on_collective)},
        {OTF_BEGINCOLLOP_RECORD, G_CALLBACK(on_collective_begin)},
        {OTF_ENDCOLLOP_RECORD, G_CALLBACK(on_collective_end)},
        {OTF_COUNTER_RECORD, G_CALLBACK(on_counter)},
        {OTF_RMAPUT_RECORD, G_CALLBACK(on_transfer)},
        {OTF_RMAPUTRE_RECORD, G_CALLBACK(on_transfer)},
        {OTF_RMAGET_RECORD, G_CALLBACK(on_transfer)},
        {OTF_UNKNOWN_RECORD, G_CALLBACK(on_unknown)},
    };
    OTF_HandlerArray *handlers = OTF_HandlerArray_open();

    for (gsize i = 0; i < G_N_ELEMENTS(table); i++)
        lc_otf_listen(handlers, table[i].record, table[i].handler, stream);
    return handlers;
}

static gboolean begin_process(const Reader *reader, LcProcessWriter *writer, guint32 number, const char *file)
{
    const LcOtfDefinitions *definitions = &reader->definitions;
    const LcOtfProcess *process = &g_array_index(definitions->processes, LcOtfProcess, number);

    if (!lc_process_writer_begin(writer, number, file))
        return FALSE;
    writer->process->name = process->name ? process->name : writer->process->name;
    writer->process->leader = process->leader;
    if (definitions->creator != NULL)
        lc_pairs_add(writer->process->properties, "creator", definitions->creator);
    return TRUE;
}

static void line_free(gpointer data)
{
    Line *line = data;
    LcProcessWriter *writer = line->stream.writer;

    lc_call_stream_end(&line->stream);
    lc_builder_warn(writer->builder, LC_CAUSE_BAD_REFERENCE, &line->undefined);
    lc_builder_warn(writer->builder, LC_CAUSE_UNMODELLED_CALL, &line->unmodelled);
    lc_process_writer_free(writer);
    lc_map_clear(&line->collectives, g_free);
    g_free(line);
}

/* libotf drops a last line that is cut off, without a word. */
static gboolean ends_with_newline(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    gsize size = file ? g_mapped_file_get_length(file) : 0;

    return size == 0 || g_mapped_file_get_contents(file)[size - 1] == '\n';
}

/* Returns what is wrong with the stream, or LC_N_CAUSES. */
static LcCause read_records(Stream *stream)
{
    const Reader *reader = stream->reader;
    g_autofree char *path = lc_otf_file(reader->stub, stream->id, "events");

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return LC_CAUSE_UNREADABLE_FILE;

    OTF_FileManager *files = OTF_FileManager_open(2);
    OTF_RStream *records = OTF_RStream_open(reader->stub, stream->id, files);
    OTF_HandlerArray *handlers = handlers_new(stream);
    uint64_t count = RECORDS_PER_STEP;

    OTF_RStream_setRecordLimit(records, RECORDS_PER_STEP);
    while (count == RECORDS_PER_STEP && lc_progress_advance(reader->progress, 0))
        count = OTF_RStream_readEvents(records, handlers);
    OTF_HandlerArray_close(handlers);
    OTF_RStream_close(records);
    OTF_FileManager_close(files);
    return !ends_with_newline(path)                               ? LC_CAUSE_CUT_FILE
           : count == OTF_READ_ERROR || stream->unknown.count > 0 ? LC_CAUSE_BAD_LINE
                                                                  : LC_N_CAUSES;
}

static void read_stream(gsize task, guint worker UNUSED, gpointer data)
{
    Reader *reader = data;
    LcOtfDefinitions *definitions = &reader->definitions;
    const OTF_MapEntry *entry = OTF_MasterControl_getEntryByIndex(reader->streams, (uint32_t)task);
    g_autofree char *file = lc_otf_file(reader->stem, entry->argument, "events");
    Stream stream = {.definitions = definitions, .reader = reader, .id = entry->argument};
    guint32 first = LC_NO_PROCESS;

    for (guint32 i = 0; i < entry->n && !lc_builder_is_aborted(definitions->calls.builder); i++) {
        guint32 number = (guint32)lc_map_get(&definitions->numbers, entry->values[i]) - 1;
        g_autoptr(LcProcessWriter) writer = lc_process_writer_new(definitions->calls.builder);

        if (begin_process(reader, writer, number, file)) {
            Line *line = g_new0(Line, 1);

            lc_call_stream_begin(&line->stream, &definitions->calls, g_steal_pointer(&writer));
            lc_map_set_pointer(&stream.lines, entry->values[i], line);
            first = MIN(first, number);
        }
    }

    LcCause cause = read_records(&stream);
    if (cause != LC_N_CAUSES) {
        LcWarning warning =
            lc_warning_at(first, LC_NO_EVENT, LC_NO_OFFSET, "%s",
                          cause == LC_CAUSE_UNREADABLE_FILE ? g_strerror(ENOENT) : stream.unknown.detail);
        warning.count = MAX(stream.unknown.count, 1);
        lc_builder_warn(definitions->calls.builder, cause, &warning);
    }
    for (guint32 i = 0; i < entry->n && cause == LC_CAUSE_CUT_FILE; i++) {
        if (find_line(&stream, entry->values[i]) != NULL)
            find_line(&stream, entry->values[i])->stream.is_cut = TRUE;
    }
    lc_map_clear(&stream.lines, line_free);
    lc_progress_advance(reader->progress, 1);
}

/* They are defined, but no stream holds them. */
static void add_silent_processes(const Reader *reader, LcBuilder *builder)
{
    const LcOtfDefinitions *definitions = &reader->definitions;
    g_autoptr(LcProcessWriter) writer = lc_process_writer_new(builder);
    LcWarning partial = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s", "");
    gboolean is_partial = FALSE;

    for (guint32 p = 0; p < definitions->processes->len; p++) {
        if (OTF_MasterControl_mapReverse(reader->streams,
                                         g_array_index(definitions->processes, LcOtfProcess, p).id) == 0)
            is_partial |= begin_process(reader, writer, p, "");
    }
    if (is_partial)
        lc_builder_warn(builder, LC_CAUSE_PARTIAL_RUN, &partial);
}

static gboolean was_edited_on_windows(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    gsize size = file ? MIN(g_mapped_file_get_length(file), 4096) : 0;
    const char *text = size > 0 ? g_mapped_file_get_contents(file) : NULL;

    return text != NULL && (memchr(text, '\r', size) != NULL || *text == *LC_BYTE_ORDER_MARK);
}

/* libotf can read neither the compressed files that VampirTrace wrote, nor CRLF. */
static gboolean needs_stage(const LcSource *source)
{
    for (guint i = 0; i < source->names->len; i++) {
        if (g_str_has_suffix(source->names->pdata[i], ".z") ||
            was_edited_on_windows(source->path, source->names->pdata[i]))
            return TRUE;
    }
    return source->is_archive;
}

static void fail(LcBuilder *builder, const char *stem, const char *ending)
{
    lc_builder_abort(builder, g_error_new(LC_ERROR, LC_ERROR_UNREADABLE,
                                          _("%s%s is missing, or cannot be read as OTF"), stem, ending));
}

void lc_otf_read(const LcSource *source, LcBuilder *builder, LcProgress *progress)
{
    g_autoptr(LcStage) stage =
        needs_stage(source) ? lc_stage_new(source, lc_otf_staged_name, TRUE, builder, progress) : NULL;

    if (lc_builder_is_aborted(builder))
        return;

    g_autofree char *stub = g_build_filename(stage ? stage->folder : source->path,
                                             stage ? LC_OTF_STAGED_NAME : source->stem, NULL);
    OTF_FileManager *files = OTF_FileManager_open(2);
    Reader reader = {.stub = stub,
                     .stem = source->stem ? source->stem : LC_OTF_STAGED_NAME,
                     .streams = OTF_MasterControl_new(files),
                     .send_name = lc_builder_intern(builder, "send"),
                     .receive_name = lc_builder_intern(builder, "receive"),
                     .progress = progress};

    lc_builder_use_nanoseconds(builder);
    if (!OTF_MasterControl_read(reader.streams, stub) || OTF_MasterControl_getCount(reader.streams) == 0) {
        fail(builder, reader.stem, ".otf");
    } else {
        if (lc_otf_definitions_read(&reader.definitions, stub, reader.streams, builder)) {
            lc_progress_begin(progress, _("Reading"), OTF_MasterControl_getCount(reader.streams));
            lc_parallel_for(OTF_MasterControl_getCount(reader.streams), read_stream, &reader);
            add_silent_processes(&reader, builder);
        } else {
            fail(builder, reader.stem, ".0.def");
        }
        lc_otf_definitions_clear(&reader.definitions);
    }
    OTF_MasterControl_close(reader.streams);
    OTF_FileManager_close(files);
}
