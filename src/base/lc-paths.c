#include "base/lc-paths.h"

#include "base/lc-text.h"

#include <sys/stat.h>

GStrv lc_paths_split(const char *path)
{
    return *path == '\0' || g_file_test(path, G_FILE_TEST_EXISTS) ? g_strdupv((char *[]){(char *)path, NULL})
                                                                  : g_strsplit(path, LC_PATH_JOINT, -1);
}

gboolean lc_path_is_stream(const char *path)
{
    struct stat status;

    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) ||
           strcmp(path, "/dev/stdin") == 0;
}

gboolean lc_paths_have_stream(const char *path)
{
    g_auto(GStrv) paths = lc_paths_split(path);
    gboolean has_stream = FALSE;

    for (GStrv part = paths; *part != NULL; part++)
        has_stream |= lc_path_is_stream(*part);
    return has_stream;
}

char *lc_paths_name(const char *path)
{
    g_auto(GStrv) paths = lc_paths_split(path);
    g_autofree char *name = g_path_get_basename(paths[0]);
    g_autofree char *visible = lc_text_visible(name);

    return paths[1] ? g_strdup_printf("%s + %u", visible, g_strv_length(paths) - 1)
                    : g_steal_pointer(&visible);
}

gboolean lc_path_check_output(const char *output, const char *sources, GError **error)
{
    g_auto(GStrv) paths = lc_paths_split(sources);
    struct stat target;
    struct stat source;

    if (stat(output, &target) != 0)
        return TRUE;
    if (!S_ISREG(target.st_mode))
        return lc_fail(error, LC_ERROR_OUTPUT,
                       _("%s is not a regular file; “-o -” writes to standard output"), output);
    for (GStrv path = paths; *path != NULL; path++) {
        if (stat(*path, &source) == 0 && source.st_dev == target.st_dev && source.st_ino == target.st_ino)
            return lc_fail(error, LC_ERROR_OUTPUT, _("%s is part of the trace, and is not overwritten"),
                           output);
    }
    return TRUE;
}

LcSink *lc_path_open_output(const char *output, const char *trace_path, GError **error)
{
    if (strcmp(output, "-") == 0)
        return lc_sink_new_stdout();
    return lc_path_check_output(output, strcmp(trace_path, "-") == 0 ? "/dev/stdin" : trace_path, error)
               ? lc_sink_new_file(output, 0666, error)
               : NULL;
}
