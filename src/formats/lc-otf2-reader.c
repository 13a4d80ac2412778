/* Reads an archive's locations side by side. */
#include "formats/lc-otf2-private.h"

#include "base/lc-parallel.h"
#include "trace/lc-pairs.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define UNUSED G_GNUC_UNUSED
#define LITTLE_ENDIAN_CHUNK 0x42
#define RECORDS_PER_STEP 100000

/* libotf2 looks a location up by walking a list, so a handle serves only this many. */
#define MOST_LOCATIONS_PER_TASK 64

typedef struct {
    char *anchor;
    const char *folder; /* that holds it */
    const char *stem;
    LcOtf2Definitions definitions;
    LcStringId names[LC_OTF2_N_NAMES];
    OTF2_EvtReaderCallbacks *callbacks;
    guint locations_per_task;
    uint64_t chunk_size;
    LcProgress *progress;
    LcProcessWriter *writers[LC_MAX_WORKERS];
    GArray *thread_ends[LC_MAX_WORKERS];
} Reader;

void lc_otf2_line_warn(LcOtf2Line *line, LcCause cause, const char *format, ...)
{
    char detail[sizeof line->warnings->detail];
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    lc_call_stream_warn(&line->stream, &line->warnings[cause], detail);
}

static void apply_attribute(LcOtf2Line *line, LcEvent *event, LcOtf2Attribute attribute,
                            OTF2_AttributeValue value)
{
    const LcOtf2Definitions *definitions = line->definitions;
    LcNodeRef own = lc_call_stream_next(&line->stream);
    LcNodeRef other = {(guint32)(value.uint64 >> 32), (guint32)value.uint64};
    const LcOtf2Communicator *communicator;

    own.index--;
    switch (attribute) {
    case LC_OTF2_BEGUN_AT:
        if (other.process != own.process ? other.process < LC_MAX_PROCESSES : other.index < own.index)
            event->posted = lc_posted_at(other, own);
        break;
    case LC_OTF2_UNFINISHED:
        event->flags = (event->flags | LC_IS_UNFINISHED) & ~(guint32)LC_HAS_END;
        break;
    case LC_OTF2_COMMUNICATOR:
        communicator = lc_map_get_pointer(&definitions->communicators, value.commRef);
        event->communicator = communicator ? communicator->name : 0;
        break;
    case LC_OTF2_PARTNER:
        event->partner = value.int32;
        event->flags |= LC_HAS_PARTNER;
        break;
    case LC_OTF2_FLOW:
        event->flags |= lc_flow_to_flags(value.uint8 % LC_N_FLOWS);
        break;
    case LC_OTF2_SOURCE:
        line->source = lc_map_get(&definitions->sources, value.sourceCodeLocationRef);
        break;
    default:
        lc_process_writer_add_cause(line->stream.writer, own.index, other, (LcEdgeType)attribute);
    }
}

/* Without an event, only a source location counts. */
static void apply_attributes(LcOtf2Line *line, LcEvent *event, const OTF2_AttributeList *attributes)
{
    for (uint32_t i = 0, count = OTF2_AttributeList_GetNumberOfElements(attributes); i < count; i++) {
        OTF2_AttributeRef id;
        OTF2_Type type;
        OTF2_AttributeValue value = {0};

        OTF2_AttributeList_GetAttributeByIndex(attributes, i, &id, &type, &value);

        guint64 known = lc_map_get(&line->definitions->attributes, id);
        if (known == 1 + LC_OTF2_SOURCE || (known != 0 && event != NULL))
            apply_attribute(line, event, (LcOtf2Attribute)(known - 1), value);
    }
}

LcEvent *lc_otf2_line_add(LcOtf2Line *line, OTF2_TimeStamp ticks, LcKind kind, LcOtf2Name fallback,
                          const OTF2_AttributeList *attributes)
{
    LcEvent *event = lc_call_stream_add(&line->stream, lc_timer_ns(&line->definitions->timer, ticks), kind,
                                        line->names[fallback]);

    if (line->definitions->attributes.count > 0 && attributes != NULL)
        apply_attributes(line, event, attributes);
    lc_event_set_source(event, line->source);
    return event;
}

static inline gboolean find_region(LcOtf2Line *line, guint64 id, LcRegion *region)
{
    guint64 word = lc_map_get(&line->definitions->regions, id);

    *region = (LcRegion){(LcStringId)(word >> 32), (guint32)word >> 1};
    if (G_UNLIKELY(word == 0))
        lc_otf2_line_warn(line, LC_CAUSE_BAD_REFERENCE, "region %" G_GUINT64_FORMAT, id);
    return word != 0;
}

static OTF2_CallbackCode on_enter(LC_OTF2_RECORD, OTF2_RegionRef id)
{
    LcOtf2Line *line = data;
    LcRegion region;

    line->source = 0;
    if (line->definitions->sources.count > 0)
        apply_attributes(line, NULL, attributes);
    if (find_region(line, id, &region))
        lc_call_stream_enter(&line->stream, lc_timer_ns(&line->definitions->timer, ticks), region);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(LC_OTF2_RECORD, OTF2_RegionRef id)
{
    LcOtf2Line *line = data;
    LcRegion region;

    line->source = 0;
    if (find_region(line, id, &region))
        lc_call_stream_leave(&line->stream, lc_timer_ns(&line->definitions->timer, ticks), region.name);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_RegionRef region_of_context(const LcOtf2Line *line, OTF2_CallingContextRef context)
{
    return (OTF2_RegionRef)(lc_map_get(&line->definitions->contexts, context) - 1);
}

static OTF2_CallbackCode on_context_enter(LC_OTF2_RECORD, OTF2_CallingContextRef context,
                                          uint32_t distance UNUSED)
{
    return on_enter(location, ticks, position, data, attributes, region_of_context(data, context));
}

static OTF2_CallbackCode on_context_leave(LC_OTF2_RECORD, OTF2_CallingContextRef context)
{
    return on_leave(location, ticks, position, data, attributes, region_of_context(data, context));
}

static OTF2_CallbackCode on_metric(LC_OTF2_RECORD, OTF2_MetricRef id, uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    LcOtf2Line *line = data;
    const GArray *counters = lc_map_get_pointer(&line->definitions->metrics, id);

    if (counters == NULL || counters->len < count) {
        lc_otf2_line_warn(line, LC_CAUSE_BAD_REFERENCE, "metric %u", id);
        return OTF2_CALLBACK_SUCCESS;
    }
    for (guint i = 0; i < count; i++) {
        const LcOtf2Counter *counter = &g_array_index(counters, LcOtf2Counter, i);
        double value = types[i] == OTF2_TYPE_DOUBLE  ? values[i].floating_point
                       : types[i] == OTF2_TYPE_INT64 ? (double)values[i].signed_int
                                                     : (double)values[i].unsigned_int;

        lc_track_writer_count(&line->stream.tracks, &counter->track,
                              lc_timer_ns(&line->definitions->timer, ticks), value * counter->scale);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_measurement(LC_OTF2_RECORD, OTF2_MeasurementMode mode)
{
    LcOtf2Line *line = data;

    if (mode == OTF2_MEASUREMENT_OFF) {
        lc_call_stream_warn(&line->stream, &line->warnings[LC_CAUSE_MEASUREMENT_OFF], "");
        lc_call_stream_note_gap(&line->stream);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program(LC_OTF2_RECORD, OTF2_StringRef name, uint32_t count,
                                    const OTF2_StringRef *arguments)
{
    const LcOtf2Line *line = data;
    GString *properties = line->stream.writer->process->properties;
    g_autoptr(GString) joined = g_string_new(NULL);

    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(joined, "%s%s", i > 0 ? " " : "",
                               lc_otf2_string(line->definitions, arguments[i]));
    lc_pairs_add(properties, "program", lc_otf2_string(line->definitions, name));
    lc_pairs_add(properties, "arguments", joined->str);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_EvtReaderCallbacks *callbacks_new(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();

    LC_OTF2_LISTEN(Enter, on_enter);
    LC_OTF2_LISTEN(Leave, on_leave);
    LC_OTF2_LISTEN(CallingContextEnter, on_context_enter);
    LC_OTF2_LISTEN(CallingContextLeave, on_context_leave);
    LC_OTF2_LISTEN(Metric, on_metric);
    LC_OTF2_LISTEN(MeasurementOnOff, on_measurement);
    LC_OTF2_LISTEN(ProgramBegin, on_program);
    lc_otf2_listen_to_mpi(callbacks);
    lc_otf2_listen_to_threads(callbacks);
    return callbacks;
}

static OTF2_Reader *open_archive(const char *anchor)
{
    lc_otf2_catch_errors();

    OTF2_Reader *archive = OTF2_Reader_Open(anchor);
    if (archive != NULL)
        OTF2_Reader_SetSerialCollectiveCallbacks(archive);
    return archive;
}

/* What can be told of a location's file without libotf2. */
typedef struct {
    int failure; /* an errno value */
    gint64 size;
    gboolean is_cut;
    guint64 n_sound_records;
} Survey;

/* In a file that is cut off, libotf2 goes on reading whatever its buffer held before. Only whole
 * chunks are safe, and each begins with its byte order and the numbers of its first and last record. */
static Survey survey_file(const char *path, guint64 chunk_size)
{
    static const char end_marker[] = "\2\1";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Survey survey = {.failure = fd < 0 ? errno : 0, .n_sound_records = G_MAXUINT64};
    guint8 tail[4];
    guint8 header[18];

    if (fd < 0)
        return survey;
    survey.size = lseek(fd, 0, SEEK_END);
    survey.is_cut = pread(fd, tail, sizeof tail, survey.size - (off_t)sizeof tail) != sizeof tail ||
                    memmem(tail, sizeof tail, end_marker, strlen(end_marker)) == NULL;
    if (survey.is_cut) {
        gint64 last_whole = survey.size / (gint64)MAX(chunk_size, 1) - 1;
        guint64 last = 0;

        if (last_whole >= 0 &&
            pread(fd, header, sizeof header, last_whole * (gint64)chunk_size) == sizeof header)
            memcpy(&last, header + 10, sizeof last);
        survey.n_sound_records = last == 0                          ? 0
                                 : header[1] == LITTLE_ENDIAN_CHUNK ? GUINT64_FROM_LE(last)
                                                                    : GUINT64_FROM_BE(last);
    }
    close(fd);
    return survey;
}

static Survey survey_location(const Reader *reader, OTF2_LocationRef location, const char *ending)
{
    g_autofree char *path =
        g_strdup_printf("%s/%s/%" G_GUINT64_FORMAT ".%s", reader->folder, reader->stem, location, ending);

    return survey_file(path, reader->chunk_size);
}

/* They hold the clock's offsets, and the tables that translate the location's ids. */
static gboolean read_local_definitions(const Reader *reader, OTF2_Reader *archive, OTF2_LocationRef location,
                                       uint64_t *count)
{
    Survey survey = survey_location(reader, location, "def");

    if (survey.failure != 0 || survey.is_cut)
        return survey.failure == ENOENT;

    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(archive, location);
    gboolean is_read = definitions != NULL &&
                       OTF2_Reader_ReadAllLocalDefinitions(archive, definitions, count) == OTF2_SUCCESS;
    if (definitions != NULL)
        OTF2_Reader_CloseDefReader(archive, definitions);
    return is_read;
}

/* Returns FALSE if libotf2 fails. */
static gboolean read_sound_records(const Reader *reader, OTF2_Reader *archive, OTF2_LocationRef location,
                                   guint64 limit, gboolean has_definitions, LcOtf2Line *line, guint64 *total)
{
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(archive, location);
    gboolean is_sound = events != NULL && OTF2_Reader_RegisterEvtCallbacks(archive, events, reader->callbacks,
                                                                           line) == OTF2_SUCCESS;

    /* libotf2 would look for them on every record. */
    if (is_sound && !has_definitions) {
        OTF2_EvtReader_ApplyMappingTables(events, false);
        OTF2_EvtReader_ApplyClockOffsets(events, false);
    }
    for (uint64_t count = RECORDS_PER_STEP; is_sound && count == RECORDS_PER_STEP && *total < limit;
         *total += count) {
        if (lc_builder_is_aborted(reader->definitions.calls.builder) ||
            !lc_progress_advance(reader->progress, 0))
            break;
        count = 0;
        is_sound = OTF2_Reader_ReadLocalEvents(archive, events, MIN(RECORDS_PER_STEP, limit - *total),
                                               &count) == OTF2_SUCCESS;
    }
    if (events != NULL)
        OTF2_Reader_CloseEvtReader(archive, events);
    return is_sound;
}

static void read_records(const Reader *reader, OTF2_Reader *archive, const LcOtf2Location *location,
                         LcOtf2Line *line)
{
    Survey survey = survey_location(reader, location->id, "evt");
    uint64_t n_definitions = 0;
    guint64 total = 0;

    lc_otf2_catch_errors();
    if (survey.failure == ENOENT && location->n_records == 0)
        return;

    /* No record is shorter than a byte. */
    guint64 limit = MIN(survey.n_sound_records, (guint64)MAX(survey.size, 0));
    if (survey.failure != 0)
        lc_otf2_line_warn(line, LC_CAUSE_UNREADABLE_FILE, "%s", g_strerror(survey.failure));
    else if (!read_local_definitions(reader, archive, location->id, &n_definitions))
        lc_otf2_line_warn(line, LC_CAUSE_UNREADABLE_FILE, "%" G_GUINT64_FORMAT ".def", location->id);
    else if (limit > 0 &&
             !read_sound_records(reader, archive, location->id, limit, n_definitions > 0, line, &total))
        lc_otf2_line_warn(line, LC_CAUSE_BAD_RECORD, "%s", lc_otf2_complaint());
    else if (survey.is_cut)
        lc_otf2_line_warn(line, LC_CAUSE_CUT_FILE, "%s", "");
    else if (total != location->n_records)
        lc_otf2_line_warn(line, LC_CAUSE_WRONG_COUNT, "%" G_GUINT64_FORMAT " ≠ %" G_GUINT64_FORMAT,
                          location->n_records, total);
    line->stream.is_cut = survey.is_cut || line->warnings[LC_CAUSE_BAD_RECORD].count > 0;
    lc_progress_advance(reader->progress, (guint64)MAX(survey.size, 0));
}

static void read_location(Reader *reader, OTF2_Reader *archive, guint32 process, guint worker)
{
    LcOtf2Definitions *definitions = &reader->definitions;
    const LcOtf2Location *location = &g_array_index(definitions->locations, LcOtf2Location, process);
    g_autofree char *file = g_strdup_printf("%s/%" G_GUINT64_FORMAT ".evt", reader->stem, location->id);
    g_autoptr(GArray) open_teams = g_array_new(FALSE, FALSE, sizeof(LcOtf2Team));
    LcProcessWriter *writer = reader->writers[worker];
    LcOtf2Line line = {.definitions = definitions,
                       .names = reader->names,
                       .open_collective = LC_NO_EVENT,
                       .last_fork = LC_NO_EVENT,
                       .open_teams = open_teams,
                       .thread_ends = reader->thread_ends[worker]};

    if (!lc_process_writer_begin(writer, process, file))
        return;
    writer->process->name = location->name ? location->name : writer->process->name;
    writer->process->group = location->host;
    writer->process->leader = location->leader;
    lc_call_stream_begin(&line.stream, &definitions->calls, writer);
    read_records(reader, archive, location, &line);
    if (*definitions->creator != '\0')
        lc_pairs_add(writer->process->properties, "creator", definitions->creator);
    lc_otf2_line_end_mpi(&line);
    lc_call_stream_end(&line.stream);
    lc_map_clear(&line.teams, NULL);
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        if (line.warnings[cause].count > 0)
            lc_builder_warn(writer->builder, cause, &line.warnings[cause]);
    }
}

static void fail(LcBuilder *builder, const char *name, const char *cause)
{
    lc_builder_abort(
        builder, g_error_new(LC_ERROR, LC_ERROR_UNREADABLE, _("%s cannot be read as OTF2: %s"), name, cause));
}

/* A handle of libotf2 is for one thread, so each task opens its own. */
static void read_locations(gsize task, guint worker, gpointer data)
{
    Reader *reader = data;
    const GArray *locations = reader->definitions.locations;
    LcBuilder *builder = reader->definitions.calls.builder;
    guint32 first = (guint32)task * reader->locations_per_task;
    guint32 end = MIN(first + reader->locations_per_task, locations->len);
    OTF2_Reader *archive = open_archive(reader->anchor);

    if (archive == NULL) {
        fail(builder, reader->stem, lc_otf2_complaint());
        return;
    }
    if (reader->writers[worker] == NULL) {
        reader->writers[worker] = lc_process_writer_new(builder);
        reader->thread_ends[worker] = g_array_new(FALSE, FALSE, sizeof(LcOtf2ThreadEnd));
    }
    for (guint32 process = first; process < end; process++)
        OTF2_Reader_SelectLocation(archive, g_array_index(locations, LcOtf2Location, process).id);
    OTF2_Reader_OpenDefFiles(archive);
    OTF2_Reader_OpenEvtFiles(archive);
    for (guint32 process = first; process < end; process++)
        read_location(reader, archive, process, worker);
    OTF2_Reader_Close(archive);
}

static void read_events(Reader *reader, LcBuilder *builder)
{
    static const char *const names[LC_OTF2_N_NAMES] = {
        "send", "receive",       "request",     "collective",   "fork",
        "join", "thread_create", "thread_wait", "thread_begin", "thread_end"};
    g_autoptr(GArray) thread_ends = g_array_new(FALSE, FALSE, sizeof(LcOtf2ThreadEnd));
    guint count = reader->definitions.locations->len;

    for (LcOtf2Name name = 0; name < LC_OTF2_N_NAMES; name++)
        reader->names[name] = lc_builder_intern(builder, names[name]);
    reader->callbacks = callbacks_new();
    reader->locations_per_task = CLAMP(count / (8 * lc_parallel_workers()), 1, MOST_LOCATIONS_PER_TASK);
    lc_parallel_for((count + reader->locations_per_task - 1) / reader->locations_per_task, read_locations,
                    reader);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++) {
        g_autoptr(GArray) ends = reader->thread_ends[worker];

        if (ends != NULL)
            g_array_append_vals(thread_ends, ends->data, ends->len);
        g_clear_pointer(&reader->writers[worker], lc_process_writer_free);
    }
    lc_otf2_link_threads(builder, thread_ends);
    OTF2_EvtReaderCallbacks_Delete(reader->callbacks);
}

void lc_otf2_read(const LcSource *source, LcBuilder *builder, LcProgress *progress)
{
    g_autoptr(LcStage) stage =
        source->is_archive ? lc_stage_new(source, lc_otf2_staged_name, FALSE, builder, progress) : NULL;
    Reader reader = {.folder = stage ? stage->folder : source->path,
                     .stem = stage ? LC_OTF2_STAGED_NAME : source->stem,
                     .progress = stage ? NULL : progress};

    if (lc_builder_is_aborted(builder))
        return;

    g_autofree char *name = g_strconcat(reader.stem, LC_OTF2_SUFFIX, NULL);
    g_autofree char *anchor = reader.anchor = g_build_filename(reader.folder, name, NULL);
    OTF2_Reader *archive = open_archive(anchor);
    if (archive == NULL) {
        fail(builder, name, lc_otf2_complaint());
        return;
    }

    g_autofree char *definitions = g_strconcat(reader.stem, ".def", NULL);
    g_autofree char *path = g_build_filename(reader.folder, definitions, NULL);
    uint64_t definition_chunk_size;
    OTF2_Reader_GetChunkSize(archive, &reader.chunk_size, &definition_chunk_size);
    lc_builder_use_nanoseconds(builder);
    if (survey_file(path, definition_chunk_size).is_cut) {
        fail(builder, definitions, _("it is cut off"));
    } else {
        if (lc_otf2_definitions_read(&reader.definitions, archive, builder))
            read_events(&reader, builder);
        else
            fail(builder, definitions, lc_otf2_complaint());
        lc_otf2_definitions_clear(&reader.definitions);
    }
    OTF2_Reader_Close(archive);
}
