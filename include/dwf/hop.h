/* The 4D hop H, on every s of a field (docs/conventions.md). */
#ifndef DWF_HOP_H
#define DWF_HOP_H

#include "dwf/fermion.h"
#include "dwf/gauge.h"

/* The phases that multiply the links of the last global slice in x, y, z and t. Get one from a
 * function below. A zeroed one is refused, so that forgotten phases never mean open boundaries. */
typedef struct dwf_boundary {
    dwf_complex phases[4];
    bool is_set;
} dwf_boundary;

DWF_API dwf_boundary dwf_boundary_periodic(void);
DWF_API dwf_boundary dwf_boundary_antiperiodic_time(void);
DWF_API dwf_boundary dwf_boundary_phases(const dwf_complex phases[4]);

typedef struct dwf_hop dwf_hop;

/* One hop serves every Ls and precision, and follows changes to `gauge`. */
DWF_API dwf_status dwf_hop_create(dwf_hop **hop, const dwf_gauge *gauge, dwf_boundary boundary);
DWF_API void dwf_hop_destroy(dwf_hop *hop);

/* out = H in, or H^+ in. The fields share Ls and precision, and are both whole or of opposite
 * parities. They must not be the same field. */
DWF_API dwf_status dwf_hop_apply(dwf_hop *hop, dwf_mode mode, dwf_fermion *out,
                                 const dwf_fermion *in);

#endif
