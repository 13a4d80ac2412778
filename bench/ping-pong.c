/* Sends that many messages of 8 bytes back and forth, and prints the nanoseconds for each. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long count = strtol(argv[1], NULL, 10);
    double ball = 0;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);

    double start = MPI_Wtime();
    for (long turn = 0; turn < count; turn++) {
        if (turn % 2 == rank)
            MPI_Send(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0)
        printf("%.0f\n", (MPI_Wtime() - start) * 1e9 / (double)count);
    MPI_Finalize();
    return 0;
}
