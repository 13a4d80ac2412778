#include "analysis/lc-query.h"

#include "analysis/lc-time.h"

/* A search goes block by block and term by term, over whole columns. Where a column has few
 * possible values, such as text, each is judged once beforehand. */

typedef struct {
    const LcTrace *trace;
    const GArray *terms;
    GPtrArray *verdicts; /* per term, a flag for each value of its column; or NULL */
    const LcFilter *filter;
    const LcEvent *site;
    LcEventSet *found;
    LcProgress *progress;
} Search;

typedef struct {
    const LcTrace *trace;
    const LcBlock *block;
    guint32 process;
    LcEventId first;
    guint count;
    guint8 passes[LC_BLOCK_ROWS];
    gint64 flags[LC_BLOCK_ROWS];
    gint64 values[LC_BLOCK_ROWS];
} Rows;

static guint8 *judge_values(const LcTrace *trace, const LcTerm *term)
{
    LcField field =
        term->field == LC_N_FIELDS || term->field == LC_FIELD_PROCESS ? LC_FIELD_CALL : term->field;
    const LcFieldInfo *info = &lc_fields[field];
    guint32 count = info->column == LC_COLUMN_KIND    ? LC_N_KINDS
                    : info->column == LC_COLUMN_FLAGS ? LC_SHOWN_FLAGS + 1
                                                      : lc_trace_n_strings(trace);

    if (info->column == LC_N_COLUMNS || info->type == LC_VALUE_NUMBER)
        return NULL;

    guint8 *verdicts = g_new(guint8, count);
    for (guint32 cell = 0; cell < count; cell++)
        verdicts[cell] = (guint8)lc_term_accepts(term, lc_field_decode(trace, field, cell));
    return verdicts;
}

LC_ALWAYS_INLINE void read_numbers(Rows *rows, LcField field)
{
    gint64 *values = rows->values;

    if (field == LC_FIELD_LAMPORT) {
        const guint32 *clocks = lc_trace_words(rows->trace, LC_SECTION_LAMPORT, rows->first, rows->count);

        for (guint row = 0; row < rows->count; row++)
            values[row] = clocks[row];
    } else if (field == LC_FIELD_EVENT) {
        for (guint row = 0; row < rows->count; row++)
            values[row] = rows->first + row;
    } else {
        lc_block_unpack(rows->block, field == LC_FIELD_END ? LC_COLUMN_START : lc_fields[field].column, 0,
                        rows->count, values);
    }
    for (guint row = 0; field == LC_FIELD_END && row < rows->count; row++)
        values[row] += lc_block_get(rows->block, LC_COLUMN_DURATION, row);
    for (guint row = 0; lc_fields[field].is_time && rows->trace->tick_ns != 0 && row < rows->count; row++)
        values[row] = lc_time_to_output(rows->trace, values[row]);
}

/* `needs` are the flags without which an event lacks the field. */
LC_SIMD static void keep_numbers(Rows *rows, LcTerm term, gint64 needs)
{
    gboolean wants_value = term.text == NULL || *term.text != '\0';
    guint8 if_lacking = term.comparison == (wants_value ? LC_UNEQUAL : LC_EQUAL);
    gint64 least = term.field == LC_FIELD_PARTNER || term.field == LC_FIELD_OFFSET ? 0 : G_MININT64;
    guint count = rows->count;

    read_numbers(rows, term.field);
    for (guint row = 0; row < count; row++) {
        guint8 has = ((rows->flags[row] & needs) == needs) & (rows->values[row] >= least);
        guint8 verdict = wants_value ? (guint8)lc_term_accepts_number(&term, rows->values[row]) : !if_lacking;

        rows->passes[row] &= has ? verdict : if_lacking;
    }
}

static void keep_range(Rows *rows, LcField ends, LcField starts, const LcRange *range)
{
    if (range->is_set) {
        keep_numbers(rows, (LcTerm){.field = ends, .comparison = LC_AT_LEAST, .number = range->first}, 0);
        keep_numbers(rows, (LcTerm){.field = starts, .comparison = LC_AT_MOST, .number = range->last}, 0);
    }
}

static void keep_by_verdict(Rows *rows, LcColumn column, const guint8 *verdicts)
{
    gint64 mask = column == LC_COLUMN_FLAGS ? LC_SHOWN_FLAGS : -1;

    lc_block_unpack(rows->block, column, 0, rows->count, rows->values);
    for (guint row = 0; row < rows->count; row++)
        rows->passes[row] &= verdicts[rows->values[row] & mask];
}

static gboolean record_passes(LcRecord *record, LcEventId id, const LcTerm *term, LcField field)
{
    lc_record_seek(record, id);
    return lc_term_accepts(term, lc_record_get(record, field));
}

static void keep_one_by_one(Rows *rows, const LcTerm *term)
{
    g_auto(LcRecord) record = {.trace = rows->trace};

    for (guint row = 0; row < rows->count; row++)
        rows->passes[row] = rows->passes[row] && record_passes(&record, rows->first + row, term, term->field);
}

/* Plain text may stand in the kind, call, source file, communicator or arguments. */
static void keep_text(Rows *rows, const LcTerm *term, const guint8 *verdicts)
{
    static const LcColumn columns[] = {LC_COLUMN_CALL, LC_COLUMN_FILE, LC_COLUMN_COMMUNICATOR};
    g_auto(LcRecord) record = {.trace = rows->trace};
    guint8 found[LC_BLOCK_ROWS] = {0};
    guint8 kind_verdicts[LC_N_KINDS];

    for (LcKind kind = 0; kind < LC_N_KINDS; kind++)
        kind_verdicts[kind] = strcmp(term->text, lc_kind_names[kind]) == 0;
    for (gsize i = 0; i <= G_N_ELEMENTS(columns); i++) {
        gboolean is_kind = i == G_N_ELEMENTS(columns);

        lc_block_unpack(rows->block, is_kind ? LC_COLUMN_KIND : columns[i], 0, rows->count, rows->values);
        for (guint row = 0; row < rows->count; row++)
            found[row] |= (is_kind ? kind_verdicts : verdicts)[rows->values[row]];
    }
    for (guint row = 0; row < rows->count; row++) {
        if (G_UNLIKELY(rows->flags[row] & LC_HAS_ARGUMENTS) && !found[row] && rows->passes[row])
            found[row] = (guint8)record_passes(&record, rows->first + row, term, LC_FIELD_ARGUMENTS);
        rows->passes[row] &= found[row];
    }
}

static void keep_term(Rows *rows, const LcTerm *term, const guint8 *verdicts)
{
    if (term->field == LC_N_FIELDS)
        keep_text(rows, term, verdicts);
    else if (term->field == LC_FIELD_PROCESS)
        memset(rows->passes, 0, verdicts[rows->trace->processes[rows->process].name] ? 0 : rows->count);
    else if (verdicts != NULL)
        keep_by_verdict(rows, lc_fields[term->field].column, verdicts);
    else if (lc_fields[term->field].type == LC_VALUE_TEXT || term->field == LC_FIELD_RECORDED_CLOCK ||
             term->field == LC_FIELD_COLLECTIVE || term->field == LC_FIELD_UNCERTAIN)
        keep_one_by_one(rows, term);
    else
        keep_numbers(rows, *term, lc_fields[term->field].needs);
}

static void search_block(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Search *search = data;
    const LcProcess *entry = &search->trace->processes[process];
    Rows rows;

    rows.count = MIN(LC_BLOCK_ROWS, entry->n_events - first_index);
    if (!lc_progress_advance(search->progress, rows.count) || !lc_filter_wants(search->filter, process))
        return;
    rows.trace = search->trace;
    rows.block = lc_trace_block(search->trace, process, first_index);
    rows.process = process;
    rows.first = entry->first_event + first_index;
    memset(rows.passes, TRUE, rows.count);
    lc_block_unpack(rows.block, LC_COLUMN_FLAGS, 0, rows.count, rows.flags);
    keep_range(&rows, LC_FIELD_LAMPORT, LC_FIELD_LAMPORT, &search->filter->lamport);
    keep_range(&rows, LC_FIELD_END, LC_FIELD_START, &search->filter->time);
    for (guint row = 0; search->filter->is_hidden != NULL && row < rows.count; row++)
        rows.passes[row] &= !search->filter->is_hidden[lc_block_get(rows.block, LC_COLUMN_CATEGORY, row)];
    for (guint i = 0; i < search->verdicts->len && memchr(rows.passes, TRUE, rows.count) != NULL; i++)
        keep_term(&rows, &g_array_index(search->terms, LcTerm, i), search->verdicts->pdata[i]);
    if (search->site != NULL) {
        keep_numbers(&rows, (LcTerm){.field = LC_FIELD_LINE, .number = search->site->line}, LC_HAS_LINE);
        keep_numbers(&rows, (LcTerm){.field = LC_FIELD_FILE, .number = search->site->file}, 0);
    }
    lc_event_set_add(search->found, rows.first, rows.passes, rows.count);
}

static LcEventSet *run(Search search)
{
    static const LcFilter everything;
    g_autoptr(LcEventSet) found = search.found = lc_event_set_new(search.trace->totals->n_events);
    g_autoptr(GPtrArray) verdicts = search.verdicts = g_ptr_array_new_with_free_func(g_free);

    if (search.filter == NULL)
        search.filter = &everything;
    for (guint i = 0; search.terms != NULL && i < search.terms->len; i++)
        g_ptr_array_add(verdicts, judge_values(search.trace, &g_array_index(search.terms, LcTerm, i)));
    lc_progress_begin(search.progress, _("Searching"), search.trace->totals->n_events);
    lc_trace_for_each_block(search.trace, search_block, &search);
    lc_event_set_seal(found);
    return lc_progress_check(search.progress, NULL) ? g_steal_pointer(&found) : NULL;
}

LcEventSet *lc_query_run(const LcTrace *trace, const GArray *terms, const LcFilter *filter,
                         LcProgress *progress)
{
    return run((Search){.trace = trace, .terms = terms, .filter = filter, .progress = progress});
}

LcEventSet *lc_query_same_line(const LcTrace *trace, LcEventId event, LcProgress *progress)
{
    LcEvent site;

    lc_trace_get_event(trace, event, &site);
    return run((Search){.trace = trace, .site = &site, .progress = progress});
}
