#include "cli/lc-command.h"

#include <signal.h>

static const LcCommand *const commands[] = {
    &lc_command_record,  &lc_command_info,      &lc_command_view,  &lc_command_export, &lc_command_events,
    &lc_command_marks,   &lc_command_clocks,    &lc_command_order, &lc_command_cone,   &lc_command_check,
    &lc_command_races,   &lc_command_waits,     &lc_command_path,  &lc_command_stats,  &lc_command_diff,
    &lc_command_convert, &lc_command_normalize, &lc_command_cache,
};

static void print_help(void (*print)(const char *, ...))
{
    print("%s\n  lightcone %s\n\n%s\n\n%s\n", _("Usage:"), _("COMMAND [OPTION…] TRACE…"),
          _("Shows what could have caused what in a run of many processes.\nA TRACE is a file, a folder, an "
            "archive, or - for standard input. Several open as one."),
          _("Commands:"));
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        print("  %-10s %s\n", commands[i]->name, _(commands[i]->summary));
    print("\n%s\n  lightcone info run.traces\n  lightcone export run.traces -o run.svg\n\n%s\n",
          _("Examples:"), _("“lightcone COMMAND --help” gives a command's options and examples."));
}

static const LcCommand *find_command(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    }
    g_autofree char *message =
        g_strdup_printf(_("unknown command “%s”; “lightcone --help” lists them"), name);
    lc_print_problem(message);
    return NULL;
}

int main(int argc, char **argv)
{
    lc_init_locale();
    /* A limit on file sizes then fails the write, rather than end the program. */
    (void)signal(SIGXFSZ, SIG_IGN);
    if (argc < 2) {
        print_help(g_printerr);
        return LC_EXIT_FAILED;
    }
    if (strcmp(argv[1], "--version") == 0) {
        g_print("lightcone %s\n", PACKAGE_VERSION);
        return LC_EXIT_DONE;
    }

    gboolean wants_help = g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]);
    if (wants_help && argc == 2) {
        print_help(g_print);
        return LC_EXIT_DONE;
    }

    const LcCommand *command = find_command(argv[wants_help ? 2 : 1]);
    if (command == NULL)
        return LC_EXIT_FAILED;
    return lc_command_main(command, wants_help ? (char *[]){argv[2], "--help", NULL} : argv + 1);
}
