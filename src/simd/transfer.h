/* Sites to and from a host's layout, and from the other precision. */
#include <string.h>

#include "simd/vector.h"

/* Two numbers that move together: a host's real and imaginary part, or our two spins. */
typedef real couple __attribute__((vector_size(2 * sizeof(real)), aligned(sizeof(real))));
typedef other_real other_couple
    __attribute__((vector_size(2 * sizeof(other_real)), aligned(sizeof(other_real))));

INLINE couple couple_load(const void *array, int at, bool is_other)
{
    if (is_other)
        return __builtin_convertvector(*(const other_couple *)((const other_real *)array + at),
                                       couple);
    return *(const couple *)((const real *)array + at);
}

INLINE void couple_store(void *array, int at, couple x, bool is_other)
{
    if (is_other)
        *(other_couple *)((other_real *)array + at) = __builtin_convertvector(x, other_couple);
    else
        *(couple *)((real *)array + at) = x;
}

INLINE void clear_padding(const dwf_format *format, char *site)
{
    if (format->ls < LANES * format->groups)
        memset(site, 0, format->site_bytes);
}

INLINE void transfer_slice(real *ours, int part_step, char *theirs, bool transposed, bool is_other,
                           bool is_import)
{
    const int spin_step = transposed ? 2 : 6, colour_step = transposed ? 8 : 2;
    UNROLLED_FOR (row, DWF_ROWS) {
        const int first_spin = row / 2 * colour_step + row % 2 * 2 * spin_step;
        const int re = 2 * row * part_step, im = re + part_step;
        if (is_import) {
            const couple a = couple_load(theirs, first_spin, is_other);
            const couple b = couple_load(theirs, first_spin + spin_step, is_other);
            couple_store(ours, re, (couple){a[0], b[0]}, false);
            couple_store(ours, im, (couple){a[1], b[1]}, false);
        } else {
            const couple a = couple_load(ours, re, false), b = couple_load(ours, im, false);
            couple_store(theirs, first_spin, (couple){a[0], b[0]}, is_other);
            couple_store(theirs, first_spin + spin_step, (couple){a[1], b[1]}, is_other);
        }
    }
}

INLINE void transfer_site(const dwf_format *format, real *site, const dwf_host_site *host,
                          bool is_import)
{
    const bool is_other = host->is_single != (sizeof(real) == sizeof(float));
    const int groups = format->groups, ls = format->ls;
    for (int lane = 0, s = 0; lane < LANES; lane++)
        for (int group = 0; group < groups && s < ls; group++, s++) {
            const dwf_slice_place place = dwf_place_in_group(LANES, groups, group, lane);
            char *theirs = host->slices[s] + host->offset;
            real *ours = site + place.first;
            if (is_other)
                transfer_slice(ours, place.part_step, theirs, host->transposed, true, is_import);
            else
                transfer_slice(ours, place.part_step, theirs, host->transposed, false, is_import);
        }
}

static void import_site(const dwf_format *format, char *site, const dwf_host_site *host)
{
    clear_padding(format, site);
    transfer_site(format, (real *)site, host, true);
}

static void export_site(const dwf_format *format, const char *site, const dwf_host_site *host)
{
    transfer_site(format, (real *)site, host, false);
}

static void convert(const dwf_run *run, const char *in, const dwf_format *in_format)
{
    const dwf_format *format = run->format;
    for (int64_t site = 0; site < run->sites; site++)
        clear_padding(format, run->out + site * format->site_bytes);
    for (int s = 0; s < format->ls; s++) {
        const dwf_slice_place to = dwf_place_of_slice(format, s);
        const dwf_slice_place from = dwf_place_of_slice(in_format, s);
        for (int64_t site = 0; site < run->sites; site++)
            UNROLLED_FOR (part, 2 * DWF_ROWS)
                couple_store(run->out + site * format->site_bytes, to.first + part * to.part_step,
                             couple_load(in + site * in_format->site_bytes,
                                         from.first + part * from.part_step, true),
                             false);
    }
}
