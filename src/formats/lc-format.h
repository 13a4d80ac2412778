/* The table of trace formats. Nothing past the loader asks which row a trace came from. */
#pragma once

#include "formats/lc-source.h"
#include "trace/lc-builder.h"

typedef struct {
    const char *name;        /* for --to, and in `info` */
    const char *description; /* untranslated; tells users what to look for */

    /* Whether the source is in this format. If so, its files are selected. */
    gboolean (*detect)(LcSource *source);

    /* Reports damage through lc_builder_warn(), and fatal errors through lc_builder_abort(). */
    void (*read)(const LcSource *source, LcBuilder *builder, LcProgress *progress);

    /* Adds the edges that can be found only once all processes are read. May be NULL. */
    void (*match)(LcTrace *trace);

    /* Creates `path`, and never replaces anything. May be NULL. */
    gboolean (*write)(const LcTrace *trace, const char *path, LcProgress *progress, GError **error);
} LcFormat;

const LcFormat *lc_format_detect(LcSource *source, GError **error);
const LcFormat *lc_format_find_writer(const char *name, GError **error);
