#include "formats/lc-otf2-private.h"

const char *const lc_otf2_attribute_names[LC_OTF2_N_ATTRIBUTES] = {
    "lightcone:message_from",  "lightcone:uncertain_message_from",
    "lightcone:ordered_after", "lightcone:begun_at",
    "lightcone:unfinished",    "lightcone:communicator",
    "lightcone:partner",       "lightcone:flow",
    "SOURCE_CODE_LOCATION",
};

/* Making a communicator needs a word from every member. Freeing one waits for nobody. */
const LcOtf2Operation lc_otf2_operations[LC_OTF2_N_OPERATIONS] = {
    [OTF2_COLLECTIVE_OP_BARRIER] = {"barrier", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_BCAST] = {"bcast", LC_FLOW_FROM_ROOT},
    [OTF2_COLLECTIVE_OP_GATHER] = {"gather", LC_FLOW_TO_ROOT},
    [OTF2_COLLECTIVE_OP_GATHERV] = {"gatherv", LC_FLOW_TO_ROOT},
    [OTF2_COLLECTIVE_OP_SCATTER] = {"scatter", LC_FLOW_FROM_ROOT},
    [OTF2_COLLECTIVE_OP_SCATTERV] = {"scatterv", LC_FLOW_FROM_ROOT},
    [OTF2_COLLECTIVE_OP_ALLGATHER] = {"allgather", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = {"allgatherv", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_ALLTOALL] = {"alltoall", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = {"alltoallv", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_ALLTOALLW] = {"alltoallw", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = {"allreduce", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_REDUCE] = {"reduce", LC_FLOW_TO_ROOT},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = {"reduce_scatter", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_SCAN] = {"scan", LC_FLOW_SCAN},
    [OTF2_COLLECTIVE_OP_EXSCAN] = {"exscan", LC_FLOW_SCAN},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_CREATE_HANDLE] = {"", LC_FLOW_ALL_TO_ALL},
    [OTF2_COLLECTIVE_OP_DESTROY_HANDLE] = {"", LC_FLOW_NONE},
};

static _Thread_local char complaint[200];

static OTF2_ErrorCode keep_complaint(void *data G_GNUC_UNUSED, const char *file G_GNUC_UNUSED,
                                     uint64_t line G_GNUC_UNUSED, const char *function G_GNUC_UNUSED,
                                     OTF2_ErrorCode code, const char *format G_GNUC_UNUSED,
                                     va_list arguments G_GNUC_UNUSED)
{
    if (*complaint == '\0' && code > OTF2_SUCCESS)
        g_strlcpy(complaint, OTF2_Error_GetDescription(code), sizeof complaint);
    return code;
}

static void register_callback(void)
{
    OTF2_Error_RegisterCallback(keep_complaint, NULL);
}

void lc_otf2_catch_errors(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, register_callback);
    *complaint = '\0';
}

const char *lc_otf2_complaint(void)
{
    return complaint;
}
