/* The hop against the reference, for every shape of field and kind of link. */
#include "harness/rig.h"

static const int *const small = standard_dims;

static void check_hop(ref_field links, int ls)
{
    check_matrix(&(ref_operator){links, general_action(ls)}, REF_HOP);
}

DEFINE_TEST(every_instruction_set_can_be_tested)
{
    assert_that(dwf_isa_available(DWF_ISA_PORTABLE));
    if (!dwf_isa_available(DWF_ISA_AVX2) || !dwf_isa_available(DWF_ISA_AVX512)) {
        print_message("skipped in all tests: %sAVX-512, which cannot run here\n",
                      dwf_isa_available(DWF_ISA_AVX2) ? "" : "AVX2 and ");
        skip();
    }
}

DEFINE_TEST(every_ls)
{
    const ref_field links = ref_links((int[]){4, 2, 2, 2}, 1, 0.4);
    for (int ls = 1; ls; ls = next_ls(ls))
        check_hop(links, ls);
}

DEFINE_TEST(every_shape_of_lattice)
{
    const int shapes[][4] = {{2, 2, 2, 2}, {4, 2, 2, 2},  {2, 4, 2, 2}, {2, 2, 4, 2},
                             {2, 2, 2, 4}, {70, 2, 2, 2}, {6, 6, 6, 6}, {12, 6, 10, 6}};
    for (int i = 0; i < COUNT(shapes); i++)
        check_hop(ref_links(shapes[i], 1, 0.4), shapes[i][1] < 6 ? 8 : 2);
}

DEFINE_TEST(links_outside_su3_are_used_as_given)
{
    const ref_field su3 = ref_links(small, 1, 0.4), noise = ref_fermion(small, 4, 5);
    const ref_field folded = ref_scale(1, su3), holes = ref_scale(1, su3), any = ref_scale(1, su3);
    for (int64_t i = 0; i < su3.count; i++) {
        const int link = (int)(i / REF_LINK);
        folded.values[i] *= link % 3 ? cexp(0.1 * link * I) : -1;
        holes.values[i] *= link % 5 > 1;
        any.values[i] = 3 * noise.values[i];
    }
    const ref_field kinds[] = {folded, holes, any, ref_round(su3, DWF_SINGLE), ref_zero_like(su3)};
    for (int i = 0; i < COUNT(kinds); i++) {
        note(ON_CASE, "links of kind %d", i);
        check_hop(kinds[i], 8);
        check_matrix(&(ref_operator){kinds[i], standard_action(4)}, DWF_SCHUR_RIGHT);
    }
}

DEFINE_TEST(a_phase_is_any_complex_number)
{
    const dwf_complex phases[] = {{0, 0}, {-1, 0}, {0.3, -1.7}, {1, 0},
                                  {0, 0}, {-1, 0}, {0.3, -1.7}};
    ref_operator problem = make_problem(small, standard_action(4));
    for (int first = 0; first < 4; first++) {
        problem.action.boundary = dwf_boundary_phases(phases + first);
        check_matrix(&problem, REF_HOP);
    }
}

DEFINE_TEST(one_hop_serves_every_ls_and_precision_and_follows_the_links)
{
    const ref_operator problem = make_problem(small, general_action(1));
    rig *r = make_rig(&problem, (dwf_lattice_params){0});
    const int lengths[] = {8, 1, 24, 8, 5, 5, 8, 8};
    for (int i = 0; i < COUNT(lengths); i++) {
        if (i % 3 == 2)
            load_links(r->gauge, r->ref.links = ref_links(small, i, 0.4));
        const ref_field in = ref_fermion(small, lengths[i], i);
        assert_close(run_matrix(r, REF_HOP, DWF_PLAIN, in, i % 2, DWF_WHOLE),
                     ref_apply(&r->ref, REF_HOP, DWF_PLAIN, in), tolerance_of(i % 2));
    }
}

DEFINE_TEST(one_part_of_a_field_can_feed_the_other)
{
    const ref_operator problem = make_problem(small, general_action(5));
    const rig *r = make_rig(&problem, (dwf_lattice_params){0});
    const ref_field odd = ref_restrict(ref_fermion(small, 5, 2), DWF_ODD);
    dwf_fermion *field = load(r->lattice, odd, DWF_DOUBLE, DWF_WHOLE);
    assert_ok(dwf_hop_apply(r->hop, DWF_PLAIN, dwf_fermion_part(field, DWF_EVEN),
                            dwf_fermion_part(field, DWF_ODD)));
    assert_close(fetch(field), ref_axpy(odd, 1, ref_apply(&problem, REF_HOP, DWF_PLAIN, odd)),
                 tolerance_of(DWF_DOUBLE));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(every_instruction_set_can_be_tested),
        TEST(every_ls),
        TEST(every_shape_of_lattice),
        TEST(links_outside_su3_are_used_as_given),
        TEST(a_phase_is_any_complex_number),
        TEST(one_hop_serves_every_ls_and_precision_and_follows_the_links),
        TEST(one_part_of_a_field_can_feed_the_other)};
    return RUN_TESTS(tests, argc, argv);
}
