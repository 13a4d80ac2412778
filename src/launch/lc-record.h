/* What surrounds a recorded command: its folder and environment, and the finishing of its files. */
#pragma once

#include "base/lc-base.h"

typedef struct {
    char *folder; /* a whole path */
    guint64 run;
    guint32 rank;       /* inside a launcher, ours; otherwise G_MAXUINT32 */
    char **environment; /* for the command */
    char *forwarding;   /* a file that tells Open MPI what to pass to other hosts */
    gboolean has_made_folder;
} LcRecording;

/* Refuses a folder that holds another recording, unless `overwrites`, or another trace. */
LcRecording *lc_recording_prepare(const char *folder, gboolean overwrites, GError **error);
void lc_recording_free(LcRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcRecording, lc_recording_free)

typedef struct {
    guint32 n_ranks; /* that the run had; 0 if none was recorded */
    guint32 n_recorded;
    guint32 n_out_of_space;
} LcRecordingSummary;

/* Once the command has ended: frees the space that was reserved, and stores the source lines. */
gboolean lc_recording_finish(LcRecording *recording, LcRecordingSummary *summary, GError **error);
