/* The Linux kernel's text traces, as ftrace, trace-cmd, atrace and systrace write them. */
#pragma once

#include "formats/lc-format.h"

LcLikeness lc_ftrace_sniff(const char *head, const char *end, const LcReadOptions *options);
gboolean lc_ftrace_import(LcImport *import, LcInput *input);
gboolean lc_systrace_print(const LcTrace *trace, LcConversion *conversion, LcSink *out, GError **error);

/* What a clock-sync marker in the text says to add to its times; else 0. */
gint64 lc_ftrace_find_shift(const char *text);
