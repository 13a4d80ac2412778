/* Finds a log's entries. */
#include "base/lc-json.h"
#include "formats/lc-shiviz-private.h"
#include "timeline/lc-names.h"

#define SHOWN_OF_CLOCK 80

typedef struct {
    const char *start;
    gsize size;
} Group;

typedef struct {
    LcImport *import;
    LcLog *log;
    const GString *text;
    LcLogLayout layout;
    LcNames names;
    LcJsonParser *parser;
    GString *scratch;
    GString *kept;
    GStrv extras; /* the names of the pattern's other groups */
    LcStringId file;
    const char *counted; /* where the count of lines has got to */
    guint32 line;
} Reader;

static Group fetch(const GMatchInfo *match, const char *name)
{
    int start = -1;
    int end = -1;

    g_match_info_fetch_named_pos(match, name, &start, &end);
    return start < 0 || end < start ? (Group){"", 0}
                                    : (Group){g_match_info_get_string(match) + start, (gsize)(end - start)};
}

static Group trim(Group group)
{
    for (; group.size > 0 && g_ascii_isspace(*group.start); group.size--)
        group.start++;
    while (group.size > 0 && g_ascii_isspace(group.start[group.size - 1]))
        group.size--;
    return group;
}

static GStrv list_extras(const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new("\\(\\?P?<(?!host>|clock>|event>)(\\w+)>", G_REGEX_RAW, 0, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, pattern, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);

        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static const LcJson *parse_clock(const Reader *reader, Group clock)
{
    GString *json =
        g_string_append_len(g_string_truncate(reader->scratch, 0), clock.start, (gssize)clock.size);

    /* Some loggers write the clock within a string. */
    if (*lc_skip_space(json->str + MIN(json->len, 1), json->str + json->len) == '\\')
        g_string_replace(json, "\\\"", "\"", 0);

    gsize size = json->len;
    return lc_json_parse(reader->parser, g_string_set_size(json, size + LC_JSON_PADDING)->str, size, 1,
                         FALSE);
}

static gboolean add_ticks(Reader *reader, const LcJson *clock, LcLogEntry *entry)
{
    if (clock == NULL || clock->type != LC_JSON_OBJECT)
        return FALSE;
    LC_JSON_FOR_EACH(member, clock)
    {
        gint64 count;

        if (member->type != LC_JSON_ATOM || !lc_parse_scaled(member->text, member->size, 0, &count) ||
            count < 0 || count > G_MAXUINT32)
            return FALSE;
        if (count == 0)
            continue;

        LcTick tick = {
            lc_log_find_host(reader->log, lc_names_intern(&reader->names, member->key, member->key_size)),
            (guint32)count};
        g_array_append_val(reader->log->ticks, tick);
        entry->own = tick.host == entry->host ? tick.count : entry->own;
        entry->sum += tick.count;
        entry->n_ticks++;
    }
    return TRUE;
}

static void add_extras(const Reader *reader, const GMatchInfo *match, LcItem *item)
{
    gsize start = lc_kept_text_begin(g_string_truncate(reader->kept, 0));

    item->is_untimed = TRUE;
    for (GStrv name = reader->extras; *name != NULL; name++) {
        Group value = fetch(match, *name);

        if (value.size > 0 && strcmp(*name, "timestamp") == 0 &&
            lc_parse_scaled(value.start, value.size, 0, &item->time))
            item->is_untimed = FALSE;
        else if (value.size > 0)
            lc_pairs_add_sized(reader->kept, *name, strlen(*name), value.start, value.size);
    }
    if (lc_kept_text_end(reader->kept, start) != 0)
        item->text = (start + lc_builder_keep(reader->import->builder, reader->kept)) & LC_KEPT_MASK;
}

static void add_entry(Reader *reader, const GMatchInfo *match)
{
    Group host = trim(fetch(match, "host"));
    Group clock = trim(fetch(match, "clock"));
    Group event = trim(fetch(match, "event"));
    LcLogEntry entry = {
        .item = {.type = LC_ITEM_EVENT, .kind = LC_KIND_OTHER},
        .host = lc_log_find_host(reader->log, lc_names_intern(&reader->names, host.start, host.size)),
        .first_tick = reader->log->ticks->len,
        .file = reader->file};

    for (; clock.size > 0 && reader->counted < clock.start; reader->counted++)
        reader->line += *reader->counted == '\n';
    entry.line = reader->line;
    if (!add_ticks(reader, parse_clock(reader, clock), &entry)) {
        lc_import_warn(reader->import, LC_CAUSE_BAD_CLOCK, LC_NO_OFFSET, entry.line, "%.*s",
                       (int)MIN(clock.size, SHOWN_OF_CLOCK), clock.start);
    } else if (entry.own == 0) {
        lc_import_warn(reader->import, LC_CAUSE_NO_OWN_CLOCK, LC_NO_OFFSET, entry.line, "%.*s",
                       (int)host.size, host.start);
    } else {
        entry.item.name = lc_names_intern(&reader->names, event.start, event.size);
        add_extras(reader, match, &entry.item);
        reader->log->lacks_time |= entry.item.is_untimed;
        g_array_append_val(reader->log->entries, entry);
    }
}

typedef struct {
    int start;
    int end;
    Group name;
} Execution;

/* What comes before the first delimiter counts only if it has an entry. */
static GArray *list_executions(const Reader *reader)
{
    GArray *executions = g_array_new(FALSE, FALSE, sizeof(Execution));
    const GString *text = reader->text;
    Execution next = {(int)reader->layout.start, 0, {"", 0}};
    g_autoptr(GMatchInfo) match = NULL;

    g_regex_match_full(reader->layout.delimiter, text->str, (gssize)text->len, next.start, 0, &match, NULL);
    for (gboolean goes_on = TRUE; goes_on;) {
        int after = next.end = (int)text->len;

        goes_on = g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &next.end, &after);
        if (g_regex_match_full(reader->layout.entry, text->str, next.end, next.start, 0, NULL, NULL))
            g_array_append_val(executions, next);
        if (goes_on) {
            next = (Execution){after, 0, fetch(match, "trace")};
            g_match_info_next(match, NULL);
        }
    }
    return executions;
}

static const Execution *choose_execution(const Reader *reader, const GArray *executions)
{
    const char *wanted = reader->import->options->execution;
    const Execution *all = (const Execution *)executions->data;
    guint64 number = 1;

    if (wanted == NULL && executions->len > 1)
        lc_import_warn(reader->import, LC_CAUSE_MORE_EXECUTIONS, LC_NO_OFFSET, 0, "%u", executions->len);
    if (wanted == NULL || g_ascii_string_to_unsigned(wanted, 10, 1, executions->len, &number, NULL))
        return &all[number - 1];
    for (guint i = 0; i < executions->len; i++) {
        if (strlen(wanted) == all[i].name.size && memcmp(wanted, all[i].name.start, all[i].name.size) == 0)
            return &all[i];
    }
    lc_import_fail(reader->import, LC_ERROR_USAGE,
                   ngettext("there is no execution “%s”: the log has %u",
                            "there is no execution “%s”: the log has %u, numbered from 1", executions->len),
                   wanted, executions->len);
    return NULL;
}

static gboolean read_entries(Reader *reader)
{
    LcImport *import = reader->import;
    g_autoptr(GArray) executions = list_executions(reader);
    const Execution *execution = executions->len > 0 ? choose_execution(reader, executions) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;

    if (execution == NULL)
        return FALSE;

    g_autofree char *name = g_strndup(execution->name.start, execution->name.size);
    if (*name != '\0')
        lc_builder_add_detail(import->builder, "execution", name);
    g_regex_match_full(reader->layout.entry, reader->text->str, execution->end, execution->start, 0, &match,
                       &error);
    for (; g_match_info_matches(match) && lc_progress_advance(import->progress, 0);
         g_match_info_next(match, &error))
        add_entry(reader, match);
    if (error != NULL)
        lc_import_fail(import, LC_ERROR_PATTERN, "%s", error->message);
    return TRUE;
}

gboolean lc_shiviz_import(LcImport *import, LcInput *input)
{
    g_autoptr(GString) text = lc_import_read_text(input);
    g_autoptr(GError) error = NULL;
    g_auto(LcLogLayout) layout = {0};

    if (text == NULL)
        return FALSE;
    if (!lc_log_layout_init(&layout, text->str, text->len, import->options->pattern, &error)) {
        lc_import_fail(import, LC_ERROR_PATTERN, "%s", error->message);
        return FALSE;
    }

    g_autoptr(LcJsonParser) parser = lc_json_parser_new();
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) kept = g_string_new(NULL);
    g_auto(GStrv) extras = list_extras(g_regex_get_pattern(layout.entry));
    import->log = import->log ? import->log : lc_log_new(import->timeline);

    Reader reader = {import,
                     import->log,
                     text,
                     layout,
                     {.builder = import->builder},
                     parser,
                     scratch,
                     kept,
                     extras,
                     lc_builder_intern(import->builder, import->file),
                     text->str,
                     1};
    gboolean has_entries = read_entries(&reader);
    lc_names_clear(&reader.names);
    if (!has_entries && layout.start == 0)
        lc_import_fail(import, LC_ERROR_PATTERN, "%s",
                       import->options->pattern ? _("the pattern finds no entry")
                                                : _("it seems to be a log with vector clocks; give "
                                                    "--pattern, with the groups host, clock and event"));
    else if (!has_entries && *lc_skip_space(text->str + layout.start, text->str + text->len) != '\0')
        lc_import_fail(import, LC_ERROR_PATTERN, _("the pattern finds no entry"));
    return TRUE;
}
