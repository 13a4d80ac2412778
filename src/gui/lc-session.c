/* A session's life: loading, reloading, background work and closing. */
#include "gui/lc-session.h"

#include "base/lc-paths.h"
#include "base/lc-text.h"
#include "gui/lc-settings.h"

G_DEFINE_FINAL_TYPE(LcSession, lc_session, G_TYPE_OBJECT)

static guint changed_signal;
static guint problem_signal;

void lc_session_emit(LcSession *session, LcChanges changes)
{
    if (changes & (LC_CHANGED_SCENE | LC_CHANGED_VIEWPORT | LC_CHANGED_SELECTION | LC_CHANGED_BOOKMARKS))
        lc_session_keep_soon(session);
    if (session->trace != NULL && !lc_trace_check(session->trace, NULL) && session->failure == NULL) {
        g_autoptr(GError) error = NULL;

        lc_trace_check(session->trace, &error);
        session->failure = lc_text_visible(error->message);
        changes = LC_CHANGED_ALL;
    }
    g_signal_emit(session, changed_signal, 0, (guint)changes);
}

void lc_session_report(LcSession *session, const char *problem)
{
    g_signal_emit(session, problem_signal, 0, problem);
}

void lc_session_set_hint(LcSession *session, const char *hint)
{
    if (g_strcmp0(session->hint, hint) == 0)
        return;
    g_free(session->hint);
    session->hint = g_strdup(hint);
    lc_session_emit(session, LC_CHANGED_HINT);
}

void lc_session_run(LcSession *session, LcSessionJob job, const LcTaskType *type, gpointer data,
                    gboolean is_quick)
{
    lc_job_run(&session->jobs[job], type, session, data, is_quick);
    if (!is_quick)
        lc_session_emit(session, LC_CHANGED_ACTIVITY);
}

static LcJob *find_activity(LcSession *session)
{
    for (LcSessionJob job = 0; job <= LC_JOB_EXPORT; job++) {
        if (lc_job_progress(&session->jobs[job]) != NULL)
            return &session->jobs[job];
    }
    return NULL;
}

LcProgress *lc_session_activity(LcSession *session)
{
    return find_activity(session) ? lc_job_progress(find_activity(session)) : NULL;
}

void lc_session_cancel_activity(LcSession *session)
{
    LcJob *job = find_activity(session);

    if (job == NULL)
        return;
    lc_job_cancel(job);
    if (session->trace == NULL) {
        g_free(session->failure);
        session->failure = g_strdup(_("Loading was cancelled."));
    } else if (job == &session->jobs[LC_JOB_SCENE]) {
        session->axis = session->scene->axis;
        lc_rows_unref(session->rows);
        session->rows = lc_rows_ref(session->scene->rows);
        lc_style_clear(&session->style);
        lc_style_copy(&session->style, &session->scene->style);
    }
    lc_session_emit(session, LC_CHANGED_ALL);
}

typedef struct {
    char *path;
    LcLoadOptions options;
    gboolean is_dark;
    LcWorkspace *workspace; /* to show */
    gboolean has_own_view;  /* otherwise `workspace` only holds defaults for want of kept work */
    gboolean reads_kept_work;
    gboolean has_own_options; /* otherwise the workspace says how to read */
    GArray *kept_bookmarks;
    GError *kept_failure;
    LcScene *scene;
} Load;

static void load_free(gpointer data)
{
    Load *load = data;

    g_free(load->path);
    lc_read_options_clear(&load->options.read);
    lc_workspace_free(load->workspace);
    g_clear_pointer(&load->kept_bookmarks, g_array_unref);
    g_clear_error(&load->kept_failure);
    if (load->scene != NULL)
        lc_free_in_background(load->scene, (GDestroyNotify)lc_scene_unref);
    g_free(load);
}

static void read_kept_work(Load *load)
{
    g_autofree char *path = lc_workspace_automatic_path(load->path);

    lc_sessions_flush();

    g_autoptr(LcWorkspace) kept =
        g_file_test(path, G_FILE_TEST_EXISTS) ? lc_workspace_read(path, &load->kept_failure) : NULL;
    if (kept == NULL)
        return;
    load->kept_bookmarks = g_steal_pointer(&kept->bookmarks);
    kept->bookmarks = lc_bookmarks_new();
    if (!load->has_own_view) {
        lc_workspace_free(load->workspace);
        load->workspace = g_steal_pointer(&kept);
        load->has_own_view = TRUE;
    }
}

static gboolean load_work(gpointer data, LcProgress *progress, GError **error)
{
    Load *load = data;

    if (load->reads_kept_work)
        read_kept_work(load);

    LcWorkspace *workspace = load->workspace;
    load->options.progress = progress;
    load->options.tick_ns = load->options.tick_ns > 0 ? load->options.tick_ns : workspace->tick_ns;
    if (!load->has_own_options)
        lc_read_options_fill(&load->options.read, &workspace->read);

    g_autoptr(LcTrace) trace = lc_load(load->path, &load->options, error);
    if (trace == NULL)
        return FALSE;
    if (!load->has_own_view)
        lc_workspace_suit(workspace, trace);

    g_autoptr(LcRows) rows = lc_workspace_get_rows(workspace, trace);
    workspace->style.is_dark = load->is_dark;
    load->scene = lc_scene_new(trace, trace->totals->has_time ? workspace->axis : LC_AXIS_LOGICAL, rows,
                               &workspace->style, LC_NO_EVENT, NULL);
    return lc_scene_prepare(load->scene, progress, error);
}

static void cancel_jobs(LcSession *session)
{
    for (LcSessionJob job = 0; job < LC_N_JOBS; job++) {
        if (job != LC_JOB_EXPORT)
            lc_job_cancel(&session->jobs[job]);
    }
}

static void drop_trace(LcSession *session)
{
    cancel_jobs(session);
    if (session->scene != NULL)
        lc_free_in_background(g_steal_pointer(&session->scene), (GDestroyNotify)lc_scene_unref);
    g_clear_pointer(&session->trace, lc_trace_unref);
    g_clear_pointer(&session->rows, lc_rows_unref);
    g_clear_pointer(&session->selection, g_array_unref);
    g_clear_pointer(&session->chosen, g_free);
    g_clear_pointer(&session->same_line, lc_event_set_unref);
    g_clear_pointer(&session->matches, lc_event_set_unref);
    g_clear_pointer(&session->failure, g_free);
    lc_overlay_clear(&session->findings);
    lc_overlay_clear(&session->answers);
    lc_style_clear(&session->style);
    session->n_chosen = 0;
    session->mark.track = NULL;
    session->focus = session->note_wanted = LC_NO_EVENT;
}

static void adopt_bookmarks(LcSession *session, const Load *load)
{
    if (load->kept_bookmarks != NULL)
        lc_bookmarks_merge(session->bookmarks, load->kept_bookmarks);
    lc_bookmarks_merge(session->bookmarks, load->workspace->bookmarks);
    for (guint i = 0; i < load->workspace->bookmarks->len; i++)
        g_array_append_val(session->touched_bookmarks,
                           g_array_index(load->workspace->bookmarks, LcBookmark, i).place);
}

static void adopt(LcSession *session, Load *load)
{
    const LcWorkspace *workspace = load->workspace;
    LcViewport *viewport = &session->viewport;
    g_autofree char *search = g_steal_pointer(&session->search);

    drop_trace(session);
    session->scene = g_steal_pointer(&load->scene);
    session->trace = lc_trace_ref(session->scene->trace);
    session->tick_ns = load->options.tick_ns;
    lc_read_options_clear(&session->read);
    lc_read_options_fill(&session->read, &load->options.read);
    session->axis = session->scene->axis;
    session->rows = lc_rows_ref(session->scene->rows);
    lc_style_copy(&session->style, &workspace->style);
    session->shows_cone = workspace->shows_cone;
    session->chosen = g_new0(guint8, session->trace->totals->n_processes);
    session->selection = g_array_new(FALSE, FALSE, sizeof(LcEventSpan));
    session->fits_range = !workspace->has_range || workspace->axis != session->axis;
    session->fits_rows = workspace->row_height == 0;
    lc_viewport_resize(viewport, session->scene, viewport->width, viewport->height);
    lc_workspace_get_view(workspace, session->scene, viewport);
    adopt_bookmarks(session, load);
    lc_session_emit(session, LC_CHANGED_ALL);

    GArray *spans = lc_workspace_get_selection(workspace, session->trace);
    lc_session_select(session, spans,
                      spans->len > 0 ? g_array_index(spans, LcEventSpan, spans->len - 1).last : LC_NO_EVENT);
    lc_session_search(session, search);
}

static void load_done(gpointer owner, gpointer data, const GError *error)
{
    LcSession *session = owner;
    Load *load = data;

    session->needs_pattern = session->trace == NULL && g_error_matches(error, LC_ERROR, LC_ERROR_PATTERN);
    if (error != NULL) {
        /* A failed reload leaves what is there. */
        if (session->trace != NULL) {
            lc_session_report(session, error->message);
        } else {
            g_free(session->failure);
            session->failure = lc_text_visible(error->message);
        }
        lc_session_emit(session, LC_CHANGED_ALL);
        return;
    }
    if (load->reads_kept_work)
        session->keeps_work = load->kept_failure == NULL;
    if (load->kept_failure != NULL) {
        g_autofree char *problem =
            g_strdup_printf(_("Your earlier work on this trace cannot be read. It is left as it is, and new "
                              "work is kept only if you save a workspace. %s"),
                            load->kept_failure->message);
        lc_session_report(session, problem);
    }
    adopt(session, load);
    if (!lc_paths_have_stream(session->path))
        lc_settings_add_path("recent-traces", session->path);
}

static void start_load(LcSession *session, LcWorkspace *workspace, const LcReadOptions *read)
{
    static const LcTaskType type = {load_work, load_done, load_free};
    Load *load = g_new0(Load, 1);

    load->path = g_strdup(session->path);
    load->options.repairs_time = session->repairs_time;
    load->options.no_cache = session->no_cache || !g_settings_get_boolean(lc_settings(), "use-cache");
    load->options.tick_ns =
        workspace != NULL && workspace->tick_ns > 0 && session->trace != NULL ? 0 : session->tick_ns;
    load->is_dark = lc_settings_is_dark();
    load->has_own_view = workspace != NULL || session->trace != NULL;
    load->reads_kept_work = session->trace == NULL && !lc_paths_have_stream(session->path);
    load->has_own_options = read != NULL;
    if (read != NULL || workspace == NULL || session->trace == NULL)
        lc_read_options_fill(&load->options.read, read ? read : &session->read);
    load->workspace = workspace;
    if (workspace == NULL && session->trace != NULL) {
        load->workspace = lc_session_capture(session);
        g_array_set_size(load->workspace->bookmarks, 0);
    } else if (workspace == NULL) {
        load->workspace = lc_workspace_new();
        load->workspace->axis =
            g_settings_get_boolean(lc_settings(), "start-physical") ? LC_AXIS_PHYSICAL : LC_AXIS_LOGICAL;
        load->workspace->style.has_grid = g_settings_get_boolean(lc_settings(), "start-with-grid");
    }
    if (session->trace == NULL)
        g_clear_pointer(&session->failure, g_free);
    lc_job_start(&session->jobs[LC_JOB_LOAD], &type, session, load);
    lc_session_emit(session, session->trace ? LC_CHANGED_ACTIVITY : LC_CHANGED_ALL);
}

void lc_session_reload(LcSession *session, LcWorkspace *workspace)
{
    start_load(session, workspace, NULL);
}

void lc_session_reread(LcSession *session, const LcReadOptions *read)
{
    start_load(session, NULL, read);
}

static void follow_theme(LcSession *session)
{
    if (session->trace != NULL && session->style.is_dark != lc_settings_is_dark()) {
        session->style.is_dark = !session->style.is_dark;
        lc_session_restyle(session);
    }
}

LcSession *lc_session_new(const char *path, LcWorkspace *workspace, const LcLoadOptions *options)
{
    LcSession *session = g_object_new(LC_TYPE_SESSION, NULL);

    session->path = g_strdup(path);
    session->name = lc_paths_name(path);
    session->no_cache = options->no_cache;
    session->repairs_time = options->repairs_time;
    session->tick_ns = options->tick_ns;
    lc_read_options_fill(&session->read, &options->read);
    g_signal_connect_object(gtk_settings_get_default(), "notify", G_CALLBACK(follow_theme), session,
                            G_CONNECT_SWAPPED);
    lc_session_reload(session, workspace);
    return session;
}

void lc_session_close(LcSession *session)
{
    lc_session_compare(session, NULL);
    if (session->save_timer != 0)
        lc_session_keep_now(session);
    session->keeps_work = FALSE;
    cancel_jobs(session);
    for (LcSessionJob job = 0; job < LC_N_JOBS; job++)
        lc_job_detach(&session->jobs[job]);
}

static void lc_session_finalize(GObject *object)
{
    LcSession *session = LC_SESSION(object);

    lc_session_close(session);
    drop_trace(session);
    g_array_unref(session->bookmarks);
    g_array_unref(session->touched_bookmarks);
    g_free(session->search);
    g_free(session->search_failure);
    lc_read_options_clear(&session->read);
    g_free(session->hint);
    g_free(session->name);
    g_free(session->path);
    G_OBJECT_CLASS(lc_session_parent_class)->finalize(object);
}

static void lc_session_class_init(LcSessionClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = lc_session_finalize;
    changed_signal = g_signal_new("changed", LC_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_UINT);
    problem_signal = g_signal_new("problem", LC_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void lc_session_init(LcSession *session)
{
    session->focus = session->note_wanted = LC_NO_EVENT;
    session->bookmarks = lc_bookmarks_new();
    session->touched_bookmarks = g_array_new(FALSE, FALSE, sizeof(LcEventPlace));

    /* Until the diagram has a size. A small one keeps a restored view from being clamped. */
    session->viewport = (LcViewport){.width = 200, .height = LC_RULER_HEIGHT + 1, .scale = 1};
}
