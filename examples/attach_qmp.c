/* Follows the topology that the host has declared to QMP: here, all ranks along t, with four time
 * slices each. All else is as on one process. */
#include <dwf/dwf.h>
#include <dwf/qmp.h>
#include <qmp.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every rank gets the same status, so all can leave together. */
static void check(dwf_status status)
{
    if (status == DWF_OK)
        return;
    fprintf(stderr, "%s\n", dwf_error_message());
    QMP_finalize_msg_passing();
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    QMP_thread_level_t provided;
    QMP_init_msg_passing(&argc, &argv, QMP_THREAD_FUNNELED, &provided);
    const int grid[4] = {1, 1, 1, QMP_get_number_of_nodes()};
    QMP_declare_logical_topology(grid, 4);

    dwf_lattice_params params;
    memset(&params, 0, sizeof params);
    for (int mu = 0; mu < 4; mu++)
        params.dims[mu] = 4 * grid[mu];
    check(dwf_comm_create_qmp(&params.comm));

    dwf_lattice *lattice;
    check(dwf_lattice_create(&lattice, &params));
    const int first_slice = dwf_lattice_describe(lattice).origin[3];
    const bool agrees = first_slice == 4 * QMP_get_logical_coordinates()[3];
    printf("rank %d starts at t = %d\n", QMP_get_node_number(), first_slice);

    dwf_lattice_destroy(lattice);
    dwf_comm_destroy(params.comm);
    QMP_finalize_msg_passing();
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
