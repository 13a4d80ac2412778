/* Writes any trace so that equal runs give equal text. Hermes traces have a form of their own. */
#pragma once

#include "formats/lc-hermes.h"
#include "loader/lc-loader.h"

/* `trace` is set if the trace had to be loaded. */
gboolean lc_normalize(const char *path, const LcLoadOptions *options, const LcHermesOptions *hermes,
                      const char *output, LcTrace **trace, GError **error);

gboolean lc_normalize_trace(const LcTrace *trace, const char *output, GError **error);
