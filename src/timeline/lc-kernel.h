/* One Linux kernel's records, from ftrace or CTF: which thread each belongs to, the threads'
 * states, a lane for each CPU, and the scheduler's messages. Records of one CPU must come in order. */
#pragma once

#include "timeline/lc-timeline.h"

#define LC_UNKNOWN_ID (-1)

/* Of the slices for system calls and interrupts. */
#define LC_KERNEL_CATEGORY "kernel"

typedef enum {
    LC_KERNEL_PLAIN,
    LC_KERNEL_SWITCH, /* from `tid` to `other` */
    LC_KERNEL_WAKING, /* `other`; an LC_KERNEL_WAKEUP for the same may follow */
    LC_KERNEL_WAKEUP,
    LC_KERNEL_FORK, /* `other` is the child */
    LC_KERNEL_INTERRUPT_ENTRY,
    LC_KERNEL_INTERRUPT_EXIT,
    LC_KERNEL_CALL_ENTRY,
    LC_KERNEL_CALL_EXIT,
} LcKernelType;

typedef enum { LC_CONTEXT_UNKNOWN, LC_CONTEXT_THREAD, LC_CONTEXT_INTERRUPT } LcKernelContext;

typedef struct {
    LcItem item;
    guint64 key; /* for the role, or of a counter */
    gint32 tid;
    gint32 tgid;
    gint32 other;
    LcStringId name;       /* of the thread `tid`, or 0 */
    LcStringId other_name; /* or that of an interrupt or a call */
    gint16 cpu;
    guint8 type;
    guint8 role;
    guint8 is_key_shared; /* with other kernels */
    guint8 context;
    char state; /* that a switch leaves `tid` in, as a letter */
} LcKernelRecord;

/* What the event with this name is to the scheduler, in any tracer's spelling. */
LcKernelType lc_kernel_type_of(const char *name, gsize size);

/* The letter for a task state's bits. */
char lc_kernel_state_letter(gint64 bits);

typedef struct LcKernel LcKernel;

/* The timeline owns it. `host` may be NULL. With `joins_user_threads`, a thread that the timeline
 * has a line for keeps that line. */
LcKernel *lc_kernel_new(LcTimeline *timeline, const char *file, const char *host,
                        gboolean joins_user_threads);

/* A record that names neither thread nor CPU goes to the line with the name `stream`. */
LcItemRef lc_kernel_add(LcKernel *kernel, const LcKernelRecord *record, LcStringId stream);

/* Says who ran on a CPU before its first switch. */
void lc_kernel_set_first_thread(LcKernel *kernel, gint16 cpu, gint32 tid);
