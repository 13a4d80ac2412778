#include "trace/lc-builder.h"

#include "base/lc-map.h"
#include "trace/lc-pairs.h"

#include <pthread.h>

#define MOST_DETAILS_SIZE 65536

typedef struct {
    LcNodeRef from;
    LcNodeRef to;
} DraftEdge;

struct LcBuilder {
    LcTrace *trace;
    _Atomic guint64 n_events;
    atomic_bool aborted;
    gsize kept_capacity;

    pthread_mutex_t lock; /* guards all that follows */
    GError *error;
    LcTotals totals;
    gboolean met_events;
    GPtrArray *processes;
    GPtrArray *strings;
    GHashTable *string_ids;
    GArray *calls;
    LcMap categories;
    GString *details;
    GArray *edges;
    LcLinkFunc link;
    gpointer link_data;
    GDestroyNotify free_link_data;
};

static void track_draft_free(gpointer data)
{
    LcTrackDraft *draft = data;

    g_ptr_array_unref(draft->blocks);
    g_free(draft->loose);
    g_free(draft->details);
    g_free(draft);
}

static void process_draft_free(gpointer data)
{
    LcProcessDraft *draft = data;

    if (draft == NULL)
        return;
    g_string_free(draft->properties, TRUE);
    g_ptr_array_unref(draft->blocks);
    g_ptr_array_unref(draft->tracks);
    g_array_unref(draft->causes);
    g_free(draft);
}

LcBuilder *lc_builder_new(const char *format, const LcTrace *same_strings)
{
    LcBuilder *builder = g_new0(LcBuilder, 1);

    pthread_mutex_init(&builder->lock, NULL);
    builder->trace = lc_trace_new();
    builder->processes = g_ptr_array_new_with_free_func(process_draft_free);
    builder->strings = g_ptr_array_new_with_free_func(g_free);
    builder->string_ids = g_hash_table_new(g_str_hash, g_str_equal);
    builder->calls = g_array_new(FALSE, FALSE, sizeof(LcCallCount));
    builder->edges = g_array_new(FALSE, FALSE, sizeof(DraftEdge));
    builder->details = g_string_new(NULL);
    lc_builder_intern(builder, "");
    for (LcStringId id = 1; same_strings != NULL && id < lc_trace_n_strings(same_strings); id++)
        lc_builder_intern(builder, lc_trace_string(same_strings, id));
    lc_builder_set_format(builder, format);
    return builder;
}

void lc_builder_free(LcBuilder *builder)
{
    g_clear_pointer(&builder->trace, lc_trace_unref);
    g_clear_error(&builder->error);
    if (builder->link != NULL)
        builder->free_link_data(builder->link_data);
    g_ptr_array_unref(builder->processes);
    g_hash_table_unref(builder->string_ids);
    g_ptr_array_unref(builder->strings);
    g_array_unref(builder->calls);
    lc_map_clear(&builder->categories, NULL);
    g_string_free(builder->details, TRUE);
    g_array_unref(builder->edges);
    pthread_mutex_destroy(&builder->lock);
    g_free(builder);
}

LcArena *lc_builder_arena(LcBuilder *builder)
{
    return builder->trace->arena;
}

LcStringId lc_builder_intern(LcBuilder *builder, const char *text)
{
    gpointer id;

    pthread_mutex_lock(&builder->lock);
    if (!g_hash_table_lookup_extended(builder->string_ids, text, NULL, &id)) {
        char *copy = g_strdup(text);

        id = GUINT_TO_POINTER(builder->strings->len);
        g_ptr_array_add(builder->strings, copy);
        g_hash_table_insert(builder->string_ids, copy, id);
    }
    pthread_mutex_unlock(&builder->lock);
    return GPOINTER_TO_UINT(id);
}

const char *lc_builder_string(LcBuilder *builder, LcStringId id)
{
    pthread_mutex_lock(&builder->lock);
    const char *text = builder->strings->pdata[id];
    pthread_mutex_unlock(&builder->lock);
    return text;
}

void lc_builder_warn(LcBuilder *builder, LcCause cause, const LcWarning *warning)
{
    pthread_mutex_lock(&builder->lock);
    lc_warning_merge(&builder->totals.warnings[cause], warning);
    pthread_mutex_unlock(&builder->lock);
}

void lc_builder_abort(LcBuilder *builder, GError *error)
{
    pthread_mutex_lock(&builder->lock);
    if (builder->error == NULL)
        builder->error = error;
    else
        g_error_free(error);
    builder->aborted = TRUE;
    pthread_mutex_unlock(&builder->lock);
}

gboolean lc_builder_is_aborted(LcBuilder *builder)
{
    return builder->aborted;
}

void lc_builder_count_events(LcBuilder *builder, guint count)
{
    if (atomic_fetch_add(&builder->n_events, count) + count > LC_MAX_NODES)
        lc_builder_abort(builder, g_error_new(LC_ERROR, LC_ERROR_LIMIT,
                                              _("the trace has more than %u events"), LC_MAX_NODES));
}

void lc_builder_count_marks(LcBuilder *builder, guint count, LcTrackType type)
{
    pthread_mutex_lock(&builder->lock);
    builder->totals.n_marks_of[type] += count;
    guint64 n_marks = builder->totals.n_marks += count;
    pthread_mutex_unlock(&builder->lock);
    if (n_marks > LC_MAX_NODES)
        lc_builder_abort(builder, g_error_new(LC_ERROR, LC_ERROR_LIMIT,
                                              _("the trace has more than %u slices and counter values"),
                                              LC_MAX_NODES));
}

void lc_builder_expect_processes(LcBuilder *builder, guint32 count)
{
    g_ptr_array_set_size(builder->processes, (int)count);
}

void lc_builder_set_format(LcBuilder *builder, const char *format)
{
    builder->totals.format = lc_builder_intern(builder, format);
}

void lc_builder_use_nanoseconds(LcBuilder *builder)
{
    builder->totals.time_is_ns = TRUE;
}

void lc_builder_want_labels(LcBuilder *builder)
{
    builder->totals.wants_labels = TRUE;
}

void lc_builder_note_category(LcBuilder *builder, LcStringId category)
{
    pthread_mutex_lock(&builder->lock);
    lc_map_set(&builder->categories, category, TRUE);
    pthread_mutex_unlock(&builder->lock);
}

void lc_builder_add_detail(LcBuilder *builder, const char *key, const char *value)
{
    const char *known_key;
    const char *known_value;

    pthread_mutex_lock(&builder->lock);
    gboolean is_wanted = builder->details->len + strlen(value) < MOST_DETAILS_SIZE;
    for (const char *pairs = builder->details->str;
         is_wanted && lc_pairs_next(&pairs, &known_key, &known_value);)
        is_wanted = strcmp(key, known_key) != 0 || strcmp(value, known_value) != 0;
    if (is_wanted)
        lc_pairs_add(builder->details, key, value);
    pthread_mutex_unlock(&builder->lock);
}

guint64 lc_builder_keep(LcBuilder *builder, const GString *text)
{
    LcSection *kept = &builder->trace->sections[LC_SECTION_ARGUMENTS];

    if (kept->size + text->len >= builder->kept_capacity) {
        gsize capacity = (gsize)1 << g_bit_storage(MAX(kept->size + text->len, 65535));
        gpointer grown = lc_arena_resize(builder->trace->arena, kept->data, capacity);

        if (grown == NULL) {
            lc_builder_abort(builder, g_error_new(LC_ERROR, LC_ERROR_LIMIT,
                                                  _("there is not enough memory for this trace")));
            return 0;
        }
        kept->data = grown;
        builder->kept_capacity = capacity;
    }
    memcpy((char *)kept->data + kept->size, text->str, text->len);
    return (kept->size += text->len) - text->len;
}

const char *lc_builder_kept(LcBuilder *builder, guint64 start)
{
    return start == 0 || builder->aborted
               ? ""
               : (const char *)builder->trace->sections[LC_SECTION_ARGUMENTS].data + start;
}

void lc_builder_set_linker(LcBuilder *builder, LcLinkFunc link, gpointer data, GDestroyNotify free_data)
{
    builder->link = link;
    builder->link_data = data;
    builder->free_link_data = free_data;
}

void lc_linking_expect(LcLinking *linking, gsize count)
{
    g_array_set_size(linking->edges, linking->n_edges);
    lc_array_reserve(linking->edges, count);
    g_array_set_size(linking->edges, (guint)(linking->n_edges + count));
}

void lc_linking_order(LcLinking *linking, LcEdge edge)
{
    guint32 junction = lc_linking_add_junction(linking);

    linking->trace->totals->n_orders++;
    lc_linking_add(linking, edge.from, junction);
    lc_linking_add(linking, junction, edge.to);
}

void lc_builder_count_calls(LcBuilder *builder, const LcCallCount *counts)
{
    pthread_mutex_lock(&builder->lock);
    g_array_append_vals(builder->calls, counts, 1);
    builder->totals.n_of_kind[counts->kind] += counts->count;
    pthread_mutex_unlock(&builder->lock);
}

void lc_builder_cover_time(LcBuilder *builder, gint64 first, gint64 last, gboolean all_timed)
{
    LcTotals *totals = &builder->totals;

    pthread_mutex_lock(&builder->lock);
    totals->first_time = builder->met_events ? MIN(totals->first_time, first) : first;
    totals->last_time = builder->met_events ? MAX(totals->last_time, last) : last;
    totals->has_time = all_timed && (totals->has_time || !builder->met_events);
    builder->met_events = TRUE;
    pthread_mutex_unlock(&builder->lock);
}

LcNodeRef lc_builder_add_junction(LcBuilder *builder)
{
    lc_builder_count_events(builder, 1);
    pthread_mutex_lock(&builder->lock);
    LcNodeRef junction = {LC_NO_PROCESS, builder->totals.n_junctions++};
    builder->totals.n_orders++;
    pthread_mutex_unlock(&builder->lock);
    return junction;
}

void lc_builder_add_edge(LcBuilder *builder, LcNodeRef from, LcNodeRef to)
{
    DraftEdge edge = {from, to};

    pthread_mutex_lock(&builder->lock);
    g_array_append_val(builder->edges, edge);
    pthread_mutex_unlock(&builder->lock);
}

LcProcessDraft *lc_builder_claim_process(LcBuilder *builder, guint64 number, const char *file, GError **error)
{
    LcStringId file_id = lc_builder_intern(builder, file);
    LcProcessDraft *draft = NULL;

    if (number >= LC_MAX_PROCESSES) {
        lc_fail(error, LC_ERROR_LIMIT, _("%s: a trace can have at most %u processes"), file,
                LC_MAX_PROCESSES);
        return NULL;
    }
    pthread_mutex_lock(&builder->lock);
    if (number >= builder->processes->len)
        g_ptr_array_set_size(builder->processes, (int)number + 1);

    const LcProcessDraft *rival = builder->processes->pdata[number];
    if (rival != NULL) {
        const char *other = builder->strings->pdata[rival->file];
        gboolean is_first = strcmp(file, other) < 0;

        lc_fail(error, LC_ERROR_UNREADABLE,
                _("both %s and %s hold rank %u; keep each run in a folder of its own"),
                is_first ? file : other, is_first ? other : file, (guint)number);
    } else {
        builder->processes->pdata[number] = draft = g_new0(LcProcessDraft, 1);
        draft->number = draft->leader = (guint32)number;
        draft->file = file_id;
        draft->properties = g_string_new(NULL);
        draft->blocks = g_ptr_array_new();
        draft->tracks = g_ptr_array_new_with_free_func(track_draft_free);
        draft->causes = g_array_new(FALSE, FALSE, sizeof(LcStatedCause));
    }
    pthread_mutex_unlock(&builder->lock);
    return draft;
}

static void fill_missing_ranks(LcBuilder *builder)
{
    LcWarning missing = {0};

    for (guint32 rank = 0; rank < builder->processes->len; rank++) {
        if (builder->processes->pdata[rank] != NULL)
            continue;
        if (missing.count++ == 0)
            missing = lc_warning_at(rank, LC_NO_EVENT, LC_NO_OFFSET, "%u", rank);
        g_autofree char *name = g_strdup_printf("%u", rank);
        lc_builder_claim_process(builder, rank, "", NULL)->name = lc_builder_intern(builder, name);
    }
    lc_builder_warn(builder, LC_CAUSE_MISSING_RANK, &missing);
}

static gboolean copy_section(LcTrace *trace, LcSectionId id, gconstpointer data, gsize size, GError **error)
{
    if (size > G_MAXUINT32)
        return lc_fail(error, LC_ERROR_LIMIT,
                       _("the names and properties in the trace take more than 4 GiB"));

    gpointer copy = lc_trace_add_section(trace, id, size, error);
    if (copy != NULL && size > 0)
        memcpy(copy, data, size);
    return copy != NULL;
}

static gboolean store_strings(LcBuilder *builder, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree guint32 *starts = g_new(guint32, builder->strings->len);

    for (guint i = 0; i < builder->strings->len; i++) {
        starts[i] = (guint32)text->len;
        g_string_append_c(g_string_append(text, builder->strings->pdata[i]), '\0');
    }
    return copy_section(builder->trace, LC_SECTION_TEXT, text->str, text->len, error) &&
           copy_section(builder->trace, LC_SECTION_STRINGS, starts, builder->strings->len * sizeof *starts,
                        error);
}

static void list_tracks(const LcProcessDraft *draft, GArray *tracks, GPtrArray *blocks)
{
    for (guint i = 0; i < draft->tracks->len; i++) {
        LcTrackDraft *track = draft->tracks->pdata[i];

        track->track.first_block = blocks->len;
        g_array_append_val(tracks, track->track);
        g_ptr_array_extend(blocks, track->blocks, NULL, NULL);
    }
}

static gboolean store_processes(LcBuilder *builder, GError **error)
{
    guint32 count = builder->totals.n_processes = builder->processes->len;
    g_autofree LcProcess *processes = g_new0(LcProcess, count);
    g_autoptr(GString) properties = g_string_new(NULL);
    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(LcTrack));
    GPtrArray *blocks = g_ptr_array_new();
    const GString *previous = NULL;

    for (guint32 p = 0; p < count; p++) {
        LcProcessDraft *draft = builder->processes->pdata[p];

        /* The ranks of one run mostly have equal properties, which are then kept once. */
        if (previous == NULL || !g_string_equal(previous, draft->properties))
            g_string_append_len(properties, draft->properties->str, (gssize)draft->properties->len + 1);
        previous = draft->properties;
        processes[p] = (LcProcess){
            .first_event = builder->totals.n_events,
            .n_events = draft->n_events,
            .first_block = blocks->len,
            .name = draft->name,
            .group = draft->group,
            .file = draft->file,
            .properties_offset = (guint32)(properties->len - previous->len - 1),
            .properties_size = (guint32)previous->len + 1,
            .leader = draft->leader,
            .first_track = tracks->len,
            .n_tracks = draft->tracks->len,
        };
        builder->totals.n_events += draft->n_events;
        g_ptr_array_extend(blocks, draft->blocks, NULL, NULL);
        list_tracks(draft, tracks, blocks);
    }
    builder->trace->n_blocks = blocks->len;
    builder->trace->blocks = (const LcBlock **)g_ptr_array_free(blocks, FALSE);
    return lc_trace_store_array(builder->trace, LC_SECTION_TRACKS, tracks, error) &&
           copy_section(builder->trace, LC_SECTION_PROCESSES, processes, count * sizeof *processes, error) &&
           copy_section(builder->trace, LC_SECTION_PROPERTIES, properties->str, properties->len, error);
}

static int compare_calls(gconstpointer a, gconstpointer b, gpointer data)
{
    const LcCallCount *left = a;
    const LcCallCount *right = b;
    const GPtrArray *strings = data;

    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    return strcmp(strings->pdata[left->call], strings->pdata[right->call]);
}

static gboolean store_calls(LcBuilder *builder, GError **error)
{
    LcCallCount *calls = (LcCallCount *)builder->calls->data;
    guint count = 0;

    g_array_sort_with_data(builder->calls, compare_calls, builder->strings);
    for (guint i = 0; i < builder->calls->len; i++) {
        if (count > 0 && compare_calls(&calls[count - 1], &calls[i], builder->strings) == 0)
            calls[count - 1].count += calls[i].count;
        else
            calls[count++] = calls[i];
    }
    return copy_section(builder->trace, LC_SECTION_CALLS, calls, count * sizeof *calls, error);
}

static gboolean store_categories(LcBuilder *builder, GError **error)
{
    g_autoptr(GArray) categories = g_array_new(FALSE, FALSE, sizeof(LcStringId));

    for (LcStringId id = 1; builder->categories.count > 0 && id < builder->strings->len; id++) {
        if (lc_map_get(&builder->categories, id))
            g_array_append_val(categories, id);
    }
    return lc_trace_store_array(builder->trace, LC_SECTION_CATEGORIES, categories, error);
}

static guint32 node_number(const LcTrace *trace, LcNodeRef node)
{
    return node.index + (node.process == LC_NO_PROCESS ? trace->totals->n_events
                                                       : trace->processes[node.process].first_event);
}

static void add_stated_causes(LcLinking *linking, const LcProcessDraft *draft, GArray *uncertain)
{
    LcTrace *trace = linking->trace;

    for (guint i = 0; i < draft->causes->len; i++) {
        const LcStatedCause *cause = &g_array_index(draft->causes, LcStatedCause, i);
        LcNodeRef from = cause->from;
        LcEventId to = trace->processes[draft->number].first_event + cause->index;

        if (from.process >= trace->totals->n_processes ||
            from.index >= trace->processes[from.process].n_events) {
            LcWarning warning =
                lc_warning_at(draft->number, cause->index, LC_NO_OFFSET, "%u:%u", from.process, from.index);
            lc_warning_merge(&trace->totals->warnings[LC_CAUSE_MISSING_SEND], &warning);
        } else if (cause->type == LC_EDGE_ORDER) {
            lc_linking_order(linking, (LcEdge){node_number(trace, from), to});
        } else {
            lc_linking_add(linking, node_number(trace, from), to);
            if (cause->type == LC_EDGE_UNCERTAIN_MESSAGE)
                g_array_append_val(uncertain, to);
        }
    }
}

static gboolean store_edges(LcBuilder *builder, GError **error)
{
    LcTrace *trace = builder->trace;
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(LcEdge));
    g_autoptr(GArray) uncertain = g_array_new(FALSE, FALSE, sizeof(LcEventId));
    LcLinking linking = {trace, edges, 0};

    for (guint i = 0; i < builder->edges->len; i++) {
        const DraftEdge *edge = &g_array_index(builder->edges, DraftEdge, i);
        lc_linking_add(&linking, node_number(trace, edge->from), node_number(trace, edge->to));
    }
    for (guint i = 0; i < builder->processes->len; i++)
        add_stated_causes(&linking, builder->processes->pdata[i], uncertain);
    if (!lc_trace_store_array(trace, LC_SECTION_UNCERTAIN, uncertain, error) ||
        (builder->link != NULL && !builder->link(&linking, builder->link_data, error)))
        return FALSE;
    if ((guint64)trace->totals->n_events + trace->totals->n_junctions > LC_MAX_NODES)
        return lc_fail(error, LC_ERROR_LIMIT, _("the trace has more than %u events"), LC_MAX_NODES);
    return lc_edges_set_causes(trace, (const LcEdge *)edges->data, linking.n_edges, error);
}

LcTrace *lc_builder_finish(LcBuilder *builder, GError **error)
{
    if (builder->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&builder->error));
        return NULL;
    }
    fill_missing_ranks(builder);
    if (!store_strings(builder, error) || !store_processes(builder, error) || !store_calls(builder, error) ||
        !store_categories(builder, error) ||
        !copy_section(builder->trace, LC_SECTION_DETAILS, builder->details->str, builder->details->len + 1,
                      error) ||
        !copy_section(builder->trace, LC_SECTION_TOTALS, &builder->totals, sizeof builder->totals, error))
        return NULL;
    lc_trace_index_processes(builder->trace);
    return store_edges(builder, error) ? g_steal_pointer(&builder->trace) : NULL;
}
