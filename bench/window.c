/* Times the real window under Xvfb, which renders in software.
 *
 *   window SMALL-TRACE LARGE-TRACE
 *
 * It gives the time from launch to the first picture of each, and the longest that the main loop
 * is busy during each of a series of actions on the large one. */
#include "support/lc-driver.h"

#include "gui/lc-application.h"
#include "gui/lc-diagram-private.h"

#include <unistd.h>

#define N_LAUNCHES 9

static GPollFunc plain_poll;
static gint64 awake_since;
static gint64 longest_stall;

static int timed_poll(GPollFD *descriptors, guint count, int timeout)
{
    longest_stall = MAX(longest_stall, g_get_monotonic_time() - awake_since);

    int result = plain_poll(descriptors, count, timeout);
    awake_since = g_get_monotonic_time();
    return result;
}

static void exit_once_painted(GdkFrameClock *clock G_GNUC_UNUSED, LcWindow *window)
{
    GtkWidget *diagram = lc_driver_find(window, lc_diagram_get_type());

    if (diagram != NULL && LC_DIAGRAM(diagram)->texture != NULL) {
        gdk_display_sync(gdk_display_get_default());
        g_print("%" G_GINT64_FORMAT "\n", g_get_monotonic_time());
        _exit(0);
    }
}

static void launch(const char *path)
{
    static const LcLoadOptions options;
    lc_driver_start_application();

    LcWindow *window = lc_window_new(GTK_APPLICATION(g_application_get_default()), &options);
    lc_window_open(window, path);
    gtk_window_present(GTK_WINDOW(window));
    g_signal_connect(gtk_widget_get_frame_clock(GTK_WIDGET(window)), "after-paint",
                     G_CALLBACK(exit_once_painted), window);
    for (;;)
        g_main_context_iteration(NULL, TRUE);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static void time_launches(char *const *paths)
{
    gint64 times[2][N_LAUNCHES];

    for (int i = 0; i < 2 * N_LAUNCHES; i++) {
        gint64 start = g_get_monotonic_time();
        g_autofree char *end = NULL;

        g_assert_true(g_spawn_sync(NULL, (char *[]){"/proc/self/exe", "--launch", paths[i % 2], NULL}, NULL,
                                   0, NULL, NULL, &end, NULL, NULL, NULL));
        times[i % 2][i / 2] = g_ascii_strtoll(end, NULL, 10) - start;
    }
    for (int i = 0; i < 2; i++)
        qsort(times[i], N_LAUNCHES, sizeof **times, compare_times);

    gint64 small = times[0][N_LAUNCHES / 2];
    gint64 large = times[1][N_LAUNCHES / 2];
    g_print("| launch to first picture | %.0f ms; small trace %.0f ms; %.2f× | 1.5× |%s\n",
            (double)large / 1000, (double)small / 1000, (double)large / (double)small,
            2 * large > 3 * small ? " MISSED" : "");
}

static void report_stall(LcWindow *window, const char *what)
{
    if (lc_window_get_session(window) != NULL)
        lc_driver_settle(window);
    lc_jobs_wait();
    lc_driver_spin(400);
    g_print("| %-23s | %5.1f ms | 50 ms |%s\n", what, (double)longest_stall / 1000,
            longest_stall > 50000 ? " MISSED" : "");
    longest_stall = 0;
    awake_since = g_get_monotonic_time();
}

static void time_stalls(const char *path)
{
    static const char *const steps[][2] = {
        {"select", "Right"},
        {"walk", "Right Down Left Up End Home"},
        {"zoom by keys", "plus plus plus plus plus plus plus plus"},
        {"switch the axis", "t"},
        {"two events", "ctrl+Down ctrl+Right"},
        {"hide a process", "h"},
        {"show partners", "Right p"},
        {"reset and fit", "r 0"},
        {"other panes", "alt+2 alt+3 alt+4 alt+1"},
        {"copy as an image", "ctrl+c"},
        {"reload", "F5"},
    };

    g_settings_set(lc_settings(), "window-size", "(ii)", 1920, 1080);

    LcWindow *window = lc_driver_open_window(NULL);
    lc_driver_spin(500);
    plain_poll = g_main_context_get_poll_func(NULL);
    awake_since = g_get_monotonic_time();
    g_main_context_set_poll_func(NULL, timed_poll);
    lc_window_open(window, path);
    report_stall(window, "open");

    GtkWidget *diagram = lc_driver_find(window, lc_diagram_get_type());
    lc_driver_point(diagram, 600, 300, "click --repeat 50 --delay 25 4");
    lc_driver_drag(diagram, 600, 300, 900, 300);
    lc_driver_point(diagram, 900, 300, "click --repeat 50 --delay 25 5");
    report_stall(window, "wheel and drag");
    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
        lc_driver_keys(steps[i][1]);
        report_stall(window, steps[i][0]);
    }
    lc_driver_keys("ctrl+f");
    lc_driver_type("kind=recv size>4000");
    lc_driver_keys("Return");
    report_stall(window, "search");
    lc_driver_keys("ctrl+w");
    report_stall(window, "close");
}

int main(int argc, char **argv)
{
    lc_init_locale();
    if (argc != 3)
        g_error("usage: window SMALL-TRACE LARGE-TRACE");
    if (strcmp(argv[1], "--launch") == 0)
        launch(argv[2]);

    g_autofree char *cache = g_strdup(g_getenv("XDG_CACHE_HOME"));
    lc_driver_start_display(cache);
    time_launches(argv + 1);
    lc_driver_start_application();
    time_stalls(argv[2]);
    lc_application_finish();
    return 0;
}
