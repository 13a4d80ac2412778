#include "cli/lc-progress-bar.h"

#include <stdio.h>
#include <unistd.h>

#define FIRST_DELAY_US 250000
#define REDRAW_US 100000
#define BAR_CELLS 30

struct LcProgressBar {
    LcProgress progress;
    GThread *thread;
    GAsyncQueue *stop;
};

static gpointer draw_until_stopped(gpointer data)
{
    LcProgressBar *bar = data;
    gboolean is_shown = FALSE;

    while (g_async_queue_timeout_pop(bar->stop, is_shown ? REDRAW_US : FIRST_DELAY_US) == NULL) {
        double fraction = lc_progress_fraction(&bar->progress);
        char cells[BAR_CELLS + 1] = {0};

        if (bar->progress.phase == NULL)
            continue;
        for (int i = 0; i < BAR_CELLS; i++)
            cells[i] = i < (int)(fraction * BAR_CELLS) ? '#' : '-';
        g_printerr("\r[%s] %3d%% %s\033[K", cells, (int)(fraction * 100), (const char *)bar->progress.phase);
        is_shown = TRUE;
    }
    if (is_shown)
        g_printerr("\r\033[K");
    return NULL;
}

LcProgressBar *lc_progress_bar_start(void)
{
    if (!isatty(STDERR_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return NULL;

    LcProgressBar *bar = g_new0(LcProgressBar, 1);
    bar->stop = g_async_queue_new();
    bar->thread = g_thread_new("progress", draw_until_stopped, bar);
    return bar;
}

LcProgress *lc_progress_bar_progress(LcProgressBar *bar)
{
    return bar ? &bar->progress : NULL;
}

void lc_progress_bar_stop(LcProgressBar *bar)
{
    if (bar == NULL)
        return;
    g_async_queue_push(bar->stop, bar);
    g_thread_join(bar->thread);
    g_async_queue_unref(bar->stop);
    g_free(bar);
}
