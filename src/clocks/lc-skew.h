/* How far the processes' clocks are apart, going by messages and collectives. */
#pragma once

#include "trace/lc-trace.h"

/* Adds offset + drift × (time − the trace's first) to a time. */
typedef struct {
    double offset;
    double drift;
} LcSkew;

static inline gint64 lc_skew_apply(const LcTrace *trace, LcSkew skew, gint64 time)
{
    double shift = skew.offset + skew.drift * (double)(time - trace->totals->first_time);

    return time + (gint64)CLAMP(shift + (shift < 0 ? -0.5 : 0.5), -1e18, 1e18);
}

/* One for each process. Clocks that nothing contradicts keep their distance. */
LcSkew *lc_skew_estimate(const LcTrace *trace);
