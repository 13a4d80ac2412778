/* What a frame consists of, and all that a painter has to know. */
#pragma once

#include "diagram/lc-style.h"

typedef enum {
    LC_SHAPE_RECT,  /* filled, from (x0, y0) to (x1, y1) */
    LC_SHAPE_LINE,  /* `size` wide */
    LC_SHAPE_ARROW, /* a line that may bend, and may have a head at (x1, y1) */
    LC_SHAPE_GLYPH, /* at (x0, y0), with a radius of `size` */
    LC_SHAPE_TEXT,  /* `size` high, centred on y0 and aligned on x0 */
    LC_SHAPE_BOXES, /* some of the frame's boxes, filled as one; they lie between y0 and y1 */
    LC_SHAPE_IMAGE, /* the frame's image, from (x0, y0) to (x1, y1) */
} LcShapeType;

typedef enum { LC_ALIGN_START, LC_ALIGN_MIDDLE, LC_ALIGN_END } LcAlign;

typedef struct {
    guint8 type;
    guint8 glyph;
    guint8 align;
    guint8 is_hollow; /* a glyph's outline only */
    LcColor color;
    float x0, y0, x1, y1;
    float size;
    float head; /* its length; 0 for none */
    float bend; /* how far an arrow's middle is raised */
    float dash; /* the length of a line's dashes and gaps; 0 for none */
    guint32 first_box;
    guint32 n_boxes;
    LcEventId event;  /* that it stands for, or a message's send; else LC_NO_EVENT */
    LcEventId target; /* a message's receive; else LC_NO_EVENT */
    const char *role; /* its class in SVG */
    const char *text; /* for a shape that is no text, what it stands for: raw from the trace, or NULL */
} LcShape;

typedef struct {
    float x0, y0, x1, y1;
} LcBox;

typedef struct {
    double x, y;
} LcPoint;

#define LC_ORDER_DASH 2
#define LC_UNCERTAIN_DASH 5
#define LC_OUTLINE_WIDTH 1.5
#define LC_MAX_POINTS 16

typedef struct {
    guint count;
    LcPoint points[LC_MAX_POINTS];
} LcPoints;

/* A glyph's corners. A circle has none. */
void lc_glyph_outline(LcGlyph glyph, double x, double y, double radius, LcPoints *outline);

/* The line of an arrow, and the triangle of its head, which may have no points. */
void lc_arrow_outline(const LcShape *arrow, LcPoints *line, LcPoints *head);

/* Visits the dashes of a line. */
typedef void (*LcDashFunc)(LcPoint from, LcPoint to, gpointer data);
void lc_line_dashes(const LcPoints *line, double dash, LcDashFunc visit, gpointer data);

/* Where a text's baseline lies for its digits to look centred. */
static inline double lc_text_baseline(const LcShape *text)
{
    return text->y0 + text->size * 0.36;
}
