/* Writes a diagram or graph to a file, for the command line and the window alike. */
#pragma once

#include "analysis/lc-filter.h"
#include "diagram/lc-frame.h"

typedef enum { LC_EXPORT_SVG, LC_EXPORT_PDF, LC_EXPORT_PNG, LC_EXPORT_DOT, LC_EXPORT_GRAPHML } LcExportType;

/* Also the extensions; NULL-terminated. */
extern const char *const lc_export_type_names[];

#define LC_EXPORT_MAX_SVG_BYTES 9500000
#define LC_EXPORT_MIN_SIDE 100
#define LC_EXPORT_MAX_SIDE 16000
#define LC_EXPORT_MAX_PIXELS 64000000

gboolean lc_export_type_from_path(const char *path, LcExportType *type, GError **error);

typedef struct {
    LcScene *scene; /* prepared here if need be */
    const LcOverlay *overlay;
    LcExportType type;

    /* Either exactly what a window shows, to which a legend is added, … */
    const LcViewport *viewport;

    /* … or the filter's ranges; it may be NULL. A width or height of 0 is chosen to fit. */
    const LcFilter *filter;
    int width;
    int height;

    double scale; /* pixels per point */
    LcProgress *progress;
    gboolean lacks_labels; /* set on return */
} LcExport;

/* A `path` of "-" is standard output. */
gboolean lc_export_write(LcExport *export, const char *path, GError **error);

/* The picture as a frame, to print or copy. */
LcFrame *lc_export_build_frame(LcExport *export, const LcDetail *detail, GError **error);
