/* Numbers as text, fast; and text from a trace made safe to show. */
#pragma once

#include "base/lc-base.h"

#include <string.h>

/* The room that lc_put_uint() and lc_put_int() need; they may write beyond the digits. */
#define LC_NUMBER_ROOM 32

/* Eight decimal digits of a number below 10^8, the first in the lowest byte, as values 0 to 9. */
LC_ALWAYS_INLINE guint64 lc_eight_digits(guint64 value)
{
    guint64 fours = value / 10000 | (value % 10000) << 32;
    guint64 hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    guint64 twos = hundreds | (fours - hundreds * 100) << 16;
    guint64 tens = (twos * 103 >> 10) & 0x000f000f000f000f;

    return tens | (twos - tens * 10) << 8;
}

char *lc_put_large_uint(char *at, guint64 value);

/* Writes the digits without a terminator, and returns their end. */
LC_ALWAYS_INLINE char *lc_put_uint(char *at, guint64 value)
{
    if (G_UNLIKELY(value >= 100000000))
        return lc_put_large_uint(at, value);

    guint64 digits = lc_eight_digits(value);
    guint zeros = (guint)__builtin_ctzll(digits | G_GUINT64_CONSTANT(1) << 56) / 8;

    digits = GUINT64_TO_LE((digits + 0x3030303030303030) >> (zeros * 8));
    memcpy(at, &digits, sizeof digits);
    return at + 8 - zeros;
}

LC_ALWAYS_INLINE char *lc_put_int(char *at, gint64 value)
{
    *at = '-';
    return value < 0 ? lc_put_uint(at + 1, 0 - (guint64)value) : lc_put_uint(at, (guint64)value);
}

/* Valid UTF-8 with nothing that a terminal or an XML parser acts on: control characters and
 * bad bytes become escapes such as \t, \n and \x1b. */
void lc_text_append_visible(GString *out, const char *text);
char *lc_text_visible(const char *text);

/* As a JSON string, with its quotes. Bad bytes become U+FFFD. */
void lc_text_append_json(GString *out, const char *text);

/* As lc_text_visible(), cut with an ellipsis after `max_characters`. */
char *lc_text_shorten(const char *text, guint max_characters);

/* With the locale's digit grouping, for people. */
char *lc_text_count(guint64 count);

/* The index of `word`, in any letter case, in a NULL-terminated list. Otherwise -1, with an
 * error that names `what` was being read and lists the choices. */
int lc_text_choose(const char *word, const char *const *choices, const char *what, GError **error);
