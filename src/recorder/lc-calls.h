/* Every MPI call that the recorder wraps. A row is
 *
 *     X(Name, before, after, parameters…)
 *
 * where `before` and `after` are what lc-wrappers.c does around the real call, and each parameter
 * is (type, name). The preloaded library uses only the names. */
#pragma once

#define LC_PICK(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, NAME, ...) NAME
#define LC_EACH_1(F, p) F p
#define LC_EACH_2(F, p, ...) F p, LC_EACH_1(F, __VA_ARGS__)
#define LC_EACH_3(F, p, ...) F p, LC_EACH_2(F, __VA_ARGS__)
#define LC_EACH_4(F, p, ...) F p, LC_EACH_3(F, __VA_ARGS__)
#define LC_EACH_5(F, p, ...) F p, LC_EACH_4(F, __VA_ARGS__)
#define LC_EACH_6(F, p, ...) F p, LC_EACH_5(F, __VA_ARGS__)
#define LC_EACH_7(F, p, ...) F p, LC_EACH_6(F, __VA_ARGS__)
#define LC_EACH_8(F, p, ...) F p, LC_EACH_7(F, __VA_ARGS__)
#define LC_EACH_9(F, p, ...) F p, LC_EACH_8(F, __VA_ARGS__)
#define LC_EACH_10(F, p, ...) F p, LC_EACH_9(F, __VA_ARGS__)
#define LC_EACH_11(F, p, ...) F p, LC_EACH_10(F, __VA_ARGS__)
#define LC_EACH_12(F, p, ...) F p, LC_EACH_11(F, __VA_ARGS__)
#define LC_EACH_13(F, p, ...) F p, LC_EACH_12(F, __VA_ARGS__)

/* F(type, name) for each parameter, with commas between. */
#define LC_EACH(F, ...)                                                                                   \
    LC_PICK(__VA_ARGS__, LC_EACH_13, LC_EACH_12, LC_EACH_11, LC_EACH_10, LC_EACH_9, LC_EACH_8, LC_EACH_7, \
            LC_EACH_6, LC_EACH_5, LC_EACH_4, LC_EACH_3, LC_EACH_2, LC_EACH_1, )                           \
    (F, __VA_ARGS__)

#define LC_NAME_OF(type, name) name

/* clang-format off */

/* Every parameter of MPI's is an integer or a pointer, and so fits a word. */
#define WORDS_1 (uintptr_t, a)
#define WORDS_2 WORDS_1, (uintptr_t, b)
#define WORDS_3 WORDS_2, (uintptr_t, c)
#define WORDS_4 WORDS_3, (uintptr_t, d)
#define WORDS_5 WORDS_4, (uintptr_t, e)
#define WORDS_6 WORDS_5, (uintptr_t, f)
#define WORDS_7 WORDS_6, (uintptr_t, g)
#define WORDS_8 WORDS_7, (uintptr_t, h)
#define WORDS_9 WORDS_8, (uintptr_t, i)
#define WORDS_10 WORDS_9, (uintptr_t, j)
#define WORDS_12 WORDS_10, (uintptr_t, k), (uintptr_t, l)
#define WORDS_13 WORDS_12, (uintptr_t, m)

/* In these, N is the type of a count, and D that of a displacement. */
#define OUT(N) (const void *, out), (N, out_count), (MPI_Datatype, out_type)
#define IN(N) (void *, in), (N, in_count), (MPI_Datatype, in_type)
#define OUT_V(N, D) (const void *, out), (const N *, out_counts), (const D *, out_places), (MPI_Datatype, out_type)
#define IN_V(N, D) (void *, in), (const N *, in_counts), (const D *, in_places), (MPI_Datatype, in_type)
#define OUT_W(N, D) (const void *, out), (const N *, out_counts), (const D *, out_places), (const MPI_Datatype *, out_types)
#define IN_W(N, D) (void *, in), (const N *, in_counts), (const D *, in_places), (const MPI_Datatype *, in_types)
#define REDUCTION(N) (const void *, out), (void *, in), (N, count), (MPI_Datatype, type), (MPI_Op, op)
#define TO (int, dest), (int, tag)
#define FROM (int, source), (int, wanted_tag)
#define ROOT (int, root)
#define COMM (MPI_Comm, comm)
#define NEW_COMM (MPI_Comm *, made)
#define INFO (MPI_Info, info)
#define REQUEST (MPI_Request *, request)
#define REQUESTS (int, count), (MPI_Request *, requests)
#define FLAG (int *, flag)
#define STATUS (MPI_Status *, status)
#define STATUSES (MPI_Status *, statuses)
#define MESSAGE (MPI_Message *, message)
#define SOME (int *, n_done), (int *, indices)

#define SENDING(mode) sending(mode, out_count, out_type, dest, tag, comm)
#define RECEIVING receiving(LC_RECORD_RECEIVE, in_count, in_type, source, wanted_tag, comm)
#define REPLACING sending(0, in_count, in_type, dest, tag, comm)
#define PROBING receiving(LC_RECORD_PROBE, 0, MPI_BYTE, source, wanted_tag, comm)

/* A mode of sending: blocking, non-blocking and persistent. */
#define SEND_FORMS(X, C, N, Blocking, Immediate, mode) \
    X(Blocking##C, begin(call, SENDING(mode)), NOTHING, OUT(N), TO, COMM) \
    X(Immediate##C, post(call, SENDING(mode)), posted(call, request), OUT(N), TO, COMM, REQUEST) \
    X(Blocking##_init##C, NOTHING, prepared(call, SENDING(mode), comm, request), OUT(N), TO, COMM, REQUEST)

/* A collective in the same three forms; the last came with MPI 4, and so goes to X4. `size` is
 * what this member gives or gets, from no argument that MPI ignores. */
#define COLLECTIVE_FORMS(X, X4, C, Blocking, Immediate, flow, root, size, ...) \
    X(Blocking##C, begin(call, COLLECTIVE(flow, root, size)), NOTHING, __VA_ARGS__) \
    X(Immediate##C, post(call, COLLECTIVE(flow, root, size)), posted(call, request), __VA_ARGS__, REQUEST) \
    X4(Blocking##_init##C, NOTHING, prepared(call, COLLECTIVE(flow, root, size), comm, request), __VA_ARGS__, INFO, REQUEST)

#define COLLECTIVE(flow, root, size) collective(LC_FLOW_##flow, root, comm, comm == MPI_COMM_NULL ? 0 : (size))
#define NO_ROOT MPI_PROC_NULL
#define OUT_SIZE (out == MPI_IN_PLACE || is_aside(root) ? 0 : size_of(out_count, out_type))
#define IN_SIZE (in == MPI_IN_PLACE || is_aside(root) ? 0 : size_of(in_count, in_type))
#define OWN_SIZE (out == MPI_IN_PLACE ? size_of(in_count, in_type) : size_of(out_count, out_type))
#define OWN_SIZE_V (out == MPI_IN_PLACE ? 0 : size_of(out_count, out_type))
#define WHOLE_SIZE size_of(count, type)
#define ROOTED_SIZE (root == MPI_PROC_NULL ? 0 : size_of(count, type))

/* The calls that take counts. C is empty, or _c for MPI 4's forms with large counts. */
#define LC_COUNTED_CALLS(X, X4, C, N, D) \
    SEND_FORMS(X, C, N, Send, Isend, 0) \
    SEND_FORMS(X, C, N, Ssend, Issend, LC_MODE_SYNCHRONOUS) \
    SEND_FORMS(X, C, N, Bsend, Ibsend, LC_MODE_BUFFERED) \
    SEND_FORMS(X, C, N, Rsend, Irsend, LC_MODE_READY) \
    X(Recv##C, begin(call, RECEIVING); KEEP_STATUS, received(call, status), IN(N), FROM, COMM, STATUS) \
    X(Irecv##C, post(call, RECEIVING), posted(call, request), IN(N), FROM, COMM, REQUEST) \
    X(Recv_init##C, NOTHING, prepared(call, RECEIVING, comm, request), IN(N), FROM, COMM, REQUEST) \
    X(Sendrecv##C, begin(call, SENDING(0)); begin(call, RECEIVING); KEEP_STATUS, received(call, status), OUT(N), TO, IN(N), FROM, COMM, STATUS) \
    X(Sendrecv_replace##C, begin(call, REPLACING); begin(call, RECEIVING); KEEP_STATUS, received(call, status), IN(N), TO, FROM, COMM, STATUS) \
    X4(Isendrecv##C, post(call, SENDING(0)); post(call, RECEIVING), posted(call, request), OUT(N), TO, IN(N), FROM, COMM, REQUEST) \
    X4(Isendrecv_replace##C, post(call, REPLACING); post(call, RECEIVING), posted(call, request), IN(N), TO, FROM, COMM, REQUEST) \
    X(Mrecv##C, take(call, 0, message, size_of(in_count, in_type)); KEEP_STATUS, received(call, status), IN(N), MESSAGE, STATUS) \
    X(Imrecv##C, take(call, LC_MODE_REQUEST, message, size_of(in_count, in_type)), posted(call, request), IN(N), MESSAGE, REQUEST) \
    COLLECTIVE_FORMS(X, X4, C, Bcast, Ibcast, FROM_ROOT, root, ROOTED_SIZE, (void *, data), (N, count), (MPI_Datatype, type), ROOT, COMM) \
    COLLECTIVE_FORMS(X, X4, C, Scatter, Iscatter, FROM_ROOT, root, IN_SIZE, OUT(N), IN(N), ROOT, COMM) \
    COLLECTIVE_FORMS(X, X4, C, Scatterv, Iscatterv, FROM_ROOT, root, IN_SIZE, OUT_V(N, D), IN(N), ROOT, COMM) \
    COLLECTIVE_FORMS(X, X4, C, Gather, Igather, TO_ROOT, root, OUT_SIZE, OUT(N), IN(N), ROOT, COMM) \
    COLLECTIVE_FORMS(X, X4, C, Gatherv, Igatherv, TO_ROOT, root, OUT_SIZE, OUT(N), IN_V(N, D), ROOT, COMM) \
    COLLECTIVE_FORMS(X, X4, C, Reduce, Ireduce, TO_ROOT, root, ROOTED_SIZE, REDUCTION(N), ROOT, COMM) \
    COLLECTIVE_FORMS(X, X4, C, Allreduce, Iallreduce, ALL_TO_ALL, NO_ROOT, WHOLE_SIZE, REDUCTION(N), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Allgather, Iallgather, ALL_TO_ALL, NO_ROOT, OWN_SIZE, OUT(N), IN(N), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Allgatherv, Iallgatherv, ALL_TO_ALL, NO_ROOT, OWN_SIZE_V, OUT(N), IN_V(N, D), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Alltoall, Ialltoall, ALL_TO_ALL, NO_ROOT, OWN_SIZE, OUT(N), IN(N), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Alltoallv, Ialltoallv, ALL_TO_ALL, NO_ROOT, UNKNOWN_SIZE, OUT_V(N, D), IN_V(N, D), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Alltoallw, Ialltoallw, ALL_TO_ALL, NO_ROOT, UNKNOWN_SIZE, OUT_W(N, D), IN_W(N, D), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Reduce_scatter, Ireduce_scatter, ALL_TO_ALL, NO_ROOT, UNKNOWN_SIZE, REDUCTION(const N *), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Reduce_scatter_block, Ireduce_scatter_block, ALL_TO_ALL, NO_ROOT, WHOLE_SIZE, REDUCTION(N), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Scan, Iscan, SCAN, NO_ROOT, WHOLE_SIZE, REDUCTION(N), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Exscan, Iexscan, SCAN, NO_ROOT, WHOLE_SIZE, REDUCTION(N), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Neighbor_allgather, Ineighbor_allgather, NEIGHBORS, NO_ROOT, OWN_SIZE_V, OUT(N), IN(N), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Neighbor_allgatherv, Ineighbor_allgatherv, NEIGHBORS, NO_ROOT, OWN_SIZE_V, OUT(N), IN_V(N, D), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Neighbor_alltoall, Ineighbor_alltoall, NEIGHBORS, NO_ROOT, OWN_SIZE_V, OUT(N), IN(N), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Neighbor_alltoallv, Ineighbor_alltoallv, NEIGHBORS, NO_ROOT, UNKNOWN_SIZE, OUT_V(N, D), IN_V(N, D), COMM) \
    COLLECTIVE_FORMS(X, X4, C, Neighbor_alltoallw, Ineighbor_alltoallw, NEIGHBORS, NO_ROOT, UNKNOWN_SIZE, OUT_W(N, MPI_Aint), IN_W(N, MPI_Aint), COMM)

#define CHILD(X, Name, origin, ...) \
    X(Name, begin_child(call, 0, comm), made_child(call, LC_ORIGIN_##origin, made), COMM, __VA_ARGS__)
#define LATER_COPY(X, Name, ...) \
    X(Name, begin_child(call, LC_MODE_REQUEST, comm), made_child(call, LC_ORIGIN_COPY, made); posted(call, request), COMM, __VA_ARGS__)

#define LC_PLAIN_CALLS(X, X4) \
    X(Init, NOTHING, started(call), (int *, argc), (char ***, argv)) \
    X(Init_thread, NOTHING, started(call), (int *, argc), (char ***, argv), (int, required), (int *, provided)) \
    X(Abort, lc_call_open(call), NOTHING, COMM, (int, code)) \
    X(Buffer_detach, lc_call_open(call), NOTHING, (void *, buffer), (int *, size)) \
    X(Probe, begin(call, PROBING); KEEP_STATUS, received(call, status), FROM, COMM, STATUS) \
    X(Mprobe, post(call, PROBING); KEEP_STATUS, matched(call, message, status), FROM, COMM, MESSAGE, STATUS) \
    X(Iprobe, KEEP_STATUS, if (!poll_again(call, flag)) probed(call, PROBING, flag, NULL, status), FROM, COMM, FLAG, STATUS) \
    X(Improbe, KEEP_STATUS, if (!poll_again(call, flag)) probed(call, PROBING, flag, message, status), FROM, COMM, FLAG, MESSAGE, STATUS) \
    X(Start, lc_requests_start(call, 1, request), NOTHING, REQUEST) \
    X(Startall, lc_requests_start(call, count, requests), NOTHING, REQUESTS) \
    X(Cancel, lc_requests_cancel(call, request), NOTHING, REQUEST) \
    X(Request_free, lc_requests_free(call, request), NOTHING, REQUEST) \
    X(Wait, WAIT(1, request, &status, 1), lc_batch_end_all(&batch, NULL), REQUEST, STATUS) \
    X(Waitall, WAIT(count, requests, &statuses, count), lc_batch_end_all(&batch, NULL), REQUESTS, STATUSES) \
    X(Waitany, WAIT(count, requests, &status, 1), lc_batch_end_some(&batch, NULL, NULL, index), REQUESTS, (int *, index), STATUS) \
    X(Waitsome, WAIT(count, requests, &statuses, count), lc_batch_end_some(&batch, NULL, n_done, indices), REQUESTS, SOME, STATUSES) \
    X(Test, TEST(1, request, &status, 1), UNLESS_FOLDED(flag) lc_batch_end_all(&batch, flag), REQUEST, FLAG, STATUS) \
    X(Testall, TEST(count, requests, &statuses, count), UNLESS_FOLDED(flag) lc_batch_end_all(&batch, flag), REQUESTS, FLAG, STATUSES) \
    X(Testany, TEST(count, requests, &status, 1), UNLESS_FOLDED(flag) lc_batch_end_some(&batch, flag, NULL, index), REQUESTS, (int *, index), FLAG, STATUS) \
    X(Testsome, TEST(count, requests, &statuses, count), UNLESS_FOLDED(n_done) lc_batch_end_some(&batch, n_done, n_done, indices), REQUESTS, SOME, STATUSES) \
    X(Request_get_status, TEST(1, &handle, &status, 1), UNLESS_FOLDED(flag) lc_batch_end_all(&batch, flag), (MPI_Request, handle), FLAG, STATUS) \
    COLLECTIVE_FORMS(X, X4, , Barrier, Ibarrier, ALL_TO_ALL, NO_ROOT, UNKNOWN_SIZE, COMM) \
    CHILD(X, Comm_dup, COPY, NEW_COMM) \
    CHILD(X, Comm_dup_with_info, COPY, INFO, NEW_COMM) \
    LATER_COPY(X, Comm_idup, NEW_COMM, REQUEST) \
    LATER_COPY(X4, Comm_idup_with_info, INFO, NEW_COMM, REQUEST) \
    CHILD(X, Comm_create, CHILD, (MPI_Group, group), NEW_COMM) \
    CHILD(X, Comm_split, CHILD, (int, color), (int, key), NEW_COMM) \
    CHILD(X, Comm_split_type, CHILD, (int, type), (int, key), INFO, NEW_COMM) \
    CHILD(X, Intercomm_merge, CHILD, (int, high), NEW_COMM) \
    CHILD(X, Cart_create, CHILD, (int, n), (const int *, sizes), (const int *, periods), (int, reorder), NEW_COMM) \
    CHILD(X, Cart_sub, CHILD, (const int *, kept), NEW_COMM) \
    CHILD(X, Graph_create, CHILD, (int, n), (const int *, starts), (const int *, edges), (int, reorder), NEW_COMM) \
    CHILD(X, Dist_graph_create, CHILD, (int, n), (const int *, sources), (const int *, degrees), (const int *, targets), (const int *, weights), INFO, (int, reorder), NEW_COMM) \
    CHILD(X, Dist_graph_create_adjacent, CHILD, (int, n_in), (const int *, sources), (const int *, in_weights), (int, n_out), (const int *, targets), (const int *, out_weights), INFO, (int, reorder), NEW_COMM) \
    X(Comm_create_group, lc_call_open(call), made_by_members(call, tag, made), COMM, (MPI_Group, group), (int, tag), NEW_COMM) \
    X(Intercomm_create, lc_call_open(call), made_by_members(call, 0, made), COMM, (int, leader), (MPI_Comm, bridge), (int, other_leader), (int, tag), NEW_COMM) \
    X(Comm_accept, unmodelled(call), made_by_members(call, 0, made), (const char *, port), INFO, ROOT, COMM, NEW_COMM) \
    X(Comm_connect, unmodelled(call), made_by_members(call, 0, made), (const char *, port), INFO, ROOT, COMM, NEW_COMM) \
    X(Comm_free, forget(call, made), NOTHING, NEW_COMM) \
    X(Comm_disconnect, forget(call, made), NOTHING, NEW_COMM)

#define COUNT(X, Name, n) X(Name, unmodelled(call), NOTHING, WORDS_##n)
#define COUNT_LARGE(X, Name, n) COUNT(X, Name, n) COUNT(X, Name##_c, n)
#define COUNT_ACCESS(X, verb) \
    COUNT_LARGE(X, File_##verb, 5) COUNT_LARGE(X, File_##verb##_all, 5) COUNT_LARGE(X, File_##verb##_shared, 5) \
    COUNT_LARGE(X, File_##verb##_at, 6) COUNT_LARGE(X, File_##verb##_at_all, 6) COUNT_LARGE(X, File_##verb##_ordered, 5) \
    COUNT_LARGE(X, File_i##verb, 5) COUNT_LARGE(X, File_i##verb##_all, 5) COUNT_LARGE(X, File_i##verb##_shared, 5) \
    COUNT_LARGE(X, File_i##verb##_at, 6) COUNT_LARGE(X, File_i##verb##_at_all, 6) \
    COUNT_LARGE(X, File_##verb##_all_begin, 4) COUNT_LARGE(X, File_##verb##_at_all_begin, 5) COUNT_LARGE(X, File_##verb##_ordered_begin, 4) \
    COUNT(X, File_##verb##_all_end, 3) COUNT(X, File_##verb##_at_all_end, 3) COUNT(X, File_##verb##_ordered_end, 3)

/* The calls whose parameters the recorder does not read. MPI_Finalize has none, and is given a
 * word so that it fits the table. */
#define LC_OPAQUE_CALLS(X) \
    X(Finalize, finalizing(call), finalized(call), WORDS_1) \
    X(Buffer_detach_c, lc_call_open(call), NOTHING, WORDS_2) \
    COUNT_LARGE(X, Win_create, 6) COUNT_LARGE(X, Win_allocate, 6) COUNT_LARGE(X, Win_allocate_shared, 6) \
    COUNT(X, Win_create_dynamic, 3) COUNT(X, Win_free, 1) COUNT(X, Win_fence, 2) \
    COUNT(X, Win_start, 3) COUNT(X, Win_complete, 1) COUNT(X, Win_post, 3) COUNT(X, Win_wait, 1) \
    COUNT(X, Win_lock, 4) COUNT(X, Win_unlock, 2) COUNT(X, Win_lock_all, 2) COUNT(X, Win_unlock_all, 1) \
    COUNT(X, Win_flush, 2) COUNT(X, Win_flush_all, 1) COUNT(X, Win_flush_local, 2) COUNT(X, Win_flush_local_all, 1) \
    COUNT_LARGE(X, Put, 8) COUNT_LARGE(X, Get, 8) COUNT_LARGE(X, Accumulate, 9) COUNT_LARGE(X, Get_accumulate, 12) \
    COUNT_LARGE(X, Rput, 9) COUNT_LARGE(X, Rget, 9) COUNT_LARGE(X, Raccumulate, 10) COUNT_LARGE(X, Rget_accumulate, 13) \
    COUNT(X, Fetch_and_op, 7) COUNT(X, Compare_and_swap, 7) \
    COUNT(X, File_open, 5) COUNT(X, File_close, 1) COUNT(X, File_sync, 1) COUNT(X, File_set_view, 6) \
    COUNT(X, File_set_size, 2) COUNT(X, File_preallocate, 2) COUNT(X, File_set_atomicity, 2) \
    COUNT(X, File_set_info, 2) COUNT(X, File_seek_shared, 3) COUNT(X, File_get_position_shared, 2) \
    COUNT_ACCESS(X, read) COUNT_ACCESS(X, write) \
    COUNT(X, Psend_init, 9) COUNT(X, Precv_init, 9) \
    COUNT(X, Comm_spawn, 8) COUNT(X, Comm_spawn_multiple, 9) COUNT(X, Comm_join, 2) \
    COUNT(X, Comm_create_from_group, 5) COUNT(X, Intercomm_create_from_groups, 8)

#define LC_TYPED_CALLS(X, X4) \
    LC_PLAIN_CALLS(X, X4) \
    LC_COUNTED_CALLS(X, X4, , int, int) \
    LC_COUNTED_CALLS(X4, X4, _c, MPI_Count, MPI_Aint)

#define LC_CALLS(X) LC_TYPED_CALLS(X, X) LC_OPAQUE_CALLS(X)

/* clang-format on */

#define LC_CALL_ID(Name, ...) LC_CALL_##Name,
typedef enum { LC_CALLS(LC_CALL_ID) LC_N_CALLS } LcCallId;

typedef void (*LcFunction)(void);

/* The one function that a recorder exports. It is given the names of the calls, and the library's own
 * functions as `entries`. It replaces each with a wrapper, which takes the caller's address as one more
 * argument. */
typedef void (*LcAttachFunc)(const char *const *names, LcFunction *entries);
#define LC_ATTACH_NAME "lc_recorder_attach"
