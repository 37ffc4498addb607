/* A fermion field's storage: for each parity, its sites in the order of that parity's walk. */
#ifndef DWF_LATTICE_FERMION_H
#define DWF_LATTICE_FERMION_H

#include "dwf/fermion.h"
#include "lattice/lattice.h"
#include "simd/kernels.h"

/* A third precision, for solvers only: 16 bits (simd/format.h). Sweeps compute on it in single. */
#define DWF_FIXED ((dwf_precision)2)
enum { DWF_PRECISIONS = 3 };

static inline dwf_precision dwf_computed_in(dwf_precision precision)
{
    return precision == DWF_FIXED ? DWF_SINGLE : precision;
}

struct dwf_fermion {
    dwf_lattice *lattice;
    const dwf_kernels *kernels;
    dwf_format format;
    dwf_precision precision;
    dwf_parity parity;
    char *data[2];      /* NULL for a parity that it lacks; a sweep's temporary lacks both */
    dwf_fermion *parts; /* of a whole field: its even and its odd sites */
    bool is_part;
};

/* The shape of a field, without memory. */
dwf_fermion dwf_fermion_shape(const dwf_lattice *lattice, int ls, dwf_precision precision,
                              dwf_parity parity);

/* A field of that shape whose content is not set. */
dwf_status dwf_fermion_create_like(dwf_fermion **field, const dwf_fermion *shape);

/* The least precision that the lattice's kernels have. */
dwf_precision dwf_least_precision(const dwf_lattice *lattice);

/* One for each site of that parity, for a 16-bit field; otherwise NULL. */
float *dwf_fermion_scales(const dwf_fermion *field, int parity);

/* Makes a field of one parity stand for the other one. Its content no longer means anything. */
void dwf_fermion_relabel(dwf_fermion *field, dwf_parity parity);

/* What two fields of a call must have in common, besides their lattice. */
enum { DWF_SAME_LS = 1, DWF_SAME_PRECISION = 2, DWF_SAME_PARITY = 4, DWF_SAME_SHAPE = 7 };
dwf_status dwf_fermion_check_pair(const dwf_fermion *a, const dwf_fermion *b, int same);

/* Refuses two fields that have memory in common. */
dwf_status dwf_fermion_check_apart(const dwf_fermion *out, const dwf_fermion *in);

/* The memory of the local lexicographic site `number`; NULL if the field lacks its parity. */
char *dwf_fermion_site(const dwf_fermion *field, int64_t number);

/* One site that the field holds, as double [s][spin][colour][re, im]. */
void dwf_fermion_get_site(const dwf_fermion *field, int64_t number, double *values);
void dwf_fermion_set_site(dwf_fermion *field, int64_t number, const double *values);

#endif
