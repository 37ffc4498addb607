/* How a host code stores a field. A slice is one s of a fermion, or one direction of the links.
 * A slice of one site is always contiguous: a spinor [spin][colour][re, im], or a link
 * [row][column][re, im]. Arrays hold this rank's sites, and need only their reals' alignment.
 *
 * All zeros, or NULL, means double [site][slice][...] with every site in lexicographic order. */
#ifndef DWF_LAYOUT_H
#define DWF_LAYOUT_H

#include "dwf/base.h"

/* Where the site n = x + lx (y + ly (z + lz t)) stands, in local coordinates and extents. V is the
 * local volume. Sites that a field of one parity lacks are neither read nor written. */
typedef enum dwf_site_layout {
    DWF_SITES_LEXICOGRAPHIC, /* n */
    DWF_SITES_EVEN_ODD,      /* n / 2, plus V / 2 if odd */
    DWF_SITES_ODD_EVEN,      /* n / 2, plus V / 2 if even */
    DWF_SITES_ONE_PARITY,    /* n / 2, in an array of V / 2 sites; not for a whole field */
    DWF_SITES_TABLE          /* site_table[n], in an array of V sites */
} dwf_site_layout;

typedef enum dwf_slice_layout {
    DWF_SLICES_INNER,    /* [site][slice] */
    DWF_SLICES_OUTER,    /* [slice][site] */
    DWF_SLICES_POINTERS, /* the data argument is an array with one pointer per slice */
    DWF_SLICES_STRIDED   /* by site_stride and slice_stride */
} dwf_slice_layout;

typedef struct dwf_layout {
    dwf_precision precision;
    dwf_site_layout sites;
    dwf_slice_layout slices;
    const int64_t *site_table;
    int64_t site_stride, slice_stride; /* in reals */
    bool transposed;                   /* links are [column][row], spinors [colour][spin] */
    uint64_t reserved[8];
} dwf_layout;

/* Per-site callbacks. `x` is global, and `values` holds all slices of the site, [slice][...].
 * A source finds them zero. */
typedef void (*dwf_site_source)(const int x[4], double *values, void *user);
typedef void (*dwf_site_sink)(const int x[4], const double *values, void *user);

typedef enum dwf_calling {
    DWF_CALL_SERIAL,  /* from the caller's thread, in lexicographic order */
    DWF_CALL_THREADED /* from the lattice's OpenMP threads at once, in any order */
} dwf_calling;

#endif
