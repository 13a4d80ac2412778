/* Zeroed memory that is freed all at once. It comes straight from the kernel, in huge pages
 * where it is large: page faults would otherwise take most of a load's time. */
#pragma once

#include "base/lc-base.h"

#define LC_HUGE_PAGE ((gsize)2 << 20)

typedef struct LcArena LcArena;

LcArena *lc_arena_new(void);
void lc_arena_free(LcArena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcArena, lc_arena_free)

/* Safe from several threads. Aligned to a cache line. Fails when memory runs out. */
gpointer lc_arena_alloc(LcArena *arena, gsize size, GError **error);

/* One piece that may grow, and so move. `memory` is NULL at first. Returns NULL when memory runs
 * out, and leaves the piece as it was. */
gpointer lc_arena_resize(LcArena *arena, gpointer memory, gsize size);

/* Makes room for `count` more items, in huge pages if they are many. */
void lc_array_reserve(GArray *array, gsize count);
