/* Gather, scatter and add, against an array of the whole lattice on each rank. */
#include <string.h>

#include "stencil/lattices.h"

enum { LIST = 900, ODD_BYTES = 5, LS = 3, REALS = 24 * LS };

/* One list with many repeats, dealt out unevenly; with three ranks or more, one gets nothing. */
typedef struct share {
    int count;
    int numbers[LIST], sites[LIST][4];
} share;

static int number_of_entry(int entry)
{
    return (int)(scramble(entry, 1) % VOLUME);
}

static bool has_parity(int number, dwf_parity parity)
{
    int x[4];
    coords_of(x, number, small_dims, NULL);
    return parity == DWF_WHOLE || (x[0] + x[1] + x[2] + x[3]) % 2 == (int)parity;
}

static void deal(share *mine, dwf_parity parity)
{
    const int ranks = dwf_comm_size(test_comm());
    mine->count = 0;
    for (int entry = 0; entry < LIST; entry++) {
        const int drawn = (int)(scramble(entry, 2) % ranks), number = number_of_entry(entry);
        if ((ranks > 2 && drawn == 1 ? 0 : drawn) != dwf_comm_rank(test_comm()) ||
            !has_parity(number, parity))
            continue;
        mine->numbers[mine->count] = number;
        coords_of(mine->sites[mine->count++], number, small_dims, NULL);
    }
}

static void count_occurrences(int occurrences[VOLUME])
{
    memset(occurrences, 0, VOLUME * sizeof(int));
    for (int entry = 0; entry < LIST; entry++)
        occurrences[number_of_entry(entry)]++;
}

static void check_bytes(dwf_lattice *lattice)
{
    share mine;
    deal(&mine, DWF_WHOLE);
    char values[LIST][ODD_BYTES], gathered[LIST][ODD_BYTES];
    for (int i = 0; i < mine.count; i++)
        memcpy(values[i], &(uint64_t){scramble(mine.numbers[i], 3)}, ODD_BYTES);
    dwf_field *field = NULL;
    assert_ok(dwf_field_create(&field, lattice, ODD_BYTES));
    const uint64_t version = dwf_field_describe(field).version;
    const int others = dwf_comm_size(test_comm()) - 1;

    assert_ok(dwf_field_scatter(field, mine.count, mine.sites, values));
    assert_int_equal(dwf_lattice_counters(lattice).sent_messages, mine.count > 0 ? others : 0);
    assert_true(dwf_field_describe(field).version > version);
    int occurrences[VOLUME];
    count_occurrences(occurrences);
    const char *local = dwf_field_values(field);
    for (int site = 0; site < dwf_lattice_describe(lattice).local_sites; site++) {
        const int number = small_number_of_local(lattice, site);
        const uint64_t expected = occurrences[number] ? scramble(number, 3) : 0;
        assert_memory_equal(local + site * ODD_BYTES, &expected, ODD_BYTES);
    }

    dwf_lattice_reset_counters(lattice);
    assert_ok(dwf_field_gather(field, mine.count, mine.sites, gathered));
    assert_in_range(dwf_lattice_counters(lattice).sent_messages, others > 0, 2 * others);
    assert_memory_equal(gathered, values, mine.count * sizeof values[0]);
    dwf_field_destroy(field);
}

DEFINE_TEST(scattered_bytes_reach_their_sites_and_come_back)
{
    on_every_grid(check_bytes);
}

/* Every entry adds 1, and also 2^100 and -2^100 from different ranks, which only an exact sum
 * survives. */
static void check_add(dwf_lattice *lattice)
{
    static int sites[3 * LIST][4];
    static double doubles[3 * LIST];
    static float floats[3 * LIST];
    int count = 0;
    for (int term = 0; term < 3 * LIST; term++)
        if ((int)(scramble(term, 4) % dwf_comm_size(test_comm())) == dwf_comm_rank(test_comm())) {
            coords_of(sites[count], number_of_entry(term / 3), small_dims, NULL);
            doubles[count] = floats[count] = (float[]){0x1p100F, 1, -0x1p100F}[term % 3];
            count++;
        }
    dwf_field *wide = NULL, *narrow = NULL;
    assert_ok(dwf_field_create(&wide, lattice, sizeof(double)));
    assert_ok(dwf_field_create(&narrow, lattice, sizeof(float)));
    for (int repeat = 0; repeat < 2; repeat++) {
        assert_ok(dwf_field_add(wide, DWF_DOUBLE, count, sites, doubles));
        assert_ok(dwf_field_add(narrow, DWF_SINGLE, count, sites, floats));
    }
    int occurrences[VOLUME];
    count_occurrences(occurrences);
    for (int site = 0; site < dwf_lattice_describe(lattice).local_sites; site++) {
        const int expected = 2 * occurrences[small_number_of_local(lattice, site)];
        assert_near(((const double *)dwf_field_values(wide))[site], expected, 0);
        assert_near(((const float *)dwf_field_values(narrow))[site], expected, 0);
    }
    assert_refused(dwf_field_add(narrow, DWF_DOUBLE, count, sites, doubles), "4 bytes");
    dwf_field_destroy(wide);
    dwf_field_destroy(narrow);
}

DEFINE_TEST(repeated_sites_add_up_exactly)
{
    on_every_grid(check_add);
}

static double real_of(int number, int k)
{
    return (double)(scramble(number, k) % 1000);
}

static void check_fermion(dwf_lattice *lattice, dwf_precision precision, dwf_parity parity)
{
    static double values[LIST][REALS], gathered[LIST][REALS];
    share mine;
    deal(&mine, parity);
    for (int i = 0; i < mine.count * REALS; i++)
        values[i / REALS][i % REALS] = real_of(mine.numbers[i / REALS], i % REALS);
    dwf_fermion *fermion = NULL;
    dwf_field *field = NULL;
    assert_ok(dwf_fermion_create(&fermion, lattice, LS, precision, parity));
    assert_ok(dwf_field_create(&field, lattice, sizeof(float[REALS])));
    assert_ok(dwf_fermion_scatter(fermion, mine.count, mine.sites, values[0]));
    assert_ok(dwf_fermion_add(fermion, mine.count, mine.sites, values[0]));
    assert_ok(dwf_field_from_fermion(field, fermion));

    int occurrences[VOLUME];
    count_occurrences(occurrences);
    const float *local = dwf_field_values(field);
    for (int i = 0; i < dwf_lattice_describe(lattice).local_sites * REALS; i++) {
        const int number = small_number_of_local(lattice, i / REALS);
        const bool is_set = occurrences[number] > 0 && has_parity(number, parity);
        assert_near(local[i], is_set * (1 + occurrences[number]) * real_of(number, i % REALS), 0);
    }

    assert_ok(dwf_fermion_zero(fermion));
    assert_ok(dwf_field_to_fermion(field, fermion));
    assert_ok(dwf_fermion_gather(fermion, mine.count, mine.sites, gathered[0]));
    for (int i = 0; i < mine.count; i++)
        for (int k = 0; k < REALS; k++)
            assert_near(gathered[i][k], (1 + occurrences[mine.numbers[i]]) * values[i][k], 0);
    dwf_field_destroy(field);
    dwf_fermion_destroy(fermion);
}

static void check_fermions(dwf_lattice *lattice)
{
    check_fermion(lattice, DWF_DOUBLE, DWF_WHOLE);
    check_fermion(lattice, DWF_SINGLE, DWF_ODD);
    check_fermion(lattice, DWF_DOUBLE, DWF_EVEN);
}

DEFINE_TEST(fermions_of_any_kind_have_global_access)
{
    on_every_grid(check_fermions);
}

DEFINE_TEST(one_rank_with_a_bad_list_stops_all_and_changes_nothing)
{
    dwf_lattice *lattice = shared_lattice(small_dims);
    dwf_field *field = NULL;
    dwf_fermion *even = NULL;
    assert_ok(dwf_field_create(&field, lattice, sizeof(int)));
    assert_ok(dwf_fermion_create(&even, lattice, 1, DWF_DOUBLE, DWF_EVEN));
    const bool is_last = is_last_rank();
    const int sites[4][4] = {{0, 0, 0, 0}, {1, 2, 1, 11}, {1, 2, 1, 11}, {0, LY, 0, 0}};
    int values[4] = {1, 2, 3, 4};
    double spinors[2][24] = {{0}};

    assert_refused(dwf_field_scatter(field, is_last ? 4 : 1, sites, values), "0,6,0,0 is outside");
    assert_refused(dwf_field_scatter(field, is_last ? 3 : 2, sites, values),
                   "1,2,1,11 is given two");
    assert_refused(dwf_field_gather(field, is_last ? -1 : 1, sites, values), "-1 sites");
    assert_refused(dwf_field_gather(field, 1, is_last ? NULL : sites, values), "NULL");
    assert_refused(dwf_field_gather(field, 1, sites, is_last ? NULL : values), "NULL");
    assert_refused(dwf_fermion_add(even, is_last ? 2 : 1, sites, spinors[0]), "even sites");
    assert_refused(dwf_field_from_fermion(field, even), "needs 192");
    assert_ok(dwf_field_gather(field, 0, NULL, NULL));
    assert_ok(dwf_field_gather(field, 3, sites, values));
    assert_memory_equal(values, ((int[]){0, 0, 0, 4}), sizeof values);
    dwf_fermion_destroy(even);
    dwf_field_destroy(field);
    dwf_lattice_destroy(lattice);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(scattered_bytes_reach_their_sites_and_come_back), TEST(repeated_sites_add_up_exactly),
        TEST(fermions_of_any_kind_have_global_access),
        TEST(one_rank_with_a_bad_list_stops_all_and_changes_nothing)};
    return RUN_TESTS(tests, argc, argv);
}
