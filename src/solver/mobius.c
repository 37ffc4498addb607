/* Solves with the Möbius operator.
 *
 * M x = b, and (A - K) x = b, are iterated on in the operator's best form, (A - K) R y = b' with
 * x = R y on the odd sites. Since R stands on the right, the residual is the posed one's. */
#include "core/status.h"
#include "dirac/operator.h"
#include "solver/refine.h"
#include "solver/solve.h"

typedef struct mobius_problem {
    dwf_problem problem;
    dwf_chained posed, sloppy, exact;
    dwf_block lift;
} mobius_problem;

static const dwf_fermion *lift_to_x(const dwf_problem *problem, dwf_sweep *sweep,
                                    const dwf_fermion *correction)
{
    const mobius_problem *self = (const mobius_problem *)problem;
    return dwf_block_in_sweep(self->posed.op, sweep, self->lift, false, NULL, correction);
}

/* Opens a sweep on the sites of `like`, and returns b - H in there. */
static dwf_fermion *source_less_hop(const mobius_problem *self, dwf_sweep *sweep,
                                    const dwf_fermion *like, const dwf_fermion *in)
{
    dwf_fermion *rest = dwf_hop_open_sweep(self->posed.op->hop, sweep, false, like, in);
    const dwf_fermion *b = dwf_sweep_in_precision(sweep, self->problem.b, DWF_DOUBLE);
    dwf_sweep_combine(sweep, rest, DWF_TERMS({1, b}, {-1, rest}));
    return rest;
}

static void measure_sites(const dwf_operator *op, dwf_sweep *sweep, const dwf_fermion *rest,
                          const dwf_fermion *x, dwf_meter *meter)
{
    const dwf_fermion *ax = dwf_block_in_sweep(op, sweep, DWF_BLOCK_A, false, NULL, x);
    dwf_meter_residual(meter, sweep, *DWF_TERMS({1, rest}, {-1, ax}), sweep->parity == DWF_ODD);
    dwf_meter_solution(meter, sweep, x);
}

/* Sets the even x from the odd, and takes M's residual on both, in the two hops of a Schur form. */
static dwf_status measure_m(const dwf_problem *problem, const dwf_fermion *odd_x, bool rounds,
                            dwf_meter *meter)
{
    const mobius_problem *self = (const mobius_problem *)problem;
    const dwf_operator *op = self->posed.op;
    dwf_fermion *b_odd_x = meter->residual, *b_even_x = self->posed.between_hops;
    dwf_fermion_relabel(b_even_x, DWF_EVEN);
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, odd_x);
    dwf_block_in_sweep(op, &sweep, DWF_BLOCK_B, false, b_odd_x, odd_x);
    DWF_TRY(dwf_sweep_run(&sweep));

    const dwf_fermion *rest = source_less_hop(self, &sweep, b_even_x, b_odd_x);
    const dwf_fermion *even_x = dwf_rounded_in_sweep(
        &sweep, dwf_block_in_sweep(op, &sweep, DWF_BLOCK_A_INVERSE, false, NULL, rest), rounds);
    dwf_sweep_copy(&sweep, problem->x, even_x);
    dwf_block_in_sweep(op, &sweep, DWF_BLOCK_B, false, b_even_x, even_x);
    measure_sites(op, &sweep, rest, even_x, meter);
    DWF_TRY(dwf_sweep_run(&sweep));

    rest = source_less_hop(self, &sweep, odd_x, b_even_x);
    measure_sites(op, &sweep, rest, odd_x, meter);
    return dwf_sweep_run(&sweep);
}

/* `matrix` is DWF_M or a Schur form. */
static dwf_status pose(mobius_problem *self, dwf_operator *op, dwf_matrix matrix,
                       dwf_equation equation, dwf_fermion *x, const dwf_fermion *b)
{
    DWF_TRY(dwf_operator_check_field(op, b));
    const bool is_m = matrix == DWF_M;
    DWF_REQUIRE(is_m == (b->parity == DWF_WHOLE), "%s",
                is_m ? "M x = b needs whole fields, not fields of one parity"
                     : "a Schur system needs fields of one parity, not whole fields");
    const bool lifts = is_m || (matrix == DWF_SCHUR_ASYM && equation == DWF_EQUATION_GENERAL);
    self->sloppy = lifts ? dwf_chained_fastest(op, &self->lift) : dwf_chained_for(op, matrix);
    self->posed = is_m ? self->sloppy : dwf_chained_for(op, matrix);
    self->sloppy.linear.may_rotate = true;
    self->exact = self->sloppy;
    self->exact.lender = &self->posed;
    self->problem = (dwf_problem){.x = x,
                                  .b = b,
                                  .equation = equation,
                                  .parity = is_m ? DWF_ODD : b->parity,
                                  .posed = &self->posed.linear,
                                  .sloppy = &self->sloppy.linear,
                                  .exact = &self->exact.linear,
                                  .lift = lifts ? lift_to_x : NULL,
                                  .measure = is_m ? measure_m : dwf_problem_measure_posed};
    return DWF_OK;
}

static dwf_status apply_m(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in, void *op)
{
    return dwf_operator_apply(op, DWF_M, mode, out, in);
}

static dwf_status solve(dwf_status checked, dwf_operator *op, dwf_matrix matrix,
                        dwf_equation equation, dwf_fermion *x, const dwf_fermion *b,
                        const dwf_solve_params *params, dwf_solve_stats *stats)
{
    mobius_problem self;
    const dwf_status status = checked ? checked : pose(&self, op, matrix, equation, x, b);
    if (status != DWF_OK)
        return dwf_solve_refused(b, status, stats, 1);
    if (matrix == DWF_M && params && params->no_preconditioner)
        return dwf_solve_user(
            &(dwf_user_operator){.apply = apply_m, .user = op, .has_single = true}, x, b, params,
            stats);
    return dwf_solve_problem(&self.problem, params, stats);
}

dwf_status dwf_solve(dwf_operator *op, dwf_fermion *x, const dwf_fermion *b,
                     const dwf_solve_params *params, dwf_solve_stats *stats)
{
    return solve(DWF_OK, op, DWF_M, DWF_EQUATION_GENERAL, x, b, params, stats);
}

dwf_status dwf_solve_schur(dwf_operator *op, dwf_matrix form, dwf_fermion *x, const dwf_fermion *b,
                           const dwf_solve_params *params, dwf_solve_stats *stats)
{
    return solve(dwf_operator_check_form(op, form), op, form, DWF_EQUATION_GENERAL, x, b, params,
                 stats);
}

dwf_status dwf_solve_normal(dwf_operator *op, dwf_matrix form, dwf_fermion *x, const dwf_fermion *b,
                            const dwf_solve_params *params, dwf_solve_stats *stats)
{
    return solve(dwf_operator_check_form(op, form), op, form, DWF_EQUATION_NORMAL, x, b, params,
                 stats);
}

dwf_status dwf_solve_shifted(dwf_operator *op, dwf_matrix form, const dwf_shift *shifts, int count,
                             const dwf_fermion *b, const dwf_solve_params *params,
                             dwf_solve_stats *stats)
{
    mobius_problem self;
    dwf_status status = dwf_operator_check_form(op, form);
    status = status ? status : pose(&self, op, form, DWF_EQUATION_NORMAL, NULL, b);
    return status ? dwf_solve_refused(b, status, stats, dwf_shift_stats_count(count))
                  : dwf_solve_shifts(self.problem, shifts, count, params, stats);
}

static dwf_status check_physical(const dwf_operator *op, const dwf_fermion *solution,
                                 const dwf_fermion *x5, const dwf_fermion *source, bool use_guess)
{
    DWF_REQUIRE(op, "the operator is NULL");
    DWF_TRY(dwf_fermion_check_pair(solution, source, DWF_SAME_SHAPE));
    DWF_TRY(dwf_fermion_check_apart(solution, source));
    DWF_REQUIRE(x5 || !use_guess, "a guess needs a 5D field to come from, but x5 is NULL");
    const dwf_fermion shape =
        dwf_fermion_shape(source->lattice, op->action.ls, source->precision, DWF_WHOLE);
    DWF_TRY(dwf_physical_check(op, x5 ? x5 : &shape, source));
    return x5 ? dwf_fermion_check_apart(x5, solution) : DWF_OK;
}

static dwf_status prepare_physical(dwf_operator *op, const dwf_fermion *source, dwf_fermion **b,
                                   dwf_fermion **own_x)
{
    const dwf_fermion shape =
        dwf_fermion_shape(source->lattice, op->action.ls, source->precision, DWF_WHOLE);
    DWF_TRY(dwf_fermion_create_like(b, &shape));
    DWF_TRY(dwf_import_physical(op, *b, source));
    return own_x ? dwf_fermion_create_like(own_x, &shape) : DWF_OK;
}

dwf_status dwf_solve_physical(dwf_operator *op, dwf_fermion *solution, dwf_fermion *x5,
                              const dwf_fermion *source, const dwf_solve_params *params,
                              dwf_solve_stats *stats)
{
    if (!source)
        return dwf_solve_refused(NULL, DWF_FAIL(DWF_ERROR_ARGUMENT, "a field is NULL"), stats, 1);
    dwf_solve_params by_slice = params ? *params : (dwf_solve_params){0};
    by_slice.rule = by_slice.rule == DWF_RULE_DEFAULT ? DWF_RULE_TIME_SLICES : by_slice.rule;
    dwf_fermion *b = NULL, *own_x = NULL;
    dwf_status status = dwf_comm_agree(
        source->lattice->comm, check_physical(op, solution, x5, source, by_slice.use_guess));
    if (status == DWF_OK)
        status = prepare_physical(op, source, &b, x5 ? NULL : &own_x);
    x5 = x5 ? x5 : own_x;
    status =
        status ? dwf_solve_refused(NULL, status, stats, 1) : dwf_solve(op, x5, b, &by_slice, stats);
    if (status == DWF_OK || status >= DWF_LIMIT_REACHED)
        dwf_export_physical(op, solution, x5);
    dwf_fermion_destroy(b);
    dwf_fermion_destroy(own_x);
    return status;
}

static bool is_normal(dwf_system system)
{
    return system == DWF_SYSTEM_NORMAL || system == DWF_SYSTEM_SHIFTED;
}

/* While iterating in that precision. A Schur form keeps two fields, or one if it is balanced. M
 * itself keeps less than two whole ones. */
static int64_t bytes_iterating_in(const dwf_operator *op, dwf_system system,
                                  const dwf_solve_params *params, bool has_riders,
                                  dwf_precision precision)
{
    const dwf_lattice *lattice = op->hop->gauge->lattice;
    const bool is_m = system == DWF_SYSTEM_M || system == DWF_SYSTEM_PHYSICAL;
    const dwf_parity parity = is_m && params->no_preconditioner ? DWF_WHOLE : DWF_ODD;
    const dwf_fermion wide = dwf_fermion_shape(lattice, op->action.ls, DWF_DOUBLE, parity);
    const dwf_fermion like = dwf_fermion_shape(lattice, op->action.ls, precision, parity);
    const int best_keeps = dwf_operator_best_form(op) == DWF_SCHUR_BALANCED ? 1 : 2;
    const int kept = is_m && parity == DWF_ODD ? best_keeps : 2;
    const int iterated = precision != DWF_DOUBLE ? kept : 0;
    return dwf_solver_bytes(is_normal(system) ? DWF_EQUATION_NORMAL : DWF_EQUATION_GENERAL, params,
                            has_riders, &like) +
           kept * dwf_fermion_describe(&wide).bytes + iterated * dwf_fermion_describe(&like).bytes;
}

dwf_status dwf_solve_memory(const dwf_operator *op, dwf_system system, int shifts,
                            dwf_precision fields, const dwf_solve_params *params, int64_t *bytes)
{
    DWF_REQUIRE(op && bytes, "the operator, or the place for the result, is NULL");
    DWF_REQUIRE((unsigned)system <= DWF_SYSTEM_SHIFTED, "%d is no dwf_system", (int)system);
    DWF_REQUIRE((unsigned)fields <= DWF_SINGLE, "%d is no dwf_precision", (int)fields);
    DWF_REQUIRE(system != DWF_SYSTEM_SHIFTED || (shifts >= 1 && shifts <= DWF_MAX_SHIFTS),
                "there are %d shifts, but there must be from 1 to %d", shifts, DWF_MAX_SHIFTS);
    dwf_solve_params resolved;
    DWF_TRY(dwf_solve_params_resolve(&resolved, params));

    /* A mixed solve may go through every precision. The links of each stay with the operator. */
    const dwf_lattice *lattice = op->hop->gauge->lattice;
    int64_t links = 0, most = 0;
    const dwf_precision least =
        dwf_solver_first_precision(&resolved, lattice,
                                   (system == DWF_SYSTEM_SHIFTED && shifts > 1) ||
                                       dwf_search_method(&resolved, &(dwf_problem){0}));
    for (dwf_precision precision = DWF_DOUBLE; precision <= least; precision++) {
        const dwf_fermion like = dwf_fermion_shape(lattice, op->action.ls, precision, DWF_ODD);
        const bool may_ride = precision == least ||
                              (fields == DWF_DOUBLE && shifts - 1 > DWF_RIDERS_ALWAYS_IN_SINGLE);
        const int riders = system == DWF_SYSTEM_SHIFTED && may_ride ? shifts - 1 : 0;
        const int64_t now = bytes_iterating_in(op, system, &resolved, riders > 0, precision) +
                            dwf_riders_bytes(riders, fields, &like);
        links += dwf_hop_bytes(&like);
        if (now > most && (precision == least || resolved.precision == DWF_SOLVE_MIXED))
            most = now;
    }
    /* Iterations have the temporal gauge's links, and true residuals the plain ones. */
    const dwf_fermion wide = dwf_fermion_shape(lattice, op->action.ls, DWF_DOUBLE, DWF_ODD);
    const bool may_iterate_wide = resolved.precision != DWF_SOLVE_SINGLE;
    links += lattice->geometry.local_sites * (int64_t)sizeof(dwf_link) +
             (may_iterate_wide ? dwf_links_bytes(&wide, true) : 0);
    const int64_t small_things = 256 << 10;
    *bytes = links + most + small_things +
             (resolved.monitor ? DWF_MOST_ITERATIONS * (int64_t)sizeof(double) : 0);
    const dwf_fermion whole = dwf_fermion_shape(lattice, op->action.ls, fields, DWF_WHOLE);
    if (system == DWF_SYSTEM_PHYSICAL)
        *bytes += 2 * dwf_fermion_describe(&whole).bytes +
                  (fields == DWF_SINGLE ? dwf_hop_bytes(&whole) : 0);
    return DWF_OK;
}
