/* The clock engines against a plain transitive closure, on seeded random runs. */
#include "support/lc-testing.h"

#include "clocks/lc-cone.h"
#include "clocks/lc-vector.h"

#define N_SEEDS 150

static guint32 process_by_search(const LcTrace *trace, LcEventId event)
{
    guint32 process = 0;

    while (event >= lc_process_end(&trace->processes[process]))
        process++;
    return process;
}

/* One more than the largest clock in the event's past. */
static void check_lamport(const LcRandomRun *run)
{
    guint32 largest = 0;

    for (LcEventId event = 0; event < run->trace->totals->n_events; event++) {
        guint32 expected = 1;

        for (LcEventId cause = 0; cause < run->trace->totals->n_events; cause++) {
            if (lc_random_run_precedes(run, cause, event))
                expected = MAX(expected, lc_trace_lamport(run->trace, cause) + 1);
        }
        g_assert_cmpuint(lc_trace_lamport(run->trace, event), ==, expected);
        g_assert_cmpuint(lc_trace_process_of(run->trace, event), ==, process_by_search(run->trace, event));
        largest = MAX(largest, expected);
    }
    g_assert_cmpuint(run->trace->totals->max_lamport, ==, largest);
}

static guint32 count_known(const LcRandomRun *run, LcEventId event, guint32 process)
{
    const LcProcess *entry = &run->trace->processes[process];
    guint32 count = 0;

    for (LcEventId other = entry->first_event; other < lc_process_end(entry); other++)
        count += other == event || lc_random_run_precedes(run, other, event);
    return count;
}

static void check_vectors(const LcRandomRun *run)
{
    g_autoptr(LcOrder) order = lc_order_new(run->trace, 1, G_MAXUINT32, NULL);
    g_autoptr(LcVectorStream) stream = lc_vector_stream_new(run->trace);
    const LcOrderedEvent *events;
    gsize count;
    gsize total = 0;

    for (; lc_order_next(order, &events, &count); total += count) {
        for (const LcOrderedEvent *event = events; event < events + count; event++) {
            const guint32 *vector = lc_vector_stream_step(stream, event, NULL);

            for (guint32 p = 0; p < run->trace->totals->n_processes; p++)
                g_assert_cmpuint(vector[p], ==, count_known(run, event->id, p));
        }
    }
    g_assert_cmpuint(total, ==, run->trace->totals->n_events);
}

static void check_cone(const LcRandomRun *run, LcEventId apex)
{
    g_autoptr(LcCone) cone = lc_cone_new(run->trace, apex);

    for (guint32 p = 0; p < run->trace->totals->n_processes; p++) {
        LcEventId last_cause = LC_NO_EVENT;
        LcEventId first_effect = LC_NO_EVENT;

        for (LcEventId event = run->trace->processes[p].first_event;
             event < lc_process_end(&run->trace->processes[p]); event++) {
            if (lc_random_run_precedes(run, event, apex))
                last_cause = event;
            if (lc_random_run_precedes(run, apex, event))
                first_effect = MIN(first_effect, event);
        }
        g_assert_cmpuint(cone->last_cause[p], ==, last_cause);
        g_assert_cmpuint(cone->first_effect[p], ==, first_effect);
        g_assert_cmpuint(lc_cone_vector_entry(cone, run->trace, p), ==, count_known(run, apex, p));
    }
}

static void assert_along_process(const LcTrace *trace, LcEventId from, LcEventId to)
{
    g_assert_cmpuint(lc_trace_process_of(trace, from), ==, lc_trace_process_of(trace, to));
    g_assert_cmpuint(from, <=, to);
}

static void check_relation(const LcRandomRun *run, LcEventId a, LcEventId b)
{
    g_autoptr(GArray) chain = g_array_new(FALSE, FALSE, sizeof(LcHop));
    LcRelation expected = a == b                              ? LC_SAME
                          : lc_random_run_precedes(run, a, b) ? LC_BEFORE
                          : lc_random_run_precedes(run, b, a) ? LC_AFTER
                                                              : LC_CONCURRENT;
    LcEventId reached = expected == LC_AFTER ? b : a;

    g_assert_cmpint(lc_events_relate(run->trace, a, b, chain), ==, expected);
    for (guint i = 0; i < chain->len; i++) {
        LcHop hop = g_array_index(chain, LcHop, i);

        g_assert_cmpuint(reached, ==, hop.from);
        if (hop.link == LC_LINK_PROCESS)
            assert_along_process(run->trace, hop.from, hop.to);
        g_assert_true(hop.link == LC_LINK_MESSAGE ? run->edges[hop.from * run->n_nodes + hop.to]
                                                  : lc_random_run_precedes(run, hop.from, hop.to));
        reached = hop.to;
    }
    if (expected == LC_CONCURRENT)
        g_assert_cmpuint(chain->len, ==, 0);
    else
        g_assert_cmpuint(reached, ==, expected == LC_AFTER ? a : b);
}

static void test_random_runs(gconstpointer with_cycles)
{
    guint n_cut = 0;

    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_auto(LcRandomRun) run = lc_random_run_new(seed, with_cycles != NULL);
        guint32 n_events = run.trace->totals->n_events;

        for (guint32 node = 0; node < run.n_nodes; node++)
            g_assert_false(lc_random_run_precedes(&run, node, node));
        check_lamport(&run);
        check_vectors(&run);
        for (LcEventId event = seed % 5; event < n_events; event += 5) {
            check_cone(&run, event);
            for (LcEventId other = seed % 3; other < n_events; other += 3)
                check_relation(&run, event, other);
        }
        n_cut += !lc_trace_is_complete(run.trace);
    }
    g_assert_true(with_cycles ? n_cut > N_SEEDS / 2 : n_cut == 0);
}

/* Large enough for many batches and windows: streamed vectors and cones must agree. */
static void test_pattern(gconstpointer pattern)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_simulate(pattern, 37, 90000));
    g_autoptr(LcOrder) order = lc_order_new(trace, 1, G_MAXUINT32, NULL);
    g_autoptr(LcVectorStream) stream = lc_vector_stream_new(trace);
    LcOrderedEvent previous = {0};
    const LcOrderedEvent *events;
    gsize count;
    guint32 total = 0;

    while (lc_order_next(order, &events, &count)) {
        for (const LcOrderedEvent *event = events; event < events + count; previous = *event++) {
            const guint32 *vector = lc_vector_stream_step(stream, event, NULL);

            g_assert_true(event->lamport > previous.lamport ||
                          (event->lamport == previous.lamport && event->process > previous.process));
            if (total++ % 2999 != 0)
                continue;

            g_autoptr(LcCone) cone = lc_cone_new(trace, event->id);
            for (guint32 p = 0; p < trace->totals->n_processes; p++)
                g_assert_cmpuint(vector[p], ==, lc_cone_vector_entry(cone, trace, p));
        }
    }
    g_assert_cmpuint(total, ==, trace->totals->n_events);
}

static void test_long_token_ring(void)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_simulate("reversed-ring", 512, 200000));

    g_assert_cmpuint(trace->totals->max_lamport, ==, 200000);
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add_with("/clocks/random", NULL, test_random_runs);
    lc_test_add_with("/clocks/random-with-cycles", "", test_random_runs);
    lc_test_add("/clocks/long-token-ring", test_long_token_ring);
    for (const char *const *pattern = lc_pattern_names; *pattern != NULL; pattern++) {
        g_autofree char *name = g_strconcat("/clocks/pattern/", *pattern, NULL);
        lc_test_add_with(name, *pattern, test_pattern);
    }
    return g_test_run();
}
