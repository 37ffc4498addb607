/* The hop, and the projection of faces.
 *
 * In 2x2 blocks gamma_mu = [0, e; e^+, 0], and e = i^power T, where T may swap the two spins and
 * then negate the second. For (1 + sign gamma_mu) psi the upper half is h = upper + sign e lower,
 * and the lower half is sign e^+ h. */
#include "simd/vector.h"

INLINE bool axis_swaps_spins(int mu)
{
    return mu < 2;
}

INLINE bool axis_negates_second_spin(int mu)
{
    return mu == 1 || mu == 2;
}

/* The power of i in sign e. H has sign -1 on forward legs. */
INLINE int leg_power(int leg)
{
    static const int powers[4] = {1, 2, 1, 0};
    return powers[dwf_leg_axis(leg)] + (dwf_leg_is_forward(leg) ? 2 : 0);
}

INLINE cvec project_colour(const real *chunk, int colour, int leg, bool packed)
{
    const int mu = dwf_leg_axis(leg);
    const cvec lower = cvec_load(chunk, 2 * colour + 1, packed);
    return cvec_add(cvec_load(chunk, 2 * colour, packed),
                    axis_swaps_spins(mu) ? cvec_swap_spins(lower) : lower, leg_power(leg),
                    axis_negates_second_spin(mu), packed);
}

enum { LINKS_BYTES = DWF_LEGS * DWF_LINK_REALS * sizeof(real), LINK_STEPS_FURTHER = 2 };

/* One chunk of one output site. H^+ is H with each projector moved to the opposite leg, so for the
 * adjoint the even legs take the next leg's neighbour and link, and the odd ones the previous. */
typedef struct chunk {
    const dwf_hop_plan *plan;
    int64_t index, site_bytes, offset;
    bool has_halo, prefetches, packed;
    int stream_count;
} chunk;

INLINE void prefetch_third(const char *start, int bytes, int third)
{
    UNROLLED_FOR (line, bytes / 3 / CACHE_LINE)
        __builtin_prefetch(start + third * bytes / 3 + line * CACHE_LINE);
}

/* Prefetches are spread between the 24 row multiplications of a chunk, never bunched. */
INLINE void prefetch_for_row(chunk at, const char *const cold[DWF_COLD_LEGS], int turn)
{
    const dwf_hop_plan *plan = at.plan;
    const int chunk_bytes = (at.packed ? 1 : 2) * GROUP_BYTES;
    const int64_t ahead = at.index + plan->steps_ahead;
    if (turn * chunk_bytes / 24 % CACHE_LINE == 0)
        UNROLLED_FOR (k, DWF_COLD_LEGS)
            __builtin_prefetch(cold[k] + turn * chunk_bytes / 24);
    if (turn % 8 == 1 && at.offset == 0)
        prefetch_third(opaque(plan->links + (ahead + LINK_STEPS_FURTHER) * LINKS_BYTES),
                       LINKS_BYTES, turn / 8);
    if (turn % 2 == 1 && turn / 2 % 4 < at.stream_count) {
        const dwf_stream *stream = &plan->streams[turn / 2 % 4];
        prefetch_third(opaque(stream->start + ahead * stream->site_bytes + at.offset), chunk_bytes,
                       turn / 8);
    }
}

INLINE void half_spinor(cvec h[3], chunk at, int64_t from, int leg)
{
    if (at.has_halo && from < 0) {
        const char *ghost = opaque(at.plan->halo + (~from * at.site_bytes + at.offset) / 2);
        UNROLLED_FOR (c, 3)
            h[c] = cvec_load((const real *)ghost, c, at.packed);
        return;
    }
    const char *neighbour = opaque(at.plan->in + at.offset + from * at.site_bytes);
    UNROLLED_FOR (c, 3)
        h[c] = project_colour((const real *)neighbour, c, leg, at.packed);
}

INLINE void hop_chunk(real *out, chunk at, bool streams)
{
    const dwf_hop_plan *plan = at.plan;
    const bool packed = at.packed;
    const int trade = plan->is_adjoint;
    const char *cold[DWF_COLD_LEGS], *links[2];
    const int32_t *neighbours[2];
    UNROLLED_FOR (k, DWF_COLD_LEGS)
        cold[k] = opaque(plan->in + at.offset +
                         plan->steps[at.index + plan->steps_ahead].cold[k] * at.site_bytes);
    UNROLLED_FOR (odd, 2) {
        const int shift = odd ? -trade : trade;
        neighbours[odd] = plan->steps[at.index].neighbour + shift;
        links[odd] =
            opaque(plan->links + at.index * LINKS_BYTES + shift * (LINKS_BYTES / DWF_LEGS));
    }

    /* `lower` is kept multiplied by the current axis's T, so that it is turned once for each axis
     * and not for each leg; and negated until y, which is what the turn from z to y leaves. */
    cvec upper[3], lower[3];
    UNROLLED_FOR (leg, DWF_LEGS) {
        const int mu = dwf_leg_axis(leg), power = (mu < 2 ? 8 : 10) - leg_power(leg);
        const real(*link)[3][2] = (const real(*)[3][2])links[leg % 2] + 3 * leg;
        cvec h[3];
        half_spinor(h, at, neighbours[leg % 2][leg], leg);
        UNROLLED_FOR (c, 3) {
            if (at.prefetches)
                prefetch_for_row(at, cold, 3 * leg + c);
            const cvec w = cvec_row_times(link[c], h, packed);
            if (leg > 0 && dwf_leg_is_forward(leg))
                lower[c] = mu == 1 ? cvec_swap_spins(lower[c]) : cvec_negate_second_spin(lower[c]);
            upper[c] = cvec_settled(leg ? cvec_add(upper[c], w, 0, false, packed) : w, packed);
            lower[c] = cvec_settled(leg ? cvec_add(lower[c], w, power, false, packed) : w, packed);
        }
        __asm__ volatile("" ::: "memory"); /* keeps the compiler from mixing legs and spilling */
    }

    UNROLLED_FOR (c, 3)
        lower[c] = cvec_swap_spins(lower[c]);
    if (streams)
        UNROLLED_FOR (row, DWF_ROWS)
            cvec_store(out, row, (row % 2 ? lower : upper)[row / 2], true, packed);
    else
        UNROLLED_FOR (row, DWF_ROWS)
            cvec_store(out, row, (row % 2 ? lower : upper)[row / 2], false, packed);
}

INLINE void hop_sites(const dwf_run *run, const dwf_hop_plan *plan, int64_t first, bool has_halo,
                      bool prefetches, int stream_count)
{
    chunk at = {plan, first, run->format->site_bytes, 0, has_halo, prefetches, false, stream_count};
    char *out = run->out;
    for (; at.index < first + run->sites; at.index++, out += at.site_bytes) {
        at.packed = false;
        for (at.offset = 0; at.offset + GROUP_BYTES < at.site_bytes; at.offset += 2 * GROUP_BYTES)
            hop_chunk((real *)opaque(out + at.offset), at, run->streams);
        at.packed = true;
        if (at.offset < at.site_bytes)
            hop_chunk((real *)opaque(out + at.offset), at, run->streams);
    }
}

static void hop(const dwf_run *run, const dwf_hop_plan *plan, int64_t first)
{
    if (plan->halo)
        hop_sites(run, plan, first, true, true, plan->stream_count);
    else if (plan->steps_ahead == 0)
        hop_sites(run, plan, first, false, false, 0);
    else
        hop_sites(run, plan, first, false, true, plan->stream_count);
}

INLINE void project_chunk(char *out, const char *in, const char *ahead, int leg, bool packed)
{
    UNROLLED_FOR (c, 3) {
        prefetch_third(ahead, (packed ? 1 : 2) * GROUP_BYTES, c);
        cvec_store((real *)out, c, project_colour((const real *)in, c, leg, packed), false, packed);
    }
}

INLINE void project_site(char *out, const char *in, const char *ahead, int64_t site_bytes, int leg)
{
    int64_t offset = 0;
    for (; offset + GROUP_BYTES < site_bytes; offset += 2 * GROUP_BYTES)
        project_chunk(out + offset / 2, in + offset, ahead + offset, leg, false);
    if (offset < site_bytes)
        project_chunk(out + offset / 2, in + offset, ahead + offset, leg, true);
}

static void project(const dwf_run *run, const char *in, const dwf_face_site *faces, bool is_adjoint)
{
    const int64_t site_bytes = run->format->site_bytes, distance = 1 + 6144 / site_bytes;
    for (int64_t i = 0; i < run->sites; i++) {
        const char *ahead =
            in + faces[i + distance < run->sites ? i + distance : i].slot * site_bytes;
        UNROLLED_FOR (leg, DWF_LEGS)
            if (leg == (faces[i].leg ^ is_adjoint))
                project_site(run->out + i * site_bytes / 2, in + faces[i].slot * site_bytes, ahead,
                             site_bytes, leg);
    }
}
