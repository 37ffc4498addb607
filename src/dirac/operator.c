/* The operator's public calls. */
#include "dirac/operator.h"

#include "core/memory.h"
#include "core/status.h"

static dwf_status make_blocks(dwf_blocks *blocks, const dwf_action *action,
                              const dwf_lattice *lattice)
{
    DWF_TRY(dwf_action_check(action));
    return dwf_blocks_create(blocks, action, lattice);
}

dwf_status dwf_operator_set_action(dwf_operator *op, const dwf_action *action)
{
    DWF_REQUIRE(op, "the operator is NULL");
    const dwf_lattice *lattice = op->hop->gauge->lattice;
    dwf_blocks blocks = {0};
    const dwf_status status = dwf_comm_agree(lattice->comm, make_blocks(&blocks, action, lattice));
    dwf_blocks_destroy(status == DWF_OK ? &op->blocks : &blocks);
    DWF_TRY(status);
    op->blocks = blocks;
    op->action = *action;
    dwf_hop_set_boundary(op->hop, &action->boundary);
    return DWF_OK;
}

dwf_status dwf_operator_set_mass(dwf_operator *op, double mass)
{
    dwf_action action = dwf_operator_action(op);
    action.mass = mass;
    return dwf_operator_set_action(op, &action);
}

dwf_action dwf_operator_action(const dwf_operator *op)
{
    return op ? op->action : (dwf_action){0};
}

dwf_status dwf_operator_create(dwf_operator **op, const dwf_gauge *gauge, const dwf_action *action)
{
    DWF_REQUIRE(op, "the place for the new operator is NULL");
    *op = NULL;
    DWF_REQUIRE(gauge, "the gauge field is NULL");
    dwf_operator *made = dwf_allocate_zeroed(1, sizeof *made, "an operator");
    dwf_status status = dwf_comm_agree(gauge->lattice->comm, dwf_allocated(made));
    if (!made)
        return status;
    pthread_mutex_init(&made->lock, NULL);
    made->workspaces[DWF_DOUBLE] = made->workspaces[DWF_SINGLE] = dwf_chained_for(made, DWF_M);
    if (status == DWF_OK)
        status = dwf_hop_create(&made->hop, gauge, dwf_boundary_periodic());
    if (status == DWF_OK)
        status = dwf_operator_set_action(made, action);
    if (status == DWF_OK)
        *op = made;
    else
        dwf_operator_destroy(made);
    return status;
}

void dwf_operator_destroy(dwf_operator *op)
{
    if (!op)
        return;
    for (dwf_precision precision = DWF_DOUBLE; precision <= DWF_SINGLE; precision++)
        op->workspaces[precision].linear.release(&op->workspaces[precision].linear);
    dwf_fermion_destroy(op->intermediate);
    dwf_blocks_destroy(&op->blocks);
    dwf_hop_destroy(op->hop);
    pthread_mutex_destroy(&op->lock);
    dwf_free(op);
}

dwf_status dwf_operator_check_field(const dwf_operator *op, const dwf_fermion *field)
{
    DWF_REQUIRE(op, "the operator is NULL");
    DWF_TRY(dwf_hop_check_field(op->hop, field));
    DWF_REQUIRE(field->format.ls == op->action.ls, "the field's Ls is %d, but the action's is %d",
                field->format.ls, op->action.ls);
    return DWF_OK;
}

dwf_matrix dwf_operator_best_form(const dwf_operator *op)
{
    return op && op->blocks.b_is_invertible ? DWF_SCHUR_BALANCED : DWF_SCHUR_RIGHT;
}

dwf_status dwf_operator_check_form(const dwf_operator *op, dwf_matrix form)
{
    DWF_REQUIRE(op, "the operator is NULL");
    DWF_REQUIRE(form >= DWF_SCHUR_ASYM && form <= DWF_SCHUR_BALANCED,
                "the form must be one of the DWF_SCHUR forms");
    DWF_REQUIRE(form != DWF_SCHUR_BALANCED || op->blocks.b_is_invertible,
                "B^-1, and so DWF_SCHUR_BALANCED, need |b| to exceed |c| by 0.6 on every slice");
    return DWF_OK;
}

dwf_parity dwf_matrix_parity(dwf_matrix matrix, dwf_parity in)
{
    return matrix == DWF_OFFDIAG && in != DWF_WHOLE ? !in : in;
}

dwf_status dwf_matrix_check(dwf_matrix matrix, dwf_mode mode, const dwf_fermion *out,
                            const dwf_fermion *in)
{
    DWF_REQUIRE((unsigned)matrix <= DWF_SCHUR_BALANCED, "%d is no dwf_matrix", (int)matrix);
    DWF_REQUIRE((unsigned)mode <= DWF_NORMAL, "%d is no dwf_mode", (int)mode);
    const bool flips = mode != DWF_NORMAL && dwf_matrix_parity(matrix, in->parity) != in->parity;
    DWF_TRY(
        dwf_fermion_check_pair(out, in, flips ? DWF_SAME_LS | DWF_SAME_PRECISION : DWF_SAME_SHAPE));
    DWF_REQUIRE(!flips || out->parity == !in->parity,
                "DWF_OFFDIAG takes a field of one parity to the other parity");
    DWF_REQUIRE(in->parity == DWF_WHOLE || (matrix != DWF_M && matrix != DWF_DMINUS),
                "DWF_M and DWF_DMINUS need whole fields, not fields of one parity");
    DWF_REQUIRE(in->parity != DWF_WHOLE || matrix < DWF_SCHUR_ASYM,
                "a Schur form needs fields of one parity, not whole fields");
    if (matrix != DWF_DIAG && matrix != DWF_DIAG_INVERSE && matrix != DWF_B_INVERSE)
        DWF_TRY(dwf_fermion_check_apart(out, in));
    return DWF_OK;
}

/* A Schur form may overwrite its input, so `out` can hold what lies between Q and Q^+. */
static dwf_status apply_normal_schur(dwf_chained *workspace, dwf_matrix form, dwf_fermion *out,
                                     const dwf_fermion *in)
{
    dwf_linear *q = &workspace->linear;
    workspace->chain = dwf_chained_for(workspace->op, form).chain;
    DWF_TRY(q->prepare(q, in));
    for (int is_adjoint = 0; is_adjoint < 2; is_adjoint++) {
        dwf_sweep sweep;
        dwf_terms result;
        DWF_TRY(q->apply(q, is_adjoint, is_adjoint ? out : in, is_adjoint, &sweep, &result));
        dwf_sweep_combine(&sweep, out, &result);
        if (!is_adjoint)
            q->anticipate(q, &sweep, true, out);
        DWF_TRY(dwf_sweep_run(&sweep));
    }
    return DWF_OK;
}

dwf_status dwf_operator_shape_intermediate(dwf_operator *op, const dwf_fermion *like)
{
    const dwf_fermion whole =
        dwf_fermion_shape(like->lattice, like->format.ls, like->precision, DWF_WHOLE);
    if (op->intermediate && (op->intermediate->precision != like->precision ||
                             op->intermediate->format.ls != like->format.ls)) {
        dwf_fermion_destroy(op->intermediate);
        op->intermediate = NULL;
    }
    return op->intermediate ? DWF_OK : dwf_fermion_create_like(&op->intermediate, &whole);
}

static dwf_status apply_normal(dwf_operator *op, dwf_matrix matrix, dwf_fermion *out,
                               const dwf_fermion *in)
{
    dwf_chained *workspace = &op->workspaces[in->precision];
    if (matrix >= DWF_SCHUR_ASYM)
        return apply_normal_schur(workspace, matrix, out, in);
    DWF_TRY(dwf_operator_shape_intermediate(op, in));
    dwf_fermion *between =
        dwf_fermion_part(op->intermediate, dwf_matrix_parity(matrix, in->parity));
    DWF_TRY(dwf_chained_apply(workspace, matrix, false, between, in));
    return dwf_chained_apply(workspace, matrix, true, out, between);
}

dwf_status dwf_operator_apply(dwf_operator *op, dwf_matrix matrix, dwf_mode mode, dwf_fermion *out,
                              const dwf_fermion *in)
{
    DWF_TRY(dwf_operator_check_field(op, in));
    if (matrix == DWF_SCHUR_BALANCED || matrix == DWF_B_INVERSE)
        DWF_TRY(dwf_operator_check_form(op, DWF_SCHUR_BALANCED));
    DWF_TRY(dwf_matrix_check(matrix, mode, out, in));
    pthread_mutex_lock(&op->lock);
    const dwf_status status = mode == DWF_NORMAL
                                  ? apply_normal(op, matrix, out, in)
                                  : dwf_chained_apply(&op->workspaces[in->precision], matrix,
                                                      mode == DWF_ADJOINT, out, in);
    pthread_mutex_unlock(&op->lock);
    return status;
}
