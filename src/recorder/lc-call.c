/* The records of a call, and the start of the recording. */
#include "recorder/lc-recorder.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_COMMAND_LINE 8192

bool lc_recorder_is_threaded;
uint64_t lc_next_request = 1;

pthread_mutex_t lc_recorder_mutex = PTHREAD_MUTEX_INITIALIZER;
static uint32_t n_threads;
static uint32_t writing_thread = 1;

void *lc_allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);

    if (memory == NULL)
        abort();
    return memory;
}

static void put_property(const char *key, const char *value)
{
    lc_put(LC_RECORD_PROPERTY);
    lc_put_text(key);
    lc_put_text(value);
}

static void put_command_line(void)
{
    char text[LONGEST_COMMAND_LINE + 2] = "";
    int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, LONGEST_COMMAND_LINE);
    char *arguments = text + strlen(text) + 1;

    for (char *at = arguments; at < text + length - 1; at++)
        *at = (char)(*at ? *at : ' ');
    put_property("program", text);
    put_property("arguments", arguments);
    if (fd >= 0)
        close(fd);
}

static void put_properties(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING + 256] = "";
    int length;

    put_command_line();
    PMPI_Get_library_version(text, &length);
    text[strcspn(text, ",\n")] = '\0';
    put_property("library", text);
    gethostname(text, 255);
    put_property("host", text);
    (void)snprintf(text, sizeof text, "%ld", (long)getpid());
    put_property("pid", text);
}

static void number_thread(LcThread *thread)
{
    thread->number = ++n_threads;
    lc_journal.header->n_threads = htole32(n_threads);
}

void lc_recorder_start(LcThread *thread)
{
    MPI_Comm parent;
    int rank;
    int n_ranks;
    int level;

    /* A spawned program has a world of its own, whose ranks would clash with ours. */
    PMPI_Comm_get_parent(&parent);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    PMPI_Query_thread(&level);
    if (parent != MPI_COMM_NULL || !lc_journal_open((unsigned)rank, (unsigned)n_ranks))
        return;
    number_thread(thread);
    put_properties();
    lc_communicators_start();
    lc_recorder_is_threaded = level == MPI_THREAD_MULTIPLE;
    lc_recorder_lock();
}

void lc_call_resume(const LcCall *call)
{
    if (call->thread->number == 0)
        number_thread(call->thread);
    if (call->thread->number != writing_thread) {
        writing_thread = call->thread->number;
        lc_put(LC_RECORD_THREAD);
        lc_put(writing_thread - 1);
    }
}

void lc_call_open(LcCall *call)
{
    if (call->is_open)
        return;
    if (call->thread->fold_offset != 0)
        lc_call_update_fold(call->thread, false);

    uint64_t site = lc_site_number(call);
    lc_call_resume(call);
    lc_put(LC_RECORD_CALL);
    lc_put(site);
    lc_put_time();
    call->is_open = true;
    call->thread->fold_offset = 0;
}

uint32_t lc_outcome_of(int error)
{
    int class = MPI_SUCCESS;

    if (error != MPI_SUCCESS)
        PMPI_Error_class(error, &class);
    return class == MPI_SUCCESS ? 0 : class == MPI_ERR_TRUNCATE ? LC_OUTCOME_TRUNCATED : LC_OUTCOME_FAILED;
}

void lc_call_close(LcCall *call)
{
    lc_put(call->is_batch || lc_outcome_of(call->result) != LC_OUTCOME_FAILED ? LC_RECORD_RETURN
                                                                              : LC_RECORD_ERROR);
    lc_put_time();
    call->is_open = false;
}

void lc_call_put_operation(LcCall *call, LcOperation operation)
{
    lc_call_open(call);
    lc_put(operation.type);
    lc_put(operation.mode);
    lc_put(operation.communicator);
    lc_put(operation.peer);
    lc_put(operation.tag);
    lc_put(operation.size);
    lc_call_count_operation(call, operation);
}

void lc_call_count_operation(LcCall *call, LcOperation operation)
{
    call->last = operation;
    if (operation.mode & LC_MODE_REQUEST) {
        call->first_request = call->n_requests++ == 0 ? lc_next_request : call->first_request;
        lc_next_request++;
    }
}

void lc_call_put_done(uint64_t request, int index, uint32_t outcome, const MPI_Status *status)
{
    bool has_message =
        status != NULL && status->MPI_SOURCE >= 0 && !(outcome & ~(uint32_t)LC_OUTCOME_TRUNCATED);
    MPI_Count size = 0;

    lc_put(LC_RECORD_DONE);
    lc_put(request ? lc_next_request - request : 0);
    lc_put((uint64_t)index + 1);
    lc_put(outcome | (has_message ? LC_OUTCOME_MESSAGE : 0U));
    if (has_message) {
        PMPI_Get_elements_x(status, MPI_BYTE, &size);
        lc_put((uint64_t)status->MPI_SOURCE);
        lc_put((uint32_t)status->MPI_TAG);
        lc_put(size > 0 ? (uint64_t)size : 0);
    }
}

void lc_call_update_fold(const LcThread *thread, bool reads_clock)
{
    lc_journal_change(thread->fold_offset, thread->n_polls);
    if (reads_clock)
        lc_journal_change(thread->fold_offset + sizeof(uint64_t), lc_journal_clock() - thread->fold_start);
}

void lc_call_begin_fold(LcCall *call)
{
    lc_put(LC_RECORD_POLLS);
    call->is_open = false;
    call->thread->fold_offset = lc_journal_offset();
    call->thread->fold_start = lc_journal.last_time;
    call->thread->n_polls = 1;
    lc_put_fixed(1);
    lc_put_fixed(0);
}
