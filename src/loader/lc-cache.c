#include "loader/lc-cache.h"

#include "base/lc-paths.h"
#include "base/lc-sink.h"
#include "loader/lc-cache-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define SUFFIX ".cache"
#define DEFAULT_LIMIT_MB 20000
#define NANOSECONDS G_GINT64_CONSTANT(1000000000)

/* A draft that has not grown for this long was left by a program that was killed. */
#define ABANDONED_AFTER (600 * NANOSECONDS)

char *lc_cache_folder(void)
{
    return g_build_filename(g_get_user_cache_dir(), "lightcone", NULL);
}

char *lc_cache_real_path(const char *trace_path)
{
    g_auto(GStrv) paths = lc_paths_split(trace_path);

    for (GStrv path = paths; *path != NULL; path++) {
        if (lc_path_is_stream(*path))
            continue;

        g_autofree char *given = *path;
        g_autofree char *real = realpath(given, NULL);
        *path = g_canonicalize_filename(real ? real : given, NULL);
    }
    return g_strjoinv(LC_PATH_JOINT, paths);
}

char *lc_cache_file_for(const char *trace_path)
{
    g_autofree char *folder = lc_cache_folder();
    g_autofree char *real = lc_cache_real_path(trace_path);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, real, -1);

    return g_strdup_printf("%s/%.32s" SUFFIX, folder, hash);
}

guint64 lc_cache_limit(void)
{
    const char *setting = g_getenv("LIGHTCONE_CACHE_MB");
    guint64 megabytes = DEFAULT_LIMIT_MB;

    if (setting != NULL)
        g_ascii_string_to_unsigned(setting, 10, 0, G_MAXUINT32, &megabytes, NULL);
    return megabytes * 1000000;
}

static void entry_free(gpointer data)
{
    LcCacheEntry *entry = data;

    g_free(entry->file);
    g_free(entry->trace_path);
    g_free(entry);
}

static int compare_by_use(gconstpointer a, gconstpointer b)
{
    const LcCacheEntry *left = *(LcCacheEntry *const *)a;
    const LcCacheEntry *right = *(LcCacheEntry *const *)b;

    return (left->last_used < right->last_used) - (left->last_used > right->last_used);
}

GPtrArray *lc_cache_list(void)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(entry_free);
    g_autofree char *path = lc_cache_folder();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        struct stat status;

        if ((!g_str_has_suffix(name, SUFFIX) && strstr(name, SUFFIX LC_DRAFT_MARK) == NULL) ||
            stat(file, &status) != 0 || !S_ISREG(status.st_mode))
            continue;

        LcCacheEntry *entry = g_new0(LcCacheEntry, 1);
        if (g_str_has_suffix(name, SUFFIX))
            entry->trace_path = lc_cache_file_describe(file, &entry->n_events);
        entry->file = g_steal_pointer(&file);
        entry->size = (guint64)status.st_size;
        entry->last_used = status.st_mtim.tv_sec * NANOSECONDS + status.st_mtim.tv_nsec;
        g_ptr_array_add(entries, entry);
    }
    g_ptr_array_sort(entries, compare_by_use);
    return entries;
}

void lc_cache_mark_used(const char *file)
{
    /* The file system's own clock is too coarse to order uses that follow closely. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};

    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, file, times, 0);
}

gboolean lc_cache_make_room(const char *file, guint64 size)
{
    g_autofree char *folder = lc_cache_folder();
    guint64 limit = lc_cache_limit();
    guint64 used = size;
    struct statvfs disk;

    unlink(file);
    if (size > limit || g_mkdir_with_parents(folder, 0700) != 0)
        return FALSE;

    g_autoptr(GPtrArray) entries = lc_cache_list();
    for (guint i = 0; i < entries->len; i++) {
        const LcCacheEntry *entry = entries->pdata[i];
        gboolean is_abandoned =
            entry->trace_path == NULL && g_get_real_time() * 1000 - entry->last_used > ABANDONED_AFTER;

        used += is_abandoned ? 0 : entry->size;
        if (is_abandoned || (used > limit && g_str_has_suffix(entry->file, SUFFIX)))
            unlink(entry->file);
    }
    /* A cache is not worth the last of the user's disk. */
    return statvfs(folder, &disk) != 0 || size < (guint64)disk.f_bavail * disk.f_frsize / 2;
}

gboolean lc_cache_clear(const char *trace_path, guint *n_removed, guint64 *bytes, GError **error)
{
    g_autoptr(GPtrArray) entries = lc_cache_list();
    g_autofree char *only = trace_path ? lc_cache_file_for(trace_path) : NULL;

    for (guint i = 0; i < entries->len; i++) {
        const LcCacheEntry *entry = entries->pdata[i];

        if (only != NULL && !g_str_has_prefix(entry->file, only))
            continue;
        if (unlink(entry->file) != 0 && errno != ENOENT)
            return lc_error_from_errno(error, errno, entry->file);
        ++*n_removed;
        *bytes += entry->size;
    }
    return TRUE;
}
