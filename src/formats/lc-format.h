/* The table of trace formats. Nothing past the loader asks which row a trace came from. */
#pragma once

#include "formats/lc-stage.h"

typedef struct {
    const char *path;
    LcProgress *progress;
    GString *losses; /* what the format cannot hold, as a list for people */
} LcConversion;

/* Adds to the losses, if `count` is not 0. `what` is translated. */
void lc_conversion_lose(LcConversion *conversion, guint64 count, const char *what);

typedef struct {
    const char *name;        /* for --to, and in `info` */
    const char *description; /* untranslated; tells users what to look for */
    const char *package;     /* that a build needs for it; `read` is NULL in one without */

    /* Whether the source is in this format. If so, its files are selected. */
    gboolean (*detect)(LcSource *source);

    /* Reports damage through lc_builder_warn(), and fatal errors through lc_builder_abort(). */
    void (*read)(const LcSource *source, LcBuilder *builder, LcProgress *progress);

    /* Runs once all processes are read, to add or check edges. May be NULL. */
    void (*match)(LcTrace *trace);

    /* Creates the path, and never replaces anything. */
    gboolean can_write;
    gboolean (*write)(const LcTrace *trace, LcConversion *conversion, GError **error);
} LcFormat;

const LcFormat *lc_format_detect(LcSource *source, GError **error);
const LcFormat *lc_format_find_writer(const char *name, GError **error);

/* Writes a trace. Sets `note` to what was left out, as a sentence, or to NULL. */
gboolean lc_format_write(const LcFormat *format, const LcTrace *trace, const char *path, LcProgress *progress,
                         char **note, GError **error);
