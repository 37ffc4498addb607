#include "support/ranks.h"

dwf_comm *test_comm(void)
{
    return NULL;
}

int run_tests_on_ranks(const struct CMUnitTest *tests, size_t count, int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL) != 0;
}
