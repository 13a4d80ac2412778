/* What the parts of the recording's reader share. */
#pragma once

#include "base/lc-map.h"
#include "formats/lc-recording-sources.h"
#include "trace/lc-mpi.h"
#include "trace/lc-process-writer.h"

typedef struct {
    LcStringId call;
    LcStringId file;
    gint32 line;
    guint32 column;
} LcRecordedSite;

typedef struct {
    const LcMpiGroup *group;
    LcMpiPeers peers;
    const GArray *sources; /* of neighbourhood collectives; may be NULL */
} LcRecordedCommunicator;

/* An event of a call that has not returned, and so has no times yet. */
typedef struct {
    LcEvent event;
    guint64 chosen; /* 1 + the index that MPI returned for it, or 0 */
} LcHeldEvent;

typedef struct {
    LcProcessWriter *writer;
    LcHeldEvent *held;
    guint n_held;
    guint capacity;

    gboolean is_in_call;
    LcRecordedSite site; /* of that call, or of the last */
    gint64 start;
    gint64 offset;
    guint64 first_request; /* that the call may have begun */
    guint32 communicator;  /* of its last operation */
    gboolean awaits;
    guint64 epoch; /* of the requests that it last waited for */
} LcRecordedThread;

/* One rank's file, while it is read. */
typedef struct {
    LcBuilder *builder;
    LcMpi *mpi;
    LcFields fields;
    LcRecordingHeader header;
    gint64 offset; /* of the record at hand */
    gint64 now;

    GArray *sites;         /* of LcRecordedSite */
    GArray *communicators; /* of LcRecordedCommunicator; number 0 is none */
    LcMap namesakes;       /* how many communicators had the same members */
    LcMap requests;        /* those that are open, by number */
    gpointer spare_requests;
    guint64 next_request;
    guint64 last_epoch;

    LcRecordedThread *threads;
    LcRecordedThread *thread; /* whose records these are */
    LcEvent blank;
    GString *pairs;
    LcWarning warnings[LC_N_CAUSES];
} LcRankFile;

/* Counts a warning at the record at hand. */
void lc_rank_file_warn(LcRankFile *file, LcCause cause, const char *detail);

/* These read the fields of a record, and return FALSE if they make no sense. */
gboolean lc_rank_file_read_communicator(LcRankFile *file);
gboolean lc_rank_file_read_neighbors(LcRankFile *file);
gboolean lc_rank_file_read_call_record(LcRankFile *file, guint type);

/* Frees the requests. If the file `is_whole`, adds the calls that the threads were in at its end. */
void lc_rank_file_end_calls(LcRankFile *file, gboolean is_whole);

/* The world rank for a recorded peer, or LC_NO_PARTNER. */
static inline gint32 lc_recorded_partner(const LcRecordedCommunicator *communicator, guint64 peer)
{
    return peer - LC_PEER_FIRST < communicator->peers.count &&
                   communicator->peers.ranks[peer - LC_PEER_FIRST] < LC_MAX_PROCESSES
               ? (gint32)communicator->peers.ranks[peer - LC_PEER_FIRST]
               : LC_NO_PARTNER;
}
