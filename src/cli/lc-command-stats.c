#include "cli/lc-command.h"

#include "base/lc-text.h"
#include "diagram/lc-charts.h"

static char *by_name;
static int by;
static char *output;

static const GOptionEntry options[] = {
    {"by", 0, 0, G_OPTION_ARG_FILENAME, &by_name, N_("Sum up by process (default), call, size or pair"),
     N_("WHAT")},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Draw all four as charts, in this SVG file"),
     N_("FILE")},
    {0},
};

static gboolean check(GError **error)
{
    return by_name == NULL ||
           (by = lc_text_choose(by_name, (const char *[]){"process", "call", "size", "pair", NULL}, "--by",
                                error)) >= 0;
}

static void add_time(LcTable *table, LcReport *report, gint64 ticks)
{
    lc_table_add(table, report->trace->totals->has_time ? lc_report_duration(report, ticks) : LC_NO_VALUE);
}

static void add_messages(LcTable *table, const LcSum *messages)
{
    lc_table_add(table, LC_NUMBER(messages->count));
    lc_table_add_number(table, messages->amount);
}

static void list_processes(LcTable *table, LcReport *report, const LcStats *stats)
{
    for (const LcProcessStats *row = stats->processes; row < stats->processes + stats->n_processes; row++) {
        lc_table_add_number(table, row->process);
        add_time(table, report, row->computation);
        add_time(table, report, row->communication);
        add_messages(table, &row->sent);
        add_messages(table, &row->received);
    }
}

static void list_calls(LcTable *table, LcReport *report, const LcStats *stats)
{
    for (guint i = 0; i < stats->calls.count; i++) {
        const LcSum *call = &stats->calls.sums[i];

        lc_table_add(table, lc_value_text(lc_trace_string(report->trace, (LcStringId)call->key)));
        lc_table_add(table, LC_NUMBER(call->count));
        add_time(table, report, call->whole);
        add_time(table, report, call->amount);
    }
}

static void list_sizes(LcTable *table, LcReport *report G_GNUC_UNUSED, const LcStats *stats)
{
    for (guint i = 0; i < stats->sizes.count; i++) {
        lc_table_add(table, LC_NUMBER(lc_size_class_least(stats->sizes.sums[i].key)));
        lc_table_add(table, LC_NUMBER(lc_size_class_least(stats->sizes.sums[i].key + 1) - 1));
        add_messages(table, &stats->sizes.sums[i]);
    }
}

static void list_pairs(LcTable *table, LcReport *report G_GNUC_UNUSED, const LcStats *stats)
{
    for (const LcProcessStats *row = stats->processes; row < stats->processes + stats->n_processes; row++) {
        for (guint i = 0; i < row->receivers.count; i++) {
            lc_table_add_number(table, row->process);
            lc_table_add(table, LC_NUMBER(row->receivers.sums[i].key));
            add_messages(table, &row->receivers.sums[i]);
        }
    }
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    static const struct {
        void (*list)(LcTable *table, LcReport *report, const LcStats *stats);
        const char *keys[8];
    } tables[] = {
        {list_processes,
         {"process", "computation", "communication", "sent", "bytes_sent", "received", "bytes_received"}},
        {list_calls, {"call", "count", "inclusive", "exclusive"}},
        {list_sizes, {"least", "most", "messages", "bytes"}},
        {list_pairs, {"from", "to", "messages", "bytes"}},
    };
    g_autoptr(LcReport) report = lc_invocation_new_report(invocation);

    if (invocation->filter.hidden_categories != NULL)
        return lc_fail(error, LC_ERROR_USAGE, _("stats counts all categories; leave out --categories"));
    if (output != NULL && strcmp(output, "-") != 0 &&
        g_ascii_strcasecmp(output + strlen(output) - MIN(strlen(output), 4), ".svg") != 0)
        return lc_fail(error, LC_ERROR_USAGE, _("-o: the charts are SVG, so the name must end in .svg"));

    g_autoptr(LcStats) stats =
        lc_stats_new(invocation->trace, &invocation->filter, invocation->progress, error);
    if (stats == NULL || output != NULL)
        return stats != NULL && lc_charts_write_svg(invocation->trace, stats, output, error);

    g_autoptr(LcTable) table = lc_table_new(invocation->out, invocation->form, tables[by].keys);
    tables[by].list(table, report, stats);
    return TRUE;
}

const LcCommand lc_command_stats = {
    .name = "stats",
    .usage = "TRACE",
    .summary = N_("Sum up time by process and call, and messages by size and pair"),
    .examples = "stats traces/mpi/stencil --by call\n"
                "stats traces/mpi/imbalance -o stats.svg",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM | LC_TAKES_FILTER | LC_REPAIRS_TIME,
    .options = options,
    .check = check,
    .run = run,
};
