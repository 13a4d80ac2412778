#include "cli/lc-command.h"

#include "launch/lc-child.h"
#include "launch/lc-record.h"

#define LONGEST_TIMEOUT 1e9

static char *output;
static char *timeout_text;
static gboolean overwrites;
static double timeout;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("The folder for the recording"), N_("DIR")},
    {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout_text,
     N_("End the run after this long, such as 30, 90s, 5m or 2h"), N_("TIME")},
    {"overwrite", 0, 0, G_OPTION_ARG_NONE, &overwrites, N_("Replace a recording that the folder holds"),
     NULL},
    {0},
};

static gboolean check(GError **error)
{
    char *unit = NULL;

    if (output == NULL || *output == '\0')
        return lc_fail(error, LC_ERROR_USAGE, _("record needs -o DIR"));
    if (timeout_text == NULL)
        return TRUE;
    timeout = g_ascii_strtod(timeout_text, &unit);
    timeout *= strcmp(unit, "h") == 0   ? 3600
               : strcmp(unit, "m") == 0 ? 60
                                        : *unit == '\0' || strcmp(unit, "s") == 0;
    return (timeout > 0 && timeout < LONGEST_TIMEOUT) ||
           lc_fail(error, LC_ERROR_USAGE,
                   _("--timeout: “%s” is not a time: write seconds, or a number with s, m or h"),
                   timeout_text);
}

static void report(const LcRecording *recording, const LcRecordingSummary *summary,
                   const LcChildResult *result)
{
    g_autofree char *text = NULL;

    if (result->has_timed_out)
        lc_print_problem(_("time is up, so the run was ended"));
    if (summary->n_recorded == 0)
        text = g_strdup(
            _("nothing was recorded: the command started no MPI program that is linked dynamically"));
    else if (summary->n_out_of_space > 0)
        text = g_strdup_printf(_("the recording in %s is incomplete, because the disk was full"), output);
    else if (recording->rank == G_MAXUINT32 && summary->n_recorded < summary->n_ranks)
        text = g_strdup_printf(
            _("only %u of %u ranks are in %s; every host needs that folder and Lightcone at the same paths"),
            summary->n_recorded, summary->n_ranks, output);
    if (text != NULL)
        lc_print_problem(text);
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autoptr(GError) failure = NULL;
    LcRecordingSummary summary;
    LcChildResult result;

    if (invocation->operands[0] == NULL)
        return lc_fail(error, LC_ERROR_USAGE, _("usage: lightcone record -o DIR -- COMMAND…"));

    g_autoptr(LcRecording) recording = lc_recording_prepare(output, overwrites, error);
    if (recording == NULL ||
        !lc_child_run(invocation->operands, recording->environment, timeout, &result, error))
        return FALSE;

    /* The recording opens without its sources, so the run's own status says more. */
    if (!lc_recording_finish(recording, &summary, &failure))
        lc_print_problem(failure->message);
    report(recording, &summary, &result);
    invocation->status = result.has_timed_out ? LC_EXIT_TIMED_OUT : result.status;
    return TRUE;
}

const LcCommand lc_command_record = {
    .name = "record",
    .usage = "-o DIR -- COMMAND...",
    .summary = N_("Run an MPI program, and record its messages"),
    .examples = "record -o run -- mpirun -n 4 ./app\n"
                "record -o hang --timeout 30 -- mpirun -n 4 ./app",
    .flags = LC_RUNS_COMMAND,
    .options = options,
    .check = check,
    .run = run,
};
