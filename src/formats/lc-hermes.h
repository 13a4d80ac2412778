/* The synth traces of the Hermes JavaScript engine. */
#pragma once

#include "formats/lc-import.h"

#define LC_HERMES_MAX_DEPTH 256

LcLikeness lc_hermes_sniff(const char *head, const char *end, const LcReadOptions *options);
gboolean lc_hermes_import(LcImport *import, LcInput *input);

typedef struct {
    gboolean converts_numbers;
    gboolean adds_record_numbers;
} LcHermesOptions;

/* Writes the trace without its times and with its ids renumbered, as Hermes' own script does.
 * `output` may be "-", but not the trace. Any other file gives LC_ERROR_UNKNOWN_FORMAT. */
gboolean lc_hermes_normalize(LcSource *source, const char *path, const LcHermesOptions *options,
                             const char *output, GError **error);
