/* What was begun in a trace and never brought to its end. */
#pragma once

#include "trace/lc-edges.h"
#include "trace/lc-event-set.h"
#include "trace/lc-trace.h"

typedef struct {
    const LcTrace *trace;
    guint32 flags;    /* those that any event has */
    GArray *sends;    /* of LcEventId, in order: those with a partner but no message, unless cancelled */
    GArray *receives; /* postings that never completed, and receives or probes that got nothing */
    GArray *requests; /* non-blocking sends, receives and collectives that never completed */
    GArray *truncated;
    gboolean has_endings; /* the trace says when requests complete */
} LcLooseEnds;

LcLooseEnds *lc_loose_ends_new(const LcTrace *trace);
void lc_loose_ends_free(LcLooseEnds *ends);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcLooseEnds, lc_loose_ends_free)

/* The other end of an event's first message, or LC_NO_EVENT. */
static inline LcEventId lc_event_partner(const LcTrace *trace, LcEventId event, LcDirection direction)
{
    LcLinks links = lc_trace_links(trace, event, direction);

    for (guint32 i = 0; i < links.count; i++) {
        if (lc_trace_is_event(trace, lc_links_at(&links, i)))
            return lc_links_at(&links, i);
    }
    return LC_NO_EVENT;
}

/* Where a receive was posted: itself, if it is blocking. */
static inline LcEventId lc_event_posting(const LcTrace *trace, LcEventId event)
{
    LcEventId posting = lc_trace_posting(trace, event);

    return posting == LC_NO_EVENT ? event : posting;
}

static inline guint32 lc_event_rank(const LcTrace *trace, LcEventId event)
{
    return trace->processes[lc_trace_process_of(trace, event)].leader;
}

/* "yes" or "no"; NULL if the trace does not say whether the process's rank got to its end. */
const char *lc_process_has_finished(const LcTrace *trace, guint32 process);
