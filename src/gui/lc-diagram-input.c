/* The diagram's mouse, touch and keyboard handling. */
#include "gui/lc-diagram-private.h"

#include "diagram/lc-pick.h"

#include <math.h>

#define DRAG_THRESHOLD 4
#define WHEEL_ZOOM 1.3
#define WHEEL_PAN 70.0
#define TOUCHPAD_POINTS_PER_CLICK 25.0

static GdkModifierType modifiers_of(gpointer controller)
{
    return gtk_event_controller_get_current_event_state(controller) & gtk_accelerator_get_default_mod_mask();
}

static void pan(LcSession *session, double dx, double dy)
{
    lc_viewport_pan(&session->viewport, session->scene, dx, dy);
    lc_session_viewport_moved(session);
}

/* LC_NO_ROW below the last. */
static guint32 row_at(const LcSession *session, double y)
{
    double row = lc_viewport_row(&session->viewport, y);

    return y >= session->viewport.top && row < session->scene->rows->n_rows
               ? lc_rows_owner(session->scene->rows, (guint32)row)
               : LC_NO_ROW;
}

static void choose_row(LcSession *session, guint32 row, gboolean toggles)
{
    const LcRows *rows = session->scene->rows;
    g_autofree guint8 *chosen =
        toggles ? g_memdup2(session->chosen, rows->n_processes) : g_new0(guint8, rows->n_processes);

    for (guint32 p = 0; row != LC_NO_ROW && p < rows->n_processes; p++)
        chosen[p] ^= rows->row_of_process[p] == row;
    lc_session_choose_processes(session, chosen);
}

static void expand_row(LcSession *session, guint32 row)
{
    g_autofree guint8 *chosen = g_new0(guint8, session->scene->rows->n_processes);

    chosen[lc_rows_process_at(session->scene->rows, row)] = TRUE;
    lc_session_toggle_lanes(session, chosen);
}

static void click(LcSession *session, LcPoint point, gboolean toggles)
{
    LcEventId event = lc_pick_event(session->scene, &session->viewport, point.x, point.y);

    if (point.y < session->viewport.top)
        return;
    if (point.x < LC_EXPANDER_WIDTH && lc_scene_has_tracks(session->scene) &&
        row_at(session, point.y) != LC_NO_ROW)
        expand_row(session, row_at(session, point.y));
    else if (point.x < session->viewport.left)
        choose_row(session, row_at(session, point.y), toggles);
    else if (!toggles && event == LC_NO_EVENT)
        lc_session_select_mark(session, lc_pick_mark(session->scene, &session->viewport, point.x, point.y));
    else if (!toggles)
        lc_session_select_event(session, event);
    else if (event != LC_NO_EVENT)
        lc_session_toggle_event(session, event);
}

static void on_drag_begin(GtkGestureDrag *gesture, double x, double y, LcDiagram *diagram)
{
    const LcSession *session = lc_pane_get_loaded(diagram);

    if (session == NULL)
        return;
    gtk_widget_grab_focus(GTK_WIDGET(diagram));
    diagram->drag_start = diagram->drag_end = (LcPoint){x, y};
    diagram->has_moved = FALSE;
    if (y < session->viewport.top)
        diagram->drag = LC_DRAG_RULER;
    else if (x < session->viewport.left)
        diagram->drag = LC_DRAG_ROW;
    else
        diagram->drag =
            modifiers_of(gesture) & (GDK_SHIFT_MASK | GDK_CONTROL_MASK) ? LC_DRAG_BAND : LC_DRAG_PAN;
}

static void on_drag_update(GtkGestureDrag *gesture G_GNUC_UNUSED, double dx, double dy, LcDiagram *diagram)
{
    LcSession *session = lc_pane_get_loaded(diagram);
    LcPoint point = {diagram->drag_start.x + dx, diagram->drag_start.y + dy};

    diagram->has_moved |= diagram->drag != LC_DRAG_NONE && hypot(dx, dy) > DRAG_THRESHOLD;
    if (session == NULL || !diagram->has_moved)
        return;
    if (diagram->drag == LC_DRAG_PAN)
        pan(session, diagram->drag_end.x - point.x, diagram->drag_end.y - point.y);
    if (diagram->drag == LC_DRAG_PAN || diagram->drag == LC_DRAG_ROW)
        gtk_widget_set_cursor_from_name(GTK_WIDGET(diagram), "grabbing");
    diagram->drag_end = point;
    gtk_widget_queue_draw(GTK_WIDGET(diagram));
}

static void zoom_to_measure(LcDiagram *diagram, LcSession *session)
{
    LcViewport *viewport = &session->viewport;
    g_autofree char *length = lc_diagram_describe_measure(diagram, session);
    g_autofree char *hint = g_strdup_printf(_("Measured: %s"), length);
    double from = lc_viewport_position(viewport, MIN(diagram->drag_start.x, diagram->drag_end.x));
    double to = lc_viewport_position(viewport, MAX(diagram->drag_start.x, diagram->drag_end.x));

    if (fabs(diagram->drag_end.x - diagram->drag_start.x) <= DRAG_THRESHOLD)
        return;
    viewport->from = from;
    viewport->to = to;
    pan(session, 0, 0);
    lc_session_set_hint(session, hint);
}

static void finish_drag(LcDiagram *diagram, LcSession *session, gboolean adds)
{
    LcPoint start = diagram->drag_start;

    if (diagram->drag == LC_DRAG_RULER) {
        zoom_to_measure(diagram, session);
    } else if (diagram->drag == LC_DRAG_ROW && row_at(session, start.y) != LC_NO_ROW) {
        lc_session_set_rows(session, lc_rows_move(session->scene->rows, row_at(session, start.y),
                                                  lc_diagram_drop_row(diagram, session)));
    } else if (diagram->drag == LC_DRAG_BAND) {
        g_autoptr(GArray) spans = lc_pick_rectangle(session->scene, &session->viewport, start.x, start.y,
                                                    diagram->drag_end.x, diagram->drag_end.y);

        if (!adds)
            lc_session_select_event(session, LC_NO_EVENT);
        lc_session_add_to_selection(session, spans);
    }
}

static void stop_drag(LcDiagram *diagram)
{
    diagram->drag = LC_DRAG_NONE;
    diagram->has_moved = FALSE;
    gtk_widget_set_cursor(GTK_WIDGET(diagram), NULL);
    gtk_widget_queue_draw(GTK_WIDGET(diagram));
}

static void on_drag_end(GtkGestureDrag *gesture, double dx G_GNUC_UNUSED, double dy G_GNUC_UNUSED,
                        LcDiagram *diagram)
{
    LcSession *session = lc_pane_get_loaded(diagram);
    gboolean has_control = (modifiers_of(gesture) & GDK_CONTROL_MASK) != 0;

    if (session != NULL && diagram->has_moved)
        finish_drag(diagram, session, has_control);
    else if (session != NULL && diagram->drag != LC_DRAG_NONE)
        click(session, diagram->drag_start, has_control);
    stop_drag(diagram);
}

static void on_context_click(GtkGestureClick *gesture G_GNUC_UNUSED, int n_presses G_GNUC_UNUSED, double x,
                             double y, LcDiagram *diagram)
{
    LcSession *session = lc_pane_get_loaded(diagram);

    if (session == NULL)
        return;

    const LcRows *rows = session->scene->rows;
    LcEventId event = lc_pick_event(session->scene, &session->viewport, x, y);
    guint32 row = row_at(session, y);

    gtk_widget_grab_focus(GTK_WIDGET(diagram));
    if (event != LC_NO_EVENT && !lc_session_is_selected(session, event))
        lc_session_select_event(session, event);
    else if (event == LC_NO_EVENT && row != LC_NO_ROW && !session->chosen[lc_rows_process_at(rows, row)])
        choose_row(session, row, FALSE);
    lc_widget_pop_up_menu(GTK_WIDGET(diagram), event != LC_NO_EVENT ? "event-menu" : "process-menu", x, y);
}

static void on_motion(GtkEventControllerMotion *controller G_GNUC_UNUSED, double x, double y,
                      LcDiagram *diagram)
{
    LcSession *session = lc_pane_get_loaded(diagram);
    gboolean has_moved = x != diagram->pointer.x || y != diagram->pointer.y;

    diagram->pointer = (LcPoint){x, y};
    if (session == NULL || diagram->drag != LC_DRAG_NONE || !has_moved)
        return;

    const LcViewport *viewport = &session->viewport;
    gtk_widget_set_cursor_from_name(GTK_WIDGET(diagram), y < viewport->top ? "col-resize" : NULL);
    if (y < viewport->top)
        return;

    g_autofree char *position = lc_scene_format_position(session->scene, lc_viewport_position(viewport, x),
                                                         fmax(1 / lc_viewport_zoom(viewport), 1));
    lc_session_set_hint(session, x < viewport->left ? NULL : position);
}

static void on_leave(LcDiagram *diagram)
{
    if (lc_pane_get_loaded(diagram) != NULL)
        lc_session_set_hint(lc_pane_get_session(diagram), NULL);
}

static gboolean on_scroll(GtkEventControllerScroll *controller, double dx, double dy, LcDiagram *diagram)
{
    LcSession *session = lc_pane_get_loaded(diagram);
    GdkModifierType modifiers = modifiers_of(controller);
    double unit = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_SURFACE
                      ? 1 / TOUCHPAD_POINTS_PER_CLICK
                      : 1;

    if (session == NULL)
        return FALSE;

    LcViewport *viewport = &session->viewport;
    if (modifiers & GDK_CONTROL_MASK)
        lc_viewport_zoom_y(viewport, session->scene, pow(WHEEL_ZOOM, -dy * unit), diagram->pointer.y);
    else if ((modifiers & GDK_SHIFT_MASK) || fabs(dx) > fabs(dy))
        lc_viewport_pan(viewport, session->scene, (dx + dy) * unit * WHEEL_PAN, 0);
    else if (diagram->pointer.x < viewport->left)
        lc_viewport_pan(viewport, session->scene, 0, dy * unit * WHEEL_PAN);
    else
        lc_viewport_zoom_x(viewport, session->scene, pow(WHEEL_ZOOM, -dy * unit), diagram->pointer.x);
    lc_session_viewport_moved(session);
    return TRUE;
}

static void on_pinch_begin(LcDiagram *diagram)
{
    diagram->pinch_scale = 1;
    stop_drag(diagram);
}

static void on_pinch(GtkGestureZoom *gesture, double scale, LcDiagram *diagram)
{
    LcSession *session = lc_pane_get_loaded(diagram);
    LcPoint middle = diagram->pointer;

    if (session == NULL || scale <= 0)
        return;
    if (gtk_gesture_is_active(GTK_GESTURE(gesture)))
        gtk_gesture_get_bounding_box_center(GTK_GESTURE(gesture), &middle.x, &middle.y);
    if ((modifiers_of(gesture) & GDK_CONTROL_MASK) || middle.x < session->viewport.left)
        lc_viewport_zoom_y(&session->viewport, session->scene, scale / diagram->pinch_scale, middle.y);
    else
        lc_viewport_zoom_x(&session->viewport, session->scene, scale / diagram->pinch_scale, middle.x);
    diagram->pinch_scale = scale;
    lc_session_viewport_moved(session);
}

/* With nothing selected, the first key picks the event in the middle. */
static void walk(LcDiagram *diagram, LcSession *session, LcStep step, gboolean adds)
{
    LcEventId event = session->focus == LC_NO_EVENT ? lc_pick_middle(session->scene, &session->viewport)
                                                    : lc_pick_step(session->scene, session->focus, step);

    if (event == LC_NO_EVENT) {
        gtk_widget_error_bell(GTK_WIDGET(diagram));
        return;
    }

    /* With Ctrl, the first selected event stays, and the second moves. */
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(LcEventSpan));
    LcEventId first =
        adds && session->selection->len > 0 ? g_array_index(session->selection, LcEventSpan, 0).first : event;
    if (first != event)
        g_array_append_vals(spans, &(LcEventSpan){first, first}, 1);
    lc_session_select(session, g_array_append_vals(spans, &(LcEventSpan){event, event}, 1), event);
    lc_viewport_reveal(&session->viewport, session->scene, event);
    lc_session_viewport_moved(session);
}

static void pop_up_menu_at_focus(LcDiagram *diagram, const LcSession *session)
{
    const LcViewport *viewport = &session->viewport;
    LcPlace place =
        session->focus == LC_NO_EVENT ? (LcPlace){0} : lc_scene_place(session->scene, session->focus);

    lc_widget_pop_up_menu(GTK_WIDGET(diagram), session->focus == LC_NO_EVENT ? "process-menu" : "event-menu",
                          fmin(fmax(lc_viewport_x(viewport, place.start), 0), viewport->width - 1),
                          fmin(fmax(lc_viewport_y(viewport, place.row), 0), viewport->height - 1));
}

static gboolean on_key(GtkEventControllerKey *controller, guint key, guint code G_GNUC_UNUSED,
                       GdkModifierType state G_GNUC_UNUSED, LcDiagram *diagram)
{
    static const struct {
        guint key;
        LcStep step;
        LcStep step_with_alt;
        LcPoint pan; /* with Shift, in views */
    } keys[] = {
        {GDK_KEY_Left, LC_STEP_PREVIOUS, LC_STEP_CAUSE, {-0.2, 0}},
        {GDK_KEY_Right, LC_STEP_NEXT, LC_STEP_EFFECT, {0.2, 0}},
        {GDK_KEY_Up, LC_STEP_UP, LC_STEP_UP, {0, -0.2}},
        {GDK_KEY_Down, LC_STEP_DOWN, LC_STEP_DOWN, {0, 0.2}},
        {GDK_KEY_Home, LC_STEP_FIRST, LC_STEP_FIRST, {-1e15, 0}},
        {GDK_KEY_End, LC_STEP_LAST, LC_STEP_LAST, {1e15, 0}},
    };
    LcSession *session = lc_pane_get_loaded(diagram);
    GdkModifierType modifiers = modifiers_of(controller);

    if (session == NULL || !gtk_widget_is_focus(GTK_WIDGET(diagram)) ||
        ((modifiers & GDK_ALT_MASK) && (key == GDK_KEY_Up || key == GDK_KEY_Down)))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (key != keys[i].key)
            continue;
        if (modifiers & GDK_SHIFT_MASK)
            pan(session, keys[i].pan.x * session->viewport.width, keys[i].pan.y * session->viewport.height);
        else
            walk(diagram, session, modifiers & GDK_ALT_MASK ? keys[i].step_with_alt : keys[i].step,
                 (modifiers & GDK_CONTROL_MASK) != 0);
        return TRUE;
    }
    if ((key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down) && modifiers == 0)
        pan(session, 0, lc_viewport_plot_height(&session->viewport) * (key == GDK_KEY_Page_Up ? -0.9 : 0.9));
    else if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && modifiers == GDK_SHIFT_MASK))
        pop_up_menu_at_focus(diagram, session);
    else if (key == GDK_KEY_Escape && diagram->drag != LC_DRAG_NONE)
        stop_drag(diagram);
    else if (key == GDK_KEY_Escape && lc_session_activity(session) == NULL)
        lc_session_select_event(session, LC_NO_EVENT);
    else
        return FALSE;
    return TRUE;
}

void lc_diagram_add_controllers(LcDiagram *diagram)
{
    GtkGesture *drag = gtk_gesture_drag_new();
    GtkGesture *context = gtk_gesture_click_new();
    GtkGesture *pinch = gtk_gesture_zoom_new();
    GtkEventController *motion = gtk_event_controller_motion_new();
    GtkEventController *scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
    GtkEventController *keyboard = gtk_event_controller_key_new();
    const gpointer controllers[] = {drag, context, pinch, motion, scroll, keyboard};

    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), diagram);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), diagram);
    g_signal_connect(drag, "drag-end", G_CALLBACK(on_drag_end), diagram);
    g_signal_connect_swapped(drag, "cancel", G_CALLBACK(stop_drag), diagram);
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(context), GDK_BUTTON_SECONDARY);
    g_signal_connect(context, "pressed", G_CALLBACK(on_context_click), diagram);
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_pinch_begin), diagram);
    g_signal_connect(pinch, "scale-changed", G_CALLBACK(on_pinch), diagram);
    g_signal_connect(motion, "enter", G_CALLBACK(on_motion), diagram);
    g_signal_connect(motion, "motion", G_CALLBACK(on_motion), diagram);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), diagram);
    g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), diagram);
    g_signal_connect(keyboard, "key-pressed", G_CALLBACK(on_key), diagram);
    for (gsize i = 0; i < G_N_ELEMENTS(controllers); i++)
        gtk_widget_add_controller(GTK_WIDGET(diagram), controllers[i]);
}
