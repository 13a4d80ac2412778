/* Work on another thread. A job is a slot that runs one task at a time: starting another cancels
 * the one before, so only the latest result arrives. All calls are for the main thread. */
#pragma once

#include "base/lc-progress.h"

typedef struct {
    gboolean (*work)(gpointer data, LcProgress *progress, GError **error); /* on the other thread */
    void (*done)(gpointer owner, gpointer data, const GError *error);      /* not after a cancel */
    GDestroyNotify free;
} LcTaskType;

typedef struct LcTask LcTask;

typedef struct {
    LcTask *running;
    LcTask *waiting;
} LcJob;

void lc_job_start(LcJob *job, const LcTaskType *type, gpointer owner, gpointer data);

/* Does the task at once if `is_quick`, which spares a frame of flicker. */
void lc_job_run(LcJob *job, const LcTaskType *type, gpointer owner, gpointer data, gboolean is_quick);

void lc_job_cancel(LcJob *job);

/* For the owner's end: a running task goes on to its end, unheard. Cancel first to stop it. */
void lc_job_detach(LcJob *job);

/* NULL unless a task is under way that has not been cancelled. */
LcProgress *lc_job_progress(const LcJob *job);

/* Runs the main loop until no task is left. */
void lc_jobs_wait(void);

/* Frees something large a little later on another thread, when its other users have let go. */
void lc_free_in_background(gpointer data, GDestroyNotify free);
