/* Source lines from a program's debug information, through libdw. */
#pragma once

#include "base/lc-base.h"

typedef struct LcDebugInfo LcDebugInfo;

/* NULL if `path` is not a program or library. */
LcDebugInfo *lc_debug_info_open(const char *path);

/* Accepts NULL. */
void lc_debug_info_free(LcDebugInfo *info);

/* In hexadecimal; empty if it has none. */
const char *lc_debug_info_build_id(const LcDebugInfo *info);

/* The source file of an address as it was linked. Without debug information, this is the
 * function and the offset in it, with no line; without symbols, NULL. An inlined function whose
 * name holds `wrapper`, which may be NULL, gives the place of its call. */
char *lc_debug_info_find(LcDebugInfo *info, guint64 address, const char *wrapper, gint32 *line,
                         guint32 *column);
