#include "gui/lc-application.h"

#include "gui/lc-window.h"
#include "launch/lc-load-arguments.h"

#include <glib-unix.h>

static LcLoadArguments load = {.options.repairs_time = TRUE};
static gboolean uses_tabs;
static gboolean shows_version;
static GStrv paths;

static const GOptionEntry options[] = {
    {"tabs", 0, 0, G_OPTION_ARG_NONE, &uses_tabs, N_("Open each trace in a tab of its own, not all as one"),
     NULL},
    {"version", 0, 0, G_OPTION_ARG_NONE, &shows_version, N_("Show the version"), NULL},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL, NULL},
    {0},
};

static gboolean close_window(gpointer application)
{
    if (gtk_application_get_windows(application) != NULL)
        gtk_window_close(gtk_application_get_windows(application)->data);
    return G_SOURCE_REMOVE;
}

static void on_activate(GtkApplication *application)
{
    LcWindow *window = lc_window_new(application, &load.options);

    if (paths != NULL)
        lc_window_open_all(window, (const char *const *)paths, uses_tabs);

    /* They are for these traces only. */
    lc_read_options_clear(&load.options.read);
    gtk_window_present(GTK_WINDOW(window));

    /* Ctrl+C in the terminal, or a logout, keeps the work like any other way of closing. */
    g_unix_signal_add(SIGINT, close_window, application);
    g_unix_signal_add(SIGTERM, close_window, application);
    g_unix_signal_add(SIGHUP, close_window, application);
}

int main(int argc, char **argv)
{
    lc_init_locale();
    gtk_disable_setlocale();

    g_autoptr(GOptionContext) context = g_option_context_new(_("[TRACE or WORKSPACE…]"));
    g_autoptr(GtkApplication) application = lc_application_new();
    g_autoptr(GError) error = NULL;

    g_option_context_add_main_entries(context, options, GETTEXT_PACKAGE);
    lc_load_arguments_add(&load, context);
    if (!g_option_context_parse(context, &argc, &argv, &error) || !lc_load_arguments_check(&load, &error)) {
        g_printerr("lightcone-gui: %s\n", error->message);
        return 2;
    }
    if (shows_version) {
        g_print("lightcone-gui %s\n", PACKAGE_VERSION);
        return 0;
    }
    if ((g_getenv("DISPLAY") == NULL && g_getenv("WAYLAND_DISPLAY") == NULL &&
         g_getenv("GDK_BACKEND") == NULL) ||
        !gtk_init_check()) {
        g_printerr("lightcone-gui: %s\n", _("cannot open a display; “lightcone export” draws without one"));
        return 2;
    }
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);

    int status = g_application_run(G_APPLICATION(application), 1, argv);
    lc_application_finish();
    return status;
}
