#include "support/lc-ctf-writer.h"

#define PACKET_SIZE 262144
#define HEADER_SIZE 56

/* A field with a quote in front is a string, and one with an x is shown in hexadecimal. */
static const char *const classes[][9] = {
    {"sched_switch", "'prev_comm", "prev_tid", "prev_prio", "prev_state", "'next_comm", "next_tid",
     "next_prio"},
    {"sched_wakeup", "'comm", "tid", "prio", "target_cpu"},
    {"syscall_entry_read", "fd", "xbuf", "count"},
    {"syscall_exit_read", "ret"},
    {"irq_handler_entry", "irq", "'name"},
    {"irq_handler_exit", "irq", "ret"},
    {"inet_sock_local_out", "xseq", "xack_seq", "xflags"},
    {"inet_sock_local_in", "xseq", "xack_seq", "xflags"},
    {"app:send", "id"},
    {"app:relay", "xfrom", "to"},
    {"app:recv", "id"},
};

struct LcCtfWriter {
    LcSink *out;
    GByteArray *packet;
    guint64 first;
    guint64 last;
    guint32 cpu;
};

void lc_ctf_write_metadata(const char *folder, const char *host, const char *more)
{
    g_autofree char *path = g_build_filename(folder, "metadata", NULL);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(
        text,
        "/* CTF 1.8 */\n"
        "typealias integer { size = 8; align = 8; } := u8;\n"
        "typealias integer { size = 32; align = 8; } := u32;\n"
        "typealias integer { size = 32; align = 8; base = 16; } := x32;\n"
        "typealias integer { size = 64; align = 8; } := u64;\n"
        "trace { major = 1; minor = 8; uuid = \"30313233-3435-3637-3839-616263646566\"; byte_order = le;\n"
        "  packet.header := struct { u32 magic; u8 uuid[16]; }; };\n"
        "env { hostname = \"%s\"; };\n"
        "clock { name = slow; freq = 1000; offset_s = 5; absolute = TRUE; };\n"
        "typealias integer { size = 64; align = 8; map = clock.slow.value; } := time;\n"
        "stream { event.header := struct { u8 id; time timestamp; };\n"
        "  packet.context := struct { time timestamp_begin; time timestamp_end; u64 content_size; u64 "
        "packet_size; u32 cpu_id; }; };\n",
        host);
    for (gsize id = 0; id < G_N_ELEMENTS(classes); id++) {
        g_string_append_printf(text, "event { name = \"%s\"; id = %zu; fields := struct {", classes[id][0],
                               id);
        for (const char *const *field = classes[id] + 1; *field != NULL; field++)
            g_string_append_printf(text, " %s _%s;",
                                   **field == '\''  ? "string"
                                   : **field == 'x' ? "x32"
                                                    : "u32",
                                   *field + (**field == '\'' || **field == 'x'));
        g_string_append(text, " }; };\n");
    }
    g_mkdir_with_parents(folder, 0777);
    g_assert_true(g_file_set_contents(path, g_string_append(text, more)->str, -1, NULL));
}

LcCtfWriter *lc_ctf_writer_new(const char *folder, guint cpu)
{
    g_autofree char *path = g_strdup_printf("%s/cpu%u", folder, cpu);
    LcCtfWriter writer = {
        .out = lc_sink_new_file(path, 0666, NULL), .packet = g_byte_array_new(), .cpu = cpu};

    g_assert_nonnull(writer.out);
    return g_memdup2(&writer, sizeof writer);
}

static void write_packet(LcCtfWriter *writer)
{
    guint64 bits = ((guint64)writer->packet->len + HEADER_SIZE) * 8;
    guint64 context[] = {GUINT64_TO_LE(writer->first), GUINT64_TO_LE(writer->last), GUINT64_TO_LE(bits),
                         GUINT64_TO_LE(bits)};

    lc_sink_print(writer->out, "\xc1\x1f\xfc\xc1"
                               "0123456789abcdef");
    lc_sink_write(writer->out, context, sizeof context);
    lc_sink_write(writer->out, &(guint32){GUINT32_TO_LE(writer->cpu)}, sizeof(guint32));
    lc_sink_write(writer->out, writer->packet->data, writer->packet->len);
    g_byte_array_set_size(writer->packet, 0);
}

void lc_ctf_writer_add(LcCtfWriter *writer, guint64 time, const char *format, ...)
{
    char text[256];
    char *rest = text;
    va_list arguments;
    guint8 id = 0;

    va_start(arguments, format);
    g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *name = strsep(&rest, " "); strcmp(classes[id][0], name) != 0;)
        g_assert_cmpuint(++id, <, G_N_ELEMENTS(classes));
    if (writer->packet->len > PACKET_SIZE)
        write_packet(writer);
    writer->first = writer->packet->len == 0 ? time : writer->first;
    writer->last = time;
    g_byte_array_append(writer->packet, &id, 1);
    g_byte_array_append(writer->packet, (const guint8 *)&(guint64){GUINT64_TO_LE(time)}, sizeof time);
    for (const char *const *field = classes[id] + 1; *field != NULL; field++) {
        const char *value = strsep(&rest, " ");
        guint32 number = GUINT32_TO_LE((guint32)g_ascii_strtoull(value, NULL, 10));

        if (**field == '\'')
            g_byte_array_append(writer->packet, (const guint8 *)value, (guint)strlen(value) + 1);
        else
            g_byte_array_append(writer->packet, (const guint8 *)&number, sizeof number);
    }
}

void lc_ctf_writer_close(LcCtfWriter *writer)
{
    write_packet(writer);
    g_assert_true(lc_sink_commit(writer->out, NULL));
    lc_sink_free(writer->out);
    g_byte_array_unref(writer->packet);
    g_free(writer);
}
