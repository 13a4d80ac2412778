#include "diagram/lc-graph.h"

#include "analysis/lc-fields.h"
#include "base/lc-text.h"
#include "base/lc-xml.h"
#include "clocks/lc-vector-text.h"
#include "clocks/lc-vector.h"
#include "trace/lc-edges.h"

typedef struct Graph Graph;

struct Graph {
    const LcScene *scene;
    const LcTrace *trace;
    const LcCone *cone;
    const LcEventSet *events;
    LcProgress *progress;
    LcSink *sink;
    xmlTextWriter *xml;
    LcRecord record;
    GString *text;

    void (*add_event)(Graph *graph, const LcOrderedEvent *event, const char *vector);
    void (*add_junction)(Graph *graph, guint32 junction);
    void (*add_edge)(Graph *graph, guint32 from, guint32 to, const char *link);
};

static const char *const places[LC_N_RELATIONS] = {"past", "future", "concurrent", "apex"};

static LcEventName name_node(const Graph *graph, guint32 node)
{
    LcEventName name;

    if (lc_trace_is_event(graph->trace, node))
        return lc_trace_event_name(graph->trace, node);
    g_snprintf(name.text, sizeof name.text, "junction%u", node - graph->trace->totals->n_events);
    return name;
}

static gboolean goes_on(const Graph *graph)
{
    return graph->sink->failure == 0 && lc_progress_advance(graph->progress, 1);
}

static gboolean add_events(Graph *graph, GError **error)
{
    const LcTrace *trace = graph->trace;
    g_autoptr(LcOrder) order = lc_order_new(trace, 1, G_MAXUINT32, NULL);
    g_autoptr(LcVectorStream) stream =
        graph->scene->style.labels >= LC_LABELS_VECTOR ? lc_vector_stream_new(trace) : NULL;
    g_autofree LcVectorText *digits = lc_vector_text_new();
    g_autofree char *text = g_malloc(lc_vector_text_room(trace->totals->n_processes));
    guint32 left = graph->events->count;
    const LcOrderedEvent *events;
    gsize count;

    while (left > 0 && lc_order_next(order, &events, &count)) {
        for (const LcOrderedEvent *event = events; event < events + count; event++) {
            const guint32 *vector = NULL;

            if (stream != NULL && (vector = lc_vector_stream_step(stream, event, error)) == NULL)
                return FALSE;
            if (!lc_event_set_has(graph->events, event->id))
                continue;
            if (!goes_on(graph))
                return TRUE;
            if (vector != NULL)
                *lc_vector_text_put(digits, text, vector, trace->totals->n_processes) = '\0';
            lc_record_seek(&graph->record, event->id);
            graph->add_event(graph, event, vector ? text : NULL);
            left--;
        }
    }
    return TRUE;
}

static void add_edges_into(Graph *graph, guint32 node, GHashTable *junctions, GArray *pending)
{
    LcLinks links = lc_trace_links(graph->trace, node, LC_PAST);

    for (guint32 i = 0; i < links.count; i++) {
        guint32 cause = lc_links_at(&links, i);
        gboolean is_event = lc_trace_is_event(graph->trace, cause);

        if (!is_event && g_hash_table_add(junctions, GUINT_TO_POINTER(cause))) {
            graph->add_junction(graph, cause);
            g_array_append_val(pending, cause);
        }
        if (!is_event || lc_event_set_has(graph->events, cause))
            graph->add_edge(graph, cause, node,
                            is_event && lc_trace_is_event(graph->trace, node) ? "message"
                                                                              : "synchronization");
    }
}

static gboolean write_graph(Graph *graph, const LcOverlay *overlay, GError **error)
{
    g_autoptr(GHashTable) junctions = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GString) text = graph->text = g_string_new(NULL);
    LcEventId previous = LC_NO_EVENT;

    graph->record.trace = graph->trace = graph->scene->trace;
    graph->cone = overlay->cone ? overlay->cone->cone : NULL;
    lc_progress_begin(graph->progress, _("Writing"), 2 * (guint64)graph->events->count);

    gboolean has_events = add_events(graph, error);
    lc_record_clear(&graph->record);
    for (LcEventId event = lc_event_set_next(graph->events, 0);
         has_events && event != LC_NO_EVENT && goes_on(graph);
         event = lc_event_set_next(graph->events, event + 1)) {
        if (previous != LC_NO_EVENT &&
            lc_trace_process_of(graph->trace, previous) == lc_trace_process_of(graph->trace, event))
            graph->add_edge(graph, previous, event, "process");
        add_edges_into(graph, event, junctions, pending);
        previous = event;
    }
    for (guint i = 0; i < pending->len; i++)
        add_edges_into(graph, g_array_index(pending, guint32, i), junctions, pending);
    return has_events && lc_progress_check(graph->progress, error);
}

/* In a quoted DOT string, a backslash starts an escape and an ampersand an entity. */
static void append_dot_text(GString *out, const char *text)
{
    g_autofree char *visible = lc_text_shorten(text, 200);

    for (const char *at = visible; *at != '\0'; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        if (*at == '&')
            g_string_append(out, "amp;");
    }
}

static void add_dot_event(Graph *graph, const LcOrderedEvent *event, const char *vector)
{
    const LcTheme *theme = graph->scene->theme;
    LcStringId call = (LcStringId)lc_trace_cell(graph->trace, event->process, event->id, LC_COLUMN_CALL);
    LcColor color = lc_scene_look(graph->scene, event->kind, call)->color;
    LcEventName name = name_node(graph, event->id);
    GString *label = g_string_append(g_string_assign(graph->text, name.text), "\\n");

    append_dot_text(label, call ? lc_trace_string(graph->trace, call) : lc_kind_names[event->kind]);
    if (graph->scene->style.labels == LC_LABELS_ALL)
        g_string_append_printf(label, "\\n%u (%s)", event->lamport, vector);
    else if (vector != NULL)
        g_string_append_printf(label, "\\n%s", vector);
    else if (graph->scene->style.labels == LC_LABELS_LAMPORT)
        g_string_append_printf(label, "\\n%u", event->lamport);
    if (graph->cone != NULL)
        color = (LcColor[]){theme->past, theme->future, theme->concurrent,
                            color}[lc_cone_relation(graph->cone, event->process, event->id)];
    lc_sink_printf(
        graph->sink,
        "  \"%s\" [label=\"%s\", group=p%u, class=%s, fillcolor=\"#%06x\", fontcolor=\"#%06x\"];\n",
        name.text, label->str, event->process, lc_kind_names[event->kind], color & 0xffffff,
        lc_color_for_text_on(color) & 0xffffff);
}

static void add_dot_junction(Graph *graph, guint32 junction)
{
    lc_sink_printf(graph->sink, "  \"%s\" [shape=point];\n", name_node(graph, junction).text);
}

static void add_dot_edge(Graph *graph, guint32 from, guint32 to, const char *link)
{
    lc_sink_printf(graph->sink, "  \"%s\" -> \"%s\" [class=%s%s];\n", name_node(graph, from).text,
                   name_node(graph, to).text, link,
                   strcmp(link, "process") == 0 ? ", color=gray, weight=10" : "");
}

gboolean lc_graph_write_dot(LcSink *sink, const LcScene *scene, const LcOverlay *overlay,
                            const LcEventSet *events, LcProgress *progress, GError **error)
{
    Graph graph = {.scene = scene,
                   .events = events,
                   .progress = progress,
                   .sink = sink,
                   .add_event = add_dot_event,
                   .add_junction = add_dot_junction,
                   .add_edge = add_dot_edge};

    lc_sink_print(sink, "digraph causality {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\", "
                        "penwidth=0, fontname=sans, fontsize=10];\n");

    gboolean is_written = write_graph(&graph, overlay, error);
    lc_sink_print(sink, "}\n");
    return is_written;
}

static void add_datum(Graph *graph, const char *key, LcValue value)
{
    if (value.type == LC_VALUE_NONE)
        return;
    lc_value_append(g_string_truncate(graph->text, 0), value);
    lc_xml_open(graph->xml, "data", "key", key, NULL);
    lc_xml_text(graph->xml, graph->text->str);
    lc_xml_close(graph->xml);
}

static void end_line(Graph *graph)
{
    lc_xml_close(graph->xml);
    lc_xml_text(graph->xml, "\n");
}

static void add_graphml_event(Graph *graph, const LcOrderedEvent *event, const char *vector)
{
    lc_xml_open(graph->xml, "node", "id", name_node(graph, event->id).text, NULL);
    for (LcField field = 0; field < LC_N_FIELDS; field++)
        add_datum(graph, lc_fields[field].key, lc_record_get(&graph->record, field));
    add_datum(graph, "vector", lc_value_text(vector));
    add_datum(graph, "cone",
              graph->cone ? LC_WORD(places[lc_cone_relation(graph->cone, event->process, event->id)])
                          : LC_NO_VALUE);
    end_line(graph);
}

static void add_graphml_junction(Graph *graph, guint32 junction)
{
    lc_xml_open(graph->xml, "node", "id", name_node(graph, junction).text, NULL);
    end_line(graph);
}

static void add_graphml_edge(Graph *graph, guint32 from, guint32 to, const char *link)
{
    lc_xml_open(graph->xml, "edge", "source", name_node(graph, from).text, "target",
                name_node(graph, to).text, NULL);
    add_datum(graph, "link", LC_WORD(link));
    end_line(graph);
}

static void declare_key(Graph *graph, const char *owner, const char *key, LcValueType type)
{
    lc_xml_open(graph->xml, "key", "id", key, "for", owner, "attr.name", key, "attr.type",
                type == LC_VALUE_NUMBER    ? "long"
                : type == LC_VALUE_BOOLEAN ? "boolean"
                                           : "string",
                NULL);
    end_line(graph);
}

gboolean lc_graph_write_graphml(LcSink *sink, const LcScene *scene, const LcOverlay *overlay,
                                const LcEventSet *events, LcProgress *progress, GError **error)
{
    Graph graph = {.scene = scene,
                   .events = events,
                   .progress = progress,
                   .sink = sink,
                   .xml = lc_xml_new_for_sink(sink),
                   .add_event = add_graphml_event,
                   .add_junction = add_graphml_junction,
                   .add_edge = add_graphml_edge};

    lc_xml_open(graph.xml, "graphml", "xmlns", "http://graphml.graphdrawing.org/xmlns", NULL);
    lc_xml_text(graph.xml, "\n");
    for (LcField field = 0; field < LC_N_FIELDS; field++)
        declare_key(&graph, "node", lc_fields[field].key, lc_fields[field].type);
    declare_key(&graph, "node", "vector", LC_VALUE_TEXT);
    declare_key(&graph, "node", "cone", LC_VALUE_TEXT);
    declare_key(&graph, "edge", "link", LC_VALUE_TEXT);
    lc_xml_open(graph.xml, "graph", "id", "causality", "edgedefault", "directed", NULL);
    lc_xml_text(graph.xml, "\n");

    gboolean is_written = write_graph(&graph, overlay, error);
    lc_xml_finish(graph.xml);
    return is_written;
}
