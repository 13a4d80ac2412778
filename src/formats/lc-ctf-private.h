/* What the parts of the CTF reader share. Streams are decoded side by side; then those of each
 * host are merged by time, and go through its kernel. */
#pragma once

#include "formats/lc-ctf.h"
#include "timeline/lc-kernel.h"
#include "timeline/lc-names.h"

#include <babeltrace2/babeltrace.h>

/* A folder with its metadata. */
typedef struct {
    char *path;
    char *name; /* for people: from the import's folder */
    char *host; /* NULL if it names none */
    gboolean has_magic;
    gboolean has_uuid; /* in each packet, after the magic number */
    guint8 uuid[16];
    GHashTable *sites; /* by event name: a site of the timeline, or 0 where there are several */
} LcCtfTrace;

/* Fills in the rest from `path` and `name`, and adds the details. On failure the import has ended. */
gboolean lc_ctf_read_metadata(LcImport *import, const bt_component_class_source *reader, LcCtfTrace *trace);

/* The innermost cause of the library's error, which is cleared. */
char *lc_ctf_take_error(void);

/* A record may be both ends of links, so their roles are kept beside it. */
typedef struct {
    guint record;
    LcRole role;
    guint64 key;
} LcCtfRole;

typedef struct {
    const LcCtfTrace *trace;
    char *file;
    GArray *records; /* of LcKernelRecord, whose texts count from `text` */
    GString *text;
    GArray *roles;
    LcWarning warnings[LC_N_CAUSES];
    gint16 cpu; /* of its first switch, from `first_tid`; or LC_UNKNOWN_ID */
    gint32 first_tid;
    gboolean has_addresses; /* of the tracepoints' instructions */
} LcCtfStream;

/* `links` has what lc_link_split() gave for each, and `uses` a flag for each of their two ends. */
typedef struct {
    const bt_component_class_source *reader;
    LcBuilder *builder;
    LcProgress *progress;
    GPtrArray *links;
    atomic_bool *uses;
} LcCtfSettings;

/* NULL if it is not installed. */
const bt_plugin *lc_ctf_find_plugin(void);

/* Adds the LcCtfStreams of a folder with the trace's metadata. Returns why it cannot be opened, or NULL. */
char *lc_ctf_read_folder(const LcCtfSettings *settings, const LcCtfTrace *trace, const char *folder,
                         guint n_files, guint64 size, GPtrArray *streams);

/* Reads the iterator to its end. */
void lc_ctf_decode_stream(const LcCtfSettings *settings, bt_message_iterator *iterator, LcCtfStream *stream);

/* Adds a structure's members as pairs; those of inner ones are named "outer.inner". `structure` may be NULL.
 */
void lc_ctf_add_fields(GString *pairs, const bt_field *structure, GString *prefix);

/* Gives events the source lines of their addresses, from the programs that the trace names. */
typedef struct LcCtfPrograms LcCtfPrograms;

LcCtfPrograms *lc_ctf_programs_new(LcTimeline *timeline);
void lc_ctf_programs_note(LcCtfPrograms *programs, LcItemRef ref, gint32 pid);

/* Frees it. */
void lc_ctf_programs_finish(LcCtfPrograms *programs);
