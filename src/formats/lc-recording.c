/* The pieces that a recording's files are made of. */
#include "formats/lc-recording.h"

#include "formats/lc-recording-sources.h"

#define LONGEST_TEXT (1U << 20)

G_STATIC_ASSERT(sizeof(LcRecordingHeader) == 64);

gboolean lc_recording_is_rank_file(const char *name)
{
    return g_str_has_suffix(name, LC_RECORDING_SUFFIX) && *name != '.';
}

static gboolean is_part(const char *name)
{
    return lc_recording_is_rank_file(name) || lc_sources_is_file(name);
}

gboolean lc_recording_detect(LcSource *source)
{
    return lc_source_select(source, is_part);
}

gboolean lc_recording_take_header(LcInput *input, LcRecordingHeader *header)
{
    if (!lc_input_has(input, sizeof *header))
        return FALSE;
    memcpy(header, input->next, sizeof *header);
    input->next += sizeof *header;
    header->version = GUINT32_FROM_LE(header->version);
    header->state = GUINT32_FROM_LE(header->state);
    header->run = GUINT64_FROM_LE(header->run);
    header->rank = GUINT32_FROM_LE(header->rank);
    header->n_ranks = GUINT32_FROM_LE(header->n_ranks);
    header->start = GUINT64_FROM_LE(header->start);
    header->length = GUINT64_FROM_LE(header->length);
    header->last_site = GUINT64_FROM_LE(header->last_site);
    header->n_threads = GUINT32_FROM_LE(header->n_threads);
    return memcmp(header->magic, LC_RECORDING_MAGIC, sizeof header->magic) == 0;
}

guint64 lc_fields_take_slowly(LcFields *fields)
{
    guint64 number = 0;

    for (guint shift = 0; shift < 64 && lc_input_has(fields->input, 1); shift += 7) {
        guint8 byte = *fields->input->next++;

        number |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    fields->is_cut = TRUE;
    return 0;
}

char *lc_fields_take_text(LcFields *fields)
{
    guint64 length = lc_fields_take(fields);

    if (length > LONGEST_TEXT || !lc_input_has(fields->input, length)) {
        fields->is_cut = TRUE;
        return g_strdup("");
    }
    fields->input->next += length;
    return g_strndup((const char *)fields->input->next - length, length);
}

void lc_site_take(LcSite *site, LcFields *fields)
{
    site->previous = lc_fields_take(fields);
    site->call = lc_fields_take_text(fields);
    site->module = lc_fields_take_text(fields);
    site->build_id = lc_fields_take_text(fields);
    site->address = lc_fields_take(fields);
    site->line = lc_fields_take(fields);
}

void lc_site_clear(LcSite *site)
{
    g_free(site->call);
    g_free(site->module);
    g_free(site->build_id);
}
