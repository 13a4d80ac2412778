/* For tests of MPI traces. */
#pragma once

#include "support/lc-testing.h"

/* Whether the build has that format, and the machine these programs. If not, skips the test. */
gboolean lc_test_has(gboolean is_built, const char *programs);

/* "SEND>RECEIVE " for each message, by receive; an uncertain one has a ? after it. */
void lc_test_assert_messages(const LcTrace *trace, const char *expected);

/* The causes of all warnings, each followed by a space. */
void lc_test_assert_warnings(const LcTrace *trace, const char *expected);

/* For each member of a collective, the processes whose `enter` its `leave` follows through that
 * collective alone, itself aside: "1,,1,1" is a broadcast from 1. */
char *lc_test_describe_flow(const LcTrace *trace, guint32 collective);

/* Converts to OTF2, which otf2-print must accept and which must give the same clocks, and to NOPE,
 * which must keep every message. */
void lc_test_assert_converts(const char *path);
