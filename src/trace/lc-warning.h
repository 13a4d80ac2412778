/* What a load skipped or repaired: one entry per cause, with a count and the first place. */
#pragma once

#include "trace/lc-event.h"

typedef enum {
    LC_CAUSE_UNREADABLE_FILE,
    LC_CAUSE_BAD_HEADER,
    LC_CAUSE_CUT_FILE,
    LC_CAUSE_UNKNOWN_RECORD,
    LC_CAUSE_ABSURD_LENGTH,
    LC_CAUSE_DATA_AFTER_END,
    LC_CAUSE_BROKEN_ARCHIVE,
    LC_CAUSE_MISSING_RANK,
    LC_CAUSE_MISSING_PARTNER,
    LC_CAUSE_MISSING_SEND,
    LC_CAUSE_CYCLE,
    LC_CAUSE_PARTIAL_RUN,
    LC_CAUSE_TIME_BACKWARDS,
    LC_CAUSE_BAD_RECORD,
    LC_CAUSE_BAD_LINE,
    LC_CAUSE_BAD_REFERENCE,
    LC_CAUSE_OUT_OF_SPACE,
    LC_CAUSE_UNFINISHED_RUN,
    LC_CAUSE_UNMODELLED_CALL,
    LC_CAUSE_FAILED_CALL,
    LC_CAUSE_OPEN_RECEIVE,
    LC_CAUSE_SILENT_CALL,
    LC_CAUSE_MEASUREMENT_OFF,
    LC_CAUSE_UNKNOWN_PAIRING,
    LC_CAUSE_UNCERTAIN_PAIRING,
    LC_CAUSE_MISMATCHED_COLLECTIVE,
    LC_CAUSE_UNKNOWN_NEIGHBORS,
    LC_CAUSE_UNBALANCED_SLICE,
    LC_CAUSE_REPEATED_DEFINITION,
    LC_CAUSE_WRONG_COUNT,
    LC_CAUSE_EARLY_RECEIVE,
    LC_CAUSE_BAD_JSON,
    LC_CAUSE_SKIPPED_RECORD,
    LC_CAUSE_STRAY_END,
    LC_CAUSE_FLOW_WITHOUT_START,
    LC_CAUSE_FLOW_WITHOUT_END,
    LC_CAUSE_LOST_EVENTS,
    LC_CAUSE_TIME_STEPS_BACK,
    LC_CAUSE_BAD_STREAM,
    LC_CAUSE_BAD_CLOCK,
    LC_CAUSE_UNKNOWN_HOST,
    LC_CAUSE_NO_OWN_CLOCK,
    LC_CAUSE_CLOCK_GAP,
    LC_CAUSE_INCONSISTENT_CLOCK,
    LC_CAUSE_MORE_EXECUTIONS,
    LC_CAUSE_GUESSED_UNIT,
    LC_N_CAUSES
} LcCause;

#define LC_NO_OFFSET (-1)

/* Holds no translated text, so that a cache serves every language. */
typedef struct {
    guint64 count;
    gint64 offset;   /* in the process's file, or LC_NO_OFFSET */
    guint32 process; /* or LC_NO_PROCESS */
    guint32 index;   /* of the event there or next to it, or LC_NO_EVENT */
    LcStringId file; /* without a process; may be 0 */
    char detail[228];
    guint64 line; /* of a text file, from 1; or 0 */
} LcWarning;

/* A name for scripts, such as "cut-file". */
const char *lc_cause_name(LcCause cause);

/* Damage makes a trace incomplete; the other causes are only worth knowing. */
gboolean lc_cause_is_damage(LcCause cause);

/* What happened, in words, without the place. */
char *lc_warning_explain(LcCause cause, const LcWarning *warning, gboolean translated);

LcWarning lc_warning_at(guint32 process, guint32 index, gint64 offset, const char *detail_format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds up the counts and keeps the earlier place, whichever thread found it first. */
void lc_warning_merge(LcWarning *total, const LcWarning *more);
