/* Processes take turns through windows of Lamport clocks, so that few messages are in flight. A node
 * that lacks a cause waits on a stack. */
#include "clocks/lc-walk.h"

#define LEAST_WINDOW 16

typedef struct {
    guint32 node;
    guint32 n_checked; /* of its causes */
} Goal;

typedef struct {
    LcWalk *walk;
    LcEventId *next; /* by process */
    guint8 *is_busy; /* by process: its next event is on the stack */
    guint8 *is_done; /* by junction */
    GArray *goals;
} Walker;

static inline gboolean is_done(const Walker *walker, guint32 node)
{
    const LcTrace *trace = walker->walk->trace;

    return lc_trace_is_event(trace, node) ? node < walker->next[lc_trace_process_of(trace, node)]
                                          : walker->is_done[node - trace->totals->n_events];
}

/* The next node to do on the way to this one; LC_NO_EVENT if it is done, or waits itself. */
static inline guint32 step_towards(const Walker *walker, guint32 node)
{
    const LcTrace *trace = walker->walk->trace;

    if (!lc_trace_is_event(trace, node))
        return is_done(walker, node) ? LC_NO_EVENT : node;

    guint32 process = lc_trace_process_of(trace, node);
    return node < walker->next[process] || walker->is_busy[process] ? LC_NO_EVENT : walker->next[process];
}

static inline guint32 find_lacking(const Walker *walker, Goal *goal)
{
    LcLinks causes = lc_trace_links(walker->walk->trace, goal->node, LC_PAST);
    guint32 lacking;

    for (; goal->n_checked < causes.count; goal->n_checked++) {
        if ((lacking = step_towards(walker, lc_links_at(&causes, goal->n_checked))) != LC_NO_EVENT)
            return lacking;
    }
    LC_WALK_FOR_EACH_EXTRA(edge, walker->walk, goal->node)
    {
        if ((lacking = step_towards(walker, edge->from)) != LC_NO_EVENT)
            return lacking;
    }
    return LC_NO_EVENT;
}

static void reach(const Walker *walker, LcEventId event)
{
    const LcTrace *trace = walker->walk->trace;
    Goal goal = {event, 0};

    for (guint depth = 0;;) {
        guint32 process =
            lc_trace_is_event(trace, goal.node) ? lc_trace_process_of(trace, goal.node) : LC_NO_PROCESS;

        if (process != LC_NO_PROCESS)
            walker->is_busy[process] = TRUE;

        guint32 lacking = find_lacking(walker, &goal);
        if (lacking != LC_NO_EVENT) {
            if (depth == walker->goals->len)
                g_array_set_size(walker->goals, 2 * depth + 16);
            g_array_index(walker->goals, Goal, depth++) = goal;
            goal = (Goal){lacking, 0};
            continue;
        }
        if (!is_done(walker, goal.node))
            walker->walk->nodes[walker->walk->count++] = goal.node;
        if (process != LC_NO_PROCESS) {
            walker->next[process]++;
            walker->is_busy[process] = FALSE;
        } else {
            walker->is_done[goal.node - trace->totals->n_events] = TRUE;
        }
        if (depth == 0)
            return;
        goal = g_array_index(walker->goals, Goal, --depth);
    }
}

static int compare_targets(gconstpointer a, gconstpointer b)
{
    return lc_compare_uint32(&((const LcEdge *)a)->to, &((const LcEdge *)b)->to);
}

LcWalk *lc_walk_new(const LcTrace *trace, GArray *extras, GError **error)
{
    const LcTotals *totals = trace->totals;
    g_autoptr(LcWalk) walk = g_new0(LcWalk, 1);
    g_autofree LcEventId *next = g_new(LcEventId, totals->n_processes);
    g_autofree guint8 *is_busy = g_new0(guint8, totals->n_processes);
    g_autofree guint8 *junctions = g_new0(guint8, totals->n_junctions);
    g_autoptr(GArray) goals = g_array_new(FALSE, FALSE, sizeof(Goal));
    guint64 window =
        MAX((guint64)totals->max_lamport * totals->n_processes / MAX(totals->n_events, 1) * 8, LEAST_WINDOW);

    *walk = (LcWalk){.trace = trace,
                     .extras = extras ? extras : g_array_new(FALSE, FALSE, sizeof(LcEdge)),
                     .arena = lc_arena_new()};
    if ((walk->nodes = lc_arena_alloc(walk->arena, lc_trace_n_nodes(trace) * sizeof(guint32), error)) == NULL)
        return NULL;
    g_array_sort(walk->extras, compare_targets);
    for (guint i = walk->extras->len; i-- > 0;)
        lc_map_set(&walk->first_extra, g_array_index(walk->extras, LcEdge, i).to, (guint64)i + 1);
    for (guint32 p = 0; p < totals->n_processes; p++)
        next[p] = trace->processes[p].first_event;
    for (guint64 last = window; last < totals->max_lamport + window; last += window) {
        for (guint32 p = 0; p < totals->n_processes; p++) {
            while (next[p] < lc_process_end(&trace->processes[p]) && lc_trace_lamport(trace, next[p]) <= last)
                reach(&(Walker){walk, next, is_busy, junctions, goals}, next[p]);
        }
    }
    return g_steal_pointer(&walk);
}

void lc_walk_free(LcWalk *walk)
{
    g_array_unref(walk->extras);
    lc_map_clear(&walk->first_extra, NULL);
    lc_arena_free(walk->arena);
    g_free(walk);
}
