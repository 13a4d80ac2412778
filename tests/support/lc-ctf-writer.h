/* Writes CTF 1.8 with some of the events that LTTng has. */
#pragma once

#include "base/lc-sink.h"

/* Creates the folder. `more` is added to the metadata's text. */
void lc_ctf_write_metadata(const char *folder, const char *host, const char *more);

typedef struct LcCtfWriter LcCtfWriter;

/* The file is named cpu0, cpu1, … */
LcCtfWriter *lc_ctf_writer_new(const char *folder, guint cpu);

/* The event's name and its fields' values, with spaces between. The clock has 1,000 ticks a second,
 * and starts at 5 s. */
void lc_ctf_writer_add(LcCtfWriter *writer, guint64 time, const char *format, ...) G_GNUC_PRINTF(3, 4);
void lc_ctf_writer_close(LcCtfWriter *writer);
