/* Perfetto ties flows to slices, so an event with a message is written as a slice. */
#include "base/lc-text.h"
#include "clocks/lc-vector-text.h"
#include "clocks/lc-vector.h"
#include "formats/lc-chrome.h"

/* With more processes, the vectors would be nearly all of the file. */
#define MOST_VECTOR_ENTRIES 1024
#define UNTIMED_STEP_NS 1000

typedef struct {
    const LcTrace *trace;
    LcConversion *conversion;
    LcSink *out;
    GString *record;
    gint64 *pids;
    gint64 *ends;   /* by process: of its latest event */
    gint64 *starts; /* by event, as written */
    LcVectorText *vector_text;
    guint64 n_records;
    guint64 n_delayed;
    gboolean shares_counters;
} Writer;

static inline void add_text(const Writer *writer, const char *text)
{
    memcpy(lc_string_extend(writer->record, strlen(text)), text, strlen(text) + 1);
}

static void add_number(const Writer *writer, const char *before, gint64 number)
{
    char text[LC_NUMBER_ROOM];

    *lc_put_int(text, number) = '\0';
    add_text(writer, before);
    add_text(writer, text);
}

static void add_string(const Writer *writer, const char *before, const char *text)
{
    add_text(writer, before);
    lc_text_append_json(writer->record, text);
}

static void add_microseconds(const Writer *writer, const char *before, gint64 ns)
{
    guint fraction = (guint)ABS(ns % 1000);

    add_text(writer, before);
    add_number(writer, ns < 0 ? "-" : "", ABS(ns / 1000));
    if (fraction != 0)
        add_text(writer, (char[]){'.', (char)('0' + fraction / 100), (char)('0' + fraction / 10 % 10),
                                  (char)('0' + fraction % 10), '\0'});
}

static void begin_record(Writer *writer, const char *phase, guint32 process, const char *name,
                         const char *category, gint64 time)
{
    g_string_assign(writer->record, writer->n_records++ > 0 ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
    add_text(writer, phase);
    add_number(writer, "\",\"pid\":", writer->pids[process]);
    add_number(writer, ",\"tid\":", (gint64)process + 1);
    add_microseconds(writer, ",\"ts\":", time);
    add_string(writer, ",\"name\":", name);
    if (*category != '\0')
        add_string(writer, ",\"cat\":", category);
}

static void end_record(const Writer *writer, const char *rest)
{
    add_text(writer, rest);
    lc_sink_write(writer->out, writer->record->str, writer->record->len);
}

/* Whether JSON takes it as a number, and gives it back the same. */
static gboolean is_number(const char *text)
{
    const char *digits = text + (*text == '-');
    gsize whole = strspn(digits, "0123456789");
    gsize fraction = digits[whole] == '.' ? strspn(digits + whole + 1, "0123456789") : 0;

    return whole > 0 && whole < 19 && (*digits != '0' || whole == 1) &&
           digits[whole + (fraction > 0 ? fraction + 1 : 0)] == '\0';
}

/* Continues an object, but for the pairs whose keys are in `taken`. */
static void add_pairs(const Writer *writer, const char *pairs, const char *const *taken)
{
    const char *key;
    const char *value;

    while (lc_pairs_next(&pairs, &key, &value)) {
        if (g_strv_contains(taken, key))
            continue;
        add_string(writer, writer->record->str[writer->record->len - 1] == '{' ? "" : ",", key);
        if (is_number(value)) {
            add_text(writer, ":");
            add_text(writer, value);
        } else {
            add_string(writer, ":", value);
        }
    }
}

static void write_metadata(Writer *writer, guint32 process, const char *type, const char *name, gint64 place)
{
    g_autofree char *naming = g_strconcat(type, "_name", NULL);
    g_autofree char *sorting = g_strconcat(type, "_sort_index", NULL);

    begin_record(writer, "M", process, naming, "", 0);
    add_string(writer, ",\"args\":{\"name\":", name);
    end_record(writer, "}}");
    begin_record(writer, "M", process, sorting, "", 0);
    add_number(writer, ",\"args\":{\"sort_index\":", place);
    end_record(writer, "}}");
}

/* A run of processes in one group becomes a process, with them as its threads. */
static void write_processes(Writer *writer)
{
    const LcTrace *trace = writer->trace;
    gint64 pid = 0;
    gboolean is_named = FALSE;

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        const char *name = lc_trace_string(trace, trace->processes[p].name);
        const char *group = lc_trace_string(trace, trace->processes[p].group);

        if (p == 0 || *group == '\0' || trace->processes[p].group != trace->processes[p - 1].group) {
            pid++;
            is_named = FALSE;
        }
        writer->pids[p] = pid;
        writer->ends[p] = G_MININT64;
        if (!lc_conversion_wants_process(writer->conversion, p))
            continue;
        if (!is_named)
            write_metadata(writer, p, "process", *group != '\0' ? group : name, pid);
        is_named = TRUE;
        write_metadata(writer, p, "thread", name, p);
    }
}

/* Small enough for a double to hold, unless one event has millions of messages. */
static gint64 number_message(const LcTrace *trace, LcEventId send, LcEventId receive)
{
    LcLinks causes = lc_trace_links(trace, receive, LC_PAST);
    guint32 place = 0;

    while (lc_links_at(&causes, place) != send)
        place++;
    return (gint64)place * trace->totals->n_events + receive + 1;
}

static void write_flows(Writer *writer, const LcOrderedEvent *event, LcDirection direction, gint64 time)
{
    LcLinks links = lc_trace_links(writer->trace, event->id, direction);

    for (guint32 i = 0; i < links.count; i++) {
        LcEventId other = lc_links_at(&links, i);

        if (!lc_trace_is_event(writer->trace, other) || !lc_conversion_wants_event(writer->conversion, other))
            continue;
        begin_record(writer, direction == LC_PAST ? "f" : "s", event->process, "message", "message", time);
        add_number(writer, ",\"id\":",
                   number_message(writer->trace, direction == LC_PAST ? other : event->id,
                                  direction == LC_PAST ? event->id : other));
        end_record(writer, direction == LC_PAST ? ",\"bp\":\"e\",\"" LC_CHROME_OWN_KEY "\":1}"
                                                : ",\"" LC_CHROME_OWN_KEY "\":1}");
    }
}

static void add_event_arguments(const Writer *writer, const LcOrderedEvent *ordered, const LcEvent *event,
                                const guint32 *vector)
{
    static const char *const own_keys[] = {"event", "kind", "lamport", "vector", NULL};
    const LcTrace *trace = writer->trace;
    guint32 n_processes = trace->totals->n_processes;

    add_string(writer, ",\"args\":{\"event\":", lc_trace_event_name(trace, ordered->id).text);
    add_string(writer, ",\"kind\":", lc_kind_names[event->kind]);
    add_number(writer, ",\"lamport\":", ordered->lamport);
    if (vector != NULL) {
        add_text(writer, ",\"vector\":\"");

        char *end = lc_vector_text_put(writer->vector_text,
                                       lc_string_extend(writer->record, lc_vector_text_room(n_processes)),
                                       vector, n_processes);
        g_string_append_c(g_string_truncate(writer->record, (gsize)(end - writer->record->str)), '"');
    }
    if (event->flags & LC_HAS_TAG)
        add_number(writer, ",\"tag\":", event->tag);
    if (event->flags & LC_HAS_SIZE)
        add_number(writer, ",\"size\":", event->size);
    if (event->flags & LC_HAS_LINE) {
        add_string(writer, ",\"file\":", lc_trace_string(trace, event->file));
        add_number(writer, ",\"line\":", event->line);
    }
    add_pairs(writer, lc_trace_event_arguments(trace, ordered->id), own_keys);
}

/* Viewers drop a flow that ends before it starts, so no event is written before its causes. */
static void write_event(Writer *writer, const LcOrderedEvent *ordered, const guint32 *vector)
{
    const LcTrace *trace = writer->trace;
    LcLinks causes = lc_trace_links(trace, ordered->id, LC_PAST);
    LcEvent event;

    lc_trace_get_event(trace, ordered->id, &event);

    gboolean has_time = (gboolean)trace->totals->has_time;
    gint64 stated_end = has_time ? lc_time_to_output(trace, event.start + event.duration)
                                 : ordered->lamport * (gint64)UNTIMED_STEP_NS + UNTIMED_STEP_NS / 2;
    gint64 start =
        has_time ? lc_time_to_output(trace, event.start) : ordered->lamport * (gint64)UNTIMED_STEP_NS;
    start = writer->starts[ordered->id] = MAX(start, writer->ends[ordered->process]);

    gint64 end = MAX(start, stated_end);
    for (guint32 i = 0; i < causes.count; i++)
        end = MAX(end, lc_trace_is_event(trace, lc_links_at(&causes, i))
                           ? writer->starts[lc_links_at(&causes, i)]
                           : end);
    writer->ends[ordered->process] = end;
    writer->n_delayed += end > stated_end;
    if (!lc_conversion_wants_event(writer->conversion, ordered->id))
        return;

    gboolean is_slice = end > start || event.kind <= LC_KIND_RECV || causes.count > 0 ||
                        lc_trace_links(trace, ordered->id, LC_FUTURE).count > 0;
    begin_record(writer, is_slice ? "X" : "i", ordered->process,
                 event.call ? lc_trace_string(trace, event.call) : lc_kind_names[event.kind],
                 lc_trace_string(trace, event.category), start);
    if (is_slice) {
        add_string(writer, ",\"" LC_CHROME_OWN_KEY "\":", lc_kind_names[event.kind]);
        add_microseconds(writer, ",\"dur\":", end - start);
    }
    add_event_arguments(writer, ordered, &event, vector);
    end_record(writer, "}}");
    write_flows(writer, ordered, LC_PAST, end);
    write_flows(writer, ordered, LC_FUTURE, start);
}

static gboolean write_events(Writer *writer, GError **error)
{
    const LcTrace *trace = writer->trace;
    g_autoptr(LcOrder) order = lc_order_new(trace, 1, G_MAXUINT32, NULL);
    g_autoptr(LcVectorStream) stream =
        trace->totals->n_processes <= MOST_VECTOR_ENTRIES ? lc_vector_stream_new(trace) : NULL;
    const LcOrderedEvent *events;
    gsize count = 0;

    while (writer->out->failure == 0 && lc_progress_advance(writer->conversion->progress, count) &&
           lc_order_next(order, &events, &count)) {
        for (const LcOrderedEvent *event = events; event < events + count; event++) {
            const guint32 *vector = stream ? lc_vector_stream_step(stream, event, error) : NULL;

            if (stream != NULL && vector == NULL)
                return FALSE;
            write_event(writer, event, vector);
        }
    }
    return TRUE;
}

static void write_count(Writer *writer, guint32 process, const LcTrack *track, LcMark mark)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const LcTrace *trace = writer->trace;

    /* A counter belongs to a process, so an id keeps its threads' apart. */
    begin_record(writer, "C", process, lc_trace_string(trace, track->name),
                 lc_trace_string(trace, track->category), lc_time_to_output(trace, mark.start));
    if (writer->shares_counters)
        add_string(writer, ",\"id\":", lc_trace_string(trace, trace->processes[process].name));
    add_text(writer, ",\"args\":{\"value\":");
    add_text(writer, g_ascii_dtostr(number, sizeof number, mark.value));
    end_record(writer, "}}");
}

static void write_mark(Writer *writer, guint32 process, const LcTrack *track, guint32 position)
{
    static const char *const phases[][3] = {/* without length, opening, closing */
                                            [LC_TRACK_SLICES] = {"X", "X", NULL},
                                            [LC_TRACK_STATES] = {"n", "b", "e"},
                                            [LC_TRACK_SPANS] = {"n", "b", "e"},
                                            [LC_TRACK_OBJECTS] = {"O", "N", "D"},
                                            [LC_TRACK_SAMPLES] = {"P", "P", NULL}};
    const LcTrace *trace = writer->trace;
    LcMark mark = lc_track_mark(trace, track, position);
    LcMarkDetails details = lc_track_details(trace, track, position);
    const char *name = lc_trace_string(trace, (LcStringId)mark.name);
    const char *category = details.category != 0 || phases[track->type][2] == NULL
                               ? lc_trace_string(trace, details.category)
                               : lc_track_type_names[track->type];
    gint64 start = lc_time_to_output(trace, mark.start);
    gint64 end = lc_time_to_output(trace, mark.start + mark.duration);

    for (int closes = 0; closes <= (end > start && phases[track->type][2] != NULL); closes++) {
        begin_record(writer, phases[track->type][(end > start) + closes], process, name, category,
                     closes ? end : start);
        if (track->type == LC_TRACK_SLICES)
            add_microseconds(writer, ",\"dur\":", end - start);
        else if (track->type != LC_TRACK_SAMPLES)
            add_number(writer, ",\"id\":", track->first_block);
        add_text(writer, ",\"args\":{");
        add_pairs(writer, closes ? "" : lc_trace_kept(trace, details.arguments), (const char *[]){NULL});
        end_record(writer, "}}");
    }
}

static void write_marks(Writer *writer, guint32 process)
{
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(writer->trace, process, &n_tracks);

    for (const LcTrack *track = tracks;
         track < tracks + n_tracks && lc_progress_advance(writer->conversion->progress, track->n_marks);
         track++) {
        for (guint32 i = 0; i < track->n_marks && writer->out->failure == 0; i++) {
            if (!lc_conversion_wants_mark(writer->conversion, writer->trace, track, i))
                continue;
            if (lc_track_is_counter(track))
                write_count(writer, process, track, lc_track_mark(writer->trace, track, i));
            else
                write_mark(writer, process, track, i);
        }
    }
}

static gboolean do_threads_share_counters(const Writer *writer)
{
    LcMap seen = {0};
    gboolean is_shared = FALSE;

    for (guint32 p = 0; p < writer->trace->totals->n_processes; p++) {
        guint32 n_tracks;
        const LcTrack *tracks = lc_trace_tracks(writer->trace, p, &n_tracks);

        for (guint32 i = 0; i < n_tracks; i++) {
            if (lc_track_is_counter(&tracks[i])) {
                is_shared |= lc_map_get(&seen, tracks[i].name) == (guint64)writer->pids[p];
                lc_map_set(&seen, tracks[i].name, (guint64)writer->pids[p]);
            }
        }
    }
    lc_map_clear(&seen, NULL);
    return is_shared;
}

gboolean lc_chrome_print(const LcTrace *trace, LcConversion *conversion, LcSink *out, GError **error)
{
    const LcTotals *totals = trace->totals;
    g_autoptr(GString) record = g_string_new(NULL);
    g_autofree gint64 *pids = g_new(gint64, totals->n_processes);
    g_autofree gint64 *ends = g_new(gint64, totals->n_processes);
    g_autofree gint64 *starts = g_new(gint64, totals->n_events);
    g_autofree LcVectorText *vector_text = lc_vector_text_new();
    Writer writer = {trace, conversion, out, record, pids, ends, starts, vector_text, 0, 0, FALSE};

    lc_progress_begin(conversion->progress, _("Writing"), totals->n_events + totals->n_marks);
    lc_sink_print(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    write_processes(&writer);
    writer.shares_counters = do_threads_share_counters(&writer);
    for (guint32 p = 0; p < totals->n_processes; p++) {
        if (lc_conversion_wants_process(conversion, p))
            write_marks(&writer, p);
    }
    if (!write_events(&writer, error))
        return FALSE;
    lc_sink_print(out, "\n]}\n");
    lc_conversion_lose(conversion, totals->n_junctions,
                       _("ordering without messages, such as a collective's, but in the clocks"));
    lc_conversion_lose(conversion, totals->n_processes > MOST_VECTOR_ENTRIES,
                       _("the vector clocks of so many processes"));
    lc_conversion_lose(conversion, writer.n_delayed,
                       _("events that end before their causes (they are delayed)"));
    lc_conversion_lose(conversion, totals->has_time && trace->tick_ns == 0,
                       _("a time without a unit (ticks are written as nanoseconds)"));
    return TRUE;
}
