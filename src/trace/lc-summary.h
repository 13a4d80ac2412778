/* An index for drawing: per process, a tree whose nodes sum up runs of events and the messages
 * that they receive. A picture reads the nodes that are about a pixel wide, so its cost follows
 * the pixels. Nodes keep extremes and never samples, so that nothing rare is lost. */
#pragma once

#include "base/lc-progress.h"
#include "trace/lc-lens.h"

/* A leaf sums up one LcRun, and every other node this many children. */
#define LC_SUMMARY_FANOUT_SHIFT 2
#define LC_SUMMARY_FANOUT (1U << LC_SUMMARY_FANOUT_SHIFT)
#define LC_SUMMARY_MAX_LEVELS 16

/* The messages from rows on one side. Distances are in rows. */
typedef struct {
    guint32 count;
    guint32 nearest;
    guint32 farthest;
} LcBundle;

typedef enum { LC_FROM_ABOVE, LC_FROM_BELOW, LC_N_SIDES } LcSide;

typedef struct {
    gint64 first; /* the least start and the greatest end on the axis */
    gint64 last;
    float least_lag; /* from a message's send to its arrival; least > most without messages */
    float most_lag;
    float widest_gap;           /* from one event's start to the next's */
    guint32 count;              /* of events that are not hidden */
    guint16 traits;             /* that any of them has */
    guint16 even_traits;        /* that occur all along the run */
    guint16 spread[LC_N_SIDES]; /* the mean distance, from 0 (nearest) to 65535 (farthest) */
    LcBundle bundles[LC_N_SIDES];
} LcSummaryNode;

static inline double lc_summary_mean_distance(const LcSummaryNode *node, LcSide side)
{
    const LcBundle *bundle = &node->bundles[side];

    return bundle->nearest +
           (double)(bundle->farthest - bundle->nearest) * node->spread[side] * (1.0 / G_MAXUINT16);
}

typedef struct LcSummary LcSummary;

/* Takes a plain lens's summary from the cache if it is there, and otherwise reads every event. */
LcSummary *lc_summary_new(LcTrace *trace, const LcLens *lens, LcAxis axis, LcProgress *progress,
                          GError **error);
LcSummary *lc_summary_ref(LcSummary *summary);
void lc_summary_unref(LcSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcSummary, lc_summary_unref)

/* Whether lc_summary_new() would find it ready. */
gboolean lc_summary_is_stored(const LcTrace *trace, const LcLens *lens, LcAxis axis);

/* Puts the plain summaries into a trace that is being loaded, for its cache. */
gboolean lc_summary_store(LcTrace *trace, LcProgress *progress, GError **error);

/* The bytes that those take. */
guint64 lc_summary_stored_size(const LcTrace *trace);

/* One process's tree. Level 0 has the leaves, and the last level the root. */
typedef struct {
    const LcTrace *stored_in; /* or NULL */
    LcSectionId section;
    const LcSummaryNode *nodes;
    guint n_levels; /* 0 without events */
    gsize starts[LC_SUMMARY_MAX_LEVELS + 1];
} LcSummaryTree;

void lc_summary_get_tree(const LcSummary *summary, guint32 process, LcSummaryTree *tree);

/* Starts fetching the nodes on the way to a leaf, and that leaf's clocks and edges. With thousands
 * of processes a walk mostly waits for memory, and each process's view is near its neighbour's. */
void lc_summary_prefetch(const LcSummary *summary, guint32 process, guint32 leaf);

static inline guint32 lc_summary_level_size(const LcSummaryTree *tree, guint level)
{
    return (guint32)(tree->starts[level + 1] - tree->starts[level]);
}

LC_ALWAYS_INLINE const LcSummaryNode *lc_summary_nodes(const LcSummaryTree *tree, guint level, guint32 first,
                                                       guint32 count)
{
    if (tree->stored_in != NULL)
        return lc_trace_items(tree->stored_in, tree->section, sizeof(LcSummaryNode),
                              tree->starts[level] + first, count);
    return &tree->nodes[tree->starts[level] + first];
}

/* Visits a tree's nodes from left to right. `open` says whether to go on to a node's children,
 * or, for a leaf, to `read` its run. Returns the first leaf of the last node that was opened. */
typedef gboolean (*LcNodeFunc)(const LcSummaryNode *node, guint level, gpointer data);
typedef void (*LcRunFunc)(const LcSummaryNode *leaf, guint32 number, gpointer data);

LC_ALWAYS_INLINE guint32 lc_summary_walk(const LcSummaryTree *tree, LcNodeFunc open, LcRunFunc read,
                                         gpointer data)
{
    guint level = tree->n_levels - 1;
    guint32 number = 0;
    guint32 last_opened = 0;

    while (level < tree->n_levels) {
        const LcSummaryNode *node = lc_summary_nodes(tree, level, number, 1);

        if (open(node, level, data)) {
            last_opened = number << (LC_SUMMARY_FANOUT_SHIFT * level);
            if (level > 0) {
                level--;
                number *= LC_SUMMARY_FANOUT;
                for (guint sibling = 1; sibling < LC_SUMMARY_FANOUT; sibling++)
                    __builtin_prefetch(&tree->nodes[tree->starts[level] + number] + sibling);
                continue;
            }
            read(node, number, data);
        }
        while (level < tree->n_levels &&
               (number + 1 == lc_summary_level_size(tree, level) || (number + 1) % LC_SUMMARY_FANOUT == 0)) {
            level++;
            number /= LC_SUMMARY_FANOUT;
        }
        number++;
    }
    return last_opened;
}
