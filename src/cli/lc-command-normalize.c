#include "cli/lc-command.h"

#include "formats/lc-hermes.h"

static char *output;
static LcHermesOptions hermes;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Write here (default: standard output)"),
     N_("FILE")},
    {"convert-number", 0, 0, G_OPTION_ARG_NONE, &hermes.converts_numbers, N_("Write numbers in decimal"),
     NULL},
    {"add-record-num", 0, 0, G_OPTION_ARG_NONE, &hermes.adds_record_numbers,
     N_("Give each record its position"), NULL},
    {0},
};

static gboolean run(LcInvocation *invocation, GError **error)
{
    const char *path = invocation->operands[0] ? invocation->operands[0] : "-";

    if (g_strv_length(invocation->operands) > 1)
        return lc_fail(error, LC_ERROR_USAGE, _("usage: lightcone %s [OPTION…] %s"), "normalize", "[FILE]");
    return lc_hermes_normalize(path, &hermes, output ? output : "-", error);
}

const LcCommand lc_command_normalize = {
    .name = "normalize",
    .usage = "[FILE]",
    .summary = N_("Write a Hermes trace without its times and accidental ids"),
    .examples = "normalize traces/text/hermes.json --convert-number",
    .options = options,
    .run = run,
};
