#include "base/lc-parallel.h"

#include <pthread.h>
#include <sched.h>

typedef struct {
    gsize n_tasks;
    atomic_size_t next_task;
    atomic_uint next_worker;
    LcTaskFunc func;
    gpointer data;
} Team;

guint lc_parallel_workers(void)
{
    static atomic_uint workers;

    if (workers == 0) {
        const char *wanted = g_getenv("LIGHTCONE_THREADS");
        gint64 count = wanted ? g_ascii_strtoll(wanted, NULL, 10) : 0;
        cpu_set_t allowed;

        /* A batch system often grants only some of a node's processors. */
        if (count <= 0)
            count =
                sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : LC_MAX_WORKERS;
        workers = (guint)CLAMP(count, 1, LC_MAX_WORKERS);
    }
    return workers;
}

static void *work(void *data)
{
    Team *team = data;
    guint worker = team->next_worker++;

    for (gsize task = team->next_task++; task < team->n_tasks; task = team->next_task++)
        team->func(task, worker, team->data);
    return NULL;
}

void lc_parallel_for(gsize n_tasks, LcTaskFunc func, gpointer data)
{
    Team team = {.n_tasks = n_tasks, .func = func, .data = data};
    gsize wanted = MIN(n_tasks, lc_parallel_workers());
    pthread_t threads[LC_MAX_WORKERS];
    gsize started = 0;

    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, &team) == 0)
        started++;
    work(&team);
    for (gsize i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}
