/* One column of a Möbius quark propagator from a point source, and its norm on each time slice.
 * The links come from the gauge file named as the argument, or else are unit links on 4^3 x 8. */
#include <dwf/dwf.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(dwf_status status)
{
    if (status == DWF_OK)
        return;
    fprintf(stderr, "%s\n", dwf_error_message());
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : NULL;
    dwf_lattice_params params;
    memset(&params, 0, sizeof params);
    for (int mu = 0; mu < 4; mu++)
        params.dims[mu] = mu < 3 ? 4 : 8;
    if (path)
        check(dwf_gauge_file_dims(NULL, path, params.dims));

    dwf_lattice *lattice;
    dwf_gauge *links;
    check(dwf_lattice_create(&lattice, &params));
    check(dwf_gauge_create(&links, lattice));
    if (path)
        check(dwf_gauge_read(links, path));

    const dwf_action action = dwf_mobius(12, 1.8, 0.04, 1.5, 0.5); /* Ls, m5, mass, b, c */
    const int origin[4] = {0, 0, 0, 0};
    dwf_operator *op;
    dwf_fermion *source, *column;
    dwf_solve_stats stats;
    check(dwf_operator_create(&op, links, &action));
    check(dwf_fermion_create(&source, lattice, 1, DWF_DOUBLE, DWF_WHOLE));
    check(dwf_fermion_create(&column, lattice, 1, DWF_DOUBLE, DWF_WHOLE));
    check(dwf_source_point(source, origin, 0, 0));
    check(dwf_solve_physical(op, column, NULL, source, NULL, &stats));
    printf("%lld iterations, true residual %.2e\n", (long long)stats.iterations, stats.residual);

    static double norm2[DWF_MAX_EXTENT];
    check(dwf_fermion_norm2_by_time(column, norm2));
    for (int t = 0; t < params.dims[3]; t++)
        printf("%3d  %.8e\n", t, norm2[t]);

    dwf_fermion_destroy(column);
    dwf_fermion_destroy(source);
    dwf_operator_destroy(op);
    dwf_gauge_destroy(links);
    dwf_lattice_destroy(lattice);
    return EXIT_SUCCESS;
}
