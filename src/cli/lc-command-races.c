#include "cli/lc-command.h"

#include "analysis/lc-races.h"
#include "base/lc-map.h"
#include "base/lc-text.h"

typedef struct {
    const LcTrace *trace;
    LcTable *table;
    LcReport *report;
    LcMap sources; /* by call site */
} Listing;

static gboolean print_race(const LcRace *race, gpointer data)
{
    Listing *listing = data;
    const LcTrace *trace = listing->trace;
    guint64 site = lc_event_site(trace, race->event);

    lc_table_add_event(listing->table, trace, race->event);

    char *at =
        lc_table_open_word(listing->table, (gsize)race->n_rivals * 2 * LC_NUMBER_ROOM, race->n_rivals > 1);
    for (guint i = 0; i < race->n_rivals; i++) {
        guint32 process = lc_trace_process_of(trace, race->rivals[i]);

        *at = ',';
        at = lc_put_uint(at + (i > 0), process);
        *at = ':';
        at = lc_put_uint(at + 1, race->rivals[i] - trace->processes[process].first_event);
    }
    lc_table_close_word(listing->table, at);
    lc_table_add_event(listing->table, trace, race->taken);
    if (lc_map_get(&listing->sources, site) == 0)
        lc_map_set_pointer(&listing->sources, site, lc_report_source(listing->report, race->event));
    lc_table_add(listing->table, lc_value_text(lc_map_get_pointer(&listing->sources, site)));
    return TRUE;
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autoptr(LcReport) report = lc_invocation_new_report(invocation);
    g_autoptr(LcLooseEnds) ends = lc_loose_ends_new(invocation->trace);

    if (!lc_races_check_support(ends, error))
        return FALSE;

    g_autoptr(LcTable) table = lc_table_new(invocation->out, invocation->form,
                                            (const char *[]){"event", "rivals", "taken", "source", NULL});
    Listing listing = {.trace = invocation->trace, .table = table, .report = report};
    gboolean is_done = lc_races_find(ends, G_MAXUINT, print_race, &listing, invocation->progress, error);

    lc_map_clear(&listing.sources, NULL);
    return is_done;
}

const LcCommand lc_command_races = {
    .name = "races",
    .usage = "TRACE",
    .summary = N_("List the other sends that each wildcard could have taken"),
    .examples = "races traces/mpi/farm",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM,
    .run = run,
};
