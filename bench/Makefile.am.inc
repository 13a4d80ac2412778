check_PROGRAMS += bench/generate bench/commands bench/frames
bench_generate_LDADD = $(support_ldadd)

EXTRA_DIST += bench/run
