/* The selected event's source file, at its line. */
#include "gui/lc-pane.h"

#include "base/lc-text.h"
#include "gui/lc-widgets.h"

#include <gtksourceview/gtksource.h>
#include <sys/stat.h>

#define LINES_AROUND 60
#define QUICKLY_HIGHLIGHTED_LINES 500
#define LARGEST_FILE (16 << 20)

struct _LcSourcePane {
    LcPane parent;

    GtkStack *stack;
    GtkLabel *message;
    GtkWidget *choose;
    GtkScrolledWindow *scroller;
    GtkSourceView *view; /* made when first needed */
    char *path;          /* of the file in the view */
    int line;
    GCancellable *loading;
};

G_DEFINE_FINAL_TYPE(LcSourcePane, lc_source_pane, LC_TYPE_PANE)

static gboolean is_source_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           status.st_size <= LARGEST_FILE;
}

/* The name is from the machine that built the program, so ever shorter ends of it are tried in the
 * user's source folders, in the trace, and beside it. */
static char *find_source(const char *name, const char *trace_path)
{
    g_auto(GStrv) chosen = lc_settings_get_paths("source-folders");
    g_autofree char *beside = g_path_get_dirname(trace_path);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (g_path_is_absolute(name) && is_source_file(name))
        return g_strdup(name);
    g_strv_builder_add(builder, trace_path);
    g_strv_builder_addv(builder, (const char **)chosen);
    g_strv_builder_add(builder, beside);

    g_auto(GStrv) folders = g_strv_builder_end(builder);
    for (const char *end = name; end != NULL; end = strchr(end + 1, '/')) {
        for (GStrv folder = folders; *folder != NULL; folder++) {
            g_autofree char *path = g_build_filename(*folder, end, NULL);

            if (is_source_file(path))
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}

static void show_message(LcSourcePane *pane, const char *text, gboolean offers_folder)
{
    gtk_label_set_text(pane->message, text);
    gtk_widget_set_visible(pane->choose, offers_folder);
    gtk_stack_set_visible_child_name(pane->stack, "message");
}

/* A view that was hidden has its height only a frame later. */
static gboolean center_once(GtkWidget *view, GdkFrameClock *clock G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    if (gtk_widget_get_height(view) == 0)
        return G_SOURCE_CONTINUE;
    gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(view),
                                 gtk_text_buffer_get_insert(gtk_text_view_get_buffer(GTK_TEXT_VIEW(view))), 0,
                                 TRUE, 0, 0.5);
    return G_SOURCE_REMOVE;
}

static GtkTextBuffer *get_buffer(LcSourcePane *pane)
{
    if (pane->view == NULL) {
        gtk_source_init();
        pane->view = g_object_new(GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "monospace", TRUE,
                                  "show-line-numbers", TRUE, "left-margin", 6, NULL);
        lc_widget_set_accessible_name(pane->view, _("Source"));
        gtk_scrolled_window_set_child(pane->scroller, GTK_WIDGET(pane->view));
        gtk_text_buffer_create_tag(gtk_text_view_get_buffer(GTK_TEXT_VIEW(pane->view)), "line",
                                   "paragraph-background", "rgba(53,132,228,0.25)", NULL);
    }
    return gtk_text_view_get_buffer(GTK_TEXT_VIEW(pane->view));
}

static void show_line(LcSourcePane *pane)
{
    GtkTextBuffer *buffer = get_buffer(pane);
    GtkTextIter start;
    GtkTextIter end;

    gtk_text_buffer_get_bounds(buffer, &start, &end);
    gtk_text_buffer_remove_tag_by_name(buffer, "line", &start, &end);
    if (pane->line < 1 || !gtk_text_buffer_get_iter_at_line(buffer, &start, pane->line - 1)) {
        g_autofree char *visible = lc_text_visible(pane->path);
        g_autofree char *text =
            g_strdup_printf(_("%s has no line %d. It may not be the version that ran."), visible, pane->line);

        show_message(pane, text, TRUE);
        return;
    }
    end = start;
    gtk_text_iter_forward_line(&end);
    gtk_text_buffer_apply_tag_by_name(buffer, "line", &start, &end);
    gtk_text_buffer_place_cursor(buffer, &start);

    /* Highlighting that is left to the first drawing would resize the view in mid-frame. */
    gtk_text_iter_backward_lines(&start, LINES_AROUND);
    gtk_text_iter_forward_lines(&end, LINES_AROUND);
    if (gtk_text_iter_get_line(&end) < QUICKLY_HIGHLIGHTED_LINES)
        gtk_source_buffer_ensure_highlight(GTK_SOURCE_BUFFER(buffer), &start, &end);
    gtk_stack_set_visible_child_name(pane->stack, "source");
    gtk_widget_add_tick_callback(GTK_WIDGET(pane->view), center_once, NULL, NULL);
}

static void on_loaded(GObject *loader, GAsyncResult *result, gpointer data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(LcSourcePane) pane = data;

    gtk_source_file_loader_load_finish(GTK_SOURCE_FILE_LOADER(loader), result, &error);
    if (g_task_get_cancellable(G_TASK(result)) != pane->loading)
        return;
    g_clear_object(&pane->loading);
    if (error == NULL || g_error_matches(error, GTK_SOURCE_FILE_LOADER_ERROR,
                                         GTK_SOURCE_FILE_LOADER_ERROR_CONVERSION_FALLBACK)) {
        lc_pane_invalidate(pane, LC_CHANGED_SELECTION);
    } else {
        g_clear_pointer(&pane->path, g_free);
        show_message(pane, error->message, TRUE);
    }
}

/* Into a buffer of its own, which a cancelled load may still write to. */
static void load(LcSourcePane *pane, const char *path)
{
    GtkTextTagTable *tags = gtk_text_buffer_get_tag_table(get_buffer(pane));
    g_autoptr(GtkSourceBuffer) buffer = gtk_source_buffer_new(tags);
    g_autoptr(GFile) location = g_file_new_for_path(path);
    g_autoptr(GtkSourceFile) file = g_object_new(GTK_SOURCE_TYPE_FILE, "location", location, NULL);
    g_autoptr(GtkSourceFileLoader) loader = gtk_source_file_loader_new(buffer, file);

    g_cancellable_cancel(pane->loading);
    g_clear_object(&pane->loading);
    pane->loading = g_cancellable_new();
    g_free(pane->path);
    pane->path = g_strdup(path);
    g_object_set_data_full(G_OBJECT(loader), "file", g_object_ref(file), g_object_unref);
    g_object_set_data_full(G_OBJECT(loader), "buffer", g_object_ref(buffer), g_object_unref);
    gtk_source_buffer_set_language(buffer, gtk_source_language_manager_guess_language(
                                               gtk_source_language_manager_get_default(), path, NULL));
    gtk_text_view_set_buffer(GTK_TEXT_VIEW(pane->view), GTK_TEXT_BUFFER(buffer));
    gtk_source_file_loader_load_async(loader, G_PRIORITY_DEFAULT_IDLE, pane->loading, NULL, NULL, NULL,
                                      on_loaded, g_object_ref(pane));
}

static void lc_source_pane_update(LcPane *base, LcSession *session, LcChanges changes)
{
    LcSourcePane *pane = LC_SOURCE_PANE(base);
    LcEvent event;

    if (changes & LC_CHANGED_TRACE)
        g_clear_pointer(&pane->path, g_free);
    if (lc_pane_get_loaded(pane) == NULL || session->focus == LC_NO_EVENT) {
        show_message(pane, _("Select an event to see its source line."), FALSE);
        return;
    }
    lc_trace_get_event(session->trace, session->focus, &event);
    if (!(event.flags & LC_HAS_LINE) || event.file == 0) {
        show_message(pane, _("The trace has no source file for this event."), FALSE);
        return;
    }

    g_autofree char *path = find_source(lc_trace_string(session->trace, event.file), session->path);
    if (path == NULL) {
        g_autofree char *name = lc_text_visible(lc_trace_string(session->trace, event.file));
        g_autofree char *text =
            g_strdup_printf(_("This event is at line %d of %s. Where is that file?"), event.line, name);

        show_message(pane, text, TRUE);
        return;
    }
    pane->line = event.line;
    if (g_strcmp0(path, pane->path) != 0)
        load(pane, path);
    gtk_source_buffer_set_style_scheme(
        GTK_SOURCE_BUFFER(get_buffer(pane)),
        gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                   session->style.is_dark ? "Adwaita-dark" : "Adwaita"));
    if (pane->loading == NULL)
        show_line(pane);
}

static void add_folder(gpointer pane G_GNUC_UNUSED, const char *path)
{
    lc_settings_add_path("source-folders", path);
}

static void on_choose(LcSourcePane *pane)
{
    GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(pane)));

    lc_file_chooser_run(gtk_file_chooser_native_new(_("Choose the Source Folder"), window,
                                                    GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, NULL),
                        add_folder, pane);
}

static void on_folders_changed(LcSourcePane *pane)
{
    lc_pane_invalidate(pane, LC_CHANGED_SELECTION);
}

static void lc_source_pane_dispose(GObject *object)
{
    LcSourcePane *pane = LC_SOURCE_PANE(object);

    g_cancellable_cancel(pane->loading);
    g_clear_object(&pane->loading);
    g_clear_pointer(&pane->path, g_free);
    G_OBJECT_CLASS(lc_source_pane_parent_class)->dispose(object);
}

static void lc_source_pane_class_init(LcSourcePaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    G_OBJECT_CLASS(klass)->dispose = lc_source_pane_dispose;
    LC_PANE_CLASS(klass)->update = lc_source_pane_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SELECTION | LC_CHANGED_SCENE;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/source-pane.ui"));
    gtk_widget_class_bind_template_child(widget_class, LcSourcePane, stack);
    gtk_widget_class_bind_template_child(widget_class, LcSourcePane, message);
    gtk_widget_class_bind_template_child(widget_class, LcSourcePane, choose);
    gtk_widget_class_bind_template_child(widget_class, LcSourcePane, scroller);
    gtk_widget_class_bind_template_callback(widget_class, on_choose);
}

static void lc_source_pane_init(LcSourcePane *pane)
{
    gtk_widget_init_template(GTK_WIDGET(pane));
    g_signal_connect_object(lc_settings(), "changed::source-folders", G_CALLBACK(on_folders_changed), pane,
                            G_CONNECT_SWAPPED);
}
