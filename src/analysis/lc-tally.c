#include "analysis/lc-tally.h"

LcSum *lc_tally_add(LcTally *tally, guint64 key)
{
    if ((tally->count & (tally->count - 1)) == 0)
        tally->sums = g_renew(LcSum, tally->sums, MAX((gsize)tally->count * 2, 1));
    tally->sums[tally->count] = (LcSum){.key = key, .event = LC_NO_EVENT, .other = LC_NO_EVENT};
    lc_map_set(&tally->positions, key, ++tally->count);
    return &tally->sums[tally->count - 1];
}

void lc_tally_merge(LcTally *tally, LcTally *more)
{
    for (guint i = 0; i < more->count; i++)
        lc_sum_add(lc_tally_at(tally, more->sums[i].key), &more->sums[i]);
    lc_tally_clear(more);
}

static int compare_keys(gconstpointer a, gconstpointer b)
{
    return (((const LcSum *)a)->key > ((const LcSum *)b)->key) -
           (((const LcSum *)a)->key < ((const LcSum *)b)->key);
}

static int compare_amounts(gconstpointer a, gconstpointer b)
{
    const LcSum *first = a;
    const LcSum *second = b;

    if (first->amount != second->amount)
        return first->amount > second->amount ? -1 : 1;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return first->event != second->event ? (first->event < second->event ? -1 : 1) : compare_keys(a, b);
}

static void order(LcTally *tally, GCompareFunc compare)
{
    lc_map_clear(&tally->positions, NULL);
    if (tally->count > 1)
        qsort(tally->sums, tally->count, sizeof(LcSum), compare);
}

void lc_tally_rank(LcTally *tally)
{
    order(tally, compare_amounts);
}

void lc_tally_sort(LcTally *tally)
{
    order(tally, compare_keys);
}

void lc_tally_clear(LcTally *tally)
{
    lc_map_clear(&tally->positions, NULL);
    g_free(tally->sums);
    *tally = (LcTally){0};
}
