/* Looks for what is wrong with a run. doc/analysis.md lists the findings. */
#pragma once

#include "analysis/lc-report.h"

/* Errors come first, and certain findings before possible ones. */
gboolean lc_check_report(LcReport *report, GError **error);
