/* What the parts of the Chrome reader share. Text becomes a batch of records on any thread, and
 * batches are then taken into the model in the order of the file. */
#pragma once

#include "base/lc-json.h"
#include "formats/lc-chrome.h"
#include "timeline/lc-names.h"

/* An id that is no number is this, plus its LcStringId. */
#define LC_CHROME_NAMED_ID (G_MININT64 / 2)
#define LC_CHROME_NO_ID G_MININT64

typedef enum {
    LC_CHROME_ITEM,
    LC_CHROME_METADATA,
    LC_CHROME_PROFILE, /* a chunk of V8's samples */
    LC_CHROME_POINT,   /* only a role, for the thread's last event */
} LcChromeRecordType;

typedef struct {
    LcItem item; /* its text counts from the batch's */
    gint64 pid;
    gint64 tid;
    guint64 key;
    guint64 frame; /* the key of its innermost stack frame, or 0 */
    guint8 type;
    guint8 role;
    guint8 lacks_time;
    guint8 has_reference;
} LcChromeRecord;

typedef struct {
    LcNames names;
    LcJsonParser *parser;
    GArray *records;
    guint n_records;
    GString *text;
    GString *scratch;
    LcWarning skipped;
} LcChromeBatch;

LcChromeBatch *lc_chrome_batch_new(LcBuilder *builder);
void lc_chrome_batch_free(LcChromeBatch *batch);
void lc_chrome_batch_reset(LcChromeBatch *batch);

/* Adds the elements of a JSON array, which are events or else samples. Returns FALSE, having added
 * none, if it is malformed. `offset` is that of the text in its file. */
gboolean lc_chrome_batch_parse(LcChromeBatch *batch, const char *text, gsize size, gint64 offset,
                               gboolean are_samples);

typedef struct LcChromeStacks LcChromeStacks;

LcChromeStacks *lc_chrome_stacks_new(LcTimeline *timeline);

/* Takes the object "stackFrames", parsed two levels deep. */
void lc_chrome_stacks_add_frames(LcChromeStacks *stacks, const LcJson *frames);

/* The item will be given the stack that ends in this frame; a sample also gets its name. */
void lc_chrome_stacks_attach(LcChromeStacks *stacks, LcItemRef ref, guint64 frame);

/* Adds the samples in a "Profile" or "ProfileChunk". */
void lc_chrome_stacks_add_profile(LcChromeStacks *stacks, const LcChromeRecord *record, guint32 line);

/* Frees it. */
void lc_chrome_stacks_finish(LcChromeStacks *stacks);

static inline guint64 lc_chrome_frame_key(guint64 profile, const LcJson *id)
{
    return id != NULL && id->text != NULL ? lc_key_add_text(profile, id->text, id->size) : 0;
}

/* One file's processes and threads. */
typedef struct LcChromeModel LcChromeModel;

LcChromeModel *lc_chrome_model_new(LcImport *import);
void lc_chrome_model_take(LcChromeModel *model, const LcChromeBatch *batch);

/* Takes a member of the file's outer object, parsed two levels deep. */
void lc_chrome_model_take_member(LcChromeModel *model, const LcJson *member);

/* Frees it. */
void lc_chrome_model_finish(LcChromeModel *model);

static inline guint64 lc_chrome_object_key(gint64 pid, const char *id, gsize size)
{
    return lc_key_add_text((guint64)pid, id, size);
}
