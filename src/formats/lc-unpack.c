#include "formats/lc-unpack.h"

#include "formats/lc-archive.h"

#include <archive.h>
#include <archive_entry.h>

/* A file within another. */
typedef struct {
    LcInput *outer;
    gint64 n_unpacked;
    struct archive *archive;
    GConverter *inflater;
    gboolean has_ended;
    const char *bytes;
    gsize size;
    gint64 offset; /* of its first byte */
} Layer;

static gssize check_growth(LcInput *input, gssize count)
{
    Layer *layer = input->handle;
    const LcInput *outermost = layer->outer;

    while (outermost->outer != NULL)
        outermost = outermost->outer;
    layer->n_unpacked += MAX(count, 0);
    if (layer->n_unpacked <= LC_FREELY_UNPACKED ||
        layer->n_unpacked / LC_MAX_GROWTH <= outermost->buffer_offset + (outermost->end - outermost->buffer))
        return count;
    input->failure = g_strdup_printf(_("it unpacks to more than 1 GiB and %d times its size"), LC_MAX_GROWTH);
    input->is_refused = TRUE;
    return -1;
}

static gboolean visit_layer(Layer *layer, const char *name, LcReadFunc read, LcUnpackedFunc visit,
                            gpointer data)
{
    LcInput *outer = layer->outer;
    g_autoptr(LcInput) inner = lc_input_new();
    guint depth = 0;

    for (const LcInput *above = outer; above != NULL; above = above->outer)
        depth++;
    if (depth > LC_MAX_WRAPPERS) {
        lc_input_refuse(outer, g_strdup_printf(_("it is wrapped more than %d times"), LC_MAX_WRAPPERS));
        return FALSE;
    }
    lc_input_open(inner, name, read, layer, outer->progress);
    inner->outer = outer;
    inner->buffer_offset = layer->offset;

    gboolean goes_on = visit(inner, data);
    if (outer->failure == NULL)
        outer->failure = g_steal_pointer(&inner->failure);
    outer->is_refused |= inner->is_refused;
    return goes_on && !outer->is_refused;
}

static la_ssize_t feed_archive(struct archive *archive G_GNUC_UNUSED, void *data, const void **bytes)
{
    LcInput *outer = data;

    lc_input_has(outer, 1);
    *bytes = outer->next;

    la_ssize_t count = outer->end - outer->next;
    outer->next = outer->end;
    return count;
}

static gssize read_entry(LcInput *input, guint8 *buffer, gsize size)
{
    const Layer *layer = input->handle;
    gssize count = archive_read_data(layer->archive, buffer, size);

    if (count < 0)
        input->failure = lc_archive_failure(layer->archive);
    return check_growth(input, MAX(count, -1));
}

static gboolean is_packed(LcInput *input)
{
    static const char *const magics[] = {"\x1f\x8b", "BZh", "\3757zXZ", "\x28\xb5\x2f\xfd", "PK\3\4"};
    const gsize tar_magic_at = 257;

    if (lc_input_has(input, tar_magic_at + 5) && memcmp(input->next + tar_magic_at, "ustar", 5) == 0)
        return TRUE;
    for (gsize i = 0; i < G_N_ELEMENTS(magics); i++) {
        if (lc_input_has(input, strlen(magics[i])) && memcmp(input->next, magics[i], strlen(magics[i])) == 0)
            return TRUE;
    }
    return FALSE;
}

typedef struct {
    LcUnpackedFunc visit;
    gpointer data;
} Visitor;

static gboolean unpack_further(LcInput *input, gpointer data)
{
    const Visitor *visitor = data;

    return lc_unpack(input, visitor->visit, visitor->data);
}

gboolean lc_unpack(LcInput *input, LcUnpackedFunc visit, gpointer data)
{
    if (!is_packed(input))
        return visit(input, data);

    Layer layer = {.outer = input, .archive = lc_archive_new()};
    gboolean goes_on = TRUE;
    struct archive_entry *entry;

    archive_read_support_format_raw(layer.archive);
    archive_read_support_format_empty(layer.archive);

    int status = archive_read_open(layer.archive, input, NULL, feed_archive, NULL);
    while (goes_on && status >= ARCHIVE_WARN &&
           (status = archive_read_next_header(layer.archive, &entry)) != ARCHIVE_EOF &&
           status >= ARCHIVE_WARN) {
        const char *path = archive_entry_pathname(entry);
        gboolean is_raw = archive_format(layer.archive) == ARCHIVE_FORMAT_RAW;
        g_autofree char *name = is_raw || path == NULL ? g_strdup(input->name) : g_path_get_basename(path);

        if (is_raw || (archive_entry_filetype(entry) == AE_IFREG && *name != '.'))
            goes_on = visit_layer(&layer, name, read_entry, unpack_further, &(Visitor){visit, data});
    }
    if (status < ARCHIVE_WARN && input->failure == NULL)
        input->failure = lc_archive_failure(layer.archive);
    archive_read_free(layer.archive);
    return goes_on;
}

static gssize read_inflated(LcInput *input, guint8 *buffer, gsize size)
{
    Layer *layer = input->handle;
    LcInput *outer = layer->outer;
    gsize written = 0;

    while (written == 0 && !layer->has_ended) {
        g_autoptr(GError) error = NULL;
        gsize used = 0;

        lc_input_has(outer, 1);
        layer->has_ended =
            g_converter_convert(layer->inflater, outer->next, (gsize)(outer->end - outer->next), buffer, size,
                                G_CONVERTER_NO_FLAGS, &used, &written, &error) != G_CONVERTER_CONVERTED;
        outer->next += used;
        if (error != NULL && error->code != G_IO_ERROR_PARTIAL_INPUT)
            input->failure = g_strdup(error->message);
    }
    return check_growth(input, (gssize)written);
}

gboolean lc_unpack_zlib(LcInput *input, LcUnpackedFunc visit, gpointer data)
{
    g_autoptr(GZlibDecompressor) inflater = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB);

    return visit_layer(&(Layer){.outer = input, .inflater = G_CONVERTER(inflater)}, input->name,
                       read_inflated, visit, data);
}

static gssize read_until(LcInput *input, guint8 *buffer, gsize size)
{
    Layer *layer = input->handle;
    LcInput *outer = layer->outer;
    gboolean has_more = lc_input_has(outer, layer->size);
    gsize count = MIN((gsize)(outer->end - outer->next), size + layer->size - 1);
    const guint8 *marker = memmem(outer->next, count, layer->bytes, layer->size);

    count = marker ? (gsize)(marker - outer->next) : has_more ? count - layer->size + 1 : MIN(count, size);
    memcpy(buffer, outer->next, count);
    outer->next += count;
    return (gssize)count;
}

gboolean lc_unpack_until(LcInput *input, const char *marker, LcUnpackedFunc visit, gpointer data)
{
    return visit_layer(
        &(Layer){.outer = input, .bytes = marker, .size = strlen(marker), .offset = lc_input_offset(input)},
        input->name, read_until, visit, data);
}

static gssize read_bytes(LcInput *input, guint8 *buffer, gsize size)
{
    Layer *layer = input->handle;
    gsize count = MIN(size, layer->size);

    memcpy(buffer, layer->bytes, count);
    layer->bytes += count;
    layer->size -= count;
    return (gssize)count;
}

gboolean lc_unpack_bytes(LcInput *parent, const char *bytes, gsize size, LcUnpackedFunc visit, gpointer data)
{
    return visit_layer(&(Layer){.outer = parent, .bytes = bytes, .size = size}, parent->name, read_bytes,
                       unpack_further, &(Visitor){visit, data});
}
