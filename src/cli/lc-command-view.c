#include "cli/lc-command.h"

#include <errno.h>
#include <unistd.h>

#define GUI_PROGRAM "lightcone-gui"

static gboolean uses_tabs;

static const GOptionEntry options[] = {
    {"tabs", 0, 0, G_OPTION_ARG_NONE, &uses_tabs, N_("Open each trace in a tab of its own, not all as one"),
     NULL},
    {0},
};

/* The window that was built or installed with this program comes before any on the PATH. */
static char *find_gui(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "/");
    g_autofree char *sibling = g_build_filename(folder, GUI_PROGRAM, NULL);

    return g_file_test(sibling, G_FILE_TEST_IS_EXECUTABLE) ? g_steal_pointer(&sibling)
                                                           : g_find_program_in_path(GUI_PROGRAM);
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    g_autofree char *program = find_gui();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (program == NULL)
        return lc_fail(error, LC_ERROR_USAGE,
                       _("%s is not installed (it needs GTK 4); “lightcone export” draws without it"),
                       GUI_PROGRAM);
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)invocation->arguments);

    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    execv(program, arguments);
    return lc_error_from_errno(error, errno, program);
}

const LcCommand lc_command_view = {
    .name = "view",
    .usage = "[TRACE...]",
    .summary = N_("Open traces in the window"),
    .examples = "view traces/nope/halo\n"
                "view --tabs traces/nope/ring traces/nope/master-workers --time-unit us",
    .flags = LC_TAKES_LOAD,
    .options = options,
    .run = run,
};
