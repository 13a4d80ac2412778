/* The selection, its partners and chain, bookmarks, and what analyses found. They show at every zoom. */
#include "diagram/lc-layout.h"

#include "analysis/lc-profile.h"
#include "diagram/lc-lanes.h"
#include "trace/lc-edges.h"

#define BOLD_LINE 2.0F
#define PATH_LINE 5.0F
#define MOST_PARTNERS 200U
#define MOST_SPANS_WITH_PARTNERS 8U

/* Where an event is drawn. Returns FALSE if its process is hidden. */
static gboolean locate(const LcLayout *layout, LcEventId event, LcPoint *start, LcPoint *end)
{
    LcPlace place = lc_scene_place(layout->scene, event);

    *start = (LcPoint){lc_viewport_x(layout->viewport, place.start), lc_layout_y(layout, place.row)};
    *end = (LcPoint){lc_viewport_x(layout->viewport, place.end), start->y};
    return place.row != LC_NO_ROW;
}

static gboolean is_in_view(const LcLayout *layout, LcPoint start, LcPoint end)
{
    return end.x > -20 && start.x < layout->viewport->width + 20 && start.y > -20 &&
           start.y < layout->viewport->height + 20;
}

static void add_frame(GArray *shapes, const char *role, LcColor color, LcPoint from, LcPoint to, float width)
{
    const LcPoint corners[] = {from, {to.x, from.y}, to, {from.x, to.y}};

    for (gsize i = 0; i < 4; i++)
        lc_shapes_add_box(shapes, LC_SHAPE_LINE, role, color, corners[i].x, corners[i].y,
                          corners[(i + 1) % 4].x, corners[(i + 1) % 4].y)
            ->size = width;
}

static void add_outline(const LcLayout *layout, LcEventSpan span, const char *role, LcColor color)
{
    GArray *shapes = layout->frame->shapes;
    LcPoint start;
    LcPoint end;
    LcPoint unused;

    if (!locate(layout, span.first, &start, &unused) || !locate(layout, span.last, &unused, &end) ||
        !is_in_view(layout, start, end))
        return;
    if (span.first == span.last && end.x - start.x < 3) {
        lc_shapes_add_glyph(shapes, role, color, LC_GLYPH_CIRCLE, (start.x + end.x) / 2, start.y,
                            fmax(layout->radius, 2.5) + 4.5)
            ->is_hollow = TRUE;
        return;
    }

    double room = layout->scene->axis == LC_AXIS_LOGICAL ? layout->radius + 2 : 1;
    double left = lc_layout_clamp_x(layout, start.x - room);
    double right = lc_layout_clamp_x(layout, end.x + room);
    double half = fmin(layout->bar_height / 2 + 3, layout->viewport->row_height / 2);
    if (span.first != span.last)
        lc_shapes_add_box(shapes, LC_SHAPE_RECT, role, lc_color_with_alpha(color, half < 3 ? 0.35 : 0.14),
                          left, start.y - half, right, start.y + half);
    if (span.first != span.last && half < 3)
        return;
    half = fmax(half, 4);

    add_frame(shapes, role, color, (LcPoint){left, start.y - half}, (LcPoint){right, start.y + half},
              span.first == span.last ? 1.5F : 1);
}

static LcShape *add_bold_arrow(const LcLayout *layout, LcEventId from, LcEventId to, const char *role)
{
    LcPoint start;
    LcPoint end;
    LcPoint unused;

    if (!locate(layout, from, &start, &unused) || !locate(layout, to, &unused, &end))
        return NULL;

    LcShape *arrow =
        lc_layout_add_arrow(layout, layout->frame->shapes, role, layout->scene->theme->selection, start, end);
    if (arrow != NULL) {
        arrow->size = layout->viewport->row_height < 3 ? 1.25F : BOLD_LINE;
        arrow->head *= 1.3F;
    }
    return arrow;
}

static void add_partners(const LcLayout *layout, LcEventId event)
{
    for (LcDirection direction = LC_PAST; direction <= LC_FUTURE; direction++) {
        LcLinks links = lc_trace_links(layout->trace, event, direction);

        for (guint32 i = 0; i < MIN(links.count, MOST_PARTNERS); i++) {
            LcEventId partner = lc_links_at(&links, i);

            if (!lc_trace_is_event(layout->trace, partner))
                continue;
            add_bold_arrow(layout, direction == LC_PAST ? partner : event,
                           direction == LC_PAST ? event : partner, "partner");
            add_outline(layout, (LcEventSpan){partner, partner}, "partner",
                        lc_color_with_alpha(layout->scene->theme->selection, 0.4));
        }
    }
}

static void add_chain(const LcLayout *layout, const GArray *chain)
{
    for (guint i = 0; i < chain->len; i++) {
        const LcHop *hop = &g_array_index(chain, LcHop, i);
        LcPoint start;
        LcPoint end;
        LcPoint unused;

        if (hop->link != LC_LINK_PROCESS)
            add_bold_arrow(layout, hop->from, hop->to, "chain");
        else if (locate(layout, hop->from, &unused, &start) && locate(layout, hop->to, &end, &unused) &&
                 is_in_view(layout, start, end))
            lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_LINE, "chain", layout->scene->theme->selection,
                              lc_layout_clamp_x(layout, start.x), start.y, lc_layout_clamp_x(layout, end.x),
                              end.y)
                ->size = BOLD_LINE;
    }
}

/* How many steps of the path begin left of `x`. */
static guint count_steps_before(const LcLayout *layout, const GArray *path, double x)
{
    guint low = 0;

    for (guint high = path->len; low < high;) {
        guint middle = (low + high) / 2;

        if (lc_viewport_x(layout->viewport,
                          lc_scene_place(layout->scene, g_array_index(path, LcStretch, middle).first).start) <
            x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The path is a broad stroke. Of very many steps it joins a sample. */
static void add_path(const LcLayout *layout, const GArray *path)
{
    guint first = count_steps_before(layout, path, 0);
    guint end = MIN(count_steps_before(layout, path, layout->viewport->width) + 2, path->len);
    LcColor color = lc_color_with_alpha(layout->scene->theme->wildcard, 0.55);
    LcPoint before = {NAN, NAN};

    first -= MIN(first, 2);
    for (guint i = first; i < end; i += 1 + (end - first) / LC_MOST_FINDINGS) {
        const LcStretch *step = &g_array_index(path, LcStretch, i);
        LcPoint points[3] = {before};
        LcPoint unused;

        before.x = NAN;
        if (!locate(layout, step->first, &points[1], &unused) ||
            !locate(layout, step->end - 1, &points[2], &unused))
            continue;
        if (layout->scene->axis == LC_AXIS_PHYSICAL) {
            points[1].x = lc_layout_x(layout, step->from);
            points[2].x = lc_layout_x(layout, step->to);
        }
        for (int part = isnan(points[0].x) != 0; part < 2; part++) {
            LcShape *line =
                hypot(points[part].x - points[part + 1].x, points[part].y - points[part + 1].y) >= 1
                    ? lc_layout_add_arrow(layout, layout->frame->shapes, "critical-path", color, points[part],
                                          points[part + 1])
                    : NULL;

            if (line != NULL) {
                line->size = layout->viewport->row_height < 3 ? BOLD_LINE : PATH_LINE;
                line->head = line->bend = 0;
                if (points[part].y == points[part + 1].y)
                    line->y0 = line->y1 = (float)points[part].y;
            }
        }
        before = points[2];
    }
}

static void add_findings(const LcLayout *layout)
{
    const LcOverlay *overlay = layout->overlay;
    const LcTheme *theme = layout->scene->theme;

    if (overlay->path != NULL)
        add_path(layout, overlay->path);
    for (guint i = 0; overlay->differences != NULL && i < overlay->differences->len; i++) {
        LcEventId event = g_array_index(overlay->differences, LcEventId, i);

        add_outline(
            layout,
            (LcEventSpan){
                event,
                lc_process_end(&layout->trace->processes[lc_trace_process_of(layout->trace, event)]) - 1},
            "difference", theme->mismatch);
    }
    for (guint i = 0, n_drawn = 0;
         overlay->arrows != NULL && i < overlay->arrows->len && n_drawn < LC_MOST_FINDINGS; i++) {
        LcEdge edge = g_array_index(overlay->arrows, LcEdge, i);
        LcShape *arrow = add_bold_arrow(layout, edge.from, edge.to, "rival");

        if (arrow != NULL) {
            arrow->color = theme->wildcard;
            arrow->dash = LC_UNCERTAIN_DASH;
            n_drawn++;
        }
    }
}

static void outline_mark(const LcLayout *layout, LcMarkRef selected)
{
    const LcScene *scene = layout->scene;
    guint32 row = scene->rows->row_of_process[selected.process];
    guint32 count;

    if (row == LC_NO_ROW || !lc_scene_has_tracks(scene))
        return;

    LcMark mark = lc_track_mark(layout->trace, selected.track, selected.position);
    LcLane lane =
        lc_lane_of(layout->trace, selected.process,
                   (guint32)(selected.track - lc_trace_tracks(layout->trace, selected.process, &count)));
    gboolean is_folded = !lc_rows_has_lanes(scene->rows, row);
    double top = is_folded ? lc_layout_y(layout, row) - layout->bar_height / 2
                           : lc_viewport_y(layout->viewport, row + 0.5 + lane.top);
    double height = is_folded ? layout->bar_height : lane.height * layout->viewport->row_height;
    double left = lc_layout_clamp_x(layout, lc_layout_x(layout, mark.start));
    double right = fmax(lc_layout_clamp_x(layout, lc_layout_x(layout, mark.start + mark.duration)), left + 3);

    add_frame(layout->frame->shapes, "selection", scene->theme->selection, (LcPoint){left - 1, top - 1},
              (LcPoint){right, top + height}, 1.5F);
}

void lc_layout_add_overlay(const LcLayout *layout)
{
    const LcOverlay *overlay = layout->overlay;
    const LcTheme *theme = layout->scene->theme;

    add_findings(layout);
    if (overlay->mark.track != NULL)
        outline_mark(layout, overlay->mark);
    if (overlay->chain != NULL)
        add_chain(layout, overlay->chain);
    for (guint i = 0; overlay->selection != NULL && i < overlay->selection->len; i++) {
        LcEventSpan span = g_array_index(overlay->selection, LcEventSpan, i);

        if ((layout->scene->style.markers & LC_MARKER_PARTNER) && span.first == span.last &&
            overlay->chain == NULL && overlay->selection->len <= MOST_SPANS_WITH_PARTNERS)
            add_partners(layout, span.first);
        add_outline(layout, span, "selection", theme->selection);
    }
    for (guint i = 0; overlay->bookmarks != NULL && i < overlay->bookmarks->len; i++) {
        LcPoint start;
        LcPoint end;

        if (locate(layout, g_array_index(overlay->bookmarks, LcEventId, i), &start, &end) &&
            is_in_view(layout, start, start))
            lc_shapes_add_glyph(layout->frame->shapes, "bookmark", theme->bookmark, LC_GLYPH_DOWN, start.x,
                                fmax(start.y - layout->bar_height / 2 - 10, layout->viewport->top + 4), 4.5);
    }
}
