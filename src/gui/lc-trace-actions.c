#include "gui/lc-trace-actions.h"

#include "analysis/lc-time.h"
#include "base/lc-text.h"
#include "gui/lc-pane.h"

#define KEY_ZOOM 1.6

struct LcTraceActions {
    GtkWindow *window;
    GActionMap *map;
    LcSession *session;
};

static void zoom_in(LcSession *session)
{
    lc_session_zoom(session, KEY_ZOOM, 1);
}

static void zoom_out(LcSession *session)
{
    lc_session_zoom(session, 1 / KEY_ZOOM, 1);
}

static void taller(LcSession *session)
{
    lc_session_zoom(session, 1, KEY_ZOOM);
}

static void shorter(LcSession *session)
{
    lc_session_zoom(session, 1, 1 / KEY_ZOOM);
}

static void switch_axis(LcSession *session)
{
    session->axis = session->axis == LC_AXIS_LOGICAL ? LC_AXIS_PHYSICAL : LC_AXIS_LOGICAL;
    lc_session_restyle(session);
}

static void reload(LcSession *session)
{
    lc_session_reload(session, NULL);
}

static void edit_rows(LcSession *session, LcRowsEdit edit)
{
    g_autofree guint8 *chosen = lc_session_get_target_processes(session);

    lc_session_set_rows(session, lc_rows_edit(session->rows, edit, chosen));
}

static void hide(LcSession *session)
{
    edit_rows(session, LC_ROWS_HIDE);
}

static void hide_others(LcSession *session)
{
    edit_rows(session, LC_ROWS_SHOW_ONLY);
}

static void group(LcSession *session)
{
    edit_rows(session, LC_ROWS_GROUP);
}

static void ungroup(LcSession *session)
{
    edit_rows(session, LC_ROWS_UNGROUP);
}

static void expand(LcSession *session)
{
    g_autofree guint8 *chosen = lc_session_get_target_processes(session);

    lc_session_toggle_lanes(session, session->n_chosen > 0 || session->selection->len > 0 ? chosen : NULL);
}

static void expand_all(LcSession *session)
{
    lc_session_toggle_lanes(session, NULL);
}

static void reset_rows(LcSession *session)
{
    lc_session_set_rows(session, lc_rows_new(session->rows->n_processes, NULL));
}

/* Moves the first of the selected rows. */
static void move_row(LcSession *session, gboolean goes_up)
{
    g_autofree guint8 *chosen = lc_session_get_target_processes(session);
    guint32 row = LC_NO_ROW;

    for (guint32 p = 0; p < session->rows->n_processes; p++)
        row = chosen[p] ? MIN(row, session->rows->row_of_process[p]) : row;
    if (row != LC_NO_ROW && (goes_up ? row > 0 : row + 1 < session->rows->n_rows))
        lc_session_set_rows(session, lc_rows_move(session->rows, row, goes_up ? row - 1 : row + 2));
}

static void move_up(LcSession *session)
{
    move_row(session, TRUE);
}

static void move_down(LcSession *session)
{
    move_row(session, FALSE);
}

static void next_match(LcSession *session)
{
    lc_session_go_to_match(session, 1);
}

static void previous_match(LcSession *session)
{
    lc_session_go_to_match(session, -1);
}

static void bookmark(GtkWindow *window, LcSession *session)
{
    LcEventPlace place = lc_event_place(session->trace, session->focus);
    const LcBookmark *known = lc_bookmarks_find(session->bookmarks, place);

    session->note_wanted = session->focus;
    lc_session_set_bookmark(session, place, known ? known->note : "");
    gtk_widget_activate_action(GTK_WIDGET(window), "win.show-pane", "s", "bookmarks");
}

static void export_view(GtkWindow *window, LcSession *session)
{
    lc_output_export(window, session, FALSE);
}

static void export_all(GtkWindow *window, LcSession *session)
{
    lc_output_export(window, session, TRUE);
}

/* When an action is enabled. */
typedef enum { SESSION, ACTIVITY, TRACE, TIMES, TICKS, TRACKS, FOCUS, PROCESSES, MATCHES } Need;

static const struct {
    const char *name;
    Need need;
    void (*run)(LcSession *session);
    void (*run_in_window)(GtkWindow *window, LcSession *session);
} commands[] = {
    {"reload", SESSION, reload, NULL},
    {"cancel", ACTIVITY, lc_session_cancel_activity, NULL},
    {"zoom-in", TRACE, zoom_in, NULL},
    {"zoom-out", TRACE, zoom_out, NULL},
    {"taller", TRACE, taller, NULL},
    {"shorter", TRACE, shorter, NULL},
    {"fit", TRACE, lc_session_fit, NULL},
    {"switch-axis", TIMES, switch_axis, NULL},
    {"hide", PROCESSES, hide, NULL},
    {"hide-others", PROCESSES, hide_others, NULL},
    {"show-partners", PROCESSES, lc_session_show_partners, NULL},
    {"group", PROCESSES, group, NULL},
    {"ungroup", PROCESSES, ungroup, NULL},
    {"expand", TRACKS, expand, NULL},
    {"expand-all", TRACKS, expand_all, NULL},
    {"move-up", PROCESSES, move_up, NULL},
    {"move-down", PROCESSES, move_down, NULL},
    {"reset-rows", TRACE, reset_rows, NULL},
    {"next-match", MATCHES, next_match, NULL},
    {"previous-match", MATCHES, previous_match, NULL},
    {"bookmark", FOCUS, NULL, bookmark},
    {"export-view", TRACE, NULL, export_view},
    {"export-all", TRACE, NULL, export_all},
    {"save-workspace", TRACE, NULL, lc_output_save_workspace},
    {"normalize", TRACE, NULL, lc_output_normalize},
    {"export-stats", TRACE, NULL, lc_output_export_stats},
    {"compare", TRACE, NULL, lc_report_pane_choose_other},
    {"read-options", SESSION, NULL, lc_read_dialog_show},
    {"copy", TRACE, NULL, lc_output_copy},
    {"print", TRACE, NULL, lc_output_print},
};

static const char *const tick_names[] = {"ticks", "ns", "us", "ms", "s", NULL};
static const char *const choices[] = {"axis", "labels", "time-unit"};
static const char *const switches[] = {"grid", "messages", "cone",     "partner",
                                       "line", "call",     "wildcard", "mismatch"};

static gboolean is_met(LcSession *session, Need need)
{
    if (session == NULL || need == SESSION || need == ACTIVITY)
        return session != NULL && (need == SESSION || lc_session_activity(session) != NULL);
    if (session->trace == NULL || session->failure != NULL)
        return FALSE;
    switch (need) {
    case TIMES:
        return session->trace->totals->has_time != 0;
    case TICKS:
        return session->trace->totals->has_time && !session->trace->totals->time_is_ns;
    case TRACKS:
        return session->trace->totals->has_time && session->trace->totals->n_marks > 0;
    case FOCUS:
        return session->focus != LC_NO_EVENT;
    case PROCESSES:
        return session->n_chosen > 0 || session->selection->len > 0;
    case MATCHES:
        return session->matches != NULL;
    default:
        return TRUE;
    }
}

static GSimpleAction *find(const LcTraceActions *actions, const char *name)
{
    return G_SIMPLE_ACTION(g_action_map_lookup_action(actions->map, name));
}

static gboolean get_switch(const LcSession *session, const char *name)
{
    int marker = lc_text_choose(name, lc_marker_names, "", NULL);

    if (marker >= 0)
        return (session->style.markers >> marker & 1) != 0;
    return strcmp(name, "grid") == 0   ? session->style.has_grid
           : strcmp(name, "cone") == 0 ? session->shows_cone
                                       : !session->style.hides_messages;
}

static const char *get_tick_name(const LcSession *session)
{
    for (gsize i = 1; tick_names[i] != NULL; i++) {
        double tick_ns;

        if (lc_time_parse_tick(tick_names[i], &tick_ns, NULL) && tick_ns == session->trace->tick_ns)
            return tick_names[i];
    }
    return session->trace->tick_ns > 0 ? "" : tick_names[0];
}

static void follow_session(LcTraceActions *actions, LcChanges changes)
{
    LcSession *session = actions->session;
    gboolean is_loaded = is_met(session, TRACE);

    if (!(changes & ~(guint)(LC_CHANGED_VIEWPORT | LC_CHANGED_HINT)))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        g_simple_action_set_enabled(find(actions, commands[i].name), is_met(session, commands[i].need));
    g_simple_action_set_enabled(find(actions, "convert"), is_loaded);
    for (gsize i = 0; i < G_N_ELEMENTS(switches); i++) {
        g_simple_action_set_enabled(find(actions, switches[i]), is_loaded);
        g_simple_action_set_state(find(actions, switches[i]),
                                  g_variant_new_boolean(is_loaded && get_switch(session, switches[i])));
    }

    const Need needs[] = {TIMES, TRACE, TICKS};
    const char *states[] = {lc_axis_names[is_loaded ? session->axis : 0],
                            lc_label_names[is_loaded ? session->style.labels : 0],
                            is_loaded ? get_tick_name(session) : ""};
    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_simple_action_set_enabled(find(actions, choices[i]), is_met(session, needs[i]));
        g_simple_action_set_state(find(actions, choices[i]), g_variant_new_string(states[i]));
    }
}

static void on_command(GAction *action, GVariant *parameter G_GNUC_UNUSED, LcTraceActions *actions)
{
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(commands[i].name, g_action_get_name(action)) != 0)
            continue;
        if (commands[i].run != NULL)
            commands[i].run(actions->session);
        else
            commands[i].run_in_window(actions->window, actions->session);
    }
}

static void on_convert(GAction *action G_GNUC_UNUSED, GVariant *format, LcTraceActions *actions)
{
    lc_output_convert(actions->window, actions->session, g_variant_get_string(format, NULL));
}

static void on_switch(GAction *action, GVariant *state, LcTraceActions *actions)
{
    LcSession *session = actions->session;
    const char *name = g_action_get_name(action);
    gboolean is_on = g_variant_get_boolean(state);
    int marker = lc_text_choose(name, lc_marker_names, "", NULL);

    if (marker >= 0)
        session->style.markers = (session->style.markers & ~(1U << marker)) | (guint)is_on << marker;
    else if (strcmp(name, "grid") == 0)
        session->style.has_grid = is_on;
    else if (strcmp(name, "cone") == 0)
        session->shows_cone = is_on;
    else
        session->style.hides_messages = !is_on;
    lc_session_restyle(session);
}

static void on_choice(GAction *action, GVariant *state, LcTraceActions *actions)
{
    LcSession *session = actions->session;
    const char *name = g_action_get_name(action);
    const char *word = g_variant_get_string(state, NULL);

    if (strcmp(name, "time-unit") == 0) {
        session->tick_ns = 0;
        lc_time_parse_tick(word, &session->tick_ns, NULL);
        lc_session_reload(session, NULL);
        return;
    }
    if (strcmp(name, "axis") == 0)
        session->axis =
            strcmp(word, lc_axis_names[LC_AXIS_PHYSICAL]) == 0 ? LC_AXIS_PHYSICAL : LC_AXIS_LOGICAL;
    else
        session->style.labels = (LcLabels)MAX(lc_text_choose(word, lc_label_names, "", NULL), 0);
    lc_session_restyle(session);
}

static void add(LcTraceActions *actions, GSimpleAction *action, const char *signal, GCallback callback)
{
    g_signal_connect(action, signal, callback, actions);
    g_action_map_add_action(actions->map, G_ACTION(action));
    g_object_unref(action);
}

LcTraceActions *lc_trace_actions_add(GtkWindow *window)
{
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    LcTraceActions *actions = g_new0(LcTraceActions, 1);

    actions->window = window;
    actions->map = G_ACTION_MAP(group);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        add(actions, g_simple_action_new(commands[i].name, NULL), "activate", G_CALLBACK(on_command));
    for (gsize i = 0; i < G_N_ELEMENTS(switches); i++)
        add(actions, g_simple_action_new_stateful(switches[i], NULL, g_variant_new_boolean(FALSE)),
            "change-state", G_CALLBACK(on_switch));
    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++)
        add(actions,
            g_simple_action_new_stateful(choices[i], G_VARIANT_TYPE_STRING, g_variant_new_string("")),
            "change-state", G_CALLBACK(on_choice));
    add(actions, g_simple_action_new("convert", G_VARIANT_TYPE_STRING), "activate", G_CALLBACK(on_convert));
    follow_session(actions, LC_CHANGED_ALL);
    g_object_set_data_full(G_OBJECT(group), "actions", actions, g_free);
    gtk_widget_insert_action_group(GTK_WIDGET(window), "trace", G_ACTION_GROUP(group));
    return actions;
}

void lc_trace_actions_set_session(LcTraceActions *actions, LcSession *session)
{
    if (actions->session != NULL)
        g_signal_handlers_disconnect_by_data(actions->session, actions);
    g_set_object(&actions->session, session);
    if (session != NULL)
        g_signal_connect_swapped(session, "changed", G_CALLBACK(follow_session), actions);
    follow_session(actions, LC_CHANGED_ALL);
}
