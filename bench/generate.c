/* Writes a simulated NOPE trace. */
#include "support/lc-simulator.h"

int main(int argc, char **argv)
{
    guint64 n_processes;
    guint64 n_events;
    guint64 status = LC_FULL_STATUS;

    if (argc < 5 || !g_ascii_string_to_unsigned(argv[2], 10, 1, LC_MAX_PROCESSES, &n_processes, NULL) ||
        !g_ascii_string_to_unsigned(argv[3], 10, 0, LC_MAX_NODES, &n_events, NULL) ||
        (argc > 5 && !g_ascii_string_to_unsigned(argv[5], 16, 0, G_MAXUINT8, &status, NULL)) ||
        !lc_simulate_pattern(argv[1], argv[4], (guint32)n_processes, n_events, (guint)status, 1)) {
        g_autofree char *patterns = g_strjoinv("|", (char **)lc_pattern_names);

        g_printerr("usage: %s %s PROCESSES EVENTS FOLDER [STATUS-BYTE-IN-HEX]\n", argv[0], patterns);
        return 2;
    }
    return 0;
}
