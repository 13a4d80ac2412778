/* Makes one trace of several that are read already. */
#pragma once

#include "trace/lc-builder.h"

/* Their processes follow each other, and their times are shifted to start together. `traces` must
 * last until lc_builder_finish(). */
void lc_merge_traces(LcBuilder *builder, const GPtrArray *traces, LcProgress *progress);
