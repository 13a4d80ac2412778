#include "trace/lc-track.h"

#define LONG_RANGE 32

const char *const lc_track_type_names[LC_N_TRACK_TYPES + 1] = {"slice",  "state",   "span",  "object",
                                                               "sample", "counter", "total", NULL};
const char *const lc_state_names[LC_N_STATES + 1] = {"running",         "runnable", "sleeping",
                                                     "uninterruptible", "stopped",  NULL};

LC_ALWAYS_INLINE gint64 end_of(const LcTrace *trace, const LcTrack *track, guint32 position)
{
    LcMark mark = lc_track_mark(trace, track, position);

    return mark.start + mark.duration;
}

guint32 lc_track_seek(const LcTrace *trace, const LcTrack *track, guint32 position, gint64 time)
{
    guint32 high = position;

    for (guint32 step = 1; high < track->n_marks && end_of(trace, track, high) < time; step *= 4) {
        position = high + 1;
        high += MIN(step, track->n_marks - high);
    }
    while (position < high) {
        guint32 middle = position + (high - position) / 2;

        if (end_of(trace, track, middle) < time)
            position = middle + 1;
        else
            high = middle;
    }
    return position;
}

LcExtremes lc_track_extremes(const LcTrace *trace, const LcTrack *track, guint32 first, guint32 end,
                             gboolean is_rough)
{
    LcExtremes total = {G_MAXDOUBLE, -G_MAXDOUBLE};

    is_rough &= end - first > LONG_RANGE;
    while (first < end) {
        const LcBlock *block = lc_track_block(trace, track, first);
        guint count = MIN(end - first, block->n_rows - lc_block_row(first));
        LcExtremes part = total;

        if (is_rough || count == block->n_rows)
            memcpy(&part, lc_block_text(block), sizeof part);
        for (guint i = 0; i < count && !is_rough && count < block->n_rows; i++) {
            LcMark mark = {.name = lc_block_get(block, LC_MARK_CONTENT, lc_block_row(first) + i)};

            part = (LcExtremes){MIN(part.least, mark.value), MAX(part.most, mark.value)};
        }
        total = (LcExtremes){MIN(total.least, part.least), MAX(total.most, part.most)};
        first += count;
    }
    return total;
}
