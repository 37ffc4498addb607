# All but main, so that tests can call it.
add_library(dwf_bench_parts STATIC
  binding.c blocks.c links.c model.c op.c op_algebra.c op_hop.c op_normal.c op_solve.c
  op_transfer.c op_twisted.c peaks.c plain_hop.c plan.c prediction.c report.c result.c run.c
  settings.c subset.c sweep.c table.c timing.c)
target_include_directories(dwf_bench_parts INTERFACE .)
target_link_libraries(dwf_bench_parts PUBLIC dwf_common dwf_jansson PRIVATE dwf_transports)

# The peak is that of optimised FMAs, whatever the build type.
set_source_files_properties(peaks.c PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")

add_executable(dwf_bench main.c)
set_target_properties(dwf_bench PROPERTIES OUTPUT_NAME dwf-bench)
target_link_libraries(dwf_bench PRIVATE dwf_bench_parts)
