#include "dirac/legs.h"

#include "core/status.h"
#include "lattice/su3.h"

static const dwf_link *link_at(const dwf_legs *legs, int parity, int64_t slot, int leg)
{
    const int32_t site = legs->gauge->lattice->walks[parity].site_at[slot];
    return &legs->gauge->links[site][dwf_leg_axis(leg)];
}

static const dwf_link *rotation_at(const dwf_legs *legs, int parity, int64_t slot)
{
    return &legs->rotation[parity * legs->gauge->lattice->walks[parity].sites + slot];
}

/* `slot` is the far end's own. */
static const dwf_link *factors_at(const dwf_legs *legs, int64_t slot, int leg, dwf_link *room)
{
    const dwf_link *link = link_at(legs, !legs->parity, slot, leg);
    if (!legs->rotation)
        return link;
    const dwf_link *rotation = rotation_at(legs, !legs->parity, slot);
    if (dwf_leg_is_forward(leg))
        return rotation;
    *room = dwf_link_product(rotation, DWF_PLAIN, link, DWF_PLAIN);
    return room;
}

static void pack_factors(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const dwf_legs *legs = context;
    const dwf_halo_item *sends = legs->gauge->lattice->walks[legs->parity].halo.sends;
    dwf_link room;
    for (int64_t i = begin; i < end; i++)
        ((dwf_link *)legs->exchange->send)[i] =
            *factors_at(legs, sends[i].site, sends[i].tag, &room);
}

dwf_status dwf_legs_visit(dwf_legs *legs, dwf_work work)
{
    dwf_lattice *lattice = legs->gauge->lattice;
    const dwf_walk *walk = &lattice->walks[legs->parity];
    DWF_TRY(dwf_walk_exchange(lattice, legs->parity, sizeof(dwf_link), &legs->exchange));
    const dwf_range none = {0};
    const dwf_job job = {.context = legs,
                         .pack = {pack_factors, {.end = walk->halo.send_count}},
                         .bulk = {work, work ? walk->bulk : none},
                         .boundary = {work, work ? walk->boundary : none},
                         .exchange = legs->exchange,
                         .poll_items = 256};
    return dwf_team_run(&lattice->team, &job, NULL);
}

const dwf_link *dwf_legs_far_end(const dwf_legs *legs, int64_t slot, int leg, dwf_link *room)
{
    const int32_t from = legs->gauge->lattice->walks[legs->parity].steps[slot].neighbour[leg];
    return from < 0 ? (const dwf_link *)legs->exchange->receive + ~from
                    : factors_at(legs, from, leg, room);
}

const dwf_link *dwf_legs_link(const dwf_legs *legs, int64_t slot, int leg, dwf_link *room)
{
    const dwf_link *own = link_at(legs, legs->parity, slot, leg);
    if (!legs->rotation)
        return dwf_leg_is_forward(leg) ? own : dwf_legs_far_end(legs, slot, leg, room);
    const dwf_link *rotation = rotation_at(legs, legs->parity, slot);
    dwf_link part;
    const dwf_link *far = dwf_legs_far_end(legs, slot, leg, &part);
    if (dwf_leg_is_forward(leg)) {
        part = dwf_link_product(rotation, DWF_PLAIN, own, DWF_PLAIN);
        *room = dwf_link_product(&part, DWF_PLAIN, far, DWF_ADJOINT);
    } else {
        *room = dwf_link_product(far, DWF_PLAIN, rotation, DWF_ADJOINT);
    }
    return room;
}
