/* Where two runs part. */
#pragma once

#include "analysis/lc-report.h"

/* Compares the report's trace with `other`. Each process that differs gets a row, the causally
 * earliest first. A row's `event` and `other_event` are where it begins to differ in each run. */
gboolean lc_diff_report(LcReport *report, const LcTrace *other, GError **error);
