#include "formats/lc-recording-sources.h"

#include "base/lc-sink.h"
#include "formats/lc-debug-info.h"

#include <pthread.h>

#define FIRST_LINE "lightcone sources 1\n"
#define LARGEST_FILE ((gsize)256 << 20)

enum { MODULE, BUILD_ID, ADDRESS, LINE, COLUMN, FILE_NAME, N_CELLS };

struct LcSources {
    gboolean trusts_paths;
    pthread_mutex_t lock;
    GHashTable *lines;   /* by a site's first three cells */
    GHashTable *modules; /* by path → LcDebugInfo, or NULL */
};

static void line_free(gpointer data)
{
    g_free(((LcSourceLine *)data)->file);
    g_free(data);
}

LcSources *lc_sources_new(gboolean trusts_paths)
{
    LcSources *sources = g_new(LcSources, 1);

    sources->trusts_paths = trusts_paths;
    pthread_mutex_init(&sources->lock, NULL);
    sources->lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, line_free);
    sources->modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)lc_debug_info_free);
    return sources;
}

void lc_sources_free(LcSources *sources)
{
    g_hash_table_unref(sources->lines);
    g_hash_table_unref(sources->modules);
    pthread_mutex_destroy(&sources->lock);
    g_free(sources);
}

gboolean lc_sources_is_file(const char *name)
{
    return g_str_has_suffix(name, LC_SOURCES_SUFFIX) && *name != '.';
}

void lc_sources_read(LcSources *sources, LcInput *input)
{
    lc_input_has(input, LARGEST_FILE);

    g_autofree char *text = g_strndup((const char *)input->next, (gsize)(input->end - input->next));
    pthread_mutex_lock(&sources->lock);
    for (char *row = text, *end; (end = strchr(row, '\n')) != NULL; row = end + 1) {
        end[end > row && end[-1] == '\r' ? -1 : 0] = '\0';

        g_auto(GStrv) cells = g_strsplit(row, "\t", N_CELLS + 1);
        if (g_strv_length(cells) < N_CELLS)
            continue;

        LcSourceLine line = {g_strcompress(cells[FILE_NAME]), (gint32)g_ascii_strtoll(cells[LINE], NULL, 10),
                             (guint32)g_ascii_strtoll(cells[COLUMN], NULL, 10)};
        g_hash_table_insert(sources->lines,
                            g_strjoin("\t", cells[MODULE], cells[BUILD_ID], cells[ADDRESS], NULL),
                            g_memdup2(&line, sizeof line));
    }
    pthread_mutex_unlock(&sources->lock);
}

static LcSourceLine look_up(LcSources *sources, const LcSite *site)
{
    gpointer module = NULL;
    LcSourceLine line = {0};

    if (site->line > 0)
        return (LcSourceLine){g_strdup(site->module), (gint32)site->line, 0};
    if (!g_hash_table_lookup_extended(sources->modules, site->module, NULL, &module)) {
        module = lc_debug_info_open(site->module);
        g_hash_table_insert(sources->modules, g_strdup(site->module), module);
    }
    if (module != NULL && (*site->build_id != '\0' || sources->trusts_paths) &&
        strcmp(site->build_id, lc_debug_info_build_id(module)) == 0)
        line.file = lc_debug_info_find(module, site->address, NULL, &line.line, &line.column);
    if (line.file == NULL) {
        g_autofree char *name = g_path_get_basename(site->module);
        line.file = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", *site->module ? name : "", site->address);
    }
    return line;
}

const LcSourceLine *lc_sources_find(LcSources *sources, const LcSite *site)
{
    g_autofree char *module = g_strescape(site->module, NULL);
    g_autofree char *build_id = g_strescape(site->build_id, NULL);
    g_autofree char *key = g_strdup_printf("%s\t%s\t%" G_GINT64_MODIFIER "x", module, build_id,
                                           site->line > 0 ? site->line : site->address);

    pthread_mutex_lock(&sources->lock);
    LcSourceLine *line = g_hash_table_lookup(sources->lines, key);
    if (line == NULL) {
        line = g_new(LcSourceLine, 1);
        *line = look_up(sources, site);
        g_hash_table_insert(sources->lines, g_steal_pointer(&key), line);
    }
    pthread_mutex_unlock(&sources->lock);
    return line;
}

gboolean lc_sources_write(LcSources *sources, const char *path, GError **error)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(sources->lines), (GCompareFunc)strcmp);
    g_autoptr(LcSink) sink = lc_sink_new_file(path, 0666, error);

    if (sink == NULL)
        return FALSE;
    lc_sink_print(sink, FIRST_LINE);
    for (const GList *key = keys; key != NULL; key = key->next) {
        const LcSourceLine *line = g_hash_table_lookup(sources->lines, key->data);
        g_autofree char *file = g_strescape(line->file, NULL);

        lc_sink_printf(sink, "%s\t%d\t%u\t%s\n", (const char *)key->data, line->line, line->column, file);
    }
    return lc_sink_commit(sink, error);
}
