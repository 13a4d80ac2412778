/* What lies on the time axis and ticks no clock: slices and counters. A track is one lane of a
 * process, with its marks in order of time. No two marks of a track overlap. */
#pragma once

#include "trace/lc-trace.h"

#define LC_MAX_DEPTH 1000000U

typedef enum {
    LC_TRACK_SLICES,  /* those of one depth */
    LC_TRACK_COUNTER, /* a value that holds until the next mark */
    LC_TRACK_TOTAL,   /* a counter that only adds up, so that its rate says most */
} LcTrackType;

typedef struct {
    guint32 type;
    LcStringId name;
    LcStringId unit;
    guint32 depth;
    guint32 first_block;
    guint32 n_marks;
} LcTrack;

typedef struct {
    gint64 start;
    gint64 duration;
    union {
        gint64 name; /* of a slice: an LcStringId */
        double value;
    };
} LcMark;

typedef enum { LC_MARK_START, LC_MARK_DURATION, LC_MARK_CONTENT, LC_N_MARK_COLUMNS } LcMarkColumn;

/* The text of a counter's block is its extremes. */
typedef struct {
    double least;
    double most;
} LcExtremes;

/* Slices by depth, then counters. */
static inline const LcTrack *lc_trace_tracks(const LcTrace *trace, guint32 process, guint32 *n_tracks)
{
    *n_tracks = trace->processes[process].n_tracks;
    return (const LcTrack *)trace->sections[LC_SECTION_TRACKS].data + trace->processes[process].first_track;
}

static inline gboolean lc_track_is_counter(const LcTrack *track)
{
    return track->type == LC_TRACK_COUNTER || track->type == LC_TRACK_TOTAL;
}

LC_ALWAYS_INLINE const LcBlock *lc_track_block(const LcTrace *trace, const LcTrack *track, guint32 position)
{
    return lc_trace_block_at(trace, track->first_block + (position >> LC_BLOCK_SHIFT));
}

LC_ALWAYS_INLINE LcMark lc_track_mark(const LcTrace *trace, const LcTrack *track, guint32 position)
{
    const LcBlock *block = lc_track_block(trace, track, position);
    guint row = lc_block_row(position);

    return (LcMark){lc_block_get(block, LC_MARK_START, row),
                    lc_block_get(block, LC_MARK_DURATION, row),
                    {lc_block_get(block, LC_MARK_CONTENT, row)}};
}

/* The first mark from `position` on that ends at `time` or later, or n_marks. Near ones are
 * found fastest. */
guint32 lc_track_seek(const LcTrace *trace, const LcTrack *track, guint32 position, gint64 time);

/* Of a counter's marks from `first` to before `end`. With `is_rough`, a long range may take in
 * the rest of its outer blocks. */
LcExtremes lc_track_extremes(const LcTrace *trace, const LcTrack *track, guint32 first, guint32 end,
                             gboolean is_rough);
