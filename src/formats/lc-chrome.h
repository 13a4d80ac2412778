/* Chrome's trace-event JSON. doc/formats.md says what becomes of each record. */
#pragma once

#include "formats/lc-format.h"

/* In what we write, a slice with this key is an event of the kind that it names, and a flow point
 * is one end of a message of the event before it. */
#define LC_CHROME_OWN_KEY "lightcone"

LcLikeness lc_chrome_sniff(const char *head, const char *end, const LcReadOptions *options);
gboolean lc_chrome_import(LcImport *import, LcInput *input);
gboolean lc_chrome_print(const LcTrace *trace, LcConversion *conversion, LcSink *out, GError **error);
