#include "formats/lc-format.h"

#include "base/lc-text.h"
#include "formats/lc-nope.h"
#include "trace/lc-match.h"

/* Tried in order. NOPE has no magic number, so it stays last. */
static const LcFormat formats[] = {
    {"nope", N_("NOPE (a folder, zip or tar with trace.000, trace.001, …)"), lc_nope_detect, lc_nope_read,
     lc_match_named_sends, lc_nope_write},
};

const LcFormat *lc_format_detect(LcSource *source, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (formats[i].detect(source))
            return &formats[i];
        g_string_append_printf(known, "%s%s", i > 0 ? "; " : "", _(formats[i].description));
    }
    g_autofree char *path = g_build_filename(source->path, source->chosen_file, NULL);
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
        if (formats[i].write != NULL)
            names[count++] = formats[i].name;
    }
    int choice = lc_text_choose(name, names, _("format"), error);
    return choice < 0 ? NULL : writers[choice];
}
