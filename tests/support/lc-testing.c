#include "support/lc-testing.h"

#include "analysis/lc-fields.h"
#include "base/lc-folder.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static char *home;

static void remove_home(void)
{
    lc_folder_remove(home);
}

void lc_test_make_home(void)
{
    static const char *const unset[] = {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                        "XDG_STATE_HOME", "LANGUAGE",        "LIGHTCONE_CACHE_MB"};

    if (home != NULL)
        return;

    g_autofree char *made = g_dir_make_tmp("lightcone-XXXXXX", NULL);
    home = realpath(made, NULL);
    g_setenv("HOME", home, TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(unset); i++)
        g_unsetenv(unset[i]);
    g_assert_cmpint(atexit(remove_home), ==, 0);
}

void lc_test_init(int *argc, char ***argv)
{
    lc_test_make_home();
    g_setenv("LC_ALL", "C.UTF-8", TRUE);
    /* More threads than this machine may have processors, so that they interleave anywhere. */
    g_setenv("LIGHTCONE_THREADS", "3", FALSE);
    lc_init_locale();
    g_test_init(argc, argv, NULL);
}

typedef struct {
    GTestFunc plain;
    GTestDataFunc with_data;
    gconstpointer data;
} Test;

static void run_in_empty_home(gconstpointer data)
{
    const Test *test = data;

    lc_folder_remove(home);
    g_assert_no_errno(g_mkdir_with_parents(home, 0700));
    if (test->plain != NULL)
        test->plain();
    else
        test->with_data(test->data);
}

void lc_test_add(const char *name, GTestFunc test)
{
    g_test_add_data_func_full(name, g_memdup2(&(Test){.plain = test}, sizeof(Test)), run_in_empty_home,
                              g_free);
}

void lc_test_add_with(const char *name, gconstpointer data, GTestDataFunc test)
{
    g_test_add_data_func_full(name, g_memdup2(&(Test){.with_data = test, .data = data}, sizeof(Test)),
                              run_in_empty_home, g_free);
}

static const char *join(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return g_intern_string(path);
}

const char *lc_test_path(const char *name)
{
    return join(home, name);
}

const char *lc_test_sample(const char *name)
{
    return join(SOURCE_FOLDER "/traces/nope", name);
}

const char *lc_test_shared(const char *name)
{
    const char *path = join(SOURCE_FOLDER "/../shared", name);

    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    g_test_skip("the reference traces in ../shared are absent");
    return NULL;
}

const char *lc_test_simulate(const char *pattern, guint32 n_processes, guint64 n_events)
{
    g_autofree char *name = g_strdup_printf("%s-%u", pattern, n_processes);

    g_assert_true(lc_simulate_pattern(pattern, lc_test_path(name), n_processes, n_events, LC_FULL_STATUS, 7));
    return lc_test_path(name);
}

const char *lc_test_copy_sample(const char *name)
{
    lc_test_expect(0, "", "rm -rf %s && cp -R traces/nope/%s . && chmod -R u+w %s", name, name, name);
    return lc_test_path(name);
}

LcTrace *lc_test_load(const char *path)
{
    g_autoptr(GError) error = NULL;
    LcTrace *trace = lc_load(path, &(LcLoadOptions){.no_cache = TRUE}, &error);

    g_assert_no_error(error);
    return trace;
}

LcEventId lc_test_event(const LcTrace *trace, const char *name)
{
    LcEventId event = LC_NO_EVENT;

    g_assert_true(lc_trace_parse_event(trace, name, &event, NULL));
    return event;
}

GBytes *lc_test_read(const char *path)
{
    g_autoptr(GError) error = NULL;
    char *bytes;
    gsize size;

    g_file_get_contents(path, &bytes, &size, &error);
    g_assert_no_error(error);
    return g_bytes_new_take(bytes, size);
}

void lc_test_write(const char *path, gconstpointer bytes, gsize size)
{
    g_autofree char *folder = g_path_get_dirname(path);

    g_mkdir_with_parents(folder, 0700);
    g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_assert_no_errno(truncate(path, (off_t)size)); /* GLib 2.74 leaves what lay beyond */
}

const char *lc_test_text(const char *name, const char *text)
{
    g_autofree char *bytes = g_strdelimit(g_strdup(text), g_str_has_suffix(name, ".json") ? "'" : "", '"');

    lc_test_write(lc_test_path(name), bytes, strlen(bytes));
    return lc_test_path(name);
}

void lc_test_patch(const char *path, gsize offset, gconstpointer bytes, gsize size)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);

    g_assert_cmpint(pwrite(fd, bytes, size, (off_t)offset), ==, (gssize)size);
    close(fd);
}

void lc_test_assert_same_events(const LcTrace *a, const LcTrace *b)
{
    g_auto(LcRecord) left = {.trace = a};
    g_auto(LcRecord) right = {.trace = b};

    g_assert_cmpuint(a->totals->n_processes, ==, b->totals->n_processes);
    g_assert_cmpuint(a->totals->n_events, ==, b->totals->n_events);
    for (LcEventId id = 0; id < a->totals->n_events; id++) {
        lc_record_seek(&left, id);
        lc_record_seek(&right, id);
        for (LcField field = 0; field < LC_N_FIELDS; field++) {
            LcValue x = lc_record_get(&left, field);
            LcValue y = lc_record_get(&right, field);

            if (x.type != y.type || x.number != y.number || g_strcmp0(x.text, y.text) != 0)
                g_error("event %s differs in %s", lc_trace_event_name(a, id).text, lc_fields[field].key);
        }
    }
}

void lc_outcome_clear(LcOutcome *outcome)
{
    g_free(outcome->out);
    g_free(outcome->err);
}

char **lc_test_environment(void)
{
    g_autofree char *path = g_strconcat(BUILD_FOLDER ":", g_getenv("PATH"), NULL);
    char **environment = g_environ_setenv(g_get_environ(), "PATH", path, TRUE);

    environment = g_environ_setenv(environment, "XDG_CACHE_HOME", g_get_user_cache_dir(), TRUE);
    return g_environ_setenv(environment, "G_DEBUG", "fatal-warnings", TRUE);
}

static LcOutcome run_shell(char *command)
{
    g_auto(GStrv) environment = lc_test_environment();
    g_autoptr(GError) error = NULL;
    LcOutcome outcome;
    int status;

    /* A copy, so that no test can harm the samples. */
    if (!g_file_test(lc_test_path("traces"), G_FILE_TEST_EXISTS))
        g_assert_true(g_spawn_sync(
            g_get_home_dir(),
            (char *[]){"/bin/sh", "-c", "cp -R '" SOURCE_FOLDER "/traces' . && chmod -R u+w traces", NULL},
            NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL));
    g_spawn_sync(g_get_home_dir(), (char *[]){"/bin/sh", "-c", command, NULL}, environment, 0, NULL, NULL,
                 &outcome.out, &outcome.err, &status, &error);
    g_assert_no_error(error);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return outcome;
}

LcOutcome lc_test_shell(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_shell(command);
}

void lc_test_expect(int status, const char *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_auto(LcOutcome) outcome = run_shell(command);
    if (outcome.status != status || (out != NULL && strcmp(out, outcome.out) != 0))
        g_error("%s\nexpected status %d and:\n%s\ngot status %d and:\n%s\n%s", command, status,
                out ? out : "(anything)", outcome.status, outcome.out, outcome.err);
}

void lc_test_expect_problem(int status, const char *part, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_auto(LcOutcome) outcome = lc_test_shell("%s", command);
    lc_assert_contains(outcome.err, part);
    g_assert_cmpint(outcome.status, ==, status);
}
