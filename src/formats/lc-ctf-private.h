/* What the parts of the CTF reader share. Streams are decoded side by side, a batch at a time,
 * while one thread merges those of a host by time and passes them through its kernel. */
#pragma once

#include "formats/lc-ctf.h"
#include "timeline/lc-kernel.h"
#include "timeline/lc-names.h"

#include <babeltrace2/babeltrace.h>

/* A folder with its metadata. */
typedef struct {
    char *path;
    char *name;       /* for people: from the import's folder */
    char *host;       /* NULL if it names none */
    GPtrArray *files; /* the names of its streams */
    gboolean has_magic;
    gboolean has_uuid; /* in each packet, after the magic number */
    guint8 uuid[16];
    GHashTable *sites; /* by event name: a site of the timeline, or 0 where there are several */
} LcCtfTrace;

/* Fills in the rest from `path` and `name`, and adds the details. On failure the import has ended. */
void lc_ctf_read_metadata(LcImport *import, const bt_component_class_source *reader, LcCtfTrace *trace);

/* The innermost cause of the library's error, which is cleared. */
char *lc_ctf_take_error(void);

/* A record may be both ends of links, so their roles are kept beside it. */
typedef struct {
    guint record;
    LcRole role;
    guint64 key;
} LcCtfRole;

typedef struct {
    GArray *records; /* of LcKernelRecord, whose texts count from `text` */
    guint n_records;
    GString *text;
    GArray *roles;
    gboolean has_addresses; /* of the tracepoints' instructions */
} LcCtfBatch;

LcCtfBatch *lc_ctf_batch_new(void);
void lc_ctf_batch_free(LcCtfBatch *batch);

typedef struct LcCtfDecoder LcCtfDecoder;
typedef struct LcCtfGraph LcCtfGraph;

typedef struct {
    const LcCtfTrace *trace;
    char *file; /* known with the first batch, as are the next two */
    gint16 cpu; /* of its first switch, from `first_tid`; or LC_UNKNOWN_ID */
    gint32 first_tid;
    LcWarning warnings[LC_N_CAUSES];

    /* Private to lc-ctf-graph.c. */
    LcCtfDecoder *decoder;
    LcCtfGraph *graph;
    GQueue ready;
    gboolean has_ended;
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

/* The streams of one host. */
typedef struct LcCtfPool LcCtfPool;

LcCtfPool *lc_ctf_pool_new(const LcCtfSettings *settings);
void lc_ctf_pool_free(LcCtfPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcCtfPool, lc_ctf_pool_free)

/* Opens a folder with the trace's metadata. Returns why it cannot be, or NULL. With `reads_now`,
 * its files are not needed afterwards. */
char *lc_ctf_pool_add(LcCtfPool *pool, const LcCtfTrace *trace, const char *folder, guint n_files,
                      guint64 size, gboolean reads_now);

/* Calls `merge` with the LcCtfStreams, while other threads decode ahead. */
typedef void (*LcCtfMergeFunc)(LcCtfPool *pool, GPtrArray *streams, gpointer data);
void lc_ctf_pool_run(LcCtfPool *pool, LcCtfMergeFunc merge, gpointer data);

/* The stream's next batch, or NULL at its end. Takes back `used`, which may be NULL. */
LcCtfBatch *lc_ctf_pool_next(LcCtfPool *pool, LcCtfStream *stream, LcCtfBatch *used);

/* Runs the pool, and adds its records to the kernel. */
void lc_ctf_merge(LcCtfPool *pool, LcTimeline *timeline, LcKernel *kernel);

LcCtfDecoder *lc_ctf_decoder_new(const LcCtfSettings *settings, LcCtfStream *stream);
void lc_ctf_decoder_free(LcCtfDecoder *decoder);

/* Fills the batch anew. Returns FALSE if the stream has no more after it. */
gboolean lc_ctf_decode(LcCtfDecoder *decoder, bt_message_iterator *iterator, LcCtfBatch *batch);

typedef struct {
    GString *prefix; /* the outer names */
    LcMap plans;     /* by class; to be freed with g_free() */
} LcCtfFields;

/* Adds a structure's members as pairs; those of inner ones are named "outer.inner". `structure` may be NULL.
 */
void lc_ctf_add_fields(LcCtfFields *fields, GString *pairs, const bt_field *structure);

/* Gives events the source lines of their addresses, from the programs that the trace names. */
typedef struct LcCtfPrograms LcCtfPrograms;

LcCtfPrograms *lc_ctf_programs_new(LcTimeline *timeline);
void lc_ctf_programs_note(LcCtfPrograms *programs, LcItemRef ref, gint32 pid);

/* Frees it. */
void lc_ctf_programs_finish(LcCtfPrograms *programs);
