/* Which processes, and which stretch of the run, a result is about. */
#pragma once

#include "base/lc-progress.h"
#include "trace/lc-trace.h"

typedef struct {
    gboolean is_set;
    gint64 first; /* inclusive; G_MININT64 and G_MAXINT64 for open ends */
    gint64 last;
} LcRange;

typedef struct {
    guint32 *places;   /* per process, its position in the list, or G_MAXUINT32; NULL for all */
    guint8 *is_wanted; /* a flag per process; NULL for all */
    LcRange lamport;
    LcRange time; /* as results give times; an event is in if it touches the range */
} LcFilter;

/* Each text may be NULL. Processes are like "0,4-7" or names, and "1+2" gives both one place.
 * Ranges are like "10..20" or "2ms..". */
gboolean lc_filter_parse(LcFilter *filter, const LcTrace *trace, const char *processes, const char *lamport,
                         const char *time, GError **error);
void lc_filter_clear(LcFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcFilter, lc_filter_clear)

static inline gboolean lc_filter_wants(const LcFilter *filter, guint32 process)
{
    return filter->is_wanted == NULL || filter->is_wanted[process];
}

/* Flags, besides the processes that are flagged already, those they exchange messages with. */
void lc_processes_add_partners(const LcTrace *trace, guint8 *chosen, LcProgress *progress);
