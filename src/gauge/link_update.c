#include "gauge/link_update.h"

#include "lattice/su3.h"

/* The matrix with the rows (a, b) and (-b*, a*). */
typedef struct su2 {
    dwf_complex a, b;
} su2;

static const int subgroup_rows[3][2] = {{0, 1}, {1, 2}, {0, 2}};

static dwf_complex random_phase(double modulus, dwf_random *random)
{
    const double angle = 2 * M_PI * dwf_random_next(random);
    return (dwf_complex){modulus * cos(angle), modulus * sin(angle)};
}

dwf_link dwf_link_random(dwf_random *random)
{
    dwf_link link;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 3; j++)
            link.u[i][j] = random_phase(sqrt(-log(dwf_random_next(random))), random);
    /* Twice, since Gaussian rows that happen to be nearly parallel cost digits. */
    dwf_link_reunitarize(&link);
    dwf_link_reunitarize(&link);
    return link;
}

static su2 su2_product(su2 x, su2 y)
{
    return (su2){dwf_complex_of(dwf_times(x.a, y.a) - dwf_times(x.b, dwf_conjugate(y.b))),
                 dwf_complex_of(dwf_times(x.a, y.b) + dwf_times(x.b, dwf_conjugate(y.a)))};
}

/* m = g m, with g acting on those two rows. */
static void rotate_rows(dwf_link *m, su2 g, const int rows[2])
{
    for (int j = 0; j < 3; j++) {
        const dwf_complex upper = m->u[rows[0]][j], lower = m->u[rows[1]][j];
        m->u[rows[0]][j] = dwf_complex_of(dwf_times(g.a, upper) + dwf_times(g.b, lower));
        m->u[rows[1]][j] = dwf_complex_of(dwf_times(dwf_conjugate(g.a), lower) -
                                          dwf_times(dwf_conjugate(g.b), upper));
    }
}

/* The g of the subgroup with the largest Re tr(g w). With g = h best, that trace is a constant
 * plus `strength` times Re h.a. */
static su2 best_rotation(const dwf_link *w, const int rows[2], double *strength)
{
    const int i = rows[0], j = rows[1];
    const dwf_pair a = dwf_pair_of(dwf_conjugate(w->u[i][i])) + dwf_pair_of(w->u[j][j]);
    const dwf_pair b = dwf_pair_of(dwf_conjugate(w->u[j][i])) - dwf_pair_of(w->u[i][j]);
    *strength = sqrt(dwf_modulus2(dwf_complex_of(a)) + dwf_modulus2(dwf_complex_of(b)));
    if (*strength < 1e-100)
        return (su2){.a = {1, 0}};
    const double scale = 1 / *strength;
    return (su2){dwf_complex_of(scale * a), dwf_complex_of(scale * b)};
}

/* The next two draw d in [0, 2] with the density sqrt(d (2 - d)) exp(-alpha d). */

static double draw_by_kennedy_pendleton(double alpha, dwf_random *random)
{
    for (;;) {
        const double cosine = cos(2 * M_PI * dwf_random_next(random));
        const double half_gaussian2 = -cosine * cosine * log(dwf_random_next(random));
        const double d = (half_gaussian2 - log(dwf_random_next(random))) / alpha;
        const double u = dwf_random_next(random);
        if (u * u <= 1 - d / 2)
            return d;
    }
}

static double draw_by_creutz(double alpha, dwf_random *random)
{
    for (;;) {
        const double share = dwf_random_next(random);
        const double d = alpha > 1e-100 ? -log1p(share * expm1(-2 * alpha)) / alpha : 2 * share;
        const double u = dwf_random_next(random);
        if (u * u <= d * (2 - d))
            return d;
    }
}

/* From exp(alpha Re h.a) times the Haar measure. Each method accepts over two thirds of its
 * trials on its side of the switch. */
static su2 draw_su2(double alpha, dwf_random *random)
{
    const double d =
        alpha > 1.7 ? draw_by_kennedy_pendleton(alpha, random) : draw_by_creutz(alpha, random);
    const double radius = sqrt(d * (2 - d));
    const double height = 2 * dwf_random_next(random) - 1;
    return (su2){{1 - d, radius * height},
                 random_phase(radius * sqrt(1 - height * height), random)};
}

/* With no random numbers, it reflects the link about the best rotation. */
static inline void update(dwf_link *link, const dwf_link *staples, double beta, dwf_random *random)
{
    dwf_link w = dwf_link_product(link, DWF_PLAIN, staples, DWF_PLAIN);
    for (int subgroup = 0; subgroup < 3; subgroup++) {
        const int *rows = subgroup_rows[subgroup];
        double strength = 0;
        const su2 best = best_rotation(&w, rows, &strength);
        const su2 g = su2_product(random ? draw_su2(beta / 3 * strength, random) : best, best);
        rotate_rows(link, g, rows);
        if (subgroup < 2)
            rotate_rows(&w, g, rows);
    }
    dwf_link_reunitarize(link);
}

void dwf_link_heatbath(dwf_link *link, const dwf_link *staples, double beta, dwf_random *random)
{
    update(link, staples, beta, random);
}

void dwf_link_overrelax(dwf_link *link, const dwf_link *staples)
{
    update(link, staples, 0, NULL);
}
