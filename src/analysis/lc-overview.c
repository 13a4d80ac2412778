#include "analysis/lc-overview.h"

#include "analysis/lc-time.h"
#include "base/lc-text.h"
#include "trace/lc-pairs.h"
#include "trace/lc-track.h"

static void fact_clear(gpointer data)
{
    g_free(((LcFact *)data)->for_people);
}

static void add_as(GArray *facts, const char *key, const char *label, LcValue value, char *for_people)
{
    LcFact fact = {.key = key, .label = label, .value = value};

    fact.for_people = for_people;
    g_array_append_val(facts, fact);
}

static void add(GArray *facts, const char *key, const char *label, LcValue value)
{
    add_as(facts, key, label, value, value.type == LC_VALUE_NONE ? NULL : lc_value_for_people(value));
}

static void add_unless_zero(GArray *facts, const char *key, const char *label, guint64 count)
{
    add_as(facts, key, label, LC_NUMBER(count), count > 0 ? lc_text_count(count) : NULL);
}

static void add_time(GArray *facts, const LcTrace *trace, const char *key, const char *label, gint64 ticks)
{
    if (trace->totals->has_time)
        add_as(facts, key, label, LC_NUMBER(lc_time_to_output(trace, ticks)),
               lc_time_format(trace, (double)ticks, 1));
    else
        add(facts, key, label, LC_NO_VALUE);
}

GArray *lc_overview_new(const LcTrace *trace)
{
    const LcTotals *totals = trace->totals;
    GArray *facts = g_array_new(FALSE, FALSE, sizeof(LcFact));
    const char *properties = "";

    for (guint32 p = 0; p < totals->n_processes && *properties == '\0'; p++)
        properties = lc_trace_process_properties(trace, p);
    g_array_set_clear_func(facts, fact_clear);
    add(facts, "format", _("Format"), LC_WORD(lc_trace_string(trace, totals->format)));
    add(facts, "program", _("Program"), lc_value_text(lc_pairs_get(properties, "program", NULL)));
    add(facts, "arguments", _("Arguments"), lc_value_text(lc_pairs_get(properties, "arguments", NULL)));
    add(facts, "processes", _("Processes"), LC_NUMBER(totals->n_processes));
    add(facts, "events", _("Events"), LC_NUMBER(totals->n_events));
    add(facts, "messages", _("Messages"), LC_NUMBER(totals->n_messages));
    add_unless_zero(facts, "collectives", _("Collectives"), totals->n_collectives);
    add(facts, "unmatched_sends", _("Unmatched sends"), LC_NUMBER(totals->n_unmatched_sends));
    add(facts, "unmatched_receives", _("Unmatched receives"), LC_NUMBER(totals->n_unmatched_receives));
    add_unless_zero(facts, "slices", _("Slices"), totals->n_marks_of[LC_TRACK_SLICES]);
    add_unless_zero(facts, "counter_values", _("Counter values"), lc_trace_n_counter_values(trace));
    add_unless_zero(facts, "states", _("Thread states"), totals->n_marks_of[LC_TRACK_STATES]);
    add_unless_zero(facts, "spans", _("Async spans"), totals->n_marks_of[LC_TRACK_SPANS]);
    add_unless_zero(facts, "objects", _("Objects and snapshots"), totals->n_marks_of[LC_TRACK_OBJECTS]);
    add_unless_zero(facts, "samples", _("Samples"), totals->n_marks_of[LC_TRACK_SAMPLES]);
    add_unless_zero(facts, "blocked", _("Blocked at the end"), totals->n_blocked);
    add(facts, "max_lamport", _("Largest Lamport clock"), LC_NUMBER(totals->max_lamport));
    add_as(facts, "time_unit", _("Time unit"),
           totals->has_time ? LC_WORD(trace->tick_ns > 0 ? "ns" : "ticks") : LC_NO_VALUE, NULL);
    add_time(facts, trace, "start", _("Start"), totals->first_time);
    add_time(facts, trace, "duration", _("Duration"), totals->last_time - totals->first_time);
    add_unless_zero(facts, "backward", _("Ending before a cause"), totals->n_backward);
    add_unless_zero(facts, "moved", _("Moved by clock repair"), totals->n_moved);
    add_as(facts, "largest_move", _("Largest move"),
           LC_NUMBER(lc_time_to_output(trace, totals->largest_move)),
           totals->n_moved > 0 ? lc_time_format(trace, (double)totals->largest_move, 1) : NULL);
    add(facts, "complete", _("Complete"), LC_BOOLEAN(lc_trace_is_complete(trace)));
    return facts;
}

char *lc_overview_label_for_key(const char *key)
{
    static const char *const labels[][2] = {
        {"program", N_("Program")},
        {"arguments", N_("Arguments")},
        {"creator", N_("Creator")},
        {"library", N_("MPI library")},
        {"finished", N_("Finished")},
        {"pid", N_("Process id")},
        {"tid", N_("Thread id")},
        {"cpu", N_("CPU")},
        {"uuid", N_("UUID")},
        {"clock", N_("Clock")},
        {"stream", N_("Stream")},
        {"environment", N_("Environment")},
        {"execution", N_("Execution")},
        {"stack", N_("Stack")},
        {"refers_to", N_("Refers to")},
        {"polls", N_("Failed polls")},
        {"index", N_("Index among the requests")},
        {"version", N_("Version")},
        {"status", N_("Status byte")},
        {"byte_order", N_("Byte order")},
        {"traced", N_("Traced")},
        {"source_lines", N_("Source lines")},
        {"monitor_level", N_("Monitor level")},
        {"data_amount", N_("Data amount")},
        {"machine", N_("Machine")},
        {"monitor_strategy", N_("Monitor strategy")},
        {"programming_model", N_("Programming model")},
        {"storage", N_("Storage")},
        {"error_mode", N_("Error mode")},
        {"flush_mode", N_("Flush mode")},
        {"buffer_size", N_("Buffer size")},
        {"run_start", N_("Start of the run")},
        {"data_size", N_("Data size")},
        {"elements", N_("Elements")},
        {"stop_time", N_("Stop time")},
        {"element_type", N_("Element type")},
        {"element_size", N_("Element size")},
        {"dimensions", N_("Dimensions")},
        {"process_dimensions", N_("Process dimensions")},
        {"array_size", N_("Array shape")},
        {"process_array_size", N_("Process array shape")},
        {"distribution", N_("Distribution")},
        {"remainder", N_("Remainder")},
        {"label_1", N_("First label")},
        {"label_2", N_("Second label")},
        {"reserved", N_("Reserved bytes")},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (strcmp(key, labels[i][0]) == 0)
            return g_strdup(_(labels[i][1]));
    }
    return lc_text_visible(key);
}
