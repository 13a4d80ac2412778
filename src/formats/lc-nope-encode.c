#include "formats/lc-nope.h"

#include "trace/lc-pairs.h"

/* More than the fixed part of any record. */
#define RECORD_ROOM 64

static void put_i32(guint8 **at, guint status, gint64 value)
{
    guint32 bytes =
        status & LC_NOPE_LITTLE_ENDIAN ? GUINT32_TO_LE((guint32)value) : GUINT32_TO_BE((guint32)value);

    memcpy(*at, &bytes, sizeof bytes);
    *at += sizeof bytes;
}

static void append_i32(GByteArray *out, guint status, gint64 value)
{
    guint8 bytes[4];
    guint8 *at = bytes;

    put_i32(&at, status, value);
    g_byte_array_append(out, bytes, sizeof bytes);
}

static void append_byte(GByteArray *out, gint64 value)
{
    g_byte_array_append(out, &(guint8){(guint8)value}, 1);
}

static void append_counted(GByteArray *out, guint status, const char *text)
{
    append_i32(out, status, (gint64)strlen(text));
    g_byte_array_append(out, (const guint8 *)text, (guint)strlen(text));
}

static void append_terminated(GByteArray *out, const char *text)
{
    g_byte_array_append(out, (const guint8 *)text, (guint)strlen(text) + 1);
}

void lc_nope_encode_header(GByteArray *out, guint status, const char *properties)
{
    gint64 start = lc_pairs_get_number(properties, "run_start", 0);

    append_i32(out, status, lc_pairs_get_number(properties, "version", 1));
    append_byte(out, status);
    append_counted(out, status, lc_pairs_get(properties, "program", ""));
    append_counted(out, status, lc_pairs_get(properties, "arguments", ""));
    for (gsize i = 0; i < G_N_ELEMENTS(lc_nope_setting_keys); i++)
        append_i32(out, status, lc_pairs_get_number(properties, lc_nope_setting_keys[i], 0));
    append_i32(out, status, status & LC_NOPE_LITTLE_ENDIAN ? start : start >> 32);
    append_i32(out, status, status & LC_NOPE_LITTLE_ENDIAN ? start >> 32 : start);
}

void lc_nope_encode_file(GByteArray *out, const char *name)
{
    gsize length = MIN(strlen(name), G_MAXUINT8);

    append_byte(out, LC_NOPE_FILE);
    append_byte(out, (gint64)length);
    /* Of a long path, the end says most. */
    g_byte_array_append(out, (const guint8 *)name + strlen(name) - length, (guint)length);
}

static guint8 *put_origin(guint8 *at, guint status, const LcEvent *event, LcNopeRecord type, guint8 second)
{
    *at++ = (guint8)(type | (event->flags & LC_IS_BLOCKING ? LC_NOPE_BLOCKING : 0));
    *at++ = second;
    if (status & LC_NOPE_SOURCE) {
        put_i32(&at, status, event->line);
        *at++ = (guint8)MIN(event->column, G_MAXUINT8);
    }
    if (lc_nope_has_start(status))
        put_i32(&at, status, event->start);
    return at;
}

void lc_nope_encode_message(GByteArray *out, guint status, const LcEvent *event, guint8 call, guint32 index)
{
    static const LcNopeRecord types[] = {
        [LC_KIND_SEND] = LC_NOPE_SEND, [LC_KIND_RECV] = LC_NOPE_RECEIVE, [LC_KIND_TEST] = LC_NOPE_TEST};
    guint8 record[RECORD_ROOM];
    guint8 *at = put_origin(record, status, event, types[event->kind], call);

    if (lc_nope_is_maximum(status)) {
        gboolean has_wanted = (event->flags & LC_HAS_WANTED) != 0;

        put_i32(&at, status, has_wanted ? event->wanted_partner : event->partner);
        put_i32(&at, status, has_wanted ? event->wanted_tag : event->tag);
        put_i32(&at, status, has_wanted ? event->wanted_size : event->size);
    }
    put_i32(&at, status, event->partner);
    put_i32(&at, status, event->tag);
    put_i32(&at, status, event->size);
    put_i32(&at, status, index + event->clock_lead);
    put_i32(&at, status, event->kind == LC_KIND_SEND ? -1 : event->partner_index);
    if (lc_nope_is_maximum(status))
        put_i32(&at, status, event->start + event->duration);
    g_byte_array_append(out, record, (guint)(at - record));
}

static void append_array_shape(GByteArray *out, guint status, const char *arguments)
{
    gint64 dimensions = lc_pairs_get_number(arguments, "dimensions", 0);

    dimensions = CLAMP(dimensions, 0, LC_NOPE_MAX_DIMENSIONS);
    append_i32(out, status, dimensions);
    append_i32(out, status, lc_pairs_get_number(arguments, "process_dimensions", 0));
    for (gsize list = 0; list < G_N_ELEMENTS(lc_nope_list_keys); list++) {
        char *next = (char *)lc_pairs_get(arguments, lc_nope_list_keys[list], "");

        for (gint64 i = 0; i < dimensions; i++)
            append_i32(out, status, g_ascii_strtoll(next + (*next == ','), &next, 10));
    }
    append_terminated(out, lc_pairs_get(arguments, "label_1", ""));
    append_terminated(out, lc_pairs_get(arguments, "label_2", ""));
}

void lc_nope_encode_monitor(GByteArray *out, guint status, const LcEvent *event, LcNopeSubtype subtype,
                            const char *arguments)
{
    guint64 reserved = g_ascii_strtoull(lc_pairs_get(arguments, "reserved", ""), NULL, 16);
    guint8 record[RECORD_ROOM];
    guint8 *at = put_origin(record, status, event, LC_NOPE_MONITOR, (guint8)subtype);

    for (int shift = 32; shift >= 0; shift -= 8)
        *at++ = (guint8)(reserved >> shift);
    put_i32(&at, status, lc_pairs_get_number(arguments, "data_size", 0));
    put_i32(&at, status, lc_pairs_get_number(arguments, "elements", 0));
    put_i32(&at, status, lc_pairs_get_number(arguments, "stop_time", event->start + event->duration));
    *at++ = (guint8)lc_pairs_get_number(arguments, "element_type", 0);
    put_i32(&at, status, lc_pairs_get_number(arguments, "element_size", 0));
    g_byte_array_append(out, record, (guint)(at - record));
    if (subtype == LC_NOPE_ARRAY)
        append_array_shape(out, status, arguments);
}
