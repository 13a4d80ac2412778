/* Sums by a key. Start with zeros, and clear it in the end. */
#pragma once

#include "base/lc-map.h"
#include "trace/lc-event.h"

typedef struct {
    guint64 key;
    guint64 count;
    gint64 amount;
    gint64 whole;    /* a second sum, such as inclusive time */
    gint64 largest;  /* single amount, */
    LcEventId event; /* and where it arose */
    LcEventId other;
} LcSum;

typedef struct {
    LcMap positions;
    LcSum *sums;
    guint count;
} LcTally;

LcSum *lc_tally_add(LcTally *tally, guint64 key);

/* The sum lasts until the next key is added. */
LC_ALWAYS_INLINE LcSum *lc_tally_at(LcTally *tally, guint64 key)
{
    guint64 position = lc_map_get(&tally->positions, key);

    return G_LIKELY(position > 0) ? &tally->sums[position - 1] : lc_tally_add(tally, key);
}

LC_ALWAYS_INLINE void lc_sum_add(LcSum *sum, const LcSum *more)
{
    sum->count += more->count;
    sum->amount = (gint64)((guint64)sum->amount + (guint64)more->amount);
    sum->whole = (gint64)((guint64)sum->whole + (guint64)more->whole);
    if (more->largest > sum->largest || (more->largest == sum->largest && more->event < sum->event)) {
        sum->largest = more->largest;
        sum->event = more->event;
        sum->other = more->other;
    }
}

/* Clears `more`. */
void lc_tally_merge(LcTally *tally, LcTally *more);

/* The greatest amount first, or by key. No key can be looked up afterwards. */
void lc_tally_rank(LcTally *tally);
void lc_tally_sort(LcTally *tally);

void lc_tally_clear(LcTally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcTally, lc_tally_clear)
