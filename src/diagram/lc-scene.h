/* What a diagram shows: a trace on one axis, with its rows and style. Once prepared it never
 * changes, so frames can be built from it on any thread. */
#pragma once

#include "analysis/lc-filter.h"
#include "diagram/lc-rows.h"
#include "diagram/lc-style.h"
#include "trace/lc-summary.h"

typedef struct {
    LcTrace *trace;
    LcAxis axis;
    LcRows *rows;
    LcStyle style;
    const LcTheme *theme;

    /* Positions on the axis count from here, so that a double holds them exactly. */
    gint64 origin;
    double first;
    double last;

    gsize n_looks;
    LcLook *looks;             /* by call × LC_N_KINDS + kind, with defaults filled in */
    guint16 *color_bits;       /* likewise */
    guint8 *hidden_categories; /* as lc_categories_resolve() gives them */
    LcColor palette[16];       /* by trait */
    guint16 rare_traits;       /* colours that few events have, and all marks */
    guint16 shown_traits;      /* all colours, and the marks that are switched on */
    LcLens lens;
    LcSummary *summary;
} LcScene;

/* A trace of only slices and counters always gets the physical axis. The scene's rows are `rows`
 * with those of the lanes added. `site` is the event whose source line LC_MARKER_LINE marks, or LC_NO_EVENT.
 * The summary of `previous`, which may be NULL, is shared if it fits. */
LcScene *lc_scene_new(LcTrace *trace, LcAxis axis, LcRows *rows, const LcStyle *style, LcEventId site,
                      const LcScene *previous);
LcScene *lc_scene_ref(LcScene *scene);
void lc_scene_unref(LcScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcScene, lc_scene_unref)

static inline gboolean lc_scene_has_tracks(const LcScene *scene)
{
    return scene->axis == LC_AXIS_PHYSICAL && scene->trace->totals->n_marks > 0;
}

static inline gboolean lc_scene_shows_mark(const LcScene *scene, const LcTrack *track, guint32 position)
{
    return scene->hidden_categories == NULL ||
           !scene->hidden_categories[lc_track_details(scene->trace, track, position).category];
}

/* Whether lc_scene_prepare() will return at once, rather than read every event. */
gboolean lc_scene_is_quick(const LcScene *scene);
gboolean lc_scene_prepare(LcScene *scene, LcProgress *progress, GError **error);

typedef struct {
    guint32 row; /* LC_NO_ROW if its process is hidden */
    double start;
    double end;
} LcPlace;

LcPlace lc_scene_place(const LcScene *scene, LcEventId event);

static inline const LcLook *lc_scene_look(const LcScene *scene, LcKind kind, LcStringId call)
{
    return &scene->looks[(gsize)call * LC_N_KINDS + kind];
}

/* "Lamport 12" or "1.25 ms"; `resolution` is as for lc_time_format(). */
char *lc_scene_format_position(const LcScene *scene, double position, double resolution);

/* Sets the filter's range on the scene's axis to what lies between two positions. */
void lc_scene_limit_filter(const LcScene *scene, double from, double to, LcFilter *filter);
