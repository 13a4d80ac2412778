/* Each message is asked how much of its receiver it knew when it was sent. The messages that one
 * pattern could take then form a queue for each sender, which is looked at only from the moment
 * that its first could have been sent. */
#include "analysis/lc-races.h"

#include "analysis/lc-inbox.h"
#include "base/lc-parallel.h"
#include "clocks/lc-knowledge.h"

#define NONE G_MAXUINT32
#define RIVALS_IN_SENTENCE 3
#define RIVALS_IN_REPORT 200

typedef struct {
    const LcTrace *trace;
    LcInbox *inboxes;
    GArray **untaken;      /* by rank */
    LcQuestion *questions; /* one for each receipt */
    GArray *further;       /* of LcQuestion: those about synchronous senders */
    LcMap further_numbers;
    gboolean is_asking; /* those, rather than reporting */
    guint most_rivals;
    LcRaceFunc visit;
    gpointer data;
} Search;

/* One sender's messages for one pattern, in the order of sending. */
typedef struct {
    guint32 head;
    guint32 tail;
    guint32 pattern;
    guint32 next; /* among the ready or the waiting */
} Queue;

typedef struct {
    Search *search;
    const GArray *receipts;
    const LcQuestion *answers;
    LcEventId first_event;
    LcMap pattern_numbers;
    GArray *ready; /* by pattern: its first ready queue */
    GArray *queues;
    guint32 *
        links[2][2]; /* by whether for any tag, and then by receipt: the next and the previous in its queue */
    guint32 *waiting; /* by how much its first message knew: the first queue */
    guint32 horizon;  /* queues that wait for less are ready */
    GArray *rivals;
    GArray *releases;
} Sweep;

static const LcReceipt *receipt_at(const Sweep *sweep, guint32 position)
{
    return &g_array_index(sweep->receipts, LcReceipt, position);
}

static Queue *queue_at(const Sweep *sweep, guint32 number)
{
    return &g_array_index(sweep->queues, Queue, number);
}

static guint64 pattern_key(const LcReceipt *receipt, gboolean is_any_tag)
{
    return (guint64)receipt->communicator << 33 |
           (is_any_tag ? G_GUINT64_CONSTANT(1) << 32 : (guint32)receipt->tag);
}

static void wait_for_head(const Sweep *sweep, guint32 number)
{
    guint32 *first = &sweep->waiting[sweep->answers[queue_at(sweep, number)->head].count];

    queue_at(sweep, number)->next = *first;
    *first = number;
}

static void enqueue(const Sweep *sweep, LcMap *queue_numbers, guint32 position, gboolean is_any_tag)
{
    const LcReceipt *message = receipt_at(sweep, position);
    guint64 pattern = lc_map_get(&sweep->pattern_numbers, pattern_key(message, is_any_tag));
    guint32 *next = sweep->links[is_any_tag][0];
    guint32 *previous = sweep->links[is_any_tag][1];

    if (pattern == 0)
        return;

    guint64 number = lc_map_get(queue_numbers, pattern << 32 | message->sender);
    if (number == 0)
        lc_map_set(queue_numbers, pattern << 32 | message->sender,
                   number =
                       g_array_append_vals(
                           sweep->queues,
                           &(Queue){NONE, NONE, (guint32)(pattern - 1) * 2 + (guint32)is_any_tag, NONE}, 1)
                           ->len);

    Queue *queue = queue_at(sweep, (guint32)number - 1);
    guint32 before = queue->tail;
    while (before != NONE && receipt_at(sweep, before)->send > message->send)
        before = previous[before];
    previous[position] = before;
    next[position] = before == NONE ? queue->head : next[before];
    *(before == NONE ? &queue->head : &next[before]) = position;
    *(next[position] == NONE ? &queue->tail : &previous[next[position]]) = position;
}

static void build_queues(Sweep *sweep)
{
    LcMap queue_numbers = {0};
    gboolean is_used[2] = {FALSE, FALSE};

    for (guint32 i = 0; i < sweep->receipts->len; i++) {
        const LcReceipt *receipt = receipt_at(sweep, i);

        if (receipt->is_any_source &&
            lc_map_get(&sweep->pattern_numbers, pattern_key(receipt, receipt->is_any_tag)) == 0) {
            lc_map_set(&sweep->pattern_numbers, pattern_key(receipt, receipt->is_any_tag),
                       g_array_append_vals(sweep->ready, &(guint32){NONE}, 1)->len);
            is_used[receipt->is_any_tag] = TRUE;
        }
    }
    for (int is_any_tag = 0; is_any_tag < 2; is_any_tag++) {
        for (guint32 i = 0; is_used[is_any_tag] && i < sweep->receipts->len; i++) {
            if (!receipt_at(sweep, i)->is_probe)
                enqueue(sweep, &queue_numbers, i, is_any_tag);
        }
    }
    for (guint32 number = 0; number < sweep->queues->len; number++)
        wait_for_head(sweep, number);
    lc_map_clear(&queue_numbers, NULL);
}

static void widen_horizon(Sweep *sweep, guint32 horizon)
{
    for (; sweep->horizon < horizon; sweep->horizon++) {
        for (guint32 number = sweep->waiting[sweep->horizon], next; number != NONE; number = next) {
            guint32 *first = &g_array_index(sweep->ready, guint32, queue_at(sweep, number)->pattern / 2);

            next = queue_at(sweep, number)->next;
            queue_at(sweep, number)->next = *first;
            *first = number;
        }
    }
}

static gboolean follows_remote_release(const Sweep *sweep, LcEventId send)
{
    Search *search = sweep->search;

    for (guint i = 0; i < sweep->releases->len; i++) {
        LcEventId release = g_array_index(sweep->releases, LcEventId, i);
        guint32 process = lc_trace_process_of(search->trace, release);
        guint64 number = lc_map_get(&search->further_numbers, (guint64)send << 32 | process);

        if (search->is_asking && number == 0)
            lc_map_set(&search->further_numbers, (guint64)send << 32 | process,
                       g_array_append_vals(search->further, &(LcQuestion){send, process, 0}, 1)->len);
        else if (!search->is_asking && number > 0 &&
                 g_array_index(search->further, LcQuestion, number - 1).count >
                     release - search->trace->processes[process].first_event)
            return TRUE;
    }
    return FALSE;
}

static void find_rivals(Sweep *sweep, guint32 position)
{
    const LcReceipt *own = receipt_at(sweep, position);
    guint32 limit = own->release - sweep->first_event;
    guint most = sweep->search->is_asking ? G_MAXUINT : sweep->search->most_rivals;

    widen_horizon(sweep, limit + 1);
    g_array_set_size(sweep->rivals, 0);
    for (guint32 *link =
             &g_array_index(sweep->ready, guint32,
                            lc_map_get(&sweep->pattern_numbers, pattern_key(own, own->is_any_tag)) - 1);
         *link != NONE && sweep->rivals->len < most;) {
        guint32 number = *link;
        Queue *queue = queue_at(sweep, number);

        while (queue->head != NONE && queue->head <= position)
            queue->head = sweep->links[queue->pattern % 2][0][queue->head];
        if (queue->head == NONE || sweep->answers[queue->head].count >= sweep->horizon) {
            *link = queue->next;
            if (queue->head != NONE)
                wait_for_head(sweep, number);
            continue;
        }
        link = &queue->next;

        const LcReceipt *message = receipt_at(sweep, queue->head);
        if (message->sender != own->sender && sweep->answers[queue->head].count <= limit &&
            !follows_remote_release(sweep, message->send))
            g_array_append_val(sweep->rivals, message->send);
    }
}

static gboolean sweep_inbox(Search *search, guint32 process)
{
    const LcInbox *inbox = &search->inboxes[process];
    gsize count = inbox->receipts->len;
    gsize n_waiting = (gsize)search->trace->processes[process].n_events + 1;
    g_autofree guint32 *links = g_new(guint32, 4 * count);
    g_autofree guint32 *waiting = memset(g_new(guint32, n_waiting), 0xff, n_waiting * sizeof(guint32));
    g_autoptr(GArray) ready = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GArray) queues = g_array_new(FALSE, FALSE, sizeof(Queue));
    g_autoptr(GArray) rivals = g_array_new(FALSE, FALSE, sizeof(LcEventId));
    g_autoptr(GArray) releases = g_array_new(FALSE, FALSE, sizeof(LcEventId));
    Sweep sweep = {search,
                   inbox->receipts,
                   search->questions + inbox->first_question,
                   search->trace->processes[process].first_event,
                   {0},
                   ready,
                   queues,
                   {{links, links + count}, {links + 2 * count, links + 3 * count}},
                   waiting,
                   0,
                   rivals,
                   releases};
    gboolean goes_on = TRUE;

    build_queues(&sweep);
    for (guint32 i = 0; goes_on && i < count; i++) {
        const LcReceipt *own = receipt_at(&sweep, i);

        if (!own->is_any_source)
            continue;
        if (inbox->has_remote_releases)
            lc_inbox_list_remote_releases(search->trace, inbox->receipts, i, releases);
        find_rivals(&sweep, i);
        if (search->is_asking || rivals->len == 0)
            continue;
        if (rivals->len > 1)
            qsort(rivals->data, rivals->len, sizeof(LcEventId), lc_compare_uint32);
        goes_on = search->visit(
            &(LcRace){own->event, own->send, (const LcEventId *)rivals->data, rivals->len}, search->data);
    }
    lc_map_clear(&sweep.pattern_numbers, NULL);
    return goes_on;
}

static void fill_inbox(gsize process, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Search *search = data;

    lc_inbox_fill(&search->inboxes[process], search->trace, (guint32)process,
                  search->untaken[search->trace->processes[process].leader]);
}

static gboolean ask_and_sweep(Search *search, LcProgress *progress, GError **error)
{
    guint32 n_processes = search->trace->totals->n_processes;
    GArray *extras = g_array_new(FALSE, FALSE, sizeof(LcEdge));
    g_autoptr(LcArena) arena = lc_arena_new();
    guint32 count = 0;

    for (LcInbox *inbox = search->inboxes; inbox < search->inboxes + n_processes; inbox++) {
        g_array_append_vals(extras, inbox->extras->data, inbox->extras->len);
        inbox->first_question = count;
        count += inbox->receipts ? inbox->receipts->len : 0;
    }

    g_autoptr(LcWalk) walk = lc_walk_new(search->trace, extras, error);
    if (walk == NULL ||
        (search->questions = lc_arena_alloc(arena, count * sizeof(LcQuestion), error)) == NULL)
        return FALSE;
    for (guint32 p = 0; p < n_processes; p++) {
        for (guint i = 0; search->inboxes[p].receipts != NULL && i < search->inboxes[p].receipts->len; i++) {
            const LcReceipt *receipt = &g_array_index(search->inboxes[p].receipts, LcReceipt, i);

            search->questions[search->inboxes[p].first_question + i] =
                (LcQuestion){receipt->is_probe ? receipt->event : receipt->send, p, 0};
        }
    }
    if (!lc_knowledge_answer(walk, search->questions, count, progress, error))
        return FALSE;
    search->is_asking = TRUE;
    for (guint32 p = 0; p < n_processes; p++) {
        if (search->inboxes[p].receipts != NULL && search->inboxes[p].has_remote_releases)
            sweep_inbox(search, p);
    }
    if (!lc_knowledge_answer(walk, (LcQuestion *)search->further->data, search->further->len, progress,
                             error))
        return FALSE;
    search->is_asking = FALSE;
    lc_progress_begin(progress, _("Looking for races"), n_processes);
    for (guint32 p = 0; p < n_processes && lc_progress_advance(progress, 1) &&
                        (search->inboxes[p].receipts == NULL || sweep_inbox(search, p));)
        p++;
    return lc_progress_check(progress, error);
}

gboolean lc_races_check_support(const LcLooseEnds *ends, GError **error)
{
    return (ends->flags & LC_HAS_WANTED) ||
           (ends->trace->totals->n_processes > 0 && lc_process_has_finished(ends->trace, 0) != NULL) ||
           lc_fail(error, LC_ERROR_USAGE,
                   _("races cannot be found: the trace does not say what its receives asked for"));
}

gboolean lc_races_find(const LcLooseEnds *ends, guint most_rivals, LcRaceFunc visit, gpointer data,
                       LcProgress *progress, GError **error)
{
    const LcTrace *trace = ends->trace;
    guint32 n_processes = trace->totals->n_processes;

    if (!(ends->flags & LC_IS_ANY_SOURCE))
        return TRUE;

    g_autofree LcInbox *inboxes = g_new0(LcInbox, n_processes);
    g_autofree GArray **untaken = g_new0(GArray *, n_processes);
    g_autoptr(GArray) further = g_array_new(FALSE, FALSE, sizeof(LcQuestion));
    Search search = {.trace = trace,
                     .inboxes = inboxes,
                     .untaken = untaken,
                     .further = further,
                     .most_rivals = most_rivals,
                     .visit = visit,
                     .data = data};

    for (guint i = 0; i < ends->sends->len; i++) {
        LcEventId send = g_array_index(ends->sends, LcEventId, i);
        guint32 rank = (guint32)lc_event_cell(trace, send, LC_COLUMN_PARTNER);

        if (rank < n_processes && !(lc_event_cell(trace, send, LC_COLUMN_FLAGS) & LC_IS_ROOTED))
            untaken[rank] = g_array_append_val(
                untaken[rank] ? untaken[rank] : g_array_new(FALSE, FALSE, sizeof send), send);
    }
    lc_parallel_for(n_processes, fill_inbox, &search);

    gboolean is_done = ask_and_sweep(&search, progress, error);
    for (guint32 p = 0; p < n_processes; p++) {
        g_clear_pointer(&inboxes[p].receipts, g_array_unref);
        g_clear_pointer(&inboxes[p].extras, g_array_unref);
        g_clear_pointer(&untaken[p], g_array_unref);
    }
    lc_map_clear(&search.further_numbers, NULL);
    return is_done;
}

const char *lc_race_describe(LcReport *report, const LcRace *race)
{
    g_autoptr(GString) rivals = g_string_new(NULL);

    for (guint i = 0; i < MIN(race->n_rivals, RIVALS_IN_SENTENCE); i++)
        g_string_append(g_string_append(rivals, i > 0 ? ", " : ""), lc_report_call(report, race->rivals[i]));
    g_string_append(rivals, race->n_rivals > RIVALS_IN_SENTENCE ? ", …" : "");
    return lc_report_say(
        report, N_("The wildcard of %s took a message from %s, but nothing kept it from taking %s."),
        lc_report_call(report, race->event),
        lc_report_process(report, (guint32)lc_event_cell(report->trace, race->event, LC_COLUMN_PARTNER)),
        rivals->str);
}

static gboolean list_race(const LcRace *race, gpointer data)
{
    LcReport *report = data;

    if (!lc_report_has_room(report))
        return FALSE;

    LcReportRow *row = lc_report_add(report, race->event, lc_race_describe(report, race), NULL);
    for (guint i = 0; i < race->n_rivals; i++)
        lc_report_row_add_arrow(row, race->rivals[i], race->event);
    return TRUE;
}

gboolean lc_races_report(LcReport *report, GError **error)
{
    static const char *const keys[] = {NULL};
    g_autoptr(LcLooseEnds) ends = lc_loose_ends_new(report->trace);

    report->keys = keys;
    return lc_races_check_support(ends, error) &&
           lc_races_find(ends, RIVALS_IN_REPORT, list_race, report, report->progress, error);
}
