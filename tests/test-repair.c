/* Clock repair, on runs whose true times are known. */
#include "support/lc-testing.h"

#include "analysis/lc-loose-ends.h"
#include "clocks/lc-repair.h"
#include "trace/lc-mpi.h"
#include "trace/lc-process-writer.h"

#define N_RANKS 5
#define N_MESSAGES 4000
#define LEAST_LATENCY 100
#define MOST_LATENCY 300

typedef struct {
    double most_drift;
    gint32 most_offset;
    gint32 most_jump; /* of rank 1's clock, halfway */
} Clocks;

/* An event's size is its true start. */
static LcTrace *simulate(GRand *random, const Clocks *clocks)
{
    g_autoptr(LcBuilder) builder = lc_builder_new("test", NULL);
    LcProcessWriter *writers[N_RANKS];
    gint64 offsets[N_RANKS];
    double drifts[N_RANKS];
    gint64 now = 10000000;

    lc_mpi_new(builder, TRUE);
    for (int rank = 0; rank < N_RANKS; rank++) {
        lc_process_writer_begin(writers[rank] = lc_process_writer_new(builder), (guint64)rank, "");
        offsets[rank] = g_rand_int_range(random, -clocks->most_offset, clocks->most_offset + 1);
        drifts[rank] = g_rand_double_range(random, -1, 1) * clocks->most_drift;
    }
    for (int i = 0; i < N_MESSAGES; i++) {
        int from = g_rand_int_range(random, 0, N_RANKS);
        int ends[2] = {from, (from + g_rand_int_range(random, 1, N_RANKS)) % N_RANKS};

        offsets[1] += i == N_MESSAGES / 2 ? clocks->most_jump : 0;
        for (int end = 0; end < 2; end++) {
            LcEvent event = {.kind = end == 0 ? LC_KIND_SEND : LC_KIND_RECV,
                             .flags = LC_HAS_MESSAGE | LC_HAS_START | LC_HAS_END | LC_IS_BLOCKING,
                             .start = now + offsets[ends[end]] + (gint64)((double)now * drifts[ends[end]]),
                             .duration = 10,
                             .partner = ends[1 - end],
                             .size = now,
                             .communicator = lc_builder_intern(builder, "world")};

            lc_process_writer_add(writers[ends[end]], &event);
            now += g_rand_int_range(random, LEAST_LATENCY, MOST_LATENCY);
        }
    }
    for (int rank = 0; rank < N_RANKS; rank++)
        lc_process_writer_free(writers[rank]);

    LcTrace *trace = lc_builder_finish(builder, NULL);
    g_assert_true(lc_load_finish(trace, NULL, NULL) && lc_repair_measure(trace, FALSE, NULL));
    return trace;
}

static gint64 error_of(const LcTrace *trace, LcEventId event)
{
    return lc_event_cell(trace, event, LC_COLUMN_START) - lc_event_cell(trace, event, LC_COLUMN_SIZE);
}

static void test_skew(gconstpointer data)
{
    const Clocks *clocks = data;

    for (guint32 seed = 0; seed < 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(LcTrace) raw = simulate(random, clocks);
        g_autoptr(LcTrace) trace = lc_repair_apply(raw, NULL);
        guint64 n_moved = 0;

        g_assert_cmpint(trace == raw, ==, clocks->most_offset == 0);
        for (LcEventId event = 0; event < trace->totals->n_events; event++) {
            LcEventId send = lc_event_partner(trace, event, LC_PAST);

            n_moved += lc_event_end(trace, event) != lc_event_end(raw, event) ||
                       error_of(trace, event) != error_of(raw, event);
            if (event != trace->processes[lc_trace_process_of(trace, event)].first_event)
                g_assert_cmpint(lc_event_cell(trace, event, LC_COLUMN_START), >=,
                                lc_event_end(trace, event - 1));
            if (send == LC_NO_EVENT)
                continue;
            g_assert_cmpint(lc_event_end(trace, event), >=, lc_event_cell(trace, send, LC_COLUMN_START));
            if (clocks->most_jump == 0)
                g_assert_cmpint(ABS(error_of(trace, event) - error_of(trace, send)), <=, MOST_LATENCY);
        }
        g_assert_cmpuint(raw->totals->n_moved, ==, n_moved);
    }
}

int main(int argc, char **argv)
{
    static const Clocks clocks[] = {{0, 0, 0}, {0, 1000000, 0}, {1e-3, 1000000, 0}, {1e-3, 1000000, 50000}};

    lc_test_init(&argc, &argv);
    lc_test_add_with("/repair/good-clocks-stay", &clocks[0], test_skew);
    lc_test_add_with("/repair/offsets", &clocks[1], test_skew);
    lc_test_add_with("/repair/drifts", &clocks[2], test_skew);
    lc_test_add_with("/repair/jump", &clocks[3], test_skew);
    return g_test_run();
}
