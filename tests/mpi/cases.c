/* One small run for each name; tests/test-record.c says what each must give. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank;
static int size;
static int data[4096];
static int more[4096];
static MPI_Request requests[64];
static MPI_Status statuses[64];

static void expect(int condition)
{
    if (!condition)
        MPI_Abort(WORLD, 9);
}

static void nothing_active(void)
{
    int index;
    int flag;

    requests[0] = requests[1] = MPI_REQUEST_NULL;
    MPI_Waitany(2, requests, &index, IGNORE);
    expect(index == MPI_UNDEFINED);
    MPI_Testany(2, requests, &index, &flag, IGNORE);
    expect(index == MPI_UNDEFINED && flag);
    MPI_Waitsome(2, requests, &index, data, statuses);
    expect(index == MPI_UNDEFINED);
    MPI_Testsome(2, requests, &index, data, statuses);
}

static void one_handle(void)
{
    for (int i = 0; i < 40; i++) {
        if (rank == 0)
            MPI_Isend(data, 1, MPI_INT, 1, i, WORLD, &requests[i]);
        else
            MPI_Recv(data, 1, MPI_INT, 0, i, WORLD, IGNORE);
    }
    if (rank == 0) {
        MPI_Wait(&requests[5], IGNORE);
        MPI_Waitall(40, requests, statuses);
    }
}

static void no_process(void)
{
    MPI_Message message;

    MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Isend(more, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Sendrecv(more, 1, MPI_INT, MPI_PROC_NULL, 0, data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(data, 1, MPI_INT, &message, IGNORE);
    if (rank == 0)
        MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
    else
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void cancel(void)
{
    int is_cancelled = 0;

    if (rank == 1) {
        MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &requests[0]);
        MPI_Irecv(more, 1, MPI_INT, 0, 0, WORLD, &requests[1]);
        MPI_Cancel(&requests[0]);
        MPI_Cancel(&requests[1]);
        MPI_Wait(&requests[0], statuses);
        MPI_Request_free(&requests[1]);
        MPI_Test_cancelled(statuses, &is_cancelled);
        expect(is_cancelled);
    }
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
    else
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void ignored_types(void)
{
    MPI_Datatype at_root = rank == 0 ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Datatype elsewhere = rank == 0 ? MPI_DATATYPE_NULL : MPI_INT;

    MPI_Gather(rank == 0 ? MPI_IN_PLACE : data, 1, elsewhere, more, 1, at_root, 0, WORLD);
    MPI_Scatter(data, 1, at_root, rank == 0 ? MPI_IN_PLACE : more, 1, elsewhere, 0, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 5, MPI_DATATYPE_NULL, more, 1, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 5, MPI_DATATYPE_NULL, more, 1, MPI_INT, WORLD);
}

static void errors(void)
{
    int class;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    expect(MPI_Send(data, 1, MPI_INT, size, 0, WORLD) != MPI_SUCCESS);
    expect(MPI_Irecv(data, 1, MPI_INT, size, 0, WORLD, requests) != MPI_SUCCESS);
    for (int i = 0; i < 3 && rank == 0; i++)
        MPI_Send(data, 2, MPI_INT, 1, 0, WORLD);
    if (rank == 1) {
        MPI_Error_class(MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE), &class);
        expect(class == MPI_ERR_TRUNCATE);
        MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, requests);
        expect(MPI_Waitall(1, requests, statuses) != MPI_SUCCESS);
        MPI_Recv(data, 3, MPI_INT, 0, 0, WORLD, IGNORE);
    }
}

static void polls(void)
{
    int flag;

    if (rank == 1)
        MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, requests);
    for (int i = 0; i < 50000 && rank == 1; i++) {
        MPI_Test(requests, &flag, IGNORE);
        MPI_Iprobe(0, 1, WORLD, &flag, IGNORE);
    }
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Ssend(data, 1, MPI_INT, 1, 0, WORLD);
    else
        MPI_Waitany(1, requests, &flag, IGNORE);
}

static void probes(void)
{
    MPI_Message message;

    for (int tag = 0; tag < 2 && rank == 0; tag++)
        MPI_Send(data, 1, MPI_INT, 1, tag, WORLD);
    if (rank == 1) {
        MPI_Probe(0, 1, WORLD, IGNORE);
        MPI_Mprobe(0, MPI_ANY_TAG, WORLD, &message, IGNORE);
        MPI_Irecv(more, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD, &requests[0]);
        MPI_Imrecv(data, 1, MPI_INT, &message, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, requests);
        MPI_Request_free(requests);
    }
}

static void world_collectives(void)
{
    int counts[] = {1, 1, 1, 1};
    int places[] = {0, 1, 2, 3};

    MPI_Bcast(data, 3, MPI_INT, 1, WORLD);
    MPI_Reduce(data, more, 1, MPI_INT, MPI_SUM, 2, WORLD);
    MPI_Scan(data, more, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Alltoallv(data, counts, places, MPI_INT, more, counts, places, MPI_INT, WORLD);
    MPI_Ibarrier(WORLD, &requests[0]);
    MPI_Igatherv(data, 1, MPI_INT, more, counts, places, MPI_INT, 3, WORLD, &requests[1]);
    MPI_Wait(&requests[1], IGNORE);
    MPI_Wait(&requests[0], IGNORE);
}

static void collectives(void)
{
    MPI_Comm line;
    MPI_Comm backwards;
    MPI_Comm half;
    MPI_Comm between;
    MPI_Comm copy;

    world_collectives();
    MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(data, 1, MPI_INT, more, 1, MPI_INT, line);
    MPI_Comm_split(WORLD, 0, -rank, &backwards);
    MPI_Exscan(data, more, 1, MPI_INT, MPI_SUM, backwards);
    MPI_Comm_split(WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 0, &between);
    MPI_Bcast(data, 1, MPI_INT, rank < 2 ? 1 : rank == 3 ? MPI_ROOT : MPI_PROC_NULL, between);
    MPI_Allreduce(data, more, 1, MPI_INT, MPI_SUM, between);
    MPI_Comm_idup(half, &copy, requests);
    MPI_Wait(requests, IGNORE);
    MPI_Barrier(copy);
    MPI_Barrier(MPI_COMM_SELF);
}

/* Handles come back after a free, and one group may make several communicators. */
static void communicators(void)
{
    MPI_Group group;
    MPI_Comm comms[3];

    MPI_Comm_group(WORLD, &group);
    for (int round = 0; round < 3; round++) {
        MPI_Comm_create_group(WORLD, group, 0, &comms[0]);
        MPI_Comm_create_group(WORLD, group, 0, &comms[1]);
        MPI_Comm_dup(comms[1], &comms[2]);
        for (int i = 0; i < 3; i++) {
            if (rank == 0)
                MPI_Isend(data, 1 + i, MPI_INT, 1, 0, comms[i], &requests[i]);
            else
                MPI_Irecv(&data[(size_t)i * 8], 8, MPI_INT, 0, 0, comms[2 - i], &requests[i]);
        }
        MPI_Waitall(3, requests, statuses);
        for (int i = 0; i < 3; i++)
            MPI_Comm_free(&comms[i]);
    }
}

/* Each message of a thread has a size of its own. Tag 9 is shared by all. */
static void *converse(void *tag_pointer)
{
    int tag = *(int *)tag_pointer;
    char out[1024] = {0};
    char in[1024];
    MPI_Request pair[2];
    MPI_Status results[2];

    for (int i = 0; i < 20; i++) {
        MPI_Irecv(in, sizeof in, MPI_CHAR, 1 - rank, tag, WORLD, &pair[0]);
        MPI_Isend(out, tag * 100 + i, MPI_CHAR, 1 - rank, tag, WORLD, &pair[1]);
        MPI_Waitall(2, pair, results);
    }
    MPI_Sendrecv(out, 1, MPI_CHAR, 1 - rank, 9, in, 1, MPI_CHAR, 1 - rank, 9, WORLD, IGNORE);
    if (tag == 0)
        MPI_Wait(requests, IGNORE);
    return NULL;
}

static void threads(void)
{
    pthread_t ids[3];
    int tags[] = {0, 1, 2};

    MPI_Irecv(data, 1, MPI_INT, 1 - rank, 8, WORLD, requests);
    MPI_Send(more, 1, MPI_INT, 1 - rank, 8, WORLD);
    for (int i = 0; i < 3; i++)
        pthread_create(&ids[i], NULL, converse, &tags[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(ids[i], NULL);
}

static void unmodelled(void)
{
    MPI_File file;

    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)rank * 4, &rank, 1, MPI_INT, statuses);
    MPI_File_close(&file);
}

static void one_sided(void)
{
    MPI_Win window;
    int *shared;

    /* MPICH 4.0 mixes up windows whose size is no multiple of 16. */
    MPI_Win_allocate(64, sizeof *shared, MPI_INFO_NULL, WORLD, &shared, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    expect(*shared == 1 - rank);
    MPI_Win_free(&window);
}

static void mpi_4(void)
{
#if MPI_VERSION >= 4
    MPI_Isendrecv(data, 1, MPI_INT, 1 - rank, 3, more, 1, MPI_INT, 1 - rank, 3, WORLD, requests);
    MPI_Wait(requests, IGNORE);
    MPI_Sendrecv_c(data, 2, MPI_INT, 1 - rank, 4, more, 2, MPI_INT, 1 - rank, 4, WORLD, IGNORE);
    MPI_Bcast_init(data, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Allreduce_init(&data[1], more, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
#endif
}

/* Says that it has got that far, by a file that holds its process id. */
static void arrive(void)
{
    char name[32];

    (void)snprintf(name, sizeof name, "pid.%d", rank);

    FILE *file = fopen(name, "w");
    (void)fprintf(file, "%ld\n", (long)getpid());
    expect(fclose(file) == 0);
}

static void hang(void)
{
    int index;

    MPI_Sendrecv(data, 1, MPI_INT, (rank + 1) % size, 0, more, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
    if (rank == 1) {
        MPI_Irecv(data, 1, MPI_INT, 2, 5, WORLD, &requests[0]);
        MPI_Irecv(more, 1, MPI_INT, 0, 4, WORLD, &requests[1]);
        MPI_Issend(&data[1], 1, MPI_INT, 3, 6, WORLD, &requests[2]);
        MPI_Waitany(3, requests, &index, IGNORE);
    } else if (rank == 0) {
        MPI_Send(data, 1, MPI_INT, 1, 4, WORLD);
    }
    arrive();
    if (rank == 0)
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, IGNORE);
    else if (rank == 1)
        MPI_Waitall(3, requests, statuses);
    else if (rank == 2)
        MPI_Barrier(WORLD);
}

static void ping_pong(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Sendrecv(data, 1, MPI_INT, 1 - rank, 0, more, 1, MPI_INT, 1 - rank, 0, WORLD, IGNORE);
}

static void crash(void)
{
    ping_pong(10);
    MPI_Barrier(WORLD);
    if (rank == 1)
        expect(raise(SIGSEGV) == 0);
    MPI_Recv(data, 1, MPI_INT, 1, 0, WORLD, IGNORE);
}

/* A limit on file sizes stands in for a full disk; MPI_Init itself needs larger files. */
static void out_of_space(void)
{
    expect(setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, 200000}) == 0);
    ping_pong(30000);
    if (rank == 0)
        puts("done");
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(nothing_active), CASE(one_handle),    CASE(no_process), CASE(cancel),
                 CASE(ignored_types),  CASE(errors),        CASE(polls),      CASE(probes),
                 CASE(collectives),    CASE(communicators), CASE(threads),    CASE(unmodelled),
                 CASE(one_sided),      CASE(mpi_4),         CASE(hang),       CASE(crash),
                 CASE(out_of_space)};
    int level;

    MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    }
    MPI_Finalize();
    return 0;
}
