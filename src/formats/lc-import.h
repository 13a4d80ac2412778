/* The formats that are read into a timeline. Their files may be packed, lie within each other, and
 * make one trace together. */
#pragma once

#include "base/lc-json.h"
#include "formats/lc-read-options.h"
#include "formats/lc-source.h"
#include "timeline/lc-timeline.h"

/* How much of a file is looked at to tell its format. */
#define LC_HEAD_SIZE ((gsize)1 << 20)

typedef enum { LC_UNLIKE, LC_POSSIBLE, LC_LIKELY, LC_CERTAIN, LC_DEMANDED } LcLikeness;

typedef struct {
    LcBuilder *builder;
    LcTimeline *timeline;
    const LcReadOptions *options;
    LcProgress *progress;
    const char *folder; /* that `file` lies in; may be empty */
    char *file;
    gboolean has_several_files;
    gboolean is_picky;   /* a file was not asked for by name, so a doubtful one is passed over */
    guint n_found;       /* the traces so far */
    guint depth;         /* within other traces */
    gint64 kernel_shift; /* from a kernel's clock to that of the trace around it */
    gpointer log;        /* what the ShiViz reader has gathered */
    GPtrArray *formats;  /* their names */
} LcImport;

/* Makes a source's file, or its folder's files, the trace. */
void lc_import_select(LcSource *source);

/* Reads a chain of sources. Reports as a format's `read` does. */
void lc_import_read(const LcSource *source, const LcReadOptions *options, LcBuilder *builder,
                    LcProgress *progress);

/* Reads a file that lies within a trace, if it is in a known format. An LcUnpackedFunc for the import. */
gboolean lc_import_inner(LcInput *input, gpointer data);

/* Warns of a place in the current file. `line` counts from 1, and may be 0. */
void lc_import_warn(const LcImport *import, LcCause cause, gint64 offset, guint64 line,
                    const char *detail_format, ...) G_GNUC_PRINTF(5, 6);
void lc_import_pass_on(const LcImport *import, LcCause cause, const LcWarning *warning);

/* Ends the build with "FILE: message". */
void lc_import_fail(const LcImport *import, LcError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds a member of a JSON object as a pair. */
void lc_import_add_member(GString *pairs, const LcJson *member);

void lc_import_plain_line_ends(GString *text);

/* The rest of a text file, with plain line ends; or NULL. */
GString *lc_import_read_text(LcInput *input);

/* The end of the line at `text`: its line feed, or `end`. */
static inline const char *lc_line_end(const char *text, const char *end)
{
    const char *feed = memchr(text, '\n', (gsize)(end - text));

    return feed ? feed : end;
}

static inline const char *lc_skip_space(const char *text, const char *end)
{
    while (text < end && g_ascii_isspace(*text))
        text++;
    return text;
}

#define LC_BEGINS_WITH(text, end, literal) \
    ((gsize)((end) - (text)) >= sizeof(literal) - 1 && memcmp(text, literal, sizeof(literal) - 1) == 0)
#define LC_FIND(text, end, literal) \
    ((const char *)memmem(text, (gsize)((end) - (text)), literal, sizeof(literal) - 1))
