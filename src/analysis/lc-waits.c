#include "analysis/lc-waits.h"

#include "analysis/lc-calls.h"
#include "analysis/lc-tally.h"
#include "base/lc-parallel.h"
#include "clocks/lc-repair.h"

const char *const lc_waits_by_names[] = {"site", "process", "culprit", NULL};

/* A share's key is its group, its kind and its culprit, from the high bits to the low. */
#define CULPRIT_BITS 20
#define KIND_BITS 2
#define LOOK_AHEAD 8
G_STATIC_ASSERT(LC_MAX_PROCESSES <= 1U << CULPRIT_BITS);

typedef struct {
    const LcReport *report;
    LcWaitsBy by;
    const LcEventId *latest;
    LcTally shares[LC_MAX_WORKERS];
    LcTally groups[LC_MAX_WORKERS];
} Search;

/* A group's `largest` is the share of its main culprit, whose longest wait is its event. */
static void fold(LcTally *groups, LcTally *shares)
{
    for (guint i = 0; i < shares->count; i++) {
        LcSum share = shares->sums[i];

        share.largest = share.amount;
        lc_sum_add(lc_tally_at(groups, share.key >> CULPRIT_BITS), &share);
    }
    lc_tally_clear(shares);
}

/* Partners lie all over memory. First their block's layout is fetched, and later their cells. */
LC_ALWAYS_INLINE void prefetch_partner(const LcTrace *trace, LcEventId event, gboolean is_near)
{
    guint32 word = *lc_trace_words(trace, LC_SECTION_CAUSES, event, 1);

    word = word != 0 ? word : *lc_trace_words(trace, LC_SECTION_EFFECTS, event, 1);
    if (!lc_trace_is_event(trace, word - 1))
        return;

    guint32 process = lc_trace_process_of(trace, word - 1);
    guint32 index = word - 1 - trace->processes[process].first_event;
    const LcBlock *block = lc_trace_block(trace, process, index);
    if (is_near) {
        lc_block_prefetch(block, LC_COLUMN_START, lc_block_row(index));
    } else {
        __builtin_prefetch(&block->columns[LC_COLUMN_START]);
        __builtin_prefetch(&block->columns[LC_COLUMN_POSTED]);
    }
}

static void search_process(gsize task, guint worker, gpointer data)
{
    Search *search = data;
    const LcTrace *trace = search->report->trace;
    guint32 process = (guint32)task;
    LcTally shares = search->shares[worker];

    if (!lc_progress_advance(search->report->progress, 1))
        return;
    for (LcEventId event = trace->processes[process].first_event;
         event < lc_process_end(&trace->processes[process]); event++) {
        LcCallSpan call = lc_call_follow(trace, process, event, LC_FUTURE);

        if (lc_trace_is_event(trace, event + 2 * LOOK_AHEAD)) {
            prefetch_partner(trace, event + 2 * LOOK_AHEAD, FALSE);
            prefetch_partner(trace, event + LOOK_AHEAD, TRUE);
        }
        event = call.last;
        if (call.end == call.start)
            continue;

        LcAwaited awaited = lc_call_find_awaited(trace, search->latest, process, &call);
        if (awaited.until <= call.start)
            continue;

        gint64 lost = MIN(awaited.until, call.end) - call.start;
        guint32 culprit = lc_trace_process_of(trace, awaited.cause);
        guint64 group = search->by == LC_WAITS_BY_SITE      ? lc_event_site(trace, awaited.event)
                        : search->by == LC_WAITS_BY_PROCESS ? process
                                                            : culprit;
        if (culprit != process)
            lc_sum_add(lc_tally_at(&shares, (group << KIND_BITS | awaited.kind) << CULPRIT_BITS | culprit),
                       &(LcSum){.count = 1,
                                .amount = lost,
                                .largest = lost,
                                .event = awaited.event,
                                .other = awaited.cause});
    }
    if (search->by == LC_WAITS_BY_PROCESS)
        fold(&search->groups[worker], &shares);
    search->shares[worker] = shares;
}

static void add_row(LcReport *report, LcWaitsBy by, const LcSum *sum)
{
    static const char *const kinds[][2] = {{"late-sender", N_("for late senders")},
                                           {"late-receiver", N_("for late receivers")},
                                           {"barrier", N_("at barriers")},
                                           {"collective", N_("in collectives")}};
    const LcTrace *trace = report->trace;
    const char *const *kind = kinds[sum->key & ((1U << KIND_BITS) - 1)];
    guint32 process = lc_trace_process_of(trace, sum->event);
    guint32 culprit = lc_trace_process_of(trace, sum->other);
    const char *call = lc_report_call(report, sum->event);
    const char *time = lc_report_time(report, sum->amount);
    const char *sentence = NULL;

    if (report->is_for_people && by == LC_WAITS_BY_CULPRIT)
        sentence = lc_report_say(report, N_("Others waited %s %s because of %s, longest in %s."), time,
                                 _(kind[1]), lc_report_process(report, culprit), call);
    else if (report->is_for_people)
        sentence = lc_report_say(report, N_("%s waited %s %s, %s of it for %s, which came late to %s."),
                                 by == LC_WAITS_BY_SITE ? call : lc_report_process(report, process), time,
                                 _(kind[1]), lc_report_time(report, sum->largest),
                                 lc_report_process(report, culprit), lc_report_call(report, sum->other));
    lc_report_row_add_arrow(
        lc_report_add(report, sum->event, sentence,
                      (LcValue[]){LC_WORD(kind[0]), lc_report_duration(report, sum->amount),
                                  LC_NUMBER(sum->count),
                                  by == LC_WAITS_BY_PROCESS ? LC_NUMBER(process) : LC_NO_VALUE,
                                  LC_NUMBER(culprit), lc_report_duration(report, sum->largest),
                                  lc_value_text(lc_report_event(report, sum->event)),
                                  lc_value_text(lc_trace_string(
                                      trace, (LcStringId)lc_event_cell(trace, sum->event, LC_COLUMN_CALL))),
                                  lc_value_text(lc_report_source(report, sum->event))}),
        sum->other, sum->event);
}

gboolean lc_waits_report(LcReport *report, LcWaitsBy by, GError **error)
{
    static const char *const keys[] = {"kind",         "time",  "count", "process", "culprit",
                                       "culprit_time", "event", "call",  "source",  NULL};
    const LcTrace *trace = report->trace;

    if (!lc_trace_need_time(trace, error))
        return FALSE;
    if (!lc_trace_has_durations(trace))
        return lc_fail(error, LC_ERROR_USAGE,
                       _("the trace does not say how long its calls took, so it cannot show waits"));

    g_autofree LcEventId *latest = lc_junctions_find_latest(trace);
    Search search = {.report = report, .by = by, .latest = latest};
    g_auto(LcTally) groups = {0};
    g_auto(LcTally) shares = {0};

    report->keys = keys;
    lc_progress_begin(report->progress, _("Looking for waits"), trace->totals->n_processes);
    lc_parallel_for(trace->totals->n_processes, search_process, &search);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++) {
        lc_tally_merge(&shares, &search.shares[worker]);
        lc_tally_merge(&groups, &search.groups[worker]);
    }
    fold(&groups, &shares);
    lc_tally_rank(&groups);
    for (guint i = 0; i < groups.count; i++)
        add_row(report, by, &groups.sums[i]);
    return lc_progress_check(report->progress, error);
}
