#include "cli/lc-command.h"

#include "clocks/lc-cone.h"

static char *processes;

static const GOptionEntry options[] = {
    {"processes", 'p', 0, G_OPTION_ARG_FILENAME, &processes, N_("Only these processes, such as 0,4-7"),
     N_("LIST")},
    {0},
};

static gboolean run(LcInvocation *invocation, GError **error)
{
    const LcTrace *trace = invocation->trace;
    LcEventId apex;

    if (!lc_trace_parse_event(trace, invocation->operands[0], &apex, error) ||
        !lc_filter_parse(&invocation->filter, trace, processes, NULL, NULL, error))
        return FALSE;

    g_autoptr(LcCone) cone = lc_cone_new(trace, apex);
    g_autoptr(LcTable) table = lc_table_new(invocation->out, invocation->form,
                                            (const char *[]){"process", "last_cause", "first_effect", NULL});
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        if (lc_filter_wants(&invocation->filter, p)) {
            lc_table_add_number(table, p);
            lc_table_add_event(table, trace, cone->last_cause[p]);
            lc_table_add_event(table, trace, cone->first_effect[p]);
        }
    }
    return TRUE;
}

const LcCommand lc_command_cone = {
    .name = "cone",
    .usage = "TRACE EVENT",
    .summary = N_("Give an event's last cause and first effect on each process"),
    .examples = "cone traces/nope/halo 2:6\n"
                "cone traces/nope/halo 2:6 --processes 0-2 --format json",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM,
    .n_operands = 1,
    .options = options,
    .run = run,
};
