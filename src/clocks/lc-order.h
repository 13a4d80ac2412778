/* Walks a trace by Lamport clock, and by process among equal clocks: every event comes after
 * all its causes. Memory follows the number of processes, not of events. */
#pragma once

#include "trace/lc-trace.h"

typedef struct {
    LcEventId id;
    guint32 process;
    guint32 lamport;
    LcKind kind;
} LcOrderedEvent;

typedef struct LcOrder LcOrder;

/* Covers the clocks from `first` to `last` inclusive. With `wanted`, a flag per process, only
 * those processes. */
LcOrder *lc_order_new(const LcTrace *trace, guint32 first, guint32 last, const guint8 *wanted);
void lc_order_free(LcOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcOrder, lc_order_free)

/* The next batch, valid until the next call. Returns FALSE at the end. */
gboolean lc_order_next(LcOrder *order, const LcOrderedEvent **events, gsize *count);
