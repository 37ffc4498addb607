/* Reading and writing any sites by their global coordinates (docs/stencils.md).
 *
 * Each rank passes its own list of `count` sites, which may be empty, and one value for each.
 * A site may occur any number of times, on any ranks. A call that is refused changes no value. */
#ifndef DWF_ACCESS_H
#define DWF_ACCESS_H

#include "dwf/field.h"

DWF_API dwf_status dwf_field_gather(const dwf_field *field, int64_t count, const int (*sites)[4],
                                    void *values);

/* Different values for one site are refused, since none of them comes last. */
DWF_API dwf_status dwf_field_scatter(dwf_field *field, int64_t count, const int (*sites)[4],
                                     const void *values);

/* Sites are arrays of `reals`. Each real becomes the exact sum of itself and all its terms,
 * rounded to double, so it does not matter which rank passes a term. */
DWF_API dwf_status dwf_field_add(dwf_field *field, dwf_precision reals, int64_t count,
                                 const int (*sites)[4], const void *values);

/* The same for a fermion of either precision. A value is double [s][spin][colour][re, im]. */
DWF_API dwf_status dwf_fermion_gather(const dwf_fermion *field, int64_t count,
                                      const int (*sites)[4], double *values);
DWF_API dwf_status dwf_fermion_scatter(dwf_fermion *field, int64_t count, const int (*sites)[4],
                                       const double *values);
DWF_API dwf_status dwf_fermion_add(dwf_fermion *field, int64_t count, const int (*sites)[4],
                                   const double *values);

#endif
