/* A thread's floating-point mode. Every thread must compute in the same one, whatever the host has
 * set, or the bits would depend on who takes which site. */
#ifndef DWF_THREADING_FPU_H
#define DWF_THREADING_FPU_H

#ifdef __x86_64__
#include <xmmintrin.h>

typedef unsigned dwf_fpu_mode;

/* Rounds to nearest, masks traps, and flushes denormals, which are slow. Returns the old mode. */
static inline dwf_fpu_mode dwf_fpu_enter(void)
{
    const unsigned all_masked = 0x1F80, flush_results = 0x8000, flush_operands = 0x40;
    const dwf_fpu_mode old = _mm_getcsr();
    _mm_setcsr(all_masked | flush_results | flush_operands);
    return old;
}

static inline void dwf_fpu_leave(dwf_fpu_mode old)
{
    _mm_setcsr(old);
}

static inline void dwf_fence_streaming_stores(void)
{
    _mm_sfence();
}

#else
#include <fenv.h>

typedef fenv_t dwf_fpu_mode;

static inline dwf_fpu_mode dwf_fpu_enter(void)
{
    dwf_fpu_mode old;
    fegetenv(&old);
    fesetenv(FE_DFL_ENV);
    return old;
}

static inline void dwf_fpu_leave(dwf_fpu_mode old)
{
    fesetenv(&old);
}

static inline void dwf_fence_streaming_stores(void)
{
}

#endif
#endif
