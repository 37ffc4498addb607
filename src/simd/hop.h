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

/* What the chunks of one output site share. H^+ is H with each projector moved to the opposite
 * leg, so for the adjoint `from` and `links` trade their even and odd entries. */
typedef struct hop_site {
    const char *from[DWF_LEGS];
    unsigned halo_legs;
    const real *links[2];
    const char *cold[DWF_COLD_LEGS], *links_ahead, *streams[DWF_MOST_STREAMS];
    int stream_count;
} hop_site;

enum { LINKS_BYTES = DWF_LEGS * DWF_LINK_REALS * sizeof(real) };

INLINE void prefetch_third(const char *start, int bytes, int third)
{
    UNROLLED_FOR (line, bytes / 3 / CACHE_LINE)
        __builtin_prefetch(start + third * bytes / 3 + line * CACHE_LINE);
}

/* Prefetches are spread between the 24 row multiplications of a chunk, never bunched. */
INLINE void prefetch_for_row(const hop_site *site, int64_t offset, int turn, int chunk_bytes)
{
    if (turn * chunk_bytes / 24 % CACHE_LINE == 0)
        UNROLLED_FOR (k, DWF_COLD_LEGS)
            __builtin_prefetch(site->cold[k] + offset + turn * chunk_bytes / 24);
    if (turn % 8 == 1 && offset == 0)
        prefetch_third(site->links_ahead, LINKS_BYTES, turn / 8);
    if (turn % 8 == 5)
        for (int k = 0; k < site->stream_count; k++)
            prefetch_third(site->streams[k] + offset, chunk_bytes, turn / 8);
}

INLINE void hop_chunk(char *out, const hop_site *site, int64_t offset, bool streams, bool has_halo,
                      bool prefetches, bool packed)
{
    /* `lower` is kept multiplied by the current axis's T, so that it is turned once for each axis
     * and not for each leg; and negated until y, which is what the turn from z to y leaves. */
    cvec upper[3], lower[3];
    UNROLLED_FOR (leg, DWF_LEGS) {
        const int mu = dwf_leg_axis(leg);
        cvec h[3];
        if (has_halo && site->halo_legs >> leg & 1)
            UNROLLED_FOR (c, 3)
                h[c] = cvec_load((const real *)(site->from[leg] + offset / 2), c, packed);
        else
            UNROLLED_FOR (c, 3)
                h[c] = project_colour((const real *)(site->from[leg] + offset), c, leg, packed);

        const real(*link)[3][2] =
            (const real(*)[3][2])(site->links[leg % 2] + leg * DWF_LINK_REALS);
        UNROLLED_FOR (c, 3) {
            if (prefetches)
                prefetch_for_row(site, offset, 3 * leg + c, (packed ? 1 : 2) * GROUP_BYTES);
            const cvec w = cvec_row_times(link[c], h, packed);
            if (leg == 0) {
                upper[c] = lower[c] = w;
                continue;
            }
            if (dwf_leg_is_forward(leg))
                lower[c] = mu == 1 ? cvec_swap_spins(lower[c]) : cvec_negate_second_spin(lower[c]);
            upper[c] = cvec_add(upper[c], w, 0, false, packed);
            lower[c] = cvec_add(lower[c], w, (mu < 2 ? 8 : 10) - leg_power(leg), false, packed);
        }
        __asm__ volatile("" ::: "memory"); /* keeps the compiler from mixing legs and spilling */
    }

    real *chunk = (real *)(out + offset);
    UNROLLED_FOR (c, 3)
        lower[c] = cvec_swap_spins(lower[c]);
    if (streams)
        UNROLLED_FOR (row, DWF_ROWS)
            cvec_store(chunk, row, (row % 2 ? lower : upper)[row / 2], true, packed);
    else
        UNROLLED_FOR (row, DWF_ROWS)
            cvec_store(chunk, row, (row % 2 ? lower : upper)[row / 2], false, packed);
}

INLINE void locate(hop_site *site, const dwf_hop_plan *plan, int64_t index, int64_t site_bytes,
                   bool has_halo, bool prefetches)
{
    const int trade = plan->is_adjoint;
    const int32_t *neighbours[2] = {plan->steps[index].neighbour + trade,
                                    plan->steps[index].neighbour - trade};
    site->halo_legs = 0;
    UNROLLED_FOR (leg, DWF_LEGS) {
        const int64_t at = neighbours[leg % 2][leg];
        const bool in_halo = has_halo && at < 0;
        site->from[leg] =
            in_halo ? plan->halo + ~at * (site_bytes / 2) : plan->in + at * site_bytes;
        site->halo_legs |= (unsigned)in_halo << leg;
    }
    const real *links = (const real *)(plan->links + index * LINKS_BYTES);
    site->links[0] = links + trade * DWF_LINK_REALS;
    site->links[1] = links - trade * DWF_LINK_REALS;
    if (!prefetches)
        return;

    const int64_t ahead = index + plan->steps_ahead;
    UNROLLED_FOR (k, DWF_COLD_LEGS)
        site->cold[k] = plan->in + plan->steps[ahead].cold[k] * site_bytes;
    site->links_ahead = plan->links + (ahead + 2) * LINKS_BYTES;
    site->stream_count = plan->stream_count;
    for (int k = 0; k < plan->stream_count; k++)
        site->streams[k] = plan->streams[k].start + ahead * plan->streams[k].site_bytes;
}

INLINE void hop_sites(const dwf_run *run, const dwf_hop_plan *plan, int64_t first, bool has_halo,
                      bool prefetches)
{
    const int64_t site_bytes = run->format->site_bytes;
    const bool streams = run->streams;
    for (int64_t i = 0; i < run->sites; i++) {
        hop_site site;
        locate(&site, plan, first + i, site_bytes, has_halo, prefetches);
        char *out = run->out + i * site_bytes;
        int64_t offset = 0;
        for (; offset + GROUP_BYTES < site_bytes; offset += 2 * GROUP_BYTES)
            hop_chunk(out, &site, offset, streams, has_halo, prefetches, false);
        if (offset < site_bytes)
            hop_chunk(out, &site, offset, streams, has_halo, prefetches, true);
    }
}

static void hop(const dwf_run *run, const dwf_hop_plan *plan, int64_t first)
{
    if (plan->halo)
        hop_sites(run, plan, first, true, true);
    else if (plan->steps_ahead > 0)
        hop_sites(run, plan, first, false, true);
    else
        hop_sites(run, plan, first, false, false);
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
