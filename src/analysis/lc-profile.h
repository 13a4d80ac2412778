/* Where a stretch of one process's time went. */
#pragma once

#include "analysis/lc-tally.h"
#include "trace/lc-track.h"

typedef struct {
    guint32 process;
    LcEventId first;
    LcEventId end; /* exclusive */
    gint64 from;
    gint64 to;
} LcStretch;

/* Visits the slices that touch the stretch, each before those inside it and, with `is_over`, again after
 * them. */
typedef void (*LcSliceFunc)(const LcMark *slice, guint32 depth, gboolean is_over, gpointer data);
void lc_stretch_visit_slices(const LcTrace *trace, const LcStretch *stretch, LcSliceFunc visit,
                             gpointer data);

/* Adds, by name, the count, the exclusive time as `amount` and the inclusive as `whole`: of the
 * process's slices, or if it has none of its calls. Name 0 gets the time outside them.
 * Returns the time in calls that communicate. */
gint64 lc_profile_add(LcTally *profile, const LcTrace *trace, const LcStretch *stretch);
