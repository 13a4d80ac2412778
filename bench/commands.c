/* Times one command against md5sum over the trace's files, and prints a table row.
 *
 *   commands LABEL MAX-RATIO cold|warm TRACE COMMAND...
 *
 * The two take turns, so that both see the same machine; figures are medians, and "best"
 * compares the fastest run of each. With "cold",
 * the trace's cache is removed before every run. A MAX-RATIO of "-" means no target.
 * PEER in the environment is a shell command to take the place of md5sum; its $0 is the trace. */
#include "loader/lc-cache.h"
#include "loader/lc-loader.h"

#include <sys/resource.h>
#include <sys/wait.h>

#define MAX_RUNS 21

typedef struct {
    double seconds;
    double peak_bytes;
} Cost;

static Cost run(char **command)
{
    gint64 start = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    struct rusage usage;
    GPid child;
    int status;

    if (!g_spawn_async(NULL, command, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                       NULL, &child, &error))
        g_error("%s", error->message);
    if (wait4(child, &status, 0, &usage) < 0 || status != 0)
        g_error("%s failed", command[0]);
    return (Cost){(double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, (double)usage.ru_maxrss * 1024};
}

static int compare_costs(const void *a, const void *b)
{
    return (((const Cost *)a)->seconds > ((const Cost *)b)->seconds) -
           (((const Cost *)a)->seconds < ((const Cost *)b)->seconds);
}

static Cost median(Cost *costs, gsize count)
{
    qsort(costs, count, sizeof *costs, compare_costs);
    return costs[count / 2];
}

int main(int argc, char **argv)
{
    lc_init_locale();
    if (argc < 6)
        g_error("usage: commands LABEL MAX-RATIO cold|warm TRACE COMMAND...");

    char *checksum[] = {"find", argv[4], "-type", "f", "-exec", "md5sum", "{}", "+", NULL};
    char *peer[] = {"sh", "-c", (char *)g_getenv("PEER"), argv[4], NULL};
    char **yardstick = peer[2] != NULL ? peer : checksum;
    Cost ours[MAX_RUNS];
    Cost theirs[MAX_RUNS];
    double first = run(yardstick).seconds + run(argv + 5).seconds;
    gsize n_runs = first < 0.1 ? MAX_RUNS : first < 3 ? 5 : 3;

    for (gsize i = 0; i < n_runs; i++) {
        if (strcmp(argv[3], "cold") == 0)
            lc_cache_clear(argv[4], &(guint){0}, &(guint64){0}, NULL);
        ours[i] = run(argv + 5);
        theirs[i] = run(yardstick);
    }

    /* Only now: a child's peak memory starts at its parent's. */
    g_autoptr(LcTrace) trace = lc_load(argv[4], &(LcLoadOptions){0}, NULL);
    Cost cost = median(ours, n_runs);
    double ratio = cost.seconds / median(theirs, n_runs).seconds;
    double limit = g_ascii_strtod(argv[2], NULL);
    g_autofree char *name = g_path_get_basename(argv[4]);

    g_print("| %-24s | %-30s | %8.1f ms | %6.2f× | %5.2f× | %4s | %6.0f MB | %7.1f B |%s\n", argv[1], name,
            cost.seconds * 1000, ratio, ours[0].seconds / theirs[0].seconds, argv[2], cost.peak_bytes / 1e6,
            cost.peak_bytes / (double)(trace->totals->n_events + trace->totals->n_marks),
            limit > 0 && ratio > limit ? " MISSED" : "");
    return 0;
}
