#include "base/lc-base.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>

GQuark lc_error_quark(void)
{
    return g_quark_from_static_string("lc-error");
}

gboolean lc_error_from_errno(GError **error, int number, const char *path)
{
    g_set_error(error, G_IO_ERROR, (int)g_io_error_from_errno(number), "%s: %s", path, g_strerror(number));
    return FALSE;
}

gboolean lc_fail(GError **error, LcError code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LC_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return FALSE;
}

void lc_init_locale(void)
{
    (void)setlocale(LC_ALL, "");
    /* Batch jobs often run with no locale at all, where GLib would print “ and … as "?". */
    if (strcmp(nl_langinfo(CODESET), "ANSI_X3.4-1968") == 0)
        (void)setlocale(LC_CTYPE, "C.UTF-8");
    bindtextdomain(GETTEXT_PACKAGE, LOCALEDIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}

int lc_compare_uint32(gconstpointer a, gconstpointer b)
{
    guint32 left = *(const guint32 *)a;
    guint32 right = *(const guint32 *)b;

    return (left > right) - (left < right);
}
