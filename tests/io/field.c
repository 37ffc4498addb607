#include "io/field.h"

#include <math.h>
#include <stdlib.h>

static double uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

static double complex overlap(const double complex *a, const double complex *b)
{
    return conj(a[0]) * b[0] + conj(a[1]) * b[1] + conj(a[2]) * b[2];
}

static void random_link(matrix u, double roughness, uint64_t *state)
{
    for (int row = 0; row < 2; row++) {
        for (int j = 0; j < 3; j++) {
            const double re = uniform(state), im = uniform(state);
            u[row][j] = (row == j) + roughness * (re + I * im);
        }
        const double complex along = row == 1 ? overlap(u[0], u[1]) : 0;
        for (int j = 0; j < 3; j++)
            u[row][j] -= along * u[0][j];
        const double length = sqrt(creal(overlap(u[row], u[row])));
        for (int j = 0; j < 3; j++)
            u[row][j] /= length;
    }
    u[2][0] = conj(u[0][1] * u[1][2] - u[0][2] * u[1][1]);
    u[2][1] = conj(u[0][2] * u[1][0] - u[0][0] * u[1][2]);
    u[2][2] = conj(u[0][0] * u[1][1] - u[0][1] * u[1][0]);
}

field field_random(const int dims[4], double roughness, uint64_t seed)
{
    field links = {
        {dims[0], dims[1], dims[2], dims[3]}, dims[0] * dims[1] * dims[2] * dims[3], NULL};
    links.links = malloc(links.sites * sizeof *links.links);
    for (int site = 0; site < links.sites; site++)
        for (int mu = 0; mu < 4; mu++)
            random_link(links.links[site][mu], roughness, &seed);
    return links;
}

void field_free(field *links)
{
    free(links->links);
}

static int stride(const field *links, int mu)
{
    int product = 1;
    while (mu-- > 0)
        product *= links->dims[mu];
    return product;
}

int field_site(const field *links, const int x[4])
{
    return x[0] + x[1] * stride(links, 1) + x[2] * stride(links, 2) + x[3] * stride(links, 3);
}

int field_coord(const field *links, int site, int mu)
{
    return site / stride(links, mu) % links->dims[mu];
}

int field_neighbour(const field *links, int site, int mu, int step)
{
    const int from = field_coord(links, site, mu), extent = links->dims[mu];
    return site + ((from + step + extent) % extent - from) * stride(links, mu);
}

void field_scale_slice(field *links, int mu, int slice, double factor)
{
    for (int site = 0; site < links->sites; site++)
        for (int i = 0; i < 9 && field_coord(links, site, mu) == slice; i++)
            links->links[site][mu][i / 3][i % 3] *= factor;
}

/* Element (i, j) of U_mu(site) U_nu(site + mu). */
static double complex path(const field *links, int site, int next, int mu, int nu, int i, int j)
{
    double complex sum = 0;
    for (int k = 0; k < 3; k++)
        sum += links->links[site][mu][i][k] * links->links[next][nu][k][j];
    return sum;
}

double field_plaquette(const field *links)
{
    long double sum = 0;
    for (int site = 0; site < links->sites; site++)
        for (int mu = 0; mu < 4; mu++)
            for (int nu = 0; nu < mu; nu++) {
                const int up_mu = field_neighbour(links, site, mu, 1),
                          up_nu = field_neighbour(links, site, nu, 1);
                for (int i = 0; i < 9; i++)
                    sum += creal(path(links, site, up_mu, mu, nu, i / 3, i % 3) *
                                 conj(path(links, site, up_nu, nu, mu, i / 3, i % 3)));
            }
    return (double)sum / (18.0 * links->sites);
}

double field_link_trace(const field *links)
{
    long double sum = 0;
    for (int site = 0; site < links->sites; site++)
        for (int i = 0; i < 12; i++)
            sum += creal(links->links[site][i / 3][i % 3][i % 3]);
    return (double)sum / (12.0 * links->sites);
}
