/* The kernel's text traces. */
#include "support/lc-mpi-testing.h"

static void check(const char *name, const char *messages, const char *warnings)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path(name));

    lc_test_assert_messages(trace, messages);
    lc_test_assert_warnings(trace, warnings);
}

static void test_columns(void)
{
    lc_test_text("a.txt", "capturing trace... done\n"
                          " Web Content-11  [000] 1.000001: e: a\n"
                          " a-b-12-13 (   11) [001] d..2 1.000002: e: b\n"
                          " kworker/0:1 [2]-14 (-----) [002] d..2. 1.000003: e: c\n"
                          " (sd-pam)-15     (-------) [003] ..... 1.000000004: e: d\n"
                          " <...>-16 [000] .... 2.5: sys_close(fd: 3)\n"
                          " <...>-16 [000] .... 2.6: sys_close -> 0x0\n"
                          "CPU:1 [LOST 5 EVENTS]\n");
    check("a.txt", "", "lost-events ");
    lc_test_expect(0,
                   "Web Content-11,e,1000001000\n"
                   "kworker/0:1 [2]-14,e,1000003000\n"
                   "(sd-pam)-15,e,1000000004\n"
                   "16,sys_close,2500000000\n"
                   "16,sys_close,2600000000\n"
                   "a-b-12-13,e,1000002000\n",
                   "lightcone events a.txt --fields process,call,start" LC_COLUMNS("1-3"));
    lc_test_expect(0, "\n\n\n\nWeb Content-11\n", "lightcone info a.txt --by-process" LC_COLUMNS("3"));
    lc_test_expect(0, "sys_close,100000000\n", "lightcone marks a.txt" LC_COLUMNS("4,6"));
    lc_test_expect_problem(3, "a.txt: line 9: a line is not understood: what is this",
                           "echo 'what is this' >>a.txt; lightcone info a.txt");
}

static void test_scheduler(void)
{
    lc_test_text("a.txt", " a-1 [000] d... 1.0: sched_waking: comm=b c pid=2 prio=120 target_cpu=001\n"
                          " a-1 [000] d... 1.1: sched_wakeup: comm=b c pid=2 prio=120 target_cpu=001\n"
                          " <idle>-0 [001] d... 1.2: sched_switch: prev_comm=swapper/1 prev_pid=0 "
                          "prev_prio=120 prev_state=R ==> next_comm=b c next_pid=2 next_prio=120\n"
                          " a-1 [000] d... 1.3: sched_process_fork: comm=a pid=1 child_comm=a child_pid=3\n"
                          " a-1 [000] d... 1.4: sched_wakeup_new: comm=a pid=3 prio=120 target_cpu=000\n"
                          " a-1 [000] d... 1.5: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 "
                          "prev_state=D ==> next_comm=a next_pid=3 next_prio=120\n"
                          " b c-2 [001] d.h. 1.6: sched_wakeup: comm=a pid=1 prio=120 target_cpu=001\n"
                          " b c-2 [001] d.h. 1.65: irq_handler_exit: irq=1 ret=handled\n"
                          " b c-2 [001] 1.7: sched_switch: b c:2 [120] R ==> a:1 [120]\n"
                          " a-1 [001] .... 1.8: binder_transaction: transaction=9 dest_node=1\n"
                          " a-3 [000] .... 1.9: binder_transaction_received: transaction=9\n"
                          " a-3 [000] 2.0: sched_switch: prev_comm=a prev_pid=3 prev_prio=120 prev_state=1 "
                          "next_comm=swapper/0 next_pid=0 next_prio=120\n");
    lc_test_expect(0,
                   "CPU 0\n"
                   "CPU 1\n"
                   "CPU 1 interrupts\n"
                   "a-1\n"
                   "b c-2\n"
                   "a-3\n",
                   "lightcone info a.txt --by-process" LC_COLUMNS("2"));
    check("a.txt", "2:0>3:4 3:0>4:0 3:2>5:0 3:5>5:1 ", "stray-end ");
    lc_test_expect(0,
                   "1,b c-2,1200000000\n"
                   "1,a-1,1700000000\n"
                   "3,uninterruptible,1500000000\n"
                   "3,runnable,1600000000\n"
                   "3,running,1700000000\n",
                   "lightcone marks a.txt -p 1,3" LC_COLUMNS("1,4,5"));
}

static void test_markers(void)
{
    lc_test_text("a.txt", " a-2 [000] .... 1.0: 0: B|1|outer|x=1;y=2|ui\n"
                          " a-2 [000] .... 1.1: print: B|1|Name<0><T7744962>\n"
                          " a-2 [000] .... 1.2: tracing_mark_write: E|||z=3\n"
                          " a-2 [000] .... 1.3: tracing_mark_write: B|1|Other<D-123>\n"
                          " a-2 [000] .... 1.4: tracing_mark_write: E|1\n"
                          " a-2 [000] .... 1.5: tracing_mark_write: E\n"
                          " a-2 [000] .... 1.6: tracing_mark_write: S|1|fetch|42\n"
                          " a-2 [000] .... 1.7: tracing_mark_write: T|1|fetch|42|half\n"
                          " a-2 [000] .... 1.8: tracing_mark_write: F|1|fetch|42\n"
                          " a-2 [000] .... 1.9: tracing_mark_write: C|1|depth|7\n"
                          " a-2 [000] .... 2.0: tracing_mark_write: hello\n");
    lc_test_expect(0,
                   "slice,outer,500000000,,ui,x=1 y=2\n"
                   "slice,Name,100000000,,,command=T argument=7744962 z=3\n"
                   "slice,Other,100000000,,,command=D argument=-123\n"
                   "span,fetch,200000000,,,id=42\n"
                   "span,fetch: half,0,,,step=half id=42\n"
                   "counter,depth,,7,,\n",
                   "lightcone marks a.txt" LC_COLUMNS("2,4,6-9"));
    lc_test_expect(0, "",
                   "lightcone convert a.txt --to systrace -o b.txt && for c in events marks; do lightcone $c "
                   "a.txt >one && lightcone $c b.txt | cmp one || exit; done");
    lc_test_expect(0,
                   "write: B|1|outer|x=1;y=2|ui\n"
                   "write: E|1\n",
                   "lightcone convert a.txt --to systrace --categories ui -o - | grep -o 'write: .*'");
    lc_test_expect(0,
                   "0,DispatchEvent,1100000,3400000,input,type=click\n"
                   "1,onClick,1400000,2500000,script,\n"
                   "2,Layout,2000000,1300000,render,nodes=214\n",
                   "lightcone convert traces/text/browser.json --to systrace -o - | lightcone marks - "
                   "--types slice -p 1" LC_COLUMNS("3-6,8,9"));
}

static void test_wrappers(void)
{
    lc_test_expect(0, "", "lightcone clocks traces/text/scheduler.txt >plain");
    lc_test_expect(0, "",
                   "{ echo '<html><script>'; echo 'var linuxPerfData = \"\\'; sed 's/$/\\\\n\\\\/' "
                   "traces/text/scheduler.txt; printf '%%s\\n' '\\n\";</script>'; } >a.html; lightcone "
                   "clocks a.html | cmp plain");
    lc_test_expect(0, "",
                   "{ echo '<!DOCTYPE html>'; echo '<script class=\"trace-data\">'; cat "
                   "traces/text/scheduler.txt; echo '</script>'; echo '<script "
                   "class=\"trace-data\">[{\"ph\":\"X\",\"ts\":1e8,\"dur\":1,\"tid\":200}]</script>'; } "
                   ">b.html; lightcone clocks b.html | cmp plain");
    lc_test_expect(0, "4\n", "lightcone info b.html | grep ^slices | cut -f 2");
    lc_test_expect(0, "",
                   "{ printf 'TRACE:\\nx\\234'; gzip -n <traces/text/scheduler.txt | tail -c +11 | head -c "
                   "-8; } >z; lightcone clocks z | cmp plain");
    lc_test_expect_problem(2, "not a trace in a known format",
                           "echo '<html>nothing</html>' >c.html; lightcone info c.html");
    lc_test_expect_problem(
        2, "a line is longer than 16 MiB",
        "{ cat traces/text/scheduler.txt; head -c 40000000 /dev/zero | tr '\\0' x; } | lightcone info -");
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/ftrace/columns", test_columns);
    lc_test_add("/ftrace/scheduler", test_scheduler);
    lc_test_add("/ftrace/markers", test_markers);
    lc_test_add("/ftrace/wrappers", test_wrappers);
    return g_test_run();
}
