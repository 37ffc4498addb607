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

INLINE void transfer_slices(const dwf_format *format, real *site, const dwf_host_site *host,
                            bool transposed, bool is_other, bool is_import)
{
    const int groups = format->groups, ls = format->ls;
    char *const *slices = host->slices;
    const int64_t offset = host->offset, offset_ahead = host->offset_ahead;
    const char *ours_ahead = (const char *)site + DWF_TRANSFER_SITES_AHEAD * format->site_bytes;
    for (int group = 0; group < groups; group++) {
        const dwf_slice_place place = dwf_place_in_group(LANES, groups, group, 0);
        real *ours = site + place.first;
        for (int s = group; s < ls;
             s += groups, ours += 2, ours_ahead += DWF_SPINOR_REALS * sizeof(real)) {
            /* The processor follows neither a stream for each slice nor this order within a site.
             */
            prefetch(slices[s] + offset_ahead,
                     DWF_SPINOR_REALS * (is_other ? sizeof(other_real) : sizeof(real)), false);
            if (!is_import)
                prefetch(ours_ahead, DWF_SPINOR_REALS * sizeof(real), false);
            if (place.part_step == VEC_REALS)
                transfer_slice(ours, VEC_REALS, slices[s] + offset, transposed, is_other,
                               is_import);
            else
                transfer_slice(ours, VEC_REALS / 2, slices[s] + offset, transposed, is_other,
                               is_import);
        }
    }
}

INLINE void transfer_site(const dwf_format *format, real *site, const dwf_host_site *host,
                          bool is_import)
{
    const bool is_other = host->is_single != (sizeof(real) == sizeof(float));
    UNROLLED_FOR (kind, 4)
        if (kind == 2 * host->transposed + is_other)
            transfer_slices(format, site, host, kind / 2, kind % 2, is_import);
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

INLINE void convert_slice(const dwf_task *task, int64_t sites, real *out, int out_step,
                          const other_real *in, int in_step)
{
    const int64_t out_site_reals = task->format->groups * GROUP_REALS;
    const int64_t in_site_reals = task->in_format->site_bytes / (int64_t)sizeof *in;
    for (int64_t site = 0; site < sites; site++, out += out_site_reals, in += in_site_reals)
        UNROLLED_FOR (part, 2 * DWF_ROWS)
            couple_store(out, part * out_step, couple_load(in, part * in_step, true), false);
}

static void convert(const dwf_task *task, int64_t first, int64_t sites)
{
    enum { OTHER_VEC_REALS = sizeof(vec) / sizeof(other_real) };
    const dwf_format *format = task->format;
    char *out = site_of(&task->out, first);
    const char *in = site_of(&task->in[0], first);
    for (int64_t site = 0; site < sites; site++)
        clear_padding(format, out + site * format->site_bytes);
    for (int64_t at = 0; at < sites * task->in_format->site_bytes; at += GROUP_BYTES)
        prefetch_ahead(&task->in[0], in + at, GROUP_BYTES);
    for (int s = 0; s < format->ls; s++) {
        const dwf_slice_place to = dwf_place_of_slice(format, s);
        const dwf_slice_place from = dwf_place_of_slice(task->in_format, s);
        UNROLLED_FOR (packed, 4) {
            const int out_step = VEC_REALS >> packed / 2, in_step = OTHER_VEC_REALS >> packed % 2;
            if (to.part_step == out_step && from.part_step == in_step)
                convert_slice(task, sites, (real *)out + to.first, out_step,
                              (const other_real *)in + from.first, in_step);
        }
    }
}
