/* Turns the records of calls into events, as lc-mpi.h describes them. */
#include "formats/lc-recording-private.h"

#include "trace/lc-pairs.h"

#define PROC_NULL (-2) /* as a wanted partner, where -1 is any */
#define LATEST_TIME (G_MAXINT64 / 4)

typedef struct Request {
    LcEvent event; /* that began it */
    LcNodeRef place;
    guint32 communicator;
    guint64 epoch;
    struct Request *next_spare;
} Request;

static inline guint64 take(LcRankFile *file)
{
    return lc_fields_take(&file->fields);
}

static inline void take_time(LcRankFile *file)
{
    guint64 elapsed = take(file);

    file->now += (gint64)MIN(elapsed, (guint64)(LATEST_TIME - file->now));
}

static const LcRecordedCommunicator *communicator_at(const LcRankFile *file, guint32 number)
{
    return &g_array_index(file->communicators, LcRecordedCommunicator, number);
}

static inline LcNodeRef next_event(const LcRecordedThread *thread)
{
    LcNodeRef next = lc_process_writer_next(thread->writer);

    return (LcNodeRef){next.process, next.index + thread->n_held};
}

static inline LcHeldEvent *hold(LcRecordedThread *thread, const LcEvent *event)
{
    if (G_UNLIKELY(thread->n_held == thread->capacity)) {
        thread->capacity = MAX(thread->capacity * 2, 4);
        thread->held = g_renew(LcHeldEvent, thread->held, thread->capacity);
    }
    thread->held[thread->n_held].event = *event;
    thread->held[thread->n_held].chosen = 0;
    return &thread->held[thread->n_held++];
}

static void attach_number(LcRankFile *file, LcRecordedThread *thread, LcEvent *event, const char *key,
                          guint64 number)
{
    lc_pairs_add_number(g_string_truncate(file->pairs, 0), key, (gint64)number);
    lc_process_writer_attach(thread->writer, event, file->pairs);
}

static inline void write_event(LcRecordedThread *thread, LcEvent *event, gint64 start, gint64 end)
{
    /* Another thread began the request. */
    if (G_UNLIKELY(event->posted < 0))
        lc_process_writer_add_cause(thread->writer, lc_process_writer_next_index(thread->writer),
                                    lc_posting_elsewhere(event->posted), LC_EDGE_ORDER);
    event->call = thread->site.call;
    event->file = thread->site.file;
    event->line = thread->site.line;
    event->column = thread->site.column;
    event->offset = thread->offset;
    event->start = start;
    event->duration = end - start;
    event->flags |= LC_HAS_START | (event->flags & LC_IS_UNFINISHED ? 0U : LC_HAS_END) |
                    (event->line > 0 ? LC_HAS_LINE : 0U);
    lc_process_writer_add(thread->writer, event);
}

/* A blocking collective or synchronous send is two events. */
static void return_from_call(LcRankFile *file, LcRecordedThread *thread)
{
    for (LcHeldEvent *held = thread->held; held < thread->held + thread->n_held; held++) {
        LcEvent *event = &held->event;

        if (G_UNLIKELY(held->chosen > 0))
            attach_number(file, thread, event, "index", held->chosen - 1);
        write_event(thread, event, thread->start, event->kind == LC_KIND_ENTER ? thread->start : file->now);
        if (!(event->flags & LC_IS_BLOCKING) || held + 1 < thread->held + thread->n_held)
            continue;
        event->posted = 1;
        if (event->kind == LC_KIND_ENTER) {
            event->kind = LC_KIND_LEAVE;
            write_event(thread, event, thread->start, file->now);
        } else if (G_UNLIKELY(event->flags & LC_IS_SYNCHRONOUS)) {
            event->kind = LC_KIND_OTHER;
            event->flags ^= LC_IS_SYNCHRONOUS | LC_ENDS_SEND;
            write_event(thread, event, file->now, file->now);
        }
    }
    thread->n_held = 0;
    thread->is_in_call = FALSE;
}

static void open_request(LcRankFile *file, const LcEvent *event, LcNodeRef place, guint32 communicator)
{
    Request *request = file->spare_requests ? file->spare_requests : g_new0(Request, 1);

    file->spare_requests = request->next_spare;
    request->event = *event;
    request->place = place;
    request->communicator = communicator;
    request->epoch = 0;
    lc_map_set_pointer(&file->requests, file->next_request++, request);
}

/* The request stays readable until the next is opened. */
static Request *close_request(LcRankFile *file, guint64 number)
{
    Request *request = lc_map_take_pointer(&file->requests, number);

    if (request != NULL) {
        request->next_spare = file->spare_requests;
        file->spare_requests = request;
    }
    return request;
}

static gboolean read_call(LcRankFile *file)
{
    LcRecordedThread *thread = file->thread;
    guint64 site = take(file);

    take_time(file);
    if (site >= file->sites->len || file->fields.is_cut)
        return FALSE;

    /* The program's own callbacks make calls from within MPI_Finalize. */
    if (G_UNLIKELY(thread->is_in_call))
        return_from_call(file, thread);
    thread->is_in_call = TRUE;
    thread->awaits = FALSE;
    thread->site = g_array_index(file->sites, LcRecordedSite, site);
    thread->start = file->now;
    thread->offset = file->offset;
    thread->first_request = file->next_request;
    return TRUE;
}

static void fail_call(LcRankFile *file)
{
    LcRecordedThread *thread = file->thread;

    thread->n_held = 0;
    thread->is_in_call = FALSE;
    lc_rank_file_warn(file, LC_CAUSE_FAILED_CALL, lc_builder_string(file->builder, thread->site.call));
    for (guint64 number = thread->first_request; number < file->next_request; number++) {
        const Request *request = lc_map_get_pointer(&file->requests, number);

        if (request != NULL && request->place.process == thread->writer->process->number)
            close_request(file, number);
    }
}

static gboolean read_polls(LcRankFile *file)
{
    LcRecordedThread *thread = file->thread;
    LcEvent event = {.kind = LC_KIND_TEST, .partner = LC_NO_PARTNER};
    guint64 numbers[2];

    file->fields.is_cut |= !lc_input_has(file->fields.input, sizeof numbers);
    if (file->fields.is_cut)
        return FALSE;
    memcpy(numbers, file->fields.input->next, sizeof numbers);
    file->fields.input->next += sizeof numbers;
    if (thread->n_held > 0)
        event = thread->held[0].event;
    event.flags &= ~(guint32)LC_IS_BLOCKING;
    attach_number(file, thread, &event, "polls", GUINT64_FROM_LE(numbers[0]));
    write_event(thread, &event, thread->start,
                thread->start + (gint64)MIN(GUINT64_FROM_LE(numbers[1]), LATEST_TIME));
    thread->n_held = 0;
    thread->is_in_call = FALSE;
    return TRUE;
}

static inline void set_pattern(LcEvent *event, gint32 partner, guint64 peer, guint64 tag, guint64 size)
{
    event->flags |= LC_HAS_WANTED | (peer == LC_PEER_ANY ? LC_IS_ANY_SOURCE : 0U) |
                    (tag == LC_TAG_ANY ? LC_IS_ANY_TAG : 0U);
    event->wanted_partner = partner >= 0 || peer == LC_PEER_ANY ? partner : PROC_NULL;
    event->wanted_tag = tag == LC_TAG_ANY ? -1 : (gint32)(tag - LC_TAG_FIRST);
    event->wanted_size = (gint64)size;
}

static gboolean read_operation(LcRankFile *file, guint type)
{
    LcRecordedThread *thread = file->thread;
    guint64 mode = take(file);
    guint64 number = take(file);
    guint64 peer = take(file);
    guint64 tag = take(file);
    guint64 size = take(file);

    if (number >= file->communicators->len || file->fields.is_cut ||
        (type == LC_RECORD_COLLECTIVE && tag >= LC_N_FLOWS))
        return FALSE;

    const LcRecordedCommunicator *communicator = communicator_at(file, (guint32)number);
    gint32 partner = lc_recorded_partner(communicator, peer);
    gboolean is_request = (mode & LC_MODE_REQUEST) != 0;
    LcNodeRef place = next_event(thread);
    LcEvent *event = &hold(thread, &file->blank)->event;

    event->flags = is_request ? 0U : LC_IS_BLOCKING;
    event->communicator = communicator->group ? communicator->group->name : 0;

    thread->communicator = (guint32)number;
    if (type == LC_RECORD_SEND) {
        event->kind = LC_KIND_SEND;
        event->flags |= LC_HAS_MESSAGE | (mode & LC_MODE_SYNCHRONOUS ? LC_IS_SYNCHRONOUS : 0U);
        event->partner = partner;
        event->tag = (gint32)(tag - LC_TAG_FIRST);
        event->size = (gint64)size;
    } else if (type == LC_RECORD_COLLECTIVE) {
        event->kind = LC_KIND_ENTER;
        event->flags |= LC_HAS_PARTNER | (size > 0 ? LC_HAS_SIZE : 0U) | lc_flow_to_flags((LcFlow)tag);
        event->partner = peer == LC_PEER_SELF ? (gint32)file->header.rank : partner;
        event->size = (gint64)(size - (size > 0));
    } else {
        event->kind = type == LC_RECORD_PROBE ? LC_KIND_TEST : is_request ? LC_KIND_OTHER : LC_KIND_RECV;
        event->flags |= is_request ? LC_IS_POSTING : 0U;
        set_pattern(event, partner, peer, tag, size);
    }
    if (is_request)
        open_request(file, event, place, (guint32)number);
    return TRUE;
}

/* An event about a request, with what the request's first event says. */
static LcHeldEvent *hold_sequel(LcRecordedThread *thread, const Request *request, LcKind kind)
{
    LcNodeRef own = next_event(thread);
    LcHeldEvent *held = hold(thread, &request->event);

    held->event.kind = kind;
    held->event.flags &= ~(guint32)(LC_IS_POSTING | LC_IS_SYNCHRONOUS | LC_IS_BLOCKING);
    held->event.posted = lc_posted_at(request->place, own);
    return held;
}

static LcKind kind_of_ending(const Request *request)
{
    return request->event.kind == LC_KIND_SEND    ? LC_KIND_OTHER
           : request->event.kind == LC_KIND_ENTER ? LC_KIND_LEAVE
                                                  : LC_KIND_RECV;
}

/* The receive of a message that a matched probe has set aside. */
static gboolean read_take(LcRankFile *file)
{
    LcRecordedThread *thread = file->thread;
    gboolean is_request = (take(file) & LC_MODE_REQUEST) != 0;
    const Request *probe = close_request(file, file->next_request - take(file));
    Request request =
        probe ? *probe : (Request){.event = {.partner = LC_NO_PARTNER}, .place = next_event(thread)};

    request.event.wanted_size = (gint64)take(file);
    request.event.flags &= ~(guint32)LC_HAS_MESSAGE;
    thread->communicator = request.communicator;
    if (is_request) {
        LcEvent *event = &hold(thread, &request.event)->event;

        event->kind = request.event.kind = LC_KIND_OTHER;
        event->flags &= ~(guint32)LC_IS_POSTING;
        open_request(file, &request.event, request.place, request.communicator);
    } else {
        hold_sequel(thread, &request, LC_KIND_RECV)->event.flags |= LC_IS_BLOCKING;
    }
    return TRUE;
}

static gboolean read_done(LcRankFile *file)
{
    LcRecordedThread *thread = file->thread;
    guint64 distance = take(file);
    guint64 chosen = take(file);
    guint64 outcome = take(file);
    guint64 message[3] = {0};
    const Request *request = distance > 0 ? close_request(file, file->next_request - distance) : NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(message) && (outcome & LC_OUTCOME_MESSAGE); i++)
        message[i] = take(file);
    if (file->fields.is_cut || (request == NULL && (distance > 0 || thread->n_held == 0)))
        return FALSE;

    LcHeldEvent *held =
        request ? hold_sequel(thread, request, kind_of_ending(request)) : &thread->held[thread->n_held - 1];
    LcEvent *event = &held->event;
    held->chosen = chosen;
    event->flags |= request != NULL && request->event.kind == LC_KIND_SEND ? LC_ENDS_SEND : 0U;
    event->flags |= outcome & LC_OUTCOME_CANCELLED ? LC_IS_CANCELLED : 0U;
    if (event->kind == LC_KIND_RECV && (outcome & (LC_OUTCOME_CANCELLED | LC_OUTCOME_FAILED)))
        event->kind = LC_KIND_OTHER;
    if (outcome & LC_OUTCOME_MESSAGE) {
        event->partner =
            lc_recorded_partner(communicator_at(file, request ? request->communicator : thread->communicator),
                                LC_PEER_FIRST + message[0]);
        event->tag = (gint32)message[1];
        event->size = (gint64)message[2];
        event->flags |=
            LC_HAS_MESSAGE | (outcome & LC_OUTCOME_TRUNCATED ? LC_IS_TRUNCATED
                              : event->kind == LC_KIND_RECV && event->size < event->wanted_size ? LC_IS_SHORT
                                                                                                : 0U);
    }
    return TRUE;
}

static gboolean read_await(LcRankFile *file)
{
    LcRecordedThread *thread = file->thread;

    if (take(file) == 0)
        thread->epoch = ++file->last_epoch;
    thread->awaits = TRUE;
    for (guint64 count = take(file); count > 0 && !file->fields.is_cut; count--) {
        Request *request = lc_map_get_pointer(&file->requests, file->next_request - take(file));

        if (request != NULL)
            request->epoch = thread->epoch;
    }
    return TRUE;
}

static gboolean read_cancel(LcRankFile *file)
{
    const Request *request = lc_map_get_pointer(&file->requests, file->next_request - take(file));

    if (request != NULL)
        hold_sequel(file->thread, request, LC_KIND_OTHER);
    return TRUE;
}

gboolean lc_rank_file_read_call_record(LcRankFile *file, guint type)
{
    LcRecordedThread *thread = file->thread;

    if (type == LC_RECORD_CALL)
        return read_call(file);
    if (type == LC_RECORD_RETURN || type == LC_RECORD_ERROR) {
        take_time(file);
        if (type == LC_RECORD_ERROR)
            fail_call(file);
        else if (!file->fields.is_cut)
            return_from_call(file, thread);
        return TRUE;
    }
    if (!thread->is_in_call)
        return FALSE;
    switch (type) {
    case LC_RECORD_SEND:
    case LC_RECORD_RECEIVE:
    case LC_RECORD_PROBE:
    case LC_RECORD_COLLECTIVE:
        return read_operation(file, type);
    case LC_RECORD_DONE:
        return read_done(file);
    case LC_RECORD_AWAIT:
        return read_await(file);
    case LC_RECORD_POLLS:
        return read_polls(file);
    case LC_RECORD_TAKE:
        return read_take(file);
    case LC_RECORD_CANCEL:
        return read_cancel(file);
    case LC_RECORD_FREE:
        close_request(file, file->next_request - take(file));
        return TRUE;
    case LC_RECORD_UNMODELLED:
        lc_rank_file_warn(file, LC_CAUSE_UNMODELLED_CALL,
                          file->warnings[LC_CAUSE_UNMODELLED_CALL].count > 0
                              ? ""
                              : lc_builder_string(file->builder, thread->site.call));
        return TRUE;
    default:
        return FALSE;
    }
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    guint64 left = ((const LcMapSlot *)a)->key;
    guint64 right = ((const LcMapSlot *)b)->key;

    return (left > right) - (left < right);
}

/* A wait is an event for each request that it waits for. */
static void add_unfinished_call(LcRecordedThread *thread, const GArray *open)
{
    for (guint i = 0; i < open->len && thread->awaits; i++) {
        const Request *request = (gpointer)(guintptr)g_array_index(open, LcMapSlot, i).value;

        if (request->epoch == thread->epoch)
            hold_sequel(thread, request,
                        kind_of_ending(request) == LC_KIND_RECV ? LC_KIND_RECV : LC_KIND_OTHER);
    }
    if (thread->n_held == 0)
        hold(thread, &(LcEvent){.kind = LC_KIND_OTHER, .partner = LC_NO_PARTNER});
    for (LcHeldEvent *held = thread->held; held < thread->held + thread->n_held; held++) {
        held->event.flags |= LC_IS_UNFINISHED | LC_IS_BLOCKING;
        write_event(thread, &held->event, thread->start, thread->start);
    }
    thread->n_held = 0;
}

void lc_rank_file_end_calls(LcRankFile *file, gboolean is_whole)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(LcMapSlot));

    for (gsize i = 0; i < file->requests.n_slots; i++) {
        if (file->requests.slots[i].value != 0)
            g_array_append_val(open, file->requests.slots[i]);
    }
    g_array_sort(open, compare_numbers);
    for (LcRecordedThread *thread = file->threads; thread < file->threads + file->header.n_threads;
         thread++) {
        /* Where the file breaks off, the call may well have returned. */
        if (thread->is_in_call && is_whole)
            add_unfinished_call(thread, open);
    }
    for (guint i = 0; i < open->len && is_whole && file->header.state == LC_RECORDING_FINISHED; i++) {
        const Request *request = (gpointer)(guintptr)g_array_index(open, LcMapSlot, i).value;
        LcWarning *warning = &file->warnings[LC_CAUSE_OPEN_RECEIVE];

        if (request->event.kind == LC_KIND_OTHER && warning->count++ == 0)
            *warning = lc_warning_at(request->place.process, request->place.index, LC_NO_OFFSET, "%u:%u",
                                     request->place.process, request->place.index);
    }
    lc_map_clear(&file->requests, g_free);
    for (Request *spare; (spare = file->spare_requests) != NULL; g_free(spare))
        file->spare_requests = spare->next_spare;
}
