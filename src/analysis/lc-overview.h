/* The facts about a whole trace, for `info` and the Properties pane. */
#pragma once

#include "base/lc-value.h"
#include "trace/lc-trace.h"

typedef struct {
    const char *key;   /* for scripts */
    const char *label; /* translated */
    LcValue value;     /* lives as long as the trace */
    char *for_people;  /* NULL if not worth a line */
} LcFact;

/* Returns the LcFacts. Every trace has the same keys. */
GArray *lc_overview_new(const LcTrace *trace);

/* A label for the key of a process property or an event argument, safe to show. */
char *lc_overview_label_for_key(const char *key);
