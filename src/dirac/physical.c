/* Between 4D quark fields and the walls, or the midpoint, of 5D ones. */
#include <string.h>

#include "core/status.h"
#include "dirac/operator.h"
#include "lattice/walk.h"

/* Copies each chirality from one slice of `in` to one of `out`. */
typedef struct slice_copy {
    dwf_fermion *out;
    const dwf_fermion *in;
    int to[2], from[2];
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
        for (int chirality = 0; chirality < 2; chirality++) {
            const dwf_slice_place to = dwf_place_of_slice(out, self->to[chirality]);
            const dwf_slice_place from = dwf_place_of_slice(in, self->from[chirality]);
            for (int row = chirality; row < DWF_ROWS; row += 2)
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

dwf_status dwf_import_physical(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(dwf_physical_check(op, out, in));
    dwf_fermion *walls = NULL;
    DWF_TRY(dwf_fermion_create_like(&walls, out));
    copy_slices((slice_copy){.out = walls, .in = in, .to = {0, op->action.ls - 1}});
    dwf_chained workspace = dwf_chained_for(op, DWF_DMINUS);
    const dwf_status status = dwf_chained_apply(&workspace, DWF_DMINUS, false, out, walls);
    workspace.linear.release(&workspace.linear);
    dwf_fermion_destroy(walls);
    return status;
}

dwf_status dwf_export_physical(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(dwf_physical_check(op, in, out));
    copy_slices((slice_copy){.out = out, .in = in, .from = {op->action.ls - 1, 0}});
    return DWF_OK;
}

dwf_status dwf_export_midpoint(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(dwf_physical_check(op, in, out));
    const int ls = op->action.ls;
    DWF_REQUIRE(ls % 2 == 0, "Ls is %d, which is odd and has no midpoint", ls);
    copy_slices((slice_copy){.out = out, .in = in, .from = {ls / 2 - 1, ls / 2}});
    return DWF_OK;
}
