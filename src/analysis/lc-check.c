#include "analysis/lc-check-private.h"
#include "analysis/lc-races.h"

/* How many loose ends are tried for a claim or a near miss. */
#define MOST_TRIES 4096
#define RIVALS_PER_RACE 4

enum { KIND, SEVERITY, EVENT, MESSAGE, CERTAINTY, COUNT, SOURCE };

static guint64 group_of(const LcCheck *check, LcFinding finding, gboolean is_certain, LcEventId event)
{
    return (event == LC_NO_EVENT ? 0 : lc_mix(lc_event_site(check->trace, event))) + (guint64)finding * 2 +
           (is_certain != FALSE);
}

gboolean lc_check_is_new(LcCheck *check, LcFinding finding, gboolean is_certain, LcEventId event)
{
    guint64 row = lc_map_get(&check->groups, group_of(check, finding, is_certain, event));

    if (row > 0)
        g_array_index(check->report->rows, LcReportRow, row - 1).cells[COUNT].number++;
    return row == 0;
}

LcReportRow *lc_check_add(LcCheck *check, LcFinding finding, gboolean is_certain, LcEventId event,
                          const char *sentence)
{
    static const char *const names[] = {
        "deadlock", "mismatched-collective", "truncated",   "unmatched-send", "stopped",
        "race",     "buffered-send",         "open-request"};
    LcReport *report = check->report;
    gboolean is_error = is_certain && finding < LC_FINDING_STOPPED;
    LcReportRow *row =
        lc_report_add(report, event, sentence,
                      (LcValue[]){LC_WORD(names[finding]), LC_WORD(is_error ? "error" : "warning"),
                                  lc_value_text(lc_report_event(report, event)), lc_value_text(sentence),
                                  LC_WORD(is_certain ? "certain" : "possible"), LC_NUMBER(1),
                                  lc_value_text(lc_report_source(report, event))});

    row->is_error = is_error;
    lc_map_set(&check->groups, group_of(check, finding, is_certain, event), report->rows->len);
    return row;
}

static LcEventId event_at(const GArray *events, guint position)
{
    return g_array_index(events, LcEventId, position);
}

guint lc_check_count_differences(const LcCheck *check, const LcEvent *receive, guint32 rank, LcEventId send)
{
    const LcTrace *trace = check->trace;
    gboolean has_pattern = (receive->flags & LC_HAS_WANTED) != 0;
    gboolean is_known = has_pattern || receive->partner >= 0;

    return (guint)(lc_event_cell(trace, send, LC_COLUMN_PARTNER) != rank) +
           (is_known && !(receive->flags & LC_IS_ANY_SOURCE) &&
            (gint64)lc_event_rank(trace, send) !=
                (has_pattern ? receive->wanted_partner : receive->partner)) +
           (is_known && !(receive->flags & LC_IS_ANY_TAG) &&
            lc_event_cell(trace, send, LC_COLUMN_TAG) != (has_pattern ? receive->wanted_tag : receive->tag)) +
           (receive->communicator != 0 &&
            lc_event_cell(trace, send, LC_COLUMN_COMMUNICATOR) != receive->communicator);
}

static int compare_destinations(gconstpointer a, gconstpointer b, gpointer trace)
{
    return (int)(lc_event_cell(trace, *(const LcEventId *)a, LC_COLUMN_PARTNER) -
                 lc_event_cell(trace, *(const LcEventId *)b, LC_COLUMN_PARTNER));
}

/* A receive that was never completed may well have its message. */
static void find_claims(LcCheck *check)
{
    g_autoptr(GArray) sends = g_array_copy(check->ends->sends);
    LcMap firsts = {0};

    if (check->ends->receives->len == 0)
        return;
    g_array_sort_with_data(sends, compare_destinations, (gpointer)check->trace);
    for (guint i = sends->len; i-- > 0;)
        lc_map_set(&firsts, (guint64)lc_event_cell(check->trace, event_at(sends, i), LC_COLUMN_PARTNER),
                   (guint64)i + 1);
    for (guint i = 0; i < check->ends->receives->len; i++) {
        LcEventId event = event_at(check->ends->receives, i);
        guint32 rank = lc_event_rank(check->trace, event);
        guint64 first = lc_map_get(&firsts, rank);
        LcEvent receive;

        lc_trace_get_event(check->trace, event, &receive);
        for (guint64 k = first; first > 0 && k <= MIN(sends->len, first + MOST_TRIES); k++) {
            LcEventId send = event_at(sends, (guint)k - 1);

            if (lc_event_cell(check->trace, send, LC_COLUMN_PARTNER) != rank)
                break;
            if (lc_map_get(&check->claims, send) != 0 ||
                lc_check_count_differences(check, &receive, rank, send) > 0)
                continue;
            if (receive.kind != LC_KIND_TEST)
                lc_map_set(&check->claims, send, (guint64)event + 1);
            if (receive.kind != LC_KIND_TEST && k == first)
                lc_map_set(&firsts, rank, k + 1);
            lc_map_set(&check->claims, event, (guint64)send + 1);
            break;
        }
    }
    lc_map_clear(&firsts, NULL);
}

const char *lc_check_describe_pattern(const LcCheck *check, LcEventId receive)
{
    LcReport *report = check->report;
    LcEvent event;

    lc_trace_get_event(check->trace, receive, &event);

    gboolean has_pattern = (event.flags & LC_HAS_WANTED) != 0;
    const char *source =
        event.flags & LC_IS_ANY_SOURCE
            ? lc_report_say(report, N_("any rank"))
            : lc_report_process(report, (guint32)(has_pattern ? event.wanted_partner : event.partner));
    return event.flags & LC_IS_ANY_TAG ? lc_report_say(report, N_("from %s with any tag"), source)
                                       : lc_report_say(report, N_("from %s with tag %d"), source,
                                                       (int)(has_pattern ? event.wanted_tag : event.tag));
}

static const char *describe_near_miss(const LcCheck *check, LcEventId send, LcEventId receive,
                                      gboolean is_of_send)
{
    const LcTrace *trace = check->trace;
    LcReport *report = check->report;
    LcEventId other = is_of_send ? receive : send;
    gint64 communicator = lc_event_cell(trace, other, LC_COLUMN_COMMUNICATOR);
    const char *place =
        communicator != lc_event_cell(trace, is_of_send ? send : receive, LC_COLUMN_COMMUNICATOR)
            ? lc_report_say(report, N_(" on %s"), lc_trace_string(trace, (LcStringId)communicator))
            : "";

    if (is_of_send)
        return lc_report_say(report, N_("; near miss: %s asked in %s for a message %s%s"),
                             lc_report_process(report, lc_event_rank(trace, receive)),
                             lc_report_call(report, receive), lc_check_describe_pattern(check, receive),
                             place);
    return lc_report_say(report, N_("; near miss: %s sent tag %d to %s%s in %s"),
                         lc_report_process(report, lc_event_rank(trace, send)),
                         (int)lc_event_cell(trace, send, LC_COLUMN_TAG),
                         lc_report_process(report, (guint32)lc_event_cell(trace, send, LC_COLUMN_PARTNER)),
                         place, lc_report_call(report, send));
}

const char *lc_check_find_near_miss(LcCheck *check, LcEventId end, LcEventId *other)
{
    gboolean is_send = lc_event_cell(check->trace, end, LC_COLUMN_KIND) == LC_KIND_SEND;
    const GArray *others = is_send ? check->ends->receives : check->ends->sends;

    for (guint i = 0; i < MIN(others->len, MOST_TRIES); i++) {
        LcEventId receive = is_send ? event_at(others, i) : end;
        LcEventId send = is_send ? end : event_at(others, i);
        LcEvent fields;

        lc_trace_get_event(check->trace, receive, &fields);
        if (lc_map_get(&check->claims, *other = event_at(others, i)) == 0 &&
            ((fields.flags & LC_HAS_WANTED) || fields.partner >= 0) &&
            lc_check_count_differences(check, &fields, lc_event_rank(check->trace, receive), send) == 1)
            return describe_near_miss(check, send, receive, is_send);
    }
    *other = LC_NO_EVENT;
    return "";
}

static gboolean is_traced(const LcTrace *trace, guint32 rank)
{
    return rank < trace->totals->n_processes &&
           (trace->processes[rank].n_events > 0 || trace->processes[rank].n_tracks > 0 ||
            lc_process_has_finished(trace, rank) != NULL);
}

static gboolean has_run_finished(const LcTrace *trace)
{
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        if (g_strcmp0(lc_process_has_finished(trace, p), "no") == 0)
            return FALSE;
    }
    return trace->totals->n_blocked == 0;
}

static void check_sends(LcCheck *check)
{
    LcReport *report = check->report;

    for (guint i = 0; i < check->ends->sends->len; i++) {
        LcEventId send = event_at(check->ends->sends, i);
        gint64 rank = lc_event_cell(check->trace, send, LC_COLUMN_PARTNER);
        gboolean is_certain = !check->is_doubtful && rank >= 0 && is_traced(check->trace, (guint32)rank);
        LcEventId receive;

        if (lc_map_get(&check->claims, send) != 0 ||
            !lc_check_is_new(check, LC_FINDING_UNMATCHED_SEND, is_certain, send))
            continue;
        if (rank < 0) {
            lc_check_add(
                check, LC_FINDING_UNMATCHED_SEND, FALSE, send,
                lc_report_say(report, N_("The trace has no receive for %s."), lc_report_call(report, send)));
            continue;
        }

        const char *near_miss = lc_check_find_near_miss(check, send, &receive);
        LcReportRow *row = lc_check_add(
            check, LC_FINDING_UNMATCHED_SEND, is_certain, send,
            lc_report_say(
                report,
                is_certain
                    ? N_("The message of %s to %s with tag %d was never received%s.")
                    : N_("The message of %s to %s with tag %d has no receive, but records are missing%s."),
                lc_report_call(report, send), lc_report_process(report, (guint32)rank),
                (int)lc_event_cell(check->trace, send, LC_COLUMN_TAG), near_miss));
        if (receive != LC_NO_EVENT)
            lc_report_row_add_arrow(row, send, receive);
    }
}

static void check_requests(LcCheck *check)
{
    for (guint i = 0; i < check->ends->requests->len; i++) {
        LcEventId event = event_at(check->ends->requests, i);

        /* Freeing a request leaves no record, and is right for a send. */
        gboolean is_certain =
            !check->is_doubtful && lc_event_cell(check->trace, event, LC_COLUMN_KIND) != LC_KIND_SEND;
        if (lc_check_is_new(check, LC_FINDING_OPEN_REQUEST, is_certain, event))
            lc_check_add(check, LC_FINDING_OPEN_REQUEST, is_certain, event,
                         lc_report_say(check->report, N_("No wait or test ever completed the request of %s."),
                                       lc_report_call(check->report, event)));
    }
}

static void check_lengths(LcCheck *check)
{
    for (guint i = 0; i < check->ends->truncated->len; i++) {
        LcEventId event = event_at(check->ends->truncated, i);
        LcEventId send = lc_event_partner(check->trace, event, LC_PAST);
        LcReport *report = check->report;

        if (lc_check_is_new(check, LC_FINDING_TRUNCATED, TRUE, event))
            lc_check_add(
                check, LC_FINDING_TRUNCATED, TRUE, event,
                lc_report_say(report, N_("%s had room for %lld bytes, but the message of %s has %lld."),
                              lc_report_call(report, event),
                              (long long)lc_event_cell(check->trace, event, LC_COLUMN_WANTED_SIZE),
                              send != LC_NO_EVENT ? lc_report_call(report, send) : "?",
                              (long long)lc_event_cell(check->trace, send != LC_NO_EVENT ? send : event,
                                                       LC_COLUMN_SIZE)));
    }
}

/* Fortran's names differ in case, the forms for large counts end in _c, and MPI_Start stands for any. */
static gboolean are_same_call(const char *a, const char *b)
{
    gsize size = strlen(a) - (g_str_has_suffix(a, "_c") ? 2 : 0);

    return g_ascii_strncasecmp(a, "MPI_Start", 9) == 0 || g_ascii_strncasecmp(b, "MPI_Start", 9) == 0 ||
           (g_ascii_strncasecmp(a, b, size) == 0 && (b[size] == '\0' || strcmp(b + size, "_c") == 0));
}

static gint64 root_of(const LcTrace *trace, const LcMember *member)
{
    return lc_event_cell(trace, member->leave != LC_NO_EVENT ? member->leave : member->enter,
                         LC_COLUMN_PARTNER);
}

LcEventId lc_check_find_dissenter(const LcCheck *check, const LcCollective *collective)
{
    const LcTrace *trace = check->trace;
    const LcMember *members = lc_collective_members(trace, collective);
    LcStringId call = (LcStringId)lc_event_cell(trace, members->enter, LC_COLUMN_CALL);

    for (const LcMember *member = members + 1; member < members + collective->n_members; member++) {
        LcStringId own = (LcStringId)lc_event_cell(trace, member->enter, LC_COLUMN_CALL);

        if ((own != call && !are_same_call(lc_trace_string(trace, call), lc_trace_string(trace, own))) ||
            (collective->flow == LC_FLOW_NONE && root_of(trace, members) >= 0 &&
             root_of(trace, member) >= 0 && root_of(trace, member) != root_of(trace, members)))
            return member->enter;
    }
    return LC_NO_EVENT;
}

void lc_check_list_absent(const LcCheck *check, const LcCollective *collective, GArray *ranks)
{
    const LcCommunicator *communicator = lc_map_get_pointer(&check->communicators, collective->communicator);
    guint32 size = communicator ? communicator->n_local + communicator->n_remote : 0;
    LcMap present = {0};

    g_array_set_size(ranks, 0);
    for (guint32 i = 0; size > collective->n_members && i < collective->n_members; i++)
        lc_map_set(&present,
                   lc_event_rank(check->trace, lc_collective_members(check->trace, collective)[i].enter),
                   TRUE);
    for (guint32 i = 0; size > collective->n_members && i < size; i++) {
        guint32 rank = lc_communicator_ranks(check->trace, communicator)[i];

        if (lc_map_get(&present, rank) == 0 && is_traced(check->trace, rank))
            g_array_append_val(ranks, rank);
    }
    lc_map_clear(&present, NULL);
}

static const char *describe_member(const LcCheck *check, const LcMember *members, LcEventId enter)
{
    LcReport *report = check->report;

    while (members->enter != enter)
        members++;

    gint64 root = root_of(check->trace, members);
    return lc_report_say(report, N_("%s called %s%s"),
                         lc_report_process(report, lc_event_rank(check->trace, enter)),
                         lc_report_call(report, enter),
                         root >= 0 ? lc_report_say(report, N_(" with root %d"), (int)root) : "");
}

/* After one mismatch on a communicator, the rest follow from it. */
static void check_collectives(LcCheck *check, gboolean has_finished)
{
    g_autoptr(GArray) absent = g_array_new(FALSE, FALSE, sizeof(guint32));
    LcReport *report = check->report;
    LcMap spoiled = {0};

    for (guint32 number = 0; number < check->trace->totals->n_collectives; number++) {
        const LcCollective *collective = lc_trace_collective(check->trace, number);
        const LcMember *members = lc_collective_members(check->trace, collective);

        if (lc_map_get(&spoiled, collective->communicator))
            continue;

        LcEventId dissenter = lc_check_find_dissenter(check, collective);
        if (has_finished)
            lc_check_list_absent(check, collective, absent);
        if (dissenter == LC_NO_EVENT && absent->len == 0)
            continue;
        lc_map_set(&spoiled, collective->communicator, TRUE);

        LcEventId event = dissenter != LC_NO_EVENT ? dissenter : members->enter;
        if (lc_check_is_new(check, LC_FINDING_MISMATCHED_COLLECTIVE, !check->is_doubtful, event))
            lc_check_add(check, LC_FINDING_MISMATCHED_COLLECTIVE, !check->is_doubtful, event,
                         lc_report_say(report, N_("In one collective on %s, %s, but %s."),
                                       lc_trace_string(check->trace, collective->communicator),
                                       describe_member(check, members, members->enter),
                                       dissenter != LC_NO_EVENT
                                           ? describe_member(check, members, dissenter)
                                           : lc_report_say(report, N_("%s never did"),
                                                           lc_report_process(
                                                               report, g_array_index(absent, guint32, 0)))));
    }
    lc_map_clear(&spoiled, NULL);
}

static gboolean add_race(const LcRace *race, gpointer data)
{
    LcCheck *check = data;

    g_clear_pointer(&check->replay, g_thread_join);
    if (lc_check_is_new(check, LC_FINDING_RACE, !check->is_doubtful, race->event)) {
        LcReportRow *row = lc_check_add(check, LC_FINDING_RACE, !check->is_doubtful, race->event,
                                        lc_race_describe(check->report, race));

        for (guint i = 0; i < race->n_rivals; i++)
            lc_report_row_add_arrow(row, race->rivals[i], race->event);
    }
    return TRUE;
}

static gboolean lacks_records(const LcTrace *trace)
{
    static const LcCause causes[] = {LC_CAUSE_PARTIAL_RUN,     LC_CAUSE_SILENT_CALL, LC_CAUSE_MEASUREMENT_OFF,
                                     LC_CAUSE_UNKNOWN_PAIRING, LC_CAUSE_LOST_EVENTS, LC_CAUSE_FAILED_CALL};
    gboolean lacks = !lc_trace_is_complete(trace);

    for (gsize i = 0; i < G_N_ELEMENTS(causes); i++)
        lacks |= trace->totals->warnings[causes[i]].count > 0;
    return lacks;
}

static int rank_row(const LcReportRow *row)
{
    return row->is_error ? 0 : strcmp(row->cells[CERTAINTY].text, "certain") == 0 ? 1 : 2;
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    return rank_row(a) - rank_row(b);
}

static gpointer check_buffering(gpointer check)
{
    lc_check_buffering(check);
    return NULL;
}

gboolean lc_check_report(LcReport *report, GError **error)
{
    static const char *const keys[] = {"kind",      "severity", "event",  "message",
                                       "certainty", "count",    "source", NULL};
    const LcTrace *trace = report->trace;
    g_autoptr(LcLooseEnds) ends = lc_loose_ends_new(trace);
    LcCheck check = {.report = report, .trace = trace, .ends = ends, .is_doubtful = lacks_records(trace)};
    gboolean has_finished = has_run_finished(trace);
    guint32 n_communicators;
    const LcCommunicator *communicators = lc_trace_communicators(trace, &n_communicators);

    report->keys = keys;
    for (guint32 i = 0; i < n_communicators; i++)
        lc_map_set_pointer(&check.communicators, communicators[i].name, &communicators[i]);
    find_claims(&check);
    if (!has_finished)
        lc_check_deadlocks(&check);
    check_collectives(&check, has_finished);
    check_lengths(&check);
    if (has_finished) {
        check_sends(&check);
        check_requests(&check);
    }
    if (!(ends->flags & LC_IS_BLOCKING))
        g_ptr_array_add(report->notes,
                        _("deadlocks and buffering are not checked: the trace has no blocking calls"));
    if (!lc_races_check_support(ends, NULL))
        g_ptr_array_add(
            report->notes,
            _("races and truncation are not checked: the trace does not say what its receives asked for"));

    if (ends->flags & LC_IS_BLOCKING)
        check.replay = g_thread_new("buffering", check_buffering, &check);

    gboolean is_done = lc_races_find(ends, RIVALS_PER_RACE, add_race, &check, report->progress, error);
    g_clear_pointer(&check.replay, g_thread_join);
    g_array_sort(report->rows, compare_rows);
    lc_map_clear(&check.groups, NULL);
    lc_map_clear(&check.claims, NULL);
    lc_map_clear(&check.communicators, NULL);
    return is_done;
}
