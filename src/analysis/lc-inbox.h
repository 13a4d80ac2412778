/* What one process received and was offered, in the order of posting, with MPI's matches-before
 * order among it. Private to the search for races. */
#pragma once

#include "analysis/lc-loose-ends.h"

/* A receive with its message, a probe with what it saw, or a message that nobody took. */
typedef struct {
    LcEventId posting;
    LcEventId event;
    LcEventId release; /* the first event of the process that comes after the match */
    LcEventId send;
    guint32 sender; /* a rank */
    LcStringId communicator;
    gint32 tag;
    guint8 is_any_source;
    guint8 is_any_tag;
    guint8 is_probe;
} LcReceipt;

typedef struct {
    GArray *receipts; /* NULL if none is a wildcard */
    GArray *extras;   /* of LcEdge: order that follows from matching, and that no message shows */
    gboolean has_remote_releases;
    guint32 first_question;
} LcInbox;

/* `untaken` has the sends to it that nobody took, and may be NULL. */
void lc_inbox_fill(LcInbox *inbox, const LcTrace *trace, guint32 process, const GArray *untaken);

/* Lists the completions of synchronous sends that come after a receipt's match, where the
 * receipt's `release` need not. */
void lc_inbox_list_remote_releases(const LcTrace *trace, const GArray *receipts, guint position,
                                   GArray *events);
