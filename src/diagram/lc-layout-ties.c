/* What ties events together besides messages: a band for each collective, and a dotted arrow for
 * other ordering. Also the calls that processes were blocked in at the end. */
#include "diagram/lc-layout.h"

#include "base/lc-text.h"
#include "trace/lc-collective.h"

#define LINK_WIDTH 3.0F
#define SMALLEST_NAMED_ROW 34
#define MOST_ORDERS 2000

static int compare_boxes(gconstpointer a, gconstpointer b)
{
    return (((const LcBox *)a)->y0 > ((const LcBox *)b)->y0) -
           (((const LcBox *)a)->y0 < ((const LcBox *)b)->y0);
}

/* A box for each member in view, from its enter to its leave, from the top down. */
static void place_members(const LcLayout *layout, const LcCollective *collective, GArray *boxes)
{
    const LcScene *scene = layout->scene;
    const LcMember *members = lc_collective_members(layout->trace, collective);
    double room = scene->axis == LC_AXIS_LOGICAL ? fmin(layout->zoom / 2 - 1, layout->radius + 6) : 0.5;

    for (const LcMember *member = members; member < members + collective->n_members; member++) {
        guint32 row = scene->rows->row_of_process[lc_trace_process_of(layout->trace, member->enter)];

        if (!lc_layout_shows_row(layout, row))
            continue;

        double start = lc_scene_place(scene, member->enter).start;
        double end = member->leave == LC_NO_EVENT ? start : lc_scene_place(scene, member->leave).end;
        LcBox box = {(float)round(lc_layout_clamp_x(layout, lc_viewport_x(layout->viewport, start) - room)),
                     (float)round(lc_viewport_y(layout->viewport, row - 0.5)),
                     (float)round(lc_layout_clamp_x(layout, lc_viewport_x(layout->viewport, end) + room)),
                     (float)round(lc_viewport_y(layout->viewport, row + 0.5))};

        box.x1 = MAX(box.x1, box.x0 + 1);
        g_array_append_val(boxes, box);
    }
    g_array_sort(boxes, compare_boxes);
}

/* Where two members' boxes do not touch, a thin link joins them, down and then across. */
static void link_members(GArray *boxes)
{
    for (guint i = 1, count = boxes->len; i < count; i++) {
        LcBox upper = g_array_index(boxes, LcBox, i - 1);
        LcBox lower = g_array_index(boxes, LcBox, i);
        float width = MIN(LINK_WIDTH, upper.x1 - upper.x0);
        float middle = (MAX(upper.x0, lower.x0) + MIN(upper.x1, lower.x1) - width) / 2;
        float x = floorf(CLAMP(middle, upper.x0, upper.x1 - width));

        if (lower.y0 > upper.y1)
            g_array_append_vals(boxes, &(LcBox){x, upper.y1, x + width, lower.y0}, 1);
        if (lower.x0 >= upper.x1 || lower.x1 <= upper.x0)
            g_array_append_vals(
                boxes, &(LcBox){MIN(x, lower.x1), lower.y0, MAX(x + width, lower.x0), lower.y0 + LINK_WIDTH},
                1);
    }
}

static void add_band(const LcLayout *layout, GArray *shapes, guint32 number)
{
    const LcCollective *collective = lc_trace_collective(layout->trace, number);
    LcEventId first = lc_collective_members(layout->trace, collective)->enter;
    const char *call = lc_trace_string(
        layout->trace, (LcStringId)lc_trace_cell(layout->trace, lc_trace_process_of(layout->trace, first),
                                                 first, LC_COLUMN_CALL));
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(LcBox));
    float trim = (float)floor(fmax(layout->viewport->row_height / 2 - layout->bar_height / 2 - 16, 0));

    place_members(layout, collective, boxes);
    if (boxes->len == 0)
        return;
    g_array_index(boxes, LcBox, 0).y0 += trim;
    g_array_index(boxes, LcBox, boxes->len - 1).y1 -= trim;

    LcBox top = g_array_index(boxes, LcBox, 0);
    link_members(boxes);
    lc_layout_add_boxes(layout, shapes, "collective", layout->scene->theme->collective, boxes)->text = call;

    /* On the physical axis, the events' own bars have the name. */
    g_autofree char *name = lc_text_shorten(call + (g_str_has_prefix(call, "MPI_") ? strlen("MPI_") : 0), 40);
    if (layout->scene->axis == LC_AXIS_LOGICAL && layout->scene->style.labels == LC_LABELS_NONE &&
        layout->viewport->row_height >= SMALLEST_NAMED_ROW &&
        lc_text_width(name, LC_SMALL_FONT_SIZE) < top.x1 - top.x0 + layout->zoom / 4)
        lc_layout_add_text(layout, "call", layout->scene->theme->faint_text, name, (top.x0 + top.x1) / 2,
                           top.y0 + 7.5, LC_SMALL_FONT_SIZE, LC_ALIGN_MIDDLE);
}

static void add_order(const LcLayout *layout, GArray *shapes, LcEventId cause, LcEventId effect)
{
    LcPlace from = lc_scene_place(layout->scene, cause);
    LcPlace to = lc_scene_place(layout->scene, effect);

    if (from.row == LC_NO_ROW || to.row == LC_NO_ROW)
        return;

    LcShape *arrow = lc_layout_add_arrow(
        layout, shapes, "order", layout->scene->theme->faint_text,
        (LcPoint){lc_viewport_x(layout->viewport, from.start), lc_layout_y(layout, from.row)},
        (LcPoint){lc_viewport_x(layout->viewport, to.end), lc_layout_y(layout, to.row)});
    if (arrow != NULL) {
        arrow->dash = LC_ORDER_DASH;
        arrow->event = cause;
        arrow->target = effect;
    }
}

static gboolean is_leave(const LcTrace *trace, LcEventId event)
{
    return lc_trace_cell(trace, lc_trace_process_of(trace, event), event, LC_COLUMN_KIND) == LC_KIND_LEAVE;
}

/* An edge with both ends in view is drawn for its effect. */
static void add_orders(const LcLayout *layout, GArray *shapes, LcEventId event, LcDirection direction)
{
    const LcTrace *trace = layout->trace;
    LcLinks links = lc_trace_links(trace, event, direction);

    for (guint32 i = 0; i < links.count; i++) {
        guint32 junction = lc_links_at(&links, i);
        LcLinks beyond =
            lc_trace_is_event(trace, junction) ? (LcLinks){0} : lc_trace_links(trace, junction, direction);

        for (guint32 k = 0; k < beyond.count && shapes->len < MOST_ORDERS; k++) {
            LcEventId other = lc_links_at(&beyond, k);

            if (!lc_trace_is_event(trace, other))
                continue;
            if (direction == LC_PAST)
                add_order(layout, shapes, other, event);
            else if (!is_leave(trace, other) && bsearch(&other, layout->tied->data, layout->tied->len,
                                                        sizeof other, lc_compare_uint32) == NULL)
                add_order(layout, shapes, event, other);
        }
    }
}

void lc_layout_add_ties(const LcLayout *layout, guint position)
{
    g_autoptr(GArray) bands = g_array_new(FALSE, FALSE, sizeof(LcShape));
    g_autoptr(GArray) orders = g_array_new(FALSE, FALSE, sizeof(LcShape));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    g_array_sort(layout->tied, lc_compare_uint32);
    for (guint i = 0; i < layout->tied->len; i++) {
        LcEventId event = g_array_index(layout->tied, LcEventId, i);
        guint32 collective = lc_trace_collective_of(layout->trace, event);

        if (collective != LC_NO_COLLECTIVE) {
            if (g_hash_table_add(seen, GUINT_TO_POINTER(collective)))
                add_band(layout, bands, collective);
        } else if (!layout->scene->style.hides_messages && !layout->has_dense_messages) {
            add_orders(layout, orders, event, LC_PAST);
            add_orders(layout, orders, event, LC_FUTURE);
        }
    }
    g_array_insert_vals(layout->frame->shapes, position, orders->data, orders->len);
    g_array_insert_vals(layout->frame->shapes, position, bands->data, bands->len);
}

static void add_blocked_call(const LcLayout *layout, guint32 process)
{
    const LcViewport *viewport = layout->viewport;
    const LcTheme *theme = layout->scene->theme;
    LcEventId last = lc_process_end(&layout->trace->processes[process]) - 1;
    LcPlace place = lc_scene_place(layout->scene, last);
    double x = lc_layout_clamp_x(layout, lc_viewport_x(viewport, place.start));
    double y = lc_layout_y(layout, place.row);
    double half = fmin(fmax(layout->bar_height / 2, 7.5), viewport->row_height / 2);
    g_autofree char *call =
        lc_text_shorten(lc_trace_string(layout->trace, (LcStringId)lc_trace_cell(layout->trace, process, last,
                                                                                 LC_COLUMN_CALL)),
                        40);
    g_autofree char *text = g_strdup_printf(_("blocked in %s"), call);

    if (x >= viewport->width)
        return;
    lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_RECT, "blocked", theme->blocked, x, y - half,
                      viewport->width, y + half)
        ->text = g_string_chunk_insert(layout->frame->texts, text);

    double left = fmax(x + layout->radius, viewport->left) + 6;
    const char *fitting = lc_text_width(text, LC_SMALL_FONT_SIZE) < viewport->width - left ? text : call;
    if (half >= 6 && lc_text_width(fitting, LC_SMALL_FONT_SIZE) < viewport->width - left)
        lc_layout_add_text(layout, "call", theme->text, fitting, left, y, LC_SMALL_FONT_SIZE, LC_ALIGN_START);
}

void lc_layout_add_blocked(const LcLayout *layout)
{
    const LcRows *rows = layout->scene->rows;
    double painted = -G_MAXDOUBLE;

    for (guint32 i = rows->row_starts[layout->first_row];
         layout->trace->totals->n_blocked > 0 && i < rows->row_starts[layout->end_row]; i++) {
        guint32 process = rows->processes[i];
        double y = floor(lc_layout_y(layout, rows->row_of_process[process]));

        if (layout->trace->processes[process].is_blocked && y > painted) {
            add_blocked_call(layout, process);
            painted = y;
        }
    }
}
