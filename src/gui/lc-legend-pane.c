/* The colour, shape and visibility of each kind and call, the categories, and the markers. */
#include "gui/lc-pane.h"

#include "base/lc-text.h"
#include "gui/lc-widgets.h"

#include <math.h>

#define MOST_CALLS 100
#define MOST_CATEGORIES 500
#define CATEGORY_KEY "category"
#define ENTRY_KEY "legend-entry"

struct _LcLegendPane {
    LcPane parent;

    GtkBox *entries;
    GtkBox *categories;
    GtkWidget *category_section;
    gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(LcLegendPane, lc_legend_pane, LC_TYPE_PANE)

/* One line: a kind, or one call of it. It belongs to the line's widget. */
typedef struct {
    LcLegendPane *pane;
    LcKind kind;
    char *call; /* NULL for the kind */
    LcStringId call_id;
    LcLook shown; /* with the defaults filled in */
    GtkWidget *check;
    GtkWidget *swatch;
} Entry;

static void entry_free(gpointer data)
{
    g_free(((Entry *)data)->call);
    g_free(data);
}

static LcLook get_look(const Entry *entry, const LcSession *session)
{
    return entry->call ? lc_style_get_call(&session->style, entry->call) : session->style.kinds[entry->kind];
}

/* Each of `color`, `glyph` and `is_hidden` may be -1 to keep it. */
static void change_look(const Entry *entry, gint64 color, int glyph, int is_hidden)
{
    LcSession *session = lc_pane_get_loaded(entry->pane);

    if (session == NULL || entry->pane->is_updating)
        return;

    LcLook old = get_look(entry, session);
    LcLook look = {color < 0 ? old.color : (LcColor)color, glyph < 0 ? old.glyph : (LcGlyph)glyph,
                   is_hidden < 0 ? old.is_hidden : is_hidden};
    if (entry->call != NULL)
        lc_style_set_call(&session->style, entry->call, look);
    else
        session->style.kinds[entry->kind] = look;
    lc_session_restyle(session);
}

static void paint_glyph(cairo_t *cairo, int width, int height, LcGlyph glyph, LcColor color,
                        gboolean is_hollow)
{
    LcShape shape = {.type = LC_SHAPE_GLYPH,
                     .glyph = (guint8)glyph,
                     .is_hollow = (guint8)is_hollow,
                     .color = color,
                     .x0 = (float)width / 2,
                     .y0 = (float)height / 2,
                     .size = 6};

    lc_paint_shape_cairo(NULL, &shape, cairo, NULL);
}

static void draw_entry(GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cairo, int width, int height,
                       gpointer data)
{
    const Entry *entry = data;

    paint_glyph(cairo, width, height, entry->shown.glyph, entry->shown.color, FALSE);
}

static const LcTheme *current_theme(void)
{
    return lc_style_theme(&(LcStyle){.is_dark = lc_settings_is_dark()});
}

static void draw_choice(GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cairo, int width, int height,
                        gpointer glyph)
{
    paint_glyph(cairo, width, height, GPOINTER_TO_UINT(glyph), current_theme()->text, FALSE);
}

/* The template names each of these swatches after its colour. */
static void draw_marker(GtkDrawingArea *area, cairo_t *cairo, int width, int height,
                        gpointer data G_GNUC_UNUSED)
{
    static const char *const names[] = {"past", "future", "line", "wildcard", "mismatch", NULL};
    const LcTheme *theme = current_theme();
    const LcColor colors[] = {theme->past, theme->future, theme->same_line, theme->wildcard, theme->mismatch};
    int choice = lc_text_choose(gtk_widget_get_name(GTK_WIDGET(area)), names, "", NULL);

    if (choice >= 0)
        paint_glyph(cairo, width, height, LC_GLYPH_SQUARE, colors[choice], choice >= 2);
}

static void on_marker_swatch(GtkDrawingArea *area)
{
    gtk_drawing_area_set_draw_func(area, draw_marker, NULL, NULL);
}

static GtkWidget *swatch_new(GtkDrawingAreaDrawFunc draw, gpointer data)
{
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", 18, "content-height", 18, NULL);

    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), draw, data, NULL);
    return area;
}

static void on_toggled(GtkCheckButton *check, Entry *entry)
{
    change_look(entry, -1, -1, !gtk_check_button_get_active(check));
}

static void on_glyph(GtkWidget *button, Entry *entry)
{
    change_look(entry, -1, lc_text_choose(gtk_widget_get_name(button), lc_glyph_names, "", NULL), -1);
}

static void on_color(GtkColorChooser *chooser, GParamSpec *property G_GNUC_UNUSED, Entry *entry)
{
    GdkRGBA rgba;

    gtk_color_chooser_get_rgba(chooser, &rgba);
    change_look(entry,
                0xff000000 | (guint32)lroundf(rgba.red * 255) << 16 |
                    (guint32)lroundf(rgba.green * 255) << 8 | (guint32)lroundf(rgba.blue * 255),
                -1, -1);
}

static void on_reset(GtkWidget *button, Entry *entry)
{
    change_look(entry, 0, LC_GLYPH_DEFAULT, -1);
    gtk_popover_popdown(GTK_POPOVER(gtk_widget_get_ancestor(button, GTK_TYPE_POPOVER)));
}

static GtkWidget *glyph_choices_new(Entry *entry)
{
    static const char *const labels[LC_N_GLYPHS] = {NULL,
                                                    N_("Circle"),
                                                    N_("Square"),
                                                    N_("Diamond"),
                                                    N_("Triangle right"),
                                                    N_("Triangle left"),
                                                    N_("Triangle up"),
                                                    N_("Triangle down"),
                                                    N_("Cross")};
    GtkWidget *box = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, "css-classes",
                                  (const char *[]){"linked", "horizontal", NULL}, NULL);

    for (guint glyph = LC_GLYPH_CIRCLE; glyph < LC_N_GLYPHS; glyph++) {
        GtkWidget *button =
            g_object_new(GTK_TYPE_BUTTON, "name", lc_glyph_names[glyph], "tooltip-text", _(labels[glyph]),
                         "child", swatch_new(draw_choice, GUINT_TO_POINTER(glyph)), NULL);

        lc_widget_set_accessible_name(button, _(labels[glyph]));
        g_signal_connect(button, "clicked", G_CALLBACK(on_glyph), entry);
        gtk_box_append(GTK_BOX(box), button);
    }
    return box;
}

static void make_editor(GtkMenuButton *button, gpointer data)
{
    Entry *entry = data;
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 10);
    GtkWidget *chooser = gtk_color_chooser_widget_new();
    GtkWidget *reset = gtk_button_new_with_mnemonic(_("_Reset"));
    GdkRGBA palette[LC_N_CALL_COLORS];
    GdkRGBA current = lc_color_to_rgba(entry->shown.color);

    for (int i = 0; i < LC_N_CALL_COLORS; i++)
        palette[i] = lc_color_to_rgba(current_theme()->calls[i]);
    gtk_color_chooser_set_use_alpha(GTK_COLOR_CHOOSER(chooser), FALSE);
    gtk_color_chooser_add_palette(GTK_COLOR_CHOOSER(chooser), GTK_ORIENTATION_HORIZONTAL, 7, LC_N_CALL_COLORS,
                                  palette);
    gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(chooser), &current);
    g_signal_connect(chooser, "notify::rgba", G_CALLBACK(on_color), entry);
    g_signal_connect(reset, "clicked", G_CALLBACK(on_reset), entry);
    gtk_box_append(GTK_BOX(box), glyph_choices_new(entry));
    gtk_box_append(GTK_BOX(box), chooser);
    gtk_box_append(GTK_BOX(box), reset);
    gtk_menu_button_set_popover(button,
                                g_object_new(GTK_TYPE_POPOVER, "child", box, "has-arrow", FALSE, NULL));
}

static void add_entry(LcLegendPane *pane, const LcTrace *trace, LcKind kind, const LcCallCount *call)
{
    Entry *entry = g_new0(Entry, 1);
    GtkWidget *line = g_object_new(GTK_TYPE_BOX, "spacing", 2, "margin-start", call ? 20 : 0, NULL);
    g_autofree char *name = lc_text_visible(call ? lc_trace_string(trace, call->call) : lc_kind_names[kind]);
    g_autofree char *count = lc_text_count(call ? call->count : trace->totals->n_of_kind[kind]);
    g_autofree char *show = g_strdup_printf(_("Show %s"), name);
    g_autofree char *edit = g_strdup_printf(_("Colour and shape of %s"), name);

    *entry = (Entry){pane,
                     kind,
                     call ? g_strdup(lc_trace_string(trace, call->call)) : NULL,
                     call ? call->call : 0,
                     {0},
                     gtk_check_button_new(),
                     swatch_new(draw_entry, entry)};

    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "child", entry->swatch, "has-frame", FALSE,
                                     "tooltip-text", edit, NULL);
    GtkWidget *label = lc_label_new(name, NULL);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), make_editor, entry, NULL);
    gtk_widget_set_hexpand(label, TRUE);
    lc_widget_set_accessible_name(entry->check, show);
    lc_widget_set_accessible_name(button, edit);
    g_signal_connect(entry->check, "toggled", G_CALLBACK(on_toggled), entry);
    gtk_box_append(GTK_BOX(line), entry->check);
    gtk_box_append(GTK_BOX(line), button);
    gtk_box_append(GTK_BOX(line), label);
    gtk_box_append(GTK_BOX(line), lc_label_new(count, "subtitle"));
    g_object_set_data_full(G_OBJECT(line), ENTRY_KEY, entry, entry_free);
    gtk_box_append(pane->entries, line);
}

static void list_entries(LcLegendPane *pane, const LcTrace *trace)
{
    guint n_calls = 0;
    const LcCallCount *calls = trace ? lc_trace_calls(trace, &n_calls) : NULL;

    for (GtkWidget *line; (line = gtk_widget_get_first_child(GTK_WIDGET(pane->entries))) != NULL;)
        gtk_box_remove(pane->entries, line);
    for (guint i = 0; i < n_calls; i++) {
        if (i == 0 || calls[i].kind != calls[i - 1].kind)
            add_entry(pane, trace, calls[i].kind, NULL);
        if (calls[i].call != 0 && i < MOST_CALLS)
            add_entry(pane, trace, calls[i].kind, &calls[i]);
    }
}

static void on_category(GtkCheckButton *check, LcLegendPane *pane)
{
    LcSession *session = lc_pane_get_loaded(pane);

    if (session == NULL || pane->is_updating)
        return;
    lc_style_hide_category(&session->style, g_object_get_data(G_OBJECT(check), CATEGORY_KEY),
                           !gtk_check_button_get_active(check));
    lc_session_restyle(session);
}

/* Hides all, or if any is hidden, shows all. */
static void on_all_categories(LcLegendPane *pane)
{
    LcSession *session = lc_pane_get_loaded(pane);

    if (session == NULL)
        return;

    g_auto(GStrv) hidden = session->style.hidden_categories;
    session->style.hidden_categories =
        hidden != NULL && *hidden != NULL ? NULL : lc_categories_list(session->trace);
    lc_session_restyle(session);
}

static void list_categories(LcLegendPane *pane, const LcTrace *trace)
{
    g_auto(GStrv) names = trace ? lc_categories_list(trace) : g_new0(char *, 1);

    for (GtkWidget *check; (check = gtk_widget_get_first_child(GTK_WIDGET(pane->categories))) != NULL;)
        gtk_box_remove(pane->categories, check);
    for (guint i = 0; names[i] != NULL && i < MOST_CATEGORIES; i++) {
        g_autofree char *name = lc_text_visible(names[i]);
        GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "child", lc_label_new(name, NULL),
                                        "tooltip-text", name, NULL);

        lc_widget_set_accessible_name(check, name);
        g_object_set_data_full(G_OBJECT(check), CATEGORY_KEY, g_strdup(names[i]), g_free);
        g_signal_connect(check, "toggled", G_CALLBACK(on_category), pane);
        gtk_box_append(pane->categories, check);
    }
    gtk_widget_set_visible(pane->category_section, *names != NULL);
}

static void lc_legend_pane_update(LcPane *base, LcSession *session, LcChanges changes)
{
    LcLegendPane *pane = LC_LEGEND_PANE(base);

    pane->is_updating = TRUE;
    if (changes & LC_CHANGED_TRACE) {
        list_entries(pane, lc_pane_get_loaded(pane) ? session->trace : NULL);
        list_categories(pane, lc_pane_get_loaded(pane) ? session->trace : NULL);
    }
    for (GtkWidget *check = gtk_widget_get_first_child(GTK_WIDGET(pane->categories)); check != NULL;
         check = gtk_widget_get_next_sibling(check)) {
        const char *const *hidden = (const char *const *)session->style.hidden_categories;

        gtk_check_button_set_active(
            GTK_CHECK_BUTTON(check),
            hidden == NULL || !g_strv_contains(hidden, g_object_get_data(G_OBJECT(check), CATEGORY_KEY)));
    }
    for (GtkWidget *line = gtk_widget_get_first_child(GTK_WIDGET(pane->entries)); line != NULL;
         line = gtk_widget_get_next_sibling(line)) {
        Entry *entry = g_object_get_data(G_OBJECT(line), ENTRY_KEY);

        entry->shown = entry->call ? *lc_scene_look(session->scene, entry->kind, entry->call_id)
                                   : lc_style_resolve_kind(&session->style, entry->kind);
        gtk_check_button_set_active(GTK_CHECK_BUTTON(entry->check), !get_look(entry, session).is_hidden);
        gtk_widget_set_sensitive(line, entry->call == NULL || !session->style.kinds[entry->kind].is_hidden);
        gtk_widget_queue_draw(entry->swatch);
    }
    pane->is_updating = FALSE;
}

static void lc_legend_pane_class_init(LcLegendPaneClass *klass)
{
    LC_PANE_CLASS(klass)->update = lc_legend_pane_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SCENE;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/legend-pane.ui"));
    gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), LcLegendPane, entries);
    gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), LcLegendPane, categories);
    gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), LcLegendPane, category_section);
    gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(klass), on_all_categories);
    gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(klass), on_marker_swatch);
}

static void lc_legend_pane_init(LcLegendPane *pane)
{
    gtk_widget_init_template(GTK_WIDGET(pane));
}
