/* Buffered output. The first failure sticks and is reported by lc_sink_commit(), so writers
 * need no error handling of their own. */
#pragma once

#include "base/lc-base.h"

typedef struct {
    char *next; /* where the next byte goes */
    char *end;
    char *buffer;
    int fd;
    int failure; /* an errno value */
    char *path;
    char *draft_path; /* NULL when writing straight to the descriptor */
} LcSink;

/* A file being written has this in its name. */
#define LC_DRAFT_MARK ".draft-"

LcSink *lc_sink_new_stdout(void);

/* The file appears at `path`, whole, on commit; until then what was there stays. */
LcSink *lc_sink_new_file(const char *path, int mode, GError **error);

gboolean lc_sink_commit(LcSink *sink, GError **error);

/* Discards a file that was not committed. */
void lc_sink_free(LcSink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcSink, lc_sink_free)

/* Writes what is buffered, and makes the buffer at least this large. */
void lc_sink_make_room(LcSink *sink, gsize size);

/* Returns `next`, with room for `size` bytes. The caller moves `next` past what it wrote. */
static inline char *lc_sink_reserve(LcSink *sink, gsize size)
{
    if (G_UNLIKELY((gsize)(sink->end - sink->next) < size))
        lc_sink_make_room(sink, size);
    return sink->next;
}

void lc_sink_write(LcSink *sink, gconstpointer bytes, gsize size);
void lc_sink_print(LcSink *sink, const char *text);
void lc_sink_printf(LcSink *sink, const char *format, ...) G_GNUC_PRINTF(2, 3);
