/* From places in a diagram to events. These use the summaries, so they work at every zoom. */
#pragma once

#include "diagram/lc-overlay.h"
#include "diagram/lc-viewport.h"

/* The shown event of a row that is nearest to `position` and at most `reach` from it, or
 * LC_NO_EVENT. */
LcEventId lc_pick_in_row(const LcScene *scene, guint32 row, double position, double reach);

/* The event under the pointer, or LC_NO_EVENT. */
LcEventId lc_pick_event(const LcScene *scene, const LcViewport *viewport, double x, double y);

/* The shown mark or counter value under the pointer. */
LcMarkRef lc_pick_mark(const LcScene *scene, const LcViewport *viewport, double x, double y);

/* The event nearest to the middle of the view, however far. */
LcEventId lc_pick_middle(const LcScene *scene, const LcViewport *viewport);

/* The LcEventSpans, one per process, from the first to the last event inside a rectangle. */
GArray *lc_pick_rectangle(const LcScene *scene, const LcViewport *viewport, double x0, double y0, double x1,
                          double y1);

typedef enum {
    LC_STEP_PREVIOUS,
    LC_STEP_NEXT,
    LC_STEP_FIRST,
    LC_STEP_LAST,
    LC_STEP_UP,
    LC_STEP_DOWN,
    LC_STEP_CAUSE,
    LC_STEP_EFFECT
} LcStep;

/* Where a step from `event` leads, or LC_NO_EVENT. Up and down follow a message that goes that
 * way, and otherwise cross to the next row. */
LcEventId lc_pick_step(const LcScene *scene, LcEventId event, LcStep step);

/* Shows in scene `to` what `viewport` shows of scene `from`, which has the other axis. `anchor`
 * stays where it is; it may be LC_NO_EVENT. */
void lc_pick_carry_view(const LcScene *from, const LcScene *to, LcEventId anchor, LcViewport *viewport);
