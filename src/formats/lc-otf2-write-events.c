/* Merges one process's events, slices and counters into a location's records, whose times must
 * never go back. Each event is one record inside a region that is named as its call. */
#include "formats/lc-otf2-writer.h"

#include "trace/lc-pairs.h"

#include <math.h>

/* libotf2 takes 1,024 attributes on a record. */
#define MOST_CAUSES 1000U
#define NS_PER_LAMPORT_TICK 1000

typedef struct {
    const LcTrack *track;
    guint32 next;
    LcMark open; /* of slices */
} Cursor;

/* A communicator as this process sees it. */
typedef struct {
    OTF2_CommRef id;
    gboolean is_inter;
    gboolean is_world;
    LcMap ranks; /* world rank → 1 + the rank that records give */
} View;

typedef struct {
    LcOtf2Writer *writer;
    const LcTrace *trace;
    guint32 process;
    OTF2_EvtWriter *out;
    OTF2_AttributeList *attributes;
    LcMap caches[LC_OTF2_N_TABLES];
    LcMap views; /* by name */
    OTF2_TimeStamp now;

    Cursor *levels;
    guint32 n_levels;
    guint32 depth;
    Cursor *counters;
    guint32 n_counters;
    gint64 next_count; /* the time of the earliest value that is not written */

    gboolean is_in_call; /* in a region of our own, since no slice stood for the call */
    LcMark call;
    LcEventId open_collective;
} Line;

static guint32 number_of(Line *line, LcOtf2Table table, guint64 key)
{
    return lc_otf2_number(line->writer, table, line->caches, key);
}

static OTF2_TimeStamp move_clock(Line *line, gint64 time)
{
    const LcTrace *trace = line->trace;
    double scale = !trace->totals->has_time ? NS_PER_LAMPORT_TICK : trace->tick_ns > 0 ? trace->tick_ns : 1;
    gint64 elapsed = time - (trace->totals->has_time ? MIN(trace->totals->first_time, 0) : 0);
    OTF2_TimeStamp ns = scale == 1 ? (guint64)elapsed : (guint64)fmin((double)elapsed * scale + 0.5, 9e18);

    return line->now = MAX(line->now, ns);
}

static void write_next_count(Line *line)
{
    gint64 due = line->next_count;

    line->next_count = G_MAXINT64;
    for (Cursor *cursor = line->counters; cursor < line->counters + line->n_counters; cursor++) {
        const LcTrack *track = cursor->track;

        for (; cursor->next < track->n_marks; cursor->next++) {
            LcMark mark = lc_track_mark(line->trace, track, cursor->next);

            if (mark.start > due) {
                line->next_count = MIN(line->next_count, mark.start);
                break;
            }
            OTF2_EvtWriter_Metric(
                line->out, NULL, move_clock(line, mark.start),
                number_of(line, LC_OTF2_COUNTERS,
                          (guint64)track->name << 32 | track->unit << 1 | (track->type == LC_TRACK_TOTAL)),
                1, &(OTF2_Type){OTF2_TYPE_DOUBLE}, &(OTF2_MetricValue){.floating_point = mark.value});
        }
    }
}

static OTF2_TimeStamp stamp(Line *line, gint64 time)
{
    while (line->next_count <= time)
        write_next_count(line);
    return move_clock(line, time);
}

static void enter(Line *line, const LcMark *mark)
{
    OTF2_EvtWriter_Enter(line->out, NULL, stamp(line, mark->start),
                         number_of(line, LC_OTF2_REGIONS, (guint64)mark->name));
}

static void leave(Line *line, const LcMark *mark)
{
    OTF2_EvtWriter_Leave(line->out, NULL, stamp(line, mark->start + mark->duration),
                         number_of(line, LC_OTF2_REGIONS, (guint64)mark->name));
}

/* Enters the next slice within the innermost, if that starts by `time`; or passes one that lay in none. */
static gboolean enter_child(Line *line, gint64 time)
{
    Cursor *level = line->depth < line->n_levels ? &line->levels[line->depth] : NULL;

    if (level == NULL || level->next == level->track->n_marks)
        return FALSE;

    LcMark child = lc_track_mark(line->trace, level->track, level->next);
    if (line->depth > 0 && child.start < level[-1].open.start) {
        line->writer->has_overlap = TRUE;
        level->next++;
        return TRUE;
    }
    if (child.start > time ||
        (line->depth > 0 && child.start + child.duration > level[-1].open.start + level[-1].open.duration))
        return FALSE;
    level->next++;
    level->open = child;
    line->depth++;
    enter(line, &child);
    return TRUE;
}

/* Writes the slices up to a call. Returns whether the innermost then stands for that call. */
static gboolean reach_call(Line *line, LcMark call)
{
    for (;;) {
        const LcMark *top = line->depth > 0 ? &line->levels[line->depth - 1].open : NULL;
        gint64 end = top ? top->start + top->duration : 0;

        if (top != NULL && top->name == call.name && end >= call.start + call.duration &&
            (end > call.start || top->duration == 0 || call.duration == 0))
            return TRUE;
        if (enter_child(line, call.start))
            continue;
        if (top == NULL || end > call.start)
            return FALSE;
        leave(line, top);
        line->depth--;
    }
}

static void end_call(Line *line)
{
    if (line->is_in_call)
        leave(line, &line->call);
    line->is_in_call = FALSE;
}

/* The events of one call share its region. */
static void begin_call(Line *line, const LcEvent *event)
{
    LcMark call = {event->start, event->duration, {event->call}};

    if (line->is_in_call && line->call.name == call.name &&
        (line->call.start == call.start || ((event->flags & LC_ENDS_SEND) && event->posted == 1 &&
                                            call.start == line->call.start + line->call.duration))) {
        line->call.duration = MAX(line->call.duration, call.duration);
        return;
    }
    end_call(line);
    line->call = call;
    line->is_in_call = !reach_call(line, call);
    if (line->is_in_call)
        enter(line, &call);
}

static const View *find_view(Line *line, LcStringId name)
{
    View *view = lc_map_get_pointer(&line->views, name);

    if (view != NULL)
        return view;

    const LcCommunicator *known = lc_map_get_pointer(&line->writer->communicators, name);
    view = g_new0(View, 1);
    view->id = number_of(line, LC_OTF2_COMMUNICATORS, name);
    view->is_world = known == NULL;
    if (known != NULL) {
        LcMpiGroup group = {name, known->n_local, known->n_remote,
                            (guint32 *)lc_communicator_ranks(line->trace, known)};
        LcMpiPeers peers = lc_mpi_peers(&group, lc_otf2_rank_of(line->writer, line->process));

        view->is_inter = known->n_remote > 0;
        for (guint32 i = 0; i < peers.count; i++) {
            if (peers.ranks[i] < line->writer->n_ranks)
                lc_map_set(&view->ranks, peers.ranks[i], view->ranks.count + 1);
        }
    }
    lc_map_set_pointer(&line->views, name, view);
    return view;
}

static void view_free(gpointer data)
{
    lc_map_clear(&((View *)data)->ranks, NULL);
    g_free(data);
}

/* OTF2_UNDEFINED_UINT32 if the partner is not in the communicator. */
static uint32_t find_peer(Line *line, const LcEvent *event)
{
    const View *view = find_view(line, event->communicator);

    if (event->partner < 0 || (guint32)event->partner >= line->trace->totals->n_processes)
        return OTF2_UNDEFINED_UINT32;

    guint32 rank = lc_otf2_rank_of(line->writer, (guint32)event->partner);
    return view->is_world ? rank : (uint32_t)lc_map_get(&view->ranks, rank) - 1;
}

static OTF2_AttributeRef attribute(Line *line, LcOtf2Attribute name, guint32 place)
{
    return number_of(line, LC_OTF2_ATTRIBUTES, (guint64)place << 32 | name);
}

static void add_event_attribute(Line *line, LcOtf2Attribute name, guint32 place, LcEventId event)
{
    guint32 process = lc_trace_process_of(line->trace, event);

    if (place < MOST_CAUSES)
        OTF2_AttributeList_AddUint64(line->attributes, attribute(line, name, place),
                                     (guint64)process << 32 |
                                         (event - line->trace->processes[process].first_event));
    else if (place == MOST_CAUSES)
        lc_otf2_writer_fail(line->writer,
                            g_error_new(LC_ERROR, LC_ERROR_LIMIT,
                                        _("in OTF2, an event can have at most %u causes"), MOST_CAUSES));
}

/* The reader links collectives again, unless they go by neighbours, whom OTF2 does not know. */
static void add_causes(Line *line, LcEventId id, const LcEvent *event)
{
    const LcTrace *trace = line->trace;
    LcLinks links = lc_trace_links(trace, id, LC_PAST);
    gboolean is_linked =
        event->kind == LC_KIND_LEAVE && lc_flow_from_flags(event->flags) != LC_FLOW_NEIGHBORS;
    LcEventId posting = lc_trace_decode_posting(trace, id, event->posted);
    guint32 count = 0;

    for (guint32 i = 0; i < links.count; i++) {
        guint32 cause = lc_links_at(&links, i);

        if (lc_trace_is_event(trace, cause)) {
            add_event_attribute(line,
                                lc_trace_is_uncertain(trace, id) ? LC_OTF2_UNCERTAIN_MESSAGE_FROM
                                                                 : LC_OTF2_MESSAGE_FROM,
                                count++, cause);
            continue;
        }

        LcLinks earlier = lc_trace_links(trace, cause, LC_PAST);
        for (guint32 k = 0; k < earlier.count && (!is_linked || earlier.count == 1); k++) {
            guint32 node = lc_links_at(&earlier, k);

            if (lc_trace_is_event(trace, node) && (!is_linked || node == posting))
                add_event_attribute(line, LC_OTF2_ORDERED_AFTER, count++, node);
        }
    }
}

static void add_attributes(Line *line, LcEventId id, const LcEvent *event)
{
    add_causes(line, id, event);
    if (event->posted < 0)
        add_event_attribute(line, LC_OTF2_BEGUN_AT, 0,
                            lc_trace_decode_posting(line->trace, id, event->posted));
    if (event->flags & LC_IS_UNFINISHED)
        OTF2_AttributeList_AddUint8(line->attributes, attribute(line, LC_OTF2_UNFINISHED, 0), TRUE);
    if (event->file != 0)
        OTF2_AttributeList_AddSourceCodeLocationRef(
            line->attributes, attribute(line, LC_OTF2_SOURCE, 0),
            number_of(line, LC_OTF2_SOURCES, (guint64)event->file << 32 | (guint32)MAX(event->line, 0)));
}

static void add_flow(Line *line, const LcEvent *event)
{
    OTF2_AttributeList_AddUint8(line->attributes, attribute(line, LC_OTF2_FLOW, 0),
                                (guint8)lc_flow_from_flags(event->flags));
}

static void write_plain_event(Line *line, const LcEvent *event, OTF2_TimeStamp time)
{
    if (event->communicator != 0)
        OTF2_AttributeList_AddCommRef(line->attributes, attribute(line, LC_OTF2_COMMUNICATOR, 0),
                                      find_view(line, event->communicator)->id);
    if (event->partner >= 0)
        OTF2_AttributeList_AddInt32(line->attributes, attribute(line, LC_OTF2_PARTNER, 0), event->partner);
    if (event->flags & LC_FLOW_MASK)
        add_flow(line, event);
    OTF2_EvtWriter_ParameterInt(line->out, line->attributes, time, 0, event->kind);
}

/* The call that began a collective names its operation. */
static OTF2_CollectiveOp find_operation(const Line *line, LcEventId enter_event, LcFlow flow)
{
    const LcTrace *trace = line->trace;
    const char *call =
        lc_trace_string(trace, (LcStringId)lc_trace_cell(trace, lc_trace_process_of(trace, enter_event),
                                                         enter_event, LC_COLUMN_CALL));
    gsize length = strlen(call) - (g_str_has_suffix(call, "_c") ? 2 : 0);
    gsize longest = 0;
    OTF2_CollectiveOp best = flow == LC_FLOW_NONE        ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE
                             : flow == LC_FLOW_FROM_ROOT ? OTF2_COLLECTIVE_OP_BCAST
                             : flow == LC_FLOW_TO_ROOT   ? OTF2_COLLECTIVE_OP_REDUCE
                             : flow == LC_FLOW_SCAN      ? OTF2_COLLECTIVE_OP_SCAN
                             : strstr(call, "Start")     ? OTF2_COLLECTIVE_OP_ALLREDUCE
                                                         : OTF2_COLLECTIVE_OP_CREATE_HANDLE;

    for (int op = 0; op < OTF2_COLLECTIVE_OP_CREATE_HANDLE; op++) {
        const LcOtf2Operation *known = &lc_otf2_operations[op];
        gsize size = strlen(known->call);

        if (size > longest && size <= length && (known->flow == flow || flow == LC_FLOW_NEIGHBORS) &&
            g_ascii_strncasecmp(call + length - size, known->call, size) == 0) {
            longest = size;
            best = (OTF2_CollectiveOp)op;
        }
    }
    return best;
}

static void write_leave(Line *line, LcEventId enter_event, const LcEvent *event, OTF2_TimeStamp time)
{
    const View *view = find_view(line, event->communicator);
    LcFlow flow = lc_flow_from_flags(event->flags);
    OTF2_CollectiveOp operation = find_operation(line, enter_event, flow);
    uint32_t root = find_peer(line, event);
    uint64_t size = (uint64_t)event->size;

    if (view->is_inter && root == OTF2_UNDEFINED_UINT32 &&
        (flow == LC_FLOW_FROM_ROOT || flow == LC_FLOW_TO_ROOT))
        root = event->partner >= 0 ? OTF2_COLLECTIVE_ROOT_SELF : OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    if (flow == LC_FLOW_NEIGHBORS)
        add_flow(line, event);
    if (enter_event == line->open_collective)
        OTF2_EvtWriter_MpiCollectiveEnd(line->out, line->attributes, time, operation, view->id, root, size,
                                        size);
    else
        OTF2_EvtWriter_NonBlockingCollectiveComplete(line->out, line->attributes, time, operation, view->id,
                                                     root, size, size, enter_event);
}

static LcEventId find_leave(const LcTrace *trace, LcEventId enter_event)
{
    guint32 number = lc_trace_collective_of(trace, enter_event);
    const LcCollective *collective = number == LC_NO_COLLECTIVE ? NULL : lc_trace_collective(trace, number);
    const LcMember *members = collective ? lc_collective_members(trace, collective) : NULL;

    for (guint32 i = 0; members != NULL && i < collective->n_members; i++) {
        if (members[i].enter == enter_event)
            return members[i].leave;
    }
    return LC_NO_EVENT;
}

/* Returns FALSE if OTF2 has no record for it. A request's id is the event that began it. */
static gboolean write_enter(Line *line, LcEventId id, const LcEvent *event, OTF2_TimeStamp time)
{
    const LcTrace *trace = line->trace;

    if ((event->flags & LC_IS_BLOCKING) && id + 1 < lc_process_end(&trace->processes[line->process]) &&
        lc_trace_posting(trace, id + 1) == id) {
        line->open_collective = id;
        OTF2_EvtWriter_MpiCollectiveBegin(line->out, line->attributes, time);
    } else if (find_leave(trace, id) != LC_NO_EVENT) {
        OTF2_EvtWriter_NonBlockingCollectiveRequest(line->out, line->attributes, time, id);
    } else {
        return FALSE;
    }
    return TRUE;
}

static gboolean write_message(Line *line, LcEventId id, const LcEvent *event, OTF2_TimeStamp time)
{
    LcEventId posting = lc_trace_decode_posting(line->trace, id, event->posted);
    OTF2_CommRef communicator = find_view(line, event->communicator)->id;
    uint32_t peer = find_peer(line, event);
    uint32_t tag = (uint32_t)event->tag;
    uint64_t size = (uint64_t)MAX(event->size, 0);

    if (peer == OTF2_UNDEFINED_UINT32 || (event->kind == LC_KIND_RECV && (event->flags & LC_IS_UNFINISHED)))
        return FALSE;
    if (event->kind == LC_KIND_SEND && !(event->flags & LC_IS_BLOCKING) && line->writer->has_requests)
        OTF2_EvtWriter_MpiIsend(line->out, line->attributes, time, peer, communicator, tag, size, id);
    else if (event->kind == LC_KIND_SEND)
        OTF2_EvtWriter_MpiSend(line->out, line->attributes, time, peer, communicator, tag, size);
    else if (posting != LC_NO_EVENT && lc_trace_cell(line->trace, lc_trace_process_of(line->trace, posting),
                                                     posting, LC_COLUMN_KIND) == LC_KIND_OTHER)
        OTF2_EvtWriter_MpiIrecv(line->out, line->attributes, time, peer, communicator, tag, size, posting);
    else
        OTF2_EvtWriter_MpiRecv(line->out, line->attributes, time, peer, communicator, tag, size);
    return TRUE;
}

static gboolean write_other(Line *line, LcEventId id, const LcEvent *event, OTF2_TimeStamp time)
{
    LcEventId posting = lc_trace_decode_posting(line->trace, id, event->posted);

    if ((event->flags & LC_IS_UNFINISHED) || event->posted < 0)
        return FALSE;
    if ((event->flags & LC_IS_POSTING) && (event->wanted_partner >= 0 || (event->flags & LC_IS_ANY_SOURCE)))
        OTF2_EvtWriter_MpiIrecvRequest(line->out, line->attributes, time, id);
    else if (event->flags & LC_IS_CANCELLED)
        OTF2_EvtWriter_MpiRequestCancelled(line->out, line->attributes, time, posting);
    else if ((event->flags & LC_ENDS_SEND) && event->partner >= 0 && posting != LC_NO_EVENT &&
             !(lc_trace_cell(line->trace, line->process, posting, LC_COLUMN_FLAGS) & LC_IS_BLOCKING))
        OTF2_EvtWriter_MpiIsendComplete(line->out, line->attributes, time, posting);
    else
        return FALSE;
    return TRUE;
}

static void write_event(Line *line, LcEventId id)
{
    LcEvent event;

    lc_trace_get_event(line->trace, id, &event);
    if (!line->trace->totals->has_time) {
        event.start = lc_trace_lamport(line->trace, id);
        event.duration = 0;
    }
    if ((event.flags & LC_HAS_WANTED) && !line->writer->has_wanted)
        line->writer->has_wanted = TRUE;
    if ((event.flags & LC_HAS_ARGUMENTS) && !line->writer->has_arguments)
        line->writer->has_arguments = TRUE;
    begin_call(line, &event);

    OTF2_TimeStamp time = stamp(line, event.start + (event.kind == LC_KIND_SEND ? 0 : event.duration));
    gboolean is_written = FALSE;
    add_attributes(line, id, &event);
    if (event.kind == LC_KIND_SEND || event.kind == LC_KIND_RECV) {
        is_written = write_message(line, id, &event, time);
    } else if (event.kind == LC_KIND_ENTER) {
        is_written = write_enter(line, id, &event, time);
    } else if (event.kind == LC_KIND_OTHER) {
        is_written = write_other(line, id, &event, time);
    } else if (event.kind == LC_KIND_LEAVE && lc_trace_posting(line->trace, id) != LC_NO_EVENT) {
        write_leave(line, lc_trace_posting(line->trace, id), &event, time);
        is_written = TRUE;
    }
    if (!is_written)
        write_plain_event(line, &event, time);
}

static void write_records(Line *line)
{
    const LcTrace *trace = line->trace;
    const LcProcess *process = &trace->processes[line->process];

    /* The program's name is the string after the trace's own. */
    if (line->process == 0 && lc_pairs_get(lc_trace_process_properties(trace, 0), "program", NULL) != NULL)
        OTF2_EvtWriter_ProgramBegin(line->out, NULL, 0, lc_trace_n_strings(trace), 0, NULL);
    for (guint32 index = 0; index < process->n_events; index++) {
        write_event(line, process->first_event + index);
        if (lc_block_row(index + 1) == 0 &&
            (!lc_progress_advance(line->writer->conversion->progress, LC_BLOCK_ROWS) ||
             *lc_otf2_complaint() != '\0'))
            return;
    }
    end_call(line);
    reach_call(line, (LcMark){G_MAXINT64, 0, {-1}});
    while (line->next_count < G_MAXINT64)
        write_next_count(line);
}

void lc_otf2_write_events(LcOtf2Writer *writer, guint32 process)
{
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(writer->trace, process, &n_tracks);
    g_autofree Cursor *cursors = g_new0(Cursor, n_tracks + 1);
    Line line = {.writer = writer,
                 .trace = writer->trace,
                 .process = process,
                 .out = OTF2_Archive_GetEvtWriter(writer->archive, process),
                 .levels = cursors,
                 .next_count = G_MININT64,
                 .open_collective = LC_NO_EVENT};

    if (line.out == NULL)
        return;
    for (guint32 i = 0; i < n_tracks; i++) {
        cursors[i].track = &tracks[i];
        line.n_levels += tracks[i].type == LC_TRACK_SLICES;
        line.n_counters += (guint32)lc_track_is_counter(&tracks[i]);
    }
    line.counters = cursors + n_tracks - line.n_counters;
    line.attributes = OTF2_AttributeList_New();
    write_records(&line);
    for (guint32 i = 0; i < line.n_levels; i++) {
        if (cursors[i].next < tracks[i].n_marks)
            writer->has_overlap = TRUE;
    }
    OTF2_AttributeList_Delete(line.attributes);
    OTF2_EvtWriter_GetNumberOfEvents(line.out, &writer->n_records[process]);
    OTF2_Archive_CloseEvtWriter(writer->archive, line.out);
    for (LcOtf2Table table = 0; table < LC_OTF2_N_TABLES; table++)
        lc_map_clear(&line.caches[table], NULL);
    lc_map_clear(&line.views, view_free);
    pthread_mutex_lock(&writer->lock);
    writer->last_time = MAX(writer->last_time, line.now);
    pthread_mutex_unlock(&writer->lock);
}
