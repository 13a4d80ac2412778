#include "trace/lc-warning.h"

#include "base/lc-text.h"

static const struct {
    const char *name;
    gboolean is_damage;
    const char *format; /* takes the detail, if it has one */
} causes[LC_N_CAUSES] = {
    [LC_CAUSE_UNREADABLE_FILE] = {"unreadable-file", TRUE, N_("the file cannot be read: %s")},
    [LC_CAUSE_BAD_HEADER] = {"bad-header", TRUE, N_("the header is cut short or invalid")},
    [LC_CAUSE_CUT_FILE] = {"cut-file", TRUE, N_("the file is cut off in the middle of a record")},
    [LC_CAUSE_UNKNOWN_RECORD] = {"unknown-record", TRUE,
                                 N_("unknown record of type %s; the rest of the file is skipped")},
    [LC_CAUSE_ABSURD_LENGTH] = {"absurd-length", TRUE,
                                N_("impossible length %s; the rest of the file is skipped")},
    [LC_CAUSE_DATA_AFTER_END] = {"data-after-end", FALSE,
                                 N_("more data follows the end record, and is skipped")},
    [LC_CAUSE_BROKEN_ARCHIVE] = {"broken-archive", TRUE, N_("the archive is damaged: %s")},
    [LC_CAUSE_MISSING_RANK] = {"missing-rank", TRUE, N_("the file of rank %s is missing")},
    [LC_CAUSE_MISSING_PARTNER] = {"missing-partner", TRUE,
                                  N_("the partner is rank %s, whose file is missing")},
    [LC_CAUSE_MISSING_SEND] = {"missing-send", TRUE, N_("unmatched receive: there is no send %s")},
    [LC_CAUSE_CYCLE] = {"causal-cycle", TRUE, N_("causal cycle %s; its last message is cut")},
    [LC_CAUSE_PARTIAL_RUN] = {"partial-run", FALSE, N_("only a part of the run was traced")},
    [LC_CAUSE_TIME_BACKWARDS] = {"time-backwards", FALSE,
                                 N_("the event ends before it starts, and is given no duration")},
    [LC_CAUSE_BAD_RECORD] = {"bad-record", TRUE, N_("the rest of the file cannot be read: %s")},
    [LC_CAUSE_BAD_LINE] = {"bad-line", TRUE, N_("a line is not understood: %s")},
    [LC_CAUSE_BAD_REFERENCE] = {"bad-reference", TRUE, N_("a record refers to something undefined: %s")},
    [LC_CAUSE_OUT_OF_SPACE] = {"out-of-space", TRUE,
                               N_("the recording stops here, because the disk was full")},
    [LC_CAUSE_UNFINISHED_RUN] = {"unfinished-run", FALSE, N_("the rank did not finish; its last call is %s")},
    [LC_CAUSE_UNMODELLED_CALL] = {"unmodelled-call", FALSE,
                                  N_("%s is only counted, so the ordering that it causes is missing")},
    [LC_CAUSE_FAILED_CALL] = {"failed-call", FALSE, N_("%s returned an error")},
    [LC_CAUSE_OPEN_RECEIVE] = {"open-receive", FALSE, N_("the receive posted at %s is never completed")},
    [LC_CAUSE_SILENT_CALL] = {"silent-call", FALSE, N_("%s has no records of its messages")},
    [LC_CAUSE_MEASUREMENT_OFF] = {"measurement-off", FALSE, N_("measurement was switched off for a while")},
    [LC_CAUSE_UNKNOWN_PAIRING] =
        {"unknown-pairing", FALSE,
         N_("missing records make it uncertain which send %s took, so it is left unmatched")},
    [LC_CAUSE_UNCERTAIN_PAIRING] =
        {"uncertain-pairing", FALSE,
         N_("the message to %s is uncertain: threads share its channel, or records are missing")},
    [LC_CAUSE_MISMATCHED_COLLECTIVE] =
        {"mismatched-collective", FALSE,
         N_("the collective at %s differs between its members, so it orders nothing")},
    [LC_CAUSE_UNKNOWN_NEIGHBORS] =
        {"unknown-neighbors", FALSE,
         N_("the neighbours of the collective at %s are not recorded, so its ordering is missing")},
    [LC_CAUSE_UNBALANCED_SLICE] = {"unbalanced-slice", FALSE,
                                   N_("%s is entered without being left, or the reverse")},
    [LC_CAUSE_REPEATED_DEFINITION] = {"repeated-definition", FALSE, N_("%s is defined twice")},
    [LC_CAUSE_WRONG_COUNT] = {"wrong-count", FALSE, N_("the definitions give a wrong number of events (%s)")},
    [LC_CAUSE_EARLY_RECEIVE] = {"early-receive", FALSE,
                                N_("%s ends before its message was sent: the processes' clocks differ")},
    [LC_CAUSE_BAD_JSON] = {"bad-json", TRUE, N_("this is not valid JSON in UTF-8, and is skipped: %s")},
    [LC_CAUSE_SKIPPED_RECORD] = {"skipped-record", FALSE,
                                 N_("a record is skipped for its missing or unknown %s")},
    [LC_CAUSE_STRAY_END] = {"stray-end", FALSE, N_("an end (%s) has no beginning, and is skipped")},
    [LC_CAUSE_FLOW_WITHOUT_START] = {"flow-without-start", FALSE, N_("the flow %s has no start")},
    [LC_CAUSE_FLOW_WITHOUT_END] = {"flow-without-end", FALSE, N_("the flow %s leads nowhere")},
    [LC_CAUSE_LOST_EVENTS] = {"lost-events", FALSE, N_("the tracer dropped events: %s")},
    [LC_CAUSE_TIME_STEPS_BACK] =
        {"time-steps-back", FALSE,
         N_("time runs backwards at %s, which keeps its place and gets the time before it")},
    [LC_CAUSE_BAD_STREAM] = {"bad-stream", TRUE, N_("the stream has a wrong %s, and is skipped")},
    [LC_CAUSE_BAD_CLOCK] =
        {"bad-clock", TRUE,
         N_("the clock is not a JSON object of whole numbers, so the entry is skipped: %s")},
    [LC_CAUSE_UNKNOWN_HOST] = {"unknown-host", TRUE, N_("a clock names an entry that is not in the log: %s")},
    [LC_CAUSE_NO_OWN_CLOCK] = {"no-own-clock", TRUE,
                               N_("the clock lacks its own host, so the entry is skipped: %s")},
    [LC_CAUSE_CLOCK_GAP] = {"clock-gap", TRUE, N_("a host's own clock skips or repeats a number: %s")},
    [LC_CAUSE_INCONSISTENT_CLOCK] = {"inconsistent-clock", TRUE,
                                     N_("a clock knows less than an entry that it follows: %s")},
    [LC_CAUSE_MORE_EXECUTIONS] =
        {"more-executions", FALSE,
         N_("this is the first of %s executions in the log; --execution chooses another")},
    [LC_CAUSE_GUESSED_UNIT] =
        {"guessed-unit", FALSE,
         N_("one trace counts ticks, which are taken as nanoseconds; --time-unit gives their length")},
};

const char *lc_cause_name(LcCause cause)
{
    return causes[cause].name;
}

gboolean lc_cause_is_damage(LcCause cause)
{
    return causes[cause].is_damage;
}

char *lc_warning_explain(LcCause cause, const LcWarning *warning, gboolean translated)
{
    g_autofree char *detail = lc_text_visible(warning->detail);
    GString *text = g_string_new(translated ? _(causes[cause].format) : causes[cause].format);

    g_string_replace(text, "%s", detail, 1);
    return g_string_free(text, FALSE);
}

LcWarning lc_warning_at(guint32 process, guint32 index, gint64 offset, const char *detail_format, ...)
{
    LcWarning warning = {.count = 1, .process = process, .index = index, .offset = offset};
    va_list arguments;

    va_start(arguments, detail_format);
    g_vsnprintf(warning.detail, sizeof warning.detail, detail_format, arguments);
    va_end(arguments);
    return warning;
}

void lc_warning_merge(LcWarning *total, const LcWarning *more)
{
    guint64 count = total->count + more->count;

    if (more->count == 0)
        return;
    if (total->count == 0 || more->process < total->process ||
        (more->process == total->process && (more->offset != total->offset ? more->offset < total->offset
                                             : more->line != total->line   ? more->line < total->line
                                                                           : more->index < total->index)))
        *total = *more;
    total->count = count;
}
