/* Fermion fields and their algebra. A 4D field has Ls = 1.
 *
 * The fields of one call share their lattice, Ls, parity and, but for dwf_fermion_copy, their
 * precision. They may be the same field. Sums are exact over sites, and global. */
#ifndef DWF_FERMION_H
#define DWF_FERMION_H

#include "dwf/lattice.h"
#include "dwf/layout.h"

typedef struct dwf_fermion dwf_fermion;

typedef struct dwf_fermion_info {
    dwf_lattice *lattice; /* borrowed */
    int ls;
    dwf_precision precision;
    dwf_parity parity;
    int64_t bytes; /* on this rank */
    uint64_t reserved[8];
} dwf_fermion_info;

/* Starts as zero. Ls runs from 1 to DWF_MAX_LS. */
DWF_API dwf_status dwf_fermion_create(dwf_fermion **field, dwf_lattice *lattice, int ls,
                                      dwf_precision precision, dwf_parity parity);
DWF_API void dwf_fermion_destroy(dwf_fermion *field);

DWF_API dwf_fermion_info dwf_fermion_describe(const dwf_fermion *field);

/* What such a field would take on this rank, or 0 if there can be no such field. */
DWF_API int64_t dwf_fermion_bytes(const dwf_lattice *lattice, int ls, dwf_precision precision,
                                  dwf_parity parity);

/* The sites of that parity, as a field that shares the memory of `field` and goes when it does:
 * do not destroy it. NULL if `field` lacks those sites. */
DWF_API dwf_fermion *dwf_fermion_part(const dwf_fermion *field, dwf_parity parity);

DWF_API dwf_status dwf_fermion_import(dwf_fermion *field, const dwf_layout *layout,
                                      const void *data);
DWF_API dwf_status dwf_fermion_import_sites(dwf_fermion *field, dwf_site_source source, void *user,
                                            dwf_calling calling);

DWF_API dwf_status dwf_fermion_export(const dwf_fermion *field, const dwf_layout *layout,
                                      void *data);
DWF_API dwf_status dwf_fermion_export_sites(const dwf_fermion *field, dwf_site_sink sink,
                                            void *user, dwf_calling calling);

DWF_API dwf_status dwf_fermion_zero(dwf_fermion *field);

/* out = in, converted to the precision of out. */
DWF_API dwf_status dwf_fermion_copy(dwf_fermion *out, const dwf_fermion *in);

/* x = a x */
DWF_API dwf_status dwf_fermion_scale(dwf_fermion *x, dwf_complex a);

/* y = y + a x */
DWF_API dwf_status dwf_fermion_axpy(dwf_fermion *y, dwf_complex a, const dwf_fermion *x);

/* out = a x + b y */
DWF_API dwf_status dwf_fermion_axpby(dwf_fermion *out, dwf_complex a, const dwf_fermion *x,
                                     dwf_complex b, const dwf_fermion *y);

/* |x|^2: in all; for each global t; for each s. */
DWF_API dwf_status dwf_fermion_norm2(const dwf_fermion *x, double *norm2);
DWF_API dwf_status dwf_fermion_norm2_by_time(const dwf_fermion *x, double *norm2);
DWF_API dwf_status dwf_fermion_norm2_by_column(const dwf_fermion *x, double *norm2);

/* <x, y>, with x conjugated: in all; for each global t; for each s. */
DWF_API dwf_status dwf_fermion_dot(const dwf_fermion *x, const dwf_fermion *y, dwf_complex *dot);
DWF_API dwf_status dwf_fermion_dot_by_time(const dwf_fermion *x, const dwf_fermion *y,
                                           dwf_complex *dot);
DWF_API dwf_status dwf_fermion_dot_by_column(const dwf_fermion *x, const dwf_fermion *y,
                                             dwf_complex *dot);

#endif
