/* Heat flows along a ring of ranks. Each step exchanges the edges without blocking, and then all
 * agree on how much has changed. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

#define CELLS 20000
#define STEPS 3

static double heat[CELLS + 2];

static void exchange_edges(int left, int right)
{
    MPI_Request requests[4];

    MPI_Irecv(&heat[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&heat[CELLS + 1], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&heat[CELLS], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&heat[1], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static double relax(void)
{
    double change = 0;

    for (int i = 1; i <= CELLS; i++) {
        double mean = (heat[i - 1] + heat[i + 1]) / 2;

        change += fabs(mean - heat[i]);
        heat[i] = mean;
    }
    return change;
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    double source = 100;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Bcast(&source, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    heat[1] = source * rank;
    for (int step = 0; step < STEPS; step++) {
        exchange_edges((rank + size - 1) % size, (rank + 1) % size);

        double change = relax();
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        if (rank == 0)
            printf("step %d changed %g\n", step, change);
    }
    MPI_Finalize();
    return 0;
}
