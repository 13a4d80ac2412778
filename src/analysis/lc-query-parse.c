#include "analysis/lc-query.h"

#include "analysis/lc-time.h"
#include "base/lc-text.h"

static void term_clear(gpointer data)
{
    g_free(((LcTerm *)data)->text);
}

static char *fold(const char *text)
{
    g_autofree char *visible = lc_text_visible(text);

    return g_utf8_casefold(visible, -1);
}

gboolean lc_term_accepts(const LcTerm *term, LcValue value)
{
    if (value.type == LC_VALUE_NONE || *term->text == '\0') {
        gboolean equal = value.type == LC_VALUE_NONE && *term->text == '\0';
        return term->comparison == (equal ? LC_EQUAL : LC_UNEQUAL);
    }
    if (value.type == LC_VALUE_NUMBER || value.type == LC_VALUE_BOOLEAN)
        return lc_term_accepts_number(term, value.number);

    g_autofree char *text = fold(value.text);
    if (term->comparison == LC_CONTAINS)
        return strstr(text, term->text) != NULL;
    return (strcmp(text, term->text) == 0) == (term->comparison == LC_EQUAL);
}

static gboolean parse_word(LcTerm *term, const char *const *choices, GError **error)
{
    term->number = lc_text_choose(term->text, choices, lc_fields[term->field].key, error);
    return term->number >= 0;
}

static gboolean parse_operand(const LcTrace *trace, LcTerm *term, GError **error)
{
    const LcFieldInfo *info = &lc_fields[term->field];
    gboolean orders = term->comparison >= LC_LESS && term->comparison <= LC_AT_LEAST;
    LcEventId event;

    if (*term->text == '\0')
        return term->comparison <= LC_UNEQUAL ||
               lc_fail(error, LC_ERROR_USAGE, _("%s: the value is missing"), info->key);
    if (info->type == LC_VALUE_NUMBER
            ? term->comparison == LC_CONTAINS
            : orders || (term->comparison == LC_CONTAINS && info->type != LC_VALUE_TEXT))
        return lc_fail(error, LC_ERROR_USAGE,
                       _("%s cannot be compared that way: < and > are for numbers, and ~ is for text"),
                       info->key);
    if (info->is_time)
        return lc_time_parse(trace, term->text, &term->number, error);
    if (info->type == LC_VALUE_NUMBER)
        return g_ascii_string_to_signed(term->text, 10, G_MININT64, G_MAXINT64, &term->number, NULL) ||
               lc_fail(error, LC_ERROR_USAGE, _("%s: “%s” is not a whole number"), info->key, term->text);
    switch (term->field) {
    case LC_FIELD_EVENT:
        if (!lc_trace_parse_event(trace, term->text, &event, error))
            return FALSE;
        term->number = event;
        return TRUE;
    case LC_FIELD_KIND:
        return parse_word(term, lc_kind_names, error);
    case LC_FIELD_BLOCKING:
        return parse_word(term, (const char *[]){"false", "true", NULL}, error);
    case LC_FIELD_WILDCARD:
        return parse_word(term, (const char *[]){"source", "tag", "both", NULL}, error);
    case LC_FIELD_MISMATCH:
        return parse_word(term, (const char *[]){"truncated", "short", NULL}, error);
    default:
        return TRUE;
    }
}

static char *fetch_unquoted(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    gsize length = strlen(text);

    if (length >= 2 && (*text == '"' || *text == '\'') && text[length - 1] == *text) {
        text[length - 1] = '\0';
        return fold(text + 1);
    }
    return fold(text);
}

static gboolean parse_term(const LcTrace *trace, const GMatchInfo *match, LcTerm *term, GError **error)
{
    static const char *const signs[] = {"=", "!=", "<", "<=", ">", ">=", "~", NULL};
    g_autofree char *key = g_match_info_fetch_named(match, "key");
    g_autofree char *sign = g_match_info_fetch_named(match, "sign");
    const char *keys[LC_N_FIELDS + 1];

    *term = (LcTerm){.field = LC_N_FIELDS, .comparison = LC_CONTAINS, .text = fetch_unquoted(match, "value")};
    if (*key == '\0') {
        if (!g_regex_match_simple("^\\d+:\\d+$", term->text, 0, 0))
            return TRUE;
        term->field = LC_FIELD_EVENT;
        term->comparison = LC_EQUAL;
    } else {
        lc_field_keys(keys);

        int field = lc_text_choose(key, keys, _("field"), error);
        if (field < 0)
            return FALSE;
        term->field = (LcField)field;
        term->comparison =
            strcmp(sign, "==") == 0 ? LC_EQUAL : (LcComparison)lc_text_choose(sign, signs, key, NULL);
    }
    return parse_operand(trace, term, error);
}

GArray *lc_query_parse(const LcTrace *trace, const char *text, GError **error)
{
    /* After a sign and a space, the next word is the value unless it starts a term itself. */
    g_autoptr(GRegex) regex = g_regex_new(
        "(?=\\S)(?:(?<key>\\w+)\\s*(?<sign>==|!=|<=|>=|[=<>~])(?:\\s+(?!\\s|\\w+\\s*(?:[=<>~]|!=)))?)?"
        "(?<value>\"[^\"]*\"|'[^']*'|\\S*)",
        0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GArray) terms = g_array_new(FALSE, TRUE, sizeof(LcTerm));
    g_autoptr(GMatchInfo) match = NULL;

    g_array_set_clear_func(terms, term_clear);
    for (g_regex_match(regex, valid, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_array_set_size(terms, terms->len + 1);
        if (!parse_term(trace, match, &g_array_index(terms, LcTerm, terms->len - 1), error))
            return NULL;
    }
    return g_steal_pointer(&terms);
}
