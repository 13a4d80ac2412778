#include "formats/lc-read-options.h"

void lc_read_options_clear(LcReadOptions *options)
{
    g_clear_pointer(&options->pattern, g_free);
    g_clear_pointer(&options->execution, g_free);
    g_clear_pointer(&options->links, g_strfreev);
}

void lc_read_options_fill(LcReadOptions *options, const LcReadOptions *more)
{
    options->pattern = options->pattern ? options->pattern : g_strdup(more->pattern);
    options->execution = options->execution ? options->execution : g_strdup(more->execution);
    options->links = options->links ? options->links : g_strdupv(more->links);
}

GStrv lc_link_split(const char *link, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\s*([^=]+)\\.([^.=\\s]+)\\s*=\\s*([^=]+)\\.([^.=\\s]+)\\s*$", link, G_REGEX_RAW, 0);

    if (g_strv_length(parts) >= 5)
        return g_strdupv((char *[]){parts[1], parts[2], parts[3], parts[4], NULL});
    lc_fail(error, LC_ERROR_USAGE, _("the link “%s” is not like SEND_EVENT.FIELD=RECV_EVENT.FIELD"), link);
    return NULL;
}
