#include "trace/lc-track-writer.h"

#include <math.h>

void lc_track_writer_init(LcTrackWriter *writer, LcBuilder *builder, LcProcessDraft *process,
                          LcLooseColumn *scratch)
{
    *writer = (LcTrackWriter){.builder = builder, .process = process, .now = G_MININT64};
    writer->scratch = scratch;
}

static LcTrackDraft *add_track(LcTrackWriter *writer, const LcTrack *description)
{
    LcTrackDraft *track = g_new0(LcTrackDraft, 1);

    track->track = *description;
    track->blocks = g_ptr_array_new();
    track->last_start = G_MININT64;
    g_ptr_array_add(writer->process->tracks, track);
    return track;
}

static LcTrackDraft *add_level(LcTrackWriter *writer, const LcTrack *description)
{
    if (description->depth < LC_MAX_DEPTH)
        return add_track(writer, description);
    lc_builder_abort(writer->builder, g_error_new(LC_ERROR, LC_ERROR_LIMIT,
                                                  _("calls are nested more than %u deep"), LC_MAX_DEPTH));
    return NULL;
}

gboolean lc_track_writer_deepen(LcTrackWriter *writer)
{
    guint32 depth = writer->n_levels;
    LcTrackDraft *track = add_level(writer, &(LcTrack){.type = LC_TRACK_SLICES, .depth = depth});

    if (track == NULL)
        return FALSE;
    if ((depth & (depth - 1)) == 0)
        writer->stack = g_renew(LcOpenSlice, writer->stack, MAX(2 * depth, 1));
    writer->stack[writer->n_levels++].track = track;
    return TRUE;
}

LcTrackDraft *lc_track_writer_add_lane(LcTrackWriter *writer, LcTrackType type, guint32 depth)
{
    return add_level(writer, &(LcTrack){.type = type, .depth = depth, .has_details = TRUE});
}

static void pack(LcTrackWriter *writer, LcTrackDraft *track)
{
    const LcMark *marks = track->loose;
    guint count = track->n_loose;
    LcExtremes extremes = {G_MAXDOUBLE, -G_MAXDOUBLE};
    GString text = {.str = (char *)&extremes};
    GError *error = NULL;

    for (guint i = 0; i < count; i++) {
        writer->scratch[LC_MARK_START][i] = marks[i].start;
        writer->scratch[LC_MARK_DURATION][i] = marks[i].duration;
        writer->scratch[LC_MARK_CONTENT][i] = marks[i].name;
    }
    for (guint i = 0; i < count && track->track.has_details; i++) {
        writer->scratch[LC_MARK_ARGUMENTS][i] = (gint64)track->details[i].arguments;
        writer->scratch[LC_MARK_CATEGORY][i] = track->details[i].category;
    }
    for (guint i = 0; i < count && lc_track_is_counter(&track->track); i++) {
        extremes = (LcExtremes){MIN(extremes.least, marks[i].value), MAX(extremes.most, marks[i].value)};
        text.len = sizeof extremes;
    }
    track->n_loose = 0;

    const LcBlock *block =
        lc_block_pack(lc_builder_arena(writer->builder), writer->scratch,
                      track->track.has_details ? LC_N_MARK_COLUMNS : LC_MARK_ARGUMENTS, count, &text, &error);
    if (block == NULL) {
        lc_builder_abort(writer->builder, error);
        return;
    }
    g_ptr_array_add(track->blocks, (gpointer)block);
    track->track.n_marks += count;
    lc_builder_count_marks(writer->builder, count, track->track.type);
    lc_builder_cover_time(writer->builder, marks[0].start, marks[count - 1].start + marks[count - 1].duration,
                          TRUE);
}

/* The buffer starts small, since a deep recursion has many tracks with few marks. */
void lc_track_writer_make_room(LcTrackWriter *writer, LcTrackDraft *track)
{
    if (track->capacity == LC_BLOCK_ROWS) {
        pack(writer, track);
    } else {
        track->capacity = MAX(track->capacity * 4, 1);
        track->loose = g_renew(LcMark, track->loose, track->capacity);
        if (track->track.has_details)
            track->details = g_renew(LcMarkDetails, track->details, track->capacity);
    }
}

void lc_track_writer_count(LcTrackWriter *writer, const LcTrack *counter, gint64 time, double value)
{
    if (!isfinite(value))
        return;
    if (writer->counters == NULL)
        writer->counters = g_hash_table_new(NULL, NULL);

    LcTrackDraft *track = g_hash_table_lookup(writer->counters, GUINT_TO_POINTER(counter->name));
    if (track == NULL) {
        track = add_track(writer, counter);
        g_hash_table_insert(writer->counters, GUINT_TO_POINTER(counter->name), track);
    }
    track->last_start = MAX(track->last_start, time);
    lc_track_writer_add(writer, track, (LcMark){.start = track->last_start, .value = value});
}

static int compare_tracks(gconstpointer a, gconstpointer b)
{
    return (int)MIN((*(LcTrackDraft *const *)a)->track.type, LC_TRACK_COUNTER) -
           (int)MIN((*(LcTrackDraft *const *)b)->track.type, LC_TRACK_COUNTER);
}

void lc_track_writer_finish(LcTrackWriter *writer, gint64 time)
{
    GPtrArray *tracks = writer->process->tracks;

    while (writer->depth > 0)
        lc_track_writer_close(writer, time);
    for (guint i = 0; i < tracks->len; i++) {
        LcTrackDraft *track = tracks->pdata[i];

        if (track->n_loose > 0)
            pack(writer, track);
        g_clear_pointer(&track->loose, g_free);
        g_clear_pointer(&track->details, g_free);
    }
    g_ptr_array_sort(tracks, compare_tracks);
    g_clear_pointer(&writer->stack, g_free);
    g_clear_pointer(&writer->counters, g_hash_table_unref);
}
