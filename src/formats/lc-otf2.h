/* OTF2 archives, through libotf2; doc/mpi-formats.md says what becomes of their records. */
#pragma once

#include "formats/lc-format.h"

#define LC_OTF2_SUFFIX ".otf2"

/* What a trace is called on a stage, and the path there for each of its files. */
#define LC_OTF2_STAGED_NAME "traces"
char *lc_otf2_staged_name(const char *name);

gboolean lc_otf2_detect(LcSource *source);
void lc_otf2_read(const LcSource *source, LcBuilder *builder, LcProgress *progress);
gboolean lc_otf2_write(const LcTrace *trace, LcConversion *conversion, GError **error);
