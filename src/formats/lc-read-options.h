/* What a user may have to say for a trace to be read. All zero is the default. */
#pragma once

#include "base/lc-base.h"

typedef struct {
    char *pattern;   /* of a log's entries */
    char *execution; /* of a log with several: its number from 1, or its name */
    GStrv links;     /* SEND_EVENT.FIELD=RECV_EVENT.FIELD */
} LcReadOptions;

static inline gboolean lc_read_options_are_set(const LcReadOptions *options)
{
    return options->pattern != NULL || options->execution != NULL || options->links != NULL;
}

void lc_read_options_clear(LcReadOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcReadOptions, lc_read_options_clear)

/* Copies those of `more` that `options` does not have. */
void lc_read_options_fill(LcReadOptions *options, const LcReadOptions *more);

/* Gives the two events and fields as SEND_EVENT, FIELD, RECV_EVENT, FIELD. */
GStrv lc_link_split(const char *link, GError **error);
