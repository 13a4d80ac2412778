/* For formats that record regions being entered and left, with messages in between (OTF2, OTF).
 * Regions become slices. A record inside an MPI call becomes an event with that call's name and
 * times, so it is held back until the call returns. */
#pragma once

#include "trace/lc-mpi.h"
#include "trace/lc-process-writer.h"
#include "trace/lc-track-writer.h"

#include <pthread.h>

typedef enum {
    LC_REGION_IS_CALL = 1 << 0,
    LC_REGION_IS_BLOCKING = 1 << 1,
    LC_REGION_IS_SYNCHRONOUS = 1 << 2,
    LC_REGION_IS_EXCHANGE = 1 << 3, /* sends and receives at once */
    LC_REGION_HAS_NEIGHBORS = 1 << 4,
    LC_REGION_HAS_RECORDS = 1 << 5, /* so far, while it is open */
} LcRegionTraits;

typedef struct {
    LcStringId name;
    guint32 traits;
} LcRegion;

LcRegion lc_region_new(LcBuilder *builder, const char *name);

/* The flow of the collective with this name, such as "MPI_Iscan"; `fallback` if it is unknown. */
LcFlow lc_flow_of_call(const char *name, LcFlow fallback);

/* A timer's ticks as nanoseconds since its origin. */
typedef struct {
    guint64 origin;
    guint64 whole; /* nanoseconds per tick */
    double fraction;
} LcTimer;

LcTimer lc_timer_new(guint64 origin, guint64 ticks_per_second);

static inline gint64 lc_timer_ns(const LcTimer *timer, guint64 ticks)
{
    /* No run takes decades, and this keeps every difference of times within range. */
    const gint64 longest = G_MAXINT64 / 4;
    gint64 elapsed = (gint64)(ticks - timer->origin);
    gint64 ns =
        (gint64)((guint64)elapsed * timer->whole + (guint64)(gint64)((double)elapsed * timer->fraction));

    return CLAMP(ns, -longest, longest);
}

/* What the streams of one trace share. */
typedef struct {
    LcBuilder *builder;
    LcMpi *mpi;
    gboolean is_explicit; /* every event has a record, so none is inferred */
    atomic_bool has_full_exchange;
    GArray *silent_exchanges; /* of LcWarning; guarded by `lock` */
    pthread_mutex_t lock;
} LcCallTrace;

void lc_call_trace_init(LcCallTrace *trace, LcBuilder *builder, gboolean is_explicit);

/* The matcher knows a communicator by its name, so each needs one of its own. `taken` is a set
 * of LcStringIds. */
LcStringId lc_call_trace_name_communicator(const LcCallTrace *trace, GHashTable *taken, const char *name,
                                           guint32 id);

/* After all streams have ended. */
void lc_call_trace_finish(LcCallTrace *trace);

typedef struct {
    LcCallTrace *trace;
    LcProcessWriter *writer;
    LcTrackWriter tracks;
    LcEvent blank; /* copying it is faster than the string instruction that clears one */
    LcEvent *held;
    guint n_held;
    guint capacity;
    gint64 now;
    gboolean is_cut; /* its end is that of the file, and not of the process */
    LcWarning unbalanced;
    LcWarning silent;
} LcCallStream;

/* The writer has begun its process, and serves only this stream until it ends. */
void lc_call_stream_begin(LcCallStream *stream, LcCallTrace *trace, LcProcessWriter *writer);
void lc_call_stream_end(LcCallStream *stream);

void lc_call_stream_release(LcCallStream *stream);
void lc_call_stream_leave_slowly(LcCallStream *stream, LcStringId name);

static inline void lc_call_stream_advance(LcCallStream *stream, gint64 time)
{
    stream->now = MAX(stream->now, time);
}

/* The MPI call that the process is in, or NULL. */
static inline LcOpenSlice *lc_call_stream_call(const LcCallStream *stream)
{
    LcOpenSlice *top = stream->tracks.depth > 0 ? &stream->tracks.stack[stream->tracks.depth - 1] : NULL;

    return top != NULL && (top->key & LC_REGION_IS_CALL) ? top : NULL;
}

/* The event that will be added next. */
static inline LcNodeRef lc_call_stream_next(const LcCallStream *stream)
{
    return (LcNodeRef){stream->writer->process->number,
                       lc_process_writer_next_index(stream->writer) + stream->n_held};
}

static inline void lc_call_stream_enter(LcCallStream *stream, gint64 time, LcRegion region)
{
    lc_call_stream_advance(stream, time);
    if (G_UNLIKELY(stream->n_held > 0))
        lc_call_stream_release(stream);
    lc_track_writer_open(&stream->tracks, stream->now, region.name, region.traits);
}

/* A `name` of 0 leaves the innermost region, whichever it is. */
static inline void lc_call_stream_leave(LcCallStream *stream, gint64 time, LcStringId name)
{
    const LcOpenSlice *top =
        stream->tracks.depth > 0 ? &stream->tracks.stack[stream->tracks.depth - 1] : NULL;

    lc_call_stream_advance(stream, time);
    if (G_UNLIKELY(top == NULL || (top->name != name && name != 0) ||
                   (top->key & (LC_REGION_IS_SYNCHRONOUS | LC_REGION_IS_EXCHANGE)))) {
        lc_call_stream_leave_slowly(stream, name);
        return;
    }
    if (stream->n_held > 0)
        lc_call_stream_release(stream);
    lc_track_writer_close(&stream->tracks, stream->now);
}

/* Returns a new event, for the caller to fill in at once. Outside an MPI call it is an instant,
 * named `fallback`. */
LcEvent *lc_call_stream_add(LcCallStream *stream, gint64 time, LcKind kind, LcStringId fallback);

/* `source` is file × 2^32 + line, or 0. */
static inline void lc_event_set_source(LcEvent *event, guint64 source)
{
    event->file = (LcStringId)(source >> 32);
    event->line = (gint32)source;
    event->flags |= event->line > 0 ? LC_HAS_LINE : 0U;
}

/* Notes that records may be missing here. */
void lc_call_stream_note_gap(LcCallStream *stream);

/* Counts a warning that points at the next event. */
void lc_call_stream_warn(const LcCallStream *stream, LcWarning *warning, const char *detail);
