#include "trace/lc-lens.h"

LC_SIMD void lc_run_read(LcRun *run, const LcTrace *trace, const LcLens *lens, LcAxis axis, guint32 process,
                         guint32 number)
{
    guint32 index = number << LC_RUN_SHIFT;
    const LcBlock *block = lc_trace_block(trace, process, index);
    guint row = lc_block_row(index);
    guint count = run->count = MIN(LC_RUN_LENGTH, trace->processes[process].n_events - index);
    gint64 kinds[LC_RUN_LENGTH];
    gint64 values[LC_RUN_LENGTH];

    run->first = trace->processes[process].first_event + index;
    if (axis == LC_AXIS_LOGICAL) {
        const guint32 *clocks = lc_trace_words(trace, LC_SECTION_LAMPORT, run->first, count);

        for (guint i = 0; i < count; i++)
            run->starts[i] = run->ends[i] = clocks[i];
    } else {
        lc_block_unpack(block, LC_COLUMN_START, row, count, run->starts);
        lc_block_unpack(block, LC_COLUMN_DURATION, row, count, values);
        for (guint i = 0; i < count; i++)
            run->ends[i] = run->starts[i] + values[i];
    }

    lc_block_unpack(block, LC_COLUMN_KIND, row, count, kinds);
    if (lens->color_bits == NULL) {
        for (guint i = 0; i < count; i++)
            run->traits[i] = (guint16)(1U << (guint)kinds[i]);
    } else {
        lc_block_unpack(block, LC_COLUMN_CALL, row, count, values);
        for (guint i = 0; i < count; i++)
            run->traits[i] = lens->color_bits[values[i] * LC_N_KINDS + kinds[i]];
    }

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

void lc_run_read_arrivals(const LcRun *run, const LcTrace *trace, const LcLens *lens, LcAxis axis,
                          LcArrivals *arrivals)
{
    const guint32 *words = lc_trace_words(trace, LC_SECTION_CAUSES, run->first, run->count);
    guint32 linked = 0;
    gsize count = 0;

    G_STATIC_ASSERT(LC_RUN_LENGTH <= 32);
    for (guint i = 0; i < run->count; i++)
        linked |= (guint32)(words[i] != 0) << i;
    for (; linked != 0; linked &= linked - 1) {
        guint position = (guint)__builtin_ctz(linked);
        LcLinks links = lc_trace_decode_links(trace, words[position], LC_PAST);

        if (G_UNLIKELY(count + links.count > arrivals->capacity)) {
            arrivals->capacity = 2 * (count + links.count) + LC_RUN_LENGTH;
            arrivals->items = g_renew(LcArrival, arrivals->items, arrivals->capacity);
        }
        for (guint32 i = 0; i < links.count; i++) {
            LcEventId send = lc_links_at(&links, i);

            if (!lc_trace_is_event(trace, send))
                continue;

            guint32 sender = lc_trace_process_of(trace, send);
            guint32 row = lc_lens_row(lens, sender);
            if (row != LC_NO_ROW) {
                gint64 departure = axis == LC_AXIS_LOGICAL
                                       ? lc_trace_lamport(trace, send)
                                       : lc_trace_cell(trace, sender, send, LC_COLUMN_START);
                arrivals->items[count++] = (LcArrival){position, send, row, departure};
            }
        }
    }
    arrivals->count = count;
}
