#include "analysis/lc-path.h"

#include "analysis/lc-calls.h"
#include "base/lc-parallel.h"
#include "clocks/lc-repair.h"

const char *const lc_path_by_names[] = {"function", "process", "step", NULL};

static LcEventId find_last_event(const LcTrace *trace)
{
    LcEventId last = LC_NO_EVENT;

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        LcEventId event = lc_process_end(&trace->processes[p]) - 1;

        if (trace->processes[p].n_events > 0 &&
            (last == LC_NO_EVENT || lc_event_end(trace, event) > lc_event_end(trace, last)))
            last = event;
    }
    return last;
}

typedef struct {
    const LcTrace *trace;
    const LcEventId *latest;
    gboolean has_durations;
    guint32 *n_passed; /* by process, from its end: no event is passed twice, whatever the clocks say */
} Walker;

/* Moves the stretch's start back to where its process waited, and returns what for. */
static LcEventId walk_back(const Walker *walker, LcStretch *stretch)
{
    const LcTrace *trace = walker->trace;
    const LcProcess *process = &trace->processes[stretch->process];

    for (LcEventId event = stretch->end - 1;; event = stretch->first - 1) {
        LcCallSpan call = lc_call_follow(trace, stretch->process, event, LC_PAST);
        gboolean is_first = call.first == process->first_event;
        gint64 ready = walker->has_durations ? call.start
                       : is_first            ? G_MININT64
                                  : lc_trace_cell(trace, stretch->process, call.first - 1, LC_COLUMN_START);
        LcAwaited awaited = ready < stretch->to
                                ? lc_call_find_awaited(trace, walker->latest, stretch->process, &call)
                                : (LcAwaited){.until = G_MININT64};

        stretch->first = call.first;
        stretch->from = MIN(call.start, stretch->to);
        walker->n_passed[stretch->process] = lc_process_end(process) - call.first;
        if (awaited.until > ready && awaited.until <= stretch->to) {
            guint32 other = lc_trace_process_of(trace, awaited.cause);

            if (other != stretch->process &&
                awaited.cause < lc_process_end(&trace->processes[other]) - walker->n_passed[other]) {
                stretch->first = awaited.event;
                stretch->from = awaited.until;
                return awaited.cause;
            }
        }
        if (is_first)
            return LC_NO_EVENT;
    }
}

GArray *lc_critical_path_find(const LcTrace *trace, LcProgress *progress, GError **error)
{
    if (!lc_trace_need_time(trace, error))
        return NULL;

    g_autofree LcEventId *latest = lc_junctions_find_latest(trace);
    g_autofree guint32 *n_passed = g_new0(guint32, trace->totals->n_processes);
    const Walker walker = {trace, latest, lc_trace_has_durations(trace), n_passed};
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(LcStretch));
    LcEventId event = find_last_event(trace);

    lc_progress_begin(progress, _("Following the critical path"), 0);
    for (gint64 time = lc_event_end(trace, event); event != LC_NO_EVENT;) {
        LcStretch stretch = {.process = lc_trace_process_of(trace, event), .end = event + 1, .to = time};

        event = walk_back(&walker, &stretch);
        time = stretch.from;
        g_array_append_val(path, stretch);
        if (!lc_progress_check(progress, error))
            return NULL;
    }
    for (LcStretch *low = (LcStretch *)path->data, *high = low + path->len - 1; low < high; low++, high--) {
        LcStretch swapped = *low;

        *low = *high;
        *high = swapped;
    }
    return g_steal_pointer(&path);
}

static void list_steps(LcReport *report, const GArray *path)
{
    static const char *const keys[] = {"process", "from", "to", "time", "source", NULL};

    report->keys = keys;
    for (guint i = 0; i < path->len && lc_report_has_room(report); i++) {
        const LcStretch *step = &g_array_index(path, LcStretch, i);

        lc_report_add(report, step->first,
                      report->is_for_people ? lc_report_say(report, N_("%s on %s, from %s to %s."),
                                                            lc_report_time(report, step->to - step->from),
                                                            lc_report_process(report, step->process),
                                                            lc_report_call(report, step->first),
                                                            lc_report_call(report, step->end - 1))
                                            : NULL,
                      (LcValue[]){LC_NUMBER(step->process), LC_WORD(lc_report_event(report, step->first)),
                                  LC_WORD(lc_report_event(report, step->end - 1)),
                                  lc_report_duration(report, step->to - step->from),
                                  lc_value_text(lc_report_source(report, step->end - 1))});
    }
}

typedef struct {
    const LcTrace *trace;
    const GArray *path;
    LcTally *profiles; /* by process */
} Profiling;

static void profile_share(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Profiling *profiling = data;
    guint n_shares = lc_parallel_workers();

    for (guint i = 0; i < profiling->path->len; i++) {
        const LcStretch *step = &g_array_index(profiling->path, LcStretch, i);

        if (step->process % n_shares == task)
            lc_profile_add(&profiling->profiles[step->process], profiling->trace, step);
    }
}

/* Splits each process's sum by function. A key is then the process and the name. */
static void split_by_function(LcTally *sums, const LcTrace *trace, const GArray *path)
{
    g_auto(LcTally) processes = *sums;
    g_autofree LcTally *profiles = g_new0(LcTally, trace->totals->n_processes);

    *sums = (LcTally){0};
    lc_parallel_for(lc_parallel_workers(), profile_share, &(Profiling){trace, path, profiles});
    for (guint i = 0; i < processes.count; i++) {
        LcTally *profile = &profiles[processes.sums[i].key >> 32];

        for (guint f = 0; f < profile->count; f++) {
            LcSum *sum = &profile->sums[f];

            sum->event = sum->event != LC_NO_EVENT ? sum->event : processes.sums[i].event;
            if (sum->amount > 0)
                lc_sum_add(lc_tally_at(sums, processes.sums[i].key | sum->key), sum);
        }
        lc_tally_clear(profile);
    }
}

void lc_critical_path_report(LcReport *report, const GArray *path, LcPathBy by)
{
    static const char *const keys[] = {"process", "function", "time", "percent", "event", "source", NULL};
    const LcStretch *steps = (const LcStretch *)path->data;
    double length = (double)MAX(steps[path->len - 1].to - steps[0].from, 1);
    g_auto(LcTally) sums = {0};

    if (by == LC_PATH_BY_STEP) {
        list_steps(report, path);
        return;
    }
    report->keys = keys;
    for (const LcStretch *step = steps; step < steps + path->len; step++)
        lc_sum_add(lc_tally_at(&sums, (guint64)step->process << 32),
                   &(LcSum){.amount = step->to - step->from,
                            .largest = step->to - step->from,
                            .event = step->end - 1});
    if (by == LC_PATH_BY_FUNCTION)
        split_by_function(&sums, report->trace, path);
    lc_tally_rank(&sums);
    for (guint i = 0; i < sums.count && lc_report_has_room(report); i++) {
        const LcSum *sum = &sums.sums[i];
        const char *function = lc_trace_string(report->trace, (LcStringId)sum->key);
        int percent = (int)(100 * (double)sum->amount / length + 0.5);
        const char *share = lc_report_say(report, N_("%s (%d%%) on %s"), lc_report_time(report, sum->amount),
                                          percent, lc_report_process(report, (guint32)(sum->key >> 32)));
        const char *sentence =
            *function != '\0' ? lc_report_say(report, N_("%s, in %s."), share, function)
            : by == LC_PATH_BY_FUNCTION
                ? lc_report_say(report, N_("%s, between calls; the longest stretch leads to %s."), share,
                                lc_report_call(report, sum->event))
                : lc_report_say(report, N_("%s; the longest stretch leads to %s."), share,
                                lc_report_call(report, sum->event));

        lc_report_add(report, sum->event, sentence,
                      (LcValue[]){LC_NUMBER(sum->key >> 32), lc_value_text(function),
                                  lc_report_duration(report, sum->amount), LC_NUMBER(percent),
                                  LC_WORD(lc_report_event(report, sum->event)),
                                  lc_value_text(lc_report_source(report, sum->event))});
    }
}
