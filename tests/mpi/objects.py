"""tests/test-record.c knows the line numbers."""
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    world.send({"answer": 42}, dest=1, tag=3)
else:
    assert world.recv(source=MPI.ANY_SOURCE)["answer"] == 42
world.Barrier()
