#include "analysis/lc-filter.h"

#include "analysis/lc-time.h"
#include "base/lc-text.h"

/* Splits "A..B" or "A-B". A lone value is both ends. */
static GStrv split_range(const char *text)
{
    GStrv ends = g_strsplit(text, strstr(text, "..") ? ".." : "-", 2);

    if (g_strv_length(ends) < 2) {
        g_strfreev(ends);
        ends = g_strdupv((char *[]){(char *)text, (char *)text, NULL});
    }
    g_strstrip(ends[0]);
    g_strstrip(ends[1]);
    return ends;
}

static gboolean parse_end(const LcTrace *trace, const char *text, gboolean is_time, gint64 *value,
                          GError **error)
{
    if (*text == '\0')
        return TRUE;
    if (is_time)
        return lc_time_parse(trace, text, value, error);
    return g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, value, NULL) ||
           lc_fail(error, LC_ERROR_USAGE, _("“%s” is not a whole number; write a range as FROM..TO"), text);
}

static gboolean parse_range(const LcTrace *trace, const char *text, gboolean is_time, LcRange *range,
                            GError **error)
{
    *range = (LcRange){text != NULL, G_MININT64, G_MAXINT64};
    if (text == NULL)
        return TRUE;

    g_auto(GStrv) ends = split_range(text);
    if (!parse_end(trace, ends[0], is_time, &range->first, error) ||
        !parse_end(trace, ends[1], is_time, &range->last, error))
        return FALSE;
    return range->first <= range->last ||
           lc_fail(error, LC_ERROR_USAGE, _("the range %s ends before it starts"), text);
}

typedef struct {
    guint32 next;
    gboolean is_shared;
} Place;

static void want(LcFilter *filter, guint32 process, Place *place)
{
    if (!filter->is_wanted[process])
        filter->places[process] = place->is_shared ? place->next : place->next++;
    filter->is_wanted[process] = TRUE;
}

static gboolean parse_process(LcFilter *filter, const LcTrace *trace, const char *item, Place *place,
                              GError **error)
{
    guint32 count = trace->totals->n_processes;
    gboolean found = FALSE;
    LcRange range;

    if (*item != '\0' && parse_range(trace, item, FALSE, &range, NULL)) {
        if (range.first >= count || (range.last >= count && range.last != G_MAXINT64))
            return lc_fail(error, LC_ERROR_USAGE, _("there is no process %s: the last is %u"), item,
                           count - 1);
        for (gint64 p = MAX(range.first, 0); p <= MIN(range.last, count - 1); p++)
            want(filter, (guint32)p, place);
        return TRUE;
    }
    for (guint32 p = 0; p < count; p++) {
        if (strcmp(item, lc_trace_string(trace, trace->processes[p].name)) == 0) {
            want(filter, p, place);
            found = TRUE;
        }
    }
    return found || lc_fail(error, LC_ERROR_USAGE,
                            _("there is no process “%s”; write names, or numbers such as 0,4-7"), item);
}

gboolean lc_filter_parse(LcFilter *filter, const LcTrace *trace, const char *processes, const char *lamport,
                         const char *time, GError **error)
{
    *filter = (LcFilter){0};
    if (time != NULL && !trace->totals->has_time)
        return lc_fail(error, LC_ERROR_USAGE, _("%s has no times, or not for all events"), trace->path);
    if (!parse_range(trace, lamport, FALSE, &filter->lamport, error) ||
        !parse_range(trace, time, TRUE, &filter->time, error))
        return FALSE;
    if (processes == NULL)
        return TRUE;

    g_auto(GStrv) items = g_strsplit(*processes ? processes : " ", ",", -1);
    gsize size = trace->totals->n_processes * sizeof *filter->places;
    Place place = {0};

    filter->places = memset(g_malloc(size), 0xff, size);
    filter->is_wanted = g_new0(guint8, trace->totals->n_processes);
    for (GStrv item = items; *item != NULL; item++) {
        g_auto(GStrv) members = g_strsplit(**item ? *item : " ", "+", -1);

        place.is_shared = g_strv_length(members) > 1;
        for (GStrv member = members; *member != NULL; member++) {
            if (!parse_process(filter, trace, g_strstrip(*member), &place, error))
                return FALSE;
        }
        place.next++;
    }
    return TRUE;
}

gboolean lc_filter_parse_categories(LcFilter *filter, const LcTrace *trace, const char *list, GError **error)
{
    g_auto(GStrv) known = lc_categories_list(trace);
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    g_autofree gint8 *votes = g_new0(gint8, g_strv_length(known) + 1);
    g_autoptr(GStrvBuilder) hidden = g_strv_builder_new();
    gboolean has_wanted = FALSE;

    if (*known == NULL)
        return lc_fail(error, LC_ERROR_USAGE, _("--categories: the trace has none"));
    for (GStrv item = items; *item != NULL; item++) {
        gboolean is_unwanted = *g_strstrip(*item) == '-';

        if (lc_text_choose(*item + is_unwanted, (const char *const *)known, "--categories", error) < 0)
            return FALSE;
        for (guint i = 0; known[i] != NULL; i++) {
            if (g_ascii_strcasecmp(known[i], *item + is_unwanted) == 0)
                votes[i] = is_unwanted ? -1 : 1;
        }
        has_wanted |= !is_unwanted;
    }
    for (guint i = 0; i == 0 || known[i - 1] != NULL; i++) {
        if (votes[i] < has_wanted)
            g_strv_builder_add(hidden, known[i] ? known[i] : "");
    }
    filter->hidden_categories = g_strv_builder_end(hidden);
    filter->is_hidden = lc_categories_resolve(trace, (const char *const *)filter->hidden_categories);
    return TRUE;
}

void lc_filter_clear(LcFilter *filter)
{
    g_clear_pointer(&filter->hidden_categories, g_strfreev);
    g_clear_pointer(&filter->is_hidden, g_free);
    g_clear_pointer(&filter->places, g_free);
    g_clear_pointer(&filter->is_wanted, g_free);
}

typedef struct {
    const LcTrace *trace;
    const guint8 *chosen;
    atomic_bool *partners;
    LcProgress *progress;
} PartnerSearch;

static void find_partners(guint32 process, guint32 first_index, guint worker G_GNUC_UNUSED, gpointer data)
{
    const PartnerSearch *search = data;
    const LcProcess *entry = &search->trace->processes[process];
    LcEventId first = entry->first_event + first_index;

    if (!search->chosen[process] || !lc_progress_advance(search->progress, 0))
        return;
    for (LcEventId event = first; event < MIN(first + LC_BLOCK_ROWS, lc_process_end(entry)); event++) {
        for (LcDirection direction = LC_PAST; direction <= LC_FUTURE; direction++) {
            LcLinks links = lc_trace_links(search->trace, event, direction);

            for (guint32 i = 0; i < links.count; i++) {
                guint32 other = lc_links_at(&links, i);

                if (lc_trace_is_event(search->trace, other) &&
                    !search->partners[lc_trace_process_of(search->trace, other)])
                    search->partners[lc_trace_process_of(search->trace, other)] = TRUE;
            }
        }
    }
}

void lc_processes_add_partners(const LcTrace *trace, guint8 *chosen, LcProgress *progress)
{
    g_autofree atomic_bool *partners = g_new0(atomic_bool, trace->totals->n_processes);
    PartnerSearch search = {trace, chosen, partners, progress};

    lc_trace_for_each_block(trace, find_partners, &search);
    for (guint32 p = 0; p < trace->totals->n_processes; p++)
        chosen[p] |= partners[p];
}
