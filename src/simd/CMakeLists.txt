target_sources(dwf_objects PRIVATE dispatch.c fifth_table.c)

set(isas portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND isas avx2 avx512)
endif()
set(avx2_flags -mavx2 -mfma)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
set(single_bytes 4)
set(double_bytes 8)

# kernels.c is compiled once for each instruction set and precision, by a file that includes it.
foreach(isa IN LISTS isas)
  foreach(precision single double)
    set(variant ${CMAKE_CURRENT_BINARY_DIR}/kernels_${isa}_${precision}.c)
    file(CONFIGURE OUTPUT ${variant} CONTENT [[
#define DWF_VOCABULARY "simd/isa_${isa}.h"
#define DWF_REAL_BYTES ${${precision}_bytes}
#define DWF_KERNELS dwf_kernels_${isa}_${precision}
#include "simd/kernels.c" // NOLINT(bugprone-suspicious-include)
]])
    target_sources(dwf_objects PRIVATE ${variant})
    set_source_files_properties(${variant} TARGET_DIRECTORY dwf_objects
                                PROPERTIES COMPILE_OPTIONS "${${isa}_flags}")
  endforeach()
endforeach()
