#include "formats/lc-archive.h"

#include "base/lc-parallel.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

/* One pass through an archive. */
typedef struct {
    struct archive *archive;
    const char *path; /* of the current entry */
    gboolean is_broken;
    locale_t utf8;
    locale_t thread_locale;
} Cursor;

struct archive *lc_archive_new(void)
{
    struct archive *archive = archive_read_new();

    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    return archive;
}

static Cursor cursor_open(const char *path)
{
    Cursor cursor = {.archive = lc_archive_new(), .utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)};

    /* libarchive drops names that the thread's locale cannot spell. */
    cursor.thread_locale = uselocale(cursor.utf8);
    cursor.is_broken = archive_read_open_filename(cursor.archive, path, (gsize)128 << 10) < ARCHIVE_WARN;
    return cursor;
}

static void cursor_close(Cursor *cursor)
{
    archive_read_free(cursor->archive);
    uselocale(cursor->thread_locale);
    if (cursor->utf8 != NULL)
        freelocale(cursor->utf8);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cursor, cursor_close)

/* Moves to the next file that passes the filter and returns its name, or NULL. */
static const char *cursor_next(Cursor *cursor, LcNameFilter filter)
{
    while (!cursor->is_broken) {
        struct archive_entry *entry;
        int status = archive_read_next_header(cursor->archive, &entry);

        cursor->is_broken = status < ARCHIVE_WARN || status == ARCHIVE_RETRY;
        if (cursor->is_broken || status == ARCHIVE_EOF)
            break;

        const char *path = cursor->path = archive_entry_pathname(entry);
        const char *slash = path ? strrchr(path, '/') : NULL;
        const char *name = slash ? slash + 1 : path;
        if (name != NULL && (filter == NULL || (archive_entry_filetype(entry) == AE_IFREG && filter(name))))
            return name;
    }
    return NULL;
}

char *lc_archive_failure(struct archive *archive)
{
    const char *text = archive_error_string(archive);

    return g_strchomp(g_strdup(text ? text : _("invalid data")));
}

gboolean lc_archive_holds(const char *path, LcNameFilter filter)
{
    g_auto(Cursor) cursor = cursor_open(path);

    return cursor_next(&cursor, filter) != NULL;
}

static gssize read_entry(LcInput *input, guint8 *buffer, gsize size)
{
    const Cursor *cursor = input->handle;
    gint64 before = archive_filter_bytes(cursor->archive, -1);
    gssize count = archive_read_data(cursor->archive, buffer, size);
    gint64 used = archive_filter_bytes(cursor->archive, -1) - before;

    if (count < 0)
        input->failure = lc_archive_failure(cursor->archive);
    lc_progress_advance(input->progress, (guint64)MAX(used, 0));
    return MAX(count, -1);
}

typedef struct {
    const LcSource *source;
    LcInputFunc func;
    gpointer data;
    LcProgress *progress;
    atomic_size_t next_file;
    atomic_bool stopped;
    _Atomic(char *) failure;
} ArchiveRead;

/* Every thread walks the archive with its own cursor, and skips the files that others took. */
static void read_files(gsize task, guint worker, gpointer data)
{
    ArchiveRead *job = data;
    g_auto(Cursor) cursor = cursor_open(job->source->path);
    g_autoptr(LcInput) input = lc_input_new();
    gsize passed = 0;

    /* Skipping in a compressed tar costs as much as reading. */
    if (task > 0 && archive_filter_count(cursor.archive) > 1)
        return;
    while (!job->stopped && lc_progress_advance(job->progress, 0)) {
        gsize wanted = job->next_file++;
        const char *name;

        do
            name = cursor_next(&cursor, job->source->filter);
        while (name != NULL && passed++ < wanted);
        if (name == NULL)
            break;
        lc_input_open(input, name, read_entry, &cursor, job->progress);
        input->path = cursor.path;
        if (!job->func(input, worker, job->data))
            job->stopped = TRUE;
    }
    if (cursor.is_broken)
        g_free(atomic_exchange(&job->failure, lc_archive_failure(cursor.archive)));
}

char *lc_archive_read(const LcSource *source, LcInputFunc func, gpointer data, LcProgress *progress)
{
    ArchiveRead job = {.source = source, .func = func, .data = data, .progress = progress};

    lc_parallel_for(lc_parallel_workers(), read_files, &job);
    return job.failure;
}
