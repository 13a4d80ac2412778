/* The causality graph of a set of events: their order on each process, and the edges between
 * them. */
#pragma once

#include "base/lc-sink.h"
#include "diagram/lc-overlay.h"
#include "diagram/lc-scene.h"
#include "trace/lc-event-set.h"

gboolean lc_graph_write_dot(LcSink *sink, const LcScene *scene, const LcOverlay *overlay,
                            const LcEventSet *events, LcProgress *progress, GError **error);
gboolean lc_graph_write_graphml(LcSink *sink, const LcScene *scene, const LcOverlay *overlay,
                                const LcEventSet *events, LcProgress *progress, GError **error);
