#include "loader/lc-cache-file.h"

#include "base/lc-parallel.h"
#include "base/lc-sink.h"
#include "lc-source-stamp.h"
#include "trace/lc-summary.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* The file holds the blocks, the sections, the offset of every block and of their end, a
 * checksum per piece, and last the trailer. */

#define PIECE_SIZE ((gsize)1 << LC_PIECE_SHIFT)
#define SECTION_ALIGNMENT 64

/* The stamp changes with the code that reads and stores traces, so nobody has to remember to
 * raise a version number. */
#define SIGNATURE "lightcone cache " LC_SOURCE_STAMP " " G_STRINGIFY(G_BYTE_ORDER)

typedef struct {
    char signature[64];
    char trace_path[PATH_MAX];
    guint64 fingerprint[2];
    guint64 n_events;
    guint64 n_blocks;
    guint64 n_pieces;
    guint64 table_offset;
    guint64 table_checksum;
    struct {
        guint64 offset;
        guint64 size;
    } sections[LC_N_SECTIONS];
    guint64 checksum; /* of all the above */
} Trailer;

typedef struct {
    LcTrace *trace; /* which owns this */
    char *file;
    guint8 *bytes;
    gsize size;
    Trailer trailer;
    const guint64 *block_offsets;
    const guint64 *checksums;
    LcRereadFunc reread;
    pthread_mutex_t repair_lock;
    LcTrace *original;
} Mapping;

typedef struct {
    const guint8 *bytes;
    gsize size;
} Piece;

static gsize count_pieces(gsize size)
{
    return (size + PIECE_SIZE - 1) / PIECE_SIZE;
}

static Piece section_piece(const LcSection *section, gsize number)
{
    gsize start = MIN(number * PIECE_SIZE, section->size);

    return (Piece){(const guint8 *)section->data + start, MIN(PIECE_SIZE, section->size - start)};
}

static Piece block_piece(const LcTrace *trace, gsize number)
{
    return (Piece){(const guint8 *)trace->blocks[number], trace->blocks[number]->size};
}

guint64 lc_cache_file_estimate(const LcTrace *trace)
{
    guint64 size = sizeof(Trailer);

    for (guint32 i = 0; i < trace->n_blocks; i++)
        size += trace->blocks[i]->size;
    for (LcSectionId id = 0; id < LC_SECTION_SUMMARIES; id++)
        size += trace->sections[id].size;
    return size + lc_summary_stored_size(trace);
}

typedef struct {
    LcTrace *trace;
    LcSink *sink;
    guint64 offset;
    GArray *block_offsets;
    GArray *checksums;
    Trailer trailer;
    LcProgress *progress;
    GError *summary_failure;
} Output;

static void put_piece(Output *output, Piece piece)
{
    if (output->sink->failure != 0 || !lc_progress_advance(output->progress, 0))
        return;
    lc_sink_write(output->sink, piece.bytes, piece.size);

    guint64 checksum = XXH3_64bits(piece.bytes, piece.size);
    g_array_append_val(output->checksums, checksum);
    output->offset += piece.size;
}

static guint64 align(Output *output)
{
    static const guint8 zeros[SECTION_ALIGNMENT];
    gsize padding = LC_ROUND_UP(output->offset, SECTION_ALIGNMENT) - output->offset;

    lc_sink_write(output->sink, zeros, padding);
    return output->offset += padding;
}

static void put_sections(Output *output, LcSectionId first, LcSectionId end)
{
    for (LcSectionId id = first; id < end; id++) {
        const LcSection *section = &output->trace->sections[id];

        output->trailer.sections[id].offset = align(output);
        output->trailer.sections[id].size = section->size;
        for (gsize i = 0; i < count_pieces(section->size); i++)
            put_piece(output, section_piece(section, i));
    }
}

/* Only one thread can write to a file at a time, so the others make the summaries meanwhile. */
static void write_or_sum_up(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    Output *output = data;

    if (task == 1) {
        lc_summary_store(output->trace, output->progress, &output->summary_failure);
        return;
    }
    for (guint32 i = 0; i < output->trace->n_blocks; i++) {
        g_array_append_val(output->block_offsets, output->offset);
        put_piece(output, block_piece(output->trace, i));
    }
    g_array_append_val(output->block_offsets, output->offset);
    put_sections(output, 0, LC_SECTION_SUMMARIES);
}

static void put_table_and_trailer(Output *output)
{
    GArray *table =
        g_array_append_vals(output->block_offsets, output->checksums->data, output->checksums->len);
    Trailer *trailer = &output->trailer;

    trailer->n_events = output->trace->totals->n_events;
    trailer->n_blocks = output->trace->n_blocks;
    trailer->n_pieces = output->checksums->len;
    trailer->table_offset = align(output);
    trailer->table_checksum = XXH3_64bits(table->data, table->len * sizeof(guint64));
    trailer->checksum = XXH3_64bits(trailer, offsetof(Trailer, checksum));
    lc_sink_write(output->sink, table->data, table->len * sizeof(guint64));
    lc_sink_write(output->sink, trailer, sizeof *trailer);
}

gboolean lc_cache_file_write(LcTrace *trace, const char *file, const char *trace_path,
                             const LcFingerprint *fingerprint, LcProgress *progress, GError **error)
{
    g_autoptr(LcSink) sink = lc_sink_new_file(file, 0600, error);
    g_autoptr(GArray) block_offsets = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(GArray) checksums = g_array_new(FALSE, FALSE, sizeof(guint64));
    Output output = {
        .trace = trace,
        .sink = sink,
        .block_offsets = block_offsets,
        .checksums = checksums,
        .trailer = {.signature = SIGNATURE, .fingerprint = {fingerprint->hash[0], fingerprint->hash[1]}},
        .progress = progress,
    };

    if (sink == NULL)
        return FALSE;
    g_strlcpy(output.trailer.trace_path, trace_path, sizeof output.trailer.trace_path);

    /* Reserved space fills faster, and spares the flush that ext4 does on a replacing rename. */
    fallocate(sink->fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)lc_cache_file_estimate(trace));

    /* Writes of whole huge pages let the kernel map the file that way, which speeds up the
     * scattered reads of a diagram. */
    lc_sink_make_room(sink, LC_HUGE_PAGE);
    lc_parallel_for(2, write_or_sum_up, &output);
    if (output.summary_failure != NULL) {
        g_propagate_error(error, output.summary_failure);
        return FALSE;
    }
    put_sections(&output, LC_SECTION_SUMMARIES, LC_N_SECTIONS);
    put_table_and_trailer(&output);
    return lc_progress_check(progress, error) && lc_sink_commit(sink, error);
}

static void mapping_free(gpointer data)
{
    Mapping *mapping = data;

    if (mapping->bytes != MAP_FAILED)
        munmap(mapping->bytes, mapping->size);
    if (mapping->trace != NULL)
        g_free(mapping->trace->unchecked);
    g_clear_pointer(&mapping->original, lc_trace_unref);
    pthread_mutex_destroy(&mapping->repair_lock);
    g_free(mapping->file);
    g_free(mapping);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

static gsize table_size(const Trailer *trailer)
{
    return (trailer->n_blocks + 1 + trailer->n_pieces) * sizeof(guint64);
}

static Mapping *mapping_new(const char *file)
{
    g_autoptr(Mapping) mapping = g_new0(Mapping, 1);
    Trailer *trailer = &mapping->trailer;
    int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    pthread_mutex_init(&mapping->repair_lock, NULL);
    mapping->file = g_strdup(file);
    mapping->bytes = MAP_FAILED;
    if (fd < 0)
        return NULL;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && (gsize)status.st_size >= sizeof *trailer) {
        mapping->size = (gsize)status.st_size;
        mapping->bytes = mmap(NULL, mapping->size, PROT_READ, MAP_PRIVATE, fd, 0);
    }
    close(fd);
    if (mapping->bytes == MAP_FAILED)
        return NULL;
    memcpy(trailer, mapping->bytes + mapping->size - sizeof *trailer, sizeof *trailer);
    if (trailer->checksum != XXH3_64bits(trailer, offsetof(Trailer, checksum)) ||
        strncmp(trailer->signature, SIGNATURE, sizeof trailer->signature) != 0 ||
        trailer->table_offset + table_size(trailer) + sizeof *trailer != mapping->size)
        return NULL;
    return g_steal_pointer(&mapping);
}

char *lc_cache_file_describe(const char *file, guint64 *n_events)
{
    g_autoptr(Mapping) mapping = mapping_new(file);

    *n_events = mapping ? mapping->trailer.n_events : 0;
    return mapping ? g_strdup(mapping->trailer.trace_path) : NULL;
}

/* Finds a piece in the mapped trace, or the same piece in its original. */
static Piece find_piece(const Mapping *mapping, const LcTrace *trace, gsize number)
{
    const LcSection *sections = mapping->trace->sections;
    LcSectionId id = LC_N_SECTIONS - 1;

    if (number < mapping->trace->n_blocks) {
        if (trace == mapping->trace)
            return (Piece){mapping->bytes + mapping->block_offsets[number],
                           mapping->block_offsets[number + 1] - mapping->block_offsets[number]};
        return number < trace->n_blocks ? block_piece(trace, number) : (Piece){0};
    }
    while (sections[id].first_piece > number)
        id--;
    return section_piece(&trace->sections[id], number - sections[id].first_piece);
}

static gboolean is_intact(const Mapping *mapping, Piece piece, gsize number)
{
    return XXH3_64bits(piece.bytes, piece.size) == mapping->checksums[number];
}

/* The mapping is private, so this changes our view of the file and not the file. */
static void repair(Mapping *mapping, gsize number)
{
    Piece damaged = find_piece(mapping, mapping->trace, number);
    gsize into_page = (gsize)(damaged.bytes - mapping->bytes) % (gsize)sysconf(_SC_PAGESIZE);

    unlink(mapping->file);
    if (mapping->original == NULL && !mapping->trace->lost)
        mapping->original = mapping->reread(mapping->trailer.trace_path, mapping->trace);

    Piece good = mapping->original ? find_piece(mapping, mapping->original, number) : (Piece){0};
    if (mprotect((guint8 *)damaged.bytes - into_page, into_page + damaged.size, PROT_READ | PROT_WRITE) !=
        0) {
        mapping->trace->lost = TRUE;
    } else if (good.bytes != NULL && good.size == damaged.size && is_intact(mapping, good, number)) {
        memcpy((guint8 *)damaged.bytes, good.bytes, good.size);
    } else {
        memset((guint8 *)damaged.bytes, 0, damaged.size);
        mapping->trace->lost = TRUE;
    }
}

static void check_piece(gpointer backing, gsize number)
{
    Mapping *mapping = backing;

    if (is_intact(mapping, find_piece(mapping, mapping->trace, number), number)) {
        mapping->trace->unchecked[number] = FALSE;
        return;
    }
    pthread_mutex_lock(&mapping->repair_lock);
    if (mapping->trace->unchecked[number])
        repair(mapping, number);
    mapping->trace->unchecked[number] = FALSE;
    pthread_mutex_unlock(&mapping->repair_lock);
}

LcTrace *lc_cache_file_open(const char *file, const LcFingerprint *fingerprint, LcRereadFunc reread)
{
    g_autoptr(Mapping) opened = mapping_new(file);

    if (opened == NULL ||
        memcmp(opened->trailer.fingerprint, fingerprint->hash, sizeof fingerprint->hash) != 0 ||
        XXH3_64bits(opened->bytes + opened->trailer.table_offset, table_size(&opened->trailer)) !=
            opened->trailer.table_checksum)
        return NULL;

    g_autoptr(LcTrace) trace = lc_trace_new();
    Mapping *mapping = trace->backing = g_steal_pointer(&opened);
    const Trailer *trailer = &mapping->trailer;
    gsize next_piece = trailer->n_blocks;

    mapping->trace = trace;
    mapping->reread = reread;
    mapping->block_offsets = (const guint64 *)(mapping->bytes + trailer->table_offset);
    mapping->checksums = mapping->block_offsets + trailer->n_blocks + 1;
    trace->free_backing = mapping_free;
    trace->check_piece = check_piece;
    trace->unchecked = memset(g_malloc(trailer->n_pieces), TRUE, trailer->n_pieces);
    trace->n_blocks = (guint32)trailer->n_blocks;
    trace->blocks = g_new(const LcBlock *, trace->n_blocks);
    for (guint32 i = 0; i < trace->n_blocks; i++)
        trace->blocks[i] = (const LcBlock *)(mapping->bytes + mapping->block_offsets[i]);
    for (LcSectionId id = 0; id < LC_N_SECTIONS; id++) {
        trace->sections[id] = (LcSection){mapping->bytes + trailer->sections[id].offset,
                                          trailer->sections[id].size, next_piece};
        next_piece += count_pieces(trace->sections[id].size);
    }
    for (gsize piece = trace->n_blocks; piece < trace->sections[LC_N_EAGER_SECTIONS].first_piece; piece++) {
        if (!is_intact(mapping, find_piece(mapping, trace, piece), piece))
            return NULL;
    }
    lc_trace_index_processes(trace);
    return g_steal_pointer(&trace);
}
