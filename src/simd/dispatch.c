/* Which kernels this processor can run. */
#include "simd/kernels.h"

extern const dwf_kernels dwf_kernels_portable_double, dwf_kernels_portable_single;
extern const dwf_kernels dwf_kernels_avx2_double, dwf_kernels_avx2_single;
extern const dwf_kernels dwf_kernels_avx512_double, dwf_kernels_avx512_single;
extern const dwf_kernels dwf_kernels_avx512vnni_single;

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
#ifdef __x86_64__
    /* The same bits, in fewer instructions. */
    if (isa == DWF_ISA_AVX512 && precision == DWF_SINGLE && __builtin_cpu_supports("avx512vnni"))
        return &dwf_kernels_avx512vnni_single;
#endif
    return tables[isa][precision];
}

dwf_format dwf_format_for(const dwf_kernels *kernels, int ls)
{
    const int lanes = kernels->lanes, real_bytes = kernels->real_bytes;
    const int groups = (ls + lanes - 1) / lanes;
    const int64_t site_bytes = (int64_t)groups * lanes * DWF_SPINOR_REALS * real_bytes;
    return (dwf_format){.ls = ls,
                        .lanes = lanes,
                        .groups = groups,
                        .real_bytes = real_bytes,
                        .site_bytes = site_bytes,
                        .half_bytes = site_bytes / 2,
                        .links_bytes = DWF_LEGS * DWF_LINK_REALS * real_bytes};
}

dwf_format dwf_format_in_16_bits(dwf_format single)
{
    const int64_t vector_bytes = 4 * single.lanes * single.real_bytes;
    dwf_format fixed = single;
    fixed.site_bytes /= 2;
    fixed.half_bytes = (fixed.site_bytes / 2 / vector_bytes + 1) * vector_bytes; /* and the scale */
    fixed.links_bytes = single.links_bytes / 2 + (int64_t)sizeof(float);
    return fixed;
}
