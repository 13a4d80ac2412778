/* ShiViz logs, scenarios and Hermes traces. */
#include "support/lc-mpi-testing.h"

#include "clocks/lc-cone.h"
#include "formats/lc-format.h"

static void check(const char *name, const char *messages, const char *warnings)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path(name));

    lc_test_assert_messages(trace, messages);
    lc_test_assert_warnings(trace, warnings);
}

static void test_log(void)
{
    lc_test_expect(0, "", "cp traces/text/bank.log a.log");
    check("a.log", "1:2>0:1 0:0>1:0 2:1>1:2 1:1>2:1 ", "");
    lc_test_expect(0, "",
                   "lightcone clocks a.log --vector >whole; mkdir run; for h in client server store; do grep "
                   "-A 1 ^$h a.log | grep -v ^-- >run/$h.txt; done; echo notes >run/README");
    lc_test_expect(
        0, "",
        "lightcone clocks run --vector | cmp whole && lightcone clocks run/*.txt --vector | cmp whole");
    lc_test_text("b.log", "=== first ===\n"
                          "at 5 on a: one \"{\\\"a\\\":1}\"\n"
                          "=== second ===\n"
                          "at 9 on b: late \"{\\\"a\\\":1,\\\"b\\\":2}\"\n"
                          "at 7 on a: two \"{\\\"a\\\":1,\\\"b\\\":0}\"\n"
                          "at 6 on b: early \"{\\\"b\\\":1}\"\n");
    lc_test_expect_problem(2, "give --pattern", "lightcone info b.log");
    lc_test_expect_problem(2, "lacks the group (?<clock>",
                           "lightcone info b.log --pattern '(?<host>.)(?<event>.)'");
    lc_test_expect_problem(2, "finds no entry",
                           "lightcone info b.log --pattern '(?<host>Z)(?<clock>.)(?<event>.)'");
    lc_test_expect(0,
                   "b,early,6,,6\n"
                   "b,late,9,1:0,4\n"
                   "a,two,7,0:1,5\n",
                   "echo 'at (?<timestamp>\\d+) on (?<host>\\w+): (?<event>\\w+) \"(?<clock>.*)\"' >pattern; "
                   "lightcone events b.log --pattern \"$(cat pattern)\" --execution second --fields "
                   "process,call,start,partner_event,line" LC_COLUMNS("1-5"));
    lc_test_expect_problem(0, "first of 2 executions", "cat pattern b.log | lightcone info -");
    lc_test_expect_problem(2, "no execution “3”", "cat pattern b.log | lightcone info - --execution 3");
}

static void test_bad_logs(void)
{
    lc_test_text("a.log", "a {\"a\":1,\"b\":1}\n"
                          "x\n"
                          "b {\"a\":1,\"b\":1}\n"
                          "y\n");
    lc_test_expect_problem(3, "causal cycle", "lightcone info a.log");
    lc_test_text("b.log", "a {\"a\":1}\n"
                          "x\n"
                          "b {\"b\":1,\"alcie\":1}\n"
                          "y\n"
                          "b {\"a\":1}\n"
                          "z\n"
                          "b {\"b\":\"2\"}\n"
                          "w\n");
    lc_test_expect_problem(3, "b.log: line 3: a clock names an entry that is not in the log: alcie 1",
                           "lightcone info b.log");
    lc_test_expect_problem(3, "line 5: the clock lacks its own host, so the entry is skipped: b",
                           "lightcone info b.log");
    lc_test_expect_problem(3, "line 7: the clock is not a JSON object of whole numbers",
                           "lightcone info b.log");
    lc_test_text("c.log", "a {\"a\":1}\n"
                          "x\n"
                          "b {\"b\":1,\"a\":1}\n"
                          "y\n"
                          "b {\"b\":3}\n"
                          "z\n");
    lc_test_expect_problem(3, "line 5: a clock knows less", "lightcone info c.log");
    lc_test_expect_problem(3, "skips or repeats", "lightcone info c.log");
}

static void test_random_runs(void)
{
    /* Whatever the edges were, the inferred ones give the same vectors. */
    for (guint32 seed = 0; seed < 150; seed++) {
        g_auto(LcRandomRun) run = lc_random_run_new(seed, FALSE);
        g_autofree char *name = g_strdup_printf("%u.log", seed);
        g_autofree char *note = NULL;

        g_assert_true(lc_format_write(lc_format_find_writer("shiviz", NULL), run.trace,
                                      (LcConversion){.path = lc_test_path(name)}, &note, NULL));

        g_autoptr(LcTrace) log = lc_test_load(lc_test_path(name));
        lc_test_assert_warnings(log, "");
        g_assert_cmpuint(log->totals->n_events, ==, run.trace->totals->n_events);
        for (LcEventId a = 0; a < log->totals->n_events; a++) {
            g_autoptr(LcCone) cone = lc_cone_new(log, a);

            for (LcEventId b = 0; b < log->totals->n_events; b++)
                g_assert_cmpint(lc_cone_relation(cone, lc_trace_process_of(log, b), b) == LC_BEFORE, ==,
                                a != b && lc_random_run_precedes(&run, b, a));
        }
    }
}

static void test_scenario(void)
{
    lc_test_text("a.txt", "# One to all.\n"
                          "Bob RECV m1   # before its send in the file\n"
                          "alice send M1 hello there\n"
                          "carol receives m1\n"
                          "bob send lost\n"
                          "carol local\n");
    check("a.txt", "1:0>0:0 1:0>2:0 ", "");
    lc_test_expect(0, "1\n", "lightcone info a.txt | grep ^unmatched_sends | cut -f 2");
    lc_test_expect(0, "2\n",
                   "lightcone export a.txt -o - | sed 's/<text/\\n&/g' | grep -c -e '>M1 hello there<' -e "
                   "'>3 (0,1,2)<'");
    lc_test_expect_problem(2, "line 2: “sned” is not send, recv or local",
                           "printf 'a send m\\na sned n' | lightcone info -");
    lc_test_expect_problem(2, "line 3: n is received, but never sent",
                           "printf 'a send m\\n\\nb recv n' | lightcone info -");
    lc_test_expect_problem(2, "line 2: m was already sent on line 1",
                           "printf 'a send m\\nb send m' | lightcone info -");
    lc_test_expect_problem(2, "line 3: b already received m on line 2",
                           "printf 'a send m\\nb recv m\\nb recv m' | lightcone info -");
    lc_test_expect_problem(2, "line 2: “recv” needs the name of a message",
                           "printf 'a send m\\nb recv' | lightcone info -");
    lc_test_expect_problem(2, "line 3: m cannot be received here: its send on line 2",
                           "printf 'a recv n\\na send m\\nb recv m\\nb send n' | lightcone info -");
}

static void test_hermes(void)
{
    lc_test_text(
        "a.json",
        "{'globalObjID':7,'env':{'a':1.0E2,'b':[],'c':-0,'d':'\\/\\u00E9é😀\\ud800\\u0009'},'trace':[\n"
        "{'type':'CreatePropNameIDRecord','time':1,'objID':40,'chars':'x'},{'type':'CreatePropNameIDRecord','"
        "time':1,'objID':41,'chars':'x'},\n"
        "{'type':'GetPropertyRecord','time':2,'value':'object:50','propID':41,'objID':7},{'type':'"
        "ReturnToNativeRecord','retval':'string:hi'},\n"
        "{'type':'CallFromNativeRecord','time':3,'functionID':50,'thisArg':'object:50','args':['number:"
        "0x3e7ad7f29abcaf48','number:0x4415af1d78b58c40','number:0x7ff8000000000000','string:9']},\n"
        "{'type':'ReturnToNativeRecord','time':4.5,'retval':'number:0xbfb999999999999a'}]}\n");
    check("a.json", "1:1>0:5 0:4>1:0 ", "");
    lc_test_expect(0, "1,CallFromNative,3000000,1500000\n", "lightcone marks a.json" LC_COLUMNS("1,4-6"));
    lc_test_expect(
        0,
        "{\"globalObjID\":0,\"env\":{\"a\":100.0,\"b\":[],\"c\":0,\"d\":\"/"
        "\\u00e9\\u00e9\\ud83d\\ude00\\ud800\\t\"},\"trace\":[\n"
        "{\"type\":\"CreatePropNameIDRecord\",\"objID\":1,\"chars\":\"x\",\"globalRecordNum\":0},\n"
        "{\"type\":\"CreatePropNameIDRecord\",\"objID\":1,\"chars\":\"x\",\"globalRecordNum\":1},\n"
        "{\"type\":\"GetPropertyRecord\",\"value\":\"object:2\",\"propID\":1,\"objID\":0,\"globalRecordNum\":"
        "2},\n"
        "{\"type\":\"ReturnToNativeRecord\",\"retval\":\"string:hi\",\"globalRecordNum\":3},\n"
        "{\"type\":\"CallFromNativeRecord\",\"functionID\":2,\"thisArg\":\"object:50\",\"args\":[\"number:1e-"
        "07\",\"number:100000000000000000000\",\"number:nan\",\"string:3\"],\"globalRecordNum\":4},\n"
        "{\"type\":\"ReturnToNativeRecord\",\"retval\":\"number:-0.1\",\"globalRecordNum\":5}]}\n",
        "lightcone normalize --convert-number --add-record-num <a.json | tr -d ' \\n' | sed "
        "'s/{\"type/\\n&/g; s/$/\\n/'");
    lc_test_expect_problem(2, "is not overwritten", "lightcone normalize a.json -o a.json");
    lc_test_expect_problem(2, "cut off", "head -c 200 a.json | lightcone normalize");
    lc_test_expect_problem(2, "nested more than 256 deep",
                           "{ printf '{\"globalObjID\":1,\"trace\":'; seq 300 | tr -dc '\\n' | tr '\\n' '['; "
                           "seq 300 | tr -dc '\\n' | tr '\\n' ']'; echo }; } | lightcone normalize");
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/logs/log", test_log);
    lc_test_add("/logs/bad-logs", test_bad_logs);
    lc_test_add("/logs/random-runs", test_random_runs);
    lc_test_add("/logs/scenario", test_scenario);
    lc_test_add("/logs/hermes", test_hermes);
    return g_test_run();
}
