/* What holds for all formats that are read into a timeline, and their reference traces. */
#include "support/lc-mpi-testing.h"

#include "trace/lc-track.h"

#ifndef HAVE_CTF
#define HAVE_CTF FALSE
#endif

/* The sum of the numbers that follow this pattern in a sample's facts. */
static guint64 sum(const char *facts, const char *before)
{
    g_autofree char *pattern = g_strdup_printf("(?:%s)([0-9]+)", before);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    guint64 total = 0;

    for (g_regex_match(regex, facts, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);

        total += g_ascii_strtoull(digits, NULL, 10);
    }
    return total;
}

static guint64 count_calls(const LcTrace *trace, const char *name)
{
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(trace, &n_calls);
    guint64 total = 0;

    for (guint i = 0; i < n_calls; i++)
        total += strcmp(lc_trace_string(trace, calls[i].call), name) == 0 ? calls[i].count : 0;
    return total;
}

static void check_chrome(const LcTrace *trace, const char *facts)
{
    const guint64 *marks = trace->totals->n_marks_of;

    g_assert_cmpuint(marks[LC_TRACK_SLICES], ==, sum(facts, "[[,][BX]:"));
    g_assert_cmpuint(marks[LC_TRACK_SPANS], ==, sum(facts, "[[,][bnSTp]:"));
    g_assert_cmpuint(marks[LC_TRACK_OBJECTS], ==, sum(facts, "[[,][NO]:"));
    g_assert_cmpuint(marks[LC_TRACK_COUNTER], >=, sum(facts, "[[,]C:"));
    g_assert_cmpuint(trace->totals->n_events, >=, sum(facts, "[[,][iIRstf]:"));
    g_assert_cmpuint(trace->totals->n_events, <=, sum(facts, "[[,][iIRstf]:|bind_id x"));

    /* One of V8's records holds many samples. */
    g_assert_cmpuint(marks[LC_TRACK_SAMPLES], ==,
                     strstr(facts, "P:17") ? 1600 : sum(facts, "[[,]P:|samples="));
    if (strstr(facts, "keys with several s=0") != NULL && sum(facts, "[[,]t:") == 0)
        g_assert_cmpuint(trace->totals->n_messages, ==, sum(facts, "with s and f="));
}

static void check_ftrace(const LcTrace *trace, const char *facts)
{
    g_assert_cmpuint(trace->totals->n_events, ==, sum(facts, "event lines=") - sum(facts, "[[,][BECSF]:"));
    g_assert_cmpuint(count_calls(trace, "sched_switch"), ==, sum(facts, " sched_switch="));
    g_assert_cmpuint(count_calls(trace, "sched_wakeup"), ==, sum(facts, " sched_wakeup="));
    g_assert_cmpuint(trace->totals->n_marks_of[LC_TRACK_SPANS], ==, sum(facts, "[[,]S:"));
    g_assert_cmpuint(trace->totals->n_marks_of[LC_TRACK_COUNTER], ==, sum(facts, "[[,]C:"));
    if (count_calls(trace, "irq_handler_entry") == 0)
        g_assert_cmpuint(trace->totals->n_marks_of[LC_TRACK_SLICES], ==, sum(facts, " B="));
}

/* jq takes the clocks from the log's own lines. */
static void check_log(const char *path, const char *facts)
{
    const char *start = strstr(facts, "regex=") + strlen("regex=");
    g_autofree char *pattern =
        g_strndup(start, strstr(start, "; exec") ? (gsize)(strstr(start, "; exec") - start) : strlen(start));
    g_autofree char *counts = g_strndup(facts, (gsize)(strchr(facts, '|') - facts));
    g_auto(GStrv) executions = g_strsplit(counts, " / ", -1);

    lc_test_text("pattern", pattern);
    lc_test_text(
        "compare.jq",
        "($log | split(\"\\n\")) as $lines | ($hosts[0] | map(.name)) as $names | ($clocks[0] | "
        "INDEX(.event)) as $ours\n"
        "| map(($lines[.line - 1] | gsub(\"\\\\\\\\\"; \"\") | capture(\"(?<c>\\\\{ *\\\"[^}]*\\\\})\").c | "
        "fromjson) as $logged\n"
        "| ($names | map($logged[.] // 0 | tostring) | join(\",\")) == $ours[.event].vector) | unique[]");
    for (guint i = 0; executions[i] != NULL; i++) {
        g_autofree char *number = g_strdup_printf("%u", i + 1);
        g_autoptr(LcTrace) trace = lc_load(path, &(LcLoadOptions){.read = {pattern, number, NULL}}, NULL);

        lc_test_assert_warnings(trace, "");
        g_assert_cmpuint(trace->totals->n_processes, ==, sum(executions[i], "hosts="));
        g_assert_cmpuint(trace->totals->n_events, ==, sum(executions[i], "events="));
        lc_test_expect(0, "true\n",
                       "gzip -dcf '%s' >log; run() { lightcone \"$@\" log --pattern \"$(cat pattern)\" "
                       "--execution %s --format json; }; "
                       "run info --by-process >hosts; run clocks --vector >clocks; "
                       "run events | jq --rawfile log log --slurpfile hosts hosts --slurpfile clocks clocks "
                       "-f compare.jq",
                       path, number);
    }
}

static void check_hermes(const char *path, const LcTrace *trace, const char *facts)
{
    g_assert_cmpuint(trace->totals->n_events - trace->totals->n_messages, ==, sum(facts, "records="));
    lc_test_expect(0, "",
                   "f='%s'; lightcone normalize $f | cmp ${f%%/*}/normalized.json && "
                   "lightcone normalize --convert-number --add-record-num -o out - <$f && cmp out "
                   "${f%%/*}/normalized-both-flags.json",
                   path);
}

static void check_converts(const char *path, const char *format, const char *columns)
{
    lc_test_expect(0, "",
                   "rm -f copy; lightcone convert '%s' --to %s -o copy && lightcone %s '%s' >one && "
                   "lightcone %s copy | cmp one",
                   path, format, columns, path, columns);
}

static void check_sample(const char *path, const char *format, const char *facts)
{
    g_test_message("%s", path);
    if (strcmp(format, "shiviz") == 0) {
        check_log(path, facts);
        return;
    }
    if (strstr(facts, "cannot read it") != NULL) {
        lc_test_expect_problem(2, "CTF 2", "lightcone info '%s'", path);
        return;
    }

    g_autoptr(LcTrace) trace = lc_test_load(path);
    g_assert_true(lc_trace_is_complete(trace));
    g_assert_cmpstr(lc_trace_string(trace, trace->totals->format), ==, format);
    if (strcmp(format, "chrome") == 0)
        check_chrome(trace, facts);
    else if (strcmp(format, "ftrace") == 0)
        check_ftrace(trace, facts);
    else if (strcmp(format, "hermes") == 0)
        check_hermes(path, trace, facts);
    else
        g_assert_cmpuint(trace->totals->n_events, ==, sum(facts, " events="));
    if (trace->totals->n_events < 50000)
        check_converts(path, "chrome", "clocks --vector");
    if (strcmp(format, "ftrace") == 0) {
        check_converts(path, "systrace", "events");
        check_converts(path, "systrace", "marks");
    }
}

static void test_samples(gconstpointer format)
{
    const char *folder = lc_test_shared("traces");

    if (folder == NULL || !lc_test_has(HAVE_CTF || strcmp(format, "ctf") != 0, "jq"))
        return;

    g_auto(LcOutcome) list = lc_test_shell("grep '^%s/' '%s/SOURCES.tsv'", (const char *)format, folder);
    g_auto(GStrv) rows = g_strsplit(g_strchomp(list.out), "\n", -1);
    g_assert_cmpuint(g_strv_length(rows), >=, 2);
    for (GStrv row = rows; *row != NULL; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        g_autofree char *path = g_build_filename(folder, cells[0], NULL);

        check_sample(path, format, cells[6]);
    }
}

static void test_wrapped(void)
{
    lc_test_expect(
        0, "",
        "for f in traces/text/*; do lightcone clocks $f --vector >plain || exit; cp $f x; rm -f x.zip; zip "
        "-q x.zip x; tar czf x.tgz x; gzip <x >x.gz; tr '\\n' '\\r' <x >x.cr; { printf "
        "'\\357\\273\\277\\r\\n'; sed 's/$/\\r\\n\\r/' "
        "x; } >x.txt; for g in x.zip x.tgz x.gz x.txt x.cr; do lightcone clocks $g --vector | cmp plain && "
        "cat $g "
        "| lightcone clocks - --vector | cmp plain || exit; done; done");
    lc_test_expect(
        0, "nope\n",
        "zip -qj ring.zip traces/nope/ring/trace.*; lightcone info - <ring.zip | grep ^format | cut -f 2");
    lc_test_expect_problem(
        2, "wrapped more than 8 times",
        "for i in 1 2 3 4 5 6 7 8 9; do rm -f y.zip; zip -q y.zip x; mv y.zip x; done; lightcone info x");
    lc_test_expect_problem(
        3, "stdin: the file cannot be read",
        "seq 100000 | sed 's/.*/a-1 [000] &.0: e: x/' | gzip | head -c 150000 | lightcone info -");
    lc_test_expect_problem(2, "UTF-16", "printf '\\377\\376[\\0' | lightcone info -");
    lc_test_expect_problem(2, "a ShiViz or GoVector log; a scenario", "echo hello | lightcone info -");
    lc_test_expect_problem(
        2, "is not overwritten",
        "cp traces/text/lecture.txt a.svg; lightcone export traces/nope/ring a.svg -o a.svg");
}

static void test_several(void)
{
    lc_test_text("a.json",
                 "[{'ph':'s','id':1,'ts':10},{'ph':'s','id':2,'ts':11},{'ph':'f','id':2,'ts':15,'tid':1}]\n");
    lc_test_text("b.json",
                 "[{'ph':'f','id':1,'ts':12},{'ph':'s','id':2,'ts':13},{'ph':'f','id':2,'ts':14,'tid':1}]\n");
    lc_test_expect(0,
                   "1:0,5000,0:1\n"
                   "2:0,2000,0:0\n"
                   "3:0,4000,2:1\n",
                   "lightcone events a.json b.json a.json --where kind=recv --fields "
                   "event,start,partner_event" LC_COLUMNS("1-3"));
    lc_test_expect(0,
                   "key,value\n"
                   "format,shiviz+chrome+hermes+scenario+ftrace\n"
                   "program,\n",
                   "lightcone info traces/text | head -3 | tr '\\t' ,");
    lc_test_expect(
        0, "0\n",
        "lightcone info traces/mpi/farm traces/mpi/stencil traces/text/browser.json --format json >all; for "
        "t in traces/mpi/farm traces/mpi/stencil traces/text/browser.json; do lightcone info $t --format "
        "json; done >parts; for k in processes events messages collectives slices samples; do [ $(jq .$k "
        "all) = $(jq -s \"map(.$k) | add\" parts) ] || exit; done; jq .start all");
    lc_test_expect(
        0, "",
        "f='--fields kind,lamport,call,tag,size,line,duration'; lightcone events traces/mpi/stencil $f >one; "
        "lightcone events traces/mpi/farm traces/mpi/stencil -p 4-7 $f | cmp one");
    lc_test_expect(0, "before\n",
                   "lightcone export traces/mpi/farm traces/mpi/stencil traces/text/browser.json --axis "
                   "physical -o a.svg && lightcone order traces/mpi/farm traces/mpi/stencil 4:0 5:9");
}

static void test_categories(void)
{
    lc_test_expect(0, "5221\n0020\n",
                   "lightcone export traces/text/browser.json --axis physical -o all.svg; lightcone export "
                   "traces/text/browser.json --axis physical --categories=-input,-memory -o some.svg; for f "
                   "in all some; do for t in 'class=\"message\"' '>HandleClick<' '>Layout<' "
                   "'class=\"counter\"'; do grep -c \"$t\" $f.svg | tr -d '\\n'; done; echo; done");
    lc_test_expect(
        0, "VSync\n",
        "lightcone events traces/text/browser.json --categories render --fields call" LC_COLUMNS("1"));
}

static void test_cached(void)
{
    g_autoptr(GString) text = g_string_new("[");

    for (int i = 0; i < 130000; i++)
        g_string_append_printf(text,
                               "{'ph':'X','ts':%d,'dur':1,'tid':%d,'cat':'c','args':{'n':%d}},{'ph':'i','"
                               "name':'i%d','ts':%d,'args':{'n':%d}},\n",
                               i, i % 7, i, i % 99, i, i);
    lc_test_text("a.json", text->str);
    lc_test_expect(0, "1\n",
                   "run() { lightcone marks a.json $1 && lightcone events a.json $1; }; run --no-cache "
                   ">plain; run | cmp plain && run | cmp plain && lightcone cache | grep -c a.json");
    lc_test_expect(0, "",
                   "f=$(find . -name '*.cache'); for at in 1 3 5 7; do printf damage | dd of=$f bs=1 "
                   "seek=$(($(wc -c <$f) * at / 10)) conv=notrunc 2>/dev/null; done; { lightcone marks "
                   "a.json && lightcone events a.json; } | cmp plain");
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/import/wrapped", test_wrapped);
    lc_test_add("/import/several", test_several);
    lc_test_add("/import/categories", test_categories);
    lc_test_add("/import/cached", test_cached);
    for (const char *const *format = (const char *[]){"chrome", "ftrace", "ctf", "shiviz", "hermes", NULL};
         *format != NULL; format++) {
        g_autofree char *name = g_strconcat("/import/reference/", *format, NULL);

        lc_test_add_with(name, *format, test_samples);
    }
    return g_test_run();
}
