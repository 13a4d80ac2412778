#include "trace/lc-trace.h"

#include "base/lc-parallel.h"
#include "base/lc-paths.h"
#include "base/lc-text.h"

const char *const lc_kind_names[LC_N_KINDS + 1] = {"send", "recv", "test", "enter", "leave", "other", NULL};

LcTrace *lc_trace_new(void)
{
    LcTrace *trace = g_atomic_rc_box_new0(LcTrace);

    trace->arena = lc_arena_new();
    return trace;
}

LcTrace *lc_trace_ref(LcTrace *trace)
{
    return g_atomic_rc_box_acquire(trace);
}

static void trace_clear(gpointer data)
{
    LcTrace *trace = data;

    if (trace->raw != NULL)
        lc_trace_unref(trace->raw);
    else if (trace->backing != NULL)
        trace->free_backing(trace->backing);
    lc_arena_free(trace->arena);
    g_free(trace->process_hints);
    g_free(trace->blocks);
    g_free(trace->path);
    g_free(trace->folder);
}

void lc_trace_unref(LcTrace *trace)
{
    g_atomic_rc_box_release_full(trace, trace_clear);
}

gpointer lc_trace_add_section(LcTrace *trace, LcSectionId id, gsize size, GError **error)
{
    trace->sections[id] = (LcSection){.data = lc_arena_alloc(trace->arena, size, error), .size = size};
    return trace->sections[id].data;
}

gboolean lc_trace_store_array(LcTrace *trace, LcSectionId id, GArray *items, GError **error)
{
    gsize size = (gsize)items->len * g_array_get_element_size(items);
    gpointer copy = lc_trace_add_section(trace, id, size, error);

    if (copy != NULL && size > 0)
        memcpy(copy, items->data, size);
    return copy != NULL;
}

void lc_trace_index_processes(LcTrace *trace)
{
    const LcTotals *totals = trace->totals = trace->sections[LC_SECTION_TOTALS].data;
    guint32 process = 0;

    trace->processes = trace->sections[LC_SECTION_PROCESSES].data;
    trace->tick_ns = totals->time_is_ns ? 1 : 0;
    while (totals->n_events >> trace->hint_shift > totals->n_processes * 4)
        trace->hint_shift++;

    guint32 n_hints = (totals->n_events >> trace->hint_shift) + 2;
    trace->process_hints = g_new(guint32, n_hints);
    for (guint32 hint = 0; hint < n_hints; hint++) {
        while (process + 1 < totals->n_processes &&
               trace->processes[process + 1].first_event <= (guint64)hint << trace->hint_shift)
            process++;
        trace->process_hints[hint] = process;
    }
}

const LcCallCount *lc_trace_calls(const LcTrace *trace, guint *n_calls)
{
    *n_calls = (guint)(trace->sections[LC_SECTION_CALLS].size / sizeof(LcCallCount));
    return trace->sections[LC_SECTION_CALLS].data;
}

static const LcBlock *locate(const LcTrace *trace, LcEventId id, guint *row)
{
    guint32 process = lc_trace_process_of(trace, id);
    guint32 index = id - trace->processes[process].first_event;

    *row = lc_block_row(index);
    return lc_trace_block(trace, process, index);
}

void lc_trace_get_event(const LcTrace *trace, LcEventId id, LcEvent *event)
{
    guint row;
    const LcBlock *block = locate(trace, id, &row);

#define GET_FIELD(COLUMN, field, type) event->field = (type)lc_block_get(block, LC_COLUMN_##COLUMN, row);
    LC_EVENT_FIELDS(GET_FIELD)
}

const char *lc_trace_event_arguments(const LcTrace *trace, LcEventId id)
{
    guint row;
    const LcBlock *block = locate(trace, id, &row);

    if (!(lc_block_get(block, LC_COLUMN_FLAGS, row) & LC_HAS_ARGUMENTS))
        return "";

    gint64 start = lc_block_get(block, LC_COLUMN_ARGUMENTS, row);
    return start < 0 ? lc_trace_kept(trace, (guint64)-start) : lc_block_text(block) + start;
}

const char *lc_trace_details(const LcTrace *trace)
{
    return trace->sections[LC_SECTION_DETAILS].data;
}

const char *lc_trace_kept(const LcTrace *trace, guint64 start)
{
    guint32 size = 0;

    if (start != 0)
        memcpy(&size, lc_trace_items(trace, LC_SECTION_ARGUMENTS, 1, start - sizeof size, sizeof size),
               sizeof size);
    return size > 0 ? lc_trace_items(trace, LC_SECTION_ARGUMENTS, 1, start, size) : "";
}

const char *lc_trace_process_properties(const LcTrace *trace, guint32 process)
{
    const LcProcess *entry = &trace->processes[process];

    if (process >= trace->totals->n_processes || entry->properties_size == 0)
        return "";
    return lc_trace_items(trace, LC_SECTION_PROPERTIES, 1, entry->properties_offset, entry->properties_size);
}

LcEventId lc_trace_seek_lamport(const LcTrace *trace, guint32 process, guint64 lamport)
{
    LcEventId low = trace->processes[process].first_event;
    LcEventId high = lc_process_end(&trace->processes[process]);

    while (low < high) {
        LcEventId middle = low + (high - low) / 2;

        if (lc_trace_lamport(trace, middle) < lamport)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gconstpointer lc_trace_find(const LcTrace *trace, LcSectionId id, gsize item_size, LcEventId event)
{
    gsize low = 0;
    gsize high = trace->sections[id].size / item_size;

    while (low < high) {
        gsize middle = low + (high - low) / 2;
        const LcEventId *item = lc_trace_items(trace, id, item_size, middle, 1);

        if (*item == event)
            return item;
        if (*item < event)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

gboolean lc_trace_check(const LcTrace *trace, GError **error)
{
    return !(trace->raw ? trace->raw : trace)->lost ||
           lc_fail(error, LC_ERROR_UNREADABLE, _("%s changed while it was open; open it again"), trace->path);
}

gboolean lc_trace_is_complete(const LcTrace *trace)
{
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        if (trace->totals->warnings[cause].count > 0 && lc_cause_is_damage(cause))
            return FALSE;
    }
    return TRUE;
}

LcStringId lc_trace_warning_file(const LcTrace *trace, LcCause cause)
{
    const LcWarning *warning = &trace->totals->warnings[cause];

    return warning->process < trace->totals->n_processes ? trace->processes[warning->process].file
                                                         : warning->file;
}

char *lc_trace_describe_warning(const LcTrace *trace, LcCause cause, gboolean with_path)
{
    const LcWarning *warning = &trace->totals->warnings[cause];
    g_autofree char *explanation = lc_warning_explain(cause, warning, TRUE);
    GString *text = g_string_new(NULL);
    LcStringId file = lc_trace_warning_file(trace, cause);
    g_autofree char *name = lc_paths_name(trace->path);

    /* Several traces as one have no folder. */
    if (with_path && *trace->folder != '\0') {
        lc_text_append_visible(text, file != 0 ? trace->folder : trace->path);
        g_string_append(text, file != 0 ? G_DIR_SEPARATOR_S : "");
    } else if (with_path && file == 0) {
        g_string_append(text, name);
    }
    lc_text_append_visible(text, lc_trace_string(trace, file));
    g_string_append(text, text->len > 0 ? ": " : "");
    if (warning->line > 0)
        g_string_append_printf(text, _("line %llu: "), (unsigned long long)warning->line);
    else if (warning->offset != LC_NO_OFFSET)
        g_string_append_printf(text, _("offset %lld: "), (long long)warning->offset);
    g_string_append(text, explanation);
    if (warning->count > 1) {
        gulong more = warning->count - 1;
        g_string_append_printf(text, ngettext(" (and %lu more like it)", " (and %lu more like it)", more),
                               more);
    }
    return g_string_free(text, FALSE);
}

LcEventId lc_trace_warning_event(const LcTrace *trace, LcCause cause)
{
    const LcWarning *warning = &trace->totals->warnings[cause];

    if (warning->process >= trace->totals->n_processes || warning->index == LC_NO_EVENT)
        return LC_NO_EVENT;

    const LcProcess *process = &trace->processes[warning->process];
    return process->n_events > 0 ? process->first_event + MIN(warning->index, process->n_events - 1)
                                 : LC_NO_EVENT;
}

LcEventName lc_trace_event_name(const LcTrace *trace, LcEventId id)
{
    guint32 process = lc_trace_process_of(trace, id);
    LcEventName name;
    char *at = lc_put_uint(name.text, process);

    *at++ = ':';
    *lc_put_uint(at, id - trace->processes[process].first_event) = '\0';
    return name;
}

gboolean lc_trace_parse_event(const LcTrace *trace, const char *name, LcEventId *id, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(name, ":", 2);
    guint64 process;
    guint64 index;

    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(g_strstrip(parts[0]), 10, 0, G_MAXUINT64, &process, NULL) ||
        !g_ascii_string_to_unsigned(g_strstrip(parts[1]), 10, 0, G_MAXUINT64, &index, NULL))
        return lc_fail(error, LC_ERROR_USAGE, _("“%s” is not an event: write PROCESS:INDEX, such as 3:120"),
                       name);
    if (trace->totals->n_processes == 0)
        return lc_fail(error, LC_ERROR_USAGE, _("there is no event %s: the trace is empty"), name);
    if (process >= trace->totals->n_processes)
        return lc_fail(error, LC_ERROR_USAGE, _("there is no event %s: the last process is %u"), name,
                       trace->totals->n_processes - 1);

    guint32 count = trace->processes[process].n_events;
    if (index >= count)
        return lc_fail(error, LC_ERROR_USAGE,
                       ngettext("there is no event %s: its process has %u event, numbered from 0",
                                "there is no event %s: its process has %u events, numbered from 0", count),
                       name, count);
    *id = trace->processes[process].first_event + (guint32)index;
    return TRUE;
}

#define EVENTS_PER_TASK 65536U

typedef struct {
    const LcTrace *trace;
    LcBlockFunc visit;
    gpointer data;
} BlockTour;

/* A task takes the blocks that start among its events. */
static void visit_blocks(gsize task, guint worker, gpointer data)
{
    const BlockTour *tour = data;
    LcEventId end = MIN((guint32)(task + 1) * EVENTS_PER_TASK, tour->trace->totals->n_events);

    for (LcEventId event = (guint32)task * EVENTS_PER_TASK; event < end;) {
        guint32 process = lc_trace_process_of(tour->trace, event);
        const LcProcess *entry = &tour->trace->processes[process];
        guint row = lc_block_row(event - entry->first_event);

        if (row == 0)
            tour->visit(process, event - entry->first_event, worker, tour->data);
        event = MIN(event - row + LC_BLOCK_ROWS, lc_process_end(entry));
    }
}

void lc_trace_for_each_block(const LcTrace *trace, LcBlockFunc visit, gpointer data)
{
    BlockTour tour = {trace, visit, data};

    lc_parallel_for((trace->totals->n_events + EVENTS_PER_TASK - 1) / EVENTS_PER_TASK, visit_blocks, &tour);
}

gboolean lc_trace_check_output(const LcTrace *trace, const char *path, GError **error)
{
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        if (p > 0 && trace->processes[p].file == trace->processes[p - 1].file)
            continue;

        g_autofree char *file =
            g_build_filename(trace->folder, lc_trace_string(trace, trace->processes[p].file), NULL);
        if (!lc_path_check_output(path, file, error))
            return FALSE;
    }
    return lc_path_check_output(path, trace->path, error);
}

LcSink *lc_trace_open_output(const LcTrace *trace, const char *path, GError **error)
{
    return strcmp(path, "-") == 0 || lc_trace_check_output(trace, path, error)
               ? lc_path_open_output(path, trace->path, error)
               : NULL;
}
