#include "formats/lc-nope.h"

#include "base/lc-parallel.h"
#include "trace/lc-pairs.h"
#include "trace/lc-process-writer.h"

#define MAX_TEXT ((guint32)16 << 20)

typedef struct {
    LcBuilder *builder;
    LcStringId calls[256];
    LcStringId switch_call;
    LcStringId array_call;
    LcProcessWriter *writers[LC_MAX_WORKERS];
} Reader;

/* One rank's file. */
typedef struct {
    Reader *reader;
    LcInput *input;
    LcProcessWriter *writer;
    guint32 rank;
    guint status;
    gint64 time;
    LcStringId source_file;
    GString *pairs;
    LcWarning backwards;
} File;

/* "trace", anything, a dot and digits. Returns the digits. */
static const char *find_rank(const char *name)
{
    const char *dot = strrchr(name, '.');

    if (g_ascii_strncasecmp(name, "trace", 5) != 0 || dot == NULL || dot[1] == '\0')
        return NULL;
    return dot[1 + strspn(dot + 1, "0123456789")] == '\0' ? dot + 1 : NULL;
}

static gboolean is_rank_file(const char *name)
{
    return find_rank(name) != NULL;
}

gboolean lc_nope_detect(LcSource *source)
{
    return lc_source_select(source, is_rank_file);
}

/* Reports the record at `next`. Returns FALSE, since it ends the file. */
static gboolean report(File *file, LcCause cause, const char *detail)
{
    if (file->input->failure != NULL) {
        cause = LC_CAUSE_UNREADABLE_FILE;
        detail = file->input->failure;
    }
    LcWarning warning = lc_warning_at(file->rank, lc_process_writer_next_index(file->writer),
                                      lc_input_offset(file->input), "%s", detail);
    lc_builder_warn(file->reader->builder, cause, &warning);
    return FALSE;
}

static gboolean report_number(File *file, LcCause cause, gint64 number)
{
    g_autofree char *detail = g_strdup_printf("%" G_GINT64_FORMAT, number);

    return report(file, cause, detail);
}

static inline gboolean require(File *file, gsize size)
{
    return lc_input_has(file->input, size) || report(file, LC_CAUSE_CUT_FILE, "");
}

LC_ALWAYS_INLINE guint32 take_u32(const guint8 **at, guint status)
{
    guint32 value;

    memcpy(&value, *at, sizeof value);
    *at += sizeof value;
    return status & LC_NOPE_LITTLE_ENDIAN ? GUINT32_FROM_LE(value) : GUINT32_FROM_BE(value);
}

LC_ALWAYS_INLINE gint32 take_i32(const guint8 **at, guint status)
{
    return (gint32)take_u32(at, status);
}

/* The 64-bit time that a 32-bit stamp means, given the time before it. */
LC_ALWAYS_INLINE gint64 unwrap(gint64 previous, guint32 stamp)
{
    gint64 time =
        previous + (guint32)(stamp - (guint32)previous + LC_NOPE_MAX_STEP_BACK) - LC_NOPE_MAX_STEP_BACK;

    return G_UNLIKELY(time < 0) ? stamp : time;
}

LC_ALWAYS_INLINE gsize origin_size(guint status)
{
    return (status & LC_NOPE_SOURCE ? 5U : 0U) + (lc_nope_has_start(status) ? 4U : 0U);
}

/* The fields that all events share: the type byte, then (after one more) source and start. */
LC_ALWAYS_INLINE const guint8 *take_origin(File *file, guint status, LcEvent *event)
{
    const guint8 *at = file->input->next + 2;

    event->flags = file->input->next[0] & LC_NOPE_BLOCKING ? LC_IS_BLOCKING : 0;
    event->offset = lc_input_offset(file->input);
    event->file = file->source_file;
    if (status & LC_NOPE_SOURCE) {
        event->flags |= LC_HAS_LINE;
        event->line = take_i32(&at, status);
        event->column = *at++;
    }
    if (lc_nope_has_start(status)) {
        event->flags |= LC_HAS_START;
        event->start = file->time = unwrap(file->time, take_u32(&at, status));
    }
    return at;
}

static void note_backwards(File *file)
{
    if (file->backwards.count++ == 0)
        file->backwards = lc_warning_at(file->rank, lc_process_writer_next_index(file->writer),
                                        lc_input_offset(file->input), "%s", "");
}

LC_ALWAYS_INLINE void set_stop(File *file, LcEvent *event, guint32 stamp)
{
    event->flags |= LC_HAS_END;
    event->duration = unwrap(event->start, stamp) - event->start;
    if (G_UNLIKELY(event->duration < 0)) {
        event->duration = 0;
        note_backwards(file);
    }
    file->time = event->start + event->duration;
}

/* Without branches: on an irregular trace they would be mispredicted half of the time. */
LC_ALWAYS_INLINE guint32 compare_with_request(const LcEvent *event)
{
    guint32 has_partner = event->partner >= 0;
    guint32 asks = event->kind != LC_KIND_SEND;
    guint32 got_data = (event->kind == LC_KIND_RECV) & has_partner;

    return LC_HAS_WANTED | (asks & has_partner & (event->wanted_partner < 0)) * LC_IS_ANY_SOURCE |
           (asks & (event->wanted_tag == -1)) * LC_IS_ANY_TAG |
           (got_data & (event->size > event->wanted_size)) * LC_IS_TRUNCATED |
           (got_data & (event->size < event->wanted_size)) * LC_IS_SHORT;
}

LC_ALWAYS_INLINE gboolean read_message(File *file, guint status)
{
    static const LcKind kinds[4] = {
        [LC_NOPE_RECEIVE] = LC_KIND_RECV, [LC_NOPE_SEND] = LC_KIND_SEND, [LC_NOPE_TEST] = LC_KIND_TEST};

    if (!require(file, 22 + origin_size(status) + (lc_nope_is_maximum(status) ? 16 : 0)))
        return FALSE;

    guint8 call = file->input->next[1];
    LcEvent event = {.kind = kinds[file->input->next[0] & 3], .call = file->reader->calls[call]};
    const guint8 *at = take_origin(file, status, &event);

    if (lc_nope_is_maximum(status)) {
        event.wanted_partner = take_i32(&at, status);
        event.wanted_tag = take_i32(&at, status);
        event.wanted_size = take_i32(&at, status);
    }
    event.partner = take_i32(&at, status);
    event.tag = take_i32(&at, status);
    event.size = take_i32(&at, status);
    event.clock_lead = (gint64)take_i32(&at, status) - lc_process_writer_next_index(file->writer);
    event.partner_index = take_i32(&at, status) * (gint64)(event.kind != LC_KIND_SEND);
    event.flags |=
        LC_HAS_MESSAGE | LC_HAS_RECORDED_CLOCK | (guint32)((call | 1) == LC_NOPE_SCATTER) * LC_IS_ROOTED;
    if (lc_nope_is_maximum(status)) {
        event.flags |= compare_with_request(&event);
        set_stop(file, &event, take_u32(&at, status));
    }
    lc_process_writer_add(file->writer, &event);
    file->input->next = at;
    return TRUE;
}

static gboolean read_source_file(File *file)
{
    char name[256] = {0};

    if (!require(file, 2) || !require(file, 2 + (gsize)file->input->next[1]))
        return FALSE;
    memcpy(name, file->input->next + 2, file->input->next[1]);
    file->source_file = lc_process_writer_intern(file->writer, name);
    file->input->next += 2 + file->input->next[1];
    return TRUE;
}

/* `size` is how far into the record the string starts, and then how far it reaches. */
static gboolean read_array_label(File *file, gsize *size, const char *key)
{
    gsize start = *size;

    do {
        if (*size - start > MAX_TEXT)
            return report_number(file, LC_CAUSE_ABSURD_LENGTH, (gint64)(*size - start));
        if (!require(file, ++*size))
            return FALSE;
    } while (file->input->next[*size - 1] != '\0');
    lc_pairs_add(file->pairs, key, (const char *)file->input->next + start);
    return TRUE;
}

static gboolean read_array_shape(File *file, gsize *size)
{
    if (!require(file, *size + 8))
        return FALSE;

    const guint8 *at = file->input->next + *size;
    gint32 dimensions = take_i32(&at, file->status);
    if (dimensions < 0 || dimensions > LC_NOPE_MAX_DIMENSIONS)
        return report_number(file, LC_CAUSE_ABSURD_LENGTH, dimensions);
    lc_pairs_add_number(file->pairs, "dimensions", dimensions);
    lc_pairs_add_number(file->pairs, "process_dimensions", take_i32(&at, file->status));

    gsize lists_start = *size + 8;
    *size = lists_start + G_N_ELEMENTS(lc_nope_list_keys) * (gsize)dimensions * 4;
    if (!require(file, *size))
        return FALSE;
    at = file->input->next + lists_start;
    for (gsize list = 0; list < G_N_ELEMENTS(lc_nope_list_keys); list++) {
        g_autoptr(GString) numbers = g_string_new(NULL);

        for (gint32 i = 0; i < dimensions; i++)
            g_string_append_printf(numbers, i > 0 ? ",%d" : "%d", take_i32(&at, file->status));
        lc_pairs_add(file->pairs, lc_nope_list_keys[list], numbers->str);
    }
    return read_array_label(file, size, "label_1") && read_array_label(file, size, "label_2");
}

static gboolean read_monitor(File *file)
{
    guint status = file->status;
    gsize size = 24 + origin_size(status);

    if (!require(file, 2))
        return FALSE;

    guint subtype = file->input->next[1];
    if (subtype != LC_NOPE_SWITCH && subtype != LC_NOPE_ARRAY) {
        g_autofree char *type = g_strdup_printf("%d/%u", LC_NOPE_MONITOR, subtype);
        return report(file, LC_CAUSE_UNKNOWN_RECORD, type);
    }
    if (!require(file, size))
        return FALSE;

    LcEvent event = {
        .kind = LC_KIND_OTHER,
        .call = subtype == LC_NOPE_ARRAY ? file->reader->array_call : file->reader->switch_call,
        .partner = LC_NO_PARTNER,
    };
    const guint8 *at = take_origin(file, status, &event);
    char reserved[11] = {0};

    for (gsize i = 0; i < 10; i++)
        reserved[i] = "0123456789abcdef"[at[i / 2] >> (i % 2 ? 0 : 4) & 15];
    at += 5;
    g_string_truncate(file->pairs, 0);
    lc_pairs_add_number(file->pairs, "data_size", take_i32(&at, status));
    lc_pairs_add_number(file->pairs, "elements", take_i32(&at, status));
    if (lc_nope_has_start(status))
        set_stop(file, &event, take_u32(&at, status));
    else
        lc_pairs_add_number(file->pairs, "stop_time", take_u32(&at, status));
    lc_pairs_add_number(file->pairs, "element_type", *at++);
    lc_pairs_add_number(file->pairs, "element_size", take_i32(&at, status));
    if (subtype == LC_NOPE_ARRAY && !read_array_shape(file, &size))
        return FALSE;
    lc_pairs_add(file->pairs, "reserved", reserved);
    lc_process_writer_attach(file->writer, &event, file->pairs);
    lc_process_writer_add(file->writer, &event);
    file->input->next += size;
    return TRUE;
}

/* Zeros may pad the file. Anything else may be events behind a hole, which users should know. */
static gboolean read_end(File *file)
{
    do
        file->input->next++;
    while (lc_input_has(file->input, 1) && *file->input->next == 0);
    if (lc_input_has(file->input, 1) || file->input->failure != NULL)
        report(file, LC_CAUSE_DATA_AFTER_END, "");
    return FALSE;
}

static gboolean read_rare_record(File *file, guint type)
{
    if (type == LC_NOPE_FILE)
        return read_source_file(file);
    if (type == LC_NOPE_MONITOR)
        return read_monitor(file) && !lc_builder_is_aborted(file->reader->builder);
    return type == LC_NOPE_END ? read_end(file) : report_number(file, LC_CAUSE_UNKNOWN_RECORD, type);
}

LC_ALWAYS_INLINE void read_records(File *file, guint status)
{
    while (lc_input_has(file->input, 1)) {
        guint type = *file->input->next & ~(guint)LC_NOPE_BLOCKING;
        gboolean is_message = type >= LC_NOPE_RECEIVE && type <= LC_NOPE_TEST;

        if (!(G_LIKELY(is_message) ? read_message(file, status) : read_rare_record(file, type)))
            return;
        if (G_UNLIKELY(file->writer->n_rows == 0) && lc_builder_is_aborted(file->reader->builder))
            return;
    }
    if (file->input->failure != NULL)
        report(file, LC_CAUSE_UNREADABLE_FILE, "");
}

/* Each layout gets a loop of its own, with its choices made by the compiler. */
static void read_body(File *file)
{
    guint layout = file->status & (LC_NOPE_LITTLE_ENDIAN | LC_NOPE_SOURCE);

    if (lc_nope_has_start(file->status))
        layout |= file->status & LC_NOPE_AMOUNT_MASK;

#define LAYOUT(status)                \
    case (status):                    \
        read_records(file, (status)); \
        break;
#define AMOUNTS(status) LAYOUT(status) LAYOUT((status) | LC_NOPE_MEDIUM) LAYOUT((status) | LC_NOPE_MAXIMUM)
    switch (layout) {
        AMOUNTS(0)
        AMOUNTS(LC_NOPE_SOURCE)
        AMOUNTS(LC_NOPE_LITTLE_ENDIAN)
        AMOUNTS(LC_NOPE_LITTLE_ENDIAN | LC_NOPE_SOURCE)
    default:
        g_assert_not_reached();
    }
}

static gboolean read_header_text(File *file, const char *key)
{
    if (!lc_input_has(file->input, 4))
        return report(file, LC_CAUSE_BAD_HEADER, "");

    const guint8 *at = file->input->next;
    guint32 length = take_u32(&at, file->status);
    if (length > MAX_TEXT || !lc_input_has(file->input, 4 + (gsize)length))
        return report_number(file, LC_CAUSE_ABSURD_LENGTH, (gint32)length);

    /* Zero bytes may end the text, or separate arguments. */
    g_autofree char *text = g_malloc0((gsize)length + 1);
    for (guint32 i = 0; i < length; i++)
        text[i] = (char)(file->input->next[4 + i] ? file->input->next[4 + i] : ' ');
    lc_pairs_add(file->pairs, key, g_strchomp(text));
    file->input->next += 4 + length;
    return TRUE;
}

static void describe_status(GString *pairs, guint status)
{
    static const char *const levels[] = {"functions", "macros", "assembler", "traps"};
    static const char *const amounts[] = {"minimum", "medium", "minimum", "maximum"};

    lc_pairs_add_number(pairs, "status", status);
    lc_pairs_add(pairs, "byte_order", status & LC_NOPE_LITTLE_ENDIAN ? "little" : "big");
    lc_pairs_add(pairs, "traced", status & LC_NOPE_WHOLE_RUN ? "whole" : "part");
    lc_pairs_add(pairs, "source_lines", status & LC_NOPE_SOURCE ? "yes" : "no");
    lc_pairs_add(pairs, "monitor_level", levels[(status & LC_NOPE_LEVEL_MASK) >> 3]);
    lc_pairs_add(pairs, "data_amount", amounts[(status & LC_NOPE_AMOUNT_MASK) >> 1]);
    lc_pairs_add(pairs, "machine", status & LC_NOPE_PARSYTEC ? "Parsytec" : "nCUBE");
}

static gboolean read_header(File *file)
{
    if (!lc_input_has(file->input, 5))
        return report(file, LC_CAUSE_BAD_HEADER, "");

    const guint8 *at = file->input->next;
    guint status = file->status = at[4];
    gint32 version = take_i32(&at, status);

    file->input->next += 5;
    if (!read_header_text(file, "program") || !read_header_text(file, "arguments"))
        return FALSE;
    if (!lc_input_has(file->input, 32))
        return report(file, LC_CAUSE_BAD_HEADER, "");
    lc_pairs_add_number(file->pairs, "version", version);
    describe_status(file->pairs, status);
    at = file->input->next;
    for (gsize i = 0; i < G_N_ELEMENTS(lc_nope_setting_keys); i++)
        lc_pairs_add_number(file->pairs, lc_nope_setting_keys[i], take_i32(&at, status));

    guint64 first = take_u32(&at, status);
    guint64 second = take_u32(&at, status);
    lc_pairs_add_number(
        file->pairs, "run_start",
        (gint64)(status & LC_NOPE_LITTLE_ENDIAN ? second << 32 | first : first << 32 | second));
    g_string_append_len(file->writer->process->properties, file->pairs->str, (gssize)file->pairs->len);
    file->input->next = at;
    if (!(status & LC_NOPE_WHOLE_RUN)) {
        LcWarning partial = lc_warning_at(file->rank, LC_NO_EVENT, 4, "%s", "");
        lc_builder_warn(file->reader->builder, LC_CAUSE_PARTIAL_RUN, &partial);
    }
    return TRUE;
}

static gboolean read_rank(LcInput *input, guint worker, gpointer data)
{
    Reader *reader = data;
    guint64 rank = g_ascii_strtoull(find_rank(input->name), NULL, 10);
    g_autoptr(GString) pairs = g_string_sized_new(512);

    if (reader->writers[worker] == NULL)
        reader->writers[worker] = lc_process_writer_new(reader->builder);
    if (!lc_process_writer_begin(reader->writers[worker], rank, input->name))
        return FALSE;

    File file = {.reader = reader,
                 .input = input,
                 .writer = reader->writers[worker],
                 .rank = (guint32)rank,
                 .pairs = pairs};
    if (read_header(&file)) {
        read_body(&file);
        lc_builder_warn(reader->builder, LC_CAUSE_TIME_BACKWARDS, &file.backwards);
    }
    return !lc_builder_is_aborted(reader->builder);
}

void lc_nope_read(const LcSource *source, LcBuilder *builder, LcProgress *progress)
{
    Reader reader = {.builder = builder};

    reader.switch_call = lc_builder_intern(builder, LC_NOPE_SWITCH_CALL);
    reader.array_call = lc_builder_intern(builder, LC_NOPE_ARRAY_CALL);
    for (guint code = 0; code < G_N_ELEMENTS(reader.calls); code++) {
        g_autofree char *name = lc_nope_call_name((guint8)code);
        reader.calls[code] = lc_builder_intern(builder, name);
    }

    lc_source_read(source, read_rank, &reader, builder, progress);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++)
        g_clear_pointer(&reader.writers[worker], lc_process_writer_free);
}
