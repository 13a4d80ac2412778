/* What is drawn over a scene for the moment: the selection and what follows from it. */
#pragma once

#include "analysis/lc-marks.h"
#include "clocks/lc-cone.h"
#include "trace/lc-event-set.h"

/* A cone, and where its edges lie on each axis. Never changed once made. */
typedef struct {
    LcCone *cone;
    gint64 *past_ends[LC_N_AXES];     /* by process; G_MININT64 for none */
    gint64 *future_starts[LC_N_AXES]; /* G_MAXINT64 for none */
} LcPlacedCone;

LcPlacedCone *lc_placed_cone_new(const LcTrace *trace, LcEventId apex);
LcPlacedCone *lc_placed_cone_ref(LcPlacedCone *placed);
void lc_placed_cone_unref(LcPlacedCone *placed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcPlacedCone, lc_placed_cone_unref)

/* Consecutive events of one process, both ends included. */
typedef struct {
    LcEventId first;
    LcEventId last;
} LcEventSpan;

/* The most arrows, and steps of a path, in one picture. */
#define LC_MOST_FINDINGS 4000U

/* Each member may be NULL. The arrays are shared, so replace them rather than change them. */
typedef struct {
    LcPlacedCone *cone;
    GArray *selection;   /* of LcEventSpan */
    GArray *chain;       /* of LcHop */
    GArray *bookmarks;   /* of LcEventId */
    LcEventSet *matches; /* of a search */
    GArray *arrows;      /* of LcEdge: messages that might have been, or were waited for */
    GArray *path;        /* of LcStretch: the critical path */
    GArray *differences; /* of LcEventId: from each on, its process differs from another run's */
    LcMarkRef mark;      /* that is selected */
} LcOverlay;

guint64 lc_selection_count(const GArray *selection);

/* Works out what follows from `overlay->selection`: the cone of one event, or the chain between
 * two, with its steps along processes. Returns how the first of two stands to the second. */
LcRelation lc_overlay_follow_selection(LcOverlay *overlay, const LcTrace *trace);

void lc_overlay_copy(LcOverlay *copy, const LcOverlay *overlay);
void lc_overlay_clear(LcOverlay *overlay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcOverlay, lc_overlay_clear)
