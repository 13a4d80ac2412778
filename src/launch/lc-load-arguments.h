/* The command-line options for loading, which both programs take. */
#pragma once

#include "loader/lc-loader.h"

typedef struct {
    LcLoadOptions options; /* owns its `read` */
    char *time_unit;
} LcLoadArguments;

void lc_load_arguments_add(LcLoadArguments *arguments, GOptionContext *context);

/* After parsing: works out the options' `tick_ns`. */
gboolean lc_load_arguments_check(LcLoadArguments *arguments, GError **error);
void lc_load_arguments_clear(LcLoadArguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcLoadArguments, lc_load_arguments_clear)
