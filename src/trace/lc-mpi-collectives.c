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
    guint32 collective;
    guint32 rank;
    gint32 root;
    LcFlow flow;
} Call;

typedef struct {
    const LcMatching *matching;
    GArray *calls;
    GArray *collectives;
    LcMember *members;
    Call **sorted;        /* as the members */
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

static void list_calls(Linker *linker, guint32 rank, guint32 process)
{
    const LcTrace *trace = linker->matching->trace;
    gint64 kinds[LC_BLOCK_ROWS];

    for (guint32 index = 0; index < trace->processes[process].n_events; index += LC_BLOCK_ROWS) {
        const LcBlock *block = lc_trace_block(trace, process, index);

        lc_block_unpack(block, LC_COLUMN_KIND, 0, block->n_rows, kinds);
        for (guint row = 0; row < block->n_rows; row++) {
            if (kinds[row] == LC_KIND_ENTER) {
                LcEventId enter = trace->processes[process].first_event + index + row;
                Call call = {{enter, lc_matching_ending(linker->matching, enter)}, .rank = rank};

                g_array_append_val(linker->calls, call);
            }
        }
    }
}

/* Returns FALSE if the call never said which communicator it is on. */
static gboolean number_call(Linker *linker, GHashTable *all_series, Call *call)
{
    const LcTrace *trace = linker->matching->trace;
    LcEventId event = call->member.leave != LC_NO_EVENT ? call->member.leave : call->member.enter;
    guint32 process = lc_trace_process_of(trace, event);
    LcStringId communicator = (LcStringId)lc_trace_cell(trace, process, event, LC_COLUMN_COMMUNICATOR);

    if (communicator == 0)
        return FALSE;

    Series *series = g_hash_table_lookup(all_series, GUINT_TO_POINTER(communicator));
    if (series == NULL) {
        series = g_new0(Series, 1);
        series->operations = g_array_new(FALSE, FALSE, sizeof(guint32));
        g_hash_table_insert(all_series, GUINT_TO_POINTER(communicator), series);
    }
    series->n_calls = series->rank == call->rank ? series->n_calls + 1 : 1;
    series->rank = call->rank;
    call->root = (gint32)lc_trace_cell(trace, process, event, LC_COLUMN_PARTNER);
    call->flow = lc_flow_from_flags((guint32)lc_trace_cell(trace, process, event, LC_COLUMN_FLAGS));
    if (series->n_calls > series->operations->len) {
        LcCollective collective = {.flow = call->flow, .communicator = communicator};

        g_array_append_val(series->operations, linker->collectives->len);
        g_array_append_val(linker->collectives, collective);
    }
    call->collective = g_array_index(series->operations, guint32, series->n_calls - 1);
    g_array_index(linker->collectives, LcCollective, call->collective).n_members++;
    return TRUE;
}

static void find_operations(Linker *linker)
{
    const LcMatching *matching = linker->matching;
    g_autoptr(GHashTable) all_series = g_hash_table_new_full(NULL, NULL, NULL, series_free);

    for (guint32 rank = 0; rank < matching->trace->totals->n_processes; rank++) {
        guint first = linker->calls->len;
        guint kept = first;

        if (matching->trace->processes[rank].leader != rank)
            continue;
        for (guint32 thread = rank; thread != LC_NO_PROCESS; thread = matching->next_thread[thread])
            list_calls(linker, rank, thread);

        Call *calls = (Call *)linker->calls->data;
        if (matching->next_thread[rank] != LC_NO_PROCESS && linker->calls->len > first)
            lc_matching_sort_by_time(matching, calls + first, linker->calls->len - first, sizeof(Call));
        for (guint i = first; i < linker->calls->len; i++) {
            if (number_call(linker, all_series, &calls[i]))
                calls[kept++] = calls[i];
        }
        g_array_set_size(linker->calls, kept);
    }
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

static void connect_neighbors(Linker *linker, const LcCollective *collective, Call *const *calls)
{
    const LcMpi *mpi = linker->matching->mpi;

    for (guint32 i = 0; i < collective->n_members; i++) {
        const GArray *sources = lc_map_get_pointer(
            &mpi->neighbors, lc_mpi_neighbors_key(collective->communicator, calls[i]->rank));

        if (sources != NULL)
            connect_sides(linker, (Side){(const guint32 *)sources->data, sources->len},
                          (Side){&calls[i]->rank, 1});
        else if (mpi->pairs_messages && linker->n_lonely++ == 0)
            linker->first_lonely = calls[i]->member.enter;
    }
}

static void connect_members(Linker *linker, const LcCollective *collective, Call *const *calls, gint32 root)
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
        connect_neighbors(linker, collective, calls);
    }
}

static void link_operation(Linker *linker, LcCollective *collective)
{
    Call *const *calls = &linker->sorted[collective->first_member];
    const Call *dissenter = NULL;
    gint32 root = LC_NO_PARTNER;

    /* On an intercommunicator, the root's own group does not learn who it is. */
    for (guint32 i = 0; i < collective->n_members; i++) {
        if (dissenter == NULL && (calls[i]->flow != collective->flow ||
                                  (root >= 0 && calls[i]->root >= 0 && calls[i]->root != root)))
            dissenter = calls[i];
        root = MAX(root, calls[i]->root);
        linker->of_rank[calls[i]->rank] = calls[i];
    }
    if (dissenter == NULL) {
        connect_members(linker, collective, calls, root);
    } else {
        collective->flow = LC_FLOW_NONE;
        if (linker->n_mismatches++ == 0)
            linker->first_mismatch = dissenter->member.enter;
    }
    for (guint32 i = 0; i < collective->n_members; i++)
        linker->of_rank[calls[i]->rank] = NULL;
}

static void sort_calls(Linker *linker, GArray *memberships)
{
    guint32 position = 0;

    for (guint i = 0; i < linker->collectives->len; i++) {
        LcCollective *collective = &g_array_index(linker->collectives, LcCollective, i);

        collective->first_member = position;
        position += collective->n_members;
        collective->n_members = 0;
    }
    g_array_set_size(memberships, linker->calls->len);
    for (guint i = 0; i < linker->calls->len; i++) {
        Call *call = &g_array_index(linker->calls, Call, i);
        LcCollective *collective = &g_array_index(linker->collectives, LcCollective, call->collective);

        position = collective->first_member + collective->n_members++;
        linker->sorted[position] = call;
        linker->members[position] = call->member;
        g_array_index(memberships, LcMembership, i) = (LcMembership){call->member.enter, call->collective};
    }
    if (linker->matching->has_threads)
        g_array_sort(memberships, lc_compare_uint32);
}

gboolean lc_matching_link_collectives(const LcMatching *matching, GError **error)
{
    LcTrace *trace = matching->trace;
    guint n_enters = (guint)trace->totals->n_of_kind[LC_KIND_ENTER];
    g_autoptr(GArray) calls = g_array_sized_new(FALSE, FALSE, sizeof(Call), n_enters);
    g_autoptr(GArray) collectives = g_array_new(FALSE, FALSE, sizeof(LcCollective));
    g_autoptr(GArray) memberships = g_array_new(FALSE, FALSE, sizeof(LcMembership));
    g_autofree Call **sorted = g_new(Call *, n_enters);
    g_autofree const Call **of_rank = g_new0(const Call *, trace->totals->n_processes);
    Linker linker = {matching, calls, collectives, .sorted = sorted, .of_rank = of_rank};

    if (n_enters == 0)
        return TRUE;
    find_operations(&linker);
    linker.members = lc_trace_add_section(trace, LC_SECTION_MEMBERS, calls->len * sizeof(LcMember), error);
    if (linker.members == NULL)
        return FALSE;
    sort_calls(&linker, memberships);
    for (guint i = 0; i < collectives->len; i++)
        link_operation(&linker, &g_array_index(collectives, LcCollective, i));
    trace->totals->n_collectives = collectives->len;
    lc_matching_warn(matching, LC_CAUSE_MISMATCHED_COLLECTIVE, linker.first_mismatch, linker.n_mismatches);
    lc_matching_warn(matching, LC_CAUSE_UNKNOWN_NEIGHBORS, linker.first_lonely, linker.n_lonely);
    return lc_trace_store_array(trace, LC_SECTION_COLLECTIVES, collectives, error) &&
           lc_trace_store_array(trace, LC_SECTION_MEMBERSHIPS, memberships, error);
}
