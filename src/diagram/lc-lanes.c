#include "diagram/lc-lanes.h"

#include <math.h>

/* What fits a screen or a page with room for names. */
#define MOST_ROWS_UNASKED 24

/* The tracks of one type, or all counters. */
typedef struct {
    guint32 first;
    guint32 end;
    guint32 row;
    guint32 per_row;
} Band;

static guint32 end_row(const Band *band)
{
    return band->row + (band->end - band->first + band->per_row - 1) / band->per_row;
}

/* Start with a zeroed band. Returns FALSE after the last, and leaves that. */
static gboolean next_band(const LcTrace *trace, guint32 process, Band *band)
{
    guint32 count;
    const LcTrack *tracks = lc_trace_tracks(trace, process, &count);

    if (band->end == count)
        return FALSE;
    *band = (Band){band->end, band->end + 1, band->end > 0 ? end_row(band) : 0,
                   lc_track_is_counter(&tracks[band->end]) ? 1 : LC_LANES_PER_ROW};
    for (guint32 high = count; band->end < high;) {
        guint32 middle = band->end + (high - band->end) / 2;

        if (band->per_row == 1 || tracks[middle].type == tracks[band->first].type)
            band->end = middle + 1;
        else
            high = middle;
    }
    return TRUE;
}

static guint32 count_rows(const LcTrace *trace, guint32 process)
{
    Band band = {.per_row = 1};

    while (next_band(trace, process, &band))
        continue;
    return end_row(&band);
}

LcLane lc_lane_of(const LcTrace *trace, guint32 process, guint32 track)
{
    Band band = {.per_row = 1};

    while (band.end <= track && next_band(trace, process, &band))
        continue;
    return (LcLane){band.row + (double)(track - band.first) / band.per_row, 1.0 / band.per_row};
}

guint32 lc_lane_at(const LcTrace *trace, guint32 process, double offset)
{
    Band band = {.per_row = 1};

    while (next_band(trace, process, &band) && end_row(&band) <= offset)
        continue;
    return (guint32)CLAMP(band.first + (offset - band.row) * band.per_row, 0, band.end);
}

guint32 lc_lanes_folded_base(const LcTrace *trace, guint32 process)
{
    guint32 count;
    const LcTrack *tracks = lc_trace_tracks(trace, process, &count);

    for (Band band = {.per_row = 1}; next_band(trace, process, &band);) {
        if (tracks[band.first].type == LC_TRACK_STATES ||
            (band.first == 0 && tracks[0].type == LC_TRACK_SPANS))
            return band.first;
    }
    return count;
}

guint8 *lc_lanes_resolve(const LcTrace *trace, const GArray *listed)
{
    guint32 n_processes = trace->totals->n_processes;
    guint8 *flags = g_new0(guint8, n_processes);
    guint64 n_rows = n_processes;

    for (guint32 p = 0; p < n_processes && n_rows <= MOST_ROWS_UNASKED; p++)
        n_rows += count_rows(trace, p);
    if (listed == NULL)
        return memset(flags, n_rows <= MOST_ROWS_UNASKED && lc_trace_is_small(trace), n_processes);
    for (guint i = 0; i < listed->len; i++) {
        if (g_array_index(listed, guint32, i) < n_processes)
            flags[g_array_index(listed, guint32, i)] = TRUE;
    }
    return flags;
}

GArray *lc_lanes_list(const guint8 *flags, guint32 n_processes)
{
    GArray *listed = g_array_new(FALSE, FALSE, sizeof(guint32));

    for (guint32 p = 0; p < n_processes; p++) {
        if (flags[p])
            g_array_append_val(listed, p);
    }
    return listed;
}

LcRows *lc_lanes_spread(LcRows *rows, const LcTrace *trace, const guint8 *is_expanded)
{
    g_autofree guint32 *gaps = g_new0(guint32, rows->n_rows + 1);
    gboolean has_gaps = FALSE;

    for (guint32 row = 0; row < rows->n_rows; row++) {
        guint32 process = lc_rows_process_at(rows, row);

        if (is_expanded[process] && lc_rows_count_at(rows, row) == 1)
            gaps[row] = count_rows(trace, process);
        has_gaps |= gaps[row] > 0;
    }
    return has_gaps ? lc_rows_spread(rows, gaps) : lc_rows_ref(rows);
}
