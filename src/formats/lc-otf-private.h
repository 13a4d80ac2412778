/* What the parts of the OTF reader share. */
#pragma once

#include "base/lc-map.h"
#include "formats/lc-call-stream.h"
#include "formats/lc-otf.h"

#include <otf.h>

typedef struct {
    guint32 id;
    guint32 parent; /* 0 for none */
    guint32 leader;
    LcStringId name;
} LcOtfProcess;

typedef struct {
    LcStringId name;
    LcFlow flow;
} LcOtfOperation;

typedef struct {
    LcTrack track;
    guint32 properties;
} LcOtfCounter;

/* The definitions. One in a stream holds only there, so maps go by lc_otf_key(). */
typedef struct {
    LcCallTrace calls;
    LcTimer timer;
    char *creator;
    GArray *processes; /* of LcOtfProcess, in our order */
    LcMap numbers;     /* process id → 1 + our number */
    LcMap functions;   /* → LcRegion * */
    LcMap operations;  /* → LcOtfOperation * */
    LcMap counters;    /* → LcOtfCounter * */
    LcMap groups;      /* → the communicator's name */
    LcMap sources;     /* → file × 2^32 + line */
} LcOtfDefinitions;

static inline guint64 lc_otf_key(guint32 stream, guint32 id)
{
    return (guint64)stream << 32 | id;
}

/* Some producers define things for all streams in just one; so each is also kept under this. */
#define LC_OTF_ANY_STREAM G_MAXUINT32

static inline guint64 lc_otf_look_up(const LcMap *map, guint32 stream, guint32 id)
{
    guint64 found = lc_map_get(map, id);

    if (found == 0)
        found = lc_map_get(map, lc_otf_key(stream, id));
    return found != 0 ? found : lc_map_get(map, lc_otf_key(LC_OTF_ANY_STREAM, id));
}

/* Reads those of the trace and of all its streams. On failure, they must still be cleared. */
gboolean lc_otf_definitions_read(LcOtfDefinitions *definitions, const char *stub, OTF_MasterControl *streams,
                                 LcBuilder *builder);
void lc_otf_definitions_clear(LcOtfDefinitions *definitions);

/* Sets a handler with its first argument. */
void lc_otf_listen(OTF_HandlerArray *handlers, guint32 record, GCallback handler, gpointer data);

/* The file of a stream's definitions or events. */
char *lc_otf_file(const char *stub, guint32 stream, const char *ending);
