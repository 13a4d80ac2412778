AM_CPPFLAGS += -I$(top_srcdir)/tests
test_cppflags = $(AM_CPPFLAGS) -DSOURCE_FOLDER='"$(abs_top_srcdir)"' -DBUILD_FOLDER='"$(abs_top_builddir)"'

check_LIBRARIES += tests/libsupport.a
tests_libsupport_a_CPPFLAGS = $(test_cppflags)
tests_libsupport_a_SOURCES = \
	tests/support/lc-ctf-writer.c \
	tests/support/lc-ctf-writer.h \
	tests/support/lc-mpi-testing.c \
	tests/support/lc-mpi-testing.h \
	tests/support/lc-patterns.c \
	tests/support/lc-random-run.c \
	tests/support/lc-simulator.c \
	tests/support/lc-simulator.h \
	tests/support/lc-testing.c \
	tests/support/lc-testing.h

test_programs = \
	tests/test-cache \
	tests/test-chrome \
	tests/test-cli \
	tests/test-clocks \
	tests/test-damage \
	tests/test-diagram \
	tests/test-ftrace \
	tests/test-import \
	tests/test-logs \
	tests/test-matcher \
	tests/test-races \
	tests/test-repair \
	tests/test-answers \
	tests/test-nope \
	tests/test-otf \
	tests/test-query \
	tests/test-record \
	tests/test-recording \
	tests/test-tracks \
	tests/test-workspace

TESTS = $(test_programs)
check_PROGRAMS += $(test_programs) tests/make-samples

support_ldadd = tests/libsupport.a $(LDADD)
tests_make_samples_LDADD = $(support_ldadd)
tests_test_cache_LDADD = $(support_ldadd)
tests_test_chrome_LDADD = $(support_ldadd)
tests_test_ftrace_LDADD = $(support_ldadd)
tests_test_import_LDADD = $(support_ldadd)
tests_test_logs_LDADD = $(support_ldadd)
tests_test_cli_CPPFLAGS = $(test_cppflags)
tests_test_cli_LDADD = $(support_ldadd)
tests_test_clocks_LDADD = $(support_ldadd)
tests_test_damage_LDADD = $(support_ldadd)
tests_test_diagram_LDADD = $(support_ldadd)
tests_test_nope_CPPFLAGS = $(test_cppflags)
tests_test_nope_LDADD = $(support_ldadd)
tests_test_query_LDADD = $(support_ldadd)
tests_test_repair_LDADD = $(support_ldadd)
tests_test_races_LDADD = $(support_ldadd)
tests_test_answers_LDADD = $(support_ldadd)
tests_test_matcher_LDADD = $(support_ldadd)
tests_test_otf_LDADD = $(support_ldadd)
tests_test_record_CPPFLAGS = $(test_cppflags)
tests_test_record_LDADD = $(support_ldadd)
tests_test_recording_CPPFLAGS = $(test_cppflags)
tests_test_recording_LDADD = $(support_ldadd)
tests_test_tracks_LDADD = $(support_ldadd)
tests_test_workspace_CPPFLAGS = $(test_cppflags)
tests_test_workspace_LDADD = $(support_ldadd)

if HAVE_OTF2
test_programs += tests/test-otf2
tests_test_otf2_LDADD = $(support_ldadd)
endif

if HAVE_CTF
test_programs += tests/test-ctf
tests_test_ctf_CPPFLAGS = $(test_cppflags)
tests_test_ctf_LDADD = $(support_ldadd)
endif

if ENABLE_GUI
check_LIBRARIES += tests/libdriver.a
tests_libdriver_a_CPPFLAGS = $(gui_cppflags)
tests_libdriver_a_SOURCES = tests/support/lc-driver.c tests/support/lc-driver.h
driver_ldadd = tests/libdriver.a tests/libsupport.a $(gui_ldadd)

test_programs += tests/test-window
tests_test_window_CPPFLAGS = $(test_cppflags) $(GUI_CFLAGS)
tests_test_window_LDADD = $(driver_ldadd)
endif

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
# ThreadSanitizer cannot see GLib's locks, so it must not judge code inside the libraries.
AM_TESTS_ENVIRONMENT = export G_SLICE=always-malloc \
	LSAN_OPTIONS=suppressions='$(abs_top_srcdir)/tests/leaks.supp':print_suppressions=0 \
	UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
	TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1;

EXTRA_DIST += tests/leaks.supp tests/data tests/mpi
