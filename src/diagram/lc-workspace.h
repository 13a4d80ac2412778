/* A user's work on one trace, as a versioned XML file; doc/workspace-format.md has the layout.
 * Events are kept by process and index, so a workspace outlives changes to its trace. */
#pragma once

#include "diagram/lc-overlay.h"
#include "diagram/lc-viewport.h"
#include "formats/lc-read-options.h"

#define LC_WORKSPACE_VERSION 1
#define LC_WORKSPACE_SUFFIX ".lightcone"
#define LC_WORKSPACE_MAX_BYTES ((gsize)64 << 20)

typedef struct {
    guint32 process;
    guint32 index;
} LcEventPlace;

typedef struct {
    LcEventPlace place;
    char *note;
} LcBookmark;

typedef struct {
    char *trace_path;
    double tick_ns; /* 0 if not given */
    LcReadOptions read;
    LcAxis axis;
    gboolean has_range; /* otherwise the whole run is in view */
    double from;
    double to;
    double top_row;
    double row_height; /* 0 to fit all rows */
    LcRows *rows;      /* NULL for the plain ones */
    LcStyle style;
    gboolean shows_cone;
    GArray *selection; /* of LcEventPlace: the first and last of each span */
    GArray *bookmarks; /* of LcBookmark, sorted by place */
} LcWorkspace;

LcWorkspace *lc_workspace_new(void);
void lc_workspace_free(LcWorkspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcWorkspace, lc_workspace_free)

/* Gives a new workspace the defaults for this trace. */
void lc_workspace_suit(LcWorkspace *workspace, const LcTrace *trace);

gboolean lc_workspace_is_file(const char *path);
LcWorkspace *lc_workspace_read(const char *path, GError **error);

/* Atomic. Refuses to replace a file that is not a readable workspace. */
gboolean lc_workspace_write(const LcWorkspace *workspace, const char *path, GError **error);

/* Where the work on a trace is kept between runs of the window. */
char *lc_workspace_automatic_path(const char *trace_path);

/* These fit the workspace to the trace as it is now: new processes are shown, and events that no
 * longer exist are left out. */
LcRows *lc_workspace_get_rows(const LcWorkspace *workspace, const LcTrace *trace);
GArray *lc_workspace_get_selection(const LcWorkspace *workspace, const LcTrace *trace);
void lc_workspace_get_view(const LcWorkspace *workspace, const LcScene *scene, LcViewport *viewport);

LcEventPlace lc_event_place(const LcTrace *trace, LcEventId event);

/* LC_NO_EVENT if the trace has no such event. */
LcEventId lc_event_at_place(const LcTrace *trace, LcEventPlace place);

GArray *lc_bookmarks_new(void);
LcBookmark *lc_bookmarks_find(const GArray *bookmarks, LcEventPlace place);

/* Adds or replaces a bookmark; a NULL note removes it. */
void lc_bookmarks_set(GArray *bookmarks, LcEventPlace place, const char *note);

/* Adds the others' bookmarks. Where both have a note on one event, both are kept. */
void lc_bookmarks_merge(GArray *bookmarks, const GArray *others);

/* The LcEventIds, for an overlay. */
GArray *lc_bookmarks_get_events(const GArray *bookmarks, const LcTrace *trace);
