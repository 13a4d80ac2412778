#include "diagram/lc-pick.h"

#include "analysis/lc-marks.h"
#include "diagram/lc-lanes.h"

#include <math.h>

#define POINTER_REACH 9.0

typedef struct {
    const LcScene *scene;
    guint32 process;
    double from;
    double to;
    double reach; /* shrinks to the distance of the best event so far */
    LcEventId best;
    LcEventSpan span;
} Search;

static double distance_to(const Search *search, gint64 start, gint64 end)
{
    return fmax(fmax((double)(start - search->scene->origin) - search->to,
                     search->from - (double)(end - search->scene->origin)),
                0);
}

static gboolean may_be_nearer(const LcSummaryNode *node, guint level G_GNUC_UNUSED, gpointer data)
{
    Search *search = data;
    double distance = distance_to(search, node->first, node->last);
    double farthest =
        fmax(distance_to(search, node->first, node->first), distance_to(search, node->last, node->last));

    /* Some event of the node is no farther than its far end, which prunes what lies before. */
    if (node->count > 0)
        search->reach = fmin(search->reach, farthest);
    return node->count > 0 && distance <= search->reach &&
           !(search->best != LC_NO_EVENT && distance == 0 && search->reach == 0);
}

static void find_nearest(const LcSummaryNode *leaf G_GNUC_UNUSED, guint32 number, gpointer data)
{
    Search *search = data;
    const LcScene *scene = search->scene;
    LcRun run;

    lc_run_read(&run, scene->trace, &scene->lens, scene->axis, search->process, number);
    for (guint i = 0; i < run.count; i++) {
        double distance = distance_to(search, run.starts[i], run.ends[i]);

        if (run.traits[i] != 0 && distance <= search->reach) {
            search->reach = distance;
            search->best = run.first + i;
        }
    }
}

static void search_row(Search *search, guint32 row)
{
    const LcRows *rows = search->scene->rows;
    LcSummaryTree tree;

    for (guint32 i = rows->row_starts[row]; i < rows->row_starts[row + 1]; i++) {
        search->process = rows->processes[i];
        lc_summary_get_tree(search->scene->summary, search->process, &tree);
        lc_summary_walk(&tree, may_be_nearer, find_nearest, search);
    }
}

LcEventId lc_pick_in_row(const LcScene *scene, guint32 row, double position, double reach)
{
    Search search = {.scene = scene, .from = position, .to = position, .reach = 1, .best = LC_NO_EVENT};
    double widest = fmin(reach, fabs(position - scene->first) + fabs(position - scene->last) + 1);

    /* The walk goes from left to right, so a wide reach would read all that lies before. */
    for (double tried = fmin(1, widest);; tried = fmin(tried * 8, widest)) {
        search.reach = tried;
        search_row(&search, row);
        if (search.best != LC_NO_EVENT || tried >= widest)
            return search.best;
    }
}

/* Tries `row` and then its neighbours, up to `n_rows` away. */
static LcEventId pick_around(const LcScene *scene, double row, double n_rows, double position, double reach)
{
    for (gint64 step = 0; step <= 2 * (gint64)n_rows; step++) {
        double candidate = floor(row) + (double)(step % 2 ? -(step + 1) / 2 : step / 2);
        LcEventId event = candidate >= 0 && candidate < scene->rows->n_rows
                              ? lc_pick_in_row(scene, (guint32)candidate, position, reach)
                              : LC_NO_EVENT;

        if (event != LC_NO_EVENT)
            return event;
    }
    return LC_NO_EVENT;
}

LcEventId lc_pick_event(const LcScene *scene, const LcViewport *viewport, double x, double y)
{
    double row = lc_viewport_row(viewport, y);

    if (x < viewport->left || y < viewport->top ||
        fabs(lc_viewport_y(viewport, floor(row)) - y) > POINTER_REACH + 3)
        return LC_NO_EVENT;
    return pick_around(scene, row, 2 / viewport->row_height, lc_viewport_position(viewport, x),
                       POINTER_REACH / lc_viewport_zoom(viewport));
}

static LcMarkRef find_mark(const LcScene *scene, const LcViewport *viewport, guint32 process, guint32 number,
                           double x)
{
    guint32 count;
    const LcTrack *track = lc_trace_tracks(scene->trace, process, &count) + number;

    if (number >= count)
        return (LcMarkRef){0};

    /* What has no length is drawn a few points wide. */
    double reach = track->type >= LC_TRACK_SPANS && !lc_track_is_counter(track) ? 3 : 0;
    guint32 position = lc_track_find(scene->trace, track,
                                     scene->origin + (gint64)floor(lc_viewport_position(viewport, x - reach)),
                                     scene->origin + (gint64)floor(lc_viewport_position(viewport, x + 1)));
    return (LcMarkRef){position < track->n_marks && lc_scene_shows_mark(scene, track, position) ? track
                                                                                                : NULL,
                       process, position};
}

LcMarkRef lc_pick_mark(const LcScene *scene, const LcViewport *viewport, double x, double y)
{
    double place = lc_viewport_row(viewport, y);
    LcMarkRef mark = {0};

    if (!lc_scene_has_tracks(scene) || x < viewport->left || y < viewport->top ||
        place >= scene->rows->n_rows)
        return mark;

    guint32 row = lc_rows_owner(scene->rows, (guint32)place);
    guint32 process = lc_rows_process_at(scene->rows, row);
    guint32 count;
    const LcTrack *tracks = lc_trace_tracks(scene->trace, process, &count);

    if (place >= row + 1) {
        guint32 track = lc_lane_at(scene->trace, process, place - row - 1);

        return track < count && lc_lane_of(scene->trace, process, track).top <= place - row - 1
                   ? find_mark(scene, viewport, process, track, x)
                   : mark;
    }
    if (lc_rows_has_lanes(scene->rows, row) || lc_rows_count_at(scene->rows, row) > 1 ||
        fabs(lc_viewport_y(viewport, row) - y) > POINTER_REACH)
        return mark;
    while (mark.track == NULL && count-- > 0)
        mark = tracks[count].type == LC_TRACK_SLICES ? find_mark(scene, viewport, process, count, x) : mark;
    return mark.track ? mark
                      : find_mark(scene, viewport, process, lc_lanes_folded_base(scene->trace, process), x);
}

LcEventId lc_pick_middle(const LcScene *scene, const LcViewport *viewport)
{
    double row = fmin(lc_viewport_row(viewport, viewport->top + lc_viewport_plot_height(viewport) / 2),
                      (viewport->top_row + scene->rows->n_rows) / 2);

    return pick_around(scene, row, scene->rows->n_rows, (viewport->from + viewport->to) / 2, G_MAXDOUBLE);
}

/* Finds the first event inside. The last is found by a search of its own, from the right. */
static gboolean may_hold_first(const LcSummaryNode *node, guint level G_GNUC_UNUSED, gpointer data)
{
    const Search *search = data;

    return search->span.first == LC_NO_EVENT && node->count > 0 &&
           distance_to(search, node->first, node->last) == 0;
}

static void extend_span(const LcSummaryNode *leaf G_GNUC_UNUSED, guint32 number, gpointer data)
{
    Search *search = data;
    const LcScene *scene = search->scene;
    LcRun run;

    lc_run_read(&run, scene->trace, &scene->lens, scene->axis, search->process, number);
    for (guint i = 0; i < run.count; i++) {
        if (run.traits[i] != 0 && distance_to(search, run.starts[i], run.ends[i]) == 0) {
            search->span.first = MIN(search->span.first, run.first + i);
            search->span.last = MAX(search->span.last, run.first + i);
        }
    }
}

static void find_last(Search *search, const LcSummaryTree *tree)
{
    LcEventId first = search->span.first;
    guint level = tree->n_levels - 1;
    guint32 number = 0;

    for (search->span.first = LC_NO_EVENT; level < tree->n_levels && search->span.first == LC_NO_EVENT;) {
        if (may_hold_first(lc_summary_nodes(tree, level, number, 1), level, search)) {
            if (level > 0) {
                level--;
                number = MIN((number + 1) * LC_SUMMARY_FANOUT, lc_summary_level_size(tree, level)) - 1;
                continue;
            }
            extend_span(NULL, number, search);
        }
        for (; level < tree->n_levels && number % LC_SUMMARY_FANOUT == 0; level++)
            number /= LC_SUMMARY_FANOUT;
        number--;
    }
    search->span.first = first;
}

GArray *lc_pick_rectangle(const LcScene *scene, const LcViewport *viewport, double x0, double y0, double x1,
                          double y1)
{
    const LcRows *rows = scene->rows;
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(LcEventSpan));
    double first_row = ceil(lc_viewport_row(viewport, MIN(y0, y1)) - 0.5);
    double last_row = floor(lc_viewport_row(viewport, MAX(y0, y1)) - 0.5);

    for (guint32 process = 0; process < rows->n_processes; process++) {
        guint32 row = rows->row_of_process[process];
        Search search = {.scene = scene, .process = process, .span = {LC_NO_EVENT, 0}};
        LcSummaryTree tree;

        if (row == LC_NO_ROW || row < first_row || row > last_row)
            continue;
        search.from = lc_viewport_position(viewport, MIN(x0, x1));
        search.to = lc_viewport_position(viewport, MAX(x0, x1));
        lc_summary_get_tree(scene->summary, process, &tree);
        lc_summary_walk(&tree, may_hold_first, extend_span, &search);
        if (search.span.first != LC_NO_EVENT) {
            find_last(&search, &tree);
            g_array_append_val(spans, search.span);
        }
    }
    return spans;
}

/* The first shown event of the process from `event` on, going forwards or backwards. */
static LcEventId find_shown(const LcScene *scene, guint32 process, gint64 event, int direction)
{
    const LcProcess *entry = &scene->trace->processes[process];
    gboolean has_row = scene->rows->row_of_process[process] != LC_NO_ROW;
    LcSummaryTree tree;

    lc_summary_get_tree(scene->summary, process, &tree);
    for (gint64 index = event - entry->first_event; index >= 0 && index < entry->n_events;
         index += direction) {
        LcEventId id = entry->first_event + (guint32)index;

        if (has_row && lc_summary_nodes(&tree, 0, (guint32)index >> LC_RUN_SHIFT, 1)->count == 0)
            index = direction > 0 ? index | (LC_RUN_LENGTH - 1) : index & ~(gint64)(LC_RUN_LENGTH - 1);
        else if (lc_lens_shows_category_of(&scene->lens, scene->trace, id) &&
                 !lc_scene_look(scene, (LcKind)lc_trace_cell(scene->trace, process, id, LC_COLUMN_KIND),
                                (LcStringId)lc_trace_cell(scene->trace, process, id, LC_COLUMN_CALL))
                      ->is_hidden)
            return id;
    }
    return LC_NO_EVENT;
}

/* The partner on the nearest shown row; with a `side` of -1 or 1, only above or below. */
static LcEventId find_partner(const LcScene *scene, LcEventId event, LcDirection direction, int side)
{
    LcLinks links = lc_trace_links(scene->trace, event, direction);
    gint64 own_row = lc_scene_place(scene, event).row;
    gint64 least = G_MAXINT64;
    LcEventId best = LC_NO_EVENT;

    for (guint32 i = 0; i < links.count; i++) {
        LcEventId other = lc_links_at(&links, i);
        guint32 row = lc_trace_is_event(scene->trace, other)
                          ? scene->rows->row_of_process[lc_trace_process_of(scene->trace, other)]
                          : LC_NO_ROW;

        if (row != LC_NO_ROW && (side == 0 || (row - own_row) * side > 0) && ABS(row - own_row) < least) {
            least = ABS(row - own_row);
            best = other;
        }
    }
    return best;
}

static LcEventId step_across(const LcScene *scene, LcEventId event, int side)
{
    LcPlace place = lc_scene_place(scene, event);
    LcEventId found = find_partner(scene, event, LC_PAST, side);

    if (found == LC_NO_EVENT)
        found = find_partner(scene, event, LC_FUTURE, side);
    for (gint64 row = (gint64)place.row + side; found == LC_NO_EVENT && row >= 0 && row < scene->rows->n_rows;
         row += side)
        found = lc_pick_in_row(scene, (guint32)row, (place.start + place.end) / 2, G_MAXDOUBLE);
    return found;
}

LcEventId lc_pick_step(const LcScene *scene, LcEventId event, LcStep step)
{
    guint32 process = lc_trace_process_of(scene->trace, event);
    const LcProcess *entry = &scene->trace->processes[process];

    switch (step) {
    case LC_STEP_PREVIOUS:
        return find_shown(scene, process, (gint64)event - 1, -1);
    case LC_STEP_NEXT:
        return find_shown(scene, process, (gint64)event + 1, 1);
    case LC_STEP_FIRST:
        return find_shown(scene, process, entry->first_event, 1);
    case LC_STEP_LAST:
        return find_shown(scene, process, (gint64)lc_process_end(entry) - 1, -1);
    case LC_STEP_UP:
    case LC_STEP_DOWN:
        return step_across(scene, event, step == LC_STEP_UP ? -1 : 1);
    default:
        return find_partner(scene, event, step == LC_STEP_CAUSE ? LC_PAST : LC_FUTURE, 0);
    }
}

void lc_pick_carry_view(const LcScene *from, const LcScene *to, LcEventId anchor, LcViewport *viewport)
{
    if (anchor == LC_NO_EVENT || lc_scene_place(from, anchor).row == LC_NO_ROW)
        anchor = lc_pick_middle(from, viewport);
    if (anchor == LC_NO_EVENT) {
        lc_viewport_show_range(viewport, to, to->first, to->last);
        return;
    }

    /* The view keeps about as many events of the anchor's row. */
    LcPlace before = lc_scene_place(from, anchor);
    LcPlace after = lc_scene_place(to, anchor);
    double span = viewport->to - viewport->from;
    double fraction = ((before.start + before.end) / 2 - viewport->from) / span;

    fraction = fraction < 0 || fraction > 1 ? 0.5 : fraction;

    double left = (before.start + before.end) / 2 - fraction * span;
    LcEventId first = lc_pick_in_row(from, before.row, left, G_MAXDOUBLE);
    LcEventId last = lc_pick_in_row(from, before.row, left + span, G_MAXDOUBLE);
    double stretch = (to->last - to->first + 1) / (from->last - from->first + 1);
    if (first != LC_NO_EVENT && last != LC_NO_EVENT &&
        lc_scene_place(from, last).start > lc_scene_place(from, first).end)
        stretch = fabs(lc_scene_place(to, last).end - lc_scene_place(to, first).start) /
                  (lc_scene_place(from, last).end - lc_scene_place(from, first).start);
    span = fmax(span * stretch, fmax((after.end - after.start) * 1.5, 4));
    viewport->from = (after.start + after.end) / 2 - fraction * span;
    viewport->to = viewport->from + span;
    lc_viewport_reveal(viewport, to, anchor);
}
