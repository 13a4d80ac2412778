/* Which files make up CTF traces. This needs no library. */
#include "formats/lc-archive.h"
#include "formats/lc-ctf.h"

#include <fcntl.h>
#include <unistd.h>

/* Bounds on the search through a folder that may be anything. */
#define DEEPEST 10
#define MOST_FOLDERS 20000

int lc_ctf_major_version(const char *path)
{
    char head[64] = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *end = head + (fd >= 0 ? MAX(pread(fd, head, sizeof head, 0), 0) : 0);

    if (fd >= 0)
        close(fd);
    if (LC_BEGINS_WITH(head, end, "\x57\x1d\xd1\x75") || LC_BEGINS_WITH(head, end, "\x75\xd1\x1d\x57"))
        return head[35] == 2 ? 2 : 1;
    return LC_BEGINS_WITH(head, end, "\x1e") ? 2 : LC_FIND(head, end, "/* CTF") != NULL;
}

static gboolean is_metadata(const char *name)
{
    return strcmp(name, LC_CTF_METADATA) == 0;
}

static gboolean is_visible(const char *name)
{
    return *name != '.';
}

static gboolean holds_trace(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LC_CTF_METADATA, NULL);

    return lc_ctf_major_version(path) != 0;
}

static gboolean is_stream_file(const LcSource *source)
{
    g_autofree char *path = g_build_filename(source->path, source->chosen_file, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    gsize size = file ? MIN(g_mapped_file_get_length(file), 4096) : 0;

    /* Text beside a trace is something else, such as what was converted from it. */
    return size == 0 || memchr(g_mapped_file_get_contents(file), '\0', size) != NULL;
}

gboolean lc_ctf_detect(LcSource *source)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);

    if (source->is_archive) {
        source->filter = is_visible;
        return source->keeps_folders = lc_archive_holds(source->path, is_metadata);
    }
    if (source->chosen_file != NULL &&
        !(holds_trace(source->path) && (is_metadata(source->chosen_file) || is_stream_file(source))))
        return FALSE;
    g_ptr_array_set_size(source->names, 0);
    g_ptr_array_add(folders, g_strdup(""));
    for (guint i = 0; i < MIN(folders->len, MOST_FOLDERS); i++) {
        const char *folder = folders->pdata[i];
        g_autofree char *path = g_build_filename(source->path, folder, NULL);
        guint depth = 0;

        if (holds_trace(path)) {
            lc_source_select_more(source, folder, is_visible);
            continue;
        }
        for (const char *at = folder; *at != '\0'; at++)
            depth += *at == G_DIR_SEPARATOR;

        g_autoptr(GDir) entries = depth < DEEPEST ? g_dir_open(path, 0, NULL) : NULL;
        for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
            g_autofree char *inner = g_build_filename(path, name, NULL);

            if (is_visible(name) && g_file_test(inner, G_FILE_TEST_IS_DIR) &&
                !g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
                g_ptr_array_add(folders, g_build_filename(folder, name, NULL));
        }
    }
    return source->names->len > 0;
}
