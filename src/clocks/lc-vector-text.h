/* Vector clocks as text. The entries of nearby vectors repeat, so their digits are remembered. */
#pragma once

#include "base/lc-base.h"

typedef struct LcVectorText LcVectorText;

/* Free it with g_free(). */
LcVectorText *lc_vector_text_new(void);

/* Writes "3,0,2" and returns its end. Needs lc_vector_text_room() bytes. */
char *lc_vector_text_put(LcVectorText *text, char *at, const guint32 *entries, guint32 count);

static inline gsize lc_vector_text_room(guint32 count)
{
    return (gsize)count * 11 + 32;
}
