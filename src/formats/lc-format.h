/* The table of trace formats. Nothing past the loader asks which row a trace came from. */
#pragma once

#include "base/lc-sink.h"
#include "formats/lc-import.h"
#include "formats/lc-stage.h"
#include "trace/lc-event-set.h"
#include "trace/lc-wanted.h"

typedef struct {
    const char *path;
    LcProgress *progress;
    const LcFilter *filter;   /* for the marks; NULL for all */
    const LcEventSet *events; /* NULL for all */
    GString *losses;          /* what the format cannot hold, as a list for people */
} LcConversion;

/* Adds to the losses, if `count` is not 0. `what` is translated. */
void lc_conversion_lose(LcConversion *conversion, guint64 count, const char *what);

/* For formats that have only slices and counters. */
void lc_conversion_lose_other_marks(LcConversion *conversion, const LcTrace *trace);

static inline gboolean lc_conversion_wants_event(const LcConversion *conversion, LcEventId event)
{
    return conversion->events == NULL || lc_event_set_has(conversion->events, event);
}

static inline gboolean lc_conversion_wants_process(const LcConversion *conversion, guint32 process)
{
    return conversion->filter == NULL || lc_filter_wants(conversion->filter, process);
}

static inline gboolean lc_conversion_wants_mark(const LcConversion *conversion, const LcTrace *trace,
                                                const LcTrack *track, guint32 position)
{
    return conversion->filter == NULL || lc_filter_wants_mark(conversion->filter, trace, track, position);
}

/* A format has `detect` with `read` or `import_source`, or else `sniff` with `import`. */
typedef struct LcFormat {
    const char *name;        /* in `info` */
    const char *description; /* untranslated; tells users what to look for */
    const char *package;     /* that a build needs for it; it cannot be read in one without */

    /* Whether the source is in this format. If so, its files are selected. */
    gboolean (*detect)(LcSource *source);

    /* Reports damage through lc_builder_warn(), and fatal errors through lc_builder_abort(). */
    void (*read)(const LcSource *source, LcBuilder *builder, LcProgress *progress);

    /* Takes the sources of its format that follow, too. */
    void (*import_source)(LcImport *import, const LcSource *source);

    /* By the start of one file, whose lines end in a line feed. */
    LcLikeness (*sniff)(const char *head, const char *end, const LcReadOptions *options);

    /* Returns FALSE if the file is no trace after all. */
    gboolean (*import)(LcImport *import, LcInput *input);

    /* Runs after `read`, to add the edges. May be NULL. */
    void (*match)(LcTrace *trace);

    /* One of the two creates the path, and never replaces anything. */
    const char *written_as; /* for --to */
    const char *ending;     /* to suggest for a name */
    gboolean takes_filter;
    gboolean (*write)(const LcTrace *trace, LcConversion *conversion, GError **error);
    gboolean (*print)(const LcTrace *trace, LcConversion *conversion, LcSink *out, GError **error);
} LcFormat;

/* Sets the source's format and selects its files. */
gboolean lc_format_detect(LcSource *source, GError **error);

/* The most likely format, if it is at least that likely. */
const LcFormat *lc_format_sniff(const char *head, const char *end, const LcReadOptions *options,
                                LcLikeness least);

/* Lists the formats. */
GError *lc_format_unknown_error(const LcSource *source);

const LcFormat *lc_format_find_writer(const char *name, GError **error);

/* Writes a trace; a format of one file takes "-" for standard output. Sets `note` to what was left
 * out, as a sentence, or to NULL. */
gboolean lc_format_write(const LcFormat *format, const LcTrace *trace, LcConversion conversion, char **note,
                         GError **error);
