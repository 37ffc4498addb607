/* Algebra of 3x3 complex matrices. Every sum has a fixed order. */
#ifndef DWF_LATTICE_SU3_H
#define DWF_LATTICE_SU3_H

#include <math.h>

#include "lattice/gauge.h"

/* A complex number in one register. */
typedef double dwf_pair __attribute__((vector_size(16)));

static inline dwf_pair dwf_pair_of(dwf_complex z)
{
    return (dwf_pair){z.re, z.im};
}

static inline dwf_complex dwf_complex_of(dwf_pair z)
{
    return (dwf_complex){z[0], z[1]};
}

static inline dwf_complex dwf_conjugate(dwf_complex z)
{
    return (dwf_complex){z.re, -z.im};
}

static inline dwf_pair dwf_times(dwf_complex a, dwf_complex b)
{
    return a.re * dwf_pair_of(b) + a.im * (dwf_pair){-b.im, b.re};
}

static inline double dwf_modulus2(dwf_complex z)
{
    return z.re * z.re + z.im * z.im;
}

static inline dwf_complex dwf_link_element(const dwf_link *a, dwf_mode mode, int row, int column)
{
    return mode == DWF_ADJOINT ? dwf_conjugate(a->u[column][row]) : a->u[row][column];
}

/* a b, with either factor plain or adjoint. Inlined, so that the modes cost nothing. */
static inline __attribute__((always_inline)) dwf_link
dwf_link_product(const dwf_link *a, dwf_mode a_mode, const dwf_link *b, dwf_mode b_mode)
{
    dwf_link product;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) {
            dwf_pair terms[3];
            for (int k = 0; k < 3; k++)
                terms[k] =
                    dwf_times(dwf_link_element(a, a_mode, i, k), dwf_link_element(b, b_mode, k, j));
            product.u[i][j] = dwf_complex_of(terms[0] + terms[1] + terms[2]);
        }
    return product;
}

static inline void dwf_link_add(dwf_link *sum, const dwf_link *term)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->u[i][j] = dwf_complex_of(dwf_pair_of(sum->u[i][j]) + dwf_pair_of(term->u[i][j]));
}

/* Re tr a b^+ */
static inline double dwf_link_dot(const dwf_link *a, const dwf_link *b)
{
    dwf_pair sum = {0, 0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum += dwf_pair_of(a->u[i][j]) * dwf_pair_of(b->u[i][j]);
    return sum[0] + sum[1];
}

/* Element j of the cross product of the first two rows. */
static inline dwf_complex dwf_link_cross(const dwf_link *a, int j)
{
    const int k = (j + 1) % 3, l = (j + 2) % 3;
    return dwf_complex_of(dwf_times(a->u[0][k], a->u[1][l]) - dwf_times(a->u[0][l], a->u[1][k]));
}

static inline void dwf_normalize_row(dwf_complex row[3])
{
    const double scale =
        1 / sqrt(dwf_modulus2(row[0]) + dwf_modulus2(row[1]) + dwf_modulus2(row[2]));
    for (int j = 0; j < 3; j++)
        row[j] = dwf_complex_of(scale * dwf_pair_of(row[j]));
}

/* Makes an SU(3) matrix from the first two rows. */
static inline void dwf_link_reunitarize(dwf_link *a)
{
    dwf_normalize_row(a->u[0]);
    dwf_pair overlap = {0, 0};
    for (int j = 0; j < 3; j++)
        overlap += dwf_times(dwf_conjugate(a->u[0][j]), a->u[1][j]);
    for (int j = 0; j < 3; j++)
        a->u[1][j] = dwf_complex_of(dwf_pair_of(a->u[1][j]) -
                                    dwf_times(dwf_complex_of(overlap), a->u[0][j]));
    dwf_normalize_row(a->u[1]);
    for (int j = 0; j < 3; j++)
        a->u[2][j] = dwf_conjugate(dwf_link_cross(a, j));
}

#endif
