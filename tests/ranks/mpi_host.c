/* Inside a host that uses MPI itself, on four ranks. */
#include "dwf/mpi.h"
#include "harness/transcript.h"

static dwf_lattice_info work_on(MPI_Comm host, const int dims[4], int iterations)
{
    dwf_comm *comm;
    assert_ok(dwf_comm_create_mpi(&comm, host));
    const ref_operator problem = make_problem(dims, general_action(3));
    const dwf_lattice_info info = check_same_as_one_process(
        &problem, (dwf_lattice_params){.comm = comm, .threads = 2}, DWF_SINGLE, iterations);
    dwf_comm_destroy(comm);
    return info;
}

/* The halves do different work, so a collective over all ranks would hang. */
DEFINE_TEST(halves_work_apart_and_leave_the_hosts_wildcard_receives_alone)
{
    const int rank = dwf_comm_rank(test_comm()), half = rank % 2;
    MPI_Comm hosts[2] = {MPI_COMM_WORLD};
    MPI_Comm_split(MPI_COMM_WORLD, half, -rank, &hosts[1]);
    MPI_Request pending[2];
    int received[2];
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&received[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, hosts[i], &pending[i]);

    work_on(hosts[1], (int[]){4, 2, 2, 4 + 2 * half}, 2 + half);
    work_on(MPI_COMM_WORLD, (int[]){4, 2, 4, 4}, 2);

    for (int i = 0; i < 2; i++) {
        int arrived, self;
        MPI_Test(&pending[i], &arrived, MPI_STATUS_IGNORE);
        assert_false(arrived);
        MPI_Comm_rank(hosts[i], &self);
        MPI_Send(&rank, 1, MPI_INT, self, 0, hosts[i]);
        MPI_Wait(&pending[i], MPI_STATUS_IGNORE);
        assert_int_equal(received[i], rank);
    }
    MPI_Comm_free(&hosts[1]);
}

/* MPI counts the ranks of a grid with t fastest, and the library by itself with x fastest. */
DEFINE_TEST(a_cartesian_topology_is_kept)
{
    const int ranks[] = {2, 1, 2, 1}, periodic[] = {1, 1, 1, 1};
    int coords[4], rank;
    MPI_Comm cartesian;
    MPI_Cart_create(MPI_COMM_WORLD, 4, ranks, periodic, 0, &cartesian);
    MPI_Comm_rank(cartesian, &rank);
    MPI_Cart_coords(cartesian, rank, 4, coords);
    const dwf_lattice_info info = work_on(cartesian, (int[]){4, 2, 6, 8}, 2);
    assert_memory_equal(info.ranks, ranks, sizeof ranks);
    assert_memory_equal(info.rank_coords, coords, sizeof coords);
    MPI_Comm_free(&cartesian);
}

DEFINE_TEST(a_lattice_outlives_both_communicators)
{
    MPI_Comm host;
    dwf_comm *comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &host);
    assert_ok(dwf_comm_create_mpi(&comm, host));
    MPI_Comm_free(&host);
    const ref_operator problem = make_problem(standard_dims, standard_action(2));
    const rig *r = make_rig(&problem, (dwf_lattice_params){.comm = comm});
    dwf_comm_destroy(comm);
    const ref_field in = ref_fermion(standard_dims, 2, 2);
    assert_close(run_matrix(r, DWF_M, DWF_PLAIN, in, DWF_DOUBLE, DWF_WHOLE),
                 ref_apply(&problem, DWF_M, DWF_PLAIN, in), tolerance_of(DWF_DOUBLE));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(halves_work_apart_and_leave_the_hosts_wildcard_receives_alone),
        TEST(a_cartesian_topology_is_kept), TEST(a_lattice_outlives_both_communicators)};
    return RUN_TESTS(tests, argc, argv);
}
