/* Small lattices on every rank grid, and walking their sites. */
#ifndef TESTS_STENCIL_LATTICES_H
#define TESTS_STENCIL_LATTICES_H

#include "harness/checks.h"

/* On 2 to 4 ranks, this has local extents of 1 and 3 among others. */
enum { LX = 4, LY = 6, LZ = 2, LT = 12, VOLUME = LX * LY * LZ * LT };
extern const int small_dims[4];

/* On the test's ranks, in the grid that the library picks; and on this process alone. */
dwf_lattice *shared_lattice(const int dims[4]);
dwf_lattice *private_lattice(const int dims[4]);

/* Calls `check` for each grid of the test's ranks that divides small_dims, three times or more,
 * while going through the schedules, the kinds of overlap and some thread counts. */
void on_every_grid(void (*check)(dwf_lattice *lattice));

/* Global coordinates from a number in a block of these extents at `origin`, which may be NULL. */
void coords_of(int x[4], int64_t number, const int extents[4], const int *origin);

/* The number in the small lattice of x plus an offset, which may be NULL. */
int small_number(const int x[4], const int *offset);

/* The number in the small lattice of a local site. */
int small_number_of_local(const dwf_lattice *lattice, int64_t site);

/* Well-mixed bits. */
uint64_t scramble(uint64_t a, uint64_t b);

#endif
