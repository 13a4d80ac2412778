/* Writes a kernel's CTF trace: on each CPU, threads read, are interrupted, and wake the next. */
#include "support/lc-ctf-writer.h"

#define THREADS_PER_CPU 20
#define EVENTS_PER_TURN 10

int main(int argc, char **argv)
{
    guint64 n_cpus;
    guint64 n_events;

    if (argc != 4 || !g_ascii_string_to_unsigned(argv[1], 10, 1, 1024, &n_cpus, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 0, G_MAXINT32, &n_events, NULL)) {
        g_printerr("usage: %s CPUS EVENTS FOLDER\n", argv[0]);
        return 2;
    }

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    lc_ctf_write_metadata(argv[3], "host", "");
    for (guint cpu = 0; cpu < n_cpus; cpu++) {
        LcCtfWriter *writer = lc_ctf_writer_new(argv[3], cpu);
        guint tid = 1000 + cpu * THREADS_PER_CPU;
        guint64 time = 0;

        for (guint64 turn = 0; turn < n_events / n_cpus / EVENTS_PER_TURN; turn++) {
            guint next = 1000 + cpu * THREADS_PER_CPU +
                         (tid + 1 + g_rand_int(random) % (THREADS_PER_CPU - 1)) % THREADS_PER_CPU;

            for (int i = 0; i < 3; i++) {
                guint size = g_rand_int(random) % 8192;

                lc_ctf_writer_add(writer, time += 1 + size % 50, "syscall_entry_read %u %u %u", tid % 7,
                                  g_rand_int(random), size);
                lc_ctf_writer_add(writer, time += 1 + size % 9, "syscall_exit_read %u", size);
            }
            lc_ctf_writer_add(writer, time += 3, "irq_handler_entry 27 eth0");
            lc_ctf_writer_add(writer, time += 1, "sched_wakeup worker%u %u 20 %u", next % 9, next, cpu);
            lc_ctf_writer_add(writer, time += 2, "irq_handler_exit 27 1");
            lc_ctf_writer_add(writer, time += 4, "sched_switch worker%u %u 20 1 worker%u %u 20", tid % 9, tid,
                              next % 9, next);
            tid = next;
        }
        lc_ctf_writer_close(writer);
    }
    return 0;
}
