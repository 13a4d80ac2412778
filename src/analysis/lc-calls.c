#include "analysis/lc-calls.h"

#include "analysis/lc-loose-ends.h"

static void consider(const LcTrace *trace, LcAwaited *awaited, LcAwaited candidate, gint64 before)
{
    if (candidate.cause == LC_NO_EVENT)
        return;
    candidate.until = lc_event_cell(trace, candidate.cause, LC_COLUMN_START);
    if (candidate.until > awaited->until && candidate.until < before)
        *awaited = candidate;
}

static gboolean is_barrier(const LcTrace *trace, const LcCallSpan *call)
{
    return strstr(lc_trace_string(trace, call->name), "arrier") != NULL;
}

LcAwaited lc_call_find_awaited(const LcTrace *trace, const LcEventId *latest, guint32 process,
                               const LcCallSpan *call)
{
    LcAwaited awaited = {.cause = LC_NO_EVENT, .until = G_MININT64};

    for (LcEventId event = call->first; event <= call->last; event++) {
        LcLinks causes = lc_trace_links(trace, event, LC_PAST);
        guint32 flags = (guint32)lc_trace_cell(trace, process, event, LC_COLUMN_FLAGS);
        LcKind kind = (LcKind)lc_trace_cell(trace, process, event, LC_COLUMN_KIND);
        gboolean ends_send = (flags & LC_ENDS_SEND) || (kind == LC_KIND_SEND && (flags & LC_IS_BLOCKING));
        LcWaitKind wait = kind != LC_KIND_LEAVE     ? (ends_send ? LC_LATE_RECEIVER : LC_LATE_SENDER)
                          : is_barrier(trace, call) ? LC_AT_BARRIER
                                                    : LC_AT_COLLECTIVE;

        for (guint32 i = 0; i < causes.count; i++) {
            guint32 cause = lc_links_at(&causes, i);

            consider(
                trace, &awaited,
                (LcAwaited){event,
                            lc_trace_is_event(trace, cause) ? cause : latest[cause - trace->totals->n_events],
                            wait, 0},
                G_MAXINT64);
        }

        /* A send that was over before its receive was posted had been buffered. */
        LcEventId receive =
            ends_send ? lc_event_partner(trace, lc_event_posting(trace, event), LC_FUTURE) : LC_NO_EVENT;
        if (receive != LC_NO_EVENT)
            consider(trace, &awaited,
                     (LcAwaited){event, lc_event_posting(trace, receive), LC_LATE_RECEIVER, 0}, call->end);
    }
    return awaited;
}

gboolean lc_trace_has_durations(const LcTrace *trace)
{
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        for (guint32 index = 0; index < trace->processes[p].n_events; index += LC_BLOCK_ROWS) {
            const LcBlockColumn *durations = &lc_trace_block(trace, p, index)->columns[LC_COLUMN_DURATION];

            if (durations->width > 0 || durations->base > 0)
                return TRUE;
        }
    }
    return FALSE;
}

gboolean lc_trace_need_time(const LcTrace *trace, GError **error)
{
    return (trace->totals->has_time && trace->totals->n_events > 0) ||
           lc_fail(error, LC_ERROR_USAGE, _("this needs events with times, and the trace has none"));
}
