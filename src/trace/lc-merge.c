#include "trace/lc-merge.h"

#include "base/lc-map.h"
#include "base/lc-paths.h"
#include "trace/lc-collective.h"
#include "trace/lc-kept.h"
#include "trace/lc-process-writer.h"
#include "trace/lc-track-writer.h"

/* One trace, and where it lies in the whole. */
typedef struct {
    const LcTrace *trace;
    LcBuilder *builder;
    guint number;
    guint32 first_process;
    LcStringId *strings;
    LcMap communicators; /* their new names, which say whose they are */
} Part;

static void part_clear(gpointer data)
{
    g_free(((Part *)data)->strings);
    lc_map_clear(&((Part *)data)->communicators, NULL);
}

static LcStringId rename_communicator(Part *part, LcStringId name)
{
    if (name != 0 && lc_map_get(&part->communicators, name) == 0) {
        g_autofree char *text =
            g_strdup_printf("%s (%u)", lc_trace_string(part->trace, name), part->number + 1);

        lc_map_set(&part->communicators, name, lc_builder_intern(part->builder, text));
    }
    return (LcStringId)lc_map_get(&part->communicators, name);
}

static char *find_file(const LcTrace *trace, LcStringId file)
{
    return g_build_filename(trace->folder, lc_trace_string(trace, file), NULL);
}

static gint64 move_time(const Part *part, gint64 ticks)
{
    return lc_time_to_output(part->trace, ticks - part->trace->totals->first_time);
}

static void copy_events(Part *part, guint32 process, LcProcessWriter *writer)
{
    const LcTrace *trace = part->trace;
    g_autoptr(GString) pairs = g_string_new(NULL);
    gint32 shift = (gint32)part->first_process;

    for (LcEventId id = trace->processes[process].first_event;
         id < lc_process_end(&trace->processes[process]); id++) {
        LcEvent event;

        lc_trace_get_event(trace, id, &event);
        event.duration = move_time(part, event.start + event.duration) - move_time(part, event.start);
        event.start = move_time(part, event.start);
        event.call = part->strings[event.call];
        event.file = part->strings[event.file];
        event.category = part->strings[event.category];
        event.communicator = rename_communicator(part, event.communicator);
        event.partner += event.partner >= 0 ? shift : 0;
        event.wanted_partner += (event.flags & LC_HAS_WANTED) && event.wanted_partner >= 0 ? shift : 0;
        event.posted -= event.posted < 0 ? (gint64)part->first_process << 32 : 0;
        if (event.flags & LC_HAS_ARGUMENTS) {
            lc_pairs_add_all(g_string_truncate(pairs, 0), lc_trace_event_arguments(trace, id));
            lc_process_writer_attach(writer, &event, pairs);
        }
        lc_process_writer_add(writer, &event);
    }
}

static void copy_track(const Part *part, const LcTrack *track, LcTrackWriter *writer)
{
    const LcTrace *trace = part->trace;
    g_autoptr(GString) text = g_string_new(NULL);
    LcTrack counter = {.type = track->type,
                       .name = part->strings[track->name],
                       .unit = part->strings[track->unit],
                       .category = part->strings[track->category]};
    LcTrackDraft *lane =
        lc_track_is_counter(track) ? NULL : lc_track_writer_add_lane(writer, track->type, track->depth);

    for (guint32 i = 0; i < track->n_marks; i++) {
        LcMark mark = lc_track_mark(trace, track, i);
        LcMarkDetails details = lc_track_details(trace, track, i);
        gint64 start = move_time(part, mark.start);

        if (lane == NULL) {
            lc_track_writer_count(writer, &counter, start, mark.value);
            continue;
        }

        gsize place = lc_kept_text_begin(g_string_truncate(text, 0));
        lc_pairs_add_all(text, lc_trace_kept(trace, details.arguments));
        details.arguments = lc_kept_text_end(text, place) ? place + lc_builder_keep(part->builder, text) : 0;
        details.category = part->strings[details.category];
        lc_track_writer_add_detailed(
            writer, lane,
            (LcMark){start, move_time(part, mark.start + mark.duration) - start, {part->strings[mark.name]}},
            details);
    }
}

static void copy_process(Part *part, guint32 process, LcProcessWriter *writer)
{
    const LcTrace *trace = part->trace;
    const LcProcess *entry = &trace->processes[process];
    g_autofree char *file = find_file(trace, entry->file);
    g_autofree char *name = lc_paths_name(trace->path);
    g_autofree char *group =
        g_strconcat(name, entry->group ? ": " : "", lc_trace_string(trace, entry->group), NULL);
    guint32 n_tracks;
    const LcTrack *tracks = lc_trace_tracks(trace, process, &n_tracks);
    LcTrackWriter track_writer;

    if (!lc_process_writer_begin(writer, (guint64)part->first_process + process, file))
        return;
    writer->process->name = part->strings[entry->name];
    writer->process->group = lc_builder_intern(part->builder, group);
    writer->process->leader = part->first_process + entry->leader;
    lc_pairs_add_all(writer->process->properties, lc_trace_process_properties(trace, process));
    copy_events(part, process, writer);
    lc_track_writer_init(&track_writer, part->builder, writer->process, writer->scratch);
    for (guint32 i = 0; i < n_tracks; i++)
        copy_track(part, &tracks[i], &track_writer);
    lc_track_writer_finish(&track_writer, 0);
}

static void copy_facts(Part *part)
{
    const LcTrace *trace = part->trace;
    const LcSection *categories = &trace->sections[LC_SECTION_CATEGORIES];
    guint32 n_communicators;
    const LcCommunicator *communicators = lc_trace_communicators(trace, &n_communicators);
    const char *key;
    const char *value;

    part->strings = g_new(LcStringId, lc_trace_n_strings(trace));
    for (LcStringId id = 0; id < lc_trace_n_strings(trace); id++)
        part->strings[id] = lc_builder_intern(part->builder, lc_trace_string(trace, id));
    for (guint32 i = 0; i < n_communicators; i++)
        rename_communicator(part, communicators[i].name);
    for (gsize i = 0; i < categories->size / sizeof(LcStringId); i++)
        lc_builder_note_category(part->builder, part->strings[((const LcStringId *)categories->data)[i]]);
    for (const char *pairs = lc_trace_details(trace); lc_pairs_next(&pairs, &key, &value);)
        lc_builder_add_detail(part->builder, key, value);
    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        LcWarning warning = trace->totals->warnings[cause];
        g_autofree char *file = warning.count > 0 ? find_file(trace, warning.file) : NULL;

        warning.process += warning.process != LC_NO_PROCESS ? part->first_process : 0;
        warning.file = file ? lc_builder_intern(part->builder, file) : 0;
        lc_builder_warn(part->builder, cause, &warning);
    }
}

static void copy_edges(const Part *part, LcLinking *linking, LcEventId first_event)
{
    const LcTotals *totals = part->trace->totals;
    LcTotals *whole = linking->trace->totals;
    guint32 junction_shift = whole->n_events + whole->n_junctions - totals->n_events;

    for (guint32 node = 0; node < lc_trace_n_nodes(part->trace); node++) {
        LcLinks causes = lc_trace_links(part->trace, node, LC_PAST);

        for (guint32 i = 0; i < causes.count; i++) {
            guint32 cause = lc_links_at(&causes, i);

            lc_linking_add(linking, cause + (cause < totals->n_events ? first_event : junction_shift),
                           node + (node < totals->n_events ? first_event : junction_shift));
        }
    }
    whole->n_junctions += totals->n_junctions;
    whole->n_orders += totals->n_orders;
    whole->n_collectives += totals->n_collectives;
}

/* Returns the first of the items that it added, and sets `end`. */
static gpointer append_section(GArray **lists, const LcTrace *trace, LcSectionId id, gpointer *end)
{
    GArray *list = lists[id];
    gsize item_size = g_array_get_element_size(list);
    gsize count = trace->sections[id].size / item_size;

    g_array_append_vals(list, count > 0 ? lc_trace_items(trace, id, item_size, 0, count) : NULL,
                        (guint)count);
    *end = list->data + list->len * item_size;
    return (char *)*end - count * item_size;
}

#define FOR_EACH_APPENDED(Type, item, id) \
    for (Type * end, *item = append_section(lists, part->trace, id, (gpointer *)&end); item < end; item++)

static void copy_groups(const Part *part, GArray **lists, LcEventId first_event)
{
    guint32 first_collective = lists[LC_SECTION_COLLECTIVES]->len;

    FOR_EACH_APPENDED(LcEventId, receive, LC_SECTION_UNCERTAIN)
    {
        *receive += first_event;
    }
    FOR_EACH_APPENDED(LcCollective, collective, LC_SECTION_COLLECTIVES)
    {
        collective->first_member += lists[LC_SECTION_MEMBERS]->len;
        collective->communicator = (LcStringId)lc_map_get(&part->communicators, collective->communicator);
    }
    FOR_EACH_APPENDED(LcMember, member, LC_SECTION_MEMBERS)
    {
        *member = (LcMember){member->enter + first_event,
                             member->leave == LC_NO_EVENT ? LC_NO_EVENT : member->leave + first_event};
    }
    FOR_EACH_APPENDED(LcMembership, membership, LC_SECTION_MEMBERSHIPS)
    {
        *membership =
            (LcMembership){membership->enter + first_event, membership->collective + first_collective};
    }
    FOR_EACH_APPENDED(LcCommunicator, communicator, LC_SECTION_COMMUNICATORS)
    {
        communicator->first_rank += lists[LC_SECTION_RANKS]->len;
        communicator->name = (LcStringId)lc_map_get(&part->communicators, communicator->name);
    }
    FOR_EACH_APPENDED(guint32, rank, LC_SECTION_RANKS)
    {
        *rank += *rank < part->trace->totals->n_processes ? part->first_process : 0;
    }
}

static int compare_communicators(gconstpointer a, gconstpointer b, gpointer trace)
{
    return strcmp(lc_trace_string(trace, ((const LcCommunicator *)a)->name),
                  lc_trace_string(trace, ((const LcCommunicator *)b)->name));
}

static gboolean link_parts(LcLinking *linking, gpointer data, GError **error)
{
    static const guint item_sizes[] = {[LC_SECTION_UNCERTAIN] = sizeof(LcEventId),
                                       [LC_SECTION_COLLECTIVES] = sizeof(LcCollective),
                                       [LC_SECTION_MEMBERS] = sizeof(LcMember),
                                       [LC_SECTION_MEMBERSHIPS] = sizeof(LcMembership),
                                       [LC_SECTION_COMMUNICATORS] = sizeof(LcCommunicator),
                                       [LC_SECTION_RANKS] = sizeof(guint32)};
    const GArray *parts = data;
    GArray *lists[G_N_ELEMENTS(item_sizes)];
    LcEventId first_event = 0;
    gboolean is_stored = TRUE;

    for (LcSectionId id = LC_SECTION_UNCERTAIN; id <= LC_SECTION_RANKS; id++)
        lists[id] = g_array_sized_new(FALSE, FALSE, item_sizes[id], 1);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);

        copy_edges(part, linking, first_event);
        copy_groups(part, lists, first_event);
        first_event += part->trace->totals->n_events;
    }
    g_array_sort_with_data(lists[LC_SECTION_COMMUNICATORS], compare_communicators, linking->trace);
    for (LcSectionId id = LC_SECTION_UNCERTAIN; id <= LC_SECTION_RANKS; id++) {
        is_stored = is_stored && lc_trace_store_array(linking->trace, id, lists[id], error);
        g_array_unref(lists[id]);
    }
    return is_stored;
}

void lc_merge_traces(LcBuilder *builder, const GPtrArray *traces, LcProgress *progress)
{
    GArray *parts = g_array_new(FALSE, TRUE, sizeof(Part));
    g_autoptr(LcProcessWriter) writer = lc_process_writer_new(builder);
    g_autoptr(GString) formats = g_string_new(NULL);
    guint32 n_processes = 0;
    gboolean has_ticks = FALSE;
    gboolean has_nanoseconds = FALSE;

    g_array_set_clear_func(parts, part_clear);
    lc_builder_set_linker(builder, link_parts, parts, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < traces->len; i++) {
        const LcTrace *trace = traces->pdata[i];
        const char *format = lc_trace_string(trace, trace->totals->format);
        g_auto(GStrv) known = g_strsplit(formats->str, "+", -1);
        Part part = {.trace = trace, .builder = builder, .number = i, .first_process = n_processes};

        if (!g_strv_contains((const char *const *)known, format))
            g_string_append(g_string_append(formats, i > 0 ? "+" : ""), format);
        *(trace->tick_ns > 0 ? &has_nanoseconds : &has_ticks) |= trace->totals->has_time != 0;
        copy_facts(&part);
        for (guint32 p = 0; p < trace->totals->n_processes && lc_progress_advance(progress, 0) &&
                            !lc_builder_is_aborted(builder);
             p++)
            copy_process(&part, p, writer);
        g_array_append_val(parts, part);
        n_processes += trace->totals->n_processes;
    }
    lc_builder_set_format(builder, formats->str);
    if (has_ticks && has_nanoseconds)
        lc_builder_warn(builder, LC_CAUSE_GUESSED_UNIT,
                        &(LcWarning[]){lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s", "")}[0]);
    if (has_nanoseconds)
        lc_builder_use_nanoseconds(builder);
}
