/* Makes filters from what users write. */
#pragma once

#include "base/lc-progress.h"
#include "trace/lc-wanted.h"

/* Each text may be NULL. Processes are like "0,4-7" or names, and "1+2" gives both one place.
 * Ranges are like "10..20" or "2ms..". */
gboolean lc_filter_parse(LcFilter *filter, const LcTrace *trace, const char *processes, const char *lamport,
                         const char *time, GError **error);
void lc_filter_clear(LcFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcFilter, lc_filter_clear)

/* Adds to a parsed filter: "a,b" keeps only those, and "-a,-b" all but those. */
gboolean lc_filter_parse_categories(LcFilter *filter, const LcTrace *trace, const char *list, GError **error);

/* Flags, besides the processes that are flagged already, those they exchange messages with. */
void lc_processes_add_partners(const LcTrace *trace, guint8 *chosen, LcProgress *progress);
