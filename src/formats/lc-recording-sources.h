/* The source lines of a recording's call sites. They are looked up in the program's debug
 * information, and kept in a file of the recording so that it outlives the program. */
#pragma once

#include "formats/lc-recording.h"

#define LC_SOURCES_SUFFIX ".lcsrc"

typedef struct {
    char *file; /* without debug information, the module's name and the address */
    gint32 line;
    guint32 column;
} LcSourceLine;

typedef struct LcSources LcSources;

/* Unless `trusts_paths`, a module counts as the recorded one only if it has the same build id. */
LcSources *lc_sources_new(gboolean trusts_paths);
void lc_sources_free(LcSources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcSources, lc_sources_free)

gboolean lc_sources_is_file(const char *name);

/* These two are safe from several threads. The line lasts as long as `sources`. */
void lc_sources_read(LcSources *sources, LcInput *input);
const LcSourceLine *lc_sources_find(LcSources *sources, const LcSite *site);

/* Writes all that was read or found. */
gboolean lc_sources_write(LcSources *sources, const char *path, GError **error);
