#include "cli/lc-command.h"

#include "loader/lc-cache.h"
#include "loader/lc-loader.h"

static void list(LcInvocation *invocation)
{
    g_autoptr(GPtrArray) entries = lc_cache_list();
    g_autoptr(LcTable) table =
        lc_table_new(invocation->out, invocation->form,
                     (const char *[]){"trace", "events", "bytes", "last_used", "file", NULL});

    for (guint i = 0; i < entries->len; i++) {
        const LcCacheEntry *entry = entries->pdata[i];
        g_autoptr(GDateTime) used = g_date_time_new_from_unix_utc(entry->last_used / 1000000000);
        g_autofree char *date = used ? g_date_time_format_iso8601(used) : NULL;

        lc_table_add(table, lc_value_text(entry->trace_path));
        lc_table_add(table, entry->trace_path ? LC_NUMBER(entry->n_events) : LC_NO_VALUE);
        lc_table_add(table, LC_NUMBER(entry->size));
        lc_table_add(table, lc_value_text(date));
        lc_table_add(table, lc_value_text(entry->file));
    }
}

static gboolean clear(LcInvocation *invocation, char **traces, GError **error)
{
    guint count = 0;
    guint64 bytes = 0;

    if (*traces == NULL && !lc_cache_clear(NULL, &count, &bytes, error))
        return FALSE;
    for (; *traces != NULL; traces++) {
        g_autofree char *path = lc_load_identify(*traces);

        if (!lc_cache_clear(path, &count, &bytes, error))
            return FALSE;
    }
    g_autoptr(LcTable) table =
        lc_table_new(invocation->out, invocation->form, (const char *[]){"removed", "bytes", NULL});
    lc_table_add(table, LC_NUMBER(count));
    lc_table_add(table, LC_NUMBER(bytes));
    return TRUE;
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    char **operands = invocation->operands;

    if (g_strcmp0(operands[0], "clear") == 0)
        return clear(invocation, operands + 1, error);
    if (operands[0] != NULL && (strcmp(operands[0], "list") != 0 || operands[1] != NULL))
        return lc_fail(error, LC_ERROR_USAGE, _("usage: lightcone %s [OPTION…] %s"), lc_command_cache.name,
                       lc_command_cache.usage);
    list(invocation);
    return TRUE;
}

const LcCommand lc_command_cache = {
    .name = "cache",
    .usage = "[list | clear [TRACE...]]",
    .summary = N_("List or clear the caches of large traces"),
    .examples = "cache\n"
                "cache clear traces/nope/ring\n"
                "cache clear",
    .flags = LC_TAKES_FORM,
    .run = run,
};
