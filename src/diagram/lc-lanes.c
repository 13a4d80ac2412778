#include "diagram/lc-lanes.h"

#include <math.h>

/* What fits a screen or a page with room for names. */
#define MOST_ROWS_UNASKED 24

static guint32 count_levels(const LcTrace *trace, guint32 process)
{
    guint32 count;
    const LcTrack *tracks = lc_trace_tracks(trace, process, &count);

    while (count > 0 && lc_track_is_counter(&tracks[count - 1]))
        count--;
    return count;
}

static guint32 rows_for(guint32 n_levels)
{
    return (n_levels + LC_LANES_PER_ROW - 1) / LC_LANES_PER_ROW;
}

static guint32 count_rows(const LcTrace *trace, guint32 process)
{
    guint32 n_levels = count_levels(trace, process);

    return rows_for(n_levels) + trace->processes[process].n_tracks - n_levels;
}

LcLane lc_lane_of(const LcTrace *trace, guint32 process, guint32 track)
{
    guint32 n_levels = count_levels(trace, process);

    if (track < n_levels)
        return (LcLane){(double)track / LC_LANES_PER_ROW, 1.0 / LC_LANES_PER_ROW};
    return (LcLane){rows_for(n_levels) + track - n_levels, 1};
}

guint32 lc_lane_at(const LcTrace *trace, guint32 process, double offset)
{
    guint32 n_levels = count_levels(trace, process);
    double track = offset < rows_for(n_levels) ? fmin(offset * LC_LANES_PER_ROW, n_levels)
                                               : n_levels + offset - rows_for(n_levels);

    return (guint32)CLAMP(track, 0, trace->processes[process].n_tracks);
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
