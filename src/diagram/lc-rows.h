/* Which processes a diagram shows, in what order, and which share a row. Never changed once
 * made: each edit returns new rows. Causality does not depend on them. */
#pragma once

#include "trace/lc-lens.h"

typedef struct {
    guint32 n_processes;
    guint32 n_rows;
    guint32 *row_of_process; /* LC_NO_ROW if hidden */
    guint32 *processes;      /* those shown, row by row */
    guint32 *row_starts;     /* into `processes`; n_rows + 1 of them */
    gboolean is_plain;       /* all processes, a row each, in order */
} LcRows;

/* `places` gives each process a number to sort by, or LC_NO_ROW to hide it. Equal places share
 * a row. NULL gives the plain rows. */
LcRows *lc_rows_new(guint32 n_processes, const guint32 *places);
LcRows *lc_rows_ref(LcRows *rows);
void lc_rows_unref(LcRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcRows, lc_rows_unref)

/* With `gaps[row]` rows without a process after each. Edits of the result drop those again. */
LcRows *lc_rows_spread(const LcRows *rows, const guint32 *gaps);

static inline guint32 lc_rows_count_at(const LcRows *rows, guint32 row)
{
    return rows->row_starts[row + 1] - rows->row_starts[row];
}

/* The row's first process; for a row without one, the process above it. */
static inline guint32 lc_rows_process_at(const LcRows *rows, guint32 row)
{
    return rows->processes[rows->row_starts[row] - (lc_rows_count_at(rows, row) == 0)];
}

/* That process's own row. */
static inline guint32 lc_rows_owner(const LcRows *rows, guint32 row)
{
    return rows->row_of_process[lc_rows_process_at(rows, row)];
}

static inline gboolean lc_rows_has_lanes(const LcRows *rows, guint32 row)
{
    return row + 1 < rows->n_rows && lc_rows_count_at(rows, row + 1) == 0;
}

/* Every process in its present order. A hidden one follows the process numbered before it, so
 * that showing it puts it back where it belongs. */
guint32 *lc_rows_list_all(const LcRows *rows);

typedef enum {
    LC_ROWS_HIDE,
    LC_ROWS_SHOW,
    LC_ROWS_SHOW_ONLY, /* also brings back hidden ones */
    LC_ROWS_GROUP,
    LC_ROWS_UNGROUP,
} LcRowsEdit;

/* `chosen` has a flag per process. */
LcRows *lc_rows_edit(const LcRows *rows, LcRowsEdit edit, const guint8 *chosen);

/* Moves row `row` in front of row `before`, which may be n_rows. */
LcRows *lc_rows_move(const LcRows *rows, guint32 row, guint32 before);

/* The name of its process, or of those in it; safe to show. */
char *lc_rows_name(const LcRows *rows, const LcTrace *trace, guint32 row, guint max_characters);
