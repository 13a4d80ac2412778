/* One stream's events become kernel records. */
#include "formats/lc-ctf-private.h"

#define PERF_INTERRUPT_FLAGS 0x18
#define BATCH_SIZE 1024

/* What all events of one class have in common. */
typedef struct {
    LcStringId name;
    LcStringId call; /* for a system call: its name */
    LcKernelType type;
    guint32 site;
    LcRole segment_role; /* if it may carry TCP's header */
    gboolean is_linked;
    gboolean is_plain; /* no field of its payload means anything to us */
    const char *text;
} Class;

struct LcCtfDecoder {
    const LcCtfSettings *settings;
    LcCtfStream *stream;
    LcNames names;
    LcMap classes;
    LcCtfFields fields;
    LcCtfBatch *batch;
    gboolean awaits_switch;
    gint16 cpu;
    char cpu_text[8];
    gint64 now;
};

static const char *after_prefix(const char *name, const char *prefix)
{
    return g_str_has_prefix(name, prefix) ? name + strlen(prefix) : NULL;
}

static void classify_call(LcCtfDecoder *decoder, Class *class)
{
    const char *name = class->text + (g_str_has_prefix(class->text, "compat_") ? strlen("compat_") : 0);
    const char *call = after_prefix(name, "syscall_entry_");

    call = call ? call : after_prefix(name, "sys_");
    if (call != NULL) {
        class->type = LC_KERNEL_CALL_ENTRY;
        class->call = lc_names_intern(&decoder->names, call, strlen(call));
    } else if (g_str_has_prefix(name, "syscall_exit_") || strcmp(name, "exit_syscall") == 0) {
        class->type = LC_KERNEL_CALL_EXIT;
    }
}

static const Class *find_class(LcCtfDecoder *decoder, const bt_event_class *event_class)
{
    static const char *const sending[] = {"inet_sock_local_out", "net_dev_queue", NULL};
    static const char *const receiving[] = {"inet_sock_local_in", "net_if_receive_skb", "netif_receive_skb",
                                            NULL};
    Class *class = lc_map_get_pointer(&decoder->classes, (guintptr)event_class);

    if (G_LIKELY(class != NULL))
        return class;

    const char *name = bt_event_class_get_name(event_class) ? bt_event_class_get_name(event_class) : "";
    const bt_field_class *payload = bt_event_class_borrow_payload_field_class_const(event_class);
    class = g_new(Class, 1);
    *class = (Class){.name = lc_names_intern(&decoder->names, name, strlen(name)),
                     .type = lc_kernel_type_of(name, strlen(name)),
                     .site = GPOINTER_TO_UINT(g_hash_table_lookup(decoder->stream->trace->sites, name)),
                     .segment_role = g_strv_contains(sending, name)     ? LC_ROLE_GIVE
                                     : g_strv_contains(receiving, name) ? LC_ROLE_TAKE
                                                                        : LC_ROLE_NONE,
                     .text = name};
    class->is_plain = (class->type == LC_KERNEL_PLAIN || class->type == LC_KERNEL_INTERRUPT_EXIT) &&
                      (payload == NULL ||
                       bt_field_class_structure_borrow_member_by_name_const(payload, "perf_tid") == NULL);
    classify_call(decoder, class);
    for (guint i = 0; i < decoder->settings->links->len; i++) {
        GStrv link = decoder->settings->links->pdata[i];

        class->is_linked |= strcmp(link[0], name) == 0 || strcmp(link[2], name) == 0;
    }
    lc_map_set_pointer(&decoder->classes, (guintptr)event_class, class);
    return class;
}

static inline gint32 read_id(const char *value)
{
    guint32 number = 0;

    for (const char *at = value; (guchar)(*at - '0') < 10; at++)
        number = number * 10 + (guint32)(*at - '0');
    return *value == '-' ? LC_UNKNOWN_ID : (gint32)(number & G_MAXINT32);
}

static LcStringId intern(LcCtfDecoder *decoder, const char *text)
{
    return lc_names_intern(&decoder->names, text, strlen(text));
}

#define IS(literal) (value - key == sizeof(literal) && memcmp(key, literal, sizeof(literal)) == 0)

/* A thread's number in the whole system comes before that in its namespace. */
static void read_context(LcCtfDecoder *decoder, const char *pairs, LcKernelRecord *record)
{
    const char *key;
    const char *value;

    while (lc_pairs_next(&pairs, &key, &value)) {
        if (IS("tid") || (IS("vtid") && record->tid == LC_UNKNOWN_ID))
            record->tid = read_id(value);
        else if (IS("pid") || (IS("vpid") && record->tgid == LC_UNKNOWN_ID))
            record->tgid = read_id(value);
        else if (IS("procname"))
            record->name = intern(decoder, value);
        else if (IS("ip"))
            decoder->batch->has_addresses = TRUE;
    }
}

/* LTTng calls a thread's number tid, and perf calls it pid. */
static void read_scheduling(LcCtfDecoder *decoder, const char *key, const char *value, LcKernelRecord *record)
{
    gboolean wakes = record->type == LC_KERNEL_WAKING || record->type == LC_KERNEL_WAKEUP;

    if (IS("prev_tid") || IS("prev_pid"))
        record->tid = read_id(value);
    else if (IS("prev_comm"))
        record->name = intern(decoder, value);
    else if (IS("prev_state"))
        record->state = lc_kernel_state_letter(read_id(value));
    else if (IS("next_tid") || IS("next_pid") || IS("child_tid") || (wakes && IS("tid")) ||
             (record->other == LC_UNKNOWN_ID && (IS("child_pid") || (wakes && IS("pid")))))
        record->other = read_id(value);
    else if (IS("next_comm") || IS("child_comm") || (wakes && IS("comm")) ||
             (record->type == LC_KERNEL_INTERRUPT_ENTRY && IS("name")))
        record->other_name = intern(decoder, value);
}

static void read_payload(LcCtfDecoder *decoder, const char *pairs, LcKernelRecord *record)
{
    const char *key;
    const char *value;

    while (lc_pairs_next(&pairs, &key, &value)) {
        if (IS("perf_tid"))
            record->tid = read_id(value);
        else if (IS("perf_pid"))
            record->tgid = read_id(value);
        else if (IS("perf_cpu"))
            record->cpu = (gint16)(read_id(value) & G_MAXINT16);
        else if (IS("common_flags"))
            record->context = g_ascii_strtoull(value, NULL, 0) & PERF_INTERRUPT_FLAGS ? LC_CONTEXT_INTERRUPT
                                                                                      : LC_CONTEXT_THREAD;
        else if (record->type != LC_KERNEL_PLAIN)
            read_scheduling(decoder, key, value, record);
    }
}

/* A segment is known on both hosts by its two sequence numbers and its flags. */
static void read_segment(const char *pairs, LcRole role, LcKernelRecord *record)
{
    const char *key;
    const char *value;
    guint64 sum = 0;
    gboolean is_tcp = FALSE;

    while (lc_pairs_next(&pairs, &key, &value)) {
        key = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
        is_tcp |= strcmp(key, "seq") == 0;
        if (is_tcp && g_strv_contains((const char *[]){"seq", "ack_seq", "flags", NULL}, key))
            sum = lc_key_add(sum, g_ascii_strtoull(value, NULL, 0));
    }
    if (is_tcp) {
        record->key = sum;
        record->role = (guint8)role;
    }
}

/* A number is the same in any base. */
static void read_links(const LcCtfDecoder *decoder, const Class *class, const char *pairs,
                       LcKernelRecord *record)
{
    for (guint i = 0; i < 2 * decoder->settings->links->len; i++) {
        char **end = (GStrv)decoder->settings->links->pdata[i / 2] + (gsize)i % 2 * 2;
        const char *value = strcmp(end[0], class->text) == 0 ? lc_pairs_get(pairs, end[1], NULL) : NULL;
        g_autofree char *decimal =
            value && g_str_has_prefix(value, "0x")
                ? g_strdup_printf("%" G_GUINT64_FORMAT, g_ascii_strtoull(value, NULL, 16))
                : NULL;

        if (value == NULL)
            continue;
        value = decimal ? decimal : value;
        decoder->settings->uses[i] = TRUE;
        g_array_append_vals(decoder->batch->roles,
                            &(LcCtfRole){decoder->batch->n_records - 1, i % 2 ? LC_ROLE_TAKE : LC_ROLE_GIVE,
                                         lc_key_add_text(i / 2, value, strlen(value))},
                            1);
        record->item.kind = i % 2 || record->item.kind == LC_KIND_RECV ? LC_KIND_RECV : LC_KIND_SEND;
        record->item.needs_message = TRUE;
    }
}

static void warn(const LcCtfDecoder *decoder, LcCause cause, guint64 count, const char *detail)
{
    LcWarning warning = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s", detail);

    warning.count = count;
    lc_warning_merge(&decoder->stream->warnings[cause], &warning);
}

static void read_time(LcCtfDecoder *decoder, const bt_message *message, const Class *class, LcItem *item)
{
    gint64 time = 0;

    item->is_untimed = bt_message_event_borrow_stream_class_default_clock_class_const(message) == NULL;
    if (!item->is_untimed &&
        bt_clock_snapshot_get_ns_from_origin(bt_message_event_borrow_default_clock_snapshot_const(message),
                                             &time) != BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK)
        bt_current_thread_clear_error();
    time = CLAMP(time, -LC_LATEST_TIME, LC_LATEST_TIME);
    if (G_UNLIKELY(time < decoder->now))
        warn(decoder, LC_CAUSE_TIME_STEPS_BACK, 1, class->text);
    item->time = decoder->now = MAX(decoder->now, time);
}

static void add_event(LcCtfDecoder *decoder, const bt_message *message)
{
    LcCtfStream *stream = decoder->stream;
    const bt_event *event = bt_message_event_borrow_event_const(message);
    const Class *class = find_class(decoder, bt_event_borrow_class_const(event));
    LcCtfBatch *batch = decoder->batch;
    GString *text = batch->text;
    gsize start = lc_kept_text_begin(text);

    if (G_UNLIKELY(batch->n_records == batch->records->len))
        g_array_set_size(batch->records, batch->n_records + 64);

    LcKernelRecord *record = &g_array_index(batch->records, LcKernelRecord, batch->n_records++);
    *record = (LcKernelRecord){
        .item = {.type = LC_ITEM_EVENT, .kind = LC_KIND_OTHER, .name = class->name, .site = class->site},
        .tid = LC_UNKNOWN_ID,
        .tgid = LC_UNKNOWN_ID,
        .other = LC_UNKNOWN_ID,
        .other_name = class->call,
        .cpu = decoder->cpu,
        .type = (guint8) class->type,
        .is_key_shared = TRUE};
    read_time(decoder, message, class, &record->item);
    lc_ctf_add_fields(&decoder->fields, text, bt_event_borrow_payload_field_const(event));
    if (!class->is_plain && text->len > start)
        read_payload(decoder, text->str + start, record);
    if (class->segment_role != LC_ROLE_NONE && text->len > start)
        read_segment(text->str + start, class->segment_role, record);

    gsize context = text->len;
    lc_ctf_add_fields(&decoder->fields, text, bt_event_borrow_common_context_field_const(event));
    lc_ctf_add_fields(&decoder->fields, text, bt_event_borrow_specific_context_field_const(event));
    if (text->len > context)
        read_context(decoder, text->str + context, record);
    if (class->is_linked && text->len > start)
        read_links(decoder, class, text->str + start, record);
    if (decoder->cpu != LC_UNKNOWN_ID)
        LC_PAIRS_ADD(text, "cpu", decoder->cpu_text, sizeof decoder->cpu_text);
    record->item.text = lc_kept_text_end(text, start) & LC_KEPT_MASK;
    if (record->type == LC_KERNEL_SWITCH && decoder->awaits_switch) {
        decoder->awaits_switch = FALSE;
        stream->cpu = record->cpu;
        stream->first_tid = record->tid;
    }
}

static void begin_packet(LcCtfDecoder *decoder, const bt_message *message)
{
    g_autoptr(GString) pairs = g_string_new(NULL);

    lc_ctf_add_fields(
        &decoder->fields, pairs,
        bt_packet_borrow_context_field_const(bt_message_packet_beginning_borrow_packet_const(message)));

    gint64 cpu = lc_pairs_get_number(pairs->str, "cpu_id", LC_UNKNOWN_ID);
    decoder->cpu = (gint16)(cpu >= 0 && cpu <= G_MAXINT16 ? cpu : LC_UNKNOWN_ID);
    g_snprintf(decoder->cpu_text, sizeof decoder->cpu_text, "%d", decoder->cpu);
}

static void note_loss(const LcCtfDecoder *decoder, const bt_message *message, gboolean is_of_packets)
{
    guint64 count = 0;
    bt_property_availability is_known = is_of_packets
                                            ? bt_message_discarded_packets_get_count(message, &count)
                                            : bt_message_discarded_events_get_count(message, &count);
    g_autofree char *detail =
        g_strdup_printf("%s=%" G_GUINT64_FORMAT, is_of_packets ? "packets" : "events", count);

    warn(decoder, LC_CAUSE_LOST_EVENTS, 1, is_known == BT_PROPERTY_AVAILABILITY_AVAILABLE ? detail : "?");
}

/* The first switch tells who ran before it, so the first batch goes on to there. */
static void begin_stream(LcCtfDecoder *decoder, const bt_stream *stream)
{
    const bt_stream_class *class = bt_stream_borrow_class_const(stream);
    g_autofree char *name =
        g_path_get_basename(bt_stream_get_name(stream) ? bt_stream_get_name(stream) : "?");

    g_free(decoder->stream->file);
    decoder->stream->file = g_build_filename(decoder->stream->trace->name, name, NULL);
    for (guint64 i = 0; i < bt_stream_class_get_event_class_count(class); i++) {
        const char *event =
            bt_event_class_get_name(bt_stream_class_borrow_event_class_by_index_const(class, i));

        decoder->awaits_switch |=
            event != NULL && lc_kernel_type_of(event, strlen(event)) == LC_KERNEL_SWITCH;
    }
}

static void take_message(LcCtfDecoder *decoder, const bt_message *message)
{
    bt_message_type type = bt_message_get_type(message);

    if (type == BT_MESSAGE_TYPE_EVENT)
        add_event(decoder, message);
    else if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING)
        begin_stream(decoder, bt_message_stream_beginning_borrow_stream_const(message));
    else if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING)
        begin_packet(decoder, message);
    else if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS || type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
        note_loss(decoder, message, type == BT_MESSAGE_TYPE_DISCARDED_PACKETS);
    bt_message_put_ref(message);
}

gboolean lc_ctf_decode(LcCtfDecoder *decoder, bt_message_iterator *iterator, LcCtfBatch *batch)
{
    bt_message_iterator_next_status status = BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;

    decoder->batch = batch;
    batch->n_records = 0;
    batch->has_addresses = FALSE;
    g_string_truncate(batch->text, 0);
    g_array_set_size(batch->roles, 0);
    while (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK &&
           (batch->n_records < BATCH_SIZE || decoder->awaits_switch)) {
        bt_message_array_const messages;
        guint64 count = 0;

        status = lc_progress_advance(decoder->settings->progress, 0)
                     ? bt_message_iterator_next(iterator, &messages, &count)
                     : BT_MESSAGE_ITERATOR_NEXT_STATUS_END;
        for (guint64 i = 0; status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK && i < count; i++)
            take_message(decoder, messages[i]);
    }
    if (status < 0) {
        g_autofree char *cause = lc_ctf_take_error();

        warn(decoder, LC_CAUSE_BAD_RECORD, 1, cause);
    }
    return status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;
}

LcCtfDecoder *lc_ctf_decoder_new(const LcCtfSettings *settings, LcCtfStream *stream)
{
    LcCtfDecoder decoder = {settings,
                            stream,
                            {.builder = settings->builder},
                            .fields.prefix = g_string_new(NULL),
                            .cpu = LC_UNKNOWN_ID,
                            .now = G_MININT64};

    return g_memdup2(&decoder, sizeof decoder);
}

void lc_ctf_decoder_free(LcCtfDecoder *decoder)
{
    lc_names_clear(&decoder->names);
    lc_map_clear(&decoder->classes, g_free);
    g_string_free(decoder->fields.prefix, TRUE);
    lc_map_clear(&decoder->fields.plans, g_free);
    g_free(decoder);
}

LcCtfBatch *lc_ctf_batch_new(void)
{
    LcCtfBatch batch = {.records = g_array_new(FALSE, FALSE, sizeof(LcKernelRecord)),
                        .text = g_string_new(NULL),
                        .roles = g_array_new(FALSE, FALSE, sizeof(LcCtfRole))};

    return g_memdup2(&batch, sizeof batch);
}

void lc_ctf_batch_free(LcCtfBatch *batch)
{
    g_array_unref(batch->records);
    g_string_free(batch->text, TRUE);
    g_array_unref(batch->roles);
    g_free(batch);
}
