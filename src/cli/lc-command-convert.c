#include "cli/lc-command.h"

#include "formats/lc-format.h"

static char *format_name;
static char *output;
static const LcFormat *format;

static const GOptionEntry options[] = {
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
     N_("The format to write: chrome, systrace, shiviz, otf2 or nope"), N_("FORMAT")},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Where to write; nothing there is replaced"),
     N_("PATH")},
    {0},
};

static gboolean check(GError **error)
{
    if (format_name == NULL || output == NULL)
        return lc_fail(error, LC_ERROR_USAGE, _("convert needs --to FORMAT and -o PATH"));
    format = lc_format_find_writer(format_name, error);
    return format != NULL;
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autofree char *note = NULL;
    const LcFilter *filter = &invocation->filter;
    gboolean is_filtered = filter->is_wanted || filter->is_hidden || filter->lamport.is_set ||
                           filter->time.is_set || invocation->terms;

    if (is_filtered && !format->takes_filter)
        return lc_fail(error, LC_ERROR_USAGE,
                       _("%s is written only whole, since its clocks or pairings need every event"),
                       format->written_as);

    g_autoptr(LcEventSet) events = is_filtered ? lc_invocation_select(invocation) : NULL;
    if (!lc_format_write(
            format, invocation->trace,
            (LcConversion){
                .path = output, .progress = invocation->progress, .filter = filter, .events = events},
            &note, error))
        return FALSE;
    if (note != NULL)
        lc_print_problem(note);
    return TRUE;
}

const LcCommand lc_command_convert = {
    .name = "convert",
    .usage = "TRACE --to FORMAT -o PATH",
    .summary = N_("Write a trace in another format"),
    .examples = "convert traces/mpi/farm --to chrome -o farm.json\n"
                "convert traces/nope/ring --to nope -o copy.traces\n"
                "convert traces/mpi/stencil --to otf2 -o stencil-otf2",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FILTER | LC_TAKES_WHERE,
    .options = options,
    .check = check,
    .run = run,
};
