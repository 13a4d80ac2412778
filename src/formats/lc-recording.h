/* Lightcone's own recordings; doc/recording-format.md has the layout. */
#pragma once

#include "formats/lc-format.h"
#include "formats/lc-recording-layout.h"

gboolean lc_recording_detect(LcSource *source);
void lc_recording_read(const LcSource *source, LcBuilder *builder, LcProgress *progress);

gboolean lc_recording_is_rank_file(const char *name);

/* Reads a header from the input, in this machine's byte order. Returns FALSE if it is none. */
gboolean lc_recording_take_header(LcInput *input, LcRecordingHeader *header);

/* Reads the fields of records. After the first that is cut off, all are 0. */
typedef struct {
    LcInput *input;
    gboolean is_cut;
} LcFields;

guint64 lc_fields_take_slowly(LcFields *fields);

LC_ALWAYS_INLINE guint64 lc_fields_take(LcFields *fields)
{
    const guint8 *at = fields->input->next;

    if (G_UNLIKELY(fields->input->end - at < 2 || (at[0] & at[1] & 0x80)))
        return lc_fields_take_slowly(fields);

    guint more = at[0] >> 7;
    fields->input->next += 1 + more;
    return (at[0] & 0x7fU) | (((guint)at[1] << 7) & (0 - more));
}

char *lc_fields_take_text(LcFields *fields);

/* A place that an MPI call was made from. */
typedef struct {
    guint64 previous; /* the offset of the site record before it, or 0 */
    char *call;
    char *module; /* a program or library; with a line, a source file */
    char *build_id;
    guint64 address;
    guint64 line;
} LcSite;

void lc_site_take(LcSite *site, LcFields *fields);
void lc_site_clear(LcSite *site);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcSite, lc_site_clear)
