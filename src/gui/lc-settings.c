#include "gui/lc-settings.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

#define MAX_PATHS 10
#define DESKTOP_SCHEMA "org.gnome.desktop.interface"

/* A build folder has the data in `share` beside the program, or above a test. */
static const char *data_folder(void)
{
    static char *folder;
    g_autofree char *program = folder ? NULL : g_file_read_link("/proc/self/exe", NULL);

    for (const char *const *up = (const char *[]){"../share", "../../share", NULL}; program && !folder && *up;
         up++) {
        g_autofree char *candidate = g_canonicalize_filename(*up, program);
        g_autofree char *schemas = g_build_filename(candidate, "gschemas.compiled", NULL);

        if (g_file_test(schemas, G_FILE_TEST_EXISTS))
            folder = g_steal_pointer(&candidate);
    }
    return folder ? folder : PKGDATADIR;
}

char *lc_sample_path(const char *name)
{
    return g_build_filename(data_folder(), "traces", name, NULL);
}

/* A key file works on a cluster too, where there is no session bus for dconf. */
GSettings *lc_settings(void)
{
    static GSettings *settings;

    if (settings == NULL) {
        g_autofree char *path = g_build_filename(g_get_user_config_dir(), "lightcone", "settings.ini", NULL);
        g_autoptr(GSettingsBackend) backend =
            g_keyfile_settings_backend_new(path, LC_RESOURCE(""), "lightcone");
        g_autoptr(GError) error = NULL;
        g_autoptr(GSettingsSchemaSource) source =
            g_settings_schema_source_new_from_directory(data_folder(), NULL, TRUE, &error);

        if (source == NULL)
            g_error("%s", error->message);

        g_autoptr(GSettingsSchema) schema = g_settings_schema_source_lookup(source, LC_APP_ID, FALSE);
        settings = g_settings_new_full(schema, backend, NULL);
    }
    return settings;
}

static GSettings *desktop_settings(void)
{
    static GSettings *settings;
    GSettingsSchemaSource *source = g_settings_schema_source_get_default();
    g_autoptr(GSettingsSchema) schema =
        source && !settings ? g_settings_schema_source_lookup(source, DESKTOP_SCHEMA, TRUE) : NULL;

    if (schema != NULL && g_settings_schema_has_key(schema, "color-scheme") &&
        g_getenv("XDG_CURRENT_DESKTOP") != NULL)
        settings = g_settings_new(DESKTOP_SCHEMA);
    return settings;
}

static void apply_theme(void)
{
    g_autofree char *theme = g_settings_get_string(lc_settings(), "theme");
    g_autofree char *scheme =
        desktop_settings() ? g_settings_get_string(desktop_settings(), "color-scheme") : NULL;
    gboolean follows = strcmp(theme, "system") == 0;

    if (follows && g_strcmp0(scheme, "prefer-dark") != 0)
        gtk_settings_reset_property(gtk_settings_get_default(), "gtk-application-prefer-dark-theme");
    else
        g_object_set(gtk_settings_get_default(), "gtk-application-prefer-dark-theme",
                     strcmp(theme, "light") != 0, NULL);
}

void lc_settings_follow_theme(void)
{
    g_signal_connect(lc_settings(), "changed::theme", G_CALLBACK(apply_theme), NULL);
    if (desktop_settings() != NULL)
        g_signal_connect(desktop_settings(), "changed::color-scheme", G_CALLBACK(apply_theme), NULL);
    apply_theme();
}

gboolean lc_settings_is_dark(void)
{
    g_autofree char *name = NULL;
    gboolean prefers_dark;

    g_object_get(gtk_settings_get_default(), "gtk-application-prefer-dark-theme", &prefers_dark,
                 "gtk-theme-name", &name, NULL);

    /* GTK_THEME overrides all settings. */
    const char *forced = g_getenv("GTK_THEME");
    g_autofree char *lower = g_ascii_strdown(forced ? forced : name ? name : "", -1);
    return strstr(lower, "dark") != NULL || (forced == NULL && prefers_dark);
}

GStrv lc_settings_get_paths(const char *key)
{
    g_autoptr(GVariant) paths = g_settings_get_value(lc_settings(), key);

    return g_variant_dup_bytestring_array(paths, NULL);
}

void lc_settings_add_path(const char *key, const char *path)
{
    g_auto(GStrv) old = lc_settings_get_paths(key);
    const char *paths[MAX_PATHS] = {path};
    gssize count = 1;

    for (GStrv other = old; *other != NULL && count < MAX_PATHS; other++) {
        if (strcmp(*other, path) != 0)
            paths[count++] = *other;
    }
    g_settings_set_value(lc_settings(), key, g_variant_new_bytestring_array(paths, count));
}

void lc_settings_add_actions(GtkWidget *window, const char *const *keys)
{
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();

    for (; *keys != NULL; keys++) {
        g_autoptr(GAction) action = g_settings_create_action(lc_settings(), *keys);

        g_action_map_add_action(G_ACTION_MAP(group), action);
    }
    gtk_widget_insert_action_group(window, "settings", G_ACTION_GROUP(group));
}
