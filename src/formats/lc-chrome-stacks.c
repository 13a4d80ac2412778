/* Stack frames may be defined after their use, so items get their stacks at the end of the file. */
#include "formats/lc-chrome-private.h"

/* Also ends a stack whose frames are their own parents. */
#define MOST_FRAMES 256

typedef struct {
    guint64 parent;
    LcStringId name;
    guint64 text; /* of its stack, once that is needed */
} Frame;

typedef struct {
    LcItemRef ref;
    guint64 frame;
} Use;

typedef struct {
    gint64 time;
    guint32 line;
} Profile;

struct LcChromeStacks {
    LcTimeline *timeline;
    LcJsonParser *parser;
    LcMap frames;
    LcMap profiles;
    GArray *uses;
};

LcChromeStacks *lc_chrome_stacks_new(LcTimeline *timeline)
{
    LcChromeStacks *stacks = g_new(LcChromeStacks, 1);

    *stacks = (LcChromeStacks){
        .timeline = timeline, .parser = lc_json_parser_new(), .uses = g_array_new(FALSE, FALSE, sizeof(Use))};
    return stacks;
}

static void add_frame(LcChromeStacks *stacks, guint64 key, guint64 parent, const LcJson *name)
{
    g_autofree char *text = lc_json_dup(name);
    Frame frame = {parent, lc_builder_intern(stacks->timeline->builder, *text ? text : "(anonymous)"), 0};

    g_free(lc_map_get_pointer(&stacks->frames, key));
    lc_map_set_pointer(&stacks->frames, key, g_memdup2(&frame, sizeof frame));
}

void lc_chrome_stacks_add_frames(LcChromeStacks *stacks, const LcJson *frames)
{
    LC_JSON_FOR_EACH(frame, frames)
    {
        add_frame(stacks, lc_key_add_text(0, frame->key, frame->key_size),
                  lc_chrome_frame_key(0, lc_json_member(frame, "parent")), lc_json_member(frame, "name"));
    }
}

void lc_chrome_stacks_attach(LcChromeStacks *stacks, LcItemRef ref, guint64 frame)
{
    g_array_append_vals(stacks->uses, &(Use){ref, frame}, 1);
}

static gint64 read_microseconds(const LcJson *token, gint64 fallback)
{
    gint64 time;

    return token != NULL && token->text != NULL && lc_parse_scaled(token->text, token->size, 3, &time)
               ? time
               : fallback;
}

/* The samples belong to the thread that began the profile. */
void lc_chrome_stacks_add_profile(LcChromeStacks *stacks, const LcChromeRecord *record, guint32 line)
{
    g_autoptr(GString) text =
        g_string_new(lc_pairs_get(lc_builder_kept(stacks->timeline->builder, record->item.text), "data", ""));
    gsize size = text->len;
    const LcJson *data =
        lc_json_parse(stacks->parser, g_string_set_size(text, size + LC_JSON_PADDING)->str, size, 5, FALSE);
    const LcJson *nodes = lc_json_member(lc_json_member(data, "cpuProfile"), "nodes");
    const LcJson *samples = lc_json_member(lc_json_member(data, "cpuProfile"), "samples");
    const LcJson *steps = lc_json_member(data, "timeDeltas");
    Profile *profile = lc_map_get_pointer(&stacks->profiles, record->key);

    if (profile == NULL) {
        profile = g_memdup2(&(Profile){record->item.time, line}, sizeof *profile);
        lc_map_set_pointer(&stacks->profiles, record->key, profile);
    }
    profile->time = read_microseconds(lc_json_member(data, "startTime"), profile->time);
    if (nodes != NULL) {
        LC_JSON_FOR_EACH(node, nodes)
        {
            add_frame(stacks, lc_chrome_frame_key(record->key, lc_json_member(node, "id")),
                      lc_chrome_frame_key(record->key, lc_json_member(node, "parent")),
                      lc_json_member(lc_json_member(node, "callFrame"), "functionName"));
        }
    }
    for (guint32 i = 1; samples != NULL && steps != NULL && i <= MIN(samples->n_inner, steps->n_inner); i++) {
        profile->time += read_microseconds(steps + i, 0);
        profile->time = CLAMP(profile->time, -LC_LATEST_TIME, LC_LATEST_TIME);

        LcItem sample = {.time = profile->time, .type = LC_ITEM_SAMPLE, .category = record->item.category};
        lc_chrome_stacks_attach(stacks, lc_timeline_add(stacks->timeline, profile->line, &sample),
                                lc_chrome_frame_key(record->key, samples + i));
    }
}

/* The innermost frame comes first. */
static guint64 keep_stack(const LcChromeStacks *stacks, const Frame *frame)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) pairs = g_string_new(NULL);

    for (guint depth = 0; frame != NULL && depth < MOST_FRAMES; depth++) {
        g_string_append(g_string_append(names, depth > 0 ? "\n" : ""),
                        lc_builder_string(stacks->timeline->builder, frame->name));
        frame = frame->parent != 0 ? lc_map_get_pointer(&stacks->frames, frame->parent) : NULL;
    }
    lc_pairs_add(pairs, "stack", g_string_append(names, frame ? "\n…" : "")->str);
    return lc_timeline_keep(stacks->timeline, pairs->str);
}

void lc_chrome_stacks_finish(LcChromeStacks *stacks)
{
    for (guint i = 0; i < stacks->uses->len; i++) {
        const Use *use = &g_array_index(stacks->uses, Use, i);
        LcItem *item = lc_timeline_item(stacks->timeline, use->ref);
        Frame *frame = lc_map_get_pointer(&stacks->frames, use->frame);

        if (frame == NULL)
            continue;
        if (frame->text == 0)
            frame->text = keep_stack(stacks, frame);
        if (item->type == LC_ITEM_SAMPLE)
            item->name = frame->name;
        lc_timeline_join_texts(stacks->timeline, item, frame->text);
    }
    lc_json_parser_free(stacks->parser);
    lc_map_clear(&stacks->frames, g_free);
    lc_map_clear(&stacks->profiles, g_free);
    g_array_unref(stacks->uses);
    g_free(stacks);
}
