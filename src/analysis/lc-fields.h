/* The fields of an event, as every table, pane, search and graph shows them. */
#pragma once

#include "base/lc-value.h"
#include "trace/lc-trace.h"

typedef enum {
    LC_FIELD_EVENT,
    LC_FIELD_PROCESS,
    LC_FIELD_KIND,
    LC_FIELD_LAMPORT,
    LC_FIELD_CALL,
    LC_FIELD_START,
    LC_FIELD_END,
    LC_FIELD_DURATION,
    LC_FIELD_PARTNER,
    LC_FIELD_PARTNER_EVENT,
    LC_FIELD_TAG,
    LC_FIELD_SIZE,
    LC_FIELD_COMMUNICATOR,
    LC_FIELD_WANTED_PARTNER,
    LC_FIELD_WANTED_TAG,
    LC_FIELD_WANTED_SIZE,
    LC_FIELD_BLOCKING,
    LC_FIELD_WILDCARD,
    LC_FIELD_MISMATCH,
    LC_FIELD_FILE,
    LC_FIELD_LINE,
    LC_FIELD_COLUMN,
    LC_FIELD_RECORDED_CLOCK,
    LC_FIELD_OFFSET,
    LC_FIELD_ARGUMENTS,
    LC_FIELD_STATE,
    LC_FIELD_POSTED,
    LC_FIELD_COLLECTIVE,
    LC_FIELD_UNCERTAIN,
    LC_FIELD_CATEGORY,
    LC_N_FIELDS
} LcField;

typedef struct {
    const char *key;   /* for scripts */
    const char *label; /* for people; untranslated */
    LcValueType type;
    LcColumn column; /* that alone gives it, or LC_N_COLUMNS */
    guint32 needs;   /* the LcEventFlags without which it is empty */
    gboolean is_time;
} LcFieldInfo;

extern const LcFieldInfo lc_fields[LC_N_FIELDS];

/* The keys, NULL-terminated. */
void lc_field_keys(const char *keys[LC_N_FIELDS + 1]);

/* The value of a field that has a column, from its cell. */
LcValue lc_field_decode(const LcTrace *trace, LcField field, gint64 cell);

/* One event, ready to give its fields. Start with {trace}, and clear it in the end. */
typedef struct {
    const LcTrace *trace;
    LcEventId id;
    guint32 process;
    const LcBlock *block;
    guint row;
    guint32 flags;
    GString *scratch;
} LcRecord;

void lc_record_seek(LcRecord *record, LcEventId id);
void lc_record_clear(LcRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcRecord, lc_record_clear)

/* The value's text lasts until the next call. */
LcValue lc_record_get(LcRecord *record, LcField field);

/* Safe to show; times come with their unit. Empty if the event lacks the field. */
char *lc_record_for_people(LcRecord *record, LcField field);

/* A few lines for a tooltip. */
char *lc_event_describe(const LcTrace *trace, LcEventId id);
