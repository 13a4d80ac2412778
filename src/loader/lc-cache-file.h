/* A trace as one file that is mapped into memory. It is written under another name and then
 * renamed, and never changed, so any number of programs may write and read it at once. */
#pragma once

#include "formats/lc-source.h"
#include "trace/lc-trace.h"

/* Also gives the trace its summaries. */
gboolean lc_cache_file_write(LcTrace *trace, const char *file, const char *trace_path,
                             const LcFingerprint *fingerprint, LcProgress *progress, GError **error);

/* The size that the file will have, nearly. */
guint64 lc_cache_file_estimate(const LcTrace *trace);

/* Reads the trace at `path` again, with its summaries and the string numbers of `cached`. */
typedef LcTrace *(*LcRereadFunc)(const char *path, const LcTrace *cached);

/* Returns NULL if the file is absent, stale or damaged. Damage that shows only later, when a
 * piece is first used, is repaired then from what `reread` gives. */
LcTrace *lc_cache_file_open(const char *file, const LcFingerprint *fingerprint, LcRereadFunc reread);

/* Returns the path of the trace that a file caches, or NULL if it is damaged or from another
 * version. */
char *lc_cache_file_describe(const char *file, guint64 *n_events);
