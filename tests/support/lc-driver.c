#include "support/lc-driver.h"

#include "gui/lc-application.h"

#include <gdk/x11/gdkx.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static GtkApplication *application;

/* GTK leaves too much allocated at exit for LeakSanitizer to tell our leaks from its. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return 1;
}

static void end_with_parent(gpointer data G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static void spawn(const char *const *command, int *out)
{
    g_autoptr(GError) error = NULL;

    g_spawn_async_with_pipes(NULL, (char **)command, NULL,
                             G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL |
                                 (out ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL),
                             end_with_parent, NULL, NULL, NULL, out, NULL, &error);
    g_assert_no_error(error);
}

void lc_driver_start_display(const char *cache_home)
{
    static const char *const unset[] = {

        "XDG_CURRENT_DESKTOP", "WAYLAND_DISPLAY", "GTK_THEME", "GDK_SCALE"};
    static const char *const set[][2] = {{"GDK_BACKEND", "x11"},
                                         {"ASAN_OPTIONS", "detect_leaks=0"},
                                         {"GTK_A11Y", "none"},
                                         {"GSETTINGS_BACKEND", "memory"},
                                         {"GIO_USE_VFS", "local"},
                                         {"GTK_USE_PORTAL", "0"},
                                         {"GIO_USE_VOLUME_MONITOR", "unix"},
                                         {"DBUS_SESSION_BUS_ADDRESS", "disabled:"},
                                         {"GTK_IM_MODULE", "simple"}};
    char display[16] = ":";
    int out;

    lc_test_make_home();
    for (gsize i = 0; i < G_N_ELEMENTS(unset); i++)
        g_unsetenv(unset[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(set); i++)
        g_setenv(set[i][0], set[i][1], TRUE);
    if (cache_home != NULL)
        g_setenv("XDG_CACHE_HOME", cache_home, TRUE);
    spawn((const char *[]){"Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp",
                           "-noreset", NULL},
          &out);
    for (gsize length = 1; strchr(display, '\n') == NULL; length = strlen(display))
        g_assert_cmpint(read(out, display + length, sizeof display - 1 - length), >, 0);
    g_setenv("DISPLAY", g_strchomp(display), TRUE);
    spawn((const char *[]){"openbox", NULL}, NULL);
    LC_WAIT(lc_driver_shell("xdotool get_num_desktops >/dev/null 2>&1"));
}

/* Now and then GTK 4.8 warns of a part of its own scrolled windows and file chooser, when these
 * change size in the middle of a frame. Only that is let pass; for our widgets it stays fatal. */
static GLogWriterOutput write_log(GLogLevelFlags level, const GLogField *fields, gsize n_fields,
                                  gpointer data)
{
    static const char known[] = "Trying to snapshot GtkGizmo ";

    for (gsize i = 0; i < n_fields; i++) {
        if (strcmp(fields[i].key, "MESSAGE") != 0 || !g_str_has_prefix(fields[i].value, known))
            continue;

        GtkWidget *part =
            GSIZE_TO_POINTER(g_ascii_strtoull((const char *)fields[i].value + strlen(known), NULL, 16));
        if (gtk_widget_get_ancestor(part, GTK_TYPE_SCROLLED_WINDOW) != NULL ||
            !LC_IS_WINDOW(gtk_widget_get_root(part)))
            return G_LOG_WRITER_HANDLED;
        for (; part != NULL; part = gtk_widget_get_parent(part))
            g_printerr("in %s\n", G_OBJECT_TYPE_NAME(part));
    }
    return g_log_writer_default(level, fields, n_fields, data);
}

void lc_driver_start_application(void)
{
    g_log_set_writer_func(write_log, NULL, NULL);
    application = lc_application_new();
    gtk_disable_setlocale();
    g_application_set_default(G_APPLICATION(application));
    g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
    g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, "gtk-print-backends", "file",
                 NULL);
}

LcWindow *lc_driver_open_window(const char *path)
{
    static const LcLoadOptions options;
    LcWindow *window = lc_window_new(application, &options);

    if (path != NULL)
        lc_window_open(window, path);
    gtk_window_present(GTK_WINDOW(window));
    LC_WAIT(gtk_window_is_active(GTK_WINDOW(window)) || lc_driver_dialog(window) != NULL);
    return window;
}

void lc_driver_close_window(LcWindow *window)
{
    LC_WAIT(gtk_window_is_active(GTK_WINDOW(window)));
    lc_driver_keys("ctrl+q");
    LC_WAIT(gtk_application_get_windows(application) == NULL);
    lc_application_finish();
}

static gboolean set_flag(gpointer flag)
{
    *(gboolean *)flag = TRUE;
    return G_SOURCE_REMOVE;
}

/* At a low priority, so that all that is pending comes first. */
void lc_driver_spin(int milliseconds)
{
    gboolean is_over = FALSE;

    g_timeout_add_full(G_PRIORITY_LOW, (guint)milliseconds, set_flag, &is_over, NULL);
    while (!is_over)
        g_main_context_iteration(NULL, TRUE);
}

gboolean lc_driver_shell(const char *format, ...)
{
    g_auto(GStrv) environment = lc_test_environment();
    va_list arguments;
    GPid child;
    int status;

    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_assert_true(g_spawn_async(g_get_home_dir(), (char *[]){"/bin/sh", "-c", command, NULL}, environment,
                                G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, NULL));
    LC_WAIT(waitpid(child, &status, WNOHANG) == child);
    for (int round = 0; application != NULL && round < 2; round++) {
        gdk_display_sync(gdk_display_get_default());
        lc_driver_spin(20);
    }
    return status == 0;
}

/* One at a time, as a person would: a key may move the focus for the next. */
void lc_driver_keys(const char *keys)
{
    g_auto(GStrv) each = g_strsplit(keys, " ", -1);

    for (GStrv key = each; *key != NULL; key++)
        g_assert_true(lc_driver_shell("xdotool key %s", *key));
}

void lc_driver_type(const char *text)
{
    g_assert_true(lc_driver_shell("xdotool type --delay 4 '%s'", text));
}

void lc_driver_point(gpointer widget, double x, double y, const char *more)
{
    GtkNative *native = gtk_widget_get_native(widget);
    double left;
    double top;

    gtk_widget_translate_coordinates(widget, GTK_WIDGET(native), x, y, &x, &y);
    gtk_native_get_surface_transform(native, &left, &top);
    g_assert_true(lc_driver_shell("xdotool mousemove --window %lu %d %d sleep 0.02 %s",
                                  gdk_x11_surface_get_xid(gtk_native_get_surface(native)), (int)(x + left),
                                  (int)(y + top), more));
}

void lc_driver_click(gpointer widget)
{
    g_assert_nonnull(widget);
    LC_WAIT(gtk_widget_get_width(widget) > 0);
    lc_driver_point(widget, gtk_widget_get_width(widget) / 2.0, gtk_widget_get_height(widget) / 2.0,
                    "click 1");
}

void lc_driver_drag(gpointer widget, double x0, double y0, double x1, double y1)
{
    lc_driver_point(widget, x0, y0, "mousedown 1");
    lc_driver_point(widget, (x0 + x1) / 2, (y0 + y1) / 2, "");
    lc_driver_point(widget, x1, y1, "mouseup 1");
}

static GtkWidget *find(GtkWidget *root, GType type, const char *part)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();

    for (g_ptr_array_add(stack, root); stack->len > 0;) {
        GtkWidget *widget = g_ptr_array_steal_index(stack, stack->len - 1);

        if (!gtk_widget_get_mapped(widget))
            continue;
        if (g_type_is_a(G_OBJECT_TYPE(widget), type) &&
            (part == NULL || strstr(gtk_label_get_text(GTK_LABEL(widget)), part) != NULL))
            return widget;
        for (GtkWidget *child = gtk_widget_get_last_child(widget); child != NULL;
             child = gtk_widget_get_prev_sibling(child))
            g_ptr_array_add(stack, child);
    }
    return NULL;
}

gpointer lc_driver_find(gpointer root, GType type)
{
    return find(root, type, NULL);
}

GtkWidget *lc_driver_find_text(gpointer root, const char *part)
{
    return find(root, GTK_TYPE_LABEL, part);
}

GtkWindow *lc_driver_dialog(LcWindow *window)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();

    for (const GList *other = windows; other != NULL; other = other->next) {
        if (other->data != window && gtk_window_is_active(other->data) && gtk_widget_get_mapped(other->data))
            return other->data;
    }
    return NULL;
}

static gboolean is_settled(LcWindow *window)
{
    LcSession *session = lc_window_get_session(window);
    GtkWidget *diagram = lc_driver_find(window, lc_diagram_get_type());

    return session != NULL && session->trace != NULL && lc_session_activity(session) == NULL &&
           session->findings.selection == session->selection && diagram != NULL &&
           gtk_widget_get_width(diagram) == session->viewport.width &&
           gtk_widget_get_height(diagram) == session->viewport.height;
}

LcSession *lc_driver_settle(LcWindow *window)
{
    lc_driver_spin(20);
    LC_WAIT(is_settled(window));
    return lc_window_get_session(window);
}
