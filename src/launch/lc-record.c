#include "launch/lc-record.h"

#include "base/lc-sink.h"
#include "formats/lc-recording-sources.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <xxhash.h>

#define PRELOAD_NAME "lightcone-recorder.so"
#define NO_RANK G_MAXUINT32

/* A batch script has SLURM_PROCID too, but belongs to no step. */
static guint32 find_own_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    gsize count =
        G_N_ELEMENTS(names) - (g_getenv("SLURM_STEP_ID") == NULL || g_getenv("SLURM_PTY_PORT") != NULL);
    guint64 rank;

    for (gsize i = 0; i < count; i++) {
        if (g_getenv(names[i]) != NULL &&
            g_ascii_string_to_unsigned(g_getenv(names[i]), 10, 0, NO_RANK - 1, &rank, NULL))
            return (guint32)rank;
    }
    return NO_RANK;
}

/* Inside a launcher every rank has its own `lightcone record`, and all must arrive at one id. */
static guint64 find_launcher_run(void)
{
    static const char *const names[] = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports",
                                        "SLURM_JOB_ID",   "SLURM_STEP_ID",
                                        "PMI_JOBID",      "PMI_SIZE"};
    guint64 hash = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = g_getenv(names[i]);

        hash = XXH3_64bits_withSeed(value, value ? strlen(value) : 0, hash);
    }
    return hash;
}

/* The one that was built or installed with this program. */
static char *find_preload(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "/");
    g_autofree char *path = g_build_filename(folder, PRELOAD_NAME, NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_free(path);
        path = g_build_filename(PKGLIBDIR, PRELOAD_NAME, NULL);
    }
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        lc_fail(error, LC_ERROR_USAGE,
                _("this build of Lightcone has no recorder; install libopenmpi-dev or libmpich-dev, and "
                  "build again"));
    else if (strpbrk(path, " :") != NULL)
        lc_fail(error, LC_ERROR_USAGE, _("%s cannot be preloaded, because its path has a space or a colon"),
                path);
    else
        return g_steal_pointer(&path);
    return NULL;
}

static gssize read_descriptor(LcInput *input, guint8 *buffer, gsize size)
{
    return read(*(int *)input->handle, buffer, MIN(size, 4096));
}

/* Returns the descriptor, or -1 if the file is no rank's. */
static int open_rank(const char *path, int access, LcInput *input, LcRecordingHeader *header)
{
    int fd = open(path, access | O_CLOEXEC | O_NONBLOCK);

    lc_input_open(input, path, read_descriptor, &fd, NULL);
    if (fd >= 0 && !lc_recording_take_header(input, header)) {
        close(fd);
        return -1;
    }
    return fd;
}

static char *own_file(const LcRecording *recording, gboolean of_sources)
{
    if (!of_sources)
        return g_strdup_printf(LC_RECORDING_FILE, recording->rank);
    return recording->rank == NO_RANK ? g_strdup("sources" LC_SOURCES_SUFFIX)
                                      : g_strdup_printf("sources-%u" LC_SOURCES_SUFFIX, recording->rank);
}

/* Inside a launcher, the files of other ranks may be this run's own. */
static gboolean is_of_other_run(const LcRecording *recording, const char *name, LcInput *input)
{
    g_autofree char *own = own_file(recording, lc_sources_is_file(name));
    g_autofree char *path = g_build_filename(recording->folder, name, NULL);
    LcRecordingHeader header;

    if (recording->rank == NO_RANK || strcmp(name, own) == 0)
        return lc_recording_is_rank_file(name) || lc_sources_is_file(name);

    int fd = lc_recording_is_rank_file(name) ? open_rank(path, O_RDONLY, input, &header) : -1;
    if (fd >= 0)
        close(fd);
    return fd >= 0 && header.run != recording->run;
}

static gboolean check_holds_no_other_trace(const char *folder, GError **error)
{
    g_autoptr(LcSource) source = lc_source_open(folder, error);
    const LcFormat *format = source && lc_format_detect(source, NULL) ? source->format : NULL;

    return source != NULL &&
           (format == NULL || format->read == lc_recording_read ||
            lc_fail(error, LC_ERROR_OUTPUT, _("%s holds another trace; choose a new folder"), folder));
}

static gboolean claim_folder(LcRecording *recording, const char *folder, gboolean overwrites, GError **error)
{
    g_autoptr(LcInput) input = lc_input_new();

    recording->has_made_folder = !g_file_test(folder, G_FILE_TEST_EXISTS);
    if (g_mkdir_with_parents(recording->folder, 0777) != 0 || access(folder, W_OK | X_OK) != 0)
        return lc_error_from_errno(error, errno, folder);

    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (entries == NULL || !check_holds_no_other_trace(folder, error))
        return FALSE;
    for (const char *name; (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (!is_of_other_run(recording, name, input))
            continue;
        if (!overwrites)
            return lc_fail(error, LC_ERROR_OUTPUT,
                           _("%s already holds a recording; choose a new folder, or give --overwrite"),
                           folder);
        if (g_unlink(path) != 0 && errno != ENOENT)
            return lc_error_from_errno(error, errno, path);
    }
    return TRUE;
}

static void put_variable(LcRecording *recording, const char *name, const char *value, const char *separator)
{
    const char *old = separator ? g_getenv(name) : NULL;
    g_autofree char *joined = g_strjoin(separator, value, old && *old ? old : NULL, NULL);

    recording->environment = g_environ_setenv(recording->environment, name, joined, TRUE);
}

/* Other launchers pass on the whole environment, but Open MPI's only what it is told to. */
static gboolean forward_variables(LcRecording *recording, GError **error)
{
    static const char *const names[] = {"LD_PRELOAD", "ASAN_OPTIONS", LC_RECORDING_FOLDER_VARIABLE,
                                        LC_RECORDING_RUN_VARIABLE};
    g_autoptr(GString) text = g_string_new(NULL);
    int fd = g_file_open_tmp("lightcone-XXXXXX.conf", &recording->forwarding, error);

    if (fd < 0)
        return FALSE;
    close(fd);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(text, "-x %s\n", names[i]);
    put_variable(recording, "OMPI_MCA_mca_base_envar_file_prefix", recording->forwarding, ",");
    return g_file_set_contents_full(recording->forwarding, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                    error);
}

LcRecording *lc_recording_prepare(const char *folder, gboolean overwrites, GError **error)
{
    g_autoptr(LcRecording) recording = g_new0(LcRecording, 1);
    g_autofree char *preload = find_preload(error);

    recording->folder = g_canonicalize_filename(folder, NULL);
    recording->rank = find_own_rank();
    recording->run =
        recording->rank == NO_RANK ? (guint64)g_random_int() << 32 | g_random_int() : find_launcher_run();
    recording->environment = g_get_environ();
    if (preload == NULL || !claim_folder(recording, folder, overwrites, error))
        return NULL;

    g_autofree char *run = g_strdup_printf("%016" G_GINT64_MODIFIER "x", recording->run);
    put_variable(recording, "LD_PRELOAD", preload, ":");
    put_variable(recording, LC_RECORDING_FOLDER_VARIABLE, recording->folder, NULL);
    put_variable(recording, LC_RECORDING_RUN_VARIABLE, run, NULL);

    /* AddressSanitizer refuses to start behind a preloaded library. */
    put_variable(recording, "ASAN_OPTIONS", "verify_asan_link_order=0", ":");
    return recording->rank != NO_RANK || forward_variables(recording, error) ? g_steal_pointer(&recording)
                                                                             : NULL;
}

/* A folder of our making that stayed empty is of no use. */
void lc_recording_free(LcRecording *recording)
{
    if (recording->forwarding != NULL)
        g_unlink(recording->forwarding);
    if (recording->has_made_folder && recording->rank == NO_RANK)
        g_rmdir(recording->folder);
    g_strfreev(recording->environment);
    g_free(recording->forwarding);
    g_free(recording->folder);
    g_free(recording);
}

/* Site records link to one another, so the rest of the file is never read. */
static void find_sources(int fd, guint64 offset, LcInput *input, LcSources *sources)
{
    for (guint64 limit = G_MAXINT64;
         offset > 0 && offset < limit && lseek(fd, (off_t)offset, SEEK_SET) >= 0;) {
        LcFields fields = {.input = input};
        g_auto(LcSite) site = {0};

        lc_input_open(input, "", read_descriptor, &fd, NULL);
        if (lc_fields_take(&fields) != LC_RECORD_SITE)
            return;
        lc_site_take(&site, &fields);
        if (!fields.is_cut)
            lc_sources_find(sources, &site);
        limit = offset;
        offset = site.previous;
    }
}

static void finish_rank(const LcRecording *recording, const char *name, LcSources *sources,
                        LcRecordingSummary *summary)
{
    g_autofree char *path = g_build_filename(recording->folder, name, NULL);
    g_autoptr(LcInput) input = lc_input_new();
    LcRecordingHeader header;
    int fd = open_rank(path, O_RDWR, input, &header);

    if (fd < 0)
        return;
    if (header.run == recording->run) {
        summary->n_ranks = header.n_ranks;
        summary->n_recorded++;
        summary->n_out_of_space += header.state == LC_RECORDING_OUT_OF_SPACE;
        find_sources(fd, header.last_site, input, sources);

        /* A rank that lives on still holds its lock, and the length is read again under ours. */
        if (header.state == LC_RECORDING_RUNNING && flock(fd, LOCK_EX | LOCK_NB) == 0 &&
            pread(fd, &header, sizeof header, 0) == sizeof header &&
            ftruncate(fd, (off_t)MAX(GUINT64_FROM_LE(header.length), sizeof header)) != 0)
            g_debug("%s keeps its reserved space: %s", path, g_strerror(errno));
    }
    close(fd);
}

gboolean lc_recording_finish(LcRecording *recording, LcRecordingSummary *summary, GError **error)
{
    g_autoptr(LcSources) sources = lc_sources_new(TRUE);
    g_autoptr(GDir) entries = recording->rank == NO_RANK ? g_dir_open(recording->folder, 0, NULL) : NULL;
    g_autofree char *own_rank = own_file(recording, FALSE);
    g_autofree char *own_sources = own_file(recording, TRUE);
    g_autofree char *path = g_build_filename(recording->folder, own_sources, NULL);

    *summary = (LcRecordingSummary){0};
    if (recording->rank != NO_RANK)
        finish_rank(recording, own_rank, sources, summary);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        if (lc_recording_is_rank_file(name))
            finish_rank(recording, name, sources, summary);
    }
    return summary->n_recorded == 0 || lc_sources_write(sources, path, error);
}
