#include "reference/field.h"

#include "common/fixture.h"

int64_t ref_site(const int dims[4], const int x[4])
{
    int64_t site = 0;
    for (int mu = 3; mu >= 0; mu--)
        site = site * dims[mu] + x[mu];
    return site;
}

int ref_coord(const int dims[4], int64_t site, int mu)
{
    for (int nu = 0; nu < mu; nu++)
        site /= dims[nu];
    return (int)(site % dims[mu]);
}

void ref_coords(const int dims[4], int64_t site, int x[4])
{
    for (int mu = 0; mu < 4; mu++)
        x[mu] = ref_coord(dims, site, mu);
}

int64_t ref_neighbour(const int dims[4], int64_t site, int mu, int step)
{
    int x[4];
    ref_coords(dims, site, x);
    x[mu] = (x[mu] + step + dims[mu]) % dims[mu];
    return ref_site(dims, x);
}

dwf_parity ref_parity(const int dims[4], int64_t site)
{
    int x[4];
    ref_coords(dims, site, x);
    return (x[0] + x[1] + x[2] + x[3]) % 2 ? DWF_ODD : DWF_EVEN;
}

ref_field ref_zero(const int dims[4], int slices, int width)
{
    ref_field field = {.slices = slices, .width = width, .sites = 1};
    for (int mu = 0; mu < 4; mu++) {
        field.dims[mu] = dims[mu];
        field.sites *= dims[mu];
    }
    field.count = field.sites * slices * width;
    field.values = pool_allocate(field.count, sizeof *field.values);
    return field;
}

ref_field ref_zero_like(ref_field field)
{
    return ref_zero(field.dims, field.slices, field.width);
}

ref_field ref_fermion(const int dims[4], int ls, uint64_t seed)
{
    const ref_field field = ref_zero(dims, ls, REF_SPINOR);
    for (int64_t n = 0; n < field.sites; n++)
        for (int s = 0; s < ls; s++)
            for (int i = 0; i < REF_SPINOR; i++)
                ref_at(field, n, s)[i] = fixture_fermion(seed, n, ls, s, i / 3, i % 3, 0) +
                                         fixture_fermion(seed, n, ls, s, i / 3, i % 3, 1) * I;
    return field;
}

ref_field ref_links(const int dims[4], uint64_t seed, double eps)
{
    const ref_field links = ref_zero(dims, 4, REF_LINK);
    for (int64_t n = 0; n < links.sites; n++)
        for (int mu = 0; mu < 4; mu++)
            fixture_link(seed, eps, n, mu, (double(*)[3][2])ref_at(links, n, mu));
    return links;
}

ref_field ref_point(const int dims[4], int ls, int spin)
{
    const ref_field field = ref_zero(dims, ls, REF_SPINOR);
    field.values[(ptrdiff_t)3 * spin] = 1;
    return field;
}

ref_field ref_scale(double complex a, ref_field x)
{
    return ref_axpy(ref_zero_like(x), a, x);
}

ref_field ref_axpy(ref_field y, double complex a, ref_field x)
{
    const ref_field out = ref_zero_like(y);
    for (int64_t i = 0; i < out.count; i++)
        out.values[i] = y.values[i] + a * x.values[i];
    return out;
}

static void copy_site(ref_field out, ref_field in, int64_t site)
{
    for (int i = 0; i < in.slices * in.width; i++)
        ref_at(out, site, 0)[i] = ref_at(in, site, 0)[i];
}

ref_field ref_restrict(ref_field x, dwf_parity parity)
{
    const ref_field out = ref_zero_like(x);
    for (int64_t n = 0; n < x.sites; n++)
        if (parity == DWF_WHOLE || ref_parity(x.dims, n) == parity)
            copy_site(out, x, n);
    return out;
}

ref_field ref_time_slice(ref_field x, int t)
{
    const ref_field out = ref_zero((int[]){x.dims[0], x.dims[1], x.dims[2], 1}, x.slices, x.width);
    for (int64_t i = 0; i < out.count; i++)
        out.values[i] = x.values[t * out.count + i];
    return out;
}

ref_field ref_column(ref_field x, int s)
{
    const ref_field out = ref_zero(x.dims, 1, x.width);
    for (int64_t n = 0; n < x.sites; n++)
        for (int i = 0; i < x.width; i++)
            ref_at(out, n, 0)[i] = ref_at(x, n, s)[i];
    return out;
}

ref_field ref_round(ref_field x, dwf_precision precision)
{
    const ref_field out = ref_zero_like(x);
    for (int64_t i = 0; i < x.count; i++)
        out.values[i] = precision == DWF_SINGLE ? (float complex)x.values[i] : x.values[i];
    return out;
}

double complex ref_dot(ref_field x, ref_field y)
{
    long double complex dot = 0;
    for (int64_t i = 0; i < x.count; i++)
        dot += conj(x.values[i]) * y.values[i];
    return (double complex)dot;
}

double ref_norm(ref_field x)
{
    long double norm2 = 0;
    for (int64_t i = 0; i < x.count; i++) {
        const long double re = creal(x.values[i]), im = cimag(x.values[i]);
        norm2 += re * re + im * im;
    }
    return (double)sqrtl(norm2);
}
