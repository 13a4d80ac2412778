#include "trace/lc-process-writer.h"

#include "base/lc-text.h"

LcProcessWriter *lc_process_writer_new(LcBuilder *builder)
{
    LcProcessWriter *writer = g_aligned_alloc(1, sizeof *writer, 64);

    writer->n_rows = 0;
    writer->text = g_string_new(NULL);
    writer->process = NULL;
    writer->builder = builder;
    writer->known_strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    writer->call_counts = g_array_new(FALSE, TRUE, sizeof(guint64));
    return writer;
}

void lc_process_writer_free(LcProcessWriter *writer)
{
    lc_process_writer_flush(writer);
    for (guint i = 0; i < writer->call_counts->len; i++) {
        LcCallCount counts = {i % LC_N_KINDS, i / LC_N_KINDS, g_array_index(writer->call_counts, guint64, i)};

        if (counts.count > 0)
            lc_builder_count_calls(writer->builder, &counts);
    }
    g_array_unref(writer->call_counts);
    g_hash_table_unref(writer->known_strings);
    g_string_free(writer->text, TRUE);
    g_aligned_free(writer);
}

gboolean lc_process_writer_begin(LcProcessWriter *writer, guint64 number, const char *file)
{
    GError *error = NULL;
    char name[LC_NUMBER_ROOM];

    lc_process_writer_flush(writer);
    writer->process = lc_builder_claim_process(writer->builder, number, file, &error);
    if (writer->process == NULL) {
        lc_builder_abort(writer->builder, error);
        return FALSE;
    }
    *lc_put_uint(name, number) = '\0';
    writer->process->name = lc_builder_intern(writer->builder, name);
    return TRUE;
}

LcStringId lc_process_writer_intern(LcProcessWriter *writer, const char *text)
{
    gpointer id;

    if (!g_hash_table_lookup_extended(writer->known_strings, text, NULL, &id)) {
        id = GUINT_TO_POINTER(lc_builder_intern(writer->builder, text));
        g_hash_table_insert(writer->known_strings, g_strdup(text), id);
    }
    return GPOINTER_TO_UINT(id);
}

void lc_process_writer_attach(LcProcessWriter *writer, LcEvent *event, const GString *pairs)
{
    event->flags |= LC_HAS_ARGUMENTS;
    event->arguments = (gint64)writer->text->len;
    g_string_append_len(writer->text, pairs->str, (gssize)pairs->len + 1);
}

LC_SIMD static void cover_time(LcProcessWriter *writer)
{
    gint64 first = G_MAXINT64;
    gint64 last = G_MININT64;
    gint64 shared_flags = LC_HAS_START;

    for (guint row = 0; row < writer->n_rows; row++) {
        gint64 start = writer->columns[LC_COLUMN_START][row];
        gint64 end = start + writer->columns[LC_COLUMN_DURATION][row];

        shared_flags &= writer->columns[LC_COLUMN_FLAGS][row];
        first = MIN(first, start);
        last = MAX(last, end);
    }
    lc_builder_cover_time(writer->builder, first, last, shared_flags != 0);
}

static void count_calls(LcProcessWriter *writer)
{
    for (guint row = 0; row < writer->n_rows; row++) {
        guint slot =
            (guint)(writer->columns[LC_COLUMN_CALL][row] * LC_N_KINDS + writer->columns[LC_COLUMN_KIND][row]);

        if (G_UNLIKELY(slot >= writer->call_counts->len))
            g_array_set_size(writer->call_counts, slot + 1);
        g_array_index(writer->call_counts, guint64, slot)++;
    }
}

void lc_process_writer_flush(LcProcessWriter *writer)
{
    GError *error = NULL;

    if (writer->n_rows == 0)
        return;
    cover_time(writer);
    count_calls(writer);

    const LcBlock *block = lc_block_pack(lc_builder_arena(writer->builder), writer->columns, LC_N_COLUMNS,
                                         writer->n_rows, writer->text, &error);
    if (block != NULL) {
        g_ptr_array_add(writer->process->blocks, (gpointer)block);
        writer->process->n_events += writer->n_rows;
        lc_builder_count_events(writer->builder, writer->n_rows);
    } else {
        lc_builder_abort(writer->builder, error);
    }
    writer->n_rows = 0;
    g_string_truncate(writer->text, 0);
}
