/* The space-time diagram. While the view moves, each frame is built quickly on the main thread;
 * if that had to blur anything, a sharper one follows from another thread once the view rests. */
#include "gui/lc-diagram-private.h"

#include "analysis/lc-fields.h"
#include "analysis/lc-time.h"
#include "diagram/lc-pick.h"

#include <math.h>

#define REST_MS 90

G_DEFINE_FINAL_TYPE(LcDiagram, lc_diagram, LC_TYPE_PANE)

/* A frame for another thread to build. */
typedef struct {
    LcFrame *frame;
    LcScene *scene;
    LcViewport viewport;
    LcOverlay overlay;
    const LcDetail *detail;
    guint generation;
} Request;

static void request_free(gpointer data)
{
    Request *request = data;

    g_clear_pointer(&request->frame, lc_frame_free);
    lc_scene_unref(request->scene);
    lc_overlay_clear(&request->overlay);
    g_free(request);
}

static gboolean request_work(gpointer data, LcProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Request *request = data;

    lc_frame_build(request->frame, request->scene, &request->viewport, &request->overlay, request->detail);
    return TRUE;
}

static gboolean refine(gpointer data);

static void show_frame(LcDiagram *diagram, const LcFrame *frame, const LcDetail *detail)
{
    g_clear_object(&diagram->texture);
    g_clear_object(&diagram->stand_in);
    diagram->texture = lc_texture_new_for_frame(diagram->painter, frame);
    if (frame->is_coarse && detail == &lc_detail_quick && diagram->refine_timer == 0)
        diagram->refine_timer = g_timeout_add(REST_MS, refine, diagram);
}

static void discard_picture(LcDiagram *diagram)
{
    if (diagram->texture != NULL)
        g_set_object(&diagram->stand_in, diagram->texture);
    g_clear_object(&diagram->texture);
    g_clear_handle_id(&diagram->refine_timer, g_source_remove);
    lc_job_cancel(&diagram->refining);
    diagram->generation++;
}

/* A frame that the view has outrun is still nearer to it than the one before. */
static void request_done(gpointer owner, gpointer data, const GError *error G_GNUC_UNUSED)
{
    LcDiagram *diagram = owner;
    Request *request = data;
    gboolean is_current = request->generation == diagram->generation;

    if (is_current || diagram->texture == NULL)
        show_frame(diagram, request->frame, request->detail);
    if (!is_current)
        discard_picture(diagram);
    if (diagram->spare_frame == NULL)
        diagram->spare_frame = g_steal_pointer(&request->frame);
    gtk_widget_queue_draw(owner);
}

static void request_frame(LcDiagram *diagram, LcSession *session, LcJob *job, const LcDetail *detail)
{
    static const LcTaskType type = {request_work, request_done, request_free};
    LcFrame *frame = diagram->spare_frame ? g_steal_pointer(&diagram->spare_frame) : lc_frame_new();
    Request request = {frame,  lc_scene_ref(session->scene), session->viewport, {0},
                       detail, diagram->generation};

    lc_session_get_overlay(session, &request.overlay);
    lc_job_start(job, &type, diagram, g_memdup2(&request, sizeof request));
}

static gboolean refine(gpointer data)
{
    LcDiagram *diagram = data;

    diagram->refine_timer = 0;
    if (lc_pane_get_loaded(diagram) != NULL)
        request_frame(diagram, lc_pane_get_session(diagram), &diagram->refining, &lc_detail_fine);
    return G_SOURCE_REMOVE;
}

static void make_picture(LcDiagram *diagram, LcSession *session)
{
    g_auto(LcOverlay) overlay = {0};

    if (lc_scene_draws_quickly(session->scene)) {
        lc_session_get_overlay(session, &overlay);
        lc_frame_build(diagram->frame, session->scene, &session->viewport, &overlay, &lc_detail_quick);
        show_frame(diagram, diagram->frame, &lc_detail_quick);
    } else if (diagram->sketching.running == NULL) {
        request_frame(diagram, session, &diagram->sketching, &lc_detail_quick);
    }
}

guint32 lc_diagram_drop_row(LcDiagram *diagram, const LcSession *session)
{
    double row = round(lc_viewport_row(&session->viewport, diagram->drag_end.y));

    return (guint32)CLAMP(row, 0, session->scene->rows->n_rows);
}

char *lc_diagram_describe_measure(LcDiagram *diagram, const LcSession *session)
{
    double resolution = 1 / lc_viewport_zoom(&session->viewport);
    double length = fabs(diagram->drag_end.x - diagram->drag_start.x) * resolution;

    if (session->scene->axis == LC_AXIS_PHYSICAL)
        return lc_time_format(session->trace, length, MAX(resolution, 1));
    return g_strdup_printf(ngettext("%'.0f Lamport step", "%'.0f Lamport steps", (gulong)round(length)),
                           length);
}

static void draw_caption(LcDiagram *diagram, GtkSnapshot *snapshot, const char *text, LcPoint middle,
                         LcColor background, LcColor color)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(diagram), text);
    int width;
    int height;

    pango_layout_get_pixel_size(layout, &width, &height);

    double left =
        round(fmax(fmin(middle.x - width / 2.0, gtk_widget_get_width(GTK_WIDGET(diagram)) - width - 6), 6));
    double top = round(middle.y - height / 2.0);
    lc_snapshot_fill(snapshot, background, left - 6, top - 2, left + width + 6, top + height + 2);
    lc_snapshot_text(snapshot, layout, color, left, top);
}

static void draw_box(GtkSnapshot *snapshot, double x0, double y0, double x1, double y1)
{
    lc_snapshot_fill(snapshot, lc_color_with_alpha(LC_ACCENT, 0.16), x0, y0, x1, y1);
    lc_snapshot_outline(snapshot, x0, y0, x1, y1);
}

static void draw_drag(LcDiagram *diagram, const LcSession *session, GtkSnapshot *snapshot)
{
    const LcViewport *viewport = &session->viewport;
    LcPoint start = {round(diagram->drag_start.x), round(diagram->drag_start.y)};
    LcPoint end = {round(diagram->drag_end.x), round(diagram->drag_end.y)};

    if (diagram->drag == LC_DRAG_BAND) {
        draw_box(snapshot, start.x, start.y, end.x, end.y);
    } else if (diagram->drag == LC_DRAG_RULER) {
        g_autofree char *text = lc_diagram_describe_measure(diagram, session);

        draw_box(snapshot, start.x, -1, end.x, viewport->height);
        draw_caption(diagram, snapshot, text, (LcPoint){(start.x + end.x) / 2, viewport->top + 16}, LC_ACCENT,
                     0xffffffff);
    } else if (diagram->drag == LC_DRAG_ROW) {
        double y = round(lc_viewport_y(viewport, lc_diagram_drop_row(diagram, session) - 0.5));

        lc_snapshot_fill(snapshot, LC_ACCENT, 0, y - 1, viewport->width, y + 1);
    }
}

/* One rectangle for each stretch of selected rows. */
static void draw_chosen_rows(const LcSession *session, GtkSnapshot *snapshot)
{
    const LcViewport *viewport = &session->viewport;
    const LcRows *rows = session->scene->rows;
    guint32 end = (guint32)fmin(ceil(lc_viewport_row(viewport, viewport->height)), rows->n_rows);

    for (guint32 row = (guint32)viewport->top_row; session->n_chosen > 0 && row < end; row++) {
        guint32 first = row;

        while (row < end && session->chosen[lc_rows_process_at(rows, row)])
            row++;
        if (row > first) {
            double top = fmax(floor(lc_viewport_y(viewport, first - 0.5)), viewport->top);
            double bottom = ceil(lc_viewport_y(viewport, row - 0.5));

            lc_snapshot_fill(snapshot, lc_color_with_alpha(LC_ACCENT, 0.25), 0, top, viewport->left, bottom);
            lc_snapshot_fill(snapshot, lc_color_with_alpha(LC_ACCENT, 0.08), viewport->left, top,
                             viewport->width, bottom);
        }
    }
}

static void lc_diagram_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    LcDiagram *diagram = LC_DIAGRAM(widget);
    LcSession *session = lc_pane_get_loaded(diagram);

    if (session == NULL)
        return;

    const LcViewport *viewport = &session->viewport;
    if (diagram->texture == NULL)
        make_picture(diagram, session);
    if (diagram->texture != NULL || diagram->stand_in != NULL)
        gtk_snapshot_append_texture(
            snapshot, diagram->texture ? diagram->texture : diagram->stand_in,
            &GRAPHENE_RECT_INIT(0, 0, (float)viewport->width, (float)viewport->height));
    draw_chosen_rows(session, snapshot);
    if (diagram->has_moved)
        draw_drag(diagram, session, snapshot);
    if (session->scene->rows->n_rows == 0 ||
        session->trace->totals->n_events + session->trace->totals->n_marks == 0)
        draw_caption(diagram, snapshot,
                     session->scene->rows->n_rows > 0 ? _("This trace has no events")
                                                      : _("All processes are hidden"),
                     (LcPoint){viewport->width / 2.0, viewport->height / 2.0},
                     session->scene->theme->background, session->scene->theme->faint_text);
}

static void fit_session(LcDiagram *diagram)
{
    GtkWidget *widget = GTK_WIDGET(diagram);

    if (lc_pane_get_session(diagram) != NULL)
        lc_session_resize(lc_pane_get_session(diagram), gtk_widget_get_width(widget),
                          gtk_widget_get_height(widget), gtk_widget_get_scale_factor(widget));
    discard_picture(diagram);
}

static void lc_diagram_size_allocate(GtkWidget *widget, int width, int height, int baseline G_GNUC_UNUSED)
{
    const LcSession *session = lc_pane_get_session(widget);

    if (session != NULL && (width != session->viewport.width || height != session->viewport.height ||
                            gtk_widget_get_scale_factor(widget) != session->viewport.scale))
        fit_session(LC_DIAGRAM(widget));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
         child = gtk_widget_get_next_sibling(child))
        gtk_popover_present(GTK_POPOVER(child));
}

static gboolean lc_diagram_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                         GtkTooltip *tooltip)
{
    LcSession *session = lc_pane_get_loaded(widget);

    if (session == NULL || LC_DIAGRAM(widget)->drag != LC_DRAG_NONE)
        return FALSE;

    LcEventId event = by_keyboard ? session->focus : lc_pick_event(session->scene, &session->viewport, x, y);
    LcMarkRef mark = by_keyboard ? session->mark : lc_pick_mark(session->scene, &session->viewport, x, y);
    g_autofree char *description = event != LC_NO_EVENT ? lc_event_describe(session->trace, event)
                                   : mark.track         ? lc_mark_describe(session->trace, mark)
                                                        : NULL;
    if (description == NULL)
        return FALSE;

    const LcBookmark *bookmark =
        event == LC_NO_EVENT ? NULL
                             : lc_bookmarks_find(session->bookmarks, lc_event_place(session->trace, event));
    g_autofree char *text =
        g_strjoin("\n", description, bookmark && *bookmark->note ? bookmark->note : NULL, NULL);

    gtk_tooltip_set_text(tooltip, text);
    gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - 4, y - 8, 8, 16});
    return TRUE;
}

static void lc_diagram_update(LcPane *pane, LcSession *session, LcChanges changes)
{
    discard_picture(LC_DIAGRAM(pane));
    gtk_widget_queue_draw(GTK_WIDGET(pane));
    if (lc_pane_get_loaded(pane) != NULL && (changes & LC_CHANGED_SELECTION)) {
        g_autofree char *description =
            session->focus == LC_NO_EVENT ? NULL : lc_event_describe(session->trace, session->focus);

        gtk_accessible_update_property(GTK_ACCESSIBLE(pane), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                       description ? description : "", -1);
    }
}

/* A hidden tab gives back its pixels. */
static void lc_diagram_unmap(GtkWidget *widget)
{
    LcDiagram *diagram = LC_DIAGRAM(widget);

    discard_picture(diagram);
    g_clear_pointer(&diagram->spare_frame, lc_frame_free);
    g_clear_object(&diagram->stand_in);
    lc_frame_free(diagram->frame);
    diagram->frame = lc_frame_new();
    GTK_WIDGET_CLASS(lc_diagram_parent_class)->unmap(widget);
}

static void lc_diagram_finalize(GObject *object)
{
    LcDiagram *diagram = LC_DIAGRAM(object);

    discard_picture(diagram);
    lc_job_detach(&diagram->refining);
    lc_job_detach(&diagram->sketching);
    g_clear_object(&diagram->stand_in);
    g_clear_pointer(&diagram->spare_frame, lc_frame_free);
    lc_frame_free(diagram->frame);
    lc_pixel_painter_free(diagram->painter);
    G_OBJECT_CLASS(lc_diagram_parent_class)->finalize(object);
}

static void lc_diagram_class_init(LcDiagramClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    G_OBJECT_CLASS(klass)->finalize = lc_diagram_finalize;
    widget_class->snapshot = lc_diagram_snapshot;
    widget_class->size_allocate = lc_diagram_size_allocate;
    widget_class->query_tooltip = lc_diagram_query_tooltip;
    widget_class->unmap = lc_diagram_unmap;
    gtk_widget_class_set_css_name(widget_class, "diagram");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    LC_PANE_CLASS(klass)->update = lc_diagram_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_ALL & ~(LC_CHANGED_ACTIVITY | LC_CHANGED_HINT);
}

static void lc_diagram_init(LcDiagram *diagram)
{
    diagram->frame = lc_frame_new();
    diagram->painter = lc_pixel_painter_new();
    diagram->pinch_scale = 1;
    g_object_set(diagram, "focusable", TRUE, "has-tooltip", TRUE, "overflow", GTK_OVERFLOW_HIDDEN,
                 "width-request", 200, "height-request", 80, NULL);
    lc_widget_set_accessible_name(diagram, _("Space-time diagram"));
    g_signal_connect(diagram, "notify::scale-factor", G_CALLBACK(gtk_widget_queue_resize), NULL);
    lc_diagram_add_controllers(diagram);
}
