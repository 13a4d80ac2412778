/* What an analysis found: a table for scripts, whose rows are sentences and places for people. */
#pragma once

#include "base/lc-progress.h"
#include "base/lc-value.h"
#include "trace/lc-edges.h"

#define LC_MAX_REPORT_COLUMNS 12

typedef struct {
    LcValue cells[LC_MAX_REPORT_COLUMNS];
    const char *sentence;
    LcEventId event;       /* to go to, or LC_NO_EVENT */
    LcEventId other_event; /* the same, in the second of two runs */
    GArray *arrows;        /* of LcEdge: what might have been, or is waited for; may be NULL */
    gboolean is_error;
} LcReportRow;

typedef struct {
    const LcTrace *trace;
    gboolean is_for_people; /* so its sentences are translated */
    guint most_rows;        /* of a long list */
    LcProgress *progress;
    const char *const *keys;
    GArray *rows;
    GPtrArray *notes; /* on what could not be looked at; translated */
    GStringChunk *texts;
} LcReport;

LcReport *lc_report_new(const LcTrace *trace, gboolean is_for_people, LcProgress *progress);
void lc_report_free(LcReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcReport, lc_report_free)

/* The row lasts until the next is added. `cells` has one for each key. */
LcReportRow *lc_report_add(LcReport *report, LcEventId event, const char *sentence, const LcValue *cells);
void lc_report_row_add_arrow(LcReportRow *row, LcEventId from, LcEventId to);

/* Adds a note when it first has none. */
gboolean lc_report_has_room(LcReport *report);

/* A cell: with its unit for people, else as results give times. */
LcValue lc_report_duration(LcReport *report, gint64 ticks);

/* These return text that lasts as long as the report. The format is one marked with N_(). */
const char *lc_report_say(LcReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *lc_report_keep(LcReport *report, char *taken);
const char *lc_report_event(LcReport *report, LcEventId event);
const char *lc_report_time(LcReport *report, gint64 ticks);

/* "farm.c:12", or empty. */
const char *lc_report_source(LcReport *report, LcEventId event);

/* "MPI_Recv at farm.c:12 (0:3)". */
const char *lc_report_call(LcReport *report, LcEventId event);

/* "rank 3", or the name of a process that is no rank. */
const char *lc_report_process(LcReport *report, guint32 process);

/* Equal for events of one call at one source line. */
guint64 lc_event_site(const LcTrace *trace, LcEventId event);

/* The sentence, after those of its source, severity, certainty and count that the report has. Safe to show.
 */
char *lc_report_row_for_people(const LcReport *report, const LcReportRow *row);
