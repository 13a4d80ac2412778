#include "diagram/lc-layout.h"
#include "diagram/lc-raster.h"

const LcDetail lc_detail_quick = {.max_events = 12000,
                                  .max_messages = 8000,
                                  .max_ink = 500000,
                                  .effort = 400000,
                                  .max_vector_events = 250000};
const LcDetail lc_detail_fine = {.max_events = 12000,
                                 .max_messages = 8000,
                                 .max_ink = 500000,
                                 .effort = 16000000,
                                 .max_vector_events = 250000};
const LcDetail lc_detail_export = {.max_events = 14000,
                                   .max_messages = 30000,
                                   .max_ink = 6e6,
                                   .effort = 16000000,
                                   .max_vector_events = G_MAXUINT32};

#define LARGEST_RADIUS 5.5
#define OVERHANG 12

LcFrame *lc_frame_new(void)
{
    LcFrame *frame = g_new0(LcFrame, 1);

    frame->shapes = g_array_new(FALSE, FALSE, sizeof(LcShape));
    frame->boxes = g_array_new(FALSE, FALSE, sizeof(LcBox));
    frame->texts = g_string_chunk_new(4096);
    frame->raster = lc_raster_new();
    return frame;
}

void lc_frame_free(LcFrame *frame)
{
    g_array_unref(frame->shapes);
    g_array_unref(frame->boxes);
    g_string_chunk_free(frame->texts);
    lc_raster_free(frame->raster);
    g_free(frame);
}

LcShape *lc_shapes_add(GArray *shapes, LcShapeType type, const char *role, LcColor color)
{
    LcShape shape = {.type = (guint8)type,
                     .color = color,
                     .size = 1,
                     .event = LC_NO_EVENT,
                     .target = LC_NO_EVENT,
                     .role = role};

    g_array_append_val(shapes, shape);
    return &g_array_index(shapes, LcShape, shapes->len - 1);
}

LcShape *lc_shapes_add_box(GArray *shapes, LcShapeType type, const char *role, LcColor color, double x0,
                           double y0, double x1, double y1)
{
    LcShape *shape = lc_shapes_add(shapes, type, role, color);

    shape->x0 = (float)x0;
    shape->y0 = (float)y0;
    shape->x1 = (float)x1;
    shape->y1 = (float)y1;
    return shape;
}

LcShape *lc_shapes_add_glyph(GArray *shapes, const char *role, LcColor color, LcGlyph glyph, double x,
                             double y, double radius)
{
    LcShape *shape = lc_shapes_add_box(shapes, LC_SHAPE_GLYPH, role, color, x, y, x, y);

    shape->glyph = (guint8)glyph;
    shape->size = (float)radius;
    return shape;
}

void lc_boxes_add(GArray *boxes, LcBox box)
{
    LcBox *last = boxes->len > 0 ? &g_array_index(boxes, LcBox, boxes->len - 1) : NULL;

    if (last != NULL && last->y0 == box.y0 && last->y1 == box.y1 && last->x1 >= box.x0 && last->x0 <= box.x0)
        last->x1 = MAX(last->x1, box.x1);
    else
        g_array_append_val(boxes, box);
}

LcShape *lc_layout_add_boxes(const LcLayout *layout, GArray *shapes, const char *role, LcColor color,
                             const GArray *boxes)
{
    if (boxes->len == 0)
        return NULL;

    LcShape *shape = lc_shapes_add_box(shapes, LC_SHAPE_BOXES, role, color, 0, G_MAXFLOAT, 0, -G_MAXFLOAT);
    for (guint i = 0; i < boxes->len; i++) {
        shape->y0 = MIN(shape->y0, g_array_index(boxes, LcBox, i).y0);
        shape->y1 = MAX(shape->y1, g_array_index(boxes, LcBox, i).y1);
    }
    shape->first_box = layout->frame->boxes->len;
    shape->n_boxes = boxes->len;
    g_array_append_vals(layout->frame->boxes, boxes->data, boxes->len);
    return shape;
}

LcShape *lc_layout_add_text(const LcLayout *layout, const char *role, LcColor color, const char *text,
                            double x, double y, double size, LcAlign align)
{
    LcShape *shape = lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_TEXT, role, color, x, y, x, y);

    shape->text = g_string_chunk_insert(layout->frame->texts, text);
    shape->size = (float)size;
    shape->align = (guint8)align;
    return shape;
}

static void measure(LcLayout *layout)
{
    const LcViewport *viewport = layout->viewport;
    double n_rows = layout->scene->rows->n_rows;
    double room = viewport->row_height * 0.3;

    layout->zoom = lc_viewport_zoom(viewport);
    layout->from = layout->scene->origin + (gint64)ceil(viewport->from - OVERHANG / layout->zoom);
    layout->to = layout->scene->origin + (gint64)floor(viewport->to + OVERHANG / layout->zoom);
    layout->first_row = (guint32)CLAMP(viewport->top_row, 0, n_rows);
    layout->end_row =
        (guint32)fmin(ceil(lc_viewport_row(viewport, viewport->height - viewport->bottom)), n_rows);
    if (layout->scene->axis == LC_AXIS_LOGICAL)
        room = fmin(room, fmax(layout->zoom * 0.36, 2));
    else
        room = fmin(room, 3.5);

    /* In half points, so that painters can reuse a glyph's pixels. */
    layout->radius = floor(fmin(room, LARGEST_RADIUS) * 2) / 2;
    layout->bar_height =
        floor(fmin(viewport->row_height * 0.44, layout->scene->axis == LC_AXIS_LOGICAL ? 10 : 16) / 2) * 2 +
        1;
}

void lc_frame_build(LcFrame *frame, const LcScene *scene, const LcViewport *viewport,
                    const LcOverlay *overlay, const LcDetail *detail)
{
    g_autofree LcLine *lines = g_new0(LcLine, scene->rows->n_processes);
    g_autoptr(GArray) crowded = g_array_new(FALSE, FALSE, sizeof(LcCrowded));
    g_autoptr(GArray) tied = g_array_new(FALSE, FALSE, sizeof(LcEventId));
    LcLayout layout = {.frame = frame,
                       .scene = scene,
                       .trace = scene->trace,
                       .viewport = viewport,
                       .overlay = overlay,
                       .detail = detail,
                       .lines = lines,
                       .crowded = crowded,
                       .tied = tied};

    frame->width = viewport->width;
    frame->height = viewport->height;
    frame->scale = viewport->scale;
    frame->is_coarse = frame->lacks_labels = FALSE;
    frame->pixels = NULL;
    g_array_set_size(frame->shapes, 0);
    g_array_set_size(frame->boxes, 0);
    g_string_chunk_clear(frame->texts);

    measure(&layout);
    lc_layout_survey(&layout);
    lc_layout_add_backdrop(&layout);
    lc_layout_add_tracks(&layout);
    lc_layout_add_blocked(&layout);

    guint first_message = frame->shapes->len;
    lc_layout_add_messages(&layout);

    /* The image lies under the events' shapes, but they decide what is left for it. */
    guint first_event_shape = frame->shapes->len;
    lc_layout_add_events(&layout);
    lc_layout_add_labels(&layout, first_event_shape);
    if (layout.has_dense_events || layout.has_dense_messages) {
        lc_layout_draw_density(&layout);

        LcShape image = *lc_shapes_add_box(frame->shapes, LC_SHAPE_IMAGE, "density", 0, viewport->left,
                                           viewport->top, viewport->left + frame->image_width / frame->scale,
                                           viewport->top + frame->image_height / frame->scale);
        g_array_set_size(frame->shapes, frame->shapes->len - 1);
        g_array_insert_val(frame->shapes, first_event_shape, image);
    }
    if (tied->len > 0)
        lc_layout_add_ties(&layout, first_message);
    lc_layout_add_overlay(&layout);
    lc_layout_add_margins(&layout);
    lc_layout_add_legend(&layout);
}
