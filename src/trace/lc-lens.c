#include "trace/lc-lens.h"

LC_SIMD void lc_run_read_places(LcRun *run, const LcTrace *trace, LcAxis axis, guint32 process,
                                guint32 number)
{
    guint32 index = number << LC_RUN_SHIFT;
    guint count = run->count = MIN(LC_RUN_LENGTH, trace->processes[process].n_events - index);

    run->first = trace->processes[process].first_event + index;
    if (axis == LC_AXIS_LOGICAL) {
        const guint32 *clocks = lc_trace_words(trace, LC_SECTION_LAMPORT, run->first, count);

        for (guint i = 0; i < count; i++)
            run->starts[i] = run->ends[i] = clocks[i];
    } else {
        const LcBlock *block = lc_trace_block(trace, process, index);

        lc_block_unpack(block, LC_COLUMN_START, lc_block_row(index), count, run->starts);
        lc_block_unpack(block, LC_COLUMN_DURATION, lc_block_row(index), count, run->ends);
        for (guint i = 0; i < count; i++)
            run->ends[i] += run->starts[i];
    }
}

LC_SIMD void lc_run_read(LcRun *run, const LcTrace *trace, const LcLens *lens, LcAxis axis, guint32 process,
                         guint32 number)
{
    const LcBlock *block = lc_trace_block(trace, process, number << LC_RUN_SHIFT);
    guint row = lc_block_row(number << LC_RUN_SHIFT);
    gint64 kinds[LC_RUN_LENGTH];
    gint64 values[LC_RUN_LENGTH];

    lc_block_prefetch(block, LC_COLUMN_KIND, row);
    lc_block_prefetch(block, LC_COLUMN_FLAGS, row);
    lc_run_read_places(run, trace, axis, process, number);

    guint count = run->count;
    lc_block_unpack(block, LC_COLUMN_KIND, row, count, kinds);
    if (lens->color_bits == NULL) {
        for (guint i = 0; i < count; i++)
            run->traits[i] = (guint16)(1U << (guint)kinds[i]);
    } else {
        lc_block_unpack(block, LC_COLUMN_CALL, row, count, values);
        for (guint i = 0; i < count; i++)
            run->traits[i] = lens->color_bits[values[i] * LC_N_KINDS + kinds[i]];
    }
    for (guint i = 0; lens->hidden_categories != NULL && i < count; i++)
        run->traits[i] =
            lens->hidden_categories[lc_block_get(block, LC_COLUMN_CATEGORY, row + i)] ? 0 : run->traits[i];

    lc_block_unpack(block, LC_COLUMN_FLAGS, row, count, values);
    for (guint i = 0; i < count; i++) {
        guint flags = (guint)values[i];
        guint marks = (flags & (LC_IS_ANY_SOURCE | LC_IS_ANY_TAG) ? LC_TRAIT_WILDCARD : 0U) |
                      (flags & (LC_IS_TRUNCATED | LC_IS_SHORT) ? LC_TRAIT_MISMATCH : 0U);

        run->traits[i] |= (guint16)(run->traits[i] ? marks : 0U);
    }
    for (guint i = 0; lens->marks_site && i < count; i++) {
        if (run->traits[i] && lc_block_get(block, LC_COLUMN_LINE, row + i) == lens->site_line &&
            lc_block_get(block, LC_COLUMN_FILE, row + i) == lens->site_file)
            run->traits[i] |= LC_TRAIT_SITE;
    }
}

/* Senders lie all over the trace. Taking each step for all of them before the next lets the
 * CPU wait for their memory side by side. */
static void read_departures(const LcTrace *trace, LcAxis axis, LcArrival *arrivals, gsize count)
{
    if (axis == LC_AXIS_LOGICAL) {
        for (LcArrival *arrival = arrivals; arrival < arrivals + count; arrival++)
            arrival->departure = lc_trace_lamport(trace, arrival->send);
        return;
    }
    for (const LcArrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        guint32 index = arrival->send - trace->processes[arrival->sender].first_event;
        __builtin_prefetch(&lc_trace_block(trace, arrival->sender, index)->columns[LC_COLUMN_START]);
    }
    for (LcArrival *arrival = arrivals; arrival < arrivals + count; arrival++)
        arrival->departure = lc_trace_cell(trace, arrival->sender, arrival->send, LC_COLUMN_START);
}

/* A message goes with the categories of its ends. */
static inline gboolean is_filtered_out(const LcTrace *trace, const LcLens *lens, LcEventId send,
                                       LcEventId receive)
{
    return G_UNLIKELY(lens->hidden_categories != NULL) && (!lc_lens_shows_category_of(lens, trace, send) ||
                                                           !lc_lens_shows_category_of(lens, trace, receive));
}

LC_SIMD void lc_run_read_arrivals(const LcRun *run, const LcTrace *trace, const LcLens *lens, LcAxis axis,
                                  gint64 from, gint64 to, LcArrivals *arrivals)
{
    const guint32 *words = lc_trace_words(trace, LC_SECTION_CAUSES, run->first, run->count);
    guint32 linked = 0;
    gsize count = 0;

    G_STATIC_ASSERT(LC_RUN_LENGTH <= 32);
    for (guint i = 0; i < run->count; i++)
        linked |= (guint32)((words[i] != 0) & (run->ends[i] >= from) & (run->ends[i] <= to)) << i;
    for (; linked != 0; linked &= linked - 1) {
        guint position = (guint)__builtin_ctz(linked);
        LcLinks links = lc_trace_decode_links(trace, words[position], LC_PAST);

        if (G_UNLIKELY(count + links.count > arrivals->capacity)) {
            arrivals->capacity = 2 * (count + links.count) + LC_RUN_LENGTH;
            arrivals->items = g_renew(LcArrival, arrivals->items, arrivals->capacity);
        }
        for (guint32 i = 0; i < links.count; i++) {
            LcEventId send = lc_links_at(&links, i);

            if (lc_trace_is_event(trace, send) &&
                !is_filtered_out(trace, lens, send, run->first + position)) {
                guint32 sender = lc_trace_process_of(trace, send);

                arrivals->items[count] = (LcArrival){
                    .receive = position, .send = send, .sender = sender, .row = lc_lens_row(lens, sender)};
                count += arrivals->items[count].row != LC_NO_ROW;
            }
        }
    }
    read_departures(trace, axis, arrivals->items, count);
    arrivals->count = count;
}
