#include "cli/lc-command.h"

#include "base/lc-paths.h"
#include "base/lc-text.h"

#include <unistd.h>

typedef struct {
    char *form;
    char *processes;
    gboolean with_partners;
    char *lamport;
    char *time;
    char *categories;
    char *where;
    GStrv operands;
} Options;

static void options_clear(Options *options)
{
    g_free(options->form);
    g_free(options->processes);
    g_free(options->lamport);
    g_free(options->time);
    g_free(options->categories);
    g_free(options->where);
    g_strfreev(options->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static void invocation_clear(LcInvocation *invocation)
{
    g_clear_pointer(&invocation->terms, g_array_unref);
    g_clear_pointer(&invocation->trace, lc_trace_unref);
    g_clear_pointer(&invocation->out, lc_sink_free);
    g_clear_pointer(&invocation->workspace, lc_workspace_free);
    lc_load_arguments_clear(&invocation->load);
    lc_filter_clear(&invocation->filter);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LcInvocation, invocation_clear)

void lc_print_problem(const char *message)
{
    g_autofree char *visible = lc_text_visible(message);

    g_printerr("lightcone: %s\n", visible);
}

void lc_print_warnings(const LcTrace *trace)
{
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        if (trace->totals->warnings[cause].count > 0) {
            g_autofree char *text = lc_trace_describe_warning(trace, cause, TRUE);
            lc_print_problem(text);
        }
    }
}

void lc_table_add_event(LcTable *table, const LcTrace *trace, LcEventId event)
{
    lc_table_add(table, event == LC_NO_EVENT ? LC_NO_VALUE : LC_WORD(lc_trace_event_name(trace, event).text));
}

LcEventSet *lc_invocation_select(LcInvocation *invocation)
{
    return lc_query_run(invocation->trace, invocation->terms, &invocation->filter, invocation->progress);
}

/* Text options are taken as file names, which GLib passes on as bytes in any locale. */
static gboolean parse_options(const LcCommand *command, char **arguments, Options *options,
                              LcInvocation *invocation, GError **error)
{
    const struct {
        LcCommandFlags flag;
        GOptionEntry entry;
    } shared[] = {
        {LC_TAKES_FILTER,
         {"processes", 'p', 0, G_OPTION_ARG_FILENAME, &options->processes,
          N_("Only these processes, such as 0,4-7"), N_("LIST")}},
        {LC_TAKES_FILTER,
         {"partners", 0, 0, G_OPTION_ARG_NONE, &options->with_partners,
          N_("Also those that they exchange messages with"), NULL}},
        {LC_TAKES_FILTER,
         {"lamport", 0, 0, G_OPTION_ARG_FILENAME, &options->lamport, N_("Only this range of Lamport clocks"),
          N_("FROM..TO")}},
        {LC_TAKES_FILTER,
         {"time", 0, 0, G_OPTION_ARG_FILENAME, &options->time, N_("Only this range of time"),
          N_("FROM..TO")}},
        {LC_TAKES_FILTER,
         {"categories", 0, 0, G_OPTION_ARG_FILENAME, &options->categories,
          N_("Only these categories; with a minus, all but those"), N_("LIST")}},
        {LC_TAKES_WHERE,
         {"where", 0, 0, G_OPTION_ARG_FILENAME, &options->where,
          N_("Only events that match, such as 'kind=recv size>1024'"), N_("SEARCH")}},
        {LC_TAKES_FORM,
         {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->form,
          N_("table, tsv, csv or json (default: table on a terminal, else tsv)"), N_("FORM")}},
        {0, {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->operands, NULL, NULL}},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
    g_autofree char *program = g_strconcat("lightcone ", command->name, NULL);
    g_autoptr(GString) examples = g_string_new(_("Examples:"));
    g_auto(GStrv) copy = g_strdupv(arguments);

    g_set_prgname(program);
    g_option_context_set_strict_posix(context, (command->flags & LC_RUNS_COMMAND) != 0);
    g_string_append_printf(examples, "\n%s", command->examples);
    g_string_replace(examples, "\n", "\n  lightcone ", 0);
    g_option_context_set_summary(context, _(command->summary));
    g_option_context_set_description(context, g_string_append_c(examples, '\n')->str);
    if (command->options != NULL)
        g_option_context_add_main_entries(context, command->options, GETTEXT_PACKAGE);
    for (gsize i = 0; i < G_N_ELEMENTS(shared); i++) {
        if ((command->flags & shared[i].flag) == shared[i].flag)
            g_option_context_add_main_entries(context, (GOptionEntry[]){shared[i].entry, {0}},
                                              GETTEXT_PACKAGE);
    }
    invocation->load.options.repairs_time = (command->flags & LC_REPAIRS_TIME) != 0;
    if (command->flags & LC_TAKES_LOAD)
        lc_load_arguments_add(&invocation->load, context);
    if (!g_option_context_parse_strv(context, &copy, error) ||
        !lc_load_arguments_check(&invocation->load, error))
        return FALSE;
    invocation->arguments = arguments + 1;
    if (options->operands == NULL)
        options->operands = g_new0(char *, 1);
    invocation->operands = options->operands;

    int form = isatty(STDOUT_FILENO) ? LC_FORM_TABLE : LC_FORM_TSV;
    if (options->form != NULL && (form = lc_text_choose(options->form, lc_form_names, "--format", error)) < 0)
        return FALSE;
    invocation->form = (LcForm)form;
    return command->check == NULL || command->check(error);
}

static gboolean add_partners(LcInvocation *invocation, GError **error)
{
    LcFilter *filter = &invocation->filter;

    if (filter->is_wanted == NULL)
        return lc_fail(error, LC_ERROR_USAGE, _("--partners needs --processes"));
    lc_processes_add_partners(invocation->trace, filter->is_wanted, invocation->progress);
    for (guint32 p = 0; p < invocation->trace->totals->n_processes; p++)
        filter->places[p] = filter->is_wanted[p] ? p : LC_NO_ROW;
    return TRUE;
}

static gboolean load_trace(const LcCommand *command, const Options *options, LcInvocation *invocation,
                           GError **error)
{
    LcLoadOptions *load = &invocation->load.options;
    guint count = g_strv_length(options->operands);

    if (count <= command->n_operands)
        return lc_fail(error, LC_ERROR_USAGE, _("usage: lightcone %s [OPTION…] %s"), command->name,
                       command->usage);
    invocation->operands += count - command->n_operands;
    load->progress = invocation->progress;

    g_autoptr(GString) path = g_string_new(options->operands[0]);
    for (guint i = 1; i < count - command->n_operands; i++)
        g_string_append(g_string_append(path, LC_PATH_JOINT), options->operands[i]);
    if (!lc_path_is_stream(path->str) && lc_workspace_is_file(path->str)) {
        if ((invocation->workspace = lc_workspace_read(path->str, error)) == NULL)
            return FALSE;
        load->tick_ns = load->tick_ns > 0 ? load->tick_ns : invocation->workspace->tick_ns;
        lc_read_options_fill(&load->read, &invocation->workspace->read);
    }
    invocation->trace =
        lc_load(invocation->workspace ? invocation->workspace->trace_path : path->str, load, error);
    if (invocation->trace == NULL ||
        !lc_filter_parse(&invocation->filter, invocation->trace, options->processes, options->lamport,
                         options->time, error))
        return FALSE;
    if (options->categories != NULL &&
        !lc_filter_parse_categories(&invocation->filter, invocation->trace, options->categories, error))
        return FALSE;
    if (options->with_partners && !add_partners(invocation, error))
        return FALSE;
    return options->where == NULL ||
           (invocation->terms = lc_query_parse(invocation->trace, options->where, error)) != NULL;
}

static void stop_bar(LcInvocation *invocation)
{
    g_clear_pointer(&invocation->bar, lc_progress_bar_stop);
    invocation->progress = NULL;
}

static gboolean run(const LcCommand *command, const Options *options, LcInvocation *invocation,
                    GError **error)
{
    if (command->flags & LC_TAKES_TRACE) {
        invocation->bar = lc_progress_bar_start();
        invocation->progress = lc_progress_bar_progress(invocation->bar);
        if (!load_trace(command, options, invocation, error))
            return FALSE;
    }
    /* Rows on the terminal would run into the bar. */
    if ((command->flags & LC_TAKES_FORM) && isatty(STDOUT_FILENO))
        stop_bar(invocation);
    invocation->out = lc_sink_new_stdout();
    if (!command->run(invocation, error) ||
        (invocation->trace != NULL && !lc_trace_check(invocation->trace, error)))
        return FALSE;
    if (invocation->form == LC_FORM_JSON)
        lc_sink_print(invocation->out, "\n");
    return lc_sink_commit(invocation->out, error);
}

int lc_command_main(const LcCommand *command, char **arguments)
{
    g_auto(Options) options = {0};
    g_auto(LcInvocation) invocation = {0};
    g_autoptr(GError) error = NULL;
    gboolean is_done = parse_options(command, arguments, &options, &invocation, &error) &&
                       run(command, &options, &invocation, &error);

    stop_bar(&invocation);
    if (!is_done) {
        lc_print_problem(error->message);
        return command->flags & LC_RUNS_COMMAND ? LC_EXIT_NOT_RUN : LC_EXIT_FAILED;
    }
    if (invocation.trace == NULL)
        return invocation.status;
    lc_print_warnings(invocation.trace);
    return invocation.status != LC_EXIT_DONE || lc_trace_is_complete(invocation.trace) ? invocation.status
                                                                                       : LC_EXIT_DAMAGED;
}
