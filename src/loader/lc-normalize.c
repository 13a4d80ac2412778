#include "loader/lc-normalize.h"

#include "analysis/lc-normal.h"

gboolean lc_normalize(const char *path, const LcLoadOptions *options, const LcHermesOptions *hermes,
                      const char *output, LcTrace **trace, GError **error)
{
    g_autoptr(LcSource) source = lc_source_open(path, error);
    g_autoptr(GError) failure = NULL;

    if (source == NULL || lc_hermes_normalize(source, path, hermes, output, &failure))
        return source != NULL;
    if (failure->code != LC_ERROR_UNKNOWN_FORMAT || hermes->converts_numbers || hermes->adds_record_numbers) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }

    /* A stream can be read only once, so the trace is loaded from our copy. */
    LcLoadOptions load = *options;
    g_autofree char *copy = source->spool && source->chosen_file
                                ? g_build_filename(source->path, source->chosen_file, NULL)
                                : g_strdup(source->spool ? source->path : path);
    load.no_cache |= source->spool != NULL;
    *trace = lc_load(copy, &load, error);
    return *trace != NULL && lc_normal_write(*trace, output, error);
}

gboolean lc_normalize_trace(const LcTrace *trace, const char *output, GError **error)
{
    if (strcmp(lc_trace_string(trace, trace->totals->format), "hermes") != 0)
        return lc_normal_write(trace, output, error);

    g_autoptr(LcSource) source = lc_source_open(trace->path, error);
    return source != NULL && lc_hermes_normalize(source, trace->path, &(LcHermesOptions){0}, output, error);
}
