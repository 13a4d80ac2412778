/* Writes rows as an aligned table, TSV, CSV or JSON, without holding them. */
#pragma once

#include "base/lc-sink.h"
#include "base/lc-value.h"

typedef enum { LC_FORM_TABLE, LC_FORM_TSV, LC_FORM_CSV, LC_FORM_JSON } LcForm;
extern const char *const lc_form_names[];

typedef struct LcTable LcTable;

/* `keys` is NULL-terminated. Cells are then added left to right, row after row. */
LcTable *lc_table_new(LcSink *sink, LcForm form, const char *const *keys);

/* Ends the table. JSON gets no final newline, so that the array may be part of an object. */
void lc_table_free(LcTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcTable, lc_table_free)

void lc_table_add(LcTable *table, LcValue value);
void lc_table_add_number(LcTable *table, gint64 number);

/* For long results: a cell of our own letters, digits, colons and, if `has_commas`, commas is
 * written in place between these two calls. */
char *lc_table_open_word(LcTable *table, gsize room, gboolean has_commas);
void lc_table_close_word(LcTable *table, char *end);

void lc_json_write_value(LcSink *sink, LcValue value);
