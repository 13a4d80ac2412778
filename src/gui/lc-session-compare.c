/* Two runs whose views move together. */
#include "gui/lc-session.h"

static void follow(LcSession *session, LcSession *leader)
{
    if (session->scene == NULL || leader->scene == NULL || session->is_following || leader->is_following)
        return;
    session->is_following = TRUE;
    if (session->axis != leader->axis &&
        (leader->axis == LC_AXIS_LOGICAL || session->trace->totals->has_time)) {
        session->axis = leader->axis;
        lc_session_restyle(session);
    }
    if (session->scene->axis == leader->scene->axis) {
        session->viewport.from = leader->viewport.from;
        session->viewport.to = leader->viewport.to;
        session->viewport.top_row = leader->viewport.top_row;
        session->viewport.row_height = leader->viewport.row_height;
        session->fits_range = session->fits_rows = FALSE;
        lc_session_emit(session, LC_CHANGED_VIEWPORT);
    }
    session->is_following = FALSE;
}

static void on_own_change(LcSession *session, LcChanges changes)
{
    if (changes & LC_CHANGED_VIEWPORT)
        follow(session->other, session);
}

static void on_other_change(LcSession *session, LcChanges changes)
{
    if (changes & (LC_CHANGED_TRACE | LC_CHANGED_SCENE))
        follow(session->other, session);
    else if (changes & LC_CHANGED_VIEWPORT)
        follow(session, session->other);
    if (changes & LC_CHANGED_TRACE)
        lc_session_emit(session, LC_CHANGED_OTHER);
}

void lc_session_compare(LcSession *session, const char *path)
{
    if (session->other == NULL && path == NULL)
        return;
    if (session->other != NULL) {
        g_signal_handlers_disconnect_by_func(session, on_own_change, NULL);
        g_signal_handlers_disconnect_by_data(session->other, session);
        lc_session_close(session->other);
        g_clear_object(&session->other);
        g_clear_pointer(&session->answers.differences, g_array_unref);
    }
    if (path != NULL) {
        g_autofree char *identity = lc_load_identify(path);

        session->other = lc_session_new(identity, NULL,
                                        &(LcLoadOptions){.no_cache = session->no_cache,
                                                         .repairs_time = session->repairs_time,
                                                         .tick_ns = session->tick_ns,
                                                         .read = session->read});
        g_signal_connect(session, "changed", G_CALLBACK(on_own_change), NULL);
        g_signal_connect_swapped(session->other, "changed", G_CALLBACK(on_other_change), session);
        g_signal_connect_swapped(session->other, "problem", G_CALLBACK(lc_session_report), session);
    }
    lc_session_emit(session, LC_CHANGED_OTHER | LC_CHANGED_FINDINGS);
}
