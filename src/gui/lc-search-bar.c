/* The search entry, with the number of matches and buttons to step through them. */
#include "gui/lc-pane.h"

struct _LcSearchBar {
    LcPane parent;

    GtkEditable *entry;
    GtkLabel *result;
};

G_DEFINE_FINAL_TYPE(LcSearchBar, lc_search_bar, LC_TYPE_PANE)

static void on_search(LcSearchBar *bar)
{
    if (lc_pane_get_loaded(bar) != NULL && gtk_widget_get_mapped(GTK_WIDGET(bar)))
        lc_session_search(lc_pane_get_session(bar), gtk_editable_get_text(bar->entry));
}

/* Enter may come before the entry has announced its text. */
static void step(LcSearchBar *bar, int direction)
{
    on_search(bar);
    if (lc_pane_get_loaded(bar) != NULL)
        lc_session_go_to_match(lc_pane_get_session(bar), direction);
}

static void on_next(LcSearchBar *bar)
{
    step(bar, 1);
}

static void on_previous(LcSearchBar *bar)
{
    step(bar, -1);
}

static void on_stop(LcSearchBar *bar)
{
    gtk_widget_activate_action(GTK_WIDGET(bar), "win.end-search", NULL);
}

static char *describe_result(const LcSession *session)
{
    if (session == NULL || session->matches == NULL)
        return g_strdup(session && session->search_failure ? session->search_failure : "");
    if (session->focus != LC_NO_EVENT && lc_event_set_has(session->matches, session->focus))
        return g_strdup_printf(_("%'u of %'u"), lc_event_set_rank(session->matches, session->focus) + 1,
                               session->matches->count);
    return g_strdup_printf(ngettext("%'u match", "%'u matches", session->matches->count),
                           session->matches->count);
}

static void lc_search_bar_update(LcPane *pane, LcSession *session, LcChanges changes)
{
    LcSearchBar *bar = LC_SEARCH_BAR(pane);
    g_autofree char *result = describe_result(lc_pane_get_loaded(pane));
    gboolean has_failed = session != NULL && session->search_failure != NULL;

    if ((changes & LC_CHANGED_TRACE) && session != NULL && session->search != NULL)
        gtk_editable_set_text(bar->entry, session->search);
    else if (changes & LC_CHANGED_TRACE)
        on_search(bar);
    gtk_label_set_text(bar->result, result);
    gtk_widget_set_tooltip_text(GTK_WIDGET(bar->result), has_failed ? result : NULL);
    (has_failed ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(bar->entry), "error");
}

static gboolean lc_search_bar_grab_focus(GtkWidget *widget)
{
    LcSearchBar *bar = LC_SEARCH_BAR(widget);

    gtk_editable_select_region(bar->entry, 0, -1);
    on_search(bar);
    return gtk_widget_grab_focus(GTK_WIDGET(bar->entry));
}

static void lc_search_bar_class_init(LcSearchBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    widget_class->grab_focus = lc_search_bar_grab_focus;
    LC_PANE_CLASS(klass)->update = lc_search_bar_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SEARCH | LC_CHANGED_SELECTION;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/search-bar.ui"));
    gtk_widget_class_bind_template_child(widget_class, LcSearchBar, entry);
    gtk_widget_class_bind_template_child(widget_class, LcSearchBar, result);
    gtk_widget_class_bind_template_callback(widget_class, on_search);
    gtk_widget_class_bind_template_callback(widget_class, on_next);
    gtk_widget_class_bind_template_callback(widget_class, on_previous);
    gtk_widget_class_bind_template_callback(widget_class, on_stop);
}

static void lc_search_bar_init(LcSearchBar *bar)
{
    gtk_widget_init_template(GTK_WIDGET(bar));
}
