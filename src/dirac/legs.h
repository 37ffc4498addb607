/* The link on each leg of each site of a walk, where the leg's far end may lie on another rank.
 * With a rotation G they are those of G(x) U(x) G(x + mu)^+. */
#ifndef DWF_DIRAC_LEGS_H
#define DWF_DIRAC_LEGS_H

#include "lattice/gauge.h"
#include "lattice/walk.h"

typedef struct dwf_legs {
    const dwf_gauge *gauge;
    const dwf_link *rotation; /* [parity][slot]; may be NULL */
    int parity;
    dwf_exchange *exchange;
} dwf_legs;

/* Fetches what other ranks hold of them, and runs `work` over the walk's slots, unless it is NULL.
 * Its context is `legs`. Collective. */
dwf_status dwf_legs_visit(dwf_legs *legs, dwf_work work);

/* These may use `room` for their result. The factors at the far end: G on a forward leg, and G U on
 * a backward one. */
const dwf_link *dwf_legs_far_end(const dwf_legs *legs, int64_t slot, int leg, dwf_link *room);

/* It points forwards, even on a backward leg. */
const dwf_link *dwf_legs_link(const dwf_legs *legs, int64_t slot, int leg, dwf_link *room);

#endif
