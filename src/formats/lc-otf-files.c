/* Which files make up an OTF trace. This needs no library. */
#include "formats/lc-otf.h"

static gboolean is_anchor(const char *name)
{
    return g_str_has_suffix(name, ".otf") && !g_str_has_prefix(name, "._");
}

/* The ".1f.events.z" of a stream's file, or NULL. */
static const char *find_ending(const char *name)
{
    static const char *const endings[] = {".def", ".def.z", ".events", ".events.z"};

    for (gsize i = 0; i < G_N_ELEMENTS(endings) && !g_str_has_prefix(name, "._"); i++) {
        const char *end =
            g_str_has_suffix(name, endings[i]) ? name + strlen(name) - strlen(endings[i]) : name;
        const char *digits = end;

        while (digits > name && g_ascii_isxdigit(digits[-1]))
            digits--;
        if (digits < end && digits > name && digits[-1] == '.')
            return digits - 1;
    }
    return NULL;
}

static gboolean is_part(const char *name)
{
    return is_anchor(name) || find_ending(name) != NULL;
}

gboolean lc_otf_detect(LcSource *source)
{
    return lc_source_select_anchor(source, is_anchor, is_part);
}

char *lc_otf_staged_name(const char *name)
{
    char *staged = g_strconcat(LC_OTF_STAGED_NAME, is_anchor(name) ? ".otf" : find_ending(name), NULL);

    if (g_str_has_suffix(staged, ".z"))
        staged[strlen(staged) - 2] = '\0';
    return staged;
}
