/* Checks at the two ends of a host's life, which MPI and QMP share. */
#ifndef TESTS_TRANSPORT_LIFETIME_H
#define TESTS_TRANSPORT_LIFETIME_H

#include <string.h>

#include "comm/transport.h"
#include "support/ranks.h"

static inline void assert_not_running(dwf_status status)
{
    assert_int_equal(status, DWF_ERROR_COMM);
    assert_non_null(strstr(dwf_error_message(), "is not running"));
}

/* As when a C++ host's static objects outlive its main: errors, and no abort. Destroys `comm`. */
static inline void assert_outlives(dwf_comm *comm, void (*finalise)(void))
{
    char out = 0, in = 0;
    const dwf_message send = {comm->rank ^ 1, &out, 1}, receive = {comm->rank ^ 1, &in, 1};
    dwf_channel *channel = NULL;
    assert_int_equal(dwf_channel_create(comm, &channel, &send, 1, &receive, 1), DWF_OK);
    finalise();

    assert_not_running(dwf_comm_barrier(comm));
    comm->transport->post_receives(channel);
    comm->transport->start_sends(channel);
    assert_true(comm->transport->poll(channel));
    assert_not_running(comm->transport->wait(channel));
    comm->transport->close(channel);
    dwf_comm_destroy(comm);
}

#endif
