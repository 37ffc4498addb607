/* Compiled once for each instruction set and precision, as the table that DWF_KERNELS names. */
#include "simd/algebra.h"
#include "simd/fifth.h"
#include "simd/hop.h"
#include "simd/transfer.h"
#include "simd/weigh.h"

const dwf_kernels DWF_KERNELS = {.lanes = LANES,
                                 .real_bytes = sizeof(real),
                                 .hop = {hop, project},
#ifdef HAS_FIXED
                                 .fixed_hop = {hop_fixed, project_fixed},
                                 .pack = pack,
                                 .unpack = unpack,
#endif

                                 .combine = combine,
                                 .times_i = times_i,
                                 .fifth = fifth,
                                 .tabulate_weights = tabulate_weights,
                                 .weigh = weigh_sites,
                                 .convert = convert,
                                 .dot = dot,
                                 .dot_columns = dot_columns,
                                 .import_site = import_site,
                                 .export_site = export_site};
