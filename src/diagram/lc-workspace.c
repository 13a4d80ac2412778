#include "diagram/lc-workspace.h"

#include "loader/lc-cache.h"

static void bookmark_clear(gpointer data)
{
    g_free(((LcBookmark *)data)->note);
}

GArray *lc_bookmarks_new(void)
{
    GArray *bookmarks = g_array_new(FALSE, FALSE, sizeof(LcBookmark));

    g_array_set_clear_func(bookmarks, bookmark_clear);
    return bookmarks;
}

static guint64 sort_key(LcEventPlace place)
{
    return (guint64)place.process << 32 | place.index;
}

static guint count_before(const GArray *bookmarks, LcEventPlace place)
{
    guint low = 0;

    for (guint high = bookmarks->len; low < high;) {
        guint middle = (low + high) / 2;

        if (sort_key(g_array_index(bookmarks, LcBookmark, middle).place) < sort_key(place))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

LcBookmark *lc_bookmarks_find(const GArray *bookmarks, LcEventPlace place)
{
    guint position = count_before(bookmarks, place);
    LcBookmark *bookmark = position < bookmarks->len ? &g_array_index(bookmarks, LcBookmark, position) : NULL;

    return bookmark != NULL && sort_key(bookmark->place) == sort_key(place) ? bookmark : NULL;
}

void lc_bookmarks_set(GArray *bookmarks, LcEventPlace place, const char *note)
{
    LcBookmark bookmark = {place, g_strdup(note)};
    guint position = count_before(bookmarks, place);

    if (lc_bookmarks_find(bookmarks, place) != NULL)
        g_array_remove_index(bookmarks, position);
    if (note != NULL)
        g_array_insert_val(bookmarks, position, bookmark);
}

void lc_bookmarks_merge(GArray *bookmarks, const GArray *others)
{
    for (guint i = 0; i < others->len; i++) {
        const LcBookmark *other = &g_array_index(others, LcBookmark, i);
        const LcBookmark *own = lc_bookmarks_find(bookmarks, other->place);

        if (own == NULL || strstr(other->note, own->note) != NULL) {
            lc_bookmarks_set(bookmarks, other->place, other->note);
        } else if (strstr(own->note, other->note) == NULL) {
            g_autofree char *both = g_strconcat(own->note, " / ", other->note, NULL);
            lc_bookmarks_set(bookmarks, other->place, both);
        }
    }
}

GArray *lc_bookmarks_get_events(const GArray *bookmarks, const LcTrace *trace)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(LcEventId));

    for (guint i = 0; i < bookmarks->len; i++) {
        LcEventId event = lc_event_at_place(trace, g_array_index(bookmarks, LcBookmark, i).place);

        if (event != LC_NO_EVENT)
            g_array_append_val(events, event);
    }
    return events;
}

LcEventPlace lc_event_place(const LcTrace *trace, LcEventId event)
{
    guint32 process = lc_trace_process_of(trace, event);

    return (LcEventPlace){process, event - trace->processes[process].first_event};
}

LcEventId lc_event_at_place(const LcTrace *trace, LcEventPlace place)
{
    if (place.process >= trace->totals->n_processes ||
        place.index >= trace->processes[place.process].n_events)
        return LC_NO_EVENT;
    return trace->processes[place.process].first_event + place.index;
}

LcWorkspace *lc_workspace_new(void)
{
    LcWorkspace *workspace = g_new0(LcWorkspace, 1);

    workspace->shows_cone = TRUE;
    workspace->style.markers = LC_MARKER_PARTNER;
    workspace->selection = g_array_new(FALSE, FALSE, sizeof(LcEventPlace));
    workspace->bookmarks = lc_bookmarks_new();
    return workspace;
}

void lc_workspace_free(LcWorkspace *workspace)
{
    g_free(workspace->trace_path);
    lc_read_options_clear(&workspace->read);
    g_clear_pointer(&workspace->rows, lc_rows_unref);
    lc_style_clear(&workspace->style);
    g_array_unref(workspace->selection);
    g_array_unref(workspace->bookmarks);
    g_free(workspace);
}

void lc_workspace_suit(LcWorkspace *workspace, const LcTrace *trace)
{
    if (trace->totals->wants_labels && lc_trace_is_small(trace))
        workspace->style.labels = LC_LABELS_ALL;
}

gboolean lc_workspace_is_file(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);

    return g_str_has_suffix(lower, LC_WORKSPACE_SUFFIX) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

char *lc_workspace_automatic_path(const char *trace_path)
{
    g_autofree char *real = lc_cache_real_path(trace_path);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, real, -1);

    return g_strdup_printf("%s/lightcone/%.32s" LC_WORKSPACE_SUFFIX, g_get_user_state_dir(), hash);
}

LcRows *lc_workspace_get_rows(const LcWorkspace *workspace, const LcTrace *trace)
{
    const LcRows *rows = workspace->rows;
    g_autofree guint32 *places = g_new(guint32, trace->totals->n_processes);

    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        places[p] = rows != NULL && p < rows->n_processes ? rows->row_of_process[p] : p;
    return lc_rows_new(trace->totals->n_processes, places);
}

GArray *lc_workspace_get_selection(const LcWorkspace *workspace, const LcTrace *trace)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(LcEventSpan));

    for (guint i = 0; i + 1 < workspace->selection->len; i += 2) {
        const LcEventPlace *ends = &g_array_index(workspace->selection, LcEventPlace, i);
        LcEventSpan span = {lc_event_at_place(trace, ends[0]), lc_event_at_place(trace, ends[1])};

        if (span.last != LC_NO_EVENT && span.first <= span.last && ends[0].process == ends[1].process)
            g_array_append_val(spans, span);
    }
    return spans;
}

void lc_workspace_get_view(const LcWorkspace *workspace, const LcScene *scene, LcViewport *viewport)
{
    lc_viewport_fit(viewport, scene);
    if (workspace->has_range && workspace->axis == scene->axis) {
        viewport->from = workspace->from;
        viewport->to = workspace->to;
    }
    if (workspace->row_height > 0) {
        viewport->row_height = workspace->row_height;
        viewport->top_row = workspace->top_row;
    }
    lc_viewport_pan(viewport, scene, 0, 0);
}
