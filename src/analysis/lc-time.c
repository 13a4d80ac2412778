#include "analysis/lc-time.h"

#include <math.h>

static const struct {
    const char *name;
    const char *symbol;
    double ns;
} units[] = {{"s", "s", 1e9}, {"ms", "ms", 1e6}, {"us", "µs", 1e3}, {"ns", "ns", 1}};

/* Reads "NUMBER UNIT", where a missing number is 1. Returns nanoseconds, or NAN. */
static double parse_with_unit(const char *text)
{
    char *unit;
    double number = g_ascii_strtod(text, &unit);

    if (unit == text)
        number = 1;
    unit += strspn(unit, " ");
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit, units[i].name) == 0 || strcmp(unit, units[i].symbol) == 0)
            return number * units[i].ns;
    }
    return NAN;
}

gboolean lc_time_parse_tick(const char *text, double *tick_ns, GError **error)
{
    double ns = parse_with_unit(text);

    if (!(ns >= 1e-6 && ns <= 1e12))
        return lc_fail(error, LC_ERROR_USAGE,
                       _("“%s” is not the length of a tick: write ns, us, ms, s, or a multiple such as 10ns"),
                       text);
    *tick_ns = ns;
    return TRUE;
}

gboolean lc_time_parse(const LcTrace *trace, const char *text, gint64 *output_time, GError **error)
{
    if (g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, output_time, NULL))
        return TRUE;

    double ns = parse_with_unit(text);
    if (!(fabs(ns) < 9e18))
        return lc_fail(error, LC_ERROR_USAGE,
                       _("“%s” is not a time: write a whole number, or a number with ns, us, ms or s"), text);
    if (trace->tick_ns == 0)
        return lc_fail(error, LC_ERROR_USAGE,
                       _("“%s” has a unit, but this trace counts ticks of unknown length; give that length "
                         "(--time-unit)"),
                       text);
    *output_time = llround(ns);
    return TRUE;
}

char *lc_time_format(const LcTrace *trace, double ticks, double resolution)
{
    if (trace->tick_ns == 0)
        return g_strdup_printf(ngettext("%'.0f tick", "%'.0f ticks", (gulong)MIN(fabs(ticks), 1e9)), ticks);

    double ns = ticks * trace->tick_ns;
    double step = resolution * trace->tick_ns;
    gsize unit = 0;

    while (unit + 1 < G_N_ELEMENTS(units) && MAX(fabs(ns), step) < units[unit].ns)
        unit++;

    double decimals = ceil(log10(units[unit].ns / step) - 1e-9);
    return g_strdup_printf("%'.*f %s", (int)CLAMP(decimals, 0, 12), ns / units[unit].ns, units[unit].symbol);
}
