/* Names a recording's communicators so that all members arrive at the same name:
 *
 *   world.2      the second one made from MPI_COMM_WORLD, with the same ranks
 *   world.3@4    the third, of which this is the part whose lowest rank is 4
 *   group-1f2e.1 the first one that these members made among themselves */
#include "formats/lc-recording-private.h"

#include <xxhash.h>

#define WORLD "MPI_COMM_WORLD"
#define OUTSIDER G_MAXINT32 /* a process of another world */
#define LONGEST_NAME 48

static gboolean take_group(LcRankFile *file, GArray *ranks)
{
    guint64 left = lc_fields_take(&file->fields);

    if (left > LC_MAX_PROCESSES)
        return FALSE;
    while (left > 0) {
        guint64 count = lc_fields_take(&file->fields);
        guint64 rank = (guint64)lc_unzigzag(lc_fields_take(&file->fields));
        guint64 step = (guint64)lc_unzigzag(lc_fields_take(&file->fields));

        if (count == 0 || count > left)
            return FALSE;
        for (left -= count; count > 0; count--, rank += step)
            g_array_append_vals(ranks, &(guint32){rank < file->header.n_ranks ? (guint32)rank : OUTSIDER}, 1);
    }
    return TRUE;
}

static char *name_child(const LcRankFile *file, const LcMpiGroup *parent, guint64 ordinal,
                        const GArray *ranks)
{
    const char *stem = lc_builder_string(file->builder, parent->name);
    GString *name = g_string_new(strcmp(stem, WORLD) == 0 ? "world" : stem);
    guint32 lowest = OUTSIDER;

    if (name->len > LONGEST_NAME)
        g_string_printf(name, "comm-%016" G_GINT64_MODIFIER "x", (guint64)XXH3_64bits(stem, strlen(stem)));
    g_string_append_printf(name, ".%" G_GUINT64_FORMAT, ordinal);
    for (guint i = 0; i < ranks->len; i++)
        lowest = MIN(lowest, g_array_index(ranks, guint32, i));
    if (ranks->len > 0 && ranks->len < parent->n_local + parent->n_remote)
        g_string_append_printf(name, "@%u", lowest);
    return g_string_free(name, FALSE);
}

/* The hash is the same from both sides of an intercommunicator. */
static char *name_by_members(LcRankFile *file, guint64 tag, const GArray *ranks, guint32 n_local)
{
    const guint32 *all = (const guint32 *)ranks->data;
    guint64 hash = (XXH3_64bits_withSeed(all, n_local * sizeof *all, tag) +
                    XXH3_64bits_withSeed(all + n_local, (ranks->len - n_local) * sizeof *all, tag)) >>
                   16;
    guint64 ordinal = lc_map_get(&file->namesakes, hash) + 1;

    lc_map_set(&file->namesakes, hash, ordinal);
    return g_strdup_printf("%s-%012" G_GINT64_MODIFIER "x.%" G_GUINT64_FORMAT,
                           ranks->len > n_local ? "inter" : "group", hash, ordinal);
}

static const LcMpiGroup *define(const LcRankFile *file, LcStringId name, guint64 origin,
                                const LcMpiGroup *parent, GArray *ranks, guint32 n_local)
{
    if (origin == LC_ORIGIN_COPY) {
        g_array_append_vals(ranks, parent->ranks, parent->n_local + parent->n_remote);
        n_local = parent->n_local;
    } else if (origin == LC_ORIGIN_SELF) {
        n_local = g_array_append_val(ranks, file->header.rank)->len;
    } else if (origin == LC_ORIGIN_WORLD) {
        for (; n_local < file->header.n_ranks; n_local++)
            g_array_append_val(ranks, n_local);
    }

    guint32 n_remote = ranks->len - n_local;
    return lc_mpi_define_group(file->mpi, (LcMpiGroup){name, n_local, n_remote, g_array_steal(ranks, NULL)});
}

gboolean lc_rank_file_read_communicator(LcRankFile *file)
{
    guint64 origin = lc_fields_take(&file->fields);
    guint64 parent_number = lc_fields_take(&file->fields);
    guint64 detail = lc_fields_take(&file->fields);
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(guint32));
    gboolean lists_ranks = origin == LC_ORIGIN_CHILD || origin == LC_ORIGIN_MEMBERS;

    if (origin > LC_ORIGIN_MEMBERS || parent_number >= file->communicators->len ||
        (parent_number == 0 && (origin == LC_ORIGIN_COPY || origin == LC_ORIGIN_CHILD)) ||
        (lists_ranks && (!take_group(file, ranks) || ranks->len == 0)))
        return FALSE;

    LcRecordedCommunicator parent = g_array_index(file->communicators, LcRecordedCommunicator, parent_number);
    guint32 n_local = ranks->len;
    if (lists_ranks && !take_group(file, ranks))
        return FALSE;

    g_autofree char *text = origin == LC_ORIGIN_WORLD ? g_strdup(WORLD)
                            : origin == LC_ORIGIN_SELF
                                ? g_strdup_printf("MPI_COMM_SELF@%u", file->header.rank)
                            : origin == LC_ORIGIN_MEMBERS ? name_by_members(file, detail, ranks, n_local)
                                                          : name_child(file, parent.group, detail, ranks);
    LcStringId name = lc_builder_intern(file->builder, text);
    LcRecordedCommunicator made = {.group = lc_mpi_find_group(file->mpi, name)};
    if (made.group == NULL)
        made.group = define(file, name, origin, parent.group, ranks, n_local);
    made.peers = lc_mpi_peers(made.group, file->header.rank);

    /* A persistent collective is a copy that has no record of its own for this. */
    if (origin == LC_ORIGIN_COPY && parent.sources != NULL)
        made.sources = lc_mpi_define_neighbors(file->mpi, name, file->header.rank,
                                               g_array_copy((GArray *)parent.sources));
    g_array_append_val(file->communicators, made);
    return TRUE;
}

gboolean lc_rank_file_read_neighbors(LcRankFile *file)
{
    guint64 number = lc_fields_take(&file->fields);
    guint64 count = lc_fields_take(&file->fields);

    if (number == 0 || number >= file->communicators->len)
        return FALSE;

    LcRecordedCommunicator *communicator =
        &g_array_index(file->communicators, LcRecordedCommunicator, number);
    GArray *sources = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (; count > 0 && !file->fields.is_cut; count--) {
        gint32 rank = lc_recorded_partner(communicator, lc_fields_take(&file->fields));

        if (rank >= 0)
            g_array_append_val(sources, rank);
    }
    communicator->sources =
        lc_mpi_define_neighbors(file->mpi, communicator->group->name, file->header.rank, sources);
    return TRUE;
}
