#include "launch/lc-load-arguments.h"

#include "analysis/lc-time.h"

/* Text options are taken as file names, which GLib passes on as bytes in any locale. */
void lc_load_arguments_add(LcLoadArguments *arguments, GOptionContext *context)
{
    LcReadOptions *read = &arguments->options.read;
    const GOptionEntry entries[] = {
        {"time-unit", 0, 0, G_OPTION_ARG_FILENAME, &arguments->time_unit,
         N_("The length of a tick, such as us or 10ns, if the trace has no unit"), N_("UNIT")},
        {"pattern", 0, 0, G_OPTION_ARG_FILENAME, &read->pattern,
         N_("How to find a log's entries, with the groups host, clock and event"), N_("REGEX")},
        {"execution", 0, 0, G_OPTION_ARG_FILENAME, &read->execution,
         N_("Which of a log's executions to read, by number or name (default: 1)"), N_("WHICH")},
        {"link", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &read->links,
         N_("In CTF, make a message where two fields are equal; may be repeated"),
         N_("SEND.FIELD=RECV.FIELD")},
        {"raw-time", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &arguments->options.repairs_time,
         N_("Keep the recorded times, even where messages run backwards"), NULL},
        {"no-cache", 0, 0, G_OPTION_ARG_NONE, &arguments->options.no_cache,
         N_("Neither read nor write a cache"), NULL},
        {0},
    };

    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
}

gboolean lc_load_arguments_check(LcLoadArguments *arguments, GError **error)
{
    for (GStrv link = arguments->options.read.links; link != NULL && *link != NULL; link++) {
        g_auto(GStrv) parts = lc_link_split(*link, error);

        if (parts == NULL)
            return FALSE;
    }
    return arguments->time_unit == NULL ||
           lc_time_parse_tick(arguments->time_unit, &arguments->options.tick_ns, error);
}

void lc_load_arguments_clear(LcLoadArguments *arguments)
{
    lc_read_options_clear(&arguments->options.read);
    g_clear_pointer(&arguments->time_unit, g_free);
}
