/* The time that calls lost to a partner who came later. */
#pragma once

#include "analysis/lc-report.h"

typedef enum { LC_WAITS_BY_SITE, LC_WAITS_BY_PROCESS, LC_WAITS_BY_CULPRIT } LcWaitsBy;
extern const char *const lc_waits_by_names[];

/* The most time first. */
gboolean lc_waits_report(LcReport *report, LcWaitsBy by, GError **error);
