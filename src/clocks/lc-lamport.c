#include "clocks/lc-lamport.h"

/* A process runs until it meets a cause that has no clock yet. It then waits on a stack while
 * the cause's process runs that far, so every node is visited a bounded number of times,
 * whatever the pattern. To need a process that is already waiting is to have found a cycle. */

#define JUNCTION LC_NO_PROCESS
#define PROGRESS_STEP (1U << 20)

typedef struct {
    guint32 process; /* or JUNCTION */
    guint32 node;    /* where it is */
    guint32 goal;    /* the node that the frame below waits for */
    guint32 next_cause;
    guint32 highest; /* among the causes before that one */
} Frame;

typedef struct {
    LcEventId next;
    LcEventId end;
    guint32 clock;
    gboolean is_waiting;
} Line;

typedef enum { UNSEEN, WAITING, DONE } JunctionState;

typedef struct {
    LcTrace *trace;
    const guint32 *causes;
    guint32 *clocks;
    guint32 n_events;
    Line *lines;
    guint8 *junctions;
    Frame *stack;
    gsize depth;
    GArray *cuts;
    guint32 unreported;
} Pass;

static inline gboolean is_done(const Pass *pass, guint32 node)
{
    return node < pass->n_events ? pass->clocks[node] != 0 : pass->junctions[node - pass->n_events] == DONE;
}

/* Returns FALSE if whatever leads to `goal` is itself waiting. */
static inline gboolean push(Pass *pass, guint32 goal)
{
    if (G_UNLIKELY(goal >= pass->n_events)) {
        if (pass->junctions[goal - pass->n_events] == WAITING)
            return FALSE;
        pass->junctions[goal - pass->n_events] = WAITING;
        pass->stack[pass->depth++] = (Frame){.process = JUNCTION, .node = goal, .goal = goal};
        return TRUE;
    }
    guint32 process = lc_trace_process_of(pass->trace, goal);
    Line *line = &pass->lines[process];

    if (G_UNLIKELY(line->is_waiting))
        return FALSE;
    line->is_waiting = TRUE;
    pass->stack[pass->depth++] = (Frame){.process = process, .node = line->next, .goal = goal};
    return TRUE;
}

static void append_node(GString *text, const Pass *pass, guint32 node)
{
    if (node < pass->n_events)
        g_string_append_printf(text, "%s%s", text->len > 0 ? " → " : "",
                               lc_trace_event_name(pass->trace, node).text);
}

/* Follows the cycle from the event that waits for `cause`, round to that event again. */
static void report_cycle(Pass *pass, guint32 cause)
{
    const gsize room = sizeof((LcWarning){0}.detail) - 90;
    guint32 process = cause < pass->n_events ? lc_trace_process_of(pass->trace, cause) : JUNCTION;
    g_autoptr(GString) text = g_string_new(NULL);
    const Frame *place = NULL;

    for (const Frame *frame = &pass->stack[pass->depth - 1];; frame--) {
        gboolean closes = process == JUNCTION ? frame->node == cause : frame->process == process;
        guint32 leaves_at = closes ? cause : frame->goal;

        if (place == NULL && frame->process != JUNCTION)
            place = frame;
        if (text->len < room || closes) {
            append_node(text, pass, frame->node);
            if (leaves_at != frame->node)
                append_node(text, pass, leaves_at);
        } else if (!g_str_has_suffix(text->str, "…")) {
            g_string_append(text, " → …");
        }
        if (closes)
            break;
    }
    append_node(text, pass, pass->stack[pass->depth - 1].node);

    LcWarning *warning = &pass->trace->totals->warnings[LC_CAUSE_CYCLE];
    *warning = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s", text->str);
    if (place != NULL) {
        warning->process = place->process;
        warning->index = place->node - pass->trace->processes[place->process].first_event;
        warning->offset = lc_trace_cell(pass->trace, place->process, place->node, LC_COLUMN_OFFSET);
    }
}

static void cut(Pass *pass, guint32 cause, guint32 node)
{
    LcEdge edge = {cause, node};

    if (pass->cuts->len == 0)
        report_cycle(pass, cause);
    g_array_append_val(pass->cuts, edge);
    pass->trace->totals->warnings[LC_CAUSE_CYCLE].count = pass->cuts->len;
}

/* Goes on through the causes of the frame's node. Returns FALSE if it must wait for one. */
static inline gboolean gather_causes(Pass *pass, Frame *frame)
{
    LcLinks links = lc_trace_decode_links(pass->trace, pass->causes[frame->node], LC_PAST);

    for (; frame->next_cause < links.count; frame->next_cause++) {
        guint32 cause = lc_links_at(&links, frame->next_cause);

        if (is_done(pass, cause))
            frame->highest = MAX(frame->highest, pass->clocks[cause]);
        else if (push(pass, cause))
            return FALSE;
        else
            cut(pass, cause, frame->node);
    }
    return TRUE;
}

/* Clocks events for as long as each has no cause, or one whose clock is known. */
static inline void run_ahead(Pass *pass, Line *line)
{
    const guint32 *causes = pass->causes;
    guint32 *clocks = pass->clocks;
    guint32 clock = line->clock;
    LcEventId event = line->next;

    /* With many processes taking turns, the CPU's own prefetcher loses track. */
    __builtin_prefetch(&causes[event] + 32);
    __builtin_prefetch(&clocks[event] + 32, 1);
    for (; event < line->end; event++) {
        guint32 word = causes[event];

        if (G_UNLIKELY(word & LC_LINK_LIST))
            break;

        /* Without a cause, this reads the event's own clock, which is still 0. */
        guint32 cause_clock = clocks[word != 0 ? word - 1 : event];
        if ((word != 0) & (cause_clock == 0))
            break;
        clock = MAX(clock, cause_clock) + 1;
        clocks[event] = clock;
    }
    pass->unreported += event - line->next;
    line->next = event;
    line->clock = clock;
}

static inline void step_process(Pass *pass, Frame *frame)
{
    Line *line = &pass->lines[frame->process];

    if (G_LIKELY(frame->next_cause == 0))
        run_ahead(pass, line);
    frame->node = line->next;
    if (line->next > frame->goal) {
        line->is_waiting = FALSE;
        pass->depth--;
    } else if (gather_causes(pass, frame)) {
        line->clock = MAX(line->clock, frame->highest) + 1;
        pass->clocks[line->next++] = line->clock;
        frame->next_cause = frame->highest = 0;
        pass->unreported++;
    }
}

static void step_junction(Pass *pass, Frame *frame)
{
    if (gather_causes(pass, frame)) {
        pass->clocks[frame->node] = frame->highest;
        pass->junctions[frame->node - pass->n_events] = DONE;
        pass->depth--;
    }
}

static gboolean reach(Pass *pass, guint32 goal, LcProgress *progress)
{
    if (!is_done(pass, goal))
        push(pass, goal);
    while (pass->depth > 0) {
        Frame *frame = &pass->stack[pass->depth - 1];

        if (G_UNLIKELY(frame->process == JUNCTION))
            step_junction(pass, frame);
        else
            step_process(pass, frame);
        if (G_UNLIKELY(pass->unreported >= PROGRESS_STEP)) {
            if (!lc_progress_advance(progress, pass->unreported))
                return FALSE;
            pass->unreported = 0;
        }
    }
    return TRUE;
}

void lc_lamport_assign(LcTrace *trace, guint32 *clocks, GArray *cuts, LcProgress *progress)
{
    LcTotals *totals = trace->totals;
    g_autofree Line *lines = g_new(Line, totals->n_processes);
    g_autofree guint8 *junctions = g_new0(guint8, totals->n_junctions + 1);
    g_autofree Frame *stack = g_new(Frame, (gsize)totals->n_processes + totals->n_junctions);
    Pass pass = {
        .trace = trace,
        .causes = trace->sections[LC_SECTION_CAUSES].data,
        .n_events = totals->n_events,
        .lines = lines,
        .junctions = junctions,
        .stack = stack,
        .cuts = cuts,
    };

    pass.clocks = clocks;
    for (guint32 p = 0; p < totals->n_processes; p++)
        lines[p] =
            (Line){.next = trace->processes[p].first_event, .end = lc_process_end(&trace->processes[p])};
    for (guint32 p = 0; p < totals->n_processes; p++) {
        if (lines[p].next < lines[p].end && !reach(&pass, lines[p].end - 1, progress))
            return;
        totals->max_lamport = MAX(totals->max_lamport, lines[p].clock);
    }
    for (guint32 junction = totals->n_events; junction < lc_trace_n_nodes(trace); junction++)
        reach(&pass, junction, NULL);
}
