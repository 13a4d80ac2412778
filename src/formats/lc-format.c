#include "formats/lc-format.h"

#include "base/lc-text.h"
#include "formats/lc-nope.h"
#include "formats/lc-otf.h"
#include "formats/lc-otf2.h"
#include "formats/lc-recording.h"
#include "trace/lc-match.h"

#ifdef HAVE_OTF2
#define WITH_OTF2(function) function
#else
#define WITH_OTF2(function) NULL
#endif

#ifdef HAVE_OTF
#define WITH_OTF(function) function
#else
#define WITH_OTF(function) NULL
#endif

/* Tried in order. NOPE has no magic number, so it stays last. */
static const LcFormat formats[] = {
    {.name = "recording",
     .description = N_("a recording of “lightcone record”"),
     .detect = lc_recording_detect,
     .read = lc_recording_read,
     .match = lc_match_check_times},
    {.name = "otf2",
     .description = N_("OTF2 (a .otf2 file with its folder)"),
     .package = "libotf2-trace-dev",
     .detect = lc_otf2_detect,
     .read = WITH_OTF2(lc_otf2_read),
     .match = lc_match_check_times,
     .can_write = TRUE,
     .write = WITH_OTF2(lc_otf2_write)},
    {.name = "otf",
     .description = N_("OTF (a .otf file with its streams)"),
     .package = "libotf-trace-dev",
     .detect = lc_otf_detect,
     .read = WITH_OTF(lc_otf_read),
     .match = lc_match_check_times},
    {.name = "nope",
     .description = N_("NOPE (a folder, zip or tar with trace.000, trace.001, …)"),
     .detect = lc_nope_detect,
     .read = lc_nope_read,
     .match = lc_match_named_sends,
     .can_write = TRUE,
     .write = lc_nope_write},
};

static const LcFormat *check_is_built(const LcFormat *format, GError **error)
{
    if (format->read != NULL)
        return format;
    lc_fail(error, LC_ERROR_UNKNOWN_FORMAT,
            _("this build of Lightcone lacks the format %s; install %s, and build again"), format->name,
            format->package);
    return NULL;
}

const LcFormat *lc_format_detect(LcSource *source, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (formats[i].detect(source))
            return check_is_built(&formats[i], error);
        g_string_append_printf(known, "%s%s", i > 0 ? "; " : "", _(formats[i].description));
    }
    g_autofree char *path = g_build_filename(source->path, source->chosen_file, NULL);
    if (source->ambiguity != NULL)
        lc_fail(error, LC_ERROR_UNKNOWN_FORMAT, "%s: %s", path, source->ambiguity);
    else
        lc_fail(error, LC_ERROR_UNKNOWN_FORMAT, _("%s: not a trace in a known format: %s"), path, known->str);
    return NULL;
}

const LcFormat *lc_format_find_writer(const char *name, GError **error)
{
    const LcFormat *writers[G_N_ELEMENTS(formats)];
    const char *names[G_N_ELEMENTS(formats) + 1] = {NULL};
    gsize count = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        writers[count] = &formats[i];
        if (formats[i].can_write)
            names[count++] = formats[i].name;
    }
    int choice = lc_text_choose(name, names, _("format"), error);
    return choice < 0 ? NULL : check_is_built(writers[choice], error);
}

void lc_conversion_lose(LcConversion *conversion, guint64 count, const char *what)
{
    if (count > 0)
        g_string_append_printf(conversion->losses, "%s%s", conversion->losses->len > 0 ? "; " : "", what);
}

gboolean lc_format_write(const LcFormat *format, const LcTrace *trace, const char *path, LcProgress *progress,
                         char **note, GError **error)
{
    g_autoptr(GString) losses = g_string_new(NULL);
    g_autofree char *name = g_ascii_strup(format->name, -1);

    *note = NULL;
    if (!format->write(trace, &(LcConversion){path, progress, losses}, error))
        return FALSE;
    if (losses->len > 0)
        *note = g_strdup_printf(_("%s cannot hold: %s"), name, losses->str);
    return TRUE;
}
