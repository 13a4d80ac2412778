/* Which files make up an OTF2 trace. This needs no library. */
#include "formats/lc-otf2.h"

static gboolean is_location_file(const char *name)
{
    const char *ending = name + strspn(name, "0123456789");

    return ending > name && (strcmp(ending, ".evt") == 0 || strcmp(ending, ".def") == 0);
}

static gboolean is_anchor(const char *name)
{
    return g_str_has_suffix(name, LC_OTF2_SUFFIX) && !g_str_has_prefix(name, "._");
}

static gboolean is_part(const char *name)
{
    return is_anchor(name) || is_location_file(name) || (g_str_has_suffix(name, ".def") && *name != '.');
}

/* The locations' files lie in a folder that is named as the anchor beside it. */
static void climb_to_anchor(LcSource *source)
{
    g_autofree char *whole_path = g_canonicalize_filename(source->path, NULL);
    g_autofree char *anchor = g_strconcat(whole_path, LC_OTF2_SUFFIX, NULL);

    if ((source->chosen_file == NULL || is_location_file(source->chosen_file)) &&
        g_file_test(anchor, G_FILE_TEST_IS_REGULAR)) {
        g_free(source->path);
        g_free(source->chosen_file);
        source->path = g_path_get_dirname(anchor);
        source->chosen_file = g_path_get_basename(anchor);
    }
}

gboolean lc_otf2_detect(LcSource *source)
{
    if (!source->is_archive)
        climb_to_anchor(source);
    if (!lc_source_select_anchor(source, is_anchor, is_part))
        return FALSE;
    if (!source->is_archive)
        lc_source_select_more(source, source->stem, is_location_file);
    return TRUE;
}

char *lc_otf2_staged_name(const char *name)
{
    if (is_location_file(name))
        return g_build_filename(LC_OTF2_STAGED_NAME, name, NULL);
    return g_strconcat(LC_OTF2_STAGED_NAME, strrchr(name, '.'), NULL);
}
