#include "analysis/lc-diff.h"

#include "analysis/lc-normal.h"
#include "base/lc-parallel.h"
#include "clocks/lc-cone.h"

/* Two runs may order their differences in opposite ways, so the search for the earliest is bounded. */
#define MOST_ROUNDS 8

/* The first difference of a process. Each array has the two runs. */
typedef struct {
    gboolean is_found;
    LcEventId events[2];
    LcNormalEvent forms[2];
    char *texts[2]; /* NULL where that run has nothing */
} Parting;

typedef struct {
    const LcTrace *traces[2];
    const char **names[2];
    guint32 n_processes;
    Parting *partings;
    LcProgress *progress;
} Comparison;

static void compare_slices(Parting *parting, const LcNormalReader *readers)
{
    g_autoptr(GArray) first = lc_normal_reader_list_slices(&readers[0]);
    g_autoptr(GArray) second = lc_normal_reader_list_slices(&readers[1]);
    guint i = 0;

    while (i < first->len && i < second->len &&
           memcmp(&g_array_index(first, LcNormalSlice, i), &g_array_index(second, LcNormalSlice, i),
                  sizeof(LcNormalSlice)) == 0)
        i++;
    for (int run = 0; run < 2; run++) {
        const GArray *slices = run == 0 ? first : second;

        parting->is_found |= i < slices->len;
        if (i < slices->len)
            parting->texts[run] =
                g_strdup_printf("slice %" G_GSIZE_FORMAT " %s", g_array_index(slices, LcNormalSlice, i).depth,
                                g_array_index(slices, LcNormalSlice, i).name);
    }
}

static void compare_process(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Comparison *comparison = data;
    Parting parting = {0};
    LcNormalReader readers[2];
    gboolean is_in_both =
        task < MIN(comparison->traces[0]->totals->n_processes, comparison->traces[1]->totals->n_processes);

    if (!lc_progress_advance(comparison->progress, 1))
        return;
    for (int run = 0; run < 2; run++)
        readers[run] = (LcNormalReader){
            .trace = comparison->traces[run], .names = comparison->names[run], .process = (guint32)task};
    do {
        for (int run = 0; run < 2; run++)
            parting.events[run] = task < comparison->traces[run]->totals->n_processes
                                      ? lc_normal_reader_next(&readers[run], &parting.forms[run])
                                      : LC_NO_EVENT;
    } while (parting.events[0] != LC_NO_EVENT && parting.events[1] != LC_NO_EVENT &&
             memcmp(&parting.forms[0], &parting.forms[1], sizeof(LcNormalEvent)) == 0);
    parting.is_found = !is_in_both || parting.events[0] != LC_NO_EVENT || parting.events[1] != LC_NO_EVENT;
    for (int run = 0; run < 2; run++) {
        if (parting.events[run] != LC_NO_EVENT) {
            GString *text = g_string_new(NULL);

            lc_normal_event_append(text, &parting.forms[run]);
            parting.texts[run] = g_string_free(text, FALSE);
        }
        lc_tally_clear(&readers[run].communicators);
    }
    if (!parting.is_found)
        compare_slices(&parting, readers);
    comparison->partings[task] = parting;
}

static guint32 lamport_in(const Comparison *comparison, guint32 process, int run)
{
    const Parting *parting = &comparison->partings[process];

    return parting->is_found && parting->events[run] != LC_NO_EVENT
               ? lc_trace_lamport(comparison->traces[run], parting->events[run])
               : G_MAXUINT32;
}

/* The earliest difference that happened before that of `process` in one run, or `process`. */
static guint32 find_earlier(const Comparison *comparison, guint32 process, int run)
{
    g_autoptr(LcCone) cone = NULL;
    guint32 earliest = process;

    for (guint32 p = 0; p < comparison->n_processes && lamport_in(comparison, process, run) != G_MAXUINT32;
         p++) {
        if (lamport_in(comparison, p, run) >= lamport_in(comparison, earliest, run))
            continue;
        cone = cone ? cone : lc_cone_new(comparison->traces[run], comparison->partings[process].events[run]);
        if (lc_cone_relation(cone, p, comparison->partings[p].events[run]) == LC_BEFORE)
            earliest = p;
    }
    return earliest;
}

static guint32 find_earliest(const Comparison *comparison)
{
    guint32 earliest = LC_NO_PROCESS;
    guint32 least = G_MAXUINT32;

    for (guint32 p = 0; p < comparison->n_processes; p++) {
        guint32 lamport = MIN(lamport_in(comparison, p, 0), lamport_in(comparison, p, 1));

        if (comparison->partings[p].is_found && (earliest == LC_NO_PROCESS || lamport < least)) {
            earliest = p;
            least = lamport;
        }
    }
    for (guint32 round = 0, before = LC_NO_PROCESS; round < MOST_ROUNDS && earliest != before; round++) {
        before = earliest;
        earliest = find_earlier(comparison, find_earlier(comparison, earliest, 0), 1);
    }
    return earliest;
}

typedef enum { FOLLOWS, UNEXPLAINED, RACE, COMPLETION } Explanation;

/* Nothing before the earliest difference differs, so both runs had both messages on offer. */
static Explanation explain(const Comparison *comparison, const Parting *parting)
{
    const LcNormalEvent *forms = parting->forms;
    LcEventId postings[2];

    if (parting->events[0] == LC_NO_EVENT || parting->events[1] == LC_NO_EVENT ||
        forms[0].name != forms[1].name)
        return UNEXPLAINED;
    if ((forms[0].flags & forms[1].flags & LC_IS_ANY_SOURCE) &&
        (forms[0].flags & forms[1].flags & LC_HAS_PARTNER) &&
        forms[0].communicator == forms[1].communicator && forms[0].partner != forms[1].partner)
        return RACE;
    for (int run = 0; run < 2; run++) {
        if ((postings[run] = lc_trace_posting(comparison->traces[run], parting->events[run])) == LC_NO_EVENT)
            return UNEXPLAINED;
    }
    return parting->events[0] - postings[0] != parting->events[1] - postings[1] &&
                   (strstr(forms[0].name, "any") || strstr(forms[0].name, "some") ||
                    strstr(forms[0].name, "Test"))
               ? COMPLETION
               : UNEXPLAINED;
}

static void add_row(LcReport *report, const Comparison *comparison, guint32 process, gboolean is_earliest)
{
    static const char *const explanations[][2] = {
        [FOLLOWS] = {NULL, NULL},
        [UNEXPLAINED] = {"none", N_("no race explains it, so look at input, code or timers")},
        [RACE] = {"race", N_("a race explains it, as the wildcard took another sender's message")},
        [COMPLETION] = {"completion-order", N_("requests completed in another order")}};
    const Parting *parting = &comparison->partings[process];
    const char *const *explanation = explanations[is_earliest ? explain(comparison, parting) : FOLLOWS];
    const char *names[2];
    const char *sides[2];

    for (int run = 0; run < 2; run++) {
        names[run] = lc_report_keep(
            report, g_strdup(parting->events[run] != LC_NO_EVENT
                                 ? lc_trace_event_name(comparison->traces[run], parting->events[run]).text
                                 : ""));
        sides[run] =
            process >= comparison->traces[run]->totals->n_processes
                ? lc_report_say(report, N_("no such process"))
            : parting->texts[run] == NULL
                ? lc_report_say(report, N_("nothing more"))
                : lc_report_keep(report, g_strdup_printf(*names[run] != '\0' ? "“%s” (%s)" : "“%s”%s",
                                                         parting->texts[run], names[run]));
    }

    const char *who = lc_report_process(report, process);
    const char *sentence =
        is_earliest
            ? lc_report_say(report, N_("The runs part on %s, where the first has %s and the second %s; %s."),
                            who, sides[0], sides[1],
                            report->is_for_people ? _(explanation[1]) : explanation[1])
            : lc_report_say(report, N_("On %s, the first has %s and the second %s."), who, sides[0],
                            sides[1]);
    LcReportRow *row = lc_report_add(report, parting->events[0], sentence,
                                     (LcValue[]){LC_NUMBER(process), lc_value_text(names[0]),
                                                 lc_value_text(names[1]), lc_value_text(explanation[0]),
                                                 lc_value_text(lc_report_source(report, parting->events[0])),
                                                 lc_value_text(sentence)});
    row->other_event = parting->events[1];
    row->is_error = is_earliest;
}

gboolean lc_diff_report(LcReport *report, const LcTrace *other, GError **error)
{
    static const char *const keys[] = {"process", "event_a", "event_b", "explanation",
                                       "source",  "message", NULL};
    g_autoptr(GHashTable) known = lc_normal_names_new();
    g_autofree const char **names = lc_normal_names_list(known, report->trace);
    g_autofree const char **other_names = lc_normal_names_list(known, other);
    guint32 n_processes = MAX(report->trace->totals->n_processes, other->totals->n_processes);
    g_autofree Parting *partings = g_new0(Parting, n_processes + 1);
    Comparison comparison = {
        {report->trace, other}, {names, other_names}, n_processes, partings, report->progress};

    report->keys = keys;
    lc_progress_begin(report->progress, _("Comparing"), n_processes);
    lc_parallel_for(n_processes, compare_process, &comparison);

    guint32 earliest = find_earliest(&comparison);
    if (earliest != LC_NO_PROCESS)
        add_row(report, &comparison, earliest, TRUE);
    for (guint32 p = 0; p < n_processes; p++) {
        if (partings[p].is_found && p != earliest)
            add_row(report, &comparison, p, FALSE);
        g_free(partings[p].texts[0]);
        g_free(partings[p].texts[1]);
    }
    return lc_progress_check(report->progress, error) && lc_trace_check(other, error);
}
