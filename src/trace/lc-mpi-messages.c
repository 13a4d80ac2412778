/* Pairs sends with receives. MPI's rule is that messages do not overtake: on one channel (a
 * communicator, sender, receiver and tag), the n-th receive posted takes the n-th send. The sends
 * are first dealt out to their receivers, which then pair them side by side. */
#include "trace/lc-mpi-private.h"

#include "base/lc-parallel.h"

#define N_DEALERS 8U
#define NEAR_TAGS 32U
#define NONE G_MAXUINT32
#define ANY G_MAXUINT32
#define ANY_TAG G_MININT32

typedef struct {
    guint32 rank; /* of the sender, or ANY */
    LcStringId communicator;
    gint32 tag;
} Key;

typedef struct {
    LcEventId event;
    guint32 process : 31;
    guint32 is_synchronous : 1;
    union {
        struct {
            LcStringId communicator;
            gint32 tag;
        };
        struct {
            guint32 next; /* on its channel, once that is known */
            LcEventId receive;
        };
    };
} Send;

typedef struct {
    Key key;
    guint32 head; /* the first send that nobody has taken */
    guint32 tail;
    gint32 surplus; /* of sends over the takers that surely took one */
    gint32 n_open;  /* takers that never completed, since the last that did */
    guint32 sending_thread;
    guint32 taking_thread;
    guint8 is_shared;  /* by threads, which MPI does not order */
    guint8 is_haunted; /* a receive with this pattern was posted, and its outcome is unknown */
} Channel;

typedef enum {
    TAKES,  /* the channel's next message */
    PEEKS,  /* sees it, and leaves it */
    HAUNTS, /* may have taken one that fits; with no channel, any at all */
} Role;

typedef struct {
    LcEventId place;   /* where it was posted */
    LcEventId receive; /* where it completed, or LC_NO_EVENT */
    guint32 channel;
    guint8 role;
    guint8 is_probe;
} Taker;

/* What a receiver found, beside its messages. */
typedef struct {
    GArray *orders;    /* of LcEdge */
    GArray *uncertain; /* of LcEventId */
    LcEventId first_dropped;
    guint32 n_dropped;
} Findings;

typedef struct {
    const LcMatching *matching;
    guint32 n_processes;
    guint32 *cursors; /* by dealer and receiver */
    guint32 *starts;  /* of each receiver's sends */
    Send *sends;
    LcEventId *gaps; /* by process: the first event after a gap in the records, or LC_NO_EVENT */
    Findings *findings;
    struct Desk *desks[LC_MAX_WORKERS];
} Pairing;

/* One worker's tables, which serve one receiver after another. */
typedef struct Desk {
    const Pairing *pairing;
    GArray *channels;
    guint32 *slots; /* 1 + a channel, or 0 */
    guint32 n_slots;
    Taker *takers;
    gsize n_takers;
    gsize capacity;
    gboolean has_ghosts;
} Desk;

static gboolean is_cancelled(const LcMatching *matching, LcEventId event)
{
    LcEventId ending = lc_matching_ending(matching, event);

    return ending != LC_NO_EVENT && (lc_matching_cell(matching, ending, LC_COLUMN_FLAGS) & LC_IS_CANCELLED);
}

/* Counts the block's sends by receiver, or, once there is room, puts them there. */
static void deal_block(const Pairing *pairing, guint32 *cursors, guint32 process, guint32 first_index)
{
    const LcMatching *matching = pairing->matching;
    const LcBlock *block = lc_trace_block(matching->trace, process, first_index);
    LcEventId first = matching->trace->processes[process].first_event + first_index;
    guint16 rows[LC_BLOCK_ROWS];

    for (guint i = 0, count = lc_block_select(block, LC_COLUMN_KIND, LC_KIND_SEND, rows); i < count; i++) {
        guint row = rows[i];
        guint64 receiver = (guint64)lc_block_get(block, LC_COLUMN_PARTNER, row);
        gint64 flags = lc_block_get(block, LC_COLUMN_FLAGS, row);
        if (receiver >= pairing->n_processes ||
            (matching->has_cancelled_sends && is_cancelled(matching, first + row)))
            continue;
        if (pairing->sends != NULL)
            pairing->sends[cursors[receiver]] =
                (Send){.event = first + row,
                       .process = process & G_MAXINT32,
                       .is_synchronous = (flags & LC_IS_SYNCHRONOUS) != 0,
                       .communicator = (LcStringId)lc_block_get(block, LC_COLUMN_COMMUNICATOR, row),
                       .tag = (gint32)lc_block_get(block, LC_COLUMN_TAG, row)};
        cursors[receiver]++;
    }
}

/* A dealer takes the blocks that start in its share of the events. */
static void deal(gsize dealer, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Pairing *pairing = data;
    const LcTrace *trace = pairing->matching->trace;
    LcEventId end = (LcEventId)(trace->totals->n_events * (dealer + 1) / N_DEALERS);

    for (LcEventId event = (LcEventId)(trace->totals->n_events * dealer / N_DEALERS); event < end;) {
        guint32 process = lc_trace_process_of(trace, event);
        guint32 index = event - trace->processes[process].first_event;

        if (lc_block_row(index) == 0)
            deal_block(pairing, &pairing->cursors[dealer * pairing->n_processes], process, index);
        event = MIN(event - lc_block_row(index) + LC_BLOCK_ROWS, lc_process_end(&trace->processes[process]));
    }
}

static guint32 place_sends(Pairing *pairing)
{
    guint32 position = 0;

    for (guint32 receiver = 0; receiver < pairing->n_processes; receiver++) {
        pairing->starts[receiver] = position;
        for (gsize dealer = 0; dealer < N_DEALERS; dealer++) {
            guint32 *cursor = &pairing->cursors[dealer * pairing->n_processes + receiver];
            guint32 count = *cursor;

            *cursor = position;
            position += count;
        }
    }
    return pairing->starts[pairing->n_processes] = position;
}

static inline Channel *channel_at(const Desk *desk, guint32 number)
{
    return &g_array_index(desk->channels, Channel, number);
}

/* Programs that count their tags up have a channel per message, so near tags get near slots. */
static inline guint32 *find_slot(const Desk *desk, Key key)
{
    guint64 hash =
        lc_mix(((guint64)key.rank << 32 | (guint32)key.tag / NEAR_TAGS) + ((guint64)key.communicator << 44));

    for (guint32 slot = (guint32)((hash ^ hash >> 29) >> 16) + (guint32)key.tag % NEAR_TAGS;; slot++) {
        guint32 *entry = &desk->slots[slot & (desk->n_slots - 1)];
        const Key *known = *entry ? &channel_at(desk, *entry - 1)->key : NULL;

        if (known == NULL ||
            (known->rank == key.rank && known->tag == key.tag && known->communicator == key.communicator))
            return entry;
    }
}

static void resize_slots(Desk *desk, guint32 n_slots)
{
    g_free(desk->slots);
    desk->slots = g_new0(guint32, n_slots);
    desk->n_slots = n_slots;
    lc_array_reserve(desk->channels, n_slots / 4);
    for (guint32 i = 0; i < desk->channels->len; i++)
        *find_slot(desk, channel_at(desk, i)->key) = i + 1;
}

static inline guint32 find_channel(Desk *desk, Key key)
{
    guint32 *slot = find_slot(desk, key);

    if (G_LIKELY(*slot != 0))
        return *slot - 1;

    Channel channel = {.key = key, .head = NONE, .sending_thread = NONE, .taking_thread = NONE};
    *slot = g_array_append_val(desk->channels, channel)->len;
    if (desk->channels->len > desk->n_slots / 4)
        resize_slots(desk, desk->n_slots * 4);
    return desk->channels->len - 1;
}

static inline void note_thread(Channel *channel, guint32 *known, guint32 process)
{
    channel->is_shared |= *known != NONE && *known != process;
    *known = process;
}

static void queue_sends(Desk *desk, Send *sends, guint32 count)
{
    const LcMatching *matching = desk->pairing->matching;
    const LcProcess *processes = matching->trace->processes;
    gboolean has_threads = FALSE;

    for (guint32 i = 0; matching->has_threads && i < count; i++)
        has_threads |= processes[sends[i].process].leader != sends[i].process;
    if (has_threads)
        lc_matching_sort_by_time(matching, sends, count, sizeof *sends);
    for (guint32 i = 0; i < count; i++) {
        Send *send = &sends[i];
        guint32 rank = has_threads ? processes[send->process].leader : send->process;
        Channel *channel = channel_at(desk, find_channel(desk, (Key){rank, send->communicator, send->tag}));

        *(channel->head == NONE ? &channel->head : &sends[channel->tail].next) = i;
        channel->tail = i;
        channel->surplus++;
        note_thread(channel, &channel->sending_thread, send->process);
        send->next = NONE;
        send->receive = LC_NO_EVENT;
    }
}

static inline void add_taker(Desk *desk, guint32 process, Taker taker, const Key *key)
{
    if (G_UNLIKELY(desk->n_takers == desk->capacity)) {
        desk->capacity = desk->capacity * 2 + 64;
        desk->takers = g_renew(Taker, desk->takers, desk->capacity);
    }
    taker.channel = key ? find_channel(desk, *key) : NONE;
    if (taker.role == TAKES) {
        Channel *channel = channel_at(desk, taker.channel);

        /* An open one has its message if a later one does. */
        channel->n_open++;
        if (taker.receive != LC_NO_EVENT || taker.is_probe) {
            channel->surplus -= channel->n_open;
            channel->n_open = 0;
        }
        note_thread(channel, &channel->taking_thread, process);
    }
    desk->has_ghosts |= taker.role == HAUNTS;
    desk->takers[desk->n_takers++] = taker;
}

/* Adds a taker of the message that the block's row describes, if there is one. */
static inline void add_arrival(Desk *desk, guint32 process, Taker taker, const LcBlock *block, guint row)
{
    gint64 partner = lc_block_get(block, LC_COLUMN_PARTNER, row);

    if (partner >= 0)
        add_taker(desk, process, taker,
                  &(Key){(guint32)partner, (LcStringId)lc_block_get(block, LC_COLUMN_COMMUNICATOR, row),
                         (gint32)lc_block_get(block, LC_COLUMN_TAG, row)});
}

/* A receive that was never seen to complete still has its place in the queue. */
static void add_open_receive(Desk *desk, guint32 process, LcEventId id, gboolean may_be_cancelled)
{
    LcEvent event;

    lc_trace_get_event(desk->pairing->matching->trace, id, &event);

    Key key = {event.flags & LC_IS_ANY_SOURCE ? ANY : (guint32)event.wanted_partner, event.communicator,
               event.flags & LC_IS_ANY_TAG ? ANY_TAG : (gint32)event.wanted_tag};
    Taker taker = {.place = id, .receive = LC_NO_EVENT, .role = HAUNTS};
    if (!(event.flags & LC_HAS_WANTED)) {
        add_taker(desk, process, taker, NULL);
    } else if (event.wanted_partner >= 0 || (event.flags & LC_IS_ANY_SOURCE)) {
        taker.role = may_be_cancelled || (event.flags & (LC_IS_ANY_SOURCE | LC_IS_ANY_TAG)) ? HAUNTS : TAKES;
        add_taker(desk, process, taker, &key);
    }
}

static void add_posting(Desk *desk, guint32 process, LcEventId posting)
{
    const LcTrace *trace = desk->pairing->matching->trace;
    LcEventId ending = lc_matching_ending(desk->pairing->matching, posting);

    if (ending == LC_NO_EVENT) {
        add_open_receive(desk, process, posting, FALSE);
        return;
    }

    guint32 thread = lc_trace_process_of(trace, ending);
    guint32 index = ending - trace->processes[thread].first_event;
    const LcBlock *block = lc_trace_block(trace, thread, index);
    if (lc_block_get(block, LC_COLUMN_KIND, lc_block_row(index)) == LC_KIND_RECV)
        add_arrival(desk, process, (Taker){.place = posting, .receive = ending}, block, lc_block_row(index));
    else if (!(lc_block_get(block, LC_COLUMN_FLAGS, lc_block_row(index)) & LC_IS_CANCELLED))
        add_open_receive(desk, process, posting, TRUE);
}

static void add_probe(Desk *desk, guint32 process, LcEventId probe, const LcBlock *block, guint row)
{
    const LcMatching *matching = desk->pairing->matching;
    gboolean takes = (lc_block_get(block, LC_COLUMN_FLAGS, row) & LC_IS_POSTING) != 0;
    LcEventId ending = takes ? lc_matching_ending(matching, probe) : LC_NO_EVENT;

    if (ending != LC_NO_EVENT && lc_matching_cell(matching, ending, LC_COLUMN_KIND) != LC_KIND_RECV)
        ending = LC_NO_EVENT;
    add_arrival(desk, process, (Taker){probe, ending, .role = takes ? TAKES : PEEKS, .is_probe = TRUE}, block,
                row);
}

static void list_takers(Desk *desk, guint32 process)
{
    const LcTrace *trace = desk->pairing->matching->trace;
    const LcProcess *entry = &trace->processes[process];
    LcEventId gap = desk->pairing->gaps[process];
    gint64 kinds[LC_BLOCK_ROWS];
    gint64 flags[LC_BLOCK_ROWS];

    for (guint32 index = 0; index < entry->n_events; index += LC_BLOCK_ROWS) {
        const LcBlock *block = lc_trace_block(trace, process, index);

        lc_block_unpack(block, LC_COLUMN_KIND, 0, block->n_rows, kinds);
        lc_block_unpack(block, LC_COLUMN_FLAGS, 0, block->n_rows, flags);
        for (guint row = 0; row < block->n_rows; row++) {
            LcEventId event = entry->first_event + index + row;

            if (G_UNLIKELY(event == gap))
                add_taker(desk, process, (Taker){.place = event, .role = HAUNTS}, NULL);
            if (kinds[row] == LC_KIND_RECV) {
                if (lc_block_get(block, LC_COLUMN_POSTED, row) != 0)
                    continue;
                if (G_UNLIKELY(flags[row] & LC_IS_UNFINISHED))
                    add_open_receive(desk, process, event, FALSE);
                else
                    add_arrival(desk, process, (Taker){.place = event, .receive = event}, block, row);
            } else if (kinds[row] == LC_KIND_TEST && (flags[row] & LC_HAS_TAG)) {
                add_probe(desk, process, event, block, row);
            } else if (flags[row] & LC_IS_POSTING) {
                add_posting(desk, process, event);
            }
        }
    }
}

static gboolean is_haunted(const Desk *desk, Key key)
{
    for (guint variant = 0; variant < 4; variant++) {
        guint32 slot = *find_slot(
            desk, (Key){variant & 1 ? ANY : key.rank, key.communicator, variant & 2 ? ANY_TAG : key.tag});

        if (slot != 0 && channel_at(desk, slot - 1)->is_haunted)
            return TRUE;
    }
    return FALSE;
}

typedef enum { SURE, LIKELY, UNKNOWN } Confidence;

/* Records that are missing may have shifted the queue. If so, the counts mostly give it away;
 * they cannot where sends are missing, which need not have been received. */
static Confidence judge(const Desk *desk, const Channel *channel, const Send *send, gboolean is_blind)
{
    LcEventId gap = desk->pairing->gaps[send->process];
    gboolean follows_lost_send = gap != LC_NO_EVENT && send->event >= gap;
    gboolean follows_ghost = is_blind || (desk->has_ghosts && is_haunted(desk, channel->key));

    if (channel->surplus != 0 && ((follows_ghost && (channel->surplus > 0 || follows_lost_send)) ||
                                  (follows_lost_send && channel->surplus < 0)))
        return UNKNOWN;
    if (follows_lost_send || (follows_ghost && gap != LC_NO_EVENT))
        return LIKELY;
    return channel->is_shared ? LIKELY : SURE;
}

static void append(GArray **array, gconstpointer item, guint size)
{
    if (*array == NULL)
        *array = g_array_new(FALSE, FALSE, size);
    g_array_append_vals(*array, item, 1);
}

static void pair(const Desk *desk, const Taker *taker, Send *send, Confidence confidence, Findings *findings)
{
    const LcMatching *matching = desk->pairing->matching;

    if (confidence == UNKNOWN) {
        if (taker->receive != LC_NO_EVENT && findings->n_dropped++ == 0)
            findings->first_dropped = taker->receive;
        return;
    }
    if (taker->role == TAKES)
        send->receive = taker->receive;
    if (confidence == LIKELY && taker->receive != LC_NO_EVENT)
        append(&findings->uncertain, &taker->receive, sizeof(LcEventId));

    /* An ordering edge has no way to look uncertain. */
    if (confidence == SURE && taker->is_probe)
        append(&findings->orders, &(LcEdge){send->event, taker->place}, sizeof(LcEdge));
    if (confidence == SURE && send->is_synchronous && taker->role == TAKES) {
        LcEventId ending = lc_matching_ending(matching, send->event);

        if (ending != LC_NO_EVENT && (lc_matching_cell(matching, ending, LC_COLUMN_FLAGS) & LC_ENDS_SEND))
            append(&findings->orders, &(LcEdge){taker->place, ending}, sizeof(LcEdge));
    }
}

static void serve_takers(Desk *desk, Send *sends, Findings *findings)
{
    gboolean is_blind = FALSE;

    for (const Taker *taker = desk->takers; taker < desk->takers + desk->n_takers; taker++) {
        Channel *channel = taker->channel == NONE ? NULL : channel_at(desk, taker->channel);

        if (channel == NULL) {
            is_blind = TRUE;
        } else if (taker->role == HAUNTS) {
            channel->is_haunted = TRUE;
        } else if (channel->head != NONE) {
            Send *send = &sends[channel->head];

            if (taker->role == TAKES)
                channel->head = send->next;
            pair(desk, taker, send, judge(desk, channel, send, is_blind), findings);
        }
    }
}

static void pair_for_receiver(gsize task, guint worker, gpointer data)
{
    Pairing *pairing = data;
    const LcMatching *matching = pairing->matching;
    guint32 rank = (guint32)task;
    Send *sends = &pairing->sends[pairing->starts[rank]];
    guint32 n_sends = pairing->starts[rank + 1] - pairing->starts[rank];

    if (n_sends == 0)
        return;
    if (pairing->desks[worker] == NULL) {
        pairing->desks[worker] = g_aligned_alloc0(1, LC_ROUND_UP(sizeof(Desk), 128), 128);
        pairing->desks[worker]->pairing = pairing;
        pairing->desks[worker]->channels = g_array_new(FALSE, FALSE, sizeof(Channel));
    }

    Desk *desk = pairing->desks[worker];
    g_array_set_size(desk->channels, 0);
    resize_slots(desk, 64);
    desk->n_takers = 0;
    desk->has_ghosts = FALSE;
    queue_sends(desk, sends, n_sends);
    for (guint32 thread = rank; thread != LC_NO_PROCESS; thread = matching->next_thread[thread])
        list_takers(desk, thread);
    if (matching->next_thread[rank] != LC_NO_PROCESS)
        lc_matching_sort_by_time(matching, desk->takers, desk->n_takers, sizeof(Taker));
    serve_takers(desk, sends, &pairing->findings[rank]);
}

static void desk_free(Desk *desk)
{
    g_array_unref(desk->channels);
    g_free(desk->slots);
    g_free(desk->takers);
    g_aligned_free(desk);
}

static void add_messages(const Pairing *pairing, guint32 n_sends)
{
    LcLinking *linking = pairing->matching->linking;

    /* The collectives' edges follow, and would otherwise move these. */
    lc_linking_expect(linking, n_sends + 2 * linking->trace->totals->n_of_kind[LC_KIND_ENTER]);
    for (const Send *send = pairing->sends; send < pairing->sends + n_sends; send++) {
        if (send->receive != LC_NO_EVENT)
            lc_linking_add(linking, send->event, send->receive);
    }
}

static gboolean add_findings(const Pairing *pairing, GError **error)
{
    const LcMatching *matching = pairing->matching;
    g_autoptr(GArray) uncertain = g_array_new(FALSE, FALSE, sizeof(LcEventId));

    for (Findings *found = pairing->findings; found < pairing->findings + pairing->n_processes; found++) {
        g_autoptr(GArray) orders = found->orders;
        g_autoptr(GArray) own = found->uncertain;

        for (guint i = 0; orders != NULL && i < orders->len; i++)
            lc_linking_order(matching->linking, g_array_index(orders, LcEdge, i));
        if (own != NULL)
            g_array_append_vals(uncertain, own->data, own->len);
        lc_matching_warn(matching, LC_CAUSE_UNKNOWN_PAIRING, found->first_dropped, found->n_dropped);
    }
    g_array_sort(uncertain, lc_compare_uint32);
    if (uncertain->len > 0)
        lc_matching_warn(matching, LC_CAUSE_UNCERTAIN_PAIRING, g_array_index(uncertain, LcEventId, 0),
                         uncertain->len);
    return lc_trace_store_array(matching->trace, LC_SECTION_UNCERTAIN, uncertain, error);
}

gboolean lc_matching_pair_messages(const LcMatching *matching, GError **error)
{
    const LcTrace *trace = matching->trace;
    guint32 n_processes = trace->totals->n_processes;
    g_autoptr(LcArena) arena = lc_arena_new();
    g_autofree guint32 *cursors = g_new0(guint32, (gsize)N_DEALERS * n_processes);
    g_autofree guint32 *starts = g_new(guint32, n_processes + 1);
    g_autofree LcEventId *gaps = g_new(LcEventId, n_processes);
    g_autofree Findings *findings = g_new0(Findings, n_processes);
    Pairing pairing = {matching, n_processes, cursors, starts, .gaps = gaps, .findings = findings};

    for (guint32 p = 0; p < n_processes; p++)
        gaps[p] = LC_NO_EVENT;
    for (guint i = 0; i < matching->mpi->gaps->len; i++) {
        LcNodeRef gap = g_array_index(matching->mpi->gaps, LcNodeRef, i);

        gaps[gap.process] = MIN(gaps[gap.process], trace->processes[gap.process].first_event + gap.index);
    }
    lc_parallel_for(N_DEALERS, deal, &pairing);

    guint32 n_sends = place_sends(&pairing);
    pairing.sends = lc_arena_alloc(arena, n_sends * sizeof(Send), error);
    if (pairing.sends == NULL)
        return FALSE;
    lc_parallel_for(N_DEALERS, deal, &pairing);
    lc_parallel_for(n_processes, pair_for_receiver, &pairing);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++)
        g_clear_pointer(&pairing.desks[worker], desk_free);
    add_messages(&pairing, n_sends);
    return add_findings(&pairing, error);
}
