/* Takes one process's slices and counter values as they come, and packs them into tracks. */
#pragma once

#include "trace/lc-builder.h"

typedef struct {
    gint64 start;
    LcStringId name;
    guint32 key; /* the reader's own number for it */
    LcTrackDraft *track;
} LcOpenSlice;

typedef struct {
    LcBuilder *builder;
    LcProcessDraft *process;
    LcLooseColumn *scratch; /* borrowed, and used only within a call */
    LcOpenSlice *stack;
    guint32 depth;
    guint32 n_levels; /* that have a track */
    gint64 now;       /* of slices, which never goes back */
    GHashTable *counters;
} LcTrackWriter;

/* `scratch` has room for LC_N_MARK_COLUMNS columns. */
void lc_track_writer_init(LcTrackWriter *writer, LcBuilder *builder, LcProcessDraft *process,
                          LcLooseColumn *scratch);

/* Slices that are still open end at `time`. */
void lc_track_writer_finish(LcTrackWriter *writer, gint64 time);

gboolean lc_track_writer_deepen(LcTrackWriter *writer);
void lc_track_writer_make_room(LcTrackWriter *writer, LcTrackDraft *track);

LC_ALWAYS_INLINE void lc_track_writer_add(LcTrackWriter *writer, LcTrackDraft *track, LcMark mark)
{
    if (G_UNLIKELY(track->n_loose == track->capacity))
        lc_track_writer_make_room(writer, track);
    track->loose[track->n_loose++] = mark;
}

/* For those who choose each mark's lane themselves. Past LC_MAX_DEPTH it aborts the build, and returns NULL.
 */
LcTrackDraft *lc_track_writer_add_lane(LcTrackWriter *writer, LcTrackType type, guint32 depth);

LC_ALWAYS_INLINE void lc_track_writer_add_detailed(LcTrackWriter *writer, LcTrackDraft *lane, LcMark mark,
                                                   LcMarkDetails details)
{
    lc_track_writer_add(writer, lane, mark);
    lane->details[lane->n_loose - 1] = details;
}

/* Past LC_MAX_DEPTH, the build is aborted. */
LC_ALWAYS_INLINE void lc_track_writer_open(LcTrackWriter *writer, gint64 time, LcStringId name, guint32 key)
{
    if (G_UNLIKELY(writer->depth == writer->n_levels) && !lc_track_writer_deepen(writer))
        return;

    LcOpenSlice *slice = &writer->stack[writer->depth++];
    slice->start = writer->now = MAX(writer->now, time);
    slice->name = name;
    slice->key = key;
}

/* Ends the innermost slice; there must be one. */
LC_ALWAYS_INLINE void lc_track_writer_close(LcTrackWriter *writer, gint64 time)
{
    const LcOpenSlice *slice = &writer->stack[--writer->depth];

    writer->now = MAX(writer->now, time);
    lc_track_writer_add(writer, slice->track,
                        (LcMark){slice->start, writer->now - slice->start, {slice->name}});
}

/* A counter is known by its name. Values that are not finite are left out. */
void lc_track_writer_count(LcTrackWriter *writer, const LcTrack *counter, gint64 time, double value);
