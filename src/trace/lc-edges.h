/* Builds the link words of a trace that is still being loaded. */
#pragma once

#include "trace/lc-trace.h"

typedef struct {
    guint32 from;
    guint32 to;
} LcEdge;

static inline guint32 lc_trace_n_nodes(const LcTrace *trace)
{
    return trace->totals->n_events + trace->totals->n_junctions;
}

gboolean lc_edges_set_causes(LcTrace *trace, const LcEdge *edges, gsize n_edges, GError **error);

/* Fills in the outgoing edges from the incoming ones, and counts the messages. */
gboolean lc_edges_derive_effects(LcTrace *trace, GError **error);

/* Removes incoming edges; the outgoing ones must be derived again. */
void lc_edges_cut(LcTrace *trace, const LcEdge *edges, gsize n_edges);
