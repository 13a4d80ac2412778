/* Reads one long file on all processors: it is cut into chunks, which are parsed side by side and
 * then taken in, one at a time, in their order. */
#pragma once

#include "formats/lc-input.h"

#define LC_MAX_LINE ((gsize)16 << 20)

/* A chunk has this many spare bytes before and after it. */
#define LC_CHUNK_MARGIN 128

typedef struct {
    char *text;
    gsize size;
    gint64 offset;
    gboolean is_last;
} LcChunk;

typedef struct {
    /* How much of the text makes a chunk; 0 if it needs more. */
    gsize (*cut)(const char *text, gsize size, gpointer data);

    /* A worker is one thread's state. */
    gpointer (*new_worker)(gpointer data);
    void (*parse)(const LcChunk *chunk, gpointer worker);
    gboolean (*take_in)(const LcChunk *chunk, gpointer worker); /* FALSE stops */
    GDestroyNotify free_worker;
} LcPipeline;

void lc_pipeline_run(const LcPipeline *pipeline, LcInput *input, gpointer data);
