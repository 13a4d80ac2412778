/* How readers make a trace. Processes may be written in any order and from several threads,
 * each through its own LcProcessWriter. */
#pragma once

#include "base/lc-progress.h"
#include "trace/lc-edges.h"
#include "trace/lc-track.h"

typedef struct LcBuilder LcBuilder;

/* With `same_strings`, text gets the numbers that it has in that trace. */
LcBuilder *lc_builder_new(const char *format, const LcTrace *same_strings);
void lc_builder_free(LcBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcBuilder, lc_builder_free)

LcStringId lc_builder_intern(LcBuilder *builder, const char *text);
const char *lc_builder_string(LcBuilder *builder, LcStringId id);
void lc_builder_warn(LcBuilder *builder, LcCause cause, const LcWarning *warning);

/* Ends the build: lc_builder_finish() will return the first such error. Takes `error`. */
void lc_builder_abort(LcBuilder *builder, GError *error);
gboolean lc_builder_is_aborted(LcBuilder *builder);

LcNodeRef lc_builder_add_junction(LcBuilder *builder);
void lc_builder_add_edge(LcBuilder *builder, LcNodeRef from, LcNodeRef to);

/* Before any is written: the run had at least this many processes. */
void lc_builder_expect_processes(LcBuilder *builder, guint32 count);

/* For a trace whose format shows only as it is read. */
void lc_builder_set_format(LcBuilder *builder, const char *format);

/* Says that times are nanoseconds. */
void lc_builder_use_nanoseconds(LcBuilder *builder);

/* Sets the totals' `wants_labels`. */
void lc_builder_want_labels(LcBuilder *builder);

void lc_builder_note_category(LcBuilder *builder, LcStringId category);

/* A fact about the whole trace. One that it has already is left out. */
void lc_builder_add_detail(LcBuilder *builder, const char *key, const char *value);

/* Keeps what lc-kept.h has put in `text`, and returns the number to add to each start. No other
 * thread may call either of these two meanwhile. */
guint64 lc_builder_keep(LcBuilder *builder, const GString *text);
const char *lc_builder_kept(LcBuilder *builder, guint64 start);

/* The edges that are found once all events are numbered. */
typedef struct {
    LcTrace *trace;
    GArray *edges; /* of LcEdge; its length is the room, of which `n_edges` are used */
    guint n_edges;
} LcLinking;

typedef gboolean (*LcLinkFunc)(LcLinking *linking, gpointer data, GError **error);

/* lc_builder_finish() will call `link`. */
void lc_builder_set_linker(LcBuilder *builder, LcLinkFunc link, gpointer data, GDestroyNotify free_data);

static inline guint32 lc_linking_add_junction(LcLinking *linking)
{
    return linking->trace->totals->n_events + linking->trace->totals->n_junctions++;
}

/* Makes room for that many more edges. */
void lc_linking_expect(LcLinking *linking, gsize count);

static inline void lc_linking_add(LcLinking *linking, guint32 from, guint32 to)
{
    if (G_UNLIKELY(linking->n_edges == linking->edges->len))
        lc_linking_expect(linking, linking->n_edges / 2 + 64);
    g_array_index(linking->edges, LcEdge, linking->n_edges++) = (LcEdge){from, to};
}

/* Adds an edge that is no message. */
void lc_linking_order(LcLinking *linking, LcEdge edge);

/* The trace has its events and incoming edges; lc_load_finish() does the rest. A process
 * that nobody wrote, below one that was written, is reported as a missing rank. */
LcTrace *lc_builder_finish(LcBuilder *builder, GError **error);

typedef struct {
    LcTrack track;
    GPtrArray *blocks;
    LcMark *loose; /* not yet in a block */
    LcMarkDetails *details;
    guint n_loose;
    guint capacity;
    gint64 last_start;
} LcTrackDraft;

typedef enum { LC_EDGE_MESSAGE, LC_EDGE_UNCERTAIN_MESSAGE, LC_EDGE_ORDER } LcEdgeType;

/* An edge that the trace states outright. */
typedef struct {
    LcNodeRef from; /* an event, which need not exist */
    guint32 index;
    LcEdgeType type;
} LcStatedCause;

/* What a writer has gathered of one process. */
typedef struct {
    guint32 number;
    guint32 leader;
    LcStringId name;
    LcStringId group;
    LcStringId file;
    guint32 n_events;
    GString *properties; /* pairs */
    GPtrArray *blocks;
    GPtrArray *tracks; /* of LcTrackDraft */
    GArray *causes;    /* of LcStatedCause, by index */
} LcProcessDraft;

/* For the writers. Claiming fails if the number is taken or past the limit. */
LcProcessDraft *lc_builder_claim_process(LcBuilder *builder, guint64 number, const char *file,
                                         GError **error);
LcArena *lc_builder_arena(LcBuilder *builder);
void lc_builder_count_events(LcBuilder *builder, guint count);
void lc_builder_count_marks(LcBuilder *builder, guint count, LcTrackType type);
void lc_builder_count_calls(LcBuilder *builder, const LcCallCount *counts);
void lc_builder_cover_time(LcBuilder *builder, gint64 first, gint64 last, gboolean all_timed);
