/* Every field of what is selected: an event, two events, processes, or else the trace. */
#include "gui/lc-pane.h"

#include "analysis/lc-fields.h"
#include "analysis/lc-overview.h"
#include "analysis/lc-time.h"
#include "base/lc-text.h"
#include "gui/lc-widgets.h"
#include "trace/lc-pairs.h"

#include <math.h>

#define MOST_LINKS 12
#define MOST_HOPS 40
#define SHORT_VECTOR 24
#define MOST_VECTOR_ENTRIES 128
#define LONGEST_VALUE 600
#define LONGEST_KEY 20
#define MOST_PAIRS 200
#define LONGEST_FRAME 120

struct _LcPropertiesPane {
    LcPane parent;

    GtkLabel *title;
    GtkLabel *subtitle;
    GtkGrid *grid;
    int n_rows; /* in use; the grid's labels are reused, since making them is slow */
};

G_DEFINE_FINAL_TYPE(LcPropertiesPane, lc_properties_pane, LC_TYPE_PANE)

static void copy_vector(LcPropertiesPane *pane, const LcSession *session)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint32 p = 0; session->findings.cone != NULL && p < session->trace->totals->n_processes; p++)
        g_string_append_printf(text, p > 0 ? ",%u" : "%u",
                               lc_cone_vector_entry(session->findings.cone->cone, session->trace, p));
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(pane)), text->str);
}

/* A link is an event's name, or "vector". */
static gboolean on_link(LcPropertiesPane *pane, const char *link)
{
    LcSession *session = lc_pane_get_loaded(pane);
    LcEventId event;

    if (session != NULL && strcmp(link, "vector") == 0)
        copy_vector(pane, session);
    else if (session != NULL && lc_trace_parse_event(session->trace, link, &event, NULL))
        lc_session_go_to(session, event);
    return TRUE;
}

static void add_markup(LcPropertiesPane *pane, const char *label, const char *markup, gboolean starts_section)
{
    int row = pane->n_rows++;

    if (gtk_grid_get_child_at(pane->grid, 0, row) == NULL) {
        GtkWidget *value =
            g_object_new(GTK_TYPE_LABEL, "xalign", 0.0F, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                         "selectable", TRUE, "hexpand", TRUE, "max-width-chars", 8, NULL);

        g_signal_connect_swapped(value, "activate-link", G_CALLBACK(on_link), pane);
        gtk_grid_attach(pane->grid,
                        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0F, "yalign", 0.0F, "css-classes",
                                     (const char *[]){"dim-label", NULL}, NULL),
                        0, row, 1, 1);
        gtk_grid_attach(pane->grid, value, 1, row, 1, 1);
    }
    for (int column = 0; column < 2; column++) {
        GtkWidget *cell = gtk_grid_get_child_at(pane->grid, column, row);

        (column == 0 ? gtk_label_set_text : gtk_label_set_markup)(GTK_LABEL(cell),
                                                                  column == 0 ? label : markup);
        gtk_widget_set_margin_top(cell, starts_section && row > 0 ? 10 : 0);
        gtk_widget_set_visible(cell, TRUE);
    }
}

static void add_text(LcPropertiesPane *pane, const char *label, const char *text, gboolean starts_section)
{
    g_autofree char *visible = lc_text_shorten(text, LONGEST_VALUE);
    g_autofree char *markup = g_markup_escape_text(visible, -1);

    if (*text != '\0')
        add_markup(pane, label, markup, starts_section);
}

static void add_lines(LcPropertiesPane *pane, const char *label, const char *text, gboolean starts_section)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", MOST_PAIRS);
    g_autoptr(GString) markup = g_string_new(NULL);

    for (GStrv line = lines; *line != NULL; line++) {
        g_autofree char *visible = lc_text_shorten(*line, LONGEST_FRAME);
        g_autofree char *escaped = g_markup_escape_text(visible, -1);

        g_string_append(g_string_append(markup, line > lines ? "\n" : ""), escaped);
    }
    add_markup(pane, label, markup->str, starts_section);
}

static void add_count(LcPropertiesPane *pane, const char *label, guint64 count, gboolean starts_section)
{
    g_autofree char *text = lc_text_count(count);

    add_text(pane, label, text, starts_section);
}

static void add_pairs(LcPropertiesPane *pane, const char *pairs, gboolean skips_program)
{
    gboolean is_first = TRUE;
    const char *key;
    const char *value;

    for (guint count = 0; count < MOST_PAIRS && lc_pairs_next(&pairs, &key, &value); count++) {
        g_autofree char *label = lc_overview_label_for_key(key);
        g_autoptr(GString) text = g_string_new(value);

        if (skips_program && (strcmp(key, "program") == 0 || strcmp(key, "arguments") == 0))
            continue;
        if (g_str_has_suffix(key, "array_size"))
            g_string_replace(text, ",", " × ", 0);
        g_autofree char *short_label = lc_text_shorten(label, LONGEST_KEY);
        (strcmp(key, "stack") == 0 ? add_lines : add_text)(pane, short_label, text->str, is_first);
        is_first = FALSE;
    }
}

static void append_link(GString *markup, const LcTrace *trace, LcEventId event)
{
    LcEventName name = lc_trace_event_name(trace, event);

    g_string_append_printf(markup, "<a href=\"%s\">%s</a>", name.text, name.text);
}

static void add_partners(LcPropertiesPane *pane, const LcTrace *trace, LcEventId event, LcDirection direction)
{
    LcLinks links = lc_trace_links(trace, event, direction);
    g_autoptr(GString) markup = g_string_new(NULL);

    for (guint32 i = 0; i < MIN(links.count, MOST_LINKS); i++) {
        if (lc_trace_is_event(trace, lc_links_at(&links, i)))
            append_link(g_string_append(markup, markup->len > 0 ? ", " : ""), trace, lc_links_at(&links, i));
    }
    if (links.count > MOST_LINKS)
        g_string_append_printf(markup, _(" and %u more"), links.count - MOST_LINKS);
    if (markup->len > 0)
        add_markup(pane, direction == LC_PAST ? _("Sent by") : _("Received by"), markup->str, FALSE);
}

/* NULL while it is being found. */
static const LcCone *find_cone(const LcSession *session, LcEventId event)
{
    return session->findings.cone && session->findings.cone->cone->apex == event
               ? session->findings.cone->cone
               : NULL;
}

static void add_vector(LcPropertiesPane *pane, const LcTrace *trace, const LcCone *cone,
                       gboolean starts_section)
{
    g_autoptr(GString) vector = g_string_new(cone ? NULL : "…");

    for (guint32 p = 0; cone != NULL && p < MIN(trace->totals->n_processes, MOST_VECTOR_ENTRIES); p++)
        g_string_append_printf(vector, p == lc_trace_process_of(trace, cone->apex) ? "%s<b>%u</b>" : "%s%u",
                               p > 0 ? ", " : "", lc_cone_vector_entry(cone, trace, p));
    if (cone != NULL && trace->totals->n_processes > MOST_VECTOR_ENTRIES)
        g_string_append_printf(vector, " … <a href=\"vector\">%s</a>", _("Copy all"));
    add_markup(pane, _("Vector clock"), vector->str, starts_section);
}

static void add_cone_sizes(LcPropertiesPane *pane, const LcTrace *trace, const LcCone *cone)
{
    guint64 n_known = 0;
    guint64 n_future = 0;

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        n_known += lc_cone_vector_entry(cone, trace, p);
        n_future += cone->first_effect[p] == LC_NO_EVENT
                        ? 0
                        : lc_process_end(&trace->processes[p]) - cone->first_effect[p];
    }
    add_count(pane, _("Past events"), n_known - 1, FALSE);
    add_count(pane, _("Future events"), n_future, FALSE);
    add_count(pane, _("Concurrent"), trace->totals->n_events - n_known - n_future, FALSE);
}

static void add_occurrences(LcPropertiesPane *pane, const LcSession *session, LcEventId event)
{
    const LcEventSet *set = session->same_line;
    const LcProcess *process = &session->trace->processes[lc_trace_process_of(session->trace, event)];

    if (set == NULL || !lc_event_set_has(set, event)) {
        add_text(pane, _("Occurrence"), "…", FALSE);
        return;
    }

    guint32 before = lc_event_set_rank(set, process->first_event);
    g_autofree char *text = g_strdup_printf(
        _("%'u of %'u on this process; %'u in all"), lc_event_set_rank(set, event) - before + 1,
        lc_event_set_rank(set, lc_process_end(process)) - before, set->count);
    add_text(pane, _("Occurrence"), text, FALSE);
}

static void add_fields(LcPropertiesPane *pane, LcRecord *record, LcField first, LcField last)
{
    int first_row = pane->n_rows;

    for (LcField field = first; field <= last; field++) {
        g_autofree char *text =
            field == LC_FIELD_PARTNER_EVENT ? g_strdup("") : lc_record_for_people(record, field);

        add_text(pane, _(lc_fields[field].label), text, pane->n_rows == first_row);
        for (LcDirection direction = LC_PAST; field == LC_FIELD_PARTNER_EVENT && direction <= LC_FUTURE;
             direction++)
            add_partners(pane, record->trace, record->id, direction);
    }
}

static void set_titles(LcPropertiesPane *pane, char *title, char *subtitle)
{
    gtk_label_set_text(pane->title, title);
    gtk_label_set_text(pane->subtitle, subtitle);
    g_free(title);
    g_free(subtitle);
}

static void show_event(LcPropertiesPane *pane, const LcSession *session, LcEventId event)
{
    g_auto(LcRecord) record = {.trace = session->trace};

    lc_record_seek(&record, event);

    g_autofree char *call = lc_record_for_people(&record, LC_FIELD_CALL);
    g_autofree char *kind = lc_record_for_people(&record, LC_FIELD_KIND);
    g_autofree char *process = lc_record_for_people(&record, LC_FIELD_PROCESS);
    gboolean is_hidden = session->rows->row_of_process[record.process] == LC_NO_ROW;

    set_titles(pane, g_strdup_printf("%s  %s", lc_trace_event_name(session->trace, event).text, call),
               g_strdup_printf(is_hidden ? _("%s on process %s, which is hidden") : _("%s on process %s"),
                               kind, process));

    /* A long vector comes last, where it pushes nothing out of sight. */
    const LcCone *cone = find_cone(session, event);
    gboolean has_short_vector = session->trace->totals->n_processes <= SHORT_VECTOR;

    add_count(pane, _("Lamport clock"), lc_trace_lamport(session->trace, event), TRUE);
    if (has_short_vector)
        add_vector(pane, session->trace, cone, FALSE);
    if (cone != NULL)
        add_cone_sizes(pane, session->trace, cone);
    add_fields(pane, &record, LC_FIELD_STATE, LC_FIELD_UNCERTAIN);
    add_fields(pane, &record, LC_FIELD_PARTNER, LC_FIELD_MISMATCH);
    add_fields(pane, &record, LC_FIELD_START, LC_FIELD_DURATION);
    add_fields(pane, &record, LC_FIELD_CATEGORY, LC_FIELD_CATEGORY);
    add_pairs(pane, lc_trace_event_arguments(session->trace, event), FALSE);
    add_fields(pane, &record, LC_FIELD_FILE, LC_FIELD_COLUMN);
    if (record.flags & LC_HAS_LINE)
        add_occurrences(pane, session, event);
    add_fields(pane, &record, LC_FIELD_RECORDED_CLOCK, LC_FIELD_OFFSET);
    if (!has_short_vector)
        add_vector(pane, session->trace, cone, TRUE);
}

static void add_chain(LcPropertiesPane *pane, const LcTrace *trace, const GArray *chain)
{
    static const char *const labels[] = {N_("Same process"), N_("Message"), N_("Synchronization")};

    for (guint i = 0; i < chain->len; i++) {
        const LcHop *hop = &g_array_index(chain, LcHop, i);
        g_autoptr(GString) markup = g_string_new(NULL);

        if (i == MOST_HOPS / 2 && chain->len > MOST_HOPS) {
            i = chain->len - MOST_HOPS / 2 - 1;
            g_string_printf(markup, ngettext("%u more step", "%u more steps", chain->len - MOST_HOPS),
                            chain->len - MOST_HOPS);
            add_markup(pane, "…", markup->str, FALSE);
            continue;
        }
        append_link(markup, trace, hop->from);
        append_link(g_string_append(markup, " → "), trace, hop->to);
        add_markup(pane, _(labels[hop->link]), markup->str, i == 0);
    }
}

static void show_pair(LcPropertiesPane *pane, const LcSession *session)
{
    const LcTrace *trace = session->trace;
    LcEventId ends[] = {g_array_index(session->selection, LcEventSpan, 0).first,
                        g_array_index(session->selection, LcEventSpan, session->selection->len - 1).last};
    gboolean is_known = session->findings.selection == session->selection;
    gboolean swaps = is_known && session->relation == LC_AFTER;
    LcEventName a = lc_trace_event_name(trace, ends[swaps]);
    LcEventName b = lc_trace_event_name(trace, ends[!swaps]);

    if (!is_known)
        set_titles(pane, g_strdup_printf(_("%s and %s"), a.text, b.text), g_strdup("…"));
    else if (session->relation == LC_CONCURRENT)
        set_titles(pane, g_strdup_printf(_("%s and %s are concurrent"), a.text, b.text),
                   g_strdup(_("Neither could have caused the other")));
    else
        set_titles(pane, g_strdup_printf(_("%s happened before %s"), a.text, b.text),
                   g_strdup(_("This chain leads from one to the other")));
    if (is_known)
        add_chain(pane, trace, session->findings.chain);
    if (trace->totals->has_time) {
        gint64 starts[2];

        for (int i = 0; i < 2; i++)
            starts[i] = lc_trace_cell(trace, lc_trace_process_of(trace, ends[i]), ends[i], LC_COLUMN_START);

        g_autofree char *apart = lc_time_format(trace, (double)ABS(starts[1] - starts[0]), 1);
        add_text(pane, _("Time apart"), apart, TRUE);
    }
}

static void show_many(LcPropertiesPane *pane, LcSession *session, guint64 count)
{
    g_autofree guint8 *processes = lc_session_get_target_processes(session);
    g_autofree char *number = lc_text_count(count);
    LcPlace extent = {.start = G_MAXDOUBLE, .end = -G_MAXDOUBLE};
    guint n_processes = 0;

    for (guint32 p = 0; p < session->trace->totals->n_processes; p++)
        n_processes += processes[p];
    for (guint i = 0; i < session->selection->len; i++) {
        extent.start = fmin(
            extent.start,
            lc_scene_place(session->scene, g_array_index(session->selection, LcEventSpan, i).first).start);
        extent.end =
            fmax(extent.end,
                 lc_scene_place(session->scene, g_array_index(session->selection, LcEventSpan, i).last).end);
    }
    set_titles(pane, g_strdup_printf(ngettext("%s event", "%s events", count), number),
               g_strdup_printf(ngettext("on %'u process", "on %'u processes", n_processes), n_processes));

    g_autofree char *from = lc_scene_format_position(session->scene, extent.start, 1);
    g_autofree char *to = lc_scene_format_position(session->scene, extent.end, 1);
    add_text(pane, _("From"), from, TRUE);
    add_text(pane, _("To"), to, FALSE);
}

static void show_processes(LcPropertiesPane *pane, const LcSession *session)
{
    const LcTrace *trace = session->trace;
    guint32 last = 0;
    guint64 n_events = 0;

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        last = session->chosen[p] ? p : last;
        n_events += session->chosen[p] ? trace->processes[p].n_events : 0;
    }

    const LcProcess *process = &trace->processes[last];
    g_autofree char *name = lc_text_visible(lc_trace_string(trace, process->name));
    set_titles(
        pane,
        session->n_chosen == 1
            ? g_strdup_printf(_("Process %s"), name)
            : g_strdup_printf(ngettext("%'u process", "%'u processes", session->n_chosen), session->n_chosen),
        g_strdup(session->name));
    add_count(pane, _("Events"), n_events, TRUE);
    if (session->n_chosen > 1)
        return;
    add_count(pane, _("Number"), last, FALSE);
    add_text(pane, _("Group"), lc_trace_string(trace, process->group), FALSE);
    add_text(pane, _("File"), lc_trace_string(trace, process->file), FALSE);
    add_pairs(pane, lc_trace_process_properties(trace, last), FALSE);
}

static void show_mark(LcPropertiesPane *pane, const LcTrace *trace, LcMarkRef selected)
{
    const LcTrack *track = selected.track;
    LcMark mark = lc_track_mark(trace, track, selected.position);
    LcMarkDetails details = lc_track_details(trace, track, selected.position);
    gboolean is_counter = lc_track_is_counter(track);
    g_autofree char *process =
        lc_text_visible(lc_trace_string(trace, trace->processes[selected.process].name));
    g_autofree char *start = lc_time_format(trace, (double)mark.start, 1);
    g_autofree char *amount =
        is_counter ? g_strdup_printf("%'.15g %s", mark.value, lc_trace_string(trace, track->unit))
                   : lc_time_format(trace, (double)mark.duration, 1);

    set_titles(pane,
               lc_text_shorten(lc_trace_string(trace, is_counter ? track->name : (LcStringId)mark.name),
                               LONGEST_FRAME),
               g_strdup_printf(_("%s on process %s"), lc_track_type_label(track->type), process));
    add_text(pane, _("Start"), start, TRUE);
    if (track->type != LC_TRACK_SAMPLES)
        add_text(pane, is_counter ? _("Value") : _("Duration"), amount, FALSE);
    add_text(pane, _("Category"), lc_trace_string(trace, details.category), FALSE);
    add_pairs(pane, lc_trace_kept(trace, details.arguments), FALSE);
}

/* Those of a thread or a CPU say nothing about the run. */
static gboolean has_own_properties(const LcTrace *trace)
{
    const char *properties = lc_trace_process_properties(trace, 0);

    return lc_pairs_get(properties, "tid", lc_pairs_get(properties, "cpu", NULL)) != NULL;
}

static void show_trace(LcPropertiesPane *pane, const LcSession *session)
{
    g_autoptr(GArray) facts = lc_overview_new(session->trace);

    set_titles(pane, g_strdup(session->name), g_strdup(_("Click an event to see its light cone")));
    for (guint i = 0; i < facts->len; i++) {
        const LcFact *fact = &g_array_index(facts, LcFact, i);

        add_text(pane, fact->label, fact->for_people ? fact->for_people : "", FALSE);
    }
    if (!has_own_properties(session->trace))
        add_pairs(pane, lc_trace_process_properties(session->trace, 0), TRUE);
    add_pairs(pane, lc_trace_details(session->trace), FALSE);
    add_lines(pane, _("Location"), session->path, TRUE);
}

static void lc_properties_pane_update(LcPane *base, LcSession *session, LcChanges changes G_GNUC_UNUSED)
{
    LcPropertiesPane *pane = LC_PROPERTIES_PANE(base);
    guint64 count = lc_pane_get_loaded(pane) ? lc_selection_count(session->selection) : 0;

    pane->n_rows = 0;
    if (lc_pane_get_loaded(pane) == NULL)
        set_titles(pane, g_strdup(session ? session->name : ""), g_strdup(""));
    else if (count == 1)
        show_event(pane, session, session->focus);
    else if (count == 2)
        show_pair(pane, session);
    else if (count > 2)
        show_many(pane, session, count);
    else if (session->n_chosen > 0)
        show_processes(pane, session);
    else if (session->mark.track != NULL)
        show_mark(pane, session->trace, session->mark);
    else
        show_trace(pane, session);
    for (int row = pane->n_rows; gtk_grid_get_child_at(pane->grid, 0, row) != NULL; row++) {
        gtk_widget_set_visible(gtk_grid_get_child_at(pane->grid, 0, row), FALSE);
        gtk_widget_set_visible(gtk_grid_get_child_at(pane->grid, 1, row), FALSE);
    }
}

static void lc_properties_pane_class_init(LcPropertiesPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    LC_PANE_CLASS(klass)->update = lc_properties_pane_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SELECTION | LC_CHANGED_FINDINGS | LC_CHANGED_SCENE;
    lc_pane_class_use_template(klass, LC_RESOURCE("ui/properties-pane.ui"));
    gtk_widget_class_bind_template_child(widget_class, LcPropertiesPane, title);
    gtk_widget_class_bind_template_child(widget_class, LcPropertiesPane, subtitle);
    gtk_widget_class_bind_template_child(widget_class, LcPropertiesPane, grid);
}

static void lc_properties_pane_init(LcPropertiesPane *pane)
{
    gtk_widget_init_template(GTK_WIDGET(pane));
}
