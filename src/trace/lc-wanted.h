/* Which processes, categories and stretch of the run a result is about. */
#pragma once

#include "trace/lc-track.h"

typedef struct {
    gboolean is_set;
    gint64 first; /* inclusive; G_MININT64 and G_MAXINT64 for open ends */
    gint64 last;
} LcRange;

typedef struct {
    guint32 *places;   /* per process, its position in the list, or G_MAXUINT32; NULL for all */
    guint8 *is_wanted; /* a flag per process; NULL for all */
    LcRange lamport;
    LcRange time;            /* as results give times; an event is in if it touches the range */
    GStrv hidden_categories; /* "" is for what has none */
    guint8 *is_hidden;       /* from those, as lc_categories_resolve() gives it */
} LcFilter;

static inline gboolean lc_filter_wants(const LcFilter *filter, guint32 process)
{
    return filter->is_wanted == NULL || filter->is_wanted[process];
}

/* `is_hidden` may be NULL. */
static inline gboolean lc_category_shows(const guint8 *is_hidden, gint64 category)
{
    return is_hidden == NULL || !is_hidden[category];
}

/* By its time and category. */
gboolean lc_filter_wants_mark(const LcFilter *filter, const LcTrace *trace, const LcTrack *track,
                              guint32 position);

/* The trace's single categories, sorted. */
GStrv lc_categories_list(const LcTrace *trace);

/* A flag per string of the trace: whether all the categories in it are hidden. NULL if none is. */
guint8 *lc_categories_resolve(const LcTrace *trace, const char *const *hidden);
