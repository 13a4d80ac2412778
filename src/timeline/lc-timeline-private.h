/* What the parts of the timeline share. */
#pragma once

#include "timeline/lc-timeline.h"
#include "trace/lc-process-writer.h"

typedef struct {
    guint64 key;
    LcItemRef ref;
    guint32 previous; /* 1 + the point before it that is open under its key, or 0 */
    guint8 role;
    guint8 has_sent;
} LcPoint;

typedef struct {
    guint n_points;
    gboolean shares_loose_ends;
} LcFileEnd;

typedef struct {
    LcItemRef from;
    LcItemRef to;
} LcItemEdge;

typedef struct {
    LcStringId file;
    gint32 line;
} LcItemSite;

/* Warns of something about an item, by its name. */
void lc_timeline_warn(const LcTimeline *timeline, LcCause cause, LcStringId name, guint64 count);

void lc_timeline_pair_points(LcTimeline *timeline);

/* A line's items in order, once it is known to be kept. */
typedef struct {
    guint32 line;
    guint32 *order;   /* positions by time */
    guint32 *indices; /* by position: of an event, its index; of a slice, its depth among B and E pairs */
    GArray *joins;    /* of LcItemEdge: an END with arguments, to its BEGIN */
    LcStringId first_stray;
    guint64 n_strays;
} LcSortedLine;

/* These two take one line each, and may run side by side. */
void lc_timeline_sort_line(const LcTimeline *timeline, LcSortedLine *sorted);
void lc_timeline_write_line(const LcTimeline *timeline, const LcSortedLine *sorted, const guint32 *numbers,
                            LcProcessWriter *writer);
