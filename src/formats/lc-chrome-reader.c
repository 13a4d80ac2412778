/* Splits the file for the JSON parser. It is cut where an event seems to begin, and each chunk is
 * parsed as a run of whole events. Where that fails, as at the file's two ends and at damage, a
 * scanner finds the values one by one. */
#include "formats/lc-chrome-private.h"
#include "formats/lc-ftrace.h"
#include "formats/lc-pipeline.h"
#include "formats/lc-unpack.h"

#define LONGEST_START 256 /* from a comma to the first key of an event */
#define SHOWN_OF_DAMAGE 60

typedef enum { BEFORE_ROOT, IN_ROOT, IN_EVENTS, IN_SAMPLES, AFTER_ROOT, PAST_TRACE } Place;

typedef struct {
    LcImport *import;
    LcChromeModel *model;
    LcChromeBatch *batch;
    gboolean is_bare; /* an array, with no object around it */
    gboolean is_trace;
    char *kernel_text;

    /* The scanner. */
    Place place;
    GString *value; /* the part of it that has been met, after one spare byte */
    gint64 value_offset;
    guint depth;
    guint64 objects; /* a bit for each of the outermost levels: whether it is one */
    char previous;   /* outside strings, and not space */
    gboolean is_in_string;
    gboolean is_escaped;
    gboolean is_lost; /* after damage, until an event begins */
} Reader;

typedef struct {
    Reader *reader;
    LcChromeBatch *batch;
    gboolean is_parsed;
} Worker;

LcLikeness lc_chrome_sniff(const char *head, const char *end, const LcReadOptions *options G_GNUC_UNUSED)
{
    const char *first = lc_skip_space(head, end);
    const char *second = lc_skip_space(MIN(first + 1, end), end);

    if (first == end || (*first != '[' && *first != '{'))
        return LC_FIND(head, end, "\"traceEvents\"") ? LC_POSSIBLE : LC_UNLIKE;
    if (*first == '{')
        return LC_FIND(head, end, "\"traceEvents\"") ? LC_CERTAIN
               : second < end && *second == '"'      ? LC_POSSIBLE
                                                     : LC_UNLIKE;
    if (second == end || *second == ']')
        return LC_LIKELY;
    return *second != '{' ? LC_UNLIKE : LC_FIND(head, end, "\"ph\"") ? LC_CERTAIN : LC_UNLIKE;
}

/* The brace of the last `,{"key"` with a key that events have; or NULL. */
static const char *find_last_start(const char *text, const char *end)
{
    for (const char *brace = end; (brace = memrchr(text, '{', (gsize)(brace - text))) != NULL;) {
        const char *key = lc_skip_space(brace + 1, end);
        const char *before = brace;

        while (before > text && g_ascii_isspace(before[-1]))
            before--;
        if (before > text && before[-1] == ',' &&
            (LC_BEGINS_WITH(key, end, "\"pid\"") || LC_BEGINS_WITH(key, end, "\"ph\"") ||
             LC_BEGINS_WITH(key, end, "\"args\"") || LC_BEGINS_WITH(key, end, "\"name\"") ||
             LC_BEGINS_WITH(key, end, "\"cat\"") || LC_BEGINS_WITH(key, end, "\"ts\"") ||
             LC_BEGINS_WITH(key, end, "\"tid\"") || LC_BEGINS_WITH(key, end, "\"dur\"")))
            return brace;
    }
    return NULL;
}

static gboolean is_between_values(const Reader *reader)
{
    return reader->value->len == 1 && !reader->is_lost;
}

static void start_afresh(Reader *reader)
{
    g_string_truncate(reader->value, 1);
    reader->depth = 0;
    reader->is_in_string = reader->is_escaped = reader->is_lost = FALSE;
}

static void warn_of_damage(Reader *reader)
{
    lc_import_warn(reader->import, LC_CAUSE_BAD_JSON, reader->value_offset, 0, "%.*s",
                   (int)MIN(reader->value->len - 1, SHOWN_OF_DAMAGE), reader->value->str + 1);
}

static void take_member(Reader *reader, const LcJson *member)
{
    gboolean is_kernel = LC_JSON_HAS_KEY(member, "systemTraceEvents");
    const LcJson *text = member->type == LC_JSON_OBJECT ? lc_json_member(member, "content") : member;

    if (!is_kernel) {
        lc_chrome_model_take_member(reader->model, member);
    } else if (text != NULL && text->type == LC_JSON_STRING) {
        g_free(reader->kernel_text);
        reader->kernel_text = lc_json_dup(text);
    }
    reader->is_trace |= is_kernel || LC_JSON_HAS_KEY(member, "stackFrames");
}

static void end_value(Reader *reader)
{
    GString *value = reader->value;
    gboolean is_member = reader->place == IN_ROOT;
    gsize size = value->len + 1;
    gboolean is_sound;

    value->str[0] = is_member ? '{' : '[';
    g_string_set_size(value, size + LC_JSON_PADDING)->str[size - 1] = is_member ? '}' : ']';
    if (is_member) {
        const LcJson *object = lc_json_parse(reader->batch->parser, value->str, size, 3, FALSE);

        is_sound = object != NULL && object->n_inner > 0;
        if (is_sound)
            take_member(reader, object + 1);
    } else {
        is_sound = lc_chrome_batch_parse(reader->batch, value->str, size, reader->value_offset - 1,
                                         reader->place == IN_SAMPLES);
    }
    g_string_truncate(value, size - 1);
    if (!is_sound && (reader->is_trace || !is_member))
        warn_of_damage(reader);
    start_afresh(reader);
}

/* A member of the root that is an array of events or samples is not gathered, but entered. */
static gboolean enter_array(Reader *reader)
{
    const char *key = reader->value->str + 1;
    const char *end = reader->value->str + reader->value->len;

    if (LC_BEGINS_WITH(key, end, "\"traceEvents\""))
        reader->place = IN_EVENTS;
    else if (LC_BEGINS_WITH(key, end, "\"samples\""))
        reader->place = IN_SAMPLES;
    else
        return FALSE;
    reader->is_trace |= reader->place == IN_EVENTS;
    start_afresh(reader);
    return TRUE;
}

static void look_for_start(Reader *reader, char next, gint64 offset)
{
    GString *value = g_string_append_c(reader->value, next);
    const char *end = value->str + value->len;
    const char *start = next == ':' ? find_last_start(end - MIN(value->len - 1, LONGEST_START), end) : NULL;

    if (start != NULL && memchr(start, ':', (gsize)(end - start)) == end - 1) {
        reader->value_offset = offset + 1 - (end - start);
        g_string_erase(value, 1, start - value->str - 1);
        reader->depth = 1;
        reader->objects = 1;
        reader->previous = ':';
        reader->is_in_string = reader->is_escaped = reader->is_lost = FALSE;
    } else if (value->len > 16 * (gsize)LONGEST_START) {
        g_string_erase(value, 1, (gssize)value->len - LONGEST_START);
    }
}

/* Such as after a lost quote or brace. */
static gboolean cannot_follow(const Reader *reader, char next)
{
    gboolean is_in_object =
        reader->depth > 0 && reader->depth <= 64 && (reader->objects >> (reader->depth - 1) & 1);

    return (reader->previous == '"' && next != ',' && next != ':' && next != '}' && next != ']') ||
           (next == '{' && is_in_object && reader->previous != ':');
}

/* Takes a character that is neither in a string nor space. */
static void take_token(Reader *reader, char next, gint64 offset)
{
    gboolean is_root = reader->place == IN_ROOT;

    if (reader->depth == 0 && (next == ',' || next == (is_root ? '}' : ']'))) {
        if (!is_between_values(reader))
            end_value(reader);
        if (next != ',')
            reader->place = is_root || reader->is_bare ? AFTER_ROOT : IN_ROOT;
    } else if (!is_root && cannot_follow(reader, next)) {
        warn_of_damage(reader);
        reader->is_lost = TRUE;
        look_for_start(reader, next, offset);
    } else if (!(is_root && reader->depth == 0 && next == '[' && enter_array(reader))) {
        reader->value_offset = is_between_values(reader) ? offset : reader->value_offset;
        g_string_append_c(reader->value, next);
        reader->is_in_string = next == '"';
        if ((next == '{' || next == '[') && reader->depth++ < 64)
            reader->objects = (reader->objects & ((G_GUINT64_CONSTANT(1) << (reader->depth - 1)) - 1)) |
                              (guint64)(next == '{') << (reader->depth - 1);
        else if ((next == '}' || next == ']') && (reader->depth -= reader->depth > 0) == 0 && !is_root)
            end_value(reader);
    }
    reader->previous = next;
}

/* Returns the last character that it took. */
static const char *take_string(Reader *reader, const char *at, const char *end)
{
    const char *start = at;

    for (; at < end && reader->is_in_string; at++) {
        reader->is_in_string = reader->is_escaped || *at != '"';
        reader->is_escaped = !reader->is_escaped && *at == '\\';
    }
    g_string_append_len(reader->value, start, at - start);
    return at - 1;
}

static void scan(Reader *reader, const LcChunk *chunk)
{
    const char *end = chunk->text + chunk->size;

    for (const char *at = chunk->text; at < end; at++) {
        gint64 offset = chunk->offset + (at - chunk->text);

        if (reader->is_lost) {
            look_for_start(reader, *at, offset);
        } else if (reader->is_in_string) {
            at = take_string(reader, at, end);
        } else if (g_ascii_isspace(*at) || *at == '\0') {
            if (!is_between_values(reader))
                g_string_append_c(reader->value, (char)(*at ? *at : ' '));
        } else if (reader->place == BEFORE_ROOT && *at != '[' && *at != '{') {
            lc_import_fail(reader->import, LC_ERROR_UNREADABLE,
                           _("other text comes before the JSON; remove it"));
            return;
        } else if (reader->place == BEFORE_ROOT) {
            reader->is_trace = reader->is_bare = *at == '[';
            reader->place = reader->is_bare ? IN_EVENTS : IN_ROOT;
        } else if (reader->place != AFTER_ROOT) {
            take_token(reader, *at, offset);
        } else if (strchr(",]};", *at) == NULL) {
            if (reader->is_trace)
                lc_import_warn(reader->import, LC_CAUSE_BAD_JSON, offset, 0, "%.*s",
                               (int)MIN(end - at, SHOWN_OF_DAMAGE), at);
            reader->place = PAST_TRACE;
            return;
        }
    }
}

static gsize cut(const char *text, gsize size, gpointer data G_GNUC_UNUSED)
{
    const char *start = find_last_start(text, text + size);

    return start ? (gsize)(start - text) : size;
}

static gpointer new_worker(gpointer data)
{
    Reader *reader = data;

    return g_memdup2(&(Worker){reader, lc_chrome_batch_new(reader->import->builder), FALSE}, sizeof(Worker));
}

static void free_worker(gpointer worker)
{
    lc_chrome_batch_free(((Worker *)worker)->batch);
    g_free(worker);
}

static void parse(const LcChunk *chunk, gpointer data)
{
    Worker *worker = data;
    char *last = chunk->text + chunk->size - 1;

    while (last > chunk->text && g_ascii_isspace(*last))
        last--;
    lc_chrome_batch_reset(worker->batch);
    worker->is_parsed = FALSE;
    if (last <= chunk->text || *last != ',' || *chunk->text != '{')
        return;
    chunk->text[-1] = '[';
    *last = ']';
    worker->is_parsed = lc_chrome_batch_parse(worker->batch, chunk->text - 1, (gsize)(last - chunk->text) + 2,
                                              chunk->offset - 1, FALSE);
    *last = ',';
}

static gboolean take_in(const LcChunk *chunk, gpointer data)
{
    const Worker *worker = data;
    Reader *reader = worker->reader;

    if (worker->is_parsed && reader->place == IN_EVENTS && is_between_values(reader)) {
        lc_chrome_model_take(reader->model, worker->batch);
    } else {
        scan(reader, chunk);
        lc_chrome_model_take(reader->model, reader->batch);
        lc_chrome_batch_reset(reader->batch);
    }
    if (reader->value->len > LC_MAX_HELD)
        lc_import_fail(reader->import, LC_ERROR_LIMIT, _("one JSON value is larger than 1 GiB"));
    return reader->place != PAST_TRACE && !lc_builder_is_aborted(reader->import->builder);
}

gboolean lc_chrome_import(LcImport *import, LcInput *input)
{
    static const LcPipeline pipeline = {cut, new_worker, parse, take_in, free_worker};
    g_autoptr(GString) value = g_string_new(" ");
    Reader reader = {.import = import,
                     .model = lc_chrome_model_new(import),
                     .batch = lc_chrome_batch_new(import->builder),
                     .value = value};

    lc_pipeline_run(&pipeline, input, &reader);

    /* A bare array needs no end. */
    if (reader.is_trace && reader.place < AFTER_ROOT && !reader.is_lost &&
        (!reader.is_bare || value->len > 1))
        lc_import_warn(import, LC_CAUSE_CUT_FILE,
                       value->len > 1 ? reader.value_offset : lc_input_offset(input), 0, "%s", "");
    lc_chrome_model_finish(reader.model);
    lc_chrome_batch_free(reader.batch);

    g_autofree char *kernel_text = reader.kernel_text;
    if (kernel_text != NULL) {
        import->kernel_shift = lc_ftrace_find_shift(kernel_text);
        lc_unpack_bytes(input, kernel_text, strlen(kernel_text), lc_import_inner, import);
        import->kernel_shift = 0;
    }
    return reader.is_trace;
}
