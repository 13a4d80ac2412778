#include "cli/lc-command.h"

#include "base/lc-text.h"
#include "trace/lc-pairs.h"

static char *type_names;
static guint types;

static const GOptionEntry options[] = {
    {"types", 0, 0, G_OPTION_ARG_FILENAME, &type_names,
     N_("Only these: slice, state, span, object, sample, counter, total"), N_("LIST")},
    {0},
};

static gboolean check(GError **error)
{
    g_auto(GStrv) names = g_strsplit(type_names ? type_names : "", ",", -1);

    types = *names == NULL ? G_MAXUINT : 0;
    for (GStrv name = names; *name != NULL; name++) {
        int type = lc_text_choose(g_strstrip(*name), lc_track_type_names, "--types", error);

        if (type < 0)
            return FALSE;
        types |= 1U << type;
    }
    return TRUE;
}

static void add_row(LcTable *table, const LcTrace *trace, guint32 process, const LcTrack *track,
                    guint32 position, GString *scratch)
{
    LcMark mark = lc_track_mark(trace, track, position);
    LcMarkDetails details = lc_track_details(trace, track, position);
    gboolean is_counter = lc_track_is_counter(track);
    char value[G_ASCII_DTOSTR_BUF_SIZE];

    lc_table_add_number(table, process);
    lc_table_add(table, LC_WORD(lc_track_type_names[track->type]));
    lc_table_add(table, is_counter ? LC_NO_VALUE : LC_NUMBER(track->depth));
    lc_table_add(table,
                 lc_value_text(lc_trace_string(trace, is_counter ? track->name : (LcStringId)mark.name)));
    lc_table_add_number(table, lc_time_to_output(trace, mark.start));
    lc_table_add(table, is_counter ? LC_NO_VALUE : LC_NUMBER(lc_time_to_output(trace, mark.duration)));
    lc_table_add(table, is_counter ? LC_WORD(g_ascii_dtostr(value, sizeof value, mark.value)) : LC_NO_VALUE);
    lc_table_add(table, lc_value_text(lc_trace_string(trace, details.category)));
    lc_table_add(table, lc_value_text(lc_pairs_join(scratch, lc_trace_kept(trace, details.arguments))));
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    const LcTrace *trace = invocation->trace;

    if (invocation->filter.lamport.is_set)
        return lc_fail(error, LC_ERROR_USAGE, _("only events have Lamport clocks; choose marks with --time"));

    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(LcTable) table =
        lc_table_new(invocation->out, invocation->form,
                     (const char *[]){"process", "type", "lane", "name", "start", "duration", "value",
                                      "category", "arguments", NULL});
    lc_progress_begin(invocation->progress, _("Writing"), trace->totals->n_marks);
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        guint32 n_tracks;
        const LcTrack *tracks = lc_trace_tracks(trace, p, &n_tracks);

        for (const LcTrack *track = tracks;
             track < tracks + n_tracks && lc_filter_wants(&invocation->filter, p); track++) {
            for (guint32 i = 0;
                 (types >> track->type & 1) && i < track->n_marks && invocation->out->failure == 0; i++) {
                if (lc_filter_wants_mark(&invocation->filter, trace, track, i))
                    add_row(table, trace, p, track, i, scratch);
            }
            lc_progress_advance(invocation->progress, track->n_marks);
        }
    }
    return TRUE;
}

const LcCommand lc_command_marks = {
    .name = "marks",
    .usage = "TRACE",
    .summary = N_("List the slices, states, spans, objects, samples and counter values"),
    .examples = "marks traces/text/browser.json\n"
                "marks traces/text/scheduler.txt --types state --processes 2",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM | LC_TAKES_FILTER,
    .options = options,
    .check = check,
    .run = run,
};
