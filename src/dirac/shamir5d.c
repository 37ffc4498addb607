/* D = 2 (S - H) is one sweep over a whole field: its hop, and S as that hop's epilogue. */
#include "dirac/shamir5d.h"

#include "core/memory.h"
#include "core/status.h"
#include "lattice/host.h"

static dwf_status check_half(const dwf_fermion *field)
{
    DWF_REQUIRE(field, "a field is NULL");
    DWF_REQUIRE(field->parity == DWF_WHOLE, "one 5D parity is kept in a whole field");
    DWF_REQUIRE(field->format.ls <= DWF_MAX_LS / 2,
                "one 5D parity has Ls / 2 slices, so at most %d, not %d", DWF_MAX_LS / 2,
                field->format.ls);
    return DWF_OK;
}

static dwf_status check_parity(dwf_parity parity)
{
    DWF_REQUIRE(parity == DWF_EVEN || parity == DWF_ODD, "a 5D parity is DWF_EVEN or DWF_ODD");
    return DWF_OK;
}

dwf_status dwf_shamir5d_check(const dwf_operator *op, const dwf_fermion *field)
{
    DWF_REQUIRE(op, "the operator is NULL");
    const dwf_action *action = &op->action;
    DWF_REQUIRE(action->ls % 2 == 0, "the 5D checkerboard needs an even Ls, not %d", action->ls);
    for (int s = 0; s < action->ls; s++)
        DWF_REQUIRE(action->b[s].re == 1 && action->b[s].im == 0 && action->c[s].re == 0 &&
                        action->c[s].im == 0,
                    "the 5D checkerboard needs Shamir's b = 1 and c = 0, which slice %d lacks", s);
    DWF_TRY(check_half(field));
    DWF_TRY(dwf_hop_check_field(op->hop, field));
    DWF_REQUIRE(2 * field->format.ls == action->ls,
                "the field has %d slices, but half of the action's Ls is %d", field->format.ls,
                action->ls / 2);
    return DWF_OK;
}

/* One chirality of S, from the even s of a site to its odd s or back. It takes s from s - 1 if it
 * ascends. That is the same slice j if s is odd, and the one before if it is even. */
static dwf_recurrence hop_in_s(const dwf_action *action, bool ascends, bool from_odd_s)
{
    const int slices = action->ls / 2, wall = ascends ? 0 : slices - 1;
    dwf_recurrence recurrence = {.ascends = ascends};
    for (int j = 0; j < slices; j++) {
        recurrence.at[j].feed = 1;
        if (ascends == from_odd_s)
            recurrence.at[j].emit = j == wall ? -action->mass : 1;
        else
            recurrence.at[j].direct = 1;
    }
    return recurrence;
}

static void release(dwf_linear *linear)
{
    dwf_shamir5d *self = (dwf_shamir5d *)linear;
    dwf_free(self->room);
    dwf_fermion_destroy(self->between_hops);
    self->room = NULL;
    self->between_hops = NULL;
}

/* All that D needs. */
static dwf_status prepare_hops(dwf_shamir5d *self, const dwf_fermion *like)
{
    DWF_TRY(dwf_hop_prepare_form(self->op->hop, &self->linear, like));
    const int64_t bytes = dwf_fifth_table_bytes(&like->format);
    char *room = self->room = dwf_allocate(4, bytes, "an operator's tables");
    DWF_TRY(dwf_comm_agree(like->lattice->comm, dwf_allocated(room)));
    for (int is_adjoint = 0; is_adjoint < 2; is_adjoint++)
        for (int from_odd_s = 0; from_odd_s < 2; from_odd_s++, room += bytes) {
            const dwf_recurrence matrix[2] = {hop_in_s(&self->op->action, !is_adjoint, from_odd_s),
                                              hop_in_s(&self->op->action, is_adjoint, from_odd_s)};
            self->tables[is_adjoint][from_odd_s] =
                dwf_fifth_table_fill(room, &like->format, matrix);
        }
    return DWF_OK;
}

static dwf_status prepare(dwf_linear *linear, const dwf_fermion *like)
{
    dwf_shamir5d *self = (dwf_shamir5d *)linear;
    if (self->between_hops && self->between_hops->precision == like->precision)
        return dwf_hop_prepare_form(self->op->hop, linear, like);
    release(linear);
    DWF_TRY(prepare_hops(self, like));
    return dwf_fermion_create_like(&self->between_hops, like);
}

/* Opens a sweep whose terms are D in, or only W in. `in` has the 5D parity `from`. */
static dwf_terms open_sweep(const dwf_shamir5d *self, dwf_sweep *sweep, dwf_shamir5d_matrix matrix,
                            bool is_adjoint, dwf_parity from, const dwf_fermion *in)
{
    const dwf_fermion *hopped =
        dwf_hop_open_form(self->op->hop, &self->linear, sweep, is_adjoint, in, in);
    if (matrix == DWF_SHAMIR5D_W)
        return *DWF_TERMS({-2, hopped});
    dwf_fermion *shifted = dwf_sweep_temporary(sweep, in);
    const dwf_fifth_table *tables = self->tables[is_adjoint];
    dwf_sweep_fifth(sweep, shifted, in, &tables[from], &tables[!from]);
    return *DWF_TERMS({-2, hopped}, {2, shifted});
}

static dwf_status run_hop(const dwf_shamir5d *self, dwf_shamir5d_matrix matrix, bool is_adjoint,
                          dwf_parity from, dwf_fermion *out, const dwf_fermion *in)
{
    dwf_sweep sweep;
    const dwf_terms result = open_sweep(self, &sweep, matrix, is_adjoint, from, in);
    dwf_sweep_combine(&sweep, out, &result);
    return dwf_sweep_run(&sweep);
}

static dwf_status open_schur(const dwf_shamir5d *self, dwf_fermion *between, bool is_adjoint,
                             const dwf_fermion *in, dwf_sweep *last, dwf_terms *result)
{
    const double kappa = 1 / (2 * (5 - self->op->action.m5));
    DWF_TRY(run_hop(self, DWF_SHAMIR5D_D, is_adjoint, self->parity, between, in));
    *result = open_sweep(self, last, DWF_SHAMIR5D_D, is_adjoint, !self->parity, between);
    dwf_terms_scale(result, -kappa * kappa);
    dwf_terms_add(result, 1, in);
    return DWF_OK;
}

static dwf_status apply(dwf_linear *linear, bool is_adjoint, const dwf_fermion *in,
                        bool was_anticipated, dwf_sweep *last, dwf_terms *result)
{
    (void)was_anticipated;
    const dwf_shamir5d *self = (dwf_shamir5d *)linear;
    return open_schur(self, self->between_hops, is_adjoint, in, last, result);
}

dwf_shamir5d dwf_shamir5d_for(const dwf_operator *op, dwf_parity parity)
{
    return (dwf_shamir5d){.linear = {.prepare = prepare,
                                     .release = release,
                                     .apply = apply,
                                     .least_precision = DWF_FIXED},
                          .op = op,
                          .parity = parity};
}

/* `out` may be `in`. */
static dwf_status run_schur(const dwf_shamir5d *self, bool is_adjoint, dwf_fermion *out,
                            const dwf_fermion *in)
{
    dwf_sweep sweep;
    dwf_terms result;
    DWF_TRY(open_schur(self, self->op->intermediate, is_adjoint, in, &sweep, &result));
    dwf_sweep_combine(&sweep, out, &result);
    return dwf_sweep_run(&sweep);
}

static dwf_status run_matrix(dwf_operator *op, dwf_shamir5d *self, dwf_shamir5d_matrix matrix,
                             dwf_mode mode, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(prepare_hops(self, in));
    if (matrix != DWF_SHAMIR5D_SCHUR && mode != DWF_NORMAL)
        return run_hop(self, matrix, mode == DWF_ADJOINT, self->parity, out, in);
    DWF_TRY(dwf_operator_shape_intermediate(op, in));
    if (matrix == DWF_SHAMIR5D_SCHUR) {
        DWF_TRY(run_schur(self, mode == DWF_ADJOINT, out, in));
        return mode == DWF_NORMAL ? run_schur(self, true, out, out) : DWF_OK;
    }
    DWF_TRY(run_hop(self, matrix, false, self->parity, op->intermediate, in));
    return run_hop(self, matrix, true, !self->parity, out, op->intermediate);
}

dwf_status dwf_shamir5d_apply(dwf_operator *op, dwf_shamir5d_matrix matrix, dwf_mode mode,
                              dwf_parity parity, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(dwf_shamir5d_check(op, in));
    DWF_REQUIRE((unsigned)matrix <= DWF_SHAMIR5D_SCHUR, "%d is no dwf_shamir5d_matrix",
                (int)matrix);
    DWF_REQUIRE((unsigned)mode <= DWF_NORMAL, "%d is no dwf_mode", (int)mode);
    DWF_TRY(check_parity(parity));
    DWF_TRY(dwf_fermion_check_pair(out, in, DWF_SAME_SHAPE));
    DWF_TRY(dwf_fermion_check_apart(out, in));
    dwf_shamir5d self = dwf_shamir5d_for(op, parity);
    pthread_mutex_lock(&op->lock);
    const dwf_status status = run_matrix(op, &self, matrix, mode, out, in);
    pthread_mutex_unlock(&op->lock);
    release(&self.linear);
    return status;
}

/* Each 4D parity of the field is every other slice of the host's array. */
static dwf_status transfer(const dwf_fermion *field, dwf_parity parity, const dwf_layout *layout,
                           const void *data, bool is_import)
{
    DWF_TRY(check_half(field));
    DWF_TRY(check_parity(parity));
    const int slices = field->format.ls;
    dwf_host host;
    DWF_TRY(dwf_comm_agree(field->lattice->comm,
                           dwf_host_resolve(&host, layout, data, &field->lattice->geometry,
                                            DWF_EVEN, 2 * slices, DWF_SPINOR_REALS)));
    dwf_layout halved = layout ? *layout : (dwf_layout){0};
    const bool by_pointers = halved.slices == DWF_SLICES_POINTERS;
    if (!by_pointers) {
        const int64_t real_bytes = host.precision == DWF_SINGLE ? sizeof(float) : sizeof(double);
        halved.slices = DWF_SLICES_STRIDED;
        halved.site_stride = host.site_bytes / real_bytes;
        halved.slice_stride = 2 * (host.slices[1] - host.slices[0]) / real_bytes;
    }
    for (dwf_parity sites = DWF_EVEN; sites <= DWF_ODD; sites++) {
        char *pointers[DWF_MAX_LS / 2] = {0};
        for (int j = 0; j < slices; j++)
            pointers[j] = host.slices[2 * j + (parity + sites) % 2];
        void *theirs = by_pointers ? (void *)pointers : pointers[0];
        dwf_fermion *ours = dwf_fermion_part(field, sites);
        DWF_TRY(is_import ? dwf_fermion_import(ours, &halved, theirs)
                          : dwf_fermion_export(ours, &halved, theirs));
    }
    return DWF_OK;
}

dwf_status dwf_shamir5d_import(dwf_fermion *field, dwf_parity parity, const dwf_layout *layout,
                               const void *data)
{
    return transfer(field, parity, layout, data, true);
}

dwf_status dwf_shamir5d_export(const dwf_fermion *field, dwf_parity parity,
                               const dwf_layout *layout, void *data)
{
    return transfer(field, parity, layout, data, false);
}
