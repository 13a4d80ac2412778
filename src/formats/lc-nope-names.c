#include "formats/lc-nope.h"

const char *const lc_nope_setting_keys[6] = {"monitor_strategy", "programming_model", "storage",
                                             "error_mode",       "flush_mode",        "buffer_size"};
const char *const lc_nope_list_keys[4] = {"array_size", "process_array_size", "distribution", "remainder"};

#define FIRST_MPI_CALL ((guint)LC_NOPE_MPI_RECV)

char *lc_nope_call_name(guint8 code)
{
    static const char *const ncube[] = {"nread", "nreadp", "nwrite", "nwritep", "ntest"};
    static const char *const mpi[] = {
        "Recv",
        "Irecv",
        "Send",
        "Bsend",
        "Rsend",
        "Ssend",
        "Isend",
        "Ibsend",
        "Irsend",
        "Issend",
        "Test",
        "Wait",
        "Probe",
        "Iprobe",
        "Testany",
        "Waitany",
        "Testall",
        "Waitall",
        "Testsome",
        "Waitsome",
        "Cancel",
        "Test_cancelled",
        "Send_init",
        "Bsend_init",
        "Rsend_init",
        "Ssend_init",
        "Recv_init",
        "Start",
        "Startall",
        "Sendrecv",
        "Sendrecv_replace",
        "Request_free",
        "Bcast",
        "Scatter",
    };
    G_STATIC_ASSERT(FIRST_MPI_CALL + G_N_ELEMENTS(mpi) - 1 == LC_NOPE_SCATTER);

    if (code < G_N_ELEMENTS(ncube))
        return g_strdup(ncube[code]);
    if (code >= FIRST_MPI_CALL && code <= LC_NOPE_SCATTER)
        return g_strconcat("MPI_", mpi[code - FIRST_MPI_CALL], NULL);
    return g_strdup_printf("call_%u", code);
}
