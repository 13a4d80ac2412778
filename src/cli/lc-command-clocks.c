#include "cli/lc-command.h"

#include "base/lc-text.h"
#include "clocks/lc-vector-text.h"
#include "clocks/lc-vector.h"

static gboolean with_vectors;

static const GOptionEntry options[] = {
    {"vector", 0, 0, G_OPTION_ARG_NONE, &with_vectors, N_("Add the vector clocks"), NULL},
    {0},
};

static void add_row(LcTable *table, const LcTrace *trace, const LcOrderedEvent *event, const guint32 *vector,
                    LcVectorText *text)
{
    static const struct {
        char text[8];
        gsize length;
    } kinds[LC_N_KINDS] = {{"send", 4}, {"recv", 4}, {"test", 4}, {"enter", 5}, {"leave", 5}, {"other", 5}};
    char *at = lc_put_uint(lc_table_open_word(table, sizeof(LcEventName), FALSE), event->process);

    *at++ = ':';
    lc_table_close_word(table, lc_put_uint(at, event->id - trace->processes[event->process].first_event));
    at = memcpy(lc_table_open_word(table, sizeof kinds->text, FALSE), kinds[event->kind].text,
                sizeof kinds->text);
    lc_table_close_word(table, at + kinds[event->kind].length);
    lc_table_add_number(table, event->lamport);
    if (vector != NULL) {
        guint32 count = trace->totals->n_processes;
        lc_table_close_word(
            table, lc_vector_text_put(text, lc_table_open_word(table, lc_vector_text_room(count), TRUE),
                                      vector, count));
    }
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    const LcTrace *trace = invocation->trace;
    const LcFilter *filter = &invocation->filter;
    guint32 first = (guint32)CLAMP(filter->lamport.first, 1, G_MAXUINT32);
    guint32 last = (guint32)CLAMP(filter->lamport.last, 0, G_MAXUINT32);
    g_autoptr(LcEventSet) chosen =
        filter->time.is_set || filter->is_hidden != NULL || invocation->terms != NULL
            ? lc_invocation_select(invocation)
            : NULL;

    /* A vector depends on all that came before, shown or not. */
    g_autoptr(LcOrder) order = with_vectors ? lc_order_new(trace, 1, last, NULL)
                                            : lc_order_new(trace, first, last, filter->is_wanted);
    g_autoptr(LcVectorStream) stream = with_vectors ? lc_vector_stream_new(trace) : NULL;
    g_autoptr(LcTable) table =
        lc_table_new(invocation->out, invocation->form,
                     (const char *[]){"event", "kind", "lamport", with_vectors ? "vector" : NULL, NULL});
    g_autofree LcVectorText *text = lc_vector_text_new();
    const LcOrderedEvent *events;
    gsize count;

    lc_progress_begin(invocation->progress, _("Writing"), trace->totals->n_events);
    while (invocation->out->failure == 0 && lc_order_next(order, &events, &count)) {
        for (const LcOrderedEvent *event = events; event < events + count; event++) {
            const guint32 *vector = NULL;

            if (stream != NULL && (vector = lc_vector_stream_step(stream, event, error)) == NULL)
                return FALSE;
            if (event->lamport >= first && lc_filter_wants(filter, event->process) &&
                (chosen == NULL || lc_event_set_has(chosen, event->id)))
                add_row(table, trace, event, vector, text);
        }
        lc_progress_advance(invocation->progress, count);
    }
    return TRUE;
}

const LcCommand lc_command_clocks = {
    .name = "clocks",
    .usage = "TRACE",
    .summary = N_("List the Lamport and vector clocks, in causal order"),
    .examples = "clocks traces/nope/ring --vector\n"
                "clocks traces/nope/halo --processes 0,1 --lamport 5..10",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM | LC_TAKES_FILTER | LC_TAKES_WHERE,
    .options = options,
    .run = run,
};
