/* Takes the events of one process after another and packs them into blocks. One per thread. */
#pragma once

#include "trace/lc-builder.h"

typedef struct {
    LcLooseColumn columns[LC_N_COLUMNS];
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

LC_ALWAYS_INLINE void lc_process_writer_add(LcProcessWriter *writer, const LcEvent *event)
{
    guint row = writer->n_rows++;

#define LC_PUT_FIELD(COLUMN, field, type) writer->columns[LC_COLUMN_##COLUMN][row] = event->field;
    LC_EVENT_FIELDS(LC_PUT_FIELD)
    if (G_UNLIKELY(row + 1 == LC_BLOCK_ROWS))
        lc_process_writer_flush(writer);
}
