/* OTF2's MPI records as events. */
#include "formats/lc-otf2-private.h"

#define UNUSED G_GNUC_UNUSED

/* Producers that write MPI's negative constants, such as MPI_PROC_NULL, as they are. */
#define LEAST_SPECIAL_RANK (G_MAXUINT32 - 8)

typedef struct {
    LcStringId name;
    LcMpiPeers peers;
} Peers;

static const Peers *add_peers(LcOtf2Line *line, OTF2_CommRef id)
{
    const LcOtf2Communicator *communicator = lc_map_get_pointer(&line->definitions->communicators, id);
    const LcCallTrace *trace = line->stream.trace;
    guint32 rank = line->stream.writer->process->leader;
    Peers *peers = g_new0(Peers, 1);

    if (communicator == NULL) {
        lc_otf2_line_warn(line, LC_CAUSE_BAD_REFERENCE, "communicator %u", id);
    } else if (communicator->is_self) {
        g_autofree char *name =
            g_strdup_printf("%s@%u", lc_builder_string(trace->builder, communicator->name), rank);
        LcMpiGroup self = {lc_builder_intern(trace->builder, name), 1, 0, g_memdup2(&rank, sizeof rank)};

        *peers = (Peers){self.name, lc_mpi_peers(lc_mpi_define_group(trace->mpi, self), rank)};
    } else {
        *peers = (Peers){communicator->name, lc_mpi_peers(communicator->numbering, rank)};
    }
    lc_map_set_pointer(&line->peers, id, peers);
    return peers;
}

static inline void set_partner(LcOtf2Line *line, LcEvent *event, OTF2_CommRef communicator, uint32_t rank)
{
    const Peers *peers = lc_map_get_pointer(&line->peers, communicator);

    if (G_UNLIKELY(peers == NULL))
        peers = add_peers(line, communicator);
    event->communicator = peers->name;
    if (G_LIKELY(rank < peers->peers.count && peers->peers.ranks[rank] < LC_MAX_PROCESSES)) {
        event->partner = (gint32)peers->peers.ranks[rank];
        event->flags |= LC_HAS_PARTNER;
    } else if (rank < LEAST_SPECIAL_RANK && peers->name != 0) {
        lc_otf2_line_warn(line, LC_CAUSE_BAD_REFERENCE, "rank %u", rank);
    }
}

static inline void set_message(LcOtf2Line *line, LcEvent *event, uint32_t rank, OTF2_CommRef communicator,
                               uint32_t tag, uint64_t size)
{
    set_partner(line, event, communicator, rank);
    event->flags |= LC_HAS_TAG | LC_HAS_SIZE;
    event->tag = (gint32)tag;
    event->size = (gint64)size;
}

/* What is remembered of a request. */
typedef union {
    struct {
        guint32 index;
        guint32 partner : 29; /* 1 + that of a send */
        guint32 kind : 3;     /* 1 + that of its event */
    };
    guint64 word;
} Request;

static void warn_if_open_receive(LcOtf2Line *line, Request request)
{
    guint32 process = line->stream.writer->process->number;

    if (request.kind == 1 + LC_KIND_OTHER) {
        LcWarning *open = &line->warnings[LC_CAUSE_OPEN_RECEIVE];

        if (open->count > 0 && open->index < request.index) {
            open->count++;
            return;
        }
        LcWarning warning =
            lc_warning_at(process, request.index, LC_NO_OFFSET, "%u:%u", process, request.index);
        lc_warning_merge(open, &warning);
    }
}

/* Of the event just added. Some producers use an id again for a request that they never ended. */
static void begin_request(LcOtf2Line *line, const LcEvent *event, uint64_t id)
{
    Request request = {{lc_call_stream_next(&line->stream).index - 1,
                        (guint32)(event->partner + 1) & 0x1fffffff, (event->kind + 1) & 7}};

    warn_if_open_receive(line, (Request){.word = lc_map_get(&line->requests, id)});
    lc_map_set(&line->requests, id, request.word);
}

static Request end_request(LcOtf2Line *line, LcEvent *event, uint64_t id)
{
    Request request = {.word = lc_map_take(&line->requests, id)};

    if (request.word != 0)
        event->posted = lc_call_stream_next(&line->stream).index - 1 - request.index;
    if (request.kind == 1 + LC_KIND_SEND && event->kind == LC_KIND_OTHER) {
        event->partner = (gint32)request.partner - 1;
        event->flags |= LC_ENDS_SEND | LC_HAS_PARTNER;
    }
    return request;
}

static OTF2_CallbackCode on_send(LC_OTF2_RECORD, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag,
                                 uint64_t size)
{
    LcEvent *event = lc_otf2_line_add(data, ticks, LC_KIND_SEND, LC_OTF2_NAME_SEND, attributes);

    event->flags |= LC_IS_BLOCKING;
    set_message(data, event, receiver, communicator, tag, size);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_isend(LC_OTF2_RECORD, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag,
                                  uint64_t size, uint64_t request)
{
    LcEvent *event = lc_otf2_line_add(data, ticks, LC_KIND_SEND, LC_OTF2_NAME_SEND, attributes);

    event->flags &= ~(guint32)LC_IS_BLOCKING;
    set_message(data, event, receiver, communicator, tag, size);
    begin_request(data, event, request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_isend_complete(LC_OTF2_RECORD, uint64_t request)
{
    end_request(data, lc_otf2_line_add(data, ticks, LC_KIND_OTHER, LC_OTF2_NAME_REQUEST, attributes),
                request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive(LC_OTF2_RECORD, uint32_t sender, OTF2_CommRef communicator, uint32_t tag,
                                    uint64_t size)
{
    LcEvent *event = lc_otf2_line_add(data, ticks, LC_KIND_RECV, LC_OTF2_NAME_RECEIVE, attributes);

    event->flags |= LC_IS_BLOCKING;
    set_message(data, event, sender, communicator, tag, size);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_irecv_request(LC_OTF2_RECORD, uint64_t request)
{
    LcEvent *event = lc_otf2_line_add(data, ticks, LC_KIND_OTHER, LC_OTF2_NAME_REQUEST, attributes);

    event->flags |= LC_IS_POSTING;
    begin_request(data, event, request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_irecv(LC_OTF2_RECORD, uint32_t sender, OTF2_CommRef communicator, uint32_t tag,
                                  uint64_t size, uint64_t request)
{
    LcEvent *event = lc_otf2_line_add(data, ticks, LC_KIND_RECV, LC_OTF2_NAME_RECEIVE, attributes);
    gint64 stated = event->posted;

    set_message(data, event, sender, communicator, tag, size);

    Request posting = end_request(data, event, request);
    if (posting.kind != 1 + LC_KIND_OTHER)
        event->posted = stated;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_test(LC_OTF2_RECORD, uint64_t request UNUSED)
{
    lc_otf2_line_add(data, ticks, LC_KIND_TEST, LC_OTF2_NAME_REQUEST, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_cancelled(LC_OTF2_RECORD, uint64_t request)
{
    LcEvent *event = lc_otf2_line_add(data, ticks, LC_KIND_OTHER, LC_OTF2_NAME_REQUEST, attributes);

    event->flags |= LC_IS_CANCELLED;
    end_request(data, event, request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_begin(LC_OTF2_RECORD)
{
    LcOtf2Line *line = data;

    line->open_collective = lc_call_stream_next(&line->stream).index;
    lc_otf2_line_add(line, ticks, LC_KIND_ENTER, LC_OTF2_NAME_COLLECTIVE, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static gboolean has_neighbors(const LcOtf2Line *line)
{
    const LcOpenSlice *call = lc_call_stream_call(&line->stream);

    return call != NULL && (call->key & LC_REGION_HAS_NEIGHBORS);
}

/* An attribute may have given the flow already. */
static void describe_collective(LcOtf2Line *line, LcEvent *event, OTF2_CollectiveOp operation,
                                OTF2_CommRef communicator, uint32_t root, gboolean is_among_neighbors)
{
    LcFlow flow = is_among_neighbors                 ? LC_FLOW_NEIGHBORS
                  : operation < LC_OTF2_N_OPERATIONS ? lc_otf2_operations[operation].flow
                                                     : LC_FLOW_NONE;
    gboolean is_rooted = flow == LC_FLOW_FROM_ROOT || flow == LC_FLOW_TO_ROOT;

    event->flags |= event->flags & LC_FLOW_MASK ? 0 : lc_flow_to_flags(flow);
    set_partner(line, event, communicator, is_rooted ? root : OTF2_COLLECTIVE_ROOT_NONE);
    if (is_rooted && root == OTF2_COLLECTIVE_ROOT_SELF) {
        event->partner = (gint32)line->stream.writer->process->leader;
        event->flags |= LC_HAS_PARTNER;
    }
}

static void set_collective_size(LcEvent *event, uint64_t sent, uint64_t received)
{
    event->flags |= LC_HAS_SIZE;
    event->size = (gint64)MAX(sent, received);
}

static OTF2_CallbackCode on_collective_end(LC_OTF2_RECORD, OTF2_CollectiveOp operation,
                                           OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    LcOtf2Line *line = data;
    LcCallStream *stream = &line->stream;

    if (line->open_collective == LC_NO_EVENT)
        on_collective_begin(location, ticks, position, data, NULL);

    guint32 distance = lc_call_stream_next(stream).index - line->open_collective;
    LcEvent *leave = lc_otf2_line_add(line, ticks, LC_KIND_LEAVE, LC_OTF2_NAME_COLLECTIVE, attributes);
    leave->posted = distance;
    line->open_collective = LC_NO_EVENT;

    /* The enter learns the same, if it is still held. */
    for (LcEvent *event = leave; event != NULL;
         event = event == leave && distance < stream->n_held ? leave - distance : NULL) {
        event->flags |= LC_IS_BLOCKING;
        describe_collective(line, event, operation, communicator, root, has_neighbors(line));
        set_collective_size(event, sent, received);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_request(LC_OTF2_RECORD, uint64_t request)
{
    LcEvent *event = lc_otf2_line_add(data, ticks, LC_KIND_ENTER, LC_OTF2_NAME_COLLECTIVE, attributes);
    LcEvent remembered = {.kind = LC_KIND_ENTER, .partner = has_neighbors(data) ? 0 : LC_NO_PARTNER};

    event->flags &= ~(guint32)LC_IS_BLOCKING;
    begin_request(data, &remembered, request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_complete(LC_OTF2_RECORD, OTF2_CollectiveOp operation,
                                                OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                                uint64_t received, uint64_t id)
{
    LcEvent *event = lc_otf2_line_add(data, ticks, LC_KIND_LEAVE, LC_OTF2_NAME_COLLECTIVE, attributes);
    Request request = end_request(data, event, id);

    describe_collective(data, event, operation, communicator, root, request.partner != 0);
    set_collective_size(event, sent, received);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(LC_OTF2_RECORD, OTF2_ParameterRef parameter, int64_t kind)
{
    const LcOtf2Line *line = data;

    if (parameter == line->definitions->event_parameter && kind >= 0 && kind < LC_N_KINDS)
        lc_otf2_line_add(data, ticks, (LcKind)kind, LC_OTF2_NAME_REQUEST, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode count_unmodelled(LcOtf2Line *line, const char *fallback)
{
    const LcOpenSlice *call = lc_call_stream_call(&line->stream);
    LcWarning *warning = &line->warnings[LC_CAUSE_UNMODELLED_CALL];

    lc_call_stream_warn(
        &line->stream, warning,
        call && warning->count == 0 ? lc_builder_string(line->stream.trace->builder, call->name) : fallback);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_transfer(LC_OTF2_RECORD, OTF2_RmaWinRef window UNUSED, uint32_t remote UNUSED,
                                     uint64_t size UNUSED, uint64_t id UNUSED)
{
    return count_unmodelled(data, "RMA");
}

static OTF2_CallbackCode on_atomic(LC_OTF2_RECORD, OTF2_RmaWinRef window UNUSED, uint32_t remote UNUSED,
                                   OTF2_RmaAtomicType type UNUSED, uint64_t sent UNUSED,
                                   uint64_t received UNUSED, uint64_t id UNUSED)
{
    return count_unmodelled(data, "RMA");
}

static OTF2_CallbackCode on_window_collective(LC_OTF2_RECORD)
{
    return count_unmodelled(data, "RMA");
}

void lc_otf2_listen_to_mpi(OTF2_EvtReaderCallbacks *callbacks)
{
    LC_OTF2_LISTEN(MpiSend, on_send);
    LC_OTF2_LISTEN(MpiIsend, on_isend);
    LC_OTF2_LISTEN(MpiIsendComplete, on_isend_complete);
    LC_OTF2_LISTEN(MpiRecv, on_receive);
    LC_OTF2_LISTEN(MpiIrecvRequest, on_irecv_request);
    LC_OTF2_LISTEN(MpiIrecv, on_irecv);
    LC_OTF2_LISTEN(MpiRequestTest, on_test);
    LC_OTF2_LISTEN(MpiRequestCancelled, on_cancelled);
    LC_OTF2_LISTEN(MpiCollectiveBegin, on_collective_begin);
    LC_OTF2_LISTEN(MpiCollectiveEnd, on_collective_end);
    LC_OTF2_LISTEN(NonBlockingCollectiveRequest, on_collective_request);
    LC_OTF2_LISTEN(NonBlockingCollectiveComplete, on_collective_complete);
    LC_OTF2_LISTEN(ParameterInt, on_parameter);
    LC_OTF2_LISTEN(RmaPut, on_transfer);
    LC_OTF2_LISTEN(RmaGet, on_transfer);
    LC_OTF2_LISTEN(RmaAtomic, on_atomic);
    LC_OTF2_LISTEN(RmaCollectiveBegin, on_window_collective);
}

void lc_otf2_line_end_mpi(LcOtf2Line *line)
{
    for (gsize i = 0; i < line->requests.n_slots && !line->stream.trace->is_explicit; i++)
        warn_if_open_receive(line, (Request){.word = line->requests.slots[i].value});
    lc_map_clear(&line->requests, NULL);
    lc_map_clear(&line->peers, g_free);
}
