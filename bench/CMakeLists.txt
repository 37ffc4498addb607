add_executable(dwf_bench
  binding.c blocks.c links.c main.c model.c op.c op_algebra.c op_hop.c op_normal.c op_solve.c
  op_transfer.c peaks.c plain_hop.c plan.c prediction.c report.c result.c run.c settings.c subset.c
  sweep.c table.c timing.c)
set_target_properties(dwf_bench PROPERTIES OUTPUT_NAME dwf-bench)
target_link_libraries(dwf_bench PRIVATE dwf_common dwf_jansson dwf_transports)

# The peak is that of optimised FMAs, whatever the build type.
set_source_files_properties(peaks.c PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")

# Until the library defines all that its headers declare.
target_link_libraries(dwf_bench PRIVATE -no-pie -Wl,--unresolved-symbols=ignore-all)
