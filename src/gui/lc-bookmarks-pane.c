/* The bookmarks, each with a note that is edited in place. */
#include "gui/lc-pane.h"

#include "gui/lc-widgets.h"

struct _LcBookmarksPane {
    LcPane parent;

    GtkListBox *list;
    GArray *places; /* of the rows */
};

G_DEFINE_FINAL_TYPE(LcBookmarksPane, lc_bookmarks_pane, LC_TYPE_PANE)

static LcEventPlace place_of(const LcBookmarksPane *pane, gpointer widget)
{
    return g_array_index(
        pane->places, LcEventPlace,
        gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_BOX_ROW))));
}

static void on_go(GtkWidget *widget, LcBookmarksPane *pane)
{
    LcSession *session = lc_pane_get_loaded(pane);
    LcEventId event = session ? lc_event_at_place(session->trace, place_of(pane, widget)) : LC_NO_EVENT;

    if (event != LC_NO_EVENT)
        lc_session_go_to(session, event);
}

static void on_note(GtkEditable *entry, LcBookmarksPane *pane)
{
    if (lc_pane_get_loaded(pane) != NULL)
        lc_session_set_bookmark(lc_pane_get_session(pane), place_of(pane, entry),
                                gtk_editable_get_text(entry));
}

static void on_remove(GtkWidget *button, LcBookmarksPane *pane)
{
    if (lc_pane_get_loaded(pane) != NULL)
        lc_session_set_bookmark(lc_pane_get_session(pane), place_of(pane, button), NULL);
}

static GtkWidget *add_row(LcBookmarksPane *pane, const LcTrace *trace, const LcBookmark *bookmark)
{
    g_autofree char *name = g_strdup_printf("%u:%u", bookmark->place.process, bookmark->place.index);
    gboolean exists = lc_event_at_place(trace, bookmark->place) != LC_NO_EVENT;
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *go = g_object_new(
        GTK_TYPE_BUTTON, "label", name, "has-frame", FALSE, "width-request", 100, "sensitive", exists,
        "tooltip-text", exists ? _("Go to this event") : _("The trace no longer has this event"), NULL);
    GtkWidget *note = g_object_new(GTK_TYPE_ENTRY, "text", bookmark->note, "placeholder-text", _("Note"),
                                   "hexpand", TRUE, "has-frame", FALSE, NULL);
    GtkWidget *remove = g_object_new(GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE,
                                     "tooltip-text", _("Remove bookmark"), NULL);

    lc_widget_set_accessible_name(note, _("Note"));
    lc_widget_set_accessible_name(remove, _("Remove bookmark"));
    g_signal_connect(go, "clicked", G_CALLBACK(on_go), pane);
    g_signal_connect(note, "changed", G_CALLBACK(on_note), pane);
    g_signal_connect(note, "activate", G_CALLBACK(on_go), pane);
    g_signal_connect(remove, "clicked", G_CALLBACK(on_remove), pane);
    gtk_box_append(GTK_BOX(box), go);
    gtk_box_append(GTK_BOX(box), note);
    gtk_box_append(GTK_BOX(box), remove);
    gtk_list_box_append(pane->list, g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE,
                                                 "focusable", FALSE, NULL));
    g_array_append_val(pane->places, bookmark->place);
    return note;
}

static gboolean has_same_places(const LcBookmarksPane *pane, const GArray *bookmarks)
{
    for (guint i = 0; i < pane->places->len; i++) {
        if (lc_bookmarks_find(bookmarks, g_array_index(pane->places, LcEventPlace, i)) == NULL)
            return FALSE;
    }
    return pane->places->len == bookmarks->len;
}

static void lc_bookmarks_pane_update(LcPane *base, LcSession *session, LcChanges changes)
{
    LcBookmarksPane *pane = LC_BOOKMARKS_PANE(base);
    gboolean is_loaded = lc_pane_get_loaded(pane) != NULL;

    /* While a note is being typed, the rows stay. */
    if (is_loaded && !(changes & LC_CHANGED_TRACE) && session->note_wanted == LC_NO_EVENT &&
        has_same_places(pane, session->bookmarks))
        return;
    lc_list_box_clear(pane->list);
    g_array_set_size(pane->places, 0);
    for (guint i = 0; is_loaded && i < session->bookmarks->len; i++) {
        const LcBookmark *bookmark = &g_array_index(session->bookmarks, LcBookmark, i);
        GtkWidget *note = add_row(pane, session->trace, bookmark);

        if (session->note_wanted != LC_NO_EVENT &&
            session->note_wanted == lc_event_at_place(session->trace, bookmark->place))
            gtk_widget_grab_focus(note);
    }
    if (is_loaded)
        session->note_wanted = LC_NO_EVENT;
}

static void lc_bookmarks_pane_finalize(GObject *object)
{
    g_array_unref(LC_BOOKMARKS_PANE(object)->places);
    G_OBJECT_CLASS(lc_bookmarks_pane_parent_class)->finalize(object);
}

static void lc_bookmarks_pane_class_init(LcBookmarksPaneClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = lc_bookmarks_pane_finalize;
    LC_PANE_CLASS(klass)->update = lc_bookmarks_pane_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_BOOKMARKS;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/bookmarks-pane.ui"));
    gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), LcBookmarksPane, list);
}

static void lc_bookmarks_pane_init(LcBookmarksPane *pane)
{
    pane->places = g_array_new(FALSE, FALSE, sizeof(LcEventPlace));
    gtk_widget_init_template(GTK_WIDGET(pane));
}
