#include "support/lc-simulator.h"

#include <stdio.h>

#define BUFFERED_BYTES ((gsize)256 << 20)
#define CALL_TICKS 6
#define LATENCY_TICKS 20
#define BYTES_PER_TICK 400

typedef struct {
    GByteArray *bytes;
    gboolean has_file;
    guint32 n_events;
    gint64 time;
} Rank;

struct LcSimulator {
    char *folder;
    guint status;
    guint32 n_processes;
    guint64 n_events;
    Rank *ranks;
};

LcSimulator *lc_simulator_new(const char *folder, guint32 n_processes, guint status, const char *pairs,
                              const char *source_file)
{
    LcSimulator *simulator = g_new(LcSimulator, 1);

    *simulator = (LcSimulator){g_strdup(folder), status, n_processes, 0, g_new0(Rank, n_processes)};
    g_mkdir_with_parents(folder, 0777);
    for (guint32 p = 0; p < n_processes; p++) {
        simulator->ranks[p].bytes = g_byte_array_new();
        lc_nope_encode_header(simulator->ranks[p].bytes, status, pairs);
        if (status & LC_NOPE_SOURCE)
            lc_nope_encode_file(simulator->ranks[p].bytes, source_file);
    }
    return simulator;
}

static void flush(LcSimulator *simulator, guint32 process)
{
    Rank *rank = &simulator->ranks[process];
    g_autofree char *path = g_strdup_printf("%s/trace.%03u", simulator->folder, process);
    FILE *file = fopen(path, rank->has_file ? "ab" : "wb");

    if (file == NULL || fwrite(rank->bytes->data, 1, rank->bytes->len, file) != rank->bytes->len ||
        fclose(file) != 0)
        g_error("cannot write %s", path);
    rank->has_file = TRUE;
    g_byte_array_set_size(rank->bytes, 0);
}

void lc_simulator_finish(LcSimulator *simulator)
{
    for (guint32 p = 0; p < simulator->n_processes; p++) {
        g_byte_array_append(simulator->ranks[p].bytes, &(guint8){LC_NOPE_END}, 1);
        flush(simulator, p);
        g_byte_array_unref(simulator->ranks[p].bytes);
    }
    g_free(simulator->ranks);
    g_free(simulator->folder);
    g_free(simulator);
}

guint64 lc_simulator_n_events(const LcSimulator *simulator)
{
    return simulator->n_events;
}

void lc_simulator_compute(LcSimulator *simulator, guint32 process, gint64 ticks)
{
    simulator->ranks[process].time += ticks;
}

/* The event starts now, and cannot end before `ready`. */
static void add(LcSimulator *simulator, guint32 process, LcEvent event, guint8 call, gint64 ready,
                const char *arguments)
{
    Rank *rank = &simulator->ranks[process];

    event.start = rank->time;
    event.duration = MAX(ready, rank->time) + CALL_TICKS - rank->time;
    event.column = 5;
    event.flags |= LC_HAS_WANTED |
                   (call != LC_MPI_ISEND && call != LC_MPI_IPROBE && arguments == NULL ? LC_IS_BLOCKING : 0);
    if (arguments != NULL)
        lc_nope_encode_monitor(rank->bytes, simulator->status, &event, LC_NOPE_ARRAY, arguments);
    else
        lc_nope_encode_message(rank->bytes, simulator->status, &event, call, rank->n_events);
    rank->time += event.duration + 2;
    rank->n_events++;
    simulator->n_events++;
    if (rank->bytes->len > BUFFERED_BYTES / simulator->n_processes)
        flush(simulator, process);
}

LcSent lc_simulator_send(LcSimulator *simulator, guint32 from, gint32 to, guint8 call, gint32 tag,
                         gint32 size, gint32 line)
{
    const Rank *rank = &simulator->ranks[from];
    LcSent sent = {from, rank->n_events, tag, size, rank->time + LATENCY_TICKS + size / BYTES_PER_TICK};
    LcEvent event = {.kind = LC_KIND_SEND,
                     .partner = to,
                     .tag = tag,
                     .size = size,
                     .wanted_partner = to,
                     .wanted_tag = tag,
                     .wanted_size = size,
                     .line = line};

    add(simulator, from, event, call, call == LC_MPI_ISEND ? 0 : rank->time + size / BYTES_PER_TICK, NULL);
    return sent;
}

void lc_simulator_receive(LcSimulator *simulator, guint32 process, LcSent sent, guint8 call, LcAsk ask,
                          gint32 line)
{
    LcEvent event = {
        .kind = LC_KIND_RECV,
        .partner = (gint32)sent.sender,
        .partner_index = sent.index,
        .tag = sent.tag,
        .size = sent.size,
        .wanted_partner = ask.any_source ? -1 : (gint32)sent.sender,
        .wanted_tag = sent.tag,
        .wanted_size = sent.size + ask.spare_room,
        .line = line,
    };

    add(simulator, process, event, call, sent.arrival, NULL);
}

void lc_simulator_probe(LcSimulator *simulator, guint32 process, gint32 line)
{
    LcEvent event = {.kind = LC_KIND_TEST,
                     .partner = LC_NO_PARTNER,
                     .partner_index = -1,
                     .wanted_partner = -1,
                     .line = line};

    add(simulator, process, event, LC_MPI_IPROBE, 0, NULL);
}

void lc_simulator_inspect(LcSimulator *simulator, guint32 process, const char *arguments, gint32 line)
{
    add(simulator, process, (LcEvent){.kind = LC_KIND_OTHER, .line = line}, 0, 0, arguments);
}
