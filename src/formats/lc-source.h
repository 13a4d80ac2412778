/* Where a trace lies: the files of a folder or of an archive. Readers see no difference. */
#pragma once

#include "formats/lc-input.h"
#include "trace/lc-builder.h"

/* Whether a file, by its name without folders, is part of a trace. */
typedef gboolean (*LcNameFilter)(const char *name);

typedef struct LcSource {
    char *path;        /* of the folder or archive, as the user wrote it */
    char *chosen_file; /* set if the user named one file of the folder */
    gboolean is_archive;
    LcNameFilter filter;
    GPtrArray *names;              /* a folder's selected files, sorted */
    char *stem;                    /* of a folder's anchor file: its name without the ending */
    char *anchor_path;             /* set if the folder holds other traces too */
    char *ambiguity;               /* why the folder is not one trace, though it holds some */
    gboolean keeps_folders;        /* an archive's files are told apart by their whole paths */
    char *spool;                   /* the temporary folder with our copy of a stream */
    const struct LcFormat *format; /* once it is detected; NULL for files that tell theirs by content */
    struct LcSource *next;         /* that is read with it, as one trace; owned */
} LcSource;

/* A stream is first copied to a temporary file. */
LcSource *lc_source_open(const char *path, GError **error);
void lc_source_free(LcSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcSource, lc_source_free)

/* Makes the files that pass `filter` the trace. Returns FALSE if there are none, or if the
 * chosen file is not one of them. */
gboolean lc_source_select(LcSource *source, LcNameFilter filter);

/* For formats whose files are named after one of them. Selects the anchor and the parts whose
 * names begin as its name does; in an archive, all parts. */
gboolean lc_source_select_anchor(LcSource *source, LcNameFilter is_anchor, LcNameFilter is_part);

/* Adds files of a folder within the source's folder. */
void lc_source_select_more(LcSource *source, const char *folder, LcNameFilter filter);

/* The path that stands for the selected files. */
static inline const char *lc_source_identity(const LcSource *source)
{
    return source->anchor_path ? source->anchor_path : source->path;
}

/* The folder to name in front of its files; empty if the user named none. */
static inline const char *lc_source_shown_folder(const LcSource *source)
{
    return source->spool != NULL ||
                   (source->chosen_file != NULL && strcmp(source->path, ".") == 0 && source->format == NULL)
               ? ""
               : source->path;
}

/* Returns FALSE to stop. `worker` is as for lc_parallel_for(). */
typedef gboolean (*LcInputFunc)(LcInput *input, guint worker, gpointer data);

/* Reads one file of a folder. Returns FALSE if `func` did. */
gboolean lc_source_read_one(const LcSource *source, const char *name, LcInputFunc func, gpointer data,
                            LcProgress *progress);

/* Reads the selected files in parallel, with one of them open per thread. If an archive breaks
 * off, the builder is warned; it may be NULL. */
void lc_source_read(const LcSource *source, LcInputFunc func, gpointer data, LcBuilder *builder,
                    LcProgress *progress);

typedef struct {
    guint64 hash[2];    /* changes whenever a selected file does */
    gint64 last_change; /* in nanoseconds since 1970 */
    guint64 size;
} LcFingerprint;

/* Takes in the sources that follow. */
LcFingerprint lc_source_fingerprint(const LcSource *source);
