/* Import and export in every host layout, at any alignment, and through callbacks. On two ranks the
 * second block starts on an odd site. */
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#include "harness/fields.h"

static const int dims[] = {4, 2, 4, 6};
static const double untouched = 777;

/* The links, or a fermion field. */
typedef struct subject {
    dwf_gauge *gauge;
    dwf_fermion *fermion;
    dwf_lattice_info lattice;
    dwf_precision precision;
    dwf_parity parity;
    ref_field values;
} subject;

static void for_all_subjects(void (*check)(const subject *))
{
    const int lengths[] = {[DWF_EVEN] = 1, [DWF_ODD] = 8, [DWF_WHOLE] = 5};
    for (kernel k = {0}; next_kernel(&k);) {
        dwf_lattice *lattice = make_lattice(
            dims, (dwf_lattice_params){
                      .comm = test_comm(), .ranks = {1, 1, 1, 0}, .isa = k.isa, .threads = 2});
        const dwf_lattice_info info = dwf_lattice_describe(lattice);
        for (dwf_parity parity = DWF_EVEN; parity <= DWF_WHOLE; parity++)
            check(&(subject){NULL, make_output(lattice, lengths[parity], k.precision, parity), info,
                             k.precision, parity,
                             ref_restrict(ref_fermion(dims, lengths[parity], 1), parity)});
        if (k.isa == DWF_ISA_PORTABLE && k.precision == DWF_DOUBLE)
            check(&(subject){make_gauge(lattice, ref_links(dims, 1, 0)), NULL, info, DWF_DOUBLE,
                             DWF_WHOLE, ref_links(dims, 1, 0.4)});
    }
}

static ref_field contents(const subject *s)
{
    return s->gauge ? fetch_links(s->gauge) : fetch(s->fermion);
}

static void spoil(const subject *s)
{
    if (s->gauge)
        load_links(s->gauge, ref_zero_like(s->values));
    else
        assert_ok(dwf_fermion_scale(s->fermion, (dwf_complex){untouched, 0}));
}

/* A host's array, which starts one real past a 64-byte boundary. */
typedef struct host {
    dwf_layout layout;
    int64_t reals, site_stride, slice_stride;
    size_t real_bytes;
    char *array;
    void *pointers[8], *data;
} host;

static void put(const host *h, int64_t index, double value)
{
    if (h->layout.precision == DWF_SINGLE)
        ((float *)h->array)[index] = (float)value;
    else
        ((double *)h->array)[index] = value;
}

static host *make_host(const subject *s, dwf_layout layout)
{
    const int64_t sites = s->lattice.local_sites / (layout.sites == DWF_SITES_ONE_PARITY ? 2 : 1);
    const int slices = s->values.slices, reals = 2 * s->values.width;
    const int64_t strides[][2] = {[DWF_SLICES_INNER] = {slices * reals, reals},
                                  [DWF_SLICES_OUTER] = {reals, sites * reals},
                                  [DWF_SLICES_POINTERS] = {reals, sites * reals + 3},
                                  [DWF_SLICES_STRIDED] = {slices * (reals + 1) + 5, reals + 1}};
    host *h = pool_allocate(1, sizeof *h);
    *h = (host){.layout = layout,
                .site_stride = strides[layout.slices][0],
                .slice_stride = strides[layout.slices][1],
                .real_bytes = layout.precision == DWF_SINGLE ? sizeof(float) : sizeof(double)};
    h->reals = sites * h->site_stride + slices * h->slice_stride;
    char *memory = pool_allocate(h->reals + 64, h->real_bytes);
    h->array = memory + 64 - (uintptr_t)memory % 64 + h->real_bytes;
    for (int64_t i = 0; i < h->reals; i++)
        put(h, i, untouched);
    for (int slice = 0; slice < slices; slice++)
        h->pointers[slice] = h->array + slice * h->slice_stride * h->real_bytes;
    h->data = layout.slices == DWF_SLICES_POINTERS ? (void *)h->pointers : h->array;
    if (layout.slices == DWF_SLICES_STRIDED) {
        h->layout.site_stride = h->site_stride;
        h->layout.slice_stride = h->slice_stride;
    }
    return h;
}

static int64_t host_site(const dwf_layout *layout, int64_t n, dwf_parity parity, int64_t volume)
{
    switch (layout->sites) {
    case DWF_SITES_LEXICOGRAPHIC: return n;
    case DWF_SITES_EVEN_ODD: return n / 2 + (parity == DWF_ODD) * volume / 2;
    case DWF_SITES_ODD_EVEN: return n / 2 + (parity == DWF_EVEN) * volume / 2;
    case DWF_SITES_ONE_PARITY: return n / 2;
    case DWF_SITES_TABLE: break;
    }
    return layout->site_table[n];
}

static int64_t global_site(const subject *s, int64_t local)
{
    int x[4];
    ref_coords(s->lattice.local_dims, local, x);
    for (int mu = 0; mu < 4; mu++)
        x[mu] += s->lattice.origin[mu];
    return ref_site(dims, x);
}

static void fill_host(const host *h, const subject *s, ref_field values)
{
    const int rows = values.width / 3;
    for (int64_t n = 0; n < s->lattice.local_sites; n++) {
        const int64_t global = global_site(s, n);
        const dwf_parity parity = ref_parity(dims, global);
        if (s->parity != DWF_WHOLE && s->parity != parity)
            continue;
        const int64_t site = host_site(&h->layout, n, parity, s->lattice.local_sites);
        for (int slice = 0; slice < values.slices; slice++)
            for (int i = 0; i < values.width; i++) {
                const int element = h->layout.transposed ? i % 3 * rows + i / 3 : i;
                const int64_t at = site * h->site_stride + slice * h->slice_stride + 2 * element;
                put(h, at, creal(ref_at(values, global, slice)[i]));
                put(h, at + 1, cimag(ref_at(values, global, slice)[i]));
            }
    }
}

static void check_layout(const subject *s, dwf_layout layout, bool pass_null)
{
    const size_t mark = pool_mark();
    note(ON_CALL, "links %d, precision %d, parity %d; host precision %d, sites %d, slices %d%s",
         s->gauge != NULL, s->precision, s->parity, layout.precision, layout.sites, layout.slices,
         layout.transposed ? ", transposed" : "");
    const ref_field rounded = ref_round(ref_round(s->values, layout.precision), s->precision);
    const host *given = make_host(s, layout), *got = make_host(s, layout);
    const dwf_layout *passed = pass_null ? NULL : &given->layout;
    fill_host(given, s, s->values);
    spoil(s);
    assert_ok(s->gauge ? dwf_gauge_import(s->gauge, passed, given->data)
                       : dwf_fermion_import(s->fermion, passed, given->data));
    assert_that(same_bits(contents(s), rounded));
    assert_ok(s->gauge ? dwf_gauge_export(s->gauge, passed, got->data)
                       : dwf_fermion_export(s->fermion, passed, got->data));
    fill_host(given, s, rounded);
    assert_that(memcmp(got->array, given->array, got->reals * got->real_bytes) == 0);
    pool_release(mark);
}

static void check_layouts(const subject *s)
{
    int64_t *table = pool_allocate(s->lattice.local_sites, sizeof *table);
    for (int64_t n = 0; n < s->lattice.local_sites; n++)
        table[n] = (7 * n + 3) % s->lattice.local_sites;
    check_layout(s, (dwf_layout){0}, true);
    for (int choice = 0; choice < 2 * 2 * 4 * 5; choice++) {
        dwf_layout layout = {.precision = choice % 2,
                             .transposed = choice / 2 % 2,
                             .slices = choice / 4 % 4,
                             .sites = choice / 16};
        layout.site_table = layout.sites == DWF_SITES_TABLE ? table : NULL;
        if (layout.sites != DWF_SITES_ONE_PARITY || s->parity != DWF_WHOLE)
            check_layout(s, layout, false);
    }
}

DEFINE_TEST(every_layout_is_read_and_written_exactly)
{
    for_all_subjects(check_layouts);
}

typedef struct visitor {
    ref_field values;
    atomic_int calls, calls_off_master, calls_out_of_order;
    _Atomic int64_t last_site;
} visitor;

static void visit(visitor *v, const int x[4])
{
    const int64_t site = ref_site(dims, x);
    v->calls++;
    v->calls_off_master += omp_get_thread_num() != 0;
    v->calls_out_of_order += site < atomic_exchange(&v->last_site, site);
}

static void source(const int x[4], double *values, void *user)
{
    visit(user, x);
    read_site(x, values, &((visitor *)user)->values);
}

static void sink(const int x[4], const double *values, void *user)
{
    visit(user, x);
    write_site(x, values, &((visitor *)user)->values);
}

static void check_visits(const subject *s, const visitor *v, dwf_calling calling)
{
    assert_that(v->calls == s->lattice.local_sites / (s->parity == DWF_WHOLE ? 1 : 2));
    assert_that(calling == DWF_CALL_THREADED || (!v->calls_off_master && !v->calls_out_of_order));
}

static void check_callbacks(const subject *s)
{
    const ref_field rounded = ref_round(s->values, s->precision);
    for (dwf_calling calling = DWF_CALL_SERIAL; calling <= DWF_CALL_THREADED; calling++) {
        visitor in = {.values = s->values}, out = {.values = ref_zero_like(s->values)};
        spoil(s);
        assert_ok(s->gauge ? dwf_gauge_import_sites(s->gauge, source, &in, calling)
                           : dwf_fermion_import_sites(s->fermion, source, &in, calling));
        check_visits(s, &in, calling);
        assert_ok(s->gauge ? dwf_gauge_export_sites(s->gauge, sink, &out, calling)
                           : dwf_fermion_export_sites(s->fermion, sink, &out, calling));
        check_visits(s, &out, calling);
        for (int t = 0; t < s->lattice.local_dims[3]; t++)
            assert_that(same_bits(ref_time_slice(out.values, s->lattice.origin[3] + t),
                                  ref_time_slice(rounded, s->lattice.origin[3] + t)));
    }
}

DEFINE_TEST(callbacks_see_each_site_once)
{
    for_all_subjects(check_callbacks);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(every_layout_is_read_and_written_exactly),
                                       TEST(callbacks_see_each_site_once)};
    return RUN_TESTS(tests, argc, argv);
}
