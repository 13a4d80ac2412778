nobase_dist_pkgdata_DATA = \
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
	traces/nope/ring/trace.003

EXTRA_DIST += traces/README.md
