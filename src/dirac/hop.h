/* The hop: a gauge field's links as the kernel wants them, made again when they are stale. */
#ifndef DWF_DIRAC_HOP_H
#define DWF_DIRAC_HOP_H

#include "dwf/hop.h"
#include "lattice/gauge.h"
#include "lattice/sweep.h"

/* The eight links of each site of both walks, in one precision. */
typedef struct dwf_links {
    char *data;
    uint64_t version; /* of the gauge field; 0 if stale */
} dwf_links;

struct dwf_hop {
    dwf_gauge *gauge;
    dwf_boundary boundary;
    pthread_mutex_t lock;
    dwf_links links[DWF_PRECISIONS];
};

dwf_status dwf_boundary_check(const dwf_boundary *boundary);
void dwf_hop_set_boundary(dwf_hop *hop, const dwf_boundary *boundary);

/* Refuses NULL, and a field of another lattice, for an operator made on this hop. */
dwf_status dwf_hop_check_field(const dwf_hop *hop, const dwf_fermion *field);

/* Brings the links, and the halos' buffers, up to date for fields like this one. Collective. */
dwf_status dwf_hop_prepare(dwf_hop *hop, const dwf_fermion *like);

/* What that takes at most. */
int64_t dwf_hop_bytes(const dwf_fermion *like);

/* Starts a sweep with out = H in or H^+ in, once the hop is prepared. */
void dwf_hop_in_sweep(const dwf_hop *hop, dwf_sweep *sweep, bool is_adjoint, dwf_fermion *out,
                      const dwf_fermion *in);

/* Begins a sweep on the sites of `like` with that hop, into a temporary, which it returns. */
dwf_fermion *dwf_hop_open_sweep(const dwf_hop *hop, dwf_sweep *sweep, bool is_adjoint,
                                const dwf_fermion *like, const dwf_fermion *in);

/* Sets `links`, which are [parity][slot][leg], from the gauge field. Collective. */
dwf_status dwf_links_derive(char *links, const dwf_fermion *like, const dwf_gauge *gauge,
                            const dwf_boundary *boundary);

#endif
