/* Runs the real window in this process on a display of its own, and works it through xdotool. */
#pragma once

#include "gui/lc-pane.h"
#include "gui/lc-window.h"
#include "support/lc-testing.h"

/* Starts Xvfb and a window manager, which end with this process, and gives it an empty home.
 * `cache_home` may name caches to use, or be NULL. */
void lc_driver_start_display(const char *cache_home);

/* Starts GTK; then come any number of windows, one at a time. */
void lc_driver_start_application(void);
LcWindow *lc_driver_open_window(const char *path);
void lc_driver_close_window(LcWindow *window);

/* Runs the main loop for a moment. */
void lc_driver_spin(int milliseconds);

/* Runs the main loop until the condition holds. The limit only ends a hang. */
#define LC_WAIT(condition)                                                                    \
    G_STMT_START                                                                              \
    {                                                                                         \
        for (gint64 end = g_get_monotonic_time() + (gint64)60 * G_USEC_PER_SEC; !(condition); \
             lc_driver_spin(5)) {                                                             \
            if (g_get_monotonic_time() > end)                                                 \
                g_error("%s: gave up waiting for %s", G_STRLOC, #condition);                  \
        }                                                                                     \
    }                                                                                         \
    G_STMT_END

/* Runs a shell command while the window goes on, and then lets the window catch up. Returns
 * whether it succeeded. */
gboolean lc_driver_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
void lc_driver_keys(const char *keys);
void lc_driver_type(const char *text);

/* Moves the pointer to a point of a widget, and then does `more`, such as "click 1". */
void lc_driver_point(gpointer widget, double x, double y, const char *more);
void lc_driver_click(gpointer widget);
void lc_driver_drag(gpointer widget, double x0, double y0, double x1, double y1);

/* The first shown widget of this type, or with this text, under `root`; or NULL. */
gpointer lc_driver_find(gpointer root, GType type);
GtkWidget *lc_driver_find_text(gpointer root, const char *part);

/* The window with the keyboard focus, if it is not `window`. */
GtkWindow *lc_driver_dialog(LcWindow *window);

/* Waits until the current tab is loaded and on screen, and nothing runs in the background. */
LcSession *lc_driver_settle(LcWindow *window);
