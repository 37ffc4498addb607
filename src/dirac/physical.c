/* Between 4D quark fields and the walls, or the midpoint, of 5D ones. */
#include <string.h>

#include "core/status.h"
#include "dirac/operator.h"
#include "lattice/walk.h"

/* One chirality of one slice goes to a slice of another field. */
typedef struct move {
    int chirality, to, from;
} move;

/* Sets `out` to zero but for what is moved there from `in`. */
typedef struct slice_copy {
    dwf_fermion *out;
    const dwf_fermion *in;
    int count;
    move moves[4];
    int parity;
} slice_copy;

static void copy_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const slice_copy *self = context;
    const dwf_format *out = &self->out->format, *in = &self->in->format;
    const int real_bytes = in->real_bytes;
    for (int64_t slot = begin; slot < end; slot++) {
        char *out_site = self->out->data[self->parity] + slot * out->site_bytes;
        const char *in_site = self->in->data[self->parity] + slot * in->site_bytes;
        memset(out_site, 0, out->site_bytes);
        for (const move *m = self->moves; m < self->moves + self->count; m++) {
            const dwf_slice_place to = dwf_place_of_slice(out, m->to);
            const dwf_slice_place from = dwf_place_of_slice(in, m->from);
            for (int row = m->chirality; row < DWF_ROWS; row += 2)
                for (int part = 2 * row; part < 2 * row + 2; part++)
                    memcpy(out_site + (to.first + part * to.part_step) * real_bytes,
                           in_site + (from.first + part * from.part_step) * real_bytes,
                           2 * (size_t)real_bytes);
        }
    }
}

static void copy_slices(slice_copy copy)
{
    const dwf_lattice *lattice = copy.out->lattice;
    for (copy.parity = 0; copy.parity < 2; copy.parity++)
        dwf_walk_for(lattice, &lattice->walks[copy.parity], copy_sites, &copy);
}

dwf_status dwf_physical_check(const dwf_operator *op, const dwf_fermion *five,
                              const dwf_fermion *four)
{
    DWF_TRY(dwf_operator_check_field(op, five));
    DWF_TRY(dwf_fermion_check_pair(five, four, DWF_SAME_PRECISION | DWF_SAME_PARITY));
    DWF_REQUIRE(four->format.ls == 1, "a 4D field has Ls = 1, not %d", four->format.ls);
    DWF_REQUIRE(four->parity == DWF_WHOLE, "4D and 5D fields must be whole, not of one parity");
    return dwf_fermion_check_apart(five, four);
}

/* dminus works slice by slice, so it need only see the two walls: they are a field of their own,
 * for an operator that has just their coefficients. */
static dwf_status import_walls(dwf_operator *walls_only, dwf_fermion *walls[2], dwf_fermion *out,
                               const dwf_fermion *in)
{
    dwf_action *action = &walls_only->action;
    const int last = action->ls - 1, other = last > 0;
    action->ls = 1 + other;
    action->b[other] = action->b[last];
    action->c[other] = action->c[last];
    DWF_TRY(dwf_comm_agree(in->lattice->comm,
                           dwf_blocks_create(&walls_only->blocks, action, in->lattice)));
    const dwf_fermion shape = dwf_fermion_shape(in->lattice, action->ls, in->precision, DWF_WHOLE);
    DWF_TRY(dwf_fermion_create_like(&walls[0], &shape));
    DWF_TRY(dwf_fermion_create_like(&walls[1], &shape));
    copy_slices((slice_copy){walls[0], in, 2, .moves = {{0, 0, 0}, {1, other, 0}}});
    DWF_TRY(dwf_chained_apply(walls_only->workspaces, DWF_DMINUS, false, walls[1], walls[0]));
    copy_slices((slice_copy){out, walls[1], 4,
                             .moves = {{0, 0, 0}, {1, 0, 0}, {0, last, other}, {1, last, other}}});
    return DWF_OK;
}

dwf_status dwf_import_physical(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(dwf_physical_check(op, out, in));
    dwf_operator walls_only = {.hop = op->hop, .action = op->action};
    dwf_chained *workspace = walls_only.workspaces;
    *workspace = dwf_chained_for(&walls_only, DWF_DMINUS);
    dwf_fermion *walls[2] = {NULL, NULL};
    const dwf_status status = import_walls(&walls_only, walls, out, in);
    workspace->linear.release(&workspace->linear);
    dwf_blocks_destroy(&walls_only.blocks);
    dwf_fermion_destroy(walls[0]);
    dwf_fermion_destroy(walls[1]);
    return status;
}

dwf_status dwf_export_physical(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(dwf_physical_check(op, in, out));
    copy_slices((slice_copy){out, in, 2, .moves = {{0, 0, op->action.ls - 1}, {1, 0, 0}}});
    return DWF_OK;
}

dwf_status dwf_export_midpoint(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(dwf_physical_check(op, in, out));
    const int ls = op->action.ls;
    DWF_REQUIRE(ls % 2 == 0, "Ls is %d, which is odd and has no midpoint", ls);
    copy_slices((slice_copy){out, in, 2, .moves = {{0, 0, ls / 2 - 1}, {1, 0, ls / 2}}});
    return DWF_OK;
}
