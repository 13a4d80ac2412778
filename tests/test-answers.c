/* waits, path, stats, normalize and diff, and check on stored runs. */
#include "support/lc-mpi-testing.h"

#include "analysis/lc-loose-ends.h"
#include "analysis/lc-path.h"
#include "analysis/lc-stats.h"
#include "analysis/lc-waits.h"

static gint64 sum_column(const LcReport *report, guint column)
{
    gint64 sum = 0;

    for (guint i = 0; i < report->rows->len; i++)
        sum += g_array_index(report->rows, LcReportRow, i).cells[column].number;
    return sum;
}

/* For traces of blocking calls with one event each. */
static gint64 plain_wait(const LcTrace *trace, LcEventId event)
{
    LcEventId send = lc_event_partner(trace, event, LC_PAST);
    LcEventId partner = send != LC_NO_EVENT ? send : lc_event_partner(trace, event, LC_FUTURE);

    if (partner == LC_NO_EVENT || lc_trace_process_of(trace, partner) == lc_trace_process_of(trace, event))
        return 0;

    gint64 came = lc_event_cell(trace, partner, LC_COLUMN_START);
    if (send == LC_NO_EVENT && (came >= lc_event_end(trace, event) ||
                                !(lc_event_cell(trace, event, LC_COLUMN_FLAGS) & LC_IS_BLOCKING)))
        return 0;
    return MAX(MIN(came, lc_event_end(trace, event)) - lc_event_cell(trace, event, LC_COLUMN_START), 0);
}

static void check_path(const LcTrace *trace)
{
    g_autoptr(GArray) path = lc_critical_path_find(trace, NULL, NULL);
    const LcStretch *steps = (const LcStretch *)path->data;

    g_assert_cmpuint(steps->first, ==, trace->processes[steps->process].first_event);
    g_assert_cmpint(steps[path->len - 1].to, ==, trace->totals->last_time);
    for (guint i = 0; i < path->len; i++) {
        for (LcEventId event = steps[i].first + 1; event + 1 < steps[i].end; event++)
            g_assert_cmpint(plain_wait(trace, event), ==, 0);
        if (i == 0)
            continue;
        g_assert_cmpint(steps[i].from, ==, steps[i - 1].to);
        g_assert_true(lc_event_partner(trace, steps[i].first, LC_PAST) == steps[i - 1].end - 1 ||
                      lc_event_partner(trace, steps[i].first, LC_FUTURE) == steps[i - 1].end - 1);
    }
    for (LcPathBy by = 0; lc_path_by_names[by] != NULL; by++) {
        g_autoptr(LcReport) report = lc_report_new(trace, FALSE, NULL);

        lc_critical_path_report(report, path, by);
        g_assert_cmpint(sum_column(report, by == LC_PATH_BY_STEP ? 3 : 2), ==,
                        trace->totals->last_time - steps->from);
    }
}

static void test_against_plain_sums(gconstpointer pattern)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_simulate(pattern, 7, 20000));
    g_autoptr(LcStats) stats = lc_stats_new(trace, &(LcFilter){0}, NULL, NULL);
    gint64 waited = 0;
    gint64 in_calls = 0;
    guint64 n_received = 0;

    for (LcEventId event = 0; event < trace->totals->n_events; event++) {
        waited += plain_wait(trace, event);
        in_calls += lc_event_cell(trace, event, LC_COLUMN_DURATION);
    }
    for (LcWaitsBy by = 0; lc_waits_by_names[by] != NULL; by++) {
        g_autoptr(LcReport) report = lc_report_new(trace, FALSE, NULL);

        g_assert_true(lc_waits_report(report, by, NULL));
        g_assert_cmpint(sum_column(report, 1), ==, waited);
    }
    for (guint32 i = 0; i < stats->n_processes; i++) {
        in_calls -= stats->processes[i].communication;
        n_received += stats->processes[i].received.count;
    }
    g_assert_cmpint(in_calls, ==, 0);
    g_assert_cmpuint(n_received, ==, trace->totals->n_messages);
    check_path(trace);
}

static void test_check(void)
{
    lc_test_expect(0, "kind	severity	event	message	certainty	count	source\n",
                   "lightcone check traces/mpi/stencil --fail-on warning");
    lc_test_expect(0, NULL, "lightcone check traces/mpi/farm");
    lc_test_expect(1, NULL, "lightcone check traces/mpi/farm --fail-on warning");
    lc_test_expect(1, NULL, "lightcone check traces/mpi/hang");
    lc_test_expect(0, NULL, "lightcone check traces/mpi/hang --fail-on never");
    lc_test_expect(0, "deadlock,error,0:5,certain,1,hang.c:21\n",
                   "lightcone check traces/mpi/hang" LC_COLUMNS("1-3,5-7"));
    lc_test_expect(
        0, "1\n",
        "lightcone check traces/mpi/hang --format table | grep -c \"near miss: rank 1 sent tag 1\"");
    lc_test_expect(0, "race,warning,8,farm.c:16\n", "lightcone check traces/mpi/farm" LC_COLUMNS("1,2,6,7"));
    lc_test_expect_problem(2, "--fail-on", "lightcone check traces/mpi/farm --fail-on always");
}

static void test_finished_runs_have_no_errors(void)
{
    const char *shared = lc_test_shared("traces");

    if (shared != NULL)
        lc_test_expect(
            0, "",
            "for t in '%s'/nope/*/ '%s'/otf[12]/*/; do lightcone check $t; done | awk '$2 == \"error\"'",
            shared, shared);
}

static void test_unsupported(void)
{
    lc_test_expect_problem(2, "times", "lightcone waits traces/text/bank.log");
    lc_test_expect_problem(2, "times", "lightcone path traces/text/lecture.txt");
    lc_test_expect_problem(2, "asked for", "lightcone races traces/text/browser.json");
    lc_test_expect_problem(2, "how long", "lightcone waits traces/text/scheduler.txt");
    lc_test_expect_problem(0, "not checked", "lightcone check traces/text/lecture.txt");
}

static void test_imbalance(void)
{
    lc_test_expect(0, "collective,12,3,imbalance.c:24\n",
                   "lightcone waits traces/mpi/imbalance | head -2" LC_COLUMNS("1,3,5,9"));
    lc_test_expect(0,
                   "0,3\n"
                   "1,3\n"
                   "2,3\n",
                   "lightcone waits traces/mpi/imbalance --by process | head -4" LC_COLUMNS("4,5") " | sort");
    lc_test_expect(0, "3,,imbalance.c:24\n",
                   "lightcone path traces/mpi/imbalance | head -2" LC_COLUMNS("1,2,6"));
    lc_test_expect(0, "", "lightcone export traces/mpi/imbalance --path -o - | grep -q critical-path");
}

static void test_races(void)
{
    lc_test_expect(0,
                   "event	rivals	taken	source\n"
                   "0:2	1:2,3:2	2:2	farm.c:16\n",
                   "lightcone races traces/mpi/farm | head -2");
    lc_test_expect(0, "15\n", "lightcone export traces/mpi/farm --races -o - | grep -c class=.rival");
}

static void test_stats(void)
{
    lc_test_text("a.json", "[{'ph':'X','pid':1,'tid':1,'ts':0,'dur':100,'name':'main'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':10,'dur':50,'name':'f 0x7f001000'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':20,'dur':20,'name':'f 0x7f001000'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':70,'dur':10,'name':'g'}]\n");
    lc_test_expect(0,
                   "f 0x7f001000,2,50000,50000\n"
                   "main,1,100000,40000\n"
                   "g,1,10000,10000\n",
                   "lightcone stats a.json --by call" LC_COLUMNS("1-4"));
    lc_test_expect(0,
                   "f 0x7f001000,1,10000,10000\n"
                   "g,1,5000,5000\n"
                   "main,1,25000,10000\n",
                   "lightcone stats a.json --by call --time 50us..75us" LC_COLUMNS("1-4") " | sort");
    lc_test_expect(0,
                   "0,0,9,0\n"
                   "4,7,9,36\n",
                   "lightcone stats traces/mpi/farm --by size" LC_COLUMNS("1-4"));
    lc_test_expect(0, "9\n", "lightcone stats traces/mpi/farm --by call | grep Ssend | cut -f 2");
    lc_test_expect(0,
                   "0,1,3,24\n"
                   "1,0,3,24\n",
                   "lightcone stats traces/mpi/stencil --by pair -p 0,1" LC_COLUMNS("1-4"));
    lc_test_text("b.json", "[{'ph':'X','pid':1,'tid':1,'ts':0,'dur':100,'name':'main'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':10,'dur':50,'name':'f 0x1'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':20,'dur':20,'name':'f 0x1'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':70,'dur':10,'name':'<b>&'}]\n");
    lc_test_expect(0, "1\n",
                   "lightcone stats b.json -o b.svg && xmllint --noout b.svg && grep -c \"&lt;b\" b.svg");
    lc_test_expect_problem(2, ".svg", "lightcone stats b.json -o b.png");
}

static void test_normalize_and_diff(void)
{
    lc_test_text("a.json", "[{'ph':'X','pid':1,'tid':1,'ts':0,'dur':100,'name':'main'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':10,'dur':50,'name':'f 0x7f001000'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':20,'dur':20,'name':'f 0x7f001000'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':70,'dur':10,'name':'g'}]\n");
    lc_test_text("b.json", "[{'ph':'X','pid':77,'tid':1,'ts':500,'dur':100,'name':'main'},\n"
                           "{'ph':'X','pid':77,'tid':1,'ts':510,'dur':50,'name':'f 0x5611aa20'},\n"
                           "{'ph':'X','pid':77,'tid':1,'ts':520,'dur':20,'name':'f 0x5611aa20'},\n"
                           "{'ph':'X','pid':77,'tid':1,'ts':570,'dur':10,'name':'g'}]\n");
    lc_test_text("c.json", "[{'ph':'X','pid':1,'tid':1,'ts':0,'dur':100,'name':'main'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':10,'dur':50,'name':'f 0x7f001000'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':20,'dur':20,'name':'f 0x7f001000'},\n"
                           "{'ph':'X','pid':1,'tid':1,'ts':70,'dur':10,'name':'h'}]\n");
    lc_test_expect(0,
                   "process 0\n"
                   "slice 0 main\n"
                   "slice 1 f 0x\n"
                   "slice 2 f 0x\n"
                   "slice 1 g\n",
                   "gzip <b.json | lightcone normalize");
    lc_test_expect(0, "[]\n", "lightcone diff a.json b.json --format json");
    lc_test_expect(1, NULL, "lightcone diff a.json c.json");
    lc_test_expect(0, "1\n", "lightcone diff a.json c.json | grep -c \"slice 1 g.*slice 1 h\"");
    lc_test_expect_problem(2, "not overwritten",
                           "lightcone normalize traces/mpi/farm -o traces/mpi/farm/rank-1.lcrec");
    lc_test_expect_problem(2, "absent", "lightcone diff a.json absent");
    lc_test_text("a.txt", "a recv m\n"
                          "b local x\n"
                          "b send m\n");
    lc_test_text("b.txt", "a recv n\n"
                          "b local y\n"
                          "b send n\n");
    lc_test_expect(0,
                   "1,1:0,1:0,none\n"
                   "0,0:0,0:0,\n",
                   "lightcone diff a.txt b.txt" LC_COLUMNS("1-4"));
}

#ifdef HAVE_OTF2
static void test_repair(void)
{
    const char *shared = lc_test_shared("traces/otf2/motiv-thread-multiple");

    if (shared == NULL)
        return;
    lc_test_expect(0, "[3,true]\n", "lightcone info '%s' --format json | jq -c '[.backward, .moved > 0]'",
                   shared);
    lc_test_expect(1, NULL, "lightcone waits '%s' >a; lightcone waits '%s' --raw-time | cmp a", shared,
                   shared);
}

#endif

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/answers/check", test_check);
    lc_test_add("/answers/finished-runs-have-no-errors", test_finished_runs_have_no_errors);
    lc_test_add("/answers/unsupported", test_unsupported);
    lc_test_add("/answers/imbalance", test_imbalance);
    lc_test_add("/answers/races", test_races);
    lc_test_add("/answers/stats", test_stats);
    lc_test_add("/answers/normalize-and-diff", test_normalize_and_diff);
#ifdef HAVE_OTF2
    lc_test_add("/answers/repair", test_repair);
#endif
    lc_test_add_with("/answers/plain-sums/random", "random", test_against_plain_sums);
    lc_test_add_with("/answers/plain-sums/ring", "ring", test_against_plain_sums);
    lc_test_add_with("/answers/plain-sums/master-worker", "master-worker", test_against_plain_sums);
    return g_test_run();
}
