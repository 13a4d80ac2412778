#include "trace/lc-wanted.h"

gboolean lc_filter_wants_mark(const LcFilter *filter, const LcTrace *trace, const LcTrack *track,
                              guint32 position)
{
    LcMark mark = lc_track_mark(trace, track, position);

    return (!filter->time.is_set ||
            (lc_time_to_output(trace, mark.start) <= filter->time.last &&
             lc_time_to_output(trace, mark.start + mark.duration) >= filter->time.first)) &&
           lc_category_shows(filter->is_hidden, lc_track_details(trace, track, position).category);
}

static const LcStringId *list_in_use(const LcTrace *trace, gsize *count)
{
    *count = trace->sections[LC_SECTION_CATEGORIES].size / sizeof(LcStringId);
    return trace->sections[LC_SECTION_CATEGORIES].data;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv lc_categories_list(const LcTrace *trace)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize count;
    const LcStringId *ids = list_in_use(trace, &count);

    for (gsize i = 0; i < count; i++) {
        g_auto(GStrv) parts = g_strsplit(lc_trace_string(trace, ids[i]), ",", -1);

        for (GStrv part = parts; *part != NULL; part++) {
            if (*g_strstrip(*part) != '\0')
                g_hash_table_add(names, g_strdup(*part));
        }
    }

    guint n_names;
    g_autofree gpointer *list = g_hash_table_get_keys_as_array(names, &n_names);
    qsort(list, n_names, sizeof *list, compare_names);
    return g_strdupv((GStrv)list);
}

guint8 *lc_categories_resolve(const LcTrace *trace, const char *const *hidden)
{
    if (hidden == NULL || *hidden == NULL)
        return NULL;

    guint8 *is_hidden = g_new0(guint8, lc_trace_n_strings(trace));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    gsize count;
    const LcStringId *ids = list_in_use(trace, &count);

    for (; *hidden != NULL; hidden++)
        g_hash_table_add(names, (gpointer)*hidden);
    is_hidden[0] = g_hash_table_contains(names, "") != FALSE;
    for (gsize i = 0; i < count; i++) {
        g_auto(GStrv) parts = g_strsplit(lc_trace_string(trace, ids[i]), ",", -1);

        is_hidden[ids[i]] = TRUE;
        for (GStrv part = parts; *part != NULL; part++)
            is_hidden[ids[i]] &= *g_strstrip(*part) == '\0' || g_hash_table_contains(names, *part);
    }
    return is_hidden;
}
