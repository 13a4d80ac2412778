/* Reads a recording in two rounds: the headers, which settle the processes' numbers and the start
 * of time, and then the records. A run that is still going is read as far as its headers said. */
#include "formats/lc-recording-private.h"

#include "base/lc-parallel.h"
#include "trace/lc-pairs.h"

#include <pthread.h>

typedef struct {
    LcRecordingHeader header;
    char *name;
    guint32 first_thread; /* the process number of its second thread */
} Rank;

typedef struct {
    LcBuilder *builder;
    LcMpi *mpi;
    LcSources *sources;
    pthread_mutex_t lock;
    GPtrArray *ranks; /* of Rank, for the files with a sound header */
    GHashTable *by_name;
    atomic_bool has_rank_files;
    guint64 start;
    LcProcessWriter *writers[LC_MAX_WORKERS];
} Reader;

static void rank_free(gpointer data)
{
    g_free(((Rank *)data)->name);
    g_free(data);
}

static gboolean read_header(LcInput *input, guint worker G_GNUC_UNUSED, gpointer data)
{
    Reader *reader = data;
    Rank rank = {0};
    const LcRecordingHeader *header = &rank.header;

    if (lc_recording_is_rank_file(input->name))
        reader->has_rank_files = TRUE;
    if (lc_sources_is_file(input->name)) {
        lc_sources_read(reader->sources, input);
    } else if (lc_recording_take_header(input, &rank.header) && header->version > LC_RECORDING_VERSION) {
        lc_builder_abort(reader->builder,
                         g_error_new(LC_ERROR, LC_ERROR_UNREADABLE,
                                     _("%s is a recording of version %u, and needs a newer Lightcone"),
                                     input->name, header->version));
    } else if (memcmp(header->magic, LC_RECORDING_MAGIC, sizeof header->magic) != 0 ||
               header->rank >= header->n_ranks || header->n_ranks > LC_MAX_PROCESSES ||
               header->n_threads > MIN(header->length, LC_MAX_PROCESSES)) {
        LcWarning warning = lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s: %s", input->name,
                                          input->failure ? input->failure : "no header");
        lc_builder_warn(reader->builder, LC_CAUSE_UNREADABLE_FILE, &warning);
    } else {
        rank.name = g_strdup(input->name);
        rank.header.n_threads = MAX(header->n_threads, 1);
        pthread_mutex_lock(&reader->lock);
        g_ptr_array_add(reader->ranks, g_memdup2(&rank, sizeof rank));
        pthread_mutex_unlock(&reader->lock);
    }
    return !lc_builder_is_aborted(reader->builder);
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    const Rank *left = *(Rank *const *)a;
    const Rank *right = *(Rank *const *)b;
    int order = lc_compare_uint32(&left->header.rank, &right->header.rank);

    return order != 0 ? order : strcmp(left->name, right->name);
}

static gboolean number_threads(Reader *reader)
{
    g_ptr_array_sort(reader->ranks, compare_ranks);

    const Rank *first = reader->ranks->pdata[0];
    guint64 next = first->header.n_ranks;
    reader->start = first->header.start;
    for (guint i = 0; i < reader->ranks->len; i++) {
        Rank *rank = reader->ranks->pdata[i];

        if (rank->header.run != first->header.run || rank->header.n_ranks != first->header.n_ranks) {
            lc_builder_abort(
                reader->builder,
                g_error_new(LC_ERROR, LC_ERROR_UNREADABLE,
                            _("%s and %s are from different runs; keep each run in a folder of its own"),
                            first->name, rank->name));
            return FALSE;
        }
        rank->first_thread = (guint32)MIN(next, LC_MAX_PROCESSES);
        next += rank->header.n_threads - 1;
        reader->start = MIN(reader->start, rank->header.start);
        g_hash_table_insert(reader->by_name, rank->name, rank);
    }
    lc_builder_expect_processes(reader->builder, first->header.n_ranks);
    return TRUE;
}

void lc_rank_file_warn(LcRankFile *file, LcCause cause, const char *detail)
{
    LcNodeRef place = lc_process_writer_next(file->thread->writer);

    if (file->warnings[cause].count++ == 0)
        file->warnings[cause] = lc_warning_at(place.process, place.index, file->offset, "%s", detail);
}

static gboolean read_property(LcRankFile *file)
{
    g_autofree char *key = lc_fields_take_text(&file->fields);
    g_autofree char *value = lc_fields_take_text(&file->fields);
    LcProcessDraft *process = file->threads[0].writer->process;

    if (strcmp(key, "host") == 0)
        process->group = lc_builder_intern(file->builder, value);
    else if (*key != '\0')
        lc_pairs_add(process->properties, key, value);
    return TRUE;
}

static gboolean read_site(const Reader *reader, LcRankFile *file)
{
    LcProcessWriter *writer = file->threads[0].writer;
    g_auto(LcSite) site = {0};

    lc_site_take(&site, &file->fields);
    if (file->fields.is_cut)
        return FALSE;

    const LcSourceLine *source = lc_sources_find(reader->sources, &site);
    LcRecordedSite entry = {lc_process_writer_intern(writer, site.call),
                            lc_process_writer_intern(writer, source->file), source->line, source->column};
    g_array_append_val(file->sites, entry);
    return TRUE;
}

/* A writer is large, so a thread gets one only once it has a record. */
static gboolean begin_thread(LcRankFile *file, const Rank *rank, guint32 number)
{
    LcProcessWriter *writer = lc_process_writer_new(file->builder);
    g_autofree char *name = g_strdup_printf("%u.%u", rank->header.rank, number);

    if (!lc_process_writer_begin(writer, rank->first_thread + number - 1, rank->name)) {
        lc_process_writer_free(writer);
        return FALSE;
    }
    writer->process->name = lc_builder_intern(file->builder, name);
    writer->process->group = file->threads[0].writer->process->group;
    writer->process->leader = rank->header.rank;
    file->threads[number].writer = writer;
    return TRUE;
}

static gboolean read_thread(LcRankFile *file, const Rank *rank)
{
    guint64 number = lc_fields_take(&file->fields);

    if (number >= file->header.n_threads ||
        (file->threads[number].writer == NULL && !begin_thread(file, rank, (guint32)number)))
        return FALSE;
    file->thread = &file->threads[number];
    return TRUE;
}

static gboolean read_record(const Reader *reader, LcRankFile *file, const Rank *rank, guint type)
{
    if (G_LIKELY(type >= LC_RECORD_CALL))
        return lc_rank_file_read_call_record(file, type);
    switch (type) {
    case LC_RECORD_PROPERTY:
        return read_property(file);
    case LC_RECORD_THREAD:
        return read_thread(file, rank);
    case LC_RECORD_SITE:
        return read_site(reader, file);
    case LC_RECORD_COMMUNICATOR:
        return lc_rank_file_read_communicator(file);
    case LC_RECORD_NEIGHBORS:
        return lc_rank_file_read_neighbors(file);
    default:
        return FALSE;
    }
}

/* Returns whether they were all read. */
static gboolean read_records(const Reader *reader, LcRankFile *file, const Rank *rank)
{
    LcInput *input = file->fields.input;

    while ((guint64)(file->offset = lc_input_offset(input)) < file->header.length) {
        gboolean is_there = lc_input_has(input, 1);
        guint type = is_there ? *input->next++ : 0;

        if (G_LIKELY(is_there && read_record(reader, file, rank, type) && !file->fields.is_cut))
            continue;

        g_autofree char *detail = g_strdup_printf("record %u", type);
        if (input->failure != NULL)
            lc_rank_file_warn(file, LC_CAUSE_UNREADABLE_FILE, input->failure);
        else
            lc_rank_file_warn(file,
                              input->at_end && (file->fields.is_cut || !is_there) ? LC_CAUSE_CUT_FILE
                                                                                  : LC_CAUSE_BAD_RECORD,
                              detail);
        return FALSE;
    }
    return TRUE;
}

static void end_file(LcRankFile *file, const Rank *rank, gboolean is_whole)
{
    guint32 state = file->header.state;

    file->thread = file->threads;
    lc_rank_file_end_calls(file, is_whole && state != LC_RECORDING_OUT_OF_SPACE);
    if (state == LC_RECORDING_OUT_OF_SPACE)
        lc_rank_file_warn(file, LC_CAUSE_OUT_OF_SPACE, "");
    file->offset = LC_NO_OFFSET;
    if (state == LC_RECORDING_RUNNING && is_whole)
        lc_rank_file_warn(file, LC_CAUSE_UNFINISHED_RUN,
                          file->thread->site.call ? lc_builder_string(file->builder, file->thread->site.call)
                                                  : "MPI_Init");
    lc_pairs_add(file->thread->writer->process->properties, "finished",
                 state == LC_RECORDING_FINISHED ? "yes" : "no");
    for (guint32 number = 0; number < file->header.n_threads; number++) {
        if (number > 0 && (file->threads[number].writer != NULL || begin_thread(file, rank, number)))
            lc_process_writer_free(file->threads[number].writer);
        g_free(file->threads[number].held);
    }
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        if (file->warnings[cause].count > 0)
            lc_builder_warn(file->builder, cause, &file->warnings[cause]);
    }
    lc_map_clear(&file->namesakes, NULL);
}

static gboolean read_rank(LcInput *input, guint worker, gpointer data)
{
    Reader *reader = data;
    const Rank *rank = g_hash_table_lookup(reader->by_name, input->name);

    if (rank == NULL || !lc_input_has(input, sizeof rank->header))
        return TRUE;
    input->next += sizeof rank->header;
    if (reader->writers[worker] == NULL)
        reader->writers[worker] = lc_process_writer_new(reader->builder);
    if (!lc_process_writer_begin(reader->writers[worker], rank->header.rank, input->name))
        return FALSE;

    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(LcRecordedSite));
    g_autoptr(GArray) communicators =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(LcRecordedCommunicator)), 1);
    g_autofree LcRecordedThread *threads = g_new0(LcRecordedThread, rank->header.n_threads);
    g_autoptr(GString) pairs = g_string_new(NULL);
    LcRankFile file = {.builder = reader->builder,
                       .mpi = reader->mpi,
                       .fields = {.input = input},
                       .header = rank->header,
                       .now = (gint64)MIN(rank->header.start - reader->start, G_MAXINT64 / 8),
                       .sites = sites,
                       .communicators = communicators,
                       .next_request = 1,
                       .threads = threads,
                       .thread = threads,
                       .blank = {.partner = LC_NO_PARTNER},
                       .pairs = pairs};

    threads[0].writer = reader->writers[worker];
    end_file(&file, rank, read_records(reader, &file, rank));
    return !lc_builder_is_aborted(reader->builder);
}

void lc_recording_read(const LcSource *source, LcBuilder *builder, LcProgress *progress)
{
    g_autoptr(LcSources) sources = lc_sources_new(FALSE);
    g_autoptr(GPtrArray) ranks = g_ptr_array_new_with_free_func(rank_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {builder, lc_mpi_new(builder, TRUE), sources, PTHREAD_MUTEX_INITIALIZER,
                     ranks,   .by_name = by_name};

    lc_builder_use_nanoseconds(builder);
    lc_source_read(source, read_header, &reader, builder, NULL);
    if (ranks->len == 0 && !reader.has_rank_files)
        lc_builder_abort(builder,
                         g_error_new(LC_ERROR, LC_ERROR_UNREADABLE, _("the recording has no rank's file")));
    if (ranks->len > 0 && !lc_builder_is_aborted(builder) && number_threads(&reader))
        lc_source_read(source, read_rank, &reader, NULL, progress);
    for (guint worker = 0; worker < LC_MAX_WORKERS; worker++)
        g_clear_pointer(&reader.writers[worker], lc_process_writer_free);
}
