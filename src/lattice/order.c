#include "lattice/order.h"

#include <math.h>

enum { USUAL_LS = 12, SINGLE_SPINOR_BYTES = 96, SINGLE_LINKS_BYTES = 576 };

/* The pairs from `low` up to `high`; x counts pairs. */
typedef struct box {
    int low[4], high[4];
} box;

/* A hop reads a site again two time slices later. Lexicographic order is best while the caches
 * hold those slices. A tile's part of them gets a third of the caches: it is as wide as the lattice
 * in y if that leaves it two planes, since long runs stream best, and is square if not. */
void dwf_order_choose(dwf_lattice *lattice, dwf_order wanted, int ls)
{
    const int *local = lattice->geometry.local;
    const int64_t site_bytes = (int64_t)(ls ? ls : USUAL_LS) * SINGLE_SPINOR_BYTES;
    const int64_t row_bytes = local[0] / 2 * (site_bytes + SINGLE_LINKS_BYTES);
    const int64_t cached_rows = (lattice->caches.level2 + lattice->caches.level3) / (3 * row_bytes);
    const bool fits = 3 * row_bytes * local[1] <= lattice->caches.level2 &&
                      (int64_t)local[1] * local[2] <= cached_rows;
    lattice->order = wanted ? wanted : fits ? DWF_ORDER_LEXICOGRAPHIC : DWF_ORDER_TILED;

    const int rows = (int)(cached_rows / 3), side = (int)fmax(2, sqrt(rows));
    const bool spans_y = rows >= 2 * local[1];
    int *tile = lattice->tile;
    tile[0] = spans_y ? local[1] : side;
    tile[1] = spans_y ? 2 * (int)fmax(1, fmin((double)rows / local[1], local[2] / 2.0) / 2) : side;
}

static int32_t *list_box(const int extents[4], const box *part, int32_t *pairs)
{
    int x[4];
    for (x[3] = part->low[3]; x[3] < part->high[3]; x[3]++)
        for (x[2] = part->low[2]; x[2] < part->high[2]; x[2]++)
            for (x[1] = part->low[1]; x[1] < part->high[1]; x[1]++)
                for (x[0] = part->low[0]; x[0] < part->high[0]; x[0]++)
                    *pairs++ = (int32_t)dwf_site_number(extents, x);
    return pairs;
}

static void list_tiles(const int extents[4], const int tile[2], box part, int32_t *pairs)
{
    for (int z = 0; z < extents[2]; z += tile[1])
        for (int y = 0; y < extents[1]; y += tile[0]) {
            part.low[1] = y;
            part.low[2] = z;
            part.high[1] = y + tile[0] < extents[1] ? y + tile[0] : extents[1];
            part.high[2] = z + tile[1] < extents[2] ? z + tile[1] : extents[2];
            pairs = list_box(extents, &part, pairs);
        }
}

/* Halves the longest axis again and again: Morton's curve, for extents of any size. */
static void list_zcurve(const int extents[4], box whole, int32_t *pairs)
{
    box pending[64] = {whole};
    for (int count = 1; count > 0;) {
        box *part = &pending[count - 1];
        int axis = 3;
        for (int mu = 2; mu >= 0; mu--)
            if (part->high[mu] - part->low[mu] > part->high[axis] - part->low[axis])
                axis = mu;
        if (part->high[axis] - part->low[axis] <= 2) {
            pairs = list_box(extents, part, pairs);
            count--;
        } else {
            pending[count] = *part;
            part->low[axis] = pending[count++].high[axis] =
                (part->low[axis] + part->high[axis]) / 2;
        }
    }
}

void dwf_order_list(const dwf_lattice *lattice, int32_t *pairs)
{
    const int *local = lattice->geometry.local;
    const box whole = {.high = {local[0] / 2, local[1], local[2], local[3]}};
    if (lattice->order == DWF_ORDER_TILED)
        list_tiles(whole.high, lattice->tile, whole, pairs);
    else if (lattice->order == DWF_ORDER_ZCURVE)
        list_zcurve(whole.high, whole, pairs);
    else
        list_box(whole.high, &whole, pairs);
}
