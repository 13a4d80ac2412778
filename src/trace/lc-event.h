/* An event: something that one process did, and that ticks its clocks. */
#pragma once

#include "base/lc-base.h"
#include "trace/lc-flow.h"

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

#define LC_FLOW_SHIFT 20

typedef enum {
    /* A field is made from these alone, so that a search can try all their values. */
    LC_IS_BLOCKING = 1 << 0,
    LC_IS_ANY_SOURCE = 1 << 1,
    LC_IS_ANY_TAG = 1 << 2,
    LC_IS_TRUNCATED = 1 << 3,  /* more arrived than was asked for */
    LC_IS_SHORT = 1 << 4,      /* less arrived */
    LC_IS_UNFINISHED = 1 << 5, /* the trace ends inside this call */
    LC_IS_CANCELLED = 1 << 6,  /* the end of a request that made no message */
    LC_SHOWN_FLAGS = (1 << 7) - 1,

    LC_HAS_START = 1 << 7,
    LC_HAS_END = 1 << 8,
    LC_HAS_PARTNER = 1 << 9, /* of a collective, its root */
    LC_HAS_TAG = 1 << 10,
    LC_HAS_SIZE = 1 << 11,
    LC_HAS_MESSAGE = LC_HAS_PARTNER | LC_HAS_TAG | LC_HAS_SIZE,
    LC_HAS_WANTED = 1 << 12, /* wanted_partner, wanted_tag, wanted_size */
    LC_HAS_LINE = 1 << 13,   /* line, column */
    LC_HAS_RECORDED_CLOCK = 1 << 14,
    LC_HAS_ARGUMENTS = 1 << 15,
    LC_IS_ROOTED = 1 << 16,      /* a message of a broadcast or scatter, which never races */
    LC_IS_POSTING = 1 << 17,     /* of a receive that completes at a later event */
    LC_IS_SYNCHRONOUS = 1 << 18, /* a send that completes only once its receive is posted */
    LC_ENDS_SEND = 1 << 19,
    LC_FLOW_MASK = 7 << LC_FLOW_SHIFT,
    LC_NEEDS_MESSAGE = 1 << 23, /* it is unmatched without one, though it names no partner */
} LcEventFlags;

static inline LcFlow lc_flow_from_flags(guint32 flags)
{
    return (LcFlow)((flags & LC_FLOW_MASK) >> LC_FLOW_SHIFT);
}

static inline guint32 lc_flow_to_flags(LcFlow flow)
{
    return (guint32)flow << LC_FLOW_SHIFT;
}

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
    X(POSTED, posted, gint64)               /* see lc_posted_at() */                      \
    X(FILE, file, LcStringId)                                                             \
    X(LINE, line, gint32)                                                                 \
    X(COLUMN, column, guint32)                                                            \
    X(OFFSET, offset, gint64)         /* of its record in the input */                    \
    X(CATEGORY, category, LcStringId) /* several are joined by commas */                  \
    X(ARGUMENTS, arguments, gint64)   /* where they start in the block's text; if negative, see lc-kept.h */

#define LC_DECLARE_COLUMN(COLUMN, field, type) LC_COLUMN_##COLUMN,
#define LC_DECLARE_FIELD(COLUMN, field, type) type field;

typedef enum { LC_EVENT_FIELDS(LC_DECLARE_COLUMN) LC_N_COLUMNS } LcColumn;

typedef struct {
    LC_EVENT_FIELDS(LC_DECLARE_FIELD)
} LcEvent;

#define LC_NO_PROCESS G_MAXUINT32

/* An event before the trace is numbered, or a junction. */
typedef struct {
    guint32 process; /* LC_NO_PROCESS for a junction */
    guint32 index;
} LcNodeRef;

/* The `posted` of an event that ends what `posting` began; 0 is none. Within a process it is the
 * distance, which packs well. */
static inline gint64 lc_posted_at(LcNodeRef posting, LcNodeRef event)
{
    return posting.process == event.process ? event.index - posting.index
                                            : -1 - (gint64)((guint64)posting.process << 32 | posting.index);
}

/* The reverse, for a negative `posted`. */
static inline LcNodeRef lc_posting_elsewhere(gint64 posted)
{
    return (LcNodeRef){(guint32)((guint64)(-1 - posted) >> 32), (guint32)(-1 - posted)};
}
