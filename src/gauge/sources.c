/* Point and wall sources. */
#include <string.h>

#include "core/status.h"
#include "gauge/random.h"
#include "stencil/route.h"

#include "dwf/access.h"
#include "dwf/source.h"

static dwf_status check_source(const dwf_fermion *source, int spin, int colour)
{
    DWF_REQUIRE(source, "the source is NULL");
    const dwf_fermion_info info = dwf_fermion_describe(source);
    DWF_REQUIRE(info.ls == 1, "a source is a 4D field, but this one has Ls = %d", info.ls);
    DWF_REQUIRE(info.parity == DWF_WHOLE, "a source is a whole field, but this one has one parity");
    DWF_REQUIRE(spin >= 0 && spin < 4, "spin %d: it must be from 0 to 3", spin);
    DWF_REQUIRE(colour >= 0 && colour < 3, "colour %d: it must be from 0 to 2", colour);
    return DWF_OK;
}

dwf_status dwf_source_point(dwf_fermion *source, const int x[4], int spin, int colour)
{
    DWF_TRY(check_source(source, spin, colour));
    DWF_REQUIRE(x, "the source's site is NULL");
    const dwf_lattice *lattice = dwf_fermion_describe(source).lattice;
    DWF_TRY(dwf_check_site(&lattice->geometry, x));

    double value[4][3][2] = {{{0}}};
    value[spin][colour][0] = 1;
    DWF_TRY(dwf_fermion_zero(source));
    return dwf_fermion_scatter(source, dwf_comm_rank(lattice->comm) == 0, (const int(*)[4])x,
                               (const double *)value);
}

typedef struct z2_wall {
    const dwf_lattice *lattice;
    int t, spin, colour;
    uint64_t seed;
} z2_wall;

static void draw_wall_site(const int x[4], double *values, void *user)
{
    const z2_wall *wall = user;
    memset(values, 0, sizeof(double[4][3][2]));
    if (x[3] == wall->t) {
        dwf_random random = dwf_random_at(wall->lattice, wall->seed, DWF_RANDOM_Z2_WALL, 0, x);
        values[2 * (3 * wall->spin + wall->colour)] = dwf_random_next(&random) < 0.5 ? -1 : 1;
    }
}

dwf_status dwf_source_z2_wall(dwf_fermion *source, int t, int spin, int colour, uint64_t seed)
{
    DWF_TRY(check_source(source, spin, colour));
    z2_wall wall = {dwf_fermion_describe(source).lattice, t, spin, colour, seed};
    const int times = wall.lattice->geometry.dims[3];
    DWF_REQUIRE(t >= 0 && t < times, "a wall at time %d: it must be from 0 to %d", t, times - 1);
    return dwf_fermion_import_sites(source, draw_wall_site, &wall, DWF_CALL_THREADED);
}
