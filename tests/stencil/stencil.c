/* Stencils: what a kernel sees, what travels, and what is refused. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stencil/lattices.h"

enum { INPUTS = 3, MOST_OFFSETS = 6, MOST_RANKS = 8 };
enum { WRONG_READS, VISITS, CANCELLING, SUMS };

static const size_t site_bytes[INPUTS] = {8, 3, 5};

/* A stencil whose kernel checks each value that it reads. */
typedef struct probe {
    dwf_lattice *lattice;
    int offsets[INPUTS][MOST_OFFSETS][4], offset_counts[INPUTS];
    dwf_stencil_sites sites;
    uint64_t salts[INPUTS];
    dwf_field *inputs[INPUTS], *visits;
    dwf_stencil *stencil;
} probe;

static void probe_kernel(const dwf_site_run *run, void *user)
{
    const probe *p = user;
    for (int i = 0; i < run->count; i++) {
        const int x[4] = {run->x[0] + i * run->step, run->x[1], run->x[2], run->x[3]};
        for (int k = 0; k < INPUTS; k++)
            for (int o = 0; o < p->offset_counts[k]; o++) {
                const uint64_t value = scramble(small_number(x, p->offsets[k][o]), p->salts[k]);
                dwf_sum_add(&run->sums[WRONG_READS],
                            memcmp(dwf_run_in(run, k, o, i), &value, site_bytes[k]) != 0);
            }
        *(int *)dwf_run_out(run, 0, i) += 1 + small_number(x, NULL);
        dwf_sum_add(&run->sums[VISITS], 1);
        dwf_sum_add(&run->sums[CANCELLING], x[3] < LT / 2 ? 1e100 : -1e100);
        dwf_sum_add(&run->sums[CANCELLING], 0.25);
    }
}

static void refill(probe *p, int k)
{
    p->salts[k] = scramble(p->salts[k], k);
    char *values = dwf_field_edit(p->inputs[k]);
    for (int64_t site = 0; site < dwf_lattice_describe(p->lattice).local_sites; site++) {
        const uint64_t value = scramble(small_number_of_local(p->lattice, site), p->salts[k]);
        memcpy(values + site * site_bytes[k], &value, site_bytes[k]);
    }
}

/* Offsets that are short, diagonal, longer than the lattice, or the same twice. */
static void draw_offsets(probe *p, int seed)
{
    uint64_t bits = seed;
    for (int k = 0; k < INPUTS; k++) {
        p->offset_counts[k] = 1 + (int)((bits = scramble(bits, k)) % MOST_OFFSETS);
        for (int o = 0; o < 4 * MOST_OFFSETS; o++) {
            const int reach = (int[]){0, 0, 1, seed % 2 ? 15 : 1}[(bits = scramble(bits, o)) % 4];
            p->offsets[k][o / 4][o % 4] = (int)((bits >> 8) % (2 * reach + 1)) - reach;
        }
    }
    if (seed == 1)
        memcpy(p->offsets[0][0], (int[4]){INT_MAX, INT_MIN, INT_MAX, INT_MIN}, sizeof(int[4]));
}

static void open_probe(probe *p)
{
    dwf_stencil_input inputs[INPUTS];
    for (int k = 0; k < INPUTS; k++) {
        inputs[k] = (dwf_stencil_input){site_bytes[k], p->offset_counts[k], p->offsets[k]};
        assert_ok(dwf_field_create(&p->inputs[k], p->lattice, site_bytes[k]));
        refill(p, k);
    }
    assert_ok(dwf_field_create(&p->visits, p->lattice, sizeof(int)));
    const dwf_stencil_params params = {probe_kernel, inputs, INPUTS, 1, SUMS, p->sites, {0}};
    assert_ok(dwf_stencil_create(&p->stencil, p->lattice, &params));
}

static void close_probe(probe *p)
{
    for (int k = 0; k < INPUTS; k++)
        dwf_field_destroy(p->inputs[k]);
    dwf_field_destroy(p->visits);
    dwf_stencil_destroy(p->stencil);
}

static bool runs_on(const probe *p, int number)
{
    int x[4];
    coords_of(x, number, small_dims, NULL);
    return p->sites != ((x[0] + x[1] + x[2] + x[3]) % 2 ? DWF_ON_EVEN_SITES : DWF_ON_ODD_SITES);
}

static void find_owners(const dwf_lattice *lattice, int owners[VOLUME])
{
    const int local_sites = (int)dwf_lattice_describe(lattice).local_sites;
    int mine[VOLUME], all[VOLUME];
    for (int site = 0; site < local_sites; site++)
        mine[site] = small_number_of_local(lattice, site);
    assert_ok(dwf_comm_gather(test_comm(), all, mine, local_sites * sizeof(int)));
    for (int i = 0; i < VOLUME; i++)
        owners[all[i]] = i / local_sites;
}

/* The least that this rank can send to each other one, by trying every read of every site. */
static void count_least(const probe *p, unsigned changed, int64_t bytes[MOST_RANKS])
{
    const int me = dwf_comm_rank(test_comm());
    int owners[VOLUME];
    find_owners(p->lattice, owners);
    memset(bytes, 0, MOST_RANKS * sizeof *bytes);
    for (int k = 0; k < INPUTS; k++) {
        bool is_sent[MOST_RANKS][VOLUME] = {{false}};
        for (int n = 0; n < VOLUME && (changed >> k & 1); n++)
            for (int o = 0; o < p->offset_counts[k] && runs_on(p, n) && owners[n] != me; o++) {
                int x[4];
                coords_of(x, n, small_dims, NULL);
                const int read = small_number(x, p->offsets[k][o]);
                if (owners[read] == me && !is_sent[owners[n]][read])
                    bytes[owners[n]] += (int64_t)site_bytes[k];
                is_sent[owners[n]][read] = true;
            }
    }
}

/* Runs the probe after the inputs with a bit in `changed` have changed. */
static void check_run(probe *p, unsigned changed)
{
    const int64_t local_sites = dwf_lattice_describe(p->lattice).local_sites;
    memset(dwf_field_edit(p->visits), 0, local_sites * sizeof(int));
    dwf_lattice_reset_counters(p->lattice);
    double sums[SUMS];
    assert_ok(dwf_stencil_apply(p->stencil, &p->visits, (const dwf_field **)p->inputs, p, sums));

    const int sites = p->sites == DWF_ON_ALL_SITES ? VOLUME : VOLUME / 2;
    assert_near(sums[WRONG_READS], 0, 0);
    assert_near(sums[VISITS], sites, 0);
    assert_near(sums[CANCELLING], 0.25 * sites, 0);
    const int *visits = dwf_field_values(p->visits);
    for (int64_t site = 0; site < local_sites; site++) {
        const int number = small_number_of_local(p->lattice, site);
        assert_int_equal(visits[site], runs_on(p, number) ? 1 + number : 0);
    }

    int64_t least[MOST_RANKS];
    count_least(p, changed, least);
    dwf_counters counters = dwf_lattice_counters(p->lattice);
    for (int rank = 0; rank < MOST_RANKS; rank++) {
        counters.sent_bytes -= least[rank];
        counters.sent_messages -= least[rank] > 0;
    }
    assert_int_equal(counters.sent_bytes, 0);
    assert_int_equal(counters.sent_messages, 0);
}

static void check_peers(const probe *p)
{
    int64_t least[MOST_RANKS], all[MOST_RANKS][MOST_RANKS];
    count_least(p, ~0U, least);
    assert_ok(dwf_comm_gather(test_comm(), all, least, sizeof least));
    const int me = dwf_comm_rank(test_comm());
    const dwf_stencil_peer *peers = NULL;
    int left = dwf_stencil_peers(p->stencil, &peers);
    for (int rank = 0; rank < dwf_comm_size(test_comm()); rank++)
        if (all[me][rank] > 0 || all[rank][me] > 0) {
            assert_true(left-- > 0);
            assert_int_equal(peers->rank, rank);
            assert_int_equal(peers->sent_bytes, all[me][rank]);
            assert_int_equal(peers++->received_bytes, all[rank][me]);
        }
    assert_int_equal(left, 0);
}

static void check_random_stencils(dwf_lattice *lattice)
{
    for (int seed = 0; seed < 6; seed++) {
        probe p = {.lattice = lattice, .sites = seed % 3};
        draw_offsets(&p, seed);
        open_probe(&p);
        check_peers(&p);
        check_run(&p, 7);
        check_run(&p, 0);
        refill(&p, 1);
        check_run(&p, 2);
        refill(&p, 0);
        refill(&p, 2);
        check_run(&p, 5);

        /* Another field with the same version, where the allocator may well have put the last. */
        dwf_field_destroy(p.inputs[1]);
        assert_ok(dwf_field_create(&p.inputs[1], lattice, site_bytes[1]));
        refill(&p, 1);
        refill(&p, 1);
        check_run(&p, 2);
        close_probe(&p);
    }
}

DEFINE_TEST(random_stencils_read_right_and_send_the_least)
{
    assert_in_range(dwf_comm_size(test_comm()), 1, MOST_RANKS);
    on_every_grid(check_random_stencils);
}

DEFINE_TEST(description_lists_the_messages)
{
    probe p = {.lattice = shared_lattice(small_dims)};
    draw_offsets(&p, 3);
    open_probe(&p);
    char text[2000], line[200], cut[12];
    const size_t length = dwf_stencil_describe(p.stencil, text, sizeof text);
    assert_int_equal(length, strlen(text));
    assert_int_equal(dwf_stencil_describe(p.stencil, NULL, 0), length);
    assert_int_equal(dwf_stencil_describe(p.stencil, cut, sizeof cut), length);
    assert_int_equal(strlen(cut), sizeof cut - 1);

    const dwf_stencil_peer *peers = NULL;
    const int count = dwf_stencil_peers(p.stencil, &peers);
    assert_int_equal(strstr(text, "no messages") != NULL, count == 0);
    for (int i = 0; i < count; i++) {
        snprintf(line, sizeof line, "with rank %d: sends %d sites in %d bytes", peers[i].rank,
                 (int)peers[i].sent_sites, (int)peers[i].sent_bytes);
        assert_non_null(strstr(text, line));
    }
    close_probe(&p);
    dwf_lattice_destroy(p.lattice);
}

static void copy_neighbour(const dwf_site_run *run, void *user)
{
    (void)user;
    for (int i = 0; i < run->count; i++)
        *(int *)dwf_run_out(run, 0, i) = *(const int *)dwf_run_in(run, 0, 0, i);
}

static dwf_status shift(dwf_field *out, const dwf_field *in, const int offset[4],
                        dwf_stencil_sites sites, int times)
{
    const dwf_stencil_input input = {sizeof(int), 1, (const int(*)[4])offset};
    const dwf_stencil_params params = {copy_neighbour, &input, 1, 1, 0, sites, {0}};
    dwf_stencil *stencil = NULL;
    dwf_status status = dwf_stencil_create(&stencil, dwf_field_describe(out).lattice, &params);
    for (int i = 0; i < times && status == DWF_OK; i++)
        status = dwf_stencil_apply(stencil, &out, &in, NULL, NULL);
    dwf_stencil_destroy(stencil);
    return status;
}

static void check_in_place(dwf_lattice *lattice)
{
    const dwf_lattice_info info = dwf_lattice_describe(lattice);
    const int odd[4] = {1, -1, 0, 3}, even[4] = {1, 0, 0, 1};
    dwf_field *field = NULL;
    assert_ok(dwf_field_create(&field, lattice, sizeof(int)));
    int *values = dwf_field_edit(field);
    for (int site = 0; site < info.local_sites; site++)
        values[site] = small_number_of_local(lattice, site);

    assert_refused(shift(field, field, odd, DWF_ON_ALL_SITES, 1), "also input 0");
    assert_refused(shift(field, field, even, DWF_ON_ODD_SITES, 1), "also input 0");
    assert_ok(shift(field, field, (int[4]){LX, 0, -LZ, 0}, DWF_ON_ALL_SITES, 1));
    const uint64_t version = dwf_field_describe(field).version;
    assert_ok(shift(field, field, odd, DWF_ON_ODD_SITES, 2));
    assert_true(dwf_field_describe(field).version > version);
    for (int site = 0; site < info.local_sites; site++) {
        int x[4];
        coords_of(x, site, info.local_dims, info.origin);
        assert_int_equal(values[site],
                         small_number(x, (x[0] + x[1] + x[2] + x[3]) % 2 ? odd : NULL));
    }
    dwf_field_destroy(field);
}

DEFINE_TEST(updates_in_place_only_where_order_cannot_matter)
{
    on_every_grid(check_in_place);
}

static void assert_plan_refused(dwf_lattice *lattice, dwf_stencil_params params, const char *words)
{
    dwf_stencil *stencil = NULL;
    assert_refused(dwf_stencil_create(&stencil, lattice, &params), words);
    assert_null(stencil);
}

DEFINE_TEST(bad_plans_and_fields_are_refused)
{
    dwf_lattice *lattice = shared_lattice(small_dims), *other = shared_lattice(small_dims);
    static const int here[DWF_MAX_STENCIL_OFFSETS][4];
    const dwf_stencil_input many[2] = {{4, DWF_MAX_STENCIL_OFFSETS, here}, {4, 1, here}};
    const dwf_stencil_kernel kernel = copy_neighbour;
    typedef dwf_stencil_params params;
    assert_plan_refused(lattice, (params){0}, "no kernel");
    assert_plan_refused(lattice, (params){kernel, .input_count = 1}, "inputs are NULL");
    assert_plan_refused(lattice, (params){kernel, many, .input_count = 2}, "1025 offsets");
    assert_plan_refused(lattice, (params){kernel, many, .input_count = 33}, "33 inputs");
    assert_plan_refused(lattice, (params){kernel, .output_count = -1}, "-1 outputs");
    assert_plan_refused(lattice, (params){kernel, .sum_count = 513}, "513 sums");
    assert_plan_refused(lattice, (params){kernel, .sites = 3}, "dwf_stencil_sites");
    assert_plan_refused(lattice, (params){kernel, .reserved = {1}}, "zeros");
    assert_plan_refused(lattice,
                        (params){kernel, &(dwf_stencil_input){4, 0, here}, .input_count = 1},
                        "no offsets");

    dwf_field *field = NULL, *wide = NULL, *foreign = NULL;
    assert_refused(dwf_field_create(&field, lattice, 0), "0 bytes");
    assert_ok(dwf_field_create(&field, lattice, sizeof(int)));
    assert_ok(dwf_field_create(&wide, lattice, 2 * sizeof(int)));
    assert_ok(dwf_field_create(&foreign, other, sizeof(int)));
    dwf_lattice_destroy(lattice);
    dwf_lattice_destroy(other);
    assert_refused(shift(field, wide, here[0], DWF_ON_ALL_SITES, 1), "planned for 4");
    assert_refused(shift(field, foreign, here[0], DWF_ON_ALL_SITES, 1), "another lattice");
    assert_refused(shift(field, NULL, here[0], DWF_ON_ALL_SITES, 1), "input 0");
    dwf_field_destroy(field);
    dwf_field_destroy(wide);
    dwf_field_destroy(foreign);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(random_stencils_read_right_and_send_the_least),
                                       TEST(description_lists_the_messages),
                                       TEST(updates_in_place_only_where_order_cannot_matter),
                                       TEST(bad_plans_and_fields_are_refused)};
    return RUN_TESTS(tests, argc, argv);
}
