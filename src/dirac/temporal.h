/* The temporal gauge, in which every link in t is 1, but for those that close the lattice. A hop
 * then needs a quarter less of its links and multiplications. Solvers iterate in it, on fields that
 * they rotate by G, where G(t = 0) = 1 and G(t + 1) = G(t) U_t(t). */
#ifndef DWF_DIRAC_TEMPORAL_H
#define DWF_DIRAC_TEMPORAL_H

#include "lattice/fermion.h"
#include "lattice/gauge.h"

typedef struct dwf_temporal_gauge {
    dwf_link *rotation; /* [parity][slot] */
    uint64_t version;   /* of the gauge field */
    /* Whether the links are so nearly unitary that this precision cannot tell those in t from 1. */
    bool suits[DWF_PRECISIONS];
} dwf_temporal_gauge;

/* Brings it up to date, from zeroed at first. Collective. */
dwf_status dwf_temporal_gauge_refresh(dwf_temporal_gauge *temporal, const dwf_gauge *gauge);

#endif
