/* Charts of the selected events' range and processes, or else of what is in view. */
#include "gui/lc-pane.h"

#include "diagram/lc-charts.h"
#include "gui/lc-widgets.h"

struct _LcStatsPane {
    LcPane parent;

    LcJob job;
    LcStats *stats;
    LcScene *scene; /* that they are about */
    LcPixelPainter *painter;
    GdkTexture *picture;
};

G_DEFINE_FINAL_TYPE(LcStatsPane, lc_stats_pane, LC_TYPE_PANE)

typedef struct {
    LcScene *scene;
    LcFilter filter;
    LcStats *stats;
    char *path; /* to write to, or NULL */
} Count;

static void count_free(gpointer data)
{
    Count *count = data;

    g_clear_pointer(&count->stats, lc_stats_free);
    lc_scene_unref(count->scene);
    g_free(count->filter.is_wanted);
    g_free(count->path);
    g_free(count);
}

static Count *count_new(LcSession *session, const char *path)
{
    LcScene *scene = session->scene;
    guint32 n_processes = scene->trace->totals->n_processes;
    Count *count = g_new0(Count, 1);
    gboolean has_range = lc_selection_count(session->selection) > 1;
    double from = has_range ? G_MAXDOUBLE : session->viewport.from;
    double to = has_range ? -G_MAXDOUBLE : session->viewport.to;

    count->scene = lc_scene_ref(scene);
    count->path = g_strdup(path);
    count->filter.is_wanted = g_new(guint8, n_processes + 1);
    for (guint32 p = 0; p < n_processes; p++)
        count->filter.is_wanted[p] =
            session->n_chosen > 0 ? session->chosen[p] : scene->rows->row_of_process[p] != LC_NO_ROW;
    for (guint i = 0; has_range && i < session->selection->len; i++) {
        LcEventSpan span = g_array_index(session->selection, LcEventSpan, i);

        from = MIN(from, lc_scene_place(scene, span.first).start);
        to = MAX(to, lc_scene_place(scene, span.last).end);
    }
    if (has_range || !session->fits_range)
        lc_scene_limit_filter(scene, from, to, &count->filter);
    return count;
}

static gboolean add_up(gpointer data, LcProgress *progress, GError **error)
{
    Count *count = data;

    count->stats = lc_stats_new(count->scene->trace, &count->filter, progress, error);
    return count->stats != NULL &&
           (count->path == NULL ||
            lc_charts_write_svg(count->scene->trace, count->stats, count->path, error));
}

static void forget(LcStatsPane *pane)
{
    g_clear_pointer(&pane->stats, lc_stats_free);
    g_clear_pointer(&pane->scene, lc_scene_unref);
    g_clear_object(&pane->picture);
}

static void show_stats(gpointer owner, gpointer data, const GError *error G_GNUC_UNUSED)
{
    LcStatsPane *pane = owner;
    Count *count = data;

    forget(pane);
    pane->stats = g_steal_pointer(&count->stats);
    pane->scene = lc_scene_ref(count->scene);
    gtk_widget_queue_draw(GTK_WIDGET(pane));
}

static void lc_stats_pane_update(LcPane *base, LcSession *session, LcChanges changes)
{
    static const LcTaskType type = {add_up, show_stats, count_free};
    LcStatsPane *pane = LC_STATS_PANE(base);

    if (changes & LC_CHANGED_TRACE) {
        lc_job_cancel(&pane->job);
        forget(pane);
        gtk_widget_queue_draw(GTK_WIDGET(pane));
    }
    if (lc_pane_get_loaded(pane) != NULL)
        lc_job_start(&pane->job, &type, pane, count_new(session, NULL));
}

static void lc_stats_pane_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    LcStatsPane *pane = LC_STATS_PANE(widget);
    int width = gtk_widget_get_width(widget);
    int height = gtk_widget_get_height(widget);
    int scale = gtk_widget_get_scale_factor(widget);

    if (pane->stats == NULL || width == 0 || height == 0)
        return;
    if (pane->picture == NULL || gdk_texture_get_width(pane->picture) != width * scale ||
        gdk_texture_get_height(pane->picture) != height * scale) {
        g_autoptr(LcFrame) frame = lc_frame_new();

        frame->width = width;
        frame->height = height;
        frame->scale = scale;
        lc_charts_build(frame, pane->scene->trace, pane->stats, pane->scene->theme);
        g_clear_object(&pane->picture);
        pane->picture = lc_texture_new_for_frame(pane->painter, frame);
    }
    gtk_snapshot_append_texture(snapshot, pane->picture,
                                &GRAPHENE_RECT_INIT(0, 0, (float)width, (float)height));
}

static void lc_stats_pane_dispose(GObject *object)
{
    LcStatsPane *pane = LC_STATS_PANE(object);

    lc_job_cancel(&pane->job);
    lc_job_detach(&pane->job);
    forget(pane);
    g_clear_pointer(&pane->painter, lc_pixel_painter_free);
    G_OBJECT_CLASS(lc_stats_pane_parent_class)->dispose(object);
}

static void lc_stats_pane_class_init(LcStatsPaneClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = lc_stats_pane_dispose;
    GTK_WIDGET_CLASS(klass)->snapshot = lc_stats_pane_snapshot;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
    LC_PANE_CLASS(klass)->update = lc_stats_pane_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SCENE | LC_CHANGED_VIEWPORT | LC_CHANGED_SELECTION;
}

static void lc_stats_pane_init(LcStatsPane *pane)
{
    pane->painter = lc_pixel_painter_new();
    lc_widget_set_accessible_name(pane, _("Statistics"));
}

static void report(gpointer session, gpointer data G_GNUC_UNUSED, const GError *error)
{
    lc_session_emit(session, LC_CHANGED_ACTIVITY);
    if (error != NULL)
        lc_session_report(session, error->message);
}

void lc_stats_pane_write(gpointer session, const char *path)
{
    static const LcTaskType type = {add_up, report, count_free};

    lc_session_run(session, LC_JOB_EXPORT, &type, count_new(session, path), FALSE);
}
