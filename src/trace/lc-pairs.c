#include "trace/lc-pairs.h"

#include "base/lc-text.h"

void lc_pairs_add(GString *pairs, const char *key, const char *value)
{
    lc_pairs_add_sized(pairs, key, strlen(key), value, strlen(value));
}

void lc_pairs_add_all(GString *pairs, const char *more)
{
    const char *end = more;
    const char *key;
    const char *value;

    while (lc_pairs_next(&end, &key, &value))
        continue;
    g_string_append_len(pairs, more, end - more);
}

void lc_pairs_add_number(GString *pairs, const char *key, gint64 value)
{
    char text[LC_NUMBER_ROOM];

    *lc_put_int(text, value) = '\0';
    lc_pairs_add(pairs, key, text);
}

gboolean lc_pairs_next(const char **cursor, const char **key, const char **value)
{
    if (**cursor == '\0')
        return FALSE;
    *key = *cursor;
    *value = *key + strlen(*key) + 1;
    *cursor = *value + strlen(*value) + 1;
    return TRUE;
}

const char *lc_pairs_get(const char *pairs, const char *key, const char *fallback)
{
    const char *name;
    const char *value;

    while (lc_pairs_next(&pairs, &name, &value)) {
        if (strcmp(name, key) == 0)
            return value;
    }
    return fallback;
}

gint64 lc_pairs_get_number(const char *pairs, const char *key, gint64 fallback)
{
    const char *value = lc_pairs_get(pairs, key, NULL);

    return value ? g_ascii_strtoll(value, NULL, 10) : fallback;
}

const char *lc_pairs_join(GString *text, const char *pairs)
{
    const char *key;
    const char *value;

    g_string_truncate(text, 0);
    while (lc_pairs_next(&pairs, &key, &value)) {
        g_string_append(text, text->len > 0 ? " " : "");
        g_string_append(g_string_append_c(g_string_append(text, key), '='), value);
    }
    return text->str;
}
