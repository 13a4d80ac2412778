/* An event: something that one process did, and that ticks its clocks. */
#pragma once

#include "base/lc-base.h"

/* Events are numbered through the whole trace, process after process. */
typedef guint32 LcEventId;
#define LC_NO_EVENT G_MAXUINT32

/* Text is stored once and referred to by number. 0 is the empty string. */
typedef guint32 LcStringId;

typedef enum {
    LC_KIND_SEND,
    LC_KIND_RECV,
    LC_KIND_TEST,
    LC_KIND_ENTER,
    LC_KIND_LEAVE,
    LC_KIND_OTHER,
    LC_N_KINDS
} LcKind;

/* Untranslated, in the order of LcKind, and NULL-terminated. */
extern const char *const lc_kind_names[LC_N_KINDS + 1];

typedef enum {
    LC_HAS_START = 1 << 0,
    LC_HAS_END = 1 << 1,
    LC_HAS_MESSAGE = 1 << 2, /* partner, tag, size */
    LC_HAS_WANTED = 1 << 3,  /* wanted_partner, wanted_tag, wanted_size */
    LC_HAS_LINE = 1 << 4,    /* line, column */
    LC_HAS_RECORDED_CLOCK = 1 << 5,
    LC_HAS_ARGUMENTS = 1 << 6,
    LC_IS_BLOCKING = 1 << 7,
    LC_IS_ANY_SOURCE = 1 << 8,
    LC_IS_ANY_TAG = 1 << 9,
    LC_IS_TRUNCATED = 1 << 10, /* more arrived than was asked for */
    LC_IS_SHORT = 1 << 11,     /* less arrived */
    LC_IS_ROOTED = 1 << 12,    /* a message of a broadcast or scatter, which never races */
} LcEventFlags;

#define LC_NO_PARTNER (-1)

/* Each field of an event is one column of the trace: X(COLUMN, field, type). */
#define LC_EVENT_FIELDS(X)                                                                \
    X(KIND, kind, LcKind)                                                                 \
    X(FLAGS, flags, guint32)                                                              \
    X(CALL, call, LcStringId)                                                             \
    X(START, start, gint64)                                                               \
    X(DURATION, duration, gint64)                                                         \
    X(PARTNER, partner, gint32)                                                           \
    X(TAG, tag, gint64)                                                                   \
    X(SIZE, size, gint64)                                                                 \
    X(COMMUNICATOR, communicator, LcStringId)                                             \
    X(WANTED_PARTNER, wanted_partner, gint32)                                             \
    X(WANTED_TAG, wanted_tag, gint64)                                                     \
    X(WANTED_SIZE, wanted_size, gint64)                                                   \
    X(PARTNER_INDEX, partner_index, gint64) /* where a format names a receive's send */   \
    X(CLOCK_LEAD, clock_lead, gint64)       /* the monitor's own count, less the index */ \
    X(FILE, file, LcStringId)                                                             \
    X(LINE, line, gint32)                                                                 \
    X(COLUMN, column, guint32)                                                            \
    X(OFFSET, offset, gint64)        /* of its record in the input */                     \
    X(ARGUMENTS, arguments, guint32) /* where they start in the block's text */

#define LC_DECLARE_COLUMN(COLUMN, field, type) LC_COLUMN_##COLUMN,
#define LC_DECLARE_FIELD(COLUMN, field, type) type field;

typedef enum { LC_EVENT_FIELDS(LC_DECLARE_COLUMN) LC_N_COLUMNS } LcColumn;

typedef struct {
    LC_EVENT_FIELDS(LC_DECLARE_FIELD)
} LcEvent;
