/* Every matrix of the operator as sweeps. A block that follows a hop is that hop's epilogue. */
#include "core/status.h"
#include "dirac/operator.h"

static const dwf_chain chains[] = {
    [DWF_M] = {DWF_BLOCK_A, 1, 1, .last = DWF_BLOCK_ONE, .first = DWF_BLOCK_B},
    [DWF_DMINUS] = {DWF_BLOCK_DMINUS_DIAGONAL, 1, -1, .last = DWF_BLOCK_C, .first = DWF_BLOCK_ONE},
    [DWF_DIAG] = {.diagonal = DWF_BLOCK_A},
    [DWF_DIAG_INVERSE] = {.diagonal = DWF_BLOCK_A_INVERSE},
    [DWF_B_INVERSE] = {.diagonal = DWF_BLOCK_B_INVERSE},
    [DWF_OFFDIAG] = {DWF_BLOCK_ZERO, 1, 1, .last = DWF_BLOCK_ONE, .first = DWF_BLOCK_B},
    [DWF_SCHUR_ASYM] = {DWF_BLOCK_A, 2, -1, DWF_BLOCK_ONE, DWF_BLOCK_B_OVER_A, DWF_BLOCK_B},
    [DWF_SCHUR_LEFT] = {DWF_BLOCK_ONE, 2, -1, DWF_BLOCK_A_INVERSE, DWF_BLOCK_B_OVER_A, DWF_BLOCK_B},
    [DWF_SCHUR_RIGHT] = {DWF_BLOCK_ONE, 2, -1, DWF_BLOCK_ONE, DWF_BLOCK_B_OVER_A,
                         DWF_BLOCK_B_OVER_A},
    [DWF_SCHUR_BALANCED] = {DWF_BLOCK_A_OVER_B, 2, -1, DWF_BLOCK_ONE, DWF_BLOCK_B_OVER_A,
                            DWF_BLOCK_ONE},
};

const dwf_fermion *dwf_block_in_sweep(const dwf_operator *op, dwf_sweep *sweep, dwf_block block,
                                      bool is_adjoint, dwf_fermion *out, const dwf_fermion *in)
{
    const dwf_fifth_table *table =
        &op->blocks.tables[dwf_computed_in(in->precision)][block][is_adjoint];
    if (block == DWF_BLOCK_ONE && !out)
        return in;
    out = out ? out : dwf_sweep_temporary(sweep, in);
    if (block == DWF_BLOCK_ONE)
        dwf_sweep_copy(sweep, out, in);
    else
        dwf_sweep_fifth(sweep, out, in, table, table);
    return out;
}

static dwf_block first_block(const dwf_chained *self, bool is_adjoint)
{
    return is_adjoint ? self->chain.last : self->chain.first;
}

static dwf_block last_block(const dwf_chained *self, bool is_adjoint)
{
    return first_block(self, !is_adjoint);
}

static dwf_chained *holder(dwf_chained *self)
{
    return self->lender ? self->lender : self;
}

static void release(dwf_linear *linear)
{
    dwf_chained *self = holder((dwf_chained *)linear);
    dwf_fermion_destroy(self->before_hops);
    dwf_fermion_destroy(self->between_hops);
    self->before_hops = self->between_hops = NULL;
}

static dwf_status prepare(dwf_linear *linear, const dwf_fermion *like)
{
    dwf_chained *self = (dwf_chained *)linear;
    dwf_fermion **before = &holder(self)->before_hops, **between = &holder(self)->between_hops;
    const dwf_fermion *held = *before ? *before : *between;
    if (held && (held->precision != like->precision || held->format.ls != like->format.ls))
        release(linear);
    DWF_TRY(dwf_hop_prepare_form(self->op->hop, linear, like));
    dwf_fermion half = *like;
    half.parity = DWF_EVEN;
    if (!*before && (self->chain.first != DWF_BLOCK_ONE || self->chain.last != DWF_BLOCK_ONE))
        DWF_TRY(dwf_fermion_create_like(before, &half));
    if (!*between && self->chain.hops == 2)
        DWF_TRY(dwf_fermion_create_like(between, &half));
    return DWF_OK;
}

static void anticipate(dwf_linear *linear, dwf_sweep *sweep, bool is_adjoint, const dwf_fermion *in)
{
    dwf_chained *self = (dwf_chained *)linear;
    if (first_block(self, is_adjoint) == DWF_BLOCK_ONE)
        return;
    dwf_fermion *before = holder(self)->before_hops;
    dwf_fermion_relabel(before, sweep->parity);
    dwf_block_in_sweep(self->op, sweep, first_block(self, is_adjoint), is_adjoint, before, in);
}

/* Runs the sweeps before the last hop, and points `*in` at that hop's input. */
static dwf_status run_up_to_last_hop(dwf_chained *self, bool is_adjoint, const dwf_fermion **in,
                                     bool was_anticipated)
{
    dwf_sweep sweep;
    if (first_block(self, is_adjoint) != DWF_BLOCK_ONE) {
        if (!was_anticipated) {
            dwf_sweep_begin(&sweep, *in);
            anticipate(&self->linear, &sweep, is_adjoint, *in);
            DWF_TRY(dwf_sweep_run(&sweep));
        }
        *in = holder(self)->before_hops;
    }
    if (self->chain.hops == 1)
        return DWF_OK;
    dwf_fermion *between = holder(self)->between_hops;
    dwf_fermion_relabel(between, !(*in)->parity);
    const dwf_fermion *hopped =
        dwf_hop_open_form(self->op->hop, &self->linear, &sweep, is_adjoint, between, *in);
    dwf_block_in_sweep(self->op, &sweep, self->chain.middle, is_adjoint, between, hopped);
    *in = between;
    return dwf_sweep_run(&sweep);
}

/* `local` is the input on the output's sites, `like`, and `remote` is where the hops start. */
static dwf_status open_last_sweep(dwf_chained *self, bool is_adjoint, const dwf_fermion *like,
                                  const dwf_fermion *local, const dwf_fermion *remote,
                                  bool was_anticipated, dwf_sweep *last, dwf_terms *result)
{
    DWF_TRY(run_up_to_last_hop(self, is_adjoint, &remote, was_anticipated));
    dwf_fermion *hopped =
        dwf_hop_open_form(self->op->hop, &self->linear, last, is_adjoint, like, remote);
    if (last_block(self, is_adjoint) != DWF_BLOCK_ONE)
        dwf_block_in_sweep(self->op, last, last_block(self, is_adjoint), is_adjoint, hopped,
                           hopped);
    *result = *DWF_TERMS({self->chain.sign, hopped});
    if (self->chain.diagonal != DWF_BLOCK_ZERO)
        dwf_terms_add(
            result, 1,
            dwf_block_in_sweep(self->op, last, self->chain.diagonal, is_adjoint, NULL, local));
    return DWF_OK;
}

static dwf_status apply_schur(dwf_linear *linear, bool is_adjoint, const dwf_fermion *in,
                              bool was_anticipated, dwf_sweep *last, dwf_terms *result)
{
    return open_last_sweep((dwf_chained *)linear, is_adjoint, in, in, in, was_anticipated, last,
                           result);
}

dwf_chained dwf_chained_for(const dwf_operator *op, dwf_matrix matrix)
{
    return (dwf_chained){.linear = {.prepare = prepare,
                                    .release = release,
                                    .anticipate = anticipate,
                                    .apply = apply_schur,
                                    .least_precision = DWF_FIXED},
                         .op = op,
                         .chain = chains[matrix]};
}

/* W commutes with H, so it costs nothing. */
dwf_chained dwf_chained_fastest(const dwf_operator *op, dwf_block *lift)
{
    dwf_chained fastest = dwf_chained_for(op, dwf_operator_best_form(op));
    *lift = op->blocks.b_is_invertible ? DWF_BLOCK_B_INVERSE_W : DWF_BLOCK_A_INVERSE;
    if (op->blocks.b_is_invertible) {
        fastest.chain.diagonal = DWF_BLOCK_A_OVER_B_W;
        fastest.chain.middle = DWF_BLOCK_B_OVER_A_W;
    }
    return fastest;
}

dwf_status dwf_chained_apply(dwf_chained *workspace, dwf_matrix matrix, bool is_adjoint,
                             dwf_fermion *out, const dwf_fermion *in)
{
    workspace->chain = chains[matrix];
    dwf_sweep sweep;
    if (workspace->chain.hops == 0) {
        dwf_sweep_begin(&sweep, out);
        dwf_block_in_sweep(workspace->op, &sweep, workspace->chain.diagonal, is_adjoint, out, in);
        return dwf_sweep_run(&sweep);
    }
    DWF_TRY(prepare(&workspace->linear, in));
    for (dwf_parity parity = DWF_EVEN; parity <= DWF_ODD; parity++) {
        dwf_fermion *part = dwf_fermion_part(out, parity);
        if (!part)
            continue;
        dwf_terms result;
        DWF_TRY(open_last_sweep(workspace, is_adjoint, part, dwf_fermion_part(in, parity),
                                dwf_fermion_part(in, (parity + workspace->chain.hops) % 2), false,
                                &sweep, &result));
        dwf_sweep_combine(&sweep, part, &result);
        DWF_TRY(dwf_sweep_run(&sweep));
    }
    return DWF_OK;
}
