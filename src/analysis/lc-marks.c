#include "analysis/lc-marks.h"

#include "analysis/lc-time.h"
#include "base/lc-text.h"

#include <math.h>

#define LONGEST_NAME 200

double lc_track_rate(const LcTrace *trace, const LcTrack *track, guint32 first, guint32 last)
{
    LcMark before = lc_track_mark(trace, track, first);
    LcMark after = lc_track_mark(trace, track, last);

    return after.start > before.start
               ? (after.value - before.value) * 1e9 / (double)(after.start - before.start)
               : NAN;
}

char *lc_counter_format(const LcTrace *trace, const LcTrack *track, double value)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P"};
    g_autofree char *unit = lc_text_shorten(lc_trace_string(trace, track->unit), 20);
    gboolean has_unit = *unit != '\0' && strcmp(unit, "#") != 0;
    gsize prefix = 0;

    for (; fabs(value) >= 999.5 && prefix + 1 < G_N_ELEMENTS(prefixes); prefix++)
        value /= 1000;
    return g_strdup_printf("%.3g%s%s%s%s", value, prefixes[prefix], has_unit ? " " : "", has_unit ? unit : "",
                           track->type == LC_TRACK_TOTAL ? "/s" : "");
}

static char *describe_counter(const LcTrace *trace, const LcTrack *track, guint32 held)
{
    g_autofree char *name = lc_text_shorten(lc_trace_string(trace, track->name), LONGEST_NAME);
    g_autofree char *unit = lc_text_shorten(lc_trace_string(trace, track->unit), LONGEST_NAME);
    double rate = track->type == LC_TRACK_TOTAL
                      ? lc_track_rate(trace, track, held, MIN(held + 1, track->n_marks - 1))
                      : NAN;
    g_autofree char *pace = isfinite(rate) ? lc_counter_format(trace, track, rate) : NULL;

    return g_strdup_printf("%s\n%'.15g %s%s%s", name, lc_track_mark(trace, track, held).value, unit,
                           pace ? "\n" : "", pace ? pace : "");
}

char *lc_track_describe(const LcTrace *trace, const LcTrack *track, gint64 from, gint64 to)
{
    guint32 position = lc_track_seek(trace, track, 0, lc_track_is_counter(track) ? to + 1 : from);

    if (lc_track_is_counter(track))
        return position > 0 ? describe_counter(trace, track, position - 1) : NULL;
    if (position == track->n_marks || lc_track_mark(trace, track, position).start > to)
        return NULL;

    LcMark slice = lc_track_mark(trace, track, position);
    g_autofree char *name = lc_text_shorten(lc_trace_string(trace, (LcStringId)slice.name), LONGEST_NAME);
    g_autofree char *start = lc_time_format(trace, (double)slice.start, 1);
    g_autofree char *duration = lc_time_format(trace, (double)slice.duration, 1);
    return g_strdup_printf("%s\n%s: %s\n%s: %s", name, _("Start"), start, _("Duration"), duration);
}
