/* Runs independent tasks on all processors. */
#pragma once

#include "base/lc-base.h"

#define LC_MAX_WORKERS 32

/* `worker` is below lc_parallel_workers(), and no two running tasks share it. */
typedef void (*LcTaskFunc)(gsize task, guint worker, gpointer data);

guint lc_parallel_workers(void);

/* Starts the tasks in order and returns when all are done. */
void lc_parallel_for(gsize n_tasks, LcTaskFunc func, gpointer data);
