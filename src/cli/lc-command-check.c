#include "cli/lc-command.h"

#include "analysis/lc-check.h"
#include "base/lc-text.h"

enum { ON_ERROR, ON_WARNING };

static char *threshold_name;
static int threshold;

static const GOptionEntry options[] = {
    {"fail-on", 0, 0, G_OPTION_ARG_FILENAME, &threshold_name,
     N_("Exit with 1 on an error (default), a warning too, or never"), N_("WHAT")},
    {0},
};

static gboolean check(GError **error)
{
    return threshold_name == NULL ||
           (threshold = lc_text_choose(threshold_name, (const char *[]){"error", "warning", "never", NULL},
                                       "--fail-on", error)) >= 0;
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autoptr(LcReport) report = lc_invocation_new_report(invocation);

    if (!lc_check_report(report, error))
        return FALSE;
    lc_invocation_print_findings(invocation, report, _("No errors or warnings."));
    for (guint i = 0; i < report->rows->len; i++) {
        if (threshold == ON_WARNING ||
            (threshold == ON_ERROR && g_array_index(report->rows, LcReportRow, i).is_error))
            invocation->status = LC_EXIT_FOUND;
    }
    return TRUE;
}

const LcCommand lc_command_check = {
    .name = "check",
    .usage = "TRACE",
    .summary = N_("Look for deadlocks, lost messages and other faults"),
    .examples = "check traces/mpi/stencil --fail-on warning\n"
                "check traces/mpi/hang --fail-on never",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM,
    .options = options,
    .check = check,
    .run = run,
};
