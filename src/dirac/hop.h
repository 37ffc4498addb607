/* The hop: a gauge field's links as the kernel wants them, made again when they are stale. */
#ifndef DWF_DIRAC_HOP_H
#define DWF_DIRAC_HOP_H

#include "dirac/linear.h"
#include "dirac/temporal.h"
#include "dwf/hop.h"
#include "lattice/gauge.h"
#include "lattice/sweep.h"

/* The links of each site of both walks, in one precision. */
typedef struct dwf_links {
    char *data;
    uint64_t version; /* of the gauge field; 0 if stale */
} dwf_links;

struct dwf_hop {
    dwf_gauge *gauge;
    dwf_boundary boundary;
    pthread_mutex_t lock;
    dwf_links links[2][DWF_PRECISIONS]; /* [is in the temporal gauge] */
    dwf_temporal_gauge temporal;
};

dwf_status dwf_boundary_check(const dwf_boundary *boundary);
void dwf_hop_set_boundary(dwf_hop *hop, const dwf_boundary *boundary);

/* Refuses NULL, and a field of another lattice, for an operator made on this hop. */
dwf_status dwf_hop_check_field(const dwf_hop *hop, const dwf_fermion *field);

/* Brings the links, and the halos' buffers, up to date for fields like this one. Collective. */
dwf_status dwf_hop_prepare(dwf_hop *hop, const dwf_fermion *like);

/* The same for a form of an operator, but in the temporal gauge if the form and the links allow. */
dwf_status dwf_hop_prepare_form(dwf_hop *hop, dwf_linear *form, const dwf_fermion *like);

/* What that takes at most, for one gauge and without the rotation. The links of both may be held.
 */
int64_t dwf_hop_bytes(const dwf_fermion *like);

/* Begins a sweep on the sites of `like` with H in or H^+ in, once the hop is prepared. Returns the
 * temporary that holds the result. */
dwf_fermion *dwf_hop_open_sweep(const dwf_hop *hop, dwf_sweep *sweep, bool is_adjoint,
                                const dwf_fermion *like, const dwf_fermion *in);

/* The same, in the gauge that `form` was prepared in. */
dwf_fermion *dwf_hop_open_form(const dwf_hop *hop, const dwf_linear *form, dwf_sweep *sweep,
                               bool is_adjoint, const dwf_fermion *like, const dwf_fermion *in);

int64_t dwf_links_bytes(const dwf_fermion *like, bool is_temporal);

/* Sets `links`, which are [parity][slot][leg], from the gauge field; in the temporal gauge, if it
 * is given that rotation. Collective. */
dwf_status dwf_links_derive(char *links, const dwf_fermion *like, const dwf_gauge *gauge,
                            const dwf_link *rotation, const dwf_boundary *boundary);

#endif
