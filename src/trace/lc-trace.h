/* A trace: processes, their events, and the edges between events. Once loaded it never changes,
 * so any thread may read it.
 *
 * All of it lies in blocks (the events' columns) and sections (flat arrays), which a cache
 * stores byte for byte. In a cached trace each piece is checked when first used, so read
 * through the functions below.
 *
 * An edge from one event to another is a message. All other ordering, such as a collective's,
 * passes through a junction: a node that follows all its causes, precedes all its effects, and
 * ticks no clock. Junctions are numbered after the events; a "node" is either. */
#pragma once

#include "base/lc-sink.h"
#include "trace/lc-block.h"
#include "trace/lc-warning.h"

#define LC_MAX_PROCESSES 1000000U
#define LC_MAX_NODES 2000000000U

typedef enum { LC_AXIS_LOGICAL, LC_AXIS_PHYSICAL, LC_N_AXES } LcAxis;

typedef enum {
    LC_TRACK_SLICES,  /* those of one depth */
    LC_TRACK_STATES,  /* of a thread, or the threads on a CPU */
    LC_TRACK_SPANS,   /* asynchronous work, which need not nest */
    LC_TRACK_OBJECTS, /* lifetimes and snapshots */
    LC_TRACK_SAMPLES,
    LC_TRACK_COUNTER, /* a value that holds until the next mark */
    LC_TRACK_TOTAL,   /* a counter that only adds up, so that its rate says most */
    LC_N_TRACK_TYPES
} LcTrackType;

typedef enum {
    /* These are small, and checked on opening. */
    LC_SECTION_TOTALS,
    LC_SECTION_TEXT,
    LC_SECTION_STRINGS, /* where each string starts in the text */
    LC_SECTION_PROCESSES,
    LC_SECTION_CALLS,
    LC_SECTION_TRACKS,
    LC_SECTION_CATEGORIES, /* the LcStringIds in use as one */
    LC_SECTION_DETAILS,    /* pairs about the whole trace */
    LC_N_EAGER_SECTIONS,

    LC_SECTION_PROPERTIES = LC_N_EAGER_SECTIONS,
    LC_SECTION_ARGUMENTS, /* see lc-kept.h */
    LC_SECTION_LAMPORT,
    LC_SECTION_CAUSES, /* a link word per node */
    LC_SECTION_CAUSE_LISTS,
    LC_SECTION_EFFECTS,
    LC_SECTION_EFFECT_LISTS,
    LC_SECTION_UNCERTAIN,   /* the receives whose message is, in order */
    LC_SECTION_COLLECTIVES, /* this and the next four: see lc-collective.h */
    LC_SECTION_MEMBERS,
    LC_SECTION_MEMBERSHIPS,
    LC_SECTION_COMMUNICATORS,
    LC_SECTION_RANKS,
    LC_SECTION_SUMMARIES, /* one per axis; empty unless cached */
    LC_N_SECTIONS = LC_SECTION_SUMMARIES + LC_N_AXES
} LcSectionId;

/* Sections are checked in pieces of this many bytes; a block is one piece. */
#define LC_PIECE_SHIFT 12

typedef struct {
    gpointer data;
    gsize size;
    gsize first_piece;
} LcSection;

typedef struct {
    guint32 n_processes;
    guint32 n_events;
    guint32 n_junctions;
    guint32 max_lamport;
    guint64 n_messages;
    guint64 n_collectives;
    guint64 n_orders; /* the junctions that are no collective's */
    guint64 n_marks;  /* on all tracks */
    guint64 n_marks_of[LC_N_TRACK_TYPES];
    guint64 n_unmatched_sends;
    guint64 n_unmatched_receives;
    guint64 n_of_kind[LC_N_KINDS];
    gint64 first_time;
    gint64 last_time;
    guint32 has_time;   /* on every event */
    guint32 time_is_ns; /* otherwise ticks */
    LcStringId format;
    guint32 n_blocked;
    guint32 wants_labels; /* it is meant to be drawn with names and clocks */
    guint64 n_backward;   /* events that end before a cause starts */
    guint64 n_moved;      /* by repairing that */
    gint64 largest_move;
    LcWarning warnings[LC_N_CAUSES];
} LcTotals;

typedef struct {
    LcEventId first_event;
    guint32 n_events;
    guint32 first_block;
    LcStringId name;
    LcStringId group;
    LcStringId file; /* that it was read from */
    guint32 properties_offset;
    guint32 properties_size;
    guint32 leader; /* the first thread of its rank; mostly itself */
    guint32 first_track;
    guint32 n_tracks;
    guint32 is_blocked; /* its last event is LC_IS_UNFINISHED */
} LcProcess;

/* The calls in use, sorted by kind and name. */
typedef struct {
    guint32 kind;
    LcStringId call;
    guint64 count;
} LcCallCount;

typedef struct LcTrace {
    LcTotals *totals;
    LcProcess *processes;
    LcSection sections[LC_N_SECTIONS];
    const LcBlock **blocks;
    guint32 n_blocks;

    char *path;     /* that opens it again */
    char *folder;   /* or archive, in which the processes' files lie */
    double tick_ns; /* the length of a tick; 0 when unknown */

    /* The process of every 2^shift-th event, to find an event's process without a search. */
    guint32 *process_hints;
    guint hint_shift;

    struct LcTrace *raw; /* of which this one has repaired the times, and shares the rest; or NULL */
    LcArena *arena;
    atomic_uchar *unchecked; /* a flag per piece; NULL unless cached */
    void (*check_piece)(gpointer backing, gsize piece);
    gpointer backing;
    GDestroyNotify free_backing;
    atomic_bool lost; /* a piece was damaged, and the trace itself had changed meanwhile */
} LcTrace;

LcTrace *lc_trace_new(void);
LcTrace *lc_trace_ref(LcTrace *trace);
void lc_trace_unref(LcTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcTrace, lc_trace_unref)

/* For those who make traces: a zeroed section, a copied one, and the step after the eager ones are filled. */
gpointer lc_trace_add_section(LcTrace *trace, LcSectionId id, gsize size, GError **error);
gboolean lc_trace_store_array(LcTrace *trace, LcSectionId id, GArray *items, GError **error);
void lc_trace_index_processes(LcTrace *trace);

/* Makes `count` (at least one) items of a section from `first` on readable, and returns them. */
LC_ALWAYS_INLINE gconstpointer lc_trace_items(const LcTrace *trace, LcSectionId id, gsize item_size,
                                              gsize first, gsize count)
{
    const LcSection *section = &trace->sections[id];

    if (trace->unchecked != NULL) {
        gsize last = section->first_piece + (((first + count) * item_size - 1) >> LC_PIECE_SHIFT);

        for (gsize piece = section->first_piece + (first * item_size >> LC_PIECE_SHIFT); piece <= last;
             piece++) {
            if (G_UNLIKELY(trace->unchecked[piece]))
                trace->check_piece(trace->backing, piece);
        }
    }
    return (const guint8 *)section->data + first * item_size;
}

LC_ALWAYS_INLINE const guint32 *lc_trace_words(const LcTrace *trace, LcSectionId id, gsize first, gsize count)
{
    return lc_trace_items(trace, id, sizeof(guint32), first, count);
}

LC_ALWAYS_INLINE const LcBlock *lc_trace_block_at(const LcTrace *trace, guint32 number)
{
    if (trace->unchecked != NULL && G_UNLIKELY(trace->unchecked[number]))
        trace->check_piece(trace->backing, number);
    return trace->blocks[number];
}

/* The block with event `index` of a process; its row there is lc_block_row(index). */
LC_ALWAYS_INLINE const LcBlock *lc_trace_block(const LcTrace *trace, guint32 process, guint32 index)
{
    return lc_trace_block_at(trace, trace->processes[process].first_block + (index >> LC_BLOCK_SHIFT));
}

LC_ALWAYS_INLINE guint lc_block_row(guint32 index)
{
    return index & (LC_BLOCK_ROWS - 1);
}

LC_ALWAYS_INLINE LcEventId lc_process_end(const LcProcess *process)
{
    return process->first_event + process->n_events;
}

LC_ALWAYS_INLINE guint32 lc_trace_process_of(const LcTrace *trace, LcEventId event)
{
    guint32 low = trace->process_hints[event >> trace->hint_shift];
    guint32 high = trace->process_hints[(event >> trace->hint_shift) + 1];

    while (G_UNLIKELY(high - low > 1)) {
        guint32 middle = (low + high) / 2;

        if (trace->processes[middle].first_event <= event)
            low = middle;
        else
            high = middle;
    }
    return low + ((high - low) & (guint32)(trace->processes[high].first_event <= event));
}

LC_ALWAYS_INLINE gint64 lc_trace_cell(const LcTrace *trace, guint32 process, LcEventId event, LcColumn column)
{
    guint32 index = event - trace->processes[process].first_event;

    return lc_block_get(lc_trace_block(trace, process, index), column, lc_block_row(index));
}

LC_ALWAYS_INLINE gint64 lc_event_cell(const LcTrace *trace, LcEventId event, LcColumn column)
{
    return lc_trace_cell(trace, lc_trace_process_of(trace, event), event, column);
}

LC_ALWAYS_INLINE gint64 lc_event_end(const LcTrace *trace, LcEventId event)
{
    return lc_event_cell(trace, event, LC_COLUMN_START) + lc_event_cell(trace, event, LC_COLUMN_DURATION);
}

LC_ALWAYS_INLINE guint32 lc_trace_lamport(const LcTrace *trace, guint32 node)
{
    return *lc_trace_words(trace, LC_SECTION_LAMPORT, node, 1);
}

LC_ALWAYS_INLINE gboolean lc_trace_is_event(const LcTrace *trace, guint32 node)
{
    return node < trace->totals->n_events;
}

LC_ALWAYS_INLINE LcEventId lc_trace_decode_posting(const LcTrace *trace, LcEventId event, gint64 posted)
{
    if (G_LIKELY(posted >= 0))
        return posted == 0 ? LC_NO_EVENT : event - (guint32)posted;

    /* No reader can know whether another process has that event. */
    LcNodeRef posting = lc_posting_elsewhere(posted);
    return posting.process < trace->totals->n_processes &&
                   posting.index < trace->processes[posting.process].n_events
               ? trace->processes[posting.process].first_event + posting.index
               : LC_NO_EVENT;
}

/* Where the request or collective that `event` ends was begun, or LC_NO_EVENT. */
static inline LcEventId lc_trace_posting(const LcTrace *trace, LcEventId event)
{
    return lc_trace_decode_posting(
        trace, event, lc_trace_cell(trace, lc_trace_process_of(trace, event), event, LC_COLUMN_POSTED));
}

/* In a section whose items begin with an event and are sorted by it; NULL if there is none. */
gconstpointer lc_trace_find(const LcTrace *trace, LcSectionId id, gsize item_size, LcEventId event);

/* Whether the message to this event might really have been another. */
static inline gboolean lc_trace_is_uncertain(const LcTrace *trace, LcEventId receive)
{
    return lc_trace_find(trace, LC_SECTION_UNCERTAIN, sizeof receive, receive) != NULL;
}

/* A link word is 0 for no edge, a node + 1 for one edge, or LC_LINK_LIST with the position of
 * a list: its length, then its nodes. */
#define LC_LINK_LIST 0x80000000U

typedef enum { LC_PAST, LC_FUTURE } LcDirection;

typedef struct {
    const guint32 *list; /* NULL for a single edge */
    guint32 single;
    guint32 count;
} LcLinks;

LC_ALWAYS_INLINE LcSectionId lc_link_section(LcDirection direction)
{
    return direction == LC_PAST ? LC_SECTION_CAUSES : LC_SECTION_EFFECTS;
}

LC_ALWAYS_INLINE LcLinks lc_trace_decode_links(const LcTrace *trace, guint32 word, LcDirection direction)
{
    if (G_LIKELY(!(word & LC_LINK_LIST)))
        return (LcLinks){.single = word - 1, .count = word != 0};

    LcSectionId lists = direction == LC_PAST ? LC_SECTION_CAUSE_LISTS : LC_SECTION_EFFECT_LISTS;
    guint32 count = *lc_trace_words(trace, lists, word & ~LC_LINK_LIST, 1);
    return (LcLinks){.list = lc_trace_words(trace, lists, word & ~LC_LINK_LIST, (gsize)count + 1) + 1,
                     .count = count};
}

/* The nodes at the other end of a node's incoming (LC_PAST) or outgoing edges. */
LC_ALWAYS_INLINE LcLinks lc_trace_links(const LcTrace *trace, guint32 node, LcDirection direction)
{
    return lc_trace_decode_links(trace, *lc_trace_words(trace, lc_link_section(direction), node, 1),
                                 direction);
}

LC_ALWAYS_INLINE guint32 lc_links_at(const LcLinks *links, guint32 position)
{
    return links->list ? links->list[position] : links->single;
}

static inline const char *lc_trace_string(const LcTrace *trace, LcStringId id)
{
    const guint32 *starts = trace->sections[LC_SECTION_STRINGS].data;

    return (const char *)trace->sections[LC_SECTION_TEXT].data + starts[id];
}

static inline guint32 lc_trace_n_strings(const LcTrace *trace)
{
    return (guint32)(trace->sections[LC_SECTION_STRINGS].size / sizeof(guint32));
}

const LcCallCount *lc_trace_calls(const LcTrace *trace, guint *n_calls);
void lc_trace_get_event(const LcTrace *trace, LcEventId id, LcEvent *event);

/* These return pairs; see lc-pairs.h. */
const char *lc_trace_details(const LcTrace *trace);
const char *lc_trace_kept(const LcTrace *trace, guint64 start);
const char *lc_trace_event_arguments(const LcTrace *trace, LcEventId id);
const char *lc_trace_process_properties(const LcTrace *trace, guint32 process);

/* The first event of a process whose Lamport clock is at least `lamport`, or the process's end. */
LcEventId lc_trace_seek_lamport(const LcTrace *trace, guint32 process, guint64 lamport);

/* What results give for a time: nanoseconds if the tick's length is known, else ticks. */
static inline gint64 lc_time_to_output(const LcTrace *trace, gint64 ticks)
{
    if (G_LIKELY(trace->tick_ns == 0 || trace->tick_ns == 1))
        return ticks;

    long double ns = (long double)ticks * trace->tick_ns + 0.5L;
    return (gint64)CLAMP(ns, G_MININT64, G_MAXINT64);
}

/* Whether a pass over all its events takes less than a frame. */
static inline gboolean lc_trace_is_small(const LcTrace *trace)
{
    return trace->totals->n_events <= 250000;
}

/* Fails if the trace is `lost`. What was computed from it must then be thrown away. */
gboolean lc_trace_check(const LcTrace *trace, GError **error);

/* Refuse a path that is one of the trace's files. The second takes "-" too. */
gboolean lc_trace_check_output(const LcTrace *trace, const char *path, GError **error);
LcSink *lc_trace_open_output(const LcTrace *trace, const char *path, GError **error);

gboolean lc_trace_is_complete(const LcTrace *trace);

/* "FILE: offset N: what happened (and 3 more like it)". */
char *lc_trace_describe_warning(const LcTrace *trace, LcCause cause, gboolean with_path);

/* The file that a warning is about, or 0. */
LcStringId lc_trace_warning_file(const LcTrace *trace, LcCause cause);

/* The event that a warning points at, or LC_NO_EVENT. */
LcEventId lc_trace_warning_event(const LcTrace *trace, LcCause cause);

/* An event's name is PROCESS:INDEX. */
typedef struct {
    char text[48];
} LcEventName;

LcEventName lc_trace_event_name(const LcTrace *trace, LcEventId id);
gboolean lc_trace_parse_event(const LcTrace *trace, const char *name, LcEventId *id, GError **error);

/* Calls `visit` for every block, in parallel. `first_index` is that of its first event. */
typedef void (*LcBlockFunc)(guint32 process, guint32 first_index, guint worker, gpointer data);
void lc_trace_for_each_block(const LcTrace *trace, LcBlockFunc visit, gpointer data);
