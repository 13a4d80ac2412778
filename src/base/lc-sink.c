#include "base/lc-sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_SIZE ((gsize)256 << 10)

static LcSink *sink_new(int fd, const char *path)
{
    LcSink *sink = g_new0(LcSink, 1);

    sink->fd = fd;
    sink->path = g_strdup(path);
    sink->next = sink->buffer = g_malloc(BUFFER_SIZE);
    sink->end = sink->buffer + BUFFER_SIZE;
    return sink;
}

LcSink *lc_sink_new_stdout(void)
{
    return sink_new(STDOUT_FILENO, _("standard output"));
}

LcSink *lc_sink_new_file(const char *path, int mode, GError **error)
{
    /* The dash at the end keeps a draft from ever being taken for a rank's file. */
    g_autofree char *draft_path = g_strconcat(path, LC_DRAFT_MARK "XXXXXX-", NULL);
    int fd = g_mkstemp_full(draft_path, O_WRONLY | O_CLOEXEC, mode);

    if (fd < 0) {
        lc_error_from_errno(error, errno, path);
        return NULL;
    }
    LcSink *sink = sink_new(fd, path);
    sink->draft_path = g_steal_pointer(&draft_path);
    return sink;
}

static void write_through(LcSink *sink, const char *bytes, gsize size)
{
    while (size > 0 && sink->failure == 0) {
        gssize written = write(sink->fd, bytes, size);

        if (written >= 0) {
            bytes += written;
            size -= (gsize)written;
        } else if (errno != EINTR) {
            sink->failure = errno;
        }
    }
}

void lc_sink_make_room(LcSink *sink, gsize size)
{
    write_through(sink, sink->buffer, (gsize)(sink->next - sink->buffer));
    if (size > (gsize)(sink->end - sink->buffer)) {
        sink->buffer = g_realloc(sink->buffer, size);
        sink->end = sink->buffer + size;
    }
    sink->next = sink->buffer;
}

void lc_sink_write(LcSink *sink, gconstpointer bytes, gsize size)
{
    while (size > 0) {
        char *at = lc_sink_reserve(sink, 1);
        gsize count = MIN(size, (gsize)(sink->end - at));

        sink->next = mempcpy(at, bytes, count);
        bytes = (const char *)bytes + count;
        size -= count;
    }
}

void lc_sink_print(LcSink *sink, const char *text)
{
    lc_sink_write(sink, text, strlen(text));
}

void lc_sink_printf(LcSink *sink, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lc_sink_print(sink, text);
}

gboolean lc_sink_commit(LcSink *sink, GError **error)
{
    lc_sink_make_room(sink, 0);
    if (sink->draft_path != NULL && sink->failure == 0) {
        int closed = close(sink->fd);

        sink->fd = -1;
        if (closed != 0 || rename(sink->draft_path, sink->path) != 0)
            sink->failure = errno;
        else
            g_clear_pointer(&sink->draft_path, g_free);
    }
    return sink->failure == 0 || lc_error_from_errno(error, sink->failure, sink->path);
}

void lc_sink_free(LcSink *sink)
{
    if (sink->draft_path != NULL) {
        if (sink->fd >= 0)
            close(sink->fd);
        unlink(sink->draft_path);
    }
    g_free(sink->draft_path);
    g_free(sink->path);
    g_free(sink->buffer);
    g_free(sink);
}
