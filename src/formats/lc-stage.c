#include "formats/lc-stage.h"

#include "base/lc-folder.h"
#include "base/lc-sink.h"
#include "formats/lc-unpack.h"

#include <errno.h>

typedef struct {
    const LcStage *stage;
    LcStageNameFunc rename;
    gboolean are_text;
    gboolean keeps_folders;
    LcBuilder *builder;
} Copying;

static gboolean copy_bytes(LcInput *input, gpointer data)
{
    LcSink *sink = data;

    for (; sink->failure == 0 && lc_input_has(input, 1); input->next = input->end)
        lc_sink_write(sink, input->next, (gsize)(input->end - input->next));
    return TRUE;
}

static gboolean copy_file(const Copying *copying, LcInput *input, GError **error)
{
    g_autofree char *name = copying->rename(copying->keeps_folders ? input->path : input->name);
    g_autofree char *path = g_build_filename(copying->stage->folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);

    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return lc_fail(error, LC_ERROR_UNREADABLE, _("there are two files like %s; keep each run by itself"),
                       input->name);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return lc_error_from_errno(error, errno, folder);

    g_autoptr(LcSink) sink = lc_sink_new_file(path, 0600, error);
    if (sink == NULL)
        return FALSE;
    if (g_str_has_suffix(input->name, ".z")) {
        lc_unpack_zlib(input, copy_bytes, sink);
    } else {
        if (copying->are_text)
            lc_input_skip_byte_order_mark(input);
        while (sink->failure == 0 && lc_input_has(input, 1)) {
            const guint8 *stop =
                copying->are_text ? memchr(input->next, '\r', (gsize)(input->end - input->next)) : NULL;

            lc_sink_write(sink, input->next, (gsize)((stop ? stop : input->end) - input->next));
            input->next = stop ? stop + 1 : input->end;
        }
    }
    return lc_sink_commit(sink, error);
}

static gboolean copy_member(LcInput *input, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Copying *copying = data;
    GError *error = NULL;

    if (!copy_file(copying, input, &error)) {
        lc_builder_abort(copying->builder, error);
        return FALSE;
    }
    if (input->failure != NULL) {
        LcWarning warning =
            lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s: %s", input->name, input->failure);
        lc_builder_warn(copying->builder, LC_CAUSE_UNREADABLE_FILE, &warning);
    }
    return TRUE;
}

LcStage *lc_stage_new(const LcSource *source, LcStageNameFunc rename, gboolean are_text, LcBuilder *builder,
                      LcProgress *progress)
{
    GError *error = NULL;
    char *folder = g_dir_make_tmp("lightcone-XXXXXX", &error);

    if (folder == NULL) {
        lc_builder_abort(builder, error);
        return NULL;
    }

    LcStage *stage = g_new(LcStage, 1);
    stage->folder = folder;
    lc_source_read(source, copy_member, &(Copying){stage, rename, are_text, source->keeps_folders, builder},
                   builder, progress);
    return stage;
}

void lc_stage_free(LcStage *stage)
{
    lc_folder_remove(stage->folder);
    g_free(stage->folder);
    g_free(stage);
}
