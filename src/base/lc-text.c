#include "base/lc-text.h"

char *lc_put_large_uint(char *at, guint64 value)
{
    guint64 groups[3];
    guint n_groups = 0;

    for (; value > 0 || n_groups == 0; value /= 100000000)
        groups[n_groups++] = lc_eight_digits(value % 100000000);
    for (guint i = n_groups; i-- > 0;) {
        guint zeros =
            i + 1 == n_groups ? (guint)__builtin_ctzll(groups[i] | G_GUINT64_CONSTANT(1) << 56) / 8 : 0;
        guint64 digits = GUINT64_TO_LE((groups[i] + 0x3030303030303030) >> (zeros * 8));

        memcpy(at, &digits, sizeof digits);
        at += 8 - zeros;
    }
    return at;
}

static gboolean is_harmless(gunichar character)
{
    gboolean turns_text =
        (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);

    return character <= 0x10ffff && character != 0xfffe && character != 0xffff && !turns_text &&
           !g_unichar_iscntrl(character);
}

void lc_text_append_visible(GString *out, const char *text)
{
    while (*text != '\0') {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
        } else if (is_harmless(g_utf8_get_char_validated(text, -1))) {
            const char *next = g_utf8_next_char(text);
            g_string_append_len(out, text, next - text);
            text = next;
        } else if (*text == '\t' || *text == '\n') {
            g_string_append(out, *text++ == '\t' ? "\\t" : "\\n");
        } else {
            g_string_append_printf(out, "\\x%02x", (guchar)*text++);
        }
    }
}

char *lc_text_visible(const char *text)
{
    GString *out = g_string_new(NULL);

    lc_text_append_visible(out, text);
    return g_string_free(out, FALSE);
}

char *lc_text_shorten(const char *text, guint max_characters)
{
    GString *out = g_string_new(NULL);

    lc_text_append_visible(out, text);
    if (g_utf8_strlen(out->str, -1) > (glong)max_characters) {
        const char *cut = g_utf8_offset_to_pointer(out->str, MAX(max_characters, 1) - 1);
        g_string_append(g_string_truncate(out, (gsize)(cut - out->str)), "…");
    }
    return g_string_free(out, FALSE);
}

char *lc_text_count(guint64 count)
{
    return g_strdup_printf("%'" G_GUINT64_FORMAT, count);
}

int lc_text_choose(const char *word, const char *const *choices, const char *what, GError **error)
{
    for (int i = 0; choices[i] != NULL; i++) {
        if (g_ascii_strcasecmp(word, choices[i]) == 0)
            return i;
    }
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    lc_fail(error, LC_ERROR_USAGE, _("%s: “%s” is not one of %s"), what, word, list);
    return -1;
}

void lc_text_append_json(GString *out, const char *text)
{
    gsize plain = 0;

    while ((guchar)text[plain] >= ' ' && (guchar)text[plain] < 127 && text[plain] != '"' &&
           text[plain] != '\\')
        plain++;
    g_string_append_len(g_string_append_c(out, '"'), text, (gssize)plain);

    g_autofree char *valid = text[plain] != '\0' ? g_utf8_make_valid(text + plain, -1) : NULL;
    for (const char *at = valid; at != NULL && *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        if (character == '"' || character == '\\')
            g_string_append_c(out, '\\');
        if (g_unichar_iscntrl(character))
            g_string_append_printf(out, "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
    }
    g_string_append_c(out, '"');
}
