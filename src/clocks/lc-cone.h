/* What an event could have caused, and what could have caused it. */
#pragma once

#include "trace/lc-trace.h"

typedef enum { LC_BEFORE, LC_AFTER, LC_CONCURRENT, LC_SAME, LC_N_RELATIONS } LcRelation;

/* Untranslated, in the order of LcRelation. */
extern const char *const lc_relation_names[LC_N_RELATIONS];

/* Both edges are strict, and have an event or LC_NO_EVENT per process. */
typedef struct {
    LcEventId apex;
    LcEventId *last_cause;
    LcEventId *first_effect;
} LcCone;

LcCone *lc_cone_new(const LcTrace *trace, LcEventId apex);
void lc_cone_free(LcCone *cone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcCone, lc_cone_free)

/* How an event of `process` stands to the apex: LC_BEFORE if it lies in the past. */
static inline LcRelation lc_cone_relation(const LcCone *cone, guint32 process, LcEventId event)
{
    if (event == cone->apex)
        return LC_SAME;
    if (cone->last_cause[process] != LC_NO_EVENT && event <= cone->last_cause[process])
        return LC_BEFORE;
    return event >= cone->first_effect[process] ? LC_AFTER : LC_CONCURRENT;
}

/* The entry of `process` in the apex's vector clock. */
guint32 lc_cone_vector_entry(const LcCone *cone, const LcTrace *trace, guint32 process);

typedef enum {
    LC_LINK_PROCESS,
    LC_LINK_MESSAGE,
    LC_LINK_SYNCHRONIZATION, /* through a junction */
} LcLinkType;

extern const char *const lc_link_names[];

/* One step of a causal chain. */
typedef struct {
    LcEventId from;
    LcEventId to;
    LcLinkType link;
} LcHop;

/* How `a` stands to `b`. With `chain`, appends the LcHops that lead from the earlier to the
 * later, in order; it enters each process at most once. */
LcRelation lc_events_relate(const LcTrace *trace, LcEventId a, LcEventId b, GArray *chain);
