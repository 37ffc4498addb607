/* One line of a walk table: what the hop needs to know of one output site. */
#ifndef DWF_SIMD_STEP_H
#define DWF_SIMD_STEP_H

#include "dwf/base.h"

/* Legs run +t, -t, +z, -z, +y, -y, +x, -x. */
enum { DWF_LEGS = 8 };

/* The bulk prefetches one fewer: there the rest are still in L2. */
enum { DWF_COLD_LEGS = 4 };

/* A table has this many valid steps beyond its last, so that prefetching needs no test. */
enum { DWF_MOST_STEPS_AHEAD = 16 };

typedef struct dwf_step {
    /* A slot of the input field; or, if negative, the complement of an item of the halo. */
    int32_t neighbour[DWF_LEGS];
    /* The neighbours that were read longest ago, or never; the coldest first. */
    int32_t cold[DWF_COLD_LEGS];
} dwf_step;

static inline int dwf_leg_axis(int leg)
{
    return 3 - leg / 2;
}

static inline bool dwf_leg_is_forward(int leg)
{
    return leg % 2 == 0;
}

#endif
