/* openQCD and DDalphaAMG have the same header and the same size, and differ in the links' order.
 *
 * openQCD: extents T X Y Z. A record for each odd site, with t slowest and z fastest, holds
 * U_mu(n) and U_mu(n - mu) for mu = t, x, y, z.
 * DDalphaAMG: extents T Z Y X. A record for each site, with x fastest, holds mu = t, z, y, x. */
#include "io/openqcd.h"

#include "core/status.h"
#include "io/bytes.h"
#include "lattice/su3.h"

enum { HEADER_BYTES = 24, LINK_REALS = 18, ODD_SITE_REALS = 8 * LINK_REALS };

/* The axes from the fastest to the slowest. */
static const int openqcd_axes[4] = {2, 1, 0, 3};

static int64_t openqcd_record(const int dims[4], const int x[4])
{
    int64_t number = 0;
    for (int i = 3; i >= 0; i--)
        number = number * dims[openqcd_axes[i]] + x[openqcd_axes[i]];
    return number / 2;
}

/* Of U_mu(n) in a record. U_mu(n - mu) comes next. */
static int openqcd_place(int mu)
{
    return 2 * ((mu + 1) % 4);
}

static bool is_odd(const int x[4])
{
    return (x[0] + x[1] + x[2] + x[3]) & 1;
}

static void step(const int dims[4], int x[4], int mu, int length)
{
    x[mu] = dwf_wrap(x[mu] + length, dims[mu]);
}

/* A rank's items are its block and, where there is another rank, the next slice up each axis. */
static int item_extent(const dwf_geometry *geometry, int mu)
{
    return geometry->local[mu] + (geometry->ranks[mu] > 1);
}

static void item_coords(const dwf_geometry *geometry, int64_t item, int x[4])
{
    for (int i = 0; i < 4; i++) {
        const int mu = openqcd_axes[i], extent = item_extent(geometry, mu);
        x[mu] = (geometry->origin[mu] + (int)(item % extent)) % geometry->dims[mu];
        item /= extent;
    }
}

static int64_t locate_odd_site(const void *context, int64_t item)
{
    const dwf_geometry *geometry = &((const dwf_gauge *)context)->lattice->geometry;
    int x[4];
    item_coords(geometry, item, x);
    return is_odd(x) ? openqcd_record(geometry->dims, x) : -1;
}

static bool store_odd_site(const void *context, int64_t item, const double *values)
{
    const dwf_gauge *gauge = context;
    const dwf_geometry *geometry = &gauge->lattice->geometry;
    int x[4];
    item_coords(geometry, item, x);
    for (int mu = 0; mu < 4; mu++)
        for (int back = 0; back < 2; back++) {
            int y[4] = {x[0], x[1], x[2], x[3]};
            step(geometry->dims, y, mu, -back);
            const int64_t site = dwf_local_site(geometry, y);
            if (site >= 0)
                memcpy(&gauge->links[site][mu], values + LINK_REALS * (openqcd_place(mu) + back),
                       sizeof(dwf_link));
        }
    return dwf_local_site(geometry, x) >= 0;
}

static bool store_reversed_site(const void *context, int64_t site, const double *values)
{
    const dwf_gauge *gauge = context;
    for (int mu = 0; mu < 4; mu++)
        memcpy(&gauge->links[site][mu], values + LINK_REALS * (3 - mu), sizeof(dwf_link));
    return true;
}

void dwf_openqcd_prepare(dwf_payload *payload, dwf_file_format format, const dwf_gauge *gauge)
{
    payload->context = gauge;
    payload->store = store_reversed_site;
    if (format == DWF_FORMAT_DDALPHAAMG)
        return;
    payload->store = store_odd_site;
    payload->locate = locate_odd_site;
    payload->reals = ODD_SITE_REALS;
    payload->items = 1;
    for (int mu = 0; mu < 4; mu++)
        payload->items *= item_extent(&gauge->lattice->geometry, mu);
}

/* One way to read the file, and the plaquettes that it has given so far. */
typedef struct reading {
    dwf_file_format format;
    int dims[4];
    double sum;
} reading;

/* U_mu(x + nu), or U_mu(x) if nu = mu. x86 has the file's byte order. */
static dwf_status read_link(const dwf_file *file, const reading *way, const int x[4], int mu,
                            int nu, dwf_link *link)
{
    int y[4] = {x[0], x[1], x[2], x[3]};
    step(way->dims, y, nu, nu != mu);
    int64_t number = 4 * dwf_site_number(way->dims, y) + 3 - mu;
    if (way->format == DWF_FORMAT_OPENQCD) {
        const int back = !is_odd(y);
        step(way->dims, y, mu, back);
        number = 8 * openqcd_record(way->dims, y) + openqcd_place(mu) + back;
    }
    return dwf_file_read(file, HEADER_BYTES + number * (int)sizeof *link, link, sizeof *link);
}

static dwf_status add_plaquettes(const dwf_file *file, reading *way, int64_t site)
{
    int x[4];
    dwf_site_coords(way->dims, site, x);
    dwf_link links[4][4];
    for (int i = 0; i < 16; i++)
        DWF_TRY(read_link(file, way, x, i / 4, i % 4, &links[i / 4][i % 4]));
    for (int mu = 0; mu < 4; mu++)
        for (int nu = 0; nu < mu; nu++) {
            const dwf_link there =
                dwf_link_product(&links[mu][mu], DWF_PLAIN, &links[nu][mu], DWF_PLAIN);
            const dwf_link back =
                dwf_link_product(&links[nu][nu], DWF_PLAIN, &links[mu][nu], DWF_PLAIN);
            way->sum += dwf_link_dot(&there, &back) / 18;
        }
    return DWF_OK;
}

/* Only the plaquette tells the two apart. A sample of scattered sites settles it, unless the links
 * are random or all alike. Then every site is needed, or if the lattice is the same either way,
 * the choice is left to the full read. */
static dwf_status tell_apart(dwf_input *input)
{
    enum { SAMPLE = 256 };
    const int64_t stride = 2654435761; /* a prime, so that every site comes once */
    const double clear_gap = 0.1;      /* twelve standard errors of a sample of random links */
    dwf_header *header = &input->header;
    const int *dims = header->info.dims;
    reading ways[2] = {{DWF_FORMAT_OPENQCD, {dims[0], dims[1], dims[2], dims[3]}, 0},
                       {DWF_FORMAT_DDALPHAAMG, {dims[2], dims[1], dims[0], dims[3]}, 0}};
    const int64_t sites = dwf_header_sites(header);
    int64_t count = 0;
    for (int64_t site = 0; count < sites; site = (site + stride) % sites, count++) {
        if (count == SAMPLE && fabs(ways[0].sum - ways[1].sum) > clear_gap * SAMPLE)
            break;
        if (count == SAMPLE && dims[0] == dims[2]) {
            header->format_is_a_guess = true;
            return DWF_OK;
        }
        DWF_TRY(add_plaquettes(&input->file, &ways[0], site));
        DWF_TRY(add_plaquettes(&input->file, &ways[1], site));
    }
    const double stated = header->info.plaquette * (double)count;
    const reading *closer = &ways[fabs(ways[1].sum - stated) < fabs(ways[0].sum - stated)];
    header->info.format = closer->format;
    memcpy(header->info.dims, closer->dims, sizeof closer->dims);
    return DWF_OK;
}

static int64_t stated_extent(dwf_span start, int mu)
{
    return dwf_get32(start.begin + 4 * ((mu + 1) % 4), false);
}

bool dwf_is_openqcd(dwf_span start)
{
    /* Beyond DWF_MAX_EXTENT, so that too large a lattice is refused as such; and below any text. */
    const int64_t plausible = 1 << 24;
    if (start.end - start.begin < HEADER_BYTES)
        return false;
    for (int mu = 0; mu < 4; mu++) {
        const int64_t extent = stated_extent(start, mu);
        if (extent < 2 || extent > plausible || extent % 2)
            return false;
    }
    return true;
}

dwf_status dwf_parse_openqcd(dwf_input *input, dwf_span start)
{
    dwf_header *header = &input->header;
    header->info.format = DWF_FORMAT_OPENQCD;
    header->data_offset = HEADER_BYTES;
    for (int mu = 0; mu < 4; mu++)
        DWF_TRY(dwf_header_set_extent(header, mu, stated_extent(start, mu)));
    if (dwf_header_check_size(header, header->info.bytes - HEADER_BYTES) != DWF_OK)
        return DWF_FAIL(DWF_ERROR_FORMAT, "it starts like an exported openQCD file, but has the %s",
                        dwf_error_message());
    header->info.plaquette = dwf_get_real(start.begin + 16, DWF_DOUBLE, false) / 3;
    if (!isfinite(header->info.plaquette))
        return DWF_FAIL(DWF_ERROR_FORMAT, "the header's plaquette is not a number");
    return tell_apart(input);
}
