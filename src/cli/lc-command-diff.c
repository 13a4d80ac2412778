#include "cli/lc-command.h"

#include "analysis/lc-diff.h"

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autoptr(LcReport) report = lc_invocation_new_report(invocation);
    g_autoptr(LcTrace) other = lc_load(invocation->operands[0], &invocation->load.options, error);

    if (other == NULL || !lc_diff_report(report, other, error))
        return FALSE;
    lc_invocation_print_findings(invocation, report, _("The runs are equal."));
    lc_print_warnings(other);
    invocation->status = report->rows->len > 0         ? LC_EXIT_FOUND
                         : lc_trace_is_complete(other) ? LC_EXIT_DONE
                                                       : LC_EXIT_DAMAGED;
    return TRUE;
}

const LcCommand lc_command_diff = {
    .name = "diff",
    .usage = "A B",
    .summary = N_("Name the causally earliest event at which two runs part"),
    .examples = "diff traces/mpi/farm traces/mpi/farm",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM,
    .n_operands = 1,
    .run = run,
};
