/* The base of every widget that shows a session. It gathers the session's changes and passes
 * them on once per frame, and not at all while it is hidden. */
#pragma once

#include "gui/lc-session.h"
#include "gui/lc-settings.h"

#define LC_TYPE_PANE (lc_pane_get_type())
G_DECLARE_DERIVABLE_TYPE(LcPane, lc_pane, LC, PANE, GtkWidget)

struct _LcPaneClass {
    GtkWidgetClass parent_class;

    LcChanges interests;

    /* `session` is NULL if there is none, and its trace may not be loaded. */
    void (*update)(LcPane *pane, LcSession *session, LcChanges changes);
};

/* Also the property "session". */
void lc_pane_set_session(LcPane *pane, LcSession *session);
LcSession *lc_pane_get_session(gpointer pane);

/* The pane's session if its trace is loaded, else NULL. */
LcSession *lc_pane_get_loaded(gpointer pane);

/* Has update() called as if the session had changed. */
void lc_pane_invalidate(gpointer pane, LcChanges changes);

/* Sets up a class whose children come from a template in data/ui. */
void lc_pane_class_use_template(gpointer klass, const char *resource);

/* Declares a final pane type that needs nothing else in a header. */
#define LC_DECLARE_PANE(Name, name, NAME) G_DECLARE_FINAL_TYPE(Name, name, LC, NAME, LcPane)

LC_DECLARE_PANE(LcBookmarksPane, lc_bookmarks_pane, BOOKMARKS_PANE)
LC_DECLARE_PANE(LcDiagram, lc_diagram, DIAGRAM)
LC_DECLARE_PANE(LcEventTable, lc_event_table, EVENT_TABLE)
LC_DECLARE_PANE(LcEventsPane, lc_events_pane, EVENTS_PANE)
LC_DECLARE_PANE(LcLegendPane, lc_legend_pane, LEGEND_PANE)
LC_DECLARE_PANE(LcOverviewStrip, lc_overview_strip, OVERVIEW_STRIP)
LC_DECLARE_PANE(LcProblemsPane, lc_problems_pane, PROBLEMS_PANE)
LC_DECLARE_PANE(LcProcessesPane, lc_processes_pane, PROCESSES_PANE)
LC_DECLARE_PANE(LcPropertiesPane, lc_properties_pane, PROPERTIES_PANE)
LC_DECLARE_PANE(LcReportPane, lc_report_pane, REPORT_PANE)
LC_DECLARE_PANE(LcSearchBar, lc_search_bar, SEARCH_BAR)
LC_DECLARE_PANE(LcSourcePane, lc_source_pane, SOURCE_PANE)
LC_DECLARE_PANE(LcStatsPane, lc_stats_pane, STATS_PANE)
LC_DECLARE_PANE(LcStatusBar, lc_status_bar, STATUS_BAR)
LC_DECLARE_PANE(LcTraceView, lc_trace_view, TRACE_VIEW)

/* For the Events pane's scroll bars. */
GtkAdjustment *lc_event_table_get_adjustment(LcEventTable *table, GtkOrientation orientation);

/* Asks for a run to compare with. */
void lc_report_pane_choose_other(GtkWindow *window, LcSession *session);

/* Writes as SVG what the Statistics pane shows of a session. */
void lc_stats_pane_write(gpointer session, const char *path);
