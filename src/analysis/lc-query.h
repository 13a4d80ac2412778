/* Searches for events: `kind=recv tag=7 size>1024`, plain text, or an event such as 3:120.
 * doc/command-line.md has the language. */
#pragma once

#include "analysis/lc-fields.h"
#include "analysis/lc-filter.h"
#include "base/lc-progress.h"
#include "trace/lc-event-set.h"

typedef enum { LC_EQUAL, LC_UNEQUAL, LC_LESS, LC_AT_MOST, LC_GREATER, LC_AT_LEAST, LC_CONTAINS } LcComparison;

typedef struct {
    LcField field; /* LC_N_FIELDS for plain text */
    LcComparison comparison;
    char *text; /* case-folded; empty stands for a field that the event lacks */
    gint64 number;
} LcTerm;

/* Returns the LcTerms, all of which must hold. */
GArray *lc_query_parse(const LcTrace *trace, const char *text, GError **error);

LC_ALWAYS_INLINE gboolean lc_term_accepts_number(const LcTerm *term, gint64 number)
{
    gboolean if_less =
        term->comparison == LC_UNEQUAL || term->comparison == LC_LESS || term->comparison == LC_AT_MOST;
    gboolean if_equal =
        term->comparison == LC_EQUAL || term->comparison == LC_AT_MOST || term->comparison == LC_AT_LEAST;
    gboolean if_greater =
        term->comparison == LC_UNEQUAL || term->comparison == LC_GREATER || term->comparison == LC_AT_LEAST;

    return ((number < term->number) & if_less) | ((number == term->number) & if_equal) |
           ((number > term->number) & if_greater);
}

gboolean lc_term_accepts(const LcTerm *term, LcValue value);

/* The events that pass both; either may be NULL. Returns NULL only when cancelled. */
LcEventSet *lc_query_run(const LcTrace *trace, const GArray *terms, const LcFilter *filter,
                         LcProgress *progress);

/* The events at the source line of `event`. */
LcEventSet *lc_query_same_line(const LcTrace *trace, LcEventId event, LcProgress *progress);
