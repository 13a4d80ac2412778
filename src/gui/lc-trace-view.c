/* A tab's page: the diagram, or how its loading goes. */
#include "gui/lc-pane.h"

#define PROGRESS_MS 60

struct _LcTraceView {
    LcPane parent;

    GtkStack *stack;
    GtkWidget *diagram;
    GtkWidget *scrollbar;
    GtkAdjustment *rows;
    GtkLabel *loading_title;
    GtkProgressBar *progress;
    GtkLabel *failure;
    GtkWidget *ask;
    GtkWidget *other_side;
    GtkLabel *other_name;
    LcPane *other_diagram;
    gboolean has_asked;
    guint progress_timer;
    gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(LcTraceView, lc_trace_view, LC_TYPE_PANE)

static gboolean show_progress(gpointer data)
{
    LcTraceView *view = data;
    LcProgress *progress = lc_session_activity(lc_pane_get_session(view));

    gtk_progress_bar_set_fraction(view->progress, lc_progress_fraction(progress));
    gtk_progress_bar_set_text(view->progress,
                              progress && progress->phase ? (const char *)progress->phase : "");
    gtk_stack_set_visible_child_name(view->stack, "loading");
    return G_SOURCE_CONTINUE;
}

static void on_scrolled(LcTraceView *view)
{
    LcSession *session = lc_pane_get_loaded(view);

    if (session != NULL && !view->is_updating) {
        session->viewport.top_row = gtk_adjustment_get_value(view->rows);
        lc_session_viewport_moved(session);
    }
}

static void update_scrollbar(LcTraceView *view, const LcSession *session)
{
    const LcViewport *viewport = &session->viewport;
    double page = lc_viewport_plot_height(viewport) / viewport->row_height;

    view->is_updating = TRUE;
    gtk_adjustment_configure(view->rows, viewport->top_row, 0, session->scene->rows->n_rows, page / 10,
                             page * 0.9, page);
    gtk_widget_set_visible(view->scrollbar, page < session->scene->rows->n_rows - 1e-3);
    view->is_updating = FALSE;
}

/* The page stays blank for a moment, so that a quick load shows no flash of a progress bar. */
static void show_page(LcTraceView *view, const LcSession *session)
{
    g_autofree char *title = g_strdup_printf(_("Opening %s"), session->name);
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(view)));
    gboolean was_shown = gtk_widget_get_mapped(view->diagram);

    g_clear_handle_id(&view->progress_timer, g_source_remove);
    gtk_label_set_text(view->loading_title, title);
    gtk_label_set_text(view->failure, session->failure ? session->failure : "");
    gtk_widget_set_visible(view->ask, session->needs_pattern);
    if (session->needs_pattern && session->failure != NULL && !view->has_asked)
        view->has_asked = gtk_widget_activate_action(GTK_WIDGET(view), "trace.read-options", NULL);
    gtk_stack_set_visible_child_name(view->stack, session->failure ? "failed"
                                                  : session->trace ? "diagram"
                                                                   : "blank");
    if (session->failure == NULL && session->trace == NULL)
        view->progress_timer = g_timeout_add(PROGRESS_MS, show_progress, view);
    else if (session->failure == NULL && !was_shown && (focus == NULL || !GTK_IS_EDITABLE(focus)))
        gtk_widget_grab_focus(view->diagram);
}

static void show_other(LcTraceView *view, LcSession *other)
{
    gtk_widget_set_visible(view->other_side, other != NULL && other->trace != NULL);
    gtk_label_set_text(view->other_name, other ? other->name : "");
    lc_pane_set_session(view->other_diagram, other != NULL && other->trace != NULL ? other : NULL);
}

static void lc_trace_view_update(LcPane *pane, LcSession *session, LcChanges changes)
{
    if (session != NULL && (changes & LC_CHANGED_OTHER))
        show_other(LC_TRACE_VIEW(pane), session->other);
    if (session != NULL && (changes & LC_CHANGED_TRACE))
        show_page(LC_TRACE_VIEW(pane), session);
    if (session != NULL && lc_pane_get_loaded(pane) != NULL)
        update_scrollbar(LC_TRACE_VIEW(pane), session);
}

static gboolean lc_trace_view_grab_focus(GtkWidget *widget)
{
    return gtk_widget_get_mapped(LC_TRACE_VIEW(widget)->diagram) &&
           gtk_widget_grab_focus(LC_TRACE_VIEW(widget)->diagram);
}

static void lc_trace_view_dispose(GObject *object)
{
    g_clear_handle_id(&LC_TRACE_VIEW(object)->progress_timer, g_source_remove);
    G_OBJECT_CLASS(lc_trace_view_parent_class)->dispose(object);
}

static void lc_trace_view_class_init(LcTraceViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    g_type_ensure(lc_diagram_get_type());
    g_type_ensure(lc_overview_strip_get_type());
    G_OBJECT_CLASS(klass)->dispose = lc_trace_view_dispose;
    widget_class->grab_focus = lc_trace_view_grab_focus;
    LC_PANE_CLASS(klass)->update = lc_trace_view_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_VIEWPORT | LC_CHANGED_OTHER;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/trace-view.ui"));
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, stack);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, diagram);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, scrollbar);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, rows);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, loading_title);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, progress);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, failure);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, ask);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, other_side);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, other_name);
    gtk_widget_class_bind_template_child(widget_class, LcTraceView, other_diagram);
    gtk_widget_class_bind_template_callback(widget_class, on_scrolled);
}

static void lc_trace_view_init(LcTraceView *view)
{
    gtk_widget_init_template(GTK_WIDGET(view));
}
