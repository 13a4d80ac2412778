#include "cli/lc-command.h"

#include "base/lc-text.h"

static char *wanted_fields;

static const GOptionEntry options[] = {
    {"fields", 0, 0, G_OPTION_ARG_FILENAME, &wanted_fields, N_("Only these columns, such as event,call,size"),
     N_("LIST")},
    {0},
};

/* Fills in `fields` and the NULL-terminated `keys`. */
static gboolean choose_fields(LcField *fields, const char **keys, GError **error)
{
    const char *all[LC_N_FIELDS + 1];
    guint count = 0;

    lc_field_keys(all);

    g_auto(GStrv) names =
        wanted_fields && *wanted_fields ? g_strsplit(wanted_fields, ",", -1) : g_strdupv((char **)all);
    for (GStrv name = names; *name != NULL; name++) {
        int field = lc_text_choose(g_strstrip(*name), all, "--fields", error);

        if (field < 0)
            return FALSE;
        if (!g_strv_contains(keys, all[field])) {
            fields[count] = (LcField)field;
            keys[count++] = all[field];
        }
    }
    return TRUE;
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    LcField fields[LC_N_FIELDS] = {0};
    const char *keys[LC_N_FIELDS + 1] = {NULL};

    if (!choose_fields(fields, keys, error))
        return FALSE;

    g_autoptr(LcEventSet) chosen = lc_invocation_select(invocation);
    g_autoptr(LcTable) table = lc_table_new(invocation->out, invocation->form, keys);
    g_auto(LcRecord) record = {.trace = invocation->trace};

    lc_progress_begin(invocation->progress, _("Writing"), chosen->count);
    for (LcEventId id = lc_event_set_next(chosen, 0); id != LC_NO_EVENT && invocation->out->failure == 0;
         id = lc_event_set_next(chosen, id + 1)) {
        lc_record_seek(&record, id);
        for (guint i = 0; keys[i] != NULL; i++)
            lc_table_add(table, lc_record_get(&record, fields[i]));
        lc_progress_advance(invocation->progress, 1);
    }
    return TRUE;
}

const LcCommand lc_command_events = {
    .name = "events",
    .usage = "TRACE",
    .summary = N_("List the events with all their fields"),
    .examples = "events traces/nope/master-workers --processes 0 --format csv\n"
                "events traces/nope/master-workers --where 'kind=recv wildcard=source' --fields "
                "event,partner_event,line",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FORM | LC_TAKES_FILTER | LC_TAKES_WHERE,
    .options = options,
    .run = run,
};
