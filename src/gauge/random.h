/* A sequence of random numbers for each seed, purpose, stream and global site. */
#ifndef DWF_GAUGE_RANDOM_H
#define DWF_GAUGE_RANDOM_H

#include <Random123/philox.h>
#include <Random123/u01fixedpt.h>

#include "lattice/lattice.h"

/* Saved configurations and sources depend on these numbers: only add to the end. */
typedef enum dwf_random_purpose {
    DWF_RANDOM_USER,
    DWF_RANDOM_Z2_WALL,
    DWF_RANDOM_HOT_START,
    DWF_RANDOM_HEATBATH_X,
    DWF_RANDOM_HEATBATH_Y,
    DWF_RANDOM_HEATBATH_Z,
    DWF_RANDOM_HEATBATH_T
} dwf_random_purpose;

typedef struct dwf_random {
    philox4x64_key_t key;
    philox4x64_ctr_t counter, block;
    int left; /* of the block's words */
} dwf_random;

static inline dwf_random dwf_random_at(const dwf_lattice *lattice, uint64_t seed,
                                       dwf_random_purpose purpose, uint64_t stream, const int x[4])
{
    const uint64_t site = dwf_site_number(lattice->geometry.dims, x);
    return (dwf_random){.key = {{seed, purpose}}, .counter = {{0, site, stream, 0}}};
}

/* Uniform in (0, 1). */
static inline double dwf_random_next(dwf_random *random)
{
    if (random->left == 0) {
        random->block = philox4x64(random->counter, random->key);
        random->counter.v[0]++;
        random->left = 4;
    }
    return u01fixedpt_open_open_64_double(random->block.v[4 - random->left--]);
}

#endif
