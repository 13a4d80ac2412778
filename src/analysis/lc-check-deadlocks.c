/* A process is alive if it was not blocked, or if those that it waits for are. The others are
 * deadlocked, and following what each waits for leads to a cycle or to a rank that has finished. */
#include "analysis/lc-check-private.h"

#define NONE G_MAXUINT32
#define MOST_CLAUSES 12

typedef enum { FROM_RANK, FROM_ANY, FROM_ALL, FROM_NOBODY } Source;

/* What one unfinished event needs. */
typedef struct {
    LcEventId event;
    LcEventId origin; /* where its request began */
    Source source;
    GArray *ranks; /* borrowed; NULL for FROM_RANK */
    guint32 rank;
} Need;

typedef struct {
    GArray *needs; /* NULL unless it is blocked */
    gboolean takes_any;
    gboolean is_alive;
    guint32 visit; /* 1 + the process from which it was first reached */
} State;

typedef struct {
    LcCheck *check;
    const LcTrace *trace;
    State *states;
    guint8 *is_rank_alive;
    LcMap lists; /* of ranks, by communicator or collective */
    GArray *unfinalized;
} Graph;

static gboolean has_in_name(const LcTrace *trace, LcEventId event, const char *part)
{
    return strcasestr(lc_trace_string(trace, (LcStringId)lc_event_cell(trace, event, LC_COLUMN_CALL)),
                      part) != NULL;
}

static LcEventId last_event(const LcTrace *trace, guint32 process)
{
    return trace->processes[process].n_events > 0 ? lc_process_end(&trace->processes[process]) - 1
                                                  : LC_NO_EVENT;
}

static gboolean is_finalizing(const LcTrace *trace, guint32 process)
{
    return trace->processes[process].is_blocked && has_in_name(trace, last_event(trace, process), "Finalize");
}

static gboolean has_finished(const LcTrace *trace, guint32 process)
{
    return !trace->processes[process].is_blocked &&
           g_strcmp0(lc_process_has_finished(trace, process), "no") != 0;
}

static GArray *find_list(Graph *graph, guint64 key, gboolean *is_new)
{
    GArray *ranks = lc_map_get_pointer(&graph->lists, key);

    if ((*is_new = ranks == NULL))
        lc_map_set_pointer(&graph->lists, key, ranks = g_array_new(FALSE, FALSE, sizeof(guint32)));
    return ranks;
}

static GArray *list_members(Graph *graph, LcStringId name)
{
    const LcCommunicator *communicator = lc_map_get_pointer(&graph->check->communicators, name);
    gboolean is_new;
    GArray *ranks = find_list(graph, name, &is_new);

    if (is_new && communicator != NULL)
        g_array_append_vals(ranks, lc_communicator_ranks(graph->trace, communicator),
                            communicator->n_local + communicator->n_remote);
    for (guint32 p = 0; is_new && communicator == NULL && p < graph->trace->totals->n_processes; p++)
        g_array_append_val(ranks, p);
    return ranks;
}

/* Returns FALSE if it needs nothing more, or if the trace does not say what. */
static gboolean find_need(Graph *graph, LcEventId event, Need *need)
{
    const LcTrace *trace = graph->trace;
    LcEventId origin = lc_event_posting(trace, event);
    guint32 number = lc_trace_collective_of(trace, origin);
    LcEvent begun;

    lc_trace_get_event(trace, origin, &begun);
    *need = (Need){event, origin, FROM_RANK, NULL, (guint32)begun.partner};
    if (number != LC_NO_COLLECTIVE) {
        const LcCollective *collective = lc_trace_collective(trace, number);
        gboolean is_new;

        need->ranks = find_list(graph, (guint64)(number + 1) << 32, &is_new);
        if (is_new)
            lc_check_list_absent(graph->check, collective, need->ranks);
        need->source = need->ranks->len > 0 ? FROM_ALL : FROM_NOBODY;
        return need->ranks->len > 0 || lc_check_find_dissenter(graph->check, collective) != LC_NO_EVENT;
    }
    if (has_in_name(trace, event, "Finalize")) {
        *need = (Need){event, origin, FROM_ALL, graph->unfinalized, 0};
        return TRUE;
    }
    if (lc_map_get(&graph->check->claims, origin) != 0)
        return FALSE;
    if (begun.kind == LC_KIND_SEND)
        return need->rank < trace->totals->n_processes &&
               lc_event_partner(trace, origin, LC_FUTURE) == LC_NO_EVENT;
    if (!(begun.flags & LC_HAS_WANTED) || begun.partner >= 0)
        return FALSE;
    need->rank = (guint32)begun.wanted_partner;
    if (begun.flags & LC_IS_ANY_SOURCE)
        *need = (Need){event, origin, FROM_ANY, list_members(graph, begun.communicator), 0};
    return need->source == FROM_ANY || need->rank < trace->totals->n_processes;
}

static void find_state(Graph *graph, guint32 process)
{
    const LcTrace *trace = graph->trace;
    const LcProcess *entry = &trace->processes[process];
    State *state = &graph->states[process];

    state->is_alive = !entry->is_blocked && !has_finished(trace, process);
    if (!entry->is_blocked)
        return;
    state->needs = g_array_new(FALSE, FALSE, sizeof(Need));
    state->takes_any = has_in_name(trace, last_event(trace, process), "Waitany") ||
                       has_in_name(trace, last_event(trace, process), "Waitsome");
    for (LcEventId event = lc_process_end(entry);
         event-- > entry->first_event && (lc_event_cell(trace, event, LC_COLUMN_FLAGS) & LC_IS_UNFINISHED);) {
        Need need;

        if (find_need(graph, event, &need))
            g_array_append_val(state->needs, need);
        else
            state->is_alive |= state->takes_any;
    }
}

/* A rank that the need waits for in vain, preferably one that is blocked; NONE if it can be met.
 * Where there is no other, it is the process's own. */
static guint32 find_obstacle(const Graph *graph, guint32 process, const Need *need)
{
    guint32 own = graph->trace->processes[process].leader;
    guint32 obstacle = need->source == FROM_ALL ? NONE : own;

    if (need->source == FROM_RANK)
        return graph->is_rank_alive[need->rank] ? NONE : need->rank;
    for (guint i = 0; i < need->ranks->len; i++) {
        guint32 rank = g_array_index(need->ranks, guint32, i);
        gboolean is_alive = rank >= graph->trace->totals->n_processes || graph->is_rank_alive[rank];

        if (is_alive && need->source == FROM_ANY)
            return NONE;
        if (!is_alive && rank != own &&
            (obstacle == NONE || obstacle == own ||
             (graph->states[obstacle].needs == NULL && graph->states[rank].needs != NULL)))
            obstacle = rank;
    }
    return obstacle;
}

/* The need that keeps it blocked for good, or NULL. */
static const Need *find_hopeless(const Graph *graph, guint32 process)
{
    const State *state = &graph->states[process];
    const Need *hopeless = NULL;

    for (guint i = 0; state->needs != NULL && i < state->needs->len; i++) {
        if (find_obstacle(graph, process, &g_array_index(state->needs, Need, i)) != NONE)
            hopeless = &g_array_index(state->needs, Need, i);
        else if (state->takes_any)
            return NULL;
    }
    return hopeless;
}

static void spread_life(const Graph *graph)
{
    guint32 count = graph->trace->totals->n_processes;

    for (gboolean has_changed = TRUE, is_forward = TRUE; has_changed; is_forward = !is_forward) {
        has_changed = FALSE;
        for (guint32 i = 0; i < count; i++) {
            guint32 p = is_forward ? i : count - 1 - i;
            State *state = &graph->states[p];
            guint8 *rank = &graph->is_rank_alive[graph->trace->processes[p].leader];

            state->is_alive = state->is_alive || (state->needs != NULL && find_hopeless(graph, p) == NULL);
            has_changed |= state->is_alive && !*rank;
            *rank |= state->is_alive != FALSE;
        }
    }
}

static const char *describe_need(const Graph *graph, guint32 process, const Need *need, guint32 obstacle)
{
    LcReport *report = graph->check->report;
    const char *who = lc_report_process(report, process);
    const char *call = lc_report_call(report, need->event);

    if (need->source == FROM_NOBODY)
        return lc_report_say(report, N_("%s waits in %s, where the others made another call"), who, call);
    if (need->source == FROM_ALL)
        return lc_report_say(report, N_("%s waits in %s for %s"), who, call,
                             lc_report_process(report, obstacle));
    if (lc_event_cell(graph->trace, need->origin, LC_COLUMN_KIND) == LC_KIND_SEND)
        return lc_report_say(report, N_("%s waits in %s for %s to receive tag %d"), who, call,
                             lc_report_process(report, obstacle),
                             (int)lc_event_cell(graph->trace, need->origin, LC_COLUMN_TAG));
    return lc_report_say(report, N_("%s waits in %s for a message %s"), who, call,
                         lc_check_describe_pattern(graph->check, need->origin));
}

static guint32 follow(const Graph *graph, guint32 process)
{
    return find_obstacle(graph, process, find_hopeless(graph, process));
}

/* From `first` round its cycle, or to a rank that has finished. */
static void report_deadlock(const Graph *graph, guint32 first)
{
    LcCheck *check = graph->check;
    LcReport *report = check->report;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) arrows = g_array_new(FALSE, FALSE, sizeof(LcEdge));
    const char *near_miss = "";
    LcEventId event = find_hopeless(graph, first)->event;
    guint32 process = first;

    if (!lc_check_is_new(check, LC_FINDING_DEADLOCK, !check->is_doubtful, event))
        return;
    for (guint length = 0; length == 0 || (process != first && graph->states[process].needs != NULL);
         length++) {
        const Need *need = find_hopeless(graph, process);
        guint32 obstacle = follow(graph, process);
        LcEventId other;

        if (length <= MOST_CLAUSES)
            g_string_append(g_string_append(text, length > 0 ? "; " : ""),
                            length < MOST_CLAUSES ? describe_need(graph, process, need, obstacle) : "…");
        if (*near_miss == '\0' && length < MOST_CLAUSES && need->source <= FROM_ANY)
            near_miss = lc_check_find_near_miss(check, need->origin, &other);
        if (obstacle != process && last_event(graph->trace, obstacle) != LC_NO_EVENT)
            g_array_append_vals(arrows, &(LcEdge){need->event, last_event(graph->trace, obstacle)}, 1);
        process = obstacle;
    }
    if (process != first)
        g_string_append(text,
                        lc_report_say(report, N_("; %s has finished"), lc_report_process(report, process)));
    lc_check_add(check, LC_FINDING_DEADLOCK, !check->is_doubtful, event,
                 lc_report_say(report, N_("Deadlock: %s%s."), text->str, near_miss))
        ->arrows = g_steal_pointer(&arrows);
}

static void report_deadlocks(const Graph *graph)
{
    for (guint32 start = 0; start < graph->trace->totals->n_processes; start++) {
        guint32 process = start;
        guint32 previous = NONE;

        if (graph->states[start].is_alive || graph->states[start].needs == NULL)
            continue;
        for (; graph->states[process].needs != NULL && !graph->states[process].is_alive &&
               graph->states[process].visit == 0;
             process = follow(graph, process)) {
            graph->states[process].visit = start + 1;
            previous = process;
        }

        /* It is told from a rank that is not merely waiting to finish. */
        if (graph->states[process].visit == start + 1)
            report_deadlock(graph, is_finalizing(graph->trace, process) ? follow(graph, process) : process);
        else if (graph->states[process].needs == NULL && previous != NONE)
            report_deadlock(graph, previous);
    }
}

/* The ranks that were not waiting for anybody when the run ended. */
static void report_stopped(const Graph *graph)
{
    LcCheck *check = graph->check;
    LcReport *report = check->report;

    for (guint32 p = 0; p < graph->trace->totals->n_processes; p++) {
        const State *state = &graph->states[p];
        LcEventId event = last_event(graph->trace, p);
        const char *who = state->is_alive ? lc_report_process(report, p) : NULL;

        if (!state->is_alive || (state->needs != NULL && state->needs->len > 0))
            continue;
        if (event == LC_NO_EVENT)
            lc_check_add(
                check, LC_FINDING_STOPPED, TRUE, event,
                lc_report_say(
                    report,
                    N_("The run did not finish: %s was computing, or had crashed, before its first message."),
                    who));
        else if (lc_check_is_new(check, LC_FINDING_STOPPED, TRUE, event))
            lc_check_add(
                check, LC_FINDING_STOPPED, TRUE, event,
                lc_report_say(report,
                              state->needs
                                  ? N_("The run did not finish: %s crashed or was stopped inside %s, where "
                                       "it shows no need of another rank.")
                                  : N_("The run did not finish: %s was computing, or had crashed, after %s."),
                              who, lc_report_call(report, event)));
    }
}

void lc_check_deadlocks(LcCheck *check)
{
    const LcTrace *trace = check->trace;
    guint32 count = trace->totals->n_processes;
    g_autofree State *states = g_new0(State, count);
    g_autofree guint8 *is_rank_alive = g_new0(guint8, count);
    g_autoptr(GArray) unfinalized = g_array_new(FALSE, FALSE, sizeof(guint32));
    Graph graph = {check, trace, states, is_rank_alive, {0}, unfinalized};

    for (guint32 p = 0; p < count; p++) {
        if (trace->processes[p].leader == p && !is_finalizing(trace, p) && !has_finished(trace, p))
            g_array_append_val(unfinalized, p);
    }
    for (guint32 p = 0; p < count; p++)
        find_state(&graph, p);
    spread_life(&graph);
    report_deadlocks(&graph);
    report_stopped(&graph);
    for (guint32 p = 0; p < count; p++)
        g_clear_pointer(&states[p].needs, g_array_unref);
    lc_map_clear(&graph.lists, (GDestroyNotify)g_array_unref);
}
