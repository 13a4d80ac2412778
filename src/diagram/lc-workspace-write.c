#include "diagram/lc-workspace.h"

#include "base/lc-paths.h"
#include "base/lc-text.h"
#include "base/lc-xml.h"
#include "loader/lc-cache.h"

static const char *yes_or_no(gboolean value)
{
    return value ? "yes" : "no";
}

static void set_number(xmlTextWriter *xml, const char *name, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    lc_xml_attribute(xml, name, g_ascii_dtostr(text, sizeof text, value));
}

static void set_place(xmlTextWriter *xml, const char *name, LcEventPlace place)
{
    g_autofree char *text = g_strdup_printf("%u:%u", place.process, place.index);

    lc_xml_attribute(xml, name, text);
}

/* Paths and names may be any bytes, which XML cannot hold. */
static void set_escaped(xmlTextWriter *xml, const char *name, const char *bytes)
{
    g_autofree char *text = g_uri_escape_string(bytes, "/ ", FALSE);

    lc_xml_attribute(xml, name, text);
}

static void write_trace(xmlTextWriter *xml, const LcWorkspace *workspace, const char *part, const char *path)
{
    g_autofree char *trace_path = lc_cache_real_path(part);
    g_autofree char *folder_path = g_path_get_dirname(path);
    g_autofree char *real_folder = lc_cache_real_path(folder_path);
    g_autoptr(GFile) folder = g_file_new_for_path(real_folder);
    g_autoptr(GFile) trace = g_file_new_for_path(trace_path);
    g_autofree char *relative =
        g_file_equal(folder, trace) ? g_strdup(".") : g_file_get_relative_path(folder, trace);

    lc_xml_open(xml, "trace", NULL);
    set_escaped(xml, "path", trace_path);
    if (relative != NULL)
        set_escaped(xml, "relative", relative);
    if (workspace->tick_ns > 0)
        set_number(xml, "tick-ns", workspace->tick_ns);
    lc_xml_close(xml);
}

static void write_options(xmlTextWriter *xml, const LcReadOptions *options)
{
    g_autofree char *links = options->links ? g_strjoinv("\n", options->links) : NULL;

    lc_xml_open(xml, "read", NULL);
    if (options->pattern != NULL)
        set_escaped(xml, "pattern", options->pattern);
    if (options->execution != NULL)
        set_escaped(xml, "execution", options->execution);
    if (links != NULL)
        set_escaped(xml, "links", links);
    lc_xml_close(xml);
}

static void write_view(xmlTextWriter *xml, const LcWorkspace *workspace)
{
    lc_xml_open(xml, "view", "axis", lc_axis_names[workspace->axis], NULL);
    if (workspace->has_range) {
        set_number(xml, "from", workspace->from);
        set_number(xml, "to", workspace->to);
    }
    if (workspace->row_height > 0) {
        set_number(xml, "top-row", workspace->top_row);
        set_number(xml, "row-height", workspace->row_height);
    }
    lc_xml_close(xml);
}

static void write_rows(xmlTextWriter *xml, const LcRows *rows)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint32 i = 0; i < rows->row_starts[rows->n_rows]; i++) {
        gboolean starts_row = rows->row_starts[rows->row_of_process[rows->processes[i]]] == i;
        g_string_append_printf(text, "%s%u", i == 0 ? "" : starts_row ? " " : "+", rows->processes[i]);
    }
    lc_xml_open(xml, "rows", NULL);
    set_number(xml, "processes", rows->n_processes);
    lc_xml_text(xml, text->str);
    lc_xml_close(xml);
}

static void write_look(xmlTextWriter *xml, const char *element, const char *name, LcLook look)
{
    g_autofree char *color = g_strdup_printf("#%06x", look.color & 0xffffff);

    if (look.color == 0 && look.glyph == LC_GLYPH_DEFAULT && !look.is_hidden)
        return;
    lc_xml_open(xml, element, NULL);
    set_escaped(xml, "name", name);
    if (look.color != 0)
        lc_xml_attribute(xml, "color", color);
    lc_xml_attribute(xml, "shape", lc_glyph_names[look.glyph]);
    lc_xml_attribute(xml, "hidden", yes_or_no(look.is_hidden));
    lc_xml_close(xml);
}

static void write_expanded(xmlTextWriter *xml, const GArray *processes)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < processes->len; i++)
        g_string_append_printf(text, i > 0 ? " %u" : "%u", g_array_index(processes, guint32, i));
    lc_xml_attribute(xml, "expanded", text->str);
}

static void write_style(xmlTextWriter *xml, const LcWorkspace *workspace)
{
    const LcStyle *style = &workspace->style;
    g_autoptr(GList) calls =
        style->calls ? g_list_sort(g_hash_table_get_keys(style->calls), (GCompareFunc)strcmp) : NULL;

    lc_xml_open(xml, "style", "grid", yes_or_no(style->has_grid), "messages",
                yes_or_no(!style->hides_messages), "labels", lc_label_names[style->labels], "cone",
                yes_or_no(workspace->shows_cone), NULL);
    for (guint i = 0; lc_marker_names[i] != NULL; i++)
        lc_xml_attribute(xml, lc_marker_names[i], yes_or_no((style->markers >> i & 1) != 0));
    if (style->expanded != NULL)
        write_expanded(xml, style->expanded);
    for (LcKind kind = 0; kind < LC_N_KINDS; kind++)
        write_look(xml, "kind", lc_kind_names[kind], style->kinds[kind]);
    for (const GList *call = calls; call != NULL; call = call->next)
        write_look(xml, "call", call->data, lc_style_get_call(style, call->data));
    for (GStrv name = style->hidden_categories; name != NULL && *name != NULL; name++) {
        lc_xml_open(xml, "category", "hidden", "yes", NULL);
        set_escaped(xml, "name", *name);
        lc_xml_close(xml);
    }
    lc_xml_close(xml);
}

/* Line breaks and tabs stay; other control characters cannot be stored. */
static void write_note(xmlTextWriter *xml, const char *note)
{
    while (*note != '\0') {
        gsize length = strcspn(note, "\n\t");
        g_autofree char *part = g_strndup(note, length);
        g_autofree char *visible = lc_text_visible(part);

        lc_xml_text(xml, visible);
        lc_xml_text(xml, (char[]){note[length], '\0'});
        note += length + (note[length] != '\0');
    }
}

static gboolean check_replaceable(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(LcWorkspace) old =
        g_file_test(path, G_FILE_TEST_EXISTS) ? lc_workspace_read(path, &cause) : NULL;

    return cause == NULL ||
           lc_fail(error, LC_ERROR_OUTPUT,
                   _("a file that cannot be read as a workspace is never overwritten: %s"), cause->message);
}

gboolean lc_workspace_write(const LcWorkspace *workspace, const char *path, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_auto(GStrv) parts = lc_paths_split(workspace->trace_path);
    xmlTextWriter *xml = lc_xml_new_for_bytes(bytes);

    xmlTextWriterSetIndent(xml, TRUE);
    lc_xml_open(xml, "lightcone-workspace", "version", G_STRINGIFY(LC_WORKSPACE_VERSION), NULL);
    for (GStrv part = parts; *part != NULL; part++)
        write_trace(xml, workspace, *part, path);
    if (lc_read_options_are_set(&workspace->read))
        write_options(xml, &workspace->read);
    write_view(xml, workspace);
    if (workspace->rows != NULL && !workspace->rows->is_plain)
        write_rows(xml, workspace->rows);
    write_style(xml, workspace);
    for (guint i = 0; i + 1 < workspace->selection->len; i += 2) {
        lc_xml_open(xml, "selected", NULL);
        set_place(xml, "first", g_array_index(workspace->selection, LcEventPlace, i));
        set_place(xml, "last", g_array_index(workspace->selection, LcEventPlace, i + 1));
        lc_xml_close(xml);
    }
    for (guint i = 0; i < workspace->bookmarks->len; i++) {
        lc_xml_open(xml, "bookmark", NULL);
        set_place(xml, "event", g_array_index(workspace->bookmarks, LcBookmark, i).place);
        write_note(xml, g_array_index(workspace->bookmarks, LcBookmark, i).note);
        lc_xml_close(xml);
    }
    lc_xml_finish(xml);
    if (bytes->len > LC_WORKSPACE_MAX_BYTES)
        return lc_fail(error, LC_ERROR_LIMIT, _("%s: a workspace can have at most %u MiB"), path,
                       (guint)(LC_WORKSPACE_MAX_BYTES >> 20));
    return check_replaceable(path, error) &&
           g_file_set_contents_full(path, (const char *)bytes->data, bytes->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666,
                                    error);
}
