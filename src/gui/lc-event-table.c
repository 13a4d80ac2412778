/* The events, or a search's matches, as a table. It draws only the rows in view and keeps nothing
 * per event; GtkColumnView's pixel offsets overflow at this many rows. */
#include "gui/lc-pane.h"

#include "analysis/lc-fields.h"
#include "base/lc-text.h"
#include "gui/lc-widgets.h"

#include <math.h>

#define CELL_PADDING 7
#define ROW_PADDING 2
#define COLUMN_STEP 40
#define LONGEST_CELL 60

struct _LcEventTable {
    LcPane parent;

    GtkAdjustment *rows;    /* in rows */
    GtkAdjustment *columns; /* in points */
    int row_height;
    int widths[LC_N_FIELDS]; /* they only grow; 0 while a column has been empty */
    guint measure_idle;
    PangoLayout **cells; /* the header and the rows in view */
    guint n_cells;
    guint32 first_row;
};

G_DEFINE_FINAL_TYPE(LcEventTable, lc_event_table, LC_TYPE_PANE)

/* Those that say most come first; the rest are in Properties. */
static const LcField fields[] = {
    LC_FIELD_EVENT,         LC_FIELD_KIND,         LC_FIELD_CALL,  LC_FIELD_LAMPORT,
    LC_FIELD_PARTNER_EVENT, LC_FIELD_TAG,          LC_FIELD_SIZE,  LC_FIELD_START,
    LC_FIELD_DURATION,      LC_FIELD_FILE,         LC_FIELD_LINE,  LC_FIELD_WILDCARD,
    LC_FIELD_MISMATCH,      LC_FIELD_COMMUNICATOR, LC_FIELD_STATE, LC_FIELD_ARGUMENTS,
};
#define N_COLUMNS G_N_ELEMENTS(fields)

GtkAdjustment *lc_event_table_get_adjustment(LcEventTable *table, GtkOrientation orientation)
{
    return orientation == GTK_ORIENTATION_VERTICAL ? table->rows : table->columns;
}

static guint32 count_rows(const LcSession *session)
{
    return session == NULL    ? 0
           : session->matches ? session->matches->count
                              : session->trace->totals->n_events;
}

static LcEventId event_of_row(const LcSession *session, guint32 row)
{
    return session->matches ? lc_event_set_nth(session->matches, row) : row;
}

static guint32 row_of_event(const LcSession *session, LcEventId event)
{
    return session->matches ? lc_event_set_rank(session->matches, event) : event;
}

static void drop_cells(LcEventTable *table)
{
    for (guint i = 0; i < table->n_cells; i++)
        g_clear_object(&table->cells[i]);
    g_clear_pointer(&table->cells, g_free);
    table->n_cells = 0;
}

static void redraw(LcEventTable *table)
{
    drop_cells(table);
    gtk_widget_queue_draw(GTK_WIDGET(table));
}

static int text_width(PangoLayout *layout)
{
    int width;

    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

static gboolean update_columns(gpointer data)
{
    LcEventTable *table = data;
    double page = gtk_widget_get_width(data);
    double total = 0;

    for (gsize column = 0; column < N_COLUMNS; column++)
        total += table->widths[column];
    table->measure_idle = 0;
    gtk_adjustment_configure(table->columns, gtk_adjustment_get_value(table->columns), 0, MAX(total, page),
                             COLUMN_STEP, page * 0.9, page);
    return G_SOURCE_REMOVE;
}

static void make_cells(LcEventTable *table, const LcSession *session)
{
    GtkWidget *widget = GTK_WIDGET(table);
    g_auto(LcRecord) record = {.trace = session->trace};

    table->first_row = (guint32)fmin(round(gtk_adjustment_get_value(table->rows)), count_rows(session));

    guint n_rows = MIN((guint)(gtk_widget_get_height(widget) / table->row_height),
                       count_rows(session) - table->first_row);
    table->n_cells = (n_rows + 1) * (guint)N_COLUMNS;
    table->cells = g_new0(PangoLayout *, table->n_cells);
    for (gsize column = 0; column < N_COLUMNS; column++)
        table->cells[column] = gtk_widget_create_pango_layout(widget, _(lc_fields[fields[column]].label));
    for (guint row = 0; row < n_rows; row++) {
        lc_record_seek(&record, event_of_row(session, table->first_row + row));
        for (gsize column = 0; column < N_COLUMNS; column++) {
            g_autofree char *whole = lc_record_for_people(&record, fields[column]);
            g_autofree char *text = lc_text_shorten(whole, LONGEST_CELL);

            if (*text == '\0')
                continue;

            PangoLayout *cell = table->cells[(row + 1) * N_COLUMNS + column] =
                gtk_widget_create_pango_layout(widget, text);
            int width = MAX(text_width(cell), text_width(table->cells[column])) + 2 * CELL_PADDING;
            table->widths[column] = MAX(table->widths[column], width);
        }
    }
    if (table->measure_idle == 0)
        table->measure_idle = g_idle_add(update_columns, table);
}

static void draw_row(LcEventTable *table, GtkSnapshot *snapshot, guint row, LcColor color)
{
    int x = -(int)gtk_adjustment_get_value(table->columns);

    for (gsize column = 0; column < N_COLUMNS && x < gtk_widget_get_width(GTK_WIDGET(table));
         x += table->widths[column++]) {
        PangoLayout *cell = table->cells[row * N_COLUMNS + column];

        if (cell == NULL || table->widths[column] == 0)
            continue;

        int left = lc_fields[fields[column]].type == LC_VALUE_NUMBER
                       ? x + table->widths[column] - CELL_PADDING - text_width(cell)
                       : x + CELL_PADDING;
        lc_snapshot_text(snapshot, cell, color, left, (int)row * table->row_height + ROW_PADDING);
    }
}

static void lc_event_table_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    LcEventTable *table = LC_EVENT_TABLE(widget);
    LcSession *session = lc_pane_get_loaded(table);
    int width = gtk_widget_get_width(widget);

    if (session == NULL)
        return;
    if (table->cells == NULL)
        make_cells(table, session);

    const LcTheme *theme = session->scene->theme;
    lc_snapshot_fill(snapshot, theme->background, 0, 0, width, gtk_widget_get_height(widget));
    lc_snapshot_fill(snapshot, theme->border, 0, table->row_height - 1, width, table->row_height);
    draw_row(table, snapshot, 0, theme->faint_text);
    for (guint row = 1; row < table->n_cells / N_COLUMNS && table->first_row + row <= count_rows(session);
         row++) {
        gboolean is_selected =
            lc_session_is_selected(session, event_of_row(session, table->first_row + row - 1));

        if (is_selected || (table->first_row + row) % 2 == 0)
            lc_snapshot_fill(snapshot, is_selected ? LC_ACCENT : theme->margin, 0,
                             (double)row * table->row_height, width, (row + 1.0) * table->row_height);
        draw_row(table, snapshot, row, is_selected ? 0xffffffff : theme->text);
    }
}

static void update_rows(LcEventTable *table)
{
    g_autoptr(PangoLayout) sample = gtk_widget_create_pango_layout(GTK_WIDGET(table), "0");

    pango_layout_get_pixel_size(sample, NULL, &table->row_height);
    table->row_height += 2 * ROW_PADDING;

    int page = MAX(gtk_widget_get_height(GTK_WIDGET(table)) / table->row_height - 1, 1);
    gtk_adjustment_configure(table->rows, gtk_adjustment_get_value(table->rows), 0,
                             fmax(count_rows(lc_pane_get_loaded(table)), page), 1, page, page);
    redraw(table);
}

static void show_focus(LcEventTable *table, const LcSession *session)
{
    double row = row_of_event(session, session->focus);
    double top = round(gtk_adjustment_get_value(table->rows));
    double page = gtk_adjustment_get_page_size(table->rows);
    g_autofree char *description = lc_event_describe(session->trace, session->focus);

    if (row < top - 1 || row > top + page)
        gtk_adjustment_set_value(table->rows, row - floor(page / 2));
    else
        gtk_adjustment_clamp_page(table->rows, row, row + 1);
    gtk_accessible_update_property(GTK_ACCESSIBLE(table), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description,
                                   -1);
}

static void lc_event_table_update(LcPane *pane, LcSession *session, LcChanges changes)
{
    LcEventTable *table = LC_EVENT_TABLE(pane);

    if (changes & LC_CHANGED_TRACE)
        memset(table->widths, 0, sizeof table->widths);
    if (changes & LC_CHANGED_SEARCH) {
        update_rows(table);
        gtk_adjustment_set_value(table->rows, 0);
    }
    if (lc_pane_get_loaded(pane) != NULL && session->focus != LC_NO_EVENT &&
        (changes & (LC_CHANGED_SELECTION | LC_CHANGED_SEARCH)))
        show_focus(table, session);
    gtk_widget_queue_draw(GTK_WIDGET(pane));
}

static void lc_event_table_size_allocate(GtkWidget *widget, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED,
                                         int baseline G_GNUC_UNUSED)
{
    update_rows(LC_EVENT_TABLE(widget));
}

static void on_pressed(GtkGestureClick *gesture, int n_presses G_GNUC_UNUSED, double x G_GNUC_UNUSED,
                       double y, LcEventTable *table)
{
    LcSession *session = lc_pane_get_loaded(table);
    double row = table->first_row + floor(y / table->row_height) - 1;

    gtk_widget_grab_focus(GTK_WIDGET(table));
    if (y < table->row_height || row >= count_rows(session))
        return;
    if (gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture)) & GDK_CONTROL_MASK)
        lc_session_toggle_event(session, event_of_row(session, (guint32)row));
    else
        lc_session_go_to(session, event_of_row(session, (guint32)row));
}

static gboolean on_scroll(GtkEventControllerScroll *controller, double dx, double dy, LcEventTable *table)
{
    gboolean sideways = (gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller)) &
                         GDK_SHIFT_MASK) != 0;

    lc_adjustment_scroll(table->columns, controller, sideways ? dy : dx, COLUMN_STEP);
    lc_adjustment_scroll(table->rows, controller, sideways ? 0 : dy, table->row_height);
    return TRUE;
}

static gboolean on_key(LcEventTable *table, guint key, guint code G_GNUC_UNUSED, GdkModifierType state)
{
    LcSession *session = lc_pane_get_loaded(table);
    double step = lc_key_to_rows(key, gtk_adjustment_get_page_size(table->rows));

    if (count_rows(session) == 0 || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
        return FALSE;
    if (key == GDK_KEY_Left || key == GDK_KEY_Right) {
        gtk_adjustment_set_value(table->columns, gtk_adjustment_get_value(table->columns) +
                                                     (key == GDK_KEY_Left ? -COLUMN_STEP : COLUMN_STEP));
        return TRUE;
    }
    if (step != 0) {
        double row =
            session->focus == LC_NO_EVENT ? table->first_row - 1.0 : row_of_event(session, session->focus);
        lc_session_go_to(session,
                         event_of_row(session, (guint32)fmax(fmin(row + step, count_rows(session) - 1), 0)));
    }
    return step != 0;
}

static void lc_event_table_finalize(GObject *object)
{
    LcEventTable *table = LC_EVENT_TABLE(object);

    g_clear_handle_id(&table->measure_idle, g_source_remove);
    drop_cells(table);
    g_object_unref(table->rows);
    g_object_unref(table->columns);
    G_OBJECT_CLASS(lc_event_table_parent_class)->finalize(object);
}

static void lc_event_table_class_init(LcEventTableClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

    G_OBJECT_CLASS(klass)->finalize = lc_event_table_finalize;
    widget_class->snapshot = lc_event_table_snapshot;
    widget_class->size_allocate = lc_event_table_size_allocate;
    gtk_widget_class_set_css_name(widget_class, "eventtable");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_TABLE);
    LC_PANE_CLASS(klass)->update = lc_event_table_update;
    LC_PANE_CLASS(klass)->interests = LC_CHANGED_SELECTION | LC_CHANGED_SEARCH | LC_CHANGED_SCENE;
}

static void lc_event_table_init(LcEventTable *table)
{
    table->row_height = 20;
    table->rows = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    table->columns = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(table->rows, "value-changed", G_CALLBACK(redraw), table, G_CONNECT_SWAPPED);
    g_signal_connect_object(table->columns, "value-changed", G_CALLBACK(gtk_widget_queue_draw), table,
                            G_CONNECT_SWAPPED);
    lc_widget_act_as_list(GTK_WIDGET(table), _("Events"), G_CALLBACK(on_pressed), G_CALLBACK(on_scroll),
                          G_CALLBACK(on_key));
}
