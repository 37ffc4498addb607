/* A transport on which one process plays both of two ranks: what it sends comes back as the other
 * rank's message. That is the right message if the lattice is two copies of this rank's block.
 *
 * Like a network with no progress thread, it moves a message only while it is being polled at
 * short intervals, or waited for. Until a message has arrived its buffer may hold NaN. */
#ifndef HARNESS_MOCK_PEER_H
#define HARNESS_MOCK_PEER_H

#include "comm/transport.h"

/* A longer gap between two polls moves nothing. */
#define MOCK_SHORT_INTERVAL 100e-6

typedef struct mock_peer {
    dwf_comm comm;

    double message_seconds; /* INFINITY: a message arrives when it is waited for, and not before */
    bool poisons;           /* posting a receive fills its buffer with NaN */
    bool fails;             /* every wait reports a failure */
    void (*on_wait)(void *context); /* optional; runs first in each wait */
    void *context;

    /* Other threads may watch these. */
    atomic_bool in_flight;
    atomic_long polls, waits, arrivals, calls_off_master;
} mock_peer;

/* In the pool. It has the topology of two ranks in t. */
mock_peer *make_mock_peer(void);

#endif
