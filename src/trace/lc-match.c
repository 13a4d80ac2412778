#include "trace/lc-match.h"

#include "base/lc-parallel.h"

#define WORDS_PER_BLOCK (LC_BLOCK_ROWS / 64)

typedef struct {
    LcTrace *trace;
    guint64 *is_send; /* a bit per row of every block; small enough to stay in the CPU's cache */
    LcWarning missing_partners[LC_MAX_WORKERS];
    LcWarning missing_sends[LC_MAX_WORKERS];
} Matcher;

static guint64 *send_bits(const Matcher *matcher, guint32 process, guint32 index)
{
    return &matcher->is_send[(gsize)matcher->trace->processes[process].first_block * WORDS_PER_BLOCK +
                             index / 64];
}

LC_SIMD static void mark_sends(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED,
                               gpointer data)
{
    const Matcher *matcher = data;
    const LcBlock *block = lc_trace_block(matcher->trace, process, first_index);
    gint64 kinds[LC_BLOCK_ROWS];

    lc_block_unpack(block, LC_COLUMN_KIND, 0, block->n_rows, kinds);
    for (guint first = 0; first < block->n_rows; first += 64) {
        guint64 bits = 0;

        for (guint64 bit = 0; bit < MIN(64, block->n_rows - first); bit++)
            bits |= (guint64)(kinds[first + bit] == LC_KIND_SEND) << bit;
        *send_bits(matcher, process, first_index + first) = bits;
    }
}

/* A worker meets events in order, so only its first finding needs words. */
static void note(LcWarning *warning, const LcTrace *trace, guint32 process, guint32 index,
                 gboolean names_send)
{
    LcEvent event;

    if (warning->count++ > 0)
        return;
    lc_trace_get_event(trace, trace->processes[process].first_event + index, &event);
    if (names_send)
        *warning = lc_warning_at(process, index, event.offset, "%d:%" G_GINT64_FORMAT, event.partner,
                                 event.partner_index);
    else
        *warning = lc_warning_at(process, index, event.offset, "%d", event.partner);
}

static void link_receives(guint32 process, guint32 first_index, guint worker, gpointer data)
{
    Matcher *matcher = data;
    const LcTrace *trace = matcher->trace;
    const LcBlock *block = lc_trace_block(trace, process, first_index);
    guint32 *causes = (guint32 *)trace->sections[LC_SECTION_CAUSES].data +
                      trace->processes[process].first_event + first_index;
    gint64 n_processes = trace->totals->n_processes;
    gint64 kinds[LC_BLOCK_ROWS];
    gint64 partners[LC_BLOCK_ROWS];
    guint receives[LC_BLOCK_ROWS];
    guint n_receives = 0;

    lc_block_unpack(block, LC_COLUMN_KIND, 0, block->n_rows, kinds);
    lc_block_unpack(block, LC_COLUMN_PARTNER, 0, block->n_rows, partners);
    for (guint row = 0; row < block->n_rows; row++) {
        if (G_UNLIKELY(partners[row] >= n_processes) && kinds[row] <= LC_KIND_RECV)
            note(&matcher->missing_partners[worker], trace, process, first_index + row, FALSE);
        receives[n_receives] = row;
        n_receives += (guint)(kinds[row] == LC_KIND_RECV) & (guint)(partners[row] >= 0);
    }
    for (guint i = 0; i < n_receives; i++) {
        guint row = receives[i];
        guint32 partner = (guint32)partners[row];
        guint64 index = (guint64)lc_block_get(block, LC_COLUMN_PARTNER_INDEX, row);

        if (G_LIKELY(partner < n_processes && index < trace->processes[partner].n_events &&
                     (*send_bits(matcher, partner, (guint32)index) >> (index % 64) & 1)))
            causes[row] = trace->processes[partner].first_event + (guint32)index + 1;
        else
            note(&matcher->missing_sends[worker], trace, process, first_index + row, TRUE);
    }
}

void lc_match_named_sends(LcTrace *trace)
{
    g_autofree guint64 *is_send = g_new(guint64, (gsize)trace->n_blocks * WORDS_PER_BLOCK);
    Matcher matcher = {.trace = trace, .is_send = is_send};

    lc_trace_for_each_block(trace, mark_sends, &matcher);
    lc_trace_for_each_block(trace, link_receives, &matcher);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++) {
        lc_warning_merge(&trace->totals->warnings[LC_CAUSE_MISSING_PARTNER],
                         &matcher.missing_partners[worker]);
        lc_warning_merge(&trace->totals->warnings[LC_CAUSE_MISSING_SEND], &matcher.missing_sends[worker]);
    }
}

typedef struct {
    const LcTrace *trace;
    _Atomic guint64 sends;
    _Atomic guint64 receives;
} Unmatched;

static gboolean has_message(const LcTrace *trace, guint32 word, LcDirection direction)
{
    LcLinks links = lc_trace_decode_links(trace, word, direction);

    for (guint32 i = 0; i < links.count; i++) {
        if (lc_trace_is_event(trace, lc_links_at(&links, i)))
            return TRUE;
    }
    return FALSE;
}

LC_SIMD static void count_unmatched(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED,
                                    gpointer data)
{
    const gint64 cancelled_send = LC_IS_CANCELLED | LC_ENDS_SEND;
    Unmatched *unmatched = data;
    const LcTrace *trace = unmatched->trace;
    const LcBlock *block = lc_trace_block(trace, process, first_index);
    LcEventId first = trace->processes[process].first_event + first_index;
    const guint32 *causes = lc_trace_words(trace, LC_SECTION_CAUSES, first, block->n_rows);
    const guint32 *effects = lc_trace_words(trace, LC_SECTION_EFFECTS, first, block->n_rows);
    gint64 kinds[LC_BLOCK_ROWS];
    gint64 partners[LC_BLOCK_ROWS];
    gint64 flags[LC_BLOCK_ROWS];
    int sends = 0;
    int receives = 0;

    lc_block_unpack(block, LC_COLUMN_KIND, 0, block->n_rows, kinds);
    lc_block_unpack(block, LC_COLUMN_PARTNER, 0, block->n_rows, partners);
    lc_block_unpack(block, LC_COLUMN_FLAGS, 0, block->n_rows, flags);
    for (guint row = 0; row < block->n_rows; row++) {
        int has_partner = (partners[row] >= 0) | ((flags[row] & LC_NEEDS_MESSAGE) != 0);
        int is_blocked = (flags[row] & LC_IS_UNFINISHED) != 0;

        sends += has_partner & (kinds[row] == LC_KIND_SEND) & (effects[row] == 0);
        sends -= has_partner & ((flags[row] & cancelled_send) == cancelled_send);
        receives += (has_partner | is_blocked) & (kinds[row] == LC_KIND_RECV) & (causes[row] == 0);
    }
    /* Ordering edges alone do not match an event. */
    for (guint row = 0; trace->totals->n_junctions > 0 && row < block->n_rows; row++) {
        LcDirection direction = kinds[row] == LC_KIND_SEND ? LC_FUTURE : LC_PAST;
        guint32 word = direction == LC_FUTURE ? effects[row] : causes[row];

        if (word > trace->totals->n_events && kinds[row] <= LC_KIND_RECV && partners[row] >= 0 &&
            !has_message(trace, word, direction))
            ++*(direction == LC_FUTURE ? &sends : &receives);
    }
    unmatched->sends += (guint64)(gint64)sends;
    unmatched->receives += (guint64)receives;
}

void lc_match_count_unmatched(LcTrace *trace)
{
    Unmatched unmatched = {.trace = trace};

    lc_trace_for_each_block(trace, count_unmatched, &unmatched);
    trace->totals->n_unmatched_sends = (guint64)MAX((gint64)unmatched.sends, 0);
    trace->totals->n_unmatched_receives = unmatched.receives;
}
