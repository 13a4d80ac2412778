#include "diagram/lc-charts.h"

#include "analysis/lc-time.h"
#include "base/lc-text.h"
#include "diagram/lc-layout.h"
#include "diagram/lc-paint.h"

#define PADDING 14.0
#define LINE 16.0
#define MOST_CELLS 64U

typedef struct {
    LcLayout layout;
    const LcStats *stats;
    const LcTheme *theme;
    double x, y, width, height; /* the room that is left */
} Chart;

static void add_label(const Chart *chart, const char *text, double x, double y, double room, LcAlign align)
{
    g_autofree char *fitted = lc_text_fit(text, LC_SMALL_FONT_SIZE, room);

    lc_layout_add_text(&chart->layout, "label", chart->theme->text, fitted, x, y, LC_SMALL_FONT_SIZE, align);
}

static void add_bar(const Chart *chart, const char *role, LcColor color, double x, double y, double width,
                    double height)
{
    if (width > 0 && height > 0)
        lc_shapes_add_box(chart->layout.frame->shapes, LC_SHAPE_RECT, role, color, x, y, x + width,
                          y + height);
}

static void add_title(Chart *chart, const char *title)
{
    g_autofree char *fitted = lc_text_fit(title, LC_FONT_SIZE, chart->width);

    lc_layout_add_text(&chart->layout, "title", chart->theme->text, fitted, chart->x, chart->y + LINE / 2,
                       LC_FONT_SIZE, LC_ALIGN_START);
    chart->y += LINE + 4;
    chart->height -= LINE + 4;
}

/* Takes a line at the bottom, for what two colours mean. */
static void add_key(Chart *chart, const char *first, LcColor first_color, const char *second,
                    LcColor second_color)
{
    double y = chart->y + chart->height - LINE / 2;

    for (int i = 0; i < 2; i++) {
        add_bar(chart, "key", i == 0 ? first_color : second_color, chart->x + i * chart->width / 2, y - 4, 8,
                8);
        add_label(chart, i == 0 ? first : second, chart->x + i * chart->width / 2 + 12, y,
                  chart->width / 2 - 14, LC_ALIGN_START);
    }
    chart->height -= LINE + 2;
}

static const char *process_name(const Chart *chart, guint32 position)
{
    const LcTrace *trace = chart->layout.trace;

    return lc_trace_string(trace, trace->processes[chart->stats->processes[position].process].name);
}

/* With more processes than pixels, a bar is the mean of its processes. */
static void chart_processes(Chart *chart)
{
    const LcStats *stats = chart->stats;
    LcColor computing = chart->theme->kinds[LC_KIND_SEND];
    LcColor communicating = chart->theme->kinds[LC_KIND_RECV];
    double most = 0;
    double names = 0;

    for (guint32 i = 0; i < stats->n_processes; i++) {
        most = fmax(most, (double)(stats->processes[i].computation + stats->processes[i].communication));
        names = fmax(names, lc_text_width(process_name(chart, i), LC_SMALL_FONT_SIZE) + 2);
    }
    g_autofree char *longest = lc_time_format(chart->layout.trace, most, fmax(most / 100, 1));
    g_autofree char *title =
        most > 0 ? g_strdup_printf(_("Time, up to %s"), longest) : g_strdup(_("No times here"));
    add_title(chart, title);
    if (most == 0)
        return;
    add_key(chart, _("Computation"), computing, _("Communication"), communicating);
    names = fmin(names, chart->width / 3);

    guint32 n_bars = MIN(stats->n_processes, (guint32)fmax(chart->height, 1));
    double pitch = fmin(chart->height / n_bars, 1.5 * LINE);
    for (guint32 bar = 0; bar < n_bars; bar++) {
        guint32 first = (guint32)((guint64)bar * stats->n_processes / n_bars);
        guint32 end = (guint32)((guint64)(bar + 1) * stats->n_processes / n_bars);
        double scale = (chart->width - names - 6) / most / (end - first);
        double parts[2] = {0};
        double y = chart->y + bar * pitch;

        for (guint32 i = first; i < end; i++) {
            parts[0] += (double)stats->processes[i].computation * scale;
            parts[1] += (double)stats->processes[i].communication * scale;
        }
        add_bar(chart, "computation", computing, chart->x + names + 6, y, parts[0],
                pitch > 4 ? pitch * 0.8 : pitch);
        add_bar(chart, "communication", communicating, chart->x + names + 6 + parts[0], y, parts[1],
                pitch > 4 ? pitch * 0.8 : pitch);
        if (bar % (guint32)ceil(12 / pitch) == 0)
            add_label(chart, process_name(chart, first), chart->x + names, y + pitch * 0.4, names,
                      LC_ALIGN_END);
    }
}

static void chart_calls(Chart *chart)
{
    const LcTally *calls = &chart->stats->calls;
    LcColor color = chart->theme->collective;
    double most = 1;

    add_title(chart, calls->count > 0 ? _("Calls") : _("No calls here"));
    if (calls->count == 0)
        return;
    add_key(chart, _("Exclusive time"), lc_color_with_alpha(color, 0.55), _("Inclusive time"),
            lc_color_with_alpha(color, 0.2));

    guint count = MIN(calls->count, (guint)fmax(chart->height / LINE, 0));
    for (guint i = 0; i < count; i++)
        most = fmax(most, (double)calls->sums[i].whole);
    for (guint i = 0; i < count; i++) {
        const LcSum *call = &calls->sums[i];
        double y = chart->y + i * LINE;
        double own = chart->width * (double)call->amount / most;
        g_autofree char *time =
            lc_time_format(chart->layout.trace, (double)call->amount, fmax((double)call->amount / 100, 1));
        g_autofree char *times = lc_text_count(call->count);
        g_autofree char *figures = g_strdup_printf("%s × · %s", times, time);

        add_bar(chart, "exclusive", lc_color_with_alpha(color, 0.55), chart->x, y, own, LINE - 2);
        add_bar(chart, "inclusive", lc_color_with_alpha(color, 0.2), chart->x + own, y,
                chart->width * (double)call->whole / most - own, LINE - 2);
        add_label(chart, lc_trace_string(chart->layout.trace, (LcStringId)call->key), chart->x + 3,
                  y + LINE / 2 - 1, chart->width - 12 - lc_text_width(figures, LC_SMALL_FONT_SIZE),
                  LC_ALIGN_START);
        add_label(chart, figures, chart->x + chart->width - 3, y + LINE / 2 - 1, chart->width, LC_ALIGN_END);
    }
}

static void chart_sizes(Chart *chart)
{
    const LcTally *sizes = &chart->stats->sizes;
    double most = 1;

    add_title(chart, sizes->count > 0 ? _("Messages by size") : _("No message sizes here"));
    if (sizes->count == 0)
        return;
    for (guint i = 0; i < sizes->count; i++)
        most = fmax(most, (double)sizes->sums[i].count);

    guint64 least = sizes->sums[0].key;
    guint64 n_classes = sizes->sums[sizes->count - 1].key - least + 1;
    double pitch = fmin(chart->width / (double)n_classes, 64);
    double base = chart->y + chart->height - LINE;
    for (guint i = 0; i < sizes->count; i++) {
        double x = chart->x + (double)(sizes->sums[i].key - least) * pitch;
        double height = fmax((chart->height - 2 * LINE) * (double)sizes->sums[i].count / most, 1);
        g_autofree char *count = lc_text_count(sizes->sums[i].count);

        add_bar(chart, "size", chart->theme->kinds[LC_KIND_SEND], x, base - height, pitch * 0.85, height);
        if (lc_text_width(count, LC_SMALL_FONT_SIZE) < pitch || (double)sizes->sums[i].count == most)
            add_label(chart, count, x, base - height - LINE / 2, chart->width, LC_ALIGN_START);
    }
    add_bar(chart, "axis", chart->theme->border, chart->x, base, chart->width, 1);
    for (guint64 i = 0; i < n_classes && (double)i * pitch < chart->width - 30;
         i += (guint64)ceil(60 / pitch)) {
        g_autofree char *size = g_format_size_full(lc_size_class_least(least + i), G_FORMAT_SIZE_IEC_UNITS);

        add_label(chart, size, chart->x + (double)i * pitch, base + LINE / 2 + 1, 60, LC_ALIGN_START);
    }
}

/* With many processes, a cell holds the messages between two groups. */
static void chart_matrix(Chart *chart)
{
    const LcStats *stats = chart->stats;
    guint32 side = MIN(stats->n_processes, MOST_CELLS);
    g_autofree guint64 *cells = g_new0(guint64, (gsize)side * side + 1);
    g_autofree guint32 *groups = g_new0(guint32, chart->layout.trace->totals->n_processes + 1);
    guint64 most = 0;

    for (guint32 i = 0; i < stats->n_processes; i++)
        groups[stats->processes[i].process] = (guint32)((guint64)i * side / stats->n_processes);
    for (const LcProcessStats *sender = stats->processes; sender < stats->processes + stats->n_processes;
         sender++) {
        for (guint i = 0; i < sender->receivers.count; i++) {
            guint64 *cell = &cells[groups[sender->process] * side + groups[sender->receivers.sums[i].key]];

            *cell += sender->receivers.sums[i].count;
            most = MAX(most, *cell);
        }
    }
    add_title(chart, most > 0 ? _("Messages, row to column") : _("No messages here"));
    if (most == 0 || side == 0)
        return;

    g_autofree char *most_text = lc_text_count(most);
    add_key(chart, "1", lc_color_with_alpha(chart->theme->kinds[LC_KIND_SEND], 0.15 + 0.85 / (double)most),
            most_text, chart->theme->kinds[LC_KIND_SEND]);

    double left = chart->x + 3 * LINE;
    double top = chart->y + LINE;
    double pitch = fmax(fmin(chart->width - 3 * LINE, chart->height - LINE), 1) / side;
    add_bar(chart, "matrix", chart->theme->margin, left, top, pitch * side, pitch * side);
    for (guint32 row = 0; row < side; row++) {
        const char *name =
            process_name(chart, (guint32)(((guint64)row * stats->n_processes + side - 1) / side));

        for (guint32 column = 0; column < side; column++) {
            if (cells[row * side + column] > 0)
                add_bar(chart, "cell",
                        lc_color_with_alpha(chart->theme->kinds[LC_KIND_SEND],
                                            0.15 + 0.85 * (double)cells[row * side + column] / (double)most),
                        left + column * pitch, top + row * pitch, pitch, pitch);
        }
        if (row % (guint32)ceil(24 / pitch) == 0) {
            add_label(chart, name, left - 4, top + (row + 0.5) * pitch, 3 * LINE - 4, LC_ALIGN_END);
            add_label(chart, name, left + (row + 0.5) * pitch, top - LINE / 2, fmax(pitch, 24),
                      LC_ALIGN_MIDDLE);
        }
    }
}

void lc_charts_build(LcFrame *frame, const LcTrace *trace, const LcStats *stats, const LcTheme *theme)
{
    static void (*const charts[])(Chart *) = {chart_processes, chart_calls, chart_sizes, chart_matrix};
    int n_columns = frame->width > 2 * frame->height ? 4 : 2;
    double width = (frame->width - PADDING) / n_columns;
    double height = (frame->height - PADDING / 2) * n_columns / 4;

    lc_shapes_add_box(frame->shapes, LC_SHAPE_RECT, "background", theme->background, 0, 0, frame->width,
                      frame->height);
    for (int i = 0; i < 4 && width > 5 * LINE && height > 4 * LINE; i++) {
        div_t place = div(i, n_columns);

        charts[i](&(Chart){{.frame = frame, .trace = trace},
                           stats,
                           theme,
                           PADDING + place.rem * width,
                           PADDING / 2 + place.quot * height,
                           width - 1.5 * PADDING,
                           height - PADDING / 2});
    }
}

gboolean lc_charts_write_svg(const LcTrace *trace, const LcStats *stats, const char *output, GError **error)
{
    g_autoptr(LcSink) out = lc_trace_open_output(trace, output, error);
    g_autoptr(LcFrame) frame = lc_frame_new();

    if (out == NULL)
        return FALSE;
    frame->width = 960;
    frame->height = 640;
    frame->scale = 1;
    lc_charts_build(frame, trace, stats, lc_style_theme(&(LcStyle){0}));

    g_autoptr(GBytes) svg = lc_paint_svg(frame, trace, _("Statistics"), G_MAXSIZE);
    lc_sink_write(out, g_bytes_get_data(svg, NULL), g_bytes_get_size(svg));
    return lc_trace_check(trace, error) && lc_sink_commit(out, error);
}
