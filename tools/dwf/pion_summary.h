/* What dwf pion makes of the results for its files. */
#ifndef TOOL_PION_SUMMARY_H
#define TOOL_PION_SUMMARY_H

#include "quark_options.h"

/* `results` is an array of whole results on the lattice `dims`. The residual mass is taken over
 * the times window[0] to window[1]. */
void print_pion_summary(const quark_options *options, const int dims[4], const int window[2],
                        json_t *results, double seconds);

#endif
