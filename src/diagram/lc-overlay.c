#include "diagram/lc-overlay.h"

static gint64 edge_position(const LcTrace *trace, LcAxis axis, guint32 process, LcEventId event,
                            LcDirection direction)
{
    if (event == LC_NO_EVENT)
        return direction == LC_PAST ? G_MININT64 : G_MAXINT64;
    if (axis == LC_AXIS_LOGICAL)
        return lc_trace_lamport(trace, event);
    return lc_trace_cell(trace, process, event, LC_COLUMN_START) +
           (direction == LC_PAST ? lc_trace_cell(trace, process, event, LC_COLUMN_DURATION) : 0);
}

LcPlacedCone *lc_placed_cone_new(const LcTrace *trace, LcEventId apex)
{
    LcPlacedCone *placed = g_atomic_rc_box_new0(LcPlacedCone);
    guint32 count = trace->totals->n_processes;

    placed->cone = lc_cone_new(trace, apex);
    for (LcAxis axis = 0; axis < LC_N_AXES; axis++) {
        placed->past_ends[axis] = g_new(gint64, count);
        placed->future_starts[axis] = g_new(gint64, count);
        for (guint32 p = 0; p < count; p++) {
            placed->past_ends[axis][p] = edge_position(trace, axis, p, placed->cone->last_cause[p], LC_PAST);
            placed->future_starts[axis][p] =
                edge_position(trace, axis, p, placed->cone->first_effect[p], LC_FUTURE);
        }
    }
    return placed;
}

LcPlacedCone *lc_placed_cone_ref(LcPlacedCone *placed)
{
    return g_atomic_rc_box_acquire(placed);
}

static void placed_cone_clear(gpointer data)
{
    LcPlacedCone *placed = data;

    lc_cone_free(placed->cone);
    for (LcAxis axis = 0; axis < LC_N_AXES; axis++) {
        g_free(placed->past_ends[axis]);
        g_free(placed->future_starts[axis]);
    }
}

void lc_placed_cone_unref(LcPlacedCone *placed)
{
    g_atomic_rc_box_release_full(placed, placed_cone_clear);
}

guint64 lc_selection_count(const GArray *selection)
{
    guint64 count = 0;

    for (guint i = 0; selection != NULL && i < selection->len; i++)
        count += g_array_index(selection, LcEventSpan, i).last -
                 g_array_index(selection, LcEventSpan, i).first + 1;
    return count;
}

LcRelation lc_overlay_follow_selection(LcOverlay *overlay, const LcTrace *trace)
{
    guint64 count = lc_selection_count(overlay->selection);

    g_clear_pointer(&overlay->cone, lc_placed_cone_unref);
    g_clear_pointer(&overlay->chain, g_array_unref);
    if (count == 1)
        overlay->cone = lc_placed_cone_new(trace, g_array_index(overlay->selection, LcEventSpan, 0).first);
    if (count != 2)
        return LC_SAME;
    overlay->chain = g_array_new(FALSE, FALSE, sizeof(LcHop));
    return lc_events_relate(trace, g_array_index(overlay->selection, LcEventSpan, 0).first,
                            g_array_index(overlay->selection, LcEventSpan, overlay->selection->len - 1).last,
                            overlay->chain);
}

void lc_overlay_copy(LcOverlay *copy, const LcOverlay *overlay)
{
    copy->cone = overlay->cone ? lc_placed_cone_ref(overlay->cone) : NULL;
    copy->selection = overlay->selection ? g_array_ref(overlay->selection) : NULL;
    copy->matches = overlay->matches ? lc_event_set_ref(overlay->matches) : NULL;
    copy->mark = overlay->mark;
    copy->arrows = overlay->arrows ? g_array_ref(overlay->arrows) : NULL;
    copy->path = overlay->path ? g_array_ref(overlay->path) : NULL;
    copy->differences = overlay->differences ? g_array_ref(overlay->differences) : NULL;
    copy->chain = overlay->chain ? g_array_ref(overlay->chain) : NULL;
    copy->bookmarks = overlay->bookmarks ? g_array_ref(overlay->bookmarks) : NULL;
}

void lc_overlay_clear(LcOverlay *overlay)
{
    g_clear_pointer(&overlay->cone, lc_placed_cone_unref);
    g_clear_pointer(&overlay->selection, g_array_unref);
    g_clear_pointer(&overlay->chain, g_array_unref);
    g_clear_pointer(&overlay->bookmarks, g_array_unref);
    g_clear_pointer(&overlay->arrows, g_array_unref);
    g_clear_pointer(&overlay->path, g_array_unref);
    g_clear_pointer(&overlay->differences, g_array_unref);
    g_clear_pointer(&overlay->matches, lc_event_set_unref);
}
