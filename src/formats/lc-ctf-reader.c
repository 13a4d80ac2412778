/* Finds the traces and their sound streams. */
#include "base/lc-folder.h"
#include "formats/lc-ctf-private.h"
#include "formats/lc-stage.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Past this many streams of one host, a folder is read whole before the next is opened. */
#define MOST_OPEN_FILES 512

typedef struct {
    LcImport *import;
    LcCtfSettings settings;
    GPtrArray *traces;
    GPtrArray *stages;
    LcCtfPool *pool;
    guint n_open_files;
} Reader;

static void trace_free(gpointer data)
{
    LcCtfTrace *trace = data;

    g_free(trace->path);
    g_free(trace->name);
    g_free(trace->host);
    g_ptr_array_unref(trace->files);
    g_hash_table_unref(trace->sites);
    g_free(trace);
}

static void warn(const Reader *reader, const LcCtfTrace *trace, const char *name, LcCause cause,
                 const char *detail)
{
    g_autofree char *file = g_build_filename(trace->name, name, NULL);
    LcWarning warning = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s", detail);

    warning.file = lc_builder_intern(reader->import->builder, file);
    lc_builder_warn(reader->import->builder, cause, &warning);
}

/* The library checks neither. */
static const char *find_wrong_mark(const LcCtfTrace *trace, const char *path)
{
    g_autoptr(GMappedFile) file = trace->has_magic ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    const char *head = file ? g_mapped_file_get_contents(file) : NULL;
    const char *end = head ? head + g_mapped_file_get_length(file) : NULL;

    if (head == NULL)
        return NULL;
    if (!LC_BEGINS_WITH(head, end, "\xc1\x1f\xfc\xc1") && !LC_BEGINS_WITH(head, end, "\xc1\xfc\x1f\xc1"))
        return "magic number";
    return trace->has_uuid && end - head >= 20 && memcmp(head + 4, trace->uuid, sizeof trace->uuid) != 0
               ? "UUID"
               : NULL;
}

static gboolean link_into(const char *folder, const LcCtfTrace *trace, const char *name)
{
    g_autofree char *path = g_build_filename(trace->path, name, NULL);
    g_autofree char *target = g_canonicalize_filename(path, NULL);
    g_autofree char *link = g_build_filename(folder, name, NULL);

    return symlink(target, link) == 0;
}

/* One bad file makes the library refuse its folder, so each then gets a folder of its own. */
static gboolean read_alone(Reader *reader, const LcCtfTrace *trace, const char *name)
{
    GError *error = NULL;
    g_autofree char *folder = g_dir_make_tmp("lightcone-XXXXXX", &error);

    if (folder == NULL) {
        lc_builder_abort(reader->import->builder, error);
        return FALSE;
    }

    g_autofree char *failure = link_into(folder, trace, LC_CTF_METADATA) && link_into(folder, trace, name)
                                   ? lc_ctf_pool_add(reader->pool, trace, folder, 1, 0, TRUE)
                                   : g_strdup(g_strerror(errno));
    if (failure != NULL)
        warn(reader, trace, name, LC_CAUSE_UNREADABLE_FILE, failure);
    lc_folder_remove(folder);
    return TRUE;
}

static void open_trace(Reader *reader, const LcCtfTrace *trace)
{
    const GPtrArray *names = trace->files;
    g_autoptr(GPtrArray) sound = g_ptr_array_new();
    gboolean has_wrong = FALSE;
    guint64 size = 0;

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(trace->path, names->pdata[i], NULL);
        struct stat status;

        if (strcmp(names->pdata[i], LC_CTF_METADATA) == 0 || stat(path, &status) != 0 ||
            !S_ISREG(status.st_mode))
            continue;

        const char *wrong = find_wrong_mark(trace, path);
        if (wrong != NULL)
            warn(reader, trace, names->pdata[i], LC_CAUSE_BAD_STREAM, wrong);
        else
            g_ptr_array_add(sound, names->pdata[i]);
        has_wrong |= wrong != NULL;
        size += (guint64)status.st_size;
    }

    reader->n_open_files += sound->len;

    g_autofree char *failure = has_wrong || sound->len == 0
                                   ? NULL
                                   : lc_ctf_pool_add(reader->pool, trace, trace->path, sound->len, size,
                                                     reader->n_open_files > MOST_OPEN_FILES);
    for (guint i = 0;
         (has_wrong || failure != NULL) && i < sound->len && read_alone(reader, trace, sound->pdata[i]);)
        i++;
    lc_progress_advance(reader->import->progress, size);
}

static void add_trace(Reader *reader, const LcSource *source, const char *folder)
{
    LcImport *import = reader->import;
    g_autofree char *outer = g_steal_pointer(&import->file);
    LcCtfTrace *trace = g_new0(LcCtfTrace, 1);

    trace->path = g_build_filename(source->path, folder, NULL);
    trace->name = g_build_filename(outer, folder, NULL);
    trace->files = g_ptr_array_new_with_free_func(g_free);
    trace->sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_add(reader->traces, trace);
    import->file = g_build_filename(trace->name, LC_CTF_METADATA, NULL);
    lc_ctf_read_metadata(import, reader->settings.reader, trace);
    g_free(import->file);
    import->file = g_steal_pointer(&outer);
    for (guint i = 0; i < source->names->len; i++) {
        const char *name = source->names->pdata[i];

        if (g_str_has_prefix(name, folder) && strchr(name + strlen(folder), G_DIR_SEPARATOR) == NULL)
            g_ptr_array_add(trace->files, g_strdup(name + strlen(folder)));
    }
}

static void read_host(Reader *reader, LcCtfTrace **traces, guint count)
{
    LcTimeline *timeline = reader->import->timeline;
    gboolean is_alone = count == reader->traces->len;
    g_autofree char *file = g_build_filename(traces[0]->name, LC_CTF_METADATA, NULL);
    g_autoptr(LcCtfPool) pool = reader->pool = lc_ctf_pool_new(&reader->settings);

    reader->n_open_files = 0;
    for (guint i = 0; i < count; i++)
        open_trace(reader, traces[i]);
    lc_ctf_merge(pool, timeline,
                 lc_kernel_new(timeline, file,
                               traces[0]->host ? traces[0]->host
                               : is_alone      ? NULL
                                               : traces[0]->name,
                               is_alone));
}

/* Traces that name no host are each a host of their own. */
static int compare_hosts(gconstpointer a, gconstpointer b)
{
    const LcCtfTrace *left = *(LcCtfTrace *const *)a;
    const LcCtfTrace *right = *(LcCtfTrace *const *)b;

    return left->host != NULL || right->host != NULL ? g_strcmp0(left->host, right->host)
                                                     : strcmp(left->path, right->path);
}

static char *stay_inside(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, "/");

    return g_strdup(whole + strspn(whole, "/"));
}

static void read_source(Reader *reader, const LcSource *source)
{
    LcImport *import = reader->import;
    LcStage *stage = source->is_archive
                         ? lc_stage_new(source, stay_inside, FALSE, import->builder, import->progress)
                         : NULL;
    g_autoptr(LcSource) unpacked = stage ? lc_source_open(stage->folder, NULL) : NULL;

    if (stage != NULL)
        g_ptr_array_add(reader->stages, stage);
    if (source->is_archive && (unpacked == NULL || !lc_ctf_detect(unpacked))) {
        lc_import_fail(import, LC_ERROR_UNKNOWN_FORMAT, _("its file “metadata” is not CTF's"));
        return;
    }
    source = unpacked ? unpacked : source;
    for (guint i = 0; i < source->names->len && !lc_builder_is_aborted(import->builder); i++) {
        const char *name = source->names->pdata[i];
        const char *slash = strrchr(name, G_DIR_SEPARATOR);
        g_autofree char *folder = g_strndup(name, slash ? (gsize)(slash + 1 - name) : 0);

        if (strcmp(name + strlen(folder), LC_CTF_METADATA) == 0)
            add_trace(reader, source, folder);
    }
}

static void check_links(const Reader *reader)
{
    for (guint i = 0; i < 2 * reader->settings.links->len; i++) {
        char **end = (GStrv)reader->settings.links->pdata[i / 2] + (gsize)i % 2 * 2;

        if (!reader->settings.uses[i])
            lc_builder_abort(reader->import->builder,
                             g_error_new(LC_ERROR, LC_ERROR_USAGE,
                                         _("--link: no event “%s” has a field “%s”"), end[0], end[1]));
    }
}

static GPtrArray *split_links(const LcImport *import)
{
    GPtrArray *links = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

    for (GStrv link = import->options->links; link != NULL && *link != NULL; link++) {
        GError *error = NULL;
        GStrv parts = lc_link_split(*link, &error);

        if (parts != NULL)
            g_ptr_array_add(links, parts);
        else
            lc_builder_abort(import->builder, error);
    }
    return links;
}

void lc_ctf_import(LcImport *import, const LcSource *source)
{
    const bt_plugin *plugin = lc_ctf_find_plugin();
    g_autoptr(GPtrArray) links = split_links(import);
    g_autofree atomic_bool *uses = g_new0(atomic_bool, 2 * links->len + 1);
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(trace_free);
    g_autoptr(GPtrArray) stages = g_ptr_array_new_with_free_func((GDestroyNotify)lc_stage_free);

    if (plugin == NULL) {
        lc_import_fail(import, LC_ERROR_UNKNOWN_FORMAT,
                       _("babeltrace's plugin for CTF is missing; install libbabeltrace2-0"));
        return;
    }

    Reader reader = {import,
                     {bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs"), import->builder,
                      import->progress, links, uses},
                     traces,
                     stages,
                     NULL,
                     0};
    for (const LcSource *next = source; next != NULL; next = next->next) {
        if (next->format != source->format)
            continue;
        if (next != source) {
            g_free(import->file);
            import->file = g_strdup(next->path);
        }
        read_source(&reader, next);
    }
    g_ptr_array_sort(traces, compare_hosts);

    LcCtfTrace **all = (LcCtfTrace **)traces->pdata;
    for (guint first = 0, end = 0; first < traces->len && !lc_builder_is_aborted(import->builder);
         first = end) {
        while (end < traces->len && compare_hosts(all + first, all + end) == 0)
            end++;
        read_host(&reader, all + first, end - first);
    }
    check_links(&reader);
}
