#include "diagram/lc-paint.h"

PangoLayout *lc_paint_new_text_layout(cairo_t *cairo)
{
    PangoLayout *layout = pango_cairo_create_layout(cairo);
    cairo_font_options_t *options = cairo_font_options_create();

    /* Text keeps its width at every scale, and has no colour fringes in an image. */
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(pango_layout_get_context(layout), options);
    cairo_font_options_destroy(options);
    return layout;
}

void lc_paint_set_text(PangoLayout *layout, const char *text, double size)
{
    PangoFontDescription *font = pango_font_description_from_string("Sans");

    pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_text(layout, text, -1);
    pango_font_description_free(font);
}

cairo_surface_t *lc_paint_wrap_image(const LcFrame *frame)
{
    return cairo_image_surface_create_for_data((guchar *)frame->pixels, CAIRO_FORMAT_ARGB32,
                                               frame->image_width, frame->image_height,
                                               frame->image_width * 4);
}

static void trace_points(cairo_t *cairo, const LcPoints *points)
{
    cairo_new_path(cairo);
    for (guint i = 0; i < points->count; i++)
        cairo_line_to(cairo, points->points[i].x, points->points[i].y);
}

static void paint_glyph(cairo_t *cairo, const LcShape *shape)
{
    LcPoints outline;

    lc_glyph_outline(shape->glyph, shape->x0, shape->y0, shape->size, &outline);
    trace_points(cairo, &outline);
    if (outline.count == 0)
        cairo_arc(cairo, shape->x0, shape->y0, shape->size, 0, 2 * G_PI);
    cairo_close_path(cairo);
    cairo_set_line_width(cairo, LC_OUTLINE_WIDTH);
    (shape->is_hollow ? cairo_stroke : cairo_fill)(cairo);
}

static void paint_arrow(cairo_t *cairo, const LcShape *shape)
{
    LcPoints line;
    LcPoints head;

    lc_arrow_outline(shape, &line, &head);
    trace_points(cairo, &line);
    cairo_set_line_width(cairo, shape->size);
    cairo_set_dash(cairo, &(double){shape->dash}, shape->dash > 0, 0);
    cairo_stroke(cairo);
    cairo_set_dash(cairo, NULL, 0, 0);
    trace_points(cairo, &head);
    cairo_fill(cairo);
}

static void paint_text(cairo_t *cairo, PangoLayout *layout, const LcShape *shape)
{
    PangoRectangle extent;

    lc_paint_set_text(layout, shape->text, shape->size);
    pango_layout_get_extents(layout, NULL, &extent);
    cairo_move_to(cairo, shape->x0 - pango_units_to_double(extent.width) * shape->align / 2,
                  lc_text_baseline(shape) - pango_units_to_double(pango_layout_get_baseline(layout)));
    pango_cairo_show_layout(cairo, layout);
    cairo_new_path(cairo);
}

static void paint_image(cairo_t *cairo, const LcFrame *frame, const LcShape *shape)
{
    cairo_surface_t *image = lc_paint_wrap_image(frame);

    cairo_save(cairo);
    cairo_translate(cairo, shape->x0, shape->y0);
    cairo_scale(cairo, 1 / frame->scale, 1 / frame->scale);
    cairo_set_source_surface(cairo, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_finish(image);
    cairo_surface_destroy(image);
}

void lc_paint_shape_cairo(const LcFrame *frame, const LcShape *shape, cairo_t *cairo, PangoLayout *layout)
{
    LcColor color = shape->color;

    cairo_set_source_rgba(cairo, (color >> 16 & 255) / 255.0, (color >> 8 & 255) / 255.0,
                          (color & 255) / 255.0, (color >> 24) / 255.0);
    switch ((LcShapeType)shape->type) {
    case LC_SHAPE_RECT:
        cairo_rectangle(cairo, shape->x0, shape->y0, shape->x1 - shape->x0, shape->y1 - shape->y0);
        cairo_fill(cairo);
        break;
    case LC_SHAPE_LINE:
    case LC_SHAPE_ARROW:
        paint_arrow(cairo, shape);
        break;
    case LC_SHAPE_GLYPH:
        paint_glyph(cairo, shape);
        break;
    case LC_SHAPE_TEXT:
        paint_text(cairo, layout, shape);
        break;
    case LC_SHAPE_BOXES:
        for (guint32 i = 0; i < shape->n_boxes; i++) {
            const LcBox *box = &g_array_index(frame->boxes, LcBox, shape->first_box + i);
            cairo_rectangle(cairo, box->x0, box->y0, box->x1 - box->x0, box->y1 - box->y0);
        }
        cairo_fill(cairo);
        break;
    case LC_SHAPE_IMAGE:
        paint_image(cairo, frame, shape);
        break;
    }
}

void lc_paint_cairo(const LcFrame *frame, cairo_t *cairo)
{
    g_autoptr(PangoLayout) layout = lc_paint_new_text_layout(cairo);

    cairo_save(cairo);
    cairo_rectangle(cairo, 0, 0, frame->width, frame->height);
    cairo_clip(cairo);
    for (guint i = 0; i < frame->shapes->len; i++)
        lc_paint_shape_cairo(frame, &g_array_index(frame->shapes, LcShape, i), cairo, layout);
    cairo_restore(cairo);
}
