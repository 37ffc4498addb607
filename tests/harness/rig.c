#include "harness/rig.h"

#include <math.h>

#include "common/fixture.h"

const int standard_dims[4] = {4, 2, 2, 4};

dwf_action standard_action(int ls)
{
    return dwf_mobius(ls, 1.8, 0.04, 1.5, 0.5);
}

dwf_action general_action(int ls)
{
    dwf_complex b[DWF_MAX_LS], c[DWF_MAX_LS];
    for (int s = 0; s < ls; s++) {
        b[s] = (dwf_complex){1.7 + 0.3 * fixture_uniform(71, s), 0.3 * fixture_uniform(72, s)};
        c[s] = (dwf_complex){0.4 + 0.3 * fixture_uniform(73, s), 0.3 * fixture_uniform(74, s)};
    }
    dwf_action action = dwf_zmobius(ls, 1.7, 0.3, b, c);
    action.boundary =
        dwf_boundary_phases((dwf_complex[]){{0.6, 0.8}, {0, 1}, {0.8, -0.6}, {-1, 0}});
    return action;
}

ref_operator make_problem(const int dims[4], dwf_action action)
{
    return (ref_operator){ref_links(dims, 1, 0.4), action};
}

static void destroy_hop(void *hop)
{
    dwf_hop_destroy(hop);
}

static void destroy_operator(void *op)
{
    dwf_operator_destroy(op);
}

dwf_operator *make_operator(const dwf_gauge *gauge, const dwf_action *action)
{
    dwf_operator *op;
    assert_ok(dwf_operator_create(&op, gauge, action));
    return pool_keep(op, destroy_operator);
}

rig *make_rig(const ref_operator *problem, dwf_lattice_params params)
{
    rig *r = pool_allocate(1, sizeof *r);
    r->ref = *problem;
    r->lattice = make_lattice(problem->links.dims, params);
    r->gauge = make_gauge(r->lattice, problem->links);
    assert_ok(dwf_hop_create(&r->hop, r->gauge, problem->action.boundary));
    pool_keep(r->hop, destroy_hop);
    r->op = make_operator(r->gauge, &problem->action);
    return r;
}

rig *standard_rig(int ls)
{
    const ref_operator problem = make_problem(standard_dims, standard_action(ls));
    return make_rig(&problem, (dwf_lattice_params){.comm = test_comm(), .threads = 1});
}

bool is_defined(dwf_matrix matrix, dwf_mode mode, dwf_parity in)
{
    if (matrix == REF_HOP)
        return mode != DWF_NORMAL;
    if (matrix == DWF_M || matrix == DWF_DMINUS)
        return in == DWF_WHOLE;
    return matrix < DWF_SCHUR_ASYM || in != DWF_WHOLE;
}

dwf_parity parity_after(dwf_matrix matrix, dwf_mode mode, dwf_parity in)
{
    if ((matrix != REF_HOP && matrix != DWF_OFFDIAG) || mode == DWF_NORMAL || in == DWF_WHOLE)
        return in;
    return in == DWF_EVEN ? DWF_ODD : DWF_EVEN;
}

dwf_status apply_matrix(const rig *r, dwf_matrix matrix, dwf_mode mode, dwf_fermion *out,
                        const dwf_fermion *in)
{
    return matrix == REF_HOP ? dwf_hop_apply(r->hop, mode, out, in)
                             : dwf_operator_apply(r->op, matrix, mode, out, in);
}

ref_field run_matrix(const rig *r, dwf_matrix matrix, dwf_mode mode, ref_field in,
                     dwf_precision precision, dwf_parity parity)
{
    note(ON_CALL, "matrix %d, mode %d, Ls %d, precision %d, from parity %d", matrix, mode,
         in.slices, precision, parity);
    dwf_fermion *out =
        make_output(r->lattice, in.slices, precision, parity_after(matrix, mode, parity));
    assert_ok(apply_matrix(r, matrix, mode, out, load(r->lattice, in, precision, parity)));
    const ref_field result = fetch(out);

    /* Export cannot see what is left in the lanes beyond Ls, but a later sum might. */
    double norm2;
    assert_ok(dwf_fermion_norm2(out, &norm2));
    assert_near(sqrt(norm2), ref_norm(result), tolerance_of(precision) * sqrt(norm2));
    return result;
}

void check_matrix(const ref_operator *problem, dwf_matrix matrix)
{
    const size_t mark = pool_mark();
    const ref_field in = ref_fermion(problem->links.dims, problem->action.ls, 2);
    ref_field want[DWF_NORMAL + 1] = {0};
    for (dwf_mode mode = DWF_PLAIN; mode <= (matrix == REF_HOP ? DWF_ADJOINT : DWF_NORMAL); mode++)
        want[mode] = ref_apply(problem, matrix, mode, in);
    for (kernel k = {0}; next_kernel(&k);) {
        const rig *r = make_rig(problem, (dwf_lattice_params){.isa = k.isa, .threads = 1});
        for (dwf_mode mode = DWF_PLAIN; mode <= DWF_NORMAL; mode++)
            for (dwf_parity parity = DWF_EVEN; parity <= DWF_WHOLE; parity++)
                if (is_defined(matrix, mode, parity))
                    assert_close(run_matrix(r, matrix, mode, in, k.precision, parity),
                                 ref_restrict(want[mode], parity_after(matrix, mode, parity)),
                                 tolerance_of(k.precision));
    }
    pool_release(mark);
}
