/* Writes how each communicator came about, and who is in it. From that alone the reader tells
 * which are the same on different ranks, so the recorder sends no message of its own. */
#include "recorder/lc-recorder.h"

static LcMap by_handle;
static uint32_t n_communicators;

static uint64_t key_of(MPI_Comm comm)
{
    return (uint64_t)(uintptr_t)comm;
}

/* As runs with a constant step, since most groups are regular. Frees the group. */
static void put_group(MPI_Group group)
{
    MPI_Group world;
    int size;

    PMPI_Group_size(group, &size);

    int *own = lc_allocate(2 * (size_t)size, sizeof *own);
    int *ranks = own + size;
    for (int i = 0; i < size; i++)
        own[i] = i;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, size, own, world, ranks);
    for (int i = 0; i < size; i++)
        ranks[i] = ranks[i] == MPI_UNDEFINED ? -1 : ranks[i];
    lc_put((uint64_t)size);
    for (int first = 0, end; first < size; first = end) {
        int step = first + 1 < size ? ranks[first + 1] - ranks[first] : 0;

        for (end = first + 1; end < size && ranks[end] - ranks[end - 1] == step;)
            end++;
        lc_put((uint64_t)(end - first));
        lc_put(lc_zigzag(ranks[first]));
        lc_put(lc_zigzag(step));
    }
    free(own);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
}

static void put_groups(MPI_Comm comm)
{
    MPI_Group group;
    int is_inter;

    PMPI_Comm_group(comm, &group);
    put_group(group);
    PMPI_Comm_test_inter(comm, &is_inter);
    if (is_inter) {
        PMPI_Comm_remote_group(comm, &group);
        put_group(group);
    } else {
        lc_put(0);
    }
}

uint32_t lc_communicator_define(MPI_Comm comm, LcRecordOrigin origin, uint32_t parent, uint32_t detail)
{
    lc_put(LC_RECORD_COMMUNICATOR);
    lc_put(origin);
    lc_put(parent);
    lc_put(detail);
    if (origin == LC_ORIGIN_CHILD || origin == LC_ORIGIN_MEMBERS)
        put_groups(comm);
    n_communicators++;
    if (comm != MPI_COMM_NULL) {
        LcCommunicator *communicator = lc_allocate(1, sizeof *communicator);

        communicator->number = n_communicators;
        lc_communicator_forget(comm);
        lc_map_set_pointer(&by_handle, key_of(comm), communicator);
    }
    return n_communicators;
}

void lc_communicators_start(void)
{
    lc_communicator_define(MPI_COMM_WORLD, LC_ORIGIN_WORLD, 0, 0);
}

LcCommunicator *lc_communicator_find(MPI_Comm comm)
{
    static LcCommunicator none;
    LcCommunicator *known = lc_map_get_pointer(&by_handle, key_of(comm));

    if (known != NULL)
        return known;
    if (comm == MPI_COMM_NULL)
        return &none;
    lc_communicator_define(comm, comm == MPI_COMM_SELF ? LC_ORIGIN_SELF : LC_ORIGIN_MEMBERS, 0, 0);
    return lc_map_get_pointer(&by_handle, key_of(comm));
}

void lc_communicator_forget(MPI_Comm comm)
{
    free(lc_map_take_pointer(&by_handle, key_of(comm)));
}

/* The ranks that this one receives from, of which some may be MPI_PROC_NULL. */
static int *list_sources(MPI_Comm comm, int *count)
{
    int topology = MPI_UNDEFINED;
    int rank;
    int n_targets = 0;
    int is_weighted;

    *count = 0;
    PMPI_Topo_test(comm, &topology);
    PMPI_Comm_rank(comm, &rank);
    if (topology == MPI_CART)
        PMPI_Cartdim_get(comm, count);
    else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, rank, count);
    else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, count, &n_targets, &is_weighted);

    size_t room = (size_t)*count + (size_t)n_targets + 1;
    int *sources = lc_allocate(4 * room, sizeof *sources);
    if (topology == MPI_CART) {
        for (int axis = 0; axis < *count; axis++)
            PMPI_Cart_shift(comm, axis, 1, &sources[axis], &sources[*count + axis]);
        *count *= 2;
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors(comm, rank, *count, sources);
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors(comm, *count, sources, sources + room, n_targets, sources + 2 * room,
                                  sources + 3 * room);
    }
    return sources;
}

void lc_communicator_put_neighbors(MPI_Comm comm)
{
    LcCommunicator *communicator = lc_communicator_find(comm);
    int count;

    if (communicator->has_neighbors || communicator->number == 0)
        return;
    communicator->has_neighbors = true;

    int *sources = list_sources(comm, &count);
    lc_put(LC_RECORD_NEIGHBORS);
    lc_put(communicator->number);
    lc_put((uint64_t)count);
    for (int i = 0; i < count; i++)
        lc_put(sources[i] < 0 ? LC_PEER_NONE : LC_PEER_FIRST + (uint64_t)sources[i]);
    free(sources);
}
