/* Divides a lattice among the ranks of the host's MPI communicator. The library picks the grid,
 * and tells each rank which sites it holds. All else is as on one process. */
#include <dwf/dwf.h>
#include <dwf/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every rank gets the same status, so all can leave together. */
static void check(dwf_status status)
{
    if (status == DWF_OK)
        return;
    fprintf(stderr, "%s\n", dwf_error_message());
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);

    dwf_lattice_params params;
    memset(&params, 0, sizeof params);
    for (int mu = 0; mu < 4; mu++)
        params.dims[mu] = mu < 3 ? 8 : 24;
    check(dwf_comm_create_mpi(&params.comm, MPI_COMM_WORLD));

    dwf_lattice *lattice;
    check(dwf_lattice_create(&lattice, &params));
    const dwf_lattice_info info = dwf_lattice_describe(lattice);
    printf("rank %d holds %dx%dx%dx%d sites from (%d, %d, %d, %d)\n", dwf_comm_rank(params.comm),
           info.local_dims[0], info.local_dims[1], info.local_dims[2], info.local_dims[3],
           info.origin[0], info.origin[1], info.origin[2], info.origin[3]);

    dwf_lattice_destroy(lattice);
    dwf_comm_destroy(params.comm);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
