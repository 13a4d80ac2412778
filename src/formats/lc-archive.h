/* The zip and tar side of lc-source.h. Folders inside an archive are ignored. */
#pragma once

#include "formats/lc-source.h"

struct archive;

/* A reader of the formats and compressions that we take. */
struct archive *lc_archive_new(void);
char *lc_archive_failure(struct archive *archive);

/* Whether `path` is an archive with a file that passes `filter`; with any entry for NULL. */
gboolean lc_archive_holds(const char *path, LcNameFilter filter);

char *lc_archive_read(const LcSource *source, LcInputFunc func, gpointer data, LcProgress *progress);
