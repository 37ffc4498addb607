/* The limits of the hardware, measured with all threads of all ranks at work. Collective. */
#ifndef BENCH_PEAKS_H
#define BENCH_PEAKS_H

#include "dwf/lattice.h"

/* GF/s of multiply-adds on registers. */
double measure_peak_gflops(dwf_comm *comm, int threads, dwf_isa isa, dwf_precision precision);

/* GB/s on arrays that no cache holds: the better of reading, and of copying with both ends counted.
 */
double measure_peak_gbs(dwf_comm *comm, int threads);

#endif
