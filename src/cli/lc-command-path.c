#include "cli/lc-command.h"

#include "analysis/lc-path.h"
#include "base/lc-text.h"

static char *by_name;
static int by;

static const GOptionEntry options[] = {
    {"by", 0, 0, G_OPTION_ARG_FILENAME, &by_name, N_("List it by function (default), process or step"),
     N_("WHAT")},
    {0},
};

static gboolean check(GError **error)
{
    return by_name == NULL || (by = lc_text_choose(by_name, lc_path_by_names, "--by", error)) >= 0;
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autoptr(LcReport) report = lc_invocation_new_report(invocation);
    g_autoptr(GArray) path = lc_critical_path_find(invocation->trace, invocation->progress, error);

    if (path == NULL)
        return FALSE;
    lc_critical_path_report(report, path, (LcPathBy)by);
    lc_invocation_print_findings(invocation, report, _("The path takes no time."));
    return TRUE;
}

const LcCommand lc_command_path = {
    .name = "path",
    .usage = "TRACE",
    .summary = N_("Say where the time on the critical path went"),
    .examples = "path traces/mpi/imbalance\n"
                "path traces/mpi/stencil --by step",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM | LC_REPAIRS_TIME,
    .options = options,
    .check = check,
    .run = run,
};
