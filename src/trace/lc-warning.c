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
        (more->process == total->process && more->offset < total->offset))
        *total = *more;
    total->count = count;
}
