#include "cli/lc-table.h"

#include "base/lc-text.h"

const char *const lc_form_names[] = {"table", "tsv", "csv", "json", NULL};

/* An aligned table takes its column widths from its first rows. */
#define MEASURED_ROWS 1000
#define LEAD_ROOM 48

typedef struct {
    char lead[LEAD_ROOM]; /* what comes before the cell */
    gsize lead_length;
    gsize width;
    gboolean has_text;
} Column;

struct LcTable {
    LcSink *sink;
    LcForm form;
    Column *columns;
    guint n_columns;
    guint next_column;
    gboolean has_rows;
    gboolean is_quoting;
    GString *cell;
    GPtrArray *held; /* an aligned table's first cells; NULL once they are written */
    gsize spaces_owed;
};

static gsize screen_width(const char *text)
{
    gsize width = 0;

    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
    }
    return width;
}

static void write_aligned(LcTable *table, guint number, const char *text)
{
    const Column *column = &table->columns[number];
    gsize width = screen_width(text);
    gsize padding = column->width > width ? column->width - width : 0;

    table->spaces_owed += column->has_text ? 0 : padding;
    if (*text != '\0') {
        memset(lc_sink_reserve(table->sink, table->spaces_owed), ' ', table->spaces_owed);
        table->sink->next += table->spaces_owed;
        table->spaces_owed = 0;
        lc_sink_print(table->sink, text);
    }
    table->spaces_owed += 2 + (column->has_text ? padding : 0);
    if (number + 1 == table->n_columns) {
        lc_sink_print(table->sink, "\n");
        table->spaces_owed = 0;
    }
}

static void release_held(LcTable *table)
{
    g_autoptr(GPtrArray) held = g_steal_pointer(&table->held);

    for (guint i = 0; held != NULL && i < held->len; i++)
        write_aligned(table, i % table->n_columns, held->pdata[i]);
}

static void add_aligned(LcTable *table, const char *text, gboolean is_text)
{
    Column *column = &table->columns[table->next_column];

    if (table->held == NULL) {
        write_aligned(table, table->next_column, text);
    } else {
        column->width = MAX(column->width, screen_width(text));
        column->has_text |= is_text;
        g_ptr_array_add(table->held, g_strdup(text));
        if (table->held->len == MEASURED_ROWS * table->n_columns)
            release_held(table);
    }
    table->next_column = (table->next_column + 1) % table->n_columns;
}

LcTable *lc_table_new(LcSink *sink, LcForm form, const char *const *keys)
{
    LcTable *table = g_new0(LcTable, 1);

    table->sink = sink;
    table->form = form;
    table->n_columns = g_strv_length((char **)keys);
    table->columns = g_new0(Column, table->n_columns);
    table->cell = g_string_new(NULL);
    table->held = form == LC_FORM_TABLE ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (guint i = 0; i < table->n_columns; i++) {
        Column *column = &table->columns[i];

        if (form == LC_FORM_JSON)
            g_snprintf(column->lead, LEAD_ROOM, "%s\"%s\": ", i == 0 ? ",\n{" : ", ", keys[i]);
        else if (i > 0)
            column->lead[0] = form == LC_FORM_CSV ? ',' : '\t';
        column->lead_length = strlen(column->lead);
    }
    for (guint i = 0; form != LC_FORM_JSON && i < table->n_columns; i++) {
        if (form == LC_FORM_TABLE)
            add_aligned(table, keys[i], FALSE);
        else
            lc_table_add(table, LC_WORD(keys[i]));
    }
    return table;
}

void lc_table_free(LcTable *table)
{
    release_held(table);
    if (table->form == LC_FORM_JSON)
        lc_sink_print(table->sink, table->has_rows ? "\n]" : "[]");
    g_string_free(table->cell, TRUE);
    g_free(table->columns);
    g_free(table);
}

static inline char *open_cell(LcTable *table, gsize room)
{
    const Column *column = &table->columns[table->next_column];
    char *at = lc_sink_reserve(table->sink, room + LEAD_ROOM + 4);

    memcpy(at, column->lead, LEAD_ROOM);
    if (G_UNLIKELY(!table->has_rows) && table->form == LC_FORM_JSON)
        *at = '[';
    table->has_rows = TRUE;
    return at + column->lead_length;
}

static inline void close_cell(LcTable *table, char *end)
{
    if (++table->next_column == table->n_columns) {
        *end++ = table->form == LC_FORM_JSON ? '}' : '\n';
        table->next_column = 0;
    }
    table->sink->next = end;
}

char *lc_table_open_word(LcTable *table, gsize room, gboolean has_commas)
{
    if (G_UNLIKELY(table->form == LC_FORM_TABLE))
        return g_string_set_size(table->cell, room)->str;

    char *at = open_cell(table, room);
    table->is_quoting = table->form == LC_FORM_JSON || (has_commas && table->form == LC_FORM_CSV);
    *at = '"';
    return at + table->is_quoting;
}

void lc_table_close_word(LcTable *table, char *end)
{
    if (G_UNLIKELY(table->form == LC_FORM_TABLE)) {
        *end = '\0';
        add_aligned(table, table->cell->str, TRUE);
    } else {
        *end = '"';
        close_cell(table, end + table->is_quoting);
    }
}

void lc_table_add_number(LcTable *table, gint64 number)
{
    if (G_UNLIKELY(table->form == LC_FORM_TABLE)) {
        char digits[LC_NUMBER_ROOM];

        *lc_put_int(digits, number) = '\0';
        add_aligned(table, digits, FALSE);
    } else {
        close_cell(table, lc_put_int(open_cell(table, LC_NUMBER_ROOM), number));
    }
}

static void append_json(GString *out, LcValue value)
{
    if (value.type == LC_VALUE_NONE) {
        g_string_append(out, "null");
        return;
    }
    if (value.type == LC_VALUE_NUMBER || value.type == LC_VALUE_BOOLEAN) {
        lc_value_append(out, value);
        return;
    }
    lc_text_append_json(out, value.text);
}

void lc_json_write_value(LcSink *sink, LcValue value)
{
    g_autoptr(GString) text = g_string_new(NULL);

    append_json(text, value);
    lc_sink_write(sink, text->str, text->len);
}

static void append_separated(GString *out, LcValue value, LcForm form)
{
    /* A spreadsheet would run such a cell as a formula, or read on to the next quote. */
    if (value.type == LC_VALUE_TEXT && strchr(form == LC_FORM_CSV ? "=+-@" : "=+-@\"", *value.text) != NULL)
        g_string_append_c(out, '\'');
    lc_value_append(out, value);
    if (form == LC_FORM_CSV && strpbrk(out->str, ",;\"") != NULL) {
        g_string_replace(out, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(out, '"'), '"');
    }
}

/* The length of text that needs no escaping in any form, or 0. */
static gsize plain_length(const char *text)
{
    gsize length = 0;

    while (g_ascii_isalnum(text[length]) || text[length] == '_' || text[length] == '.' ||
           text[length] == ':' || text[length] == '/')
        length++;
    return text[length] == '\0' ? length : 0;
}

void lc_table_add(LcTable *table, LcValue value)
{
    gsize length = value.type >= LC_VALUE_WORD ? plain_length(value.text) : 0;

    if (value.type == LC_VALUE_NUMBER) {
        lc_table_add_number(table, value.number);
    } else if (length > 0) {
        lc_table_close_word(table, mempcpy(lc_table_open_word(table, length, FALSE), value.text, length));
    } else if (table->form == LC_FORM_TABLE) {
        lc_value_append(g_string_truncate(table->cell, 0), value);
        add_aligned(table, table->cell->str, value.type != LC_VALUE_NONE);
    } else if (value.type == LC_VALUE_NONE && table->form != LC_FORM_JSON) {
        close_cell(table, open_cell(table, 0));
    } else {
        g_string_truncate(table->cell, 0);
        if (table->form == LC_FORM_JSON)
            append_json(table->cell, value);
        else
            append_separated(table->cell, value, table->form);
        close_cell(table, mempcpy(open_cell(table, table->cell->len), table->cell->str, table->cell->len));
    }
}
