/* Reads a spinor field at random global sites: in one call, and then in one call for each site.
 * Both are timed. Every rank has a list of its own.
 *
 *     mpirun -n 2 gather_mpi [SITES]      from 1 to 100000 sites on each rank; 1000 by default
 */
#include <dwf/dwf.h>
#include <dwf/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SITES = 100000, REALS = 24 };

static int sites[MOST_SITES][4];
static double together[MOST_SITES][REALS], one_by_one[MOST_SITES][REALS];

static void check(dwf_status status)
{
    if (status != DWF_OK) {
        fprintf(stderr, "%s\n", dwf_error_message());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static int compare_ways(dwf_lattice *lattice, int count)
{
    const dwf_lattice_info info = dwf_lattice_describe(lattice);
    const int rank = dwf_comm_rank(info.comm);
    dwf_field *field = NULL;
    check(dwf_field_create(&field, lattice, sizeof together[0]));
    dwf_random_uniform(lattice, 1, 0, info.origin, (int)info.local_sites * REALS,
                       (double *)dwf_field_edit(field));
    for (int i = 0; i < count; i++) {
        double shares[4];
        dwf_random_uniform(lattice, 2, i, info.origin, 4, shares);
        for (int mu = 0; mu < 4; mu++)
            sites[i][mu] = (int)(shares[mu] * info.dims[mu]);
    }

    /* Neither way should be timed with the first touch of its pages. */
    memset(together, 0, count * sizeof together[0]);
    memset(one_by_one, 1, count * sizeof together[0]);
    check(dwf_comm_barrier(info.comm));
    const double start = MPI_Wtime();
    check(dwf_field_gather(field, count, sites, together));
    const double middle = MPI_Wtime();
    for (int i = 0; i < count; i++)
        check(dwf_field_gather(field, 1, &sites[i], one_by_one[i]));
    const double end = MPI_Wtime();
    dwf_field_destroy(field);

    if (rank == 0)
        printf("%d sites a rank: %.4f s together, %.4f s one by one, a ratio of %.1f\n", count,
               middle - start, end - middle, (end - middle) / (middle - start));
    return memcmp(together, one_by_one, count * sizeof together[0]) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    char *rest = NULL;
    const long count = argc > 1 ? strtol(argv[1], &rest, 10) : 1000;
    if (argc > 2 || (rest && *rest) || count < 1 || count > MOST_SITES) {
        fprintf(stderr, "usage: gather_mpi [SITES], where SITES is from 1 to %d\n", MOST_SITES);
        return EXIT_FAILURE;
    }
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);

    dwf_lattice_params params;
    memset(&params, 0, sizeof params);
    params.dims[0] = params.dims[1] = params.dims[2] = 16;
    params.dims[3] = 24;
    dwf_lattice *lattice = NULL;
    check(dwf_comm_create_mpi(&params.comm, MPI_COMM_WORLD));
    check(dwf_lattice_create(&lattice, &params));
    dwf_comm_destroy(params.comm);

    const int result = compare_ways(lattice, (int)count);
    dwf_lattice_destroy(lattice);
    MPI_Finalize();
    return result;
}
