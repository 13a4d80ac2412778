#include "diagram/lc-shape.h"

#include <math.h>

#define BEND_STEPS 12

void lc_glyph_outline(LcGlyph glyph, double x, double y, double radius, LcPoints *outline)
{
    /* Sized so that all look about as large as the circle. */
    static const LcPoints units[LC_N_GLYPHS] = {
        [LC_GLYPH_SQUARE] = {4, {{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}}},
        [LC_GLYPH_DIAMOND] = {4, {{0, -1.25}, {1.25, 0}, {0, 1.25}, {-1.25, 0}}},
        [LC_GLYPH_RIGHT] = {3, {{-0.85, -1.15}, {1.2, 0}, {-0.85, 1.15}}},
        [LC_GLYPH_LEFT] = {3, {{0.85, -1.15}, {-1.2, 0}, {0.85, 1.15}}},
        [LC_GLYPH_UP] = {3, {{-1.15, 0.85}, {0, -1.2}, {1.15, 0.85}}},
        [LC_GLYPH_DOWN] = {3, {{-1.15, -0.85}, {0, 1.2}, {1.15, -0.85}}},
        [LC_GLYPH_CROSS] = {12,
                            {{-0.4, -1.1},
                             {0.4, -1.1},
                             {0.4, -0.4},
                             {1.1, -0.4},
                             {1.1, 0.4},
                             {0.4, 0.4},
                             {0.4, 1.1},
                             {-0.4, 1.1},
                             {-0.4, 0.4},
                             {-1.1, 0.4},
                             {-1.1, -0.4},
                             {-0.4, -0.4}}},
    };

    outline->count = units[glyph].count;
    for (guint i = 0; i < outline->count; i++)
        outline->points[i] =
            (LcPoint){x + units[glyph].points[i].x * radius, y + units[glyph].points[i].y * radius};
}

void lc_arrow_outline(const LcShape *arrow, LcPoints *line, LcPoints *head)
{
    guint steps = arrow->bend != 0 ? BEND_STEPS : 1;
    LcPoint tip = {arrow->x1, arrow->y1};

    line->count = steps + 1;
    for (guint i = 0; i <= steps; i++) {
        double t = (double)i / steps;
        line->points[i] = (LcPoint){arrow->x0 + (arrow->x1 - arrow->x0) * t,
                                    arrow->y0 + (arrow->y1 - arrow->y0) * t - arrow->bend * 4 * t * (1 - t)};
    }

    double dx = tip.x - line->points[steps - 1].x;
    double dy = tip.y - line->points[steps - 1].y;
    double length = sqrt(dx * dx + dy * dy);

    head->count = arrow->head > 0 && length > 0 ? 3 : 0;
    if (head->count == 0)
        return;
    dx *= arrow->head / length;
    dy *= arrow->head / length;

    LcPoint base = {tip.x - dx, tip.y - dy};
    head->points[0] = tip;
    head->points[1] = (LcPoint){base.x - dy * 0.38, base.y + dx * 0.38};
    head->points[2] = (LcPoint){base.x + dy * 0.38, base.y - dx * 0.38};
    line->points[steps] = length > arrow->head ? base : line->points[steps - 1];
}

void lc_line_dashes(const LcPoints *line, double dash, LcDashFunc visit, gpointer data)
{
    double start = 0; /* of the next dash, from the beginning of the segment */

    for (const LcPoint *from = line->points; from + 1 < line->points + line->count; from++) {
        double dx = from[1].x - from->x;
        double dy = from[1].y - from->y;
        double length = hypot(dx, dy);

        while (start < length && length > 0) {
            double first = fmax(start, 0) / length;
            double last = fmin(start + dash, length) / length;

            visit((LcPoint){from->x + dx * first, from->y + dy * first},
                  (LcPoint){from->x + dx * last, from->y + dy * last}, data);
            if (start + dash > length)
                break;
            start += 2 * dash;
        }
        start -= length;
    }
}
