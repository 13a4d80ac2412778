#include "timeline/lc-kernel.h"

#include "base/lc-sort.h"

typedef struct {
    gint32 tid;
    gint32 tgid;
    gint16 cpu; /* of an idle thread */
    guint32 line;
    LcStringId name;
    gint64 named_at;
    LcStringId label; /* in the end: its name with its id */
    gboolean is_in_call;

    /* For the pass through all changes. */
    LcItem state;
    GArray *wakers; /* of LcItemRef */
    gboolean awaits_wakeup;
} Thread;

typedef struct {
    gint64 time;
    gint32 tid;
} Run;

typedef struct {
    Thread idle;
    guint32 interrupt_line;
    guint n_interrupts; /* that it is in */
    gint32 first_tid;
    GArray *runs;
} Cpu;

typedef struct {
    gint64 time;
    Thread *thread;
    Thread *leaving; /* in a switch */
    LcItemRef ref;
    guint8 type;
    char state;
} Change;

struct LcKernel {
    LcTimeline *timeline;
    char *file;
    char *host;
    gboolean joins_user_threads;
    guint32 scope;
    LcStringId category;
    LcMap threads;
    LcMap cpus;
    LcMap streams;
    GArray *changes;
};

LcKernelType lc_kernel_type_of(const char *name, gsize size)
{
#define ROW(text, type)                          \
    {                                            \
        text, sizeof(text) - 1, LC_KERNEL_##type \
    }
    static const struct {
        const char *name;
        gsize size;
        LcKernelType type;
    } types[] = {
        ROW("sched_switch", SWITCH),
        ROW("sched_waking", WAKING),
        ROW("sched_wakeup", WAKEUP),
        ROW("sched_wakeup_new", WAKEUP),
        ROW("sched_process_fork", FORK),
        ROW("irq_handler_entry", INTERRUPT_ENTRY),
        ROW("irq_handler_exit", INTERRUPT_EXIT),
        ROW("softirq_entry", INTERRUPT_ENTRY),
        ROW("softirq_exit", INTERRUPT_EXIT),
        ROW("irq_softirq_entry", INTERRUPT_ENTRY),
        ROW("irq_softirq_exit", INTERRUPT_EXIT),
        ROW("hrtimer_expire_entry", INTERRUPT_ENTRY),
        ROW("hrtimer_expire_exit", INTERRUPT_EXIT),
        ROW("timer_hrtimer_expire_entry", INTERRUPT_ENTRY),
        ROW("timer_hrtimer_expire_exit", INTERRUPT_EXIT),
        ROW("ipi_entry", INTERRUPT_ENTRY),
        ROW("ipi_exit", INTERRUPT_EXIT),
    };
    const char *colon = memchr(name, ':', size);

    /* perf puts the subsystem in front. */
    size -= colon ? (gsize)(colon + 1 - name) : 0;
    name = colon ? colon + 1 : name;
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].size == size && memcmp(types[i].name, name, size) == 0)
            return types[i].type;
    }
    return LC_KERNEL_PLAIN;
}

/* The higher bits differ between kernels; a lone one from 256 up says that the task was preempted. */
char lc_kernel_state_letter(gint64 bits)
{
    return (char)(bits & 1     ? 'S'
                  : bits & 2   ? 'D'
                  : bits & 12  ? 'T'
                  : bits & 112 ? 'X'
                  : bits & 128 ? 'S'
                               : 'R');
}

static Cpu *find_cpu(LcKernel *kernel, gint16 number)
{
    Cpu *cpu = lc_map_get_pointer(&kernel->cpus, (guint64)number);

    if (cpu == NULL) {
        cpu = g_new(Cpu, 1);
        *cpu = (Cpu){.idle = {.tgid = LC_UNKNOWN_ID,
                              .cpu = number,
                              .line = lc_timeline_add_line(kernel->timeline, kernel->file)},
                     .interrupt_line = lc_timeline_add_line(kernel->timeline, kernel->file),
                     .first_tid = LC_UNKNOWN_ID,
                     .runs = g_array_new(FALSE, FALSE, sizeof(Run))};
        lc_map_set_pointer(&kernel->cpus, (guint64)number, cpu);
    }
    return cpu;
}

/* Thread 0 is another on each CPU. */
static Thread *find_thread(LcKernel *kernel, gint32 tid, gint16 cpu)
{
    Thread *thread =
        tid <= 0 ? &find_cpu(kernel, MAX(cpu, 0))->idle : lc_map_get_pointer(&kernel->threads, (guint64)tid);

    if (thread == NULL) {
        guint64 joined =
            kernel->joins_user_threads ? lc_map_take(&kernel->timeline->user_threads, (guint64)tid) : 0;

        thread = g_new(Thread, 1);
        *thread = (Thread){.tid = tid,
                           .tgid = LC_UNKNOWN_ID,
                           .line = joined ? (guint32)joined - 1
                                          : lc_timeline_add_line(kernel->timeline, kernel->file),
                           .named_at = G_MININT64};
        lc_map_set_pointer(&kernel->threads, (guint64)tid, thread);
        if (kernel->joins_user_threads && !joined)
            lc_map_set(&kernel->timeline->kernel_threads, (guint64)tid, (guint64)thread->line + 1);
    }
    return thread;
}

static inline void name_thread(Thread *thread, LcStringId name, gint64 time)
{
    if (name != 0 && time >= thread->named_at) {
        thread->name = name;
        thread->named_at = time;
    }
}

static gint32 find_running(const Cpu *cpu, gint64 time)
{
    const Run *runs = (const Run *)cpu->runs->data;
    guint high = cpu->runs->len;

    for (guint low = high > 0 && runs[high - 1].time <= time ? high : 0; low < high;) {
        guint middle = low + (high - low) / 2;

        if (runs[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return high > 0 ? runs[high - 1].tid : cpu->first_tid;
}

void lc_kernel_set_first_thread(LcKernel *kernel, gint16 cpu, gint32 tid)
{
    if (cpu >= 0 && find_cpu(kernel, cpu)->runs->len == 0)
        find_cpu(kernel, cpu)->first_tid = tid;
}

static guint32 find_stream(LcKernel *kernel, LcStringId name)
{
    guint64 line = lc_map_get(&kernel->streams, name);

    if (line == 0) {
        line = (guint64)lc_timeline_add_line(kernel->timeline, kernel->file) + 1;

        lc_timeline_name_line(kernel->timeline, (guint32)line - 1,
                              lc_builder_string(kernel->timeline->builder, name), kernel->host,
                              (gint64[LC_N_SORT_KEYS]){kernel->scope});
        lc_map_set(&kernel->streams, name, line);
    }
    return (guint32)line - 1;
}

static void add_bound(const LcKernel *kernel, guint32 line, LcItemType type, const LcKernelRecord *record)
{
    lc_timeline_add(kernel->timeline, line,
                    &(LcItem){.time = record->item.time,
                              .type = type & 15,
                              .category = kernel->category,
                              .name = record->other_name ? record->other_name : record->item.name});
}

/* Returns whether the record belongs to an interrupt. */
static gboolean follow_interrupts(LcKernel *kernel, Cpu *cpu, const LcKernelRecord *record)
{
    if (record->type == LC_KERNEL_SWITCH) {
        /* No switch happens within an interrupt, so its exit was lost. */
        for (; cpu->n_interrupts > 0; cpu->n_interrupts--)
            add_bound(kernel, cpu->interrupt_line, LC_ITEM_END, record);
        return FALSE;
    }
    if (record->type == LC_KERNEL_INTERRUPT_ENTRY) {
        cpu->n_interrupts++;
        add_bound(kernel, cpu->interrupt_line, LC_ITEM_BEGIN, record);
    } else if (record->type == LC_KERNEL_INTERRUPT_EXIT) {
        cpu->n_interrupts -= cpu->n_interrupts > 0;
        add_bound(kernel, cpu->interrupt_line, LC_ITEM_END, record);
        return TRUE;
    }
    return record->type == LC_KERNEL_INTERRUPT_ENTRY ||
           (record->context == LC_CONTEXT_UNKNOWN ? cpu->n_interrupts > 0
                                                  : record->context == LC_CONTEXT_INTERRUPT);
}

/* A trace begins inside some calls, so an exit without an entry is nothing to warn of. */
static void follow_calls(const LcKernel *kernel, Thread *thread, const LcKernelRecord *record)
{
    if (thread->is_in_call)
        add_bound(kernel, thread->line, LC_ITEM_END, record);
    thread->is_in_call = record->type == LC_KERNEL_CALL_ENTRY;
    if (thread->is_in_call)
        add_bound(kernel, thread->line, LC_ITEM_BEGIN, record);
}

LcItemRef lc_kernel_add(LcKernel *kernel, const LcKernelRecord *record, LcStringId stream)
{
    LcTimeline *timeline = kernel->timeline;
    const LcItem *item = &record->item;
    Cpu *cpu = record->cpu >= 0 ? find_cpu(kernel, record->cpu) : NULL;
    gint32 tid = record->tid == LC_UNKNOWN_ID && cpu != NULL ? find_running(cpu, item->time) : record->tid;
    Thread *thread = cpu != NULL || tid > 0 ? find_thread(kernel, tid, record->cpu) : NULL;
    gboolean is_scheduling =
        record->type >= LC_KERNEL_SWITCH && record->type <= LC_KERNEL_FORK && record->other >= 0;
    Thread *other = is_scheduling ? find_thread(kernel, record->other, record->cpu) : NULL;
    guint32 line = thread ? thread->line : find_stream(kernel, stream);

    if (thread != NULL) {
        name_thread(thread, record->name, item->time);
        thread->tgid = record->tgid > 0 ? record->tgid : thread->tgid;
    }
    if (item->type == LC_ITEM_EVENT && cpu != NULL && follow_interrupts(kernel, cpu, record))
        line = cpu->interrupt_line;
    else if (thread != NULL && record->type >= LC_KERNEL_CALL_ENTRY)
        follow_calls(kernel, thread, record);
    if (item->type == LC_ITEM_COUNT) {
        lc_timeline_add_count(timeline, line, record->key + kernel->scope, item);
        return (LcItemRef){0};
    }

    gboolean switches = other != NULL && record->type == LC_KERNEL_SWITCH;
    LcItemRef ref = lc_timeline_add(timeline, switches ? other->line : line, item);
    if (record->role != LC_ROLE_NONE)
        lc_timeline_give_role(timeline, ref, record->role,
                              record->key + (record->is_key_shared ? 0 : kernel->scope));
    if (other != NULL) {
        Change change = {item->time, other, switches ? thread : NULL, ref, record->type, record->state};

        name_thread(other, record->other_name, item->time);
        g_array_append_val(kernel->changes, change);
    }
    if (switches && cpu != NULL)
        g_array_append_vals(cpu->runs, &(Run){item->time, record->other}, 1);
    return ref;
}

/* A `name` of 0 is no state: the thread has ended. */
static void set_state(const LcKernel *kernel, Thread *thread, LcStringId name, gint64 time)
{
    if (thread->tid == 0 || thread->state.name == name)
        return;
    if (thread->state.name != 0) {
        thread->state.duration = time == G_MAXINT64 ? LC_OPEN_END : time - thread->state.time;
        lc_timeline_add(kernel->timeline, thread->line, &thread->state);
    }
    thread->state = (LcItem){.time = time, .type = LC_ITEM_STATE, .name = name};
}

static void wake(const LcKernel *kernel, const Change *change, const LcStringId *states)
{
    Thread *thread = change->thread;
    gboolean is_repeat = change->type == LC_KERNEL_WAKEUP && thread->awaits_wakeup;

    thread->awaits_wakeup = change->type != LC_KERNEL_WAKEUP;
    if (thread->state.name != states[LC_RUNNING])
        set_state(kernel, thread, states[LC_RUNNABLE], change->time);
    if (is_repeat || thread->tid == 0)
        return;
    if (thread->wakers == NULL)
        thread->wakers = g_array_new(FALSE, FALSE, sizeof(LcItemRef));
    g_array_append_val(thread->wakers, change->ref);

    LcItem *item = lc_timeline_item(kernel->timeline, change->ref);
    item->kind = LC_KIND_SEND;
    item->partner = 0;
    item->needs_message = TRUE;
}

static void run(const LcKernel *kernel, const Change *change, const LcStringId *states)
{
    Thread *thread = change->thread;
    char letter = change->state;

    if (change->leaving != NULL)
        set_state(kernel, change->leaving,
                  letter == 'X' || letter == 'x' || letter == 'Z' ? 0
                  : letter == 'R'                                 ? states[LC_RUNNABLE]
                  : letter == 'D'                                 ? states[LC_UNINTERRUPTIBLE]
                  : letter == 'T' || letter == 't'                ? states[LC_STOPPED]
                                                                  : states[LC_SLEEPING],
                  change->time);
    set_state(kernel, thread, states[LC_RUNNING], change->time);
    for (guint i = 0; thread->wakers != NULL && i < thread->wakers->len; i++)
        lc_timeline_connect(kernel->timeline, g_array_index(thread->wakers, LcItemRef, i), change->ref);
    if (thread->wakers != NULL)
        g_array_set_size(thread->wakers, 0);
    thread->awaits_wakeup = FALSE;
}

static void follow_changes(const LcKernel *kernel)
{
    const Change *changes = (const Change *)kernel->changes->data;
    g_autofree LcTimed *order = g_new(LcTimed, kernel->changes->len);
    LcStringId states[LC_N_STATES];

    for (LcThreadState state = 0; state < LC_N_STATES; state++)
        states[state] = lc_builder_intern(kernel->timeline->builder, lc_state_names[state]);
    for (guint i = 0; i < kernel->changes->len; i++)
        order[i] = (LcTimed){changes[i].time, i};
    lc_sort_timed(order, kernel->changes->len);
    for (guint i = 0; i < kernel->changes->len; i++) {
        const Change *change = &changes[order[i].position];

        __builtin_prefetch(lc_timeline_item(
            kernel->timeline, changes[order[MIN(i + 16, kernel->changes->len - 1)].position].ref));
        (change->type == LC_KERNEL_SWITCH ? run : wake)(kernel, change, states);
    }
}

static char *in_host(const LcKernel *kernel, const char *name)
{
    return kernel->host && name ? g_strdup_printf("%s: %s", kernel->host, name)
                                : g_strdup(name ? name : kernel->host);
}

static char *name_of(const LcKernel *kernel, const Thread *thread)
{
    const char *name = lc_builder_string(kernel->timeline->builder, thread->name);

    return g_strdup_printf("%s%s%d", name, *name ? "-" : "", thread->tid);
}

static void finish_thread(const LcKernel *kernel, Thread *thread)
{
    LcTimelineLine *line = lc_timeline_line(kernel->timeline, thread->line);
    const Thread *leader =
        thread->tgid > 0 ? lc_map_get_pointer(&kernel->threads, (guint64)thread->tgid) : NULL;
    g_autofree char *process =
        thread->tgid > 0 ? name_of(kernel, leader ? leader : &(Thread){.tid = thread->tgid}) : NULL;
    g_autofree char *label = name_of(kernel, thread);

    set_state(kernel, thread, 0, G_MAXINT64);
    g_clear_pointer(&thread->wakers, g_array_unref);
    thread->label = lc_builder_intern(kernel->timeline->builder, label);
    if (line->name != 0)
        return;

    g_autofree char *group = in_host(kernel, process);
    lc_timeline_name_line(kernel->timeline, thread->line, label, group,
                          (gint64[]){kernel->scope, 1, MAX(thread->tgid, 0), 0, thread->tid});
    lc_pairs_add(line->properties, "thread", lc_builder_string(kernel->timeline->builder, thread->name));
    lc_pairs_add_number(line->properties, "tid", thread->tid);
    if (thread->tgid > 0)
        lc_pairs_add_number(line->properties, "pid", thread->tgid);
}

/* A CPU's own line has what its idle thread did, and a lane with the threads that it ran. */
static void finish_cpu(const LcKernel *kernel, const Cpu *cpu)
{
    const Run *runs = (const Run *)cpu->runs->data;

    for (int is_interrupt = 0; is_interrupt < 2; is_interrupt++) {
        guint32 line = is_interrupt ? cpu->interrupt_line : cpu->idle.line;
        g_autofree char *name = g_strdup_printf("CPU %d%s", cpu->idle.cpu, is_interrupt ? " interrupts" : "");
        g_autofree char *group = in_host(kernel, "CPUs");

        lc_timeline_name_line(kernel->timeline, line, name, group,
                              (gint64[]){kernel->scope, 0, cpu->idle.cpu, is_interrupt, 0});
        lc_pairs_add_number(lc_timeline_line(kernel->timeline, line)->properties, "cpu", cpu->idle.cpu);
    }
    for (guint i = 0; i < cpu->runs->len; i++) {
        const Thread *thread = lc_map_get_pointer(&kernel->threads, (guint64)runs[i].tid);

        if (thread != NULL)
            lc_timeline_add(kernel->timeline, cpu->idle.line,
                            &(LcItem){.time = runs[i].time,
                                      .duration = i + 1 < cpu->runs->len
                                                      ? MAX(runs[i + 1].time - runs[i].time, 0)
                                                      : LC_OPEN_END,
                                      .type = LC_ITEM_STATE,
                                      .name = thread->label});
    }
}

static void cpu_free(gpointer cpu)
{
    g_array_unref(((Cpu *)cpu)->runs);
    g_free(cpu);
}

static void finish(gpointer data)
{
    LcKernel *kernel = data;

    follow_changes(kernel);
    for (gsize i = 0; i < kernel->threads.n_slots; i++) {
        if (kernel->threads.slots[i].value != 0)
            finish_thread(kernel, (gpointer)(guintptr)kernel->threads.slots[i].value);
    }
    for (gsize i = 0; i < kernel->cpus.n_slots; i++) {
        if (kernel->cpus.slots[i].value != 0)
            finish_cpu(kernel, (gpointer)(guintptr)kernel->cpus.slots[i].value);
    }
    lc_map_clear(&kernel->threads, g_free);
    lc_map_clear(&kernel->cpus, cpu_free);
    lc_map_clear(&kernel->streams, NULL);
    g_array_unref(kernel->changes);
    g_free(kernel->file);
    g_free(kernel->host);
    g_free(kernel);
}

LcKernel *lc_kernel_new(LcTimeline *timeline, const char *file, const char *host, gboolean joins_user_threads)
{
    LcKernel *kernel = g_new(LcKernel, 1);

    *kernel = (LcKernel){.timeline = timeline,
                         .file = g_strdup(file),
                         .host = g_strdup(host),
                         .joins_user_threads = joins_user_threads,
                         .scope = ++timeline->n_scopes,
                         .category = lc_builder_intern(timeline->builder, LC_KERNEL_CATEGORY),
                         .changes = g_array_new(FALSE, FALSE, sizeof(Change))};
    lc_timeline_defer(timeline, finish, kernel);
    return kernel;
}
