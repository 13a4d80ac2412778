/* Asks how to read a trace, and shows what a log's pattern finds while it is typed. */
#include "gui/lc-trace-actions.h"

#include "base/lc-text.h"
#include "formats/lc-shiviz.h"
#include "gui/lc-widgets.h"

#define SHOWN_ENTRIES 5
#define SHOWN_LINES 400
#define LONGEST_LINE 300

typedef struct {
    LcSession *session;
    GtkBuilder *builder;
    GString *log; /* its start */
    LcJob job;
} Dialog;

typedef struct {
    GString *log;
    char *pattern;
    GStrv cells;
    guint n_entries;
} Preview;

static gpointer part(const Dialog *dialog, const char *name)
{
    return gtk_builder_get_object(dialog->builder, name);
}

static gboolean find_entries(gpointer data, LcProgress *progress G_GNUC_UNUSED, GError **error)
{
    Preview *preview = data;

    preview->cells =
        lc_shiviz_preview(preview->log, preview->pattern, SHOWN_ENTRIES, &preview->n_entries, error);
    return preview->cells != NULL;
}

static void show_entries(gpointer window, gpointer data, const GError *error)
{
    const Dialog *dialog = g_object_get_data(window, "dialog");
    const Preview *preview = data;
    GtkGrid *grid = part(dialog, "entries");
    g_autofree char *verdict =
        error ? lc_text_visible(error->message)
              : g_strdup_printf(ngettext("%'u entry in the start of the log",
                                         "%'u entries in the start of the log", preview->n_entries),
                                preview->n_entries);

    gtk_label_set_text(part(dialog, "verdict"), verdict);
    gtk_widget_set_css_classes(part(dialog, "verdict"),
                               (const char *[]){preview->n_entries > 0 ? "success" : "error", NULL});
    for (GtkWidget *cell; (cell = gtk_widget_get_first_child(GTK_WIDGET(grid))) != NULL;)
        gtk_grid_remove(grid, cell);
    for (int i = 0; error == NULL && preview->cells[i] != NULL; i++) {
        g_autofree char *text = lc_text_shorten(preview->cells[i], i % 3 == 2 ? LONGEST_LINE : 40);

        gtk_grid_attach(grid, lc_label_new(text, i % 3 == 1 ? "dim-label" : NULL), i % 3, i / 3, 1, 1);
    }
}

static void preview_free(gpointer data)
{
    Preview *preview = data;

    g_string_free(preview->log, TRUE);
    g_free(preview->pattern);
    g_strfreev(preview->cells);
    g_free(preview);
}

/* A pattern that is half typed can take very long. */
static void on_pattern(Dialog *dialog)
{
    static const LcTaskType type = {find_entries, show_entries, preview_free};
    Preview preview = {.log = g_string_new_len(dialog->log->str, (gssize)dialog->log->len),
                       .pattern = g_strdup(gtk_editable_get_text(part(dialog, "pattern")))};

    lc_job_start(&dialog->job, &type, part(dialog, "dialog"), g_memdup2(&preview, sizeof preview));
}

static char *get_text(const Dialog *dialog, const char *name)
{
    const char *text = gtk_editable_get_text(part(dialog, name));

    return *text != '\0' ? g_strdup(text) : NULL;
}

static void on_accept(const Dialog *dialog)
{
    g_autofree char *links = get_text(dialog, "links");
    g_auto(LcReadOptions) read = {get_text(dialog, "pattern"), get_text(dialog, "execution"),
                                  links ? g_strsplit(links, ",", -1) : NULL};

    lc_session_reread(dialog->session, &read);
    gtk_window_close(part(dialog, "dialog"));
}

static gboolean on_close(GtkWindow *window)
{
    Dialog *dialog = g_object_steal_data(G_OBJECT(window), "dialog");

    g_signal_handlers_disconnect_by_data(part(dialog, "pattern"), dialog);
    lc_job_cancel(&dialog->job);
    lc_job_detach(&dialog->job);
    g_object_unref(dialog->session);
    g_object_unref(dialog->builder);
    g_string_free(dialog->log, TRUE);
    g_free(dialog);
    return FALSE;
}

static void show_log(const Dialog *dialog)
{
    g_auto(GStrv) lines = g_strsplit(dialog->log->str, "\n", SHOWN_LINES + 1);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; lines[i] != NULL && i < SHOWN_LINES; i++) {
        g_autofree char *line = lc_text_shorten(lines[i], LONGEST_LINE);

        g_string_append_c(g_string_append(text, line), '\n');
    }
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(part(dialog, "sample")), text->str, -1);
}

static void set_text(const Dialog *dialog, const char *name, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);

    gtk_editable_set_text(part(dialog, name), valid);
}

void lc_read_dialog_show(GtkWindow *parent, LcSession *session)
{
    Dialog *dialog = g_new0(Dialog, 1);
    g_autofree char *links = session->read.links ? g_strjoinv(",", session->read.links) : NULL;

    dialog->session = g_object_ref(session);
    dialog->builder = gtk_builder_new_from_resource(LC_RESOURCE("ui/read-options.ui"));
    dialog->log = lc_shiviz_read_start(session->path);

    GtkWindow *window = part(dialog, "dialog");
    gboolean is_text = dialog->log->len > 0 && memchr(dialog->log->str, '\0', dialog->log->len) == NULL;
    g_object_set_data(G_OBJECT(window), "dialog", dialog);
    gtk_widget_set_visible(part(dialog, "log_part"), is_text || session->needs_pattern);
    gtk_widget_set_visible(part(dialog, "link_part"), !session->needs_pattern);
    if (!is_text)
        gtk_window_set_default_size(window, 640, -1);
    show_log(dialog);
    set_text(dialog, "pattern", session->read.pattern);
    set_text(dialog, "execution", session->read.execution);
    set_text(dialog, "links", links);
    on_pattern(dialog);
    g_signal_connect_swapped(part(dialog, "pattern"), "changed", G_CALLBACK(on_pattern), dialog);
    g_signal_connect_swapped(part(dialog, "accept"), "clicked", G_CALLBACK(on_accept), dialog);
    g_signal_connect(window, "close-request", G_CALLBACK(on_close), NULL);
    gtk_window_set_transient_for(window, parent);
    gtk_window_present(window);
    gtk_widget_grab_focus(part(dialog, is_text ? "pattern" : "links"));
}
