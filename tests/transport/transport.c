/* What every back end must do: exact sums, and rounds of persistent messages. */
#include "comm/transport.h"
#include "support/ranks.h"

/* Spread over all 64 bits, so that sums carry between the halves and wrap around. */
static uint64_t word_of(int rank, int index)
{
    return UINT64_C(0x9e3779b97f4a7c15) * (uint64_t)(1 + index + 100003 * rank);
}

static void sums_are_exact_modulo_2_to_the_64(void **state)
{
    (void)state;
    enum { COUNT = 5000 };
    static int64_t words[COUNT];
    dwf_comm *comm = test_comm();
    for (int i = 0; i < COUNT; i++)
        words[i] = (int64_t)word_of(comm->rank, i);
    assert_int_equal(comm->transport->sum(comm, words, COUNT), DWF_OK);
    for (int i = 0; i < COUNT; i++) {
        uint64_t expected = 0;
        for (int rank = 0; rank < comm->size; rank++)
            expected += word_of(rank, i);
        assert_int_equal(words[i], expected);
    }
}

static void finish_round(const dwf_transport *transport, dwf_channel *channel, bool polled)
{
    while (polled && !transport->poll(channel))
        continue;
    assert_int_equal(transport->wait(channel), DWF_OK);
}

/* Both channels go to one neighbour and are in flight at once. One is too long to be buffered. */
static void rounds_on_two_channels_do_not_mix(void **state)
{
    (void)state;
    enum { LONG = 40000, ROUNDS = 4 };
    static uint64_t out[2][LONG], in[2][LONG];
    const int lengths[2] = {LONG, 1};
    dwf_comm *comm = test_comm();
    const dwf_transport *transport = comm->transport;
    const int up = (comm->rank + 1) % comm->size, down = (comm->rank + comm->size - 1) % comm->size;
    const int messages = comm->size > 1;

    dwf_channel *channels[2];
    for (int c = 0; c < 2; c++) {
        const int64_t bytes = lengths[c] * (int64_t)sizeof(uint64_t);
        const dwf_message send = {up, out[c], bytes}, receive = {down, in[c], bytes};
        assert_int_equal(transport->open(comm, &channels[c], &send, messages, &receive, messages),
                         DWF_OK);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int c = 0; c < 2; c++) {
            transport->post_receives(channels[c]);
            for (int i = 0; i < lengths[c]; i++)
                out[c][i] = word_of(comm->rank, i + 2 * round + c);
            transport->start_sends(channels[c]);
        }
        for (int c = 1; c >= 0; c--) {
            finish_round(transport, channels[c], round % 2);
            for (int i = 0; i < messages * lengths[c]; i++)
                assert_int_equal(in[c][i], word_of(down, i + 2 * round + c));
        }
    }
    transport->close(channels[0]);
    transport->close(channels[1]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_are_exact_modulo_2_to_the_64),
        cmocka_unit_test(rounds_on_two_channels_do_not_mix),
    };
    return RUN_TESTS(tests, argc, argv);
}
