/* Makes a wrapper from each row of lc-calls.h, and has the steps that the rows name. */
#include "recorder/lc-recorder.h"

LcFunction lc_library[LC_N_CALLS];
const char *const *lc_call_names;

static LcMap messages; /* a matched probe's handle → its request number */

#define NOTHING (void)0
#define UNKNOWN_SIZE UINT64_MAX

#define KEEP_STATUS        \
    MPI_Status own_status; \
    status = status == MPI_STATUS_IGNORE ? &own_status : status

#define WAIT(...)  \
    LcBatch batch; \
    lc_batch_begin(&batch, call, true, __VA_ARGS__)

#define TEST(...)  \
    LcBatch batch; \
    lc_batch_begin(&batch, call, false, __VA_ARGS__)

#define UNLESS_FOLDED(success) if (!lc_batch_folds(&batch, success))

static inline uint64_t size_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;

    if (count > 0 && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)size * (uint64_t)count : 0;
}

/* On an intercommunicator, the root's group has no block of its own. */
static inline bool is_aside(int root)
{
    return root == MPI_ROOT || root == MPI_PROC_NULL;
}

static inline uint64_t peer_of(int rank)
{
    return rank >= 0 ? LC_PEER_FIRST + (uint64_t)rank : LC_PEER_NONE;
}

static inline LcOperation sending(uint32_t mode, MPI_Count count, MPI_Datatype type, int dest, int tag,
                                  MPI_Comm comm)
{
    return (LcOperation){LC_RECORD_SEND,
                         mode,
                         lc_communicator_find(comm)->number,
                         peer_of(dest),
                         LC_TAG_FIRST + (uint64_t)(uint32_t)tag,
                         size_of(count, type)};
}

static inline LcOperation receiving(LcRecordType record, MPI_Count count, MPI_Datatype type, int source,
                                    int tag, MPI_Comm comm)
{
    return (LcOperation){record,
                         0,
                         lc_communicator_find(comm)->number,
                         source == MPI_ANY_SOURCE ? LC_PEER_ANY : peer_of(source),
                         tag == MPI_ANY_TAG ? LC_TAG_ANY : LC_TAG_FIRST + (uint64_t)(uint32_t)tag,
                         size_of(count, type)};
}

/* Its size is written as 1 more, so that 0 is unknown. */
static LcOperation collective(LcFlow flow, int root, MPI_Comm comm, uint64_t size)
{
    if (flow == LC_FLOW_NEIGHBORS)
        lc_communicator_put_neighbors(comm);
    return (LcOperation){LC_RECORD_COLLECTIVE,
                         0,
                         lc_communicator_find(comm)->number,
                         root == MPI_ROOT ? LC_PEER_SELF : peer_of(root),
                         flow,
                         size + 1};
}

static inline void begin(LcCall *call, LcOperation operation)
{
    lc_call_put_operation(call, operation);
}

static inline void post(LcCall *call, LcOperation operation)
{
    operation.mode |= LC_MODE_REQUEST;
    lc_call_put_operation(call, operation);
}

static inline void posted(const LcCall *call, const MPI_Request *request)
{
    if (call->result == MPI_SUCCESS)
        lc_requests_add(call, request);
}

/* Members may start their persistent collectives in different orders, so each one counts as a
 * communicator of its own. */
static void prepared(const LcCall *call, LcOperation operation, MPI_Comm comm, const MPI_Request *request)
{
    if (call->result != MPI_SUCCESS)
        return;
    if (operation.type == LC_RECORD_COLLECTIVE)
        operation.communicator = lc_communicator_define(MPI_COMM_NULL, LC_ORIGIN_COPY, operation.communicator,
                                                        ++lc_communicator_find(comm)->n_children);
    operation.mode |= LC_MODE_REQUEST;
    lc_requests_add_persistent(operation, request);
}

static inline void received(const LcCall *call, const MPI_Status *status)
{
    uint32_t outcome = lc_outcome_of(call->result);

    if (outcome != LC_OUTCOME_FAILED)
        lc_call_put_done(0, -1, outcome, call->last.peer == LC_PEER_NONE ? NULL : status);
}

static void matched(const LcCall *call, const MPI_Message *message, const MPI_Status *status)
{
    received(call, status);
    if (call->result == MPI_SUCCESS && call->last.peer != LC_PEER_NONE)
        lc_map_set(&messages, (uint64_t)(uintptr_t)*message, call->first_request);
}

static void take(LcCall *call, uint32_t mode, const MPI_Message *message, uint64_t size)
{
    lc_call_open(call);

    uint64_t probe = message ? lc_map_take(&messages, (uint64_t)(uintptr_t)*message) : 0;
    lc_put(LC_RECORD_TAKE);
    lc_put(mode);
    lc_put(probe ? lc_next_request - probe : 0);
    lc_put(size);
    lc_call_count_operation(
        call, (LcOperation){LC_RECORD_RECEIVE, mode, .peer = probe ? LC_PEER_ANY : LC_PEER_NONE});
}

/* Whether the probe needs no record of its own. */
static inline bool poll_again(const LcCall *call, const int *flag)
{
    return call->result != MPI_SUCCESS || (!*flag && lc_call_fold(call->thread));
}

static void probed(LcCall *call, LcOperation probe, const int *flag, const MPI_Message *message,
                   const MPI_Status *status)
{
    (*flag && message != NULL ? post : begin)(call, probe);
    if (!*flag)
        lc_call_begin_fold(call);
    else if (message != NULL)
        matched(call, message, status);
    else
        received(call, status);
}

/* Members that get no new communicator count the call too. */
static void begin_child(LcCall *call, uint32_t mode, MPI_Comm comm)
{
    LcOperation operation = collective(LC_FLOW_ALL_TO_ALL, MPI_PROC_NULL, comm, UNKNOWN_SIZE);

    operation.mode = mode;
    begin(call, operation);
    call->ordinal = ++lc_communicator_find(comm)->n_children;
}

static void made_child(const LcCall *call, LcRecordOrigin origin, const MPI_Comm *made)
{
    if (call->result == MPI_SUCCESS && *made != MPI_COMM_NULL)
        lc_communicator_define(*made, origin, call->last.communicator, call->ordinal);
}

/* Such a call is a collective on the communicator that it makes. */
static void made_by_members(LcCall *call, int tag, const MPI_Comm *made)
{
    if (call->result == MPI_SUCCESS && *made != MPI_COMM_NULL) {
        lc_communicator_define(*made, LC_ORIGIN_MEMBERS, 0, (uint32_t)tag);
        begin(call, collective(LC_FLOW_ALL_TO_ALL, MPI_PROC_NULL, *made, UNKNOWN_SIZE));
    }
}

/* Here and in MPI_Finalize, the library runs the program's own callbacks, whose calls count. */
static void forget(const LcCall *call, const MPI_Comm *comm)
{
    if (comm != NULL)
        lc_communicator_forget(*comm);
    call->thread->is_inside = false;
}

static void finalizing(LcCall *call)
{
    lc_call_open(call);
    call->thread->is_inside = false;
}

static void finalized(LcCall *call)
{
    lc_call_close(call);
    lc_journal_commit();
    lc_journal_close(LC_RECORDING_FINISHED);
}

static void unmodelled(LcCall *call)
{
    lc_call_open(call);
    lc_put(LC_RECORD_UNMODELLED);
}

static void started(const LcCall *call)
{
    if (call->result == MPI_SUCCESS)
        lc_recorder_start(call->thread);
}

LC_INLINE bool enter(LcCall *call, LcCallId id, const void *caller)
{
    LcThread *thread = &lc_recorder_thread;

    if (thread->is_inside || (!lc_journal.is_open && id != LC_CALL_Init && id != LC_CALL_Init_thread))
        return false;
    thread->is_inside = true;
    call->id = id;
    call->caller = caller;
    call->thread = thread;
    call->is_open = call->is_batch = false;
    call->n_requests = 0;
    lc_recorder_lock();
    return true;
}

LC_INLINE void come_back(const LcCall *call)
{
    lc_recorder_lock();
    call->thread->is_inside = true;
    if (call->is_open)
        lc_call_resume(call);
}

LC_INLINE int leave(LcCall *call)
{
    if (call->is_open)
        lc_call_close(call);
    lc_recorder_unlock();
    call->thread->is_inside = false;
    return call->result;
}

#define PARAMETER(type, name) type name

/* What a call is about to do is committed before it is made, in case it never returns. */
#define DEFINE(Name, before, after, ...)                                        \
    typedef int Name##Func(LC_EACH(PARAMETER, __VA_ARGS__));                    \
    static int wrap_##Name(LC_EACH(PARAMETER, __VA_ARGS__), const void *caller) \
    {                                                                           \
        Name##Func *real = (Name##Func *)lc_library[LC_CALL_##Name];            \
        LcCall call[1];                                                         \
                                                                                \
        if (!enter(call, LC_CALL_##Name, caller))                               \
            return real(LC_EACH(LC_NAME_OF, __VA_ARGS__));                      \
        before;                                                                 \
        lc_recorder_unlock();                                                   \
        call->result = real(LC_EACH(LC_NAME_OF, __VA_ARGS__));                  \
        come_back(call);                                                        \
        after;                                                                  \
        return leave(call);                                                     \
    }
LC_CALLS(DEFINE)

/* The table must agree with the library's header, as far as that goes. */
#define CHECK(Name, ...) \
    _Static_assert(__builtin_types_compatible_p(Name##Func, __typeof__(MPI_##Name)), #Name);
#define PASS(...)
#if MPI_VERSION >= 4
LC_TYPED_CALLS(CHECK, CHECK)
#else
LC_TYPED_CALLS(CHECK, PASS)
#endif

__attribute__((visibility("default"))) void lc_recorder_attach(const char *const *names, LcFunction *entries);

void lc_recorder_attach(const char *const *names, LcFunction *entries)
{
    memcpy(lc_library, entries, sizeof lc_library);
    lc_call_names = names;
#define ATTACH(Name, ...) entries[LC_CALL_##Name] = (LcFunction)wrap_##Name;
    LC_CALLS(ATTACH)
}
