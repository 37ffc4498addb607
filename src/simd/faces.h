/* The half spinors that a hop sends to other ranks. */
#include "simd/spin.h"

INLINE void project_chunk(char *out, const char *in, const char *ahead, int leg, chunk_form form)
{
    half_spinor h;
    UNROLLED_FOR (c, 3) {
        prefetch_share(ahead, chunk_bytes(form), c, 3, false);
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

INLINE void project_from(const dwf_hop_plan *plan, char *out, const dwf_face_site *faces,
                         int64_t count, bool fixed)
{
    const int64_t site_bytes = plan->in_format->site_bytes, distance = 1 + 6144 / site_bytes;
    for (int64_t i = 0; i < count; i++, out += plan->in_format->half_bytes) {
        const int64_t ahead = faces[i + distance < count ? i + distance : i].slot;
        UNROLLED_FOR (leg, DWF_LEGS)
            if (leg == (faces[i].leg ^ plan->is_adjoint))
                project_site(out, plan->in + faces[i].slot * site_bytes,
                             plan->in + ahead * site_bytes, site_bytes, leg, fixed);
        if (fixed)
            *(float *)(out + site_bytes / 2) = plan->scales[faces[i].slot];
    }
}

static void project(const dwf_hop_plan *plan, char *out, const dwf_face_site *faces, int64_t count)
{
#ifdef HAS_FIXED
    if (plan->scales) {
        project_from(plan, out, faces, count, true);
        return;
    }
#endif
    project_from(plan, out, faces, count, false);
}
