/* The walk becomes a program that copies and merges vectors. It is run once for each band of the
 * processes that are asked about, on all processors. */
#include "clocks/lc-knowledge.h"

#include "base/lc-parallel.h"

#include <sys/mman.h>

#define LARGEST_PAGE 65536
#define LANES 16
#define WIDEST_BAND 256
#define BYTES_PER_WORKER ((guint64)128 << 20)
#define NONE G_MAXUINT32

typedef enum { MERGE, COPY, CLEAR, ASK } Code;

/* Slot p is the vector of process p. */
typedef struct {
    guint32 code : 2;
    guint32 target : 30; /* a slot; for ASK, the column */
    guint32 source;
    guint32 number; /* for COPY, the source's own entry; for ASK, the question */
} Instruction;

typedef struct {
    const LcWalk *walk;
    LcQuestion *questions;
    guint32 n_questions;
    guint32 *marks;   /* by node: at first 1 + its last question, and then its slot */
    guint32 *earlier; /* by question: likewise, for the same event */
    guint32 *columns; /* by process, or NONE */
    guint32 n_columns;
    guint32 width;
    GArray *uses; /* by slot: how many merges are to come */
    GArray *spare;
    Instruction *program;
    gsize length;
    LcProgress *progress;
} Machine;

static inline void emit(Machine *machine, Code code, guint32 target, guint32 source, guint32 number)
{
    machine->program[machine->length++] = (Instruction){code & 3, target & 0x3fffffff, source, number};
}

static inline guint32 take_slot(const Machine *machine, guint32 n_uses)
{
    GArray *spare = machine->spare;
    guint32 slot = spare->len > 0 ? g_array_index(spare, guint32, --spare->len)
                                  : g_array_set_size(machine->uses, machine->uses->len + 1)->len - 1;

    g_array_index(machine->uses, guint32, slot) = n_uses;
    return slot;
}

static inline void merge_from(Machine *machine, guint32 target, guint32 cause)
{
    guint32 slot = machine->marks[cause];

    emit(machine, MERGE, target, slot, 0);
    if (--g_array_index(machine->uses, guint32, slot) == 0)
        g_array_append_val(machine->spare, slot);
}

static void compile(Machine *machine)
{
    const LcWalk *walk = machine->walk;
    const LcTrace *trace = walk->trace;
    LcMap extra_uses = {0};
    LcMap met = {0};

    for (guint i = 0; i < walk->extras->len; i++) {
        guint32 from = g_array_index(walk->extras, LcEdge, i).from;

        lc_map_set(&extra_uses, from, lc_map_get(&extra_uses, from) + 1);
    }
    for (guint32 i = 0; i < walk->count; i++) {
        guint32 node = walk->nodes[i];
        LcLinks causes = lc_trace_links(trace, node, LC_PAST);
        guint32 n_extra = (guint32)lc_map_get(&extra_uses, node);
        guint32 n_uses = lc_trace_links(trace, node, LC_FUTURE).count + n_extra;
        gboolean is_event = lc_trace_is_event(trace, node);
        guint32 own =
            is_event ? lc_trace_process_of(trace, node) : (machine->marks[node] = take_slot(machine, n_uses));

        if (!is_event)
            emit(machine, CLEAR, own, 0, 0);
        for (guint32 k = 0; k < causes.count; k++)
            merge_from(machine, own, lc_links_at(&causes, k));
        LC_WALK_FOR_EACH_EXTRA(edge, walk, node)
        {
            if (lc_map_get(&met, edge->from))
                merge_from(machine, own, edge->from);
        }
        if (!is_event)
            continue;

        guint32 count = node - trace->processes[own].first_event + 1;
        for (guint32 next = machine->marks[node]; next != 0; next = machine->earlier[next - 1]) {
            LcQuestion *question = &machine->questions[next - 1];

            if (question->process == own)
                question->count = count;
            else
                emit(machine, ASK, machine->columns[question->process], own, next - 1);
        }
        if (n_uses > 0)
            emit(machine, COPY, machine->marks[node] = take_slot(machine, n_uses), own, count);
        if (n_extra > 0)
            lc_map_set(&met, node, TRUE);
    }
    lc_map_clear(&extra_uses, NULL);
    lc_map_clear(&met, NULL);
}

/* Fresh pages cost as much as compiling, so a second task asks for the program's meanwhile. */
static void prepare(gsize task, guint worker G_GNUC_UNUSED, gpointer data)
{
    Machine *machine = data;
    const LcQuestion *questions = machine->questions;

    if (task == 1) {
        char *start = (char *)machine->program;

        (void)madvise(start - (guintptr)start % LARGEST_PAGE + LARGEST_PAGE,
                      (gsize)machine->walk->count * sizeof(Instruction) / LARGEST_PAGE * LARGEST_PAGE,
                      MADV_POPULATE_WRITE);
        return;
    }
    for (guint32 i = 0; i < machine->n_questions; i++) {
        __builtin_prefetch(&machine->marks[questions[MIN(i + 16, machine->n_questions - 1)].event]);
        machine->earlier[i] = machine->marks[questions[i].event];
        machine->marks[questions[i].event] = i + 1;
        if (machine->columns[questions[i].process] == NONE)
            machine->columns[questions[i].process] = machine->n_columns++;
    }
    compile(machine);
}

LC_SIMD static void run_band(gsize band, guint worker G_GNUC_UNUSED, gpointer data)
{
    const Machine *machine = data;
    gsize width = machine->width;
    guint32 first = (guint32)(band * width);

    if (!lc_progress_advance(machine->progress, 1))
        return;

    guint32 *slots = g_aligned_alloc0(machine->uses->len * width, sizeof *slots, 64);
    for (const Instruction *at = machine->program; at < machine->program + machine->length; at++) {
        const guint32 *source = slots + at->source * width;

        if (at->code == ASK) {
            if (at->target - first < width)
                machine->questions[at->number].count = source[at->target - first];
            continue;
        }

        guint32 *target = slots + at->target * width;
        guint32 keeps = at->code == MERGE ? G_MAXUINT32 : 0;
        guint32 takes = at->code == CLEAR ? 0 : G_MAXUINT32;
        for (gsize k = 0; k < width; k += LANES) {
#pragma GCC ivdep
#pragma GCC unroll 1
            for (gsize lane = k; lane < k + LANES; lane++)
                target[lane] = MAX(target[lane] & keeps, source[lane] & takes);
        }
        if (at->code == COPY && machine->columns[at->source] - first < width)
            target[machine->columns[at->source] - first] = at->number;
    }
    g_aligned_free(slots);
}

static guint64 count_edges(const LcTrace *trace)
{
    return lc_trace_n_nodes(trace) + trace->sections[LC_SECTION_CAUSE_LISTS].size / sizeof(guint32);
}

gboolean lc_knowledge_answer(const LcWalk *walk, LcQuestion *questions, guint32 count, LcProgress *progress,
                             GError **error)
{
    const LcTrace *trace = walk->trace;
    guint32 n_processes = trace->totals->n_processes;
    g_autoptr(LcArena) arena = lc_arena_new();
    g_autofree guint32 *columns =
        memset(g_new(guint32, n_processes + 1), 0xff, (n_processes + 1) * sizeof(guint32));
    g_autoptr(GArray) uses = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), n_processes);
    g_autoptr(GArray) spare = g_array_new(FALSE, FALSE, sizeof(guint32));
    Machine machine = {.walk = walk,
                       .questions = questions,
                       .n_questions = count,
                       .columns = columns,
                       .uses = uses,
                       .spare = spare,
                       .progress = progress};
    guint64 longest = count_edges(trace) + walk->extras->len + lc_trace_n_nodes(trace) + count;

    if (count == 0)
        return TRUE;
    if ((machine.marks = lc_arena_alloc(arena, lc_trace_n_nodes(trace) * sizeof(guint32), error)) == NULL ||
        (machine.earlier = lc_arena_alloc(arena, count * sizeof(guint32), error)) == NULL ||
        (machine.program = lc_arena_alloc(arena, longest * sizeof(Instruction), error)) == NULL)
        return FALSE;
    lc_parallel_for(2, prepare, &machine);

    guint64 affordable = BYTES_PER_WORKER / sizeof(guint32) / uses->len;
    guint64 share = (machine.n_columns + lc_parallel_workers() - 1) / lc_parallel_workers();
    machine.width = (guint32)LC_ROUND_UP(CLAMP(MIN(affordable, share), 1, WIDEST_BAND), LANES);

    gsize n_bands = (machine.n_columns + machine.width - 1) / machine.width;
    lc_progress_begin(progress, _("Computing clocks"), n_bands);
    lc_parallel_for(n_bands, run_band, &machine);
    return lc_progress_check(progress, error);
}
