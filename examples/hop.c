/* Applies the hop H from odd to even sites. On unit links with periodic boundaries, it multiplies
 * a constant field by -4. */
#include <dwf/dwf.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LS = 8 };

static void check(dwf_status status)
{
    if (status == DWF_OK)
        return;
    fprintf(stderr, "%s\n", dwf_error_message());
    exit(EXIT_FAILURE);
}

static void constant(const int x[4], double *spinors, void *user)
{
    (void)x;
    (void)user;
    for (int i = 0; i < 24 * LS; i++)
        spinors[i] = i;
}

int main(void)
{
    dwf_lattice_params params;
    memset(&params, 0, sizeof params);
    for (int mu = 0; mu < 4; mu++)
        params.dims[mu] = 8;

    dwf_lattice *lattice;
    dwf_gauge *links;
    dwf_hop *hop;
    dwf_fermion *in, *out;
    check(dwf_lattice_create(&lattice, &params));
    check(dwf_gauge_create(&links, lattice));
    check(dwf_hop_create(&hop, links, dwf_boundary_periodic()));
    check(dwf_fermion_create(&in, lattice, LS, DWF_SINGLE, DWF_ODD));
    check(dwf_fermion_create(&out, lattice, LS, DWF_SINGLE, DWF_EVEN));

    check(dwf_fermion_import_sites(in, constant, NULL, DWF_CALL_THREADED));
    check(dwf_hop_apply(hop, DWF_PLAIN, out, in));

    double in2, out2;
    check(dwf_fermion_norm2(in, &in2));
    check(dwf_fermion_norm2(out, &out2));
    const double ratio = sqrt(out2 / in2);
    printf("|H psi| / |psi| = %g\n", ratio);

    dwf_fermion_destroy(out);
    dwf_fermion_destroy(in);
    dwf_hop_destroy(hop);
    dwf_gauge_destroy(links);
    dwf_lattice_destroy(lattice);
    return fabs(ratio - 4) < 1e-5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
