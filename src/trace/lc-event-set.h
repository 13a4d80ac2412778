/* A set of a trace's events, a bit each, that can also be read as a list. */
#pragma once

#include "trace/lc-event.h"

typedef struct {
    guint32 n_events; /* of the trace */
    guint32 count;    /* of members, once sealed */
    _Atomic guint64 *words;
    guint32 *ranks; /* how many members come before each group of words */
} LcEventSet;

LcEventSet *lc_event_set_new(guint32 n_events);
LcEventSet *lc_event_set_ref(LcEventSet *set);
void lc_event_set_unref(LcEventSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcEventSet, lc_event_set_unref)

/* Adds event `first + i` for each set `flags[i]`. Safe from several threads. */
void lc_event_set_add(LcEventSet *set, LcEventId first, const guint8 *flags, guint count);

/* Ends the adding. The functions below need this. */
void lc_event_set_seal(LcEventSet *set);

static inline gboolean lc_event_set_has(const LcEventSet *set, LcEventId event)
{
    return (set->words[event / 64] >> (event % 64) & 1) != 0;
}

/* How many members come before `event`. */
guint32 lc_event_set_rank(const LcEventSet *set, LcEventId event);
LcEventId lc_event_set_nth(const LcEventSet *set, guint32 position);

/* The first member from `event` on, or LC_NO_EVENT. */
LcEventId lc_event_set_next(const LcEventSet *set, LcEventId event);
