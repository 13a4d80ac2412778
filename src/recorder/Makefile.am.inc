# Loaded into MPI programs: no GLib, and no link to an MPI library, since the program brings its own.
recorderdir = $(pkglibdir)
recorder_PROGRAMS =
recorder_cppflags = -I$(top_srcdir)/src -DLOCALEDIR='"$(localedir)"'
recorder_cflags = $(LC_CFLAGS) -fPIC -fvisibility=hidden -fasynchronous-unwind-tables
recorder_ldflags = -shared -shared-libgcc -Wl,-z,lazy
recorder_sources = \
	src/recorder/lc-call.c \
	src/recorder/lc-communicators.c \
	src/recorder/lc-journal.c \
	src/recorder/lc-journal.h \
	src/recorder/lc-recorder.h \
	src/recorder/lc-requests.c \
	src/recorder/lc-sites.c \
	src/recorder/lc-wrappers.c

if ENABLE_RECORDER
recorder_PROGRAMS += lightcone-recorder.so
lightcone_recorder_so_SOURCES = src/recorder/lc-calls.h src/recorder/lc-preload.c src/recorder/lc-say.h \
	src/recorder/lc-thread.h
lightcone_recorder_so_CPPFLAGS = $(recorder_cppflags)
lightcone_recorder_so_CFLAGS = $(recorder_cflags)
lightcone_recorder_so_LDFLAGS = $(recorder_ldflags)
lightcone_recorder_so_LDADD = -ldl
endif

if HAVE_OPENMPI
recorder_PROGRAMS += lightcone-recorder-openmpi.so
lightcone_recorder_openmpi_so_SOURCES = $(recorder_sources)
lightcone_recorder_openmpi_so_CPPFLAGS = $(recorder_cppflags) $(OPENMPI_CFLAGS)
lightcone_recorder_openmpi_so_CFLAGS = $(recorder_cflags)
lightcone_recorder_openmpi_so_LDFLAGS = $(recorder_ldflags)
lightcone_recorder_openmpi_so_LDADD = -ldl
endif

if HAVE_MPICH
recorder_PROGRAMS += lightcone-recorder-mpich.so
lightcone_recorder_mpich_so_SOURCES = $(recorder_sources)
lightcone_recorder_mpich_so_CPPFLAGS = $(recorder_cppflags) $(MPICH_CFLAGS)
lightcone_recorder_mpich_so_CFLAGS = $(recorder_cflags)
lightcone_recorder_mpich_so_LDFLAGS = $(recorder_ldflags)
lightcone_recorder_mpich_so_LDADD = -ldl
endif

# A sanitizer's runtime cannot be brought into a program that was built without it.
$(recorder_PROGRAMS): override CFLAGS := $(filter-out -fsanitize%,$(CFLAGS))
