/* The hop, and the projection of faces. */
#include "simd/spin.h"

enum { LINK_STEPS_FURTHER = 2, TABLE_STEPS_FURTHER = 12 };

/* One chunk of one output site. Its sizes and offset are those of the input. */
typedef struct chunk {
    const dwf_hop_plan *plan;
    int64_t index, site_bytes, offset;
    bool has_halo, prefetches;
    chunk_form form;
} chunk;

INLINE int site_links_bytes(chunk_form form)
{
    return DWF_LEGS * link_bytes(form) + (form.fixed ? (int)sizeof(float) : 0);
}

/* Prefetches are spread between the 24 row multiplications of a chunk, never bunched. */
INLINE void prefetch_for_row(chunk at, const char *const cold[DWF_COLD_LEGS], int turn)
{
    const dwf_hop_plan *plan = at.plan;
    const int bytes = chunk_bytes(at.form), links_bytes = site_links_bytes(at.form);
    const int64_t ahead = at.index + plan->steps_ahead;
    UNROLLED_FOR (k, DWF_COLD_LEGS - !at.has_halo)
        prefetch_share(cold[k], bytes, turn, 24);
    if (turn % 8 == 1 && at.offset == 0) {
        if (turn == 1)
            __builtin_prefetch(plan->steps + ahead + TABLE_STEPS_FURTHER);
        prefetch_share(opaque(plan->links + (ahead + LINK_STEPS_FURTHER) * links_bytes),
                       links_bytes, turn / 8, 3);
        if (at.form.fixed)
            __builtin_prefetch(plan->scales + plan->steps[ahead].cold[turn / 8]);
    }
    if (turn % 2 == 1 && turn / 2 % DWF_MOST_STREAMS < plan->stream_count) {
        const dwf_stream *stream = &plan->streams[turn / 2 % DWF_MOST_STREAMS];
        prefetch_share(opaque(stream->start + ahead * stream->site_bytes + at.offset), bytes,
                       turn / 8, 3);
    }
}

INLINE bool is_ghost(chunk at, int64_t neighbour)
{
    return at.has_halo && neighbour < 0;
}

INLINE const char *ghost_of(chunk at, int64_t neighbour)
{
    return at.plan->halo + ~neighbour * at.plan->in_format->half_bytes;
}

INLINE const char *chunk_of(chunk at, int64_t neighbour)
{
    return opaque(is_ghost(at, neighbour) ? ghost_of(at, neighbour) + at.offset / 2
                                          : at.plan->in + at.offset + neighbour * at.site_bytes);
}

/* Returns the scale of a 16-bit one. */
INLINE real find_half_spinor(half_spinor *h, chunk at, int64_t neighbour, int leg)
{
    const char *from = chunk_of(at, neighbour);
    if (is_ghost(at, neighbour)) {
        UNROLLED_FOR (c, 3)
            load_colour(h, c, from, at.form);
        return at.form.fixed ? *(const float *)(ghost_of(at, neighbour) + at.site_bytes / 2) : 1;
    }
    UNROLLED_FOR (c, 3)
        project_colour(h, c, from, leg, at.form);
    return at.form.fixed ? at.plan->scales[neighbour] : 1;
}

/* `lower` is kept multiplied by the current axis's T, so that it is turned once for each axis and
 * not for each leg; and negated until y, which is what the turn from z to y leaves. */
INLINE void add_leg(cvec *upper, cvec *lower, cvec w, const vec *scale, int leg, bool packed)
{
    const int mu = dwf_leg_axis(leg), power = (mu < 2 ? 8 : 10) - leg_power(leg);
    if (leg == 0) {
        w = scale ? (cvec){vec_mul(*scale, w.re), vec_mul(*scale, w.im)} : w;
        *upper = *lower = cvec_settled(w, packed);
        return;
    }
    if (dwf_leg_is_forward(leg))
        *lower = mu == 1 ? cvec_swap_spins(*lower) : cvec_negate_second_spin(*lower);
    *upper = cvec_settled(cvec_add(*upper, scale, w, 0, false, packed), packed);
    *lower = cvec_settled(cvec_add(*lower, scale, w, power, false, packed), packed);
}

/* H^+ is H with each projector moved to the opposite leg. So for the adjoint the even legs take the
 * next leg's neighbour and link, and the odd ones the previous leg's. */
INLINE void hop_chunk(real *out, chunk at, bool streams)
{
    const dwf_hop_plan *plan = at.plan;
    const char *cold[DWF_COLD_LEGS], *links[2];
    const int32_t *neighbours[2]; /* from leg 0, and from leg 1 */
    UNROLLED_FOR (k, DWF_COLD_LEGS)
        cold[k] = chunk_of(at, plan->steps[at.index + plan->steps_ahead].cold[k]);
    const char *site_links = plan->links + at.index * site_links_bytes(at.form);
    UNROLLED_FOR (odd, 2) {
        const int shift = odd ? -plan->is_adjoint : plan->is_adjoint;
        neighbours[odd] = plan->steps[at.index].neighbour + (odd + shift);
        links[odd] = opaque(site_links + shift * link_bytes(at.form));
    }
    const vec link_scale = vec_splat(
        at.form.fixed ? *(const float *)(site_links + DWF_LEGS * link_bytes(at.form)) : 1);

    cvec upper[3], lower[3];
    UNROLLED_FOR (leg, DWF_LEGS) {
        half_spinor h;
        const vec scale =
            vec_mul(link_scale,
                    vec_splat(find_half_spinor(&h, at, neighbours[leg % 2][leg - leg % 2], leg)));
        UNROLLED_FOR (c, 3) {
            if (at.prefetches)
                prefetch_for_row(at, cold, 3 * leg + c);
            const cvec w =
                link_row_times(links[leg % 2] + leg * link_bytes(at.form), c, &h, at.form);
            add_leg(&upper[c], &lower[c], w, at.form.fixed ? &scale : NULL, leg, at.form.packed);
        }
        __asm__ volatile("" ::: "memory"); /* keeps the compiler from mixing legs and spilling */
    }

    UNROLLED_FOR (c, 3)
        lower[c] = cvec_swap_spins(lower[c]);
    if (streams)
        UNROLLED_FOR (row, DWF_ROWS)
            cvec_store(out, row, (row % 2 ? lower : upper)[row / 2], true, at.form.packed);
    else
        UNROLLED_FOR (row, DWF_ROWS)
            cvec_store(out, row, (row % 2 ? lower : upper)[row / 2], false, at.form.packed);
}

INLINE void hop_sites(const dwf_run *run, const dwf_hop_plan *plan, int64_t first, bool has_halo,
                      bool prefetches, bool fixed)
{
    const chunk_form wide = {false, fixed}, packed = {true, fixed};
    chunk at = {plan, first, plan->in_format->site_bytes, 0, has_halo, prefetches, wide};
    const char *out = run->out;
    for (; at.index < first + run->sites; at.index++) {
        at.form = wide;
        for (at.offset = 0; at.offset + chunk_bytes(wide) <= at.site_bytes;
             at.offset += chunk_bytes(wide), out += 2 * GROUP_BYTES)
            hop_chunk((real *)opaque(out), at, run->streams);
        at.form = packed;
        if (at.offset < at.site_bytes) {
            hop_chunk((real *)opaque(out), at, run->streams);
            out += GROUP_BYTES;
        }
    }
}

INLINE void hop_from(const dwf_run *run, const dwf_hop_plan *plan, int64_t first, bool fixed)
{
    if (plan->halo)
        hop_sites(run, plan, first, true, true, fixed);
    else if (plan->steps_ahead == 0)
        hop_sites(run, plan, first, false, false, fixed);
    else
        hop_sites(run, plan, first, false, true, fixed);
}

INLINE void project_chunk(char *out, const char *in, const char *ahead, int leg, chunk_form form)
{
    half_spinor h;
    UNROLLED_FOR (c, 3) {
        prefetch_share(ahead, chunk_bytes(form), c, 3);
        project_colour(&h, c, in, leg, form);
        store_colour(out, &h, c, form);
    }
}

INLINE void project_site(char *out, const char *in, const char *ahead, int64_t site_bytes, int leg,
                         bool fixed)
{
    const chunk_form wide = {false, fixed}, packed = {true, fixed};
    int64_t offset = 0;
    for (; offset + chunk_bytes(wide) <= site_bytes; offset += chunk_bytes(wide))
        project_chunk(out + offset / 2, in + offset, ahead + offset, leg, wide);
    if (offset < site_bytes)
        project_chunk(out + offset / 2, in + offset, ahead + offset, leg, packed);
}

INLINE void project_from(const dwf_run *run, const dwf_hop_plan *plan, const dwf_face_site *faces,
                         bool fixed)
{
    const int64_t site_bytes = plan->in_format->site_bytes, distance = 1 + 6144 / site_bytes;
    for (int64_t i = 0; i < run->sites; i++) {
        char *out = run->out + i * plan->in_format->half_bytes;
        const int64_t ahead = faces[i + distance < run->sites ? i + distance : i].slot;
        UNROLLED_FOR (leg, DWF_LEGS)
            if (leg == (faces[i].leg ^ plan->is_adjoint))
                project_site(out, plan->in + faces[i].slot * site_bytes,
                             plan->in + ahead * site_bytes, site_bytes, leg, fixed);
        if (fixed)
            *(float *)(out + site_bytes / 2) = plan->scales[faces[i].slot];
    }
}

static void hop(const dwf_run *run, const dwf_hop_plan *plan, int64_t first)
{
    hop_from(run, plan, first, false);
}

static void project(const dwf_run *run, const dwf_hop_plan *plan, const dwf_face_site *faces)
{
    project_from(run, plan, faces, false);
}

#ifdef HAS_FIXED
static void hop_fixed(const dwf_run *run, const dwf_hop_plan *plan, int64_t first)
{
    hop_from(run, plan, first, true);
}

static void project_fixed(const dwf_run *run, const dwf_hop_plan *plan, const dwf_face_site *faces)
{
    project_from(run, plan, faces, true);
}
#endif
