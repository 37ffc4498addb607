#include "case_lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/fields.h"

static const double operator_tolerance[] = {[DWF_DOUBLE] = 1e-12, [DWF_SINGLE] = 1e-5};
static const double solution_tolerance = 1e-9;

/* A solve aims near the limit of double precision, since the error is the residual times the
 * condition number, and j5q is far smaller than the field that it comes from. */
static const double aimed_residual = 1e-13, tolerated_residual = 1e-11;

/* What a line that maps one field to another works with. */
typedef struct field_map {
    const case_problem *problem;
    const line_kind *kind;
    dwf_operator *op;
    dwf_fermion *out, *in;
} field_map;

struct line_kind {
    const char *name;
    unsigned needs;
    dwf_status (*map)(const field_map *map);
    dwf_parity out, in;
    dwf_mode mode;
    dwf_matrix matrix;
    bool out_is_4d, in_is_4d, is_solve;
    enum { NO_CORRELATOR, PION, J5Q } correlator;
    dwf_status (*observable)(const dwf_gauge *gauge, double *value);
};

/* Only a double-precision field can hold a solution to 1e-9, so the precision that the user chose
 * is that of the iterations. */
static dwf_solve_params solve_params(const case_problem *problem)
{
    bool in_double = problem->run->precision == DWF_DOUBLE;
    dwf_solve_params params = {.tolerance = aimed_residual,
                               .precision = in_double ? DWF_SOLVE_DOUBLE : DWF_SOLVE_MIXED};
    return with_solver(params, problem->solver);
}

static dwf_status copy(const field_map *map)
{
    return dwf_fermion_copy(map->out, map->in);
}

static dwf_status hop(const field_map *map)
{
    dwf_hop *h = NULL;
    dwf_status status = dwf_hop_create(&h, map->problem->gauge, map->problem->action.boundary);
    if (status == DWF_OK)
        status = dwf_hop_apply(h, map->kind->mode, map->out, map->in);
    dwf_hop_destroy(h);
    return status;
}

static dwf_status apply(const field_map *map)
{
    return dwf_operator_apply(map->op, map->kind->matrix, map->kind->mode, map->out, map->in);
}

static dwf_status import_physical(const field_map *map)
{
    return dwf_import_physical(map->op, map->out, map->in);
}

static dwf_status export_physical(const field_map *map)
{
    return dwf_export_physical(map->op, map->out, map->in);
}

static dwf_status solve(const field_map *map)
{
    dwf_solve_params params = solve_params(map->problem);
    dwf_solve_stats stats;
    dwf_status status = dwf_solve(map->op, map->out, map->in, &params, &stats);
    return forgive_stall(status, &stats, tolerated_residual);
}

static dwf_status solve_shifted(const field_map *map)
{
    dwf_solve_params params = solve_params(map->problem);
    params.method = DWF_METHOD_CG; /* no other has shifts */
    dwf_shift shift = {.shift = map->problem->shift, .x = map->out};
    dwf_solve_stats stats;
    dwf_status status =
        dwf_solve_shifted(map->op, DWF_SCHUR_ASYM, &shift, 1, map->in, &params, &stats);
    return forgive_stall(status, &stats, tolerated_residual);
}

static dwf_status solve_twisted(const field_map *map, dwf_twisted *op)
{
    dwf_solve_params params = solve_params(map->problem);
    dwf_solve_stats stats[DWF_MAX_LS];
    dwf_status status = dwf_twisted_solve(op, map->out, map->in, &params, stats);
    for (int s = 0; s < map->problem->action.ls; s++)
        if (forgive_stall(stats[s].status, &stats[s], tolerated_residual) != DWF_OK)
            return status;
    return DWF_OK;
}

static dwf_status twisted(const field_map *map)
{
    dwf_twisted_action action = dwf_twisted_mass(map->problem->kappa, map->problem->mu);
    action.boundary = map->problem->action.boundary;
    dwf_twisted *op = NULL;
    dwf_status status = dwf_twisted_create(&op, map->problem->gauge, &action);
    if (status == DWF_OK)
        status = map->kind->is_solve
                     ? solve_twisted(map, op)
                     : dwf_twisted_apply(op, DWF_M, map->kind->mode, map->out, map->in);
    dwf_twisted_destroy(op);
    return status;
}

enum {
    ACTION_KEYS = NEEDS_LS | NEEDS_M5 | NEEDS_MASS | NEEDS_B | NEEDS_C,
    FIELD_KEYS = NEEDS_LS | NEEDS_SOURCE,
    HOP_KEYS = FIELD_KEYS | NEEDS_LINKS | NEEDS_PHASES,
    DIAG_KEYS = FIELD_KEYS | ACTION_KEYS,
    DMINUS_KEYS = HOP_KEYS | NEEDS_M5 | NEEDS_C,
    OFFDIAG_KEYS = HOP_KEYS | NEEDS_MASS | NEEDS_B | NEEDS_C,
    M_KEYS = HOP_KEYS | ACTION_KEYS,
    PION_KEYS = M_KEYS & ~NEEDS_SOURCE
};

#define WHOLE .out = DWF_WHOLE, .in = DWF_WHOLE
#define EE .out = DWF_EVEN, .in = DWF_EVEN
#define EO .out = DWF_EVEN, .in = DWF_ODD
#define OE .out = DWF_ODD, .in = DWF_EVEN
#define OO .out = DWF_ODD, .in = DWF_ODD

static const line_kind kinds[] = {
    {"plaquette", NEEDS_LINKS, .observable = dwf_gauge_plaquette},
    {"link_trace", NEEDS_LINKS, .observable = dwf_gauge_link_trace},
    {"source", FIELD_KEYS, copy, WHOLE},
    {"hop", HOP_KEYS, hop, WHOLE, DWF_PLAIN},
    {"hop_dag", HOP_KEYS, hop, WHOLE, DWF_ADJOINT},
    {"hop_eo", HOP_KEYS, hop, EO, DWF_PLAIN},
    {"hop_dag_eo", HOP_KEYS, hop, EO, DWF_ADJOINT},
    {"hop_oe", HOP_KEYS, hop, OE, DWF_PLAIN},
    {"hop_dag_oe", HOP_KEYS, hop, OE, DWF_ADJOINT},
    {"m", M_KEYS, apply, WHOLE, DWF_PLAIN, DWF_M},
    {"m_dag", M_KEYS, apply, WHOLE, DWF_ADJOINT, DWF_M},
    {"diag", DIAG_KEYS, apply, EE, DWF_PLAIN, DWF_DIAG},
    {"diag_dag", DIAG_KEYS, apply, EE, DWF_ADJOINT, DWF_DIAG},
    {"diag_inv", DIAG_KEYS, apply, EE, DWF_PLAIN, DWF_DIAG_INVERSE},
    {"diag_inv_dag", DIAG_KEYS, apply, EE, DWF_ADJOINT, DWF_DIAG_INVERSE},
    {"offdiag_eo", OFFDIAG_KEYS, apply, EO, DWF_PLAIN, DWF_OFFDIAG},
    {"offdiag_dag_eo", OFFDIAG_KEYS, apply, EO, DWF_ADJOINT, DWF_OFFDIAG},
    {"offdiag_oe", OFFDIAG_KEYS, apply, OE, DWF_PLAIN, DWF_OFFDIAG},
    {"offdiag_dag_oe", OFFDIAG_KEYS, apply, OE, DWF_ADJOINT, DWF_OFFDIAG},
    {"schur_asym", M_KEYS, apply, OO, DWF_PLAIN, DWF_SCHUR_ASYM},
    {"schur_asym_dag", M_KEYS, apply, OO, DWF_ADJOINT, DWF_SCHUR_ASYM},
    {"schur_left", M_KEYS, apply, OO, DWF_PLAIN, DWF_SCHUR_LEFT},
    {"schur_left_dag", M_KEYS, apply, OO, DWF_ADJOINT, DWF_SCHUR_LEFT},
    {"schur_right", M_KEYS, apply, OO, DWF_PLAIN, DWF_SCHUR_RIGHT},
    {"schur_right_dag", M_KEYS, apply, OO, DWF_ADJOINT, DWF_SCHUR_RIGHT},
    {"dminus", DMINUS_KEYS, apply, WHOLE, DWF_PLAIN, DWF_DMINUS},
    {"import_physical", DMINUS_KEYS, import_physical, WHOLE, .in_is_4d = true},
    {"export_physical", FIELD_KEYS, export_physical, WHOLE, .out_is_4d = true},
    {"solution", M_KEYS, solve, WHOLE, .is_solve = true},
    {"shifted_solution", M_KEYS | NEEDS_SHIFT, solve_shifted, OO, .is_solve = true},
    {"twisted", HOP_KEYS | NEEDS_TWIST, twisted, WHOLE, DWF_PLAIN},
    {"twisted_dag", HOP_KEYS | NEEDS_TWIST, twisted, WHOLE, DWF_ADJOINT},
    {"twisted_solution", HOP_KEYS | NEEDS_TWIST, twisted, WHOLE, .is_solve = true},
    {"pion", PION_KEYS, .correlator = PION, .is_solve = true},
    {"j5q", PION_KEYS, .correlator = J5Q, .is_solve = true},
};

const line_kind *find_line_kind(const char *name)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcasecmp(name, kinds[i].name) == 0)
            return &kinds[i];
    return NULL;
}

static dwf_status compute_field(const case_problem *problem, const line_kind *kind,
                                double *fingerprint)
{
    dwf_precision precision = kind->is_solve ? DWF_DOUBLE : problem->run->precision;
    int ls = problem->action.ls;
    field_map map = {.problem = problem, .kind = kind};
    dwf_status status =
        dwf_fermion_create(&map.in, problem->lattice, kind->in_is_4d ? 1 : ls, precision, kind->in);
    if (status == DWF_OK)
        status = dwf_fermion_create(&map.out, problem->lattice, kind->out_is_4d ? 1 : ls, precision,
                                    kind->out);
    if (status == DWF_OK && kind->map != copy && kind->map != hop && kind->map != twisted)
        status = dwf_operator_create(&map.op, problem->gauge, &problem->action);
    if (status == DWF_OK)
        status = fill_fermion(map.in, problem->source_seed);
    if (status == DWF_OK)
        status = kind->map(&map);
    if (status == DWF_OK)
        status = take_fingerprint(map.out, fingerprint);
    dwf_operator_destroy(map.op);
    dwf_fermion_destroy(map.out);
    dwf_fermion_destroy(map.in);
    return status;
}

/* One set of solves gives both correlators. */
static bool compute_correlator(case_problem *problem, const line_kind *kind, double *values)
{
    quark_result *known = &problem->correlators;
    if (kind->correlator == J5Q && problem->action.ls % 2)
        return case_problem_refuse(problem, EXIT_FAILED_CHECK,
                                   "Ls is odd, so there is no midpoint");
    quark_job job = {.action = &problem->action,
                     .solve = solve_params(problem),
                     .tolerated_residual = tolerated_residual};
    if (!known->pion && !case_problem_accept(problem, solve_quark(&job, problem->gauge, known)))
        return false;
    memcpy(values, kind->correlator == PION ? known->pion : known->j5q,
           known->times * sizeof *values);
    return true;
}

/* A mean of traces is exact on the scale 1, however small it comes out. */
static double observable_distance(const double *found, const double *expected, int count)
{
    (void)count;
    return scaled_difference(*found - *expected, fmax(1, fabs(*expected)));
}

static double field_distance(const double *found, const double *expected, int count)
{
    (void)count;
    return fingerprint_distance(found, expected);
}

static double correlator_distance(const double *found, const double *expected, int count)
{
    double distance = 0;
    for (int t = 0; t < count; t++)
        distance = worse_of(distance, scaled_difference(found[t] - expected[t], expected[t]));
    return distance;
}

bool compute_line(case_problem *problem, const line_kind *kind, line_values *result)
{
    *result = (line_values){.name = kind->name};
    if (!case_problem_prepare(problem, kind->needs))
        return false;
    int times = dwf_lattice_describe(problem->lattice).dims[3];
    result->count = kind->observable ? 1 : kind->map ? FINGERPRINT_SIZE : times;
    result->values = allocate(result->count, sizeof(double));
    result->tolerance =
        kind->is_solve ? solution_tolerance : operator_tolerance[problem->run->precision];
    if (kind->observable) {
        result->distance = observable_distance;
        return case_problem_accept(problem, kind->observable(problem->gauge, result->values));
    }
    if (kind->map) {
        result->distance = field_distance;
        return case_problem_accept(problem, compute_field(problem, kind, result->values));
    }
    result->distance = correlator_distance;
    return compute_correlator(problem, kind, result->values);
}
