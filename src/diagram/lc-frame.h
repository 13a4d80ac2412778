/* The one layout: a viewport becomes a short list of shapes, which the window and every export
 * paint. What is denser than the pixels goes into one image instead. */
#pragma once

#include "diagram/lc-overlay.h"
#include "diagram/lc-shape.h"
#include "diagram/lc-viewport.h"

typedef struct {
    guint32 max_events; /* as shapes of their own */
    guint32 max_messages;
    double max_ink;            /* the total length of those messages, in points */
    guint32 effort;            /* about how many events the image may read before it uses summaries */
    guint32 max_vector_events; /* vector labels read the trace from its start, up to this many */
} LcDetail;

extern const LcDetail lc_detail_quick; /* while the view moves */
extern const LcDetail lc_detail_fine;  /* once it rests */
extern const LcDetail lc_detail_export;

typedef struct LcRaster LcRaster;

typedef struct {
    int width;
    int height;
    double scale;
    GArray *shapes; /* of LcShape, back to front */
    GArray *boxes;  /* of LcBox */
    GStringChunk *texts;

    guint32 *pixels; /* premultiplied ARGB, for an LC_SHAPE_IMAGE */
    int image_width;
    int image_height;

    gboolean is_coarse;    /* more effort would sharpen the image */
    gboolean lacks_labels; /* clock labels were asked for, and there was no room for some */
    LcRaster *raster;      /* work space, kept from one build to the next */
} LcFrame;

LcFrame *lc_frame_new(void);
void lc_frame_free(LcFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcFrame, lc_frame_free)

/* The scene must be prepared. Margins of 0 leave out the names, the ruler or the legend. */
void lc_frame_build(LcFrame *frame, const LcScene *scene, const LcViewport *viewport,
                    const LcOverlay *overlay, const LcDetail *detail);

/* The bottom margin that the legend needs at this width. */
int lc_frame_legend_height(const LcScene *scene, const LcOverlay *overlay, int width);
