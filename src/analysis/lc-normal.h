/* A run without what differs between equal runs: times, addresses, ids and failed polls. */
#pragma once

#include "analysis/lc-tally.h"
#include "base/lc-sink.h"
#include "trace/lc-trace.h"

/* Names without addresses. Equal names of all traces that share `known` are one pointer. */
GHashTable *lc_normal_names_new(void);
const char **lc_normal_names_list(GHashTable *known, const LcTrace *trace);

/* Can be compared as bytes. */
typedef struct {
    const char *name;
    gint64 partner;
    gint64 tag;
    gint64 size;
    guint32 kind;
    guint32 flags;
    guint32 communicator; /* counted from 1, in the order in which the process uses them */
    guint32 cause;        /* 1 + the index of the send, where no tag tells messages apart */
} LcNormalEvent;

typedef struct {
    const LcTrace *trace;
    const char *const *names;
    guint32 process;
    guint32 index;
    LcTally communicators;
} LcNormalReader;

/* Returns the event that it read, or LC_NO_EVENT at the end. */
LcEventId lc_normal_reader_next(LcNormalReader *reader, LcNormalEvent *event);

typedef struct {
    const char *name;
    gsize depth;
} LcNormalSlice;

/* Outer before inner, and without MPI's calls, for which the events stand. */
GArray *lc_normal_reader_list_slices(const LcNormalReader *reader);

void lc_normal_event_append(GString *text, const LcNormalEvent *event);

/* `output` may be "-", but not the trace. */
gboolean lc_normal_write(const LcTrace *trace, const char *output, GError **error);
