/* What the library needs of MPI, of QMP, or of a single process. It moves bytes and knows no field.
 * Every entry is called from the master thread only. */
#ifndef DWF_COMM_TRANSPORT_H
#define DWF_COMM_TRANSPORT_H

#include <stdatomic.h>

#include "dwf/comm.h"

/* MPI and QMP count in int. dwf_channel_create refuses more. */
#define DWF_MAX_MESSAGE_BYTES INT32_MAX

/* Never empty, and never to or from this rank. */
typedef struct dwf_message {
    int peer;
    void *buffer;
    int64_t bytes;
} dwf_message;

/* Persistent messages that travel together: at most one to, and one from, each peer. */
typedef struct dwf_channel dwf_channel;

typedef struct dwf_transport {
    const char *name;

    /* The only collective: adds the ranks' words, in place, modulo 2^64. */
    dwf_status (*sum)(dwf_comm *comm, int64_t *words, int count);

    /* Not collective. Either count may be 0. */
    dwf_status (*open)(dwf_comm *comm, dwf_channel **channel, const dwf_message *sends,
                       int send_count, const dwf_message *receives, int receive_count);
    void (*close)(dwf_channel *channel);

    /* A round is post_receives, start_sends, any number of polls, and wait. Polling drives the
     * messages, and returns true once all are done or one has failed; wait reports a failure. */
    void (*post_receives)(dwf_channel *channel);
    void (*start_sends)(dwf_channel *channel);
    bool (*poll)(dwf_channel *channel);
    dwf_status (*wait)(dwf_channel *channel);

    /* Frees the back end's struct, of which `comm` is the first member. */
    void (*destroy)(dwf_comm *comm);
} dwf_transport;

struct dwf_comm {
    const dwf_transport *transport;
    atomic_int references; /* starts at 1 */
    int rank, size;
    /* The host's 4D topology and this rank's place in it; zeros if the host has none. */
    int grid[4], coords[4];
};

/* Takes a reference, which dwf_comm_destroy gives back. NULL stays NULL. */
dwf_comm *dwf_comm_retain(dwf_comm *comm);

/* Adds the ranks' words in place. NULL is a single process. */
dwf_status dwf_comm_sum(dwf_comm *comm, int64_t *words, int64_t count);

/* transport->open, after the check of DWF_MAX_MESSAGE_BYTES. */
dwf_status dwf_channel_create(dwf_comm *comm, dwf_channel **channel, const dwf_message *sends,
                              int send_count, const dwf_message *receives, int receive_count);

#endif
