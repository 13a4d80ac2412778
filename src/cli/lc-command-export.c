#include "cli/lc-command.h"

#include "analysis/lc-path.h"
#include "analysis/lc-races.h"
#include "base/lc-text.h"
#include "diagram/lc-export.h"
#include "diagram/lc-lanes.h"

static char *output;
static char *type_name;
static char *axis_name;
static char *labels_name;
static char *marker_names;
static char *hidden_names;
static char *cone_event;
static char *chain_events;
static char *expanded_names;
static char *scale_text;
static gboolean with_races;
static gboolean with_path;
static LcExport export;
static LcStyle style;
static int axis = -1;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     N_("A .svg, .pdf, .png, .dot or .graphml file, or - for standard output"), N_("FILE")},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &type_name, N_("One of those types, whatever the file's name"),
     N_("TYPE")},
    {"axis", 0, 0, G_OPTION_ARG_FILENAME, &axis_name,
     N_("logical or physical (default: physical with --time or --expand, else logical)"), N_("AXIS")},
    {"labels", 0, 0, G_OPTION_ARG_FILENAME, &labels_name,
     N_("Write lamport or vector clocks at the events; all has both, and names"), N_("CLOCK")},
    {"cone", 0, 0, G_OPTION_ARG_FILENAME, &cone_event, N_("Colour this event's past and future"),
     N_("EVENT")},
    {"chain", 0, 0, G_OPTION_ARG_FILENAME, &chain_events,
     N_("Draw the chain between two events, if there is one"), N_("A,B")},
    {"races", 0, 0, G_OPTION_ARG_NONE, &with_races, N_("Draw the sends that wildcards could have taken"),
     NULL},
    {"path", 0, 0, G_OPTION_ARG_NONE, &with_path, N_("Highlight the critical path"), NULL},
    {"hide", 0, 0, G_OPTION_ARG_FILENAME, &hidden_names, N_("Leave out these kinds or calls, or messages"),
     N_("LIST")},
    {"mark", 0, 0, G_OPTION_ARG_FILENAME, &marker_names,
     N_("Markers: call, wildcard, mismatch; with --cone also partner, line"), N_("LIST")},
    {"expand", 0, 0, G_OPTION_ARG_FILENAME, &expanded_names,
     N_("Show the slices, counters and other lanes of these processes, or all, or none"), N_("LIST")},
    {"width", 0, 0, G_OPTION_ARG_INT, &export.width, N_("The picture's width (default: to fit)"),
     N_("PIXELS")},
    {"height", 0, 0, G_OPTION_ARG_INT, &export.height, N_("The picture's height (default: to fit)"),
     N_("PIXELS")},
    {"scale", 0, 0, G_OPTION_ARG_FILENAME, &scale_text,
     N_("Multiply the pixels of a PNG, or of the dense parts of other pictures"), N_("FACTOR")},
    {"grid", 0, 0, G_OPTION_ARG_NONE, &style.has_grid, N_("Draw a grid"), NULL},
    {"dark", 0, 0, G_OPTION_ARG_NONE, &style.is_dark, N_("Use a dark background"), NULL},
    {0},
};

static gboolean check_markers(GError **error)
{
    g_auto(GStrv) names = g_strsplit(marker_names ? marker_names : "", ",", -1);

    for (GStrv name = names; *name != NULL; name++) {
        int marker = lc_text_choose(g_strstrip(*name), lc_marker_names, "--mark", error);

        if (marker < 0)
            return FALSE;
        style.markers |= 1U << marker;
    }
    if (cone_event == NULL && (style.markers & (LC_MARKER_PARTNER | LC_MARKER_LINE)))
        return lc_fail(error, LC_ERROR_USAGE,
                       _("--mark: partner and line need an event; give it with --cone"));
    return TRUE;
}

static gboolean check_size(GError **error)
{
    char *end = NULL;

    for (int i = 0; i < 2; i++) {
        int side = i == 0 ? export.width : export.height;

        if (side != 0 && (side < LC_EXPORT_MIN_SIDE || side > LC_EXPORT_MAX_SIDE))
            return lc_fail(error, LC_ERROR_USAGE, _("--width and --height go from %d to %d"),
                           LC_EXPORT_MIN_SIDE, LC_EXPORT_MAX_SIDE);
    }
    export.scale = g_ascii_strtod(scale_text ? scale_text : "1", &end);
    return (*end == '\0' && export.scale >= 0.5 && export.scale <= 8) ||
           lc_fail(error, LC_ERROR_USAGE, _("--scale is a number from 0.5 to 8"));
}

static gboolean check(GError **error)
{
    int labels = LC_LABELS_NONE;
    int type = LC_EXPORT_SVG;

    if (output == NULL)
        return lc_fail(error, LC_ERROR_USAGE, _("export needs -o FILE"));
    if ((type_name != NULL && (type = lc_text_choose(type_name, lc_export_type_names, "--to", error)) < 0) ||
        (axis_name != NULL && (axis = lc_text_choose(axis_name, lc_axis_names, "--axis", error)) < 0) ||
        (labels_name != NULL &&
         (labels = lc_text_choose(labels_name, lc_label_names, "--labels", error)) < 0))
        return FALSE;
    export.type = (LcExportType)type;
    style.labels = (LcLabels)labels;
    return check_markers(error) && check_size(error) &&
           (type_name != NULL || strcmp(output, "-") == 0 ||
            lc_export_type_from_path(output, &export.type, error));
}

/* Options add to what a workspace says, or replace it. */
static void apply_options(LcWorkspace *workspace, const LcFilter *filter, const LcTrace *trace)
{
    workspace->style.is_dark = style.is_dark;
    workspace->style.has_grid |= style.has_grid;
    workspace->style.markers |= style.markers;
    workspace->style.labels = labels_name ? style.labels : workspace->style.labels;
    workspace->shows_cone |= cone_event != NULL;
    if (filter->hidden_categories != NULL) {
        g_strfreev(workspace->style.hidden_categories);
        workspace->style.hidden_categories = g_strdupv(filter->hidden_categories);
    }

    LcAxis chosen = axis >= 0                               ? (LcAxis)axis
                    : filter->time.is_set || expanded_names ? LC_AXIS_PHYSICAL
                                                            : workspace->axis;
    workspace->has_range &= chosen == workspace->axis && !filter->lamport.is_set && !filter->time.is_set;
    workspace->axis = chosen;
    if (filter->places != NULL) {
        g_clear_pointer(&workspace->rows, lc_rows_unref);
        workspace->rows = lc_rows_new(trace->totals->n_processes, filter->places);
    }
}

static gboolean expand(LcStyle *target, const LcTrace *trace, GError **error)
{
    guint32 n_processes = trace->totals->n_processes;
    int word = lc_text_choose(expanded_names, (const char *[]){"none", "all", NULL}, "", NULL);
    g_auto(LcFilter) filter = {0};

    if (word >= 0)
        filter.is_wanted = memset(g_malloc(n_processes), word, n_processes);
    else if (!lc_filter_parse(&filter, trace, expanded_names, NULL, NULL, error))
        return FALSE;
    g_clear_pointer(&target->expanded, g_array_unref);
    target->expanded = lc_lanes_list(filter.is_wanted, n_processes);
    return TRUE;
}

static gboolean hide(LcStyle *target, const LcTrace *trace, const char *name, GError **error)
{
    int kind = lc_text_choose(name, lc_kind_names, "", NULL);
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(trace, &n_calls);
    gboolean is_known = kind >= 0 || g_ascii_strcasecmp(name, "messages") == 0;

    if (kind >= 0)
        target->kinds[kind].is_hidden = TRUE;
    else if (is_known)
        target->hides_messages = TRUE;
    for (guint i = 0; i < n_calls; i++) {
        if (g_ascii_strcasecmp(name, lc_trace_string(trace, calls[i].call)) == 0) {
            lc_style_set_call(target, lc_trace_string(trace, calls[i].call), (LcLook){.is_hidden = TRUE});
            is_known = TRUE;
        }
    }
    return is_known || lc_fail(error, LC_ERROR_USAGE,
                               _("--hide: “%s” is not a kind, a call in this trace, or “messages”"), name);
}

static gboolean select_events(LcOverlay *overlay, const LcWorkspace *workspace, const LcTrace *trace,
                              GError **error)
{
    const char *list = cone_event ? cone_event : chain_events;
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);

    overlay->selection = lc_workspace_get_selection(workspace, trace);
    overlay->bookmarks = lc_bookmarks_get_events(workspace->bookmarks, trace);
    if (list != NULL && (g_strv_length(names) != (cone_event ? 1 : 2) || (cone_event && chain_events)))
        return lc_fail(error, LC_ERROR_USAGE, _("give either --cone with one event, or --chain with two"));
    if (list != NULL)
        g_array_set_size(overlay->selection, 0);
    for (GStrv name = names; *name != NULL; name++) {
        LcEventId event;

        if (!lc_trace_parse_event(trace, *name, &event, error))
            return FALSE;
        g_array_append_vals(overlay->selection, &(LcEventSpan){event, event}, 1);
    }
    lc_overlay_follow_selection(overlay, trace);
    return TRUE;
}

typedef struct {
    const LcEventSet *wanted;
    GArray *arrows;
} Rivalry;

static gboolean add_rivals(const LcRace *race, gpointer data)
{
    const Rivalry *rivalry = data;

    for (guint i = 0; i < race->n_rivals && lc_event_set_has(rivalry->wanted, race->event); i++)
        g_array_append_vals(rivalry->arrows, &(LcEdge){race->rivals[i], race->event}, 1);
    return rivalry->arrows->len < LC_MOST_FINDINGS;
}

static gboolean add_findings(LcOverlay *overlay, LcInvocation *invocation, GError **error)
{
    if (with_path &&
        (overlay->path = lc_critical_path_find(invocation->trace, invocation->progress, error)) == NULL)
        return FALSE;
    if (!with_races)
        return TRUE;

    g_autoptr(LcLooseEnds) ends = lc_loose_ends_new(invocation->trace);
    g_autoptr(LcEventSet) wanted = lc_invocation_select(invocation);
    overlay->arrows = g_array_new(FALSE, FALSE, sizeof(LcEdge));
    if (!lc_races_check_support(ends, error) ||
        !lc_races_find(ends, G_MAXUINT, add_rivals, &(Rivalry){wanted, overlay->arrows}, invocation->progress,
                       error))
        return FALSE;
    if (overlay->arrows->len >= LC_MOST_FINDINGS)
        lc_print_problem(_("there are too many races to draw; choose fewer processes or a shorter range"));
    return TRUE;
}

static gboolean run(LcInvocation *invocation, GError **error)
{
    LcTrace *trace = invocation->trace;
    g_auto(LcOverlay) overlay = {0};

    if (invocation->workspace == NULL) {
        invocation->workspace = lc_workspace_new();
        invocation->workspace->style.markers = 0;
        lc_workspace_suit(invocation->workspace, trace);
    }

    LcWorkspace *workspace = invocation->workspace;
    apply_options(workspace, &invocation->filter, trace);

    g_auto(GStrv) hidden = g_strsplit(hidden_names ? hidden_names : "", ",", -1);
    for (GStrv name = hidden; *name != NULL; name++) {
        if (!hide(&workspace->style, trace, g_strstrip(*name), error))
            return FALSE;
    }
    if ((expanded_names != NULL && !expand(&workspace->style, trace, error)) ||
        !select_events(&overlay, workspace, trace, error) || !add_findings(&overlay, invocation, error))
        return FALSE;

    g_autoptr(LcRows) rows = lc_workspace_get_rows(workspace, trace);
    g_autoptr(LcScene) scene = lc_scene_new(trace, workspace->axis, rows, &workspace->style,
                                            overlay.cone ? overlay.cone->cone->apex : LC_NO_EVENT, NULL);
    LcExport job = export;

    if (!workspace->shows_cone)
        g_clear_pointer(&overlay.cone, lc_placed_cone_unref);
    if (workspace->has_range)
        lc_scene_limit_filter(scene, workspace->from, workspace->to, &invocation->filter);
    job.scene = scene;
    job.overlay = &overlay;
    job.filter = &invocation->filter;
    job.progress = invocation->progress;
    if (!lc_export_write(&job, output, error))
        return FALSE;
    if (job.lacks_labels)
        lc_print_problem(_("some events have no room for a label; choose fewer processes, a shorter range or "
                           "a greater --width"));
    return TRUE;
}

const LcCommand lc_command_export = {
    .name = "export",
    .usage = "TRACE -o FILE",
    .summary = N_("Draw the space-time diagram, or write the causality graph"),
    .examples = "export traces/nope/halo -o halo.svg --cone 2:6\n"
                "export traces/nope/ring -o ring.pdf --labels vector\n"
                "export traces/nope/master-workers -o farm.png --axis physical --mark wildcard\n"
                "export traces/nope/halo -o halo.dot --processes 0-2 --lamport 1..8",
    .flags = LC_TAKES_TRACE | LC_TAKES_LOAD | LC_TAKES_FILTER | LC_REPAIRS_TIME,
    .options = options,
    .check = check,
    .run = run,
};
