#include "diagram/lc-paint.h"

#include "analysis/lc-fields.h"
#include "base/lc-text.h"
#include "base/lc-xml.h"

#include <math.h>

typedef struct {
    xmlTextWriter *xml;
    const LcFrame *frame;
    const LcTrace *trace;
    GString *text;
} Painter;

/* To two decimals, with a point in every locale. */
static void append_number(GString *text, double value)
{
    guint64 hundredths = (guint64)llround(fabs(value) * 100);
    char digits[LC_NUMBER_ROOM + 4] = "-";
    char *at = lc_put_uint(digits + (value < 0 && hundredths > 0), hundredths / 100);

    if (hundredths % 100 != 0) {
        *at++ = '.';
        *at++ = (char)('0' + hundredths / 10 % 10);
        if (hundredths % 10 != 0)
            *at++ = (char)('0' + hundredths % 10);
    }
    g_string_append_len(text, digits, at - digits);
}

static void set_number(const Painter *painter, const char *name, double value)
{
    append_number(g_string_truncate(painter->text, 0), value);
    lc_xml_attribute(painter->xml, name, painter->text->str);
}

static void set_color(const Painter *painter, const char *name, LcColor color)
{
    char text[8];

    g_snprintf(text, sizeof text, "#%06x", color & 0xffffff);
    lc_xml_attribute(painter->xml, name, text);
}

static void append_points(GString *path, const LcPoints *points, gboolean is_closed)
{
    for (guint i = 0; i < points->count; i++) {
        append_number(g_string_append_c(path, i == 0 ? 'M' : 'L'), points->points[i].x);
        append_number(g_string_append_c(path, ' '), points->points[i].y);
    }
    if (is_closed && points->count > 0)
        g_string_append_c(path, 'Z');
}

static void append_dash(LcPoint from, LcPoint to, gpointer path)
{
    append_points(path, &(LcPoints){2, {from, to}}, FALSE);
}

static void open_shape(const Painter *painter, const char *name, const LcShape *shape)
{
    lc_xml_open(painter->xml, name, "class", shape->role, NULL);
    if (shape->type != LC_SHAPE_IMAGE && shape->color >> 24 != 255) {
        set_number(painter, "fill-opacity", (shape->color >> 24) / 255.0);
        if (shape->type != LC_SHAPE_RECT && shape->type != LC_SHAPE_BOXES)
            set_number(painter, "stroke-opacity", (shape->color >> 24) / 255.0);
    }
}

static void open_box(const Painter *painter, const char *name, const LcShape *shape)
{
    open_shape(painter, name, shape);
    set_number(painter, "x", shape->x0);
    set_number(painter, "y", shape->y0);
    set_number(painter, "width", shape->x1 - shape->x0);
    set_number(painter, "height", shape->y1 - shape->y0);
}

static void open_boxes(const Painter *painter, const LcShape *shape)
{
    GString *path = painter->text;

    open_shape(painter, "path", shape);
    g_string_truncate(path, 0);
    for (guint32 i = 0; i < shape->n_boxes; i++) {
        const LcBox *box = &g_array_index(painter->frame->boxes, LcBox, shape->first_box + i);

        append_number(g_string_append_c(path, 'M'), box->x0);
        append_number(g_string_append_c(path, ' '), box->y0);
        append_number(g_string_append_c(path, 'H'), box->x1);
        append_number(g_string_append_c(path, 'V'), box->y1);
        append_number(g_string_append_c(path, 'H'), box->x0);
    }
    lc_xml_attribute(painter->xml, "d", path->str);
    set_color(painter, "fill", shape->color);
}

/* A message is one element: its head is part of its path. */
static void open_arrow(const Painter *painter, const LcShape *shape)
{
    LcShape drawn = *shape;
    LcPoints line;
    LcPoints head;

    drawn.head *= 0.8F; /* the stroke adds to it */
    lc_arrow_outline(&drawn, &line, &head);

    /* A bent line runs back on itself, so that filling the head fills nothing else. */
    g_string_truncate(painter->text, 0);
    if (shape->dash > 0)
        lc_line_dashes(&line, shape->dash, append_dash, painter->text);
    else
        append_points(painter->text, &line, FALSE);
    for (guint i = line.count - 1; line.count > 2 && shape->dash == 0 && i-- > 0;) {
        append_number(g_string_append_c(painter->text, 'L'), line.points[i].x);
        append_number(g_string_append_c(painter->text, ' '), line.points[i].y);
    }
    append_points(painter->text, &head, TRUE);

    g_autofree char *path = g_strdup(painter->text->str);
    open_shape(painter, "path", shape);
    lc_xml_attribute(painter->xml, "d", path);
    set_color(painter, "stroke", shape->color);
    if (head.count > 0)
        set_color(painter, "fill", shape->color);
    if (shape->size != 1)
        set_number(painter, "stroke-width", shape->size);
}

static void open_glyph(const Painter *painter, const LcShape *shape)
{
    LcPoints outline;

    lc_glyph_outline(shape->glyph, shape->x0, shape->y0, shape->size, &outline);
    open_shape(painter, outline.count > 0 ? "path" : "circle", shape);
    if (outline.count > 0) {
        append_points(g_string_truncate(painter->text, 0), &outline, TRUE);
        lc_xml_attribute(painter->xml, "d", painter->text->str);
    } else {
        set_number(painter, "cx", shape->x0);
        set_number(painter, "cy", shape->y0);
        set_number(painter, "r", shape->size);
    }
    set_color(painter, shape->is_hollow ? "stroke" : "fill", shape->color);
    if (shape->is_hollow) {
        lc_xml_attribute(painter->xml, "fill", "none");
        set_number(painter, "stroke-width", LC_OUTLINE_WIDTH);
    }
}

static void open_text(const Painter *painter, const LcShape *shape)
{
    static const char *const anchors[] = {"start", "middle", "end"};

    open_shape(painter, "text", shape);
    set_number(painter, "x", shape->x0);
    set_number(painter, "y", lc_text_baseline(shape));
    set_number(painter, "font-size", shape->size);
    lc_xml_attribute(painter->xml, "text-anchor", anchors[shape->align]);
    set_color(painter, "fill", shape->color);
    lc_xml_text(painter->xml, shape->text);
}

static cairo_status_t append_bytes(void *array, const unsigned char *bytes, unsigned int size)
{
    g_byte_array_append(array, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static void open_image(const Painter *painter, const LcShape *shape)
{
    cairo_surface_t *image = lc_paint_wrap_image(painter->frame);
    g_autoptr(GByteArray) png = g_byte_array_new();

    cairo_surface_write_to_png_stream(image, append_bytes, png);
    cairo_surface_destroy(image);

    g_autofree char *encoded = g_base64_encode(png->data, png->len);
    g_autofree char *address = g_strconcat("data:image/png;base64,", encoded, NULL);
    open_box(painter, "image", shape);
    lc_xml_attribute(painter->xml, "preserveAspectRatio", "none");
    lc_xml_attribute(painter->xml, "style", "image-rendering:optimizeSpeed;image-rendering:pixelated");
    lc_xml_attribute(painter->xml, "xlink:href", address);
}

static void add_tooltip(const Painter *painter, const LcShape *shape)
{
    if (shape->target != LC_NO_EVENT) {
        g_string_printf(painter->text, "%s → %s", lc_trace_event_name(painter->trace, shape->event).text,
                        lc_trace_event_name(painter->trace, shape->target).text);
        lc_xml_element(painter->xml, "title", painter->text->str);
    } else if (shape->event != LC_NO_EVENT) {
        g_autofree char *description = lc_event_describe(painter->trace, shape->event);

        lc_xml_attribute(painter->xml, "data-event", lc_trace_event_name(painter->trace, shape->event).text);
        lc_xml_element(painter->xml, "title", description);
    } else if (shape->type != LC_SHAPE_TEXT && shape->text != NULL) {
        g_autofree char *name = lc_text_shorten(shape->text, 200);

        lc_xml_element(painter->xml, "title", name);
    }
}

static void paint_shape(const Painter *painter, const LcShape *shape)
{
    switch ((LcShapeType)shape->type) {
    case LC_SHAPE_RECT:
        open_box(painter, "rect", shape);
        set_color(painter, "fill", shape->color);
        break;
    case LC_SHAPE_LINE:
    case LC_SHAPE_ARROW:
        open_arrow(painter, shape);
        break;
    case LC_SHAPE_GLYPH:
        open_glyph(painter, shape);
        break;
    case LC_SHAPE_TEXT:
        open_text(painter, shape);
        break;
    case LC_SHAPE_BOXES:
        open_boxes(painter, shape);
        break;
    case LC_SHAPE_IMAGE:
        open_image(painter, shape);
        break;
    }
    add_tooltip(painter, shape);
    lc_xml_close(painter->xml);
    lc_xml_text(painter->xml, "\n");
}

GBytes *lc_paint_svg(const LcFrame *frame, const LcTrace *trace, const char *subject, gsize max_size)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *view_box = g_strdup_printf("0 0 %d %d", frame->width, frame->height);
    g_autofree char *name = g_path_get_basename(trace->path);
    g_autofree char *visible_name = lc_text_visible(name);
    g_autofree char *description = g_strdup_printf("%s: %s", subject, visible_name);
    Painter painter = {lc_xml_new_for_bytes(bytes), frame, trace, text};

    lc_xml_open(painter.xml, "svg", "xmlns", "http://www.w3.org/2000/svg", "xmlns:xlink",
                "http://www.w3.org/1999/xlink", "viewBox", view_box, "font-family", "sans-serif",
                "stroke-linejoin", "round", NULL);
    set_number(&painter, "width", frame->width);
    set_number(&painter, "height", frame->height);
    lc_xml_text(painter.xml, "\n");
    lc_xml_element(painter.xml, "desc", description);
    lc_xml_text(painter.xml, "\n");
    for (guint i = 0; i < frame->shapes->len && bytes->len <= max_size; i++)
        paint_shape(&painter, &g_array_index(frame->shapes, LcShape, i));
    lc_xml_finish(painter.xml);
    return bytes->len <= max_size ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
}
