/* Long work reports here, and a front end polls it from another thread.
 * Every function accepts NULL, for callers that do not watch. */
#pragma once

#include "base/lc-base.h"

typedef struct {
    _Atomic(const char *) phase; /* translated, static; NULL before the first */
    _Atomic guint64 done;
    _Atomic guint64 total;
    atomic_bool cancelled;
} LcProgress;

void lc_progress_begin(LcProgress *progress, const char *phase, guint64 total);

/* Returns FALSE once the work is cancelled. */
gboolean lc_progress_advance(LcProgress *progress, guint64 amount);

/* Returns FALSE, with G_IO_ERROR_CANCELLED, once the work is cancelled. */
gboolean lc_progress_check(LcProgress *progress, GError **error);

double lc_progress_fraction(LcProgress *progress);
