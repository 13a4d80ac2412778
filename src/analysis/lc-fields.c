#include "analysis/lc-fields.h"

#include "analysis/lc-time.h"
#include "base/lc-text.h"
#include "trace/lc-collective.h"
#include "trace/lc-pairs.h"

#define DERIVED LC_N_COLUMNS

const LcFieldInfo lc_fields[LC_N_FIELDS] = {
    [LC_FIELD_EVENT] = {"event", N_("Event"), LC_VALUE_WORD, DERIVED, 0, FALSE},
    [LC_FIELD_PROCESS] = {"process", N_("Process"), LC_VALUE_TEXT, DERIVED, 0, FALSE},
    [LC_FIELD_KIND] = {"kind", N_("Kind"), LC_VALUE_WORD, LC_COLUMN_KIND, 0, FALSE},
    [LC_FIELD_LAMPORT] = {"lamport", N_("Lamport clock"), LC_VALUE_NUMBER, DERIVED, 0, FALSE},
    [LC_FIELD_CALL] = {"call", N_("Call"), LC_VALUE_TEXT, LC_COLUMN_CALL, 0, FALSE},
    [LC_FIELD_START] = {"start", N_("Start"), LC_VALUE_NUMBER, LC_COLUMN_START, LC_HAS_START, TRUE},
    [LC_FIELD_END] = {"end", N_("End"), LC_VALUE_NUMBER, DERIVED, LC_HAS_END, TRUE},
    [LC_FIELD_DURATION] = {"duration", N_("Duration"), LC_VALUE_NUMBER, LC_COLUMN_DURATION, LC_HAS_END, TRUE},
    [LC_FIELD_PARTNER] = {"partner", N_("Partner"), LC_VALUE_NUMBER, LC_COLUMN_PARTNER, LC_HAS_PARTNER,
                          FALSE},
    [LC_FIELD_PARTNER_EVENT] = {"partner_event", N_("Partner event"), LC_VALUE_TEXT, DERIVED, 0, FALSE},
    [LC_FIELD_TAG] = {"tag", N_("Tag"), LC_VALUE_NUMBER, LC_COLUMN_TAG, LC_HAS_TAG, FALSE},
    [LC_FIELD_SIZE] = {"size", N_("Size"), LC_VALUE_NUMBER, LC_COLUMN_SIZE, LC_HAS_SIZE, FALSE},
    [LC_FIELD_COMMUNICATOR] = {"communicator", N_("Communicator"), LC_VALUE_TEXT, LC_COLUMN_COMMUNICATOR, 0,
                               FALSE},
    [LC_FIELD_WANTED_PARTNER] = {"wanted_partner", N_("Wanted partner"), LC_VALUE_NUMBER,
                                 LC_COLUMN_WANTED_PARTNER, LC_HAS_WANTED, FALSE},
    [LC_FIELD_WANTED_TAG] = {"wanted_tag", N_("Wanted tag"), LC_VALUE_NUMBER, LC_COLUMN_WANTED_TAG,
                             LC_HAS_WANTED, FALSE},
    [LC_FIELD_WANTED_SIZE] = {"wanted_size", N_("Wanted size"), LC_VALUE_NUMBER, LC_COLUMN_WANTED_SIZE,
                              LC_HAS_WANTED, FALSE},
    [LC_FIELD_BLOCKING] = {"blocking", N_("Blocking"), LC_VALUE_BOOLEAN, LC_COLUMN_FLAGS, 0, FALSE},
    [LC_FIELD_WILDCARD] = {"wildcard", N_("Wildcard"), LC_VALUE_WORD, LC_COLUMN_FLAGS, 0, FALSE},
    [LC_FIELD_MISMATCH] = {"mismatch", N_("Length mismatch"), LC_VALUE_WORD, LC_COLUMN_FLAGS, 0, FALSE},
    [LC_FIELD_FILE] = {"file", N_("Source file"), LC_VALUE_TEXT, LC_COLUMN_FILE, 0, FALSE},
    [LC_FIELD_LINE] = {"line", N_("Line"), LC_VALUE_NUMBER, LC_COLUMN_LINE, LC_HAS_LINE, FALSE},
    [LC_FIELD_COLUMN] = {"column", N_("Column"), LC_VALUE_NUMBER, LC_COLUMN_COLUMN, LC_HAS_LINE, FALSE},
    [LC_FIELD_RECORDED_CLOCK] = {"recorded_clock", N_("Recorded clock"), LC_VALUE_NUMBER, DERIVED,
                                 LC_HAS_RECORDED_CLOCK, FALSE},
    [LC_FIELD_OFFSET] = {"offset", N_("Offset in file"), LC_VALUE_NUMBER, LC_COLUMN_OFFSET, 0, FALSE},
    [LC_FIELD_ARGUMENTS] = {"arguments", N_("Arguments"), LC_VALUE_TEXT, DERIVED, LC_HAS_ARGUMENTS, FALSE},
    [LC_FIELD_STATE] = {"state", N_("State"), LC_VALUE_WORD, LC_COLUMN_FLAGS, 0, FALSE},
    [LC_FIELD_POSTED] = {"posted", N_("Begun at"), LC_VALUE_TEXT, DERIVED, 0, FALSE},
    [LC_FIELD_COLLECTIVE] = {"collective", N_("Collective"), LC_VALUE_NUMBER, DERIVED, 0, FALSE},
    [LC_FIELD_UNCERTAIN] = {"uncertain", N_("Uncertain pairing"), LC_VALUE_BOOLEAN, DERIVED, 0, FALSE},
    [LC_FIELD_CATEGORY] = {"category", N_("Category"), LC_VALUE_TEXT, LC_COLUMN_CATEGORY, 0, FALSE},
};

void lc_field_keys(const char *keys[LC_N_FIELDS + 1])
{
    for (LcField field = 0; field < LC_N_FIELDS; field++)
        keys[field] = lc_fields[field].key;
    keys[LC_N_FIELDS] = NULL;
}

LcValue lc_field_decode(const LcTrace *trace, LcField field, gint64 cell)
{
    static const char *const wildcards[] = {NULL, "source", "tag", "both"};

    switch (field) {
    case LC_FIELD_KIND:
        return LC_WORD(lc_kind_names[cell]);
    case LC_FIELD_BLOCKING:
        return LC_BOOLEAN(cell & LC_IS_BLOCKING);
    case LC_FIELD_WILDCARD:
        cell = ((cell & LC_IS_ANY_SOURCE) != 0) + 2 * ((cell & LC_IS_ANY_TAG) != 0);
        return cell ? LC_WORD(wildcards[cell]) : LC_NO_VALUE;
    case LC_FIELD_MISMATCH:
        return cell & (LC_IS_TRUNCATED | LC_IS_SHORT) ? LC_WORD(cell & LC_IS_SHORT ? "short" : "truncated")
                                                      : LC_NO_VALUE;
    case LC_FIELD_STATE:
        return cell & (LC_IS_UNFINISHED | LC_IS_CANCELLED)
                   ? LC_WORD(cell & LC_IS_CANCELLED ? "cancelled" : "unfinished")
                   : LC_NO_VALUE;
    case LC_FIELD_PARTNER:
    case LC_FIELD_OFFSET:
        return cell >= 0 ? LC_NUMBER(cell) : LC_NO_VALUE;
    default:
        if (lc_fields[field].type == LC_VALUE_TEXT)
            return lc_value_text(lc_trace_string(trace, (LcStringId)cell));
        return LC_NUMBER(lc_fields[field].is_time ? lc_time_to_output(trace, cell) : cell);
    }
}

void lc_record_seek(LcRecord *record, LcEventId id)
{
    record->id = id;
    record->process = lc_trace_process_of(record->trace, id);

    guint32 index = id - record->trace->processes[record->process].first_event;
    record->block = lc_trace_block(record->trace, record->process, index);
    record->row = lc_block_row(index);
    record->flags = (guint32)lc_block_get(record->block, LC_COLUMN_FLAGS, record->row);
    if (record->scratch == NULL)
        record->scratch = g_string_new(NULL);
}

void lc_record_clear(LcRecord *record)
{
    if (record->scratch != NULL)
        g_string_free(g_steal_pointer(&record->scratch), TRUE);
}

static gint64 get_cell(const LcRecord *record, LcColumn column)
{
    return lc_block_get(record->block, column, record->row);
}

static gint64 get_end(const LcRecord *record)
{
    return get_cell(record, LC_COLUMN_START) + get_cell(record, LC_COLUMN_DURATION);
}

static const char *list_partners(LcRecord *record)
{
    g_string_truncate(record->scratch, 0);
    for (LcDirection direction = LC_PAST; direction <= LC_FUTURE; direction++) {
        LcLinks links = lc_trace_links(record->trace, record->id, direction);

        for (guint32 i = 0; i < links.count; i++) {
            if (!lc_trace_is_event(record->trace, lc_links_at(&links, i)))
                continue;
            if (record->scratch->len > 0)
                g_string_append_c(record->scratch, ',');
            g_string_append(record->scratch, lc_trace_event_name(record->trace, lc_links_at(&links, i)).text);
        }
    }
    return record->scratch->str;
}

static LcValue name_event(LcRecord *record, LcEventId event)
{
    if (event == LC_NO_EVENT)
        return LC_NO_VALUE;
    return LC_WORD(g_string_assign(record->scratch, lc_trace_event_name(record->trace, event).text)->str);
}

static LcValue get_collective(const LcRecord *record)
{
    guint32 number = lc_trace_collective_of(record->trace, record->id);

    return number == LC_NO_COLLECTIVE ? LC_NO_VALUE : LC_NUMBER(number);
}

LcValue lc_record_get(LcRecord *record, LcField field)
{
    const LcTrace *trace = record->trace;
    const LcFieldInfo *info = &lc_fields[field];

    if ((record->flags & info->needs) != info->needs)
        return LC_NO_VALUE;
    if (info->column != DERIVED)
        return lc_field_decode(trace, field, get_cell(record, info->column));
    switch (field) {
    case LC_FIELD_EVENT:
        return name_event(record, record->id);
    case LC_FIELD_POSTED:
        return name_event(record,
                          lc_trace_decode_posting(trace, record->id, get_cell(record, LC_COLUMN_POSTED)));
    case LC_FIELD_COLLECTIVE:
        return trace->totals->n_collectives > 0 ? get_collective(record) : LC_NO_VALUE;
    case LC_FIELD_UNCERTAIN:
        return lc_trace_is_uncertain(trace, record->id) ? LC_BOOLEAN(TRUE) : LC_NO_VALUE;
    case LC_FIELD_PROCESS:
        return lc_value_text(lc_trace_string(trace, trace->processes[record->process].name));
    case LC_FIELD_LAMPORT:
        return LC_NUMBER(lc_trace_lamport(trace, record->id));
    case LC_FIELD_END:
        return LC_NUMBER(lc_time_to_output(trace, get_end(record)));
    case LC_FIELD_RECORDED_CLOCK:
        return LC_NUMBER(get_cell(record, LC_COLUMN_CLOCK_LEAD) +
                         (record->id - trace->processes[record->process].first_event));
    case LC_FIELD_ARGUMENTS:
        return lc_value_text(lc_pairs_join(record->scratch, lc_trace_event_arguments(trace, record->id)));
    default:
        return lc_value_text(list_partners(record));
    }
}

char *lc_record_for_people(LcRecord *record, LcField field)
{
    LcValue value = lc_record_get(record, field);

    if (value.type == LC_VALUE_NUMBER && lc_fields[field].is_time)
        return lc_time_format(
            record->trace,
            (double)(field == LC_FIELD_END ? get_end(record) : get_cell(record, lc_fields[field].column)), 1);
    if ((field == LC_FIELD_WANTED_PARTNER && (record->flags & LC_IS_ANY_SOURCE)) ||
        (field == LC_FIELD_WANTED_TAG && (record->flags & LC_IS_ANY_TAG)))
        return g_strdup(_("any"));
    return value.type == LC_VALUE_NUMBER && field != LC_FIELD_SIZE && field != LC_FIELD_WANTED_SIZE &&
                   field != LC_FIELD_LAMPORT
               ? lc_value_to_string(value)
               : lc_value_for_people(value);
}

char *lc_event_describe(const LcTrace *trace, LcEventId id)
{
    static const LcField shown[] = {
        LC_FIELD_LAMPORT,  LC_FIELD_PARTNER_EVENT, LC_FIELD_TAG,       LC_FIELD_SIZE,  LC_FIELD_WILDCARD,
        LC_FIELD_MISMATCH, LC_FIELD_STATE,         LC_FIELD_UNCERTAIN, LC_FIELD_START, LC_FIELD_DURATION};
    const guint longest = 80;
    g_auto(LcRecord) record = {.trace = trace};
    GString *text = g_string_new(lc_trace_event_name(trace, id).text);

    lc_record_seek(&record, id);

    g_autofree char *call =
        lc_text_shorten(lc_trace_string(trace, (LcStringId)get_cell(&record, LC_COLUMN_CALL)), longest);
    g_autofree char *file =
        lc_text_shorten(lc_trace_string(trace, (LcStringId)get_cell(&record, LC_COLUMN_FILE)), longest);
    g_string_append_printf(text, " %s %s", lc_kind_names[get_cell(&record, LC_COLUMN_KIND)], call);
    for (gsize i = 0; i < G_N_ELEMENTS(shown); i++) {
        g_autofree char *value = lc_record_for_people(&record, shown[i]);
        g_autofree char *shortened = lc_text_shorten(value, longest);

        if (*value != '\0')
            g_string_append_printf(text, "\n%s: %s", _(lc_fields[shown[i]].label), shortened);
    }
    if (record.flags & LC_HAS_LINE)
        g_string_append_printf(text, "\n%s:%d", *file ? file : "?", (int)get_cell(&record, LC_COLUMN_LINE));
    return g_string_free(text, FALSE);
}
