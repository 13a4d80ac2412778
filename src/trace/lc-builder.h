/* How readers make a trace. Processes may be written in any order and from several threads,
 * each through its own LcProcessWriter. */
#pragma once

#include "base/lc-progress.h"
#include "trace/lc-trace.h"

typedef struct LcBuilder LcBuilder;

/* An event before the trace is numbered, or a junction. */
typedef struct {
    guint32 process; /* LC_NO_PROCESS for a junction */
    guint32 index;
} LcNodeRef;

/* With `same_strings`, text gets the numbers that it has in that trace. */
LcBuilder *lc_builder_new(const char *format, const LcTrace *same_strings);
void lc_builder_free(LcBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcBuilder, lc_builder_free)

LcStringId lc_builder_intern(LcBuilder *builder, const char *text);
void lc_builder_warn(LcBuilder *builder, LcCause cause, const LcWarning *warning);

/* Ends the build: lc_builder_finish() will return the first such error. Takes `error`. */
void lc_builder_abort(LcBuilder *builder, GError *error);
gboolean lc_builder_is_aborted(LcBuilder *builder);

LcNodeRef lc_builder_add_junction(LcBuilder *builder);
void lc_builder_add_edge(LcBuilder *builder, LcNodeRef from, LcNodeRef to);

/* The trace has its events and incoming edges; lc_load_finish() does the rest. A process
 * that nobody wrote, below one that was written, is reported as a missing rank. */
LcTrace *lc_builder_finish(LcBuilder *builder, GError **error);

/* What a writer has gathered of one process. */
typedef struct {
    LcStringId name;
    LcStringId group;
    LcStringId file;
    guint32 n_events;
    GString *properties; /* pairs */
    GPtrArray *blocks;
} LcProcessDraft;

/* For lc-process-writer.c. Claiming fails if the number is taken or past the limit. */
LcProcessDraft *lc_builder_claim_process(LcBuilder *builder, guint64 number, const char *file,
                                         GError **error);
LcArena *lc_builder_arena(LcBuilder *builder);
void lc_builder_count_events(LcBuilder *builder, guint count);
void lc_builder_count_calls(LcBuilder *builder, const LcCallCount *counts);
void lc_builder_cover_time(LcBuilder *builder, gint64 first, gint64 last, gboolean all_timed);
