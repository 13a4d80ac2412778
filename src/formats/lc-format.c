#include "formats/lc-format.h"

#include "base/lc-text.h"
#include "formats/lc-chrome.h"
#include "formats/lc-ctf.h"
#include "formats/lc-ftrace.h"
#include "formats/lc-hermes.h"
#include "formats/lc-nope.h"
#include "formats/lc-otf.h"
#include "formats/lc-otf2.h"
#include "formats/lc-recording.h"
#include "formats/lc-scenario.h"
#include "formats/lc-shiviz.h"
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

#ifdef HAVE_CTF
#define WITH_CTF(function) function
#else
#define WITH_CTF(function) NULL
#endif

/* Tried in order. */
static const LcFormat formats[] = {
    {.name = "recording",
     .description = N_("a recording of “lightcone record”"),
     .detect = lc_recording_detect,
     .read = lc_recording_read},
    {.name = "otf2",
     .description = N_("OTF2 (a .otf2 file with its folder)"),
     .package = "libotf2-trace-dev",
     .detect = lc_otf2_detect,
     .read = WITH_OTF2(lc_otf2_read),
     .written_as = "otf2",
     .ending = "-otf2",
     .write = WITH_OTF2(lc_otf2_write)},
    {.name = "otf",
     .description = N_("OTF (a .otf file with its streams)"),
     .package = "libotf-trace-dev",
     .detect = lc_otf_detect,
     .read = WITH_OTF(lc_otf_read)},
    {.name = "nope",
     .description = N_("NOPE (a folder, zip or tar with trace.000, trace.001, …)"),
     .detect = lc_nope_detect,
     .read = lc_nope_read,
     .match = lc_match_named_sends,
     .written_as = "nope",
     .ending = "-copy.traces",
     .write = lc_nope_write},
    {.name = "ctf",
     .description = N_("CTF (a folder with “metadata”)"),
     .package = "libbabeltrace2-dev",
     .detect = lc_ctf_detect,
     .import_source = WITH_CTF(lc_ctf_import)},
    {.name = "hermes",
     .description = N_("a Hermes synth trace"),
     .sniff = lc_hermes_sniff,
     .import = lc_hermes_import},
    {.name = "chrome",
     .description = N_("Chrome trace-event JSON"),
     .sniff = lc_chrome_sniff,
     .import = lc_chrome_import,
     .written_as = "chrome",
     .ending = "-chrome.json",
     .takes_filter = TRUE,
     .print = lc_chrome_print},
    {.name = "ftrace",
     .description = N_("ftrace or systrace text or HTML"),
     .sniff = lc_ftrace_sniff,
     .import = lc_ftrace_import,
     .written_as = "systrace",
     .ending = "-systrace.txt",
     .takes_filter = TRUE,
     .print = lc_systrace_print},
    {.name = "shiviz",
     .description = N_("a ShiViz or GoVector log"),
     .sniff = lc_shiviz_sniff,
     .import = lc_shiviz_import,
     .written_as = "shiviz",
     .ending = "-shiviz.log",
     .print = lc_shiviz_print},
    {.name = "scenario",
     .description = N_("a scenario (lines like “alice send m1”)"),
     .sniff = lc_scenario_sniff,
     .import = lc_scenario_import},
};

static const LcFormat *check_is_built(const LcFormat *format, GError **error)
{
    if (format->read != NULL || format->import_source != NULL || format->import != NULL)
        return format;
    lc_fail(error, LC_ERROR_UNKNOWN_FORMAT,
            _("this build of Lightcone lacks the format %s; install %s, and build again"), format->name,
            format->package);
    return NULL;
}

gboolean lc_format_detect(LcSource *source, GError **error)
{
    for (const LcFormat *format = formats; format < formats + G_N_ELEMENTS(formats); format++) {
        if (format->detect != NULL && format->detect(source))
            return (source->format = check_is_built(format, error)) != NULL;
    }
    if (source->ambiguity != NULL)
        return lc_fail(error, LC_ERROR_UNKNOWN_FORMAT, "%s: %s", source->path, source->ambiguity);
    lc_import_select(source);
    return TRUE;
}

const LcFormat *lc_format_sniff(const char *head, const char *end, const LcReadOptions *options,
                                LcLikeness least)
{
    const LcFormat *best = NULL;

    for (const LcFormat *format = formats; format < formats + G_N_ELEMENTS(formats); format++) {
        /* Only a pattern can outweigh certainty. */
        LcLikeness likeness = format->sniff != NULL && (least <= LC_CERTAIN || options->pattern != NULL)
                                  ? format->sniff(head, end, options)
                                  : LC_UNLIKE;

        if (likeness >= least) {
            best = format;
            least = likeness + 1;
        }
    }
    return best;
}

GError *lc_format_unknown_error(const LcSource *source)
{
    g_autoptr(GString) known = g_string_new(NULL);
    g_autofree char *path = g_build_filename(lc_source_shown_folder(source), source->chosen_file, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(known, "%s%s", i > 0 ? "; " : "", _(formats[i].description));
    return g_error_new(LC_ERROR, LC_ERROR_UNKNOWN_FORMAT, _("%s: not a trace in a known format: %s"), path,
                       known->str);
}

const LcFormat *lc_format_find_writer(const char *name, GError **error)
{
    const LcFormat *writers[G_N_ELEMENTS(formats)];
    const char *names[G_N_ELEMENTS(formats) + 1] = {NULL};
    gsize count = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        writers[count] = &formats[i];
        if (formats[i].written_as != NULL)
            names[count++] = formats[i].written_as;
    }
    int choice = lc_text_choose(name, names, _("format"), error);
    return choice < 0 ? NULL : check_is_built(writers[choice], error);
}

void lc_conversion_lose(LcConversion *conversion, guint64 count, const char *what)
{
    if (count > 0)
        g_string_append_printf(conversion->losses, "%s%s", conversion->losses->len > 0 ? "; " : "", what);
}

void lc_conversion_lose_other_marks(LcConversion *conversion, const LcTrace *trace)
{
    lc_conversion_lose(conversion, lc_trace_n_other_marks(trace),
                       _("thread states, async spans, objects and samples"));
}

static gboolean print_file(const LcFormat *format, const LcTrace *trace, LcConversion *conversion,
                           GError **error)
{
    if (strcmp(conversion->path, "-") != 0 && g_file_test(conversion->path, G_FILE_TEST_EXISTS))
        return lc_fail(error, LC_ERROR_OUTPUT, _("%s exists already"), conversion->path);

    g_autoptr(LcSink) out = strcmp(conversion->path, "-") == 0
                                ? lc_sink_new_stdout()
                                : lc_sink_new_file(conversion->path, 0666, error);
    return out != NULL && format->print(trace, conversion, out, error) &&
           lc_progress_check(conversion->progress, error) && lc_trace_check(trace, error) &&
           lc_sink_commit(out, error);
}

gboolean lc_format_write(const LcFormat *format, const LcTrace *trace, LcConversion conversion, char **note,
                         GError **error)
{
    g_autoptr(GString) losses = conversion.losses = g_string_new(NULL);
    g_autofree char *name =
        format->write ? g_ascii_strup(format->written_as, -1) : g_strdup(format->written_as);

    *note = NULL;
    if (!(format->write ? format->write(trace, &conversion, error)
                        : print_file(format, trace, &conversion, error)))
        return FALSE;
    if (losses->len > 0)
        *note = g_strdup_printf(_("%s cannot hold: %s"), name, losses->str);
    return TRUE;
}
