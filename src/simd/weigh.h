/* out = w x + y, where w is one complex number for each slice and chirality.
 *
 * The table has a cvec for each chunk and chirality. That of a packed chunk has the real parts in
 * both halves of `re`, and the imaginary parts in `im`, negated in its low half. */
#include "simd/vector.h"

static void tabulate_weights(const dwf_format *format, char *table,
                             const double complex *const weights[2])
{
    const int groups = format->groups;
    real *next = (real *)table;
    for (int group = 0; group < groups; group += 2)
        for (int chirality = 0; chirality < 2; chirality++, next += 2 * VEC_REALS)
            for (int i = 0; i < VEC_REALS; i++) {
                const bool packed = group + 1 == groups, is_high = i >= VEC_REALS / 2;
                const int s = i / 2 % LANES * groups + group + (is_high && !packed);
                const double complex w = s < format->ls ? weights[chirality][s] : 0;
                next[i] = (real)creal(w);
                next[VEC_REALS + i] = (real)(packed && !is_high ? -cimag(w) : cimag(w));
            }
}

INLINE cvec weighed_row(cvec w, cvec x, const real *y, int row, bool packed)
{
    cvec sum = {vec_mul(w.re, x.re), vec_mul(w.re, x.im)};
    if (y) {
        const cvec added = cvec_load(y, row, packed);
        sum = (cvec){vec_fma(w.re, x.re, added.re), vec_fma(w.re, x.im, added.im)};
    }
    if (packed)
        return (cvec){vec_fma(w.im, vec_swap_halves(x.re), sum.re), sum.im};
    return (cvec){vec_fnma(w.im, x.im, sum.re), vec_fma(w.im, x.re, sum.im)};
}

INLINE void weigh_chunk(real *out, const real *table, const real *x, const real *y, bool streams,
                        bool packed)
{
    const cvec w[2] = {cvec_load(table, 0, false), cvec_load(table, 1, false)};
    UNROLLED_FOR (row, DWF_ROWS)
        cvec_store(out, row, weighed_row(w[row % 2], cvec_load(x, row, packed), y, row, packed),
                   streams, packed);
}

INLINE void weigh_sites(const dwf_task *task, int64_t first, int64_t sites, bool streams)
{
    const int groups = task->format->groups;
    real *out = site_of(&task->out, first);
    const real *x = site_of(&task->in[0], first);
    const real *y = task->count > 1 ? site_of(&task->in[1], first) : NULL;
    for (int64_t site = 0; site < sites; site++)
        for (int group = 0; group < groups; group += 2) {
            const int64_t at = (site * groups + group) * GROUP_REALS;
            const real *w = (const real *)task->weights + 2 * group * VEC_REALS;
            prefetch_ahead(&task->out, out + at, 2 * GROUP_BYTES);
            prefetch_ahead(&task->in[0], x + at, 2 * GROUP_BYTES);
            if (y)
                prefetch_ahead(&task->in[1], y + at, 2 * GROUP_BYTES);
            if (group + 1 < groups)
                weigh_chunk(out + at, w, x + at, y ? y + at : NULL, streams, false);
            else
                weigh_chunk(out + at, w, x + at, y ? y + at : NULL, streams, true);
        }
}

static void weigh(const dwf_task *task, int64_t first, int64_t sites)
{
    if (task->streams)
        weigh_sites(task, first, sites, true);
    else
        weigh_sites(task, first, sites, false);
}
