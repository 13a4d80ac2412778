#include "trace/lc-event-set.h"

#define GROUP_WORDS 64U
#define GROUP_EVENTS (GROUP_WORDS * 64)

static guint32 count_groups(const LcEventSet *set)
{
    return set->n_events / GROUP_EVENTS + 1;
}

LcEventSet *lc_event_set_new(guint32 n_events)
{
    LcEventSet *set = g_atomic_rc_box_new0(LcEventSet);

    set->n_events = n_events;
    set->words = g_malloc0_n((gsize)count_groups(set) * GROUP_WORDS, sizeof *set->words);
    set->ranks = g_new(guint32, count_groups(set));
    return set;
}

LcEventSet *lc_event_set_ref(LcEventSet *set)
{
    return g_atomic_rc_box_acquire(set);
}

static void set_clear(gpointer data)
{
    LcEventSet *set = data;

    g_free(set->words);
    g_free(set->ranks);
}

void lc_event_set_unref(LcEventSet *set)
{
    g_atomic_rc_box_release_full(set, set_clear);
}

LC_SIMD void lc_event_set_add(LcEventSet *set, LcEventId first, const guint8 *flags, guint count)
{
    for (guint done = 0; done < count;) {
        guint shift = (first + done) % 64;
        guint length = MIN(64 - shift, count - done);
        guint64 bits = 0;

        for (guint64 i = 0; i < length; i++)
            bits |= (guint64)(flags[done + i] != 0) << i;
        if (bits != 0)
            set->words[(first + done) / 64] |= bits << shift;
        done += length;
    }
}

LC_SIMD void lc_event_set_seal(LcEventSet *set)
{
    guint32 count = 0;

    for (gsize word = 0; word < (gsize)count_groups(set) * GROUP_WORDS; word++) {
        if (word % GROUP_WORDS == 0)
            set->ranks[word / GROUP_WORDS] = count;
        count += (guint32)__builtin_popcountll(set->words[word]);
    }
    set->count = count;
}

guint32 lc_event_set_rank(const LcEventSet *set, LcEventId event)
{
    guint32 rank = set->ranks[event / GROUP_EVENTS];

    for (guint32 word = event / GROUP_EVENTS * GROUP_WORDS; word < event / 64; word++)
        rank += (guint32)__builtin_popcountll(set->words[word]);
    return rank + (guint32)__builtin_popcountll(set->words[event / 64] &
                                                ((G_GUINT64_CONSTANT(1) << event % 64) - 1));
}

LcEventId lc_event_set_nth(const LcEventSet *set, guint32 position)
{
    guint32 low = 0;

    g_return_val_if_fail(position < set->count, LC_NO_EVENT);
    for (guint32 high = count_groups(set); high - low > 1;) {
        guint32 middle = (low + high) / 2;
        *(set->ranks[middle] <= position ? &low : &high) = middle;
    }

    guint32 word = low * GROUP_WORDS;
    for (position -= set->ranks[low]; position >= (guint32)__builtin_popcountll(set->words[word]); word++)
        position -= (guint32)__builtin_popcountll(set->words[word]);

    guint64 bits = set->words[word];
    for (; position > 0; position--)
        bits &= bits - 1;
    return word * 64 + (guint32)__builtin_ctzll(bits);
}

LcEventId lc_event_set_next(const LcEventSet *set, LcEventId event)
{
    for (; event < set->n_events; event = (event / 64 + 1) * 64) {
        guint64 bits = set->words[event / 64] >> event % 64;

        if (bits != 0)
            return event + (guint32)__builtin_ctzll(bits);
    }
    return LC_NO_EVENT;
}
