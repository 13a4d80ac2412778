/* Reads an archive's global definitions. Producers write them in any order, so all are gathered
 * before any is resolved. */
#include "formats/lc-otf2-private.h"

#include <math.h>

#define UNUSED G_GNUC_UNUSED
#define NO_RANK G_MAXINT32

typedef enum {
    NODE,
    PROCESS,
    LOCATION,
    REGION,
    GROUP,
    COMMUNICATOR,
    MEMBER,
    CLASS,
    INSTANCE,
    SOURCE,
    ATTRIBUTE,
    PARAMETER,
    N_TYPES
} Type;

typedef struct {
    guint64 id;
    OTF2_StringRef name;
    guint64 first; /* what it refers to, or a number; each callback says which */
    guint64 second;
    guint64 third;
    GArray *members; /* of guint64; may be NULL */
} Definition;

typedef struct {
    LcOtf2Definitions *out;
    LcBuilder *builder;
    GArray *lists[N_TYPES];
    LcMap positions[N_TYPES]; /* id → 1 + its place in the list */
    LcMap rosters;            /* paradigm → 1 + the place of its group of all locations */
    LcMap processes;          /* location → 1 + its process */
    LcWarning repeated;
} Gathering;

static void note_repeat(Gathering *gathering, const char *type, guint64 id)
{
    if (gathering->repeated.count++ == 0)
        gathering->repeated =
            lc_warning_at(LC_NO_PROCESS, LC_NO_EVENT, LC_NO_OFFSET, "%s %" G_GUINT64_FORMAT, type, id);
}

static OTF2_CallbackCode add(Gathering *gathering, Type type, Definition definition)
{
    static const char *const names[N_TYPES] = {"node",   "location group",  "location",  "region",
                                               "group",  "communicator",    "counter",   "metric",
                                               "metric", "source location", "attribute", "parameter"};

    if (lc_map_get(&gathering->positions[type], definition.id) != 0)
        note_repeat(gathering, names[type], definition.id);
    lc_map_set(&gathering->positions[type], definition.id,
               g_array_append_val(gathering->lists[type], definition)->len);
    return OTF2_CALLBACK_SUCCESS;
}

static const Definition *at(const Gathering *gathering, Type type, guint64 position)
{
    return &g_array_index(gathering->lists[type], Definition, position);
}

/* The last with that id, or NULL. */
static const Definition *find(const Gathering *gathering, Type type, guint64 id)
{
    guint64 position = lc_map_get(&gathering->positions[type], id);

    return position > 0 ? at(gathering, type, position - 1) : NULL;
}

static const char *name_of(const Gathering *gathering, const Definition *definition)
{
    return definition ? lc_otf2_string(gathering->out, definition->name) : "";
}

static OTF2_CallbackCode on_clock(void *data, uint64_t rate, uint64_t origin, uint64_t length UNUSED,
                                  uint64_t date UNUSED)
{
    ((Gathering *)data)->out->timer = lc_timer_new(origin, rate);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text)
{
    LcMap *strings = &((Gathering *)data)->out->strings;

    g_free(lc_map_get_pointer(strings, id));
    lc_map_set_pointer(strings, id, g_strdup(text ? text : ""));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class UNUSED, OTF2_SystemTreeNodeRef parent UNUSED)
{
    return add(data, NODE, (Definition){.id = id, .name = name});
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type UNUSED, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator UNUSED)
{
    return add(data, PROCESS, (Definition){id, name, .first = node});
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type UNUSED, uint64_t n_records,
                                     OTF2_LocationGroupRef process)
{
    return add(data, LOCATION, (Definition){id, name, .first = process, .second = n_records});
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name UNUSED, OTF2_StringRef description UNUSED,
                                   OTF2_RegionRole role UNUSED, OTF2_Paradigm paradigm UNUSED,
                                   OTF2_RegionFlag flags UNUSED, OTF2_StringRef file UNUSED,
                                   uint32_t first_line UNUSED, uint32_t last_line UNUSED)
{
    return add(data, REGION, (Definition){.id = id, .name = name});
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source UNUSED,
                                    OTF2_CallingContextRef parent UNUSED)
{
    lc_map_set(&((Gathering *)data)->out->contexts, id, (guint64)region + 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count,
                                  const uint64_t *members)
{
    Gathering *gathering = data;
    GArray *copy = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint64)), members, count);

    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        lc_map_set(&gathering->rosters, paradigm, gathering->lists[GROUP]->len + 1);
    return add(data, GROUP, (Definition){id, name, type, paradigm, flags, copy});
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent UNUSED,
                                         OTF2_CommFlag flags UNUSED)
{
    return add(data, COMMUNICATOR, (Definition){id, name, group, .second = OTF2_UNDEFINED_GROUP});
}

static OTF2_CallbackCode on_intercommunicator(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                              OTF2_GroupRef group, OTF2_GroupRef other_group,
                                              OTF2_CommRef common UNUSED, OTF2_CommFlag flags UNUSED)
{
    return add(data, COMMUNICATOR, (Definition){id, name, group, .second = other_group});
}

static OTF2_CallbackCode on_member(void *data, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                   OTF2_StringRef description UNUSED, OTF2_MetricType type UNUSED,
                                   OTF2_MetricMode mode, OTF2_Type value_type UNUSED, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    LcMark scale = {.value = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent)};

    return add(
        data, MEMBER,
        (Definition){id, name, unit, mode == OTF2_METRIC_ACCUMULATED_START, .third = (guint64)scale.name});
}

static OTF2_CallbackCode on_class(void *data, OTF2_MetricRef id, uint8_t count,
                                  const OTF2_MetricMemberRef *members,
                                  OTF2_MetricOccurrence occurrence UNUSED, OTF2_RecorderKind recorder UNUSED)
{
    GArray *copy = g_array_new(FALSE, FALSE, sizeof(guint64));

    for (guint i = 0; i < count; i++)
        g_array_append_vals(copy, &(guint64){members[i]}, 1);
    return add(data, CLASS, (Definition){.id = id, .members = copy});
}

static OTF2_CallbackCode on_instance(void *data, OTF2_MetricRef id, OTF2_MetricRef class,
                                     OTF2_LocationRef recorder UNUSED, OTF2_MetricScope scope_type UNUSED,
                                     uint64_t scope UNUSED)
{
    return add(data, INSTANCE, (Definition){.id = id, .first = class});
}

static OTF2_CallbackCode on_source(void *data, OTF2_SourceCodeLocationRef id, OTF2_StringRef file,
                                   uint32_t line)
{
    return add(data, SOURCE, (Definition){id, file, .first = line});
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description UNUSED, OTF2_Type type)
{
    return add(data, ATTRIBUTE, (Definition){id, name, .first = type});
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef id, OTF2_StringRef name,
                                      OTF2_ParameterType type UNUSED)
{
    return add(data, PARAMETER, (Definition){.id = id, .name = name});
}

static gboolean gather(Gathering *gathering, OTF2_Reader *reader)
{
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    uint64_t count;

#define LISTEN(Record, callback) OTF2_GlobalDefReaderCallbacks_Set##Record##Callback(callbacks, callback)
    LISTEN(ClockProperties, on_clock);
    LISTEN(String, on_string);
    LISTEN(SystemTreeNode, on_node);
    LISTEN(LocationGroup, on_process);
    LISTEN(Location, on_location);
    LISTEN(Region, on_region);
    LISTEN(CallingContext, on_context);
    LISTEN(Group, on_group);
    LISTEN(Comm, on_communicator);
    LISTEN(InterComm, on_intercommunicator);
    LISTEN(MetricMember, on_member);
    LISTEN(MetricClass, on_class);
    LISTEN(MetricInstance, on_instance);
    LISTEN(SourceCodeLocation, on_source);
    LISTEN(Attribute, on_attribute);
    LISTEN(Parameter, on_parameter);

    gboolean is_read =
        definitions != NULL &&
        OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, gathering) == OTF2_SUCCESS &&
        OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count) == OTF2_SUCCESS;
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    return is_read;
}

/* `firsts` maps a location group to 1 + its first process. */
static void add_process(Gathering *gathering, const Definition *location, LcMap *firsts, guint32 n_ranks)
{
    GArray *locations = gathering->out->locations;

    if (location == NULL || lc_map_get(&gathering->processes, location->id) != 0)
        return;

    const Definition *process = find(gathering, PROCESS, location->first);
    const char *process_name = name_of(gathering, process);
    const char *own_name = name_of(gathering, location);
    guint32 first = (guint32)lc_map_get(firsts, location->first) - 1;
    gboolean needs_process = !g_str_has_prefix(own_name, process_name) && gathering->lists[PROCESS]->len > 1;
    g_autofree char *name = first == LC_NO_PROCESS && *process_name != '\0' ? g_strdup(process_name)
                            : needs_process ? g_strdup_printf("%u: %s", first, own_name)
                                            : g_strdup(own_name);
    LcOtf2Location entry = {
        .id = location->id,
        .n_records = location->second,
        .leader = first < n_ranks ? first : locations->len,
        .name = lc_builder_intern(gathering->builder, name),
        .host = lc_builder_intern(gathering->builder,
                                  name_of(gathering, process ? find(gathering, NODE, process->first) : NULL)),
    };

    lc_map_set(&gathering->processes, location->id, g_array_append_val(locations, entry)->len);
    if (first == LC_NO_PROCESS)
        lc_map_set(firsts, location->first, locations->len);
}

/* The ranks come first, then each other process's first location, then all further ones. */
static void number_processes(Gathering *gathering)
{
    guint64 roster = lc_map_get(&gathering->rosters, OTF2_PARADIGM_MPI);
    const GArray *ranks = roster > 0 ? at(gathering, GROUP, roster - 1)->members : NULL;
    LcMap firsts = {0};

    for (guint i = 0; ranks != NULL && i < ranks->len; i++)
        add_process(gathering, find(gathering, LOCATION, g_array_index(ranks, guint64, i)), &firsts, 0);

    guint32 n_ranks = gathering->out->locations->len;
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < gathering->lists[LOCATION]->len; i++) {
            if (round > 0 || lc_map_get(&firsts, at(gathering, LOCATION, i)->first) == 0)
                add_process(gathering, at(gathering, LOCATION, i), &firsts, n_ranks);
        }
    }
    lc_map_clear(&firsts, NULL);
}

static const Definition *roster_of(const Gathering *gathering, const Definition *group)
{
    guint64 position = lc_map_get(&gathering->rosters, group->second);

    return group->first == OTF2_GROUP_TYPE_COMM_GROUP && position > 0 ? at(gathering, GROUP, position - 1)
                                                                      : NULL;
}

static void append_ranks(const Gathering *gathering, const Definition *group, GArray *ranks)
{
    const Definition *roster = group ? roster_of(gathering, group) : NULL;

    for (guint i = 0; group != NULL && i < group->members->len; i++) {
        guint64 member = g_array_index(group->members, guint64, i);
        guint64 location = roster == NULL                  ? member
                           : member < roster->members->len ? g_array_index(roster->members, guint64, member)
                                                           : OTF2_UNDEFINED_LOCATION;
        guint64 process = lc_map_get(&gathering->processes, location);
        guint32 rank = process > 0
                           ? g_array_index(gathering->out->locations, LcOtf2Location, process - 1).leader
                           : NO_RANK;

        g_array_append_val(ranks, rank);
    }
}

static const LcMpiGroup *define_group(const Gathering *gathering, LcStringId name, const Definition *local,
                                      const Definition *remote)
{
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(guint32));
    LcMpiGroup group = {.name = name};

    append_ranks(gathering, local, ranks);
    group.n_local = ranks->len;
    append_ranks(gathering, remote, ranks);
    group.n_remote = ranks->len - group.n_local;
    group.ranks = (guint32 *)g_array_free(ranks, FALSE);
    return lc_mpi_define_group(gathering->out->calls.mpi, group);
}

static void resolve_communicators(const Gathering *gathering)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < gathering->lists[COMMUNICATOR]->len; i++) {
        const Definition *definition = at(gathering, COMMUNICATOR, i);
        const Definition *group = find(gathering, GROUP, definition->first);

        if (group == NULL || group->second != OTF2_PARADIGM_MPI ||
            definition != find(gathering, COMMUNICATOR, definition->id))
            continue;

        LcOtf2Communicator *communicator = g_new0(LcOtf2Communicator, 1);
        lc_map_set_pointer(&gathering->out->communicators, definition->id, communicator);
        communicator->name = lc_call_trace_name_communicator(
            &gathering->out->calls, taken, name_of(gathering, definition), (guint32)definition->id);
        communicator->is_self = group->first == OTF2_GROUP_TYPE_COMM_SELF;
        if (communicator->is_self)
            continue;
        communicator->numbering =
            define_group(gathering, communicator->name, group, find(gathering, GROUP, definition->second));
        if (group->third & OTF2_GROUP_FLAG_GLOBAL_MEMBERS)
            communicator->numbering =
                define_group(gathering, lc_builder_intern(gathering->builder, "all ranks"),
                             roster_of(gathering, group), NULL);
    }
}

static void resolve_metric(const Gathering *gathering, guint64 id, const Definition *class)
{
    if (class == NULL || lc_map_get(&gathering->out->metrics, id) != 0)
        return;

    GArray *counters = g_array_new(FALSE, FALSE, sizeof(LcOtf2Counter));
    for (guint i = 0; i < class->members->len; i++) {
        const Definition *member = find(gathering, MEMBER, g_array_index(class->members, guint64, i));
        LcOtf2Counter counter = {.track = {.type = LC_TRACK_COUNTER}, .scale = 1};

        if (member != NULL) {
            counter.track.type = member->second ? LC_TRACK_TOTAL : LC_TRACK_COUNTER;
            counter.track.name = lc_builder_intern(gathering->builder, name_of(gathering, member));
            counter.track.unit =
                lc_builder_intern(gathering->builder, lc_otf2_string(gathering->out, (guint32)member->first));
            counter.scale = (LcMark){.name = (gint64)member->third}.value;
        }
        g_array_append_val(counters, counter);
    }
    lc_map_set_pointer(&gathering->out->metrics, id, counters);
}

static void resolve_attribute(const Gathering *gathering, const Definition *attribute)
{
    LcOtf2Definitions *out = gathering->out;

    if (attribute->first == OTF2_TYPE_SOURCE_CODE_LOCATION)
        lc_map_set(&out->attributes, attribute->id, 1 + LC_OTF2_SOURCE);
    for (guint i = 0; out->calls.is_explicit && i < LC_OTF2_SOURCE; i++) {
        if (strcmp(name_of(gathering, attribute), lc_otf2_attribute_names[i]) == 0)
            lc_map_set(&out->attributes, attribute->id, 1 + i);
    }
}

static void resolve(const Gathering *gathering, Type type, const Definition *definition)
{
    LcOtf2Definitions *out = gathering->out;

    if (type == REGION) {
        LcRegion region = lc_region_new(gathering->builder, name_of(gathering, definition));

        region.traits |= out->calls.is_explicit ? LC_REGION_IS_CALL : 0U;
        lc_map_set(&out->regions, definition->id, (guint64)region.name << 32 | region.traits << 1 | 1);
    } else if (type == CLASS || type == INSTANCE) {
        resolve_metric(gathering, definition->id,
                       type == CLASS ? definition : find(gathering, CLASS, definition->first));
    } else if (type == SOURCE && (*name_of(gathering, definition) != '\0' || definition->first != 0)) {
        lc_map_set(&out->sources, definition->id,
                   (guint64)lc_builder_intern(gathering->builder, name_of(gathering, definition)) << 32 |
                       definition->first);
    } else if (type == ATTRIBUTE) {
        resolve_attribute(gathering, definition);
    } else if (type == PARAMETER && strcmp(name_of(gathering, definition), LC_OTF2_EVENT_PARAMETER) == 0) {
        out->event_parameter = (OTF2_ParameterRef)definition->id;
    }
}

static void definition_clear(gpointer data)
{
    g_clear_pointer(&((Definition *)data)->members, g_array_unref);
}

gboolean lc_otf2_definitions_read(LcOtf2Definitions *definitions, OTF2_Reader *reader, LcBuilder *builder)
{
    Gathering gathering = {.out = definitions, .builder = builder};
    char *creator = NULL;

    OTF2_Reader_GetCreator(reader, &creator);
    *definitions = (LcOtf2Definitions){.timer = lc_timer_new(0, 0),
                                       .locations = g_array_new(FALSE, FALSE, sizeof(LcOtf2Location)),
                                       .event_parameter = OTF2_UNDEFINED_PARAMETER};
    lc_call_trace_init(&definitions->calls, builder, creator && g_str_has_prefix(creator, LC_OTF2_CREATOR));
    definitions->creator = g_strdup(creator ? creator : "");
    free(creator);
    for (Type type = 0; type < N_TYPES; type++) {
        gathering.lists[type] = g_array_new(FALSE, FALSE, sizeof(Definition));
        g_array_set_clear_func(gathering.lists[type], definition_clear);
    }

    gboolean is_read = gather(&gathering, reader);
    number_processes(&gathering);
    resolve_communicators(&gathering);
    for (Type type = 0; type < N_TYPES; type++) {
        for (guint i = 0; i < gathering.lists[type]->len; i++)
            resolve(&gathering, type, at(&gathering, type, i));
    }
    lc_builder_warn(builder, LC_CAUSE_REPEATED_DEFINITION, &gathering.repeated);
    for (Type type = 0; type < N_TYPES; type++) {
        g_array_unref(gathering.lists[type]);
        lc_map_clear(&gathering.positions[type], NULL);
    }
    lc_map_clear(&gathering.rosters, NULL);
    lc_map_clear(&gathering.processes, NULL);
    return is_read;
}

void lc_otf2_definitions_clear(LcOtf2Definitions *definitions)
{
    lc_call_trace_finish(&definitions->calls);
    g_array_unref(definitions->locations);
    g_free(definitions->creator);
    lc_map_clear(&definitions->strings, g_free);
    lc_map_clear(&definitions->regions, NULL);
    lc_map_clear(&definitions->contexts, NULL);
    lc_map_clear(&definitions->communicators, g_free);
    lc_map_clear(&definitions->metrics, (GDestroyNotify)g_array_unref);
    lc_map_clear(&definitions->sources, NULL);
    lc_map_clear(&definitions->attributes, NULL);
}
