/* Which part of a scene is seen, and where. Lengths are in points: pixels at a scale of 1. */
#pragma once

#include "diagram/lc-scene.h"

#define LC_RULER_HEIGHT 26
#define LC_LEGEND_LINE 22
#define LC_NAME_CHARACTERS 24
#define LC_EXPANDER_WIDTH 28
#define LC_EXPANDER_X 18.5 /* clear of the divider beside the diagram, which takes clicks near it */
#define LC_FONT_SIZE 12
#define LC_SMALL_FONT_SIZE 10

typedef struct {
    int width;
    int height;
    double scale; /* pixels per point */
    int left;     /* the margins around the plot: names, ruler and legend */
    int top;
    int bottom;

    double from; /* the axis positions at the plot's left and right edge */
    double to;
    double top_row; /* at the plot's upper edge; a fraction if that row is cut */
    double row_height;
} LcViewport;

static inline double lc_viewport_plot_width(const LcViewport *viewport)
{
    return MAX(viewport->width - viewport->left, 1);
}

static inline double lc_viewport_plot_height(const LcViewport *viewport)
{
    return MAX(viewport->height - viewport->top - viewport->bottom, 1);
}

/* Points per unit of the axis. */
static inline double lc_viewport_zoom(const LcViewport *viewport)
{
    return lc_viewport_plot_width(viewport) / (viewport->to - viewport->from);
}

static inline double lc_viewport_x(const LcViewport *viewport, double position)
{
    return viewport->left + (position - viewport->from) * lc_viewport_zoom(viewport);
}

static inline double lc_viewport_position(const LcViewport *viewport, double x)
{
    return viewport->from + (x - viewport->left) / lc_viewport_zoom(viewport);
}

/* Of the middle of a row. */
static inline double lc_viewport_y(const LcViewport *viewport, double row)
{
    return viewport->top + (row + 0.5 - viewport->top_row) * viewport->row_height;
}

/* Whole numbers are the upper edges of rows. */
static inline double lc_viewport_row(const LcViewport *viewport, double y)
{
    return viewport->top_row + (y - viewport->top) / viewport->row_height;
}

/* Sets the size, and the margins for names and ruler. */
void lc_viewport_resize(LcViewport *viewport, const LcScene *scene, int width, int height);

/* Shows a range with a little room at both ends. */
void lc_viewport_show_range(LcViewport *viewport, const LcScene *scene, double first, double last);
void lc_viewport_fit_rows(LcViewport *viewport, const LcScene *scene);
void lc_viewport_fit(LcViewport *viewport, const LcScene *scene);

/* These keep what lies under `x` or `y` in place, and the view within the scene. */
void lc_viewport_zoom_x(LcViewport *viewport, const LcScene *scene, double factor, double x);
void lc_viewport_zoom_y(LcViewport *viewport, const LcScene *scene, double factor, double y);
void lc_viewport_pan(LcViewport *viewport, const LcScene *scene, double dx, double dy);

/* Pans, if needed, until the event is in view. */
void lc_viewport_reveal(LcViewport *viewport, const LcScene *scene, LcEventId event);

/* An estimate, so that a layout needs no fonts and is the same everywhere. */
double lc_text_width(const char *text, double size);

/* Text from a trace, made safe to show and cut to that width. */
char *lc_text_fit(const char *text, double size, double width);
