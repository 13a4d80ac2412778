/* Keeps a session's work for next time. One thread does all the writing, in order. */
#include "gui/lc-session.h"

#include <errno.h>

#define KEEP_DELAY_MS 700

typedef struct {
    GWeakRef session;
    LcWorkspace *workspace;
    GArray *touched;
    GError *error;
} Save;

static GMutex lock;
static GCond all_written;
static guint n_unwritten;

LcWorkspace *lc_session_capture(LcSession *session)
{
    LcWorkspace *workspace = lc_workspace_new();

    workspace->trace_path = g_strdup(session->path);
    workspace->tick_ns = session->tick_ns;
    lc_read_options_fill(&workspace->read, &session->read);
    workspace->axis = session->scene->axis;
    workspace->has_range = !session->fits_range;
    workspace->from = session->viewport.from;
    workspace->to = session->viewport.to;
    workspace->top_row = session->viewport.top_row;
    workspace->row_height = session->fits_rows ? 0 : session->viewport.row_height;
    workspace->rows = lc_rows_ref(session->rows);
    lc_style_copy(&workspace->style, &session->style);
    workspace->shows_cone = session->shows_cone;
    for (guint i = 0; i < session->selection->len; i++) {
        LcEventSpan span = g_array_index(session->selection, LcEventSpan, i);
        g_array_append_vals(workspace->selection,
                            (LcEventPlace[]){lc_event_place(session->trace, span.first),
                                             lc_event_place(session->trace, span.last)},
                            2);
    }
    lc_bookmarks_merge(workspace->bookmarks, session->bookmarks);
    return workspace;
}

void lc_session_set_bookmark(LcSession *session, LcEventPlace place, const char *note)
{
    lc_bookmarks_set(session->bookmarks, place, note);
    g_array_append_val(session->touched_bookmarks, place);
    lc_session_emit(session, LC_CHANGED_BOOKMARKS);
}

/* Another window may have the same trace open, so only the bookmarks that this one changed
 * replace those on disk. */
static void merge_with_disk(Save *save, const char *path)
{
    g_autoptr(LcWorkspace) on_disk = lc_workspace_read(path, NULL);

    if (on_disk == NULL)
        return;
    for (guint i = 0; i < save->touched->len; i++) {
        LcEventPlace place = g_array_index(save->touched, LcEventPlace, i);
        const LcBookmark *ours = lc_bookmarks_find(save->workspace->bookmarks, place);

        lc_bookmarks_set(on_disk->bookmarks, place, ours ? ours->note : NULL);
    }
    g_array_unref(save->workspace->bookmarks);
    save->workspace->bookmarks = g_array_ref(on_disk->bookmarks);
}

static gboolean finish_save(gpointer data)
{
    Save *save = data;
    g_autoptr(LcSession) session = g_weak_ref_get(&save->session);

    if (save->error != NULL && session != NULL) {
        g_autofree char *problem = g_strdup_printf(
            _("Your work on this trace cannot be kept for next time: %s"), save->error->message);

        g_array_append_vals(session->touched_bookmarks, save->touched->data, save->touched->len);
        if (!session->has_failed_to_keep)
            lc_session_report(session, problem);
    }
    if (session != NULL)
        session->has_failed_to_keep = save->error != NULL;
    g_weak_ref_clear(&save->session);
    lc_workspace_free(save->workspace);
    g_array_unref(save->touched);
    g_clear_error(&save->error);
    g_free(save);
    return G_SOURCE_REMOVE;
}

static void write_save(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    Save *save = data;
    g_autofree char *path = lc_workspace_automatic_path(save->workspace->trace_path);
    g_autofree char *folder = g_path_get_dirname(path);

    merge_with_disk(save, path);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        lc_error_from_errno(&save->error, errno, folder);
    else
        lc_workspace_write(save->workspace, path, &save->error);
    g_idle_add(finish_save, save);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    n_unwritten--;
    g_cond_broadcast(&all_written);
}

void lc_session_keep_now(LcSession *session)
{
    static GThreadPool *writer;
    Save *save = g_new0(Save, 1);

    g_clear_handle_id(&session->save_timer, g_source_remove);
    g_weak_ref_init(&save->session, session);
    save->workspace = lc_session_capture(session);
    save->touched = session->touched_bookmarks;
    session->touched_bookmarks = g_array_new(FALSE, FALSE, sizeof(LcEventPlace));
    if (writer == NULL)
        writer = g_thread_pool_new(write_save, NULL, 1, FALSE, NULL);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    n_unwritten++;
    g_thread_pool_push(writer, save, NULL);
}

static gboolean keep_on_time(gpointer session)
{
    lc_session_keep_now(session);
    return G_SOURCE_REMOVE;
}

void lc_session_keep_soon(LcSession *session)
{
    if (session->keeps_work && session->trace != NULL && session->save_timer == 0)
        session->save_timer = g_timeout_add(KEEP_DELAY_MS, keep_on_time, session);
}

void lc_sessions_flush(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    while (n_unwritten > 0)
        g_cond_wait(&all_written, &lock);
}
