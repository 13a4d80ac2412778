/* Reads events as a picture needs them: where they lie on an axis, and how they look. */
#pragma once

#include "trace/lc-trace.h"

/* An event's traits: one of the colour bits, and any of the marks. */
#define LC_N_COLOR_SLOTS 13
typedef enum {
    LC_TRAIT_COLORS = (1 << LC_N_COLOR_SLOTS) - 1,
    LC_TRAIT_WILDCARD = 1 << LC_N_COLOR_SLOTS,
    LC_TRAIT_MISMATCH = 1 << (LC_N_COLOR_SLOTS + 1),
    LC_TRAIT_SITE = 1 << (LC_N_COLOR_SLOTS + 2),
} LcTraits;

#define LC_NO_ROW G_MAXUINT32

/* How a picture sees the trace. All zero is the plain lens, whose summaries a cache holds. */
typedef struct {
    const guint32 *row_of_process;   /* LC_NO_ROW hides one; NULL for a row each, in order */
    const guint16 *color_bits;       /* by call × LC_N_KINDS + kind; 0 hides; NULL for 1 << kind */
    const guint8 *hidden_categories; /* a flag per string; or NULL */
    gboolean marks_site;
    LcStringId site_file;
    gint32 site_line;
} LcLens;

static inline guint32 lc_lens_row(const LcLens *lens, guint32 process)
{
    return lens->row_of_process ? lens->row_of_process[process] : process;
}

static inline gboolean lc_lens_shows_category_of(const LcLens *lens, const LcTrace *trace, LcEventId event)
{
    return lens->hidden_categories == NULL ||
           !lens->hidden_categories[lc_trace_cell(trace, lc_trace_process_of(trace, event), event,
                                                  LC_COLUMN_CATEGORY)];
}

#define LC_RUN_SHIFT 5
#define LC_RUN_LENGTH (1U << LC_RUN_SHIFT)

typedef struct {
    guint32 receive; /* its position in the run */
    LcEventId send;
    guint32 sender;
    guint32 row;
    gint64 departure;
} LcArrival;

/* Consecutive events of one process. */
typedef struct {
    LcEventId first;
    guint count;
    gint64 starts[LC_RUN_LENGTH];
    gint64 ends[LC_RUN_LENGTH];
    guint16 traits[LC_RUN_LENGTH]; /* 0 for a hidden event */
} LcRun;

/* Reads the process's run of that number. */
void lc_run_read_places(LcRun *run, const LcTrace *trace, LcAxis axis, guint32 process, guint32 number);

/* The same, with the traits. */
void lc_run_read(LcRun *run, const LcTrace *trace, const LcLens *lens, LcAxis axis, guint32 process,
                 guint32 number);

typedef struct {
    LcArrival *items;
    gsize count;
    gsize capacity;
} LcArrivals;

/* Replaces the contents of `arrivals` with the run's messages that arrive between `from` and
 * `to`, from rows that are not hidden. */
void lc_run_read_arrivals(const LcRun *run, const LcTrace *trace, const LcLens *lens, LcAxis axis,
                          gint64 from, gint64 to, LcArrivals *arrivals);
