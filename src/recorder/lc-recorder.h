/* What the parts of the recorder share. It is built once for each MPI library. Unless said
 * otherwise, functions are called with the recorder's lock held. */
#pragma once

#include "recorder/lc-journal.h"

#include "base/lc-map.h"
#include "recorder/lc-calls.h"
#include "recorder/lc-thread.h"

#include <mpi.h>
#include <pthread.h>
#include <string.h>

#pragma GCC visibility push(hidden)

/* The library's own calls; the PMPI names lead back into the recorder. */
extern LcFunction lc_library[LC_N_CALLS];
extern const char *const *lc_call_names;
#define LC_REAL(Name) ((__typeof__(&PMPI_##Name))lc_library[LC_CALL_##Name])

#define LC_INLINE static inline __attribute__((always_inline))

/* Aborts when memory runs out. */
void *lc_allocate(size_t count, size_t size);

/* The beginning of a send, receive, probe or collective, as it is written. */
typedef struct {
    LcRecordType type;
    uint32_t mode;
    uint32_t communicator;
    uint64_t peer;
    uint64_t tag; /* or a collective's flow */
    uint64_t size;
} LcOperation;

typedef struct {
    LcCallId id;
    const void *caller;
    LcThread *thread;
    bool is_open;  /* its record is written, and needs an end */
    bool is_batch; /* errors belong to its requests */
    int result;

    LcOperation last;
    uint64_t first_request;
    uint32_t n_requests;
    uint32_t ordinal; /* of a communicator among its parent's children */
} LcCall;

/* lc-call.c */

/* Before this there is no lock to hold; it returns with it held. */
void lc_recorder_start(LcThread *thread);

/* Only with MPI_THREAD_MULTIPLE is the lock needed. */
extern bool lc_recorder_is_threaded;
extern pthread_mutex_t lc_recorder_mutex;

LC_INLINE void lc_recorder_lock(void)
{
    if (lc_recorder_is_threaded)
        pthread_mutex_lock(&lc_recorder_mutex);
}

/* Commits what was written. */
LC_INLINE void lc_recorder_unlock(void)
{
    lc_journal_commit();
    if (lc_recorder_is_threaded)
        pthread_mutex_unlock(&lc_recorder_mutex);
}

/* The number that the next request takes; the first is 1. */
extern uint64_t lc_next_request;

/* Writes the call's record, once. It may let go of the lock for a moment. */
void lc_call_open(LcCall *call);
void lc_call_close(LcCall *call);

/* Says that the next records are this call's thread's. */
void lc_call_resume(const LcCall *call);

/* The first writes it, and then does the second. */
void lc_call_put_operation(LcCall *call, LcOperation operation);
void lc_call_count_operation(LcCall *call, LcOperation operation);

/* `index` is the request's place if MPI chose it, and otherwise -1. `status` is NULL without a
 * message. A `request` of 0 is the call's own last operation. */
void lc_call_put_done(uint64_t request, int index, uint32_t outcome, const MPI_Status *status);

/* The outcome that an error code stands for. */
uint32_t lc_outcome_of(int error);

/* Updating the file, or reading the clock, would cost more than a failed poll does. So after the
 * first few, that is done every so often, and when the thread goes on to something else. */
#define LC_POLLS_PER_UPDATE 64

void lc_call_update_fold(const LcThread *thread, bool reads_clock);

/* Counts a failed poll into the thread's run of them. Returns false if there is none; then open
 * the call, say what it polls, and begin one. */
LC_INLINE bool lc_call_fold(LcThread *thread)
{
    if (thread->fold_offset == 0)
        return false;

    bool is_due = ++thread->n_polls < LC_POLLS_PER_UPDATE / 8 || thread->n_polls % LC_POLLS_PER_UPDATE == 0;

    /* Only the first thread is sure to make another call. */
    if (is_due || thread->number > 1)
        lc_call_update_fold(thread, is_due);
    return true;
}

void lc_call_begin_fold(LcCall *call);

/* lc-sites.c */

/* The number of the place that the call came from, which is written first if it is new. */
uint64_t lc_site_number(const LcCall *call);

/* lc-communicators.c */

typedef struct {
    uint32_t number; /* from 1 */
    uint32_t n_children;
    bool has_neighbors; /* in the recording */
} LcCommunicator;

void lc_communicators_start(void);

/* One that the recorder has not seen made is known by its members. MPI_COMM_NULL has number 0. */
LcCommunicator *lc_communicator_find(MPI_Comm comm);

/* `detail` is the ordinal among the parent's children, or a tag. With MPI_COMM_NULL, a copy
 * gets only a number. */
uint32_t lc_communicator_define(MPI_Comm comm, LcRecordOrigin origin, uint32_t parent, uint32_t detail);
void lc_communicator_put_neighbors(MPI_Comm comm);
void lc_communicator_forget(MPI_Comm comm);

/* lc-requests.c */

typedef struct LcRequest LcRequest;

/* Gives the call's request numbers a handle. */
void lc_requests_add(const LcCall *call, const MPI_Request *handle);
void lc_requests_add_persistent(LcOperation operation, const MPI_Request *handle);
void lc_requests_start(LcCall *call, int count, const MPI_Request *handles);
void lc_requests_cancel(LcCall *call, const MPI_Request *handle);
void lc_requests_free(LcCall *call, const MPI_Request *handle);

#define LC_SMALL_BATCH 16

/* The requests of a Wait or Test. MPI clears the handles that complete, so they are copied. */
typedef struct {
    LcCall *call;
    int count;
    const MPI_Request *places;
    MPI_Request *handles;
    LcRequest **requests;
    bool is_claimed; /* `requests` is filled in */
    MPI_Status *statuses;
    void *large;
    MPI_Request small_handles[LC_SMALL_BATCH];
    LcRequest *small_requests[LC_SMALL_BATCH];
    MPI_Status small_statuses[LC_SMALL_BATCH];
} LcBatch;

void lc_batch_enlarge(LcBatch *batch, int n_statuses);
void lc_batch_claim(LcBatch *batch);
void lc_batch_put_awaited(LcBatch *batch);

/* Gives `*statuses` room if the program ignores them. Programs poll by the million, so what a
 * failed poll needs is inline. */
LC_INLINE void lc_batch_begin(LcBatch *batch, LcCall *call, bool waits, int count, const MPI_Request *handles,
                              MPI_Status **statuses, int n_statuses)
{
    bool ignores_statuses = *statuses == MPI_STATUS_IGNORE;

    batch->call = call;
    batch->count = handles != NULL && count > 0 ? count : 0;
    batch->places = handles;
    batch->handles = batch->small_handles;
    batch->requests = batch->small_requests;
    batch->statuses = batch->small_statuses;
    batch->is_claimed = false;
    batch->large = NULL;
    if (batch->count > LC_SMALL_BATCH)
        lc_batch_enlarge(batch, ignores_statuses ? n_statuses : 0);
    if (batch->count == 1)
        batch->handles[0] = handles[0];
    else if (batch->count > 0)
        memcpy(batch->handles, handles, (size_t)batch->count * sizeof *handles);
    if (ignores_statuses)
        *statuses = batch->statuses;
    batch->statuses = *statuses;
    call->is_batch = true;

    /* Once MPI has freed a handle, another thread may be given it. */
    if (waits)
        lc_batch_put_awaited(batch);
    else if (lc_recorder_is_threaded)
        lc_batch_claim(batch);
}

/* Whether the test has failed again, and leaves nothing more to do. */
LC_INLINE bool lc_batch_folds(const LcBatch *batch, const int *success)
{
    return batch->call->result == MPI_SUCCESS && *success == 0 && !batch->is_claimed &&
           batch->large == NULL && lc_call_fold(batch->call->thread);
}

/* `success` is NULL for a Wait. Without `n_done`, there is one index. */
void lc_batch_end_all(LcBatch *batch, const int *success);
void lc_batch_end_some(LcBatch *batch, const int *success, const int *n_done, const int *indices);

#pragma GCC visibility pop
