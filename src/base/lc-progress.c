#include "base/lc-progress.h"

void lc_progress_begin(LcProgress *progress, const char *phase, guint64 total)
{
    if (progress == NULL)
        return;
    progress->done = 0;
    progress->total = total;
    progress->phase = phase;
}

gboolean lc_progress_advance(LcProgress *progress, guint64 amount)
{
    if (progress == NULL)
        return TRUE;
    progress->done += amount;
    return !progress->cancelled;
}

gboolean lc_progress_check(LcProgress *progress, GError **error)
{
    if (progress == NULL || !progress->cancelled)
        return TRUE;
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("Cancelled"));
    return FALSE;
}

double lc_progress_fraction(LcProgress *progress)
{
    guint64 total = progress ? progress->total : 0;

    return total > 0 ? MIN(1.0, (double)progress->done / (double)total) : 0.0;
}
