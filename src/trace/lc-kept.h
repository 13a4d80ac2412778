/* Arguments that are kept for the whole trace, for readers that meet them out of order. Each is a
 * 32-bit length and then pairs, and is known by where its pairs start; 0 is none. */
#pragma once

#include "trace/lc-pairs.h"

#define LC_KEPT_MASK ((G_GUINT64_CONSTANT(1) << 48) - 1)

/* Add the pairs between these two. Several may follow each other in `text`. */
static inline gsize lc_kept_text_begin(GString *text)
{
    lc_string_extend(text, sizeof(guint32));
    return text->len;
}

/* Returns `start`, or 0 if there are no pairs. */
static inline gsize lc_kept_text_end(GString *text, gsize start)
{
    guint32 size = (guint32)(text->len - start + 1);

    if (size == 1) {
        text->len -= sizeof size;
        return 0;
    }
    *lc_string_extend(text, 1) = '\0';
    memcpy(text->str + start - sizeof size, &size, sizeof size);
    return start;
}
