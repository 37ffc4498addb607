/* The inside of a dwf_sum: a fixed-point number wide enough for any double, in 32-bit digits that
 * each have a 64-bit word, so that carries can wait. */
#ifndef DWF_CORE_SUM_H
#define DWF_CORE_SUM_H

#include "dwf/sum.h"

enum { DWF_SUM_WORDS = sizeof(dwf_sum) / sizeof(int64_t) };

/* Passes the carries on. Up to 2^30 such sums can be added word by word. */
void dwf_sum_carry(dwf_sum *sum);

#endif
