/* The explorer's list of processes under their groups, each with a box to hide it. Like the event
 * table it draws only the lines in view, since there may be a million. */
#include "gui/lc-pane.h"

#include "base/lc-text.h"
#include "gui/lc-widgets.h"

#include <math.h>

#define LINE_HEIGHT 24
#define EDGE 12
#define BOX_SIZE 14
#define HEADING 0x80000000U /* with the number of the group's first process */

struct _LcProcessesPane {
    LcPane parent;

    GtkAdjustment *scroll; /* in lines */
    GtkWidget *scrollbar;
    GArray *lines; /* a process, or a HEADING */
    guint cursor;
    guint anchor; /* of a selection with Shift */
};

G_DEFINE_FINAL_TYPE(LcProcessesPane, lc_processes_pane, LC_TYPE_PANE)

/* Processes with equal keys belong together: those of a shared row, or of a host. 0 for none. */
static guint64 group_key(const LcSession *session, guint32 process)
{
    const LcRows *rows = session->rows;
    guint32 row = rows->row_of_process[process];

    if (row != LC_NO_ROW && rows->row_starts[row + 1] - rows->row_starts[row] > 1)
        return (guint64)(row + 1) << 32;
    return session->trace->processes[process].group;
}

static void list_lines(LcProcessesPane *pane, const LcSession *session)
{
    g_autofree guint32 *order = session ? lc_rows_list_all(session->rows) : NULL;

    g_array_set_size(pane->lines, 0);
    for (guint32 i = 0; session != NULL && i < session->rows->n_processes; i++) {
        guint64 key = group_key(session, order[i]);

        if (key != 0 && (i == 0 || key != group_key(session, order[i - 1])))
            g_array_append_vals(pane->lines, &(guint32){order[i] | HEADING}, 1);
        g_array_append_val(pane->lines, order[i]);
    }
    pane->cursor = MIN(pane->cursor, MAX(pane->lines->len, 1) - 1);
    pane->anchor = MIN(pane->anchor, pane->cursor);
}

static guint32 line_at(const LcProcessesPane *pane, guint line)
{
    return g_array_index(pane->lines, guint32, line);
}

/* Returns the text's width. With `x` negative, it ends that far from the right edge. */
static int draw_text(GtkWidget *widget, GtkSnapshot *snapshot, const char *text, int x, int y, int room,
                     LcColor color)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    int width;
    int height;

    pango_layout_set_width(layout, MAX(room, 1) * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_get_pixel_size(layout, &width, &height);
    lc_snapshot_text(snapshot, layout, color, x < 0 ? gtk_widget_get_width(widget) + x - width : x,
                     floor(y + (LINE_HEIGHT - height) / 2.0));
    return width;
}

static void draw_box(GtkWidget *widget, GtkSnapshot *snapshot, int x, int y, gboolean is_checked,
                     LcColor color)
{
    g_autoptr(GtkIconPaintable) icon =
        gtk_icon_theme_lookup_icon(gtk_icon_theme_get_for_display(gtk_widget_get_display(widget)),
                                   is_checked ? "view-reveal-symbolic" : "view-conceal-symbolic", NULL, 16,
                                   gtk_widget_get_scale_factor(widget), GTK_TEXT_DIR_NONE, 0);
    GdkRGBA rgba = lc_color_to_rgba(color);

    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT((float)x, (float)y + (LINE_HEIGHT - 16) / 2.0F));
    gtk_symbolic_paintable_snapshot_symbolic(GTK_SYMBOLIC_PAINTABLE(icon), snapshot, 16, 16,
                                             (GdkRGBA[]){rgba, rgba, rgba, rgba}, 4);
    gtk_snapshot_restore(snapshot);
}

static void draw_line(LcProcessesPane *pane, const LcSession *session, GtkSnapshot *snapshot, guint line,
                      int y)
{
    GtkWidget *widget = GTK_WIDGET(pane);
    const LcTheme *theme = session->scene->theme;
    guint32 number = line_at(pane, line) & ~HEADING;
    const LcProcess *process = &session->trace->processes[number];
    guint64 key = group_key(session, number);
    int width = gtk_widget_get_width(widget);

    if (line == pane->cursor && gtk_widget_has_visible_focus(widget))
        lc_snapshot_outline(snapshot, 0, y, width - 1, y + LINE_HEIGHT - 1);
    if (line_at(pane, line) & HEADING) {
        g_autofree char *group =
            lc_text_visible(key >> 32 ? _("On one line") : lc_trace_string(session->trace, process->group));

        draw_text(widget, snapshot, group, EDGE, y, width - 2 * EDGE, theme->faint_text);
        return;
    }

    g_autofree char *name = lc_text_visible(lc_trace_string(session->trace, process->name));
    g_autofree char *count = lc_text_count(process->n_events);
    gboolean is_shown = session->rows->row_of_process[number] != LC_NO_ROW;
    int x = EDGE + (key != 0 ? BOX_SIZE : 0);

    if (session->chosen[number])
        lc_snapshot_fill(snapshot, lc_color_with_alpha(LC_ACCENT, 0.25), 0, y, width, y + LINE_HEIGHT);
    draw_box(widget, snapshot, x, y, is_shown, is_shown ? theme->faint_text : theme->concurrent);
    x += BOX_SIZE + 12;

    int count_width = draw_text(widget, snapshot, count, -EDGE - 4, y, width / 2, theme->faint_text);
    draw_text(widget, snapshot, name, x, y, width - x - count_width - 2 * EDGE,
              is_shown ? theme->text : theme->concurrent);
}

static void lc_processes_pane_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    LcProcessesPane *pane = LC_PROCESSES_PANE(widget);
    const LcSession *session = lc_pane_get_loaded(pane);
    guint first = (guint)round(gtk_adjustment_get_value(pane->scroll));

    for (guint line = first; session != NULL && line < pane->lines->len &&
                             (int)(line - first) * LINE_HEIGHT < gtk_widget_get_height(widget);
         line++) {
        if ((line_at(pane, line) & ~HEADING) < session->rows->n_processes)
            draw_line(pane, session, snapshot, line, (int)(line - first) * LINE_HEIGHT);
    }
    if (gtk_adjustment_get_upper(pane->scroll) > gtk_adjustment_get_page_size(pane->scroll))
        gtk_widget_snapshot_child(widget, pane->scrollbar, snapshot);
}

static void update_scroll(LcProcessesPane *pane)
{
    int page = MAX(gtk_widget_get_height(GTK_WIDGET(pane)) / LINE_HEIGHT, 1);

    gtk_adjustment_configure(pane->scroll, gtk_adjustment_get_value(pane->scroll), 0,
                             fmax(pane->lines->len, page), 1, page, page);
}

static void lc_processes_pane_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    LcProcessesPane *pane = LC_PROCESSES_PANE(widget);
    GtkRequisition bar;

    update_scroll(pane);
    gtk_widget_get_preferred_size(pane->scrollbar, &bar, NULL);
    gtk_widget_size_allocate(pane->scrollbar,
                             &(GtkAllocation){width - bar.width, 0, bar.width, MAX(height, bar.height)},
                             baseline);
    for (GtkWidget *child = gtk_widget_get_next_sibling(pane->scrollbar); child != NULL;
         child = gtk_widget_get_next_sibling(child))
        gtk_popover_present(GTK_POPOVER(child));
}

/* Flags a line's process, or a heading's processes. */
static void flag_line(const LcProcessesPane *pane, const LcSession *session, guint line, guint8 *flags,
                      gboolean toggles)
{
    guint32 process = line_at(pane, line) & ~HEADING;

    if (!(line_at(pane, line) & HEADING)) {
        flags[process] = !(toggles && flags[process]);
        return;
    }
    for (line++; line < pane->lines->len && !(line_at(pane, line) & HEADING) &&
                 group_key(session, line_at(pane, line)) == group_key(session, process);
         line++)
        flags[line_at(pane, line)] = TRUE;
}

static void move_to(LcProcessesPane *pane, LcSession *session, guint line, GdkModifierType modifiers)
{
    guint32 count = session->rows->n_processes;
    g_autofree guint8 *chosen =
        modifiers & GDK_CONTROL_MASK ? g_memdup2(session->chosen, count) : g_new0(guint8, count);
    g_autofree char *name = lc_text_visible(
        lc_trace_string(session->trace, session->trace->processes[line_at(pane, line) & ~HEADING].name));

    pane->cursor = line;
    pane->anchor = modifiers & GDK_SHIFT_MASK ? pane->anchor : line;
    for (guint other = MIN(line, pane->anchor); other <= MAX(line, pane->anchor); other++)
        flag_line(pane, session, other, chosen, !(modifiers & GDK_SHIFT_MASK));
    lc_session_choose_processes(session, chosen);
    lc_session_reveal_process(session, line_at(pane, line) & ~HEADING);
    gtk_adjustment_clamp_page(pane->scroll, line, line + 1);
    gtk_accessible_update_property(GTK_ACCESSIBLE(pane), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, name, -1);
}

/* On a selected line, this goes for all that are selected. */
static void toggle_shown(LcProcessesPane *pane, LcSession *session, guint line)
{
    guint32 process = line_at(pane, line) & ~HEADING;
    g_autofree guint8 *flags = session->chosen[process]
                                   ? g_memdup2(session->chosen, session->rows->n_processes)
                                   : g_new0(guint8, session->rows->n_processes);

    flag_line(pane, session, line, flags, FALSE);
    lc_session_set_rows(
        session,
        lc_rows_edit(session->rows,
                     session->rows->row_of_process[process] == LC_NO_ROW ? LC_ROWS_SHOW : LC_ROWS_HIDE,
                     flags));
}

static void on_pressed(GtkGestureClick *gesture, int n_presses G_GNUC_UNUSED, double x, double y,
                       LcProcessesPane *pane)
{
    LcSession *session = lc_pane_get_loaded(pane);
    guint line = (guint)(round(gtk_adjustment_get_value(pane->scroll)) + MAX(y, 0) / LINE_HEIGHT);

    if (session == NULL || line >= pane->lines->len ||
        gtk_widget_pick(GTK_WIDGET(pane), x, y, GTK_PICK_DEFAULT) != GTK_WIDGET(pane))
        return;
    gtk_widget_grab_focus(GTK_WIDGET(pane));
    if (gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) == GDK_BUTTON_SECONDARY) {
        if (!session->chosen[line_at(pane, line) & ~HEADING])
            move_to(pane, session, line, 0);
        lc_widget_pop_up_menu(GTK_WIDGET(pane), "process-menu", x, y);
    } else if (!(line_at(pane, line) & HEADING) &&
               x < EDGE + (group_key(session, line_at(pane, line)) != 0 ? 2 : 1) * BOX_SIZE + 8) {
        toggle_shown(pane, session, line);
    } else {
        move_to(pane, session, line,
                gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture)));
    }
}

static gboolean on_key(LcProcessesPane *pane, guint key, guint code G_GNUC_UNUSED, GdkModifierType state)
{
    LcSession *session = lc_pane_get_loaded(pane);
    double step = lc_key_to_rows(key, gtk_adjustment_get_page_size(pane->scroll));

    if (session == NULL || pane->lines->len == 0 || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)) ||
        !gtk_widget_is_focus(GTK_WIDGET(pane)))
        return FALSE;
    if (step != 0)
        move_to(pane, session,
                (guint)fmax(fmin(pane->cursor + (session->n_chosen == 0 && step == 1 ? 0 : step),
                                 pane->lines->len - 1),
                            0),
                state);
    else if (key == GDK_KEY_space)
        toggle_shown(pane, session, pane->cursor);
    else if (key == GDK_KEY_Menu)
        lc_widget_pop_up_menu(GTK_WIDGET(pane), "process-menu", EDGE,
                              (pane->cursor - gtk_adjustment_get_value(pane->scroll) + 1) * LINE_HEIGHT);
    else
        return FALSE;
    return TRUE;
}

static gboolean on_scroll(GtkEventControllerScroll *controller, double dx G_GNUC_UNUSED, double dy,
                          LcProcessesPane *pane)
{
    lc_adjustment_scroll(pane->scroll, controller, dy, LINE_HEIGHT);
    return TRUE;
}

static void lc_processes_pane_update(LcPane *base, LcSession *session G_GNUC_UNUSED, LcChanges changes)
{
    LcProcessesPane *pane = LC_PROCESSES_PANE(base);

    if (changes & LC_CHANGED_SCENE) {
        list_lines(pane, lc_pane_get_loaded(pane));
        update_scroll(pane);
    }
    gtk_widget_queue_draw(GTK_WIDGET(pane));
}

static void lc_processes_pane_finalize(GObject *object)
{
    g_array_unref(LC_PROCESSES_PANE(object)->lines);
    G_OBJECT_CLASS(lc_processes_pane_parent_class)->finalize(object);
}

static void lc_processes_pane_class_init(LcProcessesPaneClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = lc_processes_pane_finalize;
    GTK_WIDGET_CLASS(klass)->snapshot = lc_processes_pane_snapshot;
    GTK_WIDGET_CLASS(klass)->size_allocate = lc_processes_pane_size_allocate;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "processes");
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_LIST);
    LC_PANE_CLASS(klass)->update = lc_processes_pane_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SCENE | LC_CHANGED_SELECTION;
}

static void lc_processes_pane_init(LcProcessesPane *pane)
{
    GtkWidget *widget = GTK_WIDGET(pane);

    pane->lines = g_array_new(FALSE, FALSE, sizeof(guint32));
    pane->scroll = gtk_adjustment_new(0, 0, 0, 0, 0, 0);
    pane->scrollbar = gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, pane->scroll);
    gtk_widget_set_parent(pane->scrollbar, widget);
    g_signal_connect_object(pane->scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw), pane,
                            G_CONNECT_SWAPPED);
    g_object_set(pane, "height-request", 2 * LINE_HEIGHT, NULL);
    lc_widget_act_as_list(widget, _("Processes"), G_CALLBACK(on_pressed), G_CALLBACK(on_scroll),
                          G_CALLBACK(on_key));
}
