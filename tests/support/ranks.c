#include "support/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if DWF_HAVE_MPI
#include "dwf/mpi.h"
#endif
#if DWF_HAVE_QMP
#include <qmp.h>

#include "dwf/qmp.h"
#endif

typedef struct host {
    const char *name;
    dwf_status (*start)(dwf_comm **comm);
    void (*finish)(void);
    void (*abort)(int code);
} host;

#if DWF_HAVE_MPI
static dwf_status start_mpi(dwf_comm **comm)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    return dwf_comm_create_mpi(comm, MPI_COMM_WORLD);
}

static void finish_mpi(void)
{
    MPI_Finalize();
}

static void abort_mpi(int code)
{
    MPI_Abort(MPI_COMM_WORLD, code);
}
#endif

#if DWF_HAVE_QMP
void start_test_qmp(void)
{
    int argc = 1;
    char *arguments[] = {"test", NULL}, **argv = arguments;
    QMP_thread_level_t provided = QMP_THREAD_SINGLE;
    QMP_init_msg_passing(&argc, &argv, QMP_THREAD_FUNNELED, &provided);
}

static dwf_status start_qmp(dwf_comm **comm)
{
    start_test_qmp();
    return dwf_comm_create_qmp(comm);
}
#endif

static const host hosts[] = {
#if DWF_HAVE_MPI
    {"mpi", start_mpi, finish_mpi, abort_mpi},
#endif
#if DWF_HAVE_QMP
    {"qmp", start_qmp, QMP_finalize_msg_passing, QMP_abort},
    {"qmp-standin", start_qmp, QMP_finalize_msg_passing, QMP_abort},
#endif
    {NULL, NULL, NULL, NULL}};

static dwf_comm *ranks;

dwf_comm *test_comm(void)
{
    return ranks;
}

/* One test at a time, because a rank that has left a test early is out of step with the others. */
static int run_on_host(const host *on, const struct CMUnitTest *tests, size_t count)
{
    if (on->start(&ranks) != DWF_OK) {
        fprintf(stderr, "%s\n", dwf_error_message());
        on->abort(EXIT_FAILURE);
    }
    const int rank = dwf_comm_rank(ranks);
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        on->abort(EXIT_FAILURE);
    printf("%d ranks on %s\n", dwf_comm_size(ranks), on->name);
    for (size_t i = 0; i < count; i++) {
        if (_cmocka_run_group_tests(tests[i].name, &tests[i], 1, NULL, NULL) != 0) {
            fprintf(stderr, "%s failed on rank %d\n", tests[i].name, rank);
            on->abort(EXIT_FAILURE);
        }
    }
    dwf_comm_destroy(ranks);
    on->finish();
    return EXIT_SUCCESS;
}

int run_tests_on_ranks(const struct CMUnitTest *tests, size_t count, int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const char *name = getenv("DWF_TEST_COMM");
    if (!name)
        return _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL) != 0;
    for (const host *on = hosts; on->name; on++)
        if (strcmp(on->name, name) == 0)
            return run_on_host(on, tests, count);
    fprintf(stderr, "DWF_TEST_COMM is \"%s\", which this build does not have\n", name);
    return EXIT_FAILURE;
}
