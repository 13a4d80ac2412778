/* What the parts of the recorder share. It is built once for each MPI library. Unless said
 * otherwise, functions are called with the recorder's lock held. */
#pragma once

#include "recorder/lc-journal.h"

#include "base/lc-map.h"
#include "recorder/lc-calls.h"

#include <mpi.h>
#include <pthread.h>

/* The library's own calls; the PMPI names lead back into the recorder. */
extern const LcFunction *lc_library;
extern const char *const *lc_call_names;
#define LC_REAL(Name) ((__typeof__(&PMPI_##Name))lc_library[LC_CALL_##Name])

/* Aborts when memory runs out. */
void *lc_allocate(size_t count, size_t size);

typedef struct {
    bool is_inside;  /* of a call, so that those which the library makes itself pass through */
    uint32_t number; /* from 1; 0 before its first record */

    /* Its last record, if that is a run of failed polls. */
    uint64_t fold_offset;
    uint64_t fold_start;
    uint64_t n_polls;

    /* The requests that it last waited for have this epoch. */
    uint64_t epoch;
    uint64_t n_awaited;
} LcThread;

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

static inline void lc_recorder_lock(void)
{
    if (lc_recorder_is_threaded)
        pthread_mutex_lock(&lc_recorder_mutex);
}

/* Commits what was written. */
static inline void lc_recorder_unlock(void)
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

/* Counts a failed poll into the thread's run of them. Returns FALSE if there is none; then open
 * the call, say what it polls, and begin one. */
bool lc_call_fold(const LcCall *call);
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

/* Gives `*statuses` room if the program ignores them. */
void lc_batch_begin(LcBatch *batch, LcCall *call, bool waits, int count, const MPI_Request *handles,
                    MPI_Status **statuses, int n_statuses);

/* `success` is NULL for a Wait. Without `n_done`, there is one index. */
void lc_batch_end_all(LcBatch *batch, const int *success);
void lc_batch_end_some(LcBatch *batch, const int *success, const int *n_done, const int *indices);
