#include "recorder/lc-journal.h"

#include "recorder/lc-say.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Small at first, for runs of many ranks with few calls. */
#define FIRST_WINDOW ((size_t)64 << 10)
#define LARGEST_WINDOW ((size_t)4 << 20)

LcJournal lc_journal;

static int fd = -1;
static size_t window_size;
static uint8_t nowhere[4 * LC_JOURNAL_ROOM];

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t lc_journal_clock(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* Returns an errno value. Space is reserved first, since a mapping could only report a full disk
 * with SIGBUS; the size limit is looked at first, since it is reported with SIGXFSZ. */
static int map_window(uint64_t offset, size_t size)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
        offset + size > limit.rlim_cur)
        return EFBIG;

    int failure;
    do
        failure = posix_fallocate(fd, (off_t)offset, (off_t)size);
    while (failure == EINTR);
    if (failure != 0)
        return failure;

    uint8_t *window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    if (window == MAP_FAILED)
        return errno;

    uint64_t position = window_size > 0 ? lc_journal_offset() : sizeof(LcRecordingHeader);
    if (window_size > 0)
        munmap(lc_journal.window, window_size);
    lc_journal.window = window;
    lc_journal.committed = NULL;
    lc_journal.window_offset = offset;
    lc_journal.next = window + (position - offset);
    lc_journal.end = window + size;
    window_size = size;
    return 0;
}

/* Takes less when space is short. */
static int map_next_window(uint64_t position, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int failure = map_window(position / page * page, size < 2 * page ? 2 * page : size);

    while (failure != 0 && (size /= 2) >= 2 * page)
        failure = map_window(position / page * page, size);
    return failure;
}

void lc_journal_grow(void)
{
    int saved_errno = errno;
    int failure = lc_journal.is_open
                      ? map_next_window(lc_journal_offset(),
                                        window_size < LARGEST_WINDOW ? 2 * window_size : window_size)
                      : 0;

    if (failure != 0) {
        lc_say(LC_TEXT("the recording of rank %u stops here, and the program goes on: %s"),
               le32toh(lc_journal.header->rank), strerror(failure));
        lc_journal_close(LC_RECORDING_OUT_OF_SPACE);
    }
    if (!lc_journal.is_open)
        lc_journal.next = nowhere;
    errno = saved_errno;
}

void lc_put_fixed(uint64_t number)
{
    number = htole64(number);
    memcpy(lc_journal_reserve(), &number, sizeof number);
    lc_journal.next += sizeof number;
}

void lc_journal_change(uint64_t offset, uint64_t number)
{
    number = htole64(number);
    if (!lc_journal.is_open)
        return;
    if (offset >= lc_journal.window_offset)
        memcpy(lc_journal.window + (offset - lc_journal.window_offset), &number, sizeof number);
    else if (pwrite(fd, &number, sizeof number, (off_t)offset) < 0)
        lc_journal_close(LC_RECORDING_OUT_OF_SPACE);
}

void lc_put_text(const char *text)
{
    lc_put(strlen(text));
    for (; *text != '\0'; text++) {
        *lc_journal_reserve() = (uint8_t)*text;
        lc_journal.next++;
    }
}

/* The monotonic clock gives the times within a rank, and the date aligns the ranks. The closest
 * of some readings is taken, as the process may be preempted between the two. */
static uint64_t read_start(void)
{
    uint64_t least_gap = UINT64_MAX;
    uint64_t start = 0;

    for (int attempt = 0; attempt < 8; attempt++) {
        uint64_t before = lc_journal_clock();
        uint64_t date = read_clock(CLOCK_REALTIME);
        uint64_t gap = lc_journal_clock() - before;

        if (gap < least_gap) {
            least_gap = gap;
            start = date;
            lc_journal.last_time = before + gap / 2;
        }
    }
    return start;
}

/* A larger run must not add its further ranks to a smaller one's recording. */
static bool holds_other_run(const char *folder, const LcRecordingHeader *own)
{
    char path[PATH_MAX];
    LcRecordingHeader first = {0};

    (void)snprintf(path, sizeof path, "%s/" LC_RECORDING_FILE, folder, 0U);

    int other = open(path, O_RDONLY | O_CLOEXEC);
    if (other < 0)
        return false;

    bool is_whole = read(other, &first, sizeof first) == sizeof first && first.length != 0;
    close(other);
    return is_whole && (first.run != own->run || first.n_ranks != own->n_ranks);
}

static int create_file(const char *path, const LcRecordingHeader *header)
{
    fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;

    /* Tells `lightcone record` that the file is in use. */
    flock(fd, LOCK_SH);

    int failure = map_next_window(0, FIRST_WINDOW);
    if (failure == 0) {
        lc_journal.header = mmap(NULL, sizeof *header, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        failure = lc_journal.header == MAP_FAILED ? errno : 0;
    }
    if (failure != 0) {
        unlink(path);
        close(fd);
        return failure;
    }
    *lc_journal.header = *header;
    return 0;
}

bool lc_journal_open(unsigned rank, unsigned n_ranks)
{
    const char *folder = getenv(LC_RECORDING_FOLDER_VARIABLE);
    const char *run = getenv(LC_RECORDING_RUN_VARIABLE);
    char path[PATH_MAX];
    LcRecordingHeader header = {.magic = LC_RECORDING_MAGIC,
                                .version = htole32(LC_RECORDING_VERSION),
                                .run = htole64(run ? strtoull(run, NULL, 16) : 0),
                                .rank = htole32(rank),
                                .n_ranks = htole32(n_ranks),
                                .start = htole64(read_start())};

    if (folder == NULL)
        return false;
    (void)snprintf(path, sizeof path, "%s/" LC_RECORDING_FILE, folder, rank);

    int failure = holds_other_run(folder, &header) ? EEXIST : create_file(path, &header);
    if (failure == EEXIST)
        lc_say(LC_TEXT("rank %u is not recorded: %s holds another run"), rank, folder);
    else if (failure != 0)
        lc_say(LC_TEXT("rank %u is not recorded: %s: %s"), rank, path, strerror(failure));
    lc_journal.is_open = failure == 0;
    lc_journal_commit();
    return lc_journal.is_open;
}

/* The header stays mapped, so that nobody need check before updating it. */
void lc_journal_close(LcRecordingState state)
{
    if (!lc_journal.is_open)
        return;
    lc_journal.is_open = false;
    lc_journal.header->state = htole32(state);
    munmap(lc_journal.window, window_size);
    lc_journal.window = lc_journal.next = nowhere;
    lc_journal.end = nowhere + sizeof nowhere;
    if (ftruncate(fd, (off_t)le64toh(lc_journal.header->length)) == 0)
        close(fd);
}
