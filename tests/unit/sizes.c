/* Sizes and counts, beyond 32 bits too. */
#include "harness/rig.h"

DEFINE_TEST(a_field_takes_24_reals_a_site_with_ls_rounded_up_to_4)
{
    for (kernel k = {0}; next_kernel(&k);) {
        dwf_lattice *lattice = make_lattice(standard_dims, (dwf_lattice_params){.isa = k.isa});
        const int64_t per_s = dwf_lattice_describe(lattice).sites * 24 *
                              (k.precision == DWF_DOUBLE ? sizeof(double) : sizeof(float));
        for (int ls = 1; ls; ls = next_ls(ls)) {
            const dwf_parity parity = ls % 3;
            const int64_t bytes = dwf_fermion_bytes(lattice, ls, k.precision, parity);
            assert_in_range(bytes * (parity == DWF_WHOLE ? 1 : 2), per_s * ls,
                            per_s * ((ls + 3) / 4 * 4));
            assert_int_equal(
                dwf_fermion_describe(make_output(lattice, ls, k.precision, parity)).bytes, bytes);
        }
        assert_int_equal(dwf_fermion_bytes(lattice, 0, k.precision, DWF_ODD), 0);
        assert_int_equal(dwf_fermion_bytes(lattice, DWF_MAX_LS + 1, k.precision, DWF_ODD), 0);
    }
}

DEFINE_TEST(bytes_are_counted_beyond_2_to_the_32)
{
    const dwf_lattice *lattice = make_lattice((int[]){32, 32, 32, 48}, (dwf_lattice_params){0});
    assert_int_equal(dwf_fermion_bytes(lattice, 16, DWF_DOUBLE, DWF_WHOLE), INT64_C(4831838208));
}

DEFINE_TEST(too_large_a_field_says_how_much_it_needed)
{
    dwf_lattice *lattice = make_lattice((int[]){256, 256, 256, 512}, (dwf_lattice_params){0});
    const int64_t sites = INT64_C(1) << 33;
    assert_int_equal(dwf_lattice_describe(lattice).sites, sites);
    assert_int_equal(dwf_lattice_describe(lattice).local_sites, sites);
    dwf_fermion *field;
    assert_fails(dwf_fermion_create(&field, lattice, 16, DWF_DOUBLE, DWF_WHOLE), DWF_ERROR_MEMORY,
                 "bytes");
    assert_that(message_names(sites * 16 * 24 * sizeof(double)) && !field);
    dwf_gauge *gauge;
    assert_fails(dwf_gauge_create(&gauge, lattice), DWF_ERROR_MEMORY, "bytes");
    assert_that(message_names(sites * 4 * 18 * sizeof(double)) && !gauge);
}

DEFINE_TEST(the_largest_lattice_overflows_nothing)
{
    const int most = DWF_MAX_EXTENT;
    dwf_lattice *lattice = make_lattice((int[]){most, most, most, most}, (dwf_lattice_params){0});
    dwf_fermion *field;
    assert_that(dwf_fermion_bytes(lattice, DWF_MAX_LS, DWF_DOUBLE, DWF_WHOLE) >= 0);
    assert_fails(dwf_fermion_create(&field, lattice, DWF_MAX_LS, DWF_DOUBLE, DWF_WHOLE),
                 DWF_ERROR_MEMORY, "");
}

DEFINE_TEST(flops_are_counted_beyond_2_to_the_31)
{
    const ref_operator problem = {ref_zero((int[]){16, 16, 16, 32}, 4, REF_LINK),
                                  standard_action(16)};
    const rig *r = make_rig(&problem, (dwf_lattice_params){0});
    dwf_fermion *field = make_output(r->lattice, 16, DWF_SINGLE, DWF_WHOLE);
    for (dwf_parity to = DWF_EVEN; to <= DWF_ODD; to++)
        assert_ok(dwf_hop_apply(r->hop, DWF_PLAIN, dwf_fermion_part(field, to),
                                dwf_fermion_part(field, 1 - to)));
    const dwf_counters counters = dwf_lattice_counters(r->lattice);
    assert_int_equal(counters.flops, INT64_C(1320) * 16 * problem.links.sites);
    assert_that(counters.memory_bytes >= 2 * dwf_fermion_describe(field).bytes);
}

DEFINE_TEST(counters_count_hops_of_the_true_ls)
{
    const struct {
        dwf_matrix matrix;
        dwf_mode mode;
        dwf_parity parity;
        int hops;
    } cases[] = {
        {REF_HOP, DWF_ADJOINT, DWF_ODD, 1},      {REF_HOP, DWF_PLAIN, DWF_WHOLE, 2},
        {DWF_M, DWF_PLAIN, DWF_WHOLE, 2},        {DWF_DIAG, DWF_PLAIN, DWF_WHOLE, 0},
        {DWF_SCHUR_ASYM, DWF_PLAIN, DWF_ODD, 2}, {DWF_SCHUR_RIGHT, DWF_NORMAL, DWF_EVEN, 4}};
    const rig *r = standard_rig(5);
    const ref_field in = ref_fermion(standard_dims, 5, 2);
    for (int i = 0; i < COUNT(cases); i++) {
        dwf_lattice_reset_counters(r->lattice);
        run_matrix(r, cases[i].matrix, cases[i].mode, in, DWF_SINGLE, cases[i].parity);
        const dwf_counters counters = dwf_lattice_counters(r->lattice);
        assert_int_equal(counters.hops, cases[i].hops);
        assert_int_equal(counters.flops, cases[i].hops * 1320 * 5 * in.sites / 2);
        assert_that(counters.sent_bytes == 0 && counters.sent_messages == 0);
        assert_that((counters.bulk_seconds > 0) == (cases[i].hops > 0));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(a_field_takes_24_reals_a_site_with_ls_rounded_up_to_4),
                                       TEST(bytes_are_counted_beyond_2_to_the_32),
                                       TEST(too_large_a_field_says_how_much_it_needed),
                                       TEST(the_largest_lattice_overflows_nothing),
                                       TEST(flops_are_counted_beyond_2_to_the_31),
                                       TEST(counters_count_hops_of_the_true_ls)};
    return RUN_TESTS(tests, argc, argv);
}
