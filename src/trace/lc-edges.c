#include "trace/lc-edges.h"

/* Lists are made in three steps: tally every edge, place the lists, then enlist every edge.
 * Where no node has two edges, the first step is all. */
typedef struct {
    guint32 *words;
    guint32 *lists;
    guint64 list_words;
} Linker;

static inline void tally(Linker *linker, guint32 node, guint32 other)
{
    guint32 *word = &linker->words[node];

    if (*word == 0) {
        *word = other + 1;
    } else if (*word & LC_LINK_LIST) {
        ++*word;
        linker->list_words++;
    } else {
        *word = LC_LINK_LIST | 2;
        linker->list_words += 3;
    }
}

static gboolean place_lists(Linker *linker, LcTrace *trace, LcSectionId section, GError **error)
{
    guint32 n_nodes = lc_trace_n_nodes(trace);
    guint32 position = 0;

    if (linker->list_words >= LC_LINK_LIST)
        return lc_fail(error, LC_ERROR_LIMIT, _("the trace has more than %u edges"), LC_MAX_NODES);
    linker->lists = lc_trace_add_section(trace, section, linker->list_words * sizeof(guint32), error);
    if (linker->lists == NULL)
        return FALSE;
    for (guint32 node = 0; node < n_nodes && position < linker->list_words; node++) {
        guint32 word = linker->words[node];

        if (word & LC_LINK_LIST) {
            linker->words[node] = LC_LINK_LIST | position;
            position += 1 + (word & ~LC_LINK_LIST);
        }
    }
    return TRUE;
}

static inline void enlist(Linker *linker, guint32 node, guint32 other)
{
    if (linker->words[node] & LC_LINK_LIST) {
        guint32 *list = &linker->lists[linker->words[node] & ~LC_LINK_LIST];
        list[++list[0]] = other;
    }
}

gboolean lc_edges_set_causes(LcTrace *trace, const LcEdge *edges, gsize n_edges, GError **error)
{
    Linker linker = {.words = lc_trace_add_section(trace, LC_SECTION_CAUSES,
                                                   lc_trace_n_nodes(trace) * sizeof(guint32), error)};

    if (linker.words == NULL)
        return FALSE;
    for (gsize i = 0; i < n_edges; i++)
        tally(&linker, edges[i].to, edges[i].from);
    if (!place_lists(&linker, trace, LC_SECTION_CAUSE_LISTS, error))
        return FALSE;
    for (gsize i = 0; i < n_edges && linker.list_words > 0; i++)
        enlist(&linker, edges[i].to, edges[i].from);
    return TRUE;
}

#define BATCH 512

/* Visits all edges and returns how many are messages. Nodes with edges are gathered in batches
 * without a branch, so that the scattered accesses of a batch overlap. */
LC_ALWAYS_INLINE guint64 visit_edges(const LcTrace *trace, Linker *linker,
                                     void (*visit)(Linker *, guint32, guint32))
{
    const guint32 *causes = trace->sections[LC_SECTION_CAUSES].data;
    guint32 n_nodes = lc_trace_n_nodes(trace);
    guint32 n_events = trace->totals->n_events;
    guint64 n_messages = 0;

    for (guint32 first = 0; first < n_nodes; first += BATCH) {
        guint32 linked[BATCH];
        guint count = 0;

        for (guint32 node = first; node < MIN(first + BATCH, n_nodes); node++) {
            linked[count] = node;
            count += causes[node] != 0;
            __builtin_prefetch(&linker->words[causes[node] & LC_LINK_LIST ? 0 : causes[node]], 1, 2);
        }
        for (guint i = 0; i < count; i++) {
            LcLinks links = lc_trace_decode_links(trace, causes[linked[i]], LC_PAST);

            for (guint32 k = 0; k < links.count; k++) {
                visit(linker, lc_links_at(&links, k), linked[i]);
                n_messages += linked[i] < n_events && lc_links_at(&links, k) < n_events;
            }
        }
    }
    return n_messages;
}

gboolean lc_edges_derive_effects(LcTrace *trace, GError **error)
{
    Linker linker = {.words = lc_trace_add_section(trace, LC_SECTION_EFFECTS,
                                                   lc_trace_n_nodes(trace) * sizeof(guint32), error)};

    if (linker.words == NULL)
        return FALSE;
    trace->totals->n_messages = visit_edges(trace, &linker, tally);
    if (!place_lists(&linker, trace, LC_SECTION_EFFECT_LISTS, error))
        return FALSE;
    if (linker.list_words > 0)
        visit_edges(trace, &linker, enlist);
    return TRUE;
}

void lc_edges_cut(LcTrace *trace, const LcEdge *edges, gsize n_edges)
{
    guint32 *causes = trace->sections[LC_SECTION_CAUSES].data;
    guint32 *lists = trace->sections[LC_SECTION_CAUSE_LISTS].data;

    for (gsize i = 0; i < n_edges; i++) {
        guint32 *word = &causes[edges[i].to];

        if (!(*word & LC_LINK_LIST)) {
            *word = 0;
            continue;
        }
        guint32 *list = &lists[*word & ~LC_LINK_LIST];
        guint32 position = 1;
        while (list[position] != edges[i].from)
            position++;
        list[position] = list[list[0]];
        if (--list[0] == 0)
            *word = 0;
    }
}
