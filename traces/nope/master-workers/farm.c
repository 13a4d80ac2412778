/* The master hands the next task to whichever worker answers first. The answers race, so
 * another run may share out the tasks differently. */
#include <mpi.h>

enum { TASK, RESULT, N_TASKS = 9 };

static void master(int n_workers)
{
    int next = 0, stop = -1;
    double results[256];
    MPI_Status status;

    for (; next < n_workers; next++)
        MPI_Send(&next, 1, MPI_INT, next + 1, TASK, MPI_COMM_WORLD);
    for (int done = 0; done < N_TASKS; done++, next++) {
        MPI_Recv(results, 256, MPI_DOUBLE, MPI_ANY_SOURCE, RESULT, MPI_COMM_WORLD, &status);
        MPI_Send(next < N_TASKS ? &next : &stop, 1, MPI_INT, status.MPI_SOURCE, TASK, MPI_COMM_WORLD);
    }
}

static void worker(void)
{
    static double results[256];

    for (int task;;) {
        MPI_Recv(&task, 1, MPI_INT, 0, TASK, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (task < 0)
            return;
        /* The last task is only half full. */
        MPI_Send(results, task == N_TASKS - 1 ? 128 : 256, MPI_DOUBLE, 0, RESULT, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        master(size - 1);
    else
        worker();
    MPI_Finalize();
    return 0;
}
