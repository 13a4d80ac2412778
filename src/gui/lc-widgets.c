#include "gui/lc-widgets.h"

#include "base/lc-paths.h"
#include "base/lc-text.h"

GtkWidget *lc_label_new(const char *text, const char *css_class)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0F, "ellipsize", PANGO_ELLIPSIZE_END, NULL);

    if (css_class != NULL)
        gtk_widget_add_css_class(label, css_class);
    return label;
}

void lc_widget_set_accessible_name(gpointer widget, const char *name)
{
    gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void lc_list_box_clear(GtkListBox *box)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(box, 0)) != NULL;)
        gtk_list_box_remove(box, GTK_WIDGET(row));
}

GtkWidget *lc_path_row_new(const char *title, const char *subtitle, const char *path)
{
    GtkWidget *box =
        g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign", GTK_ALIGN_CENTER, NULL);
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
    GtkWidget *below = lc_label_new(subtitle, "subtitle");
    g_autofree char *tooltip = lc_text_visible(path);

    gtk_label_set_ellipsize(GTK_LABEL(below), PANGO_ELLIPSIZE_MIDDLE);
    gtk_box_append(GTK_BOX(box), lc_label_new(title, NULL));
    gtk_box_append(GTK_BOX(box), below);
    gtk_actionable_set_action_target_value(GTK_ACTIONABLE(row), g_variant_new_bytestring(path));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-path");
    gtk_widget_set_tooltip_text(row, tooltip);
    lc_widget_set_accessible_name(row, title);
    return row;
}

GtkWidget *lc_trace_row_new(const char *path)
{
    g_auto(GStrv) paths = lc_paths_split(path);
    g_autofree char *visible = lc_text_visible(paths[0]);
    g_autofree char *name = lc_paths_name(path);
    g_autofree char *folder = g_path_get_dirname(visible);

    return lc_path_row_new(name, folder, path);
}

guint lc_list_box_fill_with_recent(GtkListBox *box, const char *const *except, guint most)
{
    g_auto(GStrv) paths = lc_settings_get_paths("recent-traces");
    guint count = 0;

    lc_list_box_clear(box);
    for (GStrv path = paths; *path != NULL && count < most; path++) {
        if (!g_strv_contains(except, *path)) {
            gtk_list_box_append(box, lc_trace_row_new(*path));
            count++;
        }
    }
    return count;
}

void lc_widget_act_as_list(GtkWidget *widget, const char *name, GCallback on_pressed, GCallback on_scroll,
                           GCallback on_key)
{
    GtkGesture *click = gtk_gesture_click_new();
    GtkEventController *scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
    GtkEventController *keyboard = gtk_event_controller_key_new();

    g_object_set(widget, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    lc_widget_set_accessible_name(widget, name);
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), 0);
    g_signal_connect(click, "pressed", on_pressed, widget);
    g_signal_connect(scroll, "scroll", on_scroll, widget);
    g_signal_connect_swapped(keyboard, "key-pressed", on_key, widget);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(click));
    gtk_widget_add_controller(widget, scroll);
    gtk_widget_add_controller(widget, keyboard);
}

double lc_key_to_rows(guint key, double page)
{
    double direction = key == GDK_KEY_Up || key == GDK_KEY_Page_Up || key == GDK_KEY_Home ? -1 : 1;

    if (key == GDK_KEY_Up || key == GDK_KEY_Down)
        return direction;
    if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
        return direction * page;
    return key == GDK_KEY_Home || key == GDK_KEY_End ? direction * G_MAXUINT32 : 0;
}

void lc_adjustment_scroll(GtkAdjustment *adjustment, GtkEventControllerScroll *controller, double delta,
                          double step)
{
    double steps =
        delta * (gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_SURFACE ? 1 / step : 3);

    gtk_adjustment_set_value(adjustment, gtk_adjustment_get_value(adjustment) +
                                             steps * gtk_adjustment_get_step_increment(adjustment));
}

GdkRGBA lc_color_to_rgba(LcColor color)
{
    return (GdkRGBA){(float)(color >> 16 & 255) / 255, (float)(color >> 8 & 255) / 255,
                     (float)(color & 255) / 255, (float)(color >> 24) / 255};
}

void lc_snapshot_fill(GtkSnapshot *snapshot, LcColor color, double x0, double y0, double x1, double y1)
{
    GdkRGBA rgba = lc_color_to_rgba(color);

    gtk_snapshot_append_color(snapshot, &rgba,
                              &GRAPHENE_RECT_INIT((float)MIN(x0, x1), (float)MIN(y0, y1), (float)ABS(x1 - x0),
                                                  (float)ABS(y1 - y0)));
}

void lc_snapshot_text(GtkSnapshot *snapshot, PangoLayout *layout, LcColor color, double x, double y)
{
    GdkRGBA rgba = lc_color_to_rgba(color);

    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT((float)x, (float)y));
    gtk_snapshot_append_layout(snapshot, layout, &rgba);
    gtk_snapshot_restore(snapshot);
}

void lc_snapshot_outline(GtkSnapshot *snapshot, double x0, double y0, double x1, double y1)
{
    lc_snapshot_fill(snapshot, LC_ACCENT, x0, y0, x1, y0 + 1);
    lc_snapshot_fill(snapshot, LC_ACCENT, x0, y1, x1 + 1, y1 + 1);
    lc_snapshot_fill(snapshot, LC_ACCENT, x0, y0, x0 + 1, y1);
    lc_snapshot_fill(snapshot, LC_ACCENT, x1, y0, x1 + 1, y1);
}

GdkTexture *lc_texture_new_for_frame(LcPixelPainter *painter, const LcFrame *frame)
{
    int width = lc_frame_pixels(frame, frame->width);
    int height = lc_frame_pixels(frame, frame->height);
    gsize size = (gsize)width * (gsize)height * 4;
    guint32 *pixels = g_malloc(size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, size);

    lc_paint_pixels(painter, frame, pixels);
    return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, (gsize)width * 4);
}

static gboolean remove_popover(gpointer popover)
{
    if (gtk_widget_get_parent(popover) != NULL)
        gtk_widget_unparent(popover);
    return G_SOURCE_REMOVE;
}

/* Later, because a menu closes before its item's action runs. */
static void remove_soon(GtkPopover *popover)
{
    g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, remove_popover, g_object_ref(popover), g_object_unref);
}

void lc_popover_show_once(GtkWidget *popover, GtkWidget *parent)
{
    gtk_widget_set_parent(popover, parent);
    g_signal_connect(popover, "closed", G_CALLBACK(remove_soon), NULL);
    gtk_popover_popup(GTK_POPOVER(popover));
}

void lc_widget_pop_up_menu(GtkWidget *widget, const char *menu_id, double x, double y)
{
    GMenu *menu = gtk_application_get_menu_by_id(GTK_APPLICATION(g_application_get_default()), menu_id);
    GtkWidget *popover = gtk_popover_menu_new_from_model(G_MENU_MODEL(menu));

    gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
    gtk_popover_set_pointing_to(GTK_POPOVER(popover), &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_widget_set_halign(popover, GTK_ALIGN_START);
    lc_popover_show_once(popover, widget);
}

typedef struct {
    LcPathFunc chosen;
    GWeakRef owner;
} Choice;

static void on_response(GtkFileChooser *chooser, int response, Choice *choice)
{
    g_autoptr(GObject) owner = g_weak_ref_get(&choice->owner);
    g_autoptr(GListModel) files =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files(chooser) : NULL;
    g_autoptr(GString) path = g_string_new(NULL);

    for (guint i = 0; files != NULL && i < g_list_model_get_n_items(files); i++) {
        g_autoptr(GFile) file = g_list_model_get_item(files, i);

        g_string_append(g_string_append(path, i > 0 ? LC_PATH_JOINT : ""),
                        g_file_peek_path(file) ? g_file_peek_path(file) : "");
    }
    if (owner != NULL && files != NULL && g_list_model_get_n_items(files) > 0)
        choice->chosen(owner, path->str);
    g_weak_ref_clear(&choice->owner);
    g_free(choice);
    g_object_unref(chooser);
}

void lc_file_chooser_run(GtkFileChooserNative *chooser, LcPathFunc chosen, gpointer owner)
{
    Choice *choice = g_new(Choice, 1);

    choice->chosen = chosen;
    g_weak_ref_init(&choice->owner, owner);
    g_signal_connect(chooser, "response", G_CALLBACK(on_response), choice);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}
