#include "diagram/lc-raster.h"

#include "base/lc-arena.h"
#include "diagram/lc-pixel.h"

#include <math.h>

#define MOST_INK (LC_INK_UNIT * 4096.0F)
#define STRETCH 32
#define MEMO_SIZE 1024U

struct LcRaster {
    LcStrip strips[LC_MAX_STRIPS];
    LcArena *arena;
    guint32 *pixels;
    int width;
    int capacity; /* in pixel rows */
    guint n_strips;
};

LcRaster *lc_raster_new(void)
{
    return g_aligned_alloc0(1, sizeof(LcRaster), G_ALIGNOF(LcRaster));
}

void lc_raster_free(LcRaster *raster)
{
    g_clear_pointer(&raster->arena, lc_arena_free);
    g_aligned_free(raster);
}

static gpointer allocate(LcRaster *raster, gsize count, gsize size)
{
    gpointer memory = lc_arena_alloc(raster->arena, count * size, NULL);

    if (memory == NULL)
        g_error("no memory for an image"); /* as g_malloc() would */
    return memory;
}

static void reallocate(LcRaster *raster, int width, int height, guint n_strips)
{
    gsize n_rows = (gsize)height + 2;

    g_clear_pointer(&raster->arena, lc_arena_free);
    raster->arena = lc_arena_new();
    raster->pixels = allocate(raster, (gsize)width * n_rows, sizeof *raster->pixels);
    raster->width = width;
    raster->capacity = height;
    raster->n_strips = n_strips;
    for (int i = 0; i < (int)n_strips; i++) {
        LcStrip *strip = &raster->strips[i];

        strip->left = width * i / (int)n_strips;
        strip->width = width * (i + 1) / (int)n_strips - strip->left;
        strip->stride = LC_ROUND_UP((gsize)strip->width + 1, STRETCH) + 16;
        strip->ink = allocate(raster, strip->stride * n_rows, sizeof *strip->ink);
        strip->has_ink = allocate(raster, n_rows, sizeof *strip->has_ink);
        strip->traits = allocate(raster, strip->stride * n_rows, sizeof *strip->traits);
        strip->shades = allocate(raster, strip->stride * n_rows, sizeof *strip->shades);
        strip->weights = allocate(raster, strip->stride, sizeof *strip->weights);
        strip->lanes = allocate(raster, n_rows, sizeof *strip->lanes);
    }
}

LcStrip *lc_raster_begin(LcFrame *frame, int width, int height, guint n_strips)
{
    LcRaster *raster = frame->raster;

    if (width != raster->width || height > raster->capacity || n_strips != raster->n_strips)
        reallocate(raster, width, MAX(height, (int)(frame->height * frame->scale)), n_strips);
    for (guint i = 0; i < n_strips; i++) {
        raster->strips[i].height = height;
        raster->strips[i].n_lanes = 0;
    }
    frame->pixels = raster->pixels;
    frame->image_width = width;
    frame->image_height = height;
    return raster->strips;
}

typedef guint32 Eight __attribute__((vector_size(32), aligned(4)));

/* Turns differences into sums in place, eight at a time; rows are padded for that. */
LC_ALWAYS_INLINE void add_up(guint32 *values, int count)
{
    const Eight zero = {0};
    Eight carry = zero;

    for (int x = 0; x < count; x += 8) {
        Eight sums = *(Eight *)&values[x];

        sums += __builtin_shufflevector(sums, zero, 8, 0, 1, 2, 3, 4, 5, 6);
        sums += __builtin_shufflevector(sums, zero, 8, 8, 0, 1, 2, 3, 4, 5);
        sums += __builtin_shufflevector(sums, zero, 8, 8, 8, 8, 0, 1, 2, 3);
        *(Eight *)&values[x] = sums + carry;
        carry += __builtin_shufflevector(sums, sums, 7, 7, 7, 7, 7, 7, 7, 7);
    }
}

/* Even one event is clearly seen; more of them darken the cell. */
LC_SIMD static void close_lane(LcStrip *strip)
{
    guint32 *restrict weights = strip->weights;
    guint8 *restrict shades = &strip->shades[(gsize)(strip->n_lanes - 1) * strip->stride];
    float usual = strip->usual_weight;
    int width = strip->width;

    if (!strip->lane_is_used) {
        strip->n_lanes--;
        return;
    }
    add_up(weights, width);
    for (int x = 0; x < width; x++) {
        float weight = (float)(gint32)weights[x];
        shades[x] = (guint8)(int)(140 + 115 * weight / (weight + usual));
    }
    memset(weights, 0, strip->stride * sizeof *weights);
}

void lc_strip_open_lane(LcStrip *strip, LcLane lane)
{
    if (strip->n_lanes > 0 && strip->lanes[strip->n_lanes - 1].top == lane.top)
        return;
    if (strip->n_lanes > 0)
        close_lane(strip);
    strip->lanes[strip->n_lanes++] = lane;
    strip->lane_is_used = FALSE;
}

LC_ALWAYS_INLINE void add_rectangle(LcStrip *strip, int left, int right, int top, int bottom, guint32 ink)
{
    guint32 *upper = &strip->ink[(gsize)top * strip->stride];
    guint32 *lower = &strip->ink[(gsize)bottom * strip->stride];

    upper[left] += ink;
    upper[right] -= ink;
    lower[left] -= ink;
    lower[right] += ink;
    strip->has_ink[top] = strip->has_ink[bottom] = TRUE;
}

/* Narrows [*enter, *leave] to where start + t × slope is at least 0. */
LC_ALWAYS_INLINE void keep_positive(double start, double slope, double *enter, double *leave)
{
    if (start >= 0 && start + slope >= 0)
        return;
    if (slope > 0)
        *enter = MAX(*enter, -start / slope);
    else
        *leave = slope < 0 ? MIN(*leave, -start / slope) : -1;
}

LC_SIMD void lc_strip_add_band(LcStrip *strip, const LcBand *band, int max_steps)
{
    double left_slope = band->to_left - band->from_left;
    double right_slope = band->to_right - band->from_right;
    double y_slope = band->to_y - band->from_y;
    double enter = 0;
    double leave = 1;

    keep_positive(band->from_right, right_slope, &enter, &leave);
    keep_positive(strip->width - band->from_left, -left_slope, &enter, &leave);
    keep_positive(band->from_y, y_slope, &enter, &leave);
    keep_positive(strip->height - band->from_y, -y_slope, &enter, &leave);
    if (enter >= leave)
        return;

    /* A rectangle per column or per row, whichever are fewer; a wide band needs fewer still. */
    double across = MAX(fabs(left_slope), fabs(right_slope)) * (leave - enter);
    double down = fabs(y_slope) * (leave - enter);
    double grain = MAX(1, MIN(band->from_right - band->from_left, band->to_right - band->to_left) / 4);
    int steps = (int)MIN(MIN(across / grain, down) + 1, max_steps);
    double step = (leave - enter) / steps;
    double ink_per_step = band->count * LC_INK_UNIT * MAX(MIN(across, strip->width), MAX(down, 1)) / steps;
    double left = band->from_left + left_slope * enter;
    double right = band->from_right + right_slope * enter;
    double y = band->from_y + y_slope * enter;

    for (int i = 0; i < steps; i++) {
        double next_left = left + left_slope * step;
        double next_right = right + right_slope * step;
        double next_y = y + y_slope * step;

        /* A steep step takes the columns at its middle, and a shallow one all that it passes. */
        gboolean is_steep = across <= steps * 1.01;
        double low = is_steep ? (left + next_left) / 2 : MIN(left, next_left);
        double high = is_steep ? (right + next_right) / 2 : MAX(right, next_right) - 1;
        int first = (int)CLAMP(low, 0, strip->width - 1);
        int end = MAX((int)MIN(high, strip->width - 1), first) + 1;
        int top = (int)CLAMP(MIN(y, next_y), 0, strip->height - 1) & -strip->grain;
        int bottom =
            MIN((MAX((int)MIN(MAX(y, next_y), strip->height), top + 1) + strip->grain - 1) & -strip->grain,
                strip->height);
        double columns = MAX(end - first, high - low);
        float ink = (float)(ink_per_step / (columns * (bottom - top)));

        add_rectangle(strip, first, end, top, bottom, (guint32)(int)MIN(ink, MOST_INK) + 1);
        left = next_left;
        right = next_right;
        y = next_y;
    }
}

/* Adds a row of differences to `sums`, which hold the ink of the row above, and shades them. */
LC_SIMD static void shade_ink(guint32 *restrict differences, guint32 *restrict sums, guint32 *restrict pixels,
                              int width, const LcInks *inks)
{
    const float faintest = inks->messages_on_top ? 30 : 44;
    const float range = inks->messages_on_top ? 110 : 170;
    guint32 color = inks->message;
    float usual = inks->usual_ink;

    add_up(differences, width);
    for (int x = 0; x < width; x++) {
        sums[x] += differences[x];

        float ink = (float)(gint32)(sums[x] & G_MAXINT32);
        guint32 alpha = (guint32)(int)(faintest + range * ink / (ink + usual));
        pixels[x] = lc_pixel_fade(color, sums[x] != 0 ? alpha : 0);
    }
}

/* A cell's traits share its height in bands. If there is no room, the rarest wins, and common
 * ones are mixed. */
static LcColor choose_color(const LcInks *inks, guint traits, guint y, guint height)
{
    guint count = (guint)__builtin_popcount(traits);
    guint32 sums[3] = {0};

    if (count == 0)
        return 0;
    if (count <= height) {
        for (guint skipped = 0; skipped < (2 * y + 1) * count / (2 * height); skipped++)
            traits &= traits - 1;
        return inks->palette[__builtin_ctz(traits)];
    }
    if (traits & inks->rare_traits)
        return inks->palette[31 - __builtin_clz(traits & inks->rare_traits)];
    if (inks->mixed != 0)
        return inks->mixed;
    for (; traits != 0; traits &= traits - 1) {
        for (guint channel = 0; channel < 3; channel++)
            sums[channel] += inks->palette[__builtin_ctz(traits)] >> (8 * channel) & 255;
    }
    return 0xff000000 | sums[2] / count << 16 | sums[1] / count << 8 | sums[0] / count;
}

typedef struct {
    guint32 key;
    LcColor color;
} Memo;

LC_ALWAYS_INLINE LcColor recall_color(const LcInks *inks, Memo *memo, guint32 traits, guint y, guint height)
{
    guint32 key = traits | y << 16 | height << 24;
    Memo *entry = &memo[(traits + (traits >> 8) * 5 + y * 37 + height * 101) % MEMO_SIZE];

    if (G_UNLIKELY(entry->key != key))
        *entry = (Memo){key, choose_color(inks, traits, y, height)};
    return entry->color;
}

/* In a dense picture most stretches have one kind of cell, besides empty ones. Rows are padded to
 * whole stretches. */
LC_SIMD static void color_cells(const LcInks *inks, Memo *memo, const guint16 *restrict traits, int width,
                                guint y, guint height, guint32 *restrict colors)
{
    for (int start = 0; start < width; start += STRETCH, traits += STRETCH, colors += STRETCH) {
        guint16 any = 0;
        guint16 all = G_MAXUINT16;

#pragma GCC unroll 1
        for (int x = 0; x < STRETCH; x++) {
            any |= traits[x];
            all &= traits[x] != 0 ? traits[x] : G_MAXUINT16;
        }
        if ((any & all) == any) {
            LcColor color = recall_color(inks, memo, any, y, height);

#pragma GCC unroll 1
            for (int x = 0; x < STRETCH; x++)
                colors[x] = traits[x] != 0 ? color : 0;
        } else {
            for (int x = 0; x < STRETCH; x++)
                colors[x] = recall_color(inks, memo, traits[x], y, height);
        }
    }
}

LC_SIMD static void compose(guint32 *restrict pixels, const guint32 *restrict messages,
                            const guint32 *restrict colors, const guint8 *restrict shades, int width,
                            gboolean messages_on_top)
{
    if (messages_on_top) {
        for (int x = 0; x < width; x++)
            pixels[x] = lc_pixel_over(messages[x], lc_pixel_fade(colors[x], shades[x]));
    } else {
        for (int x = 0; x < width; x++)
            pixels[x] = colors[x] != 0 ? lc_pixel_fade(colors[x], shades[x]) : messages[x];
    }
}

void lc_strip_finish(LcStrip *strip, LcFrame *frame, const LcInks *inks)
{
    g_autofree guint32 *sums = g_new0(guint32, strip->stride);
    g_autofree guint32 *messages = g_new0(guint32, strip->stride);
    g_autofree guint32 *colors = g_new(guint32, strip->stride);
    Memo memo[MEMO_SIZE] = {{0}};
    int lane = 0;

    if (strip->n_lanes > 0)
        close_lane(strip);
    for (int y = 0; y <= strip->height; y++) {
        guint32 *differences = &strip->ink[(gsize)y * strip->stride];
        guint32 *pixels = &frame->pixels[(gsize)y * (gsize)frame->image_width + (gsize)strip->left];

        if (strip->has_ink[y]) {
            shade_ink(differences, sums, messages, strip->width, inks);
            memset(differences, 0, strip->stride * sizeof *differences);
            strip->has_ink[y] = FALSE;
        }
        while (lane < strip->n_lanes && strip->lanes[lane].bottom <= y)
            lane++;
        if (lane < strip->n_lanes && strip->lanes[lane].top <= y) {
            LcLane place = strip->lanes[lane];

            color_cells(inks, memo, &strip->traits[(gsize)lane * strip->stride], strip->width,
                        (guint)(y - place.top), (guint)(place.bottom - place.top), colors);
            compose(pixels, messages, colors, &strip->shades[(gsize)lane * strip->stride], strip->width,
                    inks->messages_on_top);
        } else {
            memcpy(pixels, messages, (gsize)strip->width * sizeof *pixels);
        }
    }
    memset(strip->traits, 0, (gsize)strip->n_lanes * strip->stride * sizeof *strip->traits);
}
