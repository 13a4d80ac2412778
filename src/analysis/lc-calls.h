/* Calls, which are runs of events with one start and end, and what each waited for. */
#pragma once

#include "trace/lc-trace.h"

typedef struct {
    LcEventId first;
    LcEventId last;
    LcStringId name;
    gint64 start;
    gint64 end;
} LcCallSpan;

/* The call that `event` is part of, followed from there towards one end. */
LC_ALWAYS_INLINE LcCallSpan lc_call_follow(const LcTrace *trace, guint32 process, LcEventId event,
                                           LcDirection direction)
{
    const LcProcess *owner = &trace->processes[process];
    gint64 duration = lc_trace_cell(trace, process, event, LC_COLUMN_DURATION);
    LcCallSpan call = {event, event, (LcStringId)lc_trace_cell(trace, process, event, LC_COLUMN_CALL),
                       lc_trace_cell(trace, process, event, LC_COLUMN_START), 0};
    LcEventId *edge = direction == LC_PAST ? &call.first : &call.last;
    LcEventId limit = direction == LC_PAST ? owner->first_event : lc_process_end(owner) - 1;

    call.end = call.start + duration;
    while (*edge != limit && duration > 0) {
        LcEventId next = direction == LC_PAST ? *edge - 1 : *edge + 1;

        if (lc_trace_cell(trace, process, next, LC_COLUMN_START) != call.start ||
            lc_trace_cell(trace, process, next, LC_COLUMN_DURATION) != duration)
            break;
        *edge = next;
    }
    return call;
}

typedef enum { LC_LATE_SENDER, LC_LATE_RECEIVER, LC_AT_BARRIER, LC_AT_COLLECTIVE } LcWaitKind;

typedef struct {
    LcEventId event; /* that waited */
    LcEventId cause; /* LC_NO_EVENT for none */
    LcWaitKind kind;
    gint64 until; /* the cause's start */
} LcAwaited;

/* What started last of all that the call needed. `latest` is from lc_junctions_find_latest(). */
LcAwaited lc_call_find_awaited(const LcTrace *trace, const LcEventId *latest, guint32 process,
                               const LcCallSpan *call);

gboolean lc_trace_has_durations(const LcTrace *trace);
gboolean lc_trace_need_time(const LcTrace *trace, GError **error);
