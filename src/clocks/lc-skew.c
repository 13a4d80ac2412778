/* Between two clocks, the fastest message each way bounds their distance. Its middle, early and late
 * in the run, gives an offset and a drift, which spread along the pairs with the tightest bounds.
 * Clocks that are only heard one way are then moved as little as keeps their messages forward. */
#include "clocks/lc-skew.h"

#include "base/lc-map.h"
#include "trace/lc-collective.h"
#include "trace/lc-pairs.h"

#include <math.h>

#define MOST_DRIFT 0.1
#define MOST_PASSES 4
#define MOST_RELAXING 200000000

typedef struct {
    double latency; /* INFINITY if there is no message */
    double time;    /* of its send, from the trace's first */
} Sample;

typedef struct {
    guint32 from;
    guint32 to;
    Sample fastest[2]; /* in each half of the sender's events */
} Link;

typedef struct {
    const LcTrace *trace;
    guint32 *clocks; /* by process: the first with the same clock */
    GArray *links;
    LcMap numbers; /* by both clocks: 1 + a link */
    LcSkew *known; /* from the passes before */
    LcSkew *skews; /* on top of that */
} Estimate;

/* A kernel's or a browser's threads share the clock of their file. */
static void find_clocks(const Estimate *estimate)
{
    const LcTrace *trace = estimate->trace;
    LcMap files = {0};

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        const char *properties = lc_trace_process_properties(trace, p);

        if (lc_map_get(&files, trace->processes[p].file) == 0)
            lc_map_set(&files, trace->processes[p].file, (guint64)p + 1);
        estimate->clocks[p] = lc_pairs_get(properties, "tid", lc_pairs_get(properties, "cpu", NULL)) != NULL
                                  ? (guint32)lc_map_get(&files, trace->processes[p].file) - 1
                                  : trace->processes[p].leader;
    }
    lc_map_clear(&files, NULL);
}

static Link *find_link(const Estimate *estimate, guint32 from, guint32 to)
{
    guint64 number = lc_map_get(&estimate->numbers, (guint64)from << 32 | to);

    return number > 0 ? &g_array_index(estimate->links, Link, number - 1) : NULL;
}

static void add_sample(Estimate *estimate, LcEventId cause, LcEventId effect)
{
    const LcTrace *trace = estimate->trace;

    if (effect == LC_NO_EVENT || !(lc_event_cell(trace, effect, LC_COLUMN_FLAGS) & LC_HAS_END))
        return;

    const LcProcess *sender = &trace->processes[lc_trace_process_of(trace, cause)];
    guint32 from = estimate->clocks[sender - trace->processes];
    guint32 to = estimate->clocks[lc_trace_process_of(trace, effect)];
    if (from == to)
        return;
    if (find_link(estimate, from, to) == NULL)
        lc_map_set(
            &estimate->numbers, (guint64)from << 32 | to,
            g_array_append_vals(estimate->links, &(Link){from, to, {{INFINITY, 0}, {INFINITY, 0}}}, 1)->len);

    gint64 start = lc_skew_apply(trace, estimate->known[from], lc_event_cell(trace, cause, LC_COLUMN_START));
    Sample *fastest =
        &find_link(estimate, from, to)->fastest[cause - sender->first_event >= sender->n_events / 2];
    double latency = (double)(lc_skew_apply(trace, estimate->known[to], lc_event_end(trace, effect)) - start);
    if (latency < fastest->latency)
        *fastest = (Sample){latency, (double)(start - trace->totals->first_time)};
}

/* All of a junction's causes and effects are compared with the first of the other side. */
static void gather_samples(Estimate *estimate)
{
    const LcTrace *trace = estimate->trace;

    for (guint32 node = 0; node < trace->totals->n_events + trace->totals->n_junctions; node++) {
        LcLinks causes = lc_trace_links(trace, node, LC_PAST);
        LcLinks effects = lc_trace_is_event(trace, node) ? (LcLinks){.single = node, .count = 1}
                                                         : lc_trace_links(trace, node, LC_FUTURE);

        for (guint32 i = 0; causes.count > 0 && effects.count > 0 && i + 1 < causes.count + effects.count;
             i++) {
            guint32 cause = lc_links_at(&causes, i < causes.count ? i : 0);
            guint32 effect = lc_links_at(&effects, i < causes.count ? 0 : i - causes.count + 1);

            if (lc_trace_is_event(trace, cause) && lc_trace_is_event(trace, effect))
                add_sample(estimate, cause, effect);
        }
    }
}

typedef struct {
    guint32 from;
    guint32 to;
    double doubt;
    LcSkew skew; /* of `to` against `from` */
} Bridge;

static Sample faster(const Link *link)
{
    return link->fastest[link->fastest[1].latency < link->fastest[0].latency];
}

static Bridge build_bridge(const Link *there, const Link *back)
{
    Bridge bridge = {there->from, there->to, fabs(faster(there).latency + faster(back).latency), {0, 0}};
    double shifts[2];
    double times[2];

    if (faster(there).latency >= 0 && faster(back).latency >= 0)
        return bridge;
    for (int half = 0; half < 2; half++) {
        shifts[half] = (back->fastest[half].latency - there->fastest[half].latency) / 2;
        times[half] = (there->fastest[half].time - shifts[half] + back->fastest[half].time) / 2;
    }

    /* One offset will do unless the run as a whole leaves no room for it. */
    double drift = (shifts[1] - shifts[0]) / (times[1] - times[0]);
    if (faster(there).latency + faster(back).latency < 0 && fabs(drift) <= MOST_DRIFT)
        bridge.skew = (LcSkew){shifts[0] - drift * times[0], drift};
    else
        bridge.skew.offset = (faster(back).latency - faster(there).latency) / 2;
    return bridge;
}

static int compare_doubts(gconstpointer a, gconstpointer b)
{
    return (((const Bridge *)a)->doubt > ((const Bridge *)b)->doubt) -
           (((const Bridge *)a)->doubt < ((const Bridge *)b)->doubt);
}

static LcSkew add_skews(LcSkew a, LcSkew b, double factor)
{
    return (LcSkew){a.offset + factor * b.offset, a.drift + factor * b.drift};
}

/* A union-find forest, in which each skew is against the parent's. */
static guint32 find_root(guint32 *parents, LcSkew *skews, guint32 clock, LcSkew *total)
{
    for (*total = (LcSkew){0, 0}; parents[clock] != clock; clock = parents[clock]) {
        skews[clock] = add_skews(skews[clock], skews[parents[clock]], 1);
        parents[clock] = parents[parents[clock]];
        *total = add_skews(*total, skews[clock], 1);
    }
    return clock;
}

static void spread_skews(const Estimate *estimate)
{
    guint32 count = estimate->trace->totals->n_processes;
    g_autoptr(GArray) bridges = g_array_new(FALSE, FALSE, sizeof(Bridge));
    g_autofree guint32 *parents = g_new(guint32, count);
    g_autofree LcSkew *relative = g_new0(LcSkew, count);

    for (guint32 p = 0; p < count; p++)
        parents[p] = p;
    for (guint i = 0; i < estimate->links->len; i++) {
        const Link *there = &g_array_index(estimate->links, Link, i);
        const Link *back = there->from < there->to ? find_link(estimate, there->to, there->from) : NULL;

        if (back != NULL)
            g_array_append_vals(bridges, (Bridge[]){build_bridge(there, back)}, 1);
    }
    g_array_sort(bridges, compare_doubts);
    for (guint i = 0; i < bridges->len; i++) {
        const Bridge *bridge = &g_array_index(bridges, Bridge, i);
        LcSkew from;
        LcSkew to;
        guint32 roots[] = {find_root(parents, relative, bridge->from, &from),
                           find_root(parents, relative, bridge->to, &to)};

        if (roots[0] == roots[1])
            continue;
        parents[MAX(roots[0], roots[1])] = MIN(roots[0], roots[1]);
        relative[MAX(roots[0], roots[1])] =
            add_skews((LcSkew){0, 0}, add_skews(add_skews(from, bridge->skew, 1), to, -1),
                      roots[0] < roots[1] ? 1 : -1);
    }
    for (guint32 p = 0; p < count; p++)
        find_root(parents, relative, p, &estimate->skews[p]);
}

/* Bellman and Ford's rounds. If they do not settle, offsets cannot do it, and none is kept. */
static void raise_offsets(const Estimate *estimate)
{
    guint32 count = estimate->trace->totals->n_processes;
    g_autofree LcSkew *skews = g_memdup2(estimate->skews, count * sizeof *skews);
    gboolean has_changed = TRUE;

    for (guint64 round = 0; has_changed && round <= count && round * estimate->links->len < MOST_RELAXING;
         round++) {
        has_changed = FALSE;
        for (guint i = 0; i < 2 * estimate->links->len; i++) {
            const Link *link = &g_array_index(estimate->links, Link, i / 2);
            Sample sample = link->fastest[i % 2];
            double lack = skews[link->from].offset + skews[link->from].drift * sample.time -
                          skews[link->to].offset - skews[link->to].drift * (sample.time + sample.latency) -
                          sample.latency;

            if (isfinite(sample.latency) && lack > 0.5) {
                skews[link->to].offset += lack;
                has_changed = TRUE;
            }
        }
    }
    if (!has_changed)
        memcpy(estimate->skews, skews, count * sizeof *skews);
}

/* Returns whether it found a drift. That hides which messages were fastest, so another pass follows. */
static gboolean refine(const LcTrace *trace, LcSkew *known)
{
    guint32 count = trace->totals->n_processes;
    g_autofree guint32 *clocks = g_new0(guint32, count);
    g_autofree LcSkew *skews = g_new0(LcSkew, count);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    Estimate estimate = {.trace = trace, .clocks = clocks, .links = links, .known = known, .skews = skews};
    gboolean has_drift = FALSE;

    find_clocks(&estimate);
    gather_samples(&estimate);
    spread_skews(&estimate);
    raise_offsets(&estimate);
    for (guint32 p = 0; p < count; p++) {
        has_drift |= skews[clocks[p]].drift != 0;
        known[p] = add_skews(known[p], skews[clocks[p]], 1);
        known[p].drift = CLAMP(known[p].drift, -MOST_DRIFT, MOST_DRIFT);
    }
    lc_map_clear(&estimate.numbers, NULL);
    return has_drift;
}

LcSkew *lc_skew_estimate(const LcTrace *trace)
{
    LcSkew *skews = g_new0(LcSkew, trace->totals->n_processes);

    for (int pass = 0; pass < MOST_PASSES && refine(trace, skews);)
        pass++;
    return skews;
}
