/* Writes the bundled samples: simulated runs of the programs that lie beside them.
 *
 *   make-samples traces/nope */
#include "support/lc-simulator.h"

static LcSimulator *start(const char *root, const char *name, guint32 n_processes, guint status,
                          const char *pairs, const char *source_file)
{
    g_autofree char *folder = g_build_filename(root, name, NULL);

    return lc_simulator_new(folder, n_processes, status, pairs, source_file);
}

static void ring(const char *root)
{
    LcSimulator *run = start(root, "ring", 4, LC_FULL_STATUS, "program\0ring\0", "ring.c");

    for (guint32 hop = 0; hop < 8; hop++) {
        guint32 from = hop % 4;
        guint32 to = (hop + 1) % 4;

        lc_simulator_compute(run, from, 15);
        LcSent sent =
            lc_simulator_send(run, from, (gint32)to, LC_MPI_SEND, (gint32)hop / 4, 4, from == 0 ? 16 : 21);
        lc_simulator_receive(run, to, sent, LC_MPI_RECV, (LcAsk){0}, to == 0 ? 17 : 19);
    }
    lc_simulator_finish(run);
}

/* Rank 4 is slow in the second step, and the delay spreads from there. */
static void halo(const char *root)
{
    enum { SIZE = 6 };
    LcSimulator *run = start(root, "halo", SIZE, LC_FULL_STATUS, "program\0halo\0", "halo.c");
    LcSent up[SIZE];
    LcSent down[SIZE];

    for (gint32 step = 0; step < 6; step++) {
        for (guint32 p = 0; p < SIZE; p++) {
            lc_simulator_compute(run, p,
                                 50 + (p * 7 + (guint32)step * 5) % 16 + (p == 4 && step == 1 ? 110 : 0));
            if (p > 0)
                up[p] = lc_simulator_send(run, p, (gint32)p - 1, LC_MPI_ISEND, step, 8, 21);
            if (p < SIZE - 1)
                down[p] = lc_simulator_send(run, p, (gint32)p + 1, LC_MPI_ISEND, step, 8, 23);
        }
        for (guint32 p = 0; p < SIZE; p++) {
            if (p > 0)
                lc_simulator_receive(run, p, down[p - 1], LC_MPI_RECV, (LcAsk){0}, 25);
            if (p < SIZE - 1)
                lc_simulator_receive(run, p, up[p + 1], LC_MPI_RECV, (LcAsk){0}, 27);
        }
    }
    lc_simulator_finish(run);
}

static void master_workers(const char *root)
{
    enum { SIZE = 4, N_TASKS = 9, FULL = 2048 };
    static const gint64 work[N_TASKS] = {150, 70, 125, 160, 60, 110, 90, 140, 45};
    LcSimulator *run = start(root, "master-workers", SIZE, LC_FULL_STATUS, "program\0farm\0", "farm.c");
    LcSent results[SIZE];

    for (guint32 task = 0; task < N_TASKS + SIZE - 1; task++) {
        gboolean is_first = task < SIZE - 1;
        guint32 worker = is_first ? task + 1 : 1;

        for (guint32 other = 2; !is_first && other < SIZE; other++)
            worker = results[other].arrival < results[worker].arrival ? other : worker;
        if (!is_first)
            lc_simulator_receive(run, 0, results[worker], LC_MPI_RECV,
                                 (LcAsk){TRUE, FULL - results[worker].size}, 16);
        lc_simulator_receive(run, worker,
                             lc_simulator_send(run, 0, (gint32)worker, LC_MPI_SEND, 0, 4, is_first ? 14 : 17),
                             LC_MPI_RECV, (LcAsk){0}, 26);
        results[worker].arrival = G_MAXINT64;
        if (task < N_TASKS) {
            lc_simulator_compute(run, worker, work[task]);
            results[worker] =
                lc_simulator_send(run, worker, 0, LC_MPI_SEND, 1, task == N_TASKS - 1 ? FULL / 2 : FULL, 30);
        }
    }
    lc_simulator_finish(run);
}

static void big_endian(const char *root)
{
    static const char grid[] =
        "data_size\0008192\0elements\0002048\0element_size\0004\0dimensions\0002\0process_dimensions\0001\0"
        "array_size\00064,32\0process_array_size\0004,1\0distribution\0001,0\0label_1\0grid\0";
    LcSimulator *run =
        start(root, "big-endian", 4, (LC_FULL_STATUS & ~LC_NOPE_LITTLE_ENDIAN) | LC_NOPE_PARSYTEC,
              "program\0sum\0", "sum.c");
    LcSent grid_sent = lc_simulator_send(run, 0, 0, LC_NOPE_BCAST, 0, 8192, 13);

    lc_simulator_inspect(run, 0, grid, 14);
    for (guint32 p = 0; p < 4; p++) {
        if (p > 0)
            lc_simulator_receive(run, p, grid_sent, LC_NOPE_BCAST, (LcAsk){0}, 13);
        lc_simulator_compute(run, p, 30 + 9 * (gint64)p);
    }
    lc_simulator_probe(run, 0, 17);
    for (guint32 distance = 1; distance < 4; distance *= 2) {
        for (guint32 p = 0; p < 4; p += 2 * distance)
            lc_simulator_receive(run, p,
                                 lc_simulator_send(run, p + distance, (gint32)p, LC_MPI_SEND, 0, 4, 20),
                                 LC_MPI_RECV, (LcAsk){0}, 23);
    }
    lc_simulator_finish(run);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        g_error("usage: make-samples FOLDER");
    ring(argv[1]);
    halo(argv[1]);
    master_workers(argv[1]);
    big_endian(argv[1]);
    return 0;
}
