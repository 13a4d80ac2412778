/* Makes up a run and writes it as a NOPE trace, for tests, benchmarks and the samples.
 * A failure to write ends the program. */
#pragma once

#include "formats/lc-nope.h"

enum { LC_MPI_RECV = 0xa0, LC_MPI_SEND = 0xa2, LC_MPI_ISEND = 0xa6, LC_MPI_IPROBE = 0xad };

typedef struct LcSimulator LcSimulator;

typedef struct {
    guint32 sender;
    guint32 index;
    gint32 tag;
    gint32 size;
    gint64 arrival;
} LcSent;

/* How a receive differs from one that asks for exactly what it gets. */
typedef struct {
    gboolean any_source;
    gint32 spare_room;
} LcAsk;

/* `pairs` are the header's; see lc_nope_encode_header(). */
LcSimulator *lc_simulator_new(const char *folder, guint32 n_processes, guint status, const char *pairs,
                              const char *source_file);

/* Writes what is left, and frees it. */
void lc_simulator_finish(LcSimulator *simulator);

guint64 lc_simulator_n_events(const LcSimulator *simulator);
void lc_simulator_compute(LcSimulator *simulator, guint32 process, gint64 ticks);
LcSent lc_simulator_send(LcSimulator *simulator, guint32 from, gint32 to, guint8 call, gint32 tag,
                         gint32 size, gint32 line);
void lc_simulator_receive(LcSimulator *simulator, guint32 process, LcSent sent, guint8 call, LcAsk ask,
                          gint32 line);
void lc_simulator_probe(LcSimulator *simulator, guint32 process, gint32 line);
void lc_simulator_inspect(LcSimulator *simulator, guint32 process, const char *arguments, gint32 line);

/* NULL-terminated. */
extern const char *const lc_pattern_names[];

/* Writes a run of about `n_events` events. Returns FALSE for an unknown pattern. */
gboolean lc_simulate_pattern(const char *pattern, const char *folder, guint32 n_processes, guint64 n_events,
                             guint status, guint32 seed);
