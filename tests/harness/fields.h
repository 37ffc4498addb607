/* The library's lattices and fields, kept in the pool, and filled from the reference's. */
#ifndef HARNESS_FIELDS_H
#define HARNESS_FIELDS_H

#include "harness/checks.h"

/* for (kernel k = {0}; next_kernel(&k);) visits each available instruction set in each precision,
 * and releases what each turn put in the pool. */
typedef struct kernel {
    dwf_isa isa;
    dwf_precision precision;
    size_t mark;
} kernel;
bool next_kernel(kernel *k);

/* From 1: each Ls up to 33, then 48, 64, 128 and DWF_MAX_LS; then 0. */
int next_ls(int ls);

dwf_fermion *keep_field(dwf_fermion *field);
dwf_lattice *make_lattice(const int dims[4], dwf_lattice_params params);
dwf_gauge *make_gauge(dwf_lattice *lattice, ref_field links);

/* Full of NaN, so that whatever a call should overwrite and does not will show. */
dwf_fermion *make_output(dwf_lattice *lattice, int ls, dwf_precision precision, dwf_parity parity);
dwf_fermion *make_output_like(const dwf_fermion *field);

dwf_fermion *load(dwf_lattice *lattice, ref_field values, dwf_precision precision,
                  dwf_parity parity);
void load_links(dwf_gauge *gauge, ref_field links);

/* The global field, on every rank. */
ref_field fetch(const dwf_fermion *field);
ref_field fetch_links(const dwf_gauge *gauge);

/* Site callbacks whose `user` is a ref_field. */
void read_site(const int x[4], double *values, void *user);
void write_site(const int x[4], const double *values, void *user);

bool same_bits(ref_field a, ref_field b);

#endif
