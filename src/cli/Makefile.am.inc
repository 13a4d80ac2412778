bin_PROGRAMS += lightcone

lightcone_SOURCES = \
	src/cli/lc-command-cache.c \
	src/cli/lc-command-check.c \
	src/cli/lc-command-clocks.c \
	src/cli/lc-command-cone.c \
	src/cli/lc-command-convert.c \
	src/cli/lc-command-diff.c \
	src/cli/lc-command-events.c \
	src/cli/lc-command-export.c \
	src/cli/lc-command-info.c \
	src/cli/lc-command-marks.c \
	src/cli/lc-command-normalize.c \
	src/cli/lc-command-order.c \
	src/cli/lc-command-path.c \
	src/cli/lc-command-races.c \
	src/cli/lc-command-record.c \
	src/cli/lc-command-report.c \
	src/cli/lc-command-stats.c \
	src/cli/lc-command-view.c \
	src/cli/lc-command-waits.c \
	src/cli/lc-command.c \
	src/cli/lc-command.h \
	src/cli/lc-progress-bar.c \
	src/cli/lc-progress-bar.h \
	src/cli/lc-table.c \
	src/cli/lc-table.h \
	src/cli/main.c
