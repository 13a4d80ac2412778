/* The event table with its scroll bars. */
#include "gui/lc-pane.h"

struct _LcEventsPane {
    LcPane parent;

    LcEventTable *table;
    GtkScrollbar *vertical;
    GtkScrollbar *horizontal;
    GtkWidget *empty;
};

G_DEFINE_FINAL_TYPE(LcEventsPane, lc_events_pane, LC_TYPE_PANE)

static void lc_events_pane_update(LcPane *pane, LcSession *session, LcChanges changes G_GNUC_UNUSED)
{
    gtk_widget_set_visible(LC_EVENTS_PANE(pane)->empty,
                           session != NULL && session->matches != NULL && session->matches->count == 0);
}

static void show_if_needed(GtkAdjustment *adjustment, GtkWidget *scrollbar)
{
    gtk_widget_set_visible(scrollbar,
                           gtk_adjustment_get_page_size(adjustment) < gtk_adjustment_get_upper(adjustment));
}

static void lc_events_pane_class_init(LcEventsPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    g_type_ensure(lc_event_table_get_type());
    LC_PANE_CLASS(klass)->update = lc_events_pane_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SEARCH;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/events-pane.ui"));
    gtk_widget_class_bind_template_child(widget_class, LcEventsPane, table);
    gtk_widget_class_bind_template_child(widget_class, LcEventsPane, vertical);
    gtk_widget_class_bind_template_child(widget_class, LcEventsPane, horizontal);
    gtk_widget_class_bind_template_child(widget_class, LcEventsPane, empty);
}

static void lc_events_pane_init(LcEventsPane *pane)
{
    gtk_widget_init_template(GTK_WIDGET(pane));

    GtkAdjustment *columns = lc_event_table_get_adjustment(pane->table, GTK_ORIENTATION_HORIZONTAL);
    gtk_scrollbar_set_adjustment(pane->vertical,
                                 lc_event_table_get_adjustment(pane->table, GTK_ORIENTATION_VERTICAL));
    gtk_scrollbar_set_adjustment(pane->horizontal, columns);
    g_signal_connect_object(columns, "changed", G_CALLBACK(show_if_needed), pane->horizontal, 0);
}
