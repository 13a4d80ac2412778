/* Pairs the items that have roles: the ends of spans, and the points of flows. */
#include "timeline/lc-timeline-private.h"

#include "base/lc-sort.h"

/* How many open points under one key are searched for a name. */
#define LONGEST_SEARCH 64

typedef struct {
    LcTimeline *timeline;
    LcPoint *points;
    LcMap open; /* key → 1 + its latest open point */
    struct {
        LcStringId first;
        guint64 count;
    } orphans[LC_N_CAUSES];
} Pairing;

static LcItem *item_of(const Pairing *pairing, const LcPoint *point)
{
    return lc_timeline_item(pairing->timeline, point->ref);
}

static void note_orphan(Pairing *pairing, LcCause cause, const LcPoint *point)
{
    if (pairing->orphans[cause].count++ == 0)
        pairing->orphans[cause].first = item_of(pairing, point)->name;
}

static void push(Pairing *pairing, LcPoint *point)
{
    point->previous = (guint32)lc_map_get(&pairing->open, point->key);
    lc_map_set(&pairing->open, point->key, (guint64)(point - pairing->points) + 1);
}

/* Takes out the latest open point with this one's key and name. Names may change on the way, so
 * unless `needs_name`, any other will do. */
static LcPoint *pop(Pairing *pairing, const LcPoint *point, gboolean needs_name)
{
    guint32 latest = (guint32)lc_map_get(&pairing->open, point->key);
    LcStringId name = item_of(pairing, point)->name;
    LcPoint *later = NULL;

    for (guint32 number = latest, step = 0; number != 0 && step < LONGEST_SEARCH;
         number = later->previous, step++) {
        LcPoint *open = &pairing->points[number - 1];

        if (item_of(pairing, open)->name == name) {
            needs_name = FALSE;
            if (later == NULL)
                break;
            later->previous = open->previous;
            return open;
        }
        later = open;
    }
    if (latest == 0 || needs_name)
        return NULL;
    if (pairing->points[latest - 1].previous != 0)
        lc_map_set(&pairing->open, point->key, pairing->points[latest - 1].previous);
    else
        lc_map_take(&pairing->open, point->key);
    return &pairing->points[latest - 1];
}

static void close_span(Pairing *pairing, const LcPoint *point)
{
    const LcPoint *opening = pop(pairing, point, FALSE);
    LcItem *end = item_of(pairing, point);

    end->type = LC_ITEM_NONE;
    if (opening == NULL) {
        note_orphan(pairing, LC_CAUSE_STRAY_END, point);
        return;
    }
    item_of(pairing, opening)->duration = end->time - item_of(pairing, opening)->time;
    lc_timeline_join_texts(pairing->timeline, item_of(pairing, opening), end->text);
}

/* A start whose id is used again before anything follows it leads nowhere. */
static void follow_flow(Pairing *pairing, LcPoint *point)
{
    LcPoint *before = pop(pairing, point, point->role == LC_ROLE_FLOW_START);

    if (point->role != LC_ROLE_FLOW_START && before == NULL) {
        note_orphan(pairing, LC_CAUSE_FLOW_WITHOUT_START, point);
    } else if (point->role != LC_ROLE_FLOW_START) {
        lc_timeline_connect(pairing->timeline, before->ref, point->ref);
        before->has_sent = TRUE;
    }
    if (point->role == LC_ROLE_FLOW_START || point->role == LC_ROLE_FLOW_STEP)
        push(pairing, point);
    else if (point->role == LC_ROLE_FLOW_BRANCH && before != NULL)
        push(pairing, before);
}

/* Within one moment, a point that finds nothing open waits for the others. */
static void follow_in_time(Pairing *pairing, const LcTimed *order, guint count)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();

    for (guint i = 0; i < count; i++) {
        LcPoint *point = &pairing->points[order[i].position];

        if (point->role == LC_ROLE_OPEN)
            push(pairing, point);
        else if (point->role == LC_ROLE_CLOSE)
            close_span(pairing, point);
        else if (point->role > LC_ROLE_FLOW_START && point->role < LC_ROLE_GIVE &&
                 lc_map_get(&pairing->open, point->key) == 0)
            g_ptr_array_add(waiting, point);
        else if (point->role < LC_ROLE_GIVE)
            follow_flow(pairing, point);
        if (waiting->len > 0 && (i + 1 == count || order[i + 1].time > order[i].time)) {
            for (guint k = 0; k < waiting->len; k++)
                follow_flow(pairing, waiting->pdata[k]);
            g_ptr_array_set_size(waiting, 0);
        }
    }
}

/* The givers are stacked backwards, so that the earliest is on top. The last one serves all
 * further takers. */
static void give_and_take(Pairing *pairing, const LcTimed *order, guint count)
{
    for (guint i = count; i-- > 0;) {
        if (pairing->points[order[i].position].role == LC_ROLE_GIVE)
            push(pairing, &pairing->points[order[i].position]);
    }
    for (guint i = 0; i < count; i++) {
        const LcPoint *point = &pairing->points[order[i].position];
        guint64 number = point->role == LC_ROLE_TAKE ? lc_map_get(&pairing->open, point->key) : 0;
        const LcPoint *giver = number > 0 ? &pairing->points[number - 1] : NULL;

        if (giver == NULL ||
            (giver->ref.line == point->ref.line && item_of(pairing, giver)->time > order[i].time))
            continue;
        lc_timeline_connect(pairing->timeline, giver->ref, point->ref);
        if (giver->previous != 0)
            lc_map_set(&pairing->open, point->key, giver->previous);
    }
}

static gboolean is_flow(const LcPoint *point)
{
    return point->role >= LC_ROLE_FLOW_START && point->role <= LC_ROLE_FLOW_BRANCH;
}

static void keep_flows_in_files(const LcTimeline *timeline)
{
    enum { STARTS = 1, ENDS = 2 };
    LcPoint *points = (LcPoint *)timeline->points->data;

    for (guint file = 0, first = 0; timeline->file_ends->len > 1 && file < timeline->file_ends->len; file++) {
        LcFileEnd end = g_array_index(timeline->file_ends, LcFileEnd, file);
        LcMap seen = {0};

        for (const LcPoint *point = points + first; point < points + end.n_points; point++) {
            if (is_flow(point) && point->role != LC_ROLE_FLOW_STEP)
                lc_map_set(&seen, point->key,
                           lc_map_get(&seen, point->key) |
                               (point->role == LC_ROLE_FLOW_START ? STARTS : ENDS));
        }
        for (LcPoint *point = points + first; point < points + end.n_points; point++) {
            if (is_flow(point) &&
                (!end.shares_loose_ends || lc_map_get(&seen, point->key) == (STARTS | ENDS)))
                point->key += file + 1;
        }
        lc_map_clear(&seen, NULL);
        first = end.n_points;
    }
}

void lc_timeline_pair_points(LcTimeline *timeline)
{
    guint count = timeline->points->len;
    g_autofree LcTimed *order = g_new(LcTimed, count);
    Pairing pairing = {.timeline = timeline, .points = (LcPoint *)timeline->points->data};

    keep_flows_in_files(timeline);
    for (guint i = 0; i < count; i++)
        order[i] = (LcTimed){item_of(&pairing, &pairing.points[i])->time, i};
    lc_sort_timed(order, count);
    follow_in_time(&pairing, order, count);
    give_and_take(&pairing, order, count);
    for (const LcPoint *point = pairing.points; point < pairing.points + count; point++) {
        if (point->role == LC_ROLE_FLOW_START && !point->has_sent)
            note_orphan(&pairing, LC_CAUSE_FLOW_WITHOUT_END, point);
    }
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++)
        lc_timeline_warn(timeline, cause, pairing.orphans[cause].first, pairing.orphans[cause].count);
    lc_map_clear(&pairing.open, NULL);
    g_array_unref(timeline->points);
    timeline->points = g_array_new(FALSE, FALSE, sizeof(LcPoint));
}
