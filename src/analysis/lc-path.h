/* The critical path: the chain of work, without waiting, that ends with the run's last event. */
#pragma once

#include "analysis/lc-profile.h"
#include "analysis/lc-report.h"

typedef enum { LC_PATH_BY_FUNCTION, LC_PATH_BY_PROCESS, LC_PATH_BY_STEP } LcPathBy;
extern const char *const lc_path_by_names[];

/* Returns its LcStretches, from first to last. */
GArray *lc_critical_path_find(const LcTrace *trace, LcProgress *progress, GError **error);

void lc_critical_path_report(LcReport *report, const GArray *path, LcPathBy by);
