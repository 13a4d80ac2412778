/* Finds the collective operations, and links their members by data flow. The n-th collective that
 * each rank enters on a communicator is one operation. Its edges meet in junctions, so that their
 * number follows that of the members. */
#include "trace/lc-mpi-private.h"

#include "trace/lc-collective.h"

#define NONE G_MAXUINT32

/* A communicator that has collectives. */
typedef struct {
    guint32 rank; /* whose calls are being counted */
    guint32 n_calls;
    GArray *operations;
} Series;

/* What a member says of its operation. */
typedef struct {
    LcMember member;
    union {
        LcStringId communicator;
        guint32 collective; /* once it is numbered */
    };
    gint32 root;
    guint32 rank : 29;
    guint32 flow : 3;
} Call;

typedef struct {
    const LcMatching *matching;
    Call *calls; /* process by process, and then rank by rank */
    guint32 n_calls;
    guint32 *first_calls; /* by block */
    GArray *collectives;
    LcMember *members;
    guint32 *sorted;      /* the calls, in the order of the members */
    const Call **of_rank; /* in the operation at hand; otherwise NULL */
    LcEventId first_mismatch;
    guint64 n_mismatches;
    LcEventId first_lonely;
    guint64 n_lonely;
} Linker;

static void series_free(gpointer data)
{
    g_array_unref(((Series *)data)->operations);
    g_free(data);
}

static guint32 *first_call_of(const Linker *linker, guint32 process, guint32 index)
{
    return &linker->first_calls[linker->matching->trace->processes[process].first_block +
                                (index >> LC_BLOCK_SHIFT)];
}

static void count_calls(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Linker *linker = data;
    guint16 rows[LC_BLOCK_ROWS];

    *first_call_of(linker, process, first_index) = lc_block_select(
        lc_trace_block(linker->matching->trace, process, first_index), LC_COLUMN_KIND, LC_KIND_ENTER, rows);
}

static void list_calls(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Linker *linker = data;
    const LcTrace *trace = linker->matching->trace;
    const LcProcess *entry = &trace->processes[process];
    Call *calls = &linker->calls[*first_call_of(linker, process, first_index)];
    guint16 rows[LC_BLOCK_ROWS];
    guint count =
        lc_block_select(lc_trace_block(trace, process, first_index), LC_COLUMN_KIND, LC_KIND_ENTER, rows);

    for (guint i = 0; i < count; i++) {
        LcEventId enter = entry->first_event + first_index + rows[i];
        LcEventId leave = lc_matching_ending(linker->matching, enter);
        LcEventId event = leave != LC_NO_EVENT ? leave : enter;
        guint32 thread =
            event - entry->first_event < entry->n_events ? process : lc_trace_process_of(trace, event);
        guint32 index = event - trace->processes[thread].first_event;
        const LcBlock *block = lc_trace_block(trace, thread, index);

        calls[i] = (Call){
            {enter, leave},
            {(LcStringId)lc_block_get(block, LC_COLUMN_COMMUNICATOR, lc_block_row(index))},
            (gint32)lc_block_get(block, LC_COLUMN_PARTNER, lc_block_row(index)),
            entry->leader & 0x1fffffff,
            lc_flow_from_flags((guint32)lc_block_get(block, LC_COLUMN_FLAGS, lc_block_row(index))) & 7};
    }
}

/* A rank's calls lie together, and those of its threads in the order of time. */
static void gather_calls(Linker *linker)
{
    const LcMatching *matching = linker->matching;
    const LcTrace *trace = matching->trace;
    g_autofree guint32 *starts = g_new0(guint32, trace->totals->n_processes + 1);

    lc_trace_for_each_block(trace, count_calls, linker);
    for (guint32 rank = 0; rank < trace->totals->n_processes; rank++) {
        for (guint32 thread = rank; thread != LC_NO_PROCESS && trace->processes[rank].leader == rank;
             thread = matching->next_thread[thread]) {
            for (guint32 index = 0; index < trace->processes[thread].n_events; index += LC_BLOCK_ROWS) {
                guint32 count = *first_call_of(linker, thread, index);

                *first_call_of(linker, thread, index) = linker->n_calls;
                linker->n_calls += count;
            }
        }
        starts[rank + 1] = linker->n_calls;
    }
    lc_trace_for_each_block(trace, list_calls, linker);
    for (guint32 rank = 0; rank < trace->totals->n_processes; rank++) {
        if (matching->next_thread[rank] != LC_NO_PROCESS)
            lc_matching_sort_by_time(matching, &linker->calls[starts[rank]], starts[rank + 1] - starts[rank],
                                     sizeof(Call));
    }
}

static void number_call(Linker *linker, LcMap *all_series, Call *call)
{
    Series *series = lc_map_get_pointer(all_series, call->communicator);

    if (series == NULL) {
        series = g_new0(Series, 1);
        series->operations = g_array_new(FALSE, FALSE, sizeof(guint32));
        lc_map_set_pointer(all_series, call->communicator, series);
    }
    series->n_calls = series->rank == call->rank ? series->n_calls + 1 : 1;
    series->rank = call->rank;
    if (series->n_calls > series->operations->len) {
        LcCollective collective = {.flow = call->flow, .communicator = call->communicator};

        g_array_append_val(series->operations, linker->collectives->len);
        g_array_append_val(linker->collectives, collective);
    }
    call->collective = g_array_index(series->operations, guint32, series->n_calls - 1);
    g_array_index(linker->collectives, LcCollective, call->collective).n_members++;
}

/* Drops the calls that never said which communicator they are on. */
static void find_operations(Linker *linker)
{
    LcMap all_series = {0};
    guint32 n_kept = 0;

    gather_calls(linker);
    for (guint32 i = 0; i < linker->n_calls; i++) {
        if (linker->calls[i].communicator != 0) {
            linker->calls[n_kept] = linker->calls[i];
            number_call(linker, &all_series, &linker->calls[n_kept++]);
        }
    }
    linker->n_calls = n_kept;
    lc_map_clear(&all_series, series_free);
}

/* Some ranks of an operation; those that never entered it are passed over. */
typedef LcMpiPeers Side;

static const Call *call_at(const Linker *linker, Side side, guint32 position)
{
    return side.ranks[position] < linker->matching->trace->totals->n_processes
               ? linker->of_rank[side.ranks[position]]
               : NULL;
}

/* Whoever leaves on one side follows all who entered on the other. */
static void connect_sides(const Linker *linker, Side from, Side to)
{
    LcLinking *linking = linker->matching->linking;
    guint32 junction = lc_linking_add_junction(linking);

    for (guint32 i = 0; i < from.count; i++) {
        if (call_at(linker, from, i) != NULL)
            lc_linking_add(linking, call_at(linker, from, i)->member.enter, junction);
    }
    for (guint32 i = 0; i < to.count; i++) {
        if (call_at(linker, to, i) != NULL && call_at(linker, to, i)->member.leave != LC_NO_EVENT)
            lc_linking_add(linking, junction, call_at(linker, to, i)->member.leave);
    }
}

static void connect_scan(const Linker *linker, Side side)
{
    LcLinking *linking = linker->matching->linking;
    guint32 lower = NONE;

    for (guint32 i = 0; i < side.count; i++) {
        const Call *call = call_at(linker, side, i);

        if (call == NULL)
            continue;

        guint32 junction = lc_linking_add_junction(linking);
        if (lower != NONE && call->member.leave != LC_NO_EVENT)
            lc_linking_add(linking, lower, call->member.leave);
        if (lower != NONE)
            lc_linking_add(linking, lower, junction);
        lc_linking_add(linking, call->member.enter, junction);
        lower = junction;
    }
}

static const Call *member_call(const Linker *linker, const LcCollective *collective, guint32 position)
{
    return &linker->calls[linker->sorted[collective->first_member + position]];
}

static void connect_neighbors(Linker *linker, const LcCollective *collective)
{
    const LcMpi *mpi = linker->matching->mpi;

    for (guint32 i = 0; i < collective->n_members; i++) {
        const Call *call = member_call(linker, collective, i);
        guint32 rank = call->rank;
        const GArray *sources =
            lc_map_get_pointer(&mpi->neighbors, lc_mpi_neighbors_key(collective->communicator, rank));

        if (sources != NULL)
            connect_sides(linker, (Side){(const guint32 *)sources->data, sources->len}, (Side){&rank, 1});
        else if (mpi->pairs_messages && linker->n_lonely++ == 0)
            linker->first_lonely = call->member.enter;
    }
}

static void connect_members(Linker *linker, const LcCollective *collective, gint32 root)
{
    const LcMpiGroup *group =
        g_hash_table_lookup(linker->matching->mpi->groups, GUINT_TO_POINTER(collective->communicator));
    guint32 root_rank = (guint32)root;

    if (group == NULL || collective->n_members < 2)
        return;

    Side local = {group->ranks, group->n_local};
    Side remote = {group->ranks + group->n_local, group->n_remote};
    if (collective->flow == LC_FLOW_ALL_TO_ALL) {
        connect_sides(linker, local, remote.count > 0 ? remote : local);
        if (remote.count > 0)
            connect_sides(linker, remote, local);
    } else if (collective->flow == LC_FLOW_FROM_ROOT && root >= 0) {
        connect_sides(linker, (Side){&root_rank, 1}, lc_mpi_peers(group, root_rank));
    } else if (collective->flow == LC_FLOW_TO_ROOT && root >= 0) {
        connect_sides(linker, lc_mpi_peers(group, root_rank), (Side){&root_rank, 1});
    } else if (collective->flow == LC_FLOW_SCAN) {
        connect_scan(linker, local);
    } else if (collective->flow == LC_FLOW_NEIGHBORS) {
        connect_neighbors(linker, collective);
    }
}

static void link_operation(Linker *linker, LcCollective *collective)
{
    const Call *dissenter = NULL;
    gint32 root = LC_NO_PARTNER;

    /* On an intercommunicator, the root's own group does not learn who it is. */
    for (guint32 i = 0; i < collective->n_members; i++) {
        const Call *call = member_call(linker, collective, i);

        if (dissenter == NULL &&
            (call->flow != collective->flow || (root >= 0 && call->root >= 0 && call->root != root)))
            dissenter = call;
        root = MAX(root, call->root);
        linker->of_rank[call->rank] = call;
        linker->members[collective->first_member + i] = call->member;
    }
    if (dissenter == NULL) {
        connect_members(linker, collective, root);
    } else {
        collective->flow = LC_FLOW_NONE;
        if (linker->n_mismatches++ == 0)
            linker->first_mismatch = dissenter->member.enter;
    }
    for (guint32 i = 0; i < collective->n_members; i++)
        linker->of_rank[member_call(linker, collective, i)->rank] = NULL;
}

static void sort_calls(Linker *linker, LcMembership *memberships)
{
    guint32 position = 0;

    for (guint i = 0; i < linker->collectives->len; i++) {
        LcCollective *collective = &g_array_index(linker->collectives, LcCollective, i);

        collective->first_member = position;
        position += collective->n_members;
        collective->n_members = 0;
    }
    for (guint32 i = 0; i < linker->n_calls; i++) {
        const Call *call = &linker->calls[i];
        LcCollective *collective = &g_array_index(linker->collectives, LcCollective, call->collective);

        linker->sorted[collective->first_member + collective->n_members++] = i;
        memberships[i] = (LcMembership){call->member.enter, call->collective};
    }
    if (linker->matching->has_threads)
        qsort(memberships, linker->n_calls, sizeof *memberships, lc_compare_uint32);
}

gboolean lc_matching_link_collectives(const LcMatching *matching, GError **error)
{
    LcTrace *trace = matching->trace;
    gsize n_enters = trace->totals->n_of_kind[LC_KIND_ENTER];

    if (n_enters == 0)
        return TRUE;

    g_autoptr(LcArena) arena = lc_arena_new();
    g_autoptr(GArray) collectives = g_array_new(FALSE, FALSE, sizeof(LcCollective));
    g_autofree guint32 *first_calls = g_new(guint32, trace->n_blocks);
    g_autofree const Call **of_rank = g_new0(const Call *, trace->totals->n_processes);
    Linker linker = {
        .matching = matching, .first_calls = first_calls, .collectives = collectives, .of_rank = of_rank};
    LcMembership *memberships;
    if ((linker.calls = lc_arena_alloc(arena, n_enters * sizeof(Call), error)) == NULL ||
        (linker.sorted = lc_arena_alloc(arena, n_enters * sizeof(guint32), error)) == NULL)
        return FALSE;
    find_operations(&linker);
    if ((linker.members = lc_trace_add_section(trace, LC_SECTION_MEMBERS, linker.n_calls * sizeof(LcMember),
                                               error)) == NULL ||
        (memberships = lc_trace_add_section(trace, LC_SECTION_MEMBERSHIPS,
                                            linker.n_calls * sizeof *memberships, error)) == NULL)
        return FALSE;
    sort_calls(&linker, memberships);
    for (guint i = 0; i < collectives->len; i++)
        link_operation(&linker, &g_array_index(collectives, LcCollective, i));
    trace->totals->n_collectives = collectives->len;
    lc_matching_warn(matching, LC_CAUSE_MISMATCHED_COLLECTIVE, linker.first_mismatch, linker.n_mismatches);
    lc_matching_warn(matching, LC_CAUSE_UNKNOWN_NEIGHBORS, linker.first_lonely, linker.n_lonely);
    return lc_trace_store_array(trace, LC_SECTION_COLLECTIVES, collectives, error);
}
