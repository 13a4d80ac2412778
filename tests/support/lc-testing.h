/* What the test programs share. */
#pragma once

#include "loader/lc-loader.h"
#include "support/lc-simulator.h"

/* Makes HOME a scratch folder, which is removed at exit. */
void lc_test_make_home(void);

/* Does that, and starts GLib's test framework. */
void lc_test_init(int *argc, char ***argv);

/* These tests each start with the scratch folder empty. */
void lc_test_add(const char *name, GTestFunc test);
void lc_test_add_with(const char *name, gconstpointer data, GTestDataFunc test);

/* A path in the scratch folder. Returned paths last until the program ends. */
const char *lc_test_path(const char *name);
const char *lc_test_sample(const char *name);

/* A path in the reference material beside the source tree. If that is absent, marks the test
 * as skipped and returns NULL. */
const char *lc_test_shared(const char *name);

/* Simulates a run into the scratch folder, and returns its path. */
const char *lc_test_simulate(const char *pattern, guint32 n_processes, guint64 n_events);

/* Copies a sample into the scratch folder. */
const char *lc_test_copy_sample(const char *name);

/* Without a cache; must succeed. */
LcTrace *lc_test_load(const char *path);
LcEventId lc_test_event(const LcTrace *trace, const char *name);

GBytes *lc_test_read(const char *path);
void lc_test_write(const char *path, gconstpointer bytes, gsize size);

/* Writes a file in the scratch folder, and returns its path. In one named *.json, ' stands for ". */
const char *lc_test_text(const char *name, const char *text);

/* Overwrites bytes of a file in place. */
void lc_test_patch(const char *path, gsize offset, gconstpointer bytes, gsize size);

/* Asserts that both have the same fields for every event. */
void lc_test_assert_same_events(const LcTrace *a, const LcTrace *b);

typedef struct {
    int status;
    char *out;
    char *err;
} LcOutcome;

void lc_outcome_clear(LcOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcOutcome, lc_outcome_clear)

/* The environment for a child: the test's own folders, and the built programs on the PATH. */
char **lc_test_environment(void);

/* Runs a shell command in the scratch folder, where `traces` is a copy of the samples. */
LcOutcome lc_test_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Asserts a command's exit status, and its standard output unless `out` is NULL. */
void lc_test_expect(int status, const char *out, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Asserts that a command ends with that status, and that its standard error has this part. */
void lc_test_expect_problem(int status, const char *part, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* To end a command: its rows without the header, with commas between these columns. */
#define LC_COLUMNS(list) " | tail -n +2 | cut -f " list " | tr '\\t' ,"

#define lc_assert_contains(text, part)                                    \
    G_STMT_START                                                          \
    {                                                                     \
        if (strstr((text), (part)) == NULL)                               \
            g_error("%s: “%s” is not in:\n%s", G_STRLOC, (part), (text)); \
    }                                                                     \
    G_STMT_END

/* A small random run with every kind of edge, and a plain reference for its causality. */
typedef struct {
    LcTrace *trace;
    guint32 n_nodes;
    guint8 *edges;   /* n_nodes × n_nodes: a direct edge, not counting the order on a process */
    guint8 *reaches; /* the transitive closure, with that order */
} LcRandomRun;

LcRandomRun lc_random_run_new(guint32 seed, gboolean with_cycles);
void lc_random_run_clear(LcRandomRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcRandomRun, lc_random_run_clear)

static inline gboolean lc_random_run_precedes(const LcRandomRun *run, guint32 a, guint32 b)
{
    return run->reaches[(gsize)a * run->n_nodes + b];
}
