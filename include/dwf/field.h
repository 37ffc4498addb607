/* Fields of any site type, for stencils and global access (docs/stencils.md). */
#ifndef DWF_FIELD_H
#define DWF_FIELD_H

#include "dwf/fermion.h"
#include "dwf/gauge.h"

enum { DWF_MAX_SITE_BYTES = 1 << 24 };

typedef struct dwf_field dwf_field;

typedef struct dwf_field_info {
    dwf_lattice *lattice; /* borrowed */
    size_t site_bytes;
    size_t stride;    /* bytes from one site to the next: site_bytes, except for links */
    uint64_t version; /* grows with every change */
    uint64_t reserved[8];
} dwf_field_info;

/* Starts as zero bytes, aligned to 64. */
DWF_API dwf_status dwf_field_create(dwf_field **field, dwf_lattice *lattice, size_t site_bytes);

/* U_mu as a field of dwf_complex[3][3] that shares the memory of `gauge`: a change to either is a
 * change to both. Destroy it like any field. */
DWF_API dwf_status dwf_field_create_links(dwf_field **field, dwf_gauge *gauge, int mu);

DWF_API void dwf_field_destroy(dwf_field *field);

DWF_API dwf_field_info dwf_field_describe(const dwf_field *field);

/* This rank's sites in lexicographic order, x fastest. */
DWF_API const void *dwf_field_values(const dwf_field *field);

/* The same for writing, which counts as a change. Every rank calls it, even one that writes
 * nothing, and calls it anew before writing to a field that the library has read since. */
DWF_API void *dwf_field_edit(dwf_field *field);

/* Copies between a fermion and a field whose site is [s][spin][colour][re, im], in doubles or in
 * floats, as its size tells. Sites that a fermion of one parity lacks are left alone. */
DWF_API dwf_status dwf_field_from_fermion(dwf_field *field, const dwf_fermion *fermion);
DWF_API dwf_status dwf_field_to_fermion(const dwf_field *field, dwf_fermion *fermion);

#endif
