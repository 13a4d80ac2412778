#include "trace/lc-collective.h"

guint32 lc_trace_collective_of(const LcTrace *trace, LcEventId event)
{
    gint64 kind = lc_trace_cell(trace, lc_trace_process_of(trace, event), event, LC_COLUMN_KIND);
    LcEventId enter = kind == LC_KIND_ENTER ? event : lc_trace_posting(trace, event);
    const LcMembership *found = lc_trace_find(trace, LC_SECTION_MEMBERSHIPS, sizeof(LcMembership), enter);

    return found ? found->collective : LC_NO_COLLECTIVE;
}

const LcCommunicator *lc_trace_communicators(const LcTrace *trace, guint32 *count)
{
    *count = (guint32)(trace->sections[LC_SECTION_COMMUNICATORS].size / sizeof(LcCommunicator));
    return *count > 0 ? lc_trace_items(trace, LC_SECTION_COMMUNICATORS, sizeof(LcCommunicator), 0, *count)
                      : NULL;
}
