/* On the physical axis, an expanded process has further rows below its own: its slices, states,
 * spans, objects and samples, each type with three lanes to a row; then a row for each counter. */
#pragma once

#include "diagram/lc-rows.h"
#include "trace/lc-track.h"

#define LC_LANES_PER_ROW 3

/* Where a track lies, in rows from the lower edge of its process's row. */
typedef struct {
    double top;
    double height;
} LcLane;

LcLane lc_lane_of(const LcTrace *trace, guint32 process, guint32 track);

/* The first track whose lane ends below `offset`, or the number of tracks. */
guint32 lc_lane_at(const LcTrace *trace, guint32 process, double offset);

/* The track that a folded process shows where it has no slice: its states, or with no slices at all
 * its first spans. Else the number of tracks. */
guint32 lc_lanes_folded_base(const LcTrace *trace, guint32 process);

/* A flag per process. `listed` has process numbers; with NULL, a small trace has all expanded. */
guint8 *lc_lanes_resolve(const LcTrace *trace, const GArray *listed);

/* The reverse. */
GArray *lc_lanes_list(const guint8 *flags, guint32 n_processes);

/* The rows with those of the lanes added. Processes that share a row are never expanded. */
LcRows *lc_lanes_spread(LcRows *rows, const LcTrace *trace, const guint8 *is_expanded);
