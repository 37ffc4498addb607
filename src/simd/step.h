/* The lines of a walk's tables: what the hop needs to know of one output site. */
#ifndef DWF_SIMD_STEP_H
#define DWF_SIMD_STEP_H

#include "dwf/base.h"

/* Legs run +t, -t, +z, -z, +y, -y, +x, -x. */
enum { DWF_LEGS = 8, DWF_TIME_LEGS = 2 };

typedef struct dwf_step {
    /* A slot of the input field; or, if negative, the complement of an item of the halo. */
    int32_t neighbour[DWF_LEGS];
} dwf_step;

enum { DWF_KEPT_READS = 2, DWF_USUAL_READS = 3, DWF_MOST_READS = 6, DWF_NO_READ = INT32_MIN };

/* The neighbours of later steps that one step prefetches. It always has the usual number: first
 * those that the caches must keep, then one that is read for the last time. */
typedef struct dwf_forecast {
    int32_t reads[DWF_MOST_READS];
} dwf_forecast;

static inline int dwf_leg_axis(int leg)
{
    return 3 - leg / 2;
}

static inline bool dwf_leg_is_forward(int leg)
{
    return leg % 2 == 0;
}

#endif
