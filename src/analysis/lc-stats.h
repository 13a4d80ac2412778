/* Sums over a part of a run: time by process and call, and messages by size and pair. */
#pragma once

#include "analysis/lc-report.h"
#include "analysis/lc-tally.h"
#include "trace/lc-wanted.h"

typedef struct {
    guint32 process;
    gint64 computation;
    gint64 communication;
    LcSum sent; /* messages, with their bytes as the amount */
    LcSum received;
    LcTally receivers; /* the same, sorted by process */
} LcProcessStats;

typedef struct {
    LcProcessStats *processes; /* those that are wanted */
    guint32 n_processes;
    LcTally calls; /* ranked; see lc_profile_add() */
    LcTally sizes; /* sorted by the number of bits in a size */
} LcStats;

/* Returns NULL only when cancelled. */
LcStats *lc_stats_new(const LcTrace *trace, const LcFilter *filter, LcProgress *progress, GError **error);
void lc_stats_free(LcStats *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcStats, lc_stats_free)

static inline guint64 lc_size_class_least(guint64 n_bits)
{
    return n_bits > 0 ? G_GUINT64_CONSTANT(1) << (n_bits - 1) : 0;
}
