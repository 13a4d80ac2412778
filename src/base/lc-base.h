/* What every file of the library needs: GLib, gettext and the error domain. */
#pragma once

#include "config.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <stdatomic.h>

#define LC_ERROR (lc_error_quark())

typedef enum {
    LC_ERROR_UNKNOWN_FORMAT,
    LC_ERROR_UNREADABLE,
    LC_ERROR_LIMIT,
    LC_ERROR_USAGE,
    LC_ERROR_OUTPUT,
    LC_ERROR_PATTERN, /* a log needs one, or another */
} LcError;

GQuark lc_error_quark(void);

/* Sets "PATH: cause" from an errno value. Returns FALSE, for use in a return statement. */
gboolean lc_error_from_errno(GError **error, int number, const char *path);

/* Sets a formatted error of our domain. Returns FALSE. */
gboolean lc_fail(GError **error, LcError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Compiles a function once per instruction set; the dynamic linker picks one at start-up.
 * ThreadSanitizer cannot run that early. */
#if defined(HAVE_TARGET_CLONES) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define LC_SIMD __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define LC_SIMD
#endif

#define LC_ALWAYS_INLINE static inline __attribute__((always_inline))

#define LC_ROUND_UP(size, unit) (((size) + (unit)-1) / (unit) * (unit))

/* Also orders structures by their first member. */
int lc_compare_uint32(gconstpointer a, gconstpointer b);

/* For main(): takes the user's locale, and finds the translations. */
void lc_init_locale(void);
