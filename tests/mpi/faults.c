/* One fault, chosen by name, on three ranks. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static int data[4];

static void take(int source, int tag)
{
    MPI_Recv(data, 1, MPI_INT, source, tag, WORLD, MPI_STATUS_IGNORE);
}

static void give(int destination, int tag)
{
    MPI_Send(data, 1, MPI_INT, destination, tag, WORLD);
}

/* Rank 0 waits for 1 and 2. Rank 1 waits for it, and rank 2 is busy. */
static void wait_for_two(const char *how)
{
    MPI_Request requests[2];
    int index;

    if (rank == 2)
        sleep(600);
    if (rank == 1)
        take(0, 0);
    if (strcmp(how, "wildcard") == 0)
        take(MPI_ANY_SOURCE, 0);
    MPI_Irecv(&data[0], 1, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Irecv(&data[1], 1, MPI_INT, 2, 0, WORLD, &requests[1]);
    if (strcmp(how, "any") == 0)
        MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* All that can go wrong in a run that ends. */
static void be_sloppy(void)
{
    MPI_Request request;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank < 2) {
        give(1 - rank, 1);
        take(1 - rank, 1);
    }
    if (rank == 0) {
        MPI_Send(data, 4, MPI_INT, 2, 2, WORLD);
        give(1, 3);
    } else if (rank == 1) {
        MPI_Irecv(data, 1, MPI_INT, 0, 4, WORLD, &request);
    } else {
        take(0, 2);
    }
}

/* Rank 0's wildcard takes from `first` first, as the other waits for a file. */
static void race(int first, int n_polls)
{
    if (rank > 0) {
        while (rank != first && access("taken", F_OK) != 0)
            usleep(1000);
        give(0, 0);
        return;
    }
    for (int left = n_polls, is_there; left > 0; left--)
        MPI_Iprobe(1, 9, WORLD, &is_there, MPI_STATUS_IGNORE);
    take(MPI_ANY_SOURCE, 0);
    (void)!symlink(".", "taken");
    take(MPI_ANY_SOURCE, 0);
    unlink("taken");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
    if (strcmp(argv[1], "sloppy") == 0)
        be_sloppy();
    else if (strcmp(argv[1], "race") == 0)
        race(*argv[2] - '0', *argv[3] - '0');
    else if (strcmp(argv[1], "anyone") == 0)
        take(MPI_ANY_SOURCE, 0);
    else if (strcmp(argv[1], "roots") == 0)
        MPI_Bcast(data, 1, MPI_INT, rank, WORLD);
    else
        wait_for_two(argv[1]);
    MPI_Finalize();
    return 0;
}
