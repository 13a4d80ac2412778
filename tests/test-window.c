/* The window, worked with a real pointer and keyboard. GTK's warnings are fatal. */
#include "support/lc-driver.h"

#include "gui/lc-application.h"
#include "gui/lc-diagram-private.h"

#include <gtksourceview/gtksource.h>

typedef struct {
    LcWindow *window;
    LcSession *session;
    GtkWidget *diagram;
} Bench;

static Bench look_at(LcWindow *window)
{
    LcSession *session = lc_driver_settle(window);

    return (Bench){window, session, lc_driver_find(window, lc_diagram_get_type())};
}

static Bench open_path(const char *path)
{
    return look_at(lc_driver_open_window(path));
}

/* With nothing remembered. */
static void start_afresh(void)
{
    g_autoptr(GSettingsSchema) schema = NULL;

    g_object_get(lc_settings(), "settings-schema", &schema, NULL);

    g_auto(GStrv) keys = g_settings_schema_list_keys(schema);
    for (GStrv key = keys; *key != NULL; key++)
        g_settings_reset(lc_settings(), *key);
    lc_test_expect(0, "", "rm -rf .local/state");
}

static Bench open_sample(const char *name)
{
    start_afresh();
    return open_path(lc_test_copy_sample(name));
}

static LcPoint point_of(const Bench *bench, const char *event)
{
    LcPlace place = lc_scene_place(bench->session->scene, lc_test_event(bench->session->trace, event));

    return (LcPoint){lc_viewport_x(&bench->session->viewport, (place.start + place.end) / 2),
                     lc_viewport_y(&bench->session->viewport, place.row)};
}

static void point_at(const Bench *bench, const char *event, const char *more)
{
    lc_driver_point(bench->diagram, point_of(bench, event).x, point_of(bench, event).y, more);
}

static void expect_focus(const Bench *bench, const char *event)
{
    LC_WAIT(bench->session->focus == lc_test_event(bench->session->trace, event));
}

#define expect_text(root, part) LC_WAIT(lc_driver_find_text(root, part) != NULL)

static double span(const Bench *bench)
{
    return bench->session->viewport.to - bench->session->viewport.from;
}

static void answer_chooser(LcWindow *window, const char *keys, const char *path)
{
    if (*keys != '\0')
        lc_driver_keys(keys);
    LC_WAIT(lc_driver_dialog(window) != NULL);
    lc_driver_spin(300);
    lc_driver_keys(gtk_file_chooser_get_action(GTK_FILE_CHOOSER(lc_driver_dialog(window))) ==
                           GTK_FILE_CHOOSER_ACTION_SAVE
                       ? "ctrl+a"
                       : "ctrl+l");
    lc_driver_type(path);

    /* The chooser ignores Enter until it has looked at the folder. */
    for (int tries = 0; tries < 20 && lc_driver_dialog(window) != NULL; tries++) {
        lc_driver_spin(300);
        if (lc_driver_dialog(window) != NULL)
            lc_driver_keys("Return");
    }
    LC_WAIT(gtk_window_is_active(GTK_WINDOW(window)));
}

static void test_start_page_and_tabs(void)
{
    start_afresh();

    LcWindow *window = lc_driver_open_window(NULL);
    lc_driver_click(lc_driver_find_text(window, "Token ring"));
    g_assert_cmpuint(lc_driver_settle(window)->trace->totals->n_events, ==, 16);
    g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(window)), ==, "ring — Lightcone");

    lc_test_copy_sample("halo");
    answer_chooser(window, "ctrl+o", lc_test_path("halo/trace.002"));
    LC_WAIT(strcmp(lc_driver_settle(window)->name, "halo") == 0);
    lc_driver_keys("ctrl+Page_Up");
    g_assert_cmpstr(lc_driver_settle(window)->name, ==, "ring");
    lc_driver_keys("ctrl+w ctrl+w");
    LC_WAIT(lc_window_get_session(window) == NULL);

    lc_driver_click(lc_driver_find_text(window, "halo"));
    g_assert_cmpstr(lc_driver_settle(window)->name, ==, "halo");
    lc_driver_close_window(window);
}

static void test_drop(void)
{
    start_afresh();

    LcWindow *window = lc_driver_open_window(NULL);
    g_autoptr(GFile) file = g_file_new_for_path(lc_test_copy_sample("ring"));
    g_autofree char *uri = g_file_get_uri(file);
    g_autoptr(GBytes) list = g_bytes_new_take(g_strconcat(uri, "\r\n", NULL), strlen(uri) + 2);
    g_autoptr(GdkContentProvider) content = gdk_content_provider_new_for_bytes("text/uri-list", list);
    GtkWidget *handle = lc_driver_find_text(window, "Open a trace, or drop one");

    gtk_widget_add_controller(handle, g_object_new(GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
    lc_driver_point(handle, 10, 5, "mousedown 1 sleep 0.2");
    for (int step = 1; step < 6; step++)
        lc_driver_point(handle, 10 - 40 * step, 5, "sleep 0.05");
    lc_driver_shell("xdotool mouseup 1");
    g_assert_cmpstr(lc_driver_settle(window)->name, ==, "ring");
    lc_driver_close_window(window);
}

static void test_zoom_and_pan(void)
{
    Bench bench = open_sample("halo");
    const LcViewport *viewport = &bench.session->viewport;
    double whole = span(&bench);
    double row_height = viewport->row_height;
    LcPoint anchor = point_of(&bench, "2:15");

    point_at(&bench, "2:15", "click --repeat 3 --delay 30 4");
    LC_WAIT(span(&bench) < whole / 1.6);
    g_assert_cmpfloat_with_epsilon(point_of(&bench, "2:15").x, anchor.x, 3);
    g_assert_cmpfloat(viewport->row_height, ==, row_height);

    double before = span(&bench);
    point_at(&bench, "2:15", "keydown ctrl click --repeat 2 --delay 30 4 keyup ctrl");
    LC_WAIT(viewport->row_height > row_height);
    g_assert_cmpfloat_with_epsilon(span(&bench), before, 1e-9);

    anchor = point_of(&bench, "2:15");
    lc_driver_drag(bench.diagram, 300, 200, 400, 200);
    g_assert_cmpfloat_with_epsilon(point_of(&bench, "2:15").x, anchor.x + 100, 2);
    lc_driver_keys("minus");
    LC_WAIT(span(&bench) > before * 1.2);
    lc_driver_keys("0");
    LC_WAIT(bench.session->fits_range && bench.session->fits_rows);

    lc_driver_drag(bench.diagram, lc_viewport_x(viewport, 5), 10, lc_viewport_x(viewport, 11), 10);
    g_assert_cmpfloat_with_epsilon(viewport->from, 5, 0.1);
    g_assert_cmpfloat_with_epsilon(viewport->to, 11, 0.1);
    g_assert_cmpstr(bench.session->hint, ==, "Measured: 6 Lamport steps");

    GtkWidget *strip = lc_driver_find(bench.window, lc_overview_strip_get_type());
    lc_driver_point(strip, gtk_widget_get_width(strip) - 30, 10, "click 1");
    LC_WAIT(viewport->to > 24);
    lc_driver_close_window(bench.window);
}

/* X has no way to fake a pinch, so this speaks for the gesture. */
static void test_pinch(void)
{
    Bench bench = open_sample("halo");
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(bench.diagram);
    double whole = span(&bench);

    point_at(&bench, "2:15", "");
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);

        if (GTK_IS_GESTURE_ZOOM(controller)) {
            g_signal_emit_by_name(controller, "scale-changed", 1.5);
            g_signal_emit_by_name(controller, "scale-changed", 2.0);
        }
    }
    g_assert_cmpfloat_with_epsilon(span(&bench), whole / 2, 1e-6);
    lc_driver_close_window(bench.window);
}

static void test_select(void)
{
    Bench bench = open_sample("halo");

    point_at(&bench, "2:15", "click 1");
    expect_focus(&bench, "2:15");
    expect_text(bench.window, "5, 14, 16, 13, 9, 3");
    expect_text(bench.window, "4 of 6 on this process; 30 in all");
    lc_driver_keys("Down");
    expect_focus(&bench, "3:12");
    lc_driver_keys("Right");
    expect_focus(&bench, "3:13");
    lc_driver_keys("Left alt+Right");
    expect_focus(&bench, "2:15");

    point_at(&bench, "4:0", "keydown ctrl click 1 keyup ctrl");
    expect_text(bench.window, "4:0 happened before 2:15");
    expect_text(bench.window, "4:0 → 3:3");
    point_at(&bench, "4:0", "keydown ctrl sleep 0.5 click 1 keyup ctrl");
    point_at(&bench, "5:8", "keydown ctrl click 1 keyup ctrl");
    expect_text(bench.window, "2:15 and 5:8 are concurrent");

    LcPoint first = point_of(&bench, "1:0");
    LcPoint last = point_of(&bench, "3:2");
    lc_driver_shell("xdotool keydown shift");
    lc_driver_drag(bench.diagram, first.x - 12, first.y - 12, last.x + 12, last.y + 12);
    lc_driver_shell("xdotool keyup shift");
    expect_text(bench.window, "9 events");
    lc_driver_keys("Escape");
    LC_WAIT(bench.session->selection->len == 0);

    /* The table selects too, and the axis switch keeps the selection in view. */
    lc_driver_click(lc_driver_find(bench.window, lc_event_table_get_type()));
    lc_driver_keys("End");
    expect_focus(&bench, "5:11");
    lc_driver_keys("plus plus plus t");
    LC_WAIT(bench.session->scene->axis == LC_AXIS_PHYSICAL);
    g_assert_false(bench.session->fits_range);
    g_assert_cmpfloat_with_epsilon(point_of(&bench, "5:11").x, bench.session->viewport.width / 2.0,
                                   bench.session->viewport.width / 2.0);
    lc_driver_close_window(bench.window);
}

static void test_search(void)
{
    Bench bench = open_sample("master-workers");

    lc_driver_keys("ctrl+f");
    lc_driver_type("kind=recv size>1024");
    expect_text(bench.window, "8 matches");
    lc_driver_keys("Return Return");
    expect_focus(&bench, "0:5");
    expect_text(bench.window, "2 of 8");
    lc_driver_keys("ctrl+a");
    lc_driver_type("kind=sned");
    expect_text(bench.window, "is not one of send");
    lc_driver_keys("ctrl+a");
    lc_driver_type("3:2");
    lc_driver_keys("Return");
    expect_focus(&bench, "3:2");
    lc_driver_keys("Escape");
    LC_WAIT(bench.session->matches == NULL && gtk_widget_has_focus(bench.diagram));
    lc_driver_close_window(bench.window);
}

static void test_processes(void)
{
    Bench bench = open_sample("halo");
    LcSession *session = bench.session;
    GtkWidget *list = lc_driver_find(bench.window, lc_processes_pane_get_type());

    lc_driver_point(bench.diagram, 20, lc_viewport_y(&session->viewport, 3), "click 3");
    expect_text(bench.window, "Process 3");
    expect_text(bench.window, "Hide Process");
    lc_driver_click(lc_driver_find_text(bench.window, "Hide Process"));
    LC_WAIT(session->scene->rows->n_rows == 5);

    /* The chain still leads through the hidden process. */
    point_at(&bench, "4:0", "click 1");
    point_at(&bench, "2:15", "keydown ctrl click 1 keyup ctrl");
    expect_text(bench.window, "4:0 happened before 2:15");
    lc_driver_keys("j");
    LC_WAIT(session->scene->rows->row_of_process[2] == session->scene->rows->row_of_process[4]);
    lc_driver_keys("r");
    LC_WAIT(session->scene->rows->is_plain);

    lc_driver_drag(bench.diagram, 20, lc_viewport_y(&session->viewport, 0), 20,
                   lc_viewport_y(&session->viewport, 2.5));
    LC_WAIT(session->scene->rows->row_of_process[0] == 2);
    lc_driver_keys("r");
    lc_driver_point(list, 80, 12, "click 1");
    lc_driver_keys("Down p");
    LC_WAIT(session->scene->rows->n_rows == 3);
    lc_driver_keys("o");
    LC_WAIT(session->scene->rows->n_rows == 1);
    lc_driver_point(list, 18, 12, "click 1");
    LC_WAIT(session->scene->rows->n_rows == 2);
    lc_driver_close_window(bench.window);
}

static void test_legend(void)
{
    Bench bench = open_sample("master-workers");
    GtkWidget *legend = lc_driver_find(bench.window, lc_legend_pane_get_type());

    lc_driver_click(lc_driver_find_text(legend, "Wildcard receives"));
    LC_WAIT(bench.session->scene->style.markers & LC_MARKER_WILDCARD);
    lc_driver_click(lc_driver_find_text(legend, "Same source line"));
    point_at(&bench, "0:3", "click 1");
    LC_WAIT(bench.session->scene->lens.marks_site && bench.session->scene->lens.site_line == 16);

    lc_driver_click(lc_driver_find(legend, GTK_TYPE_MENU_BUTTON));
    LC_WAIT(lc_driver_find(legend, GTK_TYPE_POPOVER) != NULL);
    lc_driver_click(gtk_widget_get_next_sibling(
        lc_driver_find(lc_driver_find(legend, GTK_TYPE_POPOVER), GTK_TYPE_BUTTON)));
    LC_WAIT(bench.session->scene->style.kinds[LC_KIND_SEND].glyph == LC_GLYPH_SQUARE);
    lc_driver_point(lc_driver_find(legend, GTK_TYPE_COLOR_CHOOSER_WIDGET), 130, 10, "click 1");
    LC_WAIT(bench.session->scene->style.kinds[LC_KIND_SEND].color != 0);
    lc_driver_keys("Escape");
    lc_driver_click(lc_driver_find(legend, GTK_TYPE_CHECK_BUTTON));
    LC_WAIT(bench.session->scene->style.kinds[LC_KIND_SEND].is_hidden);

    g_settings_set_string(lc_settings(), "theme", "dark");
    LC_WAIT(bench.session->scene->style.is_dark);
    lc_driver_close_window(bench.window);
}

static gboolean shows_line(LcWindow *window, int line)
{
    GtkTextView *view = lc_driver_find(window, GTK_SOURCE_TYPE_VIEW);
    GtkTextIter cursor;

    if (view != NULL)
        gtk_text_buffer_get_iter_at_mark(gtk_text_view_get_buffer(view), &cursor,
                                         gtk_text_buffer_get_insert(gtk_text_view_get_buffer(view)));
    return view != NULL && gtk_text_iter_get_line(&cursor) + 1 == line;
}

static void test_source(void)
{
    Bench bench = open_sample("ring");

    lc_test_expect(0, "", "mkdir -p code && mv ring/ring.c code");
    point_at(&bench, "1:1", "click 1");
    lc_driver_keys("alt+2");
    expect_text(bench.window, "line 21 of ring.c. Where is that file?");
    answer_chooser(bench.window, "alt+f", lc_test_path("code"));
    LC_WAIT(shows_line(bench.window, 21));
    point_at(&bench, "1:0", "click 1");
    LC_WAIT(shows_line(bench.window, 19));
    lc_driver_close_window(bench.window);
}

static void test_errors_stay_in_the_window(void)
{
    start_afresh();
    lc_test_copy_sample("ring");
    lc_test_expect(
        0, "", "truncate -s 218 ring/trace.000 && echo hello >notes.txt && echo '<broken' >bad.lightcone");

    Bench bench = open_path(lc_test_path("ring"));
    lc_driver_click(lc_driver_find_text(bench.window, "The trace is damaged"));
    expect_text(bench.window, "trace.000: offset 198: the file is cut off");
    lc_driver_click(lc_driver_find_text(bench.window, "trace.000: offset 198"));
    expect_focus(&bench, "0:2");

    lc_window_open(bench.window, lc_test_path("bad.lightcone"));
    expect_text(bench.window, "bad.lightcone: line ");
    lc_window_open(bench.window, lc_test_path("notes.txt"));
    expect_text(bench.window, "notes.txt: not a trace in a known format");
    lc_driver_keys("plus t h ctrl+e ctrl+w");
    g_assert_cmpstr(lc_driver_settle(bench.window)->name, ==, "ring");
    lc_driver_close_window(bench.window);
}

static void test_outputs(void)
{
    Bench bench = open_sample("halo");

    lc_driver_keys("plus plus");
    answer_chooser(bench.window, "ctrl+e", lc_test_path("view.svg"));
    answer_chooser(bench.window, "ctrl+shift+e", lc_test_path("whole"));
    LC_WAIT(g_file_test(lc_test_path("whole.svg"), G_FILE_TEST_EXISTS));
    lc_test_expect(0, "60\n", "grep -c 'class=\"message\"' whole.svg");
    lc_test_expect(0, "", "n=$(grep -c 'class=\"message\"' view.svg) && [ $n -gt 10 ] && [ $n -lt 45 ]");
    answer_chooser(bench.window, "ctrl+e", lc_test_path("view.xyz"));
    expect_text(bench.window, "the name must end in");

    lc_driver_keys("ctrl+c");
    LC_WAIT(g_strcmp0(bench.session->hint, "Copied the view") == 0);
    g_assert_true(lc_driver_shell(
        "xclip -o -selection clipboard -t image/png >copy.png && head -c 4 copy.png | grep -q PNG"));

    answer_chooser(bench.window, "ctrl+shift+s", lc_test_path("copy.traces"));
    LC_WAIT(g_file_test(lc_test_path("copy.traces"), G_FILE_TEST_EXISTS));
    lc_test_expect(0, "", "diff -r -x '*.c' halo copy.traces");

    /* The only printer is "Print to File", which writes into the current folder. */
    g_assert_no_errno(chdir(g_get_home_dir()));
    lc_driver_keys("ctrl+p");
    LC_WAIT(lc_driver_dialog(bench.window) != NULL);
    expect_text(lc_driver_dialog(bench.window), "Print to File");
    lc_driver_click(lc_driver_find_text(lc_driver_dialog(bench.window), "Print to File"));
    expect_text(lc_driver_dialog(bench.window), "output.pdf");
    lc_driver_keys("alt+p");
    LC_WAIT(lc_driver_shell("pdftotext output.pdf - 2>/dev/null | grep -q Lamport"));
    lc_driver_close_window(bench.window);
}

static void test_dialogs(void)
{
    Bench bench = open_sample("ring");

    lc_driver_keys("ctrl+question");
    LC_WAIT(lc_driver_dialog(bench.window) != NULL);
    expect_text(lc_driver_dialog(bench.window), "Fit all");
    lc_driver_keys("Escape");
    LC_WAIT(gtk_window_is_active(GTK_WINDOW(bench.window)));
    lc_driver_keys("ctrl+comma");
    LC_WAIT(lc_driver_dialog(bench.window) != NULL);
    lc_driver_click(lc_driver_find_text(lc_driver_dialog(bench.window), "Start with a grid"));
    LC_WAIT(g_settings_get_boolean(lc_settings(), "start-with-grid"));
    lc_driver_keys("Escape");
    lc_driver_close_window(bench.window);
}

static void expect_work(const Bench *bench, double from)
{
    g_assert_cmpint(bench->session->scene->axis, ==, LC_AXIS_PHYSICAL);
    g_assert_cmpfloat_with_epsilon(bench->session->viewport.from, from, 1e-6);
    g_assert_cmpuint(bench->session->scene->rows->row_of_process[2], ==, 1);
    g_assert_cmpstr(lc_bookmarks_find(bench->session->bookmarks, (LcEventPlace){2, 15})->note, ==,
                    "late <again> & again");
    expect_focus(bench, "2:15");
}

static void test_restore(void)
{
    Bench bench = open_sample("halo");

    point_at(&bench, "2:15", "click 1");
    lc_driver_keys("t plus alt+Up b");
    lc_driver_type("late <again> & again");
    lc_driver_keys("F6 F9");

    GtkWidget *side = gtk_widget_get_parent(lc_driver_find(bench.window, lc_legend_pane_get_type()));
    lc_driver_spin(600);
    lc_driver_drag(side, -1, 200, -61, 200);
    LC_WAIT(g_settings_get_int(lc_settings(), "side-width") > 340);

    double from = bench.session->viewport.from;
    g_autoptr(LcTrace) before = lc_trace_ref(bench.session->trace);
    lc_driver_keys("F5");
    LC_WAIT(bench.session->trace != before);
    expect_work(&bench, from);
    answer_chooser(bench.window, "ctrl+s", lc_test_path("shared.lightcone"));
    lc_driver_close_window(bench.window);

    bench = open_path(lc_test_path("halo"));
    expect_work(&bench, from);
    g_assert_null(lc_driver_find(bench.window, lc_processes_pane_get_type()));
    g_assert_cmpint(gtk_widget_get_width(lc_driver_find(bench.window, lc_legend_pane_get_type())), ==,
                    g_settings_get_int(lc_settings(), "side-width"));
    lc_driver_close_window(bench.window);

    /* A colleague has both somewhere else. */
    start_afresh();
    lc_test_expect(0, "", "mkdir colleague && mv halo shared.lightcone colleague");
    bench = open_path(lc_test_path("colleague/shared.lightcone"));
    expect_work(&bench, from);
    lc_driver_close_window(bench.window);
}

static void click_line(LcWindow *window, const char *keys, const char *text)
{
    lc_driver_keys(keys);
    LC_WAIT(lc_driver_find_text(window, text) != NULL);
    lc_driver_spin(100);
    lc_driver_click(lc_driver_find_text(window, text));
}

static void test_answers(void)
{
    start_afresh();

    LcWindow *window = lc_driver_open_window(lc_test_sample("../mpi/farm"));
    LcSession *session = lc_driver_settle(window);

    click_line(window, "alt+5", "warning: The wildcard");
    LC_WAIT(session->focus == lc_test_event(session->trace, "0:2"));
    click_line(window, "alt+6", "(0:4) took");
    LC_WAIT(session->focus == lc_test_event(session->trace, "0:4"));
    g_assert_cmpuint(session->answers.arrows->len, ==, 2);
    click_line(window, "alt+7", "in collectives");
    LC_WAIT(session->focus == lc_test_event(session->trace, "3:1"));
    lc_driver_keys("alt+8");
    LC_WAIT(session->answers.path != NULL);
    lc_driver_click(lc_driver_find_text(window, "Highlight in"));
    LC_WAIT(session->answers.path == NULL);
    lc_driver_keys("alt+9");
    LC_WAIT(lc_driver_find(window, lc_stats_pane_get_type()) != NULL);
    lc_stats_pane_write(session, lc_test_path("stats.svg"));
    LC_WAIT(g_file_test(lc_test_path("stats.svg"), G_FILE_TEST_EXISTS));

    lc_session_compare(session, lc_test_sample("../mpi/stencil"));
    click_line(window, "alt+0", "The runs part");
    LC_WAIT(session->other->focus != LC_NO_EVENT);
    g_assert_cmpuint(session->answers.differences->len, ==, 4);
    g_assert_cmpuint(session->other->answers.differences->len, ==, 4);
    lc_session_zoom(session->other, 3, 1);
    g_assert_false(session->fits_range);
    g_assert_cmpfloat(session->viewport.to, ==, session->other->viewport.to);
    lc_driver_click(lc_driver_find_text(window, "Stop Comparing"));
    LC_WAIT(session->other == NULL);
    lc_driver_keys("alt+1");
    lc_driver_close_window(window);
}

static void test_recording(void)
{
    start_afresh();

    LcWindow *window = lc_driver_open_window(NULL);
    lc_driver_click(lc_driver_find_text(window, "A run that hangs"));

    Bench bench = look_at(window);
    point_at(&bench, "2:4", "click 1");
    expect_text(window, "unfinished");
    expect_text(window, "hang.c");
    lc_driver_keys("alt+3");
    expect_text(window, "the rank did not finish");
    lc_driver_close_window(window);
}

#ifdef HAVE_OTF2
static void test_lanes(void)
{
    start_afresh();

    Bench bench = open_path(SOURCE_FOLDER "/traces/mpi/farm");
    gtk_widget_activate_action(GTK_WIDGET(bench.window), "trace.convert", "s", "otf2");
    answer_chooser(bench.window, "", lc_test_path("farm"));
    expect_text(bench.window, "OTF2 cannot hold");
    lc_driver_close_window(bench.window);

    /* Each process has one level of slices, and a small trace starts expanded. */
    bench = open_path(lc_test_path("farm"));
    lc_driver_keys("t");
    LC_WAIT(bench.session->scene->rows->n_rows == 8);
    lc_driver_point(bench.diagram, LC_EXPANDER_X, lc_viewport_y(&bench.session->viewport, 2), "click 1");
    LC_WAIT(bench.session->scene->rows->n_rows == 7);
    lc_driver_keys("shift+e");
    LC_WAIT(bench.session->scene->rows->n_rows == 8);
    lc_driver_keys("shift+e");
    LC_WAIT(bench.session->scene->rows->n_rows == 4);
    lc_driver_point(bench.diagram, bench.session->viewport.left - 12,
                    lc_viewport_y(&bench.session->viewport, 3), "click 1");
    lc_driver_keys("e");
    LC_WAIT(lc_rows_has_lanes(bench.session->scene->rows, 3));
    lc_driver_close_window(bench.window);

    bench = open_path(lc_test_path("farm"));
    g_assert_cmpuint(bench.session->scene->rows->n_rows, ==, 5);
    lc_driver_close_window(bench.window);
}
#endif

static void test_kept_work_is_never_lost(void)
{
    Bench bench = open_sample("ring");
    g_autofree char *path = lc_workspace_automatic_path(bench.session->path);
    g_autoptr(LcWorkspace) other = lc_session_capture(bench.session);

    /* Another window adds a bookmark meanwhile. */
    lc_bookmarks_set(other->bookmarks, (LcEventPlace){3, 3}, "theirs");
    lc_test_expect(0, "", "mkdir -p .local/state/lightcone");
    g_assert_true(lc_workspace_write(other, path, NULL));
    lc_driver_keys("Right b");
    lc_driver_close_window(bench.window);
    lc_test_expect(0, "2\n", "grep -c '<bookmark' '%s'", path);

    lc_test_expect(0, "", "sed -i 's/workspace version=\"1\"/workspace version=\"9\"/' '%s' && cp '%s' newer",
                   path, path);
    bench = open_path(lc_test_path("ring"));
    expect_text(bench.window, "has version 9");
    lc_driver_keys("plus");
    lc_driver_close_window(bench.window);
    lc_test_expect(0, "", "cmp newer '%s'", path);
}

static void test_large_trace(void)
{
    const char *path = lc_test_simulate("stencil", LC_QUICK_PROCESSES + 600, 1500000);

    start_afresh();

    /* Cancelled and closed before the main loop can see the load end. */
    LcWindow *window = lc_driver_open_window(NULL);
    lc_window_open(window, path);
    gtk_widget_activate_action(GTK_WIDGET(window), "trace.cancel", NULL);
    expect_text(window, "Loading was cancelled");
    gtk_widget_activate_action(GTK_WIDGET(window), "trace.reload", NULL);
    g_assert_nonnull(lc_session_activity(lc_window_get_session(window)));
    gtk_widget_activate_action(GTK_WIDGET(window), "win.close-tab", NULL);
    lc_window_open(window, path);
    gtk_window_close(GTK_WINDOW(window));
    lc_jobs_wait();

    Bench bench = open_path(path);
    LC_WAIT(LC_DIAGRAM(bench.diagram)->texture != NULL);
    lc_driver_keys("ctrl+f");
    lc_driver_type("700:50");
    lc_driver_keys("Return");
    expect_focus(&bench, "700:50");
    expect_text(bench.window, "Copy all");
    g_assert_cmpfloat(bench.session->viewport.row_height, >, 10);
    lc_driver_keys("Escape p");
    LC_WAIT(bench.session->scene->rows->n_rows == 5);

    lc_session_search(bench.session, "size>8");
    lc_session_cancel_activity(bench.session);
    lc_jobs_wait();
    g_assert_null(bench.session->matches);
    lc_driver_close_window(bench.window);
}

static void test_real_run(void)
{
    const char *path = lc_test_shared("traces/nope/wrf-16");

    if (path == NULL)
        return;
    start_afresh();

    Bench bench = open_path(path);
    lc_driver_keys("Right End");
    LC_WAIT(bench.session->findings.cone != NULL &&
            lc_trace_lamport(bench.session->trace, bench.session->focus) > 4200);
    lc_driver_close_window(bench.window);
}

/* The programs as users start them, here on a HiDPI screen. */
static void test_programs(void)
{
    start_afresh();
    lc_test_expect(2, "", "env -u DISPLAY -u GDK_BACKEND lightcone view traces/nope/ring");
    g_assert_true(lc_driver_shell(
        "GDK_SCALE=2 lightcone view traces/nope/ring --time-unit us & "
        "xdotool search --sync --onlyvisible --name '^ring ' windowactivate --sync && "
        "until grep -qs 'selected' .local/state/lightcone/*; do xdotool key Right; sleep 0.3; done; "
        "xdotool key ctrl+q && wait $! && grep -q 'tick-ns=\"1000\"' .local/state/lightcone/*"));
}

static void click_mark(const Bench *bench, double time, double row)
{
    lc_driver_point(bench->diagram, lc_viewport_x(&bench->session->viewport, time),
                    lc_viewport_y(&bench->session->viewport, row), "click 1");
}

static void test_marks_and_categories(void)
{
    start_afresh();

    Bench bench = open_path(SOURCE_FOLDER "/traces/text/browser.json");
    lc_driver_keys("t");
    LC_WAIT(bench.session->scene->rows->n_rows == 10);
    click_mark(&bench, 100000, 0.7);
    expect_text(bench.window, "Slice on process Browser");
    expect_text(bench.window, "412");
    click_mark(&bench, 2300000, 5.7);
    expect_text(bench.window, "measure\nonClick\ndispatch");

    GtkWidget *legend = lc_driver_find(bench.window, lc_legend_pane_get_type());
    lc_driver_click(lc_driver_find_text(legend, "input"));
    LC_WAIT(bench.session->scene->hidden_categories != NULL);
    click_mark(&bench, 100000, 0.7);
    expect_text(bench.window, "Click an event");
    gtk_widget_activate_action(GTK_WIDGET(bench.window), "trace.convert", "s", "systrace");
    answer_chooser(bench.window, "", lc_test_path("some.txt"));
    expect_text(bench.window, "systrace cannot hold");
    lc_test_expect(0, "B|20|Layout\n", "grep -o -e 'B|.*HandleClick' -e 'B|.*Layout' some.txt");
    lc_driver_close_window(bench.window);

    bench = open_path(SOURCE_FOLDER "/traces/text/browser.json");
    g_assert_cmpstrv(bench.session->style.hidden_categories, ((const char *[]){"input", NULL}));
    lc_driver_close_window(bench.window);
}

static void test_pattern(void)
{
    const char *path = lc_test_text("odd.log", "a says hi {\"a\":1}\nb says ho {\"a\":1,\"b\":1}\n");

    start_afresh();

    LcWindow *window = lc_driver_open_window(path);
    LC_WAIT(lc_driver_dialog(window) != NULL);
    expect_text(lc_driver_dialog(window), "0 entries");
    lc_driver_type("(?<host>.) says (?<event>..) ");
    expect_text(lc_driver_dialog(window), "lacks the group");
    lc_driver_type("(?<clock>.*)");
    expect_text(lc_driver_dialog(window), "2 entries");
    lc_driver_keys("Return");
    LC_WAIT(lc_window_get_session(window)->trace != NULL);
    g_assert_cmpuint(lc_driver_settle(window)->trace->totals->n_messages, ==, 1);
    lc_driver_close_window(window);

    /* The pattern is kept, and several traces share a tab and a workspace. */
    Bench bench = open_path(path);
    g_assert_cmpuint(bench.session->trace->totals->n_messages, ==, 1);
    lc_window_open_all(bench.window,
                       (const char *[]){SOURCE_FOLDER "/traces/text/lecture.txt",
                                        SOURCE_FOLDER "/traces/text/bank.log", NULL},
                       FALSE);
    bench = look_at(bench.window);
    g_assert_cmpstr(bench.session->name, ==, "lecture.txt + 1");
    g_assert_cmpint(bench.session->style.labels, ==, LC_LABELS_ALL);
    answer_chooser(bench.window, "ctrl+s", lc_test_path("both.lightcone"));
    LC_WAIT(g_file_test(lc_test_path("both.lightcone"), G_FILE_TEST_EXISTS));
    lc_test_expect(0, "6\n", "lightcone info both.lightcone | grep ^processes | cut -f 2");
    lc_driver_close_window(bench.window);
}

int main(int argc, char **argv)
{
    lc_driver_start_display(NULL);
    lc_test_init(&argc, &argv);
    lc_driver_start_application();
    g_test_add_func("/window/start-page-and-tabs", test_start_page_and_tabs);
    g_test_add_func("/window/drop", test_drop);
    g_test_add_func("/window/zoom-and-pan", test_zoom_and_pan);
    g_test_add_func("/window/pinch", test_pinch);
    g_test_add_func("/window/select", test_select);
    g_test_add_func("/window/search", test_search);
    g_test_add_func("/window/processes", test_processes);
    g_test_add_func("/window/legend", test_legend);
    g_test_add_func("/window/source", test_source);
    g_test_add_func("/window/errors-stay-in-the-window", test_errors_stay_in_the_window);
    g_test_add_func("/window/outputs", test_outputs);
    g_test_add_func("/window/dialogs", test_dialogs);
    g_test_add_func("/window/restore", test_restore);
    g_test_add_func("/window/answers", test_answers);
    g_test_add_func("/window/recording", test_recording);
#ifdef HAVE_OTF2
    g_test_add_func("/window/lanes", test_lanes);
#endif
    g_test_add_func("/window/marks-and-categories", test_marks_and_categories);
    g_test_add_func("/window/pattern", test_pattern);
    g_test_add_func("/window/kept-work-is-never-lost", test_kept_work_is_never_lost);
    g_test_add_func("/window/large-trace", test_large_trace);
    g_test_add_func("/window/real-run", test_real_run);
    g_test_add_func("/window/programs", test_programs);

    int status = g_test_run();
    lc_application_finish();
    return status;
}
