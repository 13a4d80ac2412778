/* The one MPI matcher. A reader describes each call as events, and the communicators here; once
 * all is read, the matcher adds the edges.
 *
 * What it needs of events:
 *   - A partner is a world rank, which is the number of the rank's first thread.
 *   - A send or receive has its communicator, partner and tag.
 *   - A receive that completes later than it was posted links to its LC_IS_POSTING event through
 *     `posted`. So do the completion of a send (LC_ENDS_SEND), a cancelled request, a wish to
 *     cancel, and the `leave` of a collective.
 *   - A posting has the pattern that it waits for, if that is known.
 *   - A collective's communicator, flow and root (its partner) are on its `leave`, or on its
 *     `enter` if it has none. */
#pragma once

#include "trace/lc-builder.h"

typedef struct LcMpi LcMpi;

/* The builder owns it. Without `pairs_messages`, only collectives are linked. */
LcMpi *lc_mpi_new(LcBuilder *builder, gboolean pairs_messages);

/* A communicator, with the world ranks of its members. */
typedef struct {
    LcStringId name;
    guint32 n_local;
    guint32 n_remote; /* the second group of an intercommunicator */
    guint32 *ranks;
} LcMpiGroup;

/* The rest is safe from several threads. A communicator is known by its name. */

/* NULL if it is not defined. */
const LcMpiGroup *lc_mpi_find_group(LcMpi *mpi, LcStringId name);

/* Takes the ranks. Returns the first definition of that name, whose two groups may be swapped. */
const LcMpiGroup *lc_mpi_define_group(LcMpi *mpi, LcMpiGroup group);

/* The world ranks that `rank` hears from in neighbourhood collectives. Takes `sources`, and
 * returns the first definition. */
const GArray *lc_mpi_define_neighbors(LcMpi *mpi, LcStringId communicator, guint32 rank, GArray *sources);

/* The process may have sent and received without a record, just before this event. */
void lc_mpi_note_gap(LcMpi *mpi, LcNodeRef place);

/* The ranks that a member's point-to-point calls can name, in order. */
typedef struct {
    const guint32 *ranks;
    guint32 count;
} LcMpiPeers;

LcMpiPeers lc_mpi_peers(const LcMpiGroup *group, guint32 member);
