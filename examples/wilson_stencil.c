/* The Wilson hop as a user's own stencil. It is checked against the built-in hop, and timed.
 *
 *     wilson_stencil [RANKS]       RANKS is a grid such as 1x1x2x2; the library picks one without
 * it
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <dwf/dwf.h>
#if DWF_HAVE_MPI
#include <dwf/mpi.h>
#endif

/* ---- Kernel and plan ---- */

typedef double spinor[4][3][2], matrix[18];
typedef double pair __attribute__((vector_size(32))); /* one colour's re and im, in two spins */
#define SPINS(psi, c) ((pair){(psi)[0][c][0], (psi)[0][c][1], (psi)[1][c][0], (psi)[1][c][1]})
#define SWAP(v, m) ((pair){(v)[m], (v)[(m) ^ 1], (v)[(m) ^ 2], (v)[(m) ^ 3]})

/* gamma_mu takes the pair v of spins 2 and 3 to signs[mu] * SWAP(v, 3 - mu) in spins 0 and 1. */
static const pair signs[4] = {{-1, 1, -1, 1}, {-1, -1, 1, 1}, {-1, 1, 1, -1}, {1, 1, 1, 1}};

/* Inputs 0 to 3 are the links, and input 4 is psi. Even legs look ahead, and odd ones behind. */
__attribute__((target_clones("avx2", "default"))) void hop_sites(const dwf_site_run *run,
                                                                 void *user)
{
    (void)user;
    for (int i = 0; i < run->count; i++) {
        pair sum[2][3] = {{{0}}}, half[3];
#pragma GCC unroll 8
        for (int leg = 0; leg < 8; leg++) {
            const int mu = leg / 2, behind = leg % 2;
            const int row = behind ? 2 : 6, next = behind ? 6 : 2; /* behind, U^+ is needed */
            const pair sign = behind ? signs[mu] : -signs[mu], times_i = {-1, 1, -1, 1};
            const spinor *psi = (const spinor *)dwf_run_in(run, 4, leg, i);
            for (int c = 0; c < 3; c++)
                half[c] = SPINS(*psi, c) + sign * SWAP(SPINS(*psi + 2, c), 3 - mu);
            for (int r = 0; r < 3; r++) {
                const double *u = (const double *)dwf_run_in(run, mu, behind, i) + r * row;
                const pair re = u[0] * half[0] + u[next] * half[1] + u[2 * next] * half[2];
                const pair im = u[1] * half[0] + u[next + 1] * half[1] + u[2 * next + 1] * half[2];
                const pair product = re + (behind ? -times_i : times_i) * SWAP(im, 1);
                sum[0][r] += product;
                sum[1][r] += SWAP(sign * product, 3 - mu);
            }
        }
        spinor *out = (spinor *)dwf_run_out(run, 0, i);
#pragma GCC unroll 4
        for (int s = 0; s < 4; s++)
            for (int k = 0; k < 6; k++)
                (*out)[s][k / 2][k % 2] = -0.5 * sum[s / 2][k / 2][s % 2 * 2 + k % 2];
    }
}

static dwf_status plan_hop(dwf_stencil **hop, dwf_lattice *lattice)
{
    int psi_offsets[8][4] = {{0}}, link_offsets[4][2][4] = {{{0}}};
    dwf_stencil_input inputs[5];
    for (int mu = 0; mu < 4; mu++) {
        psi_offsets[2 * mu][mu] = 1;
        psi_offsets[2 * mu + 1][mu] = link_offsets[mu][1][mu] = -1;
        inputs[mu] = (dwf_stencil_input){sizeof(matrix), 2, link_offsets[mu]};
    }
    inputs[4] = (dwf_stencil_input){sizeof(spinor), 8, psi_offsets};
    const dwf_stencil_params params = {hop_sites, inputs, 5, 1, 0, DWF_ON_ALL_SITES, {0}};
    return dwf_stencil_create(hop, lattice, &params);
}

/* ---- End of kernel and plan ---- */

enum { EXTENT = 12, FLOPS_PER_SITE = 1320, TIMED_HOPS = 50 };

static void check(dwf_status status)
{
    if (status != DWF_OK) {
        fprintf(stderr, "wilson_stencil: %s\n", dwf_error_message());
        exit(EXIT_FAILURE);
    }
}

static void random_spinor(const int x[4], double *values, void *lattice)
{
    dwf_random_uniform((dwf_lattice *)lattice, 2, 0, x, 24, values);
}

static void fill_at_random(dwf_field *psi)
{
    dwf_lattice *lattice = dwf_field_describe(psi).lattice;
    dwf_fermion *fermion = NULL;
    check(dwf_fermion_create(&fermion, lattice, 1, DWF_DOUBLE, DWF_WHOLE));
    check(dwf_fermion_import_sites(fermion, random_spinor, lattice, DWF_CALL_THREADED));
    check(dwf_field_from_fermion(psi, fermion));
    dwf_fermion_destroy(fermion);
}

/* |result - H psi| / |H psi|, with the library's own H. */
static double compare_with_built_in(const dwf_field *result, const dwf_field *psi, dwf_gauge *gauge)
{
    dwf_fermion *fermion = NULL, *expected = NULL;
    dwf_hop *hop = NULL;
    check(dwf_fermion_create(&fermion, dwf_gauge_lattice(gauge), 1, DWF_DOUBLE, DWF_WHOLE));
    check(dwf_fermion_create(&expected, dwf_gauge_lattice(gauge), 1, DWF_DOUBLE, DWF_WHOLE));
    check(dwf_hop_create(&hop, gauge, dwf_boundary_periodic()));
    check(dwf_field_to_fermion(psi, fermion));
    check(dwf_hop_apply(hop, DWF_PLAIN, expected, fermion));

    const dwf_complex minus_one = {-1, 0};
    double difference = 0, norm = 0;
    check(dwf_field_to_fermion(result, fermion));
    check(dwf_fermion_axpy(fermion, minus_one, expected));
    check(dwf_fermion_norm2(fermion, &difference));
    check(dwf_fermion_norm2(expected, &norm));
    dwf_hop_destroy(hop);
    dwf_fermion_destroy(expected);
    dwf_fermion_destroy(fermion);
    return sqrt(difference / norm);
}

static double now(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int run(dwf_lattice *lattice)
{
    dwf_gauge *gauge = NULL;
    dwf_field *fields[6] = {NULL}; /* the five inputs, and the output */
    dwf_stencil *hop = NULL;
    check(dwf_gauge_create(&gauge, lattice));
    check(dwf_gauge_randomize(gauge, 1));
    for (int k = 0; k < 6; k++)
        check(k < 4 ? dwf_field_create_links(&fields[k], gauge, k)
                    : dwf_field_create(&fields[k], lattice, sizeof(spinor)));
    fill_at_random(fields[4]);
    check(plan_hop(&hop, lattice));

    const dwf_field *const *inputs = (const dwf_field *const *)fields;
    check(dwf_stencil_apply(hop, &fields[5], inputs, NULL, NULL));
    const double start = now();
    for (int i = 0; i < TIMED_HOPS; i++) {
        dwf_field_edit(fields[4]); /* so that psi travels each time, as it would in a solver */
        check(dwf_stencil_apply(hop, &fields[5], inputs, NULL, NULL));
    }
    const double seconds = (now() - start) / TIMED_HOPS;
    const double error = compare_with_built_in(fields[5], fields[4], gauge);

    const dwf_lattice_info info = dwf_lattice_describe(lattice);
    if (dwf_comm_rank(info.comm) == 0) {
        char messages[2048];
        dwf_stencil_describe(hop, messages, sizeof messages);
        printf("%srelative difference from the built-in hop: %.1e\n", messages, error);
        printf("%.1f GF/s on %d^4 (ranks: %d, threads each: %d)\n",
               1e-9 * FLOPS_PER_SITE * (double)info.sites / seconds, EXTENT,
               dwf_comm_size(info.comm), info.threads);
    }
    dwf_stencil_destroy(hop);
    for (int k = 0; k < 6; k++)
        dwf_field_destroy(fields[k]);
    dwf_gauge_destroy(gauge);
    return error < 1e-14 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Reads a grid such as 1x1x2x2. */
static bool parse_ranks(const char *text, int ranks[4])
{
    char rest = 0;
    return sscanf(text, "%4dx%4dx%4dx%4d%c", &ranks[0], &ranks[1], &ranks[2], &ranks[3], &rest) ==
           4;
}

int main(int argc, char **argv)
{
    dwf_lattice_params params;
    memset(&params, 0, sizeof params);
    for (int mu = 0; mu < 4; mu++)
        params.dims[mu] = EXTENT;
    if (argc > 2 || (argc == 2 && !parse_ranks(argv[1], params.ranks))) {
        fprintf(stderr, "usage: wilson_stencil [RANKS], where RANKS is a grid such as 1x1x2x2\n");
        return EXIT_FAILURE;
    }
#if DWF_HAVE_MPI
    int thread_level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    check(dwf_comm_create_mpi(&params.comm, MPI_COMM_WORLD));
#endif
    dwf_lattice *lattice = NULL;
    check(dwf_lattice_create(&lattice, &params));
    const int result = run(lattice);
    dwf_lattice_destroy(lattice);
#if DWF_HAVE_MPI
    dwf_comm_destroy(params.comm);
    MPI_Finalize();
#endif
    return result;
}
