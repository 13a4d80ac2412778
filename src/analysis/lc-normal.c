#include "analysis/lc-normal.h"

#include "analysis/lc-loose-ends.h"
#include "analysis/lc-profile.h"
#include "base/lc-text.h"
#include "trace/lc-pairs.h"

#define KEPT_FLAGS (LC_HAS_MESSAGE | LC_IS_ANY_SOURCE | LC_IS_ANY_TAG | LC_IS_CANCELLED | LC_IS_UNFINISHED)
#define LEAST_ADDRESS_DIGITS 6

GHashTable *lc_normal_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

const char **lc_normal_names_list(GHashTable *known, const LcTrace *trace)
{
    const char **names = g_new(const char *, lc_trace_n_strings(trace));
    g_autoptr(GString) name = g_string_new(NULL);

    for (LcStringId id = 0; id < lc_trace_n_strings(trace); id++) {
        lc_text_append_visible(g_string_truncate(name, 0), lc_trace_string(trace, id));
        for (const char *at = strstr(name->str, "0x"); at != NULL; at = strstr(at + 2, "0x")) {
            gsize n_digits = strspn(at + 2, "0123456789abcdefABCDEF");

            if (n_digits >= LEAST_ADDRESS_DIGITS)
                g_string_erase(name, at + 2 - name->str, (gssize)n_digits);
        }
        if (!g_hash_table_contains(known, name->str))
            g_hash_table_add(known, g_strdup(name->str));
        names[id] = g_hash_table_lookup(known, name->str);
    }
    return names;
}

LcEventId lc_normal_reader_next(LcNormalReader *reader, LcNormalEvent *event)
{
    const LcTrace *trace = reader->trace;
    const LcProcess *process = &trace->processes[reader->process];

    while (reader->index < process->n_events) {
        const LcBlock *block = lc_trace_block(trace, reader->process, reader->index);
        guint row = lc_block_row(reader->index);
        LcEventId id = process->first_event + reader->index++;
        guint32 flags = (guint32)lc_block_get(block, LC_COLUMN_FLAGS, row) & KEPT_FLAGS;
        guint32 kind = (guint32)lc_block_get(block, LC_COLUMN_KIND, row);
        guint64 communicator = (guint64)lc_block_get(block, LC_COLUMN_COMMUNICATOR, row);

        flags &= lc_block_get(block, LC_COLUMN_PARTNER, row) < 0 ? ~(guint32)LC_HAS_PARTNER : flags;
        if (kind == LC_KIND_TEST && !(flags & (LC_HAS_PARTNER | LC_IS_UNFINISHED)))
            continue;
        *event = (LcNormalEvent){.name = reader->names[lc_block_get(block, LC_COLUMN_CALL, row)],
                                 .partner =
                                     flags & LC_HAS_PARTNER ? lc_block_get(block, LC_COLUMN_PARTNER, row) : 0,
                                 .tag = flags & LC_HAS_TAG ? lc_block_get(block, LC_COLUMN_TAG, row) : 0,
                                 .size = flags & LC_HAS_SIZE ? lc_block_get(block, LC_COLUMN_SIZE, row) : 0,
                                 .kind = kind,
                                 .flags = flags};
        if (communicator != 0) {
            const LcSum *known = lc_tally_at(&reader->communicators, communicator);

            event->communicator = (guint32)(known - reader->communicators.sums) + 1;
        }

        LcEventId send = flags & LC_HAS_TAG ? LC_NO_EVENT : lc_event_partner(trace, id, LC_PAST);
        if (send != LC_NO_EVENT) {
            event->partner = lc_trace_process_of(trace, send);
            event->flags |= LC_HAS_PARTNER;
            event->cause = send - trace->processes[event->partner].first_event + 1;
        }
        return id;
    }
    return LC_NO_EVENT;
}

typedef struct {
    const char *const *names;
    GArray *slices;
} Listing;

static void list_slice(const LcMark *slice, guint32 depth, gboolean is_over, gpointer data)
{
    const Listing *listing = data;
    LcNormalSlice normal = {listing->names[slice->name], depth};

    if (!is_over && !g_str_has_prefix(normal.name, "MPI_"))
        g_array_append_val(listing->slices, normal);
}

GArray *lc_normal_reader_list_slices(const LcNormalReader *reader)
{
    Listing listing = {reader->names, g_array_new(FALSE, FALSE, sizeof(LcNormalSlice))};

    lc_stretch_visit_slices(reader->trace,
                            &(LcStretch){.process = reader->process, .from = G_MININT64, .to = G_MAXINT64},
                            list_slice, &listing);
    return listing.slices;
}

LC_ALWAYS_INLINE char *put_field(char *at, gboolean is_there, const char *key, gint64 value)
{
    return is_there ? lc_put_int(mempcpy(at, key, strlen(key)), value) : at;
}

void lc_normal_event_append(GString *text, const LcNormalEvent *event)
{
    char *at = lc_string_extend(text, strlen(event->name) + (gsize)8 * LC_NUMBER_ROOM);

    at = stpcpy(at, lc_kind_names[event->kind]);
    *at = ' ';
    at = stpcpy(at + (*event->name != '\0'), event->name);
    at = put_field(at, (event->flags & LC_HAS_PARTNER) != 0, " partner=", event->partner);
    at = put_field(at, event->cause > 0, ":", (gint64)event->cause - 1);
    at = put_field(at, (event->flags & LC_HAS_TAG) != 0, " tag=", event->tag);
    at = put_field(at, (event->flags & LC_HAS_SIZE) != 0, " size=", event->size);
    at = put_field(at, event->communicator > 1, " communicator=", event->communicator);
    at = event->flags & LC_IS_ANY_SOURCE ? stpcpy(at, " any-source") : at;
    at = event->flags & LC_IS_ANY_TAG ? stpcpy(at, " any-tag") : at;
    at = event->flags & LC_IS_CANCELLED ? stpcpy(at, " cancelled") : at;
    at = event->flags & LC_IS_UNFINISHED ? stpcpy(at, " unfinished") : at;
    *at = '\0';
    text->len = (gsize)(at - text->str);
}

#define CHUNK 65536

static void write_process(LcSink *out, LcNormalReader *reader, GString *text)
{
    g_autoptr(GArray) slices = lc_normal_reader_list_slices(reader);

    g_string_printf(text, "process %u\n", reader->process);
    for (LcNormalEvent event; lc_normal_reader_next(reader, &event) != LC_NO_EVENT;) {
        lc_normal_event_append(text, &event);
        g_string_append_c(text, '\n');
        if (text->len > CHUNK) {
            lc_sink_write(out, text->str, text->len);
            g_string_truncate(text, 0);
        }
    }
    lc_sink_write(out, text->str, text->len);
    for (guint i = 0; i < slices->len; i++) {
        const LcNormalSlice *slice = &g_array_index(slices, LcNormalSlice, i);
        char *at = put_field(lc_sink_reserve(out, strlen(slice->name) + (gsize)2 * LC_NUMBER_ROOM), TRUE,
                             "slice ", (gint64)slice->depth);

        out->next = stpcpy(stpcpy(stpcpy(at, " "), slice->name), "\n");
    }
    lc_tally_clear(&reader->communicators);
}

gboolean lc_normal_write(const LcTrace *trace, const char *output, GError **error)
{
    g_autoptr(LcSink) out = lc_trace_open_output(trace, output, error);

    if (out == NULL)
        return FALSE;

    g_autoptr(GHashTable) known = lc_normal_names_new();
    g_autofree const char **names = lc_normal_names_list(known, trace);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        write_process(out, &(LcNormalReader){.trace = trace, .names = names, .process = p}, text);
    return lc_trace_check(trace, error) && lc_sink_commit(out, error);
}
