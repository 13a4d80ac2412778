/* What the parts of the MPI matcher share. */
#pragma once

#include "base/lc-map.h"
#include "trace/lc-mpi.h"

#include <pthread.h>

struct LcMpi {
    gboolean pairs_messages;
    pthread_mutex_t lock;
    GHashTable *groups; /* by name */
    LcMap neighbors;    /* lc_mpi_neighbors_key() → GArray * */
    GArray *gaps;       /* of LcNodeRef */
};

static inline guint64 lc_mpi_neighbors_key(LcStringId communicator, guint32 rank)
{
    return (guint64)communicator << 32 | rank;
}

typedef struct {
    const LcMpi *mpi;
    LcLinking *linking;
    LcTrace *trace;
    guint32 *next_thread; /* by process: the rank's next one, or LC_NO_PROCESS */
    gboolean has_threads;
    atomic_bool has_cancelled_sends;
    _Atomic guint32 *endings; /* by event: 1 + the event that ended what it began, or 0 */
} LcMatching;

/* LC_NO_EVENT if there is none. */
static inline LcEventId lc_matching_ending(const LcMatching *matching, LcEventId event)
{
    return atomic_load_explicit(&matching->endings[event], memory_order_relaxed) - 1;
}

static inline gint64 lc_matching_cell(const LcMatching *matching, LcEventId event, LcColumn column)
{
    return lc_trace_cell(matching->trace, lc_trace_process_of(matching->trace, event), event, column);
}

/* Orders items that begin with an LcEventId by that event's start, for the threads of a rank. */
void lc_matching_sort_by_time(const LcMatching *matching, gpointer items, gsize count, gsize item_size);

void lc_matching_warn(const LcMatching *matching, LcCause cause, LcEventId first, guint64 count);

gboolean lc_matching_pair_messages(const LcMatching *matching, GError **error);
gboolean lc_matching_link_collectives(const LcMatching *matching, GError **error);
