#include "clocks/lc-repair.h"

#include "base/lc-parallel.h"
#include "clocks/lc-skew.h"
#include "clocks/lc-walk.h"
#include "trace/lc-track.h"

/* A junction is numbered after those that lead to it. */
LcEventId *lc_junctions_find_latest(const LcTrace *trace)
{
    guint32 n_events = trace->totals->n_events;
    LcEventId *latest = g_new(LcEventId, trace->totals->n_junctions + 1);

    for (guint32 junction = 0; junction < trace->totals->n_junctions; junction++) {
        LcLinks causes = lc_trace_links(trace, n_events + junction, LC_PAST);
        gint64 last_start = G_MININT64;

        latest[junction] = LC_NO_EVENT;
        for (guint32 i = 0; i < causes.count; i++) {
            guint32 cause = lc_links_at(&causes, i);

            cause = cause < n_events              ? cause
                    : cause - n_events < junction ? latest[cause - n_events]
                                                  : LC_NO_EVENT;

            gint64 start = cause != LC_NO_EVENT ? lc_event_cell(trace, cause, LC_COLUMN_START) : G_MININT64;
            if (start > last_start) {
                last_start = start;
                latest[junction] = cause;
            }
        }
    }
    return latest;
}

typedef struct {
    const LcTrace *trace;
    const LcEventId *latest;
    _Atomic guint64 n_backward;
    LcWarning messages[LC_MAX_WORKERS];
} Survey;

static void find_backward(guint32 process, guint32 first_index, guint worker, gpointer data)
{
    Survey *survey = data;
    const LcTrace *trace = survey->trace;
    const LcBlock *block = lc_trace_block(trace, process, first_index);
    LcEventId first = trace->processes[process].first_event + first_index;
    const guint32 *words = lc_trace_words(trace, LC_SECTION_CAUSES, first, block->n_rows);
    guint16 rows[LC_BLOCK_ROWS];
    guint count = 0;

    for (guint row = 0; row < block->n_rows; row++) {
        rows[count] = (guint16)row;
        count += words[row] != 0;
    }
    for (guint k = 0; k < count; k++) {
        guint row = rows[k];
        LcLinks causes = lc_trace_decode_links(trace, words[row], LC_PAST);
        gint64 end = lc_block_get(block, LC_COLUMN_START, row) + lc_block_get(block, LC_COLUMN_DURATION, row);

        for (guint32 i = 0; i < causes.count; i++) {
            guint32 node = lc_links_at(&causes, i);
            LcEventId cause =
                lc_trace_is_event(trace, node) ? node : survey->latest[node - trace->totals->n_events];

            if (cause == LC_NO_EVENT || lc_event_cell(trace, cause, LC_COLUMN_START) <= end ||
                !(lc_block_get(block, LC_COLUMN_FLAGS, row) & LC_HAS_END))
                continue;
            survey->n_backward++;
            if (cause == node && survey->messages[worker].count++ == 0)
                survey->messages[worker] = lc_warning_at(process, first_index + row, LC_NO_OFFSET, "%s",
                                                         lc_trace_event_name(trace, first + row).text);
            break;
        }
    }
}

/* From this raw time of a process on, none is earlier than `floor`. */
typedef struct {
    gint64 time;
    gint64 floor;
} Delay;

typedef struct {
    const LcTrace *trace;
    LcSkew *skews;
    GPtrArray *delays; /* by process, or NULL */
    gint64 *starts;    /* by node */
    gint64 *ends;      /* by event */
    LcArena *arena;
    LcTrace *result;
    _Atomic(GError *) error;
} Repair;

static void repair_clear(Repair *repair)
{
    g_free(repair->skews);
    g_ptr_array_unref(repair->delays);
    lc_arena_free(repair->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Repair, repair_clear)

static gint64 correct(const Repair *repair, guint32 process, gint64 time)
{
    const GArray *all = repair->delays->pdata[process];
    const Delay *delays = all ? (const Delay *)all->data : NULL;
    guint high = all ? all->len : 0;

    for (guint low = high > 0 && delays[high - 1].time <= time ? high : 0; low < high;) {
        guint middle = low + (high - low) / 2;

        if (delays[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    time = lc_skew_apply(repair->trace, repair->skews[process], time);
    return high > 0 ? MAX(time, delays[high - 1].floor) : time;
}

static void correct_event(const Repair *repair, LcEventId event, gint64 earliest)
{
    guint32 process = lc_trace_process_of(repair->trace, event);
    gint64 start = lc_trace_cell(repair->trace, process, event, LC_COLUMN_START);
    gint64 end = start + lc_trace_cell(repair->trace, process, event, LC_COLUMN_DURATION);

    if (earliest > correct(repair, process, end) &&
        (lc_trace_cell(repair->trace, process, event, LC_COLUMN_FLAGS) & LC_HAS_END)) {
        GArray *delays = repair->delays->pdata[process] ? repair->delays->pdata[process]
                                                        : g_array_new(FALSE, FALSE, sizeof(Delay));
        Delay *last = delays->len > 0 ? &g_array_index(delays, Delay, delays->len - 1) : NULL;

        repair->delays->pdata[process] = delays;
        if (last != NULL && last->time >= end)
            *last = (Delay){last->time, MAX(last->floor, earliest)};
        else
            g_array_append_vals(delays, &(Delay){end, earliest}, 1);
        repair->ends[event] = earliest;
    } else {
        repair->ends[event] = correct(repair, process, end);
    }
    repair->starts[event] = start == end ? repair->ends[event] : correct(repair, process, start);
}

static void free_delays(gpointer delays)
{
    if (delays != NULL)
        g_array_unref(delays);
}

static gboolean plan(Repair *repair, const LcTrace *trace, GError **error)
{
    *repair = (Repair){.trace = trace,
                       .skews = lc_skew_estimate(trace),
                       .delays = g_ptr_array_new_with_free_func(free_delays),
                       .arena = lc_arena_new()};
    g_ptr_array_set_size(repair->delays, (int)trace->totals->n_processes);

    g_autoptr(LcWalk) walk = lc_walk_new(trace, NULL, error);
    if (walk == NULL ||
        (repair->starts = lc_arena_alloc(repair->arena, lc_trace_n_nodes(trace) * sizeof(gint64), error)) ==
            NULL ||
        (repair->ends = lc_arena_alloc(repair->arena, trace->totals->n_events * sizeof(gint64), error)) ==
            NULL)
        return FALSE;
    for (guint32 i = 0; i < walk->count; i++) {
        guint32 node = walk->nodes[i];
        LcLinks causes = lc_trace_links(trace, node, LC_PAST);
        gint64 earliest = G_MININT64;

        for (guint32 k = 0; k < causes.count; k++)
            earliest = MAX(earliest, repair->starts[lc_links_at(&causes, k)]);
        if (lc_trace_is_event(trace, node))
            correct_event(repair, node, earliest);
        else
            repair->starts[node] = earliest;
    }
    return TRUE;
}

gboolean lc_repair_measure(LcTrace *trace, gboolean warns, GError **error)
{
    LcTotals *totals = trace->totals;

    if (!totals->has_time)
        return TRUE;

    g_autofree LcEventId *latest = lc_junctions_find_latest(trace);
    Survey survey = {.trace = trace, .latest = latest};
    lc_trace_for_each_block(trace, find_backward, &survey);
    for (guint worker = 0; warns && worker < LC_MAX_WORKERS; worker++)
        lc_warning_merge(&totals->warnings[LC_CAUSE_EARLY_RECEIVE], &survey.messages[worker]);
    if ((totals->n_backward = survey.n_backward) == 0)
        return TRUE;

    g_auto(Repair) repair;
    if (!plan(&repair, trace, error))
        return FALSE;
    for (LcEventId event = 0; event < totals->n_events; event++) {
        gint64 move = MAX(ABS(repair.ends[event] - lc_event_end(trace, event)),
                          ABS(repair.starts[event] - lc_event_cell(trace, event, LC_COLUMN_START)));

        totals->n_moved += move > 0;
        totals->largest_move = MAX(totals->largest_move, move);
    }
    return TRUE;
}

static void unpack(const LcBlock *block, guint n_columns, LcLooseColumn *columns)
{
    for (guint column = 0; column < n_columns; column++)
        lc_block_unpack(block, column, 0, block->n_rows, columns[column]);
}

static void repack(Repair *repair, guint32 number, guint n_columns, LcLooseColumn *columns)
{
    const LcBlock *block = repair->trace->blocks[number];
    GString text = {.str = (char *)lc_block_text(block), .len = block->size - block->text_offset};
    GError *error = NULL;

    repair->result->blocks[number] =
        lc_block_pack(repair->result->arena, columns, n_columns, block->n_rows, &text, &error);
    if (error != NULL && (error = atomic_exchange(&repair->error, error)) != NULL)
        g_error_free(error);
}

static void move_process(gsize number, guint worker G_GNUC_UNUSED, gpointer data)
{
    Repair *repair = data;
    const LcTrace *trace = repair->trace;
    guint32 p = (guint32)number;
    const LcProcess *process = &trace->processes[p];
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(trace, p, &n_tracks);

    if (repair->skews[p].offset == 0 && repair->skews[p].drift == 0 && repair->delays->pdata[p] == NULL)
        return;

    g_autofree LcLooseColumn *columns = g_new(LcLooseColumn, LC_N_COLUMNS);
    for (guint32 index = 0; index < process->n_events; index += LC_BLOCK_ROWS) {
        unpack(lc_trace_block(trace, p, index), LC_N_COLUMNS, columns);
        for (guint row = 0; row < MIN(LC_BLOCK_ROWS, process->n_events - index); row++) {
            columns[LC_COLUMN_START][row] = repair->starts[process->first_event + index + row];
            columns[LC_COLUMN_DURATION][row] =
                repair->ends[process->first_event + index + row] - columns[LC_COLUMN_START][row];
        }
        repack(repair, process->first_block + (index >> LC_BLOCK_SHIFT), LC_N_COLUMNS, columns);
    }
    for (const LcTrack *track = tracks; track < tracks + n_tracks; track++) {
        guint n_columns = track->has_details ? LC_N_MARK_COLUMNS : LC_MARK_ARGUMENTS;

        for (guint32 position = 0; position < track->n_marks; position += LC_BLOCK_ROWS) {
            unpack(lc_track_block(trace, track, position), n_columns, columns);
            for (guint row = 0; row < MIN(LC_BLOCK_ROWS, track->n_marks - position); row++) {
                gint64 end = correct(repair, p, columns[LC_MARK_START][row] + columns[LC_MARK_DURATION][row]);

                columns[LC_MARK_START][row] = correct(repair, p, columns[LC_MARK_START][row]);
                columns[LC_MARK_DURATION][row] = end - columns[LC_MARK_START][row];
            }
            repack(repair, track->first_block + (position >> LC_BLOCK_SHIFT), n_columns, columns);
        }
    }
}

static void cover_time(const Repair *repair, LcTotals *totals)
{
    const LcTrace *trace = repair->result;

    totals->first_time = G_MAXINT64;
    totals->last_time = G_MININT64;
    for (LcEventId event = 0; event < totals->n_events; event++) {
        totals->first_time = MIN(totals->first_time, repair->starts[event]);
        totals->last_time = MAX(totals->last_time, repair->ends[event]);
    }
    for (gsize i = 0; i < trace->sections[LC_SECTION_TRACKS].size / sizeof(LcTrack); i++) {
        const LcTrack *track = (const LcTrack *)trace->sections[LC_SECTION_TRACKS].data + i;

        if (track->n_marks == 0)
            continue;

        LcMark last = lc_track_mark(trace, track, track->n_marks - 1);
        totals->first_time = MIN(totals->first_time, lc_track_mark(trace, track, 0).start);
        totals->last_time = MAX(totals->last_time, last.start + last.duration);
    }
}

LcTrace *lc_repair_apply(LcTrace *trace, GError **error)
{
    if (trace->totals->n_backward == 0)
        return lc_trace_ref(trace);

    g_auto(Repair) repair;
    g_autoptr(LcTrace) result = lc_trace_new();
    if (!plan(&repair, trace, error))
        return NULL;
    memcpy(result->sections, trace->sections, sizeof result->sections);
    result->sections[LC_SECTION_SUMMARIES + LC_AXIS_PHYSICAL] = (LcSection){0};
    if (lc_trace_add_section(result, LC_SECTION_TOTALS, sizeof(LcTotals), error) == NULL)
        return NULL;
    *(LcTotals *)result->sections[LC_SECTION_TOTALS].data = *trace->totals;
    lc_trace_index_processes(result);
    result->raw = lc_trace_ref(trace);
    result->blocks = g_memdup2(trace->blocks, trace->n_blocks * sizeof *trace->blocks);
    result->n_blocks = trace->n_blocks;
    result->path = g_strdup(trace->path);
    result->folder = g_strdup(trace->folder);
    result->tick_ns = trace->tick_ns;
    result->unchecked = trace->unchecked;
    result->check_piece = trace->check_piece;
    result->backing = trace->backing;
    repair.result = result;
    lc_parallel_for(trace->totals->n_processes, move_process, &repair);
    if (repair.error != NULL) {
        g_propagate_error(error, repair.error);
        return NULL;
    }
    cover_time(&repair, result->totals);
    return g_steal_pointer(&result);
}
