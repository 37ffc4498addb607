# Compiler flags. They hold in this directory and below, so none reaches a project that embeds it.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${DWF_WERROR}>:-Werror>)

# Exact sums, NaN checks and the same bits everywhere all need IEEE arithmetic as written. The
# host's flags are edited as well as overridden, since at link time they would add start-up code
# that flushes denormals in every program that loads the shared library.
foreach(suffix "" _DEBUG _RELEASE _RELWITHDEBINFO _MINSIZEREL)
  string(REPLACE "-Ofast" "-O3" CMAKE_C_FLAGS${suffix} "${CMAKE_C_FLAGS${suffix}}")
  string(REGEX REPLACE "-f(fast-math|unsafe-math-optimizations)" ""
         CMAKE_C_FLAGS${suffix} "${CMAKE_C_FLAGS${suffix}}")
endforeach()
add_compile_options(-fno-fast-math -ffp-contract=off)

# gcc 12 can write a loop's address as an offset from zero, take that for a null access, and then
# delete the stores of a caller that only this loop reads.
add_compile_options($<$<C_COMPILER_ID:GNU>:-fno-delete-null-pointer-checks>)

# A host that names no build type still wants fast kernels.
add_compile_options($<$<CONFIG:>:-O3>)

if(DWF_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
