/* What leaves the window: exports, workspace files, the clipboard and paper. */
#include "gui/lc-trace-actions.h"

#include "analysis/lc-query.h"
#include "base/lc-text.h"
#include "diagram/lc-export.h"
#include "formats/lc-format.h"
#include "gui/lc-pane.h"
#include "gui/lc-widgets.h"
#include "loader/lc-normalize.h"

#include <math.h>

/* A picture as it was when the user asked for it. */
typedef struct {
    LcExport export;
    LcOverlay overlay;
    LcViewport viewport;
    char *path;
    LcFrame *frame;
    GdkClipboard *clipboard;
    LcWorkspace *workspace;
    const LcFormat *format;
    char *note; /* what that format could not hold */
} Output;

static Output *output_new(LcSession *session, gboolean whole_trace, const char *path)
{
    Output *output = g_new0(Output, 1);

    lc_session_get_overlay(session, &output->overlay);
    output->viewport = session->viewport;
    output->path = g_strdup(path);
    output->export = (LcExport){.scene = lc_scene_ref(session->scene),
                                .overlay = &output->overlay,
                                .viewport = whole_trace ? NULL : &output->viewport,
                                .scale = session->viewport.scale};
    return output;
}

static void output_free(gpointer data)
{
    Output *output = data;

    lc_scene_unref(output->export.scene);
    lc_overlay_clear(&output->overlay);
    g_clear_pointer(&output->frame, lc_frame_free);
    g_clear_pointer(&output->workspace, lc_workspace_free);
    g_free(output->path);
    g_free(output->note);
    g_free(output);
}

/* A format that can is written without the hidden processes and categories. */
static gboolean convert(Output *output, LcProgress *progress, GError **error)
{
    const LcScene *scene = output->export.scene;
    guint32 n_processes = scene->trace->totals->n_processes;
    g_autofree guint8 *is_shown = g_new(guint8, n_processes + 1);
    LcFilter filter = {.is_wanted = is_shown, .is_hidden = scene->hidden_categories};
    gboolean is_filtered = output->format->takes_filter;

    for (guint32 p = 0; p < n_processes; p++)
        is_shown[p] = scene->rows->row_of_process[p] != LC_NO_ROW;

    g_autoptr(LcEventSet) events = is_filtered ? lc_query_run(scene->trace, NULL, &filter, progress) : NULL;
    return lc_progress_check(progress, error) &&
           lc_format_write(output->format, scene->trace->raw ? scene->trace->raw : scene->trace,
                           (LcConversion){.path = output->path,
                                          .progress = progress,
                                          .filter = is_filtered ? &filter : NULL,
                                          .events = events},
                           &output->note, error);
}

static gboolean write_file(gpointer data, LcProgress *progress, GError **error)
{
    Output *output = data;

    lc_progress_begin(progress, _("Writing"), 0);
    output->export.progress = progress;
    if (output->format != NULL)
        return convert(output, progress, error);
    if (output->workspace != NULL)
        return lc_workspace_write(output->workspace, output->path, error);
    return lc_export_type_from_path(output->path, &output->export.type, error) &&
           lc_export_write(&output->export, output->path, error);
}

static void report(gpointer owner, gpointer data, const GError *error)
{
    const Output *output = data;
    g_autofree char *path = lc_text_visible(output->path ? output->path : "");
    g_autofree char *hint =
        output->path ? g_strdup_printf(_("Saved %s"), path) : g_strdup(_("Copied the view"));

    if (error != NULL) {
        lc_session_report(owner, error->message);
    } else {
        if (output->clipboard != NULL) {
            g_autoptr(LcPixelPainter) painter = lc_pixel_painter_new();
            g_autoptr(GdkTexture) texture = lc_texture_new_for_frame(painter, output->frame);

            gdk_clipboard_set_texture(output->clipboard, texture);
        }
        lc_session_set_hint(owner, hint);
        if (output->note != NULL)
            lc_session_report(owner, output->note);
    }
    lc_session_emit(owner, LC_CHANGED_ACTIVITY);
}

/* A second output must not cancel the first, which then just ends unannounced. */
static void start(LcSession *session, const LcTaskType *type, Output *output)
{
    lc_job_detach(&session->jobs[LC_JOB_EXPORT]);
    lc_session_run(session, LC_JOB_EXPORT, type, output, FALSE);
}

static const LcTaskType write_type = {write_file, report, output_free};

/* The chooser asked about replacing the name as typed, so an ending is added only to a free one. */
static char *complete_name(const char *path, gboolean has_ending, const char *ending)
{
    g_autofree char *completed = g_strconcat(path, ending, NULL);

    return has_ending || g_file_test(completed, G_FILE_TEST_EXISTS) ? g_strdup(path)
                                                                    : g_steal_pointer(&completed);
}

static void export_to(LcSession *session, const char *path, gboolean whole_trace)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *completed = complete_name(path, strchr(name, '.') != NULL, ".svg");

    start(session, &write_type, output_new(session, whole_trace, completed));
}

static void export_view_to(gpointer session, const char *path)
{
    export_to(session, path, FALSE);
}

static void export_all_to(gpointer session, const char *path)
{
    export_to(session, path, TRUE);
}

static GtkFileChooserNative *saver_new(GtkWindow *window, const LcSession *session, const char *title,
                                       const char *ending, const char *description,
                                       const char *const *suffixes)
{
    GtkFileChooserNative *chooser =
        gtk_file_chooser_native_new(title, window, GTK_FILE_CHOOSER_ACTION_SAVE, NULL, NULL);
    g_autofree char *name = g_strconcat(session->name, ending, NULL);
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();

    gtk_file_filter_set_name(filter, description);
    for (; *suffixes != NULL; suffixes++)
        gtk_file_filter_add_suffix(filter, *suffixes);
    gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(chooser), filter);
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), name);
    return chooser;
}

void lc_output_export(GtkWindow *window, LcSession *session, gboolean whole_trace)
{
    lc_file_chooser_run(saver_new(window, session, whole_trace ? _("Export Whole Trace") : _("Export View"),
                                  ".svg", _("SVG, PDF, PNG, DOT or GraphML, by the name's ending"),
                                  lc_export_type_names),
                        whole_trace ? export_all_to : export_view_to, session);
}

static void save_workspace_to(gpointer owner, const char *path)
{
    g_autofree char *completed = complete_name(path, lc_workspace_is_file(path), LC_WORKSPACE_SUFFIX);

    if (!lc_workspace_is_file(completed)) {
        lc_session_report(owner, _("The name of a workspace must end in .lightcone"));
        return;
    }
    Output *output = output_new(owner, FALSE, completed);
    output->workspace = lc_session_capture(owner);
    start(owner, &write_type, output);
}

void lc_output_save_workspace(GtkWindow *window, LcSession *session)
{
    lc_file_chooser_run(saver_new(window, session, _("Save Workspace"), LC_WORKSPACE_SUFFIX,
                                  _("Lightcone workspaces"), (const char *[]){&LC_WORKSPACE_SUFFIX[1], NULL}),
                        save_workspace_to, session);
}

#define FORMAT_KEY "format-to-write"

static void convert_to(gpointer session, const char *path)
{
    Output *output = output_new(session, TRUE, path);

    output->format = g_object_get_data(session, FORMAT_KEY);
    start(session, &write_type, output);
}

void lc_output_convert(GtkWindow *window, LcSession *session, const char *format_name)
{
    g_autoptr(GError) error = NULL;
    const LcFormat *format = lc_format_find_writer(format_name, &error);

    if (format == NULL) {
        lc_session_report(session, error->message);
        return;
    }

    const char *dot = strrchr(format->ending, '.');
    g_object_set_data(G_OBJECT(session), FORMAT_KEY, (gpointer)format);
    lc_file_chooser_run(saver_new(window, session,
                                  format->write ? _("Save as a New Folder") : _("Save as a New File"),
                                  format->ending, _(format->description),
                                  (const char *[]){dot ? dot + 1 : format->name, NULL}),
                        convert_to, session);
}

static gboolean write_normalized(gpointer data, LcProgress *progress G_GNUC_UNUSED, GError **error)
{
    const Output *output = data;

    return lc_normalize_trace(output->export.scene->trace, output->path, error);
}

static void normalize_to(gpointer session, const char *path)
{
    static const LcTaskType type = {write_normalized, report, output_free};

    start(session, &type, output_new(session, TRUE, path));
}

void lc_output_normalize(GtkWindow *window, LcSession *session)
{
    lc_file_chooser_run(saver_new(window, session, _("Save Normalized"), "-normalized.txt", _("Text"),
                                  (const char *[]){"txt", "json", NULL}),
                        normalize_to, session);
}

void lc_output_export_stats(GtkWindow *window, LcSession *session)
{
    lc_file_chooser_run(saver_new(window, session, _("Export Statistics"), "-statistics.svg", "SVG",
                                  (const char *[]){"svg", NULL}),
                        lc_stats_pane_write, session);
}

static gboolean build_frame(gpointer data, LcProgress *progress, GError **error)
{
    Output *output = data;

    output->export.progress = progress;
    output->frame = lc_export_build_frame(&output->export,
                                          output->clipboard ? &lc_detail_fine : &lc_detail_export, error);
    return output->frame != NULL;
}

void lc_output_copy(GtkWindow *window, LcSession *session)
{
    static const LcTaskType type = {build_frame, report, output_free};
    Output *output = output_new(session, FALSE, NULL);

    output->clipboard = gtk_widget_get_clipboard(GTK_WIDGET(window));
    start(session, &type, output);
}

static void draw_page(GtkPrintOperation *operation G_GNUC_UNUSED, GtkPrintContext *context,
                      int page G_GNUC_UNUSED, const LcFrame *frame)
{
    cairo_t *cairo = gtk_print_context_get_cairo_context(context);
    double scale = fmin(gtk_print_context_get_width(context) / frame->width,
                        gtk_print_context_get_height(context) / frame->height);

    cairo_scale(cairo, scale, scale);
    lc_paint_cairo(frame, cairo);
}

static void print_frame(gpointer owner, gpointer data, const GError *failure)
{
    LcSession *session = owner;
    LcFrame *frame = g_steal_pointer(&((Output *)data)->frame);
    g_autoptr(GtkPrintOperation) operation = gtk_print_operation_new();
    g_autoptr(GtkPageSetup) setup = gtk_page_setup_new();
    g_autoptr(GError) error = NULL;

    lc_session_emit(session, LC_CHANGED_ACTIVITY);
    if (failure != NULL) {
        lc_session_report(session, failure->message);
        return;
    }
    gtk_page_setup_set_orientation(setup, GTK_PAGE_ORIENTATION_LANDSCAPE);
    g_object_set(operation, "n-pages", 1, "job-name", session->name, "default-page-setup", setup,
                 "embed-page-setup", TRUE, "allow-async", TRUE, NULL);
    g_object_set_data_full(G_OBJECT(operation), "frame", frame, (GDestroyNotify)lc_frame_free);
    g_signal_connect(operation, "draw-page", G_CALLBACK(draw_page), frame);
    if (gtk_print_operation_run(
            operation, GTK_PRINT_OPERATION_ACTION_PRINT_DIALOG,
            gtk_application_get_active_window(GTK_APPLICATION(g_application_get_default())),
            &error) == GTK_PRINT_OPERATION_RESULT_ERROR)
        lc_session_report(session, error->message);
}

/* Paper is white, whatever the theme. */
void lc_output_print(GtkWindow *window G_GNUC_UNUSED, LcSession *session)
{
    static const LcTaskType type = {build_frame, print_frame, output_free};
    Output *output = output_new(session, FALSE, NULL);
    g_autoptr(LcScene) shown = output->export.scene;
    LcStyle style = shown->style;

    style.is_dark = FALSE;
    output->export.scene =
        lc_scene_new(shown->trace, shown->axis, shown->rows, &style, lc_session_single_event(session), shown);
    output->export.scale = 2;
    start(session, &type, output);
}
