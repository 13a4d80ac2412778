/* The output is that of Python's json module, with an indent of 4. */
#include "base/lc-paths.h"
#include "base/lc-sink.h"
#include "formats/lc-hermes.h"
#include "formats/lc-unpack.h"

#include <math.h>

typedef struct {
    const LcHermesOptions *options;
    LcSink *out;
    GHashTable *numbers;    /* by id, as written: 1 + the new one */
    GHashTable *prop_names; /* by their characters: likewise */
    guint64 n_numbers;
    GHashTable *changes; /* by token of the current record: what to write instead */
    guint64 n_records;
    const LcJson *records;
    gboolean is_malformed;
} Normalizer;

/* Python's repr(): the fewest digits that read back, in fixed notation from 1e-4 to below 1e16. */
static char *format_float(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    char format[8];
    int precision = -1;

    do
        g_snprintf(format, sizeof format, "%%.%de", ++precision);
    while (g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL) != value &&
           precision < 16);

    int exponent = (int)g_ascii_strtoll(strchr(text, 'e') + 1, NULL, 10);
    g_snprintf(format, sizeof format, "%%.%df", CLAMP(precision - exponent, 1, 24));
    return g_strdup(exponent < -4 || exponent >= 16 ? text
                                                    : g_ascii_formatd(text, sizeof text, format, value));
}

static char *convert_number(const char *hex)
{
    char *end;
    guint64 bits = g_ascii_strtoull(hex, &end, 16);
    double value;

    memcpy(&value, &bits, sizeof value);
    if (end == hex || *end != '\0')
        return g_strdup(hex);
    if (!isfinite(value))
        return g_strdup(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    return value == floor(value) ? g_strdup_printf("%.0f", value + 0.0) : format_float(value);
}

static gsize renumber(Normalizer *normalizer, const char *id)
{
    gsize number = GPOINTER_TO_SIZE(g_hash_table_lookup(normalizer->numbers, id));

    if (number == 0)
        g_hash_table_insert(normalizer->numbers, g_strdup(id),
                            GSIZE_TO_POINTER(number = ++normalizer->n_numbers + 1));
    return number - 1;
}

static void change_id(Normalizer *normalizer, const LcJson *token)
{
    g_autofree char *id = lc_json_dup(token);

    if (token != NULL && token->type == LC_JSON_ATOM)
        g_hash_table_insert(normalizer->changes, (gpointer)token,
                            g_strdup_printf("%zu", renumber(normalizer, id)));
}

static void change_value(Normalizer *normalizer, const LcJson *token)
{
    g_autofree char *text = lc_json_dup(token);
    char *rest = strchr(text, ':');

    if (rest == NULL)
        return;
    *rest++ = '\0';
    if (g_strv_contains((const char *[]){"object", "propNameID", "string", NULL}, text) && *rest != '\0' &&
        rest[strspn(rest, "0123456789")] == '\0') {
        g_hash_table_insert(normalizer->changes, (gpointer)token,
                            g_strdup_printf("\"%s:%zu\"", text, renumber(normalizer, rest)));
    } else if (normalizer->options->converts_numbers && strcmp(text, "number") == 0) {
        g_autofree char *number = convert_number(rest);

        g_hash_table_insert(normalizer->changes, (gpointer)token, g_strdup_printf("\"number:%s\"", number));
    }
}

/* A name that was made before keeps its number, whatever its new id. */
static void change_prop_name(Normalizer *normalizer, const LcJson *record)
{
    const LcJson *token = lc_json_member(record, "objID");
    const LcJson *characters = lc_json_member(record, "chars");
    g_autofree char *id = lc_json_dup(token);
    g_autofree char *name = lc_json_dup(characters);

    if (token != NULL && characters != NULL && !g_hash_table_contains(normalizer->numbers, id)) {
        if (g_hash_table_contains(normalizer->prop_names, name))
            g_hash_table_insert(normalizer->numbers, g_strdup(id),
                                g_hash_table_lookup(normalizer->prop_names, name));
        else
            g_hash_table_insert(normalizer->prop_names, g_steal_pointer(&name),
                                GSIZE_TO_POINTER(renumber(normalizer, id) + 1));
    }
    change_id(normalizer, token);
}

static void plan_record(Normalizer *normalizer, const LcJson *record)
{
    static const char *const id_keys[] = {"objID",       "functionID", "hostObjectID",
                                          "propNamesID", "propID",     "propNameID"};
    g_autofree char *type = lc_json_dup(lc_json_member(record, "type"));
    const LcJson *arguments = lc_json_member(record, "args");
    gboolean is_prop_name = strcmp(type, "CreatePropNameIDRecord") == 0;

    if (is_prop_name)
        change_prop_name(normalizer, record);
    for (gsize i = 0; !is_prop_name && i < G_N_ELEMENTS(id_keys); i++)
        change_id(normalizer, lc_json_member(record, id_keys[i]));
    change_value(normalizer, lc_json_member(record, "value"));
    change_value(normalizer, lc_json_member(record, "retval"));
    if (arguments != NULL) {
        LC_JSON_FOR_EACH(argument, arguments)
        {
            change_value(normalizer, argument);
        }
    }
}

static void print_unit(LcSink *out, gunichar unit)
{
    static const char escaped[] = "\"\\\b\f\n\r\t";
    const char *known = unit > 0 && unit < 128 ? strchr(escaped, (int)unit) : NULL;

    if (known != NULL)
        lc_sink_write(out, (char[]){'\\', "\"\\bfnrt"[known - escaped]}, 2);
    else if (unit >= ' ' && unit <= '~')
        lc_sink_write(out, &(char){(char)unit}, 1);
    else
        lc_sink_printf(out, "\\u%04x", unit);
}

/* From a string as it is written, since a JavaScript string may hold half a surrogate pair. */
static void print_string(Normalizer *normalizer, const char *at, gsize size)
{
    static const char letters[] = "\"\\/bfnrt";

    lc_sink_print(normalizer->out, "\"");
    for (const char *end = at + size; at < end;) {
        const char *letter = *at == '\\' && at[1] != '\0' ? strchr(letters, at[1]) : NULL;
        gunichar character = 0;

        if (*at != '\\') {
            character = g_utf8_get_char(at);
            at = g_utf8_next_char(at);
        } else if (letter != NULL) {
            character = (guchar) "\"\\/\b\f\n\r\t"[letter - letters];
            at += 2;
        } else {
            normalizer->is_malformed |= at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4;
            for (int i = 2; i < 6; i++)
                character = character << 4 | ((guint)g_ascii_xdigit_value(at[i]) & 15);
            at += 6;
        }
        if (character > 0xffff)
            print_unit(normalizer->out, 0xd800 + ((character - 0x10000) >> 10));
        print_unit(normalizer->out, character > 0xffff ? 0xdc00 + (character & 0x3ff) : character);
    }
    lc_sink_print(normalizer->out, "\"");
}

static void print_atom(LcSink *out, const LcJson *token)
{
    g_autofree char *text = lc_json_dup(token);
    gboolean is_float = g_ascii_isdigit(text[*text == '-']) && strpbrk(text, ".eE") != NULL;
    double value = is_float ? g_ascii_strtod(text, NULL) : 0;
    g_autofree char *shortest = is_float && isfinite(value) ? format_float(value) : NULL;

    lc_sink_print(out, shortest                  ? shortest
                       : is_float                ? (value > 0 ? "Infinity" : "-Infinity")
                       : strcmp(text, "-0") == 0 ? "0"
                                                 : text);
}

static void begin_part(LcSink *out, guint *n_parts, guint depth)
{
    lc_sink_print(out, (*n_parts)++ > 0 ? ",\n" : "\n");
    out->next =
        (char *)memset(lc_sink_reserve(out, (gsize)depth * 4), ' ', (gsize)depth * 4) + (gsize)depth * 4;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than LC_HERMES_MAX_DEPTH
static void print_value(Normalizer *normalizer, const LcJson *token, guint depth, gboolean is_record)
{
    LcSink *out = normalizer->out;
    const char *change = g_hash_table_lookup(normalizer->changes, token);
    gboolean is_numbered = is_record && normalizer->options->adds_record_numbers;
    guint n_parts = 0;

    if (change != NULL) {
        lc_sink_print(out, change);
        return;
    }
    if (token->type >= LC_JSON_STRING) {
        token->type == LC_JSON_STRING ? print_string(normalizer, token->text, token->size)
                                      : print_atom(out, token);
        return;
    }
    if (is_record) {
        const LcJson *old_number = is_numbered ? lc_json_member(token, "globalRecordNum") : NULL;

        plan_record(normalizer, token);
        if (old_number != NULL)
            g_hash_table_insert(normalizer->changes, (gpointer)old_number,
                                g_strdup_printf("%" G_GUINT64_FORMAT, normalizer->n_records));
        is_numbered &= old_number == NULL;
    }
    lc_sink_print(out, token->type == LC_JSON_OBJECT ? "{" : "[");
    LC_JSON_FOR_EACH(part, token)
    {
        if (is_record && LC_JSON_HAS_KEY(part, "time"))
            continue;
        begin_part(out, &n_parts, depth + 1);
        if (token->type == LC_JSON_OBJECT) {
            print_string(normalizer, part->key, part->key_size);
            lc_sink_print(out, ": ");
        }
        print_value(normalizer, part, depth + 1,
                    token == normalizer->records && part->type == LC_JSON_OBJECT);
        g_hash_table_remove(normalizer->changes, part);
    }
    if (is_numbered) {
        begin_part(out, &n_parts, depth + 1);
        lc_sink_printf(out, "\"globalRecordNum\": %" G_GUINT64_FORMAT, normalizer->n_records);
    }
    normalizer->n_records += is_record != FALSE;
    if (n_parts > 0)
        begin_part(out, &(guint){0}, depth);
    lc_sink_print(out, token->type == LC_JSON_OBJECT ? "}" : "]");
}

typedef struct {
    GString *text;
    char *failure;
} Reading;

static gboolean take_text(LcInput *input, gpointer data)
{
    lc_input_skip_byte_order_mark(input);
    lc_input_has(input, LC_HEAD_SIZE);

    const char *head = (const char *)input->next;
    const char *end = head + MIN((gsize)(input->end - input->next), LC_HEAD_SIZE);
    const char *first = lc_skip_space(head, end);
    if (first < end && *first == '{' &&
        (LC_FIND(head, end, "\"trace\"") || LC_FIND(head, end, "\"globalObjID\"")) &&
        !LC_FIND(head, end, "\"traceEvents\""))
        ((Reading *)data)->text = lc_input_read_all(input, LC_JSON_PADDING);
    return FALSE;
}

static gboolean unpack_text(LcInput *input, guint worker G_GNUC_UNUSED, gpointer data)
{
    lc_unpack(input, take_text, data);
    ((Reading *)data)->failure = g_strdup(input->failure);
    return FALSE;
}

static GString *read_text(LcSource *source, const char *path, GError **error)
{
    Reading reading = {0};

    lc_import_select(source);
    if (source->chosen_file != NULL)
        lc_source_read_one(source, source->chosen_file, unpack_text, &reading, NULL);

    g_autofree char *failure = reading.failure;
    g_autoptr(GString) text = reading.text;
    if (text != NULL && failure == NULL)
        return g_steal_pointer(&text);
    lc_fail(error, failure ? LC_ERROR_UNREADABLE : LC_ERROR_UNKNOWN_FORMAT, "%s: %s", path,
            failure ? failure : _("not a Hermes synth trace"));
    return NULL;
}

static gboolean print_trace(LcSource *source, const char *path, const LcHermesOptions *options, LcSink *out,
                            GError **error)
{
    g_autoptr(GString) text = read_text(source, path, error);
    g_autoptr(LcJsonParser) parser = lc_json_parser_new();
    const LcJson *root = text ? lc_json_parse(parser, text->str, text->len, LC_HERMES_MAX_DEPTH, TRUE) : NULL;
    const LcJson *global = lc_json_member(root, "globalObjID");
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) prop_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) changes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Normalizer normalizer = {
        options, out, numbers, prop_names, .changes = changes, .records = lc_json_member(root, "trace")};

    if (text == NULL)
        return FALSE;
    if (root != NULL && (normalizer.records == NULL || normalizer.records->type != LC_JSON_ARRAY))
        return lc_fail(error, LC_ERROR_UNKNOWN_FORMAT, "%s: %s", path, _("not a Hermes synth trace"));
    for (guint32 i = 0; root != NULL && i <= root->n_inner; i++) {
        if (root[i].type <= LC_JSON_ARRAY && root[i].text != NULL)
            return lc_fail(error, LC_ERROR_LIMIT, _("%s: values are nested more than %d deep"), path,
                           LC_HERMES_MAX_DEPTH);
    }
    if (global != NULL) {
        g_hash_table_insert(numbers, lc_json_dup(global), GSIZE_TO_POINTER(1));
        change_id(&normalizer, global);
    }
    if (root != NULL)
        print_value(&normalizer, root, 0, FALSE);
    return (root != NULL && !normalizer.is_malformed) ||
           lc_fail(error, LC_ERROR_UNREADABLE, "%s: %s", path,
                   _("the Hermes trace is cut off, or is not valid JSON in UTF-8"));
}

gboolean lc_hermes_normalize(LcSource *source, const char *path, const LcHermesOptions *options,
                             const char *output, GError **error)
{
    g_autoptr(LcSink) out = lc_path_open_output(output, path, error);

    return out != NULL && print_trace(source, path, options, out, error) && lc_sink_commit(out, error);
}
