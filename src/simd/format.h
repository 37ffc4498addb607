/* How the spinors of one 4D site lie in memory.
 *
 * A row is one colour of one chirality: row = 2 colour + chirality. A half vector holds `lanes`
 * values of s, each with the two spins of its row. A group is `lanes` slices, and slice s is in
 * lane s / groups of group s % groups, so that a shift in s mostly moves whole vectors. Slices from
 * Ls up are padding, and zero.
 *
 * Two groups make a wide chunk:    [row][re, im][group][lane][spin]
 * An odd one out is a packed one:  [row][re, im][lane][spin], with both parts in one vector.
 *
 * Solvers also keep fields in 16 bits, as integers times one float for each site. Those have the
 * single-precision order, but for [re, im], which comes last. So have their links, as (re, -im),
 * with the site's float after the eight. Only the hop reads them as they are. */
#ifndef DWF_SIMD_FORMAT_H
#define DWF_SIMD_FORMAT_H

#include "dwf/base.h"

enum { DWF_ROWS = 6, DWF_SPINOR_REALS = 24, DWF_LINK_REALS = 18, DWF_MOST_LANES = 4 };

typedef struct dwf_format {
    int ls, lanes, groups;
    int real_bytes;
    int64_t site_bytes;
    int64_t half_bytes;  /* of a half spinor in a halo */
    int64_t links_bytes; /* of the eight of a site */
} dwf_format;

/* Of the two links in t, which come first. */
static inline int64_t dwf_time_links_bytes(const dwf_format *format)
{
    return 2 * (format->links_bytes / 8);
}

/* Where the pair of spins of one slice lies in its site, in reals. */
typedef struct dwf_slice_place {
    int first;     /* the real parts of row 0 */
    int part_step; /* to the imaginary parts; the next row is twice as far */
} dwf_slice_place;

static inline dwf_slice_place dwf_place_in_group(int lanes, int groups, int group, int lane)
{
    const int half_vector = 2 * lanes, half = group % 2;
    const bool is_packed = group - half == groups - 1;
    return (dwf_slice_place){.first =
                                 ((group - half) * 2 * DWF_ROWS + half) * half_vector + 2 * lane,
                             .part_step = is_packed ? half_vector : 2 * half_vector};
}

static inline dwf_slice_place dwf_place_of_slice(const dwf_format *format, int s)
{
    return dwf_place_in_group(format->lanes, format->groups, s % format->groups,
                              s / format->groups);
}

#endif
