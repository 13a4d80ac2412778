/* Chrome's trace-event JSON. doc/formats.md says what becomes of each record. */
#pragma once

#include "formats/lc-format.h"

/* A record that we wrote has this key if it is an event, though a slice by its phase; or if it is
 * one end of a message of the event before it. */
#define LC_CHROME_OWN_KEY "lightcone"

LcLikeness lc_chrome_sniff(const char *head, const char *end, const LcReadOptions *options);
gboolean lc_chrome_import(LcImport *import, LcInput *input);
gboolean lc_chrome_print(const LcTrace *trace, LcConversion *conversion, LcSink *out, GError **error);
