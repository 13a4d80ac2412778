#include "loader/lc-loader.h"

#include "base/lc-parallel.h"
#include "clocks/lc-lamport.h"
#include "formats/lc-format.h"
#include "loader/lc-cache-file.h"
#include "loader/lc-cache.h"
#include "trace/lc-match.h"
#include "trace/lc-summary.h"

typedef struct {
    LcTrace *trace;
    guint32 *clocks;
    GArray *cuts;
    LcProgress *progress;
    GError *error;
} Finish;

/* Both read only the incoming edges, so they run side by side. */
static void clock_or_link(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    Finish *finish = data;

    if (task == 0)
        lc_lamport_assign(finish->trace, finish->clocks, finish->cuts, finish->progress);
    else
        lc_edges_derive_effects(finish->trace, &finish->error);
}

static void find_blocked(LcTrace *trace)
{
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        LcProcess *process = &trace->processes[p];

        process->is_blocked =
            process->n_events > 0 &&
            (lc_trace_cell(trace, p, lc_process_end(process) - 1, LC_COLUMN_FLAGS) & LC_IS_UNFINISHED);
        trace->totals->n_blocked += process->is_blocked;
    }
}

gboolean lc_load_finish(LcTrace *trace, LcProgress *progress, GError **error)
{
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(LcEdge));
    Finish finish = {.trace = trace, .cuts = cuts, .progress = progress};

    finish.clocks =
        lc_trace_add_section(trace, LC_SECTION_LAMPORT, lc_trace_n_nodes(trace) * sizeof(guint32), error);
    if (finish.clocks == NULL)
        return FALSE;
    lc_progress_begin(progress, _("Computing clocks"), trace->totals->n_events);
    lc_parallel_for(2, clock_or_link, &finish);
    if (finish.error != NULL) {
        g_propagate_error(error, finish.error);
        return FALSE;
    }
    if (!lc_progress_check(progress, error))
        return FALSE;
    lc_edges_cut(trace, (const LcEdge *)cuts->data, cuts->len);
    if (cuts->len > 0 && !lc_edges_derive_effects(trace, error))
        return FALSE;
    lc_match_count_unmatched(trace);
    find_blocked(trace);
    return TRUE;
}

static gboolean check_not_all_lost(const LcTrace *trace, GError **error)
{
    if (trace->totals->n_events > 0 || trace->totals->n_marks > 0)
        return TRUE;
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        if (trace->totals->warnings[cause].count > 0 && lc_cause_is_damage(cause)) {
            g_autofree char *text = lc_trace_describe_warning(trace, cause, TRUE);
            return lc_fail(error, LC_ERROR_UNREADABLE, "%s", text);
        }
    }
    return trace->totals->n_processes > 0 ||
           lc_fail(error, LC_ERROR_UNREADABLE, _("%s: none of the trace's files is a regular file"),
                   trace->path);
}

static void set_paths(LcTrace *trace, const LcSource *source)
{
    trace->path = g_strdup(lc_source_identity(source));
    trace->folder = g_strdup(source->path);
}

static LcTrace *read_source(const LcSource *source, const LcFormat *format, const LcTrace *same_strings,
                            LcProgress *progress, GError **error)
{
    g_autoptr(LcBuilder) builder = lc_builder_new(format->name, same_strings);

    format->read(source, builder, progress);
    if (!lc_progress_check(progress, error))
        return NULL;

    g_autoptr(LcTrace) trace = lc_builder_finish(builder, error);
    if (trace != NULL && format->match != NULL)
        format->match(trace);
    if (trace == NULL || !lc_load_finish(trace, progress, error)) {
        g_prefix_error(error, "%s: ", source->path);
        return NULL;
    }
    set_paths(trace, source);
    return check_not_all_lost(trace, error) ? g_steal_pointer(&trace) : NULL;
}

static LcTrace *reread(const char *path, const LcTrace *cached)
{
    g_autoptr(LcSource) source = lc_source_open(path, NULL);
    const LcFormat *format = source ? lc_format_detect(source, NULL) : NULL;
    g_autoptr(LcTrace) trace = format ? read_source(source, format, cached, NULL, NULL) : NULL;

    return trace != NULL && lc_summary_store(trace, NULL, NULL) ? g_steal_pointer(&trace) : NULL;
}

/* A file system stamps changes with a coarse clock. A file that changed within the current tick
 * could change again unseen, so a trace that may be cached is read only after that tick. */
static void wait_for_next_tick(const LcFingerprint *fingerprint)
{
    gint64 tick_us = fingerprint->last_change % 1000000000 == 0 ? 2 * G_USEC_PER_SEC : 10000;
    gint64 age_us = g_get_real_time() - fingerprint->last_change / 1000;

    if (fingerprint->size >= LC_CACHE_MIN_EVENTS && age_us >= 0 && age_us < tick_us)
        g_usleep((gulong)(tick_us - age_us));
}

/* A cache that cannot be written costs only time, so failures are not reported. */
static void write_cache(LcTrace *trace, const LcSource *source, const char *file, const LcFingerprint *before,
                        LcProgress *progress)
{
    /* A file that could not be read may be readable next time, without having changed. */
    if (trace->totals->n_events + trace->totals->n_marks < LC_CACHE_MIN_EVENTS ||
        trace->totals->warnings[LC_CAUSE_UNREADABLE_FILE].count > 0)
        return;

    LcFingerprint after = lc_source_fingerprint(source);
    g_autofree char *real_path = lc_cache_real_path(lc_source_identity(source));
    if (memcmp(before->hash, after.hash, sizeof after.hash) == 0 &&
        lc_cache_make_room(file, lc_cache_file_estimate(trace)))
        lc_cache_file_write(trace, file, real_path, before, progress, NULL);
}

static LcTrace *load_source(const LcSource *source, const LcFormat *format, const LcLoadOptions *options,
                            GError **error)
{
    g_autofree char *file = options->no_cache ? NULL : lc_cache_file_for(lc_source_identity(source));
    LcFingerprint fingerprint = {0};
    LcTrace *trace = NULL;

    if (file != NULL || options->progress != NULL)
        fingerprint = lc_source_fingerprint(source);
    if (file != NULL) {
        trace = lc_cache_file_open(file, &fingerprint, reread);
        if (trace != NULL) {
            set_paths(trace, source);
            lc_cache_mark_used(file);
            return trace;
        }
        wait_for_next_tick(&fingerprint);
    }
    lc_progress_begin(options->progress, _("Reading"), fingerprint.size);
    trace = read_source(source, format, NULL, options->progress, error);
    if (trace != NULL && file != NULL)
        write_cache(trace, source, file, &fingerprint, options->progress);
    return trace;
}

LcTrace *lc_load(const char *path, const LcLoadOptions *options, GError **error)
{
    g_autoptr(LcSource) source = lc_source_open(path, error);
    const LcFormat *format = source ? lc_format_detect(source, error) : NULL;
    g_autoptr(LcTrace) trace = format ? load_source(source, format, options, error) : NULL;

    if (trace == NULL || !lc_progress_check(options->progress, error))
        return NULL;
    if (!trace->totals->time_is_ns)
        trace->tick_ns = options->tick_ns;
    return g_steal_pointer(&trace);
}

char *lc_load_identify(const char *path)
{
    g_autoptr(LcSource) source = lc_source_open(path, NULL);
    gboolean is_part =
        source != NULL && source->chosen_file != NULL && lc_format_detect(source, NULL) != NULL;

    return lc_cache_real_path(is_part ? lc_source_identity(source) : path);
}
