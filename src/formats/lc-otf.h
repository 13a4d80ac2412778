/* OTF 1 traces, through libotf; doc/mpi-formats.md says what becomes of their records. */
#pragma once

#include "formats/lc-format.h"

/* What a trace is called on a stage, and the path there for each of its files. */
#define LC_OTF_STAGED_NAME "trace"
char *lc_otf_staged_name(const char *name);

gboolean lc_otf_detect(LcSource *source);
void lc_otf_read(const LcSource *source, LcBuilder *builder, LcProgress *progress);
