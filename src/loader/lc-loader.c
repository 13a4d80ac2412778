#include "loader/lc-loader.h"

#include "base/lc-parallel.h"
#include "base/lc-paths.h"
#include "clocks/lc-lamport.h"
#include "clocks/lc-repair.h"
#include "formats/lc-format.h"
#include "loader/lc-cache-file.h"
#include "loader/lc-cache.h"
#include "trace/lc-match.h"
#include "trace/lc-merge.h"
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

/* An empty trace is sound, unless its format has a file for each process. */
static gboolean check_not_all_lost(const LcTrace *trace, gboolean needs_processes, GError **error)
{
    if (trace->totals->n_events > 0 || trace->totals->n_marks > 0)
        return TRUE;
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        if (trace->totals->warnings[cause].count > 0 && lc_cause_is_damage(cause)) {
            g_autofree char *text = lc_trace_describe_warning(trace, cause, TRUE);
            return lc_fail(error, LC_ERROR_UNREADABLE, "%s", text);
        }
    }
    return trace->totals->n_processes > 0 || !needs_processes ||
           lc_fail(error, LC_ERROR_UNREADABLE, _("%s: none of the trace's files is a regular file"),
                   trace->path);
}

/* Whether its format makes a trace by itself, rather than as part of a chain. */
static gboolean stands_alone(const LcSource *source)
{
    return source->format != NULL && source->format->read != NULL;
}

static char *identify_chain(const LcSource *source)
{
    GString *path = g_string_new(NULL);

    for (; source != NULL; source = source->next)
        g_string_append(g_string_append(path, source->spool ? "-" : lc_source_identity(source)),
                        source->next ? LC_PATH_JOINT : "");
    return g_string_free(path, FALSE);
}

static void set_paths(LcTrace *trace, const LcSource *source)
{
    trace->path = identify_chain(source);
    trace->folder = g_strdup(source->next ? "" : lc_source_shown_folder(source));
}

static gboolean is_met(const GPtrArray *chains, const LcSource *source)
{
    g_autofree char *real = lc_cache_real_path(lc_source_identity(source));

    for (guint i = 0; i < chains->len; i++) {
        for (const LcSource *other = chains->pdata[i]; other != NULL; other = other->next) {
            g_autofree char *other_real = lc_cache_real_path(lc_source_identity(other));

            if (strcmp(real, other_real) == 0)
                return TRUE;
        }
    }
    return FALSE;
}

/* The LcSources that are each read as a trace. All that can share a timeline are one chain. A
 * shell pattern such as run/trace.* names one trace many times. */
static GPtrArray *open_chains(const char *path, GError **error)
{
    g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func((GDestroyNotify)lc_source_free);
    g_auto(GStrv) paths = lc_paths_split(path);
    LcSource *last_in_chain = NULL;

    for (GStrv part = paths; *part != NULL; part++) {
        g_autoptr(LcSource) source = lc_source_open(*part, error);

        if (source == NULL || !lc_format_detect(source, error))
            return NULL;
        if (part > paths && is_met(chains, source))
            continue;
        if (stands_alone(source) || last_in_chain == NULL)
            g_ptr_array_add(chains, source);
        else
            last_in_chain->next = source;
        last_in_chain = stands_alone(source) ? last_in_chain : source;
        source = NULL;
    }
    return g_steal_pointer(&chains);
}

static LcTrace *read_source(const LcSource *source, const LcReadOptions *options, const LcTrace *same_strings,
                            LcProgress *progress, GError **error)
{
    gboolean is_alone = stands_alone(source);
    g_autoptr(LcBuilder) builder = lc_builder_new(is_alone ? source->format->name : "", same_strings);

    if (is_alone)
        source->format->read(source, builder, progress);
    else
        lc_import_read(source, options, builder, progress);
    if (!lc_progress_check(progress, error))
        return NULL;

    g_autoptr(LcTrace) trace = lc_builder_finish(builder, error);
    gboolean names_sends = is_alone && source->format->match != NULL;

    if (trace != NULL && names_sends)
        source->format->match(trace);

    /* A monitor that names the sends has a timer on each process, which nobody expects to agree. */
    if (trace == NULL || !lc_load_finish(trace, progress, error) ||
        !lc_repair_measure(trace, !names_sends, error)) {
        if (is_alone)
            g_prefix_error(error, "%s: ", source->path);
        return NULL;
    }
    set_paths(trace, source);
    return check_not_all_lost(trace, is_alone, error) ? g_steal_pointer(&trace) : NULL;
}

static LcTrace *reread(const char *path, const LcTrace *cached)
{
    g_autoptr(GPtrArray) chains = open_chains(path, NULL);
    g_autoptr(LcTrace) trace =
        chains ? read_source(chains->pdata[0], &(LcReadOptions){0}, cached, NULL, NULL) : NULL;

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
    g_autofree char *real_path = lc_cache_real_path(trace->path);
    if (strlen(real_path) < PATH_MAX && memcmp(before->hash, after.hash, sizeof after.hash) == 0 &&
        lc_cache_make_room(file, lc_cache_file_estimate(trace)))
        lc_cache_file_write(trace, file, real_path, before, progress, NULL);
}

static gboolean may_be_cached(const LcSource *source, const LcLoadOptions *options)
{
    for (const LcSource *next = source; next != NULL; next = next->next) {
        if (next->spool != NULL)
            return FALSE;
    }
    return !options->no_cache && (stands_alone(source) || !lc_read_options_are_set(&options->read));
}

static LcTrace *load_source(const LcSource *source, const LcLoadOptions *options, GError **error)
{
    g_autofree char *path = identify_chain(source);
    g_autofree char *file = may_be_cached(source, options) ? lc_cache_file_for(path) : NULL;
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
    trace = read_source(source, &options->read, NULL, options->progress, error);
    if (trace != NULL && file != NULL)
        write_cache(trace, source, file, &fingerprint, options->progress);
    return trace;
}

static LcTrace *merge(const GPtrArray *traces, const char *path, LcProgress *progress, GError **error)
{
    g_autoptr(LcBuilder) builder = lc_builder_new("", NULL);

    lc_merge_traces(builder, traces, progress);

    g_autoptr(LcTrace) trace = lc_progress_check(progress, error) ? lc_builder_finish(builder, error) : NULL;
    for (guint i = 0; trace != NULL && i < traces->len; i++) {
        if (!lc_trace_check(traces->pdata[i], error))
            return NULL;
    }
    if (trace == NULL || !lc_load_finish(trace, progress, error) || !lc_repair_measure(trace, FALSE, error))
        return NULL;
    trace->path = g_strdup(path);
    trace->folder = g_strdup("");
    return g_steal_pointer(&trace);
}

LcTrace *lc_load(const char *path, const LcLoadOptions *options, GError **error)
{
    g_autoptr(GPtrArray) chains = open_chains(path, error);
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)lc_trace_unref);

    if (chains == NULL)
        return NULL;
    for (guint i = 0; i < chains->len; i++) {
        g_autoptr(LcTrace) trace = load_source(chains->pdata[i], options, error);

        if (trace == NULL || !lc_progress_check(options->progress, error))
            return NULL;
        if (!trace->totals->time_is_ns)
            trace->tick_ns = options->tick_ns;
        g_ptr_array_add(traces, g_steal_pointer(&trace));
    }

    g_autoptr(LcTrace) whole =
        traces->len == 1 ? lc_trace_ref(traces->pdata[0]) : merge(traces, path, options->progress, error);
    return whole != NULL && options->repairs_time ? lc_repair_apply(whole, error) : g_steal_pointer(&whole);
}

char *lc_load_identify(const char *path)
{
    g_auto(GStrv) paths = lc_paths_split(path);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new_null_terminated(1, g_free, TRUE);

    for (GStrv part = paths; *part != NULL; part++) {
        g_autoptr(LcSource) source = lc_path_is_stream(*part) ? NULL : lc_source_open(*part, NULL);
        gboolean is_part = source != NULL && source->chosen_file != NULL && lc_format_detect(source, NULL);
        g_autofree char *real = lc_cache_real_path(is_part ? lc_source_identity(source) : *part);

        if (!g_ptr_array_find_with_equal_func(distinct, real, g_str_equal, NULL))
            g_ptr_array_add(distinct, g_steal_pointer(&real));
    }
    return g_strjoinv(LC_PATH_JOINT, (char **)distinct->pdata);
}
