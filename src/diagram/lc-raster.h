/* The pixels of what is too dense for shapes. Messages add "ink" to a table of differences, in
 * which a rectangle of any size costs four additions; events set traits in the cells of their
 * lane. The image is cut into upright strips, which threads fill independently. */
#pragma once

#include "diagram/lc-frame.h"

#define LC_MAX_STRIPS 8U

/* The ink of one message, or the weight of one event, on one pixel. */
#define LC_INK_UNIT 64

typedef struct {
    int top;
    int bottom;
} LcLane;

typedef struct {
    int left; /* in the image */
    int width;
    int height;
    gsize stride;
    guint32 *ink;     /* differences from the pixels above and to the left; zero between frames */
    guint8 *has_ink;  /* by pixel row */
    guint16 *traits;  /* by lane and column */
    guint8 *shades;   /* likewise: how many events there are, as an opacity */
    guint32 *weights; /* of the open lane, as differences from the left */
    LcLane *lanes;
    int n_lanes;
    gboolean lane_is_used;
    float usual_weight;
    int grain; /* ink changes only every so many pixel rows; a power of two */
} __attribute__((aligned(128))) LcStrip;

typedef struct {
    LcColor palette[16]; /* by trait */
    guint16 rare_traits;
    LcColor mixed; /* for several common traits; 0 to blend their colours */
    LcColor message;
    float usual_ink; /* a pixel with this much is shaded half way */
    gboolean messages_on_top;
} LcInks;

LcRaster *lc_raster_new(void);
void lc_raster_free(LcRaster *raster);

/* Sizes the frame's image and returns its empty strips. */
LcStrip *lc_raster_begin(LcFrame *frame, int width, int height, guint n_strips);

/* Lanes are opened from the top down; opening the same one again changes nothing. */
void lc_strip_open_lane(LcStrip *strip, LcLane lane);

/* Writes the strip into the frame's image, and leaves it empty. */
void lc_strip_finish(LcStrip *strip, LcFrame *frame, const LcInks *inks);

/* `count` events with these traits lie between two columns of the open lane. */
LC_ALWAYS_INLINE void lc_strip_add_events(LcStrip *strip, float left, float right, guint16 traits,
                                          float count)
{
    if (right < 0 || left >= (float)strip->width)
        return;

    int first = (int)MAX(left, 0);
    int last = (int)MIN(right, (float)strip->width - 1);
    guint16 *cells = &strip->traits[(gsize)(strip->n_lanes - 1) * strip->stride];
    guint32 weight = (guint32)(int)(MIN(count * LC_INK_UNIT / MAX(right - left, 1), 1e7F) *
                                    MAX(MIN(right, (float)last + 1) - MAX(left, (float)first), 1) /
                                    (float)(last - first + 1)) +
                     1;

    for (int x = first; x <= last; x++)
        cells[x] |= traits;
    strip->weights[first] += weight;
    strip->weights[last + 1] -= weight;
    strip->lane_is_used = TRUE;
}

/* Messages that leave between two columns of one pixel row and arrive between two of another. */
typedef struct {
    double from_left;
    double from_right;
    double from_y;
    double to_left;
    double to_right;
    double to_y;
    double count;
} LcBand;

/* Draws it in at most `max_steps` rectangles. */
void lc_strip_add_band(LcStrip *strip, const LcBand *band, int max_steps);
