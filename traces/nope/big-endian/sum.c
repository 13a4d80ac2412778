/* Rank 0 broadcasts a grid, and the sums of its parts come back along a tree. */
#include <mpi.h>

int main(int argc, char **argv)
{
    static float grid[64][32];
    float sum = 0, part;
    int rank, size, is_waiting;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Bcast(grid, 64 * 32, MPI_FLOAT, 0, MPI_COMM_WORLD);
    for (int row = rank; row < 64; row += size) /* rank 0's monitor inspects the grid here */
        sum += grid[row][0];
    if (rank == 0)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &is_waiting, MPI_STATUS_IGNORE);
    for (int distance = 1; distance < size; distance *= 2) {
        if (rank & distance) {
            MPI_Send(&sum, 1, MPI_FLOAT, rank - distance, 0, MPI_COMM_WORLD);
            break;
        }
        MPI_Recv(&part, 1, MPI_FLOAT, rank + distance, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sum += part;
    }
    MPI_Finalize();
    return 0;
}
