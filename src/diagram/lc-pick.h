/* From places in a diagram to events. These use the summaries, so they work at every zoom. */
#pragma once

#include "diagram/lc-overlay.h"
#include "diagram/lc-viewport.h"

/* The shown event of a row that is nearest to `position` and at most `reach` from it, or
 * LC_NO_EVENT. */
LcEventId lc_pick_in_row(const LcScene *scene, guint32 row, double position, double reach);

/* The event under the pointer, or LC_NO_EVENT. */
LcEventId lc_pick_event(const LcScene *scene, const LcViewport *viewport, double x, double y);

/* The event nearest to the middle of the view, however far. */
LcEventId lc_pick_middle(const LcScene *scene, const LcViewport *viewport);

/* The LcEventSpans, one per process, from the first to the last event inside a rectangle. */
GArray *lc_pick_rectangle(const LcScene *scene, const LcViewport *viewport, double x0, double y0, double x1,
                          double y1);
