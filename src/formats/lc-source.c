#include "formats/lc-source.h"

#include "base/lc-folder.h"
#include "base/lc-parallel.h"
#include "base/lc-paths.h"
#include "base/lc-sink.h"
#include "formats/lc-archive.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define WRITER_WAIT_MS 1000
#define SPOOL_STEP ((gsize)64 << 10)

static LcSource *open_path(const char *path, GError **error)
{
    struct stat status;

    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        lc_error_from_errno(error, errno, path);
        return NULL;
    }
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) {
        lc_fail(error, LC_ERROR_UNREADABLE, _("%s: neither a file nor a folder"), path);
        return NULL;
    }

    LcSource *source = g_new0(LcSource, 1);
    source->names = g_ptr_array_new_with_free_func(g_free);
    source->is_archive = S_ISREG(status.st_mode) && lc_archive_holds(path, NULL);
    if (source->is_archive || S_ISDIR(status.st_mode)) {
        source->path = g_strdup(path);
        for (gsize end = strlen(path); end > 1 && path[end - 1] == G_DIR_SEPARATOR; end--)
            source->path[end - 1] = '\0';
    } else {
        source->path = g_path_get_dirname(path);
        source->chosen_file = g_path_get_basename(path);
    }
    return source;
}

static gboolean copy_stream(const char *path, const char *copy, GError **error)
{
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return lc_error_from_errno(error, errno, path);

    /* A named pipe that nobody opens for writing counts as empty, rather than hang. */
    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, WRITER_WAIT_MS);
    if (strcmp(path, "-") != 0)
        fcntl(fd, F_SETFL, 0);

    g_autoptr(LcSink) sink = lc_sink_new_file(copy, 0600, error);
    int failure = 0;
    for (gssize count = 1; sink != NULL && sink->failure == 0 && failure == 0 && count != 0;) {
        count = read(fd, lc_sink_reserve(sink, SPOOL_STEP), SPOOL_STEP);
        failure = count < 0 && errno != EINTR ? errno : 0;
        sink->next += MAX(count, 0);
    }
    close(fd);
    return failure != 0 ? lc_error_from_errno(error, failure, path)
                        : sink != NULL && lc_sink_commit(sink, error);
}

LcSource *lc_source_open(const char *path, GError **error)
{
    if (!lc_path_is_stream(path))
        return open_path(path, error);

    g_autofree char *spool = g_dir_make_tmp("lightcone-XXXXXX", error);
    if (spool == NULL)
        return NULL;

    g_autofree char *name = strcmp(path, "-") == 0 ? g_strdup("stdin") : g_path_get_basename(path);
    g_autofree char *copy = g_build_filename(spool, name, NULL);
    LcSource *source = copy_stream(path, copy, error) ? open_path(copy, error) : NULL;
    if (source != NULL)
        source->spool = g_steal_pointer(&spool);
    else
        lc_folder_remove(spool);
    return source;
}

void lc_source_free(LcSource *source)
{
    for (LcSource *next; source != NULL; source = next) {
        next = source->next;
        if (source->spool != NULL)
            lc_folder_remove(source->spool);
        g_free(source->spool);
        g_ptr_array_unref(source->names);
        g_free(source->chosen_file);
        g_free(source->stem);
        g_free(source->anchor_path);
        g_free(source->ambiguity);
        g_free(source->path);
        g_free(source);
    }
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void lc_source_select_more(LcSource *source, const char *folder, LcNameFilter filter)
{
    g_autofree char *path = g_build_filename(source->path, folder, NULL);
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        if (filter(name))
            g_ptr_array_add(source->names, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(source->names, compare_names);
}

gboolean lc_source_select(LcSource *source, LcNameFilter filter)
{
    source->filter = filter;
    if (source->is_archive)
        return lc_archive_holds(source->path, filter);
    if (source->chosen_file != NULL && !filter(source->chosen_file))
        return FALSE;
    g_ptr_array_set_size(source->names, 0);
    lc_source_select_more(source, "", filter);
    return source->names->len > 0;
}

/* Of the anchors whose names, up to their last dot, begin `name`: the longest, or NULL. */
static const char *find_owner(const GPtrArray *anchors, const char *name)
{
    const char *owner = NULL;

    for (guint i = 0; i < anchors->len; i++) {
        const char *anchor = anchors->pdata[i];

        if (strncmp(anchor, name, (gsize)(strrchr(anchor, '.') + 1 - anchor)) == 0 &&
            (owner == NULL || strlen(anchor) > strlen(owner)))
            owner = anchor;
    }
    return owner;
}

gboolean lc_source_select_anchor(LcSource *source, LcNameFilter is_anchor, LcNameFilter is_part)
{
    g_autoptr(GPtrArray) anchors = g_ptr_array_new_with_free_func(g_free);

    if (source->is_archive) {
        source->filter = is_part;
        return lc_archive_holds(source->path, is_anchor);
    }
    if (!lc_source_select(source, is_part))
        return FALSE;
    for (guint i = 0; i < source->names->len; i++) {
        if (is_anchor(source->names->pdata[i]))
            g_ptr_array_add(anchors, g_strdup(source->names->pdata[i]));
    }

    const char *anchor = source->chosen_file ? find_owner(anchors, source->chosen_file)
                         : anchors->len == 1 ? anchors->pdata[0]
                                             : NULL;
    if (source->chosen_file == NULL && anchors->len > 1 && source->ambiguity == NULL)
        source->ambiguity = g_strdup_printf(_("it holds several traces, such as %s and %s; name one"),
                                            (char *)anchors->pdata[0], (char *)anchors->pdata[1]);
    if (anchor == NULL)
        return FALSE;
    for (guint i = source->names->len; i-- > 0;) {
        if (find_owner(anchors, source->names->pdata[i]) != anchor)
            g_ptr_array_remove_index(source->names, i);
    }
    source->stem = g_strndup(anchor, (gsize)(strrchr(anchor, '.') - anchor));
    source->anchor_path = anchors->len > 1 ? g_build_filename(source->path, anchor, NULL) : NULL;
    return TRUE;
}

static LcFingerprint fingerprint_file(const char *path, const char *name)
{
    struct stat status = {0};

    stat(path, &status);

    /* Unlike the modification time, the change time cannot be set back. */
    gint64 changed = status.st_ctim.tv_sec * G_GINT64_CONSTANT(1000000000) + status.st_ctim.tv_nsec;
    gint64 facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec, changed,
                      (gint64)status.st_ino};
    XXH128_hash_t hash = XXH3_128bits_withSeed(facts, sizeof facts, XXH3_64bits(name, strlen(name)));
    return (LcFingerprint){{hash.low64, hash.high64}, changed, (guint64)status.st_size};
}

static void add_fingerprint(LcFingerprint *sum, const LcFingerprint *part)
{
    sum->hash[0] += part->hash[0];
    sum->hash[1] += part->hash[1];
    sum->last_change = MAX(sum->last_change, part->last_change);
    sum->size += part->size;
}

#define FILES_PER_TASK 256

typedef struct {
    const LcSource *source;
    LcFingerprint sums[LC_MAX_WORKERS];
} Survey;

static void survey_files(gsize task, guint worker, gpointer data)
{
    Survey *survey = data;
    const GPtrArray *names = survey->source->names;

    for (gsize i = task * FILES_PER_TASK; i < MIN((task + 1) * FILES_PER_TASK, names->len); i++) {
        g_autofree char *path = g_build_filename(survey->source->path, names->pdata[i], NULL);
        LcFingerprint file = fingerprint_file(path, names->pdata[i]);

        add_fingerprint(&survey->sums[worker], &file);
    }
}

static LcFingerprint fingerprint_source(const LcSource *source)
{
    Survey survey = {.source = source};

    if (source->is_archive)
        return fingerprint_file(source->path, "");
    lc_parallel_for((source->names->len + FILES_PER_TASK - 1) / FILES_PER_TASK, survey_files, &survey);
    for (guint worker = 1; worker < LC_MAX_WORKERS; worker++)
        add_fingerprint(&survey.sums[0], &survey.sums[worker]);
    return survey.sums[0];
}

LcFingerprint lc_source_fingerprint(const LcSource *source)
{
    LcFingerprint sum = {0};

    for (; source != NULL; source = source->next) {
        LcFingerprint part = fingerprint_source(source);

        add_fingerprint(&sum, &part);
    }
    return sum;
}

typedef struct {
    const LcSource *source;
    LcInputFunc func;
    gpointer data;
    LcProgress *progress;
    atomic_bool stopped;
    LcInput *inputs[LC_MAX_WORKERS];
} FolderRead;

static gssize read_file(LcInput *input, guint8 *buffer, gsize size)
{
    gssize count;

    if (input->failure != NULL)
        return -1;
    do
        count = read(*(int *)input->handle, buffer, size);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        input->failure = g_strdup(g_strerror(errno));
    else
        lc_progress_advance(input->progress, (guint64)count);
    return count;
}

static void read_named(FolderRead *job, const char *name, guint worker)
{
    struct stat status;

    if (job->stopped || !lc_progress_advance(job->progress, 0))
        return;
    if (job->inputs[worker] == NULL)
        job->inputs[worker] = lc_input_new();

    /* Without O_NONBLOCK, a pipe of that name would never open. */
    g_autofree char *path = g_build_filename(job->source->path, name, NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *failure = fd < 0 ? g_strdup(g_strerror(errno)) : NULL;

    lc_input_open(job->inputs[worker], name, read_file, &fd, job->progress);
    job->inputs[worker]->failure = failure;
    if ((fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))) &&
        !job->func(job->inputs[worker], worker, job->data))
        job->stopped = TRUE;
    if (fd >= 0)
        close(fd);
}

static void read_member(gsize task, guint worker, gpointer data)
{
    FolderRead *job = data;

    read_named(job, job->source->names->pdata[task], worker);
}

gboolean lc_source_read_one(const LcSource *source, const char *name, LcInputFunc func, gpointer data,
                            LcProgress *progress)
{
    FolderRead job = {.source = source, .func = func, .data = data, .progress = progress};

    read_named(&job, name, 0);
    g_clear_pointer(&job.inputs[0], lc_input_free);
    return !job.stopped;
}

void lc_source_read(const LcSource *source, LcInputFunc func, gpointer data, LcBuilder *builder,
                    LcProgress *progress)
{
    FolderRead job = {.source = source, .func = func, .data = data, .progress = progress};
    g_autofree char *failure = source->is_archive ? lc_archive_read(source, func, data, progress) : NULL;

    if (failure != NULL && builder != NULL) {
        LcWarning warning = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s", failure);
        lc_builder_warn(builder, LC_CAUSE_BROKEN_ARCHIVE, &warning);
    }
    lc_parallel_for(source->names->len, read_member, &job);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++)
        g_clear_pointer(&job.inputs[worker], lc_input_free);
}
