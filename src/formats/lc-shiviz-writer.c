/* Writes what ShiViz takes as an upload: the pattern, an empty line, and the entries. */
#include "base/lc-text.h"
#include "clocks/lc-vector.h"
#include "formats/lc-shiviz.h"

typedef struct {
    const LcTrace *trace;
    GPtrArray *hosts;
    GPtrArray *keys; /* the hosts, as JSON */
    GString *entry;
    GString *scratch;
    LcSink *out;
    GPtrArray *firsts; /* each process's first entry */
} Writer;

/* A host is one word, and no two are alike. */
static void name_hosts(const Writer *writer)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint32 p = 0; p < writer->trace->totals->n_processes; p++) {
        g_autofree char *visible =
            lc_text_visible(lc_trace_string(writer->trace, writer->trace->processes[p].name));
        GString *host = g_string_new(NULL);
        GString *key = g_string_new(NULL);

        for (const char *at = visible; *at != '\0'; at = g_utf8_next_char(at))
            g_string_append_unichar(host, g_unichar_isspace(g_utf8_get_char(at)) ? '_' : g_utf8_get_char(at));
        while (host->len == 0 || g_hash_table_contains(taken, host->str))
            g_string_append_printf(host, "#%u", p);
        lc_text_append_json(key, host->str);
        g_hash_table_add(taken, host->str);
        g_ptr_array_add(writer->hosts, g_string_free(host, FALSE));
        g_ptr_array_add(writer->keys, g_string_free(g_string_append_c(key, ':'), FALSE));
    }
}

static void format_entry(const Writer *writer, const LcOrderedEvent *ordered, const guint32 *vector)
{
    const LcTrace *trace = writer->trace;
    GString *entry =
        g_string_append(g_string_assign(writer->entry, writer->hosts->pdata[ordered->process]), " {");
    const char *call = lc_trace_string(
        trace, (LcStringId)lc_trace_cell(trace, ordered->process, ordered->id, LC_COLUMN_CALL));
    const char *arguments = lc_pairs_join(writer->scratch, lc_trace_event_arguments(trace, ordered->id));
    char number[LC_NUMBER_ROOM];

    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        if (vector[p] > 0)
            g_string_append_c(g_string_append_len(g_string_append(entry, writer->keys->pdata[p]), number,
                                                  lc_put_uint(number, vector[p]) - number),
                              ',');
    }
    g_string_append(g_string_truncate(entry, entry->len - 1), "}\n");
    lc_text_append_visible(entry, *call != '\0' ? call : lc_kind_names[ordered->kind]);
    lc_text_append_visible(g_string_append(entry, *arguments != '\0' ? " " : ""), arguments);
    g_string_append_c(entry, '\n');
}

/* The first entries go in front, so that the hosts keep their order. */
static gboolean write_entries(const Writer *writer, gboolean are_first, LcProgress *progress, GError **error)
{
    const LcTrace *trace = writer->trace;
    guint32 last = are_first ? 0 : G_MAXUINT32;

    for (guint32 p = 0; are_first && p < trace->totals->n_processes; p++)
        last = MAX(last, trace->processes[p].n_events > 0
                             ? lc_trace_lamport(trace, trace->processes[p].first_event)
                             : 0);

    g_autoptr(LcOrder) order = lc_order_new(trace, 1, last, NULL);
    g_autoptr(LcVectorStream) stream = lc_vector_stream_new(trace);
    const LcOrderedEvent *events;
    gsize count = 0;
    while (writer->out->failure == 0 && lc_progress_advance(progress, count) &&
           lc_order_next(order, &events, &count)) {
        for (const LcOrderedEvent *event = events; event < events + count; event++) {
            const guint32 *vector = lc_vector_stream_step(stream, event, error);

            if (vector == NULL)
                return FALSE;
            if ((event->id == trace->processes[event->process].first_event) != are_first)
                continue;
            format_entry(writer, event, vector);
            if (are_first)
                writer->firsts->pdata[event->process] = g_strdup(writer->entry->str);
            else
                lc_sink_write(writer->out, writer->entry->str, writer->entry->len);
        }
    }
    return TRUE;
}

gboolean lc_shiviz_print(const LcTrace *trace, LcConversion *conversion, LcSink *out, GError **error)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) entry = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Writer writer = {trace, hosts, keys, entry, scratch, out, firsts};

    name_hosts(&writer);
    g_ptr_array_set_size(firsts, (int)hosts->len);
    lc_sink_print(out, "(?<host>\\S*) (?<clock>{.*})\\n(?<event>.*)\n\n");
    if (!write_entries(&writer, TRUE, NULL, error))
        return FALSE;
    for (guint p = 0; p < firsts->len; p++)
        lc_sink_print(out, firsts->pdata[p] ? firsts->pdata[p] : "");
    lc_conversion_lose(conversion, trace->totals->has_time, _("times"));
    lc_conversion_lose(conversion, trace->totals->n_marks,
                       _("slices, counters and all else that is no event"));
    lc_progress_begin(conversion->progress, _("Writing"), trace->totals->n_events);
    return write_entries(&writer, FALSE, conversion->progress, error);
}
