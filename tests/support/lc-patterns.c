/* Communication patterns of any size. Times, sizes and tags vary, so that no column of the
 * trace is constant. */
#include "support/lc-simulator.h"

#include <math.h>

const char *const lc_pattern_names[] = {"ring",   "reversed-ring", "stencil", "master-worker",
                                        "random", "broadcast",     NULL};

typedef struct {
    LcSimulator *simulator;
    GRand *random;
    guint32 count; /* of processes */
    guint64 n_events;
    LcSent *sent; /* four per process */
    guint32 *receivers;
    gint32 round;
} Run;

static gboolean is_over(const Run *run)
{
    return lc_simulator_n_events(run->simulator) >= run->n_events;
}

static guint32 draw(const Run *run, guint32 limit)
{
    return (guint32)(((guint64)g_rand_int(run->random) * limit) >> 32);
}

static LcSent send_to(const Run *run, guint32 from, guint32 to, guint8 call, gint32 line)
{
    return lc_simulator_send(run->simulator, from, (gint32)to, call, run->round % 100,
                             8 * (1 + (gint32)draw(run, 1024)), line);
}

static void pass_token(Run *run, gboolean is_reversed)
{
    for (guint32 i = 0; i < run->count && !is_over(run); i++) {
        guint32 from = is_reversed ? run->count - 1 - i : i;
        guint32 to = (from + (is_reversed ? run->count - 1 : 1)) % run->count;

        lc_simulator_compute(run->simulator, from, draw(run, 40));
        lc_simulator_receive(run->simulator, to, send_to(run, from, to, LC_MPI_SEND, 21), LC_MPI_RECV,
                             (LcAsk){0}, 24);
    }
}

static void ring(Run *run)
{
    pass_token(run, FALSE);
}

static void reversed_ring(Run *run)
{
    pass_token(run, TRUE);
}

/* On a torus, each process exchanges with four neighbours. */
static void stencil(Run *run)
{
    guint32 side = (guint32)sqrt(run->count);
    const guint32 steps[4] = {1, run->count - 1, side, run->count - side};

    for (guint32 p = 0; p < run->count; p++) {
        lc_simulator_compute(run->simulator, p, 300 + draw(run, 200));
        for (guint32 i = 0; i < 4; i++)
            run->sent[4 * p + i] = send_to(run, p, (p + steps[i]) % run->count, LC_MPI_ISEND, 40 + (gint32)i);
    }
    for (guint32 p = 0; p < run->count; p++) {
        for (guint32 i = 0; i < 4; i++)
            lc_simulator_receive(run->simulator, p,
                                 run->sent[4 * ((p + run->count - steps[i]) % run->count) + i], LC_MPI_RECV,
                                 (LcAsk){0}, 50 + (gint32)i);
    }
}

static void give_task(Run *run, guint32 worker)
{
    lc_simulator_receive(run->simulator, worker, send_to(run, 0, worker, LC_MPI_SEND, 31), LC_MPI_RECV,
                         (LcAsk){0}, 52);
    lc_simulator_compute(run->simulator, worker, 100 + draw(run, 30 * run->count));
    run->sent[worker] = send_to(run, worker, 0, LC_MPI_SEND, 55);
}

static void master_worker(Run *run)
{
    guint32 first = run->count > 1;

    for (guint32 worker = first; run->round == 0 && worker < run->count; worker++)
        give_task(run, worker);

    guint32 worker = first + draw(run, run->count - first);
    lc_simulator_receive(run->simulator, 0, run->sent[worker], LC_MPI_RECV, (LcAsk){.any_source = TRUE}, 36);
    give_task(run, worker);
}

/* Anyone sends to anyone, with about as many messages in flight as there are processes. */
static void random_pairs(Run *run)
{
    guint32 slot = draw(run, run->count);
    guint32 from = draw(run, run->count);

    if (run->receivers[slot] != 0)
        lc_simulator_receive(run->simulator, run->receivers[slot] - 1, run->sent[slot], LC_MPI_RECV,
                             (LcAsk){.any_source = draw(run, 3) == 0}, 70 + (gint32)draw(run, 400));
    run->receivers[slot] = 1 + draw(run, run->count);
    lc_simulator_compute(run->simulator, from, draw(run, 300));
    run->sent[slot] = send_to(run, from, run->receivers[slot] - 1, draw(run, 2) ? LC_MPI_SEND : LC_MPI_ISEND,
                              500 + (gint32)draw(run, 400));
    if (draw(run, 200) == 0)
        lc_simulator_probe(run->simulator, from, 12);
}

static void broadcast(Run *run)
{
    guint32 root = (guint32)run->round % run->count;
    LcSent sent = send_to(run, root, root, LC_NOPE_BCAST, 18);

    for (guint32 p = 0; p < run->count; p++) {
        if (p != root)
            lc_simulator_receive(run->simulator, p, sent, LC_NOPE_BCAST, (LcAsk){0}, 18);
        lc_simulator_compute(run->simulator, p, 50 + draw(run, 100));
    }
}

gboolean lc_simulate_pattern(const char *pattern, const char *folder, guint32 n_processes, guint64 n_events,
                             guint status, guint32 seed)
{
    static void (*const rounds[])(Run *) = {ring,          reversed_ring, stencil,
                                            master_worker, random_pairs,  broadcast};
    gsize choice = 0;

    while (choice < G_N_ELEMENTS(rounds) && strcmp(pattern, lc_pattern_names[choice]) != 0)
        choice++;
    if (choice == G_N_ELEMENTS(rounds))
        return FALSE;

    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree LcSent *sent = g_new0(LcSent, (gsize)n_processes * 4);
    g_autofree guint32 *receivers = g_new0(guint32, n_processes);
    Run run = {lc_simulator_new(folder, n_processes, status, "program\0simulation\0", "simulation.c"),
               random,
               n_processes,
               n_events,
               sent,
               receivers,
               0};

    for (; !is_over(&run); run.round++)
        rounds[choice](&run);
    lc_simulator_finish(run.simulator);
    return TRUE;
}
