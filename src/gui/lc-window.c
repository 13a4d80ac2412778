#include "gui/lc-window.h"

#include "base/lc-paths.h"
#include "base/lc-text.h"
#include "gui/lc-pane.h"
#include "gui/lc-trace-actions.h"
#include "gui/lc-widgets.h"
#include "loader/lc-loader.h"

#define RECENT_IN_EXPLORER 4
#define RECENT_ON_START_PAGE 5

struct _LcWindow {
    GtkApplicationWindow parent;

    GtkStack *pages;
    GtkNotebook *tabs;
    GtkNotebook *details;
    GtkWidget *explorer;
    GtkWidget *side;
    GtkWidget *properties;
    GtkWidget *legend;
    GtkWidget *search_bar;
    GtkInfoBar *problem_bar;
    GtkLabel *problem;
    GtkListBox *open_list;
    GtkListBox *recent_list;
    GtkWidget *recent_section;
    GtkListBox *samples;
    GtkListBox *start_recent;
    GtkWidget *start_recent_section;

    LcSession *session;
    LcTraceActions *actions; /* NULL once the window is closing */
    const LcLoadOptions *options;
};

G_DEFINE_FINAL_TYPE(LcWindow, lc_window, GTK_TYPE_APPLICATION_WINDOW)

static GParamSpec *session_property;

LcSession *lc_window_get_session(LcWindow *window)
{
    return window->session;
}

static LcSession *session_of_tab(LcWindow *window, int tab)
{
    GtkWidget *view = tab >= 0 ? gtk_notebook_get_nth_page(window->tabs, tab) : NULL;

    return view ? lc_pane_get_session(view) : NULL;
}

static void show_problem(LcWindow *window, const char *problem)
{
    g_autofree char *text = lc_text_visible(problem);

    gtk_label_set_text(window->problem, text);
    gtk_info_bar_set_revealed(window->problem_bar, TRUE);
}

static void on_problem_closed(LcWindow *window)
{
    gtk_info_bar_set_revealed(window->problem_bar, FALSE);
}

static void list_traces(LcWindow *window)
{
    g_autoptr(GPtrArray) open_paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    if (window->actions == NULL)
        return;
    lc_list_box_clear(window->open_list);
    for (int tab = 0; tab < gtk_notebook_get_n_pages(window->tabs); tab++) {
        const LcSession *session = session_of_tab(window, tab);
        GtkWidget *row = lc_trace_row_new(session->path);

        gtk_list_box_append(window->open_list, row);
        if (session == window->session)
            gtk_widget_set_state_flags(row, GTK_STATE_FLAG_SELECTED, FALSE);
        g_ptr_array_add(open_paths, session->path);
    }

    const char *const *except = (const char *const *)open_paths->pdata;
    if (open_paths->len > 0)
        gtk_widget_set_visible(window->recent_section,
                               lc_list_box_fill_with_recent(window->recent_list, except, RECENT_IN_EXPLORER) >
                                   0);
    else
        gtk_widget_set_visible(
            window->start_recent_section,
            lc_list_box_fill_with_recent(window->start_recent, except, RECENT_ON_START_PAGE) > 0);
}

static void focus_diagram(LcWindow *window)
{
    if (window->session == NULL || !gtk_widget_grab_focus(gtk_notebook_get_nth_page(
                                       window->tabs, gtk_notebook_get_current_page(window->tabs))))
        gtk_window_set_focus(GTK_WINDOW(window), NULL);
}

static void follow_tabs(LcWindow *window)
{
    if (window->actions == NULL)
        return;

    LcSession *session = session_of_tab(window, gtk_notebook_get_current_page(window->tabs));
    g_autofree char *title =
        session ? g_strdup_printf("%s — Lightcone", session->name) : g_strdup("Lightcone");

    if (g_set_object(&window->session, session)) {
        lc_trace_actions_set_session(window->actions, session);
        g_object_notify_by_pspec(G_OBJECT(window), session_property);
    }
    gtk_window_set_title(GTK_WINDOW(window), title);
    gtk_stack_set_visible_child_name(window->pages, session ? "workbench" : "start");
    list_traces(window);

    /* Keys would not get past a focus that was left on a hidden widget. */
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));
    if (session != NULL &&
        (focus == NULL || !gtk_widget_get_mapped(focus) ||
         gtk_widget_is_ancestor(focus, GTK_WIDGET(window->tabs)) || focus == GTK_WIDGET(window->tabs)))
        focus_diagram(window);
}

static void close_view(GtkWidget *view)
{
    GtkNotebook *tabs = GTK_NOTEBOOK(gtk_widget_get_ancestor(view, GTK_TYPE_NOTEBOOK));

    lc_session_close(lc_pane_get_session(view));
    gtk_notebook_remove_page(tabs, gtk_notebook_page_num(tabs, view));
}

static void add_tab(LcWindow *window, LcSession *session)
{
    GtkWidget *view = g_object_new(lc_trace_view_get_type(), "session", session, NULL);
    GtkWidget *label = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
    GtkWidget *close = g_object_new(GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "has-frame", FALSE,
                                    "focusable", FALSE, "tooltip-text", _("Close"), NULL);
    g_autofree char *name = lc_text_shorten(session->name, 32);

    lc_widget_set_accessible_name(close, _("Close"));
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(close_view), view);
    g_signal_connect_object(session, "problem", G_CALLBACK(show_problem), window, G_CONNECT_SWAPPED);
    gtk_box_append(GTK_BOX(label), gtk_label_new(name));
    gtk_box_append(GTK_BOX(label), close);
    gtk_notebook_set_current_page(window->tabs, gtk_notebook_append_page(window->tabs, view, label));
    gtk_notebook_set_tab_reorderable(window->tabs, view, TRUE);
}

void lc_window_open(LcWindow *window, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(LcWorkspace) workspace = lc_workspace_is_file(path) ? lc_workspace_read(path, &error) : NULL;

    if (error != NULL) {
        show_problem(window, error->message);
        return;
    }

    g_autofree char *trace_path = lc_load_identify(workspace ? workspace->trace_path : path);
    for (int tab = 0; tab < gtk_notebook_get_n_pages(window->tabs); tab++) {
        LcSession *session = session_of_tab(window, tab);

        if (strcmp(session->path, trace_path) != 0)
            continue;
        gtk_notebook_set_current_page(window->tabs, tab);
        if (workspace != NULL || session->failure != NULL)
            lc_session_reload(session, g_steal_pointer(&workspace));
        return;
    }

    g_autoptr(LcSession) session = lc_session_new(trace_path, g_steal_pointer(&workspace), window->options);
    add_tab(window, session);
}

void lc_window_open_all(LcWindow *window, const char *const *paths, gboolean uses_tabs)
{
    g_autoptr(GString) joined = g_string_new(NULL);

    for (; *paths != NULL; paths++) {
        if (uses_tabs || lc_workspace_is_file(*paths))
            lc_window_open(window, *paths);
        else
            g_string_append(g_string_append(joined, joined->len > 0 ? LC_PATH_JOINT : ""), *paths);
    }
    if (joined->len > 0)
        lc_window_open(window, joined->str);
}

static gboolean on_drop(LcWindow *window, const GValue *value)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (const GSList *file = g_value_get_boxed(value); file != NULL; file = file->next) {
        if (g_file_peek_path(file->data) != NULL)
            g_ptr_array_add(paths, (gpointer)g_file_peek_path(file->data));
        else
            show_problem(window, _("Only local files can be opened."));
    }
    lc_window_open_all(window, (const char *const *)paths->pdata, FALSE);
    return TRUE;
}

static void end_search(LcWindow *window)
{
    gtk_widget_set_visible(window->search_bar, FALSE);
    for (int tab = 0; tab < gtk_notebook_get_n_pages(window->tabs); tab++) {
        if (session_of_tab(window, tab)->trace != NULL)
            lc_session_search(session_of_tab(window, tab), NULL);
    }
    focus_diagram(window);
}

static void open_chosen(gpointer window, const char *path)
{
    g_auto(GStrv) paths = lc_paths_split(path);

    lc_window_open_all(window, (const char *const *)paths, FALSE);
}

static void on_open(GtkWidget *widget, const char *name, GVariant *parameter)
{
    gboolean wants_folder = strcmp(name, "win.open-folder") == 0;

    if (parameter != NULL) {
        lc_window_open(LC_WINDOW(widget), g_variant_get_bytestring(parameter));
        return;
    }

    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
        wants_folder ? _("Open Trace Folder") : _("Open Trace Files, Archive or Workspace"),
        GTK_WINDOW(widget),
        wants_folder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    gtk_file_chooser_set_select_multiple(GTK_FILE_CHOOSER(chooser), !wants_folder);
    lc_file_chooser_run(chooser, open_chosen, widget);
}

static void on_tab_action(GtkWidget *widget, const char *name, GVariant *parameter G_GNUC_UNUSED)
{
    LcWindow *window = LC_WINDOW(widget);
    int count = gtk_notebook_get_n_pages(window->tabs);
    int current = gtk_notebook_get_current_page(window->tabs);

    if (count == 0)
        return;
    if (strcmp(name, "win.close-tab") == 0) {
        close_view(gtk_notebook_get_nth_page(window->tabs, current));
    } else if (strcmp(name, "win.search") == 0) {
        gtk_widget_set_visible(window->search_bar, TRUE);
        gtk_widget_grab_focus(window->search_bar);
    } else if (strcmp(name, "win.end-search") == 0) {
        end_search(window);
    } else {
        int step = strcmp(name, "win.next-tab") == 0       ? 1
                   : strcmp(name, "win.previous-tab") == 0 ? count - 1
                                                           : 0;

        gtk_notebook_set_current_page(window->tabs, (current + step) % count);
        focus_diagram(window);
    }
}

static void on_show_pane(GtkWidget *widget, const char *name G_GNUC_UNUSED, GVariant *parameter)
{
    int page = lc_text_choose(g_variant_get_string(parameter, NULL),
                              (const char *[]){"events", "source", "problems", "bookmarks", "check", "races",
                                               "waits", "path", "stats", "compare", NULL},
                              "", NULL);

    g_settings_set_boolean(lc_settings(), "show-details", TRUE);
    gtk_notebook_set_current_page(LC_WINDOW(widget)->details, page);
}

static void on_dialog(GtkWidget *widget, const char *name, GVariant *parameter G_GNUC_UNUSED)
{
    if (strcmp(name, "win.preferences") == 0) {
        lc_preferences_show(GTK_WINDOW(widget));
    } else if (strcmp(name, "win.shortcuts") == 0) {
        g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(LC_RESOURCE("ui/shortcuts.ui"));
        GtkWindow *dialog = GTK_WINDOW(gtk_builder_get_object(builder, "dialog"));

        gtk_window_set_transient_for(dialog, GTK_WINDOW(widget));
        gtk_window_present(dialog);
    } else {
        gtk_show_about_dialog(GTK_WINDOW(widget), "program-name", "Lightcone", "version", PACKAGE_VERSION,
                              "logo-icon-name", LC_APP_ID, "license-type", GTK_LICENSE_MIT_X11, "comments",
                              _("Shows what could have caused what in a run of many processes"), NULL);
    }
}

static void list_samples(LcWindow *window)
{
    static const char *const samples[][3] = {
        {"nope/halo", N_("Halo exchange"), N_("Watch a light cone widen")},
        {"nope/master-workers", N_("Master and workers"), N_("Wildcard receives that race")},
        {"nope/ring", N_("Token ring"), N_("Nothing is concurrent")},
        {"mpi/stencil", N_("A recorded stencil"), N_("Non-blocking calls and collectives")},
        {"mpi/hang", N_("A run that hangs"), N_("See where each rank is blocked")},
        {"text/lecture.txt", N_("A scenario"), N_("Ten lines of text, with both clocks")},
        {"text/browser.json", N_("A Chrome trace"), N_("Follow a click through three threads")},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *path = lc_sample_path(samples[i][0]);

        gtk_list_box_append(window->samples, lc_path_row_new(_(samples[i][1]), _(samples[i][2]), path));
    }
}

static void follow_side_panes(LcWindow *window)
{
    gtk_widget_set_visible(window->side, gtk_widget_get_visible(window->properties) ||
                                             gtk_widget_get_visible(window->legend));
}

static void bind_layout(LcWindow *window)
{
    GSettings *settings = lc_settings();
    int width;
    int height;

    lc_settings_add_actions(GTK_WIDGET(window), (const char *[]){"show-explorer", "show-details",
                                                                 "show-properties", "show-legend", NULL});
    g_settings_bind(settings, "show-explorer", window->explorer, "visible", G_SETTINGS_BIND_GET);
    g_settings_bind(settings, "show-details", window->details, "visible", G_SETTINGS_BIND_GET);
    g_settings_bind(settings, "show-properties", window->properties, "visible", G_SETTINGS_BIND_GET);
    g_settings_bind(settings, "show-legend", window->legend, "visible", G_SETTINGS_BIND_GET);
    gtk_notebook_set_current_page(window->details, g_settings_get_int(settings, "details-page"));
    g_settings_get(settings, "window-size", "(ii)", &width, &height);
    gtk_window_set_default_size(GTK_WINDOW(window), width, height);
    if (g_settings_get_boolean(settings, "window-maximized"))
        gtk_window_maximize(GTK_WINDOW(window));
    lc_dock_remember_size(window->explorer, "explorer-width");
    lc_dock_remember_size(window->side, "side-width");
    lc_dock_remember_size(window->legend, "legend-height");
    lc_dock_remember_size(GTK_WIDGET(window->details), "details-height");
}

static gboolean lc_window_close_request(GtkWindow *base)
{
    LcWindow *window = LC_WINDOW(base);
    int width;
    int height;

    gtk_window_get_default_size(base, &width, &height);
    g_settings_set(lc_settings(), "window-size", "(ii)", width, height);
    g_settings_set_boolean(lc_settings(), "window-maximized", gtk_window_is_maximized(base));
    g_settings_set_int(lc_settings(), "details-page", gtk_notebook_get_current_page(window->details));
    for (int tab = 0; tab < gtk_notebook_get_n_pages(window->tabs); tab++)
        lc_session_close(session_of_tab(window, tab));

    /* Now, because a notebook that once had the focus asks for its window when a page goes. */
    lc_trace_actions_set_session(g_steal_pointer(&window->actions), NULL);
    while (gtk_notebook_get_n_pages(window->tabs) > 0)
        gtk_notebook_remove_page(window->tabs, 0);
    while (gtk_notebook_get_n_pages(window->details) > 0)
        gtk_notebook_remove_page(window->details, 0);
    return GTK_WINDOW_CLASS(lc_window_parent_class)->close_request(base);
}

static void lc_window_dispose(GObject *object)
{
    LcWindow *window = LC_WINDOW(object);

    if (window->actions != NULL)
        lc_trace_actions_set_session(g_steal_pointer(&window->actions), NULL);
    g_clear_object(&window->session);
    G_OBJECT_CLASS(lc_window_parent_class)->dispose(object);
}

static void lc_window_get_property(GObject *object, guint id G_GNUC_UNUSED, GValue *value,
                                   GParamSpec *property G_GNUC_UNUSED)
{
    g_value_set_object(value, LC_WINDOW(object)->session);
}

static void install_actions(GtkWidgetClass *klass)
{
    gtk_widget_class_install_action(klass, "win.open", NULL, on_open);
    gtk_widget_class_install_action(klass, "win.open-folder", NULL, on_open);
    gtk_widget_class_install_action(klass, "win.open-path", "ay", on_open);
    gtk_widget_class_install_action(klass, "win.show-pane", "s", on_show_pane);
    for (const char *const *name =
             (const char *[]){"win.close-tab", "win.next-tab", "win.previous-tab", "win.focus-diagram",
                              "win.search", "win.end-search", NULL};
         *name; name++)
        gtk_widget_class_install_action(klass, *name, NULL, on_tab_action);
    for (const char *const *name = (const char *[]){"win.preferences", "win.shortcuts", "win.about", NULL};
         *name; name++)
        gtk_widget_class_install_action(klass, *name, NULL, on_dialog);
}

static void lc_window_class_init(LcWindowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    const GType panes[] = {
        lc_bookmarks_pane_get_type(), lc_events_pane_get_type(),    lc_legend_pane_get_type(),
        lc_problems_pane_get_type(),  lc_processes_pane_get_type(), lc_properties_pane_get_type(),
        lc_search_bar_get_type(),     lc_source_pane_get_type(),    lc_status_bar_get_type(),
        lc_report_pane_get_type(),    lc_stats_pane_get_type()};

    for (gsize i = 0; i < G_N_ELEMENTS(panes); i++)
        g_type_ensure(panes[i]);
    G_OBJECT_CLASS(klass)->dispose = lc_window_dispose;
    G_OBJECT_CLASS(klass)->get_property = lc_window_get_property;
    GTK_WINDOW_CLASS(klass)->close_request = lc_window_close_request;
    session_property = g_param_spec_object("session", NULL, NULL, LC_TYPE_SESSION, G_PARAM_READABLE);
    g_object_class_install_property(G_OBJECT_CLASS(klass), 1, session_property);
    install_actions(widget_class);
    gtk_widget_class_set_template_from_resource(widget_class, LC_RESOURCE("ui/window.ui"));
    gtk_widget_class_bind_template_child(widget_class, LcWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, tabs);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, details);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, explorer);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, side);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, properties);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, legend);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, search_bar);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, problem_bar);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, problem);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, open_list);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, recent_list);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, recent_section);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, samples);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, start_recent);
    gtk_widget_class_bind_template_child(widget_class, LcWindow, start_recent_section);
    gtk_widget_class_bind_template_callback(widget_class, follow_tabs);
    gtk_widget_class_bind_template_callback(widget_class, on_problem_closed);
}

static void lc_window_init(LcWindow *window)
{
    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

    gtk_widget_init_template(GTK_WIDGET(window));
    window->actions = lc_trace_actions_add(GTK_WINDOW(window));
    g_signal_connect_swapped(window->properties, "notify::visible", G_CALLBACK(follow_side_panes), window);
    g_signal_connect_swapped(window->legend, "notify::visible", G_CALLBACK(follow_side_panes), window);
    g_signal_connect_object(lc_settings(), "changed::recent-traces", G_CALLBACK(list_traces), window,
                            G_CONNECT_SWAPPED);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), window);
    gtk_widget_add_controller(GTK_WIDGET(window), GTK_EVENT_CONTROLLER(drop));
    bind_layout(window);
    list_samples(window);
    follow_tabs(window);
}

LcWindow *lc_window_new(GtkApplication *application, const LcLoadOptions *options)
{
    LcWindow *window = g_object_new(LC_TYPE_WINDOW, "application", application, NULL);

    window->options = options;
    return window;
}
