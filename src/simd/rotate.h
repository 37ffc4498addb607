/* A colour matrix for each site, applied to all its spins and slices. */
#include "simd/spin.h"

INLINE void rotate_chunk(real *out, const real *in, const real matrix[3][3][2], bool streams,
                         bool packed)
{
    const chunk_form form = {.packed = packed};
    UNROLLED_FOR (chirality, 2) {
        half_spinor h;
        product w;
        UNROLLED_FOR (c, 3)
            h.reals[c] = cvec_load(in, 2 * c + chirality, packed);
        UNROLLED_FOR (turn, 9 / ROWS_AT_ONCE)
            multiply_column(&w, (const char *)matrix, turn / 3, turn % 3, &h, form);
        UNROLLED_FOR (c, 3)
            cvec_store(out, 2 * c + chirality, w.reals[c], streams, packed);
    }
}

static void rotate(const dwf_task *task, int64_t first, int64_t sites)
{
    const int groups = task->format->groups;
    const bool is_adjoint = task->rotation.is_adjoint;
    real *out = site_of(&task->out, first);
    const real *in = site_of(&task->in[0], first);
    for (int64_t site = 0; site < sites; site++) {
        const dwf_complex *given = task->rotation.matrices + 9 * (first + site);
        real matrix[3][3][2];
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++) {
                const dwf_complex element = given[is_adjoint ? 3 * j + i : 3 * i + j];
                matrix[i][j][0] = (real)element.re;
                matrix[i][j][1] = (real)(is_adjoint ? -element.im : element.im);
            }
        for (int group = 0; group < groups; group += 2) {
            const int64_t at = (site * groups + group) * GROUP_REALS;
            prefetch_ahead(&task->in[0], in + at, 2 * GROUP_BYTES);
            if (group + 1 < groups)
                rotate_chunk(out + at, in + at, matrix, task->streams, false);
            else
                rotate_chunk(out + at, in + at, matrix, task->streams, true);
        }
    }
}
