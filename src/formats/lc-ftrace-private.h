/* What the parts of the ftrace reader share. */
#pragma once

#include "formats/lc-ftrace.h"
#include "timeline/lc-kernel.h"
#include "timeline/lc-names.h"

typedef struct {
    const char *start;
    const char *end;
} LcSpan;

static inline gsize lc_span_size(LcSpan span)
{
    return (gsize)(span.end - span.start);
}

#define LC_SPAN_IS(span, literal) \
    (lc_span_size(span) == sizeof(literal) - 1 && memcmp((span).start, literal, sizeof(literal) - 1) == 0)

/* TASK-PID (TGID) [CPU] FLAGS SECONDS: REST */
typedef struct {
    LcSpan task; /* with its pid */
    LcSpan name;
    LcSpan cpu_digits;
    LcSpan flags;
    LcSpan rest;
    gint32 tid;
    gint32 tgid;
    gint16 cpu;
    gint64 time;
} LcFtraceLine;

gboolean lc_ftrace_split_line(const char *text, const char *end, LcFtraceLine *line);

/* The arguments are added to `text`, as lc-kept.h says. */
void lc_ftrace_make_record(const LcFtraceLine *line, LcNames *names, GString *text, LcKernelRecord *record);

/* Returns FALSE if it has neither events nor a tracer's heading. */
gboolean lc_ftrace_read_text(LcImport *import, LcInput *input);
