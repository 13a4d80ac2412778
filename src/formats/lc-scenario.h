/* A run written by hand: lines such as "alice send m1". */
#pragma once

#include "formats/lc-import.h"

LcLikeness lc_scenario_sniff(const char *head, const char *end, const LcReadOptions *options);
gboolean lc_scenario_import(LcImport *import, LcInput *input);
