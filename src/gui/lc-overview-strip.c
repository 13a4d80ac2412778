/* The whole run in a strip, with the part in view marked. Dragging in it moves the view. */
#include "gui/lc-pane.h"
#include "gui/lc-widgets.h"

#include <math.h>

#define HEIGHT 36
#define NARROWEST_WINDOW 4.0

struct _LcOverviewStrip {
    LcPane parent;

    LcPixelPainter *painter;
    GdkTexture *texture;
    LcJob drawing;
    LcViewport whole; /* what the texture shows */
    double grip;      /* from the view's middle to where it is held */
    double drag_start;
};

G_DEFINE_FINAL_TYPE(LcOverviewStrip, lc_overview_strip, LC_TYPE_PANE)

typedef struct {
    LcScene *scene;
    LcViewport whole;
    LcFrame *frame;
} Picture;

static gboolean build_picture(gpointer data, LcProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Picture *picture = data;
    LcDetail detail = lc_detail_quick;

    detail.effort /= 4;
    lc_frame_build(picture->frame, picture->scene, &picture->whole, &(LcOverlay){0}, &detail);
    return TRUE;
}

static void show_picture(gpointer owner, gpointer data, const GError *error G_GNUC_UNUSED)
{
    LcOverviewStrip *strip = owner;
    const Picture *picture = data;

    strip->whole = picture->whole;
    g_clear_object(&strip->texture);
    strip->texture = lc_texture_new_for_frame(strip->painter, picture->frame);
    if (!lc_scene_draws_quickly(picture->scene))
        gtk_widget_queue_draw(owner);
}

static void picture_free(gpointer data)
{
    Picture *picture = data;

    lc_scene_unref(picture->scene);
    lc_frame_free(picture->frame);
    g_free(picture);
}

static void make_picture(LcOverviewStrip *strip, LcScene *scene)
{
    static const LcTaskType type = {build_picture, show_picture, picture_free};
    GtkWidget *widget = GTK_WIDGET(strip);

    if (lc_job_progress(&strip->drawing) != NULL)
        return;

    Picture picture = {lc_scene_ref(scene),
                       {.width = gtk_widget_get_width(widget),
                        .height = gtk_widget_get_height(widget),
                        .scale = gtk_widget_get_scale_factor(widget)},
                       lc_frame_new()};
    lc_viewport_fit(&picture.whole, scene);
    lc_job_run(&strip->drawing, &type, strip, g_memdup2(&picture, sizeof picture),
               lc_scene_draws_quickly(scene));
}

static void draw_marker(const LcOverviewStrip *strip, const LcScene *scene, GtkSnapshot *snapshot,
                        LcEventId event, LcColor color)
{
    double x = round(lc_viewport_x(&strip->whole, lc_scene_place(scene, event).start));

    lc_snapshot_fill(snapshot, color, x - 1, 0, x + 1, strip->whole.height);
}

static void lc_overview_strip_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    LcOverviewStrip *strip = LC_OVERVIEW_STRIP(widget);
    LcSession *session = lc_pane_get_loaded(strip);
    const LcViewport *whole = &strip->whole;

    if (session == NULL || gtk_widget_get_width(widget) < 2)
        return;
    if (strip->texture == NULL || whole->width != gtk_widget_get_width(widget) ||
        whole->scale != gtk_widget_get_scale_factor(widget))
        make_picture(strip, session->scene);
    if (strip->texture == NULL)
        return;
    gtk_snapshot_append_texture(snapshot, strip->texture,
                                &GRAPHENE_RECT_INIT(0, 0, (float)whole->width, (float)whole->height));

    const LcTheme *theme = session->scene->theme;
    double left = round(fmax(lc_viewport_x(whole, session->viewport.from), 0));
    double right =
        fmax(round(fmin(lc_viewport_x(whole, session->viewport.to), whole->width)), left + NARROWEST_WINDOW);
    if (!session->fits_range) {
        lc_snapshot_fill(snapshot, lc_color_with_alpha(theme->background, 0.6), 0, 0, left, whole->height);
        lc_snapshot_fill(snapshot, lc_color_with_alpha(theme->background, 0.6), right, 0, whole->width,
                         whole->height);
        lc_snapshot_outline(snapshot, left - 1, 0, right, whole->height - 1);
    }

    g_autoptr(GArray) bookmarks = lc_bookmarks_get_events(session->bookmarks, session->trace);
    for (guint i = 0; i < bookmarks->len; i++)
        draw_marker(strip, session->scene, snapshot, g_array_index(bookmarks, LcEventId, i), theme->bookmark);
    if (session->focus != LC_NO_EVENT)
        draw_marker(strip, session->scene, snapshot, session->focus, theme->selection);
}

static void on_drag_update(LcOverviewStrip *strip, double dx)
{
    LcSession *session = lc_pane_get_loaded(strip);

    if (session == NULL || strip->texture == NULL)
        return;

    LcViewport *viewport = &session->viewport;
    double middle = lc_viewport_position(&strip->whole, strip->drag_start + dx) - strip->grip;
    lc_viewport_pan(viewport, session->scene,
                    (middle - (viewport->from + viewport->to) / 2) * lc_viewport_zoom(viewport), 0);
    lc_session_viewport_moved(session);
}

static void on_drag_begin(LcOverviewStrip *strip, double x)
{
    const LcSession *session = lc_pane_get_loaded(strip);

    if (session == NULL || strip->texture == NULL)
        return;

    const LcViewport *viewport = &session->viewport;
    double position = lc_viewport_position(&strip->whole, x);
    strip->grip = position >= viewport->from && position <= viewport->to
                      ? position - (viewport->from + viewport->to) / 2
                      : 0;
    strip->drag_start = x;
    on_drag_update(strip, 0);
}

static void lc_overview_strip_update(LcPane *pane, LcSession *session G_GNUC_UNUSED, LcChanges changes)
{
    if (changes & LC_CHANGED_SCENE) {
        lc_job_cancel(&LC_OVERVIEW_STRIP(pane)->drawing);
        g_clear_object(&LC_OVERVIEW_STRIP(pane)->texture);
    }
    gtk_widget_queue_draw(GTK_WIDGET(pane));
}

static void lc_overview_strip_finalize(GObject *object)
{
    g_clear_object(&LC_OVERVIEW_STRIP(object)->texture);
    lc_job_detach(&LC_OVERVIEW_STRIP(object)->drawing);
    lc_pixel_painter_free(LC_OVERVIEW_STRIP(object)->painter);
    G_OBJECT_CLASS(lc_overview_strip_parent_class)->finalize(object);
}

static void lc_overview_strip_class_init(LcOverviewStripClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = lc_overview_strip_finalize;
    GTK_WIDGET_CLASS(klass)->snapshot = lc_overview_strip_snapshot;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
    LC_PANE_CLASS(klass)->update = lc_overview_strip_update;
    LC_PANE_CLASS(klass)->interests =
        LC_CHANGED_SCENE | LC_CHANGED_VIEWPORT | LC_CHANGED_SELECTION | LC_CHANGED_BOOKMARKS;
}

static void lc_overview_strip_init(LcOverviewStrip *strip)
{
    GtkGesture *drag = gtk_gesture_drag_new();

    strip->painter = lc_pixel_painter_new();
    g_object_set(strip, "height-request", HEIGHT, "overflow", GTK_OVERFLOW_HIDDEN, "tooltip-text",
                 _("The whole run. Click or drag to move the view."), NULL);
    lc_widget_set_accessible_name(strip, _("Overview of the whole run"));
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), strip);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), strip);
    gtk_widget_add_controller(GTK_WIDGET(strip), GTK_EVENT_CONTROLLER(drag));
}
