/* Links for the tests of src/gauge. */
#ifndef TESTS_STENCIL_LINKS_H
#define TESTS_STENCIL_LINKS_H

#include <complex.h>

#include "stencil/lattices.h"

typedef double complex matrix[3][3];

static inline dwf_gauge *cold_gauge(dwf_lattice *lattice)
{
    dwf_gauge *gauge = NULL;
    assert_ok(dwf_gauge_create(&gauge, lattice));
    return gauge;
}

static inline dwf_gauge *hot_gauge(dwf_lattice *lattice, uint64_t seed)
{
    dwf_gauge *gauge = cold_gauge(lattice);
    assert_ok(dwf_gauge_randomize(gauge, seed));
    return gauge;
}

/* All links of the small lattice, as hot_gauge draws them on one process. */
static inline void hot_links(matrix links[VOLUME][4], uint64_t seed)
{
    dwf_lattice *lattice = private_lattice(small_dims);
    dwf_gauge *gauge = hot_gauge(lattice, seed);
    assert_ok(dwf_gauge_export(gauge, NULL, links));
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
}

static inline double plaquette_of(const dwf_gauge *gauge)
{
    double plaquette = 0;
    assert_ok(dwf_gauge_plaquette(gauge, &plaquette));
    return plaquette;
}

/* a = a b, or a b^+ */
static inline void multiply_by(matrix a, matrix b, dwf_mode mode)
{
    for (int i = 0; i < 3; i++) {
        const double complex row[3] = {a[i][0], a[i][1], a[i][2]};
        for (int j = 0; j < 3; j++) {
            a[i][j] = 0;
            for (int k = 0; k < 3; k++)
                a[i][j] += row[k] * (mode == DWF_ADJOINT ? conj(b[j][k]) : b[k][j]);
        }
    }
}

/* The number of the site after site n of the small lattice, in direction mu. */
static inline int site_after(int n, int mu)
{
    int x[4], offset[4] = {0};
    coords_of(x, n, small_dims, NULL);
    offset[mu] = 1;
    return small_number(x, offset);
}

#endif
