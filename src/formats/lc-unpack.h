/* Looks through compression and archives to the files inside, as they stream past. */
#pragma once

#include "formats/lc-input.h"

#define LC_MAX_WRAPPERS 8

/* Past this size, a file may grow only so many times. */
#define LC_FREELY_UNPACKED ((gint64)1 << 30)
#define LC_MAX_GROWTH 2000

/* Returns FALSE to stop. */
typedef gboolean (*LcUnpackedFunc)(LcInput *input, gpointer data);

/* Visits the input, or what is in it if it is gzip, bzip2, xz, zstd, zip or tar. What goes wrong
 * inside becomes its `failure`. Returns FALSE if stopped. */
gboolean lc_unpack(LcInput *input, LcUnpackedFunc visit, gpointer data);

/* For a zlib stream, which has no magic number. One that is flushed but not ended is whole. */
gboolean lc_unpack_zlib(LcInput *input, LcUnpackedFunc visit, gpointer data);

/* Visits what comes before `marker` as a file of its own, and moves on to there. */
gboolean lc_unpack_until(LcInput *input, const char *marker, LcUnpackedFunc visit, gpointer data);

/* Visits some bytes as a file within `parent`. */
gboolean lc_unpack_bytes(LcInput *parent, const char *bytes, gsize size, LcUnpackedFunc visit, gpointer data);
