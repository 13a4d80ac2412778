/* Chrome's trace-event JSON. */
#include "support/lc-mpi-testing.h"

static void check(const char *name, const char *messages, const char *warnings)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_path(name));

    lc_test_assert_messages(trace, messages);
    lc_test_assert_warnings(trace, warnings);
}

static void test_slices(void)
{
    lc_test_text(
        "a.json",
        "[{'ph':'X','name':'short','ts':100,'dur':1},{'ph':'X','name':'long','ts':100,'dur':5},\n"
        "{'ph':'X','name':'one','ts':110,'dur':1.05},{'ph':'X','name':'two','ts':111,'dur':1},\n"
        "{'ph':'B','name':'a','ts':120},{'ph':'E','ts':120},{'ph':'B','name':'b','ts':120,'args':{'x':1}},\n"
        "{'ph':'B','name':'c','ts':120},{'ph':'E','ts':121},{'ph':'E','ts':122,'args':{'y':[1,\n"
        " 2]}},{'ph':'E','ts':123},{'ph':'B','name':'open','ts':'124'},{'name':'no phase'},\n"
        "{'ph':'X','name':'late','ts':107,'dur':0,'cat':'x'},{'ph':'i','name':'end','ts':130},\n");
    check("a.json", "", "skipped-record stray-end ");
    lc_test_expect(0,
                   "0,long,0,5000,,\n"
                   "0,late,7000,0,x,\n"
                   "0,one,10000,1050,,\n"
                   "0,a,20000,0,,\n"
                   "0,b,20000,2000,,x=1 y=[1,2]\n"
                   "0,open,24000,6000,,\n"
                   "1,short,0,1000,,\n"
                   "1,two,11000,1000,,\n"
                   "1,c,20000,1000,,\n",
                   "lightcone marks a.json" LC_COLUMNS("3-6,8,9"));
    lc_test_text("b.json", "[{'ph':'i','ts':1700000000000000.001},{'ph':'i','ts':1700000000000000.004},{'ph':"
                           "'i','ts':1.7000000001e15}]\n");
    lc_test_expect(0,
                   "start\n"
                   "0\n"
                   "3\n",
                   "lightcone events b.json --fields start | head -3");
}

static void test_flows(void)
{
    lc_test_text(
        "a.json",
        "[{'ph':'X','name':'A','tid':1,'ts':0,'dur':10},{'ph':'X','name':'B','tid':1,'ts':10,'dur':10},\n"
        "{'ph':'f','id':1,'name':'renamed','tid':2,'ts':30},{'ph':'X','name':'C','tid':2,'ts':30,'dur':5},\n"
        "{'ph':'s','id':1,'name':'m','tid':1,'ts':10},{'ph':'s','id':1,'name':'m','tid':1,'ts':40},\n"
        "{'ph':'t','id':1,'tid':3,'ts':41},{'ph':'f','id':1,'tid':2,'ts':42,'bp':'e'},\n"
        "{'ph':'s','id':2,'tid':1,'ts':50},{'ph':'f','id':2,'scope':'other','tid':2,'ts':51},\n"
        "{'ph':'X','name':'D','tid':1,'ts':60,'dur':1,'bind_id':'0x9','flow_out':true},\n"
        "{'ph':'X','name':'E','tid':2,'ts':62,'dur':1,'bind_id':'0x9','flow_in':true},\n"
        "{'ph':'i','name':'F','tid':3,'ts':63,'bind_id':'0x9','flow_in':true}]\n");
    check("a.json", "0:0>1:0 2:0>1:1 0:3>1:3 0:1>2:0 0:3>2:1 ", "flow-without-start flow-without-end ");
    lc_test_expect(0,
                   "0:0,slice=B id=1\n"
                   "0:1,id=1\n"
                   "1:0,slice=C id=1\n",
                   "lightcone events a.json --lamport 1..2 --fields event,arguments" LC_COLUMNS("1,2"));
}

static void test_other_marks(void)
{
    lc_test_text(
        "a.json",
        "{'stackFrames':{'1':{'name':'main'},'2':{'name':'work','parent':1}},'otherData':{'version':'7'},'"
        "traceEvents':[\n"
        "{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'first'}},\n"
        "{'ph':'M','name':'thread_sort_index','pid':1,'tid':2,'args':{'sort_index':-1}},\n"
        "{'ph':'M','name':'process_name','pid':1,'args':{'name':'app'}},\n"
        "{'ph':'M','name':'thread_name','pid':1,'tid':9,'args':{'name':'empty'}},\n"
        "{'ph':'b','name':'load','cat':'net','id2':{'local':'0x1'},'pid':1,'tid':1,'ts':0},\n"
        "{'ph':'b','name':'load','cat':'net','id2':{'local':'0x1'},'pid':'gpu','tid':'queue','ts':1},\n"
        "{'ph':'e','name':'load','cat':'net','id2':{'local':'0x1'},'pid':1,'tid':2,'ts':2},\n"
        "{'ph':'S','name':'old','id':1,'pid':1,'tid':1,'ts':3},{'ph':'T','name':'old','id':1,'pid':1,'tid':1,"
        "'ts':4,'args':{'step':'x'}},\n"
        "{'ph':'F','name':'old','id':1,'pid':1,'tid':1,'ts':5},\n"
        "{'ph':'N','name':'Layer','id':'0xa','pid':1,'tid':2,'ts':0},{'ph':'D','name':'Layer','id':'0xa','"
        "pid':1,'tid':2,'ts':4},\n"
        "{'ph':'O','name':'Tree','id':'0xb','pid':1,'tid':2,'ts':1,'args':{'snapshot':{'root':{'id_ref':'0xa'"
        "}}}},\n"
        "{'ph':'C','name':'heap','pid':1,'tid':2,'ts':1,'args':{'used':1.5,'free':'2'}},\n"
        "{'ph':'P','name':'Profile','id':'0x2','pid':1,'tid':1,'ts':6,'args':{'data':{'startTime':6}}},\n"
        "{'ph':'P','name':'ProfileChunk','id':'0x2','pid':1,'tid':7,'ts':9,'args':{'data':{'cpuProfile':\n"
        "{'nodes':[{'id':1,'callFrame':{'functionName':'js'}}],'samples':[1,1]},'timeDeltas':[1,2]}}}],\n"
        "'samples':[{'tid':2,'ts':8,'name':'cycles','sf':2}]}\n");
    lc_test_expect(0,
                   "first,app 1\n"
                   "thread 1,app 1\n"
                   "queue,gpu\n",
                   "lightcone info a.json --by-process" LC_COLUMNS("2,3"));
    lc_test_expect(
        0,
        "0,object,Layer,0,4000,,id=0xa\n"
        "0,object,Tree,1000,0,,id=0xb snapshot={\"root\":{\"id_ref\":\"0xa\"}} refers_to=Layer 0xa\n"
        "0,sample,work,8000,0,,stack=work\\nmain\n"
        "0,counter,heap.used,1000,,1.5,\n"
        "0,counter,heap.free,1000,,2,\n"
        "1,span,load,0,2000,,id=0x1\n"
        "1,span,old,3000,2000,,id=1\n"
        "1,span,old: x,4000,0,,id=1 step=x\n"
        "1,sample,js,7000,0,,stack=js\n"
        "1,sample,js,9000,0,,stack=js\n"
        "2,span,load,1000,8000,,id=0x1\n",
        "lightcone marks a.json" LC_COLUMNS("1,2,4-7,9"));
    lc_test_expect(0, "7\n", "lightcone info a.json | grep ^version | cut -f 2");
    lc_test_expect(0,
                   "1\n"
                   "2\n",
                   "lightcone marks a.json --categories net" LC_COLUMNS("1"));
    lc_test_expect(1, "0\n", "lightcone marks a.json --categories=-net | grep -c load");
    lc_test_expect_problem(2, "not one of net", "lightcone marks a.json --categories nett");
}

static void test_kernel_inside(void)
{
    lc_test_text("a.json",
                 "{'traceEvents':[{'ph':'X','name':'user','pid':5,'tid':6,'ts':2000000,'dur':10}],'"
                 "systemTraceEvents':\n"
                 "'# tracer: nop\\n a-5 [000] .... 7.0: tracing_mark_write: trace_event_clock_sync: "
                 "parent_ts=2.0\\n b-6 [000] .... 7.000005: kmalloc: x\\n'}\n");
    lc_test_expect(0, "thread 6,5000\n",
                   "lightcone events a.json --where call=kmalloc --fields process,start" LC_COLUMNS("1,2"));
}

static void test_damage(void)
{
    static const char *const damaged[] = {
        "'name':'a\\q'", "'name':'a\xff'", "'name':'a\\'", "'name':'a\\','x':1",
        "'name':'a'b'",  "'args':{'x':1",  "'name':"};

    /* In a file of many chunks, all but the one event load. */
    for (gsize i = 0; i < G_N_ELEMENTS(damaged); i++) {
        g_autoptr(GString) text = g_string_new("{'traceEvents':[");
        gsize offset = 0;

        for (int k = 0; k < 20000; k++) {
            offset = k == 9000 ? text->len : offset;
            g_string_append_printf(text, "{'ph':'i','ts':%d,%s},", k,
                                   k == 9000 ? damaged[i]
                                   : k % 3   ? "'name':'},{\\'ph\\':'"
                                             : "'args':{'list':[{},{'name':1}]}");
        }

        g_autoptr(LcTrace) trace =
            lc_test_load(lc_test_text("a.json", g_string_append(text, "{'ph':'i','ts':1}]}")->str));
        g_test_message("%s", damaged[i]);
        g_assert_cmpuint(trace->totals->n_events, ==, 20000);
        lc_test_assert_warnings(trace, "bad-json ");
        g_assert_cmpint(trace->totals->warnings[LC_CAUSE_BAD_JSON].offset, ==, (gint64)offset);
    }
    lc_test_text("cut.json", "{'traceEvents':[{'ph':'i','ts':1},{'ph':'i','ts':2},{'ph':'i','t\n");
    lc_test_expect_problem(3, "cut.json: offset 52: the file is cut off", "lightcone info cut.json");
    lc_test_expect(0,
                   "0:0\n"
                   "0:1\n",
                   "lightcone clocks cut.json" LC_COLUMNS("1"));
    lc_test_text("other.json", "{'name':'some package'}\n");
    lc_test_expect_problem(2, "Chrome trace-event JSON; ftrace", "lightcone info other.json");
}

static void test_empty(void)
{
    lc_test_text("a.json", "{'traceEvents':[]}\n");
    lc_test_text("b.json", "[\n");
    lc_test_expect(0, NULL,
                   "for f in a b; do for c in info events marks 'clocks --vector'; do lightcone $c $f.json "
                   "|| exit; done; done");
    lc_test_expect(0, "", "for t in svg png dot graphml; do lightcone export a.json -o a.$t || exit; done");
    lc_test_expect(0, NULL,
                   "for t in chrome systrace shiviz; do lightcone convert a.json --to $t -o $t && lightcone "
                   "info $t || exit; done");
    lc_test_expect_problem(2, "the trace is empty", "lightcone cone a.json 0:0");
}

static void test_writing(void)
{
    lc_test_expect(0, "8\n",
                   "lightcone convert traces/nope/ring --to chrome -o ring.json && jq -c '[.traceEvents[] | "
                   "select(.ph == \"s\")] | length' ring.json");
    lc_test_expect(
        0, "4 1,2,1,0\n",
        "jq -r '.traceEvents[].args | select(.event == \"2:0\") | \"\\(.lamport) \\(.vector)\"' ring.json");
    lc_test_expect_problem(2, "exists already",
                           "lightcone convert traces/nope/ring --to chrome -o ring.json");
    lc_test_expect_problem(0, "such as a collective's",
                           "lightcone convert traces/mpi/stencil --to chrome -o - >/dev/null");
    lc_test_expect(0,
                   "slice,Layout\n"
                   "object,Layer\n"
                   "object,Layer\n",
                   "lightcone convert traces/text/browser.json --to chrome --categories render -p 1 -o - | "
                   "lightcone marks -" LC_COLUMNS("2,4"));
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/chrome/slices", test_slices);
    lc_test_add("/chrome/flows", test_flows);
    lc_test_add("/chrome/other-marks", test_other_marks);
    lc_test_add("/chrome/kernel-inside", test_kernel_inside);
    lc_test_add("/chrome/damage", test_damage);
    lc_test_add("/chrome/empty", test_empty);
    lc_test_add("/chrome/writing", test_writing);
    return g_test_run();
}
