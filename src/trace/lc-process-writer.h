/* Takes the events of one process after another and packs them into blocks. One per thread. */
#pragma once

#include "trace/lc-builder.h"

typedef struct {
    LcLooseColumn columns[LC_N_COLUMNS];
    LcLooseColumn scratch[LC_N_MARK_COLUMNS]; /* to lend to a track writer */
    guint n_rows;
    GString *text; /* the rows' arguments */
    LcProcessDraft *process;
    LcBuilder *builder;
    GHashTable *known_strings;
    GArray *call_counts; /* a guint64 per call and kind */
} LcProcessWriter;

LcProcessWriter *lc_process_writer_new(LcBuilder *builder);

/* Must come before lc_builder_finish(). */
void lc_process_writer_free(LcProcessWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcProcessWriter, lc_process_writer_free)

/* Ends the process before, if any. On failure the build is aborted. The new process is named
 * by its number until the reader sets `writer->process->name`. */
gboolean lc_process_writer_begin(LcProcessWriter *writer, guint64 number, const char *file);

/* As lc_builder_intern(), without a lock for text that this writer has met. */
LcStringId lc_process_writer_intern(LcProcessWriter *writer, const char *text);

/* Gives `event`, which is added next, these pairs as its arguments. */
void lc_process_writer_attach(LcProcessWriter *writer, LcEvent *event, const GString *pairs);

void lc_process_writer_flush(LcProcessWriter *writer);

/* The index that the next event will have. */
static inline guint32 lc_process_writer_next_index(const LcProcessWriter *writer)
{
    return writer->process->n_events + writer->n_rows;
}

static inline LcNodeRef lc_process_writer_next(const LcProcessWriter *writer)
{
    return (LcNodeRef){writer->process->number, lc_process_writer_next_index(writer)};
}

/* States an edge to the process's event of that index. */
static inline void lc_process_writer_add_cause(LcProcessWriter *writer, guint32 index, LcNodeRef from,
                                               LcEdgeType type)
{
    g_array_append_vals(writer->process->causes, &(LcStatedCause){from, index, type}, 1);
}

LC_ALWAYS_INLINE void lc_process_writer_add(LcProcessWriter *writer, const LcEvent *event)
{
    guint row = writer->n_rows++;

#define LC_PUT_FIELD(COLUMN, field, type) writer->columns[LC_COLUMN_##COLUMN][row] = event->field;
    LC_EVENT_FIELDS(LC_PUT_FIELD)
    if (G_UNLIKELY(row + 1 == LC_BLOCK_ROWS))
        lc_process_writer_flush(writer);
}
