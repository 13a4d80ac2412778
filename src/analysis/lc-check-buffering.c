/* Plays the run again as if MPI buffered nothing. A process that needs another to get further waits
 * on a stack; meeting one that is on it is a deadlock, which a buffered send must have broken. */
#include "analysis/lc-check-private.h"

typedef struct {
    guint32 process;
    LcEventId goal; /* which it must arrive at */
    LcEventId send; /* that it waits in; LC_NO_EVENT if it waits for a cause */
} Turn;

typedef struct {
    LcCheck *check;
    const LcTrace *trace;
    LcEventId *next;     /* by process: the event that it has arrived at */
    LcEventId *buffered; /* by process: the last event that was let through */
    guint32 *places;     /* by process: 1 + its place on the stack, or 0 */
    guint32 *n_checked;  /* by junction: its causes that have happened */
    guint8 *never_waits; /* by string: a call of this name is not known to wait for its partner */
    Turn *turns;
    guint32 depth;
} Replay;

static inline gboolean has_arrived(const Replay *replay, LcEventId event)
{
    return replay->next[lc_trace_process_of(replay->trace, event)] >= event;
}

/* A scan's junctions form a chain. */
static LcEventId find_late_cause(const Replay *replay, guint32 junction)
{
    const LcTrace *trace = replay->trace;

    for (guint32 node = junction;;) {
        LcLinks causes = lc_trace_links(trace, node, LC_PAST);
        guint32 *n_checked = &replay->n_checked[node - trace->totals->n_events];
        guint32 cause = *n_checked < causes.count ? lc_links_at(&causes, *n_checked) : LC_NO_EVENT;

        if (cause == LC_NO_EVENT && node == junction)
            return LC_NO_EVENT;
        if (cause == LC_NO_EVENT)
            node = junction;
        else if (lc_trace_is_event(trace, cause) && !has_arrived(replay, cause))
            return cause;
        else if (!lc_trace_is_event(trace, cause) && replay->n_checked[cause - trace->totals->n_events] <
                                                         lc_trace_links(trace, cause, LC_PAST).count)
            node = cause;
        else
            ++*n_checked;
    }
}

/* The event that some process must arrive at before this one gets past its next; or LC_NO_EVENT. */
static inline LcEventId find_need(const Replay *replay, Turn *turn)
{
    const LcTrace *trace = replay->trace;
    LcEventId event = replay->next[turn->process];
    LcLinks causes = lc_trace_links(trace, event, LC_PAST);

    turn->send = LC_NO_EVENT;
    for (guint32 i = 0; i < causes.count; i++) {
        guint32 cause = lc_links_at(&causes, i);

        cause = !lc_trace_is_event(trace, cause) ? find_late_cause(replay, cause)
                : has_arrived(replay, cause)     ? LC_NO_EVENT
                                                 : cause;
        if (cause != LC_NO_EVENT)
            return cause;
    }

    gint64 flags = lc_trace_cell(trace, turn->process, event, LC_COLUMN_FLAGS);
    LcEventId send = flags & LC_ENDS_SEND ? lc_trace_posting(trace, event)
                     : (flags & LC_IS_BLOCKING) &&
                             lc_trace_cell(trace, turn->process, event, LC_COLUMN_KIND) == LC_KIND_SEND
                         ? event
                         : LC_NO_EVENT;
    if (send == LC_NO_EVENT || (flags & (LC_IS_ROOTED | LC_IS_UNFINISHED)) ||
        replay->buffered[turn->process] == event ||
        replay->never_waits[lc_event_cell(trace, send, LC_COLUMN_CALL)])
        return LC_NO_EVENT;

    LcEventId receive = lc_event_partner(trace, send, LC_FUTURE);
    if (receive == LC_NO_EVENT)
        return LC_NO_EVENT;

    /* Some formats do not say when a non-blocking receive was posted. */
    LcEventId posting = lc_event_posting(trace, receive);
    if (has_arrived(replay, posting) ||
        (posting == receive && (!(lc_event_cell(trace, receive, LC_COLUMN_FLAGS) & LC_IS_BLOCKING) ||
                                replay->never_waits[lc_event_cell(trace, receive, LC_COLUMN_CALL)])))
        return LC_NO_EVENT;
    turn->send = send;
    return posting;
}

static void report_cycle(const Replay *replay, guint32 first, const Turn *sender)
{
    LcCheck *check = replay->check;
    LcReport *report = check->report;
    const Turn *receiver = sender + 1 < replay->turns + replay->depth ? sender + 1 : &replay->turns[first];
    gboolean is_certain = !check->is_doubtful && (check->ends->flags & (LC_HAS_WANTED | LC_IS_POSTING));

    if (!lc_check_is_new(check, LC_FINDING_BUFFERED_SEND, is_certain, sender->send))
        return;

    LcReportRow *row = lc_check_add(
        check, LC_FINDING_BUFFERED_SEND, is_certain, sender->send,
        lc_report_say(report,
                      N_("%s only ended because MPI buffered its message: %s receives it only after %s, "
                         "which without buffering waits for this send."),
                      lc_report_call(report, sender->send), lc_report_process(report, receiver->process),
                      lc_report_call(report, replay->next[receiver->process])));
    for (guint32 i = first; i < replay->depth; i++)
        lc_report_row_add_arrow(row, replay->next[replay->turns[i].process],
                                replay->next[replay->turns[i + 1 < replay->depth ? i + 1 : first].process]);
}

/* A wildcard in the cycle could have taken another message, so nothing is said then. */
static void break_cycle(Replay *replay, guint32 first)
{
    const Turn *sender = NULL;
    gboolean has_wildcard = FALSE;

    for (const Turn *turn = &replay->turns[first]; turn < replay->turns + replay->depth; turn++) {
        sender = turn->send != LC_NO_EVENT ? turn : sender;
        has_wildcard =
            has_wildcard ||
            (turn->send == LC_NO_EVENT &&
             (lc_trace_cell(replay->trace, turn->process, replay->next[turn->process], LC_COLUMN_FLAGS) &
              LC_IS_ANY_SOURCE));
    }
    if (sender == NULL) {
        replay->next[replay->turns[replay->depth - 1].process]++;
        return;
    }
    if (!has_wildcard)
        report_cycle(replay, first, sender);
    replay->buffered[sender->process] = replay->next[sender->process];
    while (&replay->turns[replay->depth - 1] != sender)
        replay->places[replay->turns[--replay->depth].process] = 0;
}

static void push(Replay *replay, guint32 process, LcEventId goal)
{
    replay->turns[replay->depth++] = (Turn){process, goal, LC_NO_EVENT};
    replay->places[process] = replay->depth;
}

void lc_check_buffering(LcCheck *check)
{
    const LcTrace *trace = check->trace;
    guint32 count = trace->totals->n_processes;
    g_autofree LcEventId *next = g_new(LcEventId, count);
    g_autofree LcEventId *buffered = g_new(LcEventId, count);
    g_autofree guint32 *places = g_new0(guint32, count);
    g_autofree guint32 *n_checked = g_new0(guint32, trace->totals->n_junctions + 1);
    g_autofree guint8 *never_waits = g_new0(guint8, lc_trace_n_strings(trace));
    g_autofree Turn *turns = g_new0(Turn, count);
    Replay replay = {check, trace, next, buffered, places, n_checked, never_waits, turns, 0};
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(trace, &n_calls);

    for (guint i = 0; i < n_calls; i++) {
        const char *name = lc_trace_string(trace, calls[i].call);

        /* What a persistent request was made as is not kept. */
        never_waits[calls[i].call] = strcasestr(name, "bsend") || strcasestr(name, "sendrecv") ||
                                     strcasestr(name, "_start") || strcasestr(name, "_wait") ||
                                     !strcasestr(name, "mpi_");
    }
    for (guint32 p = 0; p < count; p++) {
        next[p] = trace->processes[p].first_event;
        buffered[p] = LC_NO_EVENT;
    }
    for (guint32 p = 0; p < count && lc_progress_advance(check->report->progress, 0); p++) {
        for (push(&replay, p, lc_process_end(&trace->processes[p])); replay.depth > 0;) {
            Turn *turn = &turns[replay.depth - 1];
            LcEventId need = LC_NO_EVENT;

            while (next[turn->process] < turn->goal && (need = find_need(&replay, turn)) == LC_NO_EVENT)
                next[turn->process]++;

            guint32 other = need != LC_NO_EVENT ? lc_trace_process_of(trace, need) : 0;
            if (need == LC_NO_EVENT)
                places[turns[--replay.depth].process] = 0;
            else if (places[other] == 0)
                push(&replay, other, need);
            else
                break_cycle(&replay, places[other] - 1);
        }
    }
}
