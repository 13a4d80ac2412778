/* OTF2's thread records as events, with ordering edges between them. */
#include "formats/lc-otf2-private.h"

#define UNUSED G_GNUC_UNUSED

typedef enum { TEAM_BEGINS, TEAM_ENDS, THREAD_BEGINS, THREAD_ENDS } Occasion;

static void add_end(LcOtf2Line *line, Occasion occasion, guint64 group, guint64 number, gboolean is_effect,
                    guint32 index)
{
    LcOtf2ThreadEnd end = {
        {group << 2 | occasion, number}, is_effect, {line->stream.writer->process->number, index}};

    g_array_append_val(line->thread_ends, end);
}

/* Returns the index of the new event. */
static guint32 add_event(LcOtf2Line *line, OTF2_TimeStamp ticks, LcOtf2Name name)
{
    lc_otf2_line_add(line, ticks, LC_KIND_OTHER, name, NULL);
    return lc_call_stream_next(&line->stream).index - 1;
}

static OTF2_CallbackCode on_fork(LC_OTF2_RECORD, OTF2_Paradigm model UNUSED, uint32_t n_threads UNUSED)
{
    ((LcOtf2Line *)data)->last_fork = add_event(data, ticks, LC_OTF2_NAME_FORK);
    return OTF2_CALLBACK_SUCCESS;
}

/* A team's threads take part in all its parallel regions, so they count them alike. The thread
 * that has just forked is the master. */
static OTF2_CallbackCode on_team_begin(LC_OTF2_RECORD, OTF2_CommRef team)
{
    LcOtf2Line *line = data;
    guint64 number = lc_map_get(&line->teams, team) + 1;

    lc_map_set(&line->teams, team, number);
    if (line->last_fork != LC_NO_EVENT)
        add_end(line, TEAM_BEGINS, team, number, FALSE, line->last_fork);
    else
        add_end(line, TEAM_BEGINS, team, number, TRUE, add_event(line, ticks, LC_OTF2_NAME_BEGIN));
    g_array_append_vals(line->open_teams, &(LcOtf2Team){team, number, line->last_fork != LC_NO_EVENT}, 1);
    line->last_fork = LC_NO_EVENT;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_team_end(LC_OTF2_RECORD, OTF2_CommRef id UNUSED)
{
    LcOtf2Line *line = data;

    if (line->open_teams->len == 0)
        return OTF2_CALLBACK_SUCCESS;

    LcOtf2Team team = line->last_team =
        g_array_index(line->open_teams, LcOtf2Team, line->open_teams->len - 1);
    g_array_set_size(line->open_teams, line->open_teams->len - 1);
    if (!team.is_master)
        add_end(line, TEAM_ENDS, team.id, team.number, FALSE, add_event(line, ticks, LC_OTF2_NAME_END));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_join(LC_OTF2_RECORD, OTF2_Paradigm model UNUSED)
{
    LcOtf2Line *line = data;
    guint32 index = add_event(line, ticks, LC_OTF2_NAME_JOIN);

    if (line->last_team.is_master)
        add_end(line, TEAM_ENDS, line->last_team.id, line->last_team.number, TRUE, index);
    line->last_team.is_master = FALSE;
    return OTF2_CALLBACK_SUCCESS;
}

/* Without a contingent or a number, nothing can be paired with such a record. */
static OTF2_CallbackCode add_thread_event(LcOtf2Line *line, OTF2_TimeStamp ticks, LcOtf2Name name,
                                          OTF2_CommRef contingent, uint64_t number)
{
    gboolean begins = name == LC_OTF2_NAME_CREATE || name == LC_OTF2_NAME_BEGIN;

    if (contingent != OTF2_UNDEFINED_COMM && number != OTF2_UNDEFINED_UINT64)
        add_end(line, begins ? THREAD_BEGINS : THREAD_ENDS, contingent, number,
                name == LC_OTF2_NAME_BEGIN || name == LC_OTF2_NAME_WAIT, add_event(line, ticks, name));
    return OTF2_CALLBACK_SUCCESS;
}

#define THREAD_CALLBACK(function, NAME)                                                         \
    static OTF2_CallbackCode function(LC_OTF2_RECORD, OTF2_CommRef contingent, uint64_t number) \
    {                                                                                           \
        return add_thread_event(data, ticks, NAME, contingent, number);                         \
    }
THREAD_CALLBACK(on_create, LC_OTF2_NAME_CREATE)
THREAD_CALLBACK(on_begin, LC_OTF2_NAME_BEGIN)
THREAD_CALLBACK(on_end, LC_OTF2_NAME_END)
THREAD_CALLBACK(on_wait, LC_OTF2_NAME_WAIT)

void lc_otf2_listen_to_threads(OTF2_EvtReaderCallbacks *callbacks)
{
    LC_OTF2_LISTEN(ThreadFork, on_fork);
    LC_OTF2_LISTEN(ThreadJoin, on_join);
    LC_OTF2_LISTEN(ThreadTeamBegin, on_team_begin);
    LC_OTF2_LISTEN(ThreadTeamEnd, on_team_end);
    LC_OTF2_LISTEN(ThreadCreate, on_create);
    LC_OTF2_LISTEN(ThreadBegin, on_begin);
    LC_OTF2_LISTEN(ThreadEnd, on_end);
    LC_OTF2_LISTEN(ThreadWait, on_wait);
}

static int compare_ends(gconstpointer a, gconstpointer b)
{
    const LcOtf2ThreadEnd *ends[] = {a, b};
    guint64 keys[2][4];

    for (int side = 0; side < 2; side++) {
        memcpy(keys[side], ends[side]->key, sizeof ends[side]->key);
        keys[side][2] = (guint64)ends[side]->is_effect;
        keys[side][3] = (guint64)ends[side]->event.process << 32 | ends[side]->event.index;
    }
    for (int i = 0; i < 4; i++) {
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    }
    return 0;
}

void lc_otf2_link_threads(LcBuilder *builder, GArray *ends)
{
    const LcOtf2ThreadEnd *sorted = (const LcOtf2ThreadEnd *)ends->data;

    g_array_sort(ends, compare_ends);
    for (guint first = 0, end = 0; first < ends->len; first = end) {
        while (end < ends->len && memcmp(sorted[end].key, sorted[first].key, sizeof sorted->key) == 0)
            end++;
        if (sorted[first].is_effect || !sorted[end - 1].is_effect)
            continue;

        LcNodeRef junction = lc_builder_add_junction(builder);
        for (guint i = first; i < end; i++)
            lc_builder_add_edge(builder, sorted[i].is_effect ? junction : sorted[i].event,
                                sorted[i].is_effect ? sorted[i].event : junction);
    }
}
