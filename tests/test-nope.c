/* Reading and writing sound NOPE traces. */
#include "support/lc-testing.h"

#include "analysis/lc-fields.h"
#include "trace/lc-pairs.h"

static const char *const references[] = {
    "arrays-5", "big-endian-medium-6", "farm-4", "minimum-no-source-7", "mixed-endian-8", "ring-4", "wrf-16"};

static void assert_field(const LcTrace *trace, const char *event, LcField field, const char *expected)
{
    g_auto(LcRecord) record = {.trace = trace};

    lc_record_seek(&record, lc_test_event(trace, event));

    g_autofree char *text = lc_value_to_string(lc_record_get(&record, field));
    g_assert_cmpstr(text, ==, expected);
}

static void test_reference(gconstpointer name)
{
    const char *folder = lc_test_shared("traces/nope");

    if (folder == NULL)
        return;
    lc_test_expect(0, "",
                   "gzip -dcf '%s/%s'.clocks.tsv* | sort >expected && lightcone clocks --vector '%s/%s' >got "
                   "&& sort got | diff - expected",
                   folder, (const char *)name, folder, (const char *)name);
    lc_test_expect(0, "", "lightcone convert '%s/%s' --to nope -o copy", folder, (const char *)name);

    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(LcTrace) original = lc_test_load(path);
    g_autoptr(LcTrace) copy = lc_test_load(lc_test_path("copy"));
    lc_test_assert_same_events(original, copy);
    g_assert_cmpuint(original->totals->n_unmatched_receives, ==, 0);
}

/* Spelled out byte by byte, so that reader and writer cannot share a mistake. */
static void test_every_field(void)
{
    /* clang-format off */
    static const char rank_0[] =
        "\0\0\0\x09" "\x7f" "\0\0\0\3" "app" "\0\0\0\5" "-a\0-b"
        "\0\0\0\1" "\0\0\0\2" "\0\0\0\3" "\0\0\0\4" "\0\0\0\5" "\0\0\0\6" "\0\0\0\1\0\0\0\2"
        "\4\3" "a.c"
        /* a blocking Ssend at line 70,000 */
        "\x82\xa5" "\0\1\x11\x70" "\x09" "\0\0\0\x10" "\0\0\0\1" "\0\0\0\7" "\0\0\0\x40" "\0\0\0\1" "\0\0\0\7" "\0\0\0\x40" "\0\0\0\x63" "\0\0\0\x55" "\0\0\0\x18"
        /* the monitor is switched, and then inspects an array */
        "\7\2" "\0\0\0\2" "\1" "\0\0\0\x20" "\1\2\3\4\5" "\0\0\0\0" "\0\0\0\0" "\0\0\0\x21" "\0" "\0\0\0\0"
        "\7\6" "\0\0\0\3" "\1" "\0\0\0\x30" "\0\0\0\0\0" "\0\0\0\x60" "\0\0\0\x0c" "\0\0\0\x31" "\3" "\0\0\0\x08" "\0\0\0\2" "\0\0\0\1"
        "\0\0\0\3\0\0\0\4" "\0\0\0\2\0\0\0\1" "\0\0\0\1\0\0\0\0" "\0\0\0\1\0\0\0\0" "u\0" "block\0"
        /* a probe that saw rank 1 */
        "\3\xad" "\0\0\0\4" "\1" "\0\0\0\x40" "\0\0\0\1" "\0\0\0\0" "\0\0\0\0" "\0\0\0\1" "\0\0\0\0" "\0\0\0\0" "\0\0\0\3" "\0\0\0\0" "\0\0\0\x41";
    static const char rank_1[] =
        "\1\0\0\0" "\xc6" "\0\0\0\0" "\0\0\0\0" "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" "\0\0\0\0\0\0\0\0"
        /* an Irecv from anyone with any tag, into too small a buffer */
        "\1\xa1" "\x05\0\0\0" "\xfe\xff\xff\xff" "\xff\xff\xff\xff" "\x20\0\0\0" "\0\0\0\0" "\7\0\0\0" "\x40\0\0\0" "\0\0\0\0" "\0\0\0\0" "\x19\0\0\0";
    /* clang-format on */

    lc_test_write(lc_test_path("run/trace.0"), rank_0, sizeof rank_0 - 1);
    lc_test_write(lc_test_path("run/TRACE_b.0001"), rank_1, sizeof rank_1);
    lc_test_expect(0,
                   "0:0,0,send,1,MPI_Ssend,16,24,8,1,1:0,7,64,,1,7,64,true,,,a.c,70000,9,99,58,\n"
                   "0:1,0,other,2,monitor_switch,32,33,1,,,,,,,,,false,,,a.c,2,1,,105,data_size=0 elements=0 "
                   "element_type=0 element_size=0 reserved=0102030405\n"
                   "0:2,0,other,3,array_inspection,48,49,1,,,,,,,,,false,,,a.c,3,1,,138,\"data_size=96 "
                   "elements=12 element_type=3 element_size=8 dimensions=2 "
                   "process_dimensions=1 array_size=3,4 process_array_size=2,1 distribution=1,0 "
                   "remainder=1,0 label_1=u label_2=block reserved=0000000000\"\n"
                   "0:3,0,test,4,MPI_Iprobe,64,65,1,1,,0,0,,1,0,0,false,,,a.c,4,1,3,219,\n"
                   "1:0,1,recv,2,MPI_Irecv,5,25,20,0,0:0,7,64,,-2,-1,32,false,both,truncated,,,,0,45,\n",
                   "lightcone events run --format csv | tail -n +2 | sed 's/,,,,,$//'");

    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path("run"));
    const char *const header[][2] = {
        {"program", "app"},    {"arguments", "-a -b"},     {"version", "9"},
        {"byte_order", "big"}, {"monitor_level", "traps"}, {"machine", "Parsytec"},
        {"storage", "3"},      {"buffer_size", "6"},       {"run_start", "4294967298"}};
    for (gsize i = 0; i < G_N_ELEMENTS(header); i++)
        g_assert_cmpstr(lc_pairs_get(lc_trace_process_properties(trace, 0), header[i][0], NULL), ==,
                        header[i][1]);
    g_assert_cmpstr(lc_pairs_get(lc_trace_process_properties(trace, 1), "byte_order", NULL), ==, "little");

    lc_test_expect(0, "", "lightcone convert run --to nope -o copy");
    g_autoptr(LcTrace) copy = lc_test_load(lc_test_path("copy"));
    lc_test_assert_same_events(trace, copy);
    g_assert_cmpstr(lc_pairs_get(lc_trace_process_properties(copy, 0), "run_start", NULL), ==, "4294967298");
}

static void test_every_status(void)
{
    g_autoptr(LcTrace) full = lc_test_load(lc_test_simulate("random", 3, 60));

    for (guint status = 0; status <= G_MAXUINT8; status++) {
        g_assert_true(lc_simulate_pattern("random", lc_test_path("run"), 3, 60, status, 7));

        g_autoptr(LcTrace) trace = lc_test_load(lc_test_path("run"));
        guint amount = status & 6;
        g_assert_true(lc_trace_is_complete(trace));
        g_assert_cmpuint(trace->totals->n_events, ==, full->totals->n_events);
        g_assert_cmpuint(trace->totals->has_time, ==, amount == 2 || amount == 6);
        g_assert_cmpuint(trace->totals->warnings[LC_CAUSE_PARTIAL_RUN].count, ==, status & 0x40 ? 0 : 3);
        for (LcEventId id = 0; id < trace->totals->n_events; id++) {
            LcEvent event;
            LcEvent expected;

            lc_trace_get_event(trace, id, &event);
            lc_trace_get_event(full, id, &expected);
            g_assert_cmpuint(lc_trace_lamport(trace, id), ==, lc_trace_lamport(full, id));
            g_assert_cmpint(event.size, ==, expected.size);
            g_assert_cmpint(event.line, ==, status & 0x20 ? expected.line : 0);
            g_assert_cmpint(event.start, ==, trace->totals->has_time ? expected.start : 0);
            g_assert_cmpint(event.duration, ==, amount == 6 ? expected.duration : 0);
        }
    }
}

static void test_wrapping_times(void)
{
    LcSimulator *run = lc_simulator_new(lc_test_path("run"), 1, LC_FULL_STATUS, "", "a.c");
    const gint64 steps[] = {G_MAXUINT32 - 2, -20, 3000000000, 3000000000};

    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
        lc_simulator_compute(run, 0, steps[i]);
        lc_simulator_probe(run, 0, 1);
    }
    lc_simulator_finish(run);

    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path("run"));
    assert_field(trace, "0:0", LC_FIELD_START, "4294967293");
    assert_field(trace, "0:0", LC_FIELD_END, "4294967299");
    assert_field(trace, "0:1", LC_FIELD_START, "4294967281");
    assert_field(trace, "0:2", LC_FIELD_START, "7294967289");
    assert_field(trace, "0:3", LC_FIELD_START, "10294967297");
}

static void test_broadcast(void)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_sample("big-endian"));

    assert_field(trace, "0:0", LC_FIELD_PARTNER_EVENT, "1:0,2:0,3:0");
    assert_field(trace, "3:0", LC_FIELD_PARTNER_EVENT, "0:0");
    g_assert_cmpuint(trace->totals->n_messages, ==, 6);
    g_assert_cmpuint(trace->totals->n_unmatched_sends, ==, 0);
}

static void test_containers(void)
{
    static const char *const forms[] = {"halo/",      "halo/trace.003", "plain.tar",
                                        "packed.tgz", "run.zip",        "trace.1"};
    g_autoptr(LcTrace) original = lc_test_load(lc_test_copy_sample("halo"));

    lc_test_expect(0, "",
                   "mkdir halo/trace.9 && mkfifo halo/trace.8 && touch halo/trace.000.bak halo/._trace.000 "
                   "&& cp -R halo Läufe && rm Läufe/trace.8 && "
                   "tar cf plain.tar halo && tar czf packed.tgz -C halo . && zip -qr run.zip Läufe && cp "
                   "run.zip trace.1");
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(LcTrace) trace = lc_test_load(lc_test_path(forms[i]));

        g_assert_true(lc_trace_is_complete(trace));
        lc_test_assert_same_events(original, trace);
    }
    lc_test_expect(0, "events\t120\n", "LC_ALL=C lightcone info run.zip | grep ^events");
}

static void test_many_processes(void)
{
    lc_test_simulate("reversed-ring", 100000, 200000);
    lc_test_expect(0, "processes\t100000\nmax_lamport\t200000\n",
                   "ulimit -n 1024 && lightcone info reversed-ring-100000 >out && grep -E "
                   "'^(processes|max_lamport)' out");
}

static void test_samples_are_current(void)
{
    lc_test_expect(0, "", "'" BUILD_FOLDER "/tests/make-samples' made && diff -r -x '*.c' made traces/nope");
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(references); i++) {
        g_autofree char *name = g_strconcat("/nope/reference/", references[i], NULL);
        lc_test_add_with(name, references[i], test_reference);
    }
    lc_test_add("/nope/every-field", test_every_field);
    lc_test_add("/nope/every-status", test_every_status);
    lc_test_add("/nope/wrapping-times", test_wrapping_times);
    lc_test_add("/nope/broadcast", test_broadcast);
    lc_test_add("/nope/containers", test_containers);
    lc_test_add("/nope/many-processes", test_many_processes);
    lc_test_add("/nope/samples-are-current", test_samples_are_current);
    return g_test_run();
}
