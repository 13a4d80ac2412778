/* What the load skipped or repaired. Each line leads to its place. */
#include "gui/lc-pane.h"

#include "gui/lc-widgets.h"

struct _LcProblemsPane {
    LcPane parent;

    GtkListBox *list;
    LcCause causes[LC_N_CAUSES]; /* by row */
};

G_DEFINE_FINAL_TYPE(LcProblemsPane, lc_problems_pane, LC_TYPE_PANE)

static void on_activated(LcProblemsPane *pane, GtkListBoxRow *row)
{
    LcSession *session = lc_pane_get_loaded(pane);

    if (session == NULL)
        return;

    LcCause cause = pane->causes[gtk_list_box_row_get_index(row)];
    LcEventId event = lc_trace_warning_event(session->trace, cause);
    guint32 process = session->trace->totals->warnings[cause].process;
    if (event != LC_NO_EVENT) {
        lc_session_go_to(session, event);
    } else if (process != LC_NO_PROCESS) {
        g_autofree guint8 *chosen = g_new0(guint8, session->trace->totals->n_processes);

        chosen[process] = TRUE;
        lc_session_choose_processes(session, chosen);
        lc_session_reveal_process(session, process);
    }
}

static void lc_problems_pane_update(LcPane *base, LcSession *session, LcChanges changes G_GNUC_UNUSED)
{
    LcProblemsPane *pane = LC_PROBLEMS_PANE(base);
    int n_rows = 0;

    lc_list_box_clear(pane->list);
    for (LcCause cause = 0; lc_pane_get_loaded(pane) != NULL && cause < LC_N_CAUSES; cause++) {
        if (session->trace->totals->warnings[cause].count == 0)
            continue;

        g_autofree char *text = lc_trace_describe_warning(session->trace, cause, FALSE);
        GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
        GtkWidget *icon = gtk_image_new_from_icon_name(
            lc_cause_is_damage(cause) ? "dialog-warning-symbolic" : "dialog-information-symbolic");

        gtk_widget_add_css_class(icon, lc_cause_is_damage(cause) ? "damage" : "dim-label");
        lc_widget_set_accessible_name(icon, lc_cause_is_damage(cause) ? _("Damage") : _("Note"));
        gtk_box_append(GTK_BOX(box), icon);
        gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0F, "wrap", TRUE,
                                                  "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL));
        gtk_list_box_append(pane->list, box);
        pane->causes[n_rows++] = cause;
    }
}

static void lc_problems_pane_class_init(LcProblemsPaneClass *klass)
{
    LC_PANE_CLASS(klass)->update = lc_problems_pane_update;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/problems-pane.ui"));
    gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), LcProblemsPane, list);
    gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(klass), on_activated);
}

static void lc_problems_pane_init(LcProblemsPane *pane)
{
    gtk_widget_init_template(GTK_WIDGET(pane));
}
