/* Several traces that open as one have one path too: theirs, with line breaks between. */
#pragma once

#include "base/lc-sink.h"

#define LC_PATH_JOINT "\n"

GStrv lc_paths_split(const char *path);

/* Whether it can be read only once: "-" for standard input, or a pipe. */
gboolean lc_path_is_stream(const char *path);
gboolean lc_paths_have_stream(const char *path);

/* "a.json", or "a.json + 2". Safe to show. */
char *lc_paths_name(const char *path);

/* Fails if `output` is anything but absent or a regular file, or if it is one of `sources`. */
gboolean lc_path_check_output(const char *output, const char *sources, GError **error);

/* A sink for `output`, which may be "-" but no part of the trace. */
LcSink *lc_path_open_output(const char *output, const char *trace_path, GError **error);
