/* Which kernels this processor can run. */
#include "simd/kernels.h"

extern const dwf_kernels dwf_kernels_portable_double, dwf_kernels_portable_single;
extern const dwf_kernels dwf_kernels_avx2_double, dwf_kernels_avx2_single;
extern const dwf_kernels dwf_kernels_avx512_double, dwf_kernels_avx512_single;

bool dwf_isa_available(dwf_isa isa)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == DWF_ISA_AVX2)
        return has_avx2;
    if (isa == DWF_ISA_AVX512)
        return has_avx2 && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw");
#endif
    return isa == DWF_ISA_DEFAULT || isa == DWF_ISA_PORTABLE;
}

const dwf_kernels *dwf_kernels_for(dwf_isa isa, dwf_precision precision)
{
    static const dwf_kernels *const tables[][2] = {
        [DWF_ISA_PORTABLE] = {&dwf_kernels_portable_double, &dwf_kernels_portable_single},
#ifdef __x86_64__
        [DWF_ISA_AVX2] = {&dwf_kernels_avx2_double, &dwf_kernels_avx2_single},
        [DWF_ISA_AVX512] = {&dwf_kernels_avx512_double, &dwf_kernels_avx512_single},
#endif
    };
    return tables[isa][precision];
}

dwf_format dwf_format_for(const dwf_kernels *kernels, int ls)
{
    const int groups = (ls + kernels->lanes - 1) / kernels->lanes;
    return (dwf_format){.ls = ls,
                        .lanes = kernels->lanes,
                        .groups = groups,
                        .real_bytes = kernels->real_bytes,
                        .site_bytes = (int64_t)groups * kernels->lanes * DWF_SPINOR_REALS *
                                      kernels->real_bytes};
}
