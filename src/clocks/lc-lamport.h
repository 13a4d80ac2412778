/* Lamport clocks, in O(events + edges) and without recursion. */
#pragma once

#include "base/lc-progress.h"
#include "trace/lc-edges.h"

/* Fills in the clocks of a trace that is being loaded, from its incoming edges. An edge that
 * closes a causal cycle is ignored, reported, and appended to `cuts` (of LcEdge). */
void lc_lamport_assign(LcTrace *trace, guint32 *clocks, GArray *cuts, LcProgress *progress);
