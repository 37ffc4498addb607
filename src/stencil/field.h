/* The storage of a field of any site type. */
#ifndef DWF_STENCIL_FIELD_H
#define DWF_STENCIL_FIELD_H

#include <stdatomic.h>

#include "dwf/field.h"

struct dwf_field {
    dwf_lattice *lattice;
    dwf_gauge *gauge; /* if not NULL, it owns the values and the version */
    char *values;
    size_t site_bytes, stride;
    uint64_t version;
    atomic_int holds;
};

/* Keeps the handle's address from being used again, so that a plan can tell a field from a later
 * one. The values still go when the field is destroyed. Letting go of NULL does nothing. */
dwf_field *dwf_field_hold(const dwf_field *field);
void dwf_field_let_go(dwf_field *field);

uint64_t dwf_field_version(const dwf_field *field);

/* Refuses NULL, and links that are spoilt. */
dwf_status dwf_field_check(const dwf_field *field);

dwf_status dwf_check_site_bytes(size_t site_bytes);

#endif
