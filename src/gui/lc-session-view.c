/* A session's scene and viewport. */
#include "gui/lc-session.h"

#include "diagram/lc-lanes.h"
#include "diagram/lc-pick.h"

#define READABLE_LANE 15

static void settle_viewport(LcSession *session)
{
    LcViewport *viewport = &session->viewport;
    const LcScene *scene = session->scene;

    lc_viewport_resize(viewport, scene, viewport->width, viewport->height);
    if (session->fits_range)
        lc_viewport_show_range(viewport, scene, scene->first, scene->last);
    if (session->fits_rows)
        lc_viewport_fit_rows(viewport, scene);
    lc_viewport_pan(viewport, scene, 0, 0);
}

static gboolean prepare_scene(gpointer data, LcProgress *progress, GError **error)
{
    return lc_scene_prepare(data, progress, error);
}

static void show_scene(gpointer owner, gpointer data, const GError *error)
{
    LcSession *session = owner;
    LcScene *old = session->scene;

    if (error != NULL) {
        session->axis = old->axis;
        lc_session_report(session, error->message);
    } else {
        session->scene = lc_scene_ref(data);
        session->axis = session->scene->axis;
        if (old->axis != session->scene->axis && !session->fits_range)
            lc_pick_carry_view(old, session->scene, session->focus, &session->viewport);
        settle_viewport(session);
        if (old->summary != session->scene->summary && !lc_trace_is_small(session->trace))
            lc_free_in_background(old, (GDestroyNotify)lc_scene_unref);
        else
            lc_scene_unref(old);
    }
    lc_session_emit(session, LC_CHANGED_SCENE | LC_CHANGED_VIEWPORT | LC_CHANGED_ACTIVITY);
}

void lc_session_restyle(LcSession *session)
{
    static const LcTaskType type = {prepare_scene, show_scene, (GDestroyNotify)lc_scene_unref};
    LcScene *scene = lc_scene_new(session->trace, session->axis, session->rows, &session->style,
                                  lc_session_single_event(session), session->scene);
    gboolean is_quick = lc_scene_is_quick(scene);

    lc_session_run(session, LC_JOB_SCENE, &type, scene, is_quick);
    if (!is_quick)
        lc_session_emit(session, LC_CHANGED_SCENE);
}

void lc_session_set_rows(LcSession *session, LcRows *rows)
{
    lc_rows_unref(session->rows);
    session->rows = rows;
    lc_session_restyle(session);
}

void lc_session_toggle_lanes(LcSession *session, const guint8 *chosen)
{
    guint32 n_processes = session->trace->totals->n_processes;
    g_autofree guint8 *flags = lc_lanes_resolve(session->trace, session->style.expanded);
    gboolean expands = session->axis != LC_AXIS_PHYSICAL;

    for (guint32 p = 0; p < n_processes; p++)
        expands |= (chosen == NULL || chosen[p]) && !flags[p];
    for (guint32 p = 0; p < n_processes; p++)
        flags[p] = chosen == NULL || chosen[p] ? (guint8)expands : flags[p];
    g_clear_pointer(&session->style.expanded, g_array_unref);
    session->style.expanded = lc_lanes_list(flags, n_processes);
    session->axis = LC_AXIS_PHYSICAL;

    /* The lanes must be tall enough for their names. */
    if (expands) {
        session->fits_rows = FALSE;
        session->viewport.row_height = MAX(session->viewport.row_height, LC_LANES_PER_ROW * READABLE_LANE);
    }
    lc_session_restyle(session);
}

guint8 *lc_session_get_target_processes(LcSession *session)
{
    guint8 *flags = g_memdup2(session->chosen, session->trace->totals->n_processes);

    for (guint i = 0; session->n_chosen == 0 && i < session->selection->len; i++)
        flags[lc_trace_process_of(session->trace, g_array_index(session->selection, LcEventSpan, i).first)] =
            TRUE;
    return flags;
}

typedef struct {
    LcTrace *trace;
    guint8 *chosen;
} Partners;

static gboolean find_partners(gpointer data, LcProgress *progress, GError **error G_GNUC_UNUSED)
{
    Partners *partners = data;

    lc_processes_add_partners(partners->trace, partners->chosen, progress);
    return TRUE;
}

static void show_partners(gpointer owner, gpointer data, const GError *error G_GNUC_UNUSED)
{
    LcSession *session = owner;

    lc_session_set_rows(session, lc_rows_edit(session->rows, LC_ROWS_SHOW_ONLY, ((Partners *)data)->chosen));
}

static void partners_free(gpointer data)
{
    Partners *partners = data;

    lc_trace_unref(partners->trace);
    g_free(partners->chosen);
    g_free(partners);
}

void lc_session_show_partners(LcSession *session)
{
    static const LcTaskType type = {find_partners, show_partners, partners_free};
    Partners partners = {lc_trace_ref(session->trace), lc_session_get_target_processes(session)};

    lc_session_run(session, LC_JOB_PARTNERS, &type, g_memdup2(&partners, sizeof partners),
                   lc_trace_is_small(session->trace));
}

void lc_session_resize(LcSession *session, int width, int height, int scale)
{
    LcViewport *viewport = &session->viewport;

    if (width < 60 || height < LC_RULER_HEIGHT + 10 ||
        (width == viewport->width && height == viewport->height && scale == viewport->scale))
        return;
    viewport->width = width;
    viewport->height = height;
    viewport->scale = scale;
    if (session->scene != NULL) {
        settle_viewport(session);
        lc_session_emit(session, LC_CHANGED_VIEWPORT);
    }
}

void lc_session_viewport_moved(LcSession *session)
{
    const LcViewport *viewport = &session->viewport;
    LcViewport whole = *viewport;

    lc_viewport_fit(&whole, session->scene);
    session->fits_range = viewport->to - viewport->from >= (whole.to - whole.from) * 0.9999;
    session->fits_rows = G_APPROX_VALUE(viewport->row_height, whole.row_height, whole.row_height * 1e-4);
    lc_session_emit(session, LC_CHANGED_VIEWPORT);
}

/* Around the selected event if that is in view, else around the middle. */
void lc_session_zoom(LcSession *session, double x_factor, double y_factor)
{
    LcViewport *viewport = &session->viewport;
    double x = viewport->left + lc_viewport_plot_width(viewport) / 2;
    double y = viewport->top + lc_viewport_plot_height(viewport) / 2;

    if (session->focus != LC_NO_EVENT) {
        LcPlace place = lc_scene_place(session->scene, session->focus);
        double event_x = lc_viewport_x(viewport, (place.start + place.end) / 2);
        double event_y = lc_viewport_y(viewport, place.row);

        x = event_x >= viewport->left && event_x <= viewport->width ? event_x : x;
        y = event_y >= viewport->top && event_y <= viewport->height ? event_y : y;
    }
    lc_viewport_zoom_x(viewport, session->scene, x_factor, x);
    lc_viewport_zoom_y(viewport, session->scene, y_factor, y);
    lc_session_viewport_moved(session);
}

void lc_session_fit(LcSession *session)
{
    lc_viewport_fit(&session->viewport, session->scene);
    lc_session_viewport_moved(session);
}

void lc_session_reveal_process(LcSession *session, guint32 process)
{
    LcViewport *viewport = &session->viewport;
    guint32 row = session->scene->rows->row_of_process[process];
    double y = lc_viewport_y(viewport, row);

    if (row != LC_NO_ROW && (y < viewport->top || y > viewport->height)) {
        lc_viewport_pan(viewport, session->scene, 0, y - viewport->height / 2.0);
        lc_session_viewport_moved(session);
    }
}
