/* Single entries of many events' vector clocks, in bounded memory. */
#pragma once

#include "base/lc-progress.h"
#include "clocks/lc-walk.h"

typedef struct {
    LcEventId event;
    guint32 process;
    guint32 count; /* the answer: how many of its events the event follows, or is */
} LcQuestion;

gboolean lc_knowledge_answer(const LcWalk *walk, LcQuestion *questions, guint32 count, LcProgress *progress,
                             GError **error);
