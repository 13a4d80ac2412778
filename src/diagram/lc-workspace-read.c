#include "diagram/lc-workspace.h"

#include "base/lc-paths.h"
#include "base/lc-text.h"

#include <errno.h>
#include <libxml/parser.h>
#include <math.h>
#include <sys/stat.h>

/* Whatever is not understood is an error: a file that was read in part would lose the rest
 * when it is saved again. */
typedef struct {
    const char *path;
    LcWorkspace *workspace;
    xmlNode *node;
    GError *error; /* the first */
} Reader;

static void reject(Reader *reader, const char *what)
{
    if (reader->error == NULL)
        lc_fail(&reader->error, LC_ERROR_UNREADABLE, _("%s: line %ld: “%s” is missing or invalid"),
                reader->path, xmlGetLineNo(reader->node), what);
}

static char *take_text(xmlChar *text)
{
    char *copy = g_strdup((const char *)text);

    xmlFree(text);
    return copy;
}

static char *get_text(const Reader *reader, const char *name)
{
    return take_text(xmlGetProp(reader->node, BAD_CAST name));
}

static char *get_escaped(Reader *reader, const char *name)
{
    g_autofree char *text = get_text(reader, name);
    char *bytes = text ? g_uri_unescape_string(text, NULL) : NULL;

    if (bytes == NULL)
        reject(reader, name);
    return bytes ? bytes : g_strdup("");
}

static double get_number(Reader *reader, const char *name, double least, double most)
{
    g_autofree char *text = get_text(reader, name);
    char *end = NULL;
    double value = text ? g_ascii_strtod(text, &end) : 0;

    if (text == NULL || (end != text && *end == '\0' && value >= least && value <= most))
        return value;
    reject(reader, name);
    return 0;
}

static guint get_choice(Reader *reader, const char *name, const char *const *choices, guint fallback)
{
    g_autofree char *text = get_text(reader, name);
    int choice = text ? lc_text_choose(text, choices, name, NULL) : (int)fallback;

    if (choice < 0)
        reject(reader, name);
    return (guint)MAX(choice, 0);
}

static gboolean get_flag(Reader *reader, const char *name, gboolean fallback)
{
    return get_choice(reader, name, (const char *[]){"no", "yes", NULL}, fallback != 0) != 0;
}

static LcEventPlace get_place(Reader *reader, const char *name)
{
    g_autofree char *text = get_text(reader, name);
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ":", 2);
    guint64 process = 0;
    guint64 index = 0;

    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, G_MAXUINT32, &process, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXUINT32, &index, NULL))
        reject(reader, name);
    return (LcEventPlace){(guint32)process, (guint32)index};
}

/* A workspace that was saved with its trace travels with it. Otherwise a colleague may have put
 * the trace beside the workspace. */
static void read_trace(Reader *reader)
{
    g_autofree char *path = get_escaped(reader, "path");
    gboolean is_relative = xmlHasProp(reader->node, BAD_CAST "relative") != NULL;
    g_autofree char *relative = is_relative ? get_escaped(reader, "relative") : g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(reader->path);
    g_autofree char *near = g_build_filename(folder, relative, NULL);
    gboolean takes_near =
        g_file_test(near, G_FILE_TEST_EXISTS) && (is_relative || !g_file_test(path, G_FILE_TEST_EXISTS));

    LcWorkspace *workspace = reader->workspace;
    g_autofree char *earlier = workspace->trace_path;
    g_autofree char *found =
        lc_path_is_stream(path) ? g_strdup(path) : g_canonicalize_filename(takes_near ? near : path, NULL);

    workspace->trace_path = g_strconcat(earlier ? earlier : "", earlier ? LC_PATH_JOINT : "", found, NULL);
    workspace->tick_ns = fmax(workspace->tick_ns, get_number(reader, "tick-ns", 1e-6, 1e12));
}

static char *get_optional(Reader *reader, const char *name)
{
    return xmlHasProp(reader->node, BAD_CAST name) ? get_escaped(reader, name) : NULL;
}

static void read_options(Reader *reader)
{
    g_autofree char *links = get_optional(reader, "links");

    lc_read_options_clear(&reader->workspace->read);
    reader->workspace->read =
        (LcReadOptions){get_optional(reader, "pattern"), get_optional(reader, "execution"),
                        links ? g_strsplit(links, "\n", -1) : NULL};
}

static void read_view(Reader *reader)
{
    LcWorkspace *workspace = reader->workspace;

    workspace->axis = get_choice(reader, "axis", lc_axis_names, LC_AXIS_LOGICAL);
    workspace->from = get_number(reader, "from", -1e19, 1e19);
    workspace->to = get_number(reader, "to", -1e19, 1e19);
    workspace->has_range = workspace->from < workspace->to;
    workspace->top_row = get_number(reader, "top-row", 0, LC_MAX_PROCESSES);
    workspace->row_height = get_number(reader, "row-height", 0, 1e4);
}

static void read_rows(Reader *reader)
{
    guint32 count = (guint32)get_number(reader, "processes", 1, LC_MAX_PROCESSES);
    g_autofree guint32 *places = g_new(guint32, count + 1);
    g_autofree char *text = take_text(xmlNodeGetContent(reader->node));
    guint32 row = 0;

    for (guint32 p = 0; p < count; p++)
        places[p] = LC_NO_ROW;
    for (char *next = g_strstrip(text); *next != '\0';) {
        const char *start = next;
        guint64 process = g_ascii_strtoull(start, &next, 10);

        if (next == start || process >= count) {
            reject(reader, "rows");
            return;
        }
        places[process] = row;
        row += *next != '+';
    }
    g_clear_pointer(&reader->workspace->rows, lc_rows_unref);
    reader->workspace->rows = lc_rows_new(count, places);
}

static LcLook get_look(Reader *reader)
{
    g_autofree char *text = get_text(reader, "color");
    guint64 color = 0;

    if (text != NULL && (strlen(text) != 7 || *text != '#' ||
                         !g_ascii_string_to_unsigned(text + 1, 16, 0, 0xffffff, &color, NULL)))
        reject(reader, "color");
    return (LcLook){text ? (LcColor)color | 0xff000000 : 0,
                    get_choice(reader, "shape", lc_glyph_names, LC_GLYPH_DEFAULT),
                    get_flag(reader, "hidden", FALSE)};
}

static gboolean is_named(const Reader *reader, const char *name)
{
    return strcmp((const char *)reader->node->name, name) == 0;
}

static void read_expanded(Reader *reader, LcStyle *style)
{
    g_autofree char *text = get_text(reader, "expanded");

    g_clear_pointer(&style->expanded, g_array_unref);
    if (text == NULL)
        return;
    style->expanded = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (char *next = g_strstrip(text); *next != '\0';) {
        const char *start = next;
        guint64 process = g_ascii_strtoull(start, &next, 10);

        if (next == start || process >= LC_MAX_PROCESSES) {
            reject(reader, "expanded");
            return;
        }
        g_array_append_vals(style->expanded, &(guint32){(guint32)process}, 1);
    }
}

static void read_style(Reader *reader)
{
    LcStyle *style = &reader->workspace->style;

    read_expanded(reader, style);
    style->has_grid = get_flag(reader, "grid", FALSE);
    style->hides_messages = !get_flag(reader, "messages", TRUE);
    style->labels = get_choice(reader, "labels", lc_label_names, LC_LABELS_NONE);
    style->markers = 0;
    for (guint i = 0; lc_marker_names[i] != NULL; i++)
        style->markers |= (guint)get_flag(reader, lc_marker_names[i], FALSE) << i;
    reader->workspace->shows_cone = get_flag(reader, "cone", TRUE);
    for (xmlNode *child = xmlFirstElementChild(reader->node); child != NULL;
         child = xmlNextElementSibling(child)) {
        reader->node = child;

        g_autofree char *name = get_escaped(reader, "name");
        if (is_named(reader, "kind"))
            style->kinds[get_choice(reader, "name", lc_kind_names, 0)] = get_look(reader);
        else if (is_named(reader, "call"))
            lc_style_set_call(style, name, get_look(reader));
        else if (is_named(reader, "category"))
            lc_style_hide_category(style, name, get_flag(reader, "hidden", FALSE));
        else
            reject(reader, (const char *)child->name);
    }
}

static void read_part(Reader *reader)
{
    if (is_named(reader, "trace")) {
        read_trace(reader);
    } else if (is_named(reader, "read")) {
        read_options(reader);
    } else if (is_named(reader, "view")) {
        read_view(reader);
    } else if (is_named(reader, "rows")) {
        read_rows(reader);
    } else if (is_named(reader, "style")) {
        read_style(reader);
    } else if (is_named(reader, "selected")) {
        g_array_append_vals(reader->workspace->selection,
                            (LcEventPlace[]){get_place(reader, "first"), get_place(reader, "last")}, 2);
    } else if (is_named(reader, "bookmark")) {
        g_autoptr(GArray) one = lc_bookmarks_new();
        g_autofree char *note = take_text(xmlNodeGetContent(reader->node));

        lc_bookmarks_set(one, get_place(reader, "event"), note ? note : "");
        lc_bookmarks_merge(reader->workspace->bookmarks, one);
    } else {
        reject(reader, (const char *)reader->node->name);
    }
}

static void read_document(Reader *reader, xmlDoc *document)
{
    xmlNode *root = reader->node = xmlDocGetRootElement(document);

    /* A document type could define entities that expand without bound. */
    if (!is_named(reader, "lightcone-workspace") || document->intSubset != NULL) {
        lc_fail(&reader->error, LC_ERROR_UNREADABLE, _("%s: not a Lightcone workspace"), reader->path);
        return;
    }

    double version = get_number(reader, "version", 1, G_MAXINT);
    if (version == 0)
        reject(reader, "version");
    if (version > LC_WORKSPACE_VERSION)
        lc_fail(&reader->error, LC_ERROR_UNREADABLE,
                _("%s: the workspace has version %d and this Lightcone reads up to %d; open it with a newer "
                  "release"),
                reader->path, (int)version, LC_WORKSPACE_VERSION);
    for (xmlNode *child = xmlFirstElementChild(root); child != NULL && reader->error == NULL;
         child = xmlNextElementSibling(child)) {
        reader->node = child;
        read_part(reader);
    }
    reader->node = root;
    if (reader->workspace->trace_path == NULL)
        reject(reader, "trace");
}

LcWorkspace *lc_workspace_read(const char *path, GError **error)
{
    g_autoptr(LcWorkspace) workspace = lc_workspace_new();
    Reader reader = {.path = path, .workspace = workspace};
    g_autofree char *bytes = NULL;
    struct stat status;
    gsize size;

    if (stat(path, &status) != 0) {
        lc_error_from_errno(error, errno, path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode) || (gsize)status.st_size > LC_WORKSPACE_MAX_BYTES) {
        lc_fail(error, LC_ERROR_LIMIT, _("%s: a workspace is a file of at most %u MiB"), path,
                (guint)(LC_WORKSPACE_MAX_BYTES >> 20));
        return NULL;
    }
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;

    xmlParserCtxt *parser = xmlNewParserCtxt();
    xmlDoc *document = xmlCtxtReadMemory(parser, bytes, (int)size, NULL, NULL,
                                         XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlError *failure = xmlCtxtGetLastError(parser);

    if (document != NULL) {
        read_document(&reader, document);
    } else {
        g_autofree char *cause =
            g_strdup(failure && failure->message ? failure->message : _("the file is empty"));
        lc_fail(&reader.error, LC_ERROR_UNREADABLE, _("%s: line %d: %s"), path, failure ? failure->line : 1,
                g_strchomp(cause));
    }
    xmlFreeDoc(document);
    xmlFreeParserCtxt(parser);
    if (reader.error == NULL)
        return g_steal_pointer(&workspace);
    g_propagate_error(error, reader.error);
    return NULL;
}
