#include "base/lc-value.h"

#include "base/lc-text.h"

void lc_value_append(GString *out, LcValue value)
{
    char digits[LC_NUMBER_ROOM];

    if (value.type == LC_VALUE_NUMBER)
        g_string_append_len(out, digits, lc_put_int(digits, value.number) - digits);
    else if (value.type == LC_VALUE_BOOLEAN)
        g_string_append(out, value.number ? "true" : "false");
    else if (value.type != LC_VALUE_NONE)
        lc_text_append_visible(out, value.text);
}

char *lc_value_to_string(LcValue value)
{
    GString *out = g_string_new(NULL);

    lc_value_append(out, value);
    return g_string_free(out, FALSE);
}

char *lc_value_for_people(LcValue value)
{
    if (value.type == LC_VALUE_NUMBER)
        return g_strdup_printf("%'" G_GINT64_FORMAT, value.number);
    if (value.type == LC_VALUE_BOOLEAN)
        return g_strdup(value.number ? _("yes") : _("no"));
    return lc_value_to_string(value);
}
