/* A host code's whole round trip: its links and source go in, in its own layout; the solution of
 * M x = b comes back; and the host checks the residual on its own arrays. */
#include <dwf/dwf.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { L = 4, T = 8, LS = 8, SITES = L * L * L * T };

/* The host's storage: the direction or s outermost, then the even sites, then the odd ones. */
static dwf_complex host_links[4][SITES][3][3];
static double host_b[LS][SITES][24], host_x[LS][SITES][24], host_mx[LS][SITES][24];

static void check(dwf_status status)
{
    if (status == DWF_OK)
        return;
    fprintf(stderr, "%s\n", dwf_error_message());
    exit(EXIT_FAILURE);
}

/* Diagonal SU(3) links and a source, in place of what a real host would have. */
static void fill_host_fields(void)
{
    for (int site = 0; site < SITES; site++) {
        for (int mu = 0; mu < 4; mu++) {
            for (int colour = 0; colour < 3; colour++) {
                const double angle = 0.3 * (colour - 1) * sin(4 * site + mu);
                host_links[mu][site][colour][colour].re = cos(angle);
                host_links[mu][site][colour][colour].im = sin(angle);
            }
        }
        for (int s = 0; s < LS; s++)
            for (int i = 0; i < 24; i++)
                host_b[s][site][i] = cos((site + 1.0) * (24 * s + i));
    }
}

static double host_residual(void)
{
    double r2 = 0, b2 = 0;
    for (int s = 0; s < LS; s++) {
        for (int site = 0; site < SITES; site++) {
            for (int i = 0; i < 24; i++) {
                r2 += pow(host_b[s][site][i] - host_mx[s][site][i], 2);
                b2 += pow(host_b[s][site][i], 2);
            }
        }
    }
    return sqrt(r2 / b2);
}

/* host_x = M^-1 host_b, and host_mx = M host_x. */
static void solve(dwf_operator *op, dwf_lattice *lattice, const dwf_layout *layout,
                  double tolerance)
{
    dwf_fermion *x, *b;
    check(dwf_fermion_create(&x, lattice, LS, DWF_DOUBLE, DWF_WHOLE));
    check(dwf_fermion_create(&b, lattice, LS, DWF_DOUBLE, DWF_WHOLE));

    dwf_solve_params params;
    dwf_solve_stats stats;
    memset(&params, 0, sizeof params);
    params.tolerance = tolerance;
    check(dwf_fermion_import(b, layout, host_b));
    check(dwf_solve(op, x, b, &params, &stats));
    check(dwf_fermion_export(x, layout, host_x));
    printf("%lld iterations, true residual %.2e\n", (long long)stats.iterations, stats.residual);

    /* A real host would apply its own M here, which also checks that the conventions agree. */
    check(dwf_fermion_import(x, layout, host_x));
    check(dwf_operator_apply(op, DWF_M, DWF_PLAIN, b, x));
    check(dwf_fermion_export(b, layout, host_mx));

    dwf_fermion_destroy(b);
    dwf_fermion_destroy(x);
}

int main(void)
{
    const double tolerance = 1e-10;
    fill_host_fields();

    dwf_layout layout;
    memset(&layout, 0, sizeof layout);
    layout.precision = DWF_DOUBLE;
    layout.sites = DWF_SITES_EVEN_ODD;
    layout.slices = DWF_SLICES_OUTER;

    dwf_lattice_params params;
    memset(&params, 0, sizeof params);
    for (int mu = 0; mu < 4; mu++)
        params.dims[mu] = mu < 3 ? L : T;

    const dwf_action action = dwf_mobius(LS, 1.8, 0.04, 1.5, 0.5); /* Ls, m5, mass, b, c */
    dwf_lattice *lattice;
    dwf_gauge *links;
    dwf_operator *op;
    check(dwf_lattice_create(&lattice, &params));
    check(dwf_gauge_create(&links, lattice));
    check(dwf_gauge_import(links, &layout, host_links));
    check(dwf_operator_create(&op, links, &action));
    solve(op, lattice, &layout, tolerance);
    dwf_operator_destroy(op);
    dwf_gauge_destroy(links);
    dwf_lattice_destroy(lattice);

    const double residual = host_residual();
    printf("the host finds %.2e\n", residual);
    return residual <= tolerance ? EXIT_SUCCESS : EXIT_FAILURE;
}
