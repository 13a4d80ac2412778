/* What one analysis found. It runs when the pane shows, and each line leads to its place. */
#include "gui/lc-pane.h"

#include "analysis/lc-check.h"
#include "analysis/lc-diff.h"
#include "analysis/lc-path.h"
#include "analysis/lc-races.h"
#include "analysis/lc-waits.h"
#include "base/lc-text.h"
#include "gui/lc-widgets.h"

#define MOST_ROWS 200U

typedef enum { CHECK, RACES, WAITS, PATH, COMPARE, N_ANALYSES } Analysis;

static const struct {
    const char *name;
    const char *if_none;
    const char *views[4];
} analyses[N_ANALYSES] = {
    {"check", N_("No errors or warnings."), {NULL}},
    {"races", N_("No wildcard could have taken another message."), {NULL}},
    {"waits",
     N_("No call waited for another process."),
     {N_("By Call Site"), N_("By Process"), N_("By Culprit")}},
    {"path", N_("The path takes no time."), {N_("By Function"), N_("By Process"), N_("Step by Step")}},
    {"compare", N_("The runs are equal."), {NULL}},
};

typedef struct {
    Analysis analysis;
    guint view;
    LcTrace *trace;
    LcTrace *other;
    LcReport *report;
    GArray *path;
} Answer;

struct _LcReportPane {
    LcPane parent;

    GtkListBox *list;
    GtkLabel *notice;
    GtkWidget *tools;
    GtkDropDown *views;
    GtkCheckButton *highlight;
    GtkWidget *comparing;
    GtkWidget *stop;
    Analysis analysis;
    Answer shown;
    LcJob job;
};

G_DEFINE_FINAL_TYPE(LcReportPane, lc_report_pane, LC_TYPE_PANE)

static void answer_clear(Answer *answer)
{
    g_clear_pointer(&answer->report, lc_report_free);
    g_clear_pointer(&answer->path, g_array_unref);
    g_clear_pointer(&answer->trace, lc_trace_unref);
    g_clear_pointer(&answer->other, lc_trace_unref);
}

static void answer_free(gpointer answer)
{
    answer_clear(answer);
    g_free(answer);
}

static gboolean analyze(gpointer data, LcProgress *progress, GError **error)
{
    Answer *answer = data;
    LcReport *report = answer->report = lc_report_new(answer->trace, TRUE, progress);

    report->most_rows = MOST_ROWS;
    switch (answer->analysis) {
    case CHECK:
        return lc_check_report(report, error);
    case RACES:
        return lc_races_report(report, error);
    case WAITS:
        return lc_waits_report(report, (LcWaitsBy)answer->view, error);
    case PATH:
        if ((answer->path = lc_critical_path_find(answer->trace, progress, error)) != NULL)
            lc_critical_path_report(report, answer->path, (LcPathBy)answer->view);
        return answer->path != NULL;
    default:
        return lc_diff_report(report, answer->other, error);
    }
}

/* NULL unless what the pane shows is about the session's present trace. */
static LcSession *get_answered(LcReportPane *pane)
{
    LcSession *session = lc_pane_get_loaded(pane);

    return session != NULL && session->trace == pane->shown.trace &&
                   (pane->analysis != COMPARE ||
                    (session->other != NULL && session->other->trace == pane->shown.other))
               ? session
               : NULL;
}

static void show_path(LcReportPane *pane)
{
    LcSession *session = get_answered(pane);

    if (session != NULL && pane->analysis == PATH)
        lc_session_set_answer(session, &session->answers.path,
                              gtk_check_button_get_active(pane->highlight) ? pane->shown.path : NULL);
}

static void mark_differences(LcSession *session, const LcReport *report, gboolean is_other)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(LcEventId));

    for (guint i = 0; i < report->rows->len; i++) {
        const LcReportRow *row = &g_array_index(report->rows, LcReportRow, i);
        LcEventId event = is_other ? row->other_event : row->event;

        if (event != LC_NO_EVENT)
            g_array_append_val(events, event);
    }
    lc_session_set_answer(session, &session->answers.differences, events);
}

static void add_line(LcReportPane *pane, const char *text, const char *icon_name, const char *css_class)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
    GtkWidget *icon = g_object_new(GTK_TYPE_IMAGE, "icon-name", icon_name, "accessible-role",
                                   GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

    gtk_widget_add_css_class(icon, css_class);
    gtk_box_append(GTK_BOX(box), icon);
    gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0F, "wrap", TRUE,
                                              "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL));
    gtk_list_box_append(pane->list, box);
}

static void show_answer(gpointer owner, gpointer data, const GError *error)
{
    LcReportPane *pane = owner;
    g_autofree char *notice = lc_text_visible(error ? error->message : _(analyses[pane->analysis].if_none));

    gtk_label_set_text(pane->notice, notice);
    if (error != NULL)
        return;
    pane->shown = *(Answer *)data;
    *(Answer *)data = (Answer){0};

    LcReport *report = pane->shown.report;
    LcSession *session = get_answered(pane);
    for (guint i = 0; i < MIN(report->rows->len, MOST_ROWS); i++) {
        const LcReportRow *row = &g_array_index(report->rows, LcReportRow, i);
        g_autofree char *text = lc_report_row_for_people(report, row);

        add_line(pane, text, row->is_error ? "dialog-warning-symbolic" : "go-next-symbolic",
                 row->is_error ? "damage" : "dim-label");
    }
    if (report->rows->len > MOST_ROWS)
        lc_report_has_room(report);
    if (report->rows->len == 0 && report->notes->len > 0)
        add_line(pane, notice, "object-select-symbolic", "dim-label");
    for (guint i = 0; i < report->notes->len; i++)
        add_line(pane, report->notes->pdata[i], "dialog-information-symbolic", "dim-label");
    show_path(pane);
    if (session != NULL && pane->analysis == COMPARE) {
        mark_differences(session, report, FALSE);
        mark_differences(session->other, report, TRUE);
    }
}

static void on_activated(LcReportPane *pane, GtkListBoxRow *line)
{
    LcSession *session = get_answered(pane);
    guint position = (guint)gtk_list_box_row_get_index(line);

    if (session == NULL || position >= MIN(pane->shown.report->rows->len, MOST_ROWS))
        return;

    const LcReportRow *row = &g_array_index(pane->shown.report->rows, LcReportRow, position);
    if (row->other_event != LC_NO_EVENT)
        lc_session_go_to(session->other, row->other_event);
    if (row->event != LC_NO_EVENT)
        lc_session_go_to(session, row->event);
    lc_session_set_answer(session, &session->answers.arrows, row->arrows);
}

static void on_view_chosen(LcReportPane *pane)
{
    lc_pane_invalidate(pane, LC_CHANGED_TRACE);
}

static void on_stop(LcReportPane *pane)
{
    lc_session_compare(lc_pane_get_session(pane), NULL);
}

static void lc_report_pane_update(LcPane *base, LcSession *session, LcChanges changes)
{
    static const LcTaskType type = {analyze, show_answer, answer_free};
    LcReportPane *pane = LC_REPORT_PANE(base);
    const LcSession *other = session != NULL && pane->analysis == COMPARE ? session->other : NULL;

    if (!(changes & LC_CHANGED_TRACE) && pane->analysis != COMPARE)
        return;
    lc_job_cancel(&pane->job);
    lc_list_box_clear(pane->list);
    answer_clear(&pane->shown);
    gtk_widget_set_visible(pane->stop, other != NULL);
    gtk_label_set_text(pane->notice, pane->analysis == COMPARE && other == NULL
                                         ? _("Choose another run, to see where the two part.")
                                     : other != NULL && other->failure != NULL ? other->failure
                                                                               : _("Working…"));
    if (session == NULL || lc_pane_get_loaded(pane) == NULL ||
        (pane->analysis == COMPARE && (other == NULL || other->trace == NULL)))
        return;

    Answer answer = {.analysis = pane->analysis,
                     .view = gtk_drop_down_get_selected(pane->views),
                     .trace = lc_trace_ref(session->trace),
                     .other = other ? lc_trace_ref(other->trace) : NULL};
    lc_job_start(&pane->job, &type, pane, g_memdup2(&answer, sizeof answer));
}

static void lc_report_pane_set_property(GObject *object, guint id G_GNUC_UNUSED, const GValue *value,
                                        GParamSpec *property G_GNUC_UNUSED)
{
    LcReportPane *pane = LC_REPORT_PANE(object);
    g_autoptr(GtkStringList) views = gtk_string_list_new(NULL);

    while (pane->analysis < COMPARE && strcmp(analyses[pane->analysis].name, g_value_get_string(value)) != 0)
        pane->analysis++;
    for (const char *const *view = analyses[pane->analysis].views; *view != NULL; view++)
        gtk_string_list_append(views, _(*view));
    gtk_drop_down_set_model(pane->views, G_LIST_MODEL(views));
    gtk_widget_set_visible(pane->tools, pane->analysis >= WAITS);
    gtk_widget_set_visible(GTK_WIDGET(pane->views), pane->analysis != COMPARE);
    gtk_widget_set_visible(GTK_WIDGET(pane->highlight), pane->analysis == PATH);
    gtk_widget_set_visible(pane->comparing, pane->analysis == COMPARE);
}

static void lc_report_pane_dispose(GObject *object)
{
    LcReportPane *pane = LC_REPORT_PANE(object);

    lc_job_cancel(&pane->job);
    lc_job_detach(&pane->job);
    answer_clear(&pane->shown);
    G_OBJECT_CLASS(lc_report_pane_parent_class)->dispose(object);
}

static void lc_report_pane_class_init(LcReportPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    G_OBJECT_CLASS(klass)->dispose = lc_report_pane_dispose;
    G_OBJECT_CLASS(klass)->set_property = lc_report_pane_set_property;
    g_object_class_install_property(G_OBJECT_CLASS(klass), 1,
                                    g_param_spec_string("analysis", NULL, NULL, NULL, G_PARAM_WRITABLE));
    LC_PANE_CLASS(klass)->update = lc_report_pane_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_OTHER;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/report-pane.ui"));
    gtk_widget_class_bind_template_child(widget_class, LcReportPane, list);
    gtk_widget_class_bind_template_child(widget_class, LcReportPane, notice);
    gtk_widget_class_bind_template_child(widget_class, LcReportPane, tools);
    gtk_widget_class_bind_template_child(widget_class, LcReportPane, views);
    gtk_widget_class_bind_template_child(widget_class, LcReportPane, highlight);
    gtk_widget_class_bind_template_child(widget_class, LcReportPane, comparing);
    gtk_widget_class_bind_template_child(widget_class, LcReportPane, stop);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_view_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_stop);
    gtk_widget_class_bind_template_callback(widget_class, show_path);
}

static void lc_report_pane_init(LcReportPane *pane)
{
    gtk_widget_init_template(GTK_WIDGET(pane));
}

static void compare_with(gpointer session, const char *path)
{
    lc_session_compare(session, path);
}

void lc_report_pane_choose_other(GtkWindow *window, LcSession *session)
{
    gtk_widget_activate_action(GTK_WIDGET(window), "win.show-pane", "s", "compare");
    lc_file_chooser_run(gtk_file_chooser_native_new(_("Compare With a Trace, or Any File of It"), window,
                                                    GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL),
                        compare_with, session);
}
