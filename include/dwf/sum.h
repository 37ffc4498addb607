/* Exact sums of doubles. Nothing is rounded until the value is read, so the order of the terms,
 * and how threads and ranks share them, cannot change a bit. */
#ifndef DWF_SUM_H
#define DWF_SUM_H

#include "dwf/comm.h"

/* All zeros is the empty sum. */
typedef struct dwf_sum {
    int64_t words[72];
} dwf_sum;

DWF_API void dwf_sum_add(dwf_sum *sum, double term);
DWF_API void dwf_sum_merge(dwf_sum *sum, const dwf_sum *other);

/* Replaces each of `count` sums by its total over the ranks. */
DWF_API dwf_status dwf_sum_over_ranks(dwf_comm *comm, dwf_sum *sums, int count);

/* The nearest double. Infinite and NaN terms count as they do in IEEE addition. */
DWF_API double dwf_sum_value(const dwf_sum *sum);

#endif
