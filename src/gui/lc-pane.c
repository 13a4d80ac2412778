#include "gui/lc-pane.h"

typedef struct {
    LcSession *session;
    LcChanges pending;
    guint idle;
} LcPanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(LcPane, lc_pane, GTK_TYPE_WIDGET)

static GParamSpec *session_property;

static gboolean deliver(gpointer data)
{
    LcPane *pane = data;
    LcPanePrivate *priv = lc_pane_get_instance_private(pane);
    LcChanges changes = priv->pending;

    priv->pending = 0;
    priv->idle = 0;
    LC_PANE_GET_CLASS(pane)->update(pane, priv->session, changes);
    return G_SOURCE_REMOVE;
}

void lc_pane_invalidate(gpointer pane, LcChanges changes)
{
    LcPanePrivate *priv = lc_pane_get_instance_private(pane);

    priv->pending |= changes & (LC_PANE_GET_CLASS(pane)->interests | LC_CHANGED_TRACE);
    if (priv->pending != 0 && priv->idle == 0 && gtk_widget_get_mapped(pane))
        priv->idle = g_idle_add_full(GDK_PRIORITY_REDRAW - 10, deliver, pane, NULL);
}

void lc_pane_set_session(LcPane *pane, LcSession *session)
{
    LcPanePrivate *priv = lc_pane_get_instance_private(pane);

    if (session == priv->session)
        return;
    if (priv->session != NULL)
        g_signal_handlers_disconnect_by_func(priv->session, lc_pane_invalidate, pane);
    g_set_object(&priv->session, session);
    if (session != NULL)
        g_signal_connect_swapped(session, "changed", G_CALLBACK(lc_pane_invalidate), pane);
    lc_pane_invalidate(pane, LC_CHANGED_ALL);
    g_object_notify_by_pspec(G_OBJECT(pane), session_property);
}

LcSession *lc_pane_get_session(gpointer pane)
{
    return ((LcPanePrivate *)lc_pane_get_instance_private(pane))->session;
}

LcSession *lc_pane_get_loaded(gpointer pane)
{
    LcSession *session = lc_pane_get_session(pane);

    return session != NULL && session->trace != NULL && session->failure == NULL ? session : NULL;
}

void lc_pane_class_use_template(gpointer klass, const char *resource)
{
    gtk_widget_class_set_template_from_resource(klass, resource);
    gtk_widget_class_set_layout_manager_type(klass, GTK_TYPE_BIN_LAYOUT);
}

static void lc_pane_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(lc_pane_parent_class)->map(widget);
    lc_pane_invalidate(widget, 0);
}

static void lc_pane_dispose(GObject *object)
{
    LcPanePrivate *priv = lc_pane_get_instance_private(LC_PANE(object));

    lc_pane_set_session(LC_PANE(object), NULL);
    g_clear_handle_id(&priv->idle, g_source_remove);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(object))) != NULL;)
        gtk_widget_unparent(child);
    G_OBJECT_CLASS(lc_pane_parent_class)->dispose(object);
}

static void lc_pane_get_property(GObject *object, guint id G_GNUC_UNUSED, GValue *value,
                                 GParamSpec *property G_GNUC_UNUSED)
{
    g_value_set_object(value, lc_pane_get_session(object));
}

static void lc_pane_set_property(GObject *object, guint id G_GNUC_UNUSED, const GValue *value,
                                 GParamSpec *property G_GNUC_UNUSED)
{
    lc_pane_set_session(LC_PANE(object), g_value_get_object(value));
}

static void lc_pane_class_init(LcPaneClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);

    object_class->dispose = lc_pane_dispose;
    object_class->get_property = lc_pane_get_property;
    object_class->set_property = lc_pane_set_property;
    GTK_WIDGET_CLASS(klass)->map = lc_pane_map;
    session_property = g_param_spec_object("session", NULL, NULL, LC_TYPE_SESSION,
                                           G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY);
    g_object_class_install_property(object_class, 1, session_property);
}

static void lc_pane_init(LcPane *pane)
{
    ((LcPanePrivate *)lc_pane_get_instance_private(pane))->pending = LC_CHANGED_ALL;
}
