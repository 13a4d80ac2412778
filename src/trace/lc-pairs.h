/* Free-form named values: an event's arguments, a process's properties. They are stored as
 * "key\0value\0key\0value\0\0". Keys are ours and untranslated; values are raw trace bytes. */
#pragma once

#include "base/lc-base.h"

void lc_pairs_add(GString *pairs, const char *key, const char *value);
void lc_pairs_add_number(GString *pairs, const char *key, gint64 value);

/* Steps `cursor` over one pair. Returns FALSE at the end. */
gboolean lc_pairs_next(const char **cursor, const char **key, const char **value);

const char *lc_pairs_get(const char *pairs, const char *key, const char *fallback);
gint64 lc_pairs_get_number(const char *pairs, const char *key, gint64 fallback);

/* Sets `text` to "key=value key=value", and returns it. */
const char *lc_pairs_join(GString *text, const char *pairs);
