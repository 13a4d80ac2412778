/* Clocks written at the events that have room for them. */
#include "diagram/lc-layout.h"

#include "base/lc-text.h"
#include "clocks/lc-vector.h"

#define SMALLEST_LABELLED_ROW 34
#define MAX_LABELS 4000

/* Gives each event in `labels` its text. A vector has the entries of the shown processes. */
static void write_vectors(const LcLayout *layout, GHashTable *labels, guint32 last_clock)
{
    const LcTrace *trace = layout->trace;
    g_autoptr(LcOrder) order = lc_order_new(trace, 1, last_clock, NULL);
    g_autoptr(LcVectorStream) stream = lc_vector_stream_new(trace);
    const LcOrderedEvent *events;
    gsize count;

    while (lc_order_next(order, &events, &count)) {
        for (const LcOrderedEvent *event = events; event < events + count; event++) {
            const guint32 *vector = lc_vector_stream_step(stream, event, NULL);
            GString *label = g_hash_table_lookup(labels, GUINT_TO_POINTER(event->id));

            if (vector == NULL)
                return;
            if (label == NULL)
                continue;

            gsize start = label->len;
            for (guint32 p = 0; p < trace->totals->n_processes; p++) {
                if (layout->scene->rows->row_of_process[p] != LC_NO_ROW)
                    g_string_append_printf(label,
                                           label->len > start ? ",%u"
                                           : start > 0        ? " (%u"
                                                              : "%u",
                                           vector[p]);
            }
            g_string_append(label, start > 0 ? ")" : "");
        }
    }
}

static void free_label(gpointer label)
{
    g_string_free(label, TRUE);
}

static GHashTable *write_labels(const LcLayout *layout, guint first_shape)
{
    const LcRows *rows = layout->scene->rows;
    GArray *shapes = layout->frame->shapes;
    GHashTable *labels = g_hash_table_new_full(NULL, NULL, NULL, free_label);
    gboolean is_vector = layout->scene->style.labels >= LC_LABELS_VECTOR;
    guint32 last_clock = 0;

    if (layout->viewport->row_height < SMALLEST_LABELLED_ROW || layout->n_events > MAX_LABELS ||
        (is_vector && (layout->trace->totals->n_events > layout->detail->max_vector_events ||
                       rows->row_starts[rows->n_rows] * 5.0 > layout->viewport->width)))
        return labels;
    for (guint i = first_shape; i < shapes->len; i++) {
        LcEventId event = g_array_index(shapes, LcShape, i).event;

        if (event != LC_NO_EVENT) {
            GString *label = g_string_new(NULL);

            if (layout->scene->style.labels != LC_LABELS_VECTOR)
                g_string_printf(label, "%u", lc_trace_lamport(layout->trace, event));
            g_hash_table_insert(labels, GUINT_TO_POINTER(event), label);
            last_clock = MAX(last_clock, lc_trace_lamport(layout->trace, event));
        }
    }
    if (is_vector)
        write_vectors(layout, labels, last_clock);
    return labels;
}

/* A label keeps clear of its event's first message. */
static gboolean goes_below(const LcLayout *layout, LcEventId event)
{
    const guint32 *row_of_process = layout->scene->rows->row_of_process;
    LcLinks links = lc_trace_links(layout->trace, event, LC_PAST);

    if (links.count == 0)
        links = lc_trace_links(layout->trace, event, LC_FUTURE);
    return links.count > 0 && lc_trace_is_event(layout->trace, lc_links_at(&links, 0)) &&
           row_of_process[lc_trace_process_of(layout->trace, lc_links_at(&links, 0))] <=
               row_of_process[lc_trace_process_of(layout->trace, event)];
}

/* `taken` is the right end of the last text on that side of the row. Returns FALSE if there is no room. */
static gboolean add_label(const LcLayout *layout, const LcShape *event, const char *role, const char *text,
                          double side, LcPoint *taken)
{
    const LcTheme *theme = layout->scene->theme;
    double half_width = lc_text_width(text, LC_SMALL_FONT_SIZE) / 2 + 1;
    double x = fmax(fmin((event->x0 + event->x1) / 2, layout->viewport->width - half_width),
                    layout->viewport->left + half_width + 1);
    double middle = (event->y0 + event->y1) / 2;
    double y = middle + side * ((event->type == LC_SHAPE_GLYPH ? layout->radius : middle - event->y0) + 9);

    if (middle == taken->y && x - half_width < taken->x)
        return FALSE;
    lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_RECT, "label-back",
                      lc_color_with_alpha(theme->background, 0.75), x - half_width, y - 5.5, x + half_width,
                      y + 5.5);
    lc_layout_add_text(layout, role, theme->text, text, x, y, LC_SMALL_FONT_SIZE, LC_ALIGN_MIDDLE);
    *taken = (LcPoint){x + half_width + 1, middle};
    return TRUE;
}

void lc_layout_add_labels(const LcLayout *layout, guint first_shape)
{
    if (layout->scene->style.labels == LC_LABELS_NONE)
        return;

    g_autoptr(GHashTable) labels = write_labels(layout, first_shape);
    GArray *shapes = layout->frame->shapes;
    gboolean has_names = layout->scene->style.labels == LC_LABELS_ALL;
    guint end = shapes->len;
    LcPoint taken[2] = {{0, -G_MAXDOUBLE}, {0, -G_MAXDOUBLE}};

    layout->frame->lacks_labels = layout->has_dense_events;
    for (guint i = first_shape; i < end; i++) {
        LcShape event = g_array_index(shapes, LcShape, i);
        const GString *label = g_hash_table_lookup(labels, GUINT_TO_POINTER(event.event));
        double x = (event.x0 + event.x1) / 2;

        if (event.event == LC_NO_EVENT || x < layout->viewport->left || x > layout->viewport->width)
            continue;

        gboolean is_below = has_names || goes_below(layout, event.event);
        if (label == NULL || label->len == 0 ||
            !add_label(layout, &event, "label", label->str, is_below ? 1 : -1, &taken[is_below]))
            layout->frame->lacks_labels = TRUE;
        if (!has_names || label == NULL)
            continue;

        LcStringId call = (LcStringId)lc_trace_cell(
            layout->trace, lc_trace_process_of(layout->trace, event.event), event.event, LC_COLUMN_CALL);
        g_autofree char *name = lc_text_shorten(lc_trace_string(layout->trace, call), LC_LONGEST_LABEL);
        if (*name != '\0' && !add_label(layout, &event, "event-name", name, -1, &taken[FALSE]))
            layout->frame->lacks_labels = TRUE;
    }
}
