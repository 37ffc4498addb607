#include "lattice/order.h"

enum { USUAL_LS = 12, SINGLE_SPINOR_BYTES = 96 };

/* The pairs from `low` up to `high`; x counts pairs. */
typedef struct box {
    int low[4], high[4];
} box;

/* The extent of each of the fewest equal parts that are at most `most`, or else 2. */
static int even_part(int extent, int64_t most)
{
    most = most > 2 ? most : 2;
    const int64_t parts = (extent + most - 1) / most;
    return (int)((extent + parts - 1) / parts);
}

/* A tile's surface in y and z is read once more from memory. */
static double surface_share(const int local[4], int y, int z)
{
    return (y < local[1] ? 2.0 / y : 0) + (z < local[2] ? 2.0 / z : 0);
}

/* A hop reads a site again in the next planes, and in the next time slices. So a tile's plane must
 * stay in L2, and its slice in any cache, each beside the others that are passing through. Of such
 * tiles it takes the one with the least surface. */
void dwf_order_choose(dwf_lattice *lattice, dwf_order wanted, int ls)
{
    const double share = 0.3;
    const int *local = lattice->geometry.local;
    const dwf_caches *caches = &lattice->caches;
    const double row_bytes = local[0] / 2.0 * (ls ? ls : USUAL_LS) * SINGLE_SPINOR_BYTES;
    const int64_t plane_rows = (int64_t)(share * (double)caches->level2 / row_bytes);
    const int64_t slice_rows =
        (int64_t)(share * (double)(caches->level2 + caches->level3) / row_bytes);
    int *tile = lattice->tile;
    tile[0] = tile[1] = 2;
    for (int64_t most = 2; most <= plane_rows && most <= local[1]; most++) {
        const int y = even_part(local[1], most), z = even_part(local[2], slice_rows / y);
        if (surface_share(local, y, z) < surface_share(local, tile[0], tile[1])) {
            tile[0] = y;
            tile[1] = z;
        }
    }
    const bool is_whole = tile[0] == local[1] && tile[1] == local[2];
    lattice->order = wanted ? wanted : is_whole ? DWF_ORDER_LEXICOGRAPHIC : DWF_ORDER_TILED;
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
