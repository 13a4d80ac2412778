/* The "trace." actions of a window, which act on the session of its current tab. */
#pragma once

#include "gui/lc-session.h"
#include "gui/lc-settings.h"

/* The window owns the result. */
typedef struct LcTraceActions LcTraceActions;
LcTraceActions *lc_trace_actions_add(GtkWindow *window);
void lc_trace_actions_set_session(LcTraceActions *actions, LcSession *session);

/* What leaves the window: lc-output.c. */
void lc_output_export(GtkWindow *window, LcSession *session, gboolean whole_trace);
void lc_output_save_workspace(GtkWindow *window, LcSession *session);
void lc_output_convert(GtkWindow *window, LcSession *session, const char *format_name);
void lc_output_export_stats(GtkWindow *window, LcSession *session);
void lc_output_normalize(GtkWindow *window, LcSession *session);
void lc_output_copy(GtkWindow *window, LcSession *session);
void lc_output_print(GtkWindow *window, LcSession *session);

void lc_read_dialog_show(GtkWindow *parent, LcSession *session);
