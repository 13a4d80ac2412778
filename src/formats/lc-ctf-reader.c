/* Finds the traces and their sound streams, and merges each host's records by time. */
#include "base/lc-folder.h"
#include "formats/lc-ctf-private.h"
#include "formats/lc-stage.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    LcImport *import;
    LcCtfSettings settings;
    GPtrArray *traces;
    GPtrArray *streams;
} Reader;

static void trace_free(gpointer data)
{
    LcCtfTrace *trace = data;

    g_free(trace->path);
    g_free(trace->name);
    g_free(trace->host);
    g_hash_table_unref(trace->sites);
    g_free(trace);
}

static void stream_free(gpointer data)
{
    LcCtfStream *stream = data;

    g_free(stream->file);
    g_clear_pointer(&stream->records, g_array_unref);
    g_array_unref(stream->roles);
    if (stream->text != NULL)
        g_string_free(stream->text, TRUE);
    g_free(stream);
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

    g_autofree char *failure =
        link_into(folder, trace, LC_CTF_METADATA) && link_into(folder, trace, name)
            ? lc_ctf_read_folder(&reader->settings, trace, folder, 1, 0, reader->streams)
            : g_strdup(g_strerror(errno));
    if (failure != NULL)
        warn(reader, trace, name, LC_CAUSE_UNREADABLE_FILE, failure);
    lc_folder_remove(folder);
    return TRUE;
}

static void read_trace(Reader *reader, const LcCtfTrace *trace, const GPtrArray *names)
{
    g_autoptr(GPtrArray) sound = g_ptr_array_new();
    gboolean has_wrong = FALSE;
    guint n_before = reader->streams->len;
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

    g_autofree char *failure =
        has_wrong || sound->len == 0
            ? NULL
            : lc_ctf_read_folder(&reader->settings, trace, trace->path, sound->len, size, reader->streams);
    if (failure != NULL)
        g_ptr_array_set_size(reader->streams, (int)n_before);
    for (guint i = 0;
         (has_wrong || failure != NULL) && i < sound->len && read_alone(reader, trace, sound->pdata[i]);)
        i++;
    lc_progress_advance(reader->import->progress, size);
}

static void add_trace(Reader *reader, const LcSource *source, const char *folder)
{
    LcImport *import = reader->import;
    g_autofree char *outer = g_steal_pointer(&import->file);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    LcCtfTrace *trace = g_new0(LcCtfTrace, 1);

    trace->path = g_build_filename(source->path, folder, NULL);
    trace->name = g_build_filename(outer, folder, NULL);
    trace->sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_add(reader->traces, trace);
    import->file = g_build_filename(trace->name, LC_CTF_METADATA, NULL);

    gboolean is_sound = lc_ctf_read_metadata(import, reader->settings.reader, trace);
    g_free(import->file);
    import->file = g_steal_pointer(&outer);
    for (guint i = 0; i < source->names->len; i++) {
        const char *name = source->names->pdata[i];

        if (g_str_has_prefix(name, folder) && strchr(name + strlen(folder), G_DIR_SEPARATOR) == NULL)
            g_ptr_array_add(names, g_strdup(name + strlen(folder)));
    }
    if (is_sound)
        read_trace(reader, trace, names);
}

typedef struct {
    LcCtfStream *stream;
    LcKernelRecord *next;
    guint next_role;
    guint order;
    guint64 base; /* of its texts */
    LcStringId name;
} Cursor;

static inline gboolean comes_first(const Cursor *a, const Cursor *b)
{
    return a->next->item.time != b->next->item.time ? a->next->item.time < b->next->item.time
                                                    : a->order < b->order;
}

static inline void sift_down(Cursor **heap, guint count, guint place)
{
    for (guint child; (child = 2 * place + 1) < count; place = child) {
        Cursor *parent = heap[place];

        child += child + 1 < count && comes_first(heap[child + 1], heap[child]);
        if (!comes_first(heap[child], parent))
            break;
        heap[place] = heap[child];
        heap[child] = parent;
    }
}

/* Returns FALSE after the stream's last record. */
static inline gboolean take_record(LcTimeline *timeline, LcKernel *kernel, LcCtfPrograms *programs,
                                   Cursor *cursor)
{
    LcCtfStream *stream = cursor->stream;
    LcKernelRecord *record = cursor->next++;
    guint position = (guint)(record - (LcKernelRecord *)stream->records->data);
    const LcCtfRole *roles = (const LcCtfRole *)stream->roles->data;

    record->item.text = (record->item.text != 0 ? record->item.text + cursor->base : 0) & LC_KEPT_MASK;

    LcItemRef ref = lc_kernel_add(kernel, record, cursor->name);
    for (; cursor->next_role < stream->roles->len && roles[cursor->next_role].record == position;
         cursor->next_role++)
        lc_timeline_give_role(timeline, ref, roles[cursor->next_role].role, roles[cursor->next_role].key);
    if (stream->has_addresses)
        lc_ctf_programs_note(programs, ref, record->tgid);
    if (position + 1 < stream->records->len)
        return TRUE;
    g_clear_pointer(&stream->records, g_array_unref);
    return FALSE;
}

static Cursor open_stream(LcBuilder *builder, LcKernel *kernel, LcCtfStream *stream, guint order)
{
    g_autofree char *detail = g_strdup_printf("%s events=%u", stream->file, stream->records->len);
    Cursor cursor = {
        stream, (LcKernelRecord *)stream->records->data, 0,
        order,  lc_builder_keep(builder, stream->text),  lc_builder_intern(builder, stream->file)};

    g_string_free(g_steal_pointer(&stream->text), TRUE);
    lc_builder_add_detail(builder, "stream", detail);
    lc_kernel_set_first_thread(kernel, stream->cpu, stream->first_tid);
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++)
        lc_builder_warn(builder, cause, &stream->warnings[cause]);
    return cursor;
}

static void merge_host(const Reader *reader, LcCtfStream **streams, guint count)
{
    LcImport *import = reader->import;
    const LcCtfTrace *trace = streams[0]->trace;
    gboolean is_alone = count == reader->streams->len;
    g_autofree char *file = g_build_filename(trace->name, LC_CTF_METADATA, NULL);
    LcKernel *kernel = lc_kernel_new(import->timeline, file,
                                     trace->host ? trace->host
                                     : is_alone  ? NULL
                                                 : trace->name,
                                     is_alone);
    LcCtfPrograms *programs = lc_ctf_programs_new(import->timeline);
    g_autofree Cursor *cursors = g_new(Cursor, count);
    g_autofree Cursor **heap = g_new(Cursor *, count);
    guint n_open = 0;

    for (guint i = 0; i < count; i++) {
        cursors[i] = open_stream(import->builder, kernel, streams[i], i);
        if (streams[i]->records->len > 0)
            heap[n_open++] = &cursors[i];
    }
    for (guint i = n_open; i-- > 0;)
        sift_down(heap, n_open, i);
    for (; n_open > 0; sift_down(heap, n_open, 0)) {
        if (!take_record(import->timeline, kernel, programs, heap[0]))
            heap[0] = heap[--n_open];
    }
    lc_ctf_programs_finish(programs);
}

/* Traces that name no host are each a host of their own. */
static int compare_hosts(const LcCtfTrace *a, const LcCtfTrace *b)
{
    return a->host != NULL || b->host != NULL ? g_strcmp0(a->host, b->host) : strcmp(a->path, b->path);
}

static int compare_streams(gconstpointer a, gconstpointer b)
{
    const LcCtfStream *left = *(LcCtfStream *const *)a;
    const LcCtfStream *right = *(LcCtfStream *const *)b;
    int order = compare_hosts(left->trace, right->trace);

    return order != 0 ? order : strcmp(left->file, right->file);
}

static char *stay_inside(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, "/");

    return g_strdup(whole + strspn(whole, "/"));
}

static void read_source(Reader *reader, const LcSource *source)
{
    LcImport *import = reader->import;
    g_autoptr(LcStage) stage =
        source->is_archive ? lc_stage_new(source, stay_inside, FALSE, import->builder, import->progress)
                           : NULL;
    g_autoptr(LcSource) unpacked = stage ? lc_source_open(stage->folder, NULL) : NULL;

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
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func(stream_free);

    if (plugin == NULL) {
        lc_import_fail(import, LC_ERROR_UNKNOWN_FORMAT,
                       _("babeltrace's plugin for CTF is missing; install libbabeltrace2-0"));
        return;
    }

    Reader reader = {import,
                     {bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs"), import->builder,
                      import->progress, links, uses},
                     traces,
                     streams};
    for (const LcSource *next = source; next != NULL; next = next->next) {
        if (next->format != source->format)
            continue;
        if (next != source) {
            g_free(import->file);
            import->file = g_strdup(next->path);
        }
        read_source(&reader, next);
    }
    check_links(&reader);
    g_ptr_array_sort(streams, compare_streams);

    LcCtfStream **all = (LcCtfStream **)streams->pdata;
    for (guint first = 0, end = 0; first < streams->len && !lc_builder_is_aborted(import->builder);
         first = end) {
        while (end < streams->len && compare_hosts(all[first]->trace, all[end]->trace) == 0)
            end++;
        merge_host(&reader, all + first, end - first);
    }
}
