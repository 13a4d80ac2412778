#include "analysis/lc-inbox.h"

#include "base/lc-sort.h"

/* How many later receives are compared with one that names its sender. */
#define FARTHEST_LOOK 256

/* The event at the other end of the first ordering edge, or LC_NO_EVENT. */
static LcEventId through_junction(const LcTrace *trace, LcEventId event, LcDirection direction)
{
    LcLinks links = lc_trace_links(trace, event, direction);

    for (guint32 i = 0; i < links.count; i++) {
        LcLinks beyond = lc_trace_is_event(trace, lc_links_at(&links, i))
                             ? (LcLinks){0}
                             : lc_trace_links(trace, lc_links_at(&links, i), direction);
        LcEventId other = beyond.count == 1 ? lc_links_at(&beyond, 0) : LC_NO_EVENT;

        if (lc_trace_is_event(trace, other) &&
            (direction == LC_PAST ? lc_event_cell(trace, other, LC_COLUMN_KIND) == LC_KIND_SEND
                                  : (lc_event_cell(trace, other, LC_COLUMN_FLAGS) & LC_ENDS_SEND) != 0))
            return other;
    }
    return LC_NO_EVENT;
}

/* Returns whether they came in the order of posting. */
static gboolean add_block(const LcTrace *trace, guint32 process, guint32 first_index, GArray *receipts)
{
    const LcProcess *entry = &trace->processes[process];
    const LcBlock *block = lc_trace_block(trace, process, first_index);
    guint count = receipts->len;
    LcReceipt *all = (LcReceipt *)g_array_set_size(receipts, count + block->n_rows)->data;
    gboolean is_in_order = TRUE;

    for (guint row = 0; row < block->n_rows; row++) {
        LcKind kind = (LcKind)lc_block_get(block, LC_COLUMN_KIND, row);

        if (kind != LC_KIND_RECV && kind != LC_KIND_TEST)
            continue;

        LcEventId event = entry->first_event + first_index + row;
        gint64 flags = lc_block_get(block, LC_COLUMN_FLAGS, row);
        gint64 partner = lc_block_get(block, LC_COLUMN_PARTNER, row);
        gint64 posted = lc_block_get(block, LC_COLUMN_POSTED, row);
        LcEventId send = kind == LC_KIND_RECV ? lc_event_partner(trace, event, LC_PAST)
                                              : through_junction(trace, event, LC_PAST);
        if (partner < 0 || (flags & (LC_IS_ROOTED | LC_IS_UNFINISHED)) ||
            (kind == LC_KIND_RECV && send == LC_NO_EVENT))
            continue;

        /* A matched probe has made the choice already. */
        LcEventId posting = posted > 0 ? event - (guint32)posted : event;
        if (posted > 0 && lc_trace_cell(trace, process, posting, LC_COLUMN_KIND) == LC_KIND_TEST)
            event = posting;
        is_in_order &= posted <= 0;
        all[count++] = (LcReceipt){posting,
                                   event,
                                   event,
                                   send,
                                   (guint32)partner,
                                   (LcStringId)lc_block_get(block, LC_COLUMN_COMMUNICATOR, row),
                                   (gint32)lc_block_get(block, LC_COLUMN_TAG, row),
                                   (flags & LC_IS_ANY_SOURCE) != 0,
                                   (flags & LC_IS_ANY_TAG) != 0,
                                   kind == LC_KIND_TEST};
    }
    g_array_set_size(receipts, count);
    return is_in_order;
}

/* A matched probe and its receive become one. */
static void sort_by_posting(GArray *receipts)
{
    g_autofree LcTimed *order = g_new(LcTimed, receipts->len);
    g_autofree LcReceipt *old = g_memdup2(receipts->data, receipts->len * sizeof *old);
    guint count = 0;

    for (guint i = 0; i < receipts->len; i++)
        order[i] = (LcTimed){old[i].posting, i};
    lc_sort_timed(order, receipts->len);
    for (guint i = 0; i < receipts->len; i++) {
        if (i + 1 == receipts->len || order[i + 1].time != order[i].time)
            g_array_index(receipts, LcReceipt, count++) = old[order[i].position];
    }
    g_array_set_size(receipts, count);
}

static inline gboolean fits(const LcReceipt *pattern, const LcReceipt *message)
{
    return pattern->communicator == message->communicator &&
           (pattern->is_any_source || pattern->sender == message->sender) &&
           (pattern->is_any_tag || pattern->tag == message->tag);
}

/* The later one's message would have gone to the earlier receive, or the earlier message to it. */
static inline gboolean is_matched_before(const LcReceipt *earlier, const LcReceipt *later)
{
    return fits(earlier, later) ||
           (earlier->sender == later->sender && earlier->send < later->send && fits(later, earlier));
}

static void find_releases(LcInbox *inbox, GArray *receipts)
{
    LcReceipt *all = (LcReceipt *)receipts->data;
    gboolean has_any_tag = FALSE;

    for (guint i = receipts->len; i-- > 0;) {
        LcReceipt *own = &all[i];

        for (guint k = i + 1; k < receipts->len && all[k].posting < own->release &&
                              (own->is_any_source || k - i < FARTHEST_LOOK);
             k++) {
            if (!is_matched_before(own, &all[k]))
                continue;
            own->release = MIN(own->release, all[k].release);

            /* One with the same pattern has taken in all that follow. */
            if (all[k].is_any_source == own->is_any_source && all[k].is_any_tag == own->is_any_tag &&
                !all[k].is_probe && (own->is_any_tag || !has_any_tag))
                break;
        }
        has_any_tag |= own->is_any_tag;
        if (own->release < own->event)
            g_array_append_vals(inbox->extras, &(LcEdge){own->send, own->release}, 1);
    }
}

void lc_inbox_list_remote_releases(const LcTrace *trace, const GArray *receipts, guint position,
                                   GArray *events)
{
    const LcReceipt *all = (const LcReceipt *)receipts->data;
    guint reached[FARTHEST_LOOK];
    guint n_reached = 0;

    g_array_set_size(events, 0);
    for (guint k = position;
         k < MIN(receipts->len, position + FARTHEST_LOOK) && all[k].posting < all[position].release; k++) {
        gboolean follows = k == position;

        for (guint i = 0; i < n_reached && !follows; i++)
            follows = is_matched_before(&all[reached[i]], &all[k]);
        if (!follows)
            continue;
        reached[n_reached++] = k;

        LcEventId completion = through_junction(trace, all[k].posting, LC_FUTURE);
        if (completion != LC_NO_EVENT)
            g_array_append_val(events, completion);
    }
}

static void add_remote_edges(LcInbox *inbox, const LcTrace *trace, const GArray *receipts)
{
    g_autoptr(GArray) completions = g_array_new(FALSE, FALSE, sizeof(LcEventId));

    for (guint i = 0; i < receipts->len && trace->totals->n_orders > 0; i++)
        inbox->has_remote_releases |=
            through_junction(trace, g_array_index(receipts, LcReceipt, i).posting, LC_FUTURE) != LC_NO_EVENT;
    for (guint i = 0; i < receipts->len && inbox->has_remote_releases; i++) {
        LcEventId send = g_array_index(receipts, LcReceipt, i).send;

        lc_inbox_list_remote_releases(trace, receipts, i, completions);
        for (guint k = 0; k < completions->len; k++) {
            if (lc_trace_process_of(trace, g_array_index(completions, LcEventId, k)) !=
                    lc_trace_process_of(trace, send) ||
                g_array_index(completions, LcEventId, k) < send)
                g_array_append_vals(inbox->extras, &(LcEdge){send, g_array_index(completions, LcEventId, k)},
                                    1);
        }
    }
}

void lc_inbox_fill(LcInbox *inbox, const LcTrace *trace, guint32 process, const GArray *untaken)
{
    g_autoptr(GArray) receipts = g_array_new(FALSE, FALSE, sizeof(LcReceipt));
    gboolean is_in_order = TRUE;
    gboolean has_wildcard = FALSE;

    inbox->extras = g_array_new(FALSE, FALSE, sizeof(LcEdge));
    for (guint32 index = 0; index < trace->processes[process].n_events; index += LC_BLOCK_ROWS)
        is_in_order &= add_block(trace, process, index, receipts);
    if (!is_in_order) {
        sort_by_posting(receipts);
        find_releases(inbox, receipts);
        add_remote_edges(inbox, trace, receipts);
    }
    for (guint i = 0; i < receipts->len && !has_wildcard; i++)
        has_wildcard = g_array_index(receipts, LcReceipt, i).is_any_source;
    for (guint i = 0; has_wildcard && untaken != NULL && i < untaken->len; i++) {
        LcEventId send = g_array_index(untaken, LcEventId, i);
        LcReceipt offer = {LC_NO_EVENT,
                           LC_NO_EVENT,
                           LC_NO_EVENT,
                           send,
                           lc_event_rank(trace, send),
                           (LcStringId)lc_event_cell(trace, send, LC_COLUMN_COMMUNICATOR),
                           (gint32)lc_event_cell(trace, send, LC_COLUMN_TAG),
                           FALSE,
                           FALSE,
                           FALSE};

        g_array_append_val(receipts, offer);
    }
    inbox->receipts = has_wildcard ? g_steal_pointer(&receipts) : NULL;
}
