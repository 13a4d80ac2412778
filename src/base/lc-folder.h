/* Folders that appear whole or not at all. */
#pragma once

#include "base/lc-base.h"

typedef struct {
    char *path;
    char *draft_path; /* write the files here */
} LcDraftFolder;

/* Fails if `path` is anything but absent or an empty folder. */
LcDraftFolder *lc_draft_folder_new(const char *path, GError **error);
gboolean lc_draft_folder_commit(LcDraftFolder *folder, GError **error);

/* Removes a draft that was not committed. */
void lc_draft_folder_free(LcDraftFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcDraftFolder, lc_draft_folder_free)

/* Removes a folder of our own making with all in it, without following links. */
void lc_folder_remove(const char *path);
