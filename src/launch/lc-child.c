#include "launch/lc-child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a launcher gets to end its ranks on other hosts. */
#define GRACE_US (5 * G_TIME_SPAN_SECOND)
#define LOOK_AGAIN_US 50000

typedef struct {
    pid_t pid;
    gboolean has_ended;
    gboolean has_children;
    LcChildResult *result;
    sigset_t signals;
} Watch;

static void reap(Watch *watch)
{
    int status;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == watch->pid) {
            watch->has_ended = TRUE;
            watch->result->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        }
    }
    watch->has_children = pid == 0;
}

/* Returns the signal, or 0 after that time. */
static int await_signal(const Watch *watch, gint64 time_us, siginfo_t *info)
{
    struct timespec time = {time_us / G_USEC_PER_SEC, time_us % G_USEC_PER_SEC * 1000};
    int number = sigtimedwait(&watch->signals, info, &time);

    return MAX(number, 0);
}

static pid_t parent_of(const char *pid)
{
    g_autofree char *path = g_build_filename("/proc", pid, "stat", NULL);
    g_autofree char *text = NULL;
    const char *after_name = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;

    return after_name != NULL && strlen(after_name) > 4 ? (pid_t)g_ascii_strtoll(after_name + 4, NULL, 10)
                                                        : 0;
}

/* Orphans become our children, so each round reaches one more generation. `told` holds those
 * that have had their SIGTERM, since a launcher takes a second as a wish to leave its ranks. */
static void signal_children(int number, GHashTable *told)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);

    for (const char *name; processes != NULL && (name = g_dir_read_name(processes)) != NULL;) {
        pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);

        if (pid > 0 && parent_of(name) == getpid() &&
            (g_hash_table_add(told, GINT_TO_POINTER(pid)) || number == SIGKILL))
            kill(pid, number);
    }
}

static void end_all(Watch *watch)
{
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    gint64 deadline = g_get_monotonic_time() + GRACE_US;
    siginfo_t info;

    g_hash_table_add(told, GINT_TO_POINTER(watch->pid));
    for (reap(watch); watch->has_children && g_get_monotonic_time() < deadline + GRACE_US; reap(watch)) {
        signal_children(g_get_monotonic_time() < deadline ? SIGTERM : SIGKILL, told);
        await_signal(watch, LOOK_AGAIN_US, &info);
    }
}

static void watch_command(Watch *watch, double timeout)
{
    gint64 deadline = timeout > 0 ? g_get_monotonic_time() + (gint64)(timeout * G_USEC_PER_SEC) : G_MAXINT64;
    gboolean was_interrupted = FALSE;

    for (reap(watch); !watch->has_ended; reap(watch)) {
        gint64 left = deadline - g_get_monotonic_time();
        siginfo_t info;

        if (left <= 0) {
            watch->result->has_timed_out = TRUE;
            kill(watch->pid, SIGTERM);
            break;
        }

        /* The terminal has sent its signals to the command too, which may well survive them. */
        int number = await_signal(watch, MIN(left, G_TIME_SPAN_HOUR), &info);
        if (number != 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
            kill(watch->pid, number);
        was_interrupted |= number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
    }
    if (was_interrupted || watch->result->has_timed_out || watch->result->status > 128)
        end_all(watch);
}

gboolean lc_child_run(char **command, char **environment, double timeout, LcChildResult *result,
                      GError **error)
{
    static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    Watch watch = {.result = result};
    posix_spawnattr_t attributes;
    sigset_t before;
    sigset_t defaults;

    *result = (LcChildResult){0};
    sigemptyset(&watch.signals);
    for (gsize i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaddset(&watch.signals, watched[i]);
    (void)signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pthread_sigmask(SIG_BLOCK, &watch.signals, &before);

    /* These two are ignored for our own sake. */
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGXFSZ);
    sigaddset(&defaults, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int failure = posix_spawnp(&watch.pid, command[0], NULL, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    if (failure == 0)
        watch_command(&watch, timeout);

    /* The signals stay blocked, so that a late one cannot cut short what follows the command. */
    return failure == 0 || lc_error_from_errno(error, failure, command[0]);
}
