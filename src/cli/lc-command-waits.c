#include "cli/lc-command.h"

#include "analysis/lc-waits.h"
#include "base/lc-text.h"

static char *by_name;
static int by;

static const GOptionEntry options[] = {
    {"by", 0, 0, G_OPTION_ARG_FILENAME, &by_name, N_("Sum up by site (default), process or culprit"),
     N_("WHAT")},
    {0},
};

static gboolean check(GError **error)
{
    return by_name == NULL || (by = lc_text_choose(by_name, lc_waits_by_names, "--by", error)) >= 0;
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autoptr(LcReport) report = lc_invocation_new_report(invocation);

    if (!lc_waits_report(report, (LcWaitsBy)by, error))
        return FALSE;
    lc_invocation_print_findings(invocation, report, _("No call waited for another process."));
    return TRUE;
}

const LcCommand lc_command_waits = {
    .name = "waits",
    .usage = "TRACE",
    .summary = N_("Rank the time lost to late senders, late receivers and collectives"),
    .examples = "waits traces/mpi/imbalance\n"
                "waits traces/mpi/stencil --by culprit",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM | LC_REPAIRS_TIME,
    .options = options,
    .check = check,
    .run = run,
};
