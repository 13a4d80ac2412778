#include "diagram/lc-style.h"

#include "diagram/lc-pixel.h"

const char *const lc_glyph_names[LC_N_GLYPHS + 1] = {"default", "circle", "square", "diamond", "right",
                                                     "left",    "up",     "down",   "cross",   NULL};
const char *const lc_marker_names[] = {"partner", "line", "call", "wildcard", "mismatch", NULL};
const char *const lc_label_names[] = {"none", "lamport", "vector", "all", NULL};
const char *const lc_axis_names[] = {"logical", "physical", NULL};

/* The kinds take the Okabe-Ito colours, and the cone purple and green: both sets stay distinct
 * with the common forms of colour blindness. Kinds also differ in shape. */
static const LcTheme light = {
    .background = 0xffffffff,
    .margin = 0xfffafafa,
    .text = 0xff2e3436,
    .faint_text = 0xff6a7074,
    .border = 0xffd9d9d9,
    .grid = 0xffededed,
    .process_line = 0xffbfc4c8,
    .message = 0xff4b5560,
    .mixed = 0xff56709c,
    .past = 0xff8147ad,
    .future = 0xff1e8c4e,
    .concurrent = 0xffb3b8bd,
    .selection = 0xff1c1c20,
    .wildcard = 0xffc7378f,
    .mismatch = 0xffd1280f,
    .same_line = 0xff00a3ad,
    .bookmark = 0xffd55e00,
    .match = 0x99ffe64d,
    .collective = 0x3856b4e9,
    .blocked = 0xfffbd5ce,
    .counter = 0xffb9d3e6,
    .kinds = {0xff0072b2, 0xffe69f00, 0xff009e73, 0xffcc79a7, 0xff56b4e9, 0xff6f6f6f},
    .calls = {0xff0072b2, 0xffe69f00, 0xff009e73, 0xffcc79a7, 0xff56b4e9, 0xffd55e00, 0xff332288, 0xff999933,
              0xff882255, 0xff44aa99, 0xff6f6f6f, 0xffaa4499, 0xff8c6d31},
};

static const LcTheme dark = {
    .background = 0xff1e1e20,
    .margin = 0xff28282a,
    .text = 0xffeeeeec,
    .faint_text = 0xffa4a8ab,
    .border = 0xff414144,
    .grid = 0xff2e2e31,
    .process_line = 0xff55595e,
    .message = 0xffb4bcc6,
    .mixed = 0xff7f9bc9,
    .past = 0xffbf8fe8,
    .future = 0xff55cc85,
    .concurrent = 0xff62666b,
    .selection = 0xffffffff,
    .wildcard = 0xfff272bf,
    .mismatch = 0xffff6650,
    .same_line = 0xff3fdbe4,
    .bookmark = 0xffff8a33,
    .match = 0x55ffe64d,
    .collective = 0x3856b4e9,
    .blocked = 0xff66302a,
    .counter = 0xff3b5a73,
    .kinds = {0xff3d9fe0, 0xfff0ae24, 0xff1fbf92, 0xffdb8fb9, 0xff9bd6f7, 0xffa8a8a8},
    .calls = {0xff3d9fe0, 0xfff0ae24, 0xff1fbf92, 0xffdb8fb9, 0xff9bd6f7, 0xfff07c2a, 0xff9486f0, 0xffc4c455,
              0xffd9608f, 0xff7fd6c7, 0xffa8a8a8, 0xffcf73c0, 0xffc4a266},
};

const LcTheme *lc_style_theme(const LcStyle *style)
{
    return style->is_dark ? &dark : &light;
}

LcColor lc_theme_slice_color(const LcTheme *theme, guint number)
{
    return lc_pixel_over(lc_pixel_fade(theme->calls[number], 96), theme->background) | 0xff000000;
}

LcColor lc_color_for_text_on(LcColor background)
{
    guint32 brightness =
        299 * (background >> 16 & 255) + 587 * (background >> 8 & 255) + 114 * (background & 255);

    return brightness > 135000 ? 0xff101010 : 0xffffffff;
}

void lc_style_copy(LcStyle *copy, const LcStyle *style)
{
    GHashTableIter iterator;
    gpointer call;
    gpointer look;

    *copy = *style;
    copy->calls = NULL;
    copy->hidden_categories = g_strdupv(style->hidden_categories);
    if (style->expanded != NULL)
        g_array_ref(style->expanded);
    if (style->calls == NULL)
        return;
    g_hash_table_iter_init(&iterator, style->calls);
    while (g_hash_table_iter_next(&iterator, &call, &look))
        lc_style_set_call(copy, call, *(LcLook *)look);
}

void lc_style_clear(LcStyle *style)
{
    g_clear_pointer(&style->calls, g_hash_table_unref);
    g_clear_pointer(&style->expanded, g_array_unref);
    g_clear_pointer(&style->hidden_categories, g_strfreev);
}

void lc_style_hide_category(LcStyle *style, const char *category, gboolean is_hidden)
{
    g_auto(GStrv) old = style->hidden_categories;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    for (GStrv name = old; name != NULL && *name != NULL; name++) {
        if (strcmp(*name, category) != 0)
            g_strv_builder_add(names, *name);
    }
    if (is_hidden)
        g_strv_builder_add(names, category);
    style->hidden_categories = g_strv_builder_end(names);
}

LcLook lc_style_get_call(const LcStyle *style, const char *call)
{
    const LcLook *look = style->calls ? g_hash_table_lookup(style->calls, call) : NULL;

    return look ? *look : (LcLook){0};
}

void lc_style_set_call(LcStyle *style, const char *call, LcLook look)
{
    if (style->calls == NULL)
        style->calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (look.color == 0 && look.glyph == LC_GLYPH_DEFAULT && !look.is_hidden)
        g_hash_table_remove(style->calls, call);
    else
        g_hash_table_insert(style->calls, g_strdup(call), g_memdup2(&look, sizeof look));
}

LcLook lc_style_resolve_kind(const LcStyle *style, LcKind kind)
{
    static const LcGlyph glyphs[LC_N_KINDS] = {LC_GLYPH_CIRCLE, LC_GLYPH_SQUARE, LC_GLYPH_DIAMOND,
                                               LC_GLYPH_RIGHT,  LC_GLYPH_LEFT,   LC_GLYPH_UP};
    LcLook look = style->kinds[kind];

    return (LcLook){look.color ? look.color : lc_style_theme(style)->kinds[kind],
                    look.glyph ? look.glyph : glyphs[kind], look.is_hidden};
}
