/* Streams vector clocks. Only the vectors of running processes and of messages in flight are
 * kept, and a vector is shared until it changes. */
#pragma once

#include "clocks/lc-order.h"

/* What the vectors alive at one time may take. */
#define LC_MAX_VECTOR_BYTES ((guint64)8 << 30)

typedef struct LcVectorStream LcVectorStream;

LcVectorStream *lc_vector_stream_new(const LcTrace *trace);
void lc_vector_stream_free(LcVectorStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcVectorStream, lc_vector_stream_free)

/* Feed it all events, in the order of lc_order_next() from clock 1. Returns the event's vector,
 * with an entry per process, valid until the next call; NULL past the limit. */
const guint32 *lc_vector_stream_step(LcVectorStream *stream, const LcOrderedEvent *event, GError **error);
