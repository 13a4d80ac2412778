/* What the subcommands of `lightcone` share. Each is one file and one row in main.c. */
#pragma once

#include "analysis/lc-query.h"
#include "analysis/lc-report.h"
#include "cli/lc-progress-bar.h"
#include "cli/lc-table.h"
#include "diagram/lc-workspace.h"
#include "launch/lc-load-arguments.h"

typedef enum {
    LC_EXIT_DONE = 0,
    LC_EXIT_FOUND = 1, /* a fault, or a difference */
    LC_EXIT_FAILED = 2,
    LC_EXIT_DAMAGED = 3,
    LC_EXIT_TIMED_OUT = 124,
    LC_EXIT_NOT_RUN = 125, /* in place of 2, where the other statuses are a command's */
} LcExitStatus;

typedef enum {
    LC_TAKES_TRACE = 1 << 0,  /* it is loaded before the command runs */
    LC_TAKES_LOAD = 1 << 1,   /* the LcLoadArguments */
    LC_TAKES_FORM = 1 << 2,   /* --format */
    LC_TAKES_FILTER = 1 << 3, /* --processes, --lamport, --time, --categories */
    LC_TAKES_WHERE = 1 << 4,  /* --where */
    LC_RUNS_COMMAND = 1 << 5, /* the operands, whose options are its own */
    LC_REPAIRS_TIME = 1 << 6, /* unless --raw-time is given */
} LcCommandFlags;

typedef struct {
    char **arguments; /* all, as given */
    char **operands;  /* those after the trace */
    LcTrace *trace;
    LcWorkspace *workspace; /* if one was given in place of the trace */
    LcFilter filter;
    GArray *terms; /* NULL without --where */
    LcLoadArguments load;
    LcForm form;
    LcSink *out;
    LcProgressBar *bar;
    LcProgress *progress; /* NULL unless the bar shows */
    int status;           /* to exit with, if not 0 */
} LcInvocation;

typedef struct {
    const char *name;
    const char *usage;    /* the operands */
    const char *summary;  /* untranslated */
    const char *examples; /* command lines, one per line */
    LcCommandFlags flags;
    guint n_operands; /* after the trace, for a command that takes one */
    const GOptionEntry *options;
    gboolean (*check)(GError **error); /* its options, before the trace is loaded; may be NULL */
    gboolean (*run)(LcInvocation *invocation, GError **error);
} LcCommand;

extern const LcCommand lc_command_cache, lc_command_clocks, lc_command_cone, lc_command_convert,
    lc_command_events, lc_command_export, lc_command_info, lc_command_marks, lc_command_normalize,
    lc_command_order, lc_command_record, lc_command_view, lc_command_check, lc_command_races,
    lc_command_waits, lc_command_path, lc_command_stats, lc_command_diff;

/* `arguments` start with the command's name. */
int lc_command_main(const LcCommand *command, char **arguments);

void lc_print_problem(const char *message);

/* The events that pass the filter and --where. */
LcEventSet *lc_invocation_select(LcInvocation *invocation);

/* An event's name as a cell; empty for LC_NO_EVENT. */
void lc_table_add_event(LcTable *table, const LcTrace *trace, LcEventId event);

LcReport *lc_invocation_new_report(const LcInvocation *invocation);

/* As a table, and its notes as problems. */
void lc_invocation_print_report(LcInvocation *invocation, const LcReport *report);

/* The same, but for people as a compiler's messages are; `if_none` then stands for no rows. */
void lc_invocation_print_findings(LcInvocation *invocation, const LcReport *report, const char *if_none);

/* Says what its load skipped or repaired. */
void lc_print_warnings(const LcTrace *trace);
