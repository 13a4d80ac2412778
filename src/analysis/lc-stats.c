#include "analysis/lc-stats.h"

#include "analysis/lc-profile.h"
#include "base/lc-parallel.h"

typedef struct {
    const LcTrace *trace;
    const LcFilter *filter;
    LcProgress *progress;
    LcStats *stats;
    gint64 from; /* the filter's times, in ticks */
    gint64 to;
    LcTally calls[LC_MAX_WORKERS];
    LcTally sizes[LC_MAX_WORKERS];
} Count;

static gint64 to_ticks(const LcTrace *trace, gint64 time)
{
    long double ticks = (long double)time / (trace->tick_ns > 0 ? trace->tick_ns : 1);

    return (gint64)CLAMP(ticks, trace->totals->first_time - 1, trace->totals->last_time + 1);
}

/* The first event that starts, or ends, after `time`. */
static LcEventId seek_time(const LcTrace *trace, LcEventId low, LcEventId high, gint64 time,
                           gboolean is_by_end)
{
    while (low < high) {
        LcEventId middle = low + (high - low) / 2;

        if ((is_by_end ? lc_event_end(trace, middle) : lc_event_cell(trace, middle, LC_COLUMN_START)) > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static LcStretch find_stretch(const Count *count, guint32 process)
{
    const LcTrace *trace = count->trace;
    const LcRange *lamport = &count->filter->lamport;
    LcStretch stretch = {process, trace->processes[process].first_event,
                         lc_process_end(&trace->processes[process]), G_MAXINT64, G_MININT64};
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(trace, process, &n_tracks);

    if (lamport->is_set) {
        stretch.first = lc_trace_seek_lamport(trace, process, (guint64)MAX(lamport->first, 0));
        stretch.end = lc_trace_seek_lamport(trace, process, (guint64)MAX(lamport->last, 0) + 1);
    }
    if (stretch.first < stretch.end) {
        stretch.from = lc_event_cell(trace, stretch.first, LC_COLUMN_START);
        stretch.to = lc_event_end(trace, stretch.end - 1);
    }
    if (!lamport->is_set && n_tracks > 0 && tracks->type == LC_TRACK_SLICES && tracks->n_marks > 0) {
        LcMark last = lc_track_mark(trace, tracks, tracks->n_marks - 1);

        stretch.from = MIN(stretch.from, lc_track_mark(trace, tracks, 0).start);
        stretch.to = MAX(stretch.to, last.start + last.duration);
    }
    if (count->filter->time.is_set) {
        stretch.from = MAX(stretch.from, count->from);
        stretch.to = MIN(stretch.to, count->to);
        stretch.first = seek_time(trace, stretch.first, stretch.end, count->from - 1, TRUE);
        stretch.end = seek_time(trace, stretch.first, stretch.end, count->to, FALSE);
    }
    if (stretch.to < stretch.from)
        stretch.from = stretch.to = trace->totals->last_time + 1;
    return stretch;
}

static void count_process(gsize task, guint worker, gpointer data)
{
    Count *count = data;
    const LcTrace *trace = count->trace;
    LcProcessStats *stats = &count->stats->processes[task];
    LcTally calls = {0};
    LcTally sizes = {0};

    if (!lc_progress_advance(count->progress, 1))
        return;

    LcStretch stretch = find_stretch(count, stats->process);
    stats->communication = lc_profile_add(&calls, trace, &stretch);
    stats->computation = stretch.to - stretch.from - stats->communication;
    for (LcEventId event = stretch.first; event < stretch.end; event++) {
        LcLinks effects = lc_trace_links(trace, event, LC_FUTURE);

        for (guint32 i = 0; i < effects.count; i++) {
            guint32 effect = lc_links_at(&effects, i);
            guint32 receiver =
                lc_trace_is_event(trace, effect) ? lc_trace_process_of(trace, effect) : LC_NO_PROCESS;

            if (receiver == LC_NO_PROCESS || !lc_filter_wants(count->filter, receiver))
                continue;

            gint64 size = lc_trace_cell(trace, stats->process, event, LC_COLUMN_SIZE);
            LcSum message = {.count = 1, .amount = MAX(size, 0)};
            lc_sum_add(lc_tally_at(&stats->receivers, receiver), &message);
            if (lc_trace_cell(trace, stats->process, event, LC_COLUMN_FLAGS) & LC_HAS_SIZE)
                lc_sum_add(lc_tally_at(&sizes, size > 0 ? g_bit_storage((gulong)size) : 0), &message);
        }
    }
    lc_tally_sort(&stats->receivers);
    lc_tally_merge(&count->calls[worker], &calls);
    lc_tally_merge(&count->sizes[worker], &sizes);
}

LcStats *lc_stats_new(const LcTrace *trace, const LcFilter *filter, LcProgress *progress, GError **error)
{
    g_autoptr(LcStats) stats = g_new0(LcStats, 1);
    g_autofree guint32 *positions = g_new0(guint32, trace->totals->n_processes + 1);
    Count count = {.trace = trace,
                   .filter = filter,
                   .progress = progress,
                   .stats = stats,
                   .from = to_ticks(trace, filter->time.first),
                   .to = to_ticks(trace, filter->time.last)};

    stats->processes = g_new0(LcProcessStats, trace->totals->n_processes + 1);
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        positions[p] = stats->n_processes;
        if (lc_filter_wants(filter, p))
            stats->processes[stats->n_processes++].process = p;
    }
    lc_progress_begin(progress, _("Counting"), stats->n_processes);
    lc_parallel_for(stats->n_processes, count_process, &count);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++) {
        lc_tally_merge(&stats->calls, &count.calls[worker]);
        lc_tally_merge(&stats->sizes, &count.sizes[worker]);
    }
    for (LcProcessStats *sender = stats->processes; sender < stats->processes + stats->n_processes;
         sender++) {
        for (guint i = 0; i < sender->receivers.count; i++) {
            lc_sum_add(&sender->sent, &sender->receivers.sums[i]);
            lc_sum_add(&stats->processes[positions[sender->receivers.sums[i].key]].received,
                       &sender->receivers.sums[i]);
        }
    }
    *lc_tally_at(&stats->calls, 0) = (LcSum){0};
    lc_tally_rank(&stats->calls);
    while (stats->calls.count > 0 && stats->calls.sums[stats->calls.count - 1].count == 0)
        stats->calls.count--;
    lc_tally_sort(&stats->sizes);
    return lc_progress_check(progress, error) ? g_steal_pointer(&stats) : NULL;
}

void lc_stats_free(LcStats *stats)
{
    for (guint32 i = 0; i < stats->n_processes; i++)
        lc_tally_clear(&stats->processes[i].receivers);
    lc_tally_clear(&stats->calls);
    lc_tally_clear(&stats->sizes);
    g_free(stats->processes);
    g_free(stats);
}
