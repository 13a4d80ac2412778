/* One file of a trace, read from front to back through a buffer. */
#pragma once

#include "base/lc-progress.h"

#define LC_BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct LcInput LcInput;

/* Returns the bytes read, 0 at the end, or -1 after setting the input's `failure`. */
typedef gssize (*LcReadFunc)(LcInput *input, guint8 *buffer, gsize size);

struct LcInput {
    const guint8 *next; /* the reader moves this past what it has used */
    const guint8 *end;
    const char *name;
    const char *path;    /* within an archive; else NULL */
    char *failure;       /* why the file ended early, if it did */
    gboolean is_refused; /* the failure is that it is past a limit */
    LcInput *outer;      /* that this is packed in, or NULL */

    guint8 *buffer;
    gsize capacity;
    gint64 buffer_offset;
    gboolean at_end;
    LcReadFunc read;
    gpointer handle;
    LcProgress *progress;
};

LcInput *lc_input_new(void);
void lc_input_free(LcInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcInput, lc_input_free)

/* Starts on another file. */
void lc_input_open(LcInput *input, const char *name, LcReadFunc read, gpointer handle, LcProgress *progress);

/* The most that is held in memory at once: a log, or one JSON value. */
#define LC_MAX_HELD ((gsize)1 << 30)

/* Takes `failure`. */
void lc_input_refuse(LcInput *input, char *failure);

/* The rest of the file, with `padding` zero bytes past its length. Past LC_MAX_HELD it is refused,
 * and NULL returned. */
GString *lc_input_read_all(LcInput *input, gsize padding);

gboolean lc_input_refill(LcInput *input, gsize size);

/* Whether `size` bytes are there from `next` on, which may move. The buffer grows only as data
 * arrives, so an absurd size costs nothing. A cancelled input ends early. */
static inline gboolean lc_input_has(LcInput *input, gsize size)
{
    return G_LIKELY((gsize)(input->end - input->next) >= size) || lc_input_refill(input, size);
}

static inline void lc_input_skip_byte_order_mark(LcInput *input)
{
    if (lc_input_has(input, 3) && memcmp(input->next, LC_BYTE_ORDER_MARK, 3) == 0)
        input->next += 3;
}

static inline gint64 lc_input_offset(const LcInput *input)
{
    return input->buffer_offset + (input->next - input->buffer);
}
