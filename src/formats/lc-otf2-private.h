/* What the parts of the OTF2 reader and writer share. */
#pragma once

#include "base/lc-map.h"
#include "formats/lc-call-stream.h"
#include "formats/lc-otf2.h"

#include <otf2/otf2.h>

/* An archive with this creator states every edge but those of collectives, in attributes. */
#define LC_OTF2_CREATOR "Lightcone"

/* An event that OTF2 has no record for is this integer parameter; its value is the LcKind. */
#define LC_OTF2_EVENT_PARAMETER "lightcone:event"

/* Attributes are known by name. Those of edges are defined as often as one event needs them,
 * and hold an event as process × 2^32 + index. */
typedef enum {
    LC_OTF2_MESSAGE_FROM = LC_EDGE_MESSAGE,
    LC_OTF2_UNCERTAIN_MESSAGE_FROM = LC_EDGE_UNCERTAIN_MESSAGE,
    LC_OTF2_ORDERED_AFTER = LC_EDGE_ORDER,
    LC_OTF2_BEGUN_AT,
    LC_OTF2_UNFINISHED,
    LC_OTF2_COMMUNICATOR,
    LC_OTF2_PARTNER,
    LC_OTF2_FLOW,
    LC_OTF2_SOURCE,
    LC_OTF2_N_ATTRIBUTES
} LcOtf2Attribute;

extern const char *const lc_otf2_attribute_names[LC_OTF2_N_ATTRIBUTES];

typedef struct {
    const char *call;
    LcFlow flow;
} LcOtf2Operation;

/* By OTF2_CollectiveOp. */
#define LC_OTF2_N_OPERATIONS (OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE + 1)
extern const LcOtf2Operation lc_otf2_operations[LC_OTF2_N_OPERATIONS];

/* Makes libotf2 keep its complaints to itself, and forgets this thread's last. */
void lc_otf2_catch_errors(void);

/* What libotf2 first complained of since then. */
const char *lc_otf2_complaint(void);

typedef struct {
    OTF2_LocationRef id;
    guint64 n_records; /* as the definitions claim */
    guint32 leader;
    LcStringId name;
    LcStringId host;
} LcOtf2Location;

typedef struct {
    LcStringId name;
    gboolean is_self;
    const LcMpiGroup *numbering; /* in which the records give ranks */
} LcOtf2Communicator;

typedef struct {
    LcTrack track;
    double scale;
} LcOtf2Counter;

/* The global definitions, resolved. Its maps go by OTF2's ids, which may be sparse. */
typedef struct {
    LcCallTrace calls;
    LcTimer timer;
    char *creator;
    GArray *locations;   /* in the order of processes */
    LcMap strings;       /* → char * */
    LcMap regions;       /* → name × 2^32 + traits × 2 + 1 */
    LcMap contexts;      /* → 1 + its region's id */
    LcMap communicators; /* → LcOtf2Communicator * */
    LcMap metrics;       /* → GArray * of LcOtf2Counter */
    LcMap sources;       /* → file × 2^32 + line */
    LcMap attributes;    /* → 1 + LcOtf2Attribute */
    OTF2_ParameterRef event_parameter;
} LcOtf2Definitions;

/* On failure, they must still be cleared. */
gboolean lc_otf2_definitions_read(LcOtf2Definitions *definitions, OTF2_Reader *reader, LcBuilder *builder);
void lc_otf2_definitions_clear(LcOtf2Definitions *definitions);

static inline const char *lc_otf2_string(const LcOtf2Definitions *definitions, OTF2_StringRef id)
{
    const char *text = lc_map_get_pointer(&definitions->strings, id);

    return text ? text : "";
}

/* One end of an edge between threads. Ends with equal keys meet. */
typedef struct {
    guint64 key[2];
    gboolean is_effect;
    LcNodeRef event;
} LcOtf2ThreadEnd;

/* One parallel region of a team. */
typedef struct {
    OTF2_CommRef id;
    guint64 number;
    gboolean is_master;
} LcOtf2Team;

/* One location, while its records are read. */
typedef struct {
    LcCallStream stream;
    const LcOtf2Definitions *definitions;
    const LcStringId *names; /* by LcOtf2Name */
    LcMap requests;          /* those that are open */
    LcMap peers;             /* by communicator */
    LcMap teams;             /* → how often this thread has begun in it */
    guint32 open_collective; /* its enter, or LC_NO_EVENT */
    guint32 last_fork;       /* likewise */
    GArray *open_teams;      /* of LcOtf2Team */
    LcOtf2Team last_team;    /* that ended */
    guint64 source;          /* of the innermost region */
    GArray *thread_ends;
    LcWarning warnings[LC_N_CAUSES];
} LcOtf2Line;

/* For events outside a call. */
typedef enum {
    LC_OTF2_NAME_SEND,
    LC_OTF2_NAME_RECEIVE,
    LC_OTF2_NAME_REQUEST,
    LC_OTF2_NAME_COLLECTIVE,
    LC_OTF2_NAME_FORK,
    LC_OTF2_NAME_JOIN,
    LC_OTF2_NAME_CREATE,
    LC_OTF2_NAME_WAIT,
    LC_OTF2_NAME_BEGIN,
    LC_OTF2_NAME_END,
    LC_OTF2_N_NAMES
} LcOtf2Name;

/* The parameters that every callback for an event record begins with. */
#define LC_OTF2_RECORD                                                           \
    OTF2_LocationRef location G_GNUC_UNUSED, OTF2_TimeStamp ticks G_GNUC_UNUSED, \
        uint64_t position G_GNUC_UNUSED, void *data, OTF2_AttributeList *attributes G_GNUC_UNUSED

/* Adds an event, with what its attributes say. */
LcEvent *lc_otf2_line_add(LcOtf2Line *line, OTF2_TimeStamp ticks, LcKind kind, LcOtf2Name fallback,
                          const OTF2_AttributeList *attributes);
void lc_otf2_line_warn(LcOtf2Line *line, LcCause cause, const char *format, ...) G_GNUC_PRINTF(3, 4);

#define LC_OTF2_LISTEN(Record, callback) OTF2_EvtReaderCallbacks_Set##Record##Callback(callbacks, callback)

/* The callbacks take an LcOtf2Line. */
void lc_otf2_listen_to_mpi(OTF2_EvtReaderCallbacks *callbacks);
void lc_otf2_listen_to_threads(OTF2_EvtReaderCallbacks *callbacks);

/* Warns of the receives that are still posted, and frees the line's tables. */
void lc_otf2_line_end_mpi(LcOtf2Line *line);

/* Adds the edges for the LcOtf2ThreadEnds of all lines. */
void lc_otf2_link_threads(LcBuilder *builder, GArray *ends);
