#include "stencil/lattices.h"

#include <string.h>

const int small_dims[4] = {LX, LY, LZ, LT};

static dwf_lattice *create_lattice(dwf_lattice_params params, const int dims[4])
{
    memcpy(params.dims, dims, sizeof params.dims);
    dwf_lattice *lattice = NULL;
    assert_ok(dwf_lattice_create(&lattice, &params));
    return lattice;
}

dwf_lattice *shared_lattice(const int dims[4])
{
    return create_lattice((dwf_lattice_params){.comm = test_comm(), .threads = 1}, dims);
}

dwf_lattice *private_lattice(const int dims[4])
{
    return create_lattice((dwf_lattice_params){.threads = 1}, dims);
}

void on_every_grid(void (*check)(dwf_lattice *lattice))
{
    const int size = dwf_comm_size(test_comm());
    const int most[4] = {LX / 2, LY, LZ, LT}, ones[4] = {1, 1, 1, 1}, threads[4] = {2, 1, 3, 7};
    assert_int_equal(VOLUME / 2 % size, 0);
    int calls = 0;
    while (calls < 3)
        for (int grid = 0; grid < VOLUME / 2; grid++) {
            dwf_lattice_params params = {.comm = test_comm(),
                                         .threads = threads[calls % 4],
                                         .schedule = DWF_SCHEDULE_OUTER + calls % 3,
                                         .overlap = DWF_OVERLAP_JOINED + calls / 2 % 3};
            int *ranks = params.ranks;
            coords_of(ranks, grid, most, ones);
            if (ranks[0] * ranks[1] * ranks[2] * ranks[3] != size || LY % ranks[1] || LT % ranks[3])
                continue;
            dwf_lattice *lattice = create_lattice(params, small_dims);
            check(lattice);
            dwf_lattice_destroy(lattice);
            calls++;
        }
}

void coords_of(int x[4], int64_t number, const int extents[4], const int *origin)
{
    for (int mu = 0; mu < 4; number /= extents[mu++])
        x[mu] = (int)(number % extents[mu]) + (origin ? origin[mu] : 0);
}

int small_number(const int x[4], const int *offset)
{
    int number = 0;
    for (int mu = 3; mu >= 0; mu--) {
        const int extent = small_dims[mu];
        number = number * extent + (x[mu] + (offset ? offset[mu] % extent : 0) + extent) % extent;
    }
    return number;
}

int small_number_of_local(const dwf_lattice *lattice, int64_t site)
{
    const dwf_lattice_info info = dwf_lattice_describe(lattice);
    int x[4];
    coords_of(x, site, info.local_dims, info.origin);
    return small_number(x, NULL);
}

uint64_t scramble(uint64_t a, uint64_t b)
{
    uint64_t bits = a;
    for (int round = 0; round < 3; round++) {
        bits = (bits + b + 1) * UINT64_C(0x9e3779b97f4a7c15);
        bits ^= bits >> 29;
    }
    return bits;
}
