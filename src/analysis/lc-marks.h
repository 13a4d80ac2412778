/* Slices and counter values, for people. */
#pragma once

#include "trace/lc-track.h"

/* How fast a total grew between two of its marks, per second; NAN if no time passed. */
double lc_track_rate(const LcTrace *trace, const LcTrack *track, guint32 first, guint32 last);

/* "1.2 M Bytes"; for a total, `value` is a rate. Safe to show. */
char *lc_counter_format(const LcTrace *trace, const LcTrack *track, double value);

/* A few lines on what the track has between two times, or NULL. */
char *lc_track_describe(const LcTrace *trace, const LcTrack *track, gint64 from, gint64 to);
