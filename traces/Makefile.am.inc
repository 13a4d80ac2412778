nobase_dist_pkgdata_DATA = \
	traces/mpi/farm.c \
	traces/mpi/farm/rank-0.lcrec \
	traces/mpi/farm/rank-1.lcrec \
	traces/mpi/farm/rank-2.lcrec \
	traces/mpi/farm/rank-3.lcrec \
	traces/mpi/farm/sources.lcsrc \
	traces/mpi/hang.c \
	traces/mpi/hang/rank-0.lcrec \
	traces/mpi/hang/rank-1.lcrec \
	traces/mpi/hang/rank-2.lcrec \
	traces/mpi/hang/rank-3.lcrec \
	traces/mpi/hang/sources.lcsrc \
	traces/mpi/stencil.c \
	traces/mpi/stencil/rank-0.lcrec \
	traces/mpi/stencil/rank-1.lcrec \
	traces/mpi/stencil/rank-2.lcrec \
	traces/mpi/stencil/rank-3.lcrec \
	traces/mpi/stencil/sources.lcsrc \
	traces/nope/big-endian/sum.c \
	traces/nope/big-endian/trace.000 \
	traces/nope/big-endian/trace.001 \
	traces/nope/big-endian/trace.002 \
	traces/nope/big-endian/trace.003 \
	traces/nope/halo/halo.c \
	traces/nope/halo/trace.000 \
	traces/nope/halo/trace.001 \
	traces/nope/halo/trace.002 \
	traces/nope/halo/trace.003 \
	traces/nope/halo/trace.004 \
	traces/nope/halo/trace.005 \
	traces/nope/master-workers/farm.c \
	traces/nope/master-workers/trace.000 \
	traces/nope/master-workers/trace.001 \
	traces/nope/master-workers/trace.002 \
	traces/nope/master-workers/trace.003 \
	traces/nope/ring/ring.c \
	traces/nope/ring/trace.000 \
	traces/nope/ring/trace.001 \
	traces/nope/ring/trace.002 \
	traces/nope/ring/trace.003 \
	traces/text/bank.log \
	traces/text/browser.json \
	traces/text/hermes.json \
	traces/text/lecture.txt \
	traces/text/scheduler.txt

EXTRA_DIST += traces/README.md
