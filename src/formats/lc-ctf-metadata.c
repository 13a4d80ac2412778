/* What the library reads but does not expose is taken from the metadata's text. */
#include "formats/lc-ctf-private.h"

char *lc_ctf_take_error(void)
{
    const bt_error *error = bt_current_thread_take_error();
    const char *message = error != NULL && bt_error_get_cause_count(error) > 0
                              ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0))
                              : "?";

    /* What follows a colon is addresses and the like. */
    char *text = g_strndup(message, strstr(message, ": ") ? (gsize)(strstr(message, ": ") - message)
                                                          : strlen(message));
    if (error != NULL)
        bt_error_release(error);
    return text;
}

static char *query_text(const bt_component_class_source *reader, const char *path)
{
    bt_value *parameters = bt_value_map_create();
    const bt_value *result = NULL;
    char *text = NULL;

    bt_value_map_insert_string_entry(parameters, "path", path);

    bt_query_executor *executor = bt_query_executor_create(
        bt_component_class_source_as_component_class_const(reader), "metadata-info", parameters);
    bt_query_executor_set_logging_level(executor, BT_LOGGING_LEVEL_NONE);
    if (bt_query_executor_query(executor, &result) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK)
        text = g_strdup(bt_value_string_get(bt_value_map_borrow_entry_value_const(result, "text")));
    bt_value_put_ref(result);
    bt_query_executor_put_ref(executor);
    bt_value_put_ref(parameters);
    return text;
}

/* The pairs that a block sets at its own level. */
static void read_block(const GRegex *assignment, const char *body, GString *pairs)
{
    g_autoptr(GRegex) inner =
        strchr(body, '{') ? g_regex_new("\\{(?:[^{}]++|(?R))*+\\}", G_REGEX_RAW, 0, NULL) : NULL;
    g_autofree char *flat = inner ? g_regex_replace_literal(inner, body, -1, 0, "", 0, NULL) : NULL;
    g_autoptr(GMatchInfo) match = NULL;

    g_string_truncate(pairs, 0);
    for (g_regex_match(assignment, flat ? flat : body, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1);
        g_autofree char *written = g_match_info_fetch(match, 2);
        g_autofree char *value = g_strdup(written + (*written == '"'));

        if (*written == '"') {
            value[strlen(value) - 1] = '\0';
            g_autofree char *escaped = value;
            value = g_strcompress(escaped);
        }
        lc_pairs_add(pairs, key, g_strchomp(value));
    }
}

static void take_trace_block(const LcImport *import, LcCtfTrace *trace, const char *body, const char *pairs)
{
    const char *order = lc_pairs_get(pairs, "byte_order", "");
    const char *uuid = lc_pairs_get(pairs, "uuid", "");
    g_autofree char *version =
        g_strdup_printf("%s.%s", lc_pairs_get(pairs, "major", "1"), lc_pairs_get(pairs, "minor", "8"));
    g_auto(GStrv) header =
        g_regex_split_simple("packet\\.header\\s*:=\\s*struct\\s*\\{\\s*(?:\\w+|integer\\s*\\{[^}]*\\})\\s+("
                             "magic)\\s*;\\s*(?:(?:\\w+|integer\\s*\\{[^}]*\\})\\s+(uuid)\\s*\\[)?",
                             body, G_REGEX_RAW, 0);

    lc_builder_add_detail(import->builder, "version", version);
    lc_builder_add_detail(import->builder, "byte_order",
                          strcmp(order, "le") == 0 ? "little-endian" : "big-endian");
    if (*uuid != '\0')
        lc_builder_add_detail(import->builder, "uuid", uuid);
    trace->has_magic = g_strv_length(header) > 1;
    trace->has_uuid =
        g_strv_length(header) > 2 && strcmp(header[2], "uuid") == 0 && g_uuid_string_is_valid(uuid);
    for (guint i = 0; trace->has_uuid && i < sizeof trace->uuid; i++, uuid += 2) {
        uuid += *uuid == '-';
        trace->uuid[i] = (guint8)(g_ascii_xdigit_value(uuid[0]) * 16 + g_ascii_xdigit_value(uuid[1]));
    }
}

static void take_block(const LcImport *import, LcCtfTrace *trace, const char *type, const char *pairs)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *key;
    const char *value;

    if (strcmp(type, "clock") == 0) {
        lc_builder_add_detail(import->builder, "clock", lc_pairs_join(text, pairs));
    } else if (strcmp(type, "callsite") == 0) {
        const char *name = lc_pairs_get(pairs, "name", "");
        guint32 site = lc_timeline_add_site(
            import->timeline, lc_builder_intern(import->builder, lc_pairs_get(pairs, "file", "")),
            (gint32)lc_pairs_get_number(pairs, "line", 0));

        g_hash_table_insert(trace->sites, g_strdup(name),
                            GUINT_TO_POINTER(g_hash_table_contains(trace->sites, name) ? 0 : site));
    } else {
        trace->host = trace->host
                          ? trace->host
                          : g_strdup(lc_pairs_get(pairs, "hostname", lc_pairs_get(pairs, "host", NULL)));
        while (lc_pairs_next(&pairs, &key, &value)) {
            g_string_printf(text, "%s=%s", key, value);
            lc_builder_add_detail(import->builder, "environment", text->str);
        }
    }
}

void lc_ctf_read_metadata(LcImport *import, const bt_component_class_source *reader, LcCtfTrace *trace)
{
    g_autofree char *path = g_build_filename(trace->path, LC_CTF_METADATA, NULL);

    if (lc_ctf_major_version(path) == 2) {
        lc_import_fail(import, LC_ERROR_UNREADABLE,
                       _("this is CTF 2, which needs babeltrace 2.1 or later; this build reads CTF 1.8"));
        return;
    }

    g_autofree char *text = query_text(reader, trace->path);
    if (text == NULL) {
        g_autofree char *cause = lc_ctf_take_error();

        lc_import_fail(import, LC_ERROR_UNREADABLE, _("the metadata cannot be read: %s"), cause);
        return;
    }

    g_autoptr(GRegex) block = g_regex_new(
        "(?:^|[;/\\s])(trace|env|clock|callsite)\\s*(\\{((?:[^{}\"]++|\"(?:[^\"\\\\]|\\\\.)*+\"|(?2))*+)\\})",
        G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GRegex) assignment =
        g_regex_new("(\\w+)\\s*=\\s*(\"(?:[^\"\\\\]|\\\\.)*\"|[^;\"]*)\\s*;", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) pairs = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(block, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *type = g_match_info_fetch(match, 1);
        g_autofree char *body = g_match_info_fetch(match, 3);

        read_block(assignment, body, pairs);
        if (strcmp(type, "trace") == 0)
            take_trace_block(import, trace, body, pairs->str);
        else
            take_block(import, trace, type, pairs->str);
    }
}
