/* The order in which sites are stored and walked. It is an order of pairs: sites 2 h and 2 h + 1
 * of the lexicographic count are neighbours in x, one of each parity. */
#ifndef DWF_LATTICE_ORDER_H
#define DWF_LATTICE_ORDER_H

#include "lattice/lattice.h"

/* Sets the lattice's order and tile, from its block and caches. `ls` may be 0. */
void dwf_order_choose(dwf_lattice *lattice, dwf_order wanted, int ls);

/* Lists every local pair h, in the lattice's order. */
void dwf_order_list(const dwf_lattice *lattice, int32_t *pairs);

#endif
