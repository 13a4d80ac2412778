/* What the parts of the check share. */
#pragma once

#include "analysis/lc-check.h"
#include "analysis/lc-loose-ends.h"
#include "base/lc-map.h"
#include "trace/lc-collective.h"

typedef enum {
    LC_FINDING_DEADLOCK,
    LC_FINDING_MISMATCHED_COLLECTIVE,
    LC_FINDING_TRUNCATED,
    LC_FINDING_UNMATCHED_SEND,
    LC_FINDING_STOPPED, /* the first that is only a warning */
    LC_FINDING_RACE,
    LC_FINDING_BUFFERED_SEND,
    LC_FINDING_OPEN_REQUEST,
} LcFinding;

typedef struct {
    LcReport *report;
    const LcTrace *trace;
    LcLooseEnds *ends;
    gboolean is_doubtful; /* records are missing */
    LcMap groups;         /* by finding and call site: 1 + a row */
    LcMap claims;         /* a loose send, or the loose receive that would take it: 1 + the other */
    LcMap communicators;  /* by name */
    GThread *replay;      /* checks buffering while races are sought, and has the report until joined */
} LcCheck;

/* Counts a repeat and returns FALSE, or returns TRUE if the finding must be added. */
gboolean lc_check_is_new(LcCheck *check, LcFinding finding, gboolean is_certain, LcEventId event);
LcReportRow *lc_check_add(LcCheck *check, LcFinding finding, gboolean is_certain, LcEventId event,
                          const char *sentence);

/* In how many of rank, source, tag and communicator a send differs from what a receive asks for. */
guint lc_check_count_differences(const LcCheck *check, const LcEvent *receive, guint32 rank, LcEventId send);

/* A clause on the loose send or receive that differs from this loose end in one way; or empty. */
const char *lc_check_find_near_miss(LcCheck *check, LcEventId end, LcEventId *other);

/* "from rank 1 with tag 7" */
const char *lc_check_describe_pattern(const LcCheck *check, LcEventId receive);

/* The member that differs from the first in call or root, or LC_NO_EVENT. */
LcEventId lc_check_find_dissenter(const LcCheck *check, const LcCollective *collective);

/* Lists the ranks that have not entered it. */
void lc_check_list_absent(const LcCheck *check, const LcCollective *collective, GArray *ranks);

void lc_check_deadlocks(LcCheck *check);
void lc_check_buffering(LcCheck *check);
