/* Pairs sends with receives in a trace that is still being loaded. */
#pragma once

#include "trace/lc-trace.h"

/* For formats in which each receive names its send, by partner and partner_index. */
void lc_match_named_sends(LcTrace *trace);

/* Counts the sends and receives that have a partner but no message, and the receives that are
 * blocked at the end. Cancelled ones do not count. */
void lc_match_count_unmatched(LcTrace *trace);
