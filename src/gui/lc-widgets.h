/* Small helpers for building widgets. */
#pragma once

#include "diagram/lc-paint.h"
#include "gui/lc-settings.h"

/* Aligned to the start, and shortened to fit. `css_class` may be NULL. */
GtkWidget *lc_label_new(const char *text, const char *css_class);

void lc_widget_set_accessible_name(gpointer widget, const char *name);
void lc_list_box_clear(GtkListBox *box);

/* Rows that open `path`, with a title and a dimmer line below; the second names them by the path. */
GtkWidget *lc_path_row_new(const char *title, const char *subtitle, const char *path);
GtkWidget *lc_trace_row_new(const char *path);

/* Fills the box with the recent traces that are not in `except`. Returns how many there are. */
guint lc_list_box_fill_with_recent(GtkListBox *box, const char *const *except, guint most);

/* For a widget that draws a list itself. The callbacks are for "pressed", "scroll" and, with the
 * widget first, "key-pressed". */
void lc_widget_act_as_list(GtkWidget *widget, const char *name, GCallback on_pressed, GCallback on_scroll,
                           GCallback on_key);

/* How many rows a key moves in a list; 0 for other keys. */
double lc_key_to_rows(guint key, double page);

/* Scrolls by `delta` from a wheel or touchpad. One step of the adjustment is `step` points long. */
void lc_adjustment_scroll(GtkAdjustment *adjustment, GtkEventControllerScroll *controller, double delta,
                          double step);

#define LC_ACCENT 0xff3584e4U

GdkRGBA lc_color_to_rgba(LcColor color);
void lc_snapshot_fill(GtkSnapshot *snapshot, LcColor color, double x0, double y0, double x1, double y1);
void lc_snapshot_text(GtkSnapshot *snapshot, PangoLayout *layout, LcColor color, double x, double y);
void lc_snapshot_outline(GtkSnapshot *snapshot, double x0, double y0, double x1, double y1);
GdkTexture *lc_texture_new_for_frame(LcPixelPainter *painter, const LcFrame *frame);

/* Shows a popover that is destroyed when it closes. */
void lc_popover_show_once(GtkWidget *popover, GtkWidget *parent);

/* Opens a menu at a point of `widget`. */
void lc_widget_pop_up_menu(GtkWidget *widget, const char *menu_id, double x, double y);

/* Shows a file chooser, and calls `chosen` unless it is cancelled or `owner` is gone. Takes the
 * chooser. Several files come as one path; see lc-paths.h. */
typedef void (*LcPathFunc)(gpointer owner, const char *path);
void lc_file_chooser_run(GtkFileChooserNative *chooser, LcPathFunc chosen, gpointer owner);
