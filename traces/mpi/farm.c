/* Rank 0 hands out tasks to whichever worker asks next, so each run may differ. The workers then
 * add up their results on a communicator of their own. */
#include <mpi.h>
#include <stdio.h>

#define TASKS 6

enum { ASK, TASK };

static void hand_out(int n_workers)
{
    for (int turn = 0; turn < TASKS + n_workers; turn++) {
        int task = turn < TASKS ? turn + 1 : 0;
        MPI_Status asker;

        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, ASK, MPI_COMM_WORLD, &asker);
        MPI_Send(&task, 1, MPI_INT, asker.MPI_SOURCE, TASK, MPI_COMM_WORLD);
    }
}

static long work(void)
{
    long sum = 0;

    for (int task = 1; task > 0;) {
        MPI_Ssend(NULL, 0, MPI_INT, 0, ASK, MPI_COMM_WORLD);
        MPI_Recv(&task, 1, MPI_INT, 0, TASK, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (long i = 0; i < task * 20000L; i++)
            sum += i % 7;
    }
    return sum;
}

int main(int argc, char **argv)
{
    MPI_Comm team;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &team);
    if (rank == 0) {
        hand_out(size - 1);
    } else {
        long own = work();
        long total;

        MPI_Reduce(&own, &total, 1, MPI_LONG, MPI_SUM, 0, team);
        if (rank == 1)
            printf("total %ld\n", total);
    }
    MPI_Comm_free(&team);
    MPI_Finalize();
    return 0;
}
