/* Interns text that is not terminated, without a lock for what one thread has met. */
#pragma once

#include "base/lc-map.h"
#include "trace/lc-builder.h"

typedef struct {
    LcBuilder *builder;
    LcMap known; /* by hash */
} LcNames;

LcStringId lc_names_intern(LcNames *names, const char *text, gsize size);
void lc_names_clear(LcNames *names);

/* A key from text and a key so far. */
guint64 lc_key_add_text(guint64 key, const char *text, gsize size);

static inline guint64 lc_key_add(guint64 key, guint64 number)
{
    return lc_key_add_text(key, (const char *)&number, sizeof number);
}
