/* A JSON event becomes records. */
#include "formats/lc-chrome-private.h"

#include <math.h>

/* The members of one event; NULL where it has none. */
typedef struct {
    const LcJson *ph, *name, *cat, *pid, *tid, *ts, *dur, *args, *id, *id2, *scope, *s, *bp, *sf, *stack;
    const LcJson *bind_id, *flow_in, *flow_out, *own;
} Fields;

LcChromeBatch *lc_chrome_batch_new(LcBuilder *builder)
{
    LcChromeBatch *batch = g_aligned_alloc0(1, LC_ROUND_UP(sizeof *batch, 128), 128);

    batch->names.builder = builder;
    batch->parser = lc_json_parser_new();
    batch->records = g_array_new(FALSE, FALSE, sizeof(LcChromeRecord));
    batch->text = g_string_new(NULL);
    batch->scratch = g_string_new(NULL);
    return batch;
}

void lc_chrome_batch_free(LcChromeBatch *batch)
{
    lc_names_clear(&batch->names);
    lc_json_parser_free(batch->parser);
    g_array_unref(batch->records);
    g_string_free(batch->text, TRUE);
    g_string_free(batch->scratch, TRUE);
    g_aligned_free(batch);
}

void lc_chrome_batch_reset(LcChromeBatch *batch)
{
    batch->n_records = 0;
    batch->text->len = 0;
    batch->skipped.count = 0;
}

LC_ALWAYS_INLINE void find_fields(const LcJson *event, Fields *fields)
{
#define TRY(field)                       \
    if (LC_JSON_HAS_KEY(member, #field)) \
    fields->field = member

    LC_JSON_FOR_EACH(member, event)
    {
        if (member->type == LC_JSON_ATOM && *member->text == 'n')
            continue;
        TRY(ph);
        else TRY(ts);
        else TRY(pid);
        else TRY(tid);
        else TRY(cat);
        else TRY(dur);
        else TRY(name);
        else TRY(args);
        else TRY(id);
        else TRY(bp);
        else TRY(sf);
        else TRY(s);
        else TRY(id2);
        else TRY(scope);
        else TRY(stack);
        else TRY(bind_id);
        else TRY(flow_in);
        else TRY(flow_out);
        else if (LC_JSON_HAS_KEY(member, LC_CHROME_OWN_KEY)) fields->own = member;
    }
}

#define HAS_TEXT(token) ((token) != NULL && (token)->text != NULL)

static inline LcStringId intern(LcChromeBatch *batch, const LcJson *token)
{
    return HAS_TEXT(token) ? lc_names_intern(&batch->names, token->text, token->size) : 0;
}

static inline gint64 read_id(LcChromeBatch *batch, const LcJson *token, gint64 fallback)
{
    gint64 number;

    if (!HAS_TEXT(token))
        return fallback;
    return lc_parse_scaled(token->text, token->size, 0, &number) ? number
                                                                 : LC_CHROME_NAMED_ID + intern(batch, token);
}

static inline gboolean read_time(const LcJson *token, gint64 *time)
{
    return HAS_TEXT(token) && lc_parse_scaled(token->text, token->size, 3, time);
}

static inline guint64 add_to_key(guint64 key, const LcJson *token)
{
    return HAS_TEXT(token) ? lc_key_add_text(key, token->text, token->size) : key;
}

static gboolean is_true(const LcJson *token)
{
    return HAS_TEXT(token) && token->size > 0 && (*token->text == 't' || *token->text == '1');
}

static LcChromeRecord *add_record(LcChromeBatch *batch, const LcChromeRecord *record)
{
    if (G_UNLIKELY(batch->n_records == batch->records->len))
        g_array_set_size(batch->records, batch->n_records + 1024);

    LcChromeRecord *copy = &g_array_index(batch->records, LcChromeRecord, batch->n_records++);
    *copy = *record;
    return copy;
}

/* `label` is the key for `extra`, which may be NULL. */
static void keep_arguments(LcChromeBatch *batch, const Fields *fields, LcChromeRecord *record,
                           const char *label, const LcJson *extra)
{
    gboolean has_arguments =
        fields->args != NULL && fields->args->type == LC_JSON_OBJECT && fields->args->n_inner > 0;

    if (!has_arguments && !HAS_TEXT(extra) && fields->stack == NULL)
        return;

    gsize start = lc_kept_text_begin(batch->text);
    if (HAS_TEXT(extra))
        lc_pairs_add_sized(batch->text, label, strlen(label), extra->text, extra->size);
    for (guint32 i = 1; has_arguments && i <= fields->args->n_inner; i++) {
        const LcJson *member = fields->args + i;

        lc_import_add_member(batch->text, member);
        record->has_reference |= member->type <= LC_JSON_ARRAY &&
                                 LC_FIND(member->text, member->text + member->size, "\"id_ref\"") != NULL;
    }
    if (fields->stack != NULL && fields->stack->n_inner > 0) {
        g_string_truncate(batch->scratch, 0);
        for (const LcJson *frame = fields->stack + fields->stack->n_inner; frame > fields->stack; frame--)
            g_string_append_c(g_string_append_len(batch->scratch, frame->text, frame->size), '\n');
        LC_PAIRS_ADD(batch->text, "stack", batch->scratch->str, batch->scratch->len - 1);
    }
    record->item.text = lc_kept_text_end(batch->text, start) & LC_KEPT_MASK;
}

static const LcJson *find_id(const Fields *fields)
{
    return fields->id2 != NULL && fields->id2->n_inner > 0 ? fields->id2 + 1 : fields->id;
}

/* An id holds across processes, unless it is said to be local. */
static guint64 make_key(const Fields *fields, const LcChromeRecord *record, char family)
{
    const LcJson *id = find_id(fields);
    guint64 key = id != NULL && LC_JSON_HAS_KEY(id, "local") ? lc_mix((guint64)record->pid) : 0;

    return add_to_key(add_to_key(key + ((guint64)record->item.category << 8) + (guchar)family, fields->scope),
                      id);
}

static void make_flow_point(LcChromeRecord *record, LcRole role, LcBinding binding)
{
    record->role = (guint8)role;
    record->item.type = LC_ITEM_EVENT;
    record->item.duration = 0;
    record->item.kind = role == LC_ROLE_FLOW_START  ? LC_KIND_SEND
                        : role == LC_ROLE_FLOW_STEP ? LC_KIND_OTHER
                                                    : LC_KIND_RECV;
    record->item.needs_message = role != LC_ROLE_FLOW_STEP;
    record->item.binding = binding & 3;
}

/* A slice is joined by an event, and an instant is one already. */
static void add_bound_flow(LcChromeBatch *batch, const Fields *fields, LcChromeRecord *record)
{
    gboolean comes_in = is_true(fields->flow_in);
    gboolean goes_out = is_true(fields->flow_out);

    if (!comes_in && !goes_out)
        return;
    if (record->item.type != LC_ITEM_EVENT)
        record = add_record(batch, &(LcChromeRecord[]){*record}[0]);
    make_flow_point(record,
                    !comes_in  ? LC_ROLE_FLOW_START
                    : goes_out ? LC_ROLE_FLOW_STEP
                               : LC_ROLE_FLOW_BRANCH,
                    LC_UNBOUND);
    record->key = add_to_key('v', fields->bind_id);
}

/* Each series is a counter of its own. */
static void add_counts(LcChromeBatch *batch, const Fields *fields, LcChromeRecord *record)
{
    const LcJson *id = find_id(fields);
    GString *name = g_string_truncate(batch->scratch, 0);

    if (HAS_TEXT(fields->name))
        g_string_append_len(name, fields->name->text, fields->name->size);
    if (HAS_TEXT(id))
        g_string_append_c(g_string_append_len(g_string_append_c(name, '['), id->text, id->size), ']');
    record->item.type = LC_ITEM_COUNT;

    gsize stem = name->len;
    for (guint32 i = 1;
         fields->args != NULL && fields->args->type == LC_JSON_OBJECT && i <= fields->args->n_inner; i++) {
        const LcJson *series = fields->args + i;
        char *end;

        record->item.value = g_ascii_strtod(series->text, &end);
        if (end == series->text || !isfinite(record->item.value))
            continue;
        g_string_truncate(name, stem);
        if (!LC_JSON_HAS_KEY(series, "value"))
            g_string_append_len(g_string_append_c(name, '.'), series->key, series->key_size);
        record->item.name = lc_names_intern(&batch->names, name->str, name->len);
        record->key = lc_key_add((guint64)record->pid, record->item.name);
        add_record(batch, record);
    }
}

static gboolean add_span(LcChromeBatch *batch, const Fields *fields, LcChromeRecord *record, char phase)
{
    gboolean is_nestable = phase == 'b' || phase == 'n' || phase == 'e';
    const LcJson *step = phase == 'T' || phase == 'p' ? lc_json_member(fields->args, "step") : NULL;

    record->item.type = LC_ITEM_SPAN;
    record->role = phase == 'b' || phase == 'S'   ? LC_ROLE_OPEN
                   : phase == 'e' || phase == 'F' ? LC_ROLE_CLOSE
                                                  : LC_ROLE_NONE;
    record->item.duration = record->role == LC_ROLE_OPEN ? LC_OPEN_END : 0;
    record->key = add_to_key(make_key(fields, record, 'b'), is_nestable ? NULL : fields->name);
    if (HAS_TEXT(step) && HAS_TEXT(fields->name)) {
        g_string_printf(batch->scratch, "%.*s: %.*s", (int)fields->name->size, fields->name->text,
                        (int)step->size, step->text);
        record->item.name = lc_names_intern(&batch->names, batch->scratch->str, batch->scratch->len);
    }
    keep_arguments(batch, fields, add_record(batch, record), "id",
                   record->role == LC_ROLE_CLOSE ? NULL : find_id(fields));
    return TRUE;
}

static gboolean add_object(LcChromeBatch *batch, const Fields *fields, LcChromeRecord *record, char phase)
{
    const LcJson *id = find_id(fields);

    record->item.type = LC_ITEM_OBJECT;
    record->role = phase == 'N' ? LC_ROLE_OPEN : phase == 'D' ? LC_ROLE_CLOSE : LC_ROLE_NONE;
    record->item.duration = phase == 'N' ? LC_OPEN_END : 0;
    record->key = HAS_TEXT(id) ? lc_chrome_object_key(record->pid, id->text, id->size) : 0;
    keep_arguments(batch, fields, add_record(batch, record), "id", phase == 'D' ? NULL : id);
    return TRUE;
}

static gboolean add_flow(LcChromeBatch *batch, const Fields *fields, LcChromeRecord *record, char phase)
{
    record->key = make_key(fields, record, 's');
    if (fields->own != NULL) {
        record->type = LC_CHROME_POINT;
        record->role = phase == 's' ? LC_ROLE_GIVE : LC_ROLE_TAKE;
        add_record(batch, record);
        return TRUE;
    }
    make_flow_point(record,
                    phase == 's'   ? LC_ROLE_FLOW_START
                    : phase == 't' ? LC_ROLE_FLOW_STEP
                                   : LC_ROLE_FLOW_END,
                    phase == 'f' && !(HAS_TEXT(fields->bp) && *fields->bp->text == 'e')
                        ? LC_BOUND_TO_NEXT
                        : LC_BOUND_TO_ENCLOSING);
    keep_arguments(batch, fields, add_record(batch, record), "id", find_id(fields));
    return TRUE;
}

static gboolean add_sample(LcChromeBatch *batch, const Fields *fields, LcChromeRecord *record)
{
    const LcJson *data =
        fields->sf == NULL && fields->stack == NULL ? lc_json_member(fields->args, "data") : NULL;

    record->item.type = LC_ITEM_SAMPLE;
    if (data != NULL && HAS_TEXT(fields->name) &&
        LC_BEGINS_WITH(fields->name->text, fields->name->text + fields->name->size, "Profile")) {
        record->type = LC_CHROME_PROFILE;
        record->key = add_to_key(lc_mix((guint64)record->pid) + 'P', find_id(fields));
    }
    keep_arguments(batch, fields, add_record(batch, record), NULL, NULL);
    return TRUE;
}

static const LcJson *name_scope(const LcJson *scope)
{
    static const LcJson global = {.text = "global", .size = 6};
    static const LcJson process = {.text = "process", .size = 7};

    return !HAS_TEXT(scope) ? NULL : *scope->text == 'g' ? &global : *scope->text == 'p' ? &process : NULL;
}

/* Returns FALSE if the phase is unknown. */
static gboolean add_by_phase(LcChromeBatch *batch, const Fields *fields, LcChromeRecord *record, char phase)
{
    switch (phase) {
    case 'X':
        record->item.type = fields->own ? LC_ITEM_EVENT : LC_ITEM_SLICE;
        if (HAS_TEXT(fields->own) && (*fields->own->text == 's' || *fields->own->text == 'r')) {
            record->item.kind = *fields->own->text == 's' ? LC_KIND_SEND : LC_KIND_RECV;
            record->item.needs_message = TRUE;
        }
        if (fields->own == NULL &&
            (!read_time(fields->dur, &record->item.duration) || record->item.duration < 0))
            record->item.duration = LC_OPEN_END;
        break;
    case 'B':
    case 'E':
        record->item.type = phase == 'B' ? LC_ITEM_BEGIN : LC_ITEM_END;
        break;
    case 'i':
    case 'I':
    case 'R':
        record->item.type = LC_ITEM_EVENT;
        break;
    case 'M':
        record->type = LC_CHROME_METADATA;
        break;
    case 'C':
        add_counts(batch, fields, record);
        return TRUE;
    case 's':
    case 't':
    case 'f':
        return add_flow(batch, fields, record, phase);
    case 'P':
        return add_sample(batch, fields, record);
    case 'N':
    case 'O':
    case 'D':
        return add_object(batch, fields, record, phase);
    default:
        return phase != '\0' && strchr("bneSTpF", phase) != NULL && add_span(batch, fields, record, phase);
    }
    record = add_record(batch, record);
    keep_arguments(batch, fields, record, "scope", name_scope(fields->s));
    if (fields->bind_id != NULL)
        add_bound_flow(batch, fields, record);
    return TRUE;
}

/* Returns the key for whose sake the event is skipped, or NULL. */
static const char *add_event(LcChromeBatch *batch, const LcJson *event, gboolean is_sample)
{
    Fields fields = {0};

    if (event->type == LC_JSON_OBJECT)
        find_fields(event, &fields);
    if (is_sample ? fields.ts == NULL : !HAS_TEXT(fields.ph) || fields.ph->size != 1)
        return is_sample ? "“ts”" : "“ph”";

    LcChromeRecord record = {.item = {.kind = LC_KIND_OTHER,
                                      .name = intern(batch, fields.name),
                                      .category = intern(batch, fields.cat)},
                             .pid = read_id(batch, fields.pid, is_sample ? LC_CHROME_NO_ID : 0),
                             .tid = read_id(batch, fields.tid, 0),
                             .frame = lc_chrome_frame_key(0, fields.sf),
                             .lacks_time = fields.ts == NULL};
    if (fields.ts != NULL && !read_time(fields.ts, &record.item.time) &&
        (is_sample || *fields.ph->text != 'M'))
        return "“ts”";
    return add_by_phase(batch, &fields, &record, (char)(is_sample ? 'P' : *fields.ph->text)) ? NULL : "“ph”";
}

gboolean lc_chrome_batch_parse(LcChromeBatch *batch, const char *text, gsize size, gint64 offset,
                               gboolean are_samples)
{
    const LcJson *array = lc_json_parse(batch->parser, text, size, 3, FALSE);

    if (array == NULL)
        return FALSE;
    LC_JSON_FOR_EACH(event, array)
    {
        const char *lacking = add_event(batch, event, are_samples);

        if (G_UNLIKELY(lacking != NULL) && batch->skipped.count++ == 0) {
            const char *place = event->n_inner > 0 ? event[1].key : event->text;
            gboolean is_placed = place != NULL && place > text && place < text + size;

            batch->skipped = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT,
                                           offset + (is_placed ? place - text : 1), "%s", lacking);
        }
    }
    return TRUE;
}
