/* Exact sums, for each time slice, of `columns` numbers for each site. */
#ifndef DWF_LATTICE_TIME_SUMS_H
#define DWF_LATTICE_TIME_SUMS_H

#include "lattice/lattice.h"

typedef struct dwf_time_sums {
    const dwf_lattice *lattice;
    int columns;
    double *by_site; /* for dwf_sweep_real_dot_sites */
    double *by_time; /* [global t][column] */
    dwf_sum *sums;
} dwf_time_sums;

/* Collective. A zeroed or failed one can be destroyed. */
dwf_status dwf_time_sums_create(dwf_time_sums *sums, const dwf_lattice *lattice, int columns);
void dwf_time_sums_destroy(dwf_time_sums *sums);
int64_t dwf_time_sums_bytes(const dwf_lattice *lattice, int columns);

/* Sets by_time from by_site on the sites of that parity. Collective. */
dwf_status dwf_time_sums_add_up(dwf_time_sums *sums, dwf_parity parity);

#endif
