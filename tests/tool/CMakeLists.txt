add_library(dwf_tool_runner STATIC runner.c)
add_dependencies(dwf_tool_runner dwf_tool)
target_compile_definitions(dwf_tool_runner PUBLIC
  DWF="'$<TARGET_FILE:dwf_tool>' " SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(dwf_tool_runner PUBLIC dwf_test_support dwf_common dwf_jansson)
set_target_properties(dwf_tool_runner PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(name usage case_files cases gauge_files generate physics resume solvers)
  dwf_add_test(tool_${name} SOURCES ${name}.c LIBRARIES dwf_tool_runner LABELS tool)
endforeach()

# One test for each transport starts the program on many grids of ranks.
if(NOT DWF_TEST_TRANSPORTS)
  dwf_skip_test(tool_launch "this build has no MPI")
  return()
endif()
dwf_add_test(tool_launch SOURCES launch.c LIBRARIES dwf_tool_runner RANKS_ONLY)
list(JOIN MPIEXEC_PREFLAGS " " launcher_flags)
foreach(transport IN LISTS DWF_TEST_TRANSPORTS)
  set(program dwf_tool)
  if(transport STREQUAL "qmp-standin")
    set(program dwf_tool_standin)
  endif()
  string(REPLACE "-standin" "" comm ${transport})
  dwf_add_run(tool_launch.${transport} COMMAND test_tool_launch LABELS tool ranks ${transport}
    ENVIRONMENT LSAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1 COMM=${comm}
    "PROGRAM=$<TARGET_FILE:${program}>" "LAUNCHER=${MPIEXEC_EXECUTABLE}"
    "LAUNCHER_FLAGS=${launcher_flags} ${MPIEXEC_NUMPROC_FLAG}")
endforeach()
