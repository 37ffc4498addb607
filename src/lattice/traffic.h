/* Which of a field's traffic should bypass the caches. `with_hop` is for a sweep that has one. */
#ifndef DWF_LATTICE_TRAFFIC_H
#define DWF_LATTICE_TRAFFIC_H

#include "lattice/fermion.h"

/* Its stores, if the sweep does not read it. */
bool dwf_traffic_streams(const dwf_fermion *field, bool with_hop);

/* Whether it is worth prefetching at all. */
bool dwf_traffic_prefetches(const dwf_fermion *field);

/* Its last reads. */
bool dwf_traffic_passes(const dwf_fermion *field, bool with_hop);

#endif
