/* dwf_sum rounds once, to nearest, whatever the terms and their order. */
#include <float.h>

#include "common/fixture.h"
#include "harness/checks.h"

static double total(const double *terms, int count, int step)
{
    dwf_sum sum = {0};
    for (int i = 0; i < count; i++)
        dwf_sum_add(&sum, terms[step > 0 ? i : count - 1 - i] * step);
    return dwf_sum_value(&sum) * step;
}

static bool is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

DEFINE_TEST(hard_cases_are_exact)
{
    const double tiny = DBL_TRUE_MIN, half_ulp = 0x1p-53;
    const struct {
        double terms[4], want;
    } cases[] = {{{0}, 0},
                 {{1e300, 1, -1e300}, 1},
                 {{DBL_MAX, tiny, -DBL_MAX}, tiny},
                 {{tiny, tiny, tiny}, 3 * tiny},
                 {{DBL_MIN, -tiny}, DBL_MIN - tiny},
                 {{DBL_MIN - tiny, tiny}, DBL_MIN},
                 {{1, half_ulp}, 1},
                 {{1 + DBL_EPSILON, half_ulp}, 1 + 2 * DBL_EPSILON},
                 {{1, half_ulp, tiny}, 1 + DBL_EPSILON},
                 {{1 + DBL_EPSILON, half_ulp, -tiny}, 1 + DBL_EPSILON},
                 {{1, -half_ulp / 2}, 1},
                 {{1, -half_ulp / 2, -tiny}, 1 - half_ulp},
                 {{DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX},
                 {{DBL_MAX, DBL_MAX}, INFINITY},
                 {{DBL_MAX, 0x1p970}, INFINITY},
                 {{DBL_MAX, 0x1p970, -tiny}, DBL_MAX},
                 {{INFINITY, -DBL_MAX, INFINITY}, INFINITY},
                 {{-INFINITY, DBL_MAX, DBL_MAX}, -INFINITY},
                 {{INFINITY, 1, -INFINITY}, NAN},
                 {{1, NAN, INFINITY}, NAN}};
    for (int i = 0; i < COUNT(cases); i++) {
        note(ON_CASE, "case %d", i);
        assert_that(is_same(total(cases[i].terms, 4, 1), cases[i].want));
        assert_that(is_same(total(cases[i].terms, 4, -1), cases[i].want));
    }
}

static double term_near(int exponent, int spread, int i)
{
    return ldexp(fixture_uniform(1, i), exponent + (int)(spread * fixture_uniform(2, i)));
}

DEFINE_TEST(two_terms_round_as_the_processor_does)
{
    for (int i = 0; i < 200000; i += 2) {
        const int exponent = (int)(1020 * fixture_uniform(3, i)) - 30;
        const double terms[] = {term_near(exponent, 33, i), term_near(exponent, 33, i + 1)};
        assert_that(total(terms, 2, 1) == terms[0] + terms[1]);
    }
}

DEFINE_TEST(terms_of_every_size_cancel_across_sums_and_ranks)
{
    const int rank = dwf_comm_rank(test_comm()), size = dwf_comm_size(test_comm());
    dwf_sum sums[3] = {0};
    for (int i = 0; i < 100000; i++) {
        if (i % size == rank)
            dwf_sum_add(&sums[0], term_near(0, 1023, i));
        if (i / 7 % size == rank)
            dwf_sum_add(&sums[1], -term_near(0, 1023, i));
    }
    dwf_sum_add(&sums[1], 0x1p-1070);
    dwf_sum_add(&sums[2], rank == size - 1 ? NAN : 1);
    assert_ok(dwf_sum_over_ranks(test_comm(), sums, 3));
    dwf_sum_merge(&sums[0], &sums[1]);
    assert_that(dwf_sum_value(&sums[0]) == size * 0x1p-1070);
    assert_that(isnan(dwf_sum_value(&sums[2])));
}

DEFINE_TEST(no_word_overflows)
{
    const double all_ones = 2 - DBL_EPSILON;
    for (int exponent = 0; exponent < 64; exponent += 9) {
        dwf_sum sum = {0};
        for (int i = 0; i < 1 << 16; i++)
            dwf_sum_add(&sum, -ldexp(all_ones, exponent));
        for (int doublings = 0; doublings < 40; doublings++) {
            const dwf_sum copy = sum;
            dwf_sum_merge(&sum, &copy);
        }
        assert_that(dwf_sum_value(&sum) == -ldexp(all_ones, exponent + 56));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(hard_cases_are_exact), TEST(two_terms_round_as_the_processor_does),
        TEST(terms_of_every_size_cancel_across_sums_and_ranks), TEST(no_word_overflows)};
    return RUN_TESTS(tests, argc, argv);
}
