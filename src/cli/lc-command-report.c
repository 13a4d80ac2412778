/* How commands print what an analysis found. */
#include "cli/lc-command.h"

#include "base/lc-text.h"

LcReport *lc_invocation_new_report(const LcInvocation *invocation)
{
    return lc_report_new(invocation->trace, invocation->form == LC_FORM_TABLE, invocation->progress);
}

static void print_notes(const LcReport *report)
{
    for (guint i = 0; i < report->notes->len; i++)
        lc_print_problem(report->notes->pdata[i]);
}

void lc_invocation_print_report(LcInvocation *invocation, const LcReport *report)
{
    g_autoptr(LcTable) table = lc_table_new(invocation->out, invocation->form, report->keys);

    for (guint row = 0; row < report->rows->len; row++) {
        for (guint i = 0; report->keys[i] != NULL; i++)
            lc_table_add(table, g_array_index(report->rows, LcReportRow, row).cells[i]);
    }
    print_notes(report);
}

void lc_invocation_print_findings(LcInvocation *invocation, const LcReport *report, const char *if_none)
{
    if (invocation->form != LC_FORM_TABLE) {
        lc_invocation_print_report(invocation, report);
        return;
    }
    for (guint i = 0; i < report->rows->len; i++) {
        g_autofree char *line =
            lc_report_row_for_people(report, &g_array_index(report->rows, LcReportRow, i));

        lc_sink_printf(invocation->out, "%s\n", line);
    }
    if (report->rows->len == 0)
        lc_sink_printf(invocation->out, "%s\n", if_none);
    print_notes(report);
}
