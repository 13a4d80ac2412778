/* The events of detailed rows: a glyph or a bar each, unless neighbours crowd it. */
#include "diagram/lc-layout.h"

#define NARROWEST_BAR 3.0
#define NARROWEST_NAMED_BAR 34.0

typedef struct {
    LcEventId id;
    guint16 traits;
    gint64 start;
    gint64 end;
    double left;
    double right;
    gboolean is_covered; /* by the next, which is of the same call */
} Spot;

typedef struct {
    LcLayout *layout;
    guint32 process;
    GArray *spots;
} Row;

static inline gboolean open_node(const LcSummaryNode *node, guint level G_GNUC_UNUSED, gpointer data)
{
    const Row *row = data;

    return node->count > 0 && lc_node_overlaps(node, row->layout->from, row->layout->to);
}

static void gather_run(const LcSummaryNode *leaf G_GNUC_UNUSED, guint32 number, gpointer data)
{
    const Row *row = data;
    const LcLayout *layout = row->layout;
    LcRun run;

    lc_run_read(&run, layout->trace, &layout->scene->lens, layout->scene->axis, row->process, number);
    for (guint i = 0; i < run.count; i++) {
        if (run.traits[i] != 0 && run.ends[i] >= layout->from && run.starts[i] <= layout->to) {
            Spot spot = {run.first + i,
                         run.traits[i],
                         run.starts[i],
                         run.ends[i],
                         lc_layout_x(layout, run.starts[i]),
                         lc_layout_x(layout, run.ends[i]),
                         FALSE};
            g_array_append_val(row->spots, spot);
        }
    }
}

void lc_layout_add_name(const LcLayout *layout, const LcShape *bar, const char *role, const char *call)
{
    double left = fmax(bar->x0, layout->viewport->left);
    double right = fmin(bar->x1, layout->viewport->width);
    double y = (bar->y0 + bar->y1) / 2;
    LcColor color = lc_color_for_text_on(bar->color);

    if (right - left < NARROWEST_NAMED_BAR || bar->y1 - bar->y0 < LC_SMALL_FONT_SIZE + 1)
        return;

    g_autofree char *whole = lc_text_fit(call, LC_SMALL_FONT_SIZE, right - left - 6);
    gboolean drops_prefix = strcmp(whole, call) != 0 && g_str_has_prefix(call, "MPI_");
    g_autofree char *text = drops_prefix
                                ? lc_text_fit(call + strlen("MPI_"), LC_SMALL_FONT_SIZE, right - left - 6)
                                : g_steal_pointer(&whole);
    lc_layout_add_text(layout, role, color, text, (left + right) / 2, y, LC_SMALL_FONT_SIZE, LC_ALIGN_MIDDLE);
}

static void add_marks(const LcLayout *layout, guint marks, LcShape event)
{
    float distance = 2.5F;

    for (; marks != 0; marks &= marks - 1) {
        LcColor color = layout->scene->palette[__builtin_ctz(marks)];

        if (event.type == LC_SHAPE_GLYPH)
            lc_shapes_add_glyph(layout->frame->shapes, "mark", color, event.glyph, event.x0, event.y0,
                                event.size + distance + 0.5F)
                ->is_hollow = TRUE;
        else
            lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_RECT, "mark", color, event.x0,
                              event.y1 + distance - 1.5F, event.x1, event.y1 + distance + 1);
        distance += 2.5F;
    }
}

static void add_event(const Row *row, const Spot *spot)
{
#define ROLES(kind)                                                                                         \
    {                                                                                                       \
        "event " kind " past", "event " kind " future", "event " kind " concurrent", "event " kind " apex", \
            "event " kind                                                                                   \
    }
    static const char *const roles[LC_N_KINDS][LC_N_RELATIONS + 1] = {
        ROLES("send"), ROLES("recv"), ROLES("test"), ROLES("enter"), ROLES("leave"), ROLES("other")};
    const LcLayout *layout = row->layout;
    const LcTheme *theme = layout->scene->theme;
    LcKind kind = (LcKind)lc_trace_cell(layout->trace, row->process, spot->id, LC_COLUMN_KIND);
    LcStringId call = (LcStringId)lc_trace_cell(layout->trace, row->process, spot->id, LC_COLUMN_CALL);
    const LcLook *look = lc_scene_look(layout->scene, kind, call);
    LcRelation relation = layout->overlay->cone
                              ? lc_cone_relation(layout->overlay->cone->cone, row->process, spot->id)
                              : LC_N_RELATIONS;
    LcColor colors[LC_N_RELATIONS + 1] = {theme->past, theme->future, theme->concurrent, look->color,
                                          look->color};
    double y = lc_layout_y(layout, layout->scene->rows->row_of_process[row->process]);
    LcShape *shape;

    if (layout->overlay->matches != NULL && lc_event_set_has(layout->overlay->matches, spot->id))
        lc_shapes_add_box(
            layout->frame->shapes, LC_SHAPE_RECT, "match", theme->match,
            lc_layout_clamp_x(layout, spot->left - layout->radius - 3), y - layout->bar_height / 2 - 4,
            lc_layout_clamp_x(layout, spot->right + layout->radius + 3), y + layout->bar_height / 2 + 4);
    if (spot->right - spot->left >= NARROWEST_BAR)
        shape =
            lc_shapes_add_box(layout->frame->shapes, LC_SHAPE_RECT, roles[kind][relation], colors[relation],
                              lc_layout_clamp_x(layout, spot->left), y - layout->bar_height / 2,
                              lc_layout_clamp_x(layout, spot->right - 0.75), y + layout->bar_height / 2);
    else
        shape = lc_shapes_add_glyph(layout->frame->shapes, roles[kind][relation], colors[relation],
                                    look->glyph, (spot->left + spot->right) / 2, y, layout->radius);
    shape->event = spot->id;

    LcShape event = *shape;
    if (event.type == LC_SHAPE_RECT && !spot->is_covered)
        lc_layout_add_name(layout, &event, "call", lc_trace_string(layout->trace, call));
    add_marks(layout, spot->traits & layout->scene->shown_traits & ~(guint)LC_TRAIT_COLORS, event);
}

static gboolean are_close(const LcLayout *layout, const Spot *before, const Spot *after)
{
    return after->left - before->right < layout->radius * 1.4 &&
           after->left >= before->left - layout->radius * 1.4;
}

static gboolean is_tied(const LcTrace *trace, guint32 process, LcEventId event)
{
    gint64 kind = lc_trace_cell(trace, process, event, LC_COLUMN_KIND);

    return kind == LC_KIND_ENTER || kind == LC_KIND_LEAVE ||
           *lc_trace_words(trace, LC_SECTION_CAUSES, event, 1) > trace->totals->n_events ||
           *lc_trace_words(trace, LC_SECTION_EFFECTS, event, 1) > trace->totals->n_events;
}

/* The events of one MPI_Waitall share a bar, on which a receive says more than the end of a send. */
static void stack_twins(const Row *row)
{
    for (guint i = 1; i < row->spots->len; i++) {
        Spot *upper = &g_array_index(row->spots, Spot, i);
        Spot lower = upper[-1];

        if (lower.start != upper->start || lower.end != upper->end)
            continue;
        if (lc_trace_cell(row->layout->trace, row->process, upper->id, LC_COLUMN_KIND) == LC_KIND_OTHER) {
            upper[-1] = *upper;
            *upper = lower;
        }
        upper[-1].is_covered = TRUE;
    }
}

static void add_row(Row *row)
{
    LcLayout *layout = row->layout;
    LcSummaryTree tree;

    g_array_set_size(row->spots, 0);
    lc_summary_get_tree(layout->scene->summary, row->process, &tree);
    lc_summary_walk(&tree, open_node, gather_run, row);
    stack_twins(row);

    const Spot *spots = (const Spot *)row->spots->data;
    for (guint i = 0; i < row->spots->len; i++) {
        const Spot *spot = &spots[i];
        gboolean has_neighbor = (i > 0 && are_close(layout, spot - 1, spot)) ||
                                (i + 1 < row->spots->len && are_close(layout, spot, spot + 1));

        if (layout->trace->totals->n_junctions + layout->trace->totals->n_collectives > 0 &&
            is_tied(layout->trace, row->process, spot->id))
            g_array_append_val(layout->tied, spot->id);
        if (has_neighbor && spot->right - spot->left < NARROWEST_BAR) {
            LcCrowded crowded = {row->process, spot->traits, spot->start, spot->end};

            g_array_append_val(layout->crowded, crowded);
            layout->has_dense_events = TRUE;
        } else {
            add_event(row, spot);
        }
    }
}

void lc_layout_add_events(LcLayout *layout)
{
    const LcRows *rows = layout->scene->rows;
    g_autoptr(GArray) spots = g_array_new(FALSE, FALSE, sizeof(Spot));

    for (guint32 i = rows->row_starts[layout->first_row]; i < rows->row_starts[layout->end_row]; i++) {
        if (layout->lines[rows->processes[i]].is_detailed)
            add_row(&(Row){layout, rows->processes[i], spots});
    }
}
