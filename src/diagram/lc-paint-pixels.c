#include "diagram/lc-paint.h"

#include "base/lc-parallel.h"
#include "diagram/lc-pixel.h"

#include <math.h>

/* The frame is painted in level bands that fit the CPU's cache, on several threads. */
#define BAND_HEIGHT 72
#define MAX_SPRITES 4000

/* The coverage of a glyph or a text, drawn once by cairo. */
typedef struct {
    cairo_surface_t *mask;
    const guint8 *alphas;
    int stride;
    int width;
    int height;
    int left; /* of the mask, from the shape's own pixel */
    int top;
} Sprite;

struct LcPixelPainter {
    GHashTable *sprites; /* by a key that describes the shape */
    PangoLayout *layout;
    double scale;
};

typedef struct {
    const LcFrame *frame;
    const Sprite **sprites; /* by shape */
    guint32 *pixels;
    int width;
    int height;
} Job;

typedef struct {
    guint32 *pixels;
    int width;
    int top;
    int bottom;
    float scale;
} Band;

static void sprite_free(gpointer data)
{
    cairo_surface_destroy(((Sprite *)data)->mask);
    g_free(data);
}

LcPixelPainter *lc_pixel_painter_new(void)
{
    LcPixelPainter *painter = g_new0(LcPixelPainter, 1);

    painter->sprites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, sprite_free);
    return painter;
}

void lc_pixel_painter_free(LcPixelPainter *painter)
{
    g_hash_table_unref(painter->sprites);
    g_clear_object(&painter->layout);
    g_free(painter);
}

static Sprite *sprite_new(LcPixelPainter *painter, const LcFrame *frame, LcShape shape)
{
    Sprite *sprite = g_new(Sprite, 1);
    double half_height = shape.size * (shape.type == LC_SHAPE_TEXT ? 0.9 : 1.3) + 2;
    double width = shape.type == LC_SHAPE_TEXT ? lc_text_width(shape.text, shape.size) * 1.5 + shape.size
                                               : 2 * half_height;

    sprite->width = (int)ceil(width * frame->scale) + 4;
    sprite->height = 2 * (int)ceil(half_height * frame->scale) + 1;
    sprite->left =
        -2 - (sprite->width - 4) * (shape.type == LC_SHAPE_TEXT ? shape.align : LC_ALIGN_MIDDLE) / 2;
    sprite->top = -sprite->height / 2;
    sprite->mask = cairo_image_surface_create(CAIRO_FORMAT_A8, sprite->width, sprite->height);

    cairo_t *cairo = cairo_create(sprite->mask);
    double centering = shape.type == LC_SHAPE_GLYPH ? fmod(frame->scale / 2, 1) : 0;
    cairo_translate(cairo, centering - sprite->left, fmod(frame->scale / 2, 1) - sprite->top);
    cairo_scale(cairo, frame->scale, frame->scale);
    if (painter->layout == NULL)
        painter->layout = lc_paint_new_text_layout(cairo);
    shape.x0 = shape.y0 = 0;
    shape.color = 0xffffffff;
    lc_paint_shape_cairo(frame, &shape, cairo, painter->layout);
    cairo_destroy(cairo);
    cairo_surface_flush(sprite->mask);
    sprite->alphas = cairo_image_surface_get_data(sprite->mask);
    sprite->stride = cairo_image_surface_get_stride(sprite->mask);
    return sprite;
}

static const Sprite *find_sprite(LcPixelPainter *painter, const LcFrame *frame, const LcShape *shape,
                                 GString *key)
{
    const char facts[] = {(char)(shape->type + 1),          (char)(shape->glyph + 1),
                          (char)(shape->align + 1),         (char)(shape->is_hollow + 1),
                          (char)(int)(shape->size * 4 + 1), 0};

    g_string_append(g_string_assign(key, facts), shape->text ? shape->text : "");

    Sprite *sprite = g_hash_table_lookup(painter->sprites, key->str);
    if (sprite == NULL) {
        sprite = sprite_new(painter, frame, *shape);
        g_hash_table_insert(painter->sprites, g_strdup(key->str), sprite);
    }
    return sprite;
}

LC_ALWAYS_INLINE guint32 premultiply(LcColor color)
{
    return lc_pixel_fade(color | 0xff000000, color >> 24);
}

LC_ALWAYS_INLINE guint32 *pixel_at(const Band *band, int x, int y)
{
    return &band->pixels[(gsize)y * (gsize)band->width + (gsize)x];
}

LC_ALWAYS_INLINE void blend(guint32 *pixel, guint32 color, guint32 coverage)
{
    *pixel = lc_pixel_over(lc_pixel_fade(color, coverage), *pixel);
}

LC_ALWAYS_INLINE void paint_rectangle(const Band *band, float x0, float y0, float x1, float y1,
                                      LcColor straight)
{
    guint32 color = premultiply(straight);
    int left = (int)floorf(x0 + 0.5F);
    int top = (int)floorf(y0 + 0.5F);
    int right = MIN(MAX((int)floorf(x1 + 0.5F), left + 1), band->width);
    int bottom = MIN(MAX((int)floorf(y1 + 0.5F), top + 1), band->bottom);

    for (int y = MAX(top, band->top); y < bottom; y++) {
        guint32 *row = pixel_at(band, 0, y);

        for (int x = MAX(left, 0); x < right; x++)
            row[x] = straight >> 24 == 255 ? color : lc_pixel_over(color, row[x]);
    }
}

/* Covers [middle - half, middle + half] along one row or column, with soft ends. */
LC_ALWAYS_INLINE void paint_cross_section(guint32 *origin, gsize stride, int low, int high, float middle,
                                          float half, guint32 color)
{
    float start = MAX(middle - half, (float)low);
    float end = MIN(middle + half, (float)high);

    for (int i = (int)start; (float)i < end; i++)
        blend(&origin[(gsize)i * stride], color,
              (guint32)(int)((MIN(end, (float)i + 1) - MAX(start, (float)i)) * 255));
}

LC_ALWAYS_INLINE void paint_line(const Band *band, LcPoint from, LcPoint to, float width, LcColor straight)
{
    gboolean is_steep = fabs(to.y - from.y) >= fabs(to.x - from.x);
    gboolean swaps = is_steep ? from.y > to.y : from.x > to.x;
    float x0 = (float)(swaps ? to.x : from.x) * band->scale;
    float y0 = (float)(swaps ? to.y : from.y) * band->scale;
    float x1 = (float)(swaps ? from.x : to.x) * band->scale;
    float y1 = (float)(swaps ? from.y : to.y) * band->scale;
    float half = width * band->scale / 2;
    guint32 color = premultiply(straight);

    if (y0 == y1) {
        paint_rectangle(band, x0, y0 - half, x1, y0 + half, straight);
        return;
    }

    float slope = is_steep ? (x1 - x0) / (y1 - y0) : (y1 - y0) / (x1 - x0);
    half *= sqrtf(1 + slope * slope);
    if (is_steep) {
        for (int y = MAX((int)(y0 + 0.5F), band->top); y < MIN((int)(y1 + 0.5F), band->bottom); y++)
            paint_cross_section(pixel_at(band, 0, y), 1, 0, band->width, x0 + ((float)y + 0.5F - y0) * slope,
                                half, color);
        return;
    }

    float at_top = x0 + ((float)band->top - half - y0) / slope;
    float at_bottom = x0 + ((float)band->bottom + half - y0) / slope;
    float first = MAX(MAX(x0 + 0.5F, 0), MIN(at_top, at_bottom));
    float end = MIN(MIN(x1 + 0.5F, (float)band->width), MAX(at_top, at_bottom) + 1);
    for (int x = (int)MIN(first, (float)band->width); x < (int)MAX(end, 0); x++)
        paint_cross_section(pixel_at(band, x, 0), (gsize)band->width, band->top, band->bottom,
                            y0 + ((float)x + 0.5F - x0) * slope, half, color);
}

/* A pixel's coverage is how far its middle lies inside the nearest edge. */
LC_ALWAYS_INLINE void paint_triangle(const Band *band, const LcPoint *corners, LcColor straight)
{
    guint32 color = premultiply(straight);
    float edges[3][3];
    float box[4] = {G_MAXFLOAT, G_MAXFLOAT, -G_MAXFLOAT, -G_MAXFLOAT};

    for (int i = 0; i < 3; i++) {
        float x = (float)corners[i].x * band->scale;
        float y = (float)corners[i].y * band->scale;
        float dx = (float)corners[(i + 1) % 3].x * band->scale - x;
        float dy = (float)corners[(i + 1) % 3].y * band->scale - y;
        float length = sqrtf(dx * dx + dy * dy) + 1e-6F;

        edges[i][0] = -dy / length;
        edges[i][1] = dx / length;
        edges[i][2] = 0.5F + (0.5F - x) * edges[i][0] + (0.5F - y) * edges[i][1];
        box[0] = MIN(box[0], x);
        box[1] = MIN(box[1], y);
        box[2] = MAX(box[2], x);
        box[3] = MAX(box[3], y);
    }
    for (int y = MAX((int)box[1], band->top); y < MIN((int)box[3] + 1, band->bottom); y++) {
        for (int x = MAX((int)box[0], 0); x < MIN((int)box[2] + 1, band->width); x++) {
            float inside = 1;

            for (int i = 0; i < 3; i++)
                inside = MIN(inside, edges[i][0] * (float)x + edges[i][1] * (float)y + edges[i][2]);
            blend(pixel_at(band, x, y), color, (guint32)(int)(MAX(inside, 0) * 255));
        }
    }
}

typedef struct {
    const Band *band;
    const LcShape *shape;
} Dashing;

static void paint_dash(LcPoint from, LcPoint to, gpointer data)
{
    const Dashing *dashing = data;

    paint_line(dashing->band, from, to, dashing->shape->size, dashing->shape->color);
}

LC_ALWAYS_INLINE void paint_boxes(const Band *band, const LcShape *shape, const LcFrame *frame)
{
    const LcBox *first = &g_array_index(frame->boxes, LcBox, shape->first_box);

    for (const LcBox *box = first; box < first + shape->n_boxes; box++) {
        if (box->y1 * band->scale >= (float)band->top && box->y0 * band->scale <= (float)band->bottom)
            paint_rectangle(band, box->x0 * band->scale, box->y0 * band->scale, box->x1 * band->scale,
                            box->y1 * band->scale, shape->color);
    }
}

LC_ALWAYS_INLINE void paint_arrow(const Band *band, const LcShape *shape)
{
    LcPoints line;
    LcPoints head;

    lc_arrow_outline(shape, &line, &head);
    if (G_UNLIKELY(shape->dash > 0))
        lc_line_dashes(&line, shape->dash, paint_dash, &(Dashing){band, shape});
    for (guint i = 1; i < line.count && shape->dash == 0; i++)
        paint_line(band, line.points[i - 1], line.points[i], shape->size, shape->color);
    if (head.count > 0)
        paint_triangle(band, head.points, shape->color);
}

LC_ALWAYS_INLINE void paint_sprite(const Band *band, const LcShape *shape, const Sprite *sprite)
{
    guint32 color = premultiply(shape->color);
    int left = (int)floorf(shape->x0 * band->scale) + sprite->left;
    int top = (int)floorf(shape->y0 * band->scale) + sprite->top;
    int first = MAX(left, 0);
    int end = MIN(left + sprite->width, band->width);

    for (int y = MAX(top, band->top); y < MIN(top + sprite->height, band->bottom); y++) {
        const guint8 *restrict alphas = &sprite->alphas[(gsize)(y - top) * (gsize)sprite->stride];
        guint32 *restrict row = pixel_at(band, 0, y);

        for (int x = first; x < end; x++)
            blend(&row[x], color, alphas[x - left]);
    }
}

LC_ALWAYS_INLINE void paint_image(const Band *band, const LcShape *shape, const LcFrame *frame)
{
    int left = (int)(shape->x0 * band->scale + 0.5F);
    int top = (int)(shape->y0 * band->scale + 0.5F);
    int width = MIN(frame->image_width, band->width - left);

    for (int y = MAX(top, band->top); y < MIN(top + frame->image_height, band->bottom); y++) {
        const guint32 *restrict source = &frame->pixels[(gsize)(y - top) * (gsize)frame->image_width];
        guint32 *restrict row = pixel_at(band, left, y);

        for (int x = 0; x < width; x++)
            row[x] = lc_pixel_over(source[x], row[x]);
    }
}

LC_SIMD static void paint_band(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Job *job = data;
    const GArray *shapes = job->frame->shapes;
    float scale = (float)job->frame->scale;
    Band band = {job->pixels, job->width, (int)task * BAND_HEIGHT,
                 MIN(((int)task + 1) * BAND_HEIGHT, job->height), scale};
    float top = (float)band.top / scale;
    float bottom = (float)band.bottom / scale;

    for (guint i = 0; i < shapes->len; i++) {
        const LcShape *shape = &g_array_index(shapes, LcShape, i);
        float reach = shape->size * 1.3F + shape->head + shape->bend + 3;

        if (MAX(shape->y0, shape->y1) + reach < top || MIN(shape->y0, shape->y1) - reach > bottom)
            continue;
        if (job->sprites[i] != NULL)
            paint_sprite(&band, shape, job->sprites[i]);
        else if (shape->type == LC_SHAPE_RECT)
            paint_rectangle(&band, shape->x0 * scale, shape->y0 * scale, shape->x1 * scale, shape->y1 * scale,
                            shape->color);
        else if (shape->type == LC_SHAPE_BOXES)
            paint_boxes(&band, shape, job->frame);
        else if (shape->type == LC_SHAPE_IMAGE)
            paint_image(&band, shape, job->frame);
        else
            paint_arrow(&band, shape);
    }
}

void lc_paint_pixels(LcPixelPainter *painter, const LcFrame *frame, guint32 *pixels)
{
    g_autofree const Sprite **sprites = g_new0(const Sprite *, frame->shapes->len);
    g_autoptr(GString) key = g_string_new(NULL);
    Job job = {.frame = frame,
               .sprites = sprites,
               .width = lc_frame_pixels(frame, frame->width),
               .height = lc_frame_pixels(frame, frame->height)};

    job.pixels = pixels;
    if (painter->scale != frame->scale || g_hash_table_size(painter->sprites) > MAX_SPRITES) {
        g_hash_table_remove_all(painter->sprites);
        g_clear_object(&painter->layout);
        painter->scale = frame->scale;
    }
    for (guint i = 0; i < frame->shapes->len; i++) {
        const LcShape *shape = &g_array_index(frame->shapes, LcShape, i);

        if (shape->type == LC_SHAPE_GLYPH || shape->type == LC_SHAPE_TEXT)
            sprites[i] = find_sprite(painter, frame, shape, key);
    }
    lc_parallel_for((gsize)(job.height + BAND_HEIGHT - 1) / BAND_HEIGHT, paint_band, &job);
}
