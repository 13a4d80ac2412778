/* Puts a file's records on the lines of their threads. */
#include "formats/lc-chrome-private.h"

typedef struct {
    gint64 id;
    gint64 sort_index;
    gint64 rank; /* its id, or for a name, the order in which it was met */
    LcStringId name;
} Owner;

typedef struct {
    Owner owner;
    LcStringId labels;
    LcMap threads;
} Process;

typedef struct {
    Owner owner;
    const Process *process;
    guint32 line;
    gboolean is_joined; /* the line is a kernel trace's */
    guint32 last_event; /* 1 + its position, or 0 */
} Thread;

typedef struct {
    LcItemRef ref;
    gint64 pid;
} Reference;

struct LcChromeModel {
    LcImport *import;
    LcTimeline *timeline;
    guint32 scope;
    LcMap processes;
    GPtrArray *threads;
    LcMap threads_by_tid;
    Thread *latest;
    gint64 now;
    GArray *homeless; /* the samples that name no process */
    LcChromeStacks *stacks;
    LcMap objects; /* their names */
    GArray *references;
    gboolean has_own_ids;
};

LcChromeModel *lc_chrome_model_new(LcImport *import)
{
    LcChromeModel *model = g_new(LcChromeModel, 1);

    *model = (LcChromeModel){.import = import,
                             .timeline = import->timeline,
                             .scope = ++import->timeline->n_scopes,
                             .threads = g_ptr_array_new_with_free_func(g_free),
                             .homeless = g_array_new(FALSE, FALSE, sizeof(LcChromeRecord)),
                             .stacks = lc_chrome_stacks_new(import->timeline),
                             .references = g_array_new(FALSE, FALSE, sizeof(Reference))};
    return model;
}

static gboolean is_named(gint64 id)
{
    return id < -LC_LATEST_TIME && id != LC_CHROME_NO_ID;
}

static Owner make_owner(const LcChromeModel *model, gint64 id)
{
    return (Owner){.id = id, .rank = is_named(id) ? LC_LATEST_TIME + model->threads->len : id};
}

static Thread *add_thread(LcChromeModel *model, Process *process, gint64 tid)
{
    guint64 joined = lc_map_take(&model->timeline->kernel_threads, (guint64)tid);
    Thread *thread = g_new(Thread, 1);

    *thread =
        (Thread){make_owner(model, tid), process,
                 joined ? (guint32)joined - 1 : lc_timeline_add_line(model->timeline, model->import->file),
                 joined != 0, 0};
    g_ptr_array_add(model->threads, thread);
    lc_map_set_pointer(&process->threads, (guint64)tid, thread);
    if (lc_map_get(&model->threads_by_tid, (guint64)tid) == 0)
        lc_map_set_pointer(&model->threads_by_tid, (guint64)tid, thread);
    return thread;
}

static inline Thread *find_thread(LcChromeModel *model, gint64 pid, gint64 tid)
{
    if (model->latest != NULL && model->latest->owner.id == tid && model->latest->process->owner.id == pid)
        return model->latest;

    Process *process = lc_map_get_pointer(&model->processes, (guint64)pid);
    if (process == NULL) {
        process = g_memdup2(&(Process){.owner = make_owner(model, pid)}, sizeof *process);
        lc_map_set_pointer(&model->processes, (guint64)pid, process);
    }
    model->latest = lc_map_get_pointer(&process->threads, (guint64)tid);
    return model->latest = model->latest ? model->latest : add_thread(model, process, tid);
}

static void take_metadata(LcChromeModel *model, const LcChromeRecord *record, Thread *thread)
{
    LcBuilder *builder = model->import->builder;
    const char *name = lc_builder_string(builder, record->item.name);
    const char *pairs = lc_builder_kept(builder, record->item.text);
    Process *process = lc_map_get_pointer(&model->processes, (guint64)record->pid);
    Owner *owner = g_str_has_prefix(name, "thread_") ? &thread->owner : &process->owner;
    g_autoptr(GString) joined = g_string_new(NULL);

    if (strcmp(name, "thread_name") == 0 || strcmp(name, "process_name") == 0)
        owner->name = lc_builder_intern(builder, lc_pairs_get(pairs, "name", ""));
    else if (g_str_has_suffix(name, "_sort_index"))
        owner->sort_index = lc_pairs_get_number(pairs, "sort_index", 0);
    else if (strcmp(name, "process_labels") == 0)
        process->labels = lc_builder_intern(builder, lc_pairs_get(pairs, "labels", ""));
    else
        lc_builder_add_detail(builder, name, lc_pairs_join(joined, pairs));
}

static inline void take_item(LcChromeModel *model, const LcChromeRecord *record, Thread *thread)
{
    LcItemRef ref = lc_timeline_add(model->timeline, thread->line, &record->item);
    gboolean is_flow = record->role >= LC_ROLE_FLOW_START;

    if (record->role != LC_ROLE_NONE)
        lc_timeline_give_role(model->timeline, ref, record->role, record->key + (is_flow ? 0 : model->scope));
    if (record->item.type == LC_ITEM_EVENT)
        thread->last_event = ref.position + 1;
    else if (record->item.type == LC_ITEM_OBJECT && record->item.name != 0)
        lc_map_set(&model->objects, record->key, record->item.name);
    if (record->frame != 0)
        lc_chrome_stacks_attach(model->stacks, ref, record->frame);
    if (record->has_reference)
        g_array_append_vals(model->references, &(Reference){ref, record->pid}, 1);
}

static inline void take_record(LcChromeModel *model, const LcChromeRecord *record)
{
    Thread *thread = find_thread(model, record->pid, record->tid);

    if (record->type == LC_CHROME_METADATA)
        take_metadata(model, record, thread);
    else if (record->type == LC_CHROME_PROFILE)
        lc_chrome_stacks_add_profile(model->stacks, record, thread->line);
    else if (record->item.type == LC_ITEM_COUNT)
        lc_timeline_add_count(model->timeline, thread->line, record->key + model->scope, &record->item);
    else if (record->type == LC_CHROME_ITEM)
        take_item(model, record, thread);
    else if (thread->last_event > 0)
        lc_timeline_give_role(model->timeline, (LcItemRef){thread->line, thread->last_event - 1},
                              record->role, record->key + model->scope);
}

void lc_chrome_model_take(LcChromeModel *model, const LcChromeBatch *batch)
{
    guint64 base = batch->text->len > 0 ? lc_builder_keep(model->import->builder, batch->text) : 0;

    for (guint i = 0; i < batch->n_records; i++) {
        LcChromeRecord record = g_array_index(batch->records, LcChromeRecord, i);

        record.item.text = (record.item.text != 0 ? record.item.text + base : 0) & LC_KEPT_MASK;
        if (record.type != LC_CHROME_METADATA) {
            model->now = record.item.time = record.lacks_time ? model->now : record.item.time;
            model->timeline->starts_at_zero = TRUE;
        }
        if (G_UNLIKELY(record.pid == LC_CHROME_NO_ID))
            g_array_append_val(model->homeless, record);
        else
            take_record(model, &record);
    }
    if (batch->skipped.count > 0)
        lc_import_pass_on(model->import, LC_CAUSE_SKIPPED_RECORD, &batch->skipped);
}

static void add_detail(const LcChromeModel *model, const LcJson *member)
{
    g_autoptr(GString) pair = g_string_new(NULL);

    if (member->text != NULL && member->size > 0 && member->key != NULL) {
        lc_import_add_member(pair, member);
        lc_builder_add_detail(model->import->builder, pair->str, pair->str + strlen(pair->str) + 1);
    }
}

void lc_chrome_model_take_member(LcChromeModel *model, const LcJson *member)
{
    /* PyTorch numbers the flows of each process from 1. */
    model->has_own_ids |=
        LC_JSON_HAS_KEY(member, "schemaVersion") || LC_JSON_HAS_KEY(member, "distributedInfo");
    if (LC_JSON_HAS_KEY(member, "stackFrames") && member->type == LC_JSON_OBJECT) {
        lc_chrome_stacks_add_frames(model->stacks, member);
        return;
    }
    add_detail(model, member);
    LC_JSON_FOR_EACH(part, member)
    {
        add_detail(model, part);
    }
}

/* Names the objects that an item's arguments refer to. */
static void resolve_references(const LcChromeModel *model, const GRegex *pattern, const Reference *reference)
{
    LcBuilder *builder = model->import->builder;
    LcItem *item = lc_timeline_item(model->timeline, reference->ref);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) pairs = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;

    g_regex_match(pattern, lc_pairs_join(text, lc_builder_kept(builder, item->text)), 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *id = g_match_info_fetch(match, 1);
        LcStringId name =
            (LcStringId)lc_map_get(&model->objects, lc_chrome_object_key(reference->pid, id, strlen(id)));
        g_autofree char *target = g_strdup_printf("%s %s", lc_builder_string(builder, name), id);

        if (name != 0)
            lc_pairs_add(pairs, "refers_to", target);
    }
    lc_timeline_join_texts(model->timeline, item, lc_timeline_keep(model->timeline, pairs->str));
}

static char *format_id(LcBuilder *builder, gint64 id)
{
    return is_named(id) ? g_strdup(lc_builder_string(builder, (LcStringId)(id - LC_CHROME_NAMED_ID)))
                        : g_strdup_printf("%" G_GINT64_FORMAT, id);
}

static void name_thread(const LcChromeModel *model, const Thread *thread)
{
    LcBuilder *builder = model->import->builder;
    const Process *process = thread->process;
    LcTimelineLine *line = lc_timeline_line(model->timeline, thread->line);
    g_autofree char *pid = format_id(builder, process->owner.id);
    g_autofree char *tid = format_id(builder, thread->owner.id);
    g_autofree char *numbered = g_strconcat(is_named(thread->owner.id) ? "" : "thread ", tid, NULL);
    g_autofree char *file = g_path_get_basename(model->import->file);
    g_autoptr(GString) group = g_string_new(NULL);

    if (thread->owner.id > 0 && !thread->is_joined)
        lc_map_set(&model->timeline->user_threads, (guint64)thread->owner.id, (guint64)thread->line + 1);
    if (thread->is_joined && thread->owner.name == 0)
        return;
    if (model->import->has_several_files)
        g_string_printf(group, "%s: ", file);
    g_string_append_printf(group, "%s%s%s",
                           process->owner.name           ? lc_builder_string(builder, process->owner.name)
                           : is_named(process->owner.id) ? ""
                                                         : "process",
                           process->owner.name || !is_named(process->owner.id) ? " " : "", pid);
    if (process->labels != 0)
        g_string_append_printf(group, " (%s)", lc_builder_string(builder, process->labels));
    lc_timeline_name_line(model->timeline, thread->line,
                          thread->owner.name ? lc_builder_string(builder, thread->owner.name) : numbered,
                          group->str,
                          (gint64[]){model->scope, process->owner.sort_index, process->owner.rank,
                                     thread->owner.sort_index, thread->owner.rank});
    if (thread->owner.name != 0)
        lc_pairs_add(line->properties, "thread", lc_builder_string(builder, thread->owner.name));
    lc_pairs_add(line->properties, "tid", tid);
    if (process->owner.name != 0)
        lc_pairs_add(line->properties, "process", lc_builder_string(builder, process->owner.name));
    lc_pairs_add(line->properties, "pid", pid);
}

static void process_free(gpointer process)
{
    lc_map_clear(&((Process *)process)->threads, NULL);
    g_free(process);
}

void lc_chrome_model_finish(LcChromeModel *model)
{
    g_autoptr(GRegex) pattern = model->references->len > 0
                                    ? g_regex_new("\"id_ref\"\\s*:\\s*\"?([^\",}\\s]+)", G_REGEX_RAW, 0, NULL)
                                    : NULL;

    for (guint i = 0; i < model->homeless->len; i++) {
        LcChromeRecord *sample = &g_array_index(model->homeless, LcChromeRecord, i);
        const Thread *thread = lc_map_get_pointer(&model->threads_by_tid, (guint64)sample->tid);

        sample->pid = thread ? thread->process->owner.id : 0;
        take_record(model, sample);
    }
    lc_chrome_stacks_finish(model->stacks);
    for (guint i = 0; i < model->references->len; i++)
        resolve_references(model, pattern, &g_array_index(model->references, Reference, i));
    for (guint i = 0; i < model->threads->len; i++)
        name_thread(model, model->threads->pdata[i]);
    lc_timeline_end_flows(model->timeline, !model->has_own_ids);
    lc_map_clear(&model->processes, process_free);
    lc_map_clear(&model->threads_by_tid, NULL);
    lc_map_clear(&model->objects, NULL);
    g_ptr_array_unref(model->threads);
    g_array_unref(model->homeless);
    g_array_unref(model->references);
    g_free(model);
}
