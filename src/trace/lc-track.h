/* What lies on the time axis and ticks no clock: slices, counters and more. A track is one lane of a
 * process, with its marks in order of time. No two marks of a track overlap. */
#pragma once

#include "trace/lc-trace.h"

#define LC_MAX_DEPTH 1000000U

/* Untranslated, in the order of LcTrackType, and NULL-terminated. */
extern const char *const lc_track_type_names[LC_N_TRACK_TYPES + 1];

typedef enum {
    LC_RUNNING,
    LC_RUNNABLE,
    LC_SLEEPING,
    LC_UNINTERRUPTIBLE,
    LC_STOPPED,
    LC_N_STATES
} LcThreadState;

/* The names of a thread's marks in LC_TRACK_STATES. */
extern const char *const lc_state_names[LC_N_STATES + 1];

typedef struct {
    guint32 type;
    LcStringId name;
    LcStringId unit;
    guint32 depth;
    guint32 first_block;
    guint32 n_marks;
    LcStringId category; /* of a counter */
    guint32 has_details;
} LcTrack;

typedef struct {
    gint64 start;
    gint64 duration;
    union {
        gint64 name; /* of a slice: an LcStringId */
        double value;
    };
} LcMark;

typedef struct {
    guint64 arguments; /* see lc_trace_kept() */
    LcStringId category;
} LcMarkDetails;

/* The last two are there only in a track with details. */
typedef enum {
    LC_MARK_START,
    LC_MARK_DURATION,
    LC_MARK_CONTENT,
    LC_MARK_ARGUMENTS,
    LC_MARK_CATEGORY,
    LC_N_MARK_COLUMNS
} LcMarkColumn;

/* The text of a counter's block is its extremes. */
typedef struct {
    double least;
    double most;
} LcExtremes;

/* By type and then by depth; counters come last. */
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

LC_ALWAYS_INLINE LcMarkDetails lc_track_details(const LcTrace *trace, const LcTrack *track, guint32 position)
{
    if (!track->has_details)
        return (LcMarkDetails){0, track->category};

    const LcBlock *block = lc_track_block(trace, track, position);
    return (LcMarkDetails){(guint64)lc_block_get(block, LC_MARK_ARGUMENTS, lc_block_row(position)),
                           (LcStringId)lc_block_get(block, LC_MARK_CATEGORY, lc_block_row(position))};
}

static inline guint64 lc_trace_n_counter_values(const LcTrace *trace)
{
    return trace->totals->n_marks_of[LC_TRACK_COUNTER] + trace->totals->n_marks_of[LC_TRACK_TOTAL];
}

/* The marks that are neither slices nor counter values. */
static inline guint64 lc_trace_n_other_marks(const LcTrace *trace)
{
    return trace->totals->n_marks - trace->totals->n_marks_of[LC_TRACK_SLICES] -
           lc_trace_n_counter_values(trace);
}

/* The first mark from `position` on that ends at `time` or later, or n_marks. Near ones are
 * found fastest. */
guint32 lc_track_seek(const LcTrace *trace, const LcTrack *track, guint32 position, gint64 time);

/* Of a counter's marks from `first` to before `end`. With `is_rough`, a long range may take in
 * the rest of its outer blocks. */
LcExtremes lc_track_extremes(const LcTrace *trace, const LcTrack *track, guint32 first, guint32 end,
                             gboolean is_rough);
