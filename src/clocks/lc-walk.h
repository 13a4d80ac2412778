/* An order of all nodes in which each comes after its causes, and after some further edges. */
#pragma once

#include "base/lc-map.h"
#include "trace/lc-edges.h"

typedef struct {
    const LcTrace *trace;
    guint32 *nodes; /* junctions that lead nowhere are left out */
    guint32 count;
    GArray *extras;    /* of LcEdge, sorted by target */
    LcMap first_extra; /* by target: 1 + a position in those */
    LcArena *arena;
} LcWalk;

/* Takes `extras`, which join events and may be NULL. One that would close a cycle is not kept to. */
LcWalk *lc_walk_new(const LcTrace *trace, GArray *extras, GError **error);
void lc_walk_free(LcWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcWalk, lc_walk_free)

#define LC_WALK_FOR_EACH_EXTRA(edge, walk, node)                                              \
    for (const LcEdge *edge = lc_walk_find_extras(walk, node);                                \
         edge != NULL && edge < (const LcEdge *)(walk)->extras->data + (walk)->extras->len && \
         edge->to == (node);                                                                  \
         edge++)

static inline const LcEdge *lc_walk_find_extras(const LcWalk *walk, guint32 node)
{
    guint64 first = lc_map_get(&walk->first_extra, node);

    return first > 0 ? &g_array_index(walk->extras, LcEdge, first - 1) : NULL;
}
