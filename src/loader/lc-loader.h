/* The one way a trace gets opened: detect, read, match, clock, cache. */
#pragma once

#include "base/lc-progress.h"
#include "formats/lc-read-options.h"
#include "trace/lc-trace.h"

typedef struct {
    gboolean no_cache;
    gboolean repairs_time; /* see lc-repair.h */
    double tick_ns;        /* for a trace whose times have no unit; 0 leaves them ticks */
    LcProgress *progress;
    LcReadOptions read; /* borrowed */
} LcLoadOptions;

/* Blocks; run it in a thread to watch or cancel it. A damaged trace loads, with warnings, unless
 * nothing of it can be read. `path` may be several; see lc-paths.h. */
LcTrace *lc_load(const char *path, const LcLoadOptions *options, GError **error);

/* The folder or archive that `path` stands for. Equal for all files of one trace. */
char *lc_load_identify(const char *path);

/* Turns what lc_builder_finish() gave into a whole trace: clocks, outgoing edges and totals. */
gboolean lc_load_finish(LcTrace *trace, LcProgress *progress, GError **error);
