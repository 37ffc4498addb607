/* Which kernels this processor can run. */
#include "dwf/lattice.h"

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
