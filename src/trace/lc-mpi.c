#include "trace/lc-mpi-private.h"

#include "trace/lc-collective.h"

static void group_free(gpointer data)
{
    g_free(((LcMpiGroup *)data)->ranks);
    g_free(data);
}

static void mpi_free(gpointer data)
{
    LcMpi *mpi = data;

    g_hash_table_unref(mpi->groups);
    lc_map_clear(&mpi->neighbors, (GDestroyNotify)g_array_unref);
    g_array_unref(mpi->gaps);
    pthread_mutex_destroy(&mpi->lock);
    g_free(mpi);
}

const LcMpiGroup *lc_mpi_find_group(LcMpi *mpi, LcStringId name)
{
    pthread_mutex_lock(&mpi->lock);
    const LcMpiGroup *group = g_hash_table_lookup(mpi->groups, GUINT_TO_POINTER(name));
    pthread_mutex_unlock(&mpi->lock);
    return group;
}

/* Both sides of an intercommunicator must arrive at the same description. */
static void put_lower_group_first(LcMpiGroup *group)
{
    if (group->n_local == 0 || group->n_remote == 0 || group->ranks[0] < group->ranks[group->n_local])
        return;

    guint32 *swapped = g_new(guint32, group->n_local + group->n_remote);
    memcpy(swapped, group->ranks + group->n_local, group->n_remote * sizeof *swapped);
    memcpy(swapped + group->n_remote, group->ranks, group->n_local * sizeof *swapped);
    g_free(group->ranks);
    *group = (LcMpiGroup){group->name, group->n_remote, group->n_local, swapped};
}

const LcMpiGroup *lc_mpi_define_group(LcMpi *mpi, LcMpiGroup group)
{
    put_lower_group_first(&group);
    pthread_mutex_lock(&mpi->lock);

    LcMpiGroup *known = g_hash_table_lookup(mpi->groups, GUINT_TO_POINTER(group.name));
    if (known == NULL)
        g_hash_table_insert(mpi->groups, GUINT_TO_POINTER(group.name),
                            known = g_memdup2(&group, sizeof group));
    else
        g_free(group.ranks);
    pthread_mutex_unlock(&mpi->lock);
    return known;
}

const GArray *lc_mpi_define_neighbors(LcMpi *mpi, LcStringId communicator, guint32 rank, GArray *sources)
{
    guint64 key = lc_mpi_neighbors_key(communicator, rank);

    pthread_mutex_lock(&mpi->lock);

    GArray *known = lc_map_get_pointer(&mpi->neighbors, key);
    if (known == NULL)
        lc_map_set_pointer(&mpi->neighbors, key, known = sources);
    else
        g_array_unref(sources);
    pthread_mutex_unlock(&mpi->lock);
    return known;
}

void lc_mpi_note_gap(LcMpi *mpi, LcNodeRef place)
{
    pthread_mutex_lock(&mpi->lock);
    g_array_append_val(mpi->gaps, place);
    pthread_mutex_unlock(&mpi->lock);
}

LcMpiPeers lc_mpi_peers(const LcMpiGroup *group, guint32 member)
{
    for (guint32 i = 0; group->n_remote > 0 && i < group->n_local; i++) {
        if (group->ranks[i] == member)
            return (LcMpiPeers){group->ranks + group->n_local, group->n_remote};
    }
    return (LcMpiPeers){group->ranks, group->n_local};
}

static int compare_starts(gconstpointer a, gconstpointer b, gpointer matching)
{
    gint64 left = lc_matching_cell(matching, *(const LcEventId *)a, LC_COLUMN_START);
    gint64 right = lc_matching_cell(matching, *(const LcEventId *)b, LC_COLUMN_START);

    return (left > right) - (left < right);
}

void lc_matching_sort_by_time(const LcMatching *matching, gpointer items, gsize count, gsize item_size)
{
    g_qsort_with_data(items, (int)count, item_size, compare_starts, (gpointer)matching);
}

void lc_matching_warn(const LcMatching *matching, LcCause cause, LcEventId first, guint64 count)
{
    if (count == 0)
        return;

    guint32 process = lc_trace_process_of(matching->trace, first);
    LcWarning warning = lc_warning_at(process, first - matching->trace->processes[process].first_event,
                                      LC_NO_OFFSET, "%s", lc_trace_event_name(matching->trace, first).text);
    warning.count = count;
    lc_warning_merge(&matching->trace->totals->warnings[cause], &warning);
}

static void find_endings(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED, gpointer data)
{
    LcMatching *matching = data;
    const LcBlock *block = lc_trace_block(matching->trace, process, first_index);
    LcEventId first = matching->trace->processes[process].first_event + first_index;

    if (block->columns[LC_COLUMN_POSTED].width == 0 && block->columns[LC_COLUMN_POSTED].base == 0)
        return;
    for (guint row = 0; row < block->n_rows; row++) {
        LcEventId posting =
            lc_trace_decode_posting(matching->trace, first + row, lc_block_get(block, LC_COLUMN_POSTED, row));
        gint64 flags = lc_block_get(block, LC_COLUMN_FLAGS, row);
        guint32 none = 0;

        if (posting == LC_NO_EVENT || (flags & LC_IS_UNFINISHED))
            continue;
        if (G_UNLIKELY((flags & LC_IS_CANCELLED) && (flags & LC_ENDS_SEND)))
            matching->has_cancelled_sends = TRUE;

        /* A wish to cancel counts only where nothing says how it ended. */
        if (lc_block_get(block, LC_COLUMN_KIND, row) == LC_KIND_OTHER &&
            !(flags & (LC_ENDS_SEND | LC_IS_CANCELLED)))
            atomic_compare_exchange_strong(&matching->endings[posting], &none, first + row + 1);
        else
            atomic_store_explicit(&matching->endings[posting], first + row + 1, memory_order_relaxed);
    }
}

static int compare_groups(gconstpointer a, gconstpointer b, gpointer trace)
{
    return strcmp(lc_trace_string(trace, ((const LcMpiGroup *)a)->name),
                  lc_trace_string(trace, ((const LcMpiGroup *)b)->name));
}

static gboolean store_groups(const LcMpi *mpi, LcTrace *trace, GError **error)
{
    g_autoptr(GList) groups =
        g_list_sort_with_data(g_hash_table_get_values(mpi->groups), compare_groups, trace);
    g_autoptr(GArray) communicators = g_array_new(FALSE, FALSE, sizeof(LcCommunicator));
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(guint32));

    for (const GList *item = groups; item != NULL; item = item->next) {
        const LcMpiGroup *group = item->data;
        LcCommunicator entry = {group->name, ranks->len, group->n_local, group->n_remote};

        if (group->n_local > 0) {
            g_array_append_val(communicators, entry);
            g_array_append_vals(ranks, group->ranks, group->n_local + group->n_remote);
        }
    }
    return lc_trace_store_array(trace, LC_SECTION_COMMUNICATORS, communicators, error) &&
           lc_trace_store_array(trace, LC_SECTION_RANKS, ranks, error);
}

static gboolean link_trace(LcLinking *linking, gpointer data, GError **error)
{
    LcTrace *trace = linking->trace;
    guint32 n_processes = trace->totals->n_processes;
    g_autoptr(LcArena) arena = lc_arena_new();
    g_autofree guint32 *next_thread = g_new(guint32, n_processes);
    LcMatching matching = {.mpi = data, .linking = linking, .trace = trace, .next_thread = next_thread};

    matching.endings = lc_arena_alloc(arena, trace->totals->n_events * sizeof(guint32), error);
    if (matching.endings == NULL)
        return FALSE;
    for (guint32 p = 0; p < n_processes; p++)
        next_thread[p] = LC_NO_PROCESS;
    for (guint32 p = n_processes; p-- > 0;) {
        guint32 leader = trace->processes[p].leader;

        if (leader != p) {
            next_thread[p] = next_thread[leader];
            next_thread[leader] = p;
            matching.has_threads = TRUE;
        }
    }
    lc_trace_for_each_block(trace, find_endings, &matching);
    return (!matching.mpi->pairs_messages || lc_matching_pair_messages(&matching, error)) &&
           lc_matching_link_collectives(&matching, error) && store_groups(matching.mpi, trace, error);
}

LcMpi *lc_mpi_new(LcBuilder *builder, gboolean pairs_messages)
{
    LcMpi *mpi = g_new0(LcMpi, 1);

    pthread_mutex_init(&mpi->lock, NULL);
    mpi->pairs_messages = pairs_messages;
    mpi->groups = g_hash_table_new_full(NULL, NULL, NULL, group_free);
    mpi->gaps = g_array_new(FALSE, FALSE, sizeof(LcNodeRef));
    lc_builder_set_linker(builder, link_trace, mpi, mpi_free);
    return mpi;
}
