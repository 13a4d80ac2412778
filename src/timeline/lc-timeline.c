#include "timeline/lc-timeline-private.h"

#include "base/lc-parallel.h"

#include <math.h>

G_STATIC_ASSERT(sizeof(LcItem) == 32);

typedef struct {
    GDestroyNotify finish;
    gpointer data;
} Deferred;

static void line_free(gpointer data)
{
    LcTimelineLine *line = data;

    g_string_free(line->properties, TRUE);
    g_clear_pointer(&line->items, g_array_unref);
    g_free(line);
}

LcTimeline *lc_timeline_new(LcBuilder *builder)
{
    LcTimeline *timeline = g_new0(LcTimeline, 1);

    timeline->builder = builder;
    timeline->lines = g_ptr_array_new_with_free_func(line_free);
    timeline->points = g_array_new(FALSE, FALSE, sizeof(LcPoint));
    timeline->file_ends = g_array_new(FALSE, FALSE, sizeof(LcFileEnd));
    timeline->edges = g_array_new(FALSE, FALSE, sizeof(LcItemEdge));
    timeline->sites = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(LcItemSite)), 1);
    timeline->deferred = g_array_new(FALSE, FALSE, sizeof(Deferred));
    timeline->first_time = G_MAXINT64;
    timeline->last_time = G_MININT64;
    return timeline;
}

void lc_timeline_free(LcTimeline *timeline)
{
    g_ptr_array_unref(timeline->lines);
    g_array_unref(timeline->points);
    g_array_unref(timeline->file_ends);
    g_array_unref(timeline->edges);
    g_array_unref(timeline->sites);
    g_array_unref(timeline->deferred);
    lc_map_clear(&timeline->user_threads, NULL);
    lc_map_clear(&timeline->kernel_threads, NULL);
    lc_map_clear(&timeline->counter_lines, NULL);
    g_free(timeline);
}

guint32 lc_timeline_add_line(LcTimeline *timeline, const char *file)
{
    LcTimelineLine *line = g_new0(LcTimelineLine, 1);

    line->file = lc_builder_string(timeline->builder, lc_builder_intern(timeline->builder, file));
    line->properties = g_string_new(NULL);
    line->items = g_array_new(FALSE, FALSE, sizeof(LcItem));
    g_ptr_array_add(timeline->lines, line);
    if (timeline->lines->len == LC_MAX_PROCESSES + 1)
        lc_builder_abort(timeline->builder,
                         g_error_new(LC_ERROR, LC_ERROR_LIMIT, _("%s: a trace can have at most %u processes"),
                                     file, LC_MAX_PROCESSES));
    return timeline->lines->len - 1;
}

LcItemRef lc_timeline_add(LcTimeline *timeline, guint32 line, const LcItem *item)
{
    GArray *items = lc_timeline_line(timeline, line)->items;
    gboolean lasts = item->type >= LC_ITEM_SLICE && item->type <= LC_ITEM_OBJECT;

    timeline->first_time = MIN(timeline->first_time, item->is_untimed ? G_MAXINT64 : item->time);
    timeline->last_time = MAX(timeline->last_time, item->time + (lasts ? MAX(item->duration, 0) : 0));
    return (LcItemRef){line, g_array_append_vals(items, item, 1)->len - 1};
}

void lc_timeline_add_count(LcTimeline *timeline, guint32 line, guint64 key, const LcItem *item)
{
    guint64 known = lc_map_get(&timeline->counter_lines, key);

    if (known == 0)
        lc_map_set(&timeline->counter_lines, key, known = (guint64)line + 1);
    lc_timeline_add(timeline, (guint32)known - 1, item);
}

void lc_timeline_give_role(LcTimeline *timeline, LcItemRef ref, LcRole role, guint64 key)
{
    g_array_append_vals(timeline->points, &(LcPoint){.key = key, .ref = ref, .role = (guint8)role}, 1);
}

void lc_timeline_end_flows(LcTimeline *timeline, gboolean shares_loose_ends)
{
    g_array_append_vals(timeline->file_ends, &(LcFileEnd){timeline->points->len, shares_loose_ends}, 1);
}

void lc_timeline_connect(LcTimeline *timeline, LcItemRef from, LcItemRef to)
{
    LcItem *send = lc_timeline_item(timeline, from);
    LcItem *receive = lc_timeline_item(timeline, to);

    if (send->kind != LC_KIND_RECV) {
        send->kind = LC_KIND_SEND;
        send->partner = to.line + 1;
    }
    receive->kind = LC_KIND_RECV;
    receive->partner = from.line + 1;
    receive->is_late |= from.line == to.line && !receive->is_untimed && send->time == receive->time &&
                        (to.position < from.position || send->is_late);
    g_array_append_vals(timeline->edges, &(LcItemEdge){from, to}, 1);
}

guint32 lc_timeline_add_site(LcTimeline *timeline, LcStringId file, gint32 line)
{
    return g_array_append_vals(timeline->sites, &(LcItemSite){file, line}, 1)->len - 1;
}

void lc_timeline_name_line(LcTimeline *timeline, guint32 number, const char *name, const char *group,
                           const gint64 *sort_keys)
{
    LcTimelineLine *line = lc_timeline_line(timeline, number);

    line->name = lc_builder_intern(timeline->builder, name);
    line->group = lc_builder_intern(timeline->builder, group ? group : "");
    memcpy(line->sort_keys, sort_keys, sizeof line->sort_keys);
}

guint64 lc_timeline_keep(LcTimeline *timeline, const char *pairs)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gsize start = lc_kept_text_begin(text);

    lc_pairs_add_all(text, pairs);
    return lc_kept_text_end(text, start) ? (start + lc_builder_keep(timeline->builder, text)) & LC_KEPT_MASK
                                         : 0;
}

void lc_timeline_defer(LcTimeline *timeline, GDestroyNotify finish, gpointer data)
{
    g_array_append_vals(timeline->deferred, &(Deferred){finish, data}, 1);
}

void lc_timeline_join_texts(LcTimeline *timeline, LcItem *item, guint64 more)
{
    g_autoptr(GString) text = more != 0 && item->text != 0 ? g_string_new(NULL) : NULL;

    if (text != NULL) {
        gsize start = lc_kept_text_begin(text);

        lc_pairs_add_all(text, lc_builder_kept(timeline->builder, item->text));
        lc_pairs_add_all(text, lc_builder_kept(timeline->builder, more));
        more = lc_kept_text_end(text, start);
        more += lc_builder_keep(timeline->builder, text);
    }
    item->text = (more != 0 ? more : item->text) & LC_KEPT_MASK;
}

void lc_timeline_warn(const LcTimeline *timeline, LcCause cause, LcStringId name, guint64 count)
{
    LcWarning warning = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s",
                                      name != 0 ? lc_builder_string(timeline->builder, name) : "?");

    warning.count = count;
    lc_builder_warn(timeline->builder, cause, &warning);
}

typedef struct {
    LcTimeline *timeline;
    LcSortedLine *lines; /* in the order of processes */
    guint32 *numbers;    /* by line */
    guint32 *by_size;    /* the processes, with the largest first */
    LcProcessWriter *writers[LC_MAX_WORKERS];
    LcProgress *progress;
} Writing;

static int compare_lines(gconstpointer a, gconstpointer b, gpointer timeline)
{
    const gint64 *left = lc_timeline_line(timeline, ((const LcSortedLine *)a)->line)->sort_keys;
    const gint64 *right = lc_timeline_line(timeline, ((const LcSortedLine *)b)->line)->sort_keys;

    for (int i = 0; i < LC_N_SORT_KEYS; i++) {
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    }
    return 0;
}

static guint size_of(const Writing *writing, guint32 process)
{
    return lc_timeline_line(writing->timeline, writing->lines[process].line)->items->len;
}

static int compare_sizes(gconstpointer a, gconstpointer b, gpointer writing)
{
    return lc_compare_uint32(&(guint32){size_of(writing, *(const guint32 *)b)},
                             &(guint32){size_of(writing, *(const guint32 *)a)});
}

/* A line with only ends is dropped too, so they are reported here. */
static gboolean has_contents(const LcTimeline *timeline, const LcTimelineLine *line)
{
    const LcItem *items = (const LcItem *)line->items->data;

    for (guint i = 0; i < line->items->len; i++) {
        if (items[i].type != LC_ITEM_NONE && items[i].type != LC_ITEM_END)
            return TRUE;
    }
    for (guint i = 0; i < line->items->len; i++)
        lc_timeline_warn(timeline, LC_CAUSE_STRAY_END, items[i].name, items[i].type == LC_ITEM_END);
    return FALSE;
}

static void sort_task(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Writing *writing = data;

    lc_timeline_sort_line(writing->timeline, &writing->lines[writing->by_size[task]]);
}

static void write_task(gsize task, guint worker, gpointer data)
{
    Writing *writing = data;
    LcSortedLine *sorted = &writing->lines[writing->by_size[task]];

    if (writing->writers[worker] == NULL)
        writing->writers[worker] = lc_process_writer_new(writing->timeline->builder);
    lc_timeline_write_line(writing->timeline, sorted, writing->numbers, writing->writers[worker]);
    g_clear_pointer(&sorted->order, g_free);
    g_clear_pointer(&lc_timeline_line(writing->timeline, sorted->line)->items, g_array_unref);
    lc_progress_advance(writing->progress, 1);
}

static void write_lines(Writing *writing, guint32 count)
{
    LcTimeline *timeline = writing->timeline;

    lc_parallel_for(count, sort_task, writing);
    for (LcSortedLine *sorted = writing->lines; sorted < writing->lines + count; sorted++) {
        g_autoptr(GArray) joins = sorted->joins;

        for (guint i = 0; i < joins->len; i++)
            lc_timeline_join_texts(
                timeline, lc_timeline_item(timeline, g_array_index(joins, LcItemEdge, i).to),
                lc_timeline_item(timeline, g_array_index(joins, LcItemEdge, i).from)->text);
        lc_timeline_warn(timeline, LC_CAUSE_STRAY_END, sorted->first_stray, sorted->n_strays);
    }
    lc_progress_begin(writing->progress, _("Sorting"), count);
    lc_parallel_for(count, write_task, writing);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++)
        g_clear_pointer(&writing->writers[worker], lc_process_writer_free);
    for (guint i = 0; i < timeline->edges->len; i++) {
        const LcItemEdge *edge = &g_array_index(timeline->edges, LcItemEdge, i);
        guint32 sender = writing->numbers[edge->from.line];
        guint32 receiver = writing->numbers[edge->to.line];

        lc_builder_add_edge(timeline->builder,
                            (LcNodeRef){sender, writing->lines[sender].indices[edge->from.position]},
                            (LcNodeRef){receiver, writing->lines[receiver].indices[edge->to.position]});
    }
    for (guint32 p = 0; p < count; p++)
        g_free(writing->lines[p].indices);
}

void lc_timeline_finish(LcTimeline *timeline, LcProgress *progress)
{
    for (guint i = 0; i < timeline->deferred->len; i++)
        g_array_index(timeline->deferred, Deferred, i)
            .finish(g_array_index(timeline->deferred, Deferred, i).data);
    if (lc_builder_is_aborted(timeline->builder) || !lc_progress_advance(progress, 0))
        return;
    lc_timeline_pair_points(timeline);

    g_autofree LcSortedLine *lines = g_new0(LcSortedLine, timeline->lines->len + 1);
    g_autofree guint32 *numbers = g_new0(guint32, timeline->lines->len + 1);
    g_autofree guint32 *by_size = g_new0(guint32, timeline->lines->len + 1);
    Writing writing = {timeline, lines, numbers, by_size, .progress = progress};
    guint32 count = 0;

    for (guint32 line = 0; line < timeline->lines->len; line++) {
        if (has_contents(timeline, lc_timeline_line(timeline, line)))
            lines[count++].line = line;
    }
    g_qsort_with_data(lines, (int)count, sizeof *lines, compare_lines, timeline);
    for (guint32 p = 0; p < count; p++)
        numbers[lines[p].line] = by_size[p] = p;
    g_qsort_with_data(by_size, (int)count, sizeof *by_size, compare_sizes, &writing);
    lc_builder_use_nanoseconds(timeline->builder);
    write_lines(&writing, count);
}

static gboolean parse_with_exponent(const char *text, gsize size, int shift, gint64 *value)
{
    g_autofree char *copy = g_strndup(text, size);
    char *end;
    double number = g_ascii_strtod(copy, &end) * pow(10, shift);

    if (end == copy || *end != '\0' || !(fabs(number) < (double)LC_LATEST_TIME))
        return FALSE;
    *value = llround(number);
    return TRUE;
}

gboolean lc_parse_scaled(const char *text, gsize size, int shift, gint64 *value)
{
    const char *end = text + size;
    gboolean is_negative = size > 0 && *text == '-';
    const char *at = text + is_negative;
    const char *digits = at;
    guint64 number = 0;

    for (; at < end && g_ascii_isdigit(*at) && number < LC_LATEST_TIME / 10; at++)
        number = number * 10 + (guint)(*at - '0');
    if (at == digits || (at < end && *at != '.'))
        return parse_with_exponent(text, size, shift, value);
    at += at < end;
    for (int place = 0; place < shift; place++) {
        if (number >= LC_LATEST_TIME / 10)
            return FALSE;
        number = number * 10 + (at < end && g_ascii_isdigit(*at) ? (guint)(*at++ - '0') : 0);
    }
    number += at < end && *at >= '5' && *at <= '9';
    while (at < end && g_ascii_isdigit(*at))
        at++;
    *value = is_negative ? -(gint64)number : (gint64)number;
    return at == end || parse_with_exponent(text, size, shift, value);
}
