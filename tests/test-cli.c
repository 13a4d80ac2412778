/* The command-line contract. */
#include "support/lc-testing.h"

#include "base/lc-text.h"

#define RING "traces/nope/ring"
#define HALO "traces/nope/halo"
#define FARM "traces/nope/master-workers"

static void test_info(void)
{
    lc_test_expect(
        0, "[\"nope\",4,16,8,0,0,0,0,16,true,[]]\n",
        "lightcone info " RING
        " --format json | jq -c '[.format, .processes, .events, .messages, .collectives, .unmatched_sends, "
        ".unmatched_receives, .slices, .max_lamport, .complete, .warnings]'");
    lc_test_expect(0, "key\tvalue\nformat\tnope\n", "lightcone info " RING "/trace.* | head -2");
    lc_test_expect(0, "Events                 16\n", "lightcone info --format=TABLE " RING " | grep Events");
}

static void test_clocks(void)
{
    lc_test_expect(0, "event\tkind\tlamport\tvector\n0:0\tsend\t1\t1,0,0,0\n1:0\trecv\t2\t1,1,0,0\n",
                   "lightcone clocks --vector " RING " --lamport ..2");
    lc_test_expect(0, "event,kind,lamport,vector\n3:2,recv,14,\"3,4,4,3\"\n",
                   "lightcone clocks " RING " --vector -p 3 --lamport 8-14 --format csv");
    lc_test_expect(0, "[\n{\"event\": \"0:0\", \"kind\": \"send\", \"lamport\": 1}\n]\n",
                   "lightcone clocks " RING " --lamport 1 --format json");
    lc_test_expect(0, "[]\n", "lightcone clocks " RING " --lamport 99.. --format json");
    lc_test_expect(0, "event  kind  lamport\n0:0    send        1\n",
                   "lightcone clocks " RING " --lamport 1 --format table");
    lc_test_expect(0, "", "lightcone clocks " HALO " | tail -n +2 | sort -c -s -k3,3n -k1,1n");
}

static void test_time_filter(void)
{
    lc_test_expect(0, "event\tstart\tend\n0:0\t15\t21\n1:0\t0\t41\n",
                   "lightcone events " RING " -p 0,1 --time 16..22 --fields event,start,end");
    lc_test_expect(0, "event\tstart\n0:0\t15000\n",
                   "lightcone events " RING " -p 0 --time-unit us --time 0.016ms..22us --fields event,start");
    lc_test_expect(0, "event\tkind\tlamport\n0:0\tsend\t1\n", "lightcone clocks " RING " -p 0 --time 16..22");
}

static void test_order_and_cone(void)
{
    lc_test_expect(0, "before\n", "lightcone order " RING " 0:0 3:3");
    lc_test_expect(0, "same\n", "lightcone order " RING " 1:1 1:1 --why");
    lc_test_expect(0, "concurrent\n", "lightcone order " HALO " 0:0 5:0 --why");
    lc_test_expect(0, "after\nfrom\tto\tlink\n0:0\t1:0\tmessage\n1:0\t1:1\tprocess\n1:1\t2:0\tmessage\n",
                   "lightcone order " RING " 2:0 0:0 --why");
    lc_test_expect(0, "[\"before\",3]\n",
                   "lightcone order " RING
                   " 0:0 2:0 --why --format json | jq -c '[.relation, (.chain | length)]'");
    lc_test_expect(0, "process\tlast_cause\tfirst_effect\n0\t0:0\t0:1\n1\t\t1:1\n2\t\t2:0\n3\t\t3:0\n",
                   "lightcone cone " RING " 1:0");
    lc_test_expect(0, "[{\"process\":2,\"last_cause\":null,\"first_effect\":\"2:0\"}]\n",
                   "lightcone cone " RING " 1:0 -p 2 --format json | jq -c .");
}

static void test_mistakes(void)
{
    static const char *const cases[][2] = {
        {"frobnicate", "unknown command"},
        {"info", "usage: lightcone info"},
        {"info --frob " RING, "--frob"},
        {"info " RING " --format xml", "not one of table, tsv, csv, json"},
        {"info " RING " --time-unit parsec", "not the length of a tick"},
        {"cone " RING " 9:0", "the last process is 3"},
        {"cone " RING " 0:4", "has 4 events"},
        {"order " RING " 0:0 x", "not an event"},
        {"events " RING " -p 4", "no process 4"},
        {"events " RING " --lamport 5..2", "ends before it starts"},
        {"events " RING " --time 1ms..", "--time-unit"},
        {"events " RING " --where colour=red", "not one of event, process"},
        {"events " RING " --where kind=sned", "not one of send"},
        {"events " RING " --where 'size>big'", "not a whole number"},
        {"export " RING, "needs -o"},
        {"export " RING " -o x.svg --hide nothing", "not a kind"},
        {"export " RING " -o x.svg --chain 0:0", "--chain with two"},
        {"events " RING " -p 1,,2", "no process"},
        {"export " RING " -o x.jpg", "must end in"},
        {"export " RING " -o absent/x.svg", "absent/x.svg: No such file"},
        {"export " RING " -o x.svg --lamport 50..60", "no event lies"},
        {"export " RING " -o x.png --width 16000 --height 16000", "at most"},
        {"convert " RING " --to nope -o " HALO, "already exists"},
        {"convert " RING " --to xyz -o x", "not one of otf2, nope"},
        {"clocks " RING " >/dev/full", "No space left"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(LcOutcome) outcome = lc_test_shell("lightcone %s", cases[i][0]);

        lc_assert_contains(outcome.err, cases[i][1]);
        g_assert_cmpint(outcome.status, ==, 2);
        g_assert_cmpstr(outcome.out, ==, "");
        g_assert_cmpstr(strchr(outcome.err, '\n'), ==, "\n");
    }
    lc_test_expect(0, "traces\n", "ls");
}

/* Every example of every help page runs. Those of `view` are left to the window's tests. */
static void test_help_examples(void)
{
    g_auto(LcOutcome) commands =
        lc_test_shell("lightcone --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\) .*/\\1/p'");
    g_auto(GStrv) names = g_strsplit(g_strchomp(commands.out), "\n", -1);

    g_assert_cmpuint(g_strv_length(names), >=, 9);
    for (GStrv name = names; *name != NULL; name++)
        lc_test_expect(0, NULL,
                       "lightcone %s --help | sed '1,/^Examples/d' >examples && grep -q 'lightcone %s' "
                       "examples && grep -v 'lightcone \\(view\\|record\\)' examples | sh -e",
                       *name, *name);
}

/* So does each command in the manual that reads a sample. */
static void test_manual_examples(void)
{
    lc_test_expect(0, NULL,
                   "cat '" SOURCE_FOLDER "/README.md' '" SOURCE_FOLDER
                   "'/doc/*.md | sed -n 's/^\\(\\$ \\)\\{0,1\\}\\(lightcone "
                   ".*traces\\/\\(nope\\|mpi\\|text\\).*\\)/\\2/p' | "
                   "grep -v 'lightcone view' >examples && sh -e examples");
}

static void test_text_stays_text(void)
{
    static const char name[] = "=<script>&amp;\"\\N,\t\033[31m\xff.c";
    LcSimulator *run =
        lc_simulator_new(lc_test_path("run"), 1, LC_FULL_STATUS, "program\0\033]0;title\007\0", name);

    lc_simulator_probe(run, 0, 1);
    lc_simulator_finish(run);
    lc_test_expect(0, "file\n'=<script>&amp;\"\\N,\\t\\x1b[31m\\xff.c\n",
                   "lightcone events run --fields file");
    lc_test_expect(0, "file\n\"'=<script>&amp;\"\"\\N,\\t\\x1b[31m\\xff.c\"\n",
                   "lightcone events run --fields file --format csv");
    lc_test_expect(0, "=<script>&amp;\"\\N,\t\033[31m\xef\xbf\xbd.c\n",
                   "lightcone events run --format json | jq -r '.[0].file'");
    lc_test_expect(1, "0\n",
                   "(lightcone info run --format table; lightcone events run --format table; lightcone info "
                   "$(printf 'a\\033b') 2>&1) | grep -c $(printf '\\033')");
    lc_test_expect(
        0, "1\n",
        "lightcone export run -o x.svg && xmllint --noout x.svg && grep -c '=&lt;script&gt;&amp;amp;' x.svg");
    lc_test_expect(0, "", "lightcone export run -o x.graphml && xmllint --noout x.graphml");
}

static void test_exports(void)
{
    lc_test_expect(0, "60\n120\n120\n",
                   "lightcone export " HALO
                   " -o x.SVG && for path in '//*[@class=\"message\"]' '//*[@data-event]' "
                   "'//*[@data-event]/*'; do xmllint --xpath \"count($path)\" x.SVG; done");
    lc_test_expect(0, "1\n", "lightcone export " RING " -o - --labels vector | grep -c '>3,4,4,3</text>'");
    lc_test_expect(0, "16\n", "lightcone export " RING " -o - --labels lamport | grep -c 'class=\"label\"'");
    lc_test_expect(0, "1 apex\n13 future\n2 past\n",
                   "lightcone export " RING " -o - --cone 1:1 | sed -n 's/.*class=\"event [a-z]* "
                   "\\([a-z]*\\)\".*/\\1/p' | sort | uniq -c | sed 's/^ *//'");
    lc_test_expect(0, "2\n", "lightcone export " RING " -o - -p 2,1 | grep -c 'class=\"message\"'");
    lc_test_expect(0, "9\n",
                   "lightcone export " FARM
                   " -o - --mark wildcard --axis physical | grep -c 'class=\"mark\"'");
    lc_test_expect(0, "1\n",
                   "lightcone export " RING
                   " -o x.pdf --labels vector && pdftotext x.pdf - | grep -c '^3,4,4,3'");
    lc_test_expect(0, "20\n16\n",
                   "lightcone export " RING
                   " -o x.dot && dot -Tplain x.dot >plain && grep -c ^edge plain && grep -c ^node plain");
    lc_test_expect(0, "8\n",
                   "lightcone export " RING
                   " -o x.graphml && xmllint --xpath 'count(//*[@key=\"link\"][.=\"message\"])' x.graphml");
    lc_test_expect(0, " 00 00 05 00 00 00 02 58\n",
                   "lightcone export " RING
                   " -o x.png --width 640 --height 300 --scale 2 && od -An -tx1 -j16 -N8 x.png");
}

static void test_choosing_what_is_drawn(void)
{
#define NAMES " -o - | xmllint --xpath '//*[@class=\"name\"]/text()' -"
    lc_test_expect(0, "5\n1, 2\n3\n", "lightcone export " HALO " -p 5,2+1,3" NAMES);
    lc_test_expect(0, "2\n3\n4\n", "lightcone export " HALO " -p 3 --partners" NAMES);
    lc_test_expect(0, "3\n", "lightcone export " RING " -o - --chain 2:0,0:0 | grep -c 'class=\"chain\"'");
    lc_test_expect(0, "3\n",
                   "lightcone export traces/nope/big-endian -o - --hide mpi_bcast,send,test,other,messages | "
                   "grep -cE 'class=\"(event|message)'");
    lc_test_expect(0, "4\n", "lightcone info traces/nope/big-endian --by-process | grep -c 'byte_order=big'");
}

static void test_export_spares_the_trace(void)
{
    lc_test_copy_sample("ring");
    lc_test_expect(2, "", "lightcone export ring --to svg -o ring/trace.001");
    lc_test_expect(2, "", "tar cf ring.svg ring && lightcone export ring.svg -o ring.svg");
    lc_test_expect(
        0, "", "ln -s ring/trace.001 link.svg && ! lightcone export ring -o link.svg && diff -r ring " RING);
}

static void test_svg_stays_small(void)
{
    lc_test_expect(0, "",
                   "lightcone export '%s' -o x.svg --no-cache --width 8000 --height 6000 && xmllint --huge "
                   "--noout x.svg && find x.svg -size +9765k",
                   lc_test_simulate("random", 2000, 600000));
}

static void test_real_run_exports(void)
{
    const char *path = lc_test_shared("traces/nope/wrf-16");

    if (path != NULL)
        lc_test_expect(0, "25680\n",
                       "lightcone export '%s' -o x.svg && xmllint --xpath 'count(//*[@class=\"message\"])' "
                       "x.svg && find x.svg -size +9765k",
                       path);
}

static void test_terminal(void)
{
    lc_test_expect(0, "1\n",
                   "script -qec 'lightcone clocks " RING "' /dev/null | grep -c '^event  kind  lamport'");

    /* The bar shows while the reader of the output keeps the command waiting. */
    lc_test_simulate("ring", 4, 100000);
    lc_test_expect(0, "",
                   "TERM=xterm timeout 60 script -qec 'lightcone clocks ring-4 | (until grep -q Writing log; "
                   "do sleep 0.1; done; cat >/dev/null)' -f log >/dev/null");
}

static void test_numbers(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);

    for (int i = 0; i < 200000; i++) {
        gint64 value = (gint64)((guint64)g_rand_int(random) << 32 | g_rand_int(random)) >> (i % 64);
        char expected[LC_NUMBER_ROOM];
        char got[LC_NUMBER_ROOM];

        g_snprintf(expected, sizeof expected, "%" G_GINT64_FORMAT, value);
        *lc_put_int(got, value) = '\0';
        g_assert_cmpstr(got, ==, expected);
    }
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/cli/info", test_info);
    lc_test_add("/cli/clocks", test_clocks);
    lc_test_add("/cli/time-filter", test_time_filter);
    lc_test_add("/cli/order-and-cone", test_order_and_cone);
    lc_test_add("/cli/mistakes", test_mistakes);
    lc_test_add("/cli/help-examples", test_help_examples);
    lc_test_add("/cli/manual-examples", test_manual_examples);
    lc_test_add("/cli/text-stays-text", test_text_stays_text);
    lc_test_add("/cli/exports", test_exports);
    lc_test_add("/cli/choosing-what-is-drawn", test_choosing_what_is_drawn);
    lc_test_add("/cli/export-spares-the-trace", test_export_spares_the_trace);
    lc_test_add("/cli/svg-stays-small", test_svg_stays_small);
    lc_test_add("/cli/real-run-exports", test_real_run_exports);
    lc_test_add("/cli/terminal", test_terminal);
    lc_test_add("/cli/numbers", test_numbers);
    return g_test_run();
}
