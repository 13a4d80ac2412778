! The same run through each Fortran binding. tests/test-record.c knows the line numbers.
program split
#if defined(F08)
    use mpi_f08
    implicit none
    type(MPI_Comm) :: backwards
    type(MPI_Request) :: requests(1)
#else
    use mpi
    implicit none
    integer :: backwards, requests(1)
#endif
    integer :: rank, got, round, error

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, backwards, error)
    do round = 1, 3
        call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 1, backwards, requests(1), error)
        call MPI_Send(rank, 1, MPI_INTEGER, rank, 1, backwards, error)
        call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
        call MPI_Send(rank, 1, MPI_INTEGER, rank, 2, backwards, error)
        call MPI_Recv(got, 1, MPI_INTEGER, rank, 2, backwards, MPI_STATUS_IGNORE, error)
    end do
    call MPI_Allreduce(MPI_IN_PLACE, got, 1, MPI_INTEGER, MPI_SUM, backwards, error)
    if (got /= 1) stop 9
    call MPI_Finalize(error)
end program split
