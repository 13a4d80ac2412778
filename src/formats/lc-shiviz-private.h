/* What the parts of the ShiViz reader share. */
#pragma once

#include "formats/lc-shiviz.h"

/* How to find a log's entries. */
typedef struct {
    GRegex *entry;
    GRegex *delimiter; /* between executions */
    gsize start;       /* past the lines that gave these */
} LcLogLayout;

/* `pattern` may be NULL. */
gboolean lc_log_layout_init(LcLogLayout *layout, const char *text, gsize size, const char *pattern,
                            GError **error);
void lc_log_layout_clear(LcLogLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcLogLayout, lc_log_layout_clear)

typedef struct {
    guint32 host;
    guint32 count;
} LcTick;

typedef struct {
    LcItem item;
    guint32 host;
    guint32 own; /* its host's count */
    gsize first_tick;
    guint32 n_ticks;
    guint64 sum; /* of its clock */
    LcStringId file;
    guint32 line; /* in that */
    LcItemRef ref;
} LcLogEntry;

/* The entries of all files, since a run may have one for each host. */
typedef struct {
    LcTimeline *timeline;
    guint32 scope;
    LcMap host_numbers; /* LcStringId → 1 + a number */
    GArray *host_names;
    GArray *entries;
    GArray *ticks;
    gboolean lacks_time;
} LcLog;

/* The timeline owns it. In the end it adds the events, and the messages that explain their clocks. */
LcLog *lc_log_new(LcTimeline *timeline);

guint32 lc_log_find_host(LcLog *log, LcStringId name);
