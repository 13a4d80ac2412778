/* Shows work that takes long on standard error, if that is a terminal. */
#pragma once

#include "base/lc-progress.h"

typedef struct LcProgressBar LcProgressBar;

/* Returns NULL without a terminal; the other functions accept that. */
LcProgressBar *lc_progress_bar_start(void);
LcProgress *lc_progress_bar_progress(LcProgressBar *bar);

/* Erases the bar. */
void lc_progress_bar_stop(LcProgressBar *bar);
