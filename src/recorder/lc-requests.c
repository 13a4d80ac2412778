/* Follows requests from their handles to their completion. Libraries give all sends that end at
 * once the same handle, so a handle stands for a queue of requests. */
#include "recorder/lc-recorder.h"

/* Within a queue, the request that was stored at the same address is the one meant. */
#define LONGEST_SEARCH 32

struct LcRequest {
    LcRequest *next; /* in a ring, which the map enters at the newest */
    const MPI_Request *place;
    LcOperation operation; /* its last, or the one that it starts again and again */
    uint64_t number;       /* of its first operation; 0 unless it is active */
    uint32_t n_operations;
    bool is_persistent;
    bool is_being_cancelled;
    uint64_t epoch;
};

static LcMap queues;
static LcRequest *spares;
static uint64_t last_epoch;

static uint64_t key_of(MPI_Request handle)
{
    return (uint64_t)(uintptr_t)handle;
}

static void enqueue(MPI_Request handle, LcRequest *request, bool is_newest)
{
    LcRequest *newest = lc_map_get_pointer(&queues, key_of(handle));

    request->next = newest ? newest->next : request;
    if (newest != NULL)
        newest->next = request;
    if (newest == NULL || is_newest)
        lc_map_set_pointer(&queues, key_of(handle), request);
}

/* NULL for a handle that the recorder did not see made. */
static LcRequest *dequeue(MPI_Request handle, const MPI_Request *place)
{
    LcRequest *newest = lc_map_get_pointer(&queues, key_of(handle));
    LcRequest *before = newest;

    if (newest == NULL)
        return NULL;
    for (int step = 0; before->next->place != place; before = before->next) {
        if (before->next == newest || ++step == LONGEST_SEARCH) {
            before = newest;
            break;
        }
    }

    LcRequest *found = before->next;
    before->next = found->next;
    if (found == before)
        lc_map_take(&queues, key_of(handle));
    else if (found == newest)
        lc_map_set_pointer(&queues, key_of(handle), before);
    return found;
}

static void add(LcRequest request)
{
    LcRequest *copy = spares ? spares : lc_allocate(1, sizeof *copy);

    spares = copy->next;
    *copy = request;
    enqueue(*request.place, copy, true);
}

static void release(LcRequest *request)
{
    request->next = spares;
    spares = request;
}

void lc_requests_add(const LcCall *call, const MPI_Request *handle)
{
    add((LcRequest){.place = handle,
                    .operation = call->last,
                    .number = call->first_request,
                    .n_operations = call->n_requests});
}

void lc_requests_add_persistent(LcOperation operation, const MPI_Request *handle)
{
    add((LcRequest){.place = handle, .operation = operation, .n_operations = 1, .is_persistent = true});
}

void lc_requests_start(LcCall *call, int count, const MPI_Request *handles)
{
    lc_call_open(call);
    for (int i = 0; handles != NULL && i < count; i++) {
        LcRequest *request = lc_map_get_pointer(&queues, key_of(handles[i]));

        if (request != NULL && request->is_persistent) {
            request->number = lc_next_request;
            request->is_being_cancelled = false;
            lc_call_put_operation(call, request->operation);
        }
    }
}

static void put_for_each_operation(LcRecordType type, const LcRequest *request)
{
    for (uint32_t i = 0; request->number != 0 && i < request->n_operations; i++) {
        lc_put(type);
        lc_put(lc_next_request - request->number - i);
    }
}

void lc_requests_cancel(LcCall *call, const MPI_Request *handle)
{
    lc_call_open(call);

    LcRequest *request = handle ? dequeue(*handle, handle) : NULL;
    if (request != NULL) {
        request->is_being_cancelled = true;
        put_for_each_operation(LC_RECORD_CANCEL, request);
        enqueue(*handle, request, false);
    }
}

static void deactivate(LcThread *thread, LcRequest *request)
{
    if (request->epoch != 0 && request->epoch == thread->epoch)
        thread->n_awaited--;
    request->number = request->epoch = 0;
}

static void complete(LcCall *call, LcRequest *request, int index, const MPI_Status *status, int error)
{
    const LcOperation *last = &request->operation;
    uint32_t outcome = lc_outcome_of(error);
    int is_cancelled = 0;
    MPI_Status asked;

    if (request->is_being_cancelled)
        PMPI_Test_cancelled(status, &is_cancelled);
    outcome |= is_cancelled ? LC_OUTCOME_CANCELLED : 0U;

    /* MPICH 4.0 leaves the status of MPI_Isendrecv unset. */
    if (request->n_operations > 1) {
        lc_call_put_done(request->number, index, outcome & LC_OUTCOME_FAILED, NULL);
        asked = (MPI_Status){.MPI_SOURCE = (int)last->peer - LC_PEER_FIRST,
                             .MPI_TAG = (int)last->tag - LC_TAG_FIRST};
        PMPI_Status_set_elements_x(&asked, MPI_BYTE, (MPI_Count)last->size);
        status = &asked;
        outcome |= last->peer == LC_PEER_ANY || last->tag == LC_TAG_ANY ? LC_OUTCOME_FAILED : 0U;
    }

    /* After a receive from MPI_PROC_NULL, the status may hold anything. */
    lc_call_put_done(request->number + request->n_operations - 1, index, outcome,
                     last->type == LC_RECORD_RECEIVE && last->peer != LC_PEER_NONE ? status : NULL);
    deactivate(call->thread, request);
}

void lc_requests_free(LcCall *call, const MPI_Request *handle)
{
    lc_call_open(call);

    LcRequest *request = handle ? dequeue(*handle, handle) : NULL;
    MPI_Status status;
    int is_done = 0;

    if (request == NULL)
        return;

    /* The program does not care how the race with its MPI_Cancel went, but the matcher does. */
    if (request->number != 0 && request->is_being_cancelled)
        LC_REAL(Request_get_status)(*handle, &is_done, &status);
    if (is_done)
        complete(call, request, -1, &status, MPI_SUCCESS);
    put_for_each_operation(LC_RECORD_FREE, request);
    deactivate(call->thread, request);
    release(request);
}

static bool is_active(const LcRequest *request)
{
    return request != NULL && request->number != 0;
}

void lc_batch_claim(LcBatch *batch)
{
    for (int i = 0; i < batch->count && !batch->is_claimed; i++)
        batch->requests[i] =
            batch->handles[i] == MPI_REQUEST_NULL ? NULL : dequeue(batch->handles[i], &batch->places[i]);
    batch->is_claimed = true;
}

/* A loop around MPI_Waitany would list all its requests each time, so only new ones are written
 * where the rest are those of the thread's last wait. */
void lc_batch_put_awaited(LcBatch *batch)
{
    LcThread *thread = batch->call->thread;
    uint64_t n_kept = 0;
    uint64_t n_operations[2] = {0}; /* of the new requests, and of those kept */

    lc_call_open(batch->call);
    lc_batch_claim(batch);
    for (int i = 0; i < batch->count; i++) {
        const LcRequest *request = batch->requests[i];
        bool is_kept = is_active(request) && request->epoch != 0 && request->epoch == thread->epoch;

        n_kept += is_kept;
        n_operations[is_kept] += is_active(request) ? request->n_operations : 0;
    }

    bool adds = n_kept > 0 && n_kept == thread->n_awaited;
    if (!adds) {
        thread->epoch = ++last_epoch;
        thread->n_awaited = 0;
    }
    lc_put(LC_RECORD_AWAIT);
    lc_put(adds);
    lc_put(n_operations[0] + (adds ? 0 : n_operations[1]));
    for (int i = 0; i < batch->count; i++) {
        LcRequest *request = batch->requests[i];

        if (!is_active(request) || request->epoch == thread->epoch)
            continue;
        request->epoch = thread->epoch;
        thread->n_awaited++;
        for (uint32_t k = 0; k < request->n_operations; k++)
            lc_put(lc_next_request - request->number - k);
    }
}

void lc_batch_enlarge(LcBatch *batch, int n_statuses)
{
    size_t count = (size_t)batch->count;

    batch->large = lc_allocate(
        count * (sizeof(LcRequest *) + sizeof(MPI_Request)) + (size_t)n_statuses * sizeof(MPI_Status), 1);
    batch->requests = batch->large;
    batch->statuses = (MPI_Status *)(batch->requests + count);
    batch->handles = (MPI_Request *)(batch->statuses + n_statuses);
}

/* `position` is that of its status. */
static void complete_at(LcBatch *batch, int index, int position, bool is_chosen)
{
    LcCall *call = batch->call;
    const MPI_Status *status = &batch->statuses[position];
    int class = MPI_SUCCESS;

    if (index < 0 || index >= batch->count || !is_active(batch->requests[index]))
        return;
    if (call->result != MPI_SUCCESS)
        PMPI_Error_class(call->result, &class);

    int error = class == MPI_ERR_IN_STATUS ? status->MPI_ERROR : call->result;
    bool has_ended = batch->requests[index]->is_persistent || batch->places[index] == MPI_REQUEST_NULL;
    if (error == MPI_SUCCESS || (has_ended && error != MPI_ERR_PENDING)) {
        lc_call_open(call);
        complete(call, batch->requests[index], is_chosen ? index : -1, status, error);
    }
}

static void end(LcBatch *batch)
{
    for (int i = batch->count; batch->is_claimed && i-- > 0;) {
        if (batch->requests[i] != NULL && batch->places[i] == MPI_REQUEST_NULL)
            release(batch->requests[i]);
        else if (batch->requests[i] != NULL)
            enqueue(batch->handles[i], batch->requests[i], false);
    }
    if (batch->large != NULL)
        free(batch->large);
}

static bool is_failed_poll(LcBatch *batch, const int *success)
{
    if (success == NULL || batch->call->result != MPI_SUCCESS || *success != 0) {
        lc_batch_claim(batch);
        return false;
    }
    if (!lc_call_fold(batch->call->thread)) {
        lc_batch_put_awaited(batch);
        lc_call_begin_fold(batch->call);
    }
    return true;
}

void lc_batch_end_all(LcBatch *batch, const int *success)
{
    for (int i = is_failed_poll(batch, success) ? batch->count : 0; i < batch->count; i++)
        complete_at(batch, i, i, false);
    end(batch);
}

/* MPI_UNDEFINED, for no active request, is negative. */
void lc_batch_end_some(LcBatch *batch, const int *success, const int *n_done, const int *indices)
{
    int count = is_failed_poll(batch, success) || indices == NULL ? 0 : n_done ? *n_done : 1;

    for (int i = 0; i < count && i < batch->count; i++)
        complete_at(batch, indices[i], i, true);
    end(batch);
}
