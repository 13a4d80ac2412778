/* A stable sort by time, which is fastest on what is nearly in order. */
#pragma once

#include "base/lc-base.h"

typedef struct {
    gint64 time;
    guint32 position;
} LcTimed;

void lc_sort_timed(LcTimed *items, gsize count);
