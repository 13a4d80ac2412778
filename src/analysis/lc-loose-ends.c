#include "analysis/lc-loose-ends.h"

#include "base/lc-parallel.h"
#include "trace/lc-pairs.h"

typedef enum { SENDS, RECEIVES, REQUESTS, TRUNCATED, N_LISTS } List;

typedef struct {
    const LcTrace *trace;
    LcEventSet *ended; /* the events that began them */
    LcEventSet *cancelled;
    _Atomic guint32 flags;
    atomic_bool has_endings;
    GArray *lists[LC_MAX_WORKERS][N_LISTS];
} Search;

static gboolean is_constant(const LcBlock *block, LcColumn column, gint64 value)
{
    return block->columns[column].width == 0 && block->columns[column].base == value;
}

/* A wish to cancel refers to its request too, but ends nothing. */
static void find_endings(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED, gpointer data)
{
    Search *search = data;
    const LcBlock *block = lc_trace_block(search->trace, process, first_index);
    LcEventId first = search->trace->processes[process].first_event + first_index;

    for (guint row = 0; row < block->n_rows && !is_constant(block, LC_COLUMN_POSTED, 0); row++) {
        LcEventId posting =
            lc_trace_decode_posting(search->trace, first + row, lc_block_get(block, LC_COLUMN_POSTED, row));
        gint64 flags = lc_block_get(block, LC_COLUMN_FLAGS, row);

        if (posting == LC_NO_EVENT || (flags & LC_IS_UNFINISHED) ||
            (lc_block_get(block, LC_COLUMN_KIND, row) == LC_KIND_OTHER &&
             !(flags & (LC_ENDS_SEND | LC_IS_CANCELLED))))
            continue;
        lc_event_set_add(search->ended, posting, &(guint8){TRUE}, 1);
        if (flags & LC_IS_CANCELLED)
            lc_event_set_add(search->cancelled, posting, &(guint8){TRUE}, 1);
        if (!search->has_endings && (flags & LC_ENDS_SEND))
            search->has_endings = TRUE;
    }
}

static void add(Search *search, guint worker, List list, LcEventId event)
{
    GArray **events = &search->lists[worker][list];

    *events = g_array_append_val(*events ? *events : g_array_new(FALSE, FALSE, sizeof event), event);
}

static void find_ends(guint32 process, guint32 first_index, guint worker, gpointer data)
{
    Search *search = data;
    const LcTrace *trace = search->trace;
    const LcBlock *block = lc_trace_block(trace, process, first_index);
    LcEventId first = trace->processes[process].first_event + first_index;
    guint32 all_flags = 0;

    for (guint row = 0; row < block->n_rows; row++) {
        LcEventId event = first + row;
        LcKind kind = (LcKind)lc_block_get(block, LC_COLUMN_KIND, row);
        guint32 flags = (guint32)lc_block_get(block, LC_COLUMN_FLAGS, row);
        gboolean has_partner = lc_block_get(block, LC_COLUMN_PARTNER, row) >= 0;
        gboolean is_request =
            (flags & LC_IS_POSTING) || (search->has_endings && !(flags & LC_IS_BLOCKING) &&
                                        (kind == LC_KIND_SEND || kind == LC_KIND_ENTER) &&
                                        lc_block_get(block, LC_COLUMN_COMMUNICATOR, row) != 0);
        gboolean is_open = is_request && !lc_event_set_has(search->ended, event);

        all_flags |= flags;
        if (kind == LC_KIND_SEND && (has_partner || (flags & LC_NEEDS_MESSAGE)) &&
            lc_event_partner(trace, event, LC_FUTURE) == LC_NO_EVENT &&
            !lc_event_set_has(search->cancelled, event))
            add(search, worker, SENDS, event);
        if ((is_open && (flags & LC_IS_POSTING)) ||
            (((kind == LC_KIND_RECV && (has_partner || (flags & LC_IS_UNFINISHED))) ||
              (kind == LC_KIND_TEST && (flags & LC_IS_UNFINISHED))) &&
             lc_block_get(block, LC_COLUMN_POSTED, row) == 0 &&
             lc_event_partner(trace, event, LC_PAST) == LC_NO_EVENT))
            add(search, worker, RECEIVES, event);
        if (is_open)
            add(search, worker, REQUESTS, event);
        if (flags & LC_IS_TRUNCATED)
            add(search, worker, TRUNCATED, event);
    }
    search->flags |= all_flags;
}

const char *lc_process_has_finished(const LcTrace *trace, guint32 process)
{
    return lc_pairs_get(lc_trace_process_properties(trace, trace->processes[process].leader), "finished",
                        NULL);
}

LcLooseEnds *lc_loose_ends_new(const LcTrace *trace)
{
    g_autoptr(LcEventSet) ended = lc_event_set_new(trace->totals->n_events);
    g_autoptr(LcEventSet) cancelled = lc_event_set_new(trace->totals->n_events);
    Search search = {.trace = trace,
                     .ended = ended,
                     .cancelled = cancelled,
                     .has_endings =
                         trace->totals->n_processes > 0 && lc_process_has_finished(trace, 0) != NULL};
    GArray *lists[N_LISTS];

    lc_trace_for_each_block(trace, find_endings, &search);
    lc_trace_for_each_block(trace, find_ends, &search);
    for (List list = 0; list < N_LISTS; list++) {
        lists[list] = g_array_new(FALSE, FALSE, sizeof(LcEventId));
        for (guint worker = 0; worker < LC_MAX_WORKERS; worker++) {
            g_autoptr(GArray) found = search.lists[worker][list];

            if (found != NULL)
                g_array_append_vals(lists[list], found->data, found->len);
        }
        g_array_sort(lists[list], lc_compare_uint32);
    }
    return g_memdup2(&(LcLooseEnds){trace, search.flags, lists[SENDS], lists[RECEIVES], lists[REQUESTS],
                                    lists[TRUNCATED], search.has_endings},
                     sizeof(LcLooseEnds));
}

void lc_loose_ends_free(LcLooseEnds *ends)
{
    g_array_unref(ends->sends);
    g_array_unref(ends->receives);
    g_array_unref(ends->requests);
    g_array_unref(ends->truncated);
    g_free(ends);
}
