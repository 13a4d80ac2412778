#include "analysis/lc-report.h"

#include "analysis/lc-time.h"
#include "base/lc-map.h"
#include "base/lc-text.h"

#define LONGEST_NAME 80

static void row_clear(gpointer row)
{
    g_clear_pointer(&((LcReportRow *)row)->arrows, g_array_unref);
}

LcReport *lc_report_new(const LcTrace *trace, gboolean is_for_people, LcProgress *progress)
{
    LcReport report = {trace,
                       is_for_people,
                       G_MAXUINT,
                       progress,
                       NULL,
                       g_array_new(FALSE, FALSE, sizeof(LcReportRow)),
                       g_ptr_array_new(),
                       g_string_chunk_new(4096)};

    g_array_set_clear_func(report.rows, row_clear);
    return g_memdup2(&report, sizeof report);
}

void lc_report_free(LcReport *report)
{
    g_array_unref(report->rows);
    g_ptr_array_unref(report->notes);
    g_string_chunk_free(report->texts);
    g_free(report);
}

LcReportRow *lc_report_add(LcReport *report, LcEventId event, const char *sentence, const LcValue *cells)
{
    LcReportRow row = {.sentence = sentence, .event = event, .other_event = LC_NO_EVENT};

    for (guint i = 0; report->keys[i] != NULL; i++)
        row.cells[i] = cells[i];
    g_array_append_val(report->rows, row);
    return &g_array_index(report->rows, LcReportRow, report->rows->len - 1);
}

void lc_report_row_add_arrow(LcReportRow *row, LcEventId from, LcEventId to)
{
    row->arrows = row->arrows ? row->arrows : g_array_new(FALSE, FALSE, sizeof(LcEdge));
    g_array_append_vals(row->arrows, &(LcEdge){from, to}, 1);
}

const char *lc_report_keep(LcReport *report, char *taken)
{
    g_autofree char *text = taken;

    return g_string_chunk_insert(report->texts, text);
}

const char *lc_report_say(LcReport *report, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = g_strdup_vprintf(report->is_for_people ? _(format) : format, arguments);
    va_end(arguments);
    return lc_report_keep(report, text);
}

const char *lc_report_event(LcReport *report, LcEventId event)
{
    return event == LC_NO_EVENT
               ? ""
               : g_string_chunk_insert(report->texts, lc_trace_event_name(report->trace, event).text);
}

const char *lc_report_time(LcReport *report, gint64 ticks)
{
    if (report->is_for_people)
        return lc_report_keep(report,
                              lc_time_format(report->trace, (double)ticks, MAX((double)ticks / 300, 1)));
    return lc_report_keep(report,
                          g_strdup_printf("%" G_GINT64_FORMAT " %s", lc_time_to_output(report->trace, ticks),
                                          report->trace->tick_ns > 0 ? "ns" : "ticks"));
}

const char *lc_report_source(LcReport *report, LcEventId event)
{
    LcEvent fields = {0};

    if (event != LC_NO_EVENT)
        lc_trace_get_event(report->trace, event, &fields);
    if (!(fields.flags & LC_HAS_LINE))
        return "";

    g_autofree char *file =
        g_path_get_basename(fields.file ? lc_trace_string(report->trace, fields.file) : "?");
    return lc_report_keep(report, g_strdup_printf("%s:%d", file, fields.line));
}

const char *lc_report_call(LcReport *report, LcEventId event)
{
    LcStringId call = (LcStringId)lc_event_cell(report->trace, event, LC_COLUMN_CALL);
    g_autofree char *name =
        lc_text_shorten(call ? lc_trace_string(report->trace, call)
                             : lc_kind_names[lc_event_cell(report->trace, event, LC_COLUMN_KIND)],
                        LONGEST_NAME);
    const char *source = lc_report_source(report, event);

    return *source != '\0'
               ? lc_report_say(report, N_("%s at %s (%s)"), name, source, lc_report_event(report, event))
               : lc_report_keep(report, g_strdup_printf("%s (%s)", name, lc_report_event(report, event)));
}

const char *lc_report_process(LcReport *report, guint32 process)
{
    if (process >= report->trace->totals->n_processes)
        return lc_report_say(report, N_("rank %u"), process);

    const char *name = lc_trace_string(report->trace, report->trace->processes[process].name);
    return g_ascii_isdigit(*name) && name[strspn(name, "0123456789.")] == '\0'
               ? lc_report_say(report, N_("rank %s"), name)
               : lc_report_keep(report, lc_text_shorten(name, LONGEST_NAME));
}

guint64 lc_event_site(const LcTrace *trace, LcEventId event)
{
    guint32 process = lc_trace_process_of(trace, event);

    return lc_mix((guint64)lc_trace_cell(trace, process, event, LC_COLUMN_CALL) << 32 |
                  (guint64)lc_trace_cell(trace, process, event, LC_COLUMN_FILE)) +
           (guint32)lc_trace_cell(trace, process, event, LC_COLUMN_LINE);
}

gboolean lc_report_has_room(LcReport *report)
{
    if (report->rows->len < report->most_rows)
        return TRUE;
    g_ptr_array_add(report->notes,
                    (gpointer)lc_report_keep(
                        report, g_strdup_printf(_("only the first %u are shown; the command line lists all"),
                                                report->most_rows)));
    return FALSE;
}

LcValue lc_report_duration(LcReport *report, gint64 ticks)
{
    return report->is_for_people ? lc_value_text(lc_report_time(report, ticks))
                                 : LC_NUMBER(lc_time_to_output(report->trace, ticks));
}

static LcValue find_cell(const LcReport *report, const LcReportRow *row, const char *key)
{
    for (guint i = 0; report->keys[i] != NULL; i++) {
        if (strcmp(report->keys[i], key) == 0)
            return row->cells[i];
    }
    return LC_NO_VALUE;
}

char *lc_report_row_for_people(const LcReport *report, const LcReportRow *row)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const char *certainty = find_cell(report, row, "certainty").text;
    LcValue source = find_cell(report, row, "source");
    gint64 count = find_cell(report, row, "count").number;

    if (source.type != LC_VALUE_NONE && strstr(row->sentence, source.text) == NULL)
        g_string_append_printf(line, "%s: ", source.text);
    if (certainty != NULL && strcmp(certainty, "certain") == 0)
        g_string_append_printf(line, "%s: ", row->is_error ? _("error") : _("warning"));
    else if (certainty != NULL)
        g_string_append_printf(line, "%s: ", row->is_error ? _("possible error") : _("possible warning"));
    g_string_append(line, row->sentence);
    if (count > 1) {
        g_autofree char *times = lc_text_count((guint64)count);

        g_string_append_printf(line, " (%s ×)", times);
    }
    return lc_text_visible(line->str);
}
