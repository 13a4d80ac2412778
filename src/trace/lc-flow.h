/* How data moves in a collective. Recordings store these numbers. */
#pragma once

typedef enum {
    LC_FLOW_NONE,
    LC_FLOW_ALL_TO_ALL,
    LC_FLOW_FROM_ROOT,
    LC_FLOW_TO_ROOT,
    LC_FLOW_SCAN,
    LC_FLOW_NEIGHBORS,
    LC_N_FLOWS
} LcFlow;
