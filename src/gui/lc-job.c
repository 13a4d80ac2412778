#include "gui/lc-job.h"

#include <sys/resource.h>

#define NICENESS 10
#define RELEASE_DELAY_US 100000

struct LcTask {
    const LcTaskType *type;
    LcJob *job; /* NULL once detached */
    gpointer owner;
    gpointer data;
    LcProgress progress;
    GError *error;
};

static guint n_running;

static void task_free(LcTask *task)
{
    task->type->free(task->data);
    g_clear_error(&task->error);
    g_free(task);
}

static void launch(LcTask *task);

static gboolean finish(gpointer data)
{
    LcTask *task = data;
    LcJob *job = task->job;

    n_running--;
    if (job != NULL) {
        job->running = NULL;
        if (job->waiting != NULL)
            launch(g_steal_pointer(&job->waiting));
        if (!task->progress.cancelled)
            task->type->done(task->owner, task->data, task->error);
    }
    task_free(task);
    return G_SOURCE_REMOVE;
}

static gpointer work(gpointer data)
{
    LcTask *task = data;

    /* On Linux this is for this thread and those it starts, which then give way to drawing. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    task->type->work(task->data, &task->progress, &task->error);
    g_idle_add_full(G_PRIORITY_DEFAULT, finish, task, NULL);
    return NULL;
}

static void launch(LcTask *task)
{
    task->job->running = task;
    n_running++;
    g_thread_unref(g_thread_new("job", work, task));
}

void lc_job_start(LcJob *job, const LcTaskType *type, gpointer owner, gpointer data)
{
    LcTask *task = g_new(LcTask, 1);

    *task = (LcTask){.type = type, .job = job, .owner = owner, .data = data};
    lc_job_cancel(job);
    if (job->running != NULL)
        job->waiting = task;
    else
        launch(task);
}

void lc_job_run(LcJob *job, const LcTaskType *type, gpointer owner, gpointer data, gboolean is_quick)
{
    g_autoptr(GError) error = NULL;

    if (!is_quick) {
        lc_job_start(job, type, owner, data);
        return;
    }
    lc_job_cancel(job);
    type->work(data, NULL, &error);
    type->done(owner, data, error);
    type->free(data);
}

void lc_job_cancel(LcJob *job)
{
    if (job->running != NULL)
        job->running->progress.cancelled = TRUE;
    g_clear_pointer(&job->waiting, task_free);
}

void lc_job_detach(LcJob *job)
{
    g_clear_pointer(&job->waiting, task_free);
    if (job->running != NULL)
        job->running->job = NULL;
    job->running = NULL;
}

LcProgress *lc_job_progress(const LcJob *job)
{
    LcTask *task = job->waiting ? job->waiting : job->running;

    return task != NULL && !task->progress.cancelled ? &task->progress : NULL;
}

void lc_jobs_wait(void)
{
    while (n_running > 0)
        g_main_context_iteration(NULL, TRUE);
}

typedef struct {
    gpointer data;
    GDestroyNotify free;
} Release;

static gboolean release(gpointer data, LcProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    const Release *what = data;

    g_usleep(RELEASE_DELAY_US);
    what->free(what->data);
    return TRUE;
}

void lc_free_in_background(gpointer data, GDestroyNotify free)
{
    static const LcTaskType type = {release, NULL, g_free};
    LcJob job = {0};

    lc_job_start(&job, &type, NULL, g_memdup2(&(Release){data, free}, sizeof(Release)));
    lc_job_detach(&job);
}
