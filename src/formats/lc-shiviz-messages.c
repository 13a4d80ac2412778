/* Infers a log's messages: the fewest that give every entry the clock that it was logged with. */
#include "formats/lc-shiviz-private.h"

typedef struct {
    guint first; /* of its entries, once they are sorted */
    guint end;
    guint32 line;
} Host;

typedef struct {
    const LcLog *log;
    LcLogEntry *entries;
    Host *hosts;
    guint32 *known; /* by host: what the current entry's causes give */
    GPtrArray *candidates;
} Inference;

guint32 lc_log_find_host(LcLog *log, LcStringId name)
{
    guint64 number = lc_map_get(&log->host_numbers, name);

    if (number == 0)
        lc_map_set(&log->host_numbers, name, number = g_array_append_val(log->host_names, name)->len);
    return (guint32)number - 1;
}

static const char *name_of(const LcLog *log, guint32 host)
{
    return lc_builder_string(log->timeline->builder, g_array_index(log->host_names, LcStringId, host));
}

static void warn(const LcLog *log, LcCause cause, const LcLogEntry *entry, LcTick tick)
{
    LcWarning warning =
        lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s %u", name_of(log, tick.host), tick.count);

    warning.file = entry->file;
    warning.line = entry->line;
    lc_builder_warn(log->timeline->builder, cause, &warning);
}

static const LcTick *ticks_of(const LcLog *log, const LcLogEntry *entry)
{
    return &g_array_index(log->ticks, LcTick, entry->first_tick);
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    const LcLogEntry *left = a;
    const LcLogEntry *right = b;

    return left->host != right->host ? lc_compare_uint32(&left->host, &right->host)
                                     : lc_compare_uint32(&left->own, &right->own);
}

/* The host's last entry with at most that count; or NULL. */
static const LcLogEntry *find_entry(const Inference *inference, LcTick tick)
{
    const Host *host = &inference->hosts[tick.host];
    guint low = host->first;
    guint high = host->end;

    if (tick.count <= high - low && inference->entries[low + tick.count - 1].own == tick.count)
        return &inference->entries[low + tick.count - 1];
    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (inference->entries[middle].own <= tick.count)
            low = middle + 1;
        else
            high = middle;
    }
    return low > host->first ? &inference->entries[low - 1] : NULL;
}

static int compare_sums(gconstpointer a, gconstpointer b)
{
    const LcLogEntry *left = *(LcLogEntry *const *)a;
    const LcLogEntry *right = *(LcLogEntry *const *)b;

    return (left->sum < right->sum) - (left->sum > right->sum);
}

static void learn(const Inference *inference, const LcLogEntry *entry)
{
    const LcTick *ticks = ticks_of(inference->log, entry);

    for (guint32 i = 0; i < entry->n_ticks; i++)
        inference->known[ticks[i].host] = MAX(inference->known[ticks[i].host], ticks[i].count);
}

/* Clears what a cause added to `known`. Whatever is left after the entry's own hosts, it lacks. */
static void forget(const Inference *inference, const LcLogEntry *cause, const LcLogEntry *entry)
{
    const LcTick *ticks = ticks_of(inference->log, cause);

    for (guint32 i = 0; i < cause->n_ticks; i++) {
        guint32 *known = &inference->known[ticks[i].host];

        if (*known > (cause == entry ? ticks[i].count : 0))
            warn(inference->log, LC_CAUSE_INCONSISTENT_CLOCK, entry, (LcTick){ticks[i].host, *known});
        *known = 0;
    }
}

/* Of the entries that this one newly knows of, the one that knows most cannot be known through another. */
static void explain(const Inference *inference, const LcLogEntry *entry, const LcLogEntry *previous)
{
    const LcTick *ticks = ticks_of(inference->log, entry);
    GPtrArray *candidates = inference->candidates;
    guint n_senders = 0;

    g_ptr_array_set_size(candidates, 0);
    if (previous != NULL)
        learn(inference, previous);
    for (const LcTick *tick = ticks; tick < ticks + entry->n_ticks; tick++) {
        if (tick->host == entry->host || tick->count <= inference->known[tick->host])
            continue;

        const LcLogEntry *cause = find_entry(inference, *tick);
        if (cause == NULL || cause->own != tick->count)
            warn(inference->log, LC_CAUSE_UNKNOWN_HOST, entry, *tick);
        if (cause != NULL)
            g_ptr_array_add(candidates, (gpointer)cause);
    }
    g_ptr_array_sort(candidates, compare_sums);
    for (guint i = 0; i < candidates->len; i++) {
        const LcLogEntry *cause = candidates->pdata[i];

        if (cause->own > inference->known[cause->host]) {
            learn(inference, candidates->pdata[n_senders++] = (gpointer)cause);
            lc_timeline_connect(inference->log->timeline, cause->ref, entry->ref);
        }
    }
    forget(inference, entry, entry);
    if (previous != NULL)
        forget(inference, previous, entry);
    for (guint i = 0; i < n_senders; i++)
        forget(inference, candidates->pdata[i], entry);
}

/* Hosts are in the order of their first entries. */
static void add_lines(const LcLog *log, Host *hosts)
{
    for (guint i = 0; i < log->entries->len; i++) {
        const LcLogEntry *entry = &g_array_index(log->entries, LcLogEntry, i);
        Host *host = &hosts[entry->host];

        if (host->end++ > 0)
            continue;
        host->line =
            lc_timeline_add_line(log->timeline, lc_builder_string(log->timeline->builder, entry->file));
        lc_timeline_name_line(log->timeline, host->line, name_of(log, entry->host), NULL,
                              (gint64[LC_N_SORT_KEYS]){log->scope});
    }
    for (guint h = 0; h < log->host_names->len; h++) {
        hosts[h].first = h > 0 ? hosts[h - 1].end : 0;
        hosts[h].end += hosts[h].first;
    }
}

static void add_event(const LcLog *log, LcLogEntry *entry, const LcLogEntry *previous, guint32 line)
{
    LcItem *item = &entry->item;

    if (entry->own != (previous ? previous->own : 0) + 1)
        warn(log, LC_CAUSE_CLOCK_GAP, entry, (LcTick){entry->host, entry->own});
    item->is_untimed = log->lacks_time != FALSE;
    item->time = log->lacks_time ? 0 : previous ? MAX(item->time, previous->item.time) : item->time;
    item->site = lc_timeline_add_site(log->timeline, entry->file, (gint32)entry->line);
    entry->ref = lc_timeline_add(log->timeline, line, item);
}

static void finish(gpointer data)
{
    LcLog *log = data;
    g_autofree Host *hosts = g_new0(Host, log->host_names->len + 1);
    g_autofree guint32 *known = g_new0(guint32, log->host_names->len + 1);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    LcLogEntry *entries = (LcLogEntry *)log->entries->data;
    Inference inference = {log, entries, hosts, known, candidates};

    add_lines(log, hosts);
    g_array_sort(log->entries, compare_places);
    for (guint i = 0; i < log->entries->len; i++)
        add_event(log, &entries[i], i > hosts[entries[i].host].first ? &entries[i - 1] : NULL,
                  hosts[entries[i].host].line);
    for (guint i = 0; i < log->entries->len; i++)
        explain(&inference, &entries[i], i > hosts[entries[i].host].first ? &entries[i - 1] : NULL);
    lc_map_clear(&log->host_numbers, NULL);
    g_array_unref(log->host_names);
    g_array_unref(log->entries);
    g_array_unref(log->ticks);
    g_free(log);
}

LcLog *lc_log_new(LcTimeline *timeline)
{
    LcLog *log = g_new(LcLog, 1);

    *log = (LcLog){.timeline = timeline,
                   .scope = ++timeline->n_scopes,
                   .host_names = g_array_new(FALSE, FALSE, sizeof(LcStringId)),
                   .entries = g_array_new(FALSE, FALSE, sizeof(LcLogEntry)),
                   .ticks = g_array_new(FALSE, FALSE, sizeof(LcTick))};
    lc_timeline_defer(timeline, finish, log);
    return log;
}
