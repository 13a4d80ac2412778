/* A trace's files in a private temporary folder, for libraries that read only plain files. */
#pragma once

#include "formats/lc-source.h"
#include "trace/lc-builder.h"

typedef struct {
    char *folder;
} LcStage;

/* The path within the folder for a file of this name. */
typedef char *(*LcStageNameFunc)(const char *name);

/* Copies the selected files; one whose name ends in ".z" is inflated, and others that
 * `are_text` lose carriage returns and a byte order mark. Failures and damage go to the builder.
 * May return NULL once that is aborted. */
LcStage *lc_stage_new(const LcSource *source, LcStageNameFunc rename, gboolean are_text, LcBuilder *builder,
                      LcProgress *progress);

/* Removes the folder. */
void lc_stage_free(LcStage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcStage, lc_stage_free)
