/* Statistics as shapes: two bar charts, a histogram and a heat map. */
#pragma once

#include "analysis/lc-stats.h"
#include "diagram/lc-frame.h"

/* For the frame's own size. */
void lc_charts_build(LcFrame *frame, const LcTrace *trace, const LcStats *stats, const LcTheme *theme);

gboolean lc_charts_write_svg(const LcTrace *trace, const LcStats *stats, const char *output, GError **error);
