check_PROGRAMS += bench/generate bench/generate-ctf bench/commands bench/frames
bench_generate_LDADD = $(support_ldadd)
bench_generate_ctf_LDADD = $(support_ldadd)

if HAVE_OTF2
check_PROGRAMS += bench/generate-otf2
endif

if ENABLE_GUI
check_PROGRAMS += bench/window
bench_window_CPPFLAGS = $(gui_cppflags)
bench_window_LDADD = $(driver_ldadd)
endif

EXTRA_DIST += bench/run bench/generate-text bench/ping-pong.c
