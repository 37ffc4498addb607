/* A host's life on 4 ranks of MPI, from before it starts to after it has ended. */
#include "dwf/mpi.h"
#include "transport/lifetime.h"

static int world_rank(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static void is_refused_before_mpi_starts(void **state)
{
    (void)state;
    dwf_comm *comm = NULL;
    const dwf_status status = dwf_comm_create_mpi(&comm, MPI_COMM_WORLD);
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    assert_not_running(status);
    assert_null(comm);
}

static void unusable_communicators_are_refused(void **state)
{
    (void)state;
    MPI_Comm half, bridge;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, 0, &bridge);
    dwf_comm *comm = NULL;
    assert_int_equal(dwf_comm_create_mpi(&comm, bridge), DWF_ERROR_ARGUMENT);
    assert_int_equal(dwf_comm_create_mpi(&comm, MPI_COMM_NULL), DWF_ERROR_ARGUMENT);
    assert_int_equal(dwf_comm_create_mpi(NULL, half), DWF_ERROR_ARGUMENT);
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&half);
}

static dwf_comm *attach_cartesian(int dimensions, const int *grid)
{
    MPI_Comm cartesian;
    MPI_Cart_create(MPI_COMM_WORLD, dimensions, grid, (const int[]){1, 1, 1, 1}, 0, &cartesian);
    dwf_comm *comm = NULL;
    assert_int_equal(dwf_comm_create_mpi(&comm, cartesian), DWF_OK);
    MPI_Comm_free(&cartesian);
    return comm;
}

static void four_cartesian_dimensions_are_the_grid(void **state)
{
    (void)state;
    const int grid[4] = {2, 1, 1, 2}, t_fastest[4] = {world_rank() / 2, 0, 0, world_rank() % 2};
    dwf_comm *comm = attach_cartesian(4, grid);
    assert_memory_equal(comm->grid, grid, sizeof grid);
    assert_memory_equal(comm->coords, t_fastest, sizeof t_fastest);
    assert_int_equal(dwf_comm_barrier(comm), DWF_OK);
    dwf_comm_destroy(comm);

    comm = attach_cartesian(2, (const int[]){2, 2});
    assert_memory_equal(comm->grid, (const int[4]){0}, sizeof grid);
    dwf_comm_destroy(comm);
}

static void mpi_errors_are_returned(void **state)
{
    (void)state;
    dwf_comm *comm = NULL;
    assert_int_equal(dwf_comm_create_mpi(&comm, MPI_COMM_WORLD), DWF_OK);
    char byte = 0;
    const dwf_message valid = {comm->rank ^ 1, &byte, 1}, to_no_rank = {comm->size, &byte, 1};
    dwf_channel *channel = NULL;
    assert_int_equal(comm->transport->open(comm, &channel, &to_no_rank, 1, &valid, 1),
                     DWF_ERROR_COMM);
    dwf_comm_destroy(comm);
}

static void finalise(void)
{
    MPI_Finalize();
}

static void handles_outlive_mpi(void **state)
{
    (void)state;
    dwf_comm *comm = NULL;
    assert_int_equal(dwf_comm_create_mpi(&comm, MPI_COMM_WORLD), DWF_OK);
    assert_outlives(comm, finalise);
    assert_not_running(dwf_comm_create_mpi(&comm, MPI_COMM_WORLD));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_refused_before_mpi_starts),
        cmocka_unit_test(unusable_communicators_are_refused),
        cmocka_unit_test(four_cartesian_dimensions_are_the_grid),
        cmocka_unit_test(mpi_errors_are_returned),
        cmocka_unit_test(handles_outlive_mpi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
