/* The hop. A processor issues its instructions barely faster than it multiplies, so a chunk is one
 * straight run of code, with as little scalar work in it as can be. */
#include "simd/spin.h"

/* A turn is a third of a leg. Given the registers, a half spinor is found a leg early. */
enum { TURNS = 3 * DWF_LEGS, FINDS_EARLY = ROWS_AT_ONCE == 3 };
enum { TABLE_STEPS_AHEAD = 32 };

/* One chunk of one output site. Its sizes are those of the input.
 *
 * H^+ is H with each projector moved to the opposite leg. So for the adjoint the even legs take the
 * next leg's neighbour and link, and the odd ones the previous leg's. */
typedef struct chunk {
    const dwf_task *task;
    const dwf_hop_plan *plan;
    int64_t site_bytes;
    const char *in;               /* this chunk of slot 0 */
    const int32_t *neighbours[2]; /* for even legs, and for odd ones */
    const char *links[2];
    const dwf_forecast *forecast;
    const char *links_ahead;
    bool has_unit_time; /* and no links in t */

    /* Constants wherever this is inlined. */
    bool has_halo, passes;
    chunk_form form;
} chunk;

INLINE int site_links_bytes(chunk_form form)
{
    return DWF_LEGS * link_bytes(form) + (form.fixed ? (int)sizeof(float) : 0);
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
    return opaque(is_ghost(at, neighbour) ? ghost_of(at, neighbour) + (at.in - at.plan->in) / 2
                                          : at.in + neighbour * at.site_bytes);
}

/* The chunk whose line of the forecast is due. */
INLINE chunk behind(chunk at)
{
    const bool wraps = at.in < at.plan->in + at.plan->forecast_lag;
    at.in += (wraps ? at.site_bytes : 0) - at.plan->forecast_lag;
    at.forecast -= wraps;
    return at;
}

/* On the surface of a tile, or of the rank's block. */
INLINE void prefetch_unusual(chunk at)
{
    for (int k = DWF_USUAL_READS; k < DWF_MOST_READS && at.forecast->reads[k] != DWF_NO_READ; k++)
        prefetch(chunk_of(at, at.forecast->reads[k]), chunk_bytes(at.form), false);
}

/* Prefetches are spread between the multiplications of a chunk. Those of links are in a site's
 * first chunk, and as many fewer as it has links fewer. */
INLINE void prefetch_for_turn(chunk at, const char *const sites[DWF_USUAL_READS], int turn,
                              bool is_unit)
{
    const int bytes = chunk_bytes(at.form);
    UNROLLED_FOR (k, DWF_USUAL_READS)
        prefetch_share(sites[k], bytes, turn ^ (k & 1), TURNS, at.passes && k >= DWF_KEPT_READS);

    if (turn % 8 == 7 && at.task->count > 0) {
        const char *site = site_of(at.task->in, at.forecast - at.plan->forecast);
        prefetch_share(opaque(site + at.task->in->ahead + (at.in - at.plan->in)), bytes, turn / 8,
                       3, at.passes);
    }
    const int skipped = DWF_TIME_LEGS * link_bytes(at.form) / CACHE_LINE * CACHE_LINE;
    if (turn % 8 != 3 || is_unit || at.in != at.plan->in)
        return;
    if (turn < 8)
        prefetch(at.links_ahead, skipped, at.passes);
    else
        prefetch_share(at.links_ahead + skipped, site_links_bytes(at.form) - skipped, turn / 8 - 1,
                       2, at.passes);
}

INLINE int64_t neighbour_of(chunk at, int leg)
{
    return at.neighbours[leg % 2][leg];
}

/* A chunk's way through its legs. */
typedef struct progress {
    const char *ahead[DWF_USUAL_READS], *from;
    half_spinor h[2]; /* of even legs, and of odd ones */
    cvec upper[3], lower[3];
} progress;

INLINE void find_colour(progress *self, chunk at, int leg, int c)
{
    if (c == 0)
        self->from = chunk_of(at, neighbour_of(at, leg));
    if (is_ghost(at, neighbour_of(at, leg)))
        load_colour(&self->h[leg % 2], c, self->from, at.form);
    else
        project_colour(&self->h[leg % 2], c, self->from, leg, at.form);
}

/* Of a 16-bit neighbour. */
INLINE real scale_of(chunk at, int64_t neighbour)
{
    return is_ghost(at, neighbour) ? *(const float *)(ghost_of(at, neighbour) + at.site_bytes / 2)
                                   : at.plan->scales[neighbour];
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

INLINE void take_rows(progress *self, chunk at, real link_scale, int leg, int first, bool is_unit)
{
    product w;
    UNROLLED_FOR (c, 3) {
        if (!is_unit)
            multiply_column(&w, at.links[leg % 2] + leg * link_bytes(at.form), first, c,
                            &self->h[leg % 2], at.form);
        if (FINDS_EARLY && leg + 1 < DWF_LEGS)
            find_colour(self, at, leg + 1, c);
        if (c < ROWS_AT_ONCE)
            prefetch_for_turn(at, self->ahead, 3 * leg + first + c, is_unit);
    }
    const real factor = is_unit ? -0.5F : link_scale;
    const vec scale =
        vec_splat(at.form.fixed ? factor * scale_of(at, neighbour_of(at, leg)) : factor);
    UNROLLED_FOR (i, ROWS_AT_ONCE) {
        const int row = first + i;
        add_leg(&self->upper[row], &self->lower[row],
                is_unit ? colour_as_reals(&self->h[leg % 2], row, at.form)
                        : product_row(&w, row, at.form),
                at.form.fixed || is_unit ? &scale : NULL, leg, at.form.packed);
    }
}

INLINE void take_leg(progress *self, chunk at, real link_scale, int leg, bool is_unit)
{
    if (leg == 0 || !FINDS_EARLY)
        UNROLLED_FOR (c, 3)
            find_colour(self, at, leg, c);
    UNROLLED_FOR (batch, 3 / ROWS_AT_ONCE)
        take_rows(self, at, link_scale, leg, batch * ROWS_AT_ONCE, is_unit);
    /* Keeps the compiler from mixing legs: it would spill, and on Arm take minutes. */
    if (!FINDS_EARLY)
        __asm__ volatile("" ::: "memory");
}

INLINE void hop_chunk(real *out, chunk at, real link_scale)
{
    progress self;
    const chunk lagging = behind(at);
    UNROLLED_FOR (k, DWF_USUAL_READS)
        self.ahead[k] = chunk_of(lagging, lagging.forecast->reads[k]);
    if (__builtin_expect(lagging.forecast->reads[DWF_USUAL_READS] != DWF_NO_READ, false))
        prefetch_unusual(lagging);
    UNROLLED_FOR (odd, 2)
        at.links[odd] = opaque(at.links[odd]);
    at.links_ahead = opaque(at.links_ahead);

    if (at.has_unit_time)
        UNROLLED_FOR (leg, DWF_TIME_LEGS)
            take_leg(&self, at, link_scale, leg, true);
    else
        UNROLLED_FOR (leg, DWF_TIME_LEGS)
            take_leg(&self, at, link_scale, leg, false);
    UNROLLED_FOR (leg, DWF_LEGS - DWF_TIME_LEGS)
        take_leg(&self, at, link_scale, DWF_TIME_LEGS + leg, false);

    cvec *upper = self.upper, *lower = self.lower;
    UNROLLED_FOR (c, 3)
        lower[c] = cvec_swap_spins(lower[c]);
    if (at.task->streams) {
        UNROLLED_FOR (row, DWF_ROWS)
            cvec_store(out, row, (row % 2 ? lower : upper)[row / 2], true, at.form.packed);
        return;
    }
    prefetch_ahead(&at.task->out, out, (at.form.packed ? 1 : 2) * GROUP_BYTES);
    UNROLLED_FOR (row, DWF_ROWS)
        cvec_store(out, row, (row % 2 ? lower : upper)[row / 2], false, at.form.packed);
}

INLINE void hop_sites(const dwf_task *task, int64_t first, int64_t sites, bool has_halo,
                      bool passes, bool fixed)
{
    const dwf_hop_plan *plan = task->plan;
    const chunk_form wide = {false, fixed}, packed = {true, fixed};
    const int links_bytes = site_links_bytes(wide), time_bytes = DWF_TIME_LEGS * link_bytes(wide);
    const int shift = plan->is_adjoint;
    const int32_t *wraps = plan->wraps_before ? plan->wraps_before + first : NULL;
    const int32_t *neighbours = plan->steps[first].neighbour;
    const char *links =
        (const char *)site_of(&plan->links, first) + (wraps ? *wraps * (int64_t)time_bytes : 0);
    const char *out = site_of(&task->out, first);
    chunk at = {.task = task,
                .plan = plan,
                .site_bytes = plan->in_format->site_bytes,
                .neighbours = {neighbours + shift, neighbours - shift},
                .links = {links + shift * link_bytes(wide), links - shift * link_bytes(wide)},
                .forecast = plan->forecast + first,
                .has_halo = has_halo,
                .passes = passes};
    const char *const in = plan->in, *const last_wide = in + at.site_bytes - chunk_bytes(wide);
    const int64_t links_distance = plan->links.ahead;

    for (const dwf_forecast *end = at.forecast + sites; at.forecast < end; at.forecast++) {
        __builtin_prefetch(at.neighbours[0] + TABLE_STEPS_AHEAD * DWF_LEGS);
        __builtin_prefetch(at.forecast + TABLE_STEPS_AHEAD);
        UNROLLED_FOR (k, fixed * DWF_USUAL_READS)
            __builtin_prefetch(plan->scales + at.forecast->reads[k]);
        at.has_unit_time = wraps && wraps[1] == wraps[0];
        wraps = wraps ? wraps + 1 : NULL;
        UNROLLED_FOR (odd, 2)
            at.links[odd] -= at.has_unit_time ? time_bytes : 0;
        const real link_scale =
            fixed ? *(const float *)(at.links[0] + (DWF_LEGS - shift) * link_bytes(wide)) : 1;
        at.form = wide;
        at.links_ahead = at.links[0] - shift * link_bytes(wide) + links_distance;

        for (at.in = in; at.in <= last_wide; at.in += chunk_bytes(wide), out += 2 * GROUP_BYTES)
            hop_chunk((real *)opaque(out), at, link_scale);
        at.form = packed;
        if (at.in < last_wide + chunk_bytes(wide)) {
            hop_chunk((real *)opaque(out), at, link_scale);
            out += GROUP_BYTES;
        }
        UNROLLED_FOR (odd, 2) {
            at.neighbours[odd] += DWF_LEGS;
            at.links[odd] += links_bytes;
        }
    }
}

INLINE void hop_from(const dwf_task *task, int64_t first, int64_t sites, bool fixed)
{
    const dwf_hop_plan *plan = task->plan;
    if (plan->halo && plan->links.passes)
        hop_sites(task, first, sites, true, true, fixed);
    else if (plan->halo)
        hop_sites(task, first, sites, true, false, fixed);
    else if (plan->links.passes)
        hop_sites(task, first, sites, false, true, fixed);
    else
        hop_sites(task, first, sites, false, false, fixed);
}

static void hop(const dwf_task *task, int64_t first, int64_t sites)
{
    hop_from(task, first, sites, false);
}

#ifdef HAS_FIXED
static void hop_fixed(const dwf_task *task, int64_t first, int64_t sites)
{
    hop_from(task, first, sites, true);
}
#endif
