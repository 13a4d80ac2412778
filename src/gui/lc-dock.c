/* A GtkPaned counts its position from the start. A dock at the end must keep its own size
 * instead, whatever size the window comes up with. */
#include "gui/lc-window.h"

typedef struct {
    GtkWidget *widget;
    GtkPaned *paned;
    const char *key;
    gboolean is_restoring;
    guint timer;
} Dock;

#define SAVE_DELAY_MS 400

static gboolean is_wide(const Dock *dock)
{
    return gtk_orientable_get_orientation(GTK_ORIENTABLE(dock->paned)) == GTK_ORIENTATION_HORIZONTAL;
}

static void request_size(const Dock *dock, int size)
{
    gtk_widget_set_size_request(dock->widget, is_wide(dock) ? size : -1, is_wide(dock) ? -1 : size);
}

static int measure(const Dock *dock, GtkWidget *widget)
{
    return is_wide(dock) ? gtk_widget_get_allocated_width(widget) : gtk_widget_get_allocated_height(widget);
}

static gboolean on_timer(gpointer data)
{
    Dock *dock = data;
    int size = measure(dock, dock->widget);

    dock->timer = 0;
    if (!gtk_widget_get_mapped(dock->widget) || size <= 0)
        return G_SOURCE_REMOVE;
    if (dock->is_restoring) {
        gtk_paned_set_position(dock->paned, gtk_paned_get_position(dock->paned));
        request_size(dock, -1);
        dock->is_restoring = FALSE;
    } else if (size != g_settings_get_int(lc_settings(), dock->key)) {
        g_settings_set_int(lc_settings(), dock->key, size);
    }
    return G_SOURCE_REMOVE;
}

static void on_moved(Dock *dock)
{
    if (dock->timer == 0)
        dock->timer = g_timeout_add(SAVE_DELAY_MS, on_timer, dock);
}

/* With no position set, the paned gives the dock just what it requests. */
static void restore(Dock *dock)
{
    dock->is_restoring = TRUE;
    request_size(dock, g_settings_get_int(lc_settings(), dock->key));
    g_object_set(dock->paned, "position-set", FALSE, NULL);
}

static void on_paned_moved(GObject *widget)
{
    on_moved(g_object_get_data(widget, "dock"));
}

static void dock_free(gpointer data)
{
    g_clear_handle_id(&((Dock *)data)->timer, g_source_remove);
    g_free(data);
}

void lc_dock_remember_size(GtkWidget *widget, const char *key)
{
    Dock *dock = g_new(Dock, 1);

    *dock = (Dock){.widget = widget, .paned = GTK_PANED(gtk_widget_get_parent(widget)), .key = key};
    restore(dock);
    g_object_set_data_full(G_OBJECT(widget), "dock", dock, dock_free);
    g_signal_connect_swapped(widget, "map", G_CALLBACK(on_moved), dock);
    g_signal_connect_swapped(widget, "unmap", G_CALLBACK(restore), dock);
    g_signal_connect_object(dock->paned, "notify::position", G_CALLBACK(on_paned_moved), widget,
                            G_CONNECT_SWAPPED);
}
