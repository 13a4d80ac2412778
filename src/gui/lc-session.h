/* All that one tab shows of its trace. Widgets read these fields, change them only through the
 * functions below, and learn of changes from the "changed" signal; they never call each other. */
#pragma once

#include "diagram/lc-workspace.h"
#include "gui/lc-job.h"
#include "loader/lc-loader.h"

typedef enum {
    LC_CHANGED_TRACE = 1 << 0, /* loaded, reloaded or failed; implies all others */
    LC_CHANGED_SCENE = 1 << 1, /* axis, rows or style */
    LC_CHANGED_VIEWPORT = 1 << 2,
    LC_CHANGED_SELECTION = 1 << 3, /* of events or processes */
    LC_CHANGED_FINDINGS = 1 << 4,  /* what follows from the selection */
    LC_CHANGED_SEARCH = 1 << 5,
    LC_CHANGED_BOOKMARKS = 1 << 6,
    LC_CHANGED_ACTIVITY = 1 << 7, /* background work began or ended */
    LC_CHANGED_HINT = 1 << 8,
    LC_CHANGED_OTHER = 1 << 9, /* the run to compare with, or its trace */
    LC_CHANGED_ALL = (1 << 10) - 1,
} LcChanges;

/* A frame costs some time per process, so beyond this many it is built on another thread. */
#define LC_QUICK_PROCESSES 16384U

static inline gboolean lc_scene_draws_quickly(const LcScene *scene)
{
    return scene->rows->row_starts[scene->rows->n_rows] <= LC_QUICK_PROCESSES;
}

typedef enum {
    LC_JOB_LOAD,
    LC_JOB_SCENE,
    LC_JOB_SEARCH,
    LC_JOB_PARTNERS,
    LC_JOB_EXPORT,
    LC_JOB_FINDINGS,
    LC_JOB_OCCURRENCES,
    LC_N_JOBS
} LcSessionJob;

#define LC_TYPE_SESSION (lc_session_get_type())
G_DECLARE_FINAL_TYPE(LcSession, lc_session, LC, SESSION, GObject)

struct _LcSession {
    GObject parent;

    char *path; /* of the trace's folder or archive */
    char *name; /* safe to show */
    gboolean no_cache;
    gboolean repairs_time;
    double tick_ns;
    LcReadOptions read;
    LcTrace *trace;         /* NULL until loaded */
    char *failure;          /* why it is not */
    gboolean needs_pattern; /* that is why */

    /* What is asked for; `scene` follows as soon as it is prepared. */
    LcAxis axis;
    LcRows *rows;
    LcStyle style;
    gboolean shows_cone;
    LcScene *scene;

    LcViewport viewport;
    gboolean fits_range; /* the whole run, and all rows, stay in view on resizing */
    gboolean fits_rows;

    GArray *selection; /* of LcEventSpan */
    LcEventId focus;   /* the event selected last, or LC_NO_EVENT */
    guint8 *chosen;    /* a flag per selected process */
    guint32 n_chosen;
    LcMarkRef mark; /* selected in place of events or processes */

    LcOverlay findings; /* the cone or chain of `findings.selection`, which may lag behind */
    LcRelation relation;
    LcEventSet *same_line; /* the events at the source line of one that was selected */

    LcOverlay answers; /* the arrows, path and differences that the analysis panes show */
    LcSession *other;  /* the run that this one is compared with, or NULL */

    char *search;
    char *search_failure;
    LcEventSet *matches; /* NULL without a search */

    GArray *bookmarks;
    LcEventId note_wanted; /* a bookmark whose note the user is about to type */
    char *hint;            /* for the status bar */

    /* Private to lc-session*.c. */
    LcJob jobs[LC_N_JOBS];
    GArray *touched_bookmarks; /* the places of those changed since the last save */
    gboolean is_following;     /* the view of the run that it is linked with */
    gboolean keeps_work;
    gboolean has_failed_to_keep;
    gboolean jumps_to_match;
    guint save_timer;
};

/* Signals: "changed" (LcChanges), and "problem" (const char *) for what the window should say. */

/* Starts loading. With a workspace, which it takes, that is shown in place of the work kept
 * from last time. */
LcSession *lc_session_new(const char *path, LcWorkspace *workspace, const LcLoadOptions *options);

/* Reads the trace again in another way. */
void lc_session_reread(LcSession *session, const LcReadOptions *read);

/* Keeps the view. Takes `workspace` to show another; it may be NULL. */
void lc_session_reload(LcSession *session, LcWorkspace *workspace);

/* Saves the work, and stops all that runs in the background. */
void lc_session_close(LcSession *session);

void lc_session_emit(LcSession *session, LcChanges changes);
void lc_session_report(LcSession *session, const char *problem);
void lc_session_set_hint(LcSession *session, const char *hint);

/* The background work that the user is waiting for, or NULL. */
LcProgress *lc_session_activity(LcSession *session);
void lc_session_cancel_activity(LcSession *session);
void lc_session_run(LcSession *session, LcSessionJob job, const LcTaskType *type, gpointer data,
                    gboolean is_quick);

/* The rest needs a loaded trace. */

/* After changing `axis`, `style` or `shows_cone`. */
void lc_session_restyle(LcSession *session);

/* Takes `rows`. */
void lc_session_set_rows(LcSession *session, LcRows *rows);
void lc_session_show_partners(LcSession *session);

/* Expands the flagged processes on the physical axis, or folds them if all are expanded there.
 * NULL stands for all processes. */
void lc_session_toggle_lanes(LcSession *session, const guint8 *chosen);

/* A flag per process: the selected ones, or else those of the selected events. */
guint8 *lc_session_get_target_processes(LcSession *session);

void lc_session_resize(LcSession *session, int width, int height, int scale);

/* After moving `viewport`. */
void lc_session_viewport_moved(LcSession *session);
void lc_session_zoom(LcSession *session, double x_factor, double y_factor);
void lc_session_fit(LcSession *session);
void lc_session_reveal_process(LcSession *session, guint32 process);

/* Takes the spans. */
void lc_session_select(LcSession *session, GArray *spans, LcEventId focus);

/* LC_NO_EVENT selects nothing. */
void lc_session_select_event(LcSession *session, LcEventId event);
void lc_session_select_mark(LcSession *session, LcMarkRef mark);
void lc_session_go_to(LcSession *session, LcEventId event);
void lc_session_toggle_event(LcSession *session, LcEventId event);
void lc_session_add_to_selection(LcSession *session, const GArray *more);
gboolean lc_session_is_selected(LcSession *session, LcEventId event);
void lc_session_choose_processes(LcSession *session, const guint8 *chosen);

/* The one selected event, or LC_NO_EVENT. */
LcEventId lc_session_single_event(LcSession *session);

/* What to draw over the scene. */
void lc_session_get_overlay(LcSession *session, LcOverlay *overlay);

/* Replaces a member of `answers`. `array` may be NULL. */
void lc_session_set_answer(LcSession *session, GArray **member, GArray *array);

/* Opens another run as `other`, and links the two views. NULL ends the comparison. */
void lc_session_compare(LcSession *session, const char *path);

void lc_session_search(LcSession *session, const char *text);

/* `direction` is 1 or -1. During a search, this waits for its result. */
void lc_session_go_to_match(LcSession *session, int direction);

/* A NULL note removes the bookmark. */
void lc_session_set_bookmark(LcSession *session, LcEventPlace place, const char *note);

LcWorkspace *lc_session_capture(LcSession *session);

/* Keeps the work for next time, soon or at once. */
void lc_session_keep_soon(LcSession *session);
void lc_session_keep_now(LcSession *session);

/* Waits until all kept work is on disk. */
void lc_sessions_flush(void);
