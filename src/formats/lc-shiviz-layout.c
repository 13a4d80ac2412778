/* Chooses the pattern for a log. */
#include "base/lc-paths.h"
#include "formats/lc-shiviz-private.h"
#include "formats/lc-unpack.h"

#define CLOCK_LINE "(?:(?<timestamp>\\d+) )?(?<host>\\S+) (?<clock>\\{.*\\})[ \\t]*$"
#define NO_CLOCK_LINE "(?!(?:\\d+ )?\\S+ \\{\\s*\".*\\}[ \\t]*$)"
#define CLOCK_FIRST "^" CLOCK_LINE "(?:\\n+" NO_CLOCK_LINE "(?<event>.+))?"
#define EVENT_FIRST "(?:^" NO_CLOCK_LINE "(?<event>.+)\\n+)?^" CLOCK_LINE
#define DELIMITER "^=== (?<trace>.*) ===[ \\t]*$"

/* How much of a file is searched for the signs of a log. */
#define TRIED_SIZE ((gsize)64 << 10)

static GRegex *compile(const char *pattern, GError **error)
{
    g_autoptr(GError) failure = NULL;
    GRegex *regex = g_regex_new(
        pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE | G_REGEX_NEWLINE_LF, 0, &failure);

    if (regex == NULL)
        lc_fail(error, LC_ERROR_PATTERN, "%s", failure->message);
    return regex;
}

static gboolean is_pattern(const char *line, const char *end)
{
    return LC_FIND(line, end, "<host>") != NULL && LC_FIND(line, end, "<clock>") != NULL &&
           LC_FIND(line, end, "(?") != NULL;
}

static gboolean matches(const char *pattern, const char *text, const char *end)
{
    g_autoptr(GRegex) regex = compile(pattern, NULL);

    return regex != NULL && g_regex_match_full(regex, text, end - text, 0, 0, NULL, NULL);
}

LcLikeness lc_shiviz_sniff(const char *head, const char *end, const LcReadOptions *options)
{
    const char *first = lc_skip_space(head, end);
    const char *near = head + MIN((gsize)(end - head), TRIED_SIZE);

    if (options->pattern != NULL && matches(options->pattern, head, end))
        return LC_DEMANDED;
    if (is_pattern(first, lc_line_end(first, end)))
        return LC_CERTAIN;
    if (matches("^(?:\\d+ )?(\\S+) \\{.*\"\\1\\\\?\" *: *\\d.*\\}\\s*$", head, near))
        return LC_LIKELY;
    return options->pattern != NULL || matches("\\{ *\\\\?\"[^\"\\n]+\" *: *\\d+ *[,}]", head, end)
               ? LC_POSSIBLE
               : LC_UNLIKE;
}

/* GoVector puts the clock before the text, and other loggers after it. */
static const char *choose_default(const char *text, const char *end)
{
    const char *first = lc_skip_space(text, end);

    if (LC_BEGINS_WITH(first, end, "=== "))
        first = lc_skip_space(lc_line_end(first, end), end);
    if (matches("^" CLOCK_LINE, first, lc_line_end(first, end)))
        return CLOCK_FIRST;
    while (end > first && g_ascii_isspace(end[-1]))
        end--;

    const char *last = memrchr(first, '\n', (gsize)(end - first));
    return last != NULL && matches("^" CLOCK_LINE, last + 1, end) ? EVENT_FIRST : CLOCK_FIRST;
}

gboolean lc_log_layout_init(LcLogLayout *layout, const char *text, gsize size, const char *pattern,
                            GError **error)
{
    const char *end = text + size;
    const char *first = lc_skip_space(text, end);
    const char *second = MIN(lc_line_end(first, end) + 1, end);
    gboolean has_own = is_pattern(first, second);
    gboolean has_delimiter = has_own && LC_FIND(second, lc_line_end(second, end), "<trace>") != NULL;
    g_autofree char *own = g_strndup(first, has_own ? (gsize)(second - first) : 0);
    g_autofree char *delimiter =
        g_strndup(second, has_delimiter ? (gsize)(lc_line_end(second, end) - second) : 0);

    layout->start = (gsize)((has_delimiter ? lc_line_end(second, end) : has_own ? second : text) - text);
    layout->entry = compile(pattern ? pattern : has_own ? g_strchomp(own) : choose_default(text, end), error);
    layout->delimiter =
        layout->entry ? compile(has_delimiter ? g_strchomp(delimiter) : DELIMITER, error) : NULL;
    for (const char *const *name = (const char *[]){"host", "clock", "event", NULL};
         layout->delimiter != NULL && *name != NULL; name++) {
        if (g_regex_get_string_number(layout->entry, *name) < 0)
            return lc_fail(error, LC_ERROR_PATTERN, _("the pattern lacks the group (?<%s>…)"), *name);
    }
    return layout->delimiter != NULL;
}

void lc_log_layout_clear(LcLogLayout *layout)
{
    g_clear_pointer(&layout->entry, g_regex_unref);
    g_clear_pointer(&layout->delimiter, g_regex_unref);
}

static gboolean take_start(LcInput *input, gpointer text)
{
    lc_input_skip_byte_order_mark(input);
    lc_input_has(input, LC_HEAD_SIZE);
    g_string_append_len(text, (const char *)input->next,
                        (gssize)MIN((gsize)(input->end - input->next), LC_HEAD_SIZE));
    return FALSE;
}

static gboolean unpack_start(LcInput *input, guint worker G_GNUC_UNUSED, gpointer text)
{
    return lc_unpack(input, take_start, text);
}

GString *lc_shiviz_read_start(const char *path)
{
    g_auto(GStrv) paths = lc_paths_split(path);
    g_autoptr(LcSource) source = lc_path_is_stream(paths[0]) ? NULL : lc_source_open(paths[0], NULL);
    GString *text = g_string_new(NULL);

    if (source != NULL && (!lc_format_detect(source, NULL) || source->format != NULL))
        return text;
    for (guint i = 0; source != NULL && i < source->names->len && text->len == 0; i++)
        lc_source_read_one(source, source->names->pdata[i], unpack_start, text, NULL);
    lc_import_plain_line_ends(text);
    return text;
}

GStrv lc_shiviz_preview(const GString *text, const char *pattern, guint limit, guint *n_entries,
                        GError **error)
{
    g_auto(LcLogLayout) layout = {0};
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();

    if (!lc_log_layout_init(&layout, text->str, text->len, *pattern ? pattern : NULL, error))
        return NULL;
    g_regex_match_full(layout.entry, text->str, (gssize)text->len, (int)layout.start, 0, &match, NULL);
    for (*n_entries = 0; g_match_info_matches(match); ++*n_entries, g_match_info_next(match, NULL)) {
        for (const char *const *name = (const char *[]){"host", "clock", "event", NULL};
             *n_entries < limit && *name != NULL; name++) {
            g_autofree char *cell = g_match_info_fetch_named(match, *name);

            g_strv_builder_add(cells, cell ? cell : "");
        }
    }
    return g_strv_builder_end(cells);
}
