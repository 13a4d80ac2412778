/* Calls pass control between two processes, native and JavaScript. All other records are things
 * that native code asked of the engine. */
#include "base/lc-json.h"
#include "formats/lc-hermes.h"
#include "timeline/lc-names.h"

typedef enum { NATIVE, SCRIPT } Side;

typedef struct {
    LcTimeline *timeline;
    LcNames names;
    GString *pairs;
    guint32 lines[2];
    GByteArray *callees; /* the Side of each open call */
    gint64 now;
    gboolean is_untimed;
} Reader;

LcLikeness lc_hermes_sniff(const char *head, const char *end, const LcReadOptions *options G_GNUC_UNUSED)
{
    const char *first = lc_skip_space(head, end);
    gboolean has_keys = LC_FIND(head, end, "\"globalObjID\"") ||
                        (LC_FIND(head, end, "\"trace\"") &&
                         (LC_FIND(head, end, "Record\"") || LC_FIND(head, end, "\"runtimeConfig\"")));

    return !has_keys || LC_FIND(head, end, "\"traceEvents\"") ? LC_UNLIKE
           : *first == '{'                                    ? LC_CERTAIN
                                                              : LC_POSSIBLE;
}

static void pass_control(const Reader *reader, Side to, const LcItem *item)
{
    LcItemRef send = lc_timeline_add(reader->timeline, reader->lines[!to], item);

    lc_timeline_connect(reader->timeline, send, lc_timeline_add(reader->timeline, reader->lines[to], item));
}

static void add_record(Reader *reader, const LcJson *record, const char *type)
{
    static const char *const calls[2][5] = {
        [NATIVE] = {"CallToNative", "GetPropertyNative", "SetPropertyNative", "GetNativePropertyNames"},
        [SCRIPT] = {"BeginExecJS", "CallFromNative", "ConstructFromNative"}};
    static const char *const returns[2][5] = {[NATIVE] = {"ReturnFromNative", "GetPropertyNativeReturn",
                                                          "SetPropertyNativeReturn",
                                                          "GetNativePropertyNamesReturn"},
                                              [SCRIPT] = {"EndExecJS", "ReturnToNative"}};
    GByteArray *callees = reader->callees;
    const LcJson *time = lc_json_member(record, "time");
    gint64 stated;

    if (time != NULL && lc_parse_scaled(time->text, time->size, 6, &stated))
        reader->now = MAX(reader->now, stated);
    g_string_truncate(reader->pairs, 0);
    LC_JSON_FOR_EACH(member, record)
    {
        if (member != time && !LC_JSON_HAS_KEY(member, "type"))
            lc_import_add_member(reader->pairs, member);
    }

    LcItem item = {.time = reader->now,
                   .type = LC_ITEM_EVENT,
                   .kind = LC_KIND_OTHER,
                   .is_untimed = reader->is_untimed != FALSE,
                   .name = lc_names_intern(&reader->names, type, strlen(type)),
                   .text = lc_timeline_keep(reader->timeline, reader->pairs->str) & LC_KEPT_MASK};
    for (guint8 side = NATIVE; side <= (guint8)SCRIPT; side++) {
        gboolean is_call = g_strv_contains(calls[side], type);

        /* While native code runs, a return to it is only that of a property read. */
        if (!is_call && !(g_strv_contains(returns[side], type) && callees->len > 0 &&
                          callees->data[callees->len - 1] == side))
            continue;
        pass_control(reader, is_call ? side : !side, &item);
        item.type = is_call ? LC_ITEM_BEGIN : LC_ITEM_END;
        lc_timeline_add(reader->timeline, reader->lines[side], &item);
        if (is_call)
            g_byte_array_append(callees, &side, 1);
        else
            g_byte_array_set_size(callees, callees->len - 1);
        return;
    }
    lc_timeline_add(reader->timeline, reader->lines[NATIVE], &item);
}

static void add_records(LcImport *import, const LcJson *records)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    g_autoptr(GByteArray) callees = g_byte_array_new();
    Reader reader = {.timeline = import->timeline,
                     .names.builder = import->builder,
                     .pairs = pairs,
                     .callees = callees,
                     .is_untimed = TRUE};
    guint32 scope = ++import->timeline->n_scopes;

    for (Side side = NATIVE; side <= SCRIPT; side++) {
        reader.lines[side] = lc_timeline_add_line(import->timeline, import->file);
        lc_timeline_name_line(import->timeline, reader.lines[side], side == NATIVE ? "native" : "JavaScript",
                              import->has_several_files ? import->file : NULL,
                              (gint64[LC_N_SORT_KEYS]){scope});
    }
    LC_JSON_FOR_EACH(record, records)
    {
        reader.is_untimed &= lc_json_member(record, "time") == NULL;
    }
    LC_JSON_FOR_EACH(record, records)
    {
        g_autofree char *type = lc_json_dup(lc_json_member(record, "type"));

        if (g_str_has_suffix(type, "Record"))
            type[strlen(type) - strlen("Record")] = '\0';
        if (*type != '\0')
            add_record(&reader, record, type);
        else
            lc_import_warn(import, LC_CAUSE_SKIPPED_RECORD, LC_NO_OFFSET, 0, "“type”");
    }
    lc_names_clear(&reader.names);
}

gboolean lc_hermes_import(LcImport *import, LcInput *input)
{
    g_autoptr(GString) text = lc_input_read_all(input, LC_JSON_PADDING);
    g_autoptr(LcJsonParser) parser = lc_json_parser_new();
    const LcJson *root = text ? lc_json_parse(parser, text->str, text->len, 3, FALSE) : NULL;
    const LcJson *records = lc_json_member(root, "trace");
    g_autofree char *version = lc_json_dup(lc_json_member(root, "version"));

    if (text != NULL && root == NULL)
        lc_import_fail(import, LC_ERROR_UNREADABLE,
                       _("the Hermes trace is cut off, or is not valid JSON in UTF-8"));
    if (records == NULL || records->type != LC_JSON_ARRAY)
        return FALSE;
    if (*version != '\0')
        lc_builder_add_detail(import->builder, "version", version);
    add_records(import, records);
    return TRUE;
}
