/* The other sends that each wildcard receive or probe could have taken. doc/analysis.md has the rule. */
#pragma once

#include "analysis/lc-loose-ends.h"
#include "analysis/lc-report.h"

typedef struct {
    LcEventId event;
    LcEventId taken;         /* LC_NO_EVENT if the trace does not say */
    const LcEventId *rivals; /* by process */
    guint n_rivals;
} LcRace;

/* Returns FALSE to stop. */
typedef gboolean (*LcRaceFunc)(const LcRace *race, gpointer data);

/* Fails if the trace does not say what receives asked for. */
gboolean lc_races_check_support(const LcLooseEnds *ends, GError **error);

/* Visits the races by process, in the order of posting, each with at most `most_rivals`. */
gboolean lc_races_find(const LcLooseEnds *ends, guint most_rivals, LcRaceFunc visit, gpointer data,
                       LcProgress *progress, GError **error);

const char *lc_race_describe(LcReport *report, const LcRace *race);

/* Fills the report with the races, as sentences. */
gboolean lc_races_report(LcReport *report, GError **error);
