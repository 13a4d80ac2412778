#include "base/lc-folder.h"

#include "base/lc-sink.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

static gboolean is_taken(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

    return folder ? g_dir_read_name(folder) != NULL : g_file_test(path, G_FILE_TEST_EXISTS);
}

LcDraftFolder *lc_draft_folder_new(const char *path, GError **error)
{
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_autofree char *draft_path = g_strconcat(whole_path, LC_DRAFT_MARK "XXXXXX-", NULL);

    if (is_taken(path)) {
        lc_fail(error, LC_ERROR_OUTPUT, _("%s already exists; choose a new folder"), path);
        return NULL;
    }
    if (g_mkdtemp_full(draft_path, 0777) == NULL) {
        lc_error_from_errno(error, errno, path);
        return NULL;
    }
    LcDraftFolder *folder = g_new(LcDraftFolder, 1);
    *folder = (LcDraftFolder){g_steal_pointer(&whole_path), g_steal_pointer(&draft_path)};
    return folder;
}

gboolean lc_draft_folder_commit(LcDraftFolder *folder, GError **error)
{
    if (rename(folder->draft_path, folder->path) != 0)
        return lc_error_from_errno(error, errno, folder->path);
    g_clear_pointer(&folder->draft_path, g_free);
    return TRUE;
}

void lc_draft_folder_free(LcDraftFolder *folder)
{
    if (folder->draft_path != NULL)
        lc_folder_remove(folder->draft_path);
    g_free(folder->draft_path);
    g_free(folder->path);
    g_free(folder);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void lc_folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
