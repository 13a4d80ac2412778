/* The bytes of a recording, as doc/recording-format.md describes them. Users keep recordings:
 * a change here needs a new version, and the reader must go on reading the old one.
 * The recorder includes this, so it needs only libc. */
#pragma once

#include "trace/lc-flow.h"

#include <stdint.h>

#define LC_RECORDING_VERSION 1
#define LC_RECORDING_MAGIC "\x89LCREC\r\n"
#define LC_RECORDING_SUFFIX ".lcrec"
#define LC_RECORDING_FILE "rank-%u" LC_RECORDING_SUFFIX

/* How `lightcone record` tells the ranks where to write, and the run's id in hexadecimal. */
#define LC_RECORDING_FOLDER_VARIABLE "LIGHTCONE_RECORD_FOLDER"
#define LC_RECORDING_RUN_VARIABLE "LIGHTCONE_RECORD_RUN"

typedef enum { LC_RECORDING_RUNNING, LC_RECORDING_FINISHED, LC_RECORDING_OUT_OF_SPACE } LcRecordingState;

/* Little-endian. */
typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t state;
    uint64_t run;
    uint32_t rank;
    uint32_t n_ranks;
    uint64_t start;     /* in nanoseconds since 1970 */
    uint64_t length;    /* of the file up to its last whole record; stored last */
    uint64_t last_site; /* the offset of that record, or 0 */
    uint32_t n_threads;
    uint32_t unused;
} LcRecordingHeader;

/* A record is one of these bytes, then its fields as LEB128 numbers and counted texts. */
typedef enum {
    LC_RECORD_PROPERTY = 1,
    LC_RECORD_THREAD = 2,
    LC_RECORD_SITE = 3,
    LC_RECORD_COMMUNICATOR = 4,
    LC_RECORD_NEIGHBORS = 5,
    LC_RECORD_CALL = 6,
    LC_RECORD_RETURN = 7,
    LC_RECORD_ERROR = 8,
    LC_RECORD_POLLS = 9,
    LC_RECORD_SEND = 10,
    LC_RECORD_RECEIVE = 11,
    LC_RECORD_PROBE = 12,
    LC_RECORD_COLLECTIVE = 13,
    LC_RECORD_TAKE = 14,
    LC_RECORD_AWAIT = 15,
    LC_RECORD_DONE = 16,
    LC_RECORD_CANCEL = 17,
    LC_RECORD_FREE = 18,
    LC_RECORD_UNMODELLED = 19,
} LcRecordType;

typedef enum {
    LC_MODE_REQUEST = 1 << 0, /* it takes the next request number, and ends later */
    LC_MODE_SYNCHRONOUS = 1 << 1,
    LC_MODE_BUFFERED = 1 << 2,
    LC_MODE_READY = 1 << 3,
} LcRecordMode;

typedef enum {
    LC_OUTCOME_MESSAGE = 1 << 0, /* its source, tag and size follow */
    LC_OUTCOME_TRUNCATED = 1 << 1,
    LC_OUTCOME_CANCELLED = 1 << 2,
    LC_OUTCOME_FAILED = 1 << 3,
} LcRecordOutcome;

typedef enum {
    LC_ORIGIN_WORLD,
    LC_ORIGIN_SELF,
    LC_ORIGIN_COPY,    /* of its parent, with the same groups */
    LC_ORIGIN_CHILD,   /* of a collective on its parent */
    LC_ORIGIN_MEMBERS, /* of a call among its own members */
} LcRecordOrigin;

/* A peer is one of these, or LC_PEER_FIRST + its rank in the communicator. */
enum { LC_PEER_NONE = 0, LC_PEER_ANY = 1, LC_PEER_SELF = 1, LC_PEER_FIRST = 2 };

/* A tag is LC_TAG_FIRST + its value. */
enum { LC_TAG_ANY = 0, LC_TAG_FIRST = 1 };

static inline uint64_t lc_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t lc_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}
