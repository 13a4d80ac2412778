#include "clocks/lc-order.h"

/* Each batch is a window of clock values, put in order by a counting sort. */

#define MIN_BATCH 32768U
#define EVENTS_PER_LINE 32U

typedef struct {
    guint32 process;
    LcEventId next;
    LcEventId stop; /* of the current window */
    LcEventId end;
} Line;

struct LcOrder {
    const LcTrace *trace;
    Line *lines; /* of processes that have events left */
    gsize n_lines;
    guint64 first; /* the clock at which the next window starts */
    guint64 last;
    guint64 width;
    gsize capacity;
    guint32 *slots; /* per clock in the window, where its next event goes */
    LcOrderedEvent *events;
};

LcOrder *lc_order_new(const LcTrace *trace, guint32 first, guint32 last, const guint8 *wanted)
{
    LcOrder *order = g_new0(LcOrder, 1);

    order->trace = trace;
    order->first = first;
    order->last = MIN(last, trace->totals->max_lamport);
    order->width = 16;
    order->lines = g_new(Line, trace->totals->n_processes);
    for (guint32 p = 0; p < trace->totals->n_processes; p++) {
        if (wanted == NULL || wanted[p]) {
            LcEventId next =
                first > 1 ? lc_trace_seek_lamport(trace, p, first) : trace->processes[p].first_event;
            order->lines[order->n_lines++] = (Line){p, next, next, lc_process_end(&trace->processes[p])};
        }
    }
    order->capacity =
        MIN(MAX(MIN_BATCH, order->n_lines * EVENTS_PER_LINE), (gsize)trace->totals->n_events + 1);
    order->slots = g_new(guint32, order->capacity + 1);
    order->events = g_new(LcOrderedEvent, order->capacity);
    return order;
}

void lc_order_free(LcOrder *order)
{
    g_free(order->lines);
    g_free(order->slots);
    g_free(order->events);
    g_free(order);
}

/* Counts the window's events by clock. Gives up once there are more than fit. */
static gsize count_window(LcOrder *order, guint64 width)
{
    gsize total = 0;

    memset(order->slots, 0, (width + 1) * sizeof *order->slots);
    for (gsize i = 0; i < order->n_lines && total <= order->capacity; i++) {
        Line *line = &order->lines[i];

        for (line->stop = line->next; line->stop < line->end; line->stop++) {
            guint64 slot = lc_trace_lamport(order->trace, line->stop) - order->first;

            if (slot >= width)
                break;
            order->slots[slot + 1]++;
        }
        total += line->stop - line->next;
    }
    return total;
}

static void place_window(LcOrder *order, guint64 width)
{
    gsize kept = 0;

    for (guint64 i = 1; i < width; i++)
        order->slots[i] += order->slots[i - 1];
    for (gsize i = 0; i < order->n_lines; i++) {
        Line line = order->lines[i];

        for (; line.next < line.stop; line.next++) {
            guint32 clock = lc_trace_lamport(order->trace, line.next);
            LcKind kind = (LcKind)lc_trace_cell(order->trace, line.process, line.next, LC_COLUMN_KIND);

            order->events[order->slots[clock - order->first]++] =
                (LcOrderedEvent){line.next, line.process, clock, kind};
        }
        if (line.next < line.end)
            order->lines[kept++] = line;
    }
    order->n_lines = kept;
}

gboolean lc_order_next(LcOrder *order, const LcOrderedEvent **events, gsize *count)
{
    while (order->first <= order->last && order->n_lines > 0) {
        guint64 width = MIN(MIN(order->width, order->capacity), order->last - order->first + 1);
        gsize total = count_window(order, width);

        /* A window of one clock always fits, since a process has at most one event in it. */
        if (total > order->capacity) {
            order->width = MAX(width / 4, 1);
            continue;
        }
        place_window(order, width);
        order->first += width;
        order->width = total < order->capacity / 3 ? width * 2 : width;
        if (total > 0) {
            *events = order->events;
            *count = total;
            return TRUE;
        }
    }
    return FALSE;
}
