/* Field algebra and sums, against the reference. */
#include <math.h>

#include "harness/fields.h"

static const int dims[] = {4, 2, 2, 6};

typedef struct operands {
    dwf_lattice *lattice;
    dwf_precision precision;
    dwf_parity parity;
    ref_field x, y;
} operands;

static void for_all_operands(void (*check)(const operands *))
{
    const int lengths[] = {1, 2, 3, 5, 8, 13, 128, DWF_MAX_LS};
    for (int i = 0; i < COUNT(lengths); i++) {
        const dwf_parity parity = i % 3;
        const ref_field x = ref_restrict(ref_fermion(dims, lengths[i], 1), parity);
        const ref_field y = ref_restrict(ref_fermion(dims, lengths[i], 2), parity);
        for (kernel k = {0}; next_kernel(&k);) {
            note(ON_CASE, "Ls %d, precision %d, parity %d", lengths[i], k.precision, parity);
            check(&(operands){make_lattice(dims, (dwf_lattice_params){.isa = k.isa}), k.precision,
                              parity, ref_round(x, k.precision), ref_round(y, k.precision)});
        }
    }
}

static dwf_fermion *operand(const operands *o, ref_field values)
{
    return load(o->lattice, values, o->precision, o->parity);
}

static void check_combinations(const operands *o)
{
    const dwf_complex factors[] = {{0.3, -1.2}, {-2.5, 0}, {0, 0.7}};
    const double tolerance = tolerance_of(o->precision);
    for (int i = 0; i < COUNT(factors); i++) {
        const dwf_complex a = factors[i], b = factors[i * i % 3];
        const ref_field ax = ref_scale(ref_complex(a), o->x);
        const ref_field ax_by = ref_axpy(ax, ref_complex(b), o->y);
        dwf_fermion *x = operand(o, o->x), *y = operand(o, o->y), *out = make_output_like(x);
        assert_ok(dwf_fermion_axpby(out, a, x, b, y));
        assert_close(fetch(out), ax_by, tolerance);
        assert_ok(dwf_fermion_axpby(y, a, x, b, y));
        assert_close(fetch(y), ax_by, tolerance);
        assert_ok(dwf_fermion_axpy(y, a, x));
        assert_close(fetch(y), ref_axpy(ax_by, 1, ax), tolerance);
        assert_ok(dwf_fermion_scale(x, a));
        assert_close(fetch(x), ax, tolerance);
        assert_ok(dwf_fermion_axpy(x, b, x));
        assert_close(fetch(x), ref_scale(1 + ref_complex(b), ax), tolerance);
    }
}

DEFINE_TEST(linear_combinations)
{
    for_all_operands(check_combinations);
}

static void check_copies(const operands *o)
{
    const dwf_fermion *x = operand(o, o->x);
    for (dwf_precision to = DWF_DOUBLE; to <= DWF_SINGLE; to++) {
        dwf_fermion *out = make_output(o->lattice, o->x.slices, to, o->parity);
        assert_ok(dwf_fermion_copy(out, x));
        assert_ok(dwf_fermion_copy(out, out));
        assert_that(same_bits(fetch(out), ref_round(o->x, to)));
        double norm2;
        assert_ok(dwf_fermion_norm2(out, &norm2));
        assert_near(sqrt(norm2), ref_norm(o->x), tolerance_of(to) * ref_norm(o->x));
    }
    dwf_fermion *zero = make_output_like(x);
    assert_ok(dwf_fermion_zero(zero));
    assert_that(same_bits(fetch(zero), ref_zero_like(o->x)));
}

DEFINE_TEST(copies_convert_and_zero_clears)
{
    for_all_operands(check_copies);
}

static void check_sum(const operands *o, ref_field x, ref_field y, double norm2, dwf_complex dot)
{
    const double tolerance = tolerance_of(o->precision) / 10;
    assert_near(norm2, ref_dot(x, x), tolerance * norm2);
    assert_near(ref_complex(dot), ref_dot(x, y), tolerance * ref_norm(x) * ref_norm(y));
}

static void check_sums(const operands *o)
{
    const dwf_fermion *x = operand(o, o->x), *y = operand(o, o->y);
    double norm2[DWF_MAX_LS];
    dwf_complex dot[DWF_MAX_LS];
    assert_ok(dwf_fermion_norm2(x, norm2));
    assert_ok(dwf_fermion_dot(x, y, dot));
    check_sum(o, o->x, o->y, norm2[0], dot[0]);
    assert_ok(dwf_fermion_norm2_by_time(x, norm2));
    assert_ok(dwf_fermion_dot_by_time(x, y, dot));
    for (int t = 0; t < dims[3]; t++)
        check_sum(o, ref_time_slice(o->x, t), ref_time_slice(o->y, t), norm2[t], dot[t]);
    assert_ok(dwf_fermion_norm2_by_column(x, norm2));
    assert_ok(dwf_fermion_dot_by_column(x, y, dot));
    for (int s = 0; s < o->x.slices; s++)
        check_sum(o, ref_column(o->x, s), ref_column(o->y, s), norm2[s], dot[s]);
}

DEFINE_TEST(sums_in_all_by_time_and_by_column)
{
    for_all_operands(check_sums);
}

DEFINE_TEST(sums_are_exact_over_sites)
{
    const ref_field ones = ref_zero(dims, 3, REF_SPINOR), terms = ref_zero_like(ones);
    for (int64_t n = 0; n < ones.sites; n++) {
        *ref_at(ones, n, 1) = 1;
        *ref_at(terms, n, 1) = n == 0 ? 0x1p80 : n == 9 ? -0x1p80 : 1;
    }
    for (kernel k = {0}; next_kernel(&k);) {
        dwf_lattice *lattice = make_lattice(dims, (dwf_lattice_params){.isa = k.isa});
        const dwf_fermion *x = load(lattice, ones, k.precision, DWF_WHOLE);
        const dwf_fermion *y = load(lattice, terms, k.precision, DWF_WHOLE);
        dwf_complex dot[6];
        assert_ok(dwf_fermion_dot(x, y, dot));
        assert_that(dot[0].re == ones.sites - 2);
        assert_ok(dwf_fermion_dot_by_column(x, y, dot));
        assert_that(dot[1].re == ones.sites - 2);
        assert_ok(dwf_fermion_dot_by_time(x, y, dot));
        assert_that(dot[0].re == dims[0] * dims[1] * dims[2] - 2);
    }
}

DEFINE_TEST(parts_share_the_memory_of_the_whole)
{
    dwf_lattice *lattice = make_lattice(dims, (dwf_lattice_params){0});
    const ref_field values = ref_fermion(dims, 5, 1);
    dwf_fermion *whole = load(lattice, values, DWF_DOUBLE, DWF_WHOLE);
    dwf_fermion *even = dwf_fermion_part(whole, DWF_EVEN), *odd = dwf_fermion_part(whole, DWF_ODD);
    assert_that(dwf_fermion_describe(odd).parity == DWF_ODD);
    assert_that(dwf_fermion_part(odd, DWF_ODD) == odd);
    assert_that(!dwf_fermion_part(odd, DWF_EVEN) && !dwf_fermion_part(odd, DWF_WHOLE));
    assert_ok(dwf_fermion_zero(even));
    assert_close(fetch(odd), ref_restrict(values, DWF_ODD), 0);
    assert_close(fetch(whole), ref_restrict(values, DWF_ODD), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(linear_combinations), TEST(copies_convert_and_zero_clears),
        TEST(sums_in_all_by_time_and_by_column), TEST(sums_are_exact_over_sites),
        TEST(parts_share_the_memory_of_the_whole)};
    return RUN_TESTS(tests, argc, argv);
}
