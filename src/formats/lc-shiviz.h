/* Logs whose entries carry vector clocks, as ShiViz reads and GoVector writes them. */
#pragma once

#include "formats/lc-format.h"

LcLikeness lc_shiviz_sniff(const char *head, const char *end, const LcReadOptions *options);
gboolean lc_shiviz_import(LcImport *import, LcInput *input);
gboolean lc_shiviz_print(const LcTrace *trace, LcConversion *conversion, LcSink *out, GError **error);

/* The start of the file that `path` stands for, as text; of several, the first. Empty if it cannot be read,
 * or is in a format of many files.
 */
GString *lc_shiviz_read_start(const char *path);

/* The first `limit` entries that a pattern finds: host, clock and event, one after the other. An
 * empty pattern is the log's own, or the default. */
GStrv lc_shiviz_preview(const GString *text, const char *pattern, guint limit, guint *n_entries,
                        GError **error);
