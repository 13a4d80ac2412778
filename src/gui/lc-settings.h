/* The user's preferences, and where the program's own data lies. */
#pragma once

#include "base/lc-base.h"

#include <gtk/gtk.h>

#define LC_APP_ID "org.lightcone.Lightcone"
#define LC_RESOURCE(name) "/org/lightcone/Lightcone/" name

GSettings *lc_settings(void);

/* Keeps GTK's theme in step with the "theme" preference. */
void lc_settings_follow_theme(void);
gboolean lc_settings_is_dark(void);

/* These keys hold lists of files, newest first. */
GStrv lc_settings_get_paths(const char *key);
void lc_settings_add_path(const char *key, const char *path);

/* Gives a window a "settings." action for each of these keys. */
void lc_settings_add_actions(GtkWidget *window, const char *const *keys);

char *lc_sample_path(const char *name);
