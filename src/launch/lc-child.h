/* Runs a command in the foreground, and ends all of it when time is up or the user interrupts.
 * It takes over the process's signals and children meanwhile, so it is for the command line. */
#pragma once

#include "base/lc-base.h"

typedef struct {
    int status; /* as a shell gives it */
    gboolean has_timed_out;
} LcChildResult;

/* A `timeout` of 0 seconds is none. Fails only if the command cannot be started. */
gboolean lc_child_run(char **command, char **environment, double timeout, LcChildResult *result,
                      GError **error);
