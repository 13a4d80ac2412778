/* The collective operations of a trace, and the communicators that they run on. */
#pragma once

#include "trace/lc-trace.h"

typedef struct {
    LcEventId enter;
    LcEventId leave; /* LC_NO_EVENT if it never got there */
} LcMember;

typedef struct {
    guint32 first_member;
    guint32 n_members;
    guint32 flow; /* an LcFlow */
    LcStringId communicator;
} LcCollective;

/* LC_SECTION_MEMBERSHIPS has one for each member, in the order of the events. */
typedef struct {
    LcEventId enter;
    guint32 collective;
} LcMembership;

typedef struct {
    LcStringId name;
    guint32 first_rank; /* in LC_SECTION_RANKS, which holds process numbers */
    guint32 n_local;
    guint32 n_remote; /* an intercommunicator's second group, which follows the first */
} LcCommunicator;

#define LC_NO_COLLECTIVE G_MAXUINT32

/* The operation that an `enter` or `leave` event is part of, or LC_NO_COLLECTIVE. */
guint32 lc_trace_collective_of(const LcTrace *trace, LcEventId event);

static inline const LcCollective *lc_trace_collective(const LcTrace *trace, guint32 number)
{
    return lc_trace_items(trace, LC_SECTION_COLLECTIVES, sizeof(LcCollective), number, 1);
}

/* In the order of their world ranks. */
static inline const LcMember *lc_collective_members(const LcTrace *trace, const LcCollective *collective)
{
    return lc_trace_items(trace, LC_SECTION_MEMBERS, sizeof(LcMember), collective->first_member,
                          collective->n_members);
}

/* Sorted by name. */
const LcCommunicator *lc_trace_communicators(const LcTrace *trace, guint32 *count);

static inline const guint32 *lc_communicator_ranks(const LcTrace *trace, const LcCommunicator *communicator)
{
    return lc_trace_words(trace, LC_SECTION_RANKS, communicator->first_rank,
                          communicator->n_local + communicator->n_remote);
}
