/* Times as people write and read them. A trace counts ticks, whose length may be unknown. */
#pragma once

#include "trace/lc-trace.h"

/* Reads the length of a tick: "us", "10ns", "0.5 ms". */
gboolean lc_time_parse_tick(const char *text, double *tick_ns, GError **error);

/* Reads a time as results give it, or with a unit: "1500", "1.5ms". */
gboolean lc_time_parse(const LcTrace *trace, const char *text, gint64 *output_time, GError **error);

/* "1.25 ms" or "1,250 ticks", with enough digits to tell apart times `resolution` ticks apart. */
char *lc_time_format(const LcTrace *trace, double ticks, double resolution);
