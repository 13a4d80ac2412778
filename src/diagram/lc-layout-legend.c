/* The key below an exported diagram. */
#include "diagram/lc-layout.h"

#include "base/lc-text.h"

#define EDGE 12.0
#define SYMBOL_WIDTH 22.0
#define GAP 16.0
#define MOST_CALLS 24
#define MOST_ROWS_WITH_BANDS 200

typedef struct {
    LcShape symbol;
    char *text;
    double x;
    int line;
} Entry;

static void entry_clear(gpointer data)
{
    g_free(((Entry *)data)->text);
}

static LcShape *add(GArray *entries, LcShapeType type, LcColor color, LcGlyph glyph, gboolean is_hollow,
                    const char *text)
{
    Entry entry = {.symbol = {.type = (guint8)type,
                              .color = color,
                              .glyph = (guint8)glyph,
                              .is_hollow = (guint8)is_hollow},
                   .text = lc_text_shorten(text, 32)};

    g_array_append_val(entries, entry);
    return &g_array_index(entries, Entry, entries->len - 1).symbol;
}

static void add_looks(GArray *entries, const LcScene *scene, gboolean has_cone)
{
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(scene->trace, &n_calls);

    for (LcKind kind = 0; kind < LC_N_KINDS && !(scene->style.markers & LC_MARKER_CALL); kind++) {
        LcLook look = lc_style_resolve_kind(&scene->style, kind);

        if (scene->trace->totals->n_of_kind[kind] > 0 && !look.is_hidden)
            add(entries, LC_SHAPE_GLYPH, has_cone ? scene->theme->faint_text : look.color, look.glyph, FALSE,
                lc_kind_names[kind]);
    }
    for (const LcCallCount *call = calls; call < calls + n_calls && entries->len < MOST_CALLS; call++) {
        const LcLook *look = lc_scene_look(scene, call->kind, call->call);
        LcLook of_kind = lc_style_resolve_kind(&scene->style, call->kind);

        if (!look->is_hidden && ((scene->style.markers & LC_MARKER_CALL) || look->color != of_kind.color ||
                                 look->glyph != of_kind.glyph))
            add(entries, LC_SHAPE_GLYPH, has_cone ? scene->theme->faint_text : look->color, look->glyph,
                FALSE, lc_trace_string(scene->trace, call->call));
    }
}

static GArray *list_entries(const LcScene *scene, const LcOverlay *overlay, int width)
{
    const LcTheme *theme = scene->theme;
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    double x = EDGE;
    int line = 0;

    g_array_set_clear_func(entries, entry_clear);
    add_looks(entries, scene, overlay->cone != NULL);
    if (overlay->cone == NULL && scene->rows->n_rows > MOST_ROWS_WITH_BANDS)
        add(entries, LC_SHAPE_RECT, theme->mixed, 0, FALSE, _("several kinds"));
    if (scene->trace->totals->n_messages > 0 && !scene->style.hides_messages)
        add(entries, LC_SHAPE_ARROW, theme->message, 0, FALSE, _("message"));
    if (scene->trace->sections[LC_SECTION_UNCERTAIN].size > 0 && !scene->style.hides_messages)
        add(entries, LC_SHAPE_ARROW, theme->message, 0, FALSE, _("uncertain message"))->dash =
            LC_UNCERTAIN_DASH;
    if (scene->trace->totals->n_orders > 0 && !scene->style.hides_messages)
        add(entries, LC_SHAPE_ARROW, theme->faint_text, 0, FALSE, _("other ordering"))->dash = LC_ORDER_DASH;
    if (scene->trace->totals->n_collectives > 0)
        add(entries, LC_SHAPE_RECT, theme->collective, 0, FALSE, _("collective"));
    if (scene->trace->totals->n_blocked > 0)
        add(entries, LC_SHAPE_RECT, theme->blocked, 0, FALSE, _("blocked at the end"));
    if (overlay->cone != NULL) {
        g_autofree char *past = g_strdup_printf(
            _("past of %s"), lc_trace_event_name(scene->trace, overlay->cone->cone->apex).text);

        add(entries, LC_SHAPE_RECT, theme->past, 0, FALSE, past);
        add(entries, LC_SHAPE_RECT, theme->future, 0, FALSE, _("future"));
        add(entries, LC_SHAPE_RECT, theme->concurrent, 0, FALSE, _("concurrent"));
    }
    if (scene->style.markers & LC_MARKER_WILDCARD)
        add(entries, LC_SHAPE_GLYPH, theme->wildcard, LC_GLYPH_SQUARE, TRUE, _("wildcard"));
    if (scene->style.markers & LC_MARKER_MISMATCH)
        add(entries, LC_SHAPE_GLYPH, theme->mismatch, LC_GLYPH_SQUARE, TRUE, _("length mismatch"));
    if (scene->lens.marks_site)
        add(entries, LC_SHAPE_GLYPH, theme->same_line, LC_GLYPH_SQUARE, TRUE, _("same source line"));
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        double length = SYMBOL_WIDTH + lc_text_width(entry->text, LC_FONT_SIZE);

        if (x > EDGE && x + length > width - EDGE) {
            x = EDGE;
            line++;
        }
        entry->x = x;
        entry->line = line;
        x += length + GAP;
    }
    return entries;
}

int lc_frame_legend_height(const LcScene *scene, const LcOverlay *overlay, int width)
{
    g_autoptr(GArray) entries = list_entries(scene, overlay, width);

    return entries->len > 0 ? (g_array_index(entries, Entry, entries->len - 1).line + 1) * LC_LEGEND_LINE + 8
                            : 0;
}

void lc_layout_add_legend(const LcLayout *layout)
{
    const LcViewport *viewport = layout->viewport;
    const LcTheme *theme = layout->scene->theme;
    GArray *shapes = layout->frame->shapes;
    double top = viewport->height - viewport->bottom;

    if (viewport->bottom == 0)
        return;

    g_autoptr(GArray) entries = list_entries(layout->scene, layout->overlay, viewport->width);
    lc_shapes_add_box(shapes, LC_SHAPE_RECT, "margin", theme->margin, 0, top, viewport->width,
                      viewport->height);
    lc_shapes_add_box(shapes, LC_SHAPE_LINE, "border", theme->border, 0, top + 0.5, viewport->width,
                      top + 0.5);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        const LcShape *symbol = &entry->symbol;
        double y = top + 4.5 + (entry->line + 0.5) * LC_LEGEND_LINE;

        if (symbol->type == LC_SHAPE_GLYPH)
            lc_shapes_add_glyph(shapes, "legend", symbol->color, symbol->glyph, entry->x + 9, y, 5)
                ->is_hollow = symbol->is_hollow;
        else if (symbol->type == LC_SHAPE_ARROW)
            lc_shapes_add_box(shapes, LC_SHAPE_ARROW, "legend", symbol->color, entry->x, y, entry->x + 17, y)
                ->head = 7;
        else
            lc_shapes_add_box(shapes, LC_SHAPE_RECT, "legend", symbol->color, entry->x + 2, y - 4.5,
                              entry->x + 16, y + 4.5);
        g_array_index(shapes, LcShape, shapes->len - 1).dash = symbol->dash * 0.75F;
        lc_layout_add_text(layout, "legend", theme->text, entry->text, entry->x + SYMBOL_WIDTH, y,
                           LC_FONT_SIZE, LC_ALIGN_START);
    }
}
