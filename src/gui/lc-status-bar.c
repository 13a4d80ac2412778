/* The trace's size and damage, background work, and what the pointer is at. */
#include "gui/lc-pane.h"

#define PROGRESS_MS 100

struct _LcStatusBar {
    LcPane parent;

    GtkInscription *summary;
    GtkInscription *hint;
    GtkButton *problems;
    GtkWidget *activity;
    GtkLabel *phase;
    GtkProgressBar *progress;
    guint timer;
};

G_DEFINE_FINAL_TYPE(LcStatusBar, lc_status_bar, LC_TYPE_PANE)

static gboolean show_activity(gpointer data)
{
    LcStatusBar *bar = data;
    LcProgress *progress = lc_pane_get_loaded(bar) ? lc_session_activity(lc_pane_get_session(bar)) : NULL;

    gtk_widget_set_visible(bar->activity, progress != NULL);
    if (progress == NULL) {
        bar->timer = 0;
        return G_SOURCE_REMOVE;
    }
    gtk_label_set_text(bar->phase, progress->phase ? (const char *)progress->phase : "");
    gtk_progress_bar_set_fraction(bar->progress, lc_progress_fraction(progress));
    return G_SOURCE_CONTINUE;
}

static char *summarize(const LcSession *session)
{
    const LcTotals *totals = session->trace->totals;
    guint32 n_hidden = totals->n_processes - session->rows->row_starts[session->rows->n_rows];
    GString *text = g_string_new(NULL);

    g_string_printf(text, ngettext("%'u process", "%'u processes", totals->n_processes), totals->n_processes);
    if (n_hidden > 0)
        g_string_append_printf(text, _(" (%'u hidden)"), n_hidden);
    g_string_append_printf(g_string_append(text, "  ·  "),
                           ngettext("%'u event", "%'u events", totals->n_events), totals->n_events);
    g_string_append_printf(g_string_append(text, "  ·  "),
                           ngettext("%'lu message", "%'lu messages", totals->n_messages),
                           (gulong)totals->n_messages);
    return g_string_free(text, FALSE);
}

static void lc_status_bar_update(LcPane *pane, LcSession *session G_GNUC_UNUSED, LcChanges changes)
{
    LcStatusBar *bar = LC_STATUS_BAR(pane);
    const LcSession *loaded = lc_pane_get_loaded(pane);

    gtk_inscription_set_text(bar->hint, loaded ? loaded->hint : NULL);
    if (changes & LC_CHANGED_SCENE) {
        g_autofree char *summary = loaded ? summarize(loaded) : NULL;

        gtk_inscription_set_text(bar->summary, summary);
        gtk_widget_set_visible(GTK_WIDGET(bar->problems),
                               loaded != NULL && !lc_trace_is_complete(loaded->trace));
    }
    if ((changes & LC_CHANGED_ACTIVITY) && bar->timer == 0)
        bar->timer = g_timeout_add(PROGRESS_MS, show_activity, bar);
}

static void lc_status_bar_dispose(GObject *object)
{
    g_clear_handle_id(&LC_STATUS_BAR(object)->timer, g_source_remove);
    G_OBJECT_CLASS(lc_status_bar_parent_class)->dispose(object);
}

static void lc_status_bar_class_init(LcStatusBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    G_OBJECT_CLASS(klass)->dispose = lc_status_bar_dispose;
    LC_PANE_CLASS(klass)->update = lc_status_bar_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SCENE | LC_CHANGED_ACTIVITY | LC_CHANGED_HINT;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/status-bar.ui"));
    gtk_widget_class_bind_template_child(widget_class, LcStatusBar, summary);
    gtk_widget_class_bind_template_child(widget_class, LcStatusBar, hint);
    gtk_widget_class_bind_template_child(widget_class, LcStatusBar, problems);
    gtk_widget_class_bind_template_child(widget_class, LcStatusBar, activity);
    gtk_widget_class_bind_template_child(widget_class, LcStatusBar, phase);
    gtk_widget_class_bind_template_child(widget_class, LcStatusBar, progress);
}

static void lc_status_bar_init(LcStatusBar *bar)
{
    gtk_widget_init_template(GTK_WIDGET(bar));
}
