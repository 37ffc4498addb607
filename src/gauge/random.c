#include "dwf/random.h"

#include "gauge/random.h"

void dwf_random_uniform(const dwf_lattice *lattice, uint64_t seed, uint64_t stream, const int x[4],
                        int count, double *values)
{
    dwf_random random = dwf_random_at(lattice, seed, DWF_RANDOM_USER, stream, x);
    for (int i = 0; i < count; i++)
        values[i] = dwf_random_next(&random);
}
