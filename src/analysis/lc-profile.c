#include "analysis/lc-profile.h"

#include "analysis/lc-calls.h"

typedef struct {
    guint32 position;
    LcMark open;
} Level;

static guint32 count_depths(const LcTrace *trace, guint32 process)
{
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(trace, process, &n_tracks);
    guint32 count = 0;

    while (count < n_tracks && tracks[count].type == LC_TRACK_SLICES)
        count++;
    return count;
}

void lc_stretch_visit_slices(const LcTrace *trace, const LcStretch *stretch, LcSliceFunc visit, gpointer data)
{
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(trace, stretch->process, &n_tracks);
    guint32 n_depths = count_depths(trace, stretch->process);
    g_autofree Level *levels = g_new0(Level, n_depths + 1);

    for (guint32 depth = 0; depth < n_depths; depth++)
        levels[depth].position = lc_track_seek(trace, &tracks[depth], 0, stretch->from);
    for (guint32 depth = 0;;) {
        Level *level = &levels[depth];
        const LcMark *outer = depth > 0 ? &levels[depth - 1].open : NULL;
        gboolean has_next = depth < n_depths && level->position < tracks[depth].n_marks;

        if (has_next)
            level->open = lc_track_mark(trace, &tracks[depth], level->position);
        if (has_next && level->open.start <= stretch->to &&
            (outer == NULL || level->open.start + level->open.duration <= outer->start + outer->duration)) {
            level->position++;
            visit(&level->open, depth++, FALSE, data);
        } else if (outer != NULL) {
            visit(outer, --depth, TRUE, data);
        } else {
            return;
        }
    }
}

static gint64 clip(const LcStretch *stretch, gint64 start, gint64 end)
{
    return MAX(MIN(end, stretch->to) - MAX(start, stretch->from), 0);
}

typedef struct {
    LcTally *profile;
    const LcStretch *stretch;
    GArray *names; /* of those that are open, after a 0 */
} Nest;

/* A sum's `largest` counts its open slices, so that recursion adds to inclusive time once. */
static void add_slice(const LcMark *slice, guint32 depth, gboolean is_over, gpointer data)
{
    const Nest *nest = data;
    LcSum *sum = lc_tally_at(nest->profile, (guint64)slice->name);
    gint64 length = clip(nest->stretch, slice->start, slice->start + slice->duration);

    sum->largest += is_over ? -1 : 1;
    if (is_over)
        return;
    sum->count += length > 0 || slice->duration == 0;
    sum->amount += length;
    sum->whole += sum->largest == 1 ? length : 0;
    lc_tally_at(nest->profile, g_array_index(nest->names, guint64, depth))->amount -= length;
    g_array_set_size(nest->names, MAX(nest->names->len, depth + 2));
    g_array_index(nest->names, guint64, depth + 1) = (guint64)slice->name;
}

gint64 lc_profile_add(LcTally *profile, const LcTrace *trace, const LcStretch *stretch)
{
    guint32 process = stretch->process;
    gboolean has_slices = count_depths(trace, process) > 0;
    gint64 reached = stretch->from;
    gint64 in_calls = 0;

    for (LcEventId event = stretch->first; event < stretch->end; event++) {
        LcCallSpan call = lc_call_follow(trace, process, event, LC_FUTURE);
        gint64 length = clip(stretch, MAX(call.start, reached), call.end);

        /* A blocking collective or synchronous send is two events, and counts at the first. */
        gboolean is_ending = event > stretch->first &&
                             lc_trace_cell(trace, process, event, LC_COLUMN_POSTED) == 1 &&
                             lc_trace_cell(trace, process, event - 1, LC_COLUMN_CALL) == call.name;
        if (!has_slices && call.name != 0)
            lc_sum_add(lc_tally_at(profile, call.name), &(LcSum){.count = !is_ending,
                                                                 .amount = length,
                                                                 .whole = length,
                                                                 .largest = length,
                                                                 .event = event});
        in_calls += length;
        reached = MAX(reached, call.end);
        event = call.last;
    }
    lc_tally_at(profile, 0)->amount += stretch->to - stretch->from - (has_slices ? 0 : in_calls);
    if (has_slices) {
        g_autoptr(GArray) names = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint64)), 1);

        lc_stretch_visit_slices(trace, stretch, add_slice, &(Nest){profile, stretch, names});
    }
    return in_calls;
}
