#include "base/lc-sort.h"

#define SHORT_RUN 16

static void sort_short_run(LcTimed *items, gsize count)
{
    for (gsize i = 1; i < count; i++) {
        LcTimed item = items[i];
        gsize place = i;

        for (; place > 0 && items[place - 1].time > item.time; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Only the stretch in which the two runs overlap is touched. */
static void merge(LcTimed *left, LcTimed *right, const LcTimed *end, LcTimed *spare)
{
    LcTimed *out = right;

    while (out > left && out[-1].time > right->time)
        out--;

    const LcTimed *waiting = memcpy(spare, out, (gsize)(right - out) * sizeof *out);
    const LcTimed *waiting_end = waiting + (right - out);
    while (waiting < waiting_end)
        *out++ = right < end && right->time < waiting->time ? *right++ : *waiting++;
}

void lc_sort_timed(LcTimed *items, gsize count)
{
    g_autofree LcTimed *spare = g_new(LcTimed, count);

    for (gsize first = 0; first < count; first += SHORT_RUN)
        sort_short_run(items + first, MIN(SHORT_RUN, count - first));
    for (gsize width = SHORT_RUN; width < count; width *= 2) {
        for (gsize first = 0; first + width < count; first += 2 * width)
            merge(items + first, items + first + width, items + MIN(first + 2 * width, count), spare);
    }
}
