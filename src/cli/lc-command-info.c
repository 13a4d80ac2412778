#include "cli/lc-command.h"

#include "analysis/lc-overview.h"
#include "base/lc-text.h"
#include "trace/lc-pairs.h"

static gboolean by_process;

static const GOptionEntry options[] = {
    {"by-process", 0, 0, G_OPTION_ARG_NONE, &by_process,
     N_("List the processes, with what their files' headers say"), NULL},
    {0},
};

static void write_processes(LcInvocation *invocation)
{
    const LcTrace *trace = invocation->trace;
    g_autoptr(LcTable) table =
        lc_table_new(invocation->out, invocation->form,
                     (const char *[]){"process", "name", "group", "events", "file", "properties", NULL});
    g_autoptr(GString) properties = g_string_new(NULL);

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        const LcProcess *process = &trace->processes[p];

        lc_table_add_number(table, p);
        lc_table_add(table, lc_value_text(lc_trace_string(trace, process->name)));
        lc_table_add(table, lc_value_text(lc_trace_string(trace, process->group)));
        lc_table_add_number(table, process->n_events);
        lc_table_add(table, lc_value_text(lc_trace_string(trace, process->file)));
        lc_table_add(table, lc_value_text(lc_pairs_join(properties, lc_trace_process_properties(trace, p))));
    }
}

static void write_for_people(LcSink *out, const GArray *facts, const char *details)
{
    glong width = 0;
    const char *key;
    const char *value;

    for (guint i = 0; i < facts->len; i++)
        width = MAX(width, g_utf8_strlen(g_array_index(facts, LcFact, i).label, -1));
    for (guint i = 0; i < facts->len; i++) {
        const LcFact *fact = &g_array_index(facts, LcFact, i);

        if (fact->for_people != NULL)
            lc_sink_printf(out, "%s%*s  %s\n", fact->label, (int)(width - g_utf8_strlen(fact->label, -1)), "",
                           fact->for_people);
    }
    while (lc_pairs_next(&details, &key, &value)) {
        g_autofree char *label = lc_overview_label_for_key(key);
        g_autofree char *text = lc_text_shorten(value, 200);

        lc_sink_printf(out, "%s%*s  %s\n", label, (int)MAX(width - g_utf8_strlen(label, -1), 0), "", text);
    }
}

static void add_details(LcTable *table, const char *details)
{
    const char *key;
    const char *value;

    while (lc_pairs_next(&details, &key, &value)) {
        lc_table_add(table, lc_value_text(key));
        lc_table_add(table, lc_value_text(value));
    }
}

static void write_warnings(LcSink *out, const LcTrace *trace)
{
    static const char *const keys[] = {"cause", "damage",  "count", "file", "offset",
                                       "event", "message", "line",  NULL};
    g_autoptr(LcTable) table = lc_table_new(out, LC_FORM_JSON, keys);

    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        const LcWarning *warning = &trace->totals->warnings[cause];

        if (warning->count == 0)
            continue;

        g_autofree char *message = lc_warning_explain(cause, warning, FALSE);
        LcStringId file = lc_trace_warning_file(trace, cause);
        lc_table_add(table, LC_WORD(lc_cause_name(cause)));
        lc_table_add(table, LC_BOOLEAN(lc_cause_is_damage(cause)));
        lc_table_add(table, LC_NUMBER(warning->count));
        lc_table_add(table, lc_value_text(lc_trace_string(trace, file)));
        lc_table_add(table, warning->offset == LC_NO_OFFSET ? LC_NO_VALUE : LC_NUMBER(warning->offset));
        lc_table_add_event(table, trace, lc_trace_warning_event(trace, cause));
        lc_table_add(table, lc_value_text(message));
        lc_table_add(table, warning->line > 0 ? LC_NUMBER(warning->line) : LC_NO_VALUE);
    }
}

static void write_json(LcSink *out, const LcTrace *trace, const GArray *facts)
{
    lc_sink_print(out, "{\n");
    for (guint i = 0; i < facts->len; i++) {
        lc_sink_printf(out, "  \"%s\": ", g_array_index(facts, LcFact, i).key);
        lc_json_write_value(out, g_array_index(facts, LcFact, i).value);
        lc_sink_print(out, ",\n");
    }
    lc_sink_print(out, "  \"details\": ");

    LcTable *details = lc_table_new(out, LC_FORM_JSON, (const char *[]){"key", "value", NULL});
    add_details(details, lc_trace_details(trace));
    lc_table_free(details);
    lc_sink_print(out, ",\n  \"warnings\": ");
    write_warnings(out, trace);
    lc_sink_print(out, "\n}");
}

static void write_rows(LcInvocation *invocation, const GArray *facts)
{
    g_autoptr(LcTable) table =
        lc_table_new(invocation->out, invocation->form, (const char *[]){"key", "value", NULL});
    guint n_warnings = 0;

    for (guint i = 0; i < facts->len; i++) {
        lc_table_add(table, LC_WORD(g_array_index(facts, LcFact, i).key));
        lc_table_add(table, g_array_index(facts, LcFact, i).value);
    }
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++)
        n_warnings += invocation->trace->totals->warnings[cause].count > 0;
    lc_table_add(table, LC_WORD("warnings"));
    lc_table_add(table, LC_NUMBER(n_warnings));
    add_details(table, lc_trace_details(invocation->trace));
}

static gboolean run(LcInvocation *invocation, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) facts = lc_overview_new(invocation->trace);

    if (by_process)
        write_processes(invocation);
    else if (invocation->form == LC_FORM_TABLE)
        write_for_people(invocation->out, facts, lc_trace_details(invocation->trace));
    else if (invocation->form == LC_FORM_JSON)
        write_json(invocation->out, invocation->trace, facts);
    else
        write_rows(invocation, facts);
    return TRUE;
}

const LcCommand lc_command_info = {
    .name = "info",
    .usage = "TRACE",
    .summary = N_("Sum up a trace, and say whether it is damaged"),
    .examples = "info traces/nope/halo\n"
                "info traces/nope/halo --format json\n"
                "info traces/nope/big-endian --by-process",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM,
    .options = options,
    .run = run,
};
