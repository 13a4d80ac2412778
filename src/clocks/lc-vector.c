#include "clocks/lc-vector.h"

/* A process and the messages that it has sent share one vector until a receive changes it. They
 * differ only in the process's own entry, which each of them knows from its event's index. */

typedef struct Vector {
    struct Vector *next_spare;
    guint32 n_users;
    guint32 entries[];
} Vector;

/* The vector of a node whose effects have not all happened. */
typedef struct {
    Vector *vector;
    guint32 n_waiting;
} Flight;

struct LcVectorStream {
    const LcTrace *trace;
    guint32 n_processes;
    Vector **live;
    GHashTable *flight_of_node;
    GArray *flights;
    GArray *spare_flights;
    GArray *junction_stack;
    Vector *spare;
    LcArena *arena;
    guint64 bytes;
};

LC_SIMD static void merge_entries(guint32 *result, const guint32 *left, const guint32 *right, guint32 count)
{
#pragma GCC ivdep
    for (guint32 i = 0; i < count; i++)
        result[i] = MAX(left[i], right[i]);
}

LcVectorStream *lc_vector_stream_new(const LcTrace *trace)
{
    LcVectorStream *stream = g_new0(LcVectorStream, 1);

    stream->trace = trace;
    stream->n_processes = trace->totals->n_processes;
    stream->live = g_new0(Vector *, stream->n_processes);
    stream->flight_of_node = g_hash_table_new(NULL, NULL);
    stream->flights = g_array_new(FALSE, FALSE, sizeof(Flight));
    stream->spare_flights = g_array_new(FALSE, FALSE, sizeof(guint));
    stream->junction_stack = g_array_new(FALSE, FALSE, sizeof(guint32));
    stream->arena = lc_arena_new();
    return stream;
}

void lc_vector_stream_free(LcVectorStream *stream)
{
    g_free(stream->live);
    g_hash_table_unref(stream->flight_of_node);
    g_array_unref(stream->flights);
    g_array_unref(stream->spare_flights);
    g_array_unref(stream->junction_stack);
    lc_arena_free(stream->arena);
    g_free(stream);
}

static Vector *vector_new(LcVectorStream *stream, GError **error)
{
    gsize size = sizeof(Vector) + stream->n_processes * sizeof(guint32);
    Vector *vector = stream->spare;

    if (vector != NULL)
        stream->spare = vector->next_spare;
    else if ((stream->bytes += size) <= LC_MAX_VECTOR_BYTES)
        vector = lc_arena_alloc(stream->arena, size, error);
    else
        lc_fail(error, LC_ERROR_LIMIT,
                _("the vector clocks of %u processes need more than %u GiB at once; “cone” gives those of "
                  "one event"),
                stream->n_processes, (guint)(LC_MAX_VECTOR_BYTES >> 30));
    if (vector != NULL)
        vector->n_users = 1;
    return vector;
}

static Vector *vector_new_zero(LcVectorStream *stream, GError **error)
{
    Vector *vector = vector_new(stream, error);

    if (vector != NULL)
        memset(vector->entries, 0, stream->n_processes * sizeof(guint32));
    return vector;
}

static void vector_release(LcVectorStream *stream, Vector *vector)
{
    if (--vector->n_users == 0) {
        vector->next_spare = stream->spare;
        stream->spare = vector;
    }
}

static void launch(LcVectorStream *stream, guint32 node, Vector *vector)
{
    Flight flight = {vector, lc_trace_links(stream->trace, node, LC_FUTURE).count};
    guint slot = stream->flights->len;

    if (flight.n_waiting == 0)
        return;
    vector->n_users++;
    if (stream->spare_flights->len > 0) {
        slot = g_array_index(stream->spare_flights, guint, stream->spare_flights->len - 1);
        g_array_set_size(stream->spare_flights, stream->spare_flights->len - 1);
    } else {
        g_array_set_size(stream->flights, slot + 1);
    }
    g_array_index(stream->flights, Flight, slot) = flight;
    g_hash_table_insert(stream->flight_of_node, GUINT_TO_POINTER(node), GUINT_TO_POINTER(slot));
}

/* Merges the vector of `cause`, which is in flight, into `*vector`. */
static gboolean absorb(LcVectorStream *stream, Vector **vector, guint32 cause, GError **error)
{
    guint slot = GPOINTER_TO_UINT(g_hash_table_lookup(stream->flight_of_node, GUINT_TO_POINTER(cause)));
    Flight *flight = &g_array_index(stream->flights, Flight, slot);
    Vector *before = *vector;
    Vector *after = before->n_users > 1 ? vector_new(stream, error) : before;
    guint32 sender =
        lc_trace_is_event(stream->trace, cause) ? lc_trace_process_of(stream->trace, cause) : LC_NO_PROCESS;
    guint32 known = sender == LC_NO_PROCESS ? 0 : before->entries[sender];

    if (after == NULL)
        return FALSE;
    merge_entries(after->entries, before->entries, flight->vector->entries, stream->n_processes);
    if (sender != LC_NO_PROCESS)
        after->entries[sender] = MAX(known, cause - stream->trace->processes[sender].first_event + 1);
    if (after != before)
        vector_release(stream, before);
    *vector = after;
    if (--flight->n_waiting == 0) {
        vector_release(stream, flight->vector);
        g_hash_table_remove(stream->flight_of_node, GUINT_TO_POINTER(cause));
        g_array_append_val(stream->spare_flights, slot);
    }
    return TRUE;
}

static gboolean absorb_all(LcVectorStream *stream, Vector **vector, const LcLinks *causes, GError **error)
{
    for (guint32 i = 0; i < causes->count; i++) {
        if (!absorb(stream, vector, lc_links_at(causes, i), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_in_flight(const LcVectorStream *stream, guint32 node)
{
    return g_hash_table_contains(stream->flight_of_node, GUINT_TO_POINTER(node));
}

/* Stacks the junctions among `causes` that have no vector yet, and says if there were any. */
static gboolean stack_junctions(LcVectorStream *stream, const LcLinks *causes)
{
    guint before = stream->junction_stack->len;

    for (guint32 i = 0; i < causes->count; i++) {
        guint32 cause = lc_links_at(causes, i);

        if (!lc_trace_is_event(stream->trace, cause) && !is_in_flight(stream, cause))
            g_array_append_val(stream->junction_stack, cause);
    }
    return stream->junction_stack->len > before;
}

/* A junction gets its vector when its first effect needs it; all its causes are past by then. */
static gboolean resolve_junctions(LcVectorStream *stream, GError **error)
{
    GArray *stack = stream->junction_stack;
    g_autoptr(GHashTable) resolved = g_hash_table_new(NULL, NULL);

    while (stack->len > 0) {
        guint32 junction = g_array_index(stack, guint32, stack->len - 1);
        LcLinks causes = lc_trace_links(stream->trace, junction, LC_PAST);

        if (!g_hash_table_contains(resolved, GUINT_TO_POINTER(junction))) {
            if (stack_junctions(stream, &causes))
                continue;

            Vector *vector = vector_new_zero(stream, error);
            if (vector == NULL || !absorb_all(stream, &vector, &causes, error))
                return FALSE;
            launch(stream, junction, vector);
            vector_release(stream, vector);
            g_hash_table_add(resolved, GUINT_TO_POINTER(junction));
        }
        g_array_set_size(stack, stack->len - 1);
    }
    return TRUE;
}

const guint32 *lc_vector_stream_step(LcVectorStream *stream, const LcOrderedEvent *event, GError **error)
{
    const LcProcess *process = &stream->trace->processes[event->process];
    LcLinks causes = lc_trace_links(stream->trace, event->id, LC_PAST);
    Vector **vector = &stream->live[event->process];

    if (!lc_trace_check(stream->trace, error))
        return NULL;
    if (*vector == NULL && (*vector = vector_new_zero(stream, error)) == NULL)
        return NULL;
    if (stack_junctions(stream, &causes) && !resolve_junctions(stream, error))
        return NULL;
    if (!absorb_all(stream, vector, &causes, error))
        return NULL;
    (*vector)->entries[event->process] = event->id - process->first_event + 1;
    launch(stream, event->id, *vector);
    if (event->id + 1 == lc_process_end(process))
        vector_release(stream, *vector);
    return (*vector)->entries;
}
