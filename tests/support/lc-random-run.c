#include "support/lc-testing.h"

#include "trace/lc-edges.h"
#include "trace/lc-process-writer.h"

static guint32 draw(GRand *random, guint32 limit)
{
    return (guint32)g_rand_int_range(random, 0, (gint32)limit);
}

/* Nodes are made one after another, and edges lead from earlier ones unless cycles are wanted. */
static LcTrace *build(GRand *random, gboolean with_cycles, GArray *edges)
{
    g_autoptr(LcBuilder) builder = lc_builder_new("test", NULL);
    guint32 n_processes = 1 + draw(random, 9);
    guint32 n_nodes = 1 + draw(random, 140);
    guint32 edge_rarity = 1 + draw(random, 12);
    guint32 memory = 1 + draw(random, 60);
    g_autofree guint32 *counts = g_new0(guint32, n_processes);
    g_autofree LcNodeRef *nodes = g_new0(LcNodeRef, n_nodes);

    for (guint32 i = 0; i < n_nodes; i++) {
        guint32 process = draw(random, 1 + draw(random, n_processes));
        nodes[i] = i > 0 && draw(random, 10) == 0 ? lc_builder_add_junction(builder)
                                                  : (LcNodeRef){process, counts[process]++};
    }
    for (guint32 i = 1; i < n_nodes; i++) {
        for (guint32 tries = 0; tries < 3; tries++) {
            guint32 cause = with_cycles && draw(random, 6) == 0 ? draw(random, n_nodes)
                                                                : i - 1 - draw(random, MIN(i, memory));

            if (nodes[i].process == LC_NO_PROCESS || draw(random, edge_rarity) == 0) {
                lc_builder_add_edge(builder, nodes[cause], nodes[i]);
                g_array_append_vals(edges, (LcNodeRef[]){nodes[cause], nodes[i]}, 2);
            }
        }
    }

    LcProcessWriter *writer = lc_process_writer_new(builder);
    for (guint32 p = n_processes; p-- > 0;) {
        g_assert_true(lc_process_writer_begin(writer, p, ""));
        for (guint32 i = 0; i < counts[p]; i++)
            lc_process_writer_add(
                writer, &(LcEvent){.kind = (LcKind)draw(random, LC_N_KINDS), .partner = LC_NO_PARTNER});
    }
    lc_process_writer_free(writer);

    LcTrace *trace = lc_builder_finish(builder, NULL);
    g_assert_true(lc_load_finish(trace, NULL, NULL));
    trace->path = g_strdup("random");
    trace->folder = g_strdup("random");
    return trace;
}

static guint32 number(const LcTrace *trace, LcNodeRef node)
{
    return node.index + (node.process == LC_NO_PROCESS ? trace->totals->n_events
                                                       : trace->processes[node.process].first_event);
}

static gboolean has_cause(const LcTrace *trace, guint32 node, guint32 cause)
{
    LcLinks links = lc_trace_links(trace, node, LC_PAST);

    for (guint32 i = 0; i < links.count; i++) {
        if (lc_links_at(&links, i) == cause)
            return TRUE;
    }
    return FALSE;
}

LcRandomRun lc_random_run_new(guint32 seed, gboolean with_cycles)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(LcNodeRef));
    LcRandomRun run = {.trace = build(random, with_cycles, ends)};
    gsize count = run.n_nodes = lc_trace_n_nodes(run.trace);

    run.edges = g_new0(guint8, count * count);
    for (guint i = 0; i < ends->len; i += 2) {
        guint32 from = number(run.trace, g_array_index(ends, LcNodeRef, i));
        guint32 to = number(run.trace, g_array_index(ends, LcNodeRef, i + 1));

        /* Which edge of a cycle is cut is the engine's choice. */
        run.edges[from * count + to] = !with_cycles || has_cause(run.trace, to, from);
    }
    run.reaches = g_memdup2(run.edges, count * count);
    for (const LcProcess *process = run.trace->processes;
         process < run.trace->processes + run.trace->totals->n_processes; process++) {
        for (LcEventId event = process->first_event; event + 1 < lc_process_end(process); event++)
            run.reaches[event * count + event + 1] = TRUE;
    }
    for (gsize via = 0; via < count; via++) {
        for (gsize from = 0; from < count; from++) {
            for (gsize to = 0; run.reaches[from * count + via] && to < count; to++)
                run.reaches[from * count + to] |= run.reaches[via * count + to];
        }
    }
    return run;
}

void lc_random_run_clear(LcRandomRun *run)
{
    lc_trace_unref(run->trace);
    g_free(run->edges);
    g_free(run->reaches);
}
