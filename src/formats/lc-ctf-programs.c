/* LTTng lists the programs and libraries in each process, and can record each tracepoint's address. */
#include "formats/lc-ctf-private.h"
#include "formats/lc-debug-info.h"

typedef struct {
    gint32 pid;
    guint64 start;
    guint64 size;
    gboolean is_moved; /* its addresses count from `start` */
    char *path;
    char *build_id;
} Mapping;

typedef struct {
    LcItemRef ref;
    gint32 pid;
    guint64 address;
} Use;

struct LcCtfPrograms {
    LcTimeline *timeline;
    GArray *mappings;
    GArray *uses;
    LcStringId announcements[4]; /* two of a mapping, then two of its build id */
};

static void mapping_clear(gpointer mapping)
{
    g_free(((Mapping *)mapping)->path);
    g_free(((Mapping *)mapping)->build_id);
}

LcCtfPrograms *lc_ctf_programs_new(LcTimeline *timeline)
{
    static const char *const names[] = {"lttng_ust_statedump:bin_info", "lttng_ust_lib:load",
                                        "lttng_ust_statedump:build_id", "lttng_ust_lib:build_id"};
    LcCtfPrograms *programs = g_new(LcCtfPrograms, 1);

    *programs = (LcCtfPrograms){
        timeline, g_array_new(FALSE, FALSE, sizeof(Mapping)), g_array_new(FALSE, FALSE, sizeof(Use)), {0}};
    g_array_set_clear_func(programs->mappings, mapping_clear);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        programs->announcements[i] = lc_builder_intern(timeline->builder, names[i]);
    return programs;
}

static guint64 get_number(const char *pairs, const char *key, const char *fallback)
{
    return g_ascii_strtoull(lc_pairs_get(pairs, key, fallback), NULL, 0);
}

static Mapping *find_mapping(const LcCtfPrograms *programs, gint32 pid, guint64 address)
{
    for (guint i = programs->mappings->len; i-- > 0;) {
        Mapping *mapping = &g_array_index(programs->mappings, Mapping, i);

        if (mapping->pid == pid && address - mapping->start < mapping->size)
            return mapping;
    }
    return NULL;
}

/* From "[0x7f,0xe1]". */
static char *format_build_id(const char *bytes)
{
    GString *text = g_string_new(NULL);

    for (char *at = (char *)bytes; *at == '[' || *at == ',';)
        g_string_append_printf(text, "%02x", (guint)g_ascii_strtoull(at + 1, &at, 0));
    return g_string_free(text, FALSE);
}

void lc_ctf_programs_note(LcCtfPrograms *programs, LcItemRef ref, gint32 pid)
{
    const LcItem *item = lc_timeline_item(programs->timeline, ref);
    const char *pairs = lc_builder_kept(programs->timeline->builder, item->text);
    const LcStringId *names = programs->announcements;

    if (item->name == names[0] || item->name == names[1]) {
        Mapping mapping = {pid,
                           get_number(pairs, "baddr", "0"),
                           get_number(pairs, "memsz", "0"),
                           get_number(pairs, "is_pic", "1") != 0,
                           g_strdup(lc_pairs_get(pairs, "path", "")),
                           NULL};
        g_array_append_val(programs->mappings, mapping);
    } else if (item->name == names[2] || item->name == names[3]) {
        Mapping *mapping = find_mapping(programs, pid, get_number(pairs, "baddr", "0"));

        if (mapping != NULL && mapping->build_id == NULL)
            mapping->build_id = format_build_id(lc_pairs_get(pairs, "build_id", ""));
    } else if (item->site == 0) {
        g_array_append_vals(programs->uses, &(Use){ref, pid, get_number(pairs, "ip", "0")}, 1);
    }
}

/* A program that was built again since would give wrong lines. */
static guint32 find_site(const LcCtfPrograms *programs, GHashTable *opened, const Use *use)
{
    const Mapping *mapping = find_mapping(programs, use->pid, use->address);

    if (mapping == NULL)
        return 0;
    if (!g_hash_table_contains(opened, mapping->path))
        g_hash_table_insert(opened, mapping->path, lc_debug_info_open(mapping->path));

    LcDebugInfo *info = g_hash_table_lookup(opened, mapping->path);
    if (info == NULL ||
        (mapping->build_id != NULL && strcmp(mapping->build_id, lc_debug_info_build_id(info)) != 0))
        return 0;

    /* The address is that which the probe returns to. */
    gint32 line = 0;
    guint32 column;
    g_autofree char *file = lc_debug_info_find(
        info, use->address - (mapping->is_moved ? mapping->start : 0) - 1, "tracepoint_cb_", &line, &column);
    return file ? lc_timeline_add_site(programs->timeline,
                                       lc_builder_intern(programs->timeline->builder, file), line)
                : 0;
}

void lc_ctf_programs_finish(LcCtfPrograms *programs)
{
    g_autoptr(GHashTable) opened =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)lc_debug_info_free);
    LcMap sites = {0};

    for (guint i = 0; i < programs->uses->len; i++) {
        const Use *use = &g_array_index(programs->uses, Use, i);
        guint64 key = lc_key_add((guint64)use->pid, use->address);

        if (lc_map_get(&sites, key) == 0)
            lc_map_set(&sites, key, (guint64)find_site(programs, opened, use) + 1);
        lc_timeline_item(programs->timeline, use->ref)->site = (guint32)lc_map_get(&sites, key) - 1;
    }
    g_hash_table_remove_all(opened);
    lc_map_clear(&sites, NULL);
    g_array_unref(programs->mappings);
    g_array_unref(programs->uses);
    g_free(programs);
}
