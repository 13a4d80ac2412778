/* One line's items become a process: its events, and its marks in lanes. */
#include "timeline/lc-timeline-private.h"

#include "base/lc-sort.h"
#include "trace/lc-track-writer.h"

/* The most lanes that are searched for a free one, from the first. Beyond, the search goes round. */
#define NEAR_LANES 64

static void end_slice(LcSortedLine *sorted, LcItem *items, GArray *open, guint32 position)
{
    LcItem *end = &items[position];

    end->type = LC_ITEM_NONE;
    if (open->len == 0) {
        if (sorted->n_strays++ == 0)
            sorted->first_stray = end->name;
        return;
    }

    guint32 opening = g_array_index(open, guint32, open->len - 1);
    g_array_set_size(open, open->len - 1);
    items[opening].duration = end->time - items[opening].time;
    if (end->text != 0)
        g_array_append_vals(sorted->joins, &(LcItemEdge){{sorted->line, position}, {sorted->line, opening}},
                            1);
}

static gboolean is_slice(const LcItem *item)
{
    return item->type == LC_ITEM_BEGIN || item->type == LC_ITEM_SLICE;
}

/* Other items keep their order, after the slices. */
static int compare_lengths(gconstpointer a, gconstpointer b, gpointer data)
{
    const LcItem *left = &((const LcItem *)data)[*(const guint32 *)a];
    const LcItem *right = &((const LcItem *)data)[*(const guint32 *)b];
    guint64 lengths[] = {is_slice(left) ? (guint64)left->duration : 0,
                         is_slice(right) ? (guint64)right->duration : 0};

    if (is_slice(left) != is_slice(right))
        return is_slice(left) ? -1 : 1;
    return (lengths[0] < lengths[1]) - (lengths[0] > lengths[1]);
}

/* Of whole slices that start together, the longer is the parent; among pairs, the file decides. */
static void order_ties(const LcItem *items, guint32 *order, guint count)
{
    for (guint first = 0, end = 0; first < count; first = end) {
        gboolean has_whole = FALSE;

        for (; end < count && items[order[end]].time == items[order[first]].time; end++)
            has_whole |= items[order[end]].type == LC_ITEM_SLICE;
        if (has_whole && end - first > 1)
            g_qsort_with_data(order + first, (int)(end - first), sizeof *order, compare_lengths,
                              (gpointer)items);
    }
}

void lc_timeline_sort_line(const LcTimeline *timeline, LcSortedLine *sorted)
{
    const GArray *all = lc_timeline_line(timeline, sorted->line)->items;
    LcItem *items = (LcItem *)all->data;
    g_autofree LcTimed *timed = g_new(LcTimed, all->len);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint32));

    for (guint32 i = 0; i < all->len; i++)
        timed[i] = (LcTimed){items[i].time * 2 + (gint64)items[i].is_late, i};
    lc_sort_timed(timed, all->len);
    sorted->order = g_new(guint32, all->len);
    sorted->indices = g_new(guint32, all->len);
    sorted->joins = g_array_new(FALSE, FALSE, sizeof(LcItemEdge));
    for (guint32 i = 0; i < all->len; i++) {
        guint32 position = sorted->order[i] = timed[i].position;

        if (items[position].type == LC_ITEM_BEGIN) {
            items[position].duration = LC_OPEN_END;
            sorted->indices[position] = open->len;
            g_array_append_val(open, position);
        } else if (items[position].type == LC_ITEM_END) {
            end_slice(sorted, items, open, position);
        }
    }
    order_ties(items, sorted->order, all->len);
}

typedef struct {
    LcTrackDraft *track;
    gint64 end;
} Lane;

typedef struct {
    gint64 start;
    gint64 end;
    guint32 lane;
    guint32 pair_depth; /* 1 + that among pairs; 0 for a whole slice */
    LcStringId name;
} Parent;

typedef struct {
    const LcTimeline *timeline;
    const LcSortedLine *sorted;
    const LcItem *items;
    guint32 n_items;
    gint64 shift;
    LcProcessWriter *writer;
    LcEvent event;
    LcTrackWriter tracks;
    GArray *lanes[LC_N_TRACK_TYPES];
    guint32 last_lanes[LC_N_TRACK_TYPES];
    GArray *parents;
    guint32 next_slice; /* in the order: where the search for one has got to */
    GString *pairs;
    LcMap categories;
    LcMap names;
} Writing;

static guint32 find_lane(Writing *writing, LcTrackType type, guint32 first, gint64 start)
{
    const GArray *lanes = writing->lanes[type];
    guint32 lane = first;

    for (guint step = 0; lane < lanes->len && g_array_index(lanes, Lane, lane).end > start; lane++) {
        if (++step == NEAR_LANES && writing->last_lanes[type] > lane &&
            writing->last_lanes[type] + 1 < lanes->len)
            lane = writing->last_lanes[type];
    }
    return writing->last_lanes[type] = lane;
}

/* Puts a mark in the first free lane from `first` on, and returns that. */
static guint32 place(Writing *writing, LcTrackType type, guint32 first, const LcItem *item, gint64 end)
{
    GArray *lanes = writing->lanes[type];
    guint32 number = find_lane(writing, type, first, item->time);

    if (number == lanes->len) {
        Lane lane = {lc_track_writer_add_lane(&writing->tracks, type, number), 0};

        if (lane.track == NULL)
            return 0;
        g_array_append_val(lanes, lane);
    }

    Lane *lane = &g_array_index(lanes, Lane, number);
    lane->end = end;
    lc_track_writer_add_detailed(&writing->tracks, lane->track,
                                 (LcMark){item->time - writing->shift, end - item->time, {item->name}},
                                 (LcMarkDetails){item->text, item->category});
    return number;
}

static gint64 end_of(const Writing *writing, const LcItem *item)
{
    return item->duration == LC_OPEN_END ? writing->timeline->last_time : item->time + item->duration;
}

static const Parent *innermost(const Writing *writing)
{
    return writing->parents->len > 0 ? &g_array_index(writing->parents, Parent, writing->parents->len - 1)
                                     : NULL;
}

/* A slice that overlaps the end of another is not inside it, and takes the next free lane. */
static void add_slice(Writing *writing, guint32 position)
{
    const LcItem *item = &writing->items[position];
    Parent own = {item->time, end_of(writing, item), 0,
                  item->type == LC_ITEM_BEGIN ? writing->sorted->indices[position] + 1 : 0, item->name};
    const Parent *parent;

    while ((parent = innermost(writing)) != NULL &&
           (parent->end < own.end ||
            (parent->pair_depth > 0 && own.pair_depth > 0 ? parent->pair_depth >= own.pair_depth
                                                          : parent->end == item->time)))
        g_array_set_size(writing->parents, writing->parents->len - 1);
    own.lane = place(writing, LC_TRACK_SLICES, parent ? parent->lane + 1 : 0, item, own.end);
    g_array_append_val(writing->parents, own);
}

/* One that starts at the event's own moment comes before one that ends there. */
static LcStringId find_slice(Writing *writing, guint32 rank, const LcItem *event)
{
    const guint32 *order = writing->sorted->order;

    for (writing->next_slice = MAX(writing->next_slice, rank);
         writing->next_slice < writing->n_items && !is_slice(&writing->items[order[writing->next_slice]]);)
        writing->next_slice++;

    const LcItem *next =
        writing->next_slice < writing->n_items ? &writing->items[order[writing->next_slice]] : NULL;
    const Parent *parent;
    while ((parent = innermost(writing)) != NULL && parent->end < event->time)
        g_array_set_size(writing->parents, writing->parents->len - 1);

    gboolean has_just_begun = parent != NULL && parent->start == event->time;
    if (has_just_begun ||
        (event->binding == LC_BOUND_TO_ENCLOSING && (next == NULL || next->time > event->time)))
        return parent ? parent->name : 0;
    return next ? next->name : 0;
}

/* The builder's strings are behind a lock. */
static const char *name_slice(Writing *writing, LcStringId name)
{
    if (lc_map_get(&writing->names, name) == 0)
        lc_map_set_pointer(&writing->names, name, lc_builder_string(writing->timeline->builder, name));
    return lc_map_get_pointer(&writing->names, name);
}

static void add_event(Writing *writing, guint32 rank, const guint32 *numbers)
{
    guint32 position = writing->sorted->order[rank];
    const LcItem *item = &writing->items[position];
    LcBuilder *builder = writing->timeline->builder;
    LcItemSite site = g_array_index(writing->timeline->sites, LcItemSite, item->site);
    LcStringId slice = item->binding != LC_UNBOUND ? find_slice(writing, rank, item) : 0;
    LcEvent *event = &writing->event;

    event->kind = item->kind;
    event->flags = (item->is_untimed ? 0U : LC_HAS_START | LC_HAS_END) |
                   (item->partner ? LC_HAS_PARTNER : 0U) | (item->needs_message ? LC_NEEDS_MESSAGE : 0U) |
                   (item->text ? LC_HAS_ARGUMENTS : 0U) | (site.line > 0 ? LC_HAS_LINE : 0U);
    event->call = item->name;
    event->category = item->category;
    event->start = item->is_untimed ? 0 : item->time - writing->shift;
    event->partner = item->partner ? (gint32)numbers[item->partner - 1] : LC_NO_PARTNER;
    event->file = site.file;
    event->line = site.line;
    event->arguments = -(gint64)item->text;
    if (slice != 0) {
        lc_pairs_add(g_string_truncate(writing->pairs, 0), "slice", name_slice(writing, slice));
        lc_pairs_add_all(writing->pairs, lc_builder_kept(builder, item->text));
        lc_process_writer_attach(writing->writer, event, writing->pairs);
    }
    writing->sorted->indices[position] = lc_process_writer_next_index(writing->writer);
    lc_process_writer_add(writing->writer, event);
}

static void add_item(Writing *writing, guint32 rank, const guint32 *numbers)
{
    static const LcTrackType types[] = {[LC_ITEM_STATE] = LC_TRACK_STATES,
                                        [LC_ITEM_SPAN] = LC_TRACK_SPANS,
                                        [LC_ITEM_OBJECT] = LC_TRACK_OBJECTS,
                                        [LC_ITEM_SAMPLE] = LC_TRACK_SAMPLES};
    const LcItem *item = &writing->items[writing->sorted->order[rank]];

    if (item->category != 0 && lc_map_get(&writing->categories, item->category) == 0) {
        lc_map_set(&writing->categories, item->category, TRUE);
        lc_builder_note_category(writing->timeline->builder, item->category);
    }
    if (item->type == LC_ITEM_EVENT)
        add_event(writing, rank, numbers);
    else if (is_slice(item))
        add_slice(writing, writing->sorted->order[rank]);
    else if (item->type == LC_ITEM_COUNT)
        lc_track_writer_count(
            &writing->tracks,
            &(LcTrack){.type = LC_TRACK_COUNTER, .name = item->name, .category = item->category},
            item->time - writing->shift, item->value);
    else if (item->type != LC_ITEM_NONE)
        place(writing, types[item->type], 0, item, end_of(writing, item));
}

void lc_timeline_write_line(const LcTimeline *timeline, const LcSortedLine *sorted, const guint32 *numbers,
                            LcProcessWriter *writer)
{
    const LcTimelineLine *line = lc_timeline_line(timeline, sorted->line);
    g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(Parent));
    g_autoptr(GString) pairs = g_string_new(NULL);
    Writing writing = {.timeline = timeline,
                       .sorted = sorted,
                       .items = (const LcItem *)line->items->data,
                       .n_items = line->items->len,
                       .shift = timeline->starts_at_zero ? timeline->first_time : 0,
                       .writer = writer,
                       .event = {.offset = LC_NO_OFFSET},
                       .parents = parents,
                       .pairs = pairs};

    if (!lc_process_writer_begin(writer, numbers[sorted->line], line->file))
        return;
    writer->process->name = line->name;
    writer->process->group = line->group;
    g_string_append_len(writer->process->properties, line->properties->str, (gssize)line->properties->len);
    lc_track_writer_init(&writing.tracks, timeline->builder, writer->process, writer->scratch);
    for (LcTrackType type = 0; type < LC_N_TRACK_TYPES; type++)
        writing.lanes[type] = g_array_new(FALSE, FALSE, sizeof(Lane));
    for (guint32 rank = 0; rank < writing.n_items && !lc_builder_is_aborted(timeline->builder); rank++) {
        const LcItem *ahead = &writing.items[sorted->order[MIN(rank + 16, writing.n_items - 1)]];

        if (ahead->binding != LC_UNBOUND)
            __builtin_prefetch(lc_builder_kept(timeline->builder, ahead->text));
        add_item(&writing, rank, numbers);
    }
    lc_track_writer_finish(&writing.tracks, 0);
    for (LcTrackType type = 0; type < LC_N_TRACK_TYPES; type++)
        g_array_unref(writing.lanes[type]);
    lc_map_clear(&writing.categories, NULL);
    lc_map_clear(&writing.names, NULL);
}
