check_LIBRARIES += tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/support/lc-patterns.c \
	tests/support/lc-simulator.c \
	tests/support/lc-simulator.h

support_ldadd = tests/libsupport.a $(LDADD)
AM_CPPFLAGS += -I$(top_srcdir)/tests

check_PROGRAMS += tests/make-samples
tests_make_samples_LDADD = $(support_ldadd)
