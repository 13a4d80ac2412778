#include "cli/lc-command.h"

#include "loader/lc-normalize.h"

static char *output;
static LcHermesOptions hermes;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Write here (default: standard output)"),
     N_("FILE")},
    {"convert-number", 0, 0, G_OPTION_ARG_NONE, &hermes.converts_numbers,
     N_("In a Hermes trace, write numbers in decimal"), NULL},
    {"add-record-num", 0, 0, G_OPTION_ARG_NONE, &hermes.adds_record_numbers,
     N_("In a Hermes trace, give each record its position"), NULL},
    {0},
};

static gboolean run(LcInvocation *invocation, GError **error)
{
    const char *path = invocation->operands[0] ? invocation->operands[0] : "-";

    if (g_strv_length(invocation->operands) > 1)
        return lc_fail(error, LC_ERROR_USAGE, _("usage: lightcone %s [OPTION…] %s"), "normalize", "[TRACE]");
    return lc_normalize(path, &invocation->load.options, &hermes, output ? output : "-", &invocation->trace,
                        error);
}

const LcCommand lc_command_normalize = {
    .name = "normalize",
    .usage = "[TRACE]",
    .summary = N_("Write a run without its times, addresses and accidental ids"),
    .flags = LC_TAKES_LOAD,
    .examples = "normalize traces/mpi/farm\n"
                "normalize traces/text/hermes.json --convert-number",
    .options = options,
    .run = run,
};
