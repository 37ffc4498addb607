/* A host's life on 4 ranks of QMP. A process can declare only one topology, so the argument
 * "split_s" runs a second life. */
#include <qmp.h>

#include "dwf/qmp.h"
#include "transport/lifetime.h"

static void is_refused_before_qmp_starts(void **state)
{
    (void)state;
    dwf_comm *comm = NULL;
    const dwf_status status = dwf_comm_create_qmp(&comm);
    start_test_qmp();
    assert_not_running(status);
    assert_null(comm);
}

static void has_no_grid_until_one_is_declared(void **state)
{
    (void)state;
    dwf_comm *comm = NULL;
    assert_int_equal(dwf_comm_create_qmp(&comm), DWF_OK);
    assert_int_equal(comm->rank, QMP_get_node_number());
    assert_memory_equal(comm->grid, (const int[4]){0}, sizeof comm->grid);
    dwf_comm_destroy(comm);
}

static void keeps_the_hosts_rank_order(void **state)
{
    (void)state;
    const int rank = QMP_get_node_number();
    const int grid[5] = {2, 1, 1, 2, 1}, t_fastest[4] = {rank / 2, 0, 0, rank % 2};
    QMP_declare_logical_topology_map(grid, 5, (const int[]){3, 2, 1, 0, 4}, 5);
    dwf_comm *comm = NULL;
    assert_int_equal(dwf_comm_create_qmp(&comm), DWF_OK);
    assert_memory_equal(comm->grid, grid, sizeof comm->grid);
    assert_memory_equal(comm->coords, t_fastest, sizeof t_fastest);
    dwf_comm_destroy(comm);
}

/* On the host's communicator this receive would match the library's message, tag and all. */
static void leaves_the_hosts_messages_alone(void **state)
{
    (void)state;
    const int peer = QMP_get_node_number() ^ 1;
    char host_out = 'h', host_in = 0, out = 'l', in = 0;
    QMP_msgmem_t out_memory = QMP_declare_msgmem(&host_out, 1);
    QMP_msgmem_t in_memory = QMP_declare_msgmem(&host_in, 1);
    QMP_msghandle_t send = QMP_comm_declare_send_to(QMP_comm_get_default(), out_memory, peer, 0);
    QMP_msghandle_t pending =
        QMP_comm_declare_receive_from(QMP_comm_get_default(), in_memory, peer, 0);
    QMP_start(pending);

    dwf_comm *comm = NULL;
    dwf_channel *channel = NULL;
    assert_int_equal(dwf_comm_create_qmp(&comm), DWF_OK);
    assert_int_equal(dwf_channel_create(comm, &channel, &(dwf_message){peer, &out, 1}, 1,
                                        &(dwf_message){peer, &in, 1}, 1),
                     DWF_OK);
    comm->transport->post_receives(channel);
    comm->transport->start_sends(channel);
    QMP_start(send);
    assert_int_equal(comm->transport->wait(channel), DWF_OK);
    QMP_wait(send);
    QMP_wait(pending);
    assert_int_equal(in, 'l');
    assert_int_equal(host_in, 'h');

    comm->transport->close(channel);
    dwf_comm_destroy(comm);
    QMP_free_msghandle(send);
    QMP_free_msghandle(pending);
    QMP_free_msgmem(out_memory);
    QMP_free_msgmem(in_memory);
}

static void handles_outlive_qmp(void **state)
{
    (void)state;
    dwf_comm *comm = NULL;
    assert_int_equal(dwf_comm_create_qmp(&comm), DWF_OK);
    assert_outlives(comm, QMP_finalize_msg_passing);
    assert_not_running(dwf_comm_create_qmp(&comm));
}

static void a_split_fifth_dimension_is_refused(void **state)
{
    (void)state;
    start_test_qmp();
    QMP_declare_logical_topology((const int[]){1, 1, 1, 2, 2}, 5);
    dwf_comm *comm = NULL;
    const dwf_status status = dwf_comm_create_qmp(&comm);
    QMP_finalize_msg_passing();
    assert_int_equal(status, DWF_ERROR_UNSUPPORTED);
    assert_non_null(strstr(dwf_error_message(), "dimension 5"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest split_s[] = {cmocka_unit_test(a_split_fifth_dimension_is_refused)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_refused_before_qmp_starts),
        cmocka_unit_test(has_no_grid_until_one_is_declared),
        cmocka_unit_test(keeps_the_hosts_rank_order),
        cmocka_unit_test(leaves_the_hosts_messages_alone),
        cmocka_unit_test(handles_outlive_qmp),
    };
    if (argc > 1 && strcmp(argv[1], "split_s") == 0)
        return cmocka_run_group_tests(split_s, NULL, NULL) != 0;
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
