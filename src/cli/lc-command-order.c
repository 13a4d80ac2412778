#include "cli/lc-command.h"

#include "clocks/lc-cone.h"

static gboolean with_chain;

static const GOptionEntry options[] = {
    {"why", 0, 0, G_OPTION_ARG_NONE, &with_chain,
     N_("Add a chain of messages from the earlier event to the later"), NULL},
    {0},
};

static void write_chain(LcInvocation *invocation, const GArray *chain)
{
    g_autoptr(LcTable) table =
        lc_table_new(invocation->out, invocation->form, (const char *[]){"from", "to", "link", NULL});

    for (guint i = 0; i < chain->len; i++) {
        const LcHop *hop = &g_array_index(chain, LcHop, i);

        lc_table_add_event(table, invocation->trace, hop->from);
        lc_table_add_event(table, invocation->trace, hop->to);
        lc_table_add(table, LC_WORD(lc_link_names[hop->link]));
    }
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autoptr(GArray) chain = g_array_new(FALSE, FALSE, sizeof(LcHop));
    gboolean is_json = invocation->form == LC_FORM_JSON;
    LcEventId a;
    LcEventId b;

    if (!lc_trace_parse_event(invocation->trace, invocation->operands[0], &a, error) ||
        !lc_trace_parse_event(invocation->trace, invocation->operands[1], &b, error))
        return FALSE;

    LcRelation relation = lc_events_relate(invocation->trace, a, b, chain);
    lc_sink_printf(invocation->out, is_json ? "{\"relation\": \"%s\"" : "%s\n", lc_relation_names[relation]);
    if (with_chain && (is_json || relation == LC_BEFORE || relation == LC_AFTER)) {
        lc_sink_print(invocation->out, is_json ? ", \"chain\": " : "");
        write_chain(invocation, chain);
    }
    lc_sink_print(invocation->out, is_json ? "}" : "");
    return TRUE;
}

const LcCommand lc_command_order = {
    .name = "order",
    .usage = "TRACE A B",
    .summary = N_("Say whether event A happened before B, after it, or concurrently"),
    .examples = "order traces/nope/halo 0:1 3:1\n"
                "order traces/nope/ring 0:0 3:1 --why",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM,
    .n_operands = 2,
    .options = options,
    .run = run,
};
