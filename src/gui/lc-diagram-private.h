/* What the diagram's drawing (lc-diagram.c) and its input handling (lc-diagram-input.c) share. */
#pragma once

#include "gui/lc-pane.h"
#include "gui/lc-widgets.h"

typedef enum { LC_DRAG_NONE, LC_DRAG_PAN, LC_DRAG_BAND, LC_DRAG_RULER, LC_DRAG_ROW } LcDrag;

struct _LcDiagram {
    LcPane parent;

    LcFrame *frame;
    LcFrame *spare_frame; /* NULL while a task has it */
    LcPixelPainter *painter;
    GdkTexture *texture;  /* NULL when out of date */
    GdkTexture *stand_in; /* an older picture, while another thread builds the next */
    guint generation;     /* counts the times that the picture went out of date */
    LcJob sketching;
    guint refine_timer;
    LcJob refining;

    LcDrag drag;
    gboolean has_moved; /* far enough not to be a click */
    LcPoint drag_start;
    LcPoint drag_end;
    LcPoint pointer;
    double pinch_scale;
};

void lc_diagram_add_controllers(LcDiagram *diagram);

/* The row in front of which a dragged row would land. */
guint32 lc_diagram_drop_row(LcDiagram *diagram, const LcSession *session);

/* "12.5 ms": the stretch that the ruler drag covers. */
char *lc_diagram_describe_measure(LcDiagram *diagram, const LcSession *session);
