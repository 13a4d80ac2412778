/* The ranks share a sum unevenly: the last gets four times the work of each other one. */
#include <mpi.h>
#include <stdio.h>

#define STEPS 4
#define TERMS 2000000

int main(int argc, char **argv)
{
    int rank;
    int size;
    double total = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < STEPS; step++) {
        int terms = rank == size - 1 ? 4 * TERMS : TERMS;
        double sum = 0;

        for (int i = 1; i <= terms; i++)
            sum += 1.0 / (i + step);
        MPI_Allreduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%f\n", total);
    MPI_Finalize();
    return 0;
}
