/* A sweep is one pass over the sites of a parity, or of both: at most one hop, then any site-local
 * operations. It runs them all on a few sites before it moves on, so that only the first use of a
 * field, and its last, reach memory. Operators and solvers are written as sweeps.
 *
 *     dwf_sweep sweep;
 *     dwf_sweep_begin(&sweep, r);
 *     dwf_sweep_combine(&sweep, r, DWF_TERMS({1, r}, {-alpha, q}));
 *     const int norm2 = dwf_sweep_norm2(&sweep, r);
 *     DWF_TRY(dwf_sweep_run(&sweep));
 *     ... sweep.totals[norm2] ...
 *
 * Only the lengths of its own lists are checked. The fields of an operation have one shape, unless
 * it says otherwise. Fields in 16 bits count as single precision. */
#ifndef DWF_LATTICE_SWEEP_H
#define DWF_LATTICE_SWEEP_H

#include "lattice/fermion.h"

enum { DWF_SWEEP_FIELDS = 32, DWF_SWEEP_OPERATIONS = 28, DWF_SWEEP_TEMPORARIES = 16 };
enum { DWF_SWEEP_TOTALS = 6, DWF_SWEEP_WEIGHINGS = 4 };

/* A number for each slice. */
typedef struct dwf_weights {
    double complex at[DWF_MAX_LS];
} dwf_weights;

/* A sum of fields with real factors. */
typedef struct dwf_terms {
    int count;
    struct dwf_weighted {
        double factor;
        const dwf_fermion *field;
    } term[DWF_MOST_TERMS];
} dwf_terms;

#define DWF_TERMS(...)                                                                             \
    (&(dwf_terms){sizeof((struct dwf_weighted[]){__VA_ARGS__}) / sizeof(struct dwf_weighted),      \
                  {__VA_ARGS__}})

/* Leaves out a term whose factor is 0, so its field may hold anything. */
void dwf_terms_add(dwf_terms *terms, double factor, const dwf_fermion *field);
void dwf_terms_scale(dwf_terms *terms, double factor);

typedef struct dwf_operation {
    dwf_kernel_kind kind;
    int out, in_count, in[DWF_MOST_TERMS]; /* among the sweep's fields; `out` is -1 if none */
    double factors[DWF_MOST_TERMS];
    const dwf_fifth_table *tables[2];
    const char *weights;
    dwf_rotation rotation; /* of both parities */
    /* Where each site's norm or product goes, if anywhere. */
    int first_sum;
    double *by_site;
} dwf_operation;

/* As dwf_hop_plan has them. */
typedef struct dwf_hop_links {
    const char *by_parity[2]; /* of the output */
    bool is_temporal;
} dwf_hop_links;

typedef struct dwf_sweep {
    dwf_lattice *lattice;
    dwf_parity parity;
    int field_count, operation_count, temporary_count, sum_count, weighing_count;
    bool overflows; /* a list, so that it cannot run */
    const dwf_fermion *fields[DWF_SWEEP_FIELDS];
    /* A 16-bit field is worked on in a temporary: unpacked on first use, and packed at the end. */
    int stand_in[DWF_SWEEP_FIELDS];
    bool needs_packing[DWF_SWEEP_FIELDS];
    dwf_operation operations[DWF_SWEEP_OPERATIONS];
    dwf_fermion temporaries[DWF_SWEEP_TEMPORARIES];
    const dwf_fermion *hop_in;
    dwf_hop_links hop_links;
    bool hop_is_adjoint;

    /* Global sums, once it has run. They are kept here unless dwf_sweep_keep_totals says where. */
    double *totals;
    int totals_room;
    double own_totals[DWF_SWEEP_TOTALS];

    _Alignas(64) char weights[DWF_SWEEP_WEIGHINGS][sizeof(double) * DWF_WEIGHT_REALS * DWF_MAX_LS];
} dwf_sweep;

/* Over the sites that `like` holds. */
void dwf_sweep_begin(dwf_sweep *sweep, const dwf_fermion *like);

/* Room for more sums. Call it before asking for any. */
void dwf_sweep_keep_totals(dwf_sweep *sweep, double *totals, int room);

/* A field that exists only for the few sites at hand. */
dwf_fermion *dwf_sweep_temporary(dwf_sweep *sweep, const dwf_fermion *like);

/* The first operation, if it is one at all. No operation
 * may write the sites of `in` that it reads. */
void dwf_sweep_hop(dwf_sweep *sweep, dwf_fermion *out, const dwf_fermion *in, dwf_hop_links links,
                   bool is_adjoint);

void dwf_sweep_combine(dwf_sweep *sweep, dwf_fermion *out, const dwf_terms *terms);
void dwf_sweep_times_i(dwf_sweep *sweep, dwf_fermion *out, const dwf_fermion *in);

/* A matrix in the fifth dimension: one for even sites and one for odd ones. */
void dwf_sweep_fifth(dwf_sweep *sweep, dwf_fermion *out, const dwf_fermion *in,
                     const dwf_fifth_table *even, const dwf_fifth_table *odd);

/* out = w x + y, where w is `upper` on spins 0 and 1 and `lower` on the others. y may be NULL. */
void dwf_sweep_weigh(dwf_sweep *sweep, dwf_fermion *out, const dwf_weights *upper,
                     const dwf_weights *lower, const dwf_fermion *x, const dwf_fermion *y);

/* A temporary: each site of `in` times a colour matrix. The matrices are [parity][slot]. */
dwf_fermion *dwf_sweep_rotated(dwf_sweep *sweep, const dwf_fermion *in, dwf_rotation rotation);

/* Converts, if the precisions differ. */
void dwf_sweep_copy(dwf_sweep *sweep, dwf_fermion *out, const dwf_fermion *in);

/* `field` itself, or a temporary copy of it in that precision. */
const dwf_fermion *dwf_sweep_in_precision(dwf_sweep *sweep, const dwf_fermion *field,
                                          dwf_precision precision);

/* These return the index of their sum in `totals`. A norm that follows the combination that writes
 * its field costs next to nothing, but each site's part is then in the field's own precision. */
int dwf_sweep_norm2(dwf_sweep *sweep, const dwf_fermion *x);
int dwf_sweep_real_dot(dwf_sweep *sweep, const dwf_fermion *x, const dwf_fermion *y);
int dwf_sweep_real_dot_columns(dwf_sweep *sweep, const dwf_fermion *x, const dwf_fermion *y);

/* Sums one number from each rank. */
int dwf_sweep_share(dwf_sweep *sweep, double mine);

/* Sets by_site[parity * local_sites / 2 + slot][columns] = Re <x, y>, and sums nothing. `columns`
 * is 1, or Ls for each slice apart. */
void dwf_sweep_real_dot_sites(dwf_sweep *sweep, const dwf_fermion *x, const dwf_fermion *y,
                              int columns, double *by_site);

/* Collective if it has a hop or a sum. */
dwf_status dwf_sweep_run(dwf_sweep *sweep);

/* dwf_sweep_run calls the first, which adds the packing of 16-bit fields and calls the second. */
void dwf_sweep_close(dwf_sweep *sweep);
void dwf_sweep_fuse(dwf_sweep *sweep);

#endif
