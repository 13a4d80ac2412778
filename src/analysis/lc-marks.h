/* Marks and counter values, for people. */
#pragma once

#include "trace/lc-track.h"

typedef struct {
    const LcTrack *track; /* NULL for none */
    guint32 process;
    guint32 position;
} LcMarkRef;

/* Translated: "Sample", and for its lanes "samples". */
const char *lc_track_type_label(LcTrackType type);
const char *lc_track_type_heading(LcTrackType type);

/* How fast a total grew between two of its marks, per second; NAN if no time passed. */
double lc_track_rate(const LcTrace *trace, const LcTrack *track, guint32 first, guint32 last);

/* "1.2 M Bytes"; for a total, `value` is a rate. Safe to show. */
char *lc_counter_format(const LcTrace *trace, const LcTrack *track, double value);

/* A mark between two times, or the counter's value that holds there; else n_marks. */
guint32 lc_track_find(const LcTrace *trace, const LcTrack *track, gint64 from, gint64 to);

/* A few lines for a tooltip. */
char *lc_mark_describe(const LcTrace *trace, LcMarkRef mark);
