#include "gui/lc-application.h"

#include "gui/lc-session.h"
#include "lc-resources.h"

#include <signal.h>
#include <unistd.h>

/* GTK's default renderer would fall back on emulated OpenGL, which is several times slower than
 * cairo both to start and to draw. */
static void choose_renderer(void)
{
    const char *display = g_getenv("DISPLAY");
    gboolean is_remote = g_getenv("WAYLAND_DISPLAY") == NULL && display != NULL && *display != ':';

    if (is_remote || access("/dev/dri/renderD128", R_OK | W_OK) != 0)
        g_setenv("GSK_RENDERER", "cairo", FALSE);
}

static void on_startup(void)
{
    g_autoptr(GtkCssProvider) style = gtk_css_provider_new();

    gtk_css_provider_load_from_resource(style, LC_RESOURCE("ui/style.css"));
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    gtk_window_set_default_icon_name(LC_APP_ID);
    lc_settings_follow_theme();
}

GtkApplication *lc_application_new(void)
{
    GtkApplication *application = gtk_application_new(LC_APP_ID, G_APPLICATION_NON_UNIQUE);

    (void)signal(SIGXFSZ, SIG_IGN);
    choose_renderer();
    lc_register_resource();
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    return application;
}

void lc_application_finish(void)
{
    lc_jobs_wait();
    lc_sessions_flush();
    g_settings_sync();
}
