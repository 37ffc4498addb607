/* Compiled once for each instruction set and precision, as the table that DWF_KERNELS names. */
#include "simd/algebra.h"
#include "simd/faces.h"
#include "simd/fifth.h"
#include "simd/hop.h"
#include "simd/rotate.h"
#include "simd/transfer.h"
#include "simd/weigh.h"

const dwf_kernels DWF_KERNELS = {.lanes = LANES,
                                 .real_bytes = sizeof(real),
                                 .run = {[DWF_KERNEL_HOP] = hop,
#ifdef HAS_FIXED
                                         [DWF_KERNEL_FIXED_HOP] = hop_fixed,
                                         [DWF_KERNEL_PACK] = pack,
                                         [DWF_KERNEL_UNPACK] = unpack,
#endif
                                         [DWF_KERNEL_COMBINE] = combine,
                                         [DWF_KERNEL_FIFTH] = fifth,
                                         [DWF_KERNEL_TIMES_I] = times_i,
                                         [DWF_KERNEL_WEIGH] = weigh,
                                         [DWF_KERNEL_ROTATE] = rotate,
                                         [DWF_KERNEL_CONVERT] = convert,
                                         [DWF_KERNEL_DOT] = dot,
                                         [DWF_KERNEL_DOT_COLUMNS] = dot_columns},
                                 .project = project,
                                 .tabulate_weights = tabulate_weights,
                                 .import_site = import_site,
                                 .export_site = export_site};
