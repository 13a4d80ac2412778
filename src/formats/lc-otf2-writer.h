/* What the two halves of the OTF2 writer share. */
#pragma once

#include "formats/lc-otf2-private.h"
#include "trace/lc-collective.h"

/* OTF2 numbers each type of definition from 0, so these are numbered as the records need them. */
typedef enum {
    LC_OTF2_REGIONS,       /* by name */
    LC_OTF2_COMMUNICATORS, /* by name */
    LC_OTF2_SOURCES,       /* by file × 2^32 + line */
    LC_OTF2_COUNTERS,      /* by name × 2^32 + unit × 2 + whether it is a total */
    LC_OTF2_ATTRIBUTES,    /* by its place among an event's edges × 2^32 + LcOtf2Attribute */
    LC_OTF2_N_TABLES
} LcOtf2Table;

typedef struct {
    const LcTrace *trace;
    LcConversion *conversion;
    OTF2_Archive *archive;
    guint32 n_ranks;
    gboolean has_requests; /* some formats never say when a send completes */
    LcMap communicators;   /* name → LcCommunicator * */
    guint64 *n_records;    /* by process */
    _Atomic(GError *) error;
    atomic_bool has_wanted;
    atomic_bool has_arguments;
    atomic_bool has_overlap;

    pthread_mutex_t lock; /* guards all that follows */
    guint64 last_time;
    GArray *keys[LC_OTF2_N_TABLES];
    LcMap numbers[LC_OTF2_N_TABLES];
} LcOtf2Writer;

/* `cache` is the caller's own, with a map for each table. */
guint32 lc_otf2_number(LcOtf2Writer *writer, LcOtf2Table table, LcMap *cache, guint64 key);

/* Takes `error`. */
void lc_otf2_writer_fail(LcOtf2Writer *writer, GError *error);

static inline guint32 lc_otf2_rank_of(const LcOtf2Writer *writer, guint32 process)
{
    return process < writer->n_ranks ? process : writer->trace->processes[process].leader;
}

void lc_otf2_write_events(LcOtf2Writer *writer, guint32 process);
