/* A session's selection, and what follows from it. */
#include "gui/lc-session.h"

#include "analysis/lc-query.h"

/* Going to an event zooms in until there are this many points per event of its process. */
#define READABLE_SPACING 6.0
#define READABLE_ROW 12.0

typedef struct {
    LcTrace *trace;
    LcOverlay overlay;
    LcRelation relation;
    LcEventId event;
    LcEventSet *same_line;
} Findings;

static Findings *findings_new(LcSession *session)
{
    Findings *findings = g_new0(Findings, 1);

    findings->trace = lc_trace_ref(session->trace);
    findings->overlay.selection = g_array_ref(session->selection);
    findings->event = lc_session_single_event(session);
    return findings;
}

static void findings_free(gpointer data)
{
    Findings *findings = data;

    lc_overlay_clear(&findings->overlay);
    g_clear_pointer(&findings->same_line, lc_event_set_unref);
    lc_trace_unref(findings->trace);
    g_free(findings);
}

static gboolean count_occurrences(gpointer data, LcProgress *progress, GError **error G_GNUC_UNUSED)
{
    Findings *findings = data;

    findings->same_line = lc_query_same_line(findings->trace, findings->event, progress);
    return TRUE;
}

static void show_occurrences(gpointer owner, gpointer data, const GError *error G_GNUC_UNUSED)
{
    LcSession *session = owner;
    Findings *findings = data;

    g_clear_pointer(&session->same_line, lc_event_set_unref);
    session->same_line = g_steal_pointer(&findings->same_line);
    lc_session_emit(session, LC_CHANGED_FINDINGS);
}

static gboolean follow_selection(gpointer data, LcProgress *progress G_GNUC_UNUSED,
                                 GError **error G_GNUC_UNUSED)
{
    Findings *findings = data;

    findings->relation = lc_overlay_follow_selection(&findings->overlay, findings->trace);
    return TRUE;
}

static void show_findings(gpointer owner, gpointer data, const GError *error G_GNUC_UNUSED)
{
    static const LcTaskType type = {count_occurrences, show_occurrences, findings_free};
    LcSession *session = owner;
    const Findings *findings = data;
    LcEventId event = findings->event;

    lc_overlay_clear(&session->findings);
    lc_overlay_copy(&session->findings, &findings->overlay);
    session->relation = findings->relation;
    lc_session_emit(session, LC_CHANGED_FINDINGS);
    if (event == LC_NO_EVENT ||
        !(lc_trace_cell(session->trace, lc_trace_process_of(session->trace, event), event, LC_COLUMN_FLAGS) &
          LC_HAS_LINE))
        return;
    if (session->same_line == NULL || !lc_event_set_has(session->same_line, event))
        lc_job_run(&session->jobs[LC_JOB_OCCURRENCES], &type, session, findings_new(session),
                   lc_trace_is_small(session->trace));
}

static void forget_processes(LcSession *session)
{
    memset(session->chosen, 0, session->trace->totals->n_processes);
    session->n_chosen = 0;
}

static void set_selection(LcSession *session, GArray *spans, LcEventId focus)
{
    static const LcTaskType type = {follow_selection, show_findings, findings_free};

    session->mark.track = NULL;
    g_clear_pointer(&session->answers.arrows, g_array_unref);
    g_array_unref(session->selection);
    session->selection = spans;
    session->focus = focus;
    lc_job_cancel(&session->jobs[LC_JOB_OCCURRENCES]);
    lc_job_run(&session->jobs[LC_JOB_FINDINGS], &type, session, findings_new(session),
               lc_trace_is_small(session->trace) || spans->len == 0);
    if (session->style.markers & LC_MARKER_LINE)
        lc_session_restyle(session);
    lc_session_emit(session, LC_CHANGED_SELECTION);
}

void lc_session_select(LcSession *session, GArray *spans, LcEventId focus)
{
    forget_processes(session);
    set_selection(session, spans, focus);
}

static GArray *spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(LcEventSpan));
}

static void add_span(GArray *spans, LcEventId first, LcEventId last)
{
    g_array_append_vals(spans, &(LcEventSpan){first, last}, 1);
}

void lc_session_select_event(LcSession *session, LcEventId event)
{
    GArray *spans = spans_new();

    if (event != LC_NO_EVENT)
        add_span(spans, event, event);
    lc_session_select(session, spans, event);
}

void lc_session_go_to(LcSession *session, LcEventId event)
{
    const guint32 neighbors = 3;
    const LcProcess *process = &session->trace->processes[lc_trace_process_of(session->trace, event)];
    LcEventId first = event - MIN(event - process->first_event, neighbors);
    LcEventId last = MIN(event + neighbors, lc_process_end(process) - 1);
    LcViewport *viewport = &session->viewport;
    double spacing =
        (lc_scene_place(session->scene, last).end - lc_scene_place(session->scene, first).start) *
        lc_viewport_zoom(viewport) / (last - first + 1);

    lc_session_select_event(session, event);
    lc_viewport_reveal(viewport, session->scene, event);
    lc_session_zoom(session, spacing > 0 && spacing < READABLE_SPACING ? 3 * READABLE_SPACING / spacing : 1,
                    viewport->row_height < 3 ? READABLE_ROW / viewport->row_height : 1);
    lc_viewport_reveal(viewport, session->scene, event);
    lc_session_viewport_moved(session);
}

gboolean lc_session_is_selected(LcSession *session, LcEventId event)
{
    for (guint i = 0; i < session->selection->len; i++) {
        LcEventSpan span = g_array_index(session->selection, LcEventSpan, i);

        if (event >= span.first && event <= span.last)
            return TRUE;
    }
    return FALSE;
}

void lc_session_toggle_event(LcSession *session, LcEventId event)
{
    GArray *spans = spans_new();

    for (guint i = 0; i < session->selection->len; i++) {
        LcEventSpan span = g_array_index(session->selection, LcEventSpan, i);

        if (span.first < event)
            add_span(spans, span.first, MIN(span.last, event - 1));
        if (span.last > event)
            add_span(spans, MAX(span.first, event + 1), span.last);
    }
    if (!lc_session_is_selected(session, event))
        add_span(spans, event, event);
    lc_session_select(session, spans,
                      spans->len > 0 ? g_array_index(spans, LcEventSpan, spans->len - 1).last : LC_NO_EVENT);
}

static int compare_spans(gconstpointer a, gconstpointer b)
{
    return (((const LcEventSpan *)a)->first > ((const LcEventSpan *)b)->first) -
           (((const LcEventSpan *)a)->first < ((const LcEventSpan *)b)->first);
}

void lc_session_add_to_selection(LcSession *session, const GArray *more)
{
    g_autoptr(GArray) all = g_array_append_vals(g_array_copy(session->selection), more->data, more->len);
    GArray *spans = spans_new();

    g_array_sort(all, compare_spans);
    for (guint i = 0; i < all->len; i++) {
        LcEventSpan span = g_array_index(all, LcEventSpan, i);
        LcEventSpan *previous = spans->len > 0 ? &g_array_index(spans, LcEventSpan, spans->len - 1) : NULL;

        if (previous != NULL && span.first <= previous->last)
            previous->last = MAX(previous->last, span.last);
        else
            g_array_append_val(spans, span);
    }
    lc_session_select(session, spans,
                      spans->len > 0 ? g_array_index(spans, LcEventSpan, 0).first : LC_NO_EVENT);
}

void lc_session_choose_processes(LcSession *session, const guint8 *chosen)
{
    session->n_chosen = 0;
    for (guint32 p = 0; p < session->trace->totals->n_processes; p++)
        session->n_chosen += session->chosen[p] = chosen[p];
    set_selection(session, spans_new(), LC_NO_EVENT);
}

LcEventId lc_session_single_event(LcSession *session)
{
    return lc_selection_count(session->selection) == 1 ? session->focus : LC_NO_EVENT;
}

void lc_session_select_mark(LcSession *session, LcMarkRef mark)
{
    lc_session_select_event(session, LC_NO_EVENT);
    session->mark = mark;
    lc_session_emit(session, LC_CHANGED_SELECTION);
}

/* While a new cone is being found the old one stays, which flickers less than none. */
void lc_session_get_overlay(LcSession *session, LcOverlay *overlay)
{
    g_autoptr(GArray) bookmarks = lc_bookmarks_get_events(session->bookmarks, session->trace);
    guint64 count = lc_selection_count(session->selection);
    LcOverlay borrowed = {
        .cone = session->shows_cone && count == 1 ? session->findings.cone : NULL,
        .chain = session->findings.selection == session->selection ? session->findings.chain : NULL,
        .selection = session->selection,
        .bookmarks = bookmarks,
        .matches = session->matches,
        .arrows = session->answers.arrows,
        .path = session->answers.path,
        .differences = session->answers.differences,
        .mark = session->mark,
    };

    lc_overlay_copy(overlay, &borrowed);
}

void lc_session_set_answer(LcSession *session, GArray **member, GArray *array)
{
    g_autoptr(GArray) old = *member;

    *member = array ? g_array_ref(array) : NULL;
    if (old != array)
        lc_session_emit(session, LC_CHANGED_FINDINGS);
}
