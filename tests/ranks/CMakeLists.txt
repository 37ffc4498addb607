dwf_add_test(grids SOURCES grids.c RANKS 2 3 4 7 8 16 RANKS_ONLY LIBRARIES dwf_harness)
dwf_add_test(placement SOURCES placement.c RANKS 2 3 4 RANKS_ONLY LIBRARIES dwf_harness)
if(DWF_HAVE_MPI)
  dwf_add_test(mpi_host SOURCES mpi_host.c RANKS 4 RANKS_ONLY TRANSPORTS mpi LIBRARIES dwf_harness)
endif()

# Timed, so it is built but is no test.
add_executable(overlap_demo overlap_demo.c)
set_target_properties(overlap_demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(overlap_demo PRIVATE dwf_harness)
