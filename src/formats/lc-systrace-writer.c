/* Writes ftrace's lines in order of time. Records that came from ftrace are written as they were,
 * and all else as app markers. */
#include "base/lc-sort.h"
#include "base/lc-text.h"
#include "formats/lc-ftrace.h"
#include "timeline/lc-kernel.h"

typedef enum { EVENT, OPENING, CLOSING } Part;

typedef struct {
    const LcTrack *track; /* NULL for an event */
    guint32 process;
    guint32 position; /* in the track, or an LcEventId */
    Part part;
} Line;

typedef struct {
    gint64 tid;
    gint64 pid; /* 0 if unknown */
    gint64 cpu;
    const char *name;
} Task;

typedef struct {
    const LcTrace *trace;
    LcConversion *conversion;
    Task *tasks;
    LcMap pids; /* by thread id */
    GArray *lines;
    GArray *times; /* of LcTimed */
    GString *text;
    GString *scratch;
    gboolean needs_nanoseconds;
    guint64 n_overlaps;
    guint64 n_foreign_messages;
} Writer;

/* Threads keep their numbers if all have one, and no two the same. */
static void number_tasks(Writer *writer)
{
    const LcTrace *trace = writer->trace;
    LcMap taken = {0};
    gboolean keeps_ids = TRUE;

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        const char *properties = lc_trace_process_properties(trace, p);
        gboolean is_cpu = lc_pairs_get(properties, "cpu", NULL) != NULL;
        Task *task = &writer->tasks[p];

        *task = (Task){
            lc_pairs_get_number(properties, "tid", 0), lc_pairs_get_number(properties, "pid", 0),
            lc_pairs_get_number(properties, "cpu", 0),
            is_cpu ? "<idle>"
                   : lc_pairs_get(properties, "thread", lc_trace_string(trace, trace->processes[p].name))};
        keeps_ids &= is_cpu || (task->tid > 0 && task->tid < 1000000000 && task->pid >= 0 &&
                                task->pid < 1000000000 && lc_map_get(&taken, (guint64)task->tid) == 0);
        lc_map_set(&taken, (guint64)task->tid, TRUE);
        if (task->pid > 0)
            lc_map_set(&writer->pids, (guint64)task->tid, (guint64)task->pid);
    }
    for (guint32 p = 0; !keeps_ids && p < trace->totals->n_processes; p++) {
        gboolean follows = p > 0 && trace->processes[p].group != 0 &&
                           trace->processes[p].group == trace->processes[p - 1].group;

        writer->tasks[p].tid = (gint64)p + 1;
        writer->tasks[p].pid = follows ? writer->tasks[p - 1].pid : (gint64)p + 1;
    }
    lc_map_clear(&taken, NULL);
}

static void add_line(Writer *writer, Line line, gint64 ticks)
{
    const LcTrace *trace = writer->trace;
    gint64 time = trace->totals->has_time ? lc_time_to_output(trace, ticks) -
                                                MIN(lc_time_to_output(trace, trace->totals->first_time), 0)
                                          : ticks * 1000;

    writer->needs_nanoseconds |= time % 1000 != 0;
    g_array_append_vals(writer->times, &(LcTimed){time, writer->lines->len}, 1);
    g_array_append_val(writer->lines, line);
}

/* What the kernel's own records give is not repeated. */
static gboolean wants_mark(const Writer *writer, const LcTrack *track, guint32 position)
{
    return lc_conversion_wants_mark(writer->conversion, writer->trace, track, position) &&
           strcmp(lc_trace_string(writer->trace, lc_track_details(writer->trace, track, position).category),
                  LC_KERNEL_CATEGORY) != 0;
}

typedef struct {
    Line line;
    gint64 start;
    gint64 end;
} Slice;

static void close_slices(Writer *writer, GArray *open, const Slice *next)
{
    for (; open->len > 0; g_array_set_size(open, open->len - 1)) {
        Slice *last = &g_array_index(open, Slice, open->len - 1);

        if (next != NULL && (last->end > next->start ||
                             (last->end == next->end && last->line.track->depth < next->line.track->depth)))
            return;
        last->line.part = CLOSING;
        add_line(writer, last->line, last->end);
    }
}

static int compare_slices(gconstpointer a, gconstpointer b)
{
    const Slice *left = a;
    const Slice *right = b;

    return (left->start > right->start) - (left->start < right->start);
}

/* Markers can only nest, so a slice is cut at the end of the one that it starts in. */
static void add_slices(Writer *writer, GArray *slices)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Slice));

    g_array_sort(slices, compare_slices);
    for (guint i = 0; i < slices->len; i++) {
        Slice slice = g_array_index(slices, Slice, i);

        close_slices(writer, open, &slice);
        if (open->len > 0 && slice.end > g_array_index(open, Slice, open->len - 1).end) {
            slice.end = g_array_index(open, Slice, open->len - 1).end;
            writer->n_overlaps++;
        }
        add_line(writer, slice.line, slice.start);
        g_array_append_val(open, slice);
    }
    close_slices(writer, open, NULL);
}

static void add_process(Writer *writer, guint32 process)
{
    const LcTrace *trace = writer->trace;
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(trace, process, &n_tracks);
    gint64 now = G_MININT64;

    for (LcEventId event = trace->processes[process].first_event;
         event < lc_process_end(&trace->processes[process]); event++) {
        now = MAX(now, trace->totals->has_time ? lc_trace_cell(trace, process, event, LC_COLUMN_START)
                                               : lc_trace_lamport(trace, event));
        if (lc_conversion_wants_event(writer->conversion, event))
            add_line(writer, (Line){NULL, process, event, EVENT}, now);
    }
    for (const LcTrack *track = tracks; track < tracks + n_tracks && trace->totals->has_time; track++) {
        for (guint32 i = 0; (track->type == LC_TRACK_SLICES || track->type == LC_TRACK_SPANS ||
                             lc_track_is_counter(track)) &&
                            i < track->n_marks;
             i++) {
            LcMark mark = lc_track_mark(trace, track, i);
            Line line = {track, process, i, OPENING};

            if (!wants_mark(writer, track, i))
                continue;
            if (track->type == LC_TRACK_SLICES)
                g_array_append_vals(slices, &(Slice){line, mark.start, mark.start + mark.duration}, 1);
            else
                add_line(writer, line, mark.start);
            if (track->type == LC_TRACK_SPANS &&
                lc_pairs_get(lc_trace_kept(trace, lc_track_details(trace, track, i).arguments), "step",
                             NULL) == NULL)
                add_line(writer, (Line){track, process, i, CLOSING}, mark.start + mark.duration);
        }
    }
    add_slices(writer, slices);
}

/* `reserved` has the characters that would end the field. */
static void add_field(const Writer *writer, const char *before, const char *text, const char *reserved)
{
    gsize start = g_string_append(writer->text, before)->len;

    lc_text_append_visible(writer->text, text);
    g_strdelimit(writer->text->str + start, reserved, '_');
}

static void add_name(const Writer *writer, const char *name, gsize size, const char *pairs)
{
    g_autofree char *plain = g_strndup(name, size);
    const char *command = lc_pairs_get(pairs, "command", "");
    const char *argument = lc_pairs_get(pairs, "argument", "");

    add_field(writer, "|", plain, "|");
    if (g_ascii_isupper(*command) && command[1] == '\0' &&
        g_ascii_string_to_signed(argument, 10, G_MININT64, G_MAXINT64, NULL, NULL))
        g_string_append_printf(writer->text, "<%s%s>", command, argument);
}

static void add_section(const Writer *writer, const char *name, const char *pairs, const char *category)
{
    gsize plain_size = writer->text->len + 1 + strlen(name);
    const char *key;
    const char *value;

    add_name(writer, name, strlen(name), pairs);

    gboolean is_decorated = writer->text->len > plain_size && writer->text->str[writer->text->len - 1] == '>';
    gsize start = writer->text->len;
    while (lc_pairs_next(&pairs, &key, &value)) {
        if (is_decorated && (strcmp(key, "command") == 0 || strcmp(key, "argument") == 0))
            continue;
        add_field(writer, writer->text->len == start ? "|" : ";", key, "|;=");
        add_field(writer, "=", value, "|;");
    }
    if (*category != '\0')
        add_field(writer, writer->text->len == start ? "||" : "|", category, "");
}

static void add_span(const Writer *writer, const Line *line, const char *name, const char *pairs, gint64 pid)
{
    const char *step = lc_pairs_get(pairs, "step", NULL);
    gsize cut = step != NULL && g_str_has_suffix(name, step) && strlen(name) >= strlen(step) + 2
                    ? strlen(step) + 2
                    : 0;

    g_string_append_printf(writer->text, "%c|%" G_GINT64_FORMAT,
                           step                    ? 'T'
                           : line->part == OPENING ? 'S'
                                                   : 'F',
                           pid);
    add_name(writer, name, strlen(name) - cut, line->part == OPENING ? pairs : "");
    add_field(writer, "|", lc_pairs_get(pairs, "id", "0"), "|");
    if (step != NULL)
        add_field(writer, "|", step, "");
}

static void add_mark(const Writer *writer, const Line *line, gint64 pid)
{
    const LcTrace *trace = writer->trace;
    LcMark mark = lc_track_mark(trace, line->track, line->position);
    LcMarkDetails details = lc_track_details(trace, line->track, line->position);
    const char *category = lc_trace_string(trace, details.category);
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (lc_track_is_counter(line->track)) {
        g_string_append_printf(writer->text, "C|%" G_GINT64_FORMAT, pid);
        add_field(writer, "|", lc_trace_string(trace, line->track->name), "|");
        add_field(writer, "|", g_ascii_dtostr(number, sizeof number, mark.value), "");
        if (*category != '\0')
            add_field(writer, "|", category, "");
    } else if (line->track->type == LC_TRACK_SPANS) {
        add_span(writer, line, lc_trace_string(trace, (LcStringId)mark.name),
                 lc_trace_kept(trace, details.arguments), pid);
    } else {
        g_string_append_printf(writer->text, "%c|%" G_GINT64_FORMAT, line->part == OPENING ? 'B' : 'E', pid);
        if (line->part == OPENING)
            add_section(writer, lc_trace_string(trace, (LcStringId)mark.name),
                        lc_trace_kept(trace, details.arguments), category);
    }
}

static void add_event(Writer *writer, const Line *line, const char *pairs, gint64 pid)
{
    const LcTrace *trace = writer->trace;
    const char *details = lc_pairs_get(pairs, "task", NULL) ? lc_pairs_get(pairs, "details", NULL) : NULL;
    const char *key;
    const char *value;
    LcEvent event;

    lc_trace_get_event(trace, line->position, &event);

    const char *name = event.call ? lc_trace_string(trace, event.call) : lc_kind_names[event.kind];
    if (details != NULL) {
        add_field(writer, "", name, "");
        add_field(writer,
                  *details == '(' || *name == '<'   ? ""
                  : g_str_has_prefix(details, "->") ? " "
                                                    : ": ",
                  details, "");
        return;
    }
    g_string_truncate(writer->scratch, 0);
    for (gboolean is_marker = lc_pairs_get(pairs, "task", NULL) != NULL;
         lc_pairs_next(&pairs, &key, &value);) {
        if (!is_marker || !g_strv_contains((const char *[]){"task", "cpu", "flags", NULL}, key))
            lc_pairs_add(writer->scratch, key, value);
    }
    g_string_append_printf(writer->text, "tracing_mark_write: I|%" G_GINT64_FORMAT, pid);
    add_section(writer, name, writer->scratch->str, lc_trace_string(trace, event.category));
    writer->n_foreign_messages += lc_trace_links(trace, line->position, LC_PAST).count;
}

static void format_line(Writer *writer, const Line *line, gint64 time)
{
    const Task *task = &writer->tasks[line->process];
    const char *pairs = line->track ? "" : lc_trace_event_arguments(writer->trace, line->position);
    const char *origin = lc_pairs_get(pairs, "task", NULL);
    const char *dash = origin ? strrchr(origin, '-') : NULL;
    const char *flags = dash ? lc_pairs_get(pairs, "flags", "") : "....";
    gint64 tgid = dash ? (gint64)lc_map_get(&writer->pids, g_ascii_strtoull(dash + 1, NULL, 10)) : task->pid;
    GString *text = g_string_truncate(writer->text, 0);

    add_field(writer, "", dash ? origin : task->name && *task->name ? task->name : "<...>", "");
    if (dash == NULL)
        g_string_append_printf(text, "-%" G_GINT64_FORMAT, task->tid);
    g_string_insert_len(text, 0, "                      ", MAX(22 - (gssize)text->len, 1));
    if (tgid > 0)
        g_string_append_printf(text, " (%5" G_GINT64_FORMAT ")", tgid);
    else
        g_string_append(text, " (-----)");
    g_string_append_printf(text, " [%03u]",
                           (guint)(dash ? lc_pairs_get_number(pairs, "cpu", 0) : task->cpu) & G_MAXINT16);
    add_field(writer, *flags != '\0' ? " " : "", flags, " :");
    g_string_append_printf(text, " %5" G_GINT64_FORMAT ".%0*d: ", time / 1000000000,
                           writer->needs_nanoseconds ? 9 : 6,
                           (int)(time % 1000000000) / (writer->needs_nanoseconds ? 1 : 1000));

    gint64 pid = task->pid > 0 ? task->pid : task->tid;
    if (line->track != NULL) {
        g_string_append(text, "tracing_mark_write: ");
        add_mark(writer, line, pid);
    } else {
        add_event(writer, line, pairs, pid);
    }
    g_string_append_c(text, '\n');
}

gboolean lc_systrace_print(const LcTrace *trace, LcConversion *conversion, LcSink *out, GError **error)
{
    const LcTotals *totals = trace->totals;
    g_autofree Task *tasks = g_new0(Task, totals->n_processes + 1);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(LcTimed));
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Writer writer = {trace, conversion, tasks, {0}, lines, times, text, scratch, FALSE, 0, 0};

    if (totals->n_events + 2 * totals->n_marks > G_MAXINT32)
        return lc_fail(error, LC_ERROR_LIMIT, _("systrace takes at most %d lines"), G_MAXINT32);
    number_tasks(&writer);
    for (guint32 p = 0; p < totals->n_processes; p++) {
        if (lc_conversion_wants_process(conversion, p))
            add_process(&writer, p);
    }
    lc_sort_timed((LcTimed *)times->data, times->len);
    lc_progress_begin(conversion->progress, _("Writing"), times->len);
    lc_sink_print(out, "# tracer: nop\n#\n");
    for (guint i = 0; i < times->len && out->failure == 0 && lc_progress_advance(conversion->progress, 1);
         i++) {
        format_line(&writer, &g_array_index(lines, Line, g_array_index(times, LcTimed, i).position),
                    g_array_index(times, LcTimed, i).time);
        lc_sink_write(out, text->str, text->len);
    }
    lc_map_clear(&writer.pids, NULL);
    lc_conversion_lose(conversion, writer.n_foreign_messages, _("messages other than the kernel's"));
    lc_conversion_lose(conversion, writer.n_overlaps, _("slices that overlap without nesting"));
    lc_conversion_lose(conversion,
                       totals->n_marks_of[LC_TRACK_OBJECTS] + totals->n_marks_of[LC_TRACK_SAMPLES],
                       _("objects and samples"));
    return TRUE;
}
