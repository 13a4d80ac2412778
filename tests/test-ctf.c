/* CTF, from our own writer and from LTTng. */
#include "support/lc-ctf-writer.h"
#include "support/lc-mpi-testing.h"
#include "trace/lc-pairs.h"

static void check(const char *name, const char *messages, const char *warnings)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path(name));

    lc_test_assert_messages(trace, messages);
    lc_test_assert_warnings(trace, warnings);
}

static void write_host(const char *name, const char *more, const char *const *events)
{
    lc_ctf_write_metadata(lc_test_path(name), strchr(name, '/') ? strchr(name, '/') + 1 : name, more);
    for (guint cpu = 0; cpu < 2; cpu++) {
        LcCtfWriter *writer = lc_ctf_writer_new(lc_test_path(name), cpu);

        /* Each is "CPU TIME NAME VALUES". */
        for (const char *const *event = events; *event != NULL; event++) {
            char *rest;
            guint64 time = g_ascii_strtoull(*event + 2, &rest, 10);

            if (**event == (char)('0' + cpu))
                lc_ctf_writer_add(writer, time, "%s", rest + 1);
        }
        lc_ctf_writer_close(writer);
    }
}

static const char *const kernel[] = {"0 1 syscall_entry_read 3 255 8",
                                     "0 2 sched_wakeup b 2 20 1",
                                     "0 3 syscall_exit_read 8",
                                     "0 4 sched_switch a 1 20 1 swapper 0 20",
                                     "1 3 sched_switch swapper 0 20 0 b 2 20",
                                     "1 5 irq_handler_entry 9 disk",
                                     "1 6 sched_wakeup a 1 20 0",
                                     "1 7 irq_handler_exit 9 1",
                                     "0 8 sched_switch swapper 0 20 0 a 1 20",
                                     NULL};

static void test_kernel(void)
{
    write_host(
        "box",
        "callsite { name = \"sched_wakeup\"; func = \"wake\"; file = \"core.c\"; line = 39; ip = 0x40; };",
        kernel);
    lc_test_expect(0,
                   "CPU 0\n"
                   "CPU 1\n"
                   "CPU 1 interrupts\n"
                   "a-1\n"
                   "b-2\n",
                   "lightcone info box --by-process" LC_COLUMNS("2"));
    check("box", "2:1>3:3 3:1>4:0 ", "");
    lc_test_expect(
        0,
        "syscall_entry_read,5001000000,,,fd=3 buf=0xff count=8 cpu=0\n"
        "sched_wakeup,5002000000,core.c,39,comm=b tid=2 prio=20 target_cpu=1 cpu=0\n",
        "lightcone events box/cpu1 -p a-1 --lamport 1..2 --fields call,start,file,line,arguments" LC_COLUMNS(
            "1-5"));
    lc_test_expect(0,
                   "2,disk,2000000\n"
                   "3,read,2000000\n",
                   "lightcone marks box --types slice" LC_COLUMNS("1,4,6"));
    lc_test_expect(0,
                   "version,1.8\n"
                   "byte_order,little-endian\n"
                   "uuid,30313233-3435-3637-3839-616263646566\n"
                   "environment,hostname=box\n"
                   "clock,name=slow freq=1000 offset_s=5 absolute=TRUE\n"
                   "stream,cpu0 events=5\n"
                   "stream,cpu1 events=4\n",
                   "lightcone info box | sed -n '/^version/,$p' | tr '\\t' ,");
    lc_test_expect(0, "",
                   "lightcone clocks box >plain; tar czf box.tgz box; lightcone clocks box.tgz | cmp plain");
}

static void test_messages(void)
{
    write_host("run/one", "",
               (const char *[]){"0 1 inet_sock_local_out 10 20 24", "0 9 inet_sock_local_in 20 11 16",
                                "1 2 app:send 7", "1 3 app:send 8", NULL});
    write_host("run/two", "",
               (const char *[]){"0 4 inet_sock_local_in 10 20 24", "0 5 inet_sock_local_out 20 11 16",
                                "0 6 app:relay 7 70", "1 7 app:recv 70", NULL});
    check("run", "2:1>0:1 0:0>2:0 ", "");
    lc_test_expect(
        0,
        "1:0,2:2\n"
        "1:1,\n"
        "2:2,1:0,3:0\n"
        "3:0,2:2\n",
        "lightcone events run/one run/two --link app:send.id=app:relay.from --link app:relay.to=app:recv.id "
        "--where call~app --fields event,partner_event" LC_COLUMNS("1,2"));
    lc_test_expect_problem(2, "no event “app:recv” has a field “di”",
                           "lightcone info run --link app:send.id=app:recv.di");
    lc_test_expect_problem(2, "is not like SEND_EVENT.FIELD", "lightcone info run --link send=recv");
}

static void test_damage(void)
{
    write_host("box", "", kernel);
    lc_test_expect_problem(3, "a/cpu1: the stream has a wrong magic number",
                           "cp -R box a; printf x | dd of=a/cpu1 conv=notrunc; lightcone info a");
    lc_test_expect_problem(3, "b/cpu0: the stream has a wrong UUID",
                           "cp -R box b; printf x | dd of=b/cpu0 seek=9 bs=1 conv=notrunc; lightcone info b");
    lc_test_expect_problem(3, "c/cpu1: ", "cp -R box c; truncate -s 70 c/cpu1; lightcone info c");
    lc_test_expect(0,
                   "5\n"
                   "4\n"
                   "5\n",
                   "for f in a b c; do lightcone info $f | grep ^events | cut -f 2; done");
    /* The library's parser leaks on a syntax error. */
    lc_test_expect_problem(2, "box/",
                           "echo 'event {' >>box/metadata; ASAN_OPTIONS=detect_leaks=0 lightcone info box");
    lc_test_expect_problem(2, "CTF 2, which needs babeltrace 2.1",
                           "printf '\\036{}' >box/metadata; lightcone info box");
    write_host(
        "back", "",
        (const char *[]){"0 1 app:send 1", "0 5 app:send 2", "0 3 app:send 3", "0 6 app:send 4", NULL});
    check("back", "", "time-steps-back ");
}

static void test_growing(void)
{
    lc_ctf_write_metadata(lc_test_path("box"), "box", "");
    for (guint cpu = 0; cpu < 3; cpu++) {
        LcCtfWriter *writer = lc_ctf_writer_new(lc_test_path("box"), cpu);

        for (guint i = 0; i < 330000; i++)
            lc_ctf_writer_add(writer, i, "app:send %u", i);
        lc_ctf_writer_close(writer);

        /* Each load leaves a cache. */
        g_autoptr(LcTrace) trace = lc_load(lc_test_path("box"), &(LcLoadOptions){0}, NULL);
        g_assert_cmpuint(trace->totals->n_events, ==, (cpu + 1) * (guint64)330000);
        g_assert_cmpstr(
            lc_pairs_get(lc_trace_event_arguments(trace, trace->totals->n_events - 1), "id", NULL), ==,
            "329999");
    }
}

static void test_lttng(void)
{
    if (!lc_test_has(TRUE, "lttng-sessiond"))
        return;

    g_auto(LcOutcome) recording = lc_test_shell("sh '%s/tests/data/record-lttng'", SOURCE_FOLDER);
    if (recording.status == 77) {
        g_test_skip("this machine's own lttng-sessiond is running");
        return;
    }
    g_test_message("%s", recording.err);
    g_assert_cmpint(recording.status, ==, 0);
    lc_test_expect(0,
                   "1kindline\n"
                   "3recv15\n"
                   "3send11\n",
                   "lightcone events ust --link app:send.id=app:recv.id --where call~app: --fields kind,line "
                   "| sort | uniq -c | tr -d ' \\t'");
    lc_test_expect(
        0,
        "3\n"
        "0\n"
        "0\n",
        "lightcone info ust --link app:send.id=app:recv.id | grep -e ^messages -e ^unmatched | cut -f 2");
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/ctf/kernel", test_kernel);
    lc_test_add("/ctf/messages", test_messages);
    lc_test_add("/ctf/damage", test_damage);
    lc_test_add("/ctf/growing", test_growing);
    lc_test_add("/ctf/lttng", test_lttng);
    return g_test_run();
}
