/* The workbench: a tab per trace, with panes around it. */
#pragma once

#include "gui/lc-session.h"
#include "gui/lc-settings.h"

#define LC_TYPE_WINDOW (lc_window_get_type())
G_DECLARE_FINAL_TYPE(LcWindow, lc_window, LC, WINDOW, GtkApplicationWindow)

/* `options` must last as long as the window. */
LcWindow *lc_window_new(GtkApplication *application, const LcLoadOptions *options);

/* A trace or a workspace. One that is open already is brought to the front. */
void lc_window_open(LcWindow *window, const char *path);

/* The traces open as one, unless `uses_tabs`. Each workspace has its own tab. */
void lc_window_open_all(LcWindow *window, const char *const *paths, gboolean uses_tabs);

/* Of the current tab; NULL on the start page. */
LcSession *lc_window_get_session(LcWindow *window);

/* Keeps the size of a dock, a child of a GtkPaned, in a setting (lc-dock.c). */
void lc_dock_remember_size(GtkWidget *widget, const char *key);

void lc_preferences_show(GtkWindow *parent);
