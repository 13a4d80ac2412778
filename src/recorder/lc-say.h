/* The recorder's only way to a person is the rank's standard error. */
#pragma once

#include "config.h"

#include <libintl.h>
#include <stdarg.h>
#include <stdio.h>

#define LC_TEXT(text) (bindtextdomain(GETTEXT_PACKAGE, LOCALEDIR), dgettext(GETTEXT_PACKAGE, text))

__attribute__((format(printf, 1, 2))) static inline void lc_say(const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "lightcone: %s\n", text);
}
