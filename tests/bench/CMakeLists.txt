dwf_add_test(bench_checks SOURCES test_checks.c RANKS 2 TRANSPORTS mpi LIBRARIES dwf_bench_parts
             LABELS bench)
dwf_add_test(bench_model SOURCES test_model.c LIBRARIES dwf_bench_parts LABELS bench)

# The tests below run the program itself.
add_library(dwf_bench_runner STATIC runner.c)
add_dependencies(dwf_bench_runner dwf_bench)
target_compile_definitions(dwf_bench_runner PUBLIC BENCH="$<TARGET_FILE:dwf_bench>"
  PLOT_SCRIPT="${PROJECT_SOURCE_DIR}/tools/plot_bench.py")
target_link_libraries(dwf_bench_runner PUBLIC dwf_bench_parts dwf_test_support)

dwf_add_test(bench_program SOURCES test_program.c LIBRARIES dwf_bench_runner LABELS bench)
if(DWF_HAVE_MPI)
  dwf_add_test(bench_launch SOURCES test_launch.c LIBRARIES dwf_bench_runner LABELS bench ranks mpi)
  list(JOIN MPIEXEC_PREFLAGS " " launcher_flags)
  target_compile_definitions(test_bench_launch PRIVATE
    TWO_RANKS="'${MPIEXEC_EXECUTABLE}' ${MPIEXEC_NUMPROC_FLAG} 2 ${launcher_flags}")
else()
  dwf_skip_test(bench_launch "this build has no MPI")
endif()
