/* A session's search. */
#include "gui/lc-session.h"

#include "analysis/lc-query.h"
#include "base/lc-text.h"

typedef struct {
    LcTrace *trace;
    GArray *terms;
    LcEventSet *matches;
} Search;

static void search_free(gpointer data)
{
    Search *search = data;

    lc_trace_unref(search->trace);
    g_array_unref(search->terms);
    g_clear_pointer(&search->matches, lc_event_set_unref);
    g_free(search);
}

static gboolean search_work(gpointer data, LcProgress *progress, GError **error G_GNUC_UNUSED)
{
    Search *search = data;

    search->matches = lc_query_run(search->trace, search->terms, NULL, progress);
    return TRUE;
}

static void search_done(gpointer owner, gpointer data, const GError *error G_GNUC_UNUSED)
{
    LcSession *session = owner;

    session->matches = g_steal_pointer(&((Search *)data)->matches);
    lc_session_emit(session, LC_CHANGED_SEARCH | LC_CHANGED_ACTIVITY);
    if (session->jumps_to_match)
        lc_session_go_to_match(session, 1);
}

void lc_session_search(LcSession *session, const char *text)
{
    static const LcTaskType type = {search_work, search_done, search_free};
    g_autoptr(GError) error = NULL;

    if (g_strcmp0(text, session->search) == 0 &&
        (session->matches != NULL || lc_job_progress(&session->jobs[LC_JOB_SEARCH]) != NULL))
        return;

    g_autoptr(GArray) terms = lc_query_parse(session->trace, text ? text : "", &error);
    g_free(session->search);
    session->search = g_strdup(text);
    g_free(session->search_failure);
    session->search_failure = error ? lc_text_visible(error->message) : NULL;
    session->jumps_to_match = FALSE;
    g_clear_pointer(&session->matches, lc_event_set_unref);
    lc_job_cancel(&session->jobs[LC_JOB_SEARCH]);
    if (terms != NULL && terms->len > 0) {
        Search search = {lc_trace_ref(session->trace), g_steal_pointer(&terms), NULL};
        lc_session_run(session, LC_JOB_SEARCH, &type, g_memdup2(&search, sizeof search),
                       lc_trace_is_small(session->trace));
    }
    lc_session_emit(session, LC_CHANGED_SEARCH | LC_CHANGED_ACTIVITY);
}

void lc_session_go_to_match(LcSession *session, int direction)
{
    const LcEventSet *matches = session->matches;

    session->jumps_to_match = matches == NULL;
    if (matches == NULL || matches->count == 0)
        return;

    guint32 position = session->focus == LC_NO_EVENT ? 0 : lc_event_set_rank(matches, session->focus);
    if (direction < 0)
        position += matches->count - 1;
    else if (session->focus != LC_NO_EVENT && lc_event_set_has(matches, session->focus))
        position++;
    lc_session_go_to(session, lc_event_set_nth(matches, position % matches->count));
}
