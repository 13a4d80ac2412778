#include "gui/lc-window.h"

#include "base/lc-text.h"
#include "gui/lc-widgets.h"
#include "loader/lc-cache.h"

static void show_cache_size(GtkLabel *label)
{
    g_autoptr(GPtrArray) entries = lc_cache_list();
    guint64 bytes = 0;

    for (guint i = 0; i < entries->len; i++)
        bytes += ((LcCacheEntry *)entries->pdata[i])->size;

    g_autofree char *size = g_format_size(bytes);
    g_autofree char *text =
        g_strdup_printf(ngettext("%u cache, %s", "%u caches, %s", entries->len), entries->len, size);
    gtk_label_set_text(label, text);
}

static gboolean clear_work(gpointer data G_GNUC_UNUSED, LcProgress *progress G_GNUC_UNUSED, GError **error)
{
    return lc_cache_clear(NULL, &(guint){0}, &(guint64){0}, error);
}

static void clear_done(gpointer owner G_GNUC_UNUSED, gpointer label, const GError *error)
{
    if (error != NULL)
        gtk_label_set_text(label, error->message);
    else
        show_cache_size(label);
}

static void clear_caches(GtkLabel *label)
{
    static const LcTaskType type = {clear_work, clear_done, g_object_unref};
    static LcJob job;

    lc_job_start(&job, &type, NULL, g_object_ref(label));
}

static void show_source_folders(GtkLabel *label)
{
    g_auto(GStrv) folders = lc_settings_get_paths("source-folders");
    g_autofree char *joined = g_strjoinv(", ", folders);
    g_autofree char *text = lc_text_visible(*joined ? joined : _("None chosen yet"));

    gtk_label_set_text(label, text);
}

static void forget_source_folders(GtkLabel *label)
{
    g_settings_reset(lc_settings(), "source-folders");
    show_source_folders(label);
}

void lc_preferences_show(GtkWindow *parent)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(LC_RESOURCE("ui/preferences.ui"));
    GtkWindow *dialog = GTK_WINDOW(gtk_builder_get_object(builder, "dialog"));
    GtkLabel *caches = GTK_LABEL(gtk_builder_get_object(builder, "caches"));
    GtkLabel *folders = GTK_LABEL(gtk_builder_get_object(builder, "folders"));

    lc_settings_add_actions(GTK_WIDGET(dialog), (const char *[]){"theme", "start-physical", "start-with-grid",
                                                                 "use-cache", NULL});
    g_signal_connect_swapped(gtk_builder_get_object(builder, "clear"), "clicked", G_CALLBACK(clear_caches),
                             caches);
    g_signal_connect_swapped(gtk_builder_get_object(builder, "forget"), "clicked",
                             G_CALLBACK(forget_source_folders), folders);
    show_cache_size(caches);
    show_source_folders(folders);
    gtk_window_set_transient_for(dialog, parent);
    gtk_window_present(dialog);
}
