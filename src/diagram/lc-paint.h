/* Three painters for the one list of shapes. */
#pragma once

#include "base/lc-sink.h"
#include "diagram/lc-frame.h"

#include <pango/pangocairo.h>

/* For PDF, PNG and printing. One unit of the context is one point. */
void lc_paint_cairo(const LcFrame *frame, cairo_t *cairo);

/* Its parts, which the other painters share. */
void lc_paint_shape_cairo(const LcFrame *frame, const LcShape *shape, cairo_t *cairo, PangoLayout *layout);
PangoLayout *lc_paint_new_text_layout(cairo_t *cairo);
void lc_paint_set_text(PangoLayout *layout, const char *text, double size);
cairo_surface_t *lc_paint_wrap_image(const LcFrame *frame);

/* Returns the document, or NULL if it would be longer than `max_size`. */
GBytes *lc_paint_svg(const LcFrame *frame, const LcTrace *trace, const char *subject, gsize max_size);

/* For the window: straight into pixels, many times faster than cairo strokes lines. It keeps the
 * pixels of glyphs and texts between frames. */
typedef struct LcPixelPainter LcPixelPainter;

LcPixelPainter *lc_pixel_painter_new(void);
void lc_pixel_painter_free(LcPixelPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcPixelPainter, lc_pixel_painter_free)

static inline int lc_frame_pixels(const LcFrame *frame, int points)
{
    return (int)(points * frame->scale + 0.5);
}

/* `pixels` has lc_frame_pixels() of the frame's width by those of its height, as opaque ARGB. */
void lc_paint_pixels(LcPixelPainter *painter, const LcFrame *frame, guint32 *pixels);
