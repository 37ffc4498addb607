/* An action's matrices in the fifth dimension, as tables for the kernels. */
#ifndef DWF_DIRAC_BLOCKS_H
#define DWF_DIRAC_BLOCKS_H

#include "dwf/operator.h"
#include "lattice/fermion.h"

typedef enum dwf_block {
    DWF_BLOCK_ZERO,
    DWF_BLOCK_ONE,
    /* Only these have tables. */
    DWF_BLOCK_A,
    DWF_BLOCK_A_INVERSE,
    DWF_BLOCK_B,
    DWF_BLOCK_B_OVER_A,  /* B A^-1 */
    DWF_BLOCK_B_INVERSE, /* this and the next only if B is invertible */
    DWF_BLOCK_A_OVER_B,
    DWF_BLOCK_C,
    DWF_BLOCK_DMINUS_DIAGONAL, /* 1 - c (4 - m5) */
    /* Three of those times W, which weighs the walls so that solves take fewer iterations. */
    DWF_BLOCK_B_OVER_A_W,
    DWF_BLOCK_B_INVERSE_W,
    DWF_BLOCK_A_OVER_B_W,
    DWF_BLOCKS
} dwf_block;

typedef struct dwf_blocks {
    dwf_fifth_table tables[2][DWF_BLOCKS][2]; /* [precision][block][is adjoint] */
    bool b_is_invertible;                     /* with room to spare */
    char *room;
} dwf_blocks;

/* Refuses an action that is not whole, or whose A cannot be inverted accurately. */
dwf_status dwf_action_check(const dwf_action *action);

/* For an action that passed that check. Not collective. Zeroed blocks can be destroyed. */
dwf_status dwf_blocks_create(dwf_blocks *blocks, const dwf_action *action,
                             const dwf_lattice *lattice);
void dwf_blocks_destroy(dwf_blocks *blocks);

#endif
