#include "harness/fields.h"

#include <math.h>
#include <string.h>

#include "comm/transport.h"

bool next_kernel(kernel *k)
{
    if (k->isa == DWF_ISA_DEFAULT) {
        *k = (kernel){DWF_ISA_PORTABLE, DWF_DOUBLE, pool_mark()};
        return true;
    }
    pool_release(k->mark);
    k->precision = k->precision == DWF_DOUBLE ? DWF_SINGLE : DWF_DOUBLE;
    if (k->precision == DWF_SINGLE)
        return true;
    while (k->isa < DWF_ISA_AVX512)
        if (dwf_isa_available(++k->isa))
            return true;
    return false;
}

int next_ls(int ls)
{
    if (ls < 64)
        return ls < 33 ? ls + 1 : (ls / 16 + 1) * 16;
    return ls < DWF_MAX_LS ? 2 * ls : 0;
}

static void destroy_lattice(void *lattice)
{
    dwf_lattice_destroy(lattice);
}

static void destroy_gauge(void *gauge)
{
    dwf_gauge_destroy(gauge);
}

static void destroy_fermion(void *field)
{
    dwf_fermion_destroy(field);
}

dwf_fermion *keep_field(dwf_fermion *field)
{
    return pool_keep(field, destroy_fermion);
}

dwf_lattice *make_lattice(const int dims[4], dwf_lattice_params params)
{
    const int *ranks = params.ranks;
    note(ON_LATTICE,
         "lattice %dx%dx%dx%d, ranks %dx%dx%dx%d, threads %d, isa %d, schedule %d, order %d, "
         "overlap %d, prefetch %d, streaming %d",
         dims[0], dims[1], dims[2], dims[3], ranks[0], ranks[1], ranks[2], ranks[3], params.threads,
         params.isa, params.schedule, params.order, params.overlap, params.prefetch,
         params.streaming);
    memcpy(params.dims, dims, sizeof params.dims);
    dwf_lattice *lattice;
    assert_ok(dwf_lattice_create(&lattice, &params));
    return pool_keep(lattice, destroy_lattice);
}

void read_site(const int x[4], double *values, void *user)
{
    const ref_field *field = user;
    memcpy(values, ref_at(*field, ref_site(field->dims, x), 0),
           sizeof *field->values * field->slices * field->width);
}

void write_site(const int x[4], const double *values, void *user)
{
    const ref_field *field = user;
    memcpy(ref_at(*field, ref_site(field->dims, x), 0), values,
           sizeof *field->values * field->slices * field->width);
}

void load_links(dwf_gauge *gauge, ref_field links)
{
    assert_ok(dwf_gauge_import_sites(gauge, read_site, &links, DWF_CALL_SERIAL));
}

dwf_gauge *make_gauge(dwf_lattice *lattice, ref_field links)
{
    dwf_gauge *gauge;
    assert_ok(dwf_gauge_create(&gauge, lattice));
    load_links(pool_keep(gauge, destroy_gauge), links);
    return gauge;
}

dwf_fermion *make_output(dwf_lattice *lattice, int ls, dwf_precision precision, dwf_parity parity)
{
    dwf_fermion *field;
    assert_ok(dwf_fermion_create(&field, lattice, ls, precision, parity));
    assert_ok(dwf_fermion_scale(keep_field(field), (dwf_complex){NAN, NAN}));
    return field;
}

dwf_fermion *make_output_like(const dwf_fermion *field)
{
    const dwf_fermion_info info = dwf_fermion_describe(field);
    return make_output(info.lattice, info.ls, info.precision, info.parity);
}

dwf_fermion *load(dwf_lattice *lattice, ref_field values, dwf_precision precision,
                  dwf_parity parity)
{
    dwf_fermion *field = make_output(lattice, values.slices, precision, parity);
    assert_ok(dwf_fermion_import_sites(field, read_site, &values, DWF_CALL_SERIAL));
    return field;
}

/* Each rank's array is zero outside its block, so an integer sum joins them bit for bit. */
static ref_field join(dwf_comm *comm, ref_field mine)
{
    assert_ok(dwf_comm_sum(comm, (int64_t *)mine.values, 2 * mine.count));
    return mine;
}

ref_field fetch(const dwf_fermion *field)
{
    const dwf_fermion_info info = dwf_fermion_describe(field);
    const dwf_lattice_info lattice = dwf_lattice_describe(info.lattice);
    ref_field values = ref_zero(lattice.dims, info.ls, REF_SPINOR);
    assert_ok(dwf_fermion_export_sites(field, write_site, &values, DWF_CALL_SERIAL));
    return join(lattice.comm, values);
}

ref_field fetch_links(const dwf_gauge *gauge)
{
    const dwf_lattice_info lattice = dwf_lattice_describe(dwf_gauge_lattice(gauge));
    ref_field links = ref_zero(lattice.dims, 4, REF_LINK);
    assert_ok(dwf_gauge_export_sites(gauge, write_site, &links, DWF_CALL_SERIAL));
    return join(lattice.comm, links);
}

bool same_bits(ref_field a, ref_field b)
{
    return a.count == b.count &&
           memcmp((void *)a.values, (void *)b.values, a.count * sizeof *a.values) == 0;
}
