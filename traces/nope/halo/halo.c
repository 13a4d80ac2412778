/* Heat spreads along a rod. Each step, neighbours swap the cells at their edges, so an event's
 * influence widens by one rank per step. */
#include <mpi.h>

#define CELLS 4096

int main(int argc, char **argv)
{
    static double rod[CELLS + 2];
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 6; step++) {
        MPI_Request sends[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};

        for (int i = 1; i <= CELLS; i++)
            rod[i] = (rod[i - 1] + rod[i] + rod[i + 1]) / 3;
        if (rank > 0)
            MPI_Isend(&rod[1], 1, MPI_DOUBLE, rank - 1, step, MPI_COMM_WORLD, &sends[0]);
        if (rank < size - 1)
            MPI_Isend(&rod[CELLS], 1, MPI_DOUBLE, rank + 1, step, MPI_COMM_WORLD, &sends[1]);
        if (rank > 0)
            MPI_Recv(&rod[0], 1, MPI_DOUBLE, rank - 1, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank < size - 1)
            MPI_Recv(&rod[CELLS + 1], 1, MPI_DOUBLE, rank + 1, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
