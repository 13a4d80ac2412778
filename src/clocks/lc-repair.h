/* Corrects times where the processes' clocks make effects end before their causes start: by an
 * offset and a drift for each clock, and then by the least further delays. */
#pragma once

#include "trace/lc-trace.h"

/* For a trace that is being loaded: fills in the totals about this. With `warns`, messages that run
 * backwards are a warning too. */
gboolean lc_repair_measure(LcTrace *trace, gboolean warns, GError **error);

/* The trace with corrected times; itself if it needs none. */
LcTrace *lc_repair_apply(LcTrace *trace, GError **error);

/* For each junction, the event behind it that starts last; LC_NO_EVENT if there is none. */
LcEventId *lc_junctions_find_latest(const LcTrace *trace);
