/* Free-form named values: an event's arguments, a process's properties. They are stored as
 * "key\0value\0key\0value\0\0". Keys are untranslated; values are raw trace bytes. */
#pragma once

#include "base/lc-base.h"

#include <string.h>

/* Makes the string longer without a call, and returns the new part. It is left unterminated. */
LC_ALWAYS_INLINE char *lc_string_extend(GString *text, gsize size)
{
    gsize start = text->len;

    if (G_UNLIKELY(start + size >= text->allocated_len))
        g_string_set_size(text, start + size);
    text->len = start + size;
    return text->str + start;
}

/* A zero byte ends the key or value early. An empty key becomes "_". */
LC_ALWAYS_INLINE void lc_pairs_add_sized(GString *pairs, const char *key, gsize key_size, const char *value,
                                         gsize size)
{
    key_size = __builtin_constant_p(key_size) ? key_size : strnlen(key, key_size);
    size = strnlen(value, size);

    char *at = lc_string_extend(pairs, MAX(key_size, 1) + size + 2);
    at = key_size > 0 ? mempcpy(at, key, key_size) : mempcpy(at, "_", 1);
    *at = '\0';
    memset(mempcpy(at + 1, value, size), 0, 2);
}

#define LC_PAIRS_ADD(pairs, literal, value, size) \
    lc_pairs_add_sized(pairs, literal, sizeof(literal) - 1, value, size)

void lc_pairs_add_all(GString *pairs, const char *more);

void lc_pairs_add(GString *pairs, const char *key, const char *value);
void lc_pairs_add_number(GString *pairs, const char *key, gint64 value);

/* Steps `cursor` over one pair. Returns FALSE at the end. */
gboolean lc_pairs_next(const char **cursor, const char **key, const char **value);

const char *lc_pairs_get(const char *pairs, const char *key, const char *fallback);
gint64 lc_pairs_get_number(const char *pairs, const char *key, gint64 fallback);

/* Sets `text` to "key=value key=value", and returns it. */
const char *lc_pairs_join(GString *text, const char *pairs);
