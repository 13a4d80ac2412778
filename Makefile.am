# One Makefile for the whole tree: each fragment adds to these variables.
SUBDIRS = . po
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(top_srcdir)/src -DLOCALEDIR='"$(localedir)"' -DPKGDATADIR='"$(pkgdatadir)"' \
	-DPKGLIBDIR='"$(pkglibdir)"' -DG_LOG_DOMAIN='"Lightcone"' $(CORE_CFLAGS)
AM_CFLAGS = $(LC_CFLAGS)
AM_CXXFLAGS = $(LC_CXXFLAGS)
AM_LDFLAGS = -Wl,--as-needed
LDADD = liblightcone.a $(CORE_LIBS) $(LIBINTL) -lstdc++ -lm

bin_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
check_LIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md NEWS COPYING dev doc .clang-format .clang-tidy

include src/Makefile.am.inc
include src/cli/Makefile.am.inc
include src/recorder/Makefile.am.inc
include traces/Makefile.am.inc
include src/gui/Makefile.am.inc
include tests/Makefile.am.inc
include bench/Makefile.am.inc

# For ./dev lint.
lint-flags:
	@echo -I$(abs_top_builddir) -I$(abs_top_srcdir)/src -I$(abs_top_srcdir)/tests $(CORE_CFLAGS) $(GUI_CFLAGS) \
		$(MPICH_CFLAGS) -DPKGLIBDIR='""' -DLOCALEDIR='""' -DPKGDATADIR='""' -DSOURCE_FOLDER='""' -DBUILD_FOLDER='""'

.PHONY: lint-flags
