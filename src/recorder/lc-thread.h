/* What the recorder keeps for each thread. The preloaded library holds it, since only one that is
 * there from the start is sure of thread-local storage that needs no call to reach. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_inside;  /* of a call, so that those which the library makes itself pass through */
    uint32_t number; /* from 1; 0 before its first record */

    /* Its last record, if that is a run of failed polls. */
    uint64_t fold_offset;
    uint64_t fold_start;
    uint64_t n_polls;

    /* The requests that it last waited for have this epoch. */
    uint64_t epoch;
    uint64_t n_awaited;
} LcThread;

extern _Thread_local __attribute__((visibility("default"), tls_model("initial-exec")))
LcThread lc_recorder_thread;
