#include "reference/free_field.h"

#include <math.h>

static double axis_momentum(int extent, dwf_complex phase, int k)
{
    return (2 * M_PI * k + carg(ref_complex(phase))) / extent;
}

void ref_momentum(const int dims[4], const dwf_boundary *boundary, const int k[4], double p[4])
{
    for (int mu = 0; mu < 4; mu++)
        p[mu] = axis_momentum(dims[mu], boundary->phases[mu], k[mu]);
}

void ref_free_hop(const double p[4], double complex h[4][4])
{
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++) {
            h[a][b] = 0;
            for (int mu = 0; mu < 4; mu++)
                h[a][b] -= (a == b) * cos(p[mu]) - I * ref_gamma[mu][a][b] * sin(p[mu]);
        }
}

/* Solves (D_W B + 1 - S) psi = dminus w at one momentum, as a dense system in (s, spin). */
static void propagate(const dwf_action *action, const double p[4], int spin, double complex *out)
{
    const int ls = action->ls, n = 4 * ls;
    const size_t mark = pool_mark();
    double complex(*m)[n] = pool_allocate(n, sizeof *m), *psi = pool_allocate(n, sizeof *psi);
    double complex h[4][4];
    ref_free_hop(p, h);
    for (int s = 0; s < ls; s++)
        for (int a = 0; a < 4; a++)
            for (int b = 0; b < 4; b++) {
                const double complex wilson = (4 - action->m5) * (a == b) + h[a][b];
                const double complex dminus = (a == b) - ref_complex(action->c[s]) * wilson;
                const int next = b < 2 ? s - 1 : s + 1;
                const double wall = next < 0 || next == ls ? -action->mass : 1;
                m[4 * s + a][4 * s + b] += ref_complex(action->b[s]) * wilson + (a == b);
                m[4 * s + a][4 * ((next + ls) % ls) + b] -= wall * dminus;
                if (b == spin && s == (spin < 2 ? 0 : ls - 1))
                    psi[4 * s + a] = dminus;
            }
    ref_solve_dense(n, *m, 1, psi);
    for (ptrdiff_t a = 0; a < 4; a++)
        out[3 * a] = psi[a < 2 ? n - 4 + a : a];
    pool_release(mark);
}

/* From wave numbers to coordinates along one axis. */
static ref_field fourier(ref_field in, int mu, dwf_complex phase)
{
    const ref_field out = ref_zero_like(in);
    const int extent = in.dims[mu];
    for (int64_t n = 0; n < in.sites; n++) {
        const int x = ref_coord(in.dims, n, mu);
        for (int k = 0; k < extent; k++) {
            const double complex weight = cexp(I * axis_momentum(extent, phase, k) * x) / extent;
            const double complex *mode = ref_at(in, ref_neighbour(in.dims, n, mu, k - x), 0);
            for (int i = 0; i < REF_SPINOR; i++)
                ref_at(out, n, 0)[i] += weight * mode[i];
        }
    }
    return out;
}

ref_field ref_free_propagator(const int dims[4], const dwf_action *action, int spin)
{
    ref_field field = ref_zero(dims, 1, REF_SPINOR);
    for (int64_t n = 0; n < field.sites; n++) {
        int k[4];
        double p[4];
        ref_coords(dims, n, k);
        ref_momentum(dims, &action->boundary, k, p);
        propagate(action, p, spin, ref_at(field, n, 0));
    }
    for (int mu = 0; mu < 4; mu++)
        field = fourier(field, mu, action->boundary.phases[mu]);
    return field;
}
