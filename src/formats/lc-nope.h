/* The NOPE format; doc/nope-format.md has the layout. */
#pragma once

#include "formats/lc-format.h"

typedef enum {
    LC_NOPE_LITTLE_ENDIAN = 0x80,
    LC_NOPE_WHOLE_RUN = 0x40,
    LC_NOPE_SOURCE = 0x20,
    LC_NOPE_LEVEL_MASK = 0x18,
    LC_NOPE_AMOUNT_MASK = 0x06,
    LC_NOPE_MAXIMUM = 0x06,
    LC_NOPE_MEDIUM = 0x02,
    LC_NOPE_PARSYTEC = 0x01,
} LcNopeStatus;

typedef enum {
    LC_NOPE_END = 0,
    LC_NOPE_RECEIVE = 1,
    LC_NOPE_SEND = 2,
    LC_NOPE_TEST = 3,
    LC_NOPE_FILE = 4,
    LC_NOPE_MONITOR = 7,
    LC_NOPE_BLOCKING = 0x80,
} LcNopeRecord;

typedef enum { LC_NOPE_SWITCH = 2, LC_NOPE_ARRAY = 6 } LcNopeSubtype;

/* The status of a file that holds all that NOPE can. */
#define LC_FULL_STATUS (LC_NOPE_LITTLE_ENDIAN | LC_NOPE_WHOLE_RUN | LC_NOPE_SOURCE | LC_NOPE_MAXIMUM)

#define LC_NOPE_MPI_RECV 0xa0
#define LC_NOPE_MPI_SEND 0xa2
#define LC_NOPE_MPI_TEST 0xaa
#define LC_NOPE_BCAST 0xc0
#define LC_NOPE_SCATTER 0xc1
#define LC_NOPE_SWITCH_CALL "monitor_switch"
#define LC_NOPE_ARRAY_CALL "array_inspection"
#define LC_NOPE_MAX_DIMENSIONS 1024

/* A time that goes back by less than this has not wrapped: clocks jitter, and a non-blocking
 * call may have started before the record in front of it. */
#define LC_NOPE_MAX_STEP_BACK (1U << 28)

static inline gboolean lc_nope_has_start(guint status)
{
    return (status & LC_NOPE_MEDIUM) != 0;
}

static inline gboolean lc_nope_is_maximum(guint status)
{
    return (status & LC_NOPE_AMOUNT_MASK) == LC_NOPE_MAXIMUM;
}

/* The keys under which a header's six settings, and an array's four lists, are kept. */
extern const char *const lc_nope_setting_keys[6];
extern const char *const lc_nope_list_keys[4];

/* "MPI_Recv", or "call_17" for a code without a name. */
char *lc_nope_call_name(guint8 code);

gboolean lc_nope_detect(LcSource *source);
void lc_nope_read(const LcSource *source, LcBuilder *builder, LcProgress *progress);
gboolean lc_nope_write(const LcTrace *trace, LcConversion *conversion, GError **error);

/* The parts of the writer, for making a file record by record. `properties` and `arguments`
 * are pairs with the keys that the reader gives; missing ones count as 0. */
void lc_nope_encode_header(GByteArray *out, guint status, const char *properties);
void lc_nope_encode_file(GByteArray *out, const char *name);
void lc_nope_encode_message(GByteArray *out, guint status, const LcEvent *event, guint8 call, guint32 index);
void lc_nope_encode_monitor(GByteArray *out, guint status, const LcEvent *event, LcNopeSubtype subtype,
                            const char *arguments);
