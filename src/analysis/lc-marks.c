#include "analysis/lc-marks.h"

#include "analysis/lc-time.h"
#include "base/lc-text.h"
#include "trace/lc-pairs.h"

#include <math.h>

#define LONGEST_NAME 200

#define FRAMES_IN_TOOLTIP 6

const char *lc_track_type_label(LcTrackType type)
{
    static const char *const labels[LC_N_TRACK_TYPES] = {
        N_("Slice"), N_("State"), N_("Async span"), N_("Object"), N_("Sample"), N_("Counter"), N_("Counter")};

    return _(labels[type]);
}

const char *lc_track_type_heading(LcTrackType type)
{
    static const char *const headings[LC_N_TRACK_TYPES] = {
        N_("slices"), N_("state"), N_("async"), N_("objects"), N_("samples"), N_("counters"), N_("counters")};

    return _(headings[type]);
}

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

guint32 lc_track_find(const LcTrace *trace, const LcTrack *track, gint64 from, gint64 to)
{
    guint32 position = lc_track_seek(trace, track, 0, lc_track_is_counter(track) ? to + 1 : from);

    if (lc_track_is_counter(track))
        return position > 0 ? position - 1 : track->n_marks;
    return position < track->n_marks && lc_track_mark(trace, track, position).start <= to ? position
                                                                                          : track->n_marks;
}

char *lc_mark_describe(const LcTrace *trace, LcMarkRef mark)
{
    if (lc_track_is_counter(mark.track))
        return describe_counter(trace, mark.track, mark.position);

    LcMark slice = lc_track_mark(trace, mark.track, mark.position);
    GString *text = g_string_new(NULL);
    g_autofree char *name = lc_text_shorten(lc_trace_string(trace, (LcStringId)slice.name), LONGEST_NAME);
    g_autofree char *start = lc_time_format(trace, (double)slice.start, 1);
    g_autofree char *duration = lc_time_format(trace, (double)slice.duration, 1);
    g_auto(GStrv) frames = g_strsplit(
        lc_pairs_get(lc_trace_kept(trace, lc_track_details(trace, mark.track, mark.position).arguments),
                     "stack", ""),
        "\n", FRAMES_IN_TOOLTIP + 1);

    g_string_printf(text, "%s\n%s: %s", name, _("Start"), start);
    if (mark.track->type != LC_TRACK_SAMPLES)
        g_string_append_printf(text, "\n%s: %s", _("Duration"), duration);
    for (guint i = 0; frames[i] != NULL; i++) {
        g_autofree char *frame = lc_text_shorten(i < FRAMES_IN_TOOLTIP ? frames[i] : "…", LONGEST_NAME / 2);

        g_string_append_printf(text, "\n    %s", frame);
    }
    return g_string_free(text, FALSE);
}
