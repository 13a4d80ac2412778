/* How a diagram looks. A zeroed style is the default. */
#pragma once

#include "trace/lc-event.h"

typedef guint32 LcColor; /* 0xAARRGGBB, not premultiplied */

static inline LcColor lc_color_with_alpha(LcColor color, double alpha)
{
    return (color & 0xffffff) | (guint32)(CLAMP(alpha, 0, 1) * 255 + 0.5) << 24;
}

/* Black or white, whichever reads better on `background`. */
LcColor lc_color_for_text_on(LcColor background);

typedef enum {
    LC_GLYPH_DEFAULT,
    LC_GLYPH_CIRCLE,
    LC_GLYPH_SQUARE,
    LC_GLYPH_DIAMOND,
    LC_GLYPH_RIGHT,
    LC_GLYPH_LEFT,
    LC_GLYPH_UP,
    LC_GLYPH_DOWN,
    LC_GLYPH_CROSS,
    LC_N_GLYPHS
} LcGlyph;

extern const char *const lc_glyph_names[LC_N_GLYPHS + 1];

typedef struct {
    LcColor color; /* 0 for the default */
    LcGlyph glyph;
    gboolean is_hidden;
} LcLook;

typedef enum {
    LC_MARKER_PARTNER = 1 << 0,
    LC_MARKER_LINE = 1 << 1,
    LC_MARKER_CALL = 1 << 2,
    LC_MARKER_WILDCARD = 1 << 3,
    LC_MARKER_MISMATCH = 1 << 4,
} LcMarkers;

/* In the order of their bits, and NULL-terminated. */
extern const char *const lc_marker_names[];

typedef enum { LC_LABELS_NONE, LC_LABELS_LAMPORT, LC_LABELS_VECTOR, LC_LABELS_ALL } LcLabels;
extern const char *const lc_label_names[];

/* Of an event's name, which LC_LABELS_ALL writes with both clocks; in characters. */
#define LC_LONGEST_LABEL 24

extern const char *const lc_axis_names[];

typedef struct {
    gboolean is_dark;
    gboolean has_grid;
    gboolean hides_messages;
    LcMarkers markers;
    LcLabels labels;
    LcLook kinds[LC_N_KINDS];
    GHashTable *calls;       /* name → LcLook, overriding the kind's; may be NULL */
    GArray *expanded;        /* as lc_lanes_resolve() takes it; shared, and never changed */
    GStrv hidden_categories; /* may be NULL */
} LcStyle;

void lc_style_copy(LcStyle *copy, const LcStyle *style);
void lc_style_clear(LcStyle *style);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcStyle, lc_style_clear)

/* What the user chose for a call; all default if nothing. */
LcLook lc_style_get_call(const LcStyle *style, const char *call);
void lc_style_set_call(LcStyle *style, const char *call, LcLook look);

void lc_style_hide_category(LcStyle *style, const char *category, gboolean is_hidden);

/* With the defaults filled in. */
LcLook lc_style_resolve_kind(const LcStyle *style, LcKind kind);

#define LC_N_CALL_COLORS 13

typedef struct {
    LcColor background;
    LcColor margin; /* behind the names and the ruler */
    LcColor text;
    LcColor faint_text;
    LcColor border;
    LcColor grid;
    LcColor process_line;
    LcColor message;
    LcColor mixed; /* several kinds in one pixel */
    LcColor past;
    LcColor future;
    LcColor concurrent;
    LcColor selection;
    LcColor wildcard;
    LcColor mismatch;
    LcColor same_line;
    LcColor bookmark;
    LcColor match;
    LcColor collective;
    LcColor blocked;
    LcColor counter;
    LcColor kinds[LC_N_KINDS];
    LcColor calls[LC_N_CALL_COLORS];
} LcTheme;

const LcTheme *lc_style_theme(const LcStyle *style);

/* One of the calls' colours, paled so that events stand out against it. */
LcColor lc_theme_slice_color(const LcTheme *theme, guint number);
