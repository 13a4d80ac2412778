/* The user's folder of caches. */
#pragma once

#include "base/lc-base.h"

/* Smaller traces are read again about as fast as a cache is opened. */
#define LC_CACHE_MIN_EVENTS 250000U

typedef struct {
    char *file;
    char *trace_path; /* NULL if the file is of no use to this version */
    guint64 n_events;
    guint64 size;
    gint64 last_used; /* in nanoseconds since 1970 */
} LcCacheEntry;

char *lc_cache_folder(void);

/* The path by which a trace is known, whatever links lead to it. */
char *lc_cache_real_path(const char *trace_path);
char *lc_cache_file_for(const char *trace_path);

/* All caches together stay below this many bytes. */
guint64 lc_cache_limit(void);

/* The LcCacheEntries, last used first. */
GPtrArray *lc_cache_list(void);

void lc_cache_mark_used(const char *file);

/* Creates the folder, and removes `file` and then the least recently used caches until `size`
 * more bytes fit. Returns FALSE if they cannot. */
gboolean lc_cache_make_room(const char *file, guint64 size);

/* Removes the cache of one trace, or all for NULL, and adds up what that freed. */
gboolean lc_cache_clear(const char *trace_path, guint *n_removed, guint64 *bytes, GError **error);
