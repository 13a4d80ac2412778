/* For formats in which all threads' records come mixed, and not always in order. It gathers them
 * by line, and in the end sorts them, pairs what belongs together, and writes the trace.
 * Only one thread may use it at a time. */
#pragma once

#include "base/lc-map.h"
#include "trace/lc-builder.h"
#include "trace/lc-kept.h"

typedef enum {
    LC_ITEM_NONE,
    LC_ITEM_EVENT,
    LC_ITEM_BEGIN, /* of a slice; the next LC_ITEM_END on its line ends it */
    LC_ITEM_END,
    LC_ITEM_SLICE,
    LC_ITEM_STATE,
    LC_ITEM_SPAN,
    LC_ITEM_OBJECT,
    LC_ITEM_SAMPLE,
    LC_ITEM_COUNT,
} LcItemType;

/* Which slice an event belongs to. */
typedef enum { LC_UNBOUND, LC_BOUND_TO_ENCLOSING, LC_BOUND_TO_NEXT } LcBinding;

#define LC_OPEN_END (-1) /* a duration that lasts to the end of the trace */

/* Times are kept within this, so that no sum or difference of them overflows. */
#define LC_LATEST_TIME (G_MAXINT64 / 4)

typedef struct {
    gint64 time;
    union {
        gint64 duration;
        double value;
        struct {
            guint32 partner; /* of an event: 1 + a line, or 0 */
            guint32 site;    /* from lc_timeline_add_site(), or 0 */
        };
    };
    guint64 text : 48; /* its arguments, as lc_builder_keep() counts; or 0 */
    guint64 type : 4;
    guint64 kind : 3;
    guint64 binding : 2;
    guint64 needs_message : 1;
    guint64 is_untimed : 1;
    guint64 is_late : 1; /* it follows the others of its moment */
    LcStringId name;
    LcStringId category;
} LcItem;

typedef struct {
    guint32 line;
    guint32 position;
} LcItemRef;

#define LC_N_SORT_KEYS 5

typedef struct {
    LcStringId name;
    LcStringId group;
    const char *file;
    GString *properties;
    gint64 sort_keys[LC_N_SORT_KEYS];
    GArray *items;
} LcTimelineLine;

/* What an item is to others with the same key. */
typedef enum {
    LC_ROLE_NONE,
    LC_ROLE_OPEN, /* a span or object, which the next LC_ROLE_CLOSE of its name ends */
    LC_ROLE_CLOSE,
    LC_ROLE_FLOW_START, /* a message leads from each point of a flow to the next in time */
    LC_ROLE_FLOW_STEP,
    LC_ROLE_FLOW_END,
    LC_ROLE_FLOW_BRANCH, /* an end after which the flow stays open for others */
    LC_ROLE_GIVE,        /* the n-th to give is a message to the n-th to take, whatever their times */
    LC_ROLE_TAKE,
} LcRole;

typedef struct LcTimeline LcTimeline;

LcTimeline *lc_timeline_new(LcBuilder *builder);
void lc_timeline_free(LcTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcTimeline, lc_timeline_free)

struct LcTimeline {
    LcBuilder *builder;
    GPtrArray *lines;
    gboolean starts_at_zero; /* all times are shifted so */
    guint32 n_scopes;        /* for readers to keep their files' ids apart */
    LcMap user_threads;      /* thread id → 1 + a line, for a kernel trace to join */
    LcMap kernel_threads;    /* and the reverse */

    /* Private. */
    GArray *points;
    GArray *file_ends;
    GArray *edges;
    GArray *sites;
    GArray *deferred;
    LcMap counter_lines;
    gint64 first_time;
    gint64 last_time;
};

/* Lines without items are dropped. */
guint32 lc_timeline_add_line(LcTimeline *timeline, const char *file);

static inline LcTimelineLine *lc_timeline_line(const LcTimeline *timeline, guint32 line)
{
    return timeline->lines->pdata[line];
}

static inline LcItem *lc_timeline_item(const LcTimeline *timeline, LcItemRef ref)
{
    return &g_array_index(lc_timeline_line(timeline, ref.line)->items, LcItem, ref.position);
}

/* Lines are sorted by their LC_N_SORT_KEYS keys. `group` may be NULL. */
void lc_timeline_name_line(LcTimeline *timeline, guint32 number, const char *name, const char *group,
                           const gint64 *sort_keys);

/* Gives an item's `text` for these pairs. */
guint64 lc_timeline_keep(LcTimeline *timeline, const char *pairs);

/* Gives the item the arguments of `more` too. */
void lc_timeline_join_texts(LcTimeline *timeline, LcItem *item, guint64 more);

LcItemRef lc_timeline_add(LcTimeline *timeline, guint32 line, const LcItem *item);

/* All values with one key go to the line that had the first. */
void lc_timeline_add_count(LcTimeline *timeline, guint32 line, guint64 key, const LcItem *item);

void lc_timeline_give_role(LcTimeline *timeline, LcItemRef ref, LcRole role, guint64 key);

/* Ends a file. A flow that starts and ends in it keeps to it; with `shares_loose_ends`, the others
 * may go on in other files. */
void lc_timeline_end_flows(LcTimeline *timeline, gboolean shares_loose_ends);

/* A message between two events. */
void lc_timeline_connect(LcTimeline *timeline, LcItemRef from, LcItemRef to);

guint32 lc_timeline_add_site(LcTimeline *timeline, LcStringId file, gint32 line);

/* Has `finish` called once all files are read; it must free `data`. */
void lc_timeline_defer(LcTimeline *timeline, GDestroyNotify finish, gpointer data);

/* Writes the trace, unless the build is aborted. */
void lc_timeline_finish(LcTimeline *timeline, LcProgress *progress);

/* A decimal number, times ten to the `shift`, rounded; exact where a double is not. Returns FALSE
 * if the text is none. */
gboolean lc_parse_scaled(const char *text, gsize size, int shift, gint64 *value);
