target_sources(dwf_objects PRIVATE dispatch.c fifth_table.c)

# Every access of a kernel is still checked. The checks left out guard each small local vector, and
# take most of the time.
if(DWF_SANITIZE)
  set(lighter -O2 -fno-sanitize-address-use-after-scope -fno-sanitize=null,pointer-overflow,object-size)
endif()

# Compiles kernels.c as the table dwf_kernels_<name>, by way of a file that includes it.
function(dwf_add_kernels name vocabulary real_bytes)
  set(variant ${CMAKE_CURRENT_BINARY_DIR}/kernels_${name}.c)
  file(CONFIGURE OUTPUT ${variant} CONTENT [[
#define DWF_VOCABULARY "simd/isa_${vocabulary}.h"
#define DWF_REAL_BYTES ${real_bytes}
#define DWF_KERNELS dwf_kernels_${name}
#include "simd/kernels.c" // NOLINT(bugprone-suspicious-include)
]])
  target_sources(dwf_objects PRIVATE ${variant})
  set_source_files_properties(${variant} TARGET_DIRECTORY dwf_objects
                              PROPERTIES COMPILE_OPTIONS "${ARGN};${lighter}")
endfunction()

dwf_add_kernels(portable_single portable 4)
dwf_add_kernels(portable_double portable 8)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  # With its generic tuning gcc parks addresses in vector registers, where they queue behind the
  # arithmetic: that costs the hop 15%. This tuning keeps them out, and suits AMD too.
  set(avx2 -mavx2 -mfma -mtune=haswell)
  set(avx512 ${avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
  dwf_add_kernels(avx2_single avx2 4 ${avx2})
  dwf_add_kernels(avx2_double avx2 8 ${avx2})
  dwf_add_kernels(avx512_single avx512 4 ${avx512})
  dwf_add_kernels(avx512_double avx512 8 ${avx512})
  dwf_add_kernels(avx512vnni_single avx512 4 ${avx512} -mavx512vnni)
endif()
